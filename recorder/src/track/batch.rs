//! Changed cells on their way from a matrix to a log.

use alloc::vec::Vec;

use super::active::Active;
use super::deltas::{self, BATCH_ROWS, are_consecutive, with_width};
use super::lanes::{self, Lanes};
use super::masks::{OVERRUN, keep_cells};
use super::matrix::Matrix;
use crate::bits;
use crate::buffer::Buffer;
use crate::simd::{level, vectorized};

/// Some cells, and the delta of each.
pub(super) struct Batch {
    width: usize,
    len: usize,
    capacity: usize,
    cells: [u32; BATCH_ROWS + OVERRUN],
    deltas: Vec<u32>,
    /// The lanes in which a delta is not zero, if those are known.
    lanes: Option<u32>,
}

impl Batch {
    pub const fn new(width: usize) -> Self {
        Self { width, len: 0, capacity: 0, cells: [0; _], deltas: Vec::new(), lanes: Some(0) }
    }

    pub fn grow(&mut self, cells: usize) {
        self.capacity = self.capacity.max(cells.min(BATCH_ROWS));
        self.deltas.hold(self.capacity * self.width + OVERRUN);
        self.deltas.resize(self.capacity * self.width + OVERRUN, 0);
    }

    /// The number of cells that still fit.
    pub const fn room(&self) -> usize {
        self.capacity - self.len
    }

    /// Moves `new` into `old`, and takes on the cell if that changes it. Tells whether it did.
    #[inline]
    pub fn set<const WIDTH: usize>(
        &mut self,
        cell: u32,
        old: &mut [u32; WIDTH],
        new: [u32; WIDTH],
    ) -> bool {
        debug_assert_eq!(WIDTH, self.width);
        let delta: [u32; WIDTH] = core::array::from_fn(|lane| new[lane].wrapping_sub(old[lane]));
        let changes = is_changed(&delta);
        if changes {
            *old = new;
            self.deltas[self.len * WIDTH..][..WIDTH].copy_from_slice(&delta);
            self.cells[self.len] = cell;
            (self.len, self.lanes) = (self.len + 1, None);
        }
        changes
    }

    /// Room for the new words of the cells at `places`, filled from `matrix` if that is given.
    pub fn lend(&mut self, places: &[u32], matrix: Option<&Matrix>) -> &mut [u32] {
        let new = &mut self.deltas[self.len * self.width..][..places.len() * self.width];
        matrix.into_iter().for_each(|matrix| deltas::gather(matrix.words(), places, new));
        new
    }

    /// Moves what was written to [`Self::lend`] into `matrix`, and returns the mask of the cells that
    /// changed. They are not yet part of the batch.
    pub fn exchange(&mut self, places: &[u32], matrix: &mut Matrix) -> u64 {
        let (width, words) = (self.width, matrix.words_mut());
        let rest = &mut self.deltas[self.len * width..];
        let new = &mut rest[..places.len() * width];
        let cells = &mut self.cells[self.len..][..places.len()];
        let has_zero = if are_consecutive(places) {
            let old = &mut words[places[0] as usize * width..][..new.len()];
            let has_zero = vectorized!(exchange(old, new));
            matrix.rows_from(places[0], cells);
            has_zero
        } else {
            with_width!(width, {
                for (&place, new) in places.iter().zip(new.chunks_exact_mut(width)) {
                    exchange(&mut words[place as usize * width..][..width], new);
                }
            });
            matrix.rows_at(places, cells);
            true
        };
        let active = match has_zero {
            true => vectorized!(simd => Active::find(simd, rest, width, places.len())),
            false => Active { cells: bits::first(places.len()), lanes: lanes::all(width) },
        };
        self.lanes = self.lanes.map(|lanes| lanes | active.lanes);
        active.cells
    }

    /// The `len` cells of the last exchange and their deltas, whether they changed or not.
    pub fn exchanged(&self, len: usize) -> (&[u32], &[u32]) {
        (&self.cells[self.len..][..len], &self.deltas[self.len * self.width..][..len * self.width])
    }

    /// Takes on the cells of the last exchange that `changed`.
    pub fn keep(&mut self, changed: u64) {
        let len = changed.count_ones() as usize;
        if changed != bits::first(len) {
            let (level, width) = (level(), self.width);
            keep_cells(level, changed, 1, &mut self.cells[self.len..]);
            keep_cells(level, changed, width, &mut self.deltas[self.len * width..]);
        }
        self.len += len;
    }

    /// Its cells, with at least the lanes that changed.
    pub fn active_lanes(&self) -> Lanes {
        let known = self.lanes.map(|mask| Lanes { width: self.width, mask, cells: self.len });
        known.unwrap_or_else(
            || vectorized!(simd => Lanes::active(simd, &self.deltas, self.width, self.len)),
        )
    }

    pub fn cells(&self) -> &[u32] {
        &self.cells[..self.len]
    }

    pub fn deltas(&self) -> &[u32] {
        &self.deltas[..self.len * self.width]
    }

    pub const fn clear(&mut self) {
        (self.len, self.lanes) = (0, Some(0));
    }

    pub fn bytes(&self) -> usize {
        self.deltas.bytes()
    }
}

/// Moves the new words into `old`, and leaves their deltas in their place. Tells whether one is zero.
#[inline(always)]
fn exchange(old: &mut [u32], new: &mut [u32]) -> bool {
    let mut least = u32::MAX;
    for (old, new) in old.iter_mut().zip(new) {
        (*old, *new) = (*new, new.wrapping_sub(*old));
        least = least.min(*new);
    }
    least == 0
}

#[inline(always)]
fn is_changed(delta: &[u32]) -> bool {
    delta.iter().fold(0, |bits, word| bits | word) != 0
}
