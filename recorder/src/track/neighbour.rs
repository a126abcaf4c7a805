//! A second frame beside that of a matrix, for blending.

use alloc::vec::Vec;

use super::matrix::{Matrix, swap_places};
use crate::bits::{self, MASK_LEN, runs};
use crate::buffer::{Buffer, lengthen};
use crate::index::Place;

/// A copy of a matrix as it was at some frame.
///
/// Invariant: while it has a frame, it differs from the matrix only at the places in `changed`. So
/// catching up costs what has changed, and a blend can pass over all other rows.
#[derive(Default)]
pub(super) struct Neighbour {
    frame: Option<u64>,
    words: Vec<u32>,
    /// A bit for each place.
    changed: Vec<u64>,
}

impl Neighbour {
    pub const fn frame(&self) -> Option<u64> {
        self.frame
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    pub const fn forget(&mut self) {
        self.frame = None;
    }

    /// Becomes a copy of `matrix`, which is at `frame`.
    pub fn catch_up(&mut self, matrix: &Matrix, width: usize, frame: u64) {
        if self.frame.replace(frame).is_none() {
            self.words.clear();
            self.words.extend_from_slice(matrix.words());
            self.changed.clear();
            return self.grow(matrix, width);
        }
        for (index, changed) in self.changed.iter_mut().enumerate() {
            for run in runs(core::mem::take(changed)) {
                let words =
                    (index * MASK_LEN + run.start) * width..(index * MASK_LEN + run.end) * width;
                self.words[words.clone()].copy_from_slice(&matrix.words()[words]);
            }
        }
    }

    /// Follows a matrix that has gained rows of zeros.
    pub fn grow(&mut self, matrix: &Matrix, width: usize) {
        if self.frame.is_some() {
            lengthen(&mut self.words, matrix.words().len(), 0);
            lengthen(&mut self.changed, matrix.words().len() / width.max(1) / MASK_LEN + 2, 0);
        }
    }

    /// Notes that the matrix may have changed at some places.
    #[inline]
    pub fn mark(&mut self, places: impl Iterator<Item = Place>) {
        // Neighbours share a word, which is better kept in a register.
        let (mut index, mut bits) = (0, 0);
        for place in places.map(Place::index) {
            if place / MASK_LEN != index {
                self.changed[index] |= core::mem::take(&mut bits);
                index = place / MASK_LEN;
            }
            bits |= 1 << (place % MASK_LEN);
        }
        self.changed[index] |= bits;
    }

    /// The mask of those of the `len` places from `place` on at which the matrix may differ.
    pub fn changed(&self, place: Place, len: usize) -> u64 {
        let [low, high] = [0, 1].map(|next| self.changed[place.index() / MASK_LEN + next]);
        ((u128::from(high) << MASK_LEN | u128::from(low)) >> (place.index() % MASK_LEN)) as u64
            & bits::first(len)
    }

    /// Follows a matrix that has exchanged two places.
    pub fn swap(&mut self, width: usize, a: Place, b: Place) {
        if self.frame.is_some() {
            swap_places(&mut self.words, width, a, b);
            if self.changed(a, 1) != self.changed(b, 1) {
                [a, b].into_iter().for_each(|it| {
                    self.changed[it.index() / MASK_LEN] ^= 1 << (it.index() % MASK_LEN)
                });
            }
        }
    }

    /// Has room for exactly `rows` rows.
    pub fn fit(&mut self, rows: usize, width: usize) {
        self.words.hold(rows * width);
        self.words.shrink_to(rows * width);
        self.changed.hold(if rows == 0 { 0 } else { rows / MASK_LEN + 2 });
    }

    pub fn bytes(&self) -> usize {
        self.words.bytes() + self.changed.bytes()
    }
}
