//! The plugin, the set-up that it needs, and when rapier steps.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

use super::engine::prelude::*;
use super::timeline::{PhysicsHistory, Steps};
use super::{context, events, types};
use crate::Error;
use crate::bevy::{Playback, PlaybackFailed, RewindAppExt, is_recording};

/// Records how the bodies with `Rewind` move, and which colliders and impulse joints they have. It
/// gives each a `Velocity` and a `Sleeping`, and stops physics in playback, but for the bodies that
/// are outside time.
///
/// After a resume each body has its momentum, but those that touch can take another course.
///
/// ```no_run
#[doc = doctest_imports!()]
/// use recorder::bevy::RewindPlugin;
///
/// bevy_app::App::new()
///     .insert_resource(TimestepMode::Fixed { dt: 1.0 / 64.0, substeps: 1 })
///     .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
///     .add_plugins((RewindPlugin::default(), MotionPlugin::default()));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MotionPlugin;

impl Plugin for MotionPlugin {
    fn build(&self, app: &mut App) {
        let schedule = physics_schedule(app);
        app.add_message::<PlaybackFailed>().add_systems(Startup, move |world: &mut World| {
            if let Err(reason) = schedule.and_then(|_| check_timestep(world)) {
                PlaybackFailed::report(world, Error::Refused(reason));
            }
        });
        let Ok(schedule) = schedule else { return };

        use PhysicsSet::*;
        let systems = (
            decide.before(SyncBackend),
            (context::hold_rewinding_bodies, events::divert)
                .after(SyncBackend)
                .before(StepSimulation)
                .run_if(is_due),
            events::report.after(StepSimulation).before(Writeback).run_if(is_due),
        );
        types::register(app);
        app.init_resource::<Steps>()
            .init_resource::<events::Events>()
            .configure_sets(schedule, (SyncBackend, StepSimulation, Writeback).run_if(is_due))
            .add_systems(schedule, systems.ambiguous_with_all())
            .rewind_unread::<CollisionEvent>()
            .rewind_timeline(PhysicsHistory::default(), |world| Some(world));
    }
}

fn physics_schedule(app: &App) -> Result<InternedScheduleLabel, &'static str> {
    if !app.world().contains_resource::<Messages<CollisionEvent>>() {
        return Err("bevy_rapier is not rewound: add `RapierPhysicsPlugin` before `MotionPlugin`");
    }
    let steps = |label| {
        app.get_schedule(label)
            .is_some_and(|it| it.graph().system_sets.contains(PhysicsSet::Writeback))
    };
    let fixed = [FixedUpdate.intern(), FixedPostUpdate.intern(), FixedPreUpdate.intern()];
    fixed.into_iter().find(|&label| steps(label)).ok_or(
        "bevy_rapier is not rewound, as it does not step in fixed ticks: call `in_fixed_schedule()` \
         on `RapierPhysicsPlugin`",
    )
}

fn check_timestep(world: &World) -> Result<(), &'static str> {
    let is_fixed = matches!(world.get_resource(), Some(TimestepMode::Fixed { .. }));
    is_fixed
        .then_some(())
        .ok_or("bevy_rapier does not step once in each tick: insert `TimestepMode::Fixed`")
}

/// Not on `Playback` itself: rapier's systems are to see what a restore changes.
fn is_due(steps: Res<Steps>) -> bool {
    steps.is_due
}

fn decide(world: &mut World) {
    let is_due = match world.get_resource::<Playback>().is_some_and(Playback::is_playback) {
        true => world.run_system_cached(context::has_movers_outside_time).unwrap_or(false),
        false => world.run_system_cached(is_recording).unwrap_or(true),
    };
    let mut steps = world.resource_mut::<Steps>();
    steps.is_due = is_due;
    steps.has_left_pause |= is_due;
}
