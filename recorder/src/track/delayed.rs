//! The log of a long history, which can put off packing its newest records.
//!
//! A game that rolls back records most frames many times over, and only the last is worth packing.

use alloc::boxed::Box;

use super::batch::Batch;
use super::log::{Log, Whereabouts};
use super::matrix::Matrix;
use super::mover::Mover;
use super::packed::Packed;
use super::reading::Reading;
use super::ring::Ring;
use crate::branch::BranchEdit;
use crate::direction::Direction;
use crate::memory::Footprint;
use crate::slack::MOST_UNPACKED;

/// ```text
///  first                    edge                newest
///    |------- packed -------|------- ring -------|
///                          base
/// ```
///
/// Invariant: `packed` is at the frame of the track's matrix, or at the edge, whichever is earlier.
pub(super) struct Delayed {
    packed: Packed,
    /// Without one, each record is packed at once.
    tail: Option<Box<Tail>>,
}

struct Tail {
    ring: Ring,
    edge: u64,
    /// The matrix at the edge, from which `packed` takes its keys.
    base: Matrix,
    /// The frame of the track's matrix, or an earlier one with the same words.
    at: u64,
}

impl Tail {
    /// Starts again from `matrix`, which is at `frame`.
    fn restart(&mut self, matrix: &Matrix, frame: u64) {
        self.base.copy_in_row_order(matrix);
        (self.edge, self.at) = (frame, frame);
        self.ring.clear();
        self.grow(matrix.cell_capacity());
    }

    fn grow(&mut self, cells: usize) {
        self.ring.grow(cells);
        self.base.grow(cells);
    }

    /// Moves the edge on to `frame`, if that is later. `packed` must then be at the edge.
    fn pack_through(&mut self, packed: &mut Packed, frame: u64) {
        if frame <= self.edge {
            return;
        }
        debug_assert!(self.edge <= self.at);
        while let Some(next) = self.ring.record_after(self.edge).filter(|&next| next <= frame) {
            packed.truncate_after(self.edge, &self.base);
            self.ring.each_batch(next, |cells, deltas| {
                Mover::new(&mut self.base).apply(cells, deltas, Direction::Forward);
                packed.add(cells, deltas);
            });
            packed.commit(next, &self.base);
            self.edge = next;
        }
        self.edge = frame;
        self.ring.discard_before(frame, false);
    }
}

impl Delayed {
    pub fn new(width: usize, budget: Option<usize>) -> Self {
        Self { packed: Packed::new(width, budget), tail: None }
    }

    fn newest_log(&mut self) -> &mut dyn Log {
        match &mut self.tail {
            Some(tail) => &mut tail.ring,
            None => &mut self.packed,
        }
    }
}

impl Log for Delayed {
    fn grow(&mut self, cells: usize) {
        self.tail.iter_mut().for_each(|tail| tail.grow(cells));
    }

    fn push(&mut self, batch: &Batch) {
        self.newest_log().push(batch);
    }

    fn push_among(&mut self, cells: &[u32], deltas: &[u32], changed: u64) -> bool {
        self.tail.is_none() && self.packed.push_among(cells, deltas, changed)
    }

    fn commit(&mut self, frame: u64, matrix: &Matrix) {
        self.newest_log().commit(frame, matrix);
        self.tail.iter_mut().for_each(|tail| tail.at = frame);
    }

    fn seek(&mut self, mover: &mut Mover<'_, '_>, from: u64, to: u64) {
        let Some(Tail { ring, edge, at, .. }) = self.tail.as_deref_mut() else {
            return self.packed.seek(mover, from, to);
        };
        // The keys of a packed log are whole words, so it must have the matrix on its own side of the edge.
        let middle = to.min(from).max(*edge);
        ring.seek(mover, from.max(*edge), middle);
        self.packed.seek(mover, from.min(*edge), to.min(*edge));
        ring.seek(mover, middle, to.max(*edge));
        *at = to;
    }

    /// A copy knows only its way through `packed`, so each frame that it is at is packed first.
    fn whereabouts(&mut self) -> Option<Box<dyn Whereabouts>> {
        self.tail.iter_mut().for_each(|tail| tail.pack_through(&mut self.packed, tail.at));
        self.packed.whereabouts()
    }

    fn seek_copy(
        &mut self,
        own: &Matrix,
        copy: (&mut Mover<'_, '_>, Option<&mut dyn Whereabouts>),
        (from, to): (u64, u64),
    ) {
        if self.tail.as_ref().is_some_and(|tail| to > tail.at.max(tail.edge)) {
            self.end_delay(own);
        }
        self.tail.iter_mut().for_each(|tail| tail.pack_through(&mut self.packed, to));
        let own = self.tail.as_ref().map_or(own, |tail| &tail.base);
        self.packed.seek_copy(own, copy, (from, to));
    }

    fn truncate_after(&mut self, frame: u64, matrix: &Matrix) {
        if let Some(tail) = self.tail.as_mut().filter(|tail| frame >= tail.edge) {
            tail.at = frame;
            return tail.ring.truncate_after(frame, matrix);
        }
        self.packed.truncate_after(frame, matrix);
        self.tail.iter_mut().for_each(|tail| tail.restart(matrix, frame));
    }

    fn shorten(&mut self, cells: usize, matrix: &Matrix) {
        debug_assert!(self.tail.is_none(), "only a budget asks for this, and it ends the delay");
        self.packed.shorten(cells, matrix);
    }

    fn branch(&mut self, edit: BranchEdit, matrix: &Matrix) {
        if !matches!(edit, BranchEdit::Drop { .. }) {
            self.end_delay(matrix);
        }
        self.packed.branch(edit, matrix);
    }

    fn discard_before(&mut self, frame: u64, frees: bool) {
        if let Some(tail) = &mut self.tail {
            tail.pack_through(&mut self.packed, frame.min(tail.at));
        }
        self.packed.discard_before(frame, frees);
    }

    fn clear(&mut self) {
        self.packed.clear();
        self.tail = None;
    }

    fn delay(&mut self, frames: u64, (matrix, newest): (&Matrix, u64)) {
        let tail = self.tail.get_or_insert_with(|| {
            let ring = Ring::new(self.packed.width(), MOST_UNPACKED);
            let mut tail = Tail { ring, edge: 0, base: Matrix::new(0), at: 0 };
            tail.restart(matrix, newest);
            Box::new(tail)
        });
        tail.at = newest;
        tail.pack_through(&mut self.packed, newest.saturating_sub(frames));
        tail.ring.leave_slack(frames as usize);
    }

    fn end_delay(&mut self, matrix: &Matrix) {
        let Some(mut tail) = self.tail.take() else { return };
        let Tail { edge, at, .. } = *tail;
        if at < edge {
            tail.base.copy_in_row_order(matrix);
            self.packed.seek(&mut Mover::new(&mut tail.base), at, edge);
            tail.at = edge;
        }
        let newest = tail.ring.last_record().map_or(edge, |last| last.max(edge));
        tail.pack_through(&mut self.packed, newest);
        self.packed.seek(&mut Mover::new(&mut tail.base), newest, at);
        // If the track has got ready to write, only the ring has heard of that.
        if at >= newest {
            self.packed.truncate_after(at, matrix);
        }
    }

    fn read(&self, reading: &mut Reading, at: u64) {
        let Some(Tail { ring, edge, base, .. }) = self.tail.as_deref() else {
            return self.packed.read(reading, at);
        };
        let first = reading.first;
        reading.start_from(base);
        reading.first = first.max(*edge);
        ring.read(reading, *edge);
        reading.first = first;
        if first < *edge {
            self.packed.read(reading, *edge);
        }
    }

    fn weigh_lanes(&self, weigh: &mut dyn FnMut(u32, usize, u64)) {
        self.packed.weigh_lanes(weigh);
        if let Some(tail) = &self.tail {
            tail.ring.weigh_lanes(weigh);
        }
    }

    fn footprint(&self) -> Footprint {
        // A budget ends the delay, so none of this is needed to hold a frame.
        let bytes = |it: &Tail| size_of::<Tail>() + it.ring.footprint().total() + it.base.bytes();
        self.packed.footprint() + Footprint::history(self.tail.as_deref().map_or(0, bytes))
    }
}
