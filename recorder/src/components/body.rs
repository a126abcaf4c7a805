use crate::Recordable;

/// What moves a rigid body.
#[derive(Recordable, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyType {
    /// Forces and contacts.
    #[default]
    Dynamic,
    /// Only the game.
    Kinematic,
    /// Nothing.
    Fixed,
}

macro_rules! rigid_body {
    ($(#[$doc:meta])* $name:ident, $Linear:ty, $Angular:ty) => {
        $(#[$doc])*
        ///
        /// While time is paused, a dynamic body is kinematic and every body is at rest, so physics
        /// that keeps running leaves it where playback puts it. On resume it gets the body type
        /// and the momentum of the frame under the playhead.
        #[derive(Recordable, Clone, Copy, Debug, Default, PartialEq)]
        #[record(on_pause = Self::hold_still)]
        pub struct $name {
            /// What moves it.
            #[record(resume_only)]
            pub body_type: BodyType,
            /// In units per second.
            #[record(resume_only)]
            pub linear_velocity: $Linear,
            /// In radians per second.
            #[record(resume_only)]
            pub angular_velocity: $Angular,
            /// Whether it stands on something.
            pub grounded: bool,
        }

        impl $name {
            fn hold_still(&mut self) {
                let is_fixed = self.body_type == BodyType::Fixed;
                let body_type = if is_fixed { BodyType::Fixed } else { BodyType::Kinematic };
                *self = Self { body_type, grounded: self.grounded, ..Self::default() };
            }
        }
    };
}

rigid_body!(
    /// The motion of a body in 2D.
    RigidBody2, [f32; 2], f32
);
rigid_body!(
    /// The motion of a body in 3D.
    RigidBody3, [f32; 3], [f32; 3]
);
