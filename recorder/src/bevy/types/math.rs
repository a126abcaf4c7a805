//! Rotations, directions and rectangles.

use bevy_math::{Dir2, Dir3, Dir3A, Dir4, Rect, Rot2, Vec2, Vec3, Vec3A, Vec4};

use super::fields::record_fields;
use crate::Recordable;
use crate::schema::{Schema, via};

record_fields! {
    Rect { min: Vec2, max: Vec2 }
}

#[derive(Recordable)]
struct Turn {
    cos: f32,
    sin: f32,
}

impl Recordable for Rot2 {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(|&Self { cos, sin }: &Self| Turn { cos, sin }, |Turn { cos, sin }| Self { cos, sin })
            .blend(
                |from: &Self, to: &Self, fraction| {
                    if from == to { *from } else { from.nlerp(*to, fraction) }
                },
            )
    }
}

macro_rules! directions {
    ($($T:ident: $Vector:ident),*) => {$(
        impl Recordable for $T {
            #[inline]
            fn schema() -> impl Schema<Self> {
                // Normalizing would change the bits, and Bevy panics on a length that is far off.
                let exactly = |vector: $Vector| match (vector.length_squared() - 1.0).abs() <= 2e-2 {
                    true => Self::new_unchecked(vector),
                    false => Self::new(vector).unwrap_or(Self::X),
                };
                via(|direction: &Self| **direction, exactly).blend(|from: &Self, to: &Self, fraction| {
                    Self::new(from.lerp(**to, fraction)).ok().filter(|_| from != to).unwrap_or(*from)
                })
            }
        }
    )*};
}

directions!(Dir2: Vec2, Dir3: Vec3, Dir3A: Vec3A, Dir4: Vec4);
