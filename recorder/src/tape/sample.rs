//! Samples, and the arithmetic that the parts of a tape share.

use alloc::vec::Vec;

use super::error::TapeError;

/// Left and right at one instant. Lengths and places on the tape count these, which leaves the
/// word "frame" to the game.
pub(super) type Sample = [f32; 2];

pub(super) const SILENCE: Sample = [0.0; 2];

pub(super) fn scale(sample: Sample, gain: f32) -> Sample {
    [sample[0] * gain, sample[1] * gain]
}

pub(super) fn add(a: Sample, b: Sample) -> Sample {
    [a[0] + b[0], a[1] + b[1]]
}

pub(super) fn mix(a: Sample, b: Sample, share_of_b: f32) -> Sample {
    add(scale(a, 1.0 - share_of_b), scale(b, share_of_b))
}

/// Moves a gain toward 1 or 0. A straight fade has the smallest steps that its length allows.
pub(super) fn fade(gain: f32, up: bool, step: f32) -> f32 {
    if up { (gain + step).min(1.0) } else { (gain - step).max(0.0) }
}

pub(super) fn allocate<T: Clone>(len: f64, value: T) -> Result<Vec<T>, TapeError> {
    let (mut items, len) = (Vec::new(), len as usize);
    items.try_reserve_exact(len).map_err(|_| TapeError::OutOfMemory)?;
    items.resize(len, value);
    Ok(items)
}

/// Estimates a place on the tape from a report that put it at `seen`, and that is up to one tick
/// old, in which the place moves by `span`.
///
/// Keeping to `predicted` hides the jitter of that age. The slight pull takes up clock drift.
pub(super) fn reconcile(predicted: f64, seen: f64, span: f64) -> f64 {
    let lead = (predicted - seen) * (31.0 / 32.0);
    seen + lead.max(span.min(0.0)).min(span.max(0.0))
}
