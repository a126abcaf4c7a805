//! The history of a world of entities, for any ECS.
//!
//! A game on hecs or Bevy uses this through the module of that name. For another ECS, or none,
//! implement [`Adapter`].

// The `history` knows who existed in each frame, with which values, and nothing of a live world.
// The `mirror` knows one live world: its `directory` says which handle stands for which entity of
// the history, and its `tables` where that is. It records from the world, and shows a frame in it.
// The determinism `check` and the `ghosts` use both, and the `recorder` owns all four.
// A `view` is a second mirror, and `today` has the handles that a recall needs for earlier frames.
// `file` saves and loads a history, and `loaded` knows what the handles in loaded frames mean.

mod adapter;
mod by_id;
mod census;
mod check;
mod clip;
mod component;
mod directory;
#[cfg(feature = "file")]
mod file;
mod former;
mod ghosts;
mod handle_table;
mod history;
mod id_set;
mod lists;
#[cfg(feature = "file")]
mod loaded;
mod mapping;
mod mirror;
mod naming;
mod recorder;
mod renamed;
mod rooms;
mod tables;
mod view;

pub use self::recorder::WorldRecorder;
pub use adapter::{Access, Adapter, Departure, Key, Revival, SavedHandles, Storage};
pub use census::Census;
pub use clip::Clip;
pub use ghosts::Play;
pub use view::View;
