//! The offsets, sizes and masses of colliders, which avian works out only before a step.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use bevy_transform::helper::TransformHelper;

use super::dim;
use super::engine::collider_tree::update_moved_collider_aabbs;
use super::engine::dynamics::rigid_body::mass_properties::components::RecomputeMassProperties;
use super::engine::physics_transform::PhysicsTransformConfig;
use super::engine::prelude::*;
use crate::bevy::Rewind;
use crate::bevy_physics::{InTime, Lineage};

/// Lets spatial queries find each collider where a restore has put it, and at that size.
pub fn follow(world: &mut World) {
    world.run_system_cached(move_carried).ok();
    world.run_system_cached(move_attached).ok();
    world.run_system_cached(scale).ok();
    world.run_system_cached(update_moved_collider_aabbs::<Collider>).ok();
}

/// Gives each body the mass that it and its colliders have now. The game may push it before the next step.
pub fn weigh(world: &mut World) {
    world.run_system_cached(weigh_colliders).ok();
    world.run_system_cached(weigh_bodies).ok();
}

type Parts<'w, 's, 'a> = Query<'w, 's, (&'a Transform, Option<&'a ChildOf>, Has<RigidBody>)>;

/// In avian's own order of operations, so that an offset that is right stays as it is. Its scale is that of
/// all ancestors, also of those above its body.
fn offset_of(part: Entity, parts: &Parts) -> Option<ColliderTransform> {
    let (&own, parent, is_body) = parts.get(part).ok()?;
    let own = ColliderTransform::from(own);
    let above = parent.map_or(Some(Default::default()), |it| offset_of(it.parent(), parts))?;
    let scale = above.scale * own.scale;
    Some(if is_body || parent.is_none() {
        ColliderTransform { scale, ..Default::default() }
    } else {
        let translation = above.transform_point(own.translation);
        ColliderTransform { translation, rotation: above.rotation * own.rotation, scale }
    })
}

type Carried<'a> =
    (Entity, Option<&'a RigidBody>, Has<ColliderOf>, &'a mut Position, &'a mut Rotation);

/// Those that have no recorded pose, and that only their parents move.
fn move_carried(
    carried: Query<Carried, (With<ChildOf>, Without<Rewind>)>,
    (lineage, transforms): (Lineage, TransformHelper),
) {
    for (entity, body, is_attached, mut position, mut rotation) in carried {
        if body.map_or(!is_attached, RigidBody::is_static)
            && lineage.moves_in_time(entity)
            && let Ok(global) = transforms.compute_global_transform(entity)
        {
            position.set_if_neq(global.into());
            rotation.set_if_neq(global.into());
        }
    }
}

fn move_attached(
    mut offsets: Query<(Entity, &ColliderOf, &mut ColliderTransform), With<ChildOf>>,
    mut attached: Query<(&mut Position, &mut Rotation), Without<RigidBody>>,
    bodies: Query<(&Position, &Rotation), With<RigidBody>>,
    parts: Parts,
    mut commands: Commands,
) {
    for (collider, owner, mut offset) in &mut offsets {
        let Ok((origin, turn)) = bodies.get(owner.body) else { continue };
        if offset_of(collider, &parts).is_some_and(|new| offset.set_if_neq(new)) {
            commands.entity(owner.body).try_insert(RecomputeMassProperties);
        }
        if let Ok((mut position, mut rotation)) = attached.get_mut(collider) {
            position.set_if_neq(Position(origin.0 + turn * offset.translation));
            rotation.set_if_neq(dim::turn_of_collider(turn, &offset));
        }
    }
}

fn scale(
    colliders: Query<(&mut Collider, &Transform, Option<&ColliderTransform>, Has<ChildOf>)>,
    config: Res<PhysicsTransformConfig>,
) {
    const SUBDIVISIONS: u32 = 10;
    for (mut collider, &own, offset, is_child) in colliders {
        let source = match is_child {
            true => offset.copied(),
            false => config.transform_to_collider_scale.then(|| own.into()),
        };
        if let Some(source) = source.filter(|it| it.scale != collider.scale()) {
            collider.set_scale(source.scale, SUBDIVISIONS);
        }
    }
}

type Weighed<'a> =
    (&'a Collider, &'a ColliderDensity, &'a ColliderOf, &'a mut ColliderMassProperties);
type Reshaped = (Or<(Changed<Collider>, Changed<ColliderDensity>)>, Without<Sensor>);

fn weigh_colliders(colliders: Query<Weighed, Reshaped>, mut commands: Commands) {
    for (collider, density, owner, mut mass) in colliders {
        if mass.set_if_neq(ColliderMassProperties::from_shape(collider, density.0)) {
            commands.entity(owner.body).try_insert(RecomputeMassProperties);
        }
    }
}

/// A restore can change a mass in more ways than avian notices, as by removing a `Mass`.
type Unweighed = (With<RigidBody>, Or<(InTime, With<RecomputeMassProperties>)>);

fn weigh_bodies(bodies: Query<Entity, Unweighed>, mut helper: MassPropertyHelper) {
    bodies.iter().for_each(|body| helper.update_mass_properties(body));
}
