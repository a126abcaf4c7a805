//! The memory of a history: making room, and counting it.

use super::History;
use crate::buffer::{Buffer, Room};
use crate::memory::Footprint;
use crate::settled::Settled;
use crate::track::Track;
use crate::world::history::allocator;
use crate::world::history::column::Column;
use crate::world::rooms::Rooms;

impl<E: Copy + Eq> History<E> {
    /// Gives room to all but the values, for a world of `tables` tables.
    pub fn fit(&mut self, rooms: Rooms, tables: usize) {
        self.lives.fit(rooms);
        self.names.fit(rooms);
        let slots = self.slots.fit(rooms, tables);
        let is_reserved = matches!(rooms.each, Room::For(_));
        self.columns.iter_mut().for_each(|column| column.fit(slots, rooms.changed, is_reserved));
        let states = self.allocator.matrix().words().len() / allocator::WIDTH;
        self.allocator.fit(rooms.changed.beyond(states + 3));
        self.expired.fit(rooms.changed);
    }

    /// Whether there are far more ids than are [`Settled`].
    pub fn has_unsettled_ids(&self) -> bool {
        self.settled_ids.far_below(self.lives.ids().len()).is_some()
    }

    /// Likewise for the rows of any track.
    pub fn has_unsettled_rows(&mut self) -> bool {
        let others = self.slots.tracks().chain([&mut self.allocator]).map(|it| &*it);
        let mut all = self.columns.iter().map(|it| it.values().track()).chain(others);
        all.any(|track| track.settled_rows().is_some())
    }

    /// Gives up those, but keeps `least_ids` ids. Tells whether rows have changed places.
    pub fn shorten(&mut self, least_ids: usize) -> bool {
        let all = self.lives.ids().len();
        let ids = self.lives.shorten(self.settled_ids.far_below(all).unwrap_or(all).max(least_ids));
        self.settled_ids = Settled::at(ids);
        self.names.shorten(ids);
        self.watch.iter_mut().for_each(|watch| watch.shorten(ids));
        self.slots.shorten(ids);
        self.allocator.settled_rows().into_iter().for_each(|rows| self.allocator.shorten(rows));
        // A view knows its way through the logs as they were.
        self.cuts.add_whole();
        self.columns.iter_mut().fold(false, |any, it| any | it.shorten(self.slots.len()))
    }

    /// See [`Slack`](crate::slack::Slack).
    pub fn prepare_rollback(&mut self, frames: u64) {
        self.columns.iter_mut().for_each(|it| it.values_mut().prepare_rollback(frames));
        self.slots.tracks().chain([&mut self.allocator]).for_each(|it| it.delay_packing(frames));
    }

    pub fn reserve(&mut self, frames: usize, entities: usize, changing: usize) {
        self.columns.iter_mut().for_each(|it| it.values_mut().reserve(frames, entities, changing));
        self.slots.reserve(frames, changing);
        self.allocator.reserve(frames, changing + 2);
    }

    /// An upper bound on what [`Self::reserve`] allocates.
    pub fn reserved_bytes(&self, frames: usize, entities: usize, changing: usize) -> f64 {
        let column = |it: &Column| it.values().reserved_bytes(frames, entities, changing);
        self.slots.reserved_bytes(frames, entities, changing)
            + Track::reserved_bytes(allocator::WIDTH, frames, entities, changing)
            + self.columns.iter().map(column).sum::<f64>()
    }

    /// `living` is the number of entities in the world.
    pub fn column_footprint(&self, column: usize, living: usize) -> Footprint {
        self.columns[column].footprint(&self.slots, living)
    }

    /// The footprint of all but the columns.
    pub fn footprint(&self, living: usize) -> Footprint {
        let all_states = self.allocator.matrix().words().len() / allocator::WIDTH;
        let states = self.allocator_len().map_or(all_states.min(1), |len| len + 1);
        self.columns.fixed_footprint()
            + self.expired.fixed_footprint()
            + self.lives.footprint(living)
            + self.names.footprint(&self.lives, living)
            + self.slots.footprint(living)
            + self.lives.apportion(self.slots.bytes_by_id(), living)
            + self.allocator.footprint(states, 0)
            + self.teleports.footprint()
            + self.futures.footprint()
    }
}
