//! Predicting each change of a word from its last two, on the integer bits.
//!
//! A word's *slope* is its last delta, and its *curve* is the change of that slope. The *residual*
//! is the change of the curve: zero for steady motion and for free fall, small for most else. The
//! same residual takes the state one step forward or one step back, which is why a packed history
//! plays in both directions at the same cost. A frame in which a cell did not change is not a step.

use crate::bits::{ones, runs};
use crate::direction::Direction;
use crate::simd::vectorized;
use crate::track::deltas::with_width;

/// The state of the entries of a group.
pub(super) struct State<'a> {
    pub width: usize,
    pub slopes: &'a mut [u32],
    pub curves: &'a mut [u32],
}

/// Interleaves positive and negative residuals, so that small ones get small codes.
#[inline(always)]
const fn to_code(residual: u32) -> u32 {
    (residual << 1) ^ (residual.cast_signed() >> 31).cast_unsigned()
}

#[inline(always)]
const fn from_code(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
}

/// Runs `$step` on the changed entries, for `$len` words at a time. Those are `$at` among the words
/// of the group, and `$packed` among those of its changed entries.
macro_rules! each_changed {
    ($changed:ident, $width:ident, |$at:ident, $len:ident, $packed:ident| $step:block) => {{
        let (mut $packed, run_count) = (0, ($changed & !($changed << 1)).count_ones() as usize);
        // A long run is worth a loop of whole vectors.
        if $changed.count_ones() as usize * $width >= 32 * run_count {
            vectorized!(for run in runs($changed) {
                let ($at, $len) = (run.start * $width, run.len() * $width);
                $step
                $packed += $len;
            })
        } else {
            with_width!($width, {
                for entry in ones($changed) {
                    let ($at, $len) = (entry * $width, $width);
                    $step
                    $packed += $len;
                }
            })
        }
    }};
}

impl State<'_> {
    /// Steps the `changed` entries forward by their `deltas`, which it zeroes. `codes` gets theirs.
    pub fn encode(self, changed: u64, deltas: &mut [u32], codes: &mut [u32]) {
        let Self { width, slopes, curves } = self;
        each_changed!(changed, width, |at, len, packed| {
            let state = (&mut slopes[at..][..len], &mut curves[at..][..len]);
            encode(state.0, state.1, &mut deltas[at..][..len], &mut codes[packed..][..len]);
        });
    }

    /// Steps the `changed` entries, and turns their `codes` into the deltas that were done or undone.
    pub fn replay(self, changed: u64, codes: &mut [u32], direction: Direction) {
        let Self { width, slopes, curves } = self;
        macro_rules! by {
            ($step:ident) => {
                each_changed!(changed, width, |at, len, packed| {
                    let codes = &mut codes[packed..][..len];
                    $step(&mut slopes[at..][..len], &mut curves[at..][..len], codes);
                })
            };
        }
        if direction == Direction::Forward { by!(redo) } else { by!(undo) }
    }
}

#[inline(always)]
fn encode(slopes: &mut [u32], curves: &mut [u32], deltas: &mut [u32], codes: &mut [u32]) {
    for ((slope, curve), (delta, code)) in
        slopes.iter_mut().zip(curves).zip(deltas.iter_mut().zip(codes))
    {
        let new_curve = delta.wrapping_sub(*slope);
        *code = to_code(new_curve.wrapping_sub(*curve));
        (*curve, *slope, *delta) = (new_curve, *delta, 0);
    }
}

#[inline(always)]
fn redo(slopes: &mut [u32], curves: &mut [u32], codes: &mut [u32]) {
    for ((slope, curve), code) in slopes.iter_mut().zip(curves).zip(codes) {
        *curve = curve.wrapping_add(from_code(*code));
        *slope = slope.wrapping_add(*curve);
        *code = *slope;
    }
}

#[inline(always)]
pub(super) fn undo(slopes: &mut [u32], curves: &mut [u32], codes: &mut [u32]) {
    for ((slope, curve), code) in slopes.iter_mut().zip(curves).zip(codes) {
        let delta = *slope;
        *slope = slope.wrapping_sub(*curve);
        *curve = curve.wrapping_sub(from_code(*code));
        *code = delta;
    }
}
