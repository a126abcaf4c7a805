//! bevy_rapier acts on the removal of a marker even if its entity has it again, as after a rollback. These
//! systems put that right.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;
use bevy_transform::TransformSystems;

use super::engine::plugin::context::{RapierContextColliders, RapierRigidBodySet};
use super::engine::prelude::*;
use super::engine::rapier::geometry::Collider as RapierCollider;

/// For the removals that it reads once in each frame, before that set.
pub fn keep() -> ScheduleConfigs<ScheduleSystem> {
    let systems =
        (set_again::<Sensor>, set_again::<ColliderDisabled>, set_again::<RigidBodyDisabled>);
    systems.after(TransformSystems::Propagate).ambiguous_with_all()
}

/// For those that a restore has just had it read. It does that with cursors of its own.
pub fn keep_now(world: &mut World) {
    world.run_system_cached(set_again::<Sensor>).ok();
    world.run_system_cached(set_again::<ColliderDisabled>).ok();
    world.run_system_cached(set_again::<RigidBodyDisabled>).ok();
}

trait Marker: Component {
    fn set(
        bodies: &mut RapierRigidBodySet,
        colliders: &mut RapierContextColliders,
        entity: Entity,
    ) -> Option<()>;
}

fn collider(all: &mut RapierContextColliders, entity: Entity) -> Option<&mut RapierCollider> {
    all.colliders.get_mut(*all.entity2collider().get(&entity)?)
}

impl Marker for Sensor {
    fn set(
        _: &mut RapierRigidBodySet,
        all: &mut RapierContextColliders,
        entity: Entity,
    ) -> Option<()> {
        collider(all, entity).map(|it| it.set_sensor(true))
    }
}

impl Marker for ColliderDisabled {
    fn set(
        _: &mut RapierRigidBodySet,
        all: &mut RapierContextColliders,
        entity: Entity,
    ) -> Option<()> {
        collider(all, entity).map(|it| it.set_enabled(false))
    }
}

impl Marker for RigidBodyDisabled {
    fn set(
        all: &mut RapierRigidBodySet,
        _: &mut RapierContextColliders,
        entity: Entity,
    ) -> Option<()> {
        all.bodies.get_mut(*all.entity2body().get(&entity)?).map(|it| it.set_enabled(false))
    }
}

fn set_again<T: Marker>(
    mut removed: RemovedComponents<T>,
    marked: Query<&RapierContextEntityLink, With<T>>,
    mut contexts: Query<(&mut RapierRigidBodySet, &mut RapierContextColliders)>,
) {
    for entity in removed.read() {
        let context = marked.get(entity).ok().and_then(|link| contexts.get_mut(link.0).ok());
        context.and_then(|(mut bodies, mut colliders)| T::set(&mut bodies, &mut colliders, entity));
    }
}
