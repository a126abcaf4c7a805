//! avian's components: which are recorded, and what hiding and copying do to each.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::dim::{self, for_joints};
use super::engine::collider_tree::ColliderTreeProxyKey;
use super::engine::collision::collider::{ColliderAabbMargin, EnlargedAabb};
use super::engine::dynamics::integrator::VelocityIntegrationData;
use super::engine::dynamics::joints::EntityConstraint;
use super::engine::dynamics::joints::joint_graph::JointComponentId;
use super::engine::dynamics::rigid_body::body_size_metrics::BodySizeMetrics;
use super::engine::dynamics::rigid_body::forces::AccumulatedLocalAcceleration;
use super::engine::dynamics::rigid_body::mass_properties::components::RecomputeMassProperties;
use super::engine::dynamics::solver::islands::BodyIslandNode;
use super::engine::dynamics::solver::solver_body::SolverBodyIndex;
use super::engine::dynamics::solver::xpbd::XpbdVelocityProjection;
use super::engine::dynamics::solver::xpbd::joints::*;
use super::engine::parry::shape;
use super::engine::physics_transform::{PreSolveDeltaPosition, PreSolveDeltaRotation};
use super::engine::prelude::*;
use crate::Recordable;
use crate::bevy::{Immune, Rewind, RewindAppExt};
use crate::bevy_physics::{compare_shapes, recordable, with_serde};
use crate::schema::{Schema, opaque, opaque_by, via};

compare_shapes!(shape);

#[derive(Recordable)]
enum BodyType {
    Dynamic,
    Static,
    Kinematic,
}

recordable! {
    Position => via(|it: &Self| it.0, Self);
    Rotation => via::<_, dim::Turn>(dim::to_turn, dim::from_turn);
    LinearVelocity => via(|it: &Self| it.0, Self);
    AngularVelocity => via(|it: &Self| it.0, Self);
    RigidBodyDisabled => via(|_: &Self| (), |()| Self);
    ColliderDisabled => via(|_: &Self| (), |()| Self);
    JointDisabled => via(|_: &Self| (), |()| Self);
    Sensor => via(|_: &Self| (), |()| Self);
    RigidBody => via(
        |it: &Self| match it {
            Self::Dynamic => BodyType::Dynamic,
            Self::Static => BodyType::Static,
            Self::Kinematic => BodyType::Kinematic,
        },
        |it| match it {
            BodyType::Dynamic => Self::Dynamic,
            BodyType::Static => Self::Static,
            BodyType::Kinematic => Self::Kinematic,
        },
    );
    // Its scale follows from the transform.
    Collider => with_serde!(opaque_by(|a: &Self, b: &Self| is_same_shape(a.shape(), b.shape())));
}

macro_rules! recordable_joint {
    ($Joint:ident, $Data:ident) => {
        recordable! {
            $Joint => with_serde!(opaque()).handles(|joint: &mut Self, handles| {
                handles.visit(&mut joint.body1);
                handles.visit(&mut joint.body2);
            });
        }
    };
}
for_joints!(recordable_joint);

/// avian's own handling of `Disabled` leaves a solver body dangling. So a hidden entity has none of
/// the components that make it physical, and avian sees it go as in a despawn.
pub fn register(app: &mut App) {
    app.rewind_component::<Transform>();
    app.rewind_component::<Position>().rewind_component::<Rotation>();
    app.rewind_component::<LinearVelocity>().rewind_component::<AngularVelocity>();
    app.rewind_component::<RigidBodyDisabled>().rewind_component::<ColliderDisabled>();
    app.rewind_component::<JointDisabled>().rewind_component::<Sensor>();
    app.rewind_component::<RigidBody>().rewind_component::<Collider>();

    macro_rules! joint {
        ($Joint:ident, $Data:ident) => {
            app.rewind_component::<$Joint>().remove_while_hidden::<$Joint>();
            app.copy_on_despawn::<$Joint>()
                .skip_on_despawn::<$Data>()
                .add_observer(mark_joint::<$Joint>);
        };
    }
    for_joints!(joint);
    app.while_hidden::<Collider, _>(|it| it.take::<Collider>(), put_back_collider);
    app.while_hidden::<RigidBody, _>(|it| it.take::<RigidBody>(), put_back);
    // With this, avian would put a collider that is no longer there back into its tree.
    app.while_hidden::<ColliderTreeProxyKey, _>(
        |it| _ = it.remove::<ColliderTreeProxyKey>(),
        |_, ()| (),
    );
    app.while_hidden::<Sleeping, _>(|it| _ = it.remove::<Sleeping>(), |_, ()| ());

    macro_rules! each {
        ($method:ident: $($T:ty),*) => { $(app.$method::<$T>();)* };
    }
    each!(copy_on_despawn: RigidBody, Collider, Sensor, CollisionLayers, CollisionEventsEnabled, CollidingEntities,
        ColliderDensity, Friction, Restitution, SleepThreshold);
    each!(skip_on_despawn: ColliderOf, RigidBodyColliders, ColliderMarker,
        ColliderTransform, ColliderAabb, EnlargedAabb, ColliderAabbMargin, ColliderTreeProxyKey,
        ColliderMassProperties, ComputedMass, ComputedAngularInertia, ComputedCenterOfMass, RecomputeMassProperties,
        BodySizeMetrics, SolverBodyIndex, BodyIslandNode, Sleeping, SleepTimer, VelocityIntegrationData,
        AccumulatedLocalAcceleration, PreSolveDeltaPosition, PreSolveDeltaRotation, XpbdVelocityProjection,
        JointComponentId, Position, Rotation);
}

/// The hook of a body or collider derives its `Transform` from a `Position` that may be a step old.
fn put_back<T: Component>(entity: &mut EntityWorldMut, component: Option<T>) {
    let transform = entity.get::<Transform>().copied();
    if let Some(component) = component
        && entity.insert(component).is_spawned()
    {
        transform.map(|transform| entity.insert(transform));
    }
}

/// A collider's hook also takes a scale from `GlobalTransform`, with rounding errors that make a
/// ball an ellipsoid.
fn put_back_collider(entity: &mut EntityWorldMut, collider: Option<Collider>) {
    put_back(entity, collider.clone());
    if entity.is_spawned()
        && let Some((mut inserted, collider)) = entity.get_mut::<Collider>().zip(collider)
    {
        *inserted = collider;
    }
}

type Marked = Or<(With<Rewind>, With<Immune>)>;

/// A joint is an entity of its own, and has to come and go with the time of its bodies.
fn mark_joint<T: Component + EntityConstraint<2>>(
    event: On<Add<T>>,
    joints: Query<&T, (Without<Rewind>, Without<RigidBody>)>,
    bodies: Query<Has<Immune>, Marked>,
    mut commands: Commands,
) {
    let Ok(joint) = joints.get(event.entity) else { return };
    let are_immune = joint.entities().map(|body| bodies.get(body).ok());
    if are_immune.contains(&Some(false)) && !are_immune.contains(&Some(true)) {
        commands.entity(event.entity).try_insert(Rewind);
    }
}
