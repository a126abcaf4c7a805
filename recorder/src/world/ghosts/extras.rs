//! What the handles in a clip mean once it has been loaded as it played.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::RefCell;
use core::hash::Hash;

use hashbrown::{HashMap, HashSet};

use super::{Both, EXTRA, Ghost, Playing};
use crate::format::Result;
use crate::handles::{HandleMap, Handles};
use crate::index::EntityId;
use crate::world::adapter::Adapter;
use crate::world::clip::{Clip, Workroom};
use crate::world::file::{HistoryLoader, saved_handles};
use crate::world::history::{Serial, State};
use crate::world::mapping::{holds_handles, map_handles};

impl<A: Adapter> Playing<A> {
    /// Ties each handle in the clip to an entity of the file or to the name of an outsider, as it means
    /// nothing in this world. All others are to lead nowhere.
    pub(super) fn add_extras(
        &mut self,
        entities: &HistoryLoader<A::Entity>,
        by_name: &HashMap<A::Entity, Vec<EntityId>>,
    ) -> Result {
        let dangling = (saved_handles::<A>()?.dangling)();
        // A recall has its extras from the start.
        let others = if self.recall.is_some() { Vec::new() } else { other_handles(&self.clip) };
        for name in others {
            let ids = by_name.get(&name).map_or(&[][..], Vec::as_slice);
            // One that the history does not have may yet be an outsider.
            for id in ids.iter().copied().map(Some).chain(ids.is_empty().then_some(None)) {
                self.ghosts.push(Ghost::loaded(entities, id, dangling, EXTRA));
                self.clip.add_extras([name].into_iter());
            }
        }
        self.clip.dangling = Some(dangling);

        let (history, outsiders) = (&entities.history, &entities.outsiders);
        let outsiders = outsiders.get(history.cursor()).map_or(&[][..], Vec::as_slice);
        for (actor, (ghost, handle)) in (0..).zip(self.ghosts.iter().zip(self.clip.actors())) {
            let is_in_time = ghost.is_known(history)
                && history.lives().is_member(ghost.id)
                && !matches!(history.state(ghost.id), State::Absent | State::Immune);
            let outsider = outsiders.iter().find(|it| it.1 == *handle);
            let outsider = outsider.filter(|_| ghost.stop == EXTRA && !is_in_time);
            self.outsiders.extend(outsider.map(|(name, _)| (actor, name.clone())));
        }
        Ok(())
    }

    /// Corrects the handles of `room` that stand for those of another world.
    pub(super) fn place_extras(
        &self,
        (history, mirror): Both<'_, A>,
        world: &A::World,
        room: &mut Workroom<A::Entity>,
    ) {
        let Some(dangling) = self.clip.dangling else { return };
        for (ghost, (handle, _)) in self.ghosts.iter().zip(&mut room.ghosts) {
            let is_alive = ghost.is_known(history) && mirror.entry(ghost.id).is_alive;
            // A dead one keeps its handle if it is of this branch, and no other can get that.
            let is_safe = ghost.is_known(history)
                && history.lives().born(ghost.id).is_some()
                && (ghost.stop != EXTRA || mirror.own_handle(ghost.id).is_some());
            if !is_alive && (!is_safe || mirror.adapter().contains(world, *handle)) {
                *handle = dangling;
            }
        }
        for (actor, name) in &self.outsiders {
            let own = mirror.loaded.outsiders.iter().find(|it| it.0 == *name);
            own.into_iter().for_each(|own| room.ghosts[*actor as usize].0 = own.1);
        }
    }
}

impl<E: Copy + Eq> Ghost<E> {
    pub(super) fn loaded(
        entities: &HistoryLoader<E>,
        id: Option<EntityId>,
        first_handle: E,
        stop: Option<u64>,
    ) -> Self {
        let serial = id.map_or(Some(Serial::NOBODY), |id| entities.history.lives().serial(id));
        Self { id: id.unwrap_or(EntityId(u32::MAX)), serial, first_handle, stop }
    }
}

/// The handles in the values of a clip that are not those of its actors, each once.
fn other_handles<A: Adapter>(clip: &Clip<A>) -> Vec<A::Entity> {
    let found = Found { seen: RefCell::new(clip.names().collect()), new: RefCell::default() };
    clip.visit(&Handles::new(&found));
    found.new.into_inner()
}

struct Found<E> {
    seen: RefCell<HashSet<E>>,
    new: RefCell<Vec<E>>,
}

impl<E: Copy + Eq + Hash + 'static> HandleMap for Found<E> {
    fn maps(&self, handle_type: TypeId) -> bool {
        holds_handles::<E>(handle_type)
    }

    fn map(&self, value: &mut dyn Any) {
        map_handles(value, |handle| {
            if self.seen.borrow_mut().insert(handle) {
                self.new.borrow_mut().push(handle);
            }
            handle
        });
    }
}
