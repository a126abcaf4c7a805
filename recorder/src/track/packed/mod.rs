//! The log of a long history: deltas packed, as they are recorded, by predicting them.
//!
//! The `log` is split by cell into `shard`s. In each, `predict` turns the deltas of a frame into
//! small codes, `group` and `bytes` turn those into bytes, and `records` keeps the bytes. Records
//! form `blocks`, whose keys let a seek skip the others. `entries` is the state of the predictor in
//! the block of a `position`, `scattered` replays its rare changes, and `past` reads a shard without moving it. A `future` is what a branch has of one.

mod blocks;
mod bytes;
mod entries;
mod future;
mod group;
mod log;
mod past;
mod position;
mod predict;
mod records;
mod scattered;
mod shard;

pub(super) use log::Packed;
