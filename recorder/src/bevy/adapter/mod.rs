//! The two adapters of a Bevy world: one for its entities, and one for its resources.

mod access;
mod arranging;
mod columns;
mod entities;
mod inserting;
mod resources;
mod tables;
mod ticks;
mod writer;

pub use entities::{BevyAdapter, Clip};
pub(super) use resources::{Holder, ResourceAdapter};
pub use writer::Trackable;
pub(super) use writer::Writer;
