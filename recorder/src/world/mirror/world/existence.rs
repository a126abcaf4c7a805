//! Bringing single entities back, or taking them or their components away, in live play.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::Cell;

use hashbrown::HashMap;

use super::Mirror;
use crate::handles::{HandleMap, Handles};
use crate::index::EntityId;
use crate::schema::Hook;
use crate::world::adapter::{Adapter, Revival};
use crate::world::component::Live;
use crate::world::history::History;
use crate::world::mapping::{holds_handles, map_handles};
use crate::world::tables::Entry;

/// From the handles that some entities died with to those that they have come back under.
struct Returns<E> {
    handles: HashMap<E, E>,
    has_mapped: Cell<bool>,
}

impl<E: Copy + Eq + core::hash::Hash + 'static> HandleMap for Returns<E> {
    fn maps(&self, handle_type: TypeId) -> bool {
        holds_handles::<E>(handle_type)
    }

    fn map(&self, value: &mut dyn Any) {
        map_handles(value, |old| {
            *self.handles.get(&old).inspect(|_| self.has_mapped.set(true)).unwrap_or(&old)
        });
    }
}

impl<A: Adapter> Mirror<A> {
    /// Takes a component from an entity, if it has that.
    pub fn remove_any(&mut self, world: &mut A::World, handle: A::Entity, column: usize) {
        let (link, mut live) = (&self.links[column], Live { adapter: &mut self.adapter, world });
        if link.has(&live, handle) {
            link.component.remove(&mut live, handle);
        }
    }

    /// Has the tracked values of the world follow those that have come back, each given with its old handle
    /// and its new one.
    pub fn follow_returns(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        returns: impl Iterator<Item = (A::Entity, A::Entity)>,
    ) {
        let handles = returns.filter(|(old, _)| !self.adapter.contains(world, *old)).collect();
        let returns = Returns { handles, has_mapped: Cell::new(false) };
        let handles = Handles::new(&returns);
        self.take_census(history, world);
        let in_time = self.tables.all_ids().filter(|&id| !self.tables[id].is_immune);
        let in_time: Vec<_> = in_time.map(|id| self.handle(id)).collect();
        for column in 0..self.links.len() {
            if history.columns()[column].ty().relevant(&handles).is_none() {
                continue;
            }
            for &handle in &in_time {
                let mut live = Live { adapter: &mut self.adapter, world };
                self.links[column].component.modify(&mut live, handle, &mut |value| {
                    value.follow(0, &handles);
                    returns.has_mapped.get()
                });
                if returns.has_mapped.take() {
                    self.mark_changed(history, handle);
                }
            }
        }
        self.adapter.flush(world);
    }

    /// Whether the game may have despawned an entity since the last census, or changed its immunity.
    pub fn needs_census(&self, world: &A::World, id: EntityId) -> bool {
        let Entry { is_alive, is_immune, .. } = self.tables[id];
        let is_now = || self.adapter.is_immune(world, self.handle(id));
        is_alive && !(self.is_there(world, id) && is_now() == Some(is_immune))
    }

    fn is_there(&self, world: &A::World, id: EntityId) -> bool {
        self.adapter.contains(world, self.handle(id))
    }

    /// Takes a member out of the world, unless it has gone along with another.
    pub fn take_away(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        id: EntityId,
    ) {
        if self.is_there(world, id) {
            self.despawn(history, world, id, true);
            self.adapter.flush(world);
        }
    }

    /// Whether the last census found it, as a member that is not immune.
    pub fn is_in_time(&self, history: &History<A::Entity>, id: EntityId) -> bool {
        self.tables[id].is_alive && !self.tables[id].is_immune && history.lives().is_member(id)
    }

    /// Whether it is a dead member, and did not die immune.
    pub fn may_return(&self, history: &History<A::Entity>, id: EntityId) -> bool {
        !self.tables[id].is_alive && !self.tables[id].is_immune && history.lives().is_member(id)
    }

    /// Adds to the mapping some that have `died` since the last restore, as the game's values still have their last handles.
    pub fn map_the_dead(&mut self, history: &History<A::Entity>, died: &[EntityId]) {
        for &id in died {
            if !self.tables[id].is_alive && history.lives().is_member(id) {
                let (name, handle) = (history.names().get(id), self.directory.handle(id));
                if name != handle && self.directory.living(&self.tables, name).is_none() {
                    self.directory.map_other(name, handle);
                }
            }
        }
    }

    /// Undoes the despawn of an entity that a check had spared. It is to have its last handle, and does not count as bare.
    pub fn put_back(&mut self, history: &History<A::Entity>, world: &mut A::World, id: EntityId) {
        self.revive(history, world, &[id], |this, id| Revival {
            is_bare: false,
            ..this.revival(id, this.handle(id))
        });
    }

    /// Brings back some that [may return](Self::may_return). Returns the handles by which the values of the world may
    /// know them, each with the new one.
    pub fn bring_back(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        ids: &[EntityId],
    ) -> Vec<(A::Entity, A::Entity)> {
        let dead: Vec<_> =
            ids.iter().map(|&id| (id, self.tables[id].is_kept, self.handle(id))).collect();
        self.revive(history, world, ids, |this, id| Revival {
            is_recalled: true,
            ..this.revival(id, history.names().get(id))
        });
        history.expect_returns(ids.to_vec());
        let mut returns = Vec::new();
        for (id, was_kept, last_handle) in dead {
            self.tables.changed.insert(id);
            if !self.is_there(world, id) {
                self.tables.remove(id);
                continue;
            } else if core::mem::take(&mut self.tables[id].is_paused) && was_kept {
                self.run_hooks(history, world, id, Hook::Resume);
            }
            let (old, new) = ([history.names().get(id), last_handle], self.handle(id));
            returns.extend(old.into_iter().filter(|&old| old != new).map(|old| (old, new)));
        }
        returns
    }
}
