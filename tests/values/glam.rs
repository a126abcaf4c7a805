//! The glam types of each supported version are known to the library.

macro_rules! version {
    ($module:ident, $glam:ident) => {
        mod $module {
            use recorder::{PlaybackController, Recordable, Recorder};
            use $glam::{Affine3A, DVec2, IVec2, Mat4, Quat, Vec2, Vec3A};

            #[derive(Recordable, Clone, Default)]
            struct Things<T> {
                vectors: (Vec2, Vec3A, DVec2, IVec2),
                matrices: (Mat4, Affine3A),
                rotation: Quat,
                generic: T,
                #[record(tolerance = 0.5)]
                tolerant: Vec2,
            }

            #[test]
            fn floats_are_compared_by_bits() {
                let (mut history, mut things) = (Recorder::new(), Things::<Vec2>::default());
                (things.vectors.1.x, things.generic.y) = (f32::NAN, f32::NAN);
                history.push(&things).unwrap();
                things.tolerant.x = 0.25;
                assert!(!history.differs(&things));
                things.generic.x = -0.0;
                assert!(history.differs(&things));
            }

            #[test]
            fn the_hidden_lane_is_no_change() {
                let mut history = Recorder::new();
                history.push(&Vec3A::ONE).unwrap();
                assert!(
                    !history.differs(&(Vec3A::new(0.5, 0.25, 0.125) * Vec3A::new(2.0, 4.0, 8.0)))
                );
            }

            #[test]
            fn they_blend_and_are_not_flagged_as_opaque() {
                let mut playback = PlaybackController::new(Recorder::new());
                let mut things = Things::<Vec2>::default();
                playback.update(&mut things).unwrap();
                (things.generic, things.rotation) = (Vec2::ONE, -Quat::from_rotation_z(1.0));
                playback.update(&mut things).unwrap();
                playback.play(&mut things, -0.5).unwrap();
                playback.update(&mut things).unwrap();

                assert_eq!(things.generic, Vec2::splat(0.5));
                assert!(things.rotation.abs_diff_eq(Quat::from_rotation_z(0.5), 1e-6));
                let fields = &playback.memory_report().parts[0].fields;
                assert!(fields.len() >= 5 && fields.iter().all(|field| !field.opaque));
            }
        }
    };
}

version!(v027, glam_027);
version!(v033, glam_033);
version!(v034, glam_034);
