//! rapier leaves out of its solver a contact that it first finds beside a sleeper, which so falls into its support.
//! Nor would it wake one whose support goes before that is found. After a resume all contacts are new, so the
//! sleepers that touch anything are woken. The others, such as a trap that was spawned asleep, hang on.

use alloc::vec::Vec;

use bevy_ecs::prelude::*;

use super::engine::plugin::context::{
    RapierContextColliders, RapierContextSimulation, RapierRigidBodySet,
};
use super::engine::rapier::dynamics::RigidBodyHandle;
use super::engine::rapier::geometry::Collider;
use super::engine::rapier::pipeline::QueryFilter;

/// Those to wake for the next step, each after its context. Sooner, their `Sleeping` would undo that.
#[derive(Resource, Default)]
pub struct Supported(Vec<(Entity, RigidBodyHandle)>);

/// The trees are to be up to date.
pub fn find_supported(
    contexts: Query<(
        Entity,
        &RapierRigidBodySet,
        &RapierContextColliders,
        &RapierContextSimulation,
    )>,
    mut supported: ResMut<Supported>,
) {
    supported.0.clear();
    for (context, set, colliders, simulation) in contexts {
        let (bodies, colliders) = (&set.bodies, &colliders.colliders);
        let (dispatcher, settings) =
            (simulation.narrow_phase.query_dispatcher(), &simulation.integration_parameters);
        let touches_any = |body, own: &Collider| {
            let filter = QueryFilter::new()
                .exclude_sensors()
                .exclude_rigid_body(body)
                .groups(own.collision_groups());
            let all =
                simulation.broad_phase.as_query_pipeline(dispatcher, bodies, colliders, filter);
            all.intersect_aabb_conservative(own.compute_broad_phase_aabb(settings, bodies)).any(
                |(_, other)| {
                    let reach =
                        settings.prediction_distance() + own.contact_skin() + other.contact_skin();
                    let pose = own.position().inv_mul(other.position());
                    !matches!(
                        dispatcher.contact(&pose, own.shape(), other.shape(), reach),
                        Ok(None)
                    )
                },
            )
        };
        for (handle, body) in bodies.iter().filter(|it| it.1.is_sleeping()) {
            let mut solid = body
                .colliders()
                .iter()
                .filter_map(|&it| colliders.get(it))
                .filter(|it| !it.is_sensor());
            supported
                .0
                .extend(solid.any(|own| touches_any(handle, own)).then_some((context, handle)));
        }
    }
}

pub fn wake(mut supported: ResMut<Supported>, mut contexts: Query<&mut RapierRigidBodySet>) {
    for (context, handle) in supported.0.drain(..) {
        let Ok(mut set) = contexts.get_mut(context) else { continue };
        set.bodies.get_mut(handle).into_iter().for_each(|it| it.wake_up(false));
    }
}
