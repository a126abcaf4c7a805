//! Keeping rapier's own sets in step with the components, from which all in them follows.

use alloc::vec::Vec;

use bevy_ecs::prelude::*;

use super::engine::plugin::context::RapierRigidBodySet;
use super::engine::plugin::systems::{
    apply_scale, init_colliders, init_joints, init_rigid_bodies, sync_removals,
};
use super::engine::prelude::*;
use super::engine::rapier::dynamics::RigidBodyType;
use super::markers;
use super::queries::{self, Physical};
use crate::bevy::Playback;
use crate::bevy_physics::{InTime, OutsideTime, is_in_time};

pub fn has_movers_outside_time(world: &mut World) -> bool {
    let any =
        |bodies: Query<&RigidBody, OutsideTime>| bodies.iter().any(|it| *it != RigidBody::Fixed);
    world.run_system_cached(any).unwrap_or(false)
}

/// The nearest body at or above a collider.
fn body_of(world: &World, collider: Entity) -> Option<EntityRef<'_>> {
    let line =
        core::iter::successors(Some(collider), |&it| Some(world.get::<ChildOf>(it)?.parent()));
    line.filter_map(|it| world.get_entity(it).ok()).find(EntityRef::contains::<RigidBody>)
}

pub fn moves_outside_time(world: &World, collider: Entity) -> bool {
    body_of(world, collider)
        .is_some_and(|body| !is_in_time(body) && body.get() != Some(&RigidBody::Fixed))
}

/// Adds and removes what a restore has, and lets spatial queries find each collider where it is.
pub fn follow(world: &mut World) {
    // An error only says that bevy_rapier's own resources are gone.
    world.run_system_cached(queries::propagate).ok();
    world.run_system_cached(sync_removals).ok();
    markers::keep_now(world);
    world.run_system_cached(init_rigid_bodies).ok();
    world.run_system_cached(init_colliders).ok();
    world.run_system_cached(init_joints).ok();
    world.run_system_cached(apply_scale).ok();
    world.run_system_cached(queries::move_colliders).ok();
    world.run_system_cached(queries::update_trees).ok();
}

/// Makes all that is in time anew, so that no contact, force or kinematic target of the abandoned
/// future is left.
pub fn rebuild(world: &mut World) {
    type Handles = (RapierRigidBodyHandle, RapierColliderHandle, RapierImpulseJointHandle);
    let mut all = world.query_filtered::<EntityRef, Or<(Physical, With<ImpulseJoint>)>>();
    // rapier removes the joints of a body with it.
    let is_due = |it: &EntityRef| {
        it.get::<ImpulseJoint>()
            .and_then(|it| world.get_entity(it.parent).ok())
            .is_some_and(is_in_time)
            || is_in_time(*it)
            || body_of(world, it.id()).is_some_and(is_in_time)
    };
    for entity in all.iter(world).filter(is_due).map(|it| it.id()).collect::<Vec<_>>() {
        let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
        let is_mover = !is_in_time(entity.as_readonly()) && entity.contains::<RigidBody>();
        _ = if is_mover {
            entity.remove::<RapierImpulseJointHandle>()
        } else {
            entity.remove::<Handles>()
        };
    }
    follow(world);
}

/// In playback they push and carry, and never yield. The next restore puts them back.
pub fn hold_rewinding_bodies(
    playback: Option<Res<Playback>>,
    held: Query<(&RapierRigidBodyHandle, &RapierContextEntityLink, &Velocity), InTime>,
    mut contexts: Query<&mut RapierRigidBodySet>,
) {
    let Some(speed) = playback.filter(|it| it.is_playback()).map(|it| it.actual_speed() as f32)
    else {
        return;
    };
    for (handle, link, velocity) in &held {
        let Ok(mut set) = contexts.get_mut(link.0) else { continue };
        if let Some(body) = set.bodies.get_mut(handle.0).filter(|it| !it.is_fixed()) {
            body.set_body_type(RigidBodyType::KinematicVelocityBased, true);
            body.set_linvel(velocity.linear * speed, true);
            body.set_angvel(velocity.angular * speed, true);
        }
    }
}

/// Spatial queries can filter by the type of a body.
pub fn release_rewinding_bodies(
    playback: Option<Res<Playback>>,
    held: Query<(&RapierRigidBodyHandle, &RapierContextEntityLink, &RigidBody), InTime>,
    mut contexts: Query<&mut RapierRigidBodySet>,
) {
    if !playback.is_some_and(|it| it.is_playback()) {
        return;
    }
    for (handle, link, &kind) in &held {
        let Ok(mut set) = contexts.get_mut(link.0) else { continue };
        set.bodies
            .get_mut(handle.0)
            .into_iter()
            .for_each(|it| it.set_body_type(kind.into(), false));
    }
}

/// A dynamic body that is recalled is kinematic for the length of each step, and so never yields.
pub fn hold_recalled_bodies<const IS_BEFORE_STEP: bool>(
    playback: Option<Res<Playback>>,
    held: Query<(&RapierRigidBodyHandle, &RapierContextEntityLink, &RigidBody)>,
    mut contexts: Query<&mut RapierRigidBodySet>,
) {
    let recalled = playback.iter().filter(|it| !it.is_playback()).flat_map(|it| it.recalled());
    let bodies = recalled.filter_map(|(body, _)| held.get(body).ok());
    let body_type =
        if IS_BEFORE_STEP { RigidBodyType::KinematicVelocityBased } else { RigidBodyType::Dynamic };
    for (handle, link, _) in bodies.filter(|it| *it.2 == RigidBody::Dynamic) {
        let Ok(mut set) = contexts.get_mut(link.0) else { continue };
        set.bodies.get_mut(handle.0).into_iter().for_each(|it| it.set_body_type(body_type, true));
    }
}
