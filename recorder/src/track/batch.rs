//! Changed rows on their way from a matrix to a log.

use alloc::vec::Vec;

use super::deltas::{BATCH_ROWS, with_width};
use super::matrix::Matrix;
use crate::buffer::Buffer;
use crate::index::{Place, Row};

/// Some rows, and the delta of each.
pub(super) struct Batch {
    width: usize,
    len: usize,
    capacity: usize,
    rows: [u32; BATCH_ROWS],
    deltas: Vec<u32>,
}

impl Batch {
    pub const fn new(width: usize) -> Self {
        Self { width, len: 0, capacity: 0, rows: [0; BATCH_ROWS], deltas: Vec::new() }
    }

    pub fn grow(&mut self, rows: usize) {
        self.capacity = self.capacity.max(rows.min(BATCH_ROWS));
        self.deltas.hold(self.capacity * self.width);
        self.deltas.resize(self.capacity * self.width, 0);
    }

    /// The number of rows that still fit.
    pub const fn room(&self) -> usize {
        self.capacity - self.len
    }

    #[inline]
    pub fn push(&mut self, row: Row, delta: &[u32]) {
        self.deltas[self.len * delta.len()..][..delta.len()].copy_from_slice(delta);
        self.rows[self.len] = row.0;
        self.len += 1;
    }

    /// Room for the new words of the rows at `places`, filled from `matrix` if that is given.
    pub fn lend(&mut self, places: &[Place], matrix: Option<&Matrix>) -> &mut [u32] {
        let width = self.width;
        let new = &mut self.deltas[self.len * width..][..places.len() * width];
        match matrix.map(Matrix::words) {
            None => {}
            Some(old) if is_run(places) => {
                new.copy_from_slice(&old[places[0].index() * width..][..new.len()]);
            }
            Some(old) => with_width!(width, {
                for (place, new) in places.iter().zip(new.chunks_exact_mut(width)) {
                    new.copy_from_slice(&old[place.index() * width..][..width]);
                }
            }),
        }
        new
    }

    /// Moves what was written to [`Self::lend`] into `matrix`, and takes on the rows that changed.
    /// Returns their number.
    pub fn exchange(&mut self, places: &[Place], matrix: &mut Matrix) -> usize {
        let (width, words) = (self.width, matrix.words_mut());
        let new = &mut self.deltas[self.len * width..][..places.len() * width];
        let rows = &mut self.rows[self.len..][..places.len()];
        if is_run(places) {
            exchange(&mut words[places[0].index() * width..][..new.len()], new);
            matrix.rows_from(places[0], rows);
        } else {
            with_width!(width, {
                for (place, new) in places.iter().zip(new.chunks_exact_mut(width)) {
                    exchange(&mut words[place.index() * width..][..width], new);
                }
            });
            rows.iter_mut().zip(places).for_each(|(row, &place)| *row = matrix.row_at(place).0);
        }
        let changed = with_width!(width, { keep_changed(rows, new, width) });
        self.len += changed;
        changed
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows[..self.len]
    }

    pub fn deltas(&self) -> &[u32] {
        &self.deltas[..self.len * self.width]
    }

    pub const fn clear(&mut self) {
        self.len = 0;
    }

    pub fn bytes(&self) -> usize {
        self.deltas.bytes()
    }
}

fn is_run(places: &[Place]) -> bool {
    let steps = places.iter().zip(&places[1..]).map(|(a, b)| b.0.wrapping_sub(a.0));
    steps.fold(0, |uneven, step| uneven | (step ^ 1)) == 0
}

/// Moves the new words into `old`, and leaves their deltas in their place.
#[inline(always)]
fn exchange(old: &mut [u32], new: &mut [u32]) {
    for (old, new) in old.iter_mut().zip(new) {
        (*old, *new) = (*new, new.wrapping_sub(*old));
    }
}

/// Moves the rows whose deltas are not zero to the front, and returns their number.
#[inline(always)]
fn keep_changed(rows: &mut [u32], deltas: &mut [u32], width: usize) -> usize {
    let is_changed = |delta: &[u32]| delta.iter().fold(0, |bits, word| bits | word) != 0;
    let starts_changed = |delta: &&[u32]| delta[0] != 0 || is_changed(delta);
    let first_resting = deltas.chunks_exact(width).take_while(starts_changed).count();
    (first_resting..rows.len()).fold(first_resting, |kept, index| {
        let delta = index * width..(index + 1) * width;
        let is_kept = is_changed(&deltas[delta.clone()]);
        deltas.copy_within(delta, kept * width);
        rows[kept] = rows[index];
        kept + usize::from(is_kept)
    })
}
