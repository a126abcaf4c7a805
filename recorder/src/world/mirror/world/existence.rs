//! Bringing single entities back, or taking them or their components away, in live play.

use super::Mirror;
use crate::index::EntityId;
use crate::schema::Hook;
use crate::world::adapter::Adapter;
use crate::world::component::Live;
use crate::world::history::History;

impl<A: Adapter> Mirror<A> {
    /// Takes a component from an entity, if it has that.
    pub fn remove_any(&mut self, world: &mut A::World, handle: A::Entity, column: usize) {
        let (link, mut live) = (&self.links[column], Live { adapter: &mut self.adapter, world });
        if link.has(&live, handle) {
            link.component.remove(&mut live, handle);
        }
    }

    /// Makes an entity exist or not, unless it is immune. Tells whether it is in the world and in time.
    pub fn set_existence(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        id: EntityId,
        exists: bool,
    ) -> bool {
        let is_there =
            |this: &Self, world: &A::World| this.adapter.contains(world, this.handle(id));
        // The game may have despawned it, or made it immune, since the last census.
        if self.tables[id].is_alive && !(exists && is_there(self, world)) {
            self.take_census(history, world);
        }
        let entry = self.tables[id];
        if entry.is_immune || !history.lives().is_member(id) {
            return false;
        } else if entry.is_alive && !exists {
            self.despawn(history, world, id, true);
            self.adapter.flush(world);
        } else if !entry.is_alive && exists {
            self.revive(history, world, id, !entry.is_kept);
            self.tables.changed.insert(id);
            if !is_there(self, world) {
                self.tables.remove(id);
            } else if core::mem::take(&mut self.tables[id].is_paused) && entry.is_kept {
                self.run_hooks(history, world, id, Hook::Resume);
            }
        }
        self.tables[id].is_alive
    }
}
