//! The types of each supported version of glam. Only their visible numbers are recorded.

macro_rules! glam_version {
    ($module:ident, $feature:literal, $glam:ident) => {
        #[cfg(feature = $feature)]
        pub(super) mod $module {
            use crate::schema::{Recordable, Schema, Tolerant, blend, via};

            glam_version!(@types $glam
                [to_array from_array]
                    Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4;
                [to_array from_array blend::quaternion] Quat DQuat;
                [to_cols_array from_columns]
                    Mat2 Mat3 Mat3A Mat4 DMat2 DMat3 DMat4 Affine2 Affine3A DAffine2 DAffine3;
            );
        }
    };
    (@types $glam:ident $($how:tt $($T:ident)*;)*) => {
        $($(glam_version!(@type $glam $T $how);)*)*

        crate::schema::generic::define_lookup!($($($glam::$T),*),*);
    };
    (@type $glam:ident $T:ident [$to:ident $from:ident $($blend:path)?]) => {
        impl Recordable for $glam::$T {
            #[inline(always)]
            fn schema() -> impl Schema<Self> {
                via(|value: &Self| value.$to(), glam_version!(@$from))
                    $(.blend(|from: &Self, to: &Self, fraction| {
                        Self::from_array($blend(&from.to_array(), &to.to_array(), fraction))
                    }))?
            }
        }

        #[diagnostic::do_not_recommend]
        impl Tolerant for $glam::$T {
            fn is_within(&self, other: &Self, tolerance: f64) -> bool {
                self.$to().is_within(&other.$to(), tolerance)
            }
        }
    };
    (@from_array) => { Self::from_array };
    (@from_columns) => { |columns| Self::from_cols_array(&columns) };
}

glam_version!(v027, "glam-027", glam_027);
glam_version!(v033, "glam-033", glam_033);
glam_version!(v034, "glam-034", glam_034);
