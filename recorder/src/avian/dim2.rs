//! Rewinds avian2d 0.8, beside [`RewindPlugin`](crate::bevy::RewindPlugin).
//!
#![doc = include_str!("overview.md")]
#![allow(clippy::duplicate_mod, reason = "2D and 3D are built from the same files")]

use ::avian2d as engine;

macro_rules! doctest_imports {
    () => {
        "use avian2d::prelude::*;\nuse recorder::avian2d::*;"
    };
}

include!("modules.rs");

/// What differs from 3D.
mod dim {
    use bevy_math::Rot2;

    use super::engine::prelude::{ColliderTransform, Rotation};

    pub type Turn = Rot2;

    pub const fn to_turn(&Rotation { cos, sin }: &Rotation) -> Turn {
        Rot2 { cos, sin }
    }

    pub const fn from_turn(Rot2 { cos, sin }: Turn) -> Rotation {
        Rotation { cos, sin }
    }

    pub fn turn_of_collider(body: &Rotation, offset: &ColliderTransform) -> Rotation {
        from_turn(to_turn(body) * offset.rotation)
    }

    /// Calls a macro with each type of joint and its solver data.
    macro_rules! for_joints {
        ($each:ident) => {
            $each!(DistanceJoint, DistanceJointSolverData);
            $each!(FixedJoint, FixedJointSolverData);
            $each!(PrismaticJoint, PrismaticJointSolverData);
            $each!(RevoluteJoint, RevoluteJointSolverData);
        };
    }
    pub(super) use for_joints;
}
