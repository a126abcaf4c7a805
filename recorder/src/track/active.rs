//! Finding the cells and the lanes that have a word other than zero.

use fearless_simd::prelude::*;

use super::deltas::{BATCH_ROWS, with_width};
use crate::bits;
use crate::cells::MOST_LANES;

/// Eight cells take a whole number of bytes. Up to this width, those fit in a `u128`.
const NARROW: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Active {
    pub cells: u64,
    pub lanes: u32,
}

/// A bit for each word, the lowest for the first. There is room to read a `u128` anywhere.
struct WordMask {
    bytes: [u8; BATCH_ROWS * MOST_LANES / 8 + 16],
}

impl WordMask {
    #[inline(always)]
    fn read(&self, byte: usize) -> u128 {
        self.bytes[byte..].first_chunk().map_or(0, |bytes| u128::from_le_bytes(*bytes))
    }
}

impl Active {
    /// Looks at the first `cells` cells of `words`, which has an overrun.
    #[inline(always)]
    pub fn find<S: Simd>(simd: S, words: &[u32], width: usize, cells: usize) -> Self {
        let (mut mask, len) = (WordMask { bytes: [0; _] }, cells * width);
        let vectors = words[..len.next_multiple_of(16)].as_chunks().0;
        for (words, pair) in vectors.iter().zip(mask.bytes.as_chunks_mut().0) {
            let zeros = fearless_simd::u32x16::load_array_ref(simd, words).simd_eq(0);
            *pair = (!zeros.to_bitmask() as u16).to_le_bytes();
        }
        mask.bytes[len / 8] &= bits::first(len % 8) as u8;
        mask.bytes[len / 8 + 1] = 0;
        Self::of_words(&mask, width, cells)
    }

    fn of_words(mask: &WordMask, width: usize, cells: usize) -> Self {
        let mut active = Self { cells: 0, lanes: 0 };
        if width > NARROW {
            for (cell, first) in (0..cells * width).step_by(width).enumerate() {
                let lanes = (mask.read(first / 8) >> (first % 8)) as u64 & bits::first(width);
                active.cells |= u64::from(lanes != 0) << cell;
                active.lanes |= lanes as u32;
            }
            return active;
        }
        with_width!(width, {
            let (lowest, mut any) = (groups(1, width), 0);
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

/// The bit at the first word of each of eight cells.
#[inline(always)]
const fn gather(bits: u128, width: usize) -> u8 {
    let bits = bits & groups(1, width);
    let bits = (bits | bits >> (width - 1)) & groups(2, width);
    let bits = (bits | bits >> (2 * (width - 1))) & groups(4, width);
    (bits | bits >> (4 * (width - 1))) as u8
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::Active;
    use crate::bits::{first, ones};
    use crate::track::masks::OVERRUN;

    #[test]
    fn every_level_finds_the_cells_that_are_not_zero() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, cells) in (1..=32).flat_map(|width| [1, 9, 16, 63, 64].map(|it| (width, it))) {
            let mut words = alloc::vec![0; cells * width];
            let mut active = Active { cells: rng.u64(..) & first(cells) | 1, lanes: 0 };
            for cell in ones(active.cells) {
                let lane = rng.usize(..width) / 2 * 2;
                words[cell * width + lane] = 1 << rng.u32(..32);
                active.lanes |= 1 << lane;
            }
            words.resize(words.len() + OVERRUN, 7);
            for level in crate::simd::levels() {
                let found = dispatch!(level, simd => Active::find(simd, &words, width, cells));
                assert_eq!(found, active, "{level:?}");
            }
        }
    }
}
