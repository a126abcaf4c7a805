//! A bit for each word of up to 64 cells, so that vectors can pass over the cells that rest.

use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::deltas::{BATCH_ROWS, with_width};
use crate::bits;
use crate::cells::MOST_LANES;

/// The words by which a buffer must run past its end, for whole vectors.
pub(super) const OVERRUN: usize = 16;

/// Eight cells take a whole number of bytes. Up to this width, those fit in a `u128`.
const NARROW: usize = 16;

pub(super) struct WordMask {
    width: usize,
    cells: usize,
    /// The lowest bit is for the first word. There is room to read a `u128` anywhere.
    bytes: [u8; BATCH_ROWS * MOST_LANES / 8 + 16],
}

/// The cells and the lanes that have a word other than zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Active {
    pub cells: u64,
    pub lanes: u32,
}

/// One vector of the words.
pub(super) struct Vector<S: Simd> {
    pub words: Range<usize>,
    pub mask: S::mask32s,
    /// Where it goes, if only the words in the mask are kept.
    pub kept: Range<usize>,
}

impl WordMask {
    /// The words of the cells in `mask`, which is not empty.
    pub fn of_cells(mask: u64, width: usize) -> Self {
        let mut words = Self::empty(width, bits::span(mask));
        if width > NARROW {
            bits::ones(mask).for_each(|cell| words.add(cell * width, bits::first(width)));
            return words;
        }
        with_width!(width, {
            for (eight, cells) in mask.to_le_bytes().into_iter().enumerate() {
                let spread = spread(cells, width).wrapping_mul(bits::first(width).into());
                words.bytes[eight * width..][..16].copy_from_slice(&spread.to_le_bytes());
            }
        });
        words
    }

    const fn empty(width: usize, cells: usize) -> Self {
        Self { width, cells, bytes: [0; _] }
    }

    #[inline(always)]
    fn read(&self, byte: usize) -> u128 {
        self.bytes[byte..].first_chunk().map_or(0, |bytes| u128::from_le_bytes(*bytes))
    }

    fn add(&mut self, first: usize, bits: u64) {
        let sum = self.read(first / 8) | u128::from(bits) << (first % 8);
        self.bytes[first / 8..][..16].copy_from_slice(&sum.to_le_bytes());
    }

    /// Calls `action` for each vector, up to that of the last cell.
    #[inline(always)]
    pub fn each_vector<S: Simd>(&self, simd: S, mut action: impl FnMut(Vector<S>)) {
        let (len, mut kept) = (S::u32s::LEN, 0);
        let pairs = self.bytes.as_chunks().0;
        for start in (0..self.cells * self.width).step_by(len) {
            let pair = u16::from_le_bytes(pairs[start / 16]);
            let bits = u64::from(pair) >> (start % 16) & bits::first(len);
            let mask = S::mask32s::from_bitmask(simd, bits);
            action(Vector { words: start..start + len, mask, kept: kept..kept + len });
            kept += bits.count_ones() as usize;
        }
    }

    /// Moves the words in the mask to the front.
    pub fn keep(&self, level: Level, words: &mut [u32]) {
        dispatch!(level, simd => self.each_vector(simd, #[inline(always)] |it| {
            load(simd, &words[it.words]).compress(it.mask).store_slice(&mut words[it.kept]);
        }));
    }
}

impl Active {
    /// Looks at the first `cells` cells of `words`, which has an [`OVERRUN`].
    pub fn find(level: Level, words: &[u32], width: usize, cells: usize) -> Self {
        let (mut mask, len) = (WordMask::empty(width, cells), cells * width);
        let vectors = words[..len.next_multiple_of(16)].as_chunks().0;
        dispatch!(level, simd => {
            for (words, pair) in vectors.iter().zip(mask.bytes.as_chunks_mut().0) {
                let zeros = fearless_simd::u32x16::load_array_ref(simd, words).simd_eq(0);
                *pair = (!zeros.to_bitmask() as u16).to_le_bytes();
            }
        });
        mask.bytes[len / 8] &= bits::first(len % 8) as u8;
        mask.bytes[len / 8 + 1] = 0;

        let mut active = Self { cells: 0, lanes: 0 };
        if width > NARROW {
            for (cell, first) in (0..len).step_by(width).enumerate() {
                let lanes = (mask.read(first / 8) >> (first % 8)) as u64 & bits::first(width);
                active.cells |= u64::from(lanes != 0) << cell;
                active.lanes |= lanes as u32;
            }
            return active;
        }
        with_width!(width, {
            let (lowest, mut any) = (spread(u8::MAX, width), 0);
            let (highest, all) = (lowest << (width - 1), u128::MAX >> (128 - 8 * width));
            for eight in 0..cells.div_ceil(8) {
                let bits = mask.read(eight * width) & all;
                // Any bit of a cell carries into its highest.
                let carried = ((bits & !highest) + (all & !highest)) | bits;
                active.cells |= u64::from(gather(carried >> (width - 1), width)) << (8 * eight);
                any |= bits;
            }
            let folded = [4, 2, 1].iter().fold(any, |any, cells| any | any >> (cells * width));
            active.lanes = folded as u32 & bits::first(width) as u32;
        });
        active
    }
}

/// The bits of eight cells in groups of `cells`, each group at the first word of its first cell.
#[inline(always)]
const fn groups(cells: usize, width: usize) -> u128 {
    let (mut mask, mut first) = (0, 0);
    while first < 8 {
        mask |= (bits::first(cells) as u128) << (first * width);
        first += cells;
    }
    mask
}

/// Moves the bit of each of eight cells to that of its first word.
#[inline(always)]
const fn spread(cells: u8, width: usize) -> u128 {
    let bits = cells as u128;
    let bits = (bits | bits << (4 * (width - 1))) & groups(4, width);
    let bits = (bits | bits << (2 * (width - 1))) & groups(2, width);
    (bits | bits << (width - 1)) & groups(1, width)
}

/// Undoes [`spread`], and ignores the other bits.
#[inline(always)]
const fn gather(bits: u128, width: usize) -> u8 {
    let bits = bits & groups(1, width);
    let bits = (bits | bits >> (width - 1)) & groups(2, width);
    let bits = (bits | bits >> (2 * (width - 1))) & groups(4, width);
    (bits | bits >> (4 * (width - 1))) as u8
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u32]) -> S::u32s {
    S::u32s::from_slice(simd, words)
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::{Active, OVERRUN, WordMask};
    use crate::bits::{first, ones};

    #[test]
    fn every_level_finds_and_keeps_the_cells_that_are_not_zero() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, cells) in (1..=32).flat_map(|width| [1, 9, 16, 63, 64].map(|it| (width, it))) {
            let mut words = alloc::vec![0; cells * width];
            let mut active = Active { cells: rng.u64(..) & first(cells) | 1, lanes: 0 };
            for cell in ones(active.cells) {
                let lane = rng.usize(..width) / 2 * 2;
                words[cell * width + lane] = 1 << rng.u32(..32);
                active.lanes |= 1 << lane;
            }
            let kept = ones(active.cells).flat_map(|cell| &words[cell * width..][..width]);
            let kept: Vec<_> = kept.copied().collect();
            words.resize(words.len() + OVERRUN, 7);
            for level in crate::simd::levels() {
                assert_eq!(Active::find(level, &words, width, cells), active, "{level:?}");
                let mut words = words.clone();
                WordMask::of_cells(active.cells, width).keep(level, &mut words);
                assert_eq!(words[..kept.len()], kept, "{level:?}");
            }
        }
    }
}
