//! What it takes to read a file without its game.

pub(crate) use super::limits::{DEPTH, ELEMENTS};
pub(crate) use super::records::{Record, RecordReader};
pub(crate) use super::tables::{ChunkReader, Declaration, corrected, residual};
pub(crate) use super::types::{Description, Form, NodeId, Unpacked, stride, variant_of};
