//! Leaving out the lanes in which no cell of a batch has anything but zero.

use fearless_simd::prelude::*;

use super::active::Active;
use super::masks::{Masks, load};
use crate::bits;

pub(super) const fn all(width: usize) -> u32 {
    bits::first(width) as u32
}

/// Some cells, of which only some lanes are kept.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub width: usize,
    pub mask: u32,
    pub cells: usize,
}

impl Lanes {
    /// The lanes in which some of the first `cells` cells of `words` is not zero. `words` has an
    /// overrun.
    #[inline(always)]
    pub fn active<S: Simd>(simd: S, words: &[u32], width: usize, cells: usize) -> Self {
        let first_few = words[..width * cells.min(2)].chunks_exact(width);
        let lanes_of =
            |cell: &[u32]| cell.iter().rfold(0, |mask, &it| mask << 1 | u32::from(it != 0));
        let mut mask = first_few.fold(0, |mask, cell| mask | lanes_of(cell));
        if mask != all(width) && cells > 2 {
            mask = Active::find(simd, words, width, cells).lanes;
        }
        Self { width, mask, cells }
    }

    #[inline(always)]
    pub const fn are_all(self) -> bool {
        self.mask == all(self.width)
    }

    /// The number of words that are kept.
    #[inline(always)]
    pub const fn words(self) -> usize {
        self.cells * self.mask.count_ones() as usize
    }

    /// Copies the kept words of `cells` to the front of `kept`.
    #[inline(always)]
    pub fn gather<S: Simd>(self, simd: S, cells: &[u32], kept: &mut [u32]) {
        let (mut masks, len) = (Masks::of_lanes(simd, self.mask, self.width), S::u32s::LEN);
        for start in (0..self.cells * self.width).step_by(len) {
            let (mask, some) = masks.next();
            load(simd, &cells[start..][..len]).compress(mask).store_slice(&mut kept[some]);
        }
    }

    /// Undoes [`Self::gather`], and zeroes the other lanes.
    #[inline(always)]
    pub fn spread<S: Simd>(self, simd: S, kept: &[u32], cells: &mut [u32]) {
        let (mut masks, len) = (Masks::of_lanes(simd, self.mask, self.width), S::u32s::LEN);
        for start in (0..self.cells * self.width).step_by(len) {
            let (mask, some) = masks.next();
            load(simd, &kept[some]).expand(mask).store_slice(&mut cells[start..][..len]);
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use fearless_simd::dispatch;

    use super::{Lanes, all};
    use crate::track::masks::OVERRUN;

    #[test]
    fn every_level_keeps_the_active_lanes_in_order_and_brings_them_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, cells) in (1..=32).flat_map(|width| [1, 15, 17, 64].map(|it| (width, it))) {
            let (mask, len) = (rng.u32(..) & all(width), cells * width);
            let is_kept = |at: &usize| *at < len && mask >> (at % width) & 1 == 1;
            let word = |at| if is_kept(&at) { at as u32 + 1 } else { 0 };
            let words: Vec<_> = (0..len + OVERRUN).map(word).collect();

            for level in crate::simd::levels() {
                let lanes = dispatch!(level, simd => Lanes::active(simd, &words, width, cells));
                assert_eq!(lanes.mask, mask);
                let (mut kept, mut back) = (vec![7; len + OVERRUN], vec![7; len + OVERRUN]);
                dispatch!(level, simd => lanes.gather(simd, &words, &mut kept));
                assert!((0..len).filter(is_kept).map(word).eq(kept[..lanes.words()].to_vec()));
                dispatch!(level, simd => lanes.spread(simd, &kept, &mut back));
                assert_eq!(back[..len], words[..len], "{level:?}");
            }
        }
    }
}
