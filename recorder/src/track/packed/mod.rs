//! The log of a long history: deltas packed, as they are recorded, by predicting them.
//!
//! `predict` turns the deltas of a frame into small codes, `group` turns those into bytes, and
//! `records` keeps the bytes. Records form `blocks`, whose keys let a seek skip the others.
//! `entries` is the state of the predictor in the block at hand, and `log` ties them together.

mod blocks;
mod entries;
mod group;
mod log;
mod predict;
mod records;
mod varint;

pub(super) use log::Packed;
