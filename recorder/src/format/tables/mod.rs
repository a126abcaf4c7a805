//! Tables of rows, and how each step changes them. This knows no type.
//!
//! A `step` is what the game's thread captures. The `encoder` of each table turns that into series
//! of small numbers, and its `decoder` back into rows. Both keep the same `grid`. A `chunk` is the
//! series of all tables for some steps.

mod chunk;
mod decoder;
mod encoder;
mod grid;
mod step;

pub(crate) use chunk::{ChunkReader, ChunkWriter, Run};
pub(crate) use decoder::Decoder;
#[cfg(feature = "inspect")]
pub(crate) use grid::{corrected, residual};
pub(crate) use step::{Changes, Declaration, Line, Role, Step};
