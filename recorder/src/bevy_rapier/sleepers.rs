//! rapier leaves out of its solver a contact that it first finds beside a sleeper, which so falls into its support.
//! Nor does it wake one whose support has gone before that is found. After a resume all contacts are new, so all
//! sleepers are woken, but for those that *hang*: they had no contact or joint, as a trap that is spawned asleep.

use alloc::vec::Vec;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_platform::hash::FixedHasher;
use indexmap::IndexSet;

use super::engine::plugin::context::{
    RapierContextJoints, RapierContextSimulation, RapierRigidBodySet,
};
use super::engine::prelude::{RapierContextEntityLink, RapierRigidBodyHandle, Sleeping};
use super::engine::rapier::dynamics::RigidBodyHandle;

/// Those to wake for the next step, each after its context. Sooner, their `Sleeping` would undo that.
#[derive(Resource, Default)]
pub struct Due(IndexSet<(Entity, RigidBodyHandle), FixedHasher>);

type Sleeper<'a> =
    (Entity, &'a Sleeping, Option<(&'a RapierContextEntityLink, &'a RapierRigidBodyHandle)>);

/// Adds those that hang, as of the last step.
pub fn list_hanging<F: QueryFilter>(
    InMut(hanging): InMut<Vec<Entity>>,
    sleepers: Query<Sleeper, F>,
    contexts: Query<(&RapierRigidBodySet, &RapierContextSimulation, &RapierContextJoints)>,
    due: Res<Due>,
) {
    let is_held = |(link, &RapierRigidBodyHandle(handle)): (&RapierContextEntityLink, &_)| {
        let (set, simulation, joints) = contexts.get(link.0).ok()?;
        let body = set.bodies.get(handle)?;
        let mut pairs =
            body.colliders().iter().flat_map(|&it| simulation.narrow_phase.contact_pairs_with(it));
        let is_woken = !body.is_sleeping() || due.0.contains(&(link.0, handle));
        let has_joint = joints.impulse_joints.attached_joints(handle).next().is_some();
        Some(is_woken || has_joint || pairs.any(|it| it.has_any_active_contact()))
    };
    let asleep = sleepers.iter().filter(|it| it.1.sleeping);
    hanging.extend(asleep.filter(|it| it.2.and_then(is_held) != Some(true)).map(|it| it.0));
}

pub fn note_all_but(
    InRef(hanging): InRef<[Entity]>,
    contexts: Query<(Entity, &RapierRigidBodySet)>,
    mut due: ResMut<Due>,
) {
    let hanging: EntityHashSet = hanging.iter().copied().collect();
    due.0.clear();
    for (context, set) in contexts {
        let hangs = |handle| set.rigid_body_entity(handle).is_some_and(|it| hanging.contains(&it));
        let others =
            set.bodies.iter().filter(|&(handle, body)| body.is_sleeping() && !hangs(handle));
        due.0.extend(others.map(|(handle, _)| (context, handle)));
    }
}

pub fn wake(mut due: ResMut<Due>, mut contexts: Query<&mut RapierRigidBodySet>) {
    for (context, handle) in due.0.drain(..) {
        let Ok(mut set) = contexts.get_mut(context) else { continue };
        set.bodies.get_mut(handle).into_iter().for_each(|it| it.wake_up(false));
    }
}
