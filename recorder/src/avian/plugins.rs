//! The two plugins, and the set-up that they need.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use super::engine::prelude::*;
use super::timeline::PhysicsHistory;
use super::{easing, events, owners, stepping, types};
use crate::bevy::RewindAppExt;
use crate::bevy_physics::{check_at_startup, fixed_schedule_with};

/// Records how bodies move. Pick it for a rewind that the player controls, and for long histories.
///
/// ```no_run
#[doc = doctest_imports!()]
/// use recorder::bevy::RewindPlugin;
///
/// bevy_app::App::new().add_plugins((PhysicsPlugins::default(), RewindPlugin::default(), MotionPlugin::default()));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MotionPlugin;

/// Also records all that avian remembers from step to step, so that the same inputs give the same
/// future. Pick it, with a short window, for puzzles and for the determinism check.
///
/// That holds while each body, collider and joint keeps its id, so remove them with
/// `despawn_rewindable`. A resume from before a plain `despawn` is that of [`MotionPlugin`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExactPlugin;

impl Plugin for MotionPlugin {
    fn build(&self, app: &mut App) {
        build(app, false);
    }
}

impl Plugin for ExactPlugin {
    fn build(&self, app: &mut App) {
        build(app, true);
    }
}

fn build(app: &mut App, is_exact: bool) {
    let schedule = physics_schedule(app);
    // Also in a wrong set-up, where a hidden body would crash avian.
    types::register(app);
    match schedule {
        Ok(schedule) => {
            stepping::add(app, schedule, !is_exact);
            owners::add(app);
            events::add(app);
            easing::add(app);
            PhysicsHistory::add_observers(app);
            app.rewind_timeline(PhysicsHistory::new(is_exact), |world| Some(world));
        }
        Err(reason) => check_at_startup(app, move |_| Err(reason)),
    }
}

fn physics_schedule(app: &App) -> Result<InternedScheduleLabel, &'static str> {
    if !app.is_plugin_added::<PhysicsSchedulePlugin>() {
        return Err(
            "avian is not rewound: add `PhysicsPlugins` before `MotionPlugin` or `ExactPlugin`",
        );
    } else if app.world().contains_resource::<stepping::Steps>() {
        return Err("the app has both `MotionPlugin` and `ExactPlugin` for avian: keep one");
    }
    fixed_schedule_with(app, PhysicsSystems::StepSimulation).ok_or(
        "avian is not rewound, as it does not step once in each fixed tick: use \
         `PhysicsPlugins::default()`, which steps in `FixedPostUpdate`",
    )
}
