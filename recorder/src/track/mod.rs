//! The storage under every history: a matrix of 32-bit words, and a log of how it changed.
//!
//! A row is one value, and a *lane* is one word of every row. The matrix holds one frame. The log
//! holds the differences between frames, which can be applied in either direction. So the oldest
//! frames can be dropped at no cost, and a value that never changes is stored only in the matrix.
//!
//! Changes reach a log in a `batch` of [cells](crate::cells), and come back through a `mover`. A
//! `reading` gets the past of some rows without moving the matrix.

mod active;
mod batch;
mod delayed;
mod deltas;
mod lanes;
mod log;
mod masks;
mod matrix;
mod mover;
mod neighbour;
mod packed;
mod reading;
mod ring;
#[cfg(feature = "file")]
mod row_set;
#[cfg(test)]
mod tests;
#[allow(clippy::module_inception, reason = "the module is named for its one type")]
mod track;

pub(crate) use deltas::BATCH_ROWS;
pub(crate) use mover::Touched;
pub(crate) use reading::RowHistory;
#[cfg(feature = "file")]
pub(crate) use row_set::RowSet;
pub(crate) use track::Track;
