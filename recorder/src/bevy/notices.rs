//! What the plugin tells the game, where there is no caller to return it to.

use bevy_ecs::prelude::*;

use crate::Error;

/// A message, also logged as a warning, for an error that had no caller to return to: a wrong
/// set-up, a frame that could not be recorded, or a request that turned out to be invalid when its
/// command ran.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlaybackFailed {
    /// What went wrong.
    pub error: Error,
}

impl PlaybackFailed {
    /// Logs `error` and writes the message, as a plugin that builds on this one may need to.
    pub fn report(world: &mut World, error: Error) {
        log::warn!("{error}");
        if let Some(mut messages) = world.get_resource_mut::<Messages<Self>>() {
            messages.write(Self { error });
        }
    }
}

/// Triggered for an entity that has come back from a plain `despawn` without some of its
/// components, once its registered ones are restored. An observer can give it the rest.
///
/// ```
/// use bevy_app::App;
/// use bevy_ecs::prelude::*;
/// use recorder::bevy::CameBackBare;
///
/// #[derive(Component)]
/// struct Costume;
///
/// App::new().add_observer(|bare: On<CameBackBare>, mut commands: Commands| {
///     commands.entity(bare.entity).insert(Costume);
/// });
/// ```
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CameBackBare {
    /// Its new id.
    pub entity: Entity,
}

/// Triggered around each stretch in which [`Playback::is_restoring`](super::Playback::is_restoring)
/// holds, for a plugin that has to prepare for a restore or tidy up after it.
#[derive(Event, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Restore {
    /// The world is about to be paused, restored or resumed.
    #[non_exhaustive]
    Begins {
        /// Whether it is in live play until now.
        was_live: bool,
    },
    /// All timelines are done.
    #[non_exhaustive]
    Ends {
        /// Whether play has resumed from another moment than it had stopped at.
        has_discarded: bool,
    },
}
