//! What avian derives from its bodies: contacts, constraints, islands and trees.
//!
//! They refer to one another by index, and only hold together for one moment in time. So they are
//! emptied when time moves, and made again, or copied back, before the next step.

use alloc::vec::Vec;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_time::{Fixed, Time};
use hashbrown::HashSet;

use super::colliders;
use super::engine::collider_tree::{
    ColliderTreeProxyFlags, ColliderTreeProxyKey, ColliderTrees, MovedProxies,
};
use super::engine::collision::narrow_phase::ContactStatusChangeQueue;
use super::engine::dynamics::joints::joint_graph::{JointGraph, JointGraphChange, JointGraphEdge};
use super::engine::dynamics::solver::apply_joint_graph_changes;
use super::engine::dynamics::solver::constraint_graph::ConstraintGraph;
use super::engine::dynamics::solver::islands::{BodyIslandNode, PhysicsIslands, SleepIslands};
use super::engine::prelude::*;
use crate::bevy_shared::edit;

pub fn all<F: QueryFilter + 'static>(world: &mut World) -> Vec<Entity> {
    world
        .run_system_cached(|all: Query<Entity, F>| all.iter().collect::<Vec<_>>())
        .unwrap_or_default()
}

fn reset<R: Resource<Mutability = bevy_ecs::component::Mutable> + Default>(world: &mut World) {
    world.get_resource_mut::<R>().iter_mut().for_each(|resource| **resource = R::default());
}

/// Leaves each body awake, touching nothing, and in an island of its own.
pub fn empty(world: &mut World) {
    reset::<ContactGraph>(world);
    reset::<ConstraintGraph>(world);
    reset::<ContactStatusChangeQueue>(world);
    world.get_resource_mut::<Messages<JointGraphChange>>().iter_mut().for_each(|it| it.clear());
    // Only its hooks can link and unlink a node.
    let members = all::<With<BodyIslandNode>>(world);
    members.iter().for_each(|&body| edit(world, body, |it| _ = it.remove::<BodyIslandNode>()));
    reset::<PhysicsIslands>(world);
    for body in members {
        edit(world, body, |it| _ = it.remove::<Sleeping>());
        edit(world, body, |it| _ = it.insert_if_new(BodyIslandNode::default()));
    }
}

/// Prepares empty graphs for a step, which finds the contacts.
pub fn link(world: &mut World) {
    empty(world);
    world.run_system_cached(announce_colliders).ok();
    let edges =
        world.get_resource::<JointGraph>().into_iter().flat_map(|it| it.graph().all_edge_weights());
    let added: Vec<_> = edges.map(|it| JointGraphChange::Added(it.id)).collect();
    world.write_message_batch(added);
    apply_joint_changes(world);
}

fn can_link(world: &World, joint: &JointGraphEdge) -> bool {
    [joint.body1, joint.body2].iter().any(|&body| world.get::<BodyIslandNode>(body).is_some())
}

/// The broad phase looks for pairs only around what has moved.
fn announce_colliders(
    colliders: Query<(&ColliderTreeProxyKey, Has<CollisionEventsEnabled>)>,
    mut trees: ResMut<ColliderTrees>,
    mut moved: ResMut<MovedProxies>,
) {
    for (&key, has_events) in
        colliders.iter().filter(|it| *it.0 != ColliderTreeProxyKey::PLACEHOLDER)
    {
        if let Some(proxy) = trees.get_proxy_mut(key) {
            // avian reads this once, and a revived entity may have had its collider first.
            proxy.flags.set(ColliderTreeProxyFlags::CONTACT_EVENTS, has_events);
            moved.insert(key);
        }
    }
}

/// Joints wait in messages for the next step, and those would expire in a pause.
pub fn apply_joint_changes(world: &mut World) {
    if screen_joint_changes(world) {
        world.run_system_cached(apply_joint_graph_changes).ok();
        world.run_system_cached(drop_joint_changes).ok();
    }
}

/// Drops the additions on which avian would panic: that of a joint whose bodies have both gone, and
/// the first of two with one id. Tells whether there were any changes.
pub fn screen_joint_changes(world: &mut World) -> bool {
    let Some(mut messages) =
        world.get_resource_mut::<Messages<JointGraphChange>>().filter(|it| !it.is_empty())
    else {
        return false;
    };
    let (changes, mut later): (Vec<_>, _) = (messages.drain().collect(), HashSet::new());
    let is_sound = |change: &JointGraphChange| match *change {
        JointGraphChange::Added(id) => {
            let joint = world.get_resource::<JointGraph>().and_then(|it| it.get_by_id(id));
            later.insert(id.0) && joint.is_some_and(|joint| can_link(world, joint))
        }
        JointGraphChange::Removed(_) => true,
    };
    let sound: Vec<_> = changes.into_iter().rev().filter(is_sound).collect();
    world.write_message_batch(sound.into_iter().rev());
    true
}

/// So that each is applied once, whether by the step or by [`apply_joint_changes`].
pub fn drop_joint_changes(changes: Option<ResMut<Messages<JointGraphChange>>>) {
    changes.into_iter().filter(|it| !it.is_empty()).for_each(|mut changes| changes.clear());
}

type Motion<'a> =
    (&'a mut Position, &'a mut Rotation, &'a mut LinearVelocity, &'a mut AngularVelocity);

/// Finds the contacts by a step that is then taken back, and lets `sleepers` sleep on.
pub fn settle(world: &mut World, sleepers: &[Entity]) {
    let mut bodies = world.query::<(Entity, Motion<'static>)>();
    let before: Vec<_> =
        bodies.iter(world).map(|(it, (a, b, c, d))| (it, *a, *b, *c, *d)).collect();
    let mut step = Time::<()>::default();
    step.advance_by(world.get_resource::<Time<Fixed>>().copied().unwrap_or_default().timestep());
    let outer =
        world.get_resource_mut::<Time>().map(|mut time| core::mem::replace(&mut *time, step));
    world.try_run_schedule(PhysicsSchedule).ok();
    outer.into_iter().for_each(|time| world.insert_resource(time));
    for (body, a, b, c, d) in before {
        if let Ok((_, mut motion)) = bodies.get_mut(world, body) {
            (*motion.0, *motion.1, *motion.2, *motion.3) = (a, b, c, d);
        }
    }
    colliders::follow(world);

    let sleepers: EntityHashSet = sleepers.iter().copied().collect();
    let mut islands: Vec<_> = world
        .query::<(Entity, &BodyIslandNode)>()
        .iter(world)
        .map(|(body, node)| (node.island_id(), sleepers.contains(&body)))
        .collect();
    // An island with a body that is awake is then listed as such.
    islands.sort_unstable();
    islands.dedup_by_key(|it| it.0);
    SleepIslands(islands.into_iter().filter(|it| it.1).map(|it| it.0).collect()).apply(world);
    world.flush();
}
