//! Bringing what rapier derives from its bodies up to date, without letting time pass.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::engine::*;
use super::pipeline::lacks_tree;

fn step_in_no_time(world: &mut PhysicsWorld, hooks: &dyn PhysicsHooks) {
    let dt = core::mem::take(&mut world.integration_parameters.dt);
    world.step_with_events(hooks, &());
    // Such a step can return while its pipeline still has the broad phase's tree out for tuning,
    // which blinds scene queries. The next hands it back. That may take it out once more, for changes
    // that were too few to tune it at once.
    world.step_with_events(hooks, &());
    if lacks_tree(world) {
        world.step_with_events(hooks, &());
    }
    world.integration_parameters.dt = dt;
}

fn sleepers(world: &PhysicsWorld, immune: &HashSet<RigidBodyHandle>) -> Vec<RigidBodyHandle> {
    let sleepers = world.bodies.iter().filter(|(_, body)| body.is_sleeping());
    sleepers.map(|(handle, _)| handle).filter(|handle| !immune.contains(handle)).collect()
}

/// A step wakes whatever was moved, and all that is near it.
fn mark_asleep(world: &mut PhysicsWorld, sleepers: Vec<RigidBodyHandle>) {
    for handle in sleepers {
        if !world.bodies[handle].is_sleeping() {
            world.bodies[handle].activation_mut().sleep();
        }
    }
}

/// The bodies that are marked as asleep, but that rapier has yet to take out of its solver.
fn marked_sleepers(world: &PhysicsWorld) -> impl Iterator<Item = RigidBodyHandle> {
    world
        .islands
        .active_bodies()
        .filter(|&it| world.bodies.get(it).is_some_and(RigidBody::is_sleeping))
}

/// Makes colliders, contacts and scene queries follow the bodies.
pub fn settle(
    world: &mut PhysicsWorld,
    immune: &HashSet<RigidBodyHandle>,
    hooks: &dyn PhysicsHooks,
) {
    let sleepers = sleepers(world, immune);
    step_in_no_time(world, hooks);
    mark_asleep(world, sleepers);
}

/// Lets the next step put the marked bodies to sleep before it moves anything.
///
/// An island that has lost a contact cannot sleep until rapier has split it, at one island per
/// step, and meanwhile its marked bodies fall through their supports. A body that has been
/// disabled gets a new island.
pub fn renew_sleeping_islands(
    world: &mut PhysicsWorld,
    immune: &HashSet<RigidBodyHandle>,
    hooks: &dyn PhysicsHooks,
) {
    if marked_sleepers(world).next().is_none() {
        return;
    }
    let mut sleepers = sleepers(world, immune);
    sleepers.retain(|&handle| world.bodies[handle].is_enabled());
    for is_enabled in [false, true] {
        sleepers.iter().for_each(|&handle| world.bodies[handle].set_enabled(is_enabled));
        step_in_no_time(world, hooks);
    }
    mark_asleep(world, sleepers);
}

/// Wakes the marked bodies that a step has moved, because they touch one that is awake. Tells
/// whether any is still waiting for its step.
pub fn wake_moved_sleepers(world: &mut PhysicsWorld) -> bool {
    let moving: Vec<_> =
        marked_sleepers(world).filter(|&it| world.bodies[it].is_moving()).collect();
    moving.into_iter().for_each(|handle| world.wake_up(handle, true));
    marked_sleepers(world).next().is_some()
}
