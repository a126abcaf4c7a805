//! Rewinding a [Bevy](https://bevy.org) app.
//!
//! Add [`RewindPlugin`], [register](RewindAppExt) what to record, mark entities with [`Rewind`],
//! and control time through the [`Playback`] resource.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use bevy_ecs::system::RunSystemOnce;
//! use bevy_time::{TimePlugin, TimeUpdateStrategy};
//! use bevy_transform::prelude::*;
//! use recorder::bevy::{Playback, Rewind, RewindAppExt, RewindPlugin, is_recording};
//!
//! fn walk(mut transforms: Query<&mut Transform>) {
//!     transforms.iter_mut().for_each(|mut transform| transform.translation.x += 1.0);
//! }
//!
//! fn go_back(mut playback: ResMut<Playback>, mut commands: Commands) {
//!     playback.seek(&mut commands, 3).unwrap();
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((TimePlugin, RewindPlugin::default()))
//!     .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
//!     .rewind_component::<Transform>()
//!     .add_systems(FixedUpdate, walk.run_if(is_recording));
//! let player = app.world_mut().spawn((Transform::default(), Rewind)).id();
//! (0..10).for_each(|_| app.update());
//!
//! app.world_mut().run_system_once(go_back).unwrap();
//! assert_eq!(app.world().get::<Transform>(player).unwrap().translation.x, 3.0);
//! ```

mod adapter;
mod ages;
mod branching;
mod commands;
mod control;
mod copies;
mod driver;
#[cfg(feature = "file")]
mod files;
mod gameplay;
mod hiding;
mod history;
mod live;
mod markers;
mod messages;
mod notices;
mod playback;
mod plugin;
mod reach;
mod register;
mod relations;
mod repeating;
mod replaying;
mod set_up;
mod sets;
#[cfg(feature = "bevy-state-020")]
mod states;
mod tape;
mod ticking;
mod timelines;
mod types;

pub use adapter::{BevyAdapter, Clip, Trackable};
pub use commands::RewindCommandsExt;
pub use gameplay::Removed;
pub use hiding::Hidden;
pub use live::{LiveQuery, is_recording};
pub use markers::{Immune, Rewind};
pub use notices::{CameBackBare, PlaybackFailed, Restore};
pub use playback::Playback;
pub use plugin::RewindPlugin;
pub use register::RewindAppExt;
pub use replaying::View;
pub use sets::RewindSystems;
#[cfg(feature = "bevy-state-020")]
pub use states::RewindStateExt;
