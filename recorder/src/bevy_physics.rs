//! What the plugins for avian and bevy_rapier have in common.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

use crate::Error;
use crate::bevy::{Immune, Playback, PlaybackFailed, Rewind, is_recording};

pub type InTime = (With<Rewind>, Without<Immune>);
pub type OutsideTime = Or<(With<Immune>, Without<Rewind>)>;

pub fn is_in_time(entity: EntityRef) -> bool {
    entity.contains::<Rewind>() && !entity.contains::<Immune>()
}

/// A frame that is recorded while this holds is that of a pause.
pub fn is_playback(world: &World) -> bool {
    world.get_resource::<Playback>().is_some_and(Playback::is_playback)
}

/// Whether the engine steps in this tick: in live play, and in playback for what moves outside time.
pub fn is_step_due(world: &mut World, has_movers: impl FnOnce(&mut World) -> bool) -> bool {
    match is_playback(world) {
        true => has_movers(world),
        false => world.run_system_cached(is_recording).unwrap_or(true),
    }
}

/// The schedule of a fixed tick that has `set`.
pub fn fixed_schedule_with(
    app: &App,
    set: impl SystemSet + Clone,
) -> Option<InternedScheduleLabel> {
    [FixedPostUpdate.intern(), FixedUpdate.intern(), FixedPreUpdate.intern()].into_iter().find(
        |&label| {
            app.get_schedule(label).is_some_and(|it| it.graph().system_sets.contains(set.clone()))
        },
    )
}

/// Reports the reason that `check` gives, once the game's logger and readers are there.
pub fn check_at_startup(
    app: &mut App,
    check: impl Fn(&World) -> Result<(), &'static str> + Send + Sync + 'static,
) {
    app.add_message::<PlaybackFailed>().add_systems(Startup, move |world: &mut World| {
        if let Err(reason) = check(world) {
            PlaybackFailed::report(world, Error::Refused(reason));
        }
    });
}

/// Implements `Recordable` for an engine's types, each with its schema.
macro_rules! recordable {
    ($($T:ty => $schema:expr;)*) => {$(
        impl crate::Recordable for $T {
            #[inline]
            fn schema() -> impl crate::schema::Schema<Self> {
                $schema
            }
        }
    )*};
}
pub(crate) use recordable;
