//! The types of each supported version of glam. Only their visible numbers are recorded.

use super::blend;
use super::recordable::{Recordable, Schema};
use super::tolerant::Tolerant;
use super::via::via;

/// Calls a macro with each kind of type, of each version that is enabled.
macro_rules! for_glam_types {
    ($apply:ident) => { $crate::schema::glam::for_glam_types!($apply, $apply, $apply); };
    ($($apply:ident),*) => {
        #[cfg(feature = "glam-027")]
        $crate::schema::glam::for_glam_types!(glam_027: $($apply)*);
        #[cfg(feature = "glam-033")]
        $crate::schema::glam::for_glam_types!(glam_033: $($apply)*);
        #[cfg(feature = "glam-034")]
        $crate::schema::glam::for_glam_types!(glam_034: $($apply)*);
    };
    ($g:ident: $vectors:ident $quaternions:ident $matrices:ident) => {
        $vectors!($g::Vec2, $g::Vec3, $g::Vec3A, $g::Vec4, $g::DVec2, $g::DVec3, $g::DVec4);
        $vectors!($g::IVec2, $g::IVec3, $g::IVec4, $g::UVec2, $g::UVec3, $g::UVec4);
        $quaternions!($g::Quat, $g::DQuat);
        $matrices!($g::Mat2, $g::Mat3, $g::Mat3A, $g::Mat4, $g::DMat2, $g::DMat3, $g::DMat4);
        $matrices!($g::Affine2, $g::Affine3A, $g::DAffine2, $g::DAffine3);
    };
}

pub(super) use for_glam_types;

macro_rules! glam_type {
    ($T:ty, $to:ident, $from:expr $(, $blend:path)?) => {
        impl Recordable for $T {
            #[inline]
            fn schema() -> impl Schema<Self> {
                via(|value: &Self| value.$to(), $from)
                    $(.blend(|from: &Self, to: &Self, fraction| {
                        Self::from_array($blend(&from.to_array(), &to.to_array(), fraction))
                    }))?
            }
        }

        #[diagnostic::do_not_recommend]
        impl Tolerant for $T {
            fn is_within(&self, other: &Self, tolerance: f64) -> bool {
                self.$to().is_within(&other.$to(), tolerance)
            }
        }
    };
}

macro_rules! vectors {
    ($($T:ty),*) => { $(glam_type!($T, to_array, Self::from_array);)* };
}

macro_rules! quaternions {
    ($($T:ty),*) => { $(glam_type!($T, to_array, Self::from_array, blend::quaternion);)* };
}

macro_rules! matrices {
    ($($T:ty),*) => { $(glam_type!($T, to_cols_array, |it| Self::from_cols_array(&it));)* };
}

for_glam_types!(vectors, quaternions, matrices);
