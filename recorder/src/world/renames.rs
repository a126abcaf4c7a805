//! Entities that came back under a new handle.
//!
//! A frame stores handles as they were, and within one frame no two entities share one. So
//! recording translates nothing, and a restore maps that frame's handles to today's.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::hash::Hash;

use hashbrown::HashMap;

use super::index_set::IndexSet;
use super::roster::Roster;
use crate::buffer::{Buffer, enqueue, pop_back_if, pop_front_if};
use crate::handles::HandleMap;
use crate::{Footprint, Handles};

pub(super) struct Renames<E> {
    /// The slots whose handle may not be the one that the newest frame has.
    pending: IndexSet,
    log: VecDeque<Rename<E>>,
    map: Mapping<E>,
}

/// From `frame` on, the history no longer calls `slot` by the handle `old`.
struct Rename<E> {
    frame: u64,
    slot: u32,
    old: E,
}

pub(super) struct Mapping<E>(pub HashMap<E, E>);

impl<E: Copy + Eq + Hash + 'static> Mapping<E> {
    pub fn handles(&self) -> Handles<'_> {
        if self.0.is_empty() { Handles::default() } else { Handles::new(self) }
    }
}

/// The derive takes containers apart, but cannot see through a type alias or parameter.
impl<E: Copy + Eq + Hash + 'static> HandleMap for Mapping<E> {
    fn maps(&self, id: TypeId) -> bool {
        [TypeId::of::<E>(), TypeId::of::<Option<E>>(), TypeId::of::<Vec<E>>()].contains(&id)
    }

    fn map(&self, value: &mut dyn Any) {
        let update = |handle: &mut E| *handle = *self.0.get(handle).unwrap_or(handle);
        value.downcast_mut::<E>().into_iter().for_each(update);
        value.downcast_mut::<Option<E>>().into_iter().flatten().for_each(update);
        value.downcast_mut::<Vec<E>>().into_iter().flatten().for_each(update);
    }
}

impl<E: Copy + Eq + Hash + 'static> Renames<E> {
    pub fn new() -> Self {
        Self { pending: IndexSet::default(), log: VecDeque::new(), map: Mapping(HashMap::new()) }
    }

    pub fn handles(&self) -> Handles<'_> {
        self.map.handles()
    }

    /// Brings a slot to life under `handle`.
    pub fn revive(&mut self, roster: &mut Roster<E>, slot: u32, handle: E) {
        roster.set_handle(slot, handle);
        roster[slot].is_alive = true;
        if handle != roster[slot].recorded {
            self.pending.insert(slot);
        }
    }

    pub fn record(&mut self, roster: &mut Roster<E>, frame: u64) {
        self.map.0.clear();
        for &index in self.pending.as_slice() {
            let slot = &mut roster[index];
            if slot.is_alive && slot.handle != slot.recorded {
                enqueue(&mut self.log, Rename { frame, slot: index, old: slot.recorded });
                (slot.recorded, slot.named) = (slot.handle, slot.handle);
            }
        }
        // Reviving the others notes them again.
        self.pending.clear();
    }

    /// Sets each slot's `named` for `frame`.
    pub fn name_for(&self, roster: &mut Roster<E>, frame: u64) {
        for Rename { slot, .. } in &self.log {
            roster[*slot].named = roster[*slot].recorded;
        }
        for rename in self.log.iter().rev().take_while(|rename| rename.frame > frame) {
            roster[rename.slot].named = rename.old;
        }
    }

    /// The handles that `slot` has in the frames `first..=last`.
    pub fn names(
        &self,
        roster: &Roster<E>,
        slot: u32,
        first: u64,
        last: u64,
    ) -> impl Iterator<Item = E> {
        let renames = self.log.iter().filter(move |it| it.slot == slot && it.frame > first);
        let names = renames.map(|it| (it.old, it.frame)).chain([(roster[slot].recorded, u64::MAX)]);
        let mut since = first;
        names.map_while(move |(name, until)| {
            (core::mem::replace(&mut since, until) <= last).then_some(name)
        })
    }

    /// Builds the map for the frame of the last [`Self::name_for`].
    pub fn build_map(&mut self, roster: &Roster<E>, frame: u64) {
        self.map.0.clear();
        let logged = self.log.iter().map(|rename| &rename.slot);
        for slot in self.pending.as_slice().iter().chain(logged).map(|&slot| &roster[slot]) {
            if slot.is_alive && slot.born <= frame && slot.named != slot.handle {
                self.map.0.insert(slot.named, slot.handle);
            }
        }
    }

    pub fn truncate_after(&mut self, roster: &mut Roster<E>, frame: u64) {
        while let Some(Rename { slot, old, .. }) = pop_back_if(&mut self.log, |r| r.frame > frame) {
            if roster[slot].born <= frame {
                (roster[slot].recorded, roster[slot].named) = (old, old);
                self.pending.insert(slot);
            }
        }
    }

    pub fn discard_before(&mut self, roster: &mut Roster<E>, frame: u64) {
        while let Some(Rename { slot, .. }) = pop_front_if(&mut self.log, |r| r.frame <= frame) {
            roster[slot].named = roster[slot].recorded;
        }
    }

    pub fn hold(&mut self, entities: usize) {
        self.pending.hold(entities);
    }

    pub fn clear(&mut self) {
        self.pending.clear();
        self.log.clear();
        self.map.0.clear();
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::fixed(self.pending.bytes() + self.map.0.allocation_size())
            + self.log.history_footprint()
    }
}
