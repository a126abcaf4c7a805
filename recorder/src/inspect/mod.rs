//! Asking a history what changed, with none of the game's types.
//!
//! A [`Recording`] comes from a running game, by [`inspect`](crate::PlaybackController::inspect), or
//! from [a file](Recording::read). Each of its branches is a [`Line`] of [`Frame`]s, in which an
//! [`Entity`] has a tree of [`Value`]s.
//!
//! ```
//! use recorder::inspect::Value;
//! use recorder::{PlaybackController, Recordable, Recorder};
//!
//! #[derive(Recordable)]
//! struct Hero {
//!     health: u8,
//!     at: [f32; 2],
//! }
//!
//! let mut playback = PlaybackController::new(Recorder::new());
//! for frame in 0..100 {
//!     let health = if frame < 40 { 9 } else { 6 };
//!     playback.update(&mut Hero { health, at: [frame as f32, 0.0] })?;
//! }
//!
//! let line = playback.inspect()?.line();
//! let hero = line.entities().next().unwrap();
//! assert_eq!(line.last_change(hero, "Hero.health", 99)?, Some(40));
//! assert_eq!(line.frame(40)?.get(hero, "Hero.at[0]")?, Some(Value::F32(40.0)));
//!
//! let changes: Vec<_> = line.frame(39)?.diff(line.frame(40)?).map(|it| it.to_string()).collect();
//! assert_eq!(changes, ["#0 Hero.health: 9 -> 6", "#0 Hero.at[0]: 39.0 -> 40.0"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Paths
//!
//! | path | is |
//! |---|---|
//! | empty | all components of the entity |
//! | `Body` | a component, by the name that it has in files |
//! | `Body.speed`, `Score.0` | a field, in whichever variant has it |
//! | `Body.position[1]` or `Body.position.y`, `Bag.items["key"]` | an element; an entry, by its key as that is displayed |
//!
//! A path passes through a `Some` and a box without naming them.

mod cbor;
mod difference;
mod entities;
#[cfg(feature = "egui-036")]
mod kept;
mod line;
mod lines;
mod log;
mod pairs;
mod path;
#[cfg(feature = "egui-036")]
mod probe;
mod reader;
mod recording;
mod store;
mod summary;
mod types;
mod value;
mod walk;

pub use difference::Difference;
pub use line::{Frame, Line};
pub use reader::Reader;
pub use recording::Recording;
pub use summary::{Summary, TypeInfo};
pub use value::{Entity, Value};

#[cfg(feature = "egui-036")]
pub(crate) use {
    kept::Kept,
    lines::StepId,
    log::Cursor,
    path::join,
    probe::{Point, Probe, Spot, point},
};
