//! Sound that rewinds: a tape that records the mix and follows the playhead.
//!
//! [`Tape`] belongs to the audio thread and [`Remote`] to the game's. One thread may also own both.
//! It needs no audio engine; the feature `kira-012` makes it an effect for kira.

mod deck;
mod error;
mod filter;
mod head;
mod mailbox;
mod marks;
mod player;
mod reel;
mod remote;
mod settings;

pub use deck::Tape;
pub use error::TapeError;
pub use remote::{Cue, Remote};
pub use settings::TapeSettings;

use alloc::vec::Vec;

/// Left and right at one instant. Lengths and places on the tape count these, which leaves the
/// word "frame" to the game.
type Sample = [f32; 2];

const SILENCE: Sample = [0.0; 2];

fn scale(sample: Sample, gain: f32) -> Sample {
    [sample[0] * gain, sample[1] * gain]
}

fn add(a: Sample, b: Sample) -> Sample {
    [a[0] + b[0], a[1] + b[1]]
}

fn mix(a: Sample, b: Sample, share_of_b: f32) -> Sample {
    add(scale(a, 1.0 - share_of_b), scale(b, share_of_b))
}

/// Moves a gain toward 1 or 0. A straight fade has the smallest steps that its length allows.
fn fade(gain: f32, up: bool, step: f32) -> f32 {
    if up { (gain + step).min(1.0) } else { (gain - step).max(0.0) }
}

fn allocate<T: Clone>(len: f64, value: T) -> Result<Vec<T>, TapeError> {
    let (mut items, len) = (Vec::new(), len as usize);
    items.try_reserve_exact(len).map_err(|_| TapeError::OutOfMemory)?;
    items.resize(len, value);
    Ok(items)
}

/// Estimates a place on the tape from a report that put it at `seen`, and that is up to one tick
/// old, in which the place moves by `span`.
///
/// Keeping to `predicted` hides the jitter of that age. The slight pull takes up clock drift.
fn reconcile(predicted: f64, seen: f64, span: f64) -> f64 {
    let lead = (predicted - seen) * (31.0 / 32.0);
    seen + lead.max(span.min(0.0)).min(span.max(0.0))
}
