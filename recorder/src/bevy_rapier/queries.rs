//! Letting spatial queries find the frame that is shown. bevy_rapier would pass it on only in a step.

use alloc::sync::Arc;
use alloc::vec::Vec;

use bevy_ecs::prelude::*;
use bevy_transform::helper::TransformHelper;
use bevy_transform::prelude::*;

use super::engine::plugin::context::{
    RapierContextColliders, RapierContextSimulation, RapierRigidBodySet,
};
use super::engine::prelude::*;
use super::engine::rapier::dynamics::RigidBodyHandle;
use super::engine::rapier::geometry::{Collider as RapierCollider, ColliderHandle};
use super::engine::rapier::math::Pose;
use super::pose_of;
use crate::bevy_physics::{InTime, Lineage};

pub type Physical = Or<(With<RigidBody>, With<Collider>)>;
type Sources<'w, 's> = (Query<'w, 's, Entity, Physical>, TransformHelper<'w, 's>);

pub fn propagate(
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
type Shown<'a> = (
    &'a RapierColliderHandle,
    &'a GlobalTransform,
    &'a Collider,
    Option<&'a CollisionGroups>,
    Has<Sensor>,
);
type Parts<'w, 's, 'a> =
    Query<'w, 's, (Option<&'a Transform>, Option<&'a ChildOf>, Option<&'a RapierRigidBodyHandle>)>;

/// The body of a collider, and its offset from that as bevy_rapier works it out. Under a body that is mirrored or
/// stretched, that is not the difference of their global transforms.
fn offset_of(mut part: Entity, parts: &Parts) -> Option<(RigidBodyHandle, Pose)> {
    let mut offset = Transform::IDENTITY;
    loop {
        let (own, parent, body) = parts.get(part).ok()?;
        let own = own.copied().unwrap_or_default();
        if let Some(&body) = body {
            return Some((body.0, pose_of(&(Transform::from_scale(own.scale) * offset))));
        }
        (offset, part) = (own * offset, parent?.parent());
    }
}

pub fn move_colliders(
    placed: Query<(Entity, Link, &RapierRigidBodyHandle, &RigidBody, &GlobalTransform)>,
    shown: Query<(Entity, Link, Shown)>,
    (lineage, in_time, parts): (Lineage, Query<(), InTime>, Parts),
    mut contexts: Query<Sets>,
) {
    let is_placed = |body, kind| {
        in_time.contains(body) || (kind == RigidBody::Fixed && lineage.moves_in_time(body))
    };
    for (_, link, handle, &kind, global) in placed.iter().filter(|it| is_placed(it.0, *it.3)) {
        let Ok((mut set, _)) = contexts.get_mut(link.0) else { continue };
        let Some(body) = set.bodies.get_mut(handle.0) else { continue };
        body.set_position(pose_of(&global.compute_transform()), false);
        body.set_body_type(kind.into(), false);
    }
    for (entity, link, (handle, global, shape, groups, is_sensor)) in
        shown.iter().filter(|it| lineage.moves_in_time(it.0))
    {
        let Ok((mut bodies, mut set)) = contexts.get_mut(link.0) else { continue };
        let owner = offset_of(entity, &parts).filter(|it| bodies.bodies.contains(it.0));
        if set.colliders.get(handle.0).is_some_and(|it| it.parent().is_none()) {
            set.colliders.set_parent(handle.0, owner.map(|it| it.0), &mut bodies.bodies);
        }
        let Some(collider) = set.colliders.get_mut(handle.0) else { continue };
        let attached = owner.map(|(body, offset)| *bodies.bodies[body].position() * offset);
        if let Some((_, offset)) = owner {
            collider.set_position_wrt_parent(offset);
        }
        collider.set_position(attached.unwrap_or_else(|| pose_of(&global.compute_transform())));
        collider.set_collision_groups(groups.copied().unwrap_or_default().into());
        collider.set_sensor(is_sensor);
        if !Arc::ptr_eq(&collider.shared_shape().0, &shape.raw.0) {
            collider.set_shape(shape.raw.clone());
        }
    }
}

/// Queries go by the tree alone, which only a step brings up to date.
pub fn update_trees(
    contexts: Query<(&RapierRigidBodySet, &RapierContextColliders, &mut RapierContextSimulation)>,
    disabled: Query<(), With<ColliderDisabled>>,
    in_time: Query<Has<RigidBodyDisabled>, InTime>,
    mut calls: Local<u32>,
) {
    /// The broad phase lists each move of a leaf until it is next updated.
    const MOST_MOVES: u32 = 64;
    *calls = (*calls + 1) % MOST_MOVES;
    for (bodies, set, simulation) in contexts {
        let RapierContextSimulation {
            broad_phase,
            narrow_phase,
            integration_parameters: settings,
            ..
        } = simulation.into_inner();
        let is_disabled = |&(handle, collider): &(ColliderHandle, &RapierCollider)| {
            let body = collider.parent().and_then(|it| bodies.rigid_body_entity(it));
            // Only a step passes on to its colliders whether a body is enabled.
            body.and_then(|it| in_time.get(it).ok()).unwrap_or(!collider.is_enabled())
                || set.collider_entity(handle).is_some_and(|it| disabled.contains(it))
        };
        let (bodies, colliders, dispatcher) =
            (&bodies.bodies, &set.colliders, narrow_phase.query_dispatcher());
        let tree =
            broad_phase.as_query_pipeline(dispatcher, bodies, colliders, Default::default()).bvh;
        let has_leaf =
            |(handle, _): (ColliderHandle, _)| tree.leaf_node(handle.into_raw_parts().0).is_some();
        // Only an update takes a leaf out. With any left in, it would find pairs that no step then hears of.
        if *calls == 0 || colliders.iter().filter(is_disabled).any(has_leaf) {
            let all: Vec<_> = colliders.iter().map(|(handle, _)| handle).collect();
            broad_phase.update(settings, colliders, bodies, &[], &all, &mut Vec::new());
        }
        for (handle, collider) in colliders.iter().filter(|it| !is_disabled(it)) {
            broad_phase.set_aabb(
                settings,
                handle,
                collider.compute_broad_phase_aabb(settings, bodies),
            );
        }
    }
}
