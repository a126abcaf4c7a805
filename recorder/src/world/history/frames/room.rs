//! The memory of a history: making room, and counting it.

use super::History;
use crate::buffer::{Buffer, with_headroom};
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
        self.columns.iter_mut().for_each(|column| column.fit(slots, rooms.changed));
        let states = self.allocator.matrix().words().len() / allocator::WIDTH;
        self.allocator.fit(rooms.changed.beyond(states + 3));
        self.expired.fit(rooms.changed);
    }

    /// See [`Settled::undo`]. That frame has just been truncated.
    pub fn unsettle(&mut self) {
        self.settled_ids.undo();
        self.slots.tracks().chain([&mut self.allocator]).for_each(Track::unsettle);
        self.columns.iter_mut().for_each(|column| column.values_mut().unsettle());
    }

    /// Whether far more entities have been seen since the last frame than in any.
    pub fn has_unsettled_crowd(&self) -> bool {
        self.lives.ids().len() > with_headroom(self.settled_ids.len())
    }

    /// Gives up the ids, slots and rows that are not [`Settled`], but keeps `least_ids` ids. Tells whether
    /// rows have changed places.
    pub fn shorten(&mut self, least_ids: usize) -> bool {
        let ids = self.lives.shorten(self.settled_ids.len().max(least_ids));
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
        let states = self.allocator.matrix().words().len() / allocator::WIDTH;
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
