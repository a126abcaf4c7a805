//! Signals and measurements for the tests of the tape.

use std::f64::consts::TAU;

pub fn sine(hertz: f64, time: f64) -> f32 {
    (0.5 * (TAU * hertz * time).sin()) as f32
}

/// Rises from 100 Hz by 200 Hz a second.
pub fn sweep(time: f64) -> f32 {
    sine(100.0 + 100.0 * time, time)
}

/// The mean frequency, between the first and the last rising zero crossing.
pub fn pitch(samples: &[f32], sample_rate: u32) -> f64 {
    let rising: Vec<_> =
        (1..samples.len()).filter(|&i| samples[i - 1] < 0.0 && samples[i] >= 0.0).collect();
    let span = rising[rising.len() - 1] - rising[0];
    (rising.len() - 1) as f64 * f64::from(sample_rate) / span as f64
}

/// The level in dB, relative to [`sine`].
pub fn level(samples: &[f32]) -> f64 {
    let energy: f64 = samples.iter().map(|&value| f64::from(value).powi(2)).sum();
    10.0 * (energy / samples.len() as f64 / 0.125).log10()
}

pub fn largest_step(samples: &[f32]) -> f32 {
    samples.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max)
}

pub fn is_silent(samples: &[f32]) -> bool {
    !samples.is_empty() && samples.iter().all(|&value| value == 0.0)
}
