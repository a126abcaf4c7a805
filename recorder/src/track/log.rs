//! What a track asks of its log.

use alloc::boxed::Box;
use core::any::Any;

use super::batch::Batch;
use super::matrix::Matrix;
use super::mover::Mover;
use super::reading::Reading;
use crate::branch::BranchEdit;
use crate::memory::Footprint;

/// Where a second matrix is in a log, in the terms of that.
pub(super) trait Whereabouts: Any + Send + Sync {
    fn bytes(&self) -> usize;
}

/// The differences between the frames of a matrix. A *record* is the difference between a frame
/// and the one before; a frame in which nothing changed has none.
pub(super) trait Log: Send + Sync {
    /// Prepares for a matrix of `cells` cells.
    fn grow(&mut self, _cells: usize) {}
    /// Adds to the record being written.
    fn push(&mut self, batch: &Batch);
    /// Like [`Self::push`] for the `changed` ones of some cells, if it is quicker to take them with
    /// the others, whose deltas are zero. Tells whether it is.
    fn push_among(&mut self, _cells: &[u32], _deltas: &[u32], _changed: u64) -> bool {
        false
    }
    /// Ends the record being written. Its frame is later than all others, and `matrix` is at it.
    fn commit(&mut self, frame: u64, matrix: &Matrix);
    /// Moves the matrix from the frame `from`, where the last call left it, to the frame `to`.
    fn seek(&mut self, mover: &mut Mover<'_, '_>, from: u64, to: u64);
    /// Where its matrix is, for a copy of that. `None` if the frame says all.
    fn whereabouts(&mut self) -> Option<Box<dyn Whereabouts>> {
        None
    }
    /// Like [`Self::seek`], for such a copy. No frame that this has been at has been discarded or replaced.
    fn seek_copy(
        &mut self,
        _own: &Matrix,
        (mover, _whereabouts): (&mut Mover<'_, '_>, Option<&mut dyn Whereabouts>),
        (from, to): (u64, u64),
    ) {
        self.seek(mover, from, to);
    }
    /// Drops the records after `frame`, where the matrix is, and gets ready to write.
    fn truncate_after(&mut self, frame: u64, matrix: &Matrix);
    /// Forgets the cells from `cells` on, which only records that have been truncated have changed.
    fn shorten(&mut self, _cells: usize, _matrix: &Matrix) {}
    /// For a `Keep` or a `Rejoin`, the matrix is at the fork, and stays there. A `Keep` only copies, and
    /// a truncation follows it. One comes before a `Rejoin`.
    fn branch(&mut self, edit: BranchEdit, matrix: &Matrix);
    /// `frees` says that there is a budget, so that memory must not be kept for reuse.
    fn discard_before(&mut self, frame: u64, frees: bool);
    fn clear(&mut self);
    /// Makes room for `frames` records of `cells` cells each. A packed size cannot be known ahead.
    fn reserve(&mut self, _frames: usize, _cells: usize) {}
    /// Gets ready for a rollback of some `frames`, with the matrix at the newest. See [`Slack`](crate::slack::Slack).
    fn delay(&mut self, _frames: u64, _newest: (&Matrix, u64)) {}
    /// Packs what [`Self::delay`] has left unpacked, and all later records at once.
    fn end_delay(&mut self, _matrix: &Matrix) {}
    /// `at` is the frame of the matrix.
    fn read(&self, reading: &mut Reading, at: u64);
    /// Calls `weigh` with cells and their lanes, and numbers in proportion to the bytes that those
    /// take in the log.
    fn weigh_lanes(&self, weigh: &mut dyn FnMut(u32, usize, u64));
    fn footprint(&self) -> Footprint;
}
