//! Adding a frame to a history.

use alloc::vec::Vec;

use super::{AllocatorState, History, note};
use crate::bits::ones;
use crate::index::{EntityId, Slot};
use crate::world::history::allocator;
use crate::world::history::lives::State;
use crate::world::history::slots::{Location, WORD_TYPES};

impl<E: Copy + Eq> History<E> {
    /// Starts to record `frame`, and tells whether it has a column that the last one had not. Then
    /// come the entities that came or moved, those that went, and the values of each column.
    pub fn begin(&mut self, frame: u64) -> bool {
        self.begin_entities(frame);
        self.columns.iter_mut().fold(false, |is_new, column| is_new | column.begin(frame))
    }

    pub(super) fn begin_entities(&mut self, frame: u64) {
        debug_assert!(self.range.as_ref().is_none_or(|range| *range.end() == self.cursor));
        self.slots.begin();
        self.allocator.begin();
        self.range = Some(self.range.as_ref().map_or(frame, |range| *range.start())..=frame);
    }

    /// Makes it quicker to record some dead entities in the next frame, if that is a new one.
    pub fn expect_returns(&mut self, mut ids: Vec<EntityId>) {
        if self.cursor == self.frame_being_recorded().1 {
            ids.sort_unstable();
            self.lives.move_deaths(&ids);
        }
    }

    /// Records an entity that is in `table` of the world, and has the `types` whose bits are given.
    /// `at` is its location, if that is worth recording. Returns its slot, if it has one.
    #[inline]
    pub fn record_entity(
        &mut self,
        (id, handle): (EntityId, E),
        is_immune: bool,
        types: &[u32],
        (table, at): (u32, Option<Location>),
    ) -> Option<Slot> {
        note(&mut self.watch, id);
        let (own, count) = (self.slots.slot(id), types.iter().map(|it| it.count_ones()).sum());
        let slot = own.or_else(|| (count > 0).then(|| self.slots.take(id, table, count)));
        let was_tracked = slot.is_some_and(|slot| self.set_types(slot, types));
        if let Some(slot) = slot.filter(|_| count > 0) {
            self.slots.set_owner(slot, id, at.unwrap_or_default());
        }
        // Most that have not just come have only moved.
        if !was_tracked || count == 0 {
            let state = match (is_immune, count) {
                (true, _) => State::Immune,
                (false, 0) => State::Untracked,
                (false, _) => State::Tracked,
            };
            let (first, frame) = self.frame_being_recorded();
            self.lives.record(id, state, first, frame);
            self.record_name(id, handle);
        }
        slot
    }

    /// Records the handle of an entity that may have come back under a new one.
    #[inline]
    pub fn record_name(&mut self, id: EntityId, handle: E) {
        note(&mut self.watch, id);
        self.names.record(&self.lives, id, handle, self.frame_being_recorded().1);
    }

    /// Gives the owner of a slot `types`, where a missing word has none. Tells whether it had any.
    #[inline]
    fn set_types(&mut self, slot: Slot, types: &[u32]) -> bool {
        let mut had_any = false;
        for (word, columns) in self.columns.chunks_mut(WORD_TYPES).enumerate() {
            let (old, new) = (self.slots.presence(slot, word), *types.get(word).unwrap_or(&0));
            had_any |= old != 0;
            for bit in ones((old ^ new).into()) {
                let column = &mut columns[bit];
                let is_lost = old >> bit & 1 == 1;
                // Finding the row would miss the cache.
                if is_lost && !column.ty().has_references {
                    continue;
                }
                match column.row(slot) {
                    Some(row) if is_lost => column.values_mut().release(row),
                    Some(_) => {}
                    None => {
                        column.add_row(slot);
                        // Skipped fields are kept by row.
                        self.slots.count_row(slot, !column.ty().has_kept);
                    }
                }
            }
            self.slots.set_presence(slot, word, new);
        }
        had_any
    }

    #[inline]
    pub fn record_absence(&mut self, id: EntityId) {
        note(&mut self.watch, id);
        if let Some(slot) = self.slots.slot(id) {
            self.set_types(slot, &[]);
            self.slots.vacate(slot);
        }
        let (first, frame) = self.frame_being_recorded();
        self.lives.record(id, State::Absent, first, frame);
    }

    pub fn record_teleport(&mut self, id: EntityId) {
        self.teleports.push(self.frame_being_recorded().1, id);
    }

    /// The length of the allocator's state in the last frame, if that has one.
    pub fn allocator_len(&self) -> Option<usize> {
        allocator::len(&self.allocator)
    }

    pub fn commit(&mut self, allocator: AllocatorState<'_>) {
        let (_, frame) = self.frame_being_recorded();
        match allocator {
            AllocatorState::Saved(state) => allocator::record(&mut self.allocator, Some(state)),
            AllocatorState::Unknown => allocator::record(&mut self.allocator, None),
            AllocatorState::Unchanged => {}
        }
        let begun = self.columns.iter_mut().filter(|column| column.is_active());
        begun.for_each(|column| column.values_mut().commit(frame));
        self.allocator.commit(frame);
        self.slots.commit(frame);
        self.lives.commit(frame);
        self.cursor = frame;
        self.settled_ids.commit(frame, self.lives.ids().len());
    }
}
