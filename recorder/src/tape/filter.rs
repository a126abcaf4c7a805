//! The low-pass filter of a rewind.

use core::f64::consts::{PI, SQRT_2};

use super::sample::Sample;

/// A second-order Butterworth filter in state-variable form, which unlike a biquad stays accurate
/// in `f32` when the cutoff is far below the sample rate.
pub(super) struct LowPass {
    gain: f32,
    normalize: f32,
    /// The band and low integrators of each channel.
    state: [[f32; 2]; 2],
}

impl LowPass {
    /// `cutoff` is in cycles per sample.
    pub fn new(cutoff: f64) -> Self {
        let gain = libm::tan(PI * cutoff);
        let normalize = 1.0 / (1.0 + gain * (gain + SQRT_2));
        Self { gain: gain as f32, normalize: normalize as f32, state: [[0.0; 2]; 2] }
    }

    #[inline]
    pub fn next(&mut self, mut sample: Sample) -> Sample {
        for (value, state) in sample.iter_mut().zip(&mut self.state) {
            let band = (state[0] + self.gain * (*value - state[1])) * self.normalize;
            *value = state[1] + self.gain * band;
            *state = [2.0 * band - state[0], 2.0 * *value - state[1]];
            // Left alone, the state decays into subnormal numbers, which are slow.
            if state[0].abs() + state[1].abs() < 1e-12 {
                *state = [0.0; 2];
            }
        }
        sample
    }
}
