//! Random numbers that rewind.

use recorder::Recordable;

/// A generator whose state is recorded, so that chance repeats itself after a rewind.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Rng(u64);

impl Rng {
    /// A generator that always gives the same numbers for `seed`.
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = (self.0 ^ (self.0 >> 29)).wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }
}
