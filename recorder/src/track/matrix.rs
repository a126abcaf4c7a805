//! The words of one frame.

use alloc::vec::Vec;

use super::batch::{self, BATCH_ROWS};
use crate::Direction;
use crate::buffer::{Buffer, lengthen};

/// A row keeps its number for life, because the log names it by that. Its *place* in memory can
/// change, so that scanning an ECS table reads the matrix in order however the table is shuffled.
pub(crate) struct Matrix {
    width: usize,
    /// By place.
    words: Vec<u32>,
    /// The place of each row and the row at each place. Past their end, the two are the same.
    places: Vec<u32>,
    rows: Vec<u32>,
}

impl Matrix {
    pub(super) const fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), places: Vec::new(), rows: Vec::new() }
    }

    #[inline]
    pub fn place_of(&self, row: u32) -> u32 {
        self.places.get(row as usize).copied().unwrap_or(row)
    }

    #[inline]
    pub fn row_at(&self, place: u32) -> u32 {
        self.rows.get(place as usize).copied().unwrap_or(place)
    }

    pub(super) fn turn_into_rows(&self, places: &mut [u32]) {
        if !self.rows.is_empty() {
            places.iter_mut().for_each(|place| *place = self.row_at(*place));
        }
    }

    /// All words, by place.
    #[inline]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    #[inline]
    pub(super) fn words_mut(&mut self) -> &mut Vec<u32> {
        &mut self.words
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[u32] {
        &self.words[self.place_of(row) as usize * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn row_mut(&mut self, row: u32) -> &mut [u32] {
        let start = self.place_of(row) as usize * self.width;
        &mut self.words[start..][..self.width]
    }

    /// Applies the deltas of a batch.
    pub(super) fn apply(&mut self, rows: &[u32], deltas: &[u32], direction: Direction) {
        if self.places.is_empty() {
            return batch::apply(&mut self.words, rows, deltas, direction);
        }
        let mut places = [0; BATCH_ROWS];
        places.iter_mut().zip(rows).for_each(|(place, &row)| *place = self.place_of(row));
        batch::apply(&mut self.words, &places[..rows.len()], deltas, direction);
    }

    /// Exchanges the rows at two different places.
    pub(super) fn swap(&mut self, a: u32, b: u32) {
        let (known, needed) = (self.places.len(), a.max(b) as usize + 1);
        for list in [&mut self.places, &mut self.rows] {
            lengthen(list, needed, 0);
            (known..needed).for_each(|index| list[index] = index as u32);
        }
        self.rows.swap(a as usize, b as usize);
        self.places[self.rows[a as usize] as usize] = a;
        self.places[self.rows[b as usize] as usize] = b;
        swap_places(&mut self.words, self.width, a, b);
    }

    pub(super) fn hold_places(&mut self) {
        let rows = self.words.capacity() / self.width.max(1);
        self.places.hold(rows);
        self.rows.hold(rows);
    }

    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.places.clear();
        self.rows.clear();
    }

    pub(super) fn bytes(&self) -> usize {
        self.words.bytes() + self.places.bytes() + self.rows.bytes()
    }
}

pub(super) fn swap_places(words: &mut [u32], width: usize, a: u32, b: u32) {
    let (before, from) = words.split_at_mut(a.max(b) as usize * width);
    before[a.min(b) as usize * width..][..width].swap_with_slice(&mut from[..width]);
}
