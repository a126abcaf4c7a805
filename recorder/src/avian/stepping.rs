//! When avian steps: in live play, and in playback only for the bodies that are outside time.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

use super::engine::collision::narrow_phase::NarrowPhaseSystems;
use super::engine::dynamics::solver::schedule::SolverSystems;
use super::engine::dynamics::solver::solver_body::{
    SolverBodies, SolverBodyFlags, SolverBodyIndex, SolverBodyInertia,
};
use super::engine::prelude::*;
use super::graphs;
use crate::bevy::Playback;
use crate::bevy_physics::{InTime, OutsideTime, drive_recalled, is_in_time, is_step_due};

#[derive(Resource)]
pub struct Steps {
    allows_immunity: bool,
    is_due: bool,
    pub count: u64,
    /// Whether the graphs have to be made again before the next.
    pub lacks_graphs: bool,
}

pub fn add(app: &mut App, schedule: InternedScheduleLabel, allows_immunity: bool) {
    use PhysicsSystems::*;
    // Not on `Playback` itself: these systems are to see what a restore changes.
    let is_due = |steps: Res<Steps>| steps.is_due;
    let hold = hold_rewinding_bodies
        .after(SolverSystems::PrepareSolverBodies)
        .before(SolverSystems::PrepareJoints);
    let screen = |world: &mut World| _ = graphs::screen_joint_changes(world);
    let step = (Prepare, Writeback);
    drive_recalled(app, schedule, step, |it: &mut LinearVelocity, speed| it.0 *= speed);
    drive_recalled(app, schedule, step, |it: &mut AngularVelocity, speed| it.0 *= speed);
    app.insert_resource(Steps { allows_immunity, is_due: false, count: 0, lacks_graphs: false })
        .configure_sets(schedule, (First, Prepare, StepSimulation, Writeback, Last).run_if(is_due))
        .add_systems(schedule, decide.before(First).ambiguous_with_all())
        .add_systems(
            PhysicsSchedule,
            (hold, screen.in_set(NarrowPhaseSystems::Last)).ambiguous_with_all(),
        )
        .add_systems(
            PhysicsSchedule,
            graphs::drop_joint_changes.in_set(PhysicsStepSystems::Last).ambiguous_with_all(),
        );
}

/// Whether `body` can move, and does so during playback.
pub fn moves_outside_time(world: &World, body: Entity) -> bool {
    world
        .get_entity(body)
        .is_ok_and(|it| !is_in_time(it) && it.get::<RigidBody>().is_some_and(|it| !it.is_static()))
}

pub fn has_movers_outside_time(world: &mut World) -> bool {
    let any = |bodies: Query<&RigidBody, OutsideTime>| bodies.iter().any(|it| !it.is_static());
    world.run_system_cached(any).unwrap_or(false)
}

fn decide(world: &mut World) {
    let allows_immunity = world.resource::<Steps>().allows_immunity;
    let is_due = is_step_due(world, |world| allows_immunity && has_movers_outside_time(world));
    let steps = world.resource_mut::<Steps>().into_inner();
    (steps.is_due, steps.count) = (is_due, steps.count + u64::from(is_due));
    if is_due && core::mem::take(&mut steps.lacks_graphs) {
        graphs::link(world);
    }
}

/// In playback or a recall they push and carry as kinematic bodies do. The next restore or update puts
/// them where they belong.
fn hold_rewinding_bodies(
    playback: Option<Res<Playback>>,
    bodies: Query<&SolverBodyIndex, InTime>,
    mut solver: ResMut<SolverBodies>,
) {
    let Some(playback) = playback.filter(|it| !it.is_restoring()) else { return };
    let mut hold = |index, speed: f32| {
        if let Some(body) = solver.get_mut(index) {
            body.linear_velocity *= speed;
            body.angular_velocity *= speed;
            body.flags.insert(SolverBodyFlags::IS_KINEMATIC);
        }
        solver.get_inertia_mut(index).into_iter().for_each(|it| *it = SolverBodyInertia::DUMMY);
    };
    if playback.is_playback() {
        bodies.iter().for_each(|&index| hold(index, playback.actual_speed() as f32));
    } else {
        // Their velocities are scaled already.
        let recalled = playback.recalled().filter_map(|(body, _)| bodies.get(body).ok());
        recalled.for_each(|&index| hold(index, 1.0));
    }
}
