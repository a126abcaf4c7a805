//! What a controller drives.

mod contract;
mod tuple;

pub use contract::{Playhead, Timeline};
