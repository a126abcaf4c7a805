//! The words of one frame.

use alloc::vec::Vec;

use super::deltas::{self, BATCH_ROWS};
use crate::buffer::{Buffer, lengthen};
use crate::direction::Direction;
use crate::index::{Place, Row};

/// A row keeps its number for life, because the log names it by that. Its *place* in memory can
/// change, so that scanning an ECS table reads the matrix in order however the table is shuffled.
///
/// Invariant: `places` and `rows` are the inverse of one another.
pub(crate) struct Matrix {
    width: usize,
    /// By place.
    words: Vec<u32>,
    /// The place of each row and the row at each place. Past their end, the two are the same.
    places: Vec<Place>,
    rows: Vec<Row>,
}

impl Matrix {
    pub(super) const fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), places: Vec::new(), rows: Vec::new() }
    }

    #[inline]
    pub fn place_of(&self, row: Row) -> Place {
        self.places.get(row.index()).copied().unwrap_or(Place(row.0))
    }

    #[inline]
    pub fn row_at(&self, place: Place) -> Row {
        self.rows.get(place.index()).copied().unwrap_or(Row(place.0))
    }

    /// Fills `rows` with the numbers of the rows from `place` on.
    pub(super) fn rows_from(&self, place: Place, rows: &mut [u32]) {
        rows.iter_mut().zip(place.0..).for_each(|(row, unmoved)| *row = unmoved);
        let moved = self.rows.get(place.index()..).unwrap_or_default();
        rows.iter_mut().zip(moved).for_each(|(row, moved)| *row = moved.0);
    }

    pub(super) const fn capacity(&self) -> usize {
        self.words.capacity()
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
    pub fn at(&self, place: Place) -> &[u32] {
        &self.words[place.index() * self.width..][..self.width]
    }

    #[inline]
    pub fn row(&self, row: Row) -> &[u32] {
        self.at(self.place_of(row))
    }

    #[inline]
    pub(super) fn row_mut(&mut self, row: Row) -> &mut [u32] {
        let start = self.place_of(row).index() * self.width;
        &mut self.words[start..][..self.width]
    }

    /// Applies the deltas of a batch.
    pub(super) fn apply(&mut self, rows: &[u32], deltas: &[u32], direction: Direction) {
        if self.places.is_empty() {
            return deltas::apply(&mut self.words, rows, deltas, direction);
        }
        let mut places = [0; BATCH_ROWS];
        places.iter_mut().zip(rows).for_each(|(place, &row)| *place = self.place_of(Row(row)).0);
        deltas::apply(&mut self.words, &places[..rows.len()], deltas, direction);
    }

    /// Exchanges the rows at two different places.
    pub(super) fn swap(&mut self, a: Place, b: Place) {
        let (known, needed) = (self.places.len(), a.max(b).index() + 1);
        lengthen(&mut self.places, needed, a);
        lengthen(&mut self.rows, needed, Row(0));
        for index in known..needed {
            (self.places[index], self.rows[index]) = (Place::new(index), Row::new(index));
        }
        self.rows.swap(a.index(), b.index());
        self.places.swap(self.rows[a.index()].index(), self.rows[b.index()].index());
        debug_assert!([a, b].iter().all(|&place| self.place_of(self.row_at(place)) == place));
        swap_places(&mut self.words, self.width, a, b);
    }

    pub(super) fn fit_places(&mut self, rows: usize) {
        self.places.hold(rows);
        self.places.shrink_to(rows);
        self.rows.hold(rows);
        self.rows.shrink_to(rows);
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

pub(super) fn swap_places(words: &mut [u32], width: usize, a: Place, b: Place) {
    let (before, from) = words.split_at_mut(a.max(b).index() * width);
    before[a.min(b).index() * width..][..width].swap_with_slice(&mut from[..width]);
}
