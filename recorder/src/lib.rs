//! Time rewind for games: pause, scrub, run backward and resume, exact to the bit.
//!
//! ```
//! use recorder::{PlaybackController, Recordable, Recorder};
//!
//! #[derive(Recordable)]
//! struct Ball {
//!     height: f32,
//! }
//!
//! let mut ball = Ball { height: 10.0 };
//! let mut playback = PlaybackController::new(Recorder::new());
//! for _ in 0..5 {
//!     playback.update(&mut ball)?;
//!     ball.height -= 1.0;
//! }
//!
//! playback.seek(&mut ball, 2)?;
//! assert_eq!(ball.height, 8.0);
//! playback.resume(&mut ball)?;
//! assert_eq!(playback.range(), Some(0..=2));
//! # Ok::<(), recorder::Error>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | say what rewinds | [`Recordable`](macro@Recordable), and [`schema`] for types of other crates |
//! | pause, scrub and resume | [`PlaybackController`] |
//! | record one value | [`Recorder`] |
//! | record a world | the module for your engine, or [`world`] for any other |
//! | undo, branch and roll back | [`commit`](PlaybackController::commit), [`with_branches`](PlaybackController::with_branches), [`roll_back`](PlaybackController::roll_back) |
//! | rewind some entities, or show the past in a second world | [`recall`](world::WorldRecorder::recall), [`View`](world::View) |
//! | save a history, and load it | `file`, with the feature of that name |
//! | ask what changed, or show it in a debugger | `inspect` and `egui`, with the features `inspect` and `egui-036` |
//! | rewind sound | [`tape`] |
//!
//! The repository's `docs` folder has the manual.

#![no_std]
#![deny(unsafe_code)]

extern crate alloc;
// Lets this crate use its own derive.
extern crate self as recorder;
#[cfg(any(feature = "std", test))]
extern crate std;

mod bit_set;
mod bits;
mod branch;
mod buffer;
mod cells;
mod checksum;
mod clock;
mod container;
mod controller;
mod direction;
mod error;
mod findings;
#[cfg(feature = "file")]
mod format;
mod frame_log;
mod handles;
mod heap;
mod index;
mod items;
mod memory;
mod pages;
mod prefetch;
#[cfg(feature = "file")]
mod replacement;
mod retention;
mod settled;
mod shape;
mod simd;
mod slack;
mod status;
#[cfg(feature = "file")]
mod stream;
mod timeline;
mod timestep;
mod track;
mod value_recorder;
mod values;
mod varint;

#[cfg(any(
    feature = "avian2d-08",
    feature = "avian3d-08",
    feature = "bevy-rapier2d-037",
    feature = "bevy-rapier3d-037"
))]
mod bevy_physics;
#[cfg(feature = "bevy-020")]
mod bevy_shared;

#[cfg(feature = "avian2d-08")]
#[path = "avian/dim2.rs"]
pub mod avian2d;
#[cfg(feature = "avian3d-08")]
#[path = "avian/dim3.rs"]
pub mod avian3d;
#[cfg(feature = "bevy-020")]
pub mod bevy;
#[cfg(feature = "bevy-rapier2d-037")]
#[path = "bevy_rapier/dim2.rs"]
pub mod bevy_rapier2d;
#[cfg(feature = "bevy-rapier3d-037")]
#[path = "bevy_rapier/dim3.rs"]
pub mod bevy_rapier3d;
pub mod components;
#[cfg(feature = "conformance")]
pub mod conformance;
#[cfg(feature = "egui-036")]
pub mod egui;
#[cfg(feature = "file")]
pub mod file;
#[cfg(feature = "ggrs-013")]
pub mod ggrs;
#[cfg(feature = "hecs-011")]
pub mod hecs;
#[cfg(feature = "inspect")]
pub mod inspect;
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

pub use branch::{Branch, BranchEdit, BranchInfo};
pub use container::FrameRecordContainer;
pub use controller::{Crossing, PlaybackController};
pub use direction::Direction;
pub use error::Error;
pub use findings::{DeterminismReport, Divergence, UntrackedType};
pub use frame_log::FrameLog;
pub use handles::{HandleMap, Handles};
pub use memory::{FieldMemory, Footprint, MemoryReport, PartMemory};
/// Any `Clone + PartialEq` field works with no attribute. Numbers, and arrays, tuples, options and
/// other `Recordable` types made of them, are also compared by bits, packed and blended.
///
/// | `#[record(..)]` on a field | the field is |
/// |---|---|
/// | `skip` | not recorded, and revived with its last value |
/// | `skip, default`, `skip, default = expr` | not recorded, and revived with a new value |
/// | `resume_only` | [written only on resume](schema::Schema::resume_only) |
/// | `tolerance = 0.01` | [recorded when it has moved that far](schema::Schema::tolerance) |
/// | `compare = f` | [recorded when `f` says that it differs](schema::Schema::compare) |
/// | `keep_order` | a hash table that [comes back in the same order](schema::Schema::keep_order) |
/// | `always` | [recorded in every frame](schema::always) |
/// | `blend = step`, `angle`, `degrees`, `quaternion` or `f` | [blended that way](schema::blend) |
/// | `size = f` | [counted as that many bytes of heap](schema::Schema::size) |
/// | `handles = f` | [searched for entity handles by `f`](Handles) |
/// | `with = expr` | recorded by that [`schema`] |
/// | `name = "hp"` | called that in files |
/// | `alias = "hp"` | also loaded from a field of that name |
/// | `missing`, `missing = expr` | given a default, or that value, if a file lacks it |
/// | `migrate = f` | also loaded from the `Recordable` that `f` takes, as what `f` returns |
///
/// The type itself takes [`on_pause = f`](schema::Schema::on_pause),
/// [`on_resume = f`](schema::Schema::on_resume), `blend = f`, `bound = "T: Recordable"` to replace
/// the inferred bounds, and `crate = path` for a renamed dependency. It also takes `name`, `alias` and
/// `migrate`, and a variant takes `name` and `alias`.
///
/// ```
/// use recorder::{Recordable, Recorder};
///
/// #[derive(Recordable)]
/// struct Buoy {
///     #[record(tolerance = 0.1)]
///     height: f32,
///     #[record(skip)]
///     times_drawn: u32,
/// }
///
/// let mut history = Recorder::new();
/// history.push(&Buoy { height: 1.0, times_drawn: 0 })?;
/// assert!(!history.differs(&Buoy { height: 1.05, times_drawn: 7 }));
/// # Ok::<(), recorder::Error>(())
/// ```
pub use recorder_derive::Recordable;
pub use retention::{Load, Retention};
pub use schema::Recordable;
pub use status::{Mode, Status};
pub use timeline::{Playhead, Timeline};
pub use timestep::FixedTimestep;
pub use value_recorder::Recorder;

#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "hecs-011")]
    pub use crate::hecs::precompiled::precompiled;
    pub use crate::schema::derive_support::*;
}
