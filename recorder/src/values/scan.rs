//! Recording a whole slice of values. Each kind of work is done for 64 of them at a time.

use super::store::Values;
use crate::bits::{self, ones};
use crate::index::Place;
use crate::prefetch::Span;
use crate::schema::Slice;
use crate::track::BATCH_ROWS;

/// Collects the values that may have changed, and stores them in batches.
pub(crate) struct Scan<'a> {
    values: &'a mut Values,
    slice: &'a dyn Slice,
    /// The memory of both.
    spans: [Span; 2],
    positions: [u32; BATCH_ROWS],
    places: [u32; BATCH_ROWS],
    len: usize,
    /// Whether much of the last batch had changed. Storing the next is then cheaper than comparing
    /// it first.
    is_busy: bool,
}

impl<'a> Scan<'a> {
    pub fn new(values: &'a mut Values, slice: &'a dyn Slice) -> Self {
        let (positions, places) = ([0; BATCH_ROWS], [0; BATCH_ROWS]);
        let spans = [slice.span(), values.track().matrix().span()];
        Self { values, slice, spans, positions, places, len: 0, is_busy: false }
    }

    /// Records the `len` values from `first` on, whose rows are at the places from `place` on.
    pub fn run(&mut self, first: usize, place: Place, len: usize) {
        for start in (0..len).step_by(BATCH_ROWS) {
            let (first, place) = (first + start, place.index() + start);
            let len = BATCH_ROWS.min(len - start);
            if self.is_busy {
                self.spans[0].ask(first + len, BATCH_ROWS);
                self.spans[1].ask(place + len, BATCH_ROWS);
                self.values.track().matrix().prefetch_numbers(Place::new(place + len), BATCH_ROWS);
            }
            // Skipped fields have to be kept whether or not anything else changed.
            let mask = match self.is_busy || self.values.ty().has_kept {
                true => bits::first(len),
                false => self.values.differing(self.slice, first, Place::new(place), len),
            };
            // For numbers, going through all is quicker than picking out more than a few.
            let is_plain = !self.values.ty().has_references;
            let enough = if is_plain { len.div_ceil(3) } else { len };
            if (mask.count_ones() as usize) < enough {
                ones(mask).for_each(|index| self.add(first + index, Place::new(place + index)));
                continue;
            }
            self.flush();
            for (index, pair) in self.positions.iter_mut().zip(&mut self.places).enumerate() {
                (*pair.0, *pair.1) = ((first + index) as u32, (place + index) as u32);
            }
            self.len = len;
            self.is_busy = self.flush() >= if is_plain { len.div_ceil(4) } else { len - len / 4 };
        }
    }

    /// Like [`Self::run`], for the rows that are stale.
    pub fn run_stale(&mut self, first: usize, place: Place, len: usize) {
        let (mut offsets, room) = (0..len, &mut [0; _]);
        while !offsets.is_empty() {
            for &at in self.values.next_stale((self.spans[0], first, place), &mut offsets, room) {
                self.add(first + at as usize, Place(place.0 + at));
            }
        }
    }

    /// Records one value that may have changed. No other of this scan has its place.
    #[inline]
    fn add(&mut self, position: usize, place: Place) {
        self.values.track().matrix().prefetch_numbers(place, 1);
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
