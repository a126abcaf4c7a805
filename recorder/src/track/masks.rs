//! The masks by which vectors pick some cells out of the words of up to 64 cells.

use core::hint::select_unpredictable;
use core::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::deltas::with_width;
use crate::bits::{self, ones};
use crate::cells::MOST_LANES;

/// The words by which a buffer must run past its end, for whole vectors.
pub(super) const OVERRUN: usize = 16;

/// By word, the bit of a mask that decides on it. A vector can start at any lane.
type Bits = [u32; MOST_LANES + OVERRUN];

/// By width.
static BITS: [Bits; MOST_LANES] = {
    let (mut table, mut at) = ([[0; _]; _], 0);
    while at < MOST_LANES * (MOST_LANES + OVERRUN) {
        let (width, word) = (at % MOST_LANES + 1, at / MOST_LANES);
        table[width - 1][word] = 1_u32.unbounded_shl((word / width) as u32);
        at += 1;
    }
    table
};

/// A walk through the words, one vector at a time.
pub(super) struct Masks<S> {
    simd: S,
    bits: &'static Bits,
    mask: u64,
    /// How far the mask moves on with each vector, and with one that ends in a further cell.
    shifts: [u32; 2],
    width: usize,
    /// The lane of the next word, and how far that turns with each vector.
    lane: usize,
    turn: usize,
    kept: usize,
}

impl<S: Simd> Masks<S> {
    #[inline(always)]
    pub fn of_cells(simd: S, cells: u64, width: usize) -> Self {
        let (whole, turn) =
            (S::u32s::LEN as u32 / width as u32, S::u32s::LEN as u32 % width as u32);
        let (bits, shifts) = (&BITS[width - 1], [whole, whole + 1]);
        Self { simd, bits, mask: cells, shifts, width, lane: 0, turn: turn as usize, kept: 0 }
    }

    /// The mask of the next vector, and where that goes if only the words in the masks are kept.
    #[inline(always)]
    pub fn next(&mut self) -> (S::mask32s, Range<usize>) {
        let (len, kept, [mut shift, further]) = (S::u32s::LEN, self.kept, self.shifts);
        let mut bits = load(self.simd, &self.bits[..len]);
        // Most widths divide a vector.
        if self.turn != 0 {
            bits = load(self.simd, &self.bits[self.lane % MOST_LANES..][..len]);
            let (lane, is_further) = (self.lane + self.turn, self.lane + self.turn >= self.width);
            self.lane = select_unpredictable(is_further, lane.wrapping_sub(self.width), lane);
            shift = select_unpredictable(is_further, further, shift);
        }
        let mask = (bits & self.mask as u32).simd_eq(bits);
        self.mask >>= shift;
        self.kept += mask.to_bitmask().count_ones() as usize;
        (mask, kept..kept + len)
    }
}

/// Whether going through all of up to 64 cells in vectors is quicker than picking these out.
#[inline(always)]
pub(super) const fn is_busy(cells: u64) -> bool {
    let count = cells.count_ones() as usize;
    count >= 4 && 4 * count >= bits::span(cells)
}

/// Moves some cells to the front of `words`, which has an [`OVERRUN`].
pub(super) fn keep_cells(level: Level, cells: u64, width: usize, words: &mut [u32]) {
    #[inline(always)]
    fn in_vectors<S: Simd>(simd: S, cells: u64, width: usize, words: &mut [u32]) {
        let (mut masks, len) = (Masks::of_cells(simd, cells, width), S::u32s::LEN);
        for start in (0..bits::span(cells) * width).step_by(len) {
            let (mask, kept) = masks.next();
            load(simd, &words[start..][..len]).compress(mask).store_slice(&mut words[kept]);
        }
    }
    if is_busy(cells) {
        return dispatch!(level, simd => in_vectors(simd, cells, width, words));
    }
    with_width!(width, {
        for (kept, cell) in ones(cells).enumerate() {
            words.copy_within(cell * width..(cell + 1) * width, kept * width);
        }
    });
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u32]) -> S::u32s {
    S::u32s::from_slice(simd, words)
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::{OVERRUN, keep_cells};
    use crate::bits::{first, ones};

    #[test]
    fn every_level_keeps_the_cells_of_a_mask_in_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, len) in (1..=32).flat_map(|width| [1, 9, 16, 63, 64].map(|it| (width, it))) {
            let words: Vec<_> = (0..(len * width + OVERRUN) as u32).collect();
            for cells in [rng.u64(..), rng.u64(..) & rng.u64(..) & rng.u64(..), u64::MAX] {
                let cells = cells & first(len);
                let kept = ones(cells).flat_map(|cell| &words[cell * width..][..width]);
                let kept: Vec<_> = kept.copied().collect();
                for level in crate::simd::levels() {
                    let mut words = words.clone();
                    keep_cells(level, cells, width, &mut words);
                    assert_eq!(words[..kept.len()], kept, "{level:?}");
                }
            }
        }
    }
}
