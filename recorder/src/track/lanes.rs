//! Leaving out the lanes in which no cell of a batch has anything but zero.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::bits;

/// The words by which the buffers here must run past their ends, for whole vectors.
pub(super) const OVERRUN: usize = 16;

pub(super) const fn all(width: usize) -> u32 {
    bits::first(width) as u32
}

/// The mask of the lanes in which some of `cells` is not zero.
pub(super) fn find_active(cells: &[u32], width: usize) -> u32 {
    let is_active = |lane: usize| cells[lane..].iter().step_by(width).any(|&word| word != 0);
    let is_active_early =
        |lane: usize| cells[lane..].iter().step_by(width).take(4).any(|&word| word != 0);
    if (0..width).all(is_active_early) {
        return all(width);
    } else if cells.len() < 16 * width {
        return (0..width).fold(0, |mask, lane| mask | u32::from(is_active(lane)) << lane);
    }
    // Sixteen cells are a whole number of vectors.
    let mut sums = [0; 16 * crate::cells::MOST_LANES];
    let sums = &mut sums[..16 * width];
    crate::simd::vectorized!({
        for cells in cells.chunks(16 * width) {
            sums.iter_mut().zip(cells).for_each(|(sum, word)| *sum |= word);
        }
    });
    for half in [8, 4, 2, 1].map(|cells| cells * width) {
        let (low, high) = sums.split_at_mut(half);
        low.iter_mut().zip(high).for_each(|(low, high)| *low |= *high);
    }
    sums[..width].iter().rev().fold(0, |mask, &sum| mask << 1 | u32::from(sum != 0))
}

/// Some cells, of which only some lanes are kept.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub width: usize,
    pub mask: u32,
    pub cells: usize,
}

impl Lanes {
    pub const fn are_all(self) -> bool {
        self.mask == all(self.width)
    }

    /// The number of words that are kept.
    pub const fn words(self) -> usize {
        self.cells * self.mask.count_ones() as usize
    }

    /// Copies the kept words of `cells` to the front of `kept`.
    pub fn gather(self, level: Level, cells: &[u32], kept: &mut [u32]) {
        dispatch!(level, simd => self.each_vector(simd, #[inline(always)] |all, some, mask| {
            load(simd, &cells[all]).compress(mask).store_slice(&mut kept[some]);
        }));
    }

    /// Undoes [`Self::gather`], and zeroes the other lanes.
    pub fn spread(self, level: Level, kept: &[u32], cells: &mut [u32]) {
        dispatch!(level, simd => self.each_vector(simd, #[inline(always)] |all, some, mask| {
            load(simd, &kept[some]).expand(mask).store_slice(&mut cells[all]);
        }));
    }

    /// Calls `action` for each vector of the cells: where it is, where its kept words are, and
    /// which those are.
    #[inline(always)]
    fn each_vector<S: Simd>(
        self,
        simd: S,
        mut action: impl FnMut(core::ops::Range<usize>, core::ops::Range<usize>, S::mask32s),
    ) {
        let (len, width) = (S::u32s::LEN, self.width);
        let starts = (0..width + len).step_by(width);
        let repeated = starts.fold(0, |bits, start| bits | u64::from(self.mask) << start);
        let (mut lane, mut kept, turn) = (0, 0, len % width);
        for start in (0..self.cells * width).step_by(len) {
            let bits = repeated >> lane & bits::first(len);
            action(start..start + len, kept..kept + len, S::mask32s::from_bitmask(simd, bits));
            kept += bits.count_ones() as usize;
            lane += turn;
            lane -= if lane >= width { width } else { 0 };
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u32]) -> S::u32s {
    S::u32s::from_slice(simd, words)
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use super::{Lanes, OVERRUN, all, find_active};

    #[test]
    fn every_level_keeps_the_active_lanes_in_order_and_brings_them_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, cells) in (1..=32).flat_map(|width| [1, 15, 17, 64].map(|it| (width, it))) {
            let (mask, len) = (rng.u32(..) & all(width), cells * width);
            let is_kept = |at: &usize| *at < len && mask >> (at % width) & 1 == 1;
            let word = |at| if is_kept(&at) { at as u32 + 1 } else { 0 };
            let words: Vec<_> = (0..len + OVERRUN).map(word).collect();
            assert_eq!(find_active(&words[..len], width), mask);

            let lanes = Lanes { width, mask, cells };
            for level in crate::simd::levels() {
                let (mut kept, mut back) = (vec![7; len + OVERRUN], vec![7; len + OVERRUN]);
                lanes.gather(level, &words, &mut kept);
                assert!((0..len).filter(is_kept).map(word).eq(kept[..lanes.words()].to_vec()));
                lanes.spread(level, &kept, &mut back);
                assert_eq!(back[..len], words[..len], "{level:?}");
            }
        }
    }
}
