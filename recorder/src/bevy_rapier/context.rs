//! Keeping rapier's own sets in step with the components, from which all in them follows.

use alloc::sync::Arc;
use alloc::vec::Vec;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::*;

use super::engine::plugin::context::{
    RapierContextColliders, RapierContextSimulation, RapierRigidBodySet,
};
use super::engine::plugin::systems::{
    apply_scale, init_colliders, init_joints, init_rigid_bodies, sync_removals,
};
use super::engine::prelude::*;
use super::engine::rapier::dynamics::RigidBodyType;
use super::engine::rapier::geometry::{Aabb, Collider as RapierCollider};
use super::engine::rapier::math::Vector;
use super::pose_of;
use crate::bevy::Playback;
use crate::bevy_physics::{InTime, OutsideTime, is_in_time};

type Physical = Or<(With<RigidBody>, With<Collider>)>;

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
    world.run_system_cached(propagate).ok();
    world.run_system_cached(sync_removals).ok();
    world.run_system_cached(init_rigid_bodies).ok();
    world.run_system_cached(init_colliders).ok();
    world.run_system_cached(init_joints).ok();
    world.run_system_cached(apply_scale).ok();
    world.run_system_cached(move_colliders).ok();
    world.run_system_cached(update_trees).ok();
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

type Sources<'w, 's> = (Query<'w, 's, Entity, Physical>, TransformHelper<'w, 's>);

fn propagate(
    mut both: ParamSet<(Sources, Query<&mut GlobalTransform>)>,
    mut poses: Local<Vec<(Entity, GlobalTransform)>>,
) {
    let (all, helper) = both.p0();
    poses.extend(all.iter().filter_map(|it| Some((it, helper.compute_global_transform(it).ok()?))));
    let mut globals = both.p1();
    for (entity, pose) in poses.drain(..) {
        globals.get_mut(entity).map(|mut global| global.set_if_neq(pose)).ok();
    }
}

type Link<'a> = &'a RapierContextEntityLink;
type Sets<'a> = (&'a mut RapierRigidBodySet, &'a mut RapierContextColliders);
type Shown<'a> = (&'a RapierColliderHandle, &'a GlobalTransform, &'a Collider, Has<Sensor>);

fn move_colliders(
    placed: Query<(Link, &RapierRigidBodyHandle, &GlobalTransform), InTime>,
    shown: Query<(Link, Shown), InTime>,
    mut contexts: Query<Sets>,
) {
    for (link, body, global) in &placed {
        let Ok((mut set, _)) = contexts.get_mut(link.0) else { continue };
        let body = set.bodies.get_mut(body.0).into_iter();
        body.for_each(|it| it.set_position(pose_of(&global.compute_transform()), false));
    }
    for (bodies, mut colliders) in &mut contexts {
        bodies.propagate_modified_body_positions_to_colliders(&mut colliders);
    }
    // bevy_rapier would pass these on only before a step.
    for (link, (handle, global, shape, is_sensor)) in &shown {
        let Ok((_, mut set)) = contexts.get_mut(link.0) else { continue };
        let Some(collider) = set.colliders.get_mut(handle.0) else { continue };
        collider.set_position(pose_of(&global.compute_transform()));
        collider.set_sensor(is_sensor);
        if !Arc::ptr_eq(&collider.shared_shape().0, &shape.raw.0) {
            collider.set_shape(shape.raw.clone());
        }
    }
}

/// Queries go by the tree alone, which only a step brings up to date.
fn update_trees(
    contexts: Query<(&RapierRigidBodySet, &RapierContextColliders, &mut RapierContextSimulation)>,
    disabled: Query<(), With<ColliderDisabled>>,
    in_time: Query<Has<RigidBodyDisabled>, InTime>,
) {
    let far_away = Aabb::new(Vector::splat(1e18), Vector::splat(1e18));
    for (bodies, colliders, simulation) in contexts {
        let RapierContextSimulation { broad_phase, narrow_phase, integration_parameters, .. } =
            simulation.into_inner();
        for (handle, collider) in colliders.colliders.iter() {
            let body = collider.parent().and_then(|it| bodies.rigid_body_entity(it));
            // Only a step passes on to its colliders whether a body is enabled.
            let is_disabled =
                body.and_then(|it| in_time.get(it).ok()).unwrap_or(!collider.is_enabled())
                    || colliders.collider_entity(handle).is_some_and(|it| disabled.contains(it));
            let (dispatcher, sets) =
                (narrow_phase.query_dispatcher(), (&bodies.bodies, &colliders.colliders));
            let tree =
                broad_phase.as_query_pipeline(dispatcher, sets.0, sets.1, Default::default()).bvh;
            if !is_disabled {
                broad_phase.set_aabb(integration_parameters, handle, collider.compute_aabb());
            } else if tree.leaf_node(handle.into_raw_parts().0).is_some() {
                // Nothing but a step takes a leaf out.
                broad_phase.set_aabb(integration_parameters, handle, far_away);
            }
        }
    }
}

/// Once in each frame, bevy_rapier acts on the removal of a marker even if its entity has it again, as after
/// a rollback. These systems put that right.
pub fn keep_markers() -> ScheduleConfigs<ScheduleSystem> {
    fn collider(all: &mut RapierContextColliders, entity: Entity) -> Option<&mut RapierCollider> {
        all.colliders.get_mut(*all.entity2collider().get(&entity)?)
    }
    let systems = (
        keep_marker::<Sensor>(|_, all, it| collider(all, it).map(|it| it.set_sensor(true))),
        keep_marker::<ColliderDisabled>(|_, all, it| {
            collider(all, it).map(|it| it.set_enabled(false))
        }),
        keep_marker::<RigidBodyDisabled>(|all, _, it| {
            all.bodies.get_mut(*all.entity2body().get(&it)?).map(|it| it.set_enabled(false))
        }),
    );
    // Its own come before that set.
    systems.after(TransformSystems::Propagate).ambiguous_with_all()
}

fn keep_marker<T: Component>(
    set: fn(&mut RapierRigidBodySet, &mut RapierContextColliders, Entity) -> Option<()>,
) -> ScheduleConfigs<ScheduleSystem> {
    let keep = move |mut removed: RemovedComponents<T>,
                     marked: Query<Link, With<T>>,
                     mut contexts: Query<Sets>| {
        for entity in removed.read() {
            let context = marked.get(entity).ok().and_then(|link| contexts.get_mut(link.0).ok());
            context
                .and_then(|(mut bodies, mut colliders)| set(&mut bodies, &mut colliders, entity));
        }
    };
    keep.into_configs()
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
