//! Rewinds bevy_rapier3d 0.37, beside [`RewindPlugin`](crate::bevy::RewindPlugin).

#![allow(clippy::duplicate_mod, reason = "2D and 3D are built from the same files")]

use ::bevy_rapier3d as engine;

macro_rules! doctest_imports {
    () => {
        "use bevy_rapier3d::prelude::*;\nuse recorder::bevy_rapier3d::MotionPlugin;"
    };
}

/// Calls a macro with the kinds of joints, but for the generic one.
macro_rules! with_joints {
    ($then:ident) => {
        $then!(FixedJoint, PrismaticJoint, RevoluteJoint, RopeJoint, SpringJoint, SphericalJoint);
    };
}

include!("modules.rs");

fn pose_of(transform: &bevy_transform::components::Transform) -> engine::rapier::math::Pose {
    engine::rapier::math::Pose::from_parts(transform.translation, transform.rotation)
}
