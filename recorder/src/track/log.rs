//! What a track asks of its log.

use super::batch::Batch;
use super::matrix::Matrix;
use crate::memory::Footprint;

/// Told which rows a seek may have changed.
pub(super) type Touched<'a> = &'a mut dyn FnMut(&[u32], &Matrix);

/// The differences between the frames of a matrix. A *record* is the difference between a frame
/// and the one before; a frame in which nothing changed has none.
///
/// A log keeps the number of a row among its other words, and so takes it as a plain `u32`.
pub(super) trait Log: Send + Sync {
    /// Prepares for a matrix of `rows` rows.
    fn grow(&mut self, rows: usize);
    /// Adds to the record being written. `matrix` has the changes already.
    fn push(&mut self, batch: &Batch, matrix: &Matrix);
    /// Ends the record being written. Its frame is later than all others.
    fn commit(&mut self, frame: u64, matrix: &Matrix);
    /// Moves `matrix` from the frame `from`, where the last call left it, to the frame `to`.
    fn seek(&mut self, matrix: &mut Matrix, from: u64, to: u64, touched: Touched<'_>);
    /// Drops the records after `frame`, where the matrix is, and gets ready to write.
    fn truncate_after(&mut self, frame: u64, matrix: &Matrix);
    /// `frees` says that there is a budget, so that memory must not be kept for reuse.
    fn discard_before(&mut self, frame: u64, frees: bool);
    fn clear(&mut self);
    /// Makes room for `frames` records of `rows` rows each.
    fn reserve(&mut self, frames: usize, rows: usize);
    /// Turns `words`, which is `row` at frame `at`, into that row at `first`. On the way it visits
    /// each value that the row took in `first + 1..=last`, newest first.
    fn read_back(&self, query: RowQuery, words: &mut [u32], visit: &mut dyn FnMut(u64, &[u32]));
    /// Adds to each lane's weight a number in proportion to the bytes that it takes in the log.
    fn weigh_lanes(&self, weights: &mut [u64]);
    fn footprint(&self) -> Footprint;
}

#[derive(Clone, Copy)]
pub(super) struct RowQuery {
    pub row: u32,
    pub at: u64,
    pub first: u64,
    pub last: u64,
}
