use crate::Recordable;

/// A light. The default is white, and on.
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Linear red, green and blue.
    pub color: [f32; 3],
    /// The brightness, in the renderer's unit.
    pub intensity: f32,
    /// How far it reaches.
    pub range: f32,
    /// Whether it is on.
    pub enabled: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self { color: [1.0; 3], intensity: 1.0, range: 10.0, enabled: true }
    }
}

/// The properties of a surface that games animate. The default is opaque white.
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Linear red, green, blue and alpha.
    pub color: [f32; 4],
    /// The light that it gives off, as linear red, green and blue.
    pub emission: [f32; 3],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self { color: [1.0; 4], emission: [0.0; 3], metallic: 0.0, roughness: 0.5 }
    }
}
