//! Rewinds avian3d 0.8, beside [`RewindPlugin`](crate::bevy::RewindPlugin).
//!
#![doc = include_str!("overview.md")]
#![allow(clippy::duplicate_mod, reason = "2D and 3D are built from the same files")]

use ::avian3d as engine;

macro_rules! doctest_imports {
    () => {
        "use avian3d::prelude::*;\nuse recorder::avian3d::*;"
    };
}

include!("modules.rs");

/// What differs from 2D.
mod dim {
    use bevy_math::Quat;

    use super::engine::prelude::{ColliderTransform, Rotation};

    pub type Turn = Quat;

    pub const fn to_turn(rotation: &Rotation) -> Turn {
        rotation.0
    }

    pub const fn from_turn(turn: Turn) -> Rotation {
        Rotation(turn)
    }

    pub fn turn_of_collider(body: &Rotation, offset: &ColliderTransform) -> Rotation {
        Rotation((body.0 * offset.rotation).normalize())
    }

    /// Calls a macro with each type of joint and its solver data.
    macro_rules! for_joints {
        ($each:ident) => {
            $each!(DistanceJoint, DistanceJointSolverData);
            $each!(FixedJoint, FixedJointSolverData);
            $each!(PrismaticJoint, PrismaticJointSolverData);
            $each!(RevoluteJoint, RevoluteJointSolverData);
            $each!(SphericalJoint, SphericalJointSolverData);
        };
    }
    pub(super) use for_joints;
}
