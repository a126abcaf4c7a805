//! Time rewind for games: pause, scrub, run backward and resume, exact to the bit.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
// Lets this crate use its own derive.
extern crate self as recorder;
#[cfg(any(feature = "std", test))]
extern crate std;

mod buffer;
mod container;
mod controller;
mod divergence;
mod error;
mod handles;
mod memory;
mod timeline;
mod timestep;
mod track;
mod value_recorder;
mod values;

pub mod components;
#[cfg(feature = "conformance")]
pub mod conformance;
#[cfg(feature = "hecs-011")]
pub mod hecs;
#[cfg(feature = "kira-012")]
pub mod kira;
#[cfg(feature = "rapier2d-036")]
#[path = "rapier/dim2.rs"]
pub mod rapier2d;
#[cfg(feature = "rapier3d-036")]
#[path = "rapier/dim3.rs"]
pub mod rapier3d;
pub mod schema;
pub mod tape;
pub mod world;

pub use container::FrameRecordContainer;
pub use controller::{Crossing, Direction, PlaybackController};
pub use divergence::Divergence;
pub use error::Error;
pub use handles::{HandleMap, Handles};
pub use memory::{FieldMemory, Footprint, MemoryReport, PartMemory};
pub use recorder_derive::Recordable;
pub use schema::Recordable;
pub use timeline::{Load, Playhead, Retention, Timeline};
pub use timestep::FixedTimestep;
pub use value_recorder::Recorder;

#[doc(hidden)]
pub mod __private {
    pub use crate::schema::derive_support::*;
}
