//! Who existed in each frame, and with which values. It knows no ECS and no live world.
//!
//! Entities are known by [`EntityId`](crate::index::EntityId), because an ECS can issue a handle
//! twice across a rewind. `lives` says whether each existed, a `column` has its components of one
//! type, and `names` the handle that it had, by which the values of that frame refer to it.
//! `locations` has the order of queries, and `allocator` what decided the next handles. `frames`
//! holds them all at one frame.

mod allocator;
mod column;
mod frames;
mod lives;
mod locations;
mod names;

pub(super) use column::Column;
pub(super) use frames::History;
pub(super) use lives::{Lives, Serial, State};
pub(super) use locations::Location;
