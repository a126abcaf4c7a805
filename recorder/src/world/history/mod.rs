//! Who existed in each frame, and with which values. It knows no ECS and no live world.
//!
//! Entities are known by [`EntityId`](crate::index::EntityId), because an ECS can issue a handle
//! twice across a rewind. `lives` says whether each existed, and `names` the handle that it had, by
//! which the values of that frame refer to it. `slots` has its types and its place in the order of
//! queries, and leads to its row in the `column` of each type. `allocator` has what decided the next
//! handles. `frames` holds them all at one frame, and a `follower` shows another, until `cuts` reach that.

mod allocator;
mod column;
mod cuts;
mod follower;
mod frames;
mod lives;
mod names;
mod slot_pool;
mod slots;

pub(super) use column::Column;
pub(super) use follower::{CROWD, Follower, News};
#[cfg(feature = "file")]
pub(super) use frames::file::Watches;
pub(super) use frames::{AllocatorState, History};
pub(super) use lives::{Lives, Serial, State};
pub(super) use slots::{Location, WORD_TYPES};
