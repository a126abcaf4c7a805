//! Rewinds rapier2d 0.36.
//!
#![doc = include_str!("overview.md")]

use ::rapier2d::prelude as engine;

macro_rules! doctest_imports {
    () => {
        "use rapier2d::prelude::*;\nuse recorder::{PlaybackController, rapier2d::*};"
    };
}

include!("modules.rs");

/// What differs from 3D.
mod dim {
    use super::engine::{AngVector, Rotation};

    pub type Turn = [f32; 2];
    pub type Spin = f32;

    pub fn to_turn(rotation: Rotation) -> Turn {
        [rotation.re, rotation.im]
    }

    pub fn from_turn([re, im]: Turn) -> Rotation {
        Rotation::from_cos_sin_unchecked(re, im)
    }

    pub fn blend_turn(from: &Turn, to: &Turn, fraction: f32) -> Turn {
        let angles = [from, to].map(|turn| from_turn(*turn).angle());
        to_turn(Rotation::new(crate::schema::blend::angle(&angles[0], &angles[1], fraction)))
    }

    pub fn to_spin(angvel: AngVector) -> Spin {
        angvel
    }

    pub fn from_spin(spin: Spin) -> AngVector {
        spin
    }

    pub fn spin_parts(spin: &Spin) -> &[f32] {
        core::slice::from_ref(spin)
    }
}
