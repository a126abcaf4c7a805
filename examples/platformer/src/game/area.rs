//! Axis-aligned boxes, for the rules that need no physics engine.

/// A box in tiles, with y up.
#[derive(recorder::Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// The middle.
    pub center: [f32; 2],
    /// The width and the height.
    pub size: [f32; 2],
}

impl Area {
    /// A box whose bottom edge has its middle at `foot`.
    pub fn standing_at(foot: [f32; 2], size: [f32; 2]) -> Self {
        Self { center: [foot[0], foot[1] + size[1] / 2.0], size }
    }

    /// The middle of the bottom edge.
    pub fn foot(self) -> [f32; 2] {
        [self.center[0], self.min()[1]]
    }

    /// The bottom left corner.
    pub fn min(self) -> [f32; 2] {
        [0, 1].map(|axis| self.center[axis] - self.size[axis] / 2.0)
    }

    /// The same box, moved by `offset`.
    pub fn shifted(self, offset: [f32; 2]) -> Self {
        Self { center: [0, 1].map(|axis| self.center[axis] + offset[axis]), ..self }
    }

    /// Whether the two share more than an edge.
    pub fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| {
            let distance = (self.center[axis] - other.center[axis]).abs();
            2.0 * distance < self.size[axis] + other.size[axis]
        })
    }
}
