//! The handles that the entities of any frame have today.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::Cell;

use hashbrown::HashMap;

use super::adapter::Adapter;
use super::history::History;
use super::mapping::{holds_handles, map_handles};
use super::mirror::Mirror;
use crate::handles::{HandleMap, Handles};
use crate::index::EntityId;

/// A mirror maps only the names of the frame that it shows. This goes on from there to earlier ones.
pub(super) struct Today<'a, A: Adapter> {
    history: &'a History<A::Entity>,
    mirror: &'a Mirror<A>,
    /// By name, the entities that have lost it, each with the first frame without it, in order.
    losses: HashMap<A::Entity, Vec<(u64, EntityId)>>,
    frame: Cell<u64>,
}

impl<'a, A: Adapter> Today<'a, A> {
    /// For the frames from `first` on.
    pub fn new(history: &'a History<A::Entity>, mirror: &'a Mirror<A>, first: u64) -> Self {
        let mut losses = HashMap::<_, Vec<_>>::new();
        for (frame, id, [before, _]) in history.renames(first, history.cursor()) {
            losses.entry(before).or_default().push((frame, id));
        }
        Self { history, mirror, losses, frame: Cell::new(first) }
    }

    /// Those for the values of one frame, until the next call.
    pub fn of_frame(&self, frame: u64) -> Handles<'_> {
        self.frame.set(frame);
        Handles::new(self)
    }

    fn handle(&self, name: A::Entity) -> A::Entity {
        let (frame, mut losses) = (self.frame.get(), self.losses.get(&name).into_iter().flatten());
        if let Some(&(_, id)) = losses.find(|(lost, _)| *lost > frame) {
            return self.mirror.handle(id);
        }
        let mut handle = name;
        self.mirror.handles().visit(&mut handle);
        if handle == name { self.mirror.unless_foreign(self.history, name, frame) } else { handle }
    }
}

impl<A: Adapter> HandleMap for Today<'_, A> {
    fn maps(&self, handle_type: TypeId) -> bool {
        holds_handles::<A::Entity>(handle_type)
    }

    fn map(&self, value: &mut dyn Any) {
        map_handles(value, |name| self.handle(name));
    }
}
