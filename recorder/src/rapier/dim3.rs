//! Rewinds rapier3d 0.36.
//!
#![doc = include_str!("overview.md")]
#![allow(clippy::duplicate_mod, reason = "2D and 3D are built from the same files")]

use ::rapier3d::prelude as engine;

macro_rules! doctest_imports {
    () => {
        "use rapier3d::prelude::*;\nuse recorder::{PlaybackController, rapier3d::*};"
    };
}

include!("modules.rs");

/// What differs from 2D.
mod dim {
    use super::engine::{AngVector, Rotation};
    pub use crate::schema::blend::quaternion as blend_turn;

    pub type Turn = [f32; 4];
    pub type Spin = [f32; 3];

    pub fn to_turn(rotation: Rotation) -> Turn {
        rotation.to_array()
    }

    pub fn from_turn(turn: Turn) -> Rotation {
        Rotation::from_array(turn)
    }

    pub fn to_spin(angvel: AngVector) -> Spin {
        angvel.to_array()
    }

    pub fn from_spin(spin: Spin) -> AngVector {
        AngVector::from_array(spin)
    }

    pub fn spin_parts(spin: &Spin) -> &[f32] {
        spin
    }
}
