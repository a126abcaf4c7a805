//! The plugin, the set-up that it needs, and when rapier steps.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use super::engine::prelude::*;
use super::timeline::{PhysicsHistory, Steps};
use super::{context, events, markers, sleepers, types};
use crate::bevy::RewindAppExt;
use crate::bevy_physics::{check_at_startup, drive_recalled, fixed_schedule_with, is_step_due};

/// Records how the bodies with `Rewind` move, and which colliders and impulse joints they have. It
/// gives each a `Velocity` and a `Sleeping`, and stops physics in playback, but for the bodies that
/// are outside time.
///
/// Add it after `RapierPhysicsPlugin`, which needs `in_fixed_schedule()` and `TimestepMode::Fixed`.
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
        check_at_startup(app, move |world| schedule.and_then(|_| check_timestep(world)));
        types::register(app);
        let Ok(schedule) = schedule else { return };

        use PhysicsSet::*;
        let systems = (
            decide.before(SyncBackend),
            (
                sleepers::wake,
                context::hold_rewinding_bodies,
                context::hold_recalled_bodies::<true>,
                events::divert,
            )
                .after(SyncBackend)
                .before(StepSimulation)
                .run_if(is_due),
            (
                context::release_rewinding_bodies,
                context::hold_recalled_bodies::<false>,
                events::report,
            )
                .after(StepSimulation)
                .before(Writeback)
                .run_if(is_due),
        );
        drive_recalled(app, schedule, (SyncBackend, Writeback), |it: &mut Velocity, speed| {
            (it.linear, it.angular) = (it.linear * speed, it.angular * speed);
        });
        app.init_resource::<Steps>()
            .init_resource::<events::Events>()
            .init_resource::<sleepers::Due>()
            .configure_sets(schedule, (SyncBackend, StepSimulation, Writeback).run_if(is_due))
            .add_systems(schedule, systems.ambiguous_with_all())
            .add_systems(PostUpdate, markers::keep())
            .rewind_unread::<CollisionEvent>()
            .rewind_timeline(PhysicsHistory::default(), |world| Some(world));
    }
}

fn physics_schedule(app: &App) -> Result<InternedScheduleLabel, &'static str> {
    if !app.world().contains_resource::<Messages<CollisionEvent>>() {
        return Err("bevy_rapier is not rewound: add `RapierPhysicsPlugin` before `MotionPlugin`");
    }
    fixed_schedule_with(app, PhysicsSet::StepSimulation).ok_or(
        "bevy_rapier is not rewound, as it does not step in fixed ticks: call `in_fixed_schedule()` \
         on `RapierPhysicsPlugin`. If you add its systems yourself, do that before `MotionPlugin`",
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
    let is_due = is_step_due(world, context::has_movers_outside_time);
    let mut steps = world.resource_mut::<Steps>();
    steps.is_due = is_due;
    steps.has_left_pause |= is_due;
}
