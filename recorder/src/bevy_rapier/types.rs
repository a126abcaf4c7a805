//! bevy_rapier's components: which are recorded, and what hiding and copying do to each.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::engine::parry::shape;
use super::engine::prelude::*;
use super::engine::rapier::geometry::CollisionEventFlags;
use crate::Recordable;
use crate::bevy::{Rewind, RewindAppExt};
use crate::bevy_physics::{compare_shapes, recordable, with_serde};
use crate::schema::{Schema, opaque, opaque_by, via};

compare_shapes!(shape);

macro_rules! recorded {
    ($($T:ty => $schema:expr;)*) => {
        recordable! { $($T => $schema;)* }

        fn record_all(app: &mut App) {
            $(app.rewind_component::<$T>().copy_on_despawn::<$T>();)*
        }
    };
}

recorded! {
    Velocity => via(|it: &Self| (it.linear, it.angular), |(linear, angular)| Self { linear, angular });
    ExternalImpulse => via(
        |it: &Self| (it.impulse, it.torque_impulse),
        |(impulse, torque_impulse)| Self { impulse, torque_impulse },
    ).step();
    Sleeping => opaque().saved_as(
        |it: &Self| Ok(([it.normalized_linear_threshold, it.angular_threshold, it.time_until_sleep], it.sleeping)),
        |([normalized_linear_threshold, angular_threshold, time_until_sleep], sleeping), _| {
            Ok(Self { normalized_linear_threshold, angular_threshold, time_until_sleep, sleeping })
        },
    );
    RigidBody => with_serde!(opaque());
    RigidBodyDisabled => via(|_: &Self| (), |()| Self);
    ColliderDisabled => via(|_: &Self| (), |()| Self);
    ImpulseJointDisabled => via(|_: &Self| (), |()| Self);
    Sensor => via(|_: &Self| (), |()| Self);
    Collider => with_serde!(opaque_by(|a: &Self, b: &Self| is_same_shape(&a.raw, &b.raw)));
    ImpulseJoint => via(|it: &Self| (it.parent, Joint(it.data)), |(parent, Joint(data))| Self { parent, data });
}

#[derive(Clone, Copy, PartialEq)]
struct Joint(TypedJoint);

macro_rules! saved_joints {
    ($($Kind:ident),*) => {
        #[derive(Recordable)]
        #[allow(clippy::enum_variant_names, reason = "files have the names of bevy_rapier")]
        enum SavedJoint {
            GenericJoint(GenericJoint),
            $($Kind(GenericJoint),)*
        }

        impl Recordable for Joint {
            fn schema() -> impl Schema<Self> {
                opaque().saved_as(
                    |it: &Self| Ok(match it.0 {
                        TypedJoint::GenericJoint(data) => SavedJoint::GenericJoint(data),
                        $(TypedJoint::$Kind(joint) => SavedJoint::$Kind(joint.data),)*
                    }),
                    |saved, _| Ok(Self(match saved {
                        SavedJoint::GenericJoint(data) => TypedJoint::GenericJoint(data),
                        $(SavedJoint::$Kind(data) => TypedJoint::$Kind($Kind { data }),)*
                    })),
                )
            }
        }
    };
}

with_joints!(saved_joints);

impl Recordable for CollisionEvent {
    fn schema() -> impl Schema<Self> {
        via(
            |event: &Self| match *event {
                Self::Started(a, b, flags) => (true, a, b, flags.bits()),
                Self::Stopped(a, b, flags) => (false, a, b, flags.bits()),
            },
            |(has_started, a, b, flags)| {
                let event = if has_started { Self::Started } else { Self::Stopped };
                event(a, b, CollisionEventFlags::from_bits_retain(flags))
            },
        )
    }
}

pub fn register(app: &mut App) {
    /// Without its handle, bevy_rapier removes the thing, and makes it again once it sees the entity.
    fn derived<T: Component>(app: &mut App) {
        app.skip_on_despawn::<T>().while_hidden::<T, _>(|it| _ = it.remove::<T>(), |_, ()| ());
    }
    derived::<RapierRigidBodyHandle>(app);
    derived::<RapierColliderHandle>(app);
    derived::<RapierImpulseJointHandle>(app);
    derived::<RapierMultibodyJointHandle>(app);
    app.skip_on_despawn::<ReadMassProperties>().skip_on_despawn::<ReadColliderMassProperties>();
    app.skip_on_despawn::<ImpulseJointImpulses>().copy_on_despawn::<RapierContextEntityLink>();
    app.copy_on_despawn::<ActiveEvents>()
        .rewind_component::<Transform>()
        .add_observer(add_read_back);
    record_all(app);
}

/// rapier tells a body's momentum and sleep only to these components.
fn add_read_back(
    event: On<Add<(RigidBody, Rewind)>>,
    bodies: Query<(), (With<RigidBody>, With<Rewind>)>,
    mut commands: Commands,
) {
    if bodies.contains(event.entity) {
        commands.entity(event.entity).try_insert_if_new((Velocity::default(), Sleeping::default()));
    }
}
