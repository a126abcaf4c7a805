//! Predicting each change of a word from its last two, on the integer bits.
//!
//! A word's *slope* is its last delta, and its *curve* is the change of that slope. The *residual*
//! is the change of the curve: zero for steady motion and for free fall, small for most else. Its
//! *code* has the sign in the lowest bit, so that small residuals get small codes. The same code
//! takes the state one step forward or one step back, which is why a packed history plays in both
//! directions at the same cost. A frame in which a cell did not change is not a step.

use core::num::Wrapping;
use core::ops::{Add, BitAnd, BitXor, Range, Shr, Sub};

use fearless_simd::prelude::*;

use crate::bits::{self, ones};
use crate::direction::Direction;
use crate::track::deltas::{self, with_width};
use crate::track::masks::{Masks, is_busy, load};

/// The state of the entries of a group. Both lists end in a whole vector.
pub(super) struct State<'a, S> {
    pub simd: S,
    pub width: usize,
    pub slopes: &'a mut [u32],
    pub curves: &'a mut [u32],
}

/// The slope and curve of one word, or of a vector of them.
#[derive(Clone, Copy)]
struct Motion<W> {
    slope: W,
    curve: W,
}

impl<W> Motion<W>
where
    W: Copy + Add<Output = W> + Sub<Output = W> + BitAnd<Output = W> + BitXor<Output = W>,
{
    /// Takes a delta, and gives its code.
    #[inline(always)]
    fn encode<N: From<u8>>(self, delta: W, zero: W) -> (Self, W)
    where
        W: Shr<N, Output = W>,
    {
        let curve = delta - self.slope;
        let residual = curve - self.curve;
        (Self { slope: delta, curve }, (residual + residual) ^ (zero - (residual >> N::from(31))))
    }

    /// Takes a code, and gives the delta that it does or undoes.
    #[inline(always)]
    fn replay<N: From<u8>>(self, code: W, [zero, one]: [W; 2], direction: Direction) -> (Self, W)
    where
        W: Shr<N, Output = W>,
    {
        let (Self { slope, curve }, residual) =
            (self, (code >> N::from(1)) ^ (zero - (code & one)));
        if direction == Direction::Forward {
            let curve = curve + residual;
            (Self { slope: slope + curve, curve }, slope + curve)
        } else {
            (Self { slope: slope - curve, curve: curve - residual }, slope)
        }
    }
}

impl<S: Simd> State<'_, S> {
    /// Steps the `changed` entries forward by their `deltas`, which it zeroes. `codes` gets theirs.
    #[inline(always)]
    pub fn encode(self, changed: u64, deltas: &mut [u32], codes: &mut [u32]) {
        let (simd, zero) = (self.simd, splat(self.simd, 0));
        if !is_busy(changed) {
            return encode_few((self.slopes, self.curves), (changed, self.width), deltas, codes);
        }
        self.each_vector(
            changed,
            deltas,
            #[inline(always)]
            move |old, deltas, mask, kept| {
                let (new, code) = old.encode::<u32>(load(simd, deltas), zero);
                code.compress(mask).store_slice(&mut codes[kept]);
                zero.store_slice(deltas);
                new
            },
        );
    }

    /// Steps the `changed` entries of a busy group by their `codes`. `deltas` gets those that were done or undone,
    /// of all entries up to the last that changed.
    #[inline(always)]
    pub fn replay_all(self, changed: u64, codes: &[u32], deltas: &mut [u32], direction: Direction) {
        let (simd, numbers) = (self.simd, [splat(self.simd, 0), splat(self.simd, 1)]);
        self.each_vector(
            changed,
            deltas,
            #[inline(always)]
            move |old, deltas, mask, kept| {
                let code = load(simd, &codes[kept]).expand(mask);
                let (new, delta) = old.replay::<u32>(code, numbers, direction);
                mask.select(delta, numbers[0]).store_slice(deltas);
                new
            },
        );
    }

    /// Like [`Self::replay_all`] for any group, and gives the deltas to `sums`, which has those of all entries.
    #[inline(always)]
    pub fn add_up(self, changed: u64, codes: &mut [u32], sums: &mut [u32], direction: Direction) {
        let (simd, numbers) = (self.simd, [splat(self.simd, 0), splat(self.simd, 1)]);
        if !is_busy(changed) {
            let state = (self.slopes, self.curves);
            return add_up_few(state, (changed, self.width), codes, sums, direction);
        }
        self.each_vector(
            changed,
            sums,
            #[inline(always)]
            move |old, sums, mask, kept| {
                let (code, sum) = (load(simd, &codes[kept]).expand(mask), load(simd, sums));
                let (new, delta) = old.replay::<u32>(code, numbers, direction);
                let moved = if direction == Direction::Forward { sum + delta } else { sum - delta };
                mask.select(moved, sum).store_slice(sums);
                new
            },
        );
    }

    /// Gives `step` each vector of the state, the same of `words`, its mask, and where its codes are.
    /// The `changed` entries take what that returns.
    #[inline(always)]
    fn each_vector(
        self,
        changed: u64,
        words: &mut [u32],
        mut step: impl FnMut(Motion<S::u32s>, &mut [u32], S::mask32s, Range<usize>) -> Motion<S::u32s>,
    ) {
        let Self { simd, width, slopes, curves } = self;
        let (mut masks, len) = (Masks::of_cells(simd, changed, width), S::u32s::LEN);
        let end = (bits::span(changed) * width).next_multiple_of(len);
        let state = slopes[..end].chunks_exact_mut(len).zip(curves[..end].chunks_exact_mut(len));
        for ((slopes, curves), words) in state.zip(words[..end].chunks_exact_mut(len)) {
            let (mask, kept) = masks.next();
            let old = Motion { slope: load(simd, slopes), curve: load(simd, curves) };
            let new = step(old, words, mask, kept);
            mask.select(new.slope, old.slope).store_slice(slopes);
            mask.select(new.curve, old.curve).store_slice(curves);
        }
    }
}

// These two have a loop for each width, and so are not compiled again for each level.

fn encode_few(
    (slopes, curves): (&mut [u32], &mut [u32]),
    (changed, width): (u64, usize),
    deltas: &mut [u32],
    codes: &mut [u32],
) {
    with_width!(width, {
        for (index, at) in ones(changed).map(|it| it * width).enumerate() {
            let codes = &mut codes[index * width..][..width];
            codes.copy_from_slice(&deltas[at..][..width]);
            deltas[at..][..width].fill(0);
            let state = (&mut slopes[at..][..width], &mut curves[at..][..width]);
            step_words(state, codes, |old, delta| old.encode::<usize>(delta, Wrapping(0)));
        }
    });
}

fn add_up_few(
    (slopes, curves): (&mut [u32], &mut [u32]),
    (changed, width): (u64, usize),
    codes: &mut [u32],
    sums: &mut [u32],
    direction: Direction,
) {
    with_width!(width, {
        for (index, at) in ones(changed).map(|it| it * width).enumerate() {
            let codes = &mut codes[index * width..][..width];
            replay((&mut slopes[at..][..width], &mut curves[at..][..width]), codes, direction);
            deltas::add(&mut sums[at..][..width], codes, direction);
        }
    });
}

/// Steps the slopes and curves of one entry, and turns its `codes` into its delta.
#[inline(always)]
pub(super) fn replay(state: (&mut [u32], &mut [u32]), codes: &mut [u32], direction: Direction) {
    step_words(state, codes, |old, code| {
        old.replay::<usize>(code, [0, 1].map(Wrapping), direction)
    });
}

#[inline(always)]
fn step_words(
    (slopes, curves): (&mut [u32], &mut [u32]),
    words: &mut [u32],
    step: impl Fn(Motion<Wrapping<u32>>, Wrapping<u32>) -> (Motion<Wrapping<u32>>, Wrapping<u32>),
) {
    for ((slope, curve), word) in slopes.iter_mut().zip(curves).zip(words) {
        let old = Motion { slope: Wrapping(*slope), curve: Wrapping(*curve) };
        let (new, result) = step(old, Wrapping(*word));
        (*slope, *curve, *word) = (new.slope.0, new.curve.0, result.0);
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, word: u32) -> S::u32s {
    S::u32s::splat(simd, word)
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use fearless_simd::dispatch;

    use super::State;
    use crate::bits::ones;
    use crate::direction::Direction::{Backward, Forward};

    #[test]
    fn every_level_gives_the_codes_of_the_definition_and_replays_them_both_ways() {
        let mut rng = fastrand::Rng::with_seed(1);
        let levels = crate::simd::levels();
        for (width, &level) in (1..=32).flat_map(|it| levels.iter().map(move |level| (it, level))) {
            let changed = rng.u64(..) >> rng.u32(..40) | 1;
            let words: Vec<_> = ones(changed).flat_map(|it| it * width..(it + 1) * width).collect();
            let mut random = || (0..64 * width + 16).map(|_| rng.u32(..)).collect::<Vec<_>>();
            let (old, noise, mut codes) = ([random(), random()], random(), random());
            let mut deltas = alloc::vec![0; noise.len()];
            words.iter().for_each(|&at| deltas[at] = noise[at]);

            let [mut slopes, mut curves] = old.clone();
            let mut used = deltas.clone();
            dispatch!(level, simd => {
                State { simd, width, slopes: &mut slopes, curves: &mut curves }
                    .encode(changed, &mut used, &mut codes);
            });
            assert!(used.iter().all(|&word| word == 0));
            for (&at, &code) in words.iter().zip(&codes) {
                let residual = deltas[at].wrapping_sub(old[0][at]).wrapping_sub(old[1][at]) as i32;
                assert_eq!(code, (residual << 1 ^ residual >> 31) as u32, "{level:?}");
            }
            let new = [slopes.clone(), curves.clone()];
            for (direction, state) in [(Backward, old), (Forward, new)] {
                dispatch!(level, simd => {
                    State { simd, width, slopes: &mut slopes, curves: &mut curves }
                        .replay_all(changed, &codes, &mut used, direction);
                });
                assert_eq!([&slopes, &curves, &used], [&state[0], &state[1], &deltas], "{level:?}");
            }
        }
    }
}
