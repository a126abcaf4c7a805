//! The history of a world of entities, for any ECS.
//!
//! A game on hecs or Bevy uses this through the module of that name. For another ECS, or none,
//! implement [`Adapter`].

mod adapter;
mod allocator;
mod census;
mod clip;
mod column;
mod compare;
mod component;
mod ghosts;
mod index_set;
mod lives;
mod past;
mod recorder;
mod renames;
mod restore;
mod roster;
mod seating;
mod timeline;

pub use self::recorder::WorldRecorder;
pub use adapter::{Access, Adapter, Departure, Key, Revival, Storage};
pub use census::Census;
pub use clip::Clip;
pub use ghosts::Play;
