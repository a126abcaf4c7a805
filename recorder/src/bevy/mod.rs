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

mod access;
mod adapter;
mod commands;
mod control;
mod determinism;
mod driver;
mod history;
mod live;
mod messages;
mod parking;
mod playback;
mod plugin;
mod register;
mod resources;
mod schemas;
mod siblings;
mod ticks;
mod writer;

pub use adapter::BevyAdapter;
use bevy_ecs::component::Component;
pub use commands::RewindCommandsExt;
pub use driver::PlaybackFailed;
pub use live::{LiveQuery, is_recording};
pub use playback::Playback;
pub use plugin::{RewindPlugin, RewindSystems};
pub use register::RewindAppExt;
pub use writer::Trackable;

use crate::Recordable;

/// What some entities of a Bevy world did, to play on others.
pub type Clip = crate::world::Clip<BevyAdapter>;

/// Puts an entity in time: its registered components are recorded, and a seek restores them.
///
/// An entity without it is treated as [`Immune`], except that it leaves and comes back together
/// with its parent. So the children that only draw an entity need no marker.
#[derive(Component, Recordable, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rewind;

/// Takes an entity out of time, even if it has [`Rewind`]: it is not recorded, and no seek touches
/// it.
///
/// It can be added and removed during play. Seeking to a frame at which an entity was immune leaves
/// it as it is, and one that is despawned while immune stays gone.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Immune;
