//! Recording a whole slice of values. Each kind of work is done for 64 of them at a time.

use super::store::Values;
use crate::bits::{self, ones};
use crate::index::Place;
use crate::schema::Slice;
use crate::track::BATCH_ROWS;

/// Collects the values that may have changed, and stores them in batches.
pub(crate) struct Scan<'a> {
    values: &'a mut Values,
    slice: &'a dyn Slice,
    positions: [u32; BATCH_ROWS],
    places: [u32; BATCH_ROWS],
    len: usize,
    /// Whether most of the last batch had changed. Storing the next is then cheaper than comparing
    /// it first.
    is_busy: bool,
}

impl<'a> Scan<'a> {
    pub const fn new(values: &'a mut Values, slice: &'a dyn Slice) -> Self {
        let (positions, places) = ([0; BATCH_ROWS], [0; BATCH_ROWS]);
        Self { values, slice, positions, places, len: 0, is_busy: false }
    }

    /// Records the `len` values from `first` on, whose rows are at the places from `place` on.
    pub fn run(&mut self, first: usize, place: Place, len: usize) {
        for start in (0..len).step_by(BATCH_ROWS) {
            let (first, place) = (first + start, place.index() + start);
            let len = BATCH_ROWS.min(len - start);
            // Skipped fields have to be kept whether or not anything else changed.
            let mask = match self.is_busy || self.values.ty().has_kept {
                true => bits::first(len),
                false => self.values.differing(self.slice, first, Place::new(place), len),
            };
            if mask != bits::first(len) {
                ones(mask).for_each(|index| self.add(first + index, Place::new(place + index)));
                continue;
            }
            self.flush();
            for (index, pair) in self.positions.iter_mut().zip(&mut self.places).enumerate() {
                (*pair.0, *pair.1) = ((first + index) as u32, (place + index) as u32);
            }
            self.len = len;
            self.is_busy = 4 * self.flush() >= 3 * len;
        }
    }

    /// Like [`Self::run`], for the rows that are stale.
    pub fn run_stale(&mut self, first: usize, place: Place, len: usize) {
        for start in (0..len).step_by(BATCH_ROWS) {
            let (first, place) = (first + start, place.index() + start);
            let mask = self.values.stale(Place::new(place), BATCH_ROWS.min(len - start));
            ones(mask).for_each(|index| self.add(first + index, Place::new(place + index)));
        }
    }

    /// Records one value that may have changed. No other of this scan has its place.
    #[inline]
    fn add(&mut self, position: usize, place: Place) {
        (self.positions[self.len], self.places[self.len]) = (position as u32, place.0);
        self.len += 1;
        if self.len == BATCH_ROWS {
            self.flush();
        }
    }

    /// Stores what is waiting, and returns how many rows that changed.
    pub fn flush(&mut self) -> usize {
        match core::mem::take(&mut self.len) {
            0 => 0,
            len => {
                self.values.store(self.slice, (&self.positions[..len], &self.places[..len]), false)
            }
        }
    }
}
