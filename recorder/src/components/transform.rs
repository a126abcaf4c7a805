use crate::Recordable;

/// A place, a rotation and a size in 2D.
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Transform2 {
    /// The position.
    pub translation: [f32; 2],
    /// The angle in radians. It blends the short way round.
    #[record(blend = angle)]
    pub rotation: f32,
    /// The factor along each axis.
    pub scale: [f32; 2],
}

impl Transform2 {
    /// At `translation`, neither rotated nor scaled.
    #[must_use]
    pub const fn at(translation: [f32; 2]) -> Self {
        Self { translation, rotation: 0.0, scale: [1.0; 2] }
    }
}

impl Default for Transform2 {
    fn default() -> Self {
        Self::at([0.0; 2])
    }
}

/// A place, a rotation and a size in 3D.
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Transform3 {
    /// The position.
    pub translation: [f32; 3],
    /// A unit quaternion, as x, y, z, w. It blends the short way round.
    #[record(blend = quaternion)]
    pub rotation: [f32; 4],
    /// The factor along each axis.
    pub scale: [f32; 3],
}

impl Transform3 {
    /// At `translation`, neither rotated nor scaled.
    #[must_use]
    pub const fn at(translation: [f32; 3]) -> Self {
        Self { translation, rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }
}

impl Default for Transform3 {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}
