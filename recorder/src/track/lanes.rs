//! Leaving out the lanes in which no cell of a batch has anything but zero.

use fearless_simd::prelude::*;

use super::active::Active;
use super::deltas::{are_consecutive, with_width};
use crate::bits::{self, ones};
use crate::direction::Direction;
use crate::prefetch::Span;

pub(super) const fn all(width: usize) -> u32 {
    bits::first(width) as u32
}

/// From 1 to 64 cells, of which only some lanes are kept.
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

    /// Copies the kept words of `cells` to the front of `kept`, one lane after another. Few lanes are kept as
    /// a rule, so this is quicker than vectors, which would go through them all.
    pub fn gather(self, cells: &[u32], kept: &mut [u32]) {
        let Self { width, mask, cells: len } = self;
        with_width!(width, {
            for (lane, kept) in ones(mask.into()).zip(kept.chunks_exact_mut(len)) {
                let pairs = kept.iter_mut().zip(cells.chunks_exact(width));
                pairs.for_each(|(word, cell)| *word = cell[lane % width]);
            }
        });
    }

    /// Undoes [`Self::gather`], and zeroes the other lanes.
    pub fn spread(self, kept: &[u32], cells: &mut [u32]) {
        cells[..self.cells * self.width].fill(0);
        self.each_word(kept, cells, |word, kept| *word = kept);
    }

    /// Like [`deltas::apply`](super::deltas::apply), for deltas that are [gathered](Self::gather).
    pub fn apply(self, words: &mut [u32], places: &[u32], kept: &[u32], direction: Direction) {
        let sign = if direction == Direction::Backward { u32::MAX } else { 1 };
        let add = |word: &mut u32, delta: u32| *word = word.wrapping_add(delta.wrapping_mul(sign));
        if are_consecutive(places) {
            let cells = &mut words[places[0] as usize * self.width..];
            Span::new(cells, self.width).ask(self.cells, self.cells);
            return self.each_word(kept, cells, add);
        }
        for (lane, deltas) in ones(self.mask.into()).zip(kept.chunks_exact(self.cells)) {
            for (&place, &delta) in places.iter().zip(deltas) {
                add(&mut words[place as usize * self.width + lane], delta);
            }
        }
    }

    /// Gives `edit` each word of `cells` that is kept, and the same of `kept`.
    #[inline(always)]
    fn each_word(self, kept: &[u32], cells: &mut [u32], edit: impl Fn(&mut u32, u32)) {
        let Self { width, mask, cells: len } = self;
        with_width!(width, {
            for (lane, kept) in ones(mask.into()).zip(kept.chunks_exact(len)) {
                let pairs = cells.chunks_exact_mut(width).zip(kept);
                pairs.for_each(|(cell, &word)| edit(&mut cell[lane % width], word));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use fearless_simd::dispatch;

    use super::{Lanes, all};
    use crate::bits::ones;
    use crate::direction::Direction::{Backward, Forward};
    use crate::track::deltas;
    use crate::track::masks::OVERRUN;

    #[test]
    fn the_active_lanes_are_kept_one_after_another_and_come_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, cells) in (1..=32).flat_map(|width| [1, 15, 17, 64].map(|it| (width, it))) {
            let (mask, len) = (rng.u32(..) & all(width), cells * width);
            let word =
                |at| if at < len && mask >> (at % width) & 1 == 1 { at as u32 + 1 } else { 0 };
            let words: Vec<_> = (0..len + OVERRUN).map(word).collect();
            for level in crate::simd::levels() {
                let lanes = dispatch!(level, simd => Lanes::active(simd, &words, width, cells));
                assert_eq!(lanes.mask, mask, "{level:?}");
            }

            let (lanes, mut kept, mut back) =
                (Lanes { width, mask, cells }, vec![7; len], vec![7; len]);
            lanes.gather(&words, &mut kept);
            let by_lane = ones(mask.into()).flat_map(|lane| (lane..len).step_by(width)).map(word);
            assert!(by_lane.eq(kept[..lanes.words()].to_vec()));
            lanes.spread(&kept, &mut back);
            assert_eq!(back, words[..len]);

            for (gap, direction) in
                [1, 2].into_iter().flat_map(|it| [(it, Forward), (it, Backward)])
            {
                let places: Vec<_> = (3..).step_by(gap).take(cells).collect();
                let mut matrix: Vec<_> = (0..2 * len + 3 * width).map(|_| rng.u32(..)).collect();
                let mut expected = matrix.clone();
                lanes.apply(&mut matrix, &places, &kept, direction);
                deltas::apply(&mut expected, &places, &back, direction);
                assert_eq!(matrix, expected);
            }
        }
    }
}
