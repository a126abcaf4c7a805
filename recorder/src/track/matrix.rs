//! The words of one frame.

use alloc::vec::Vec;

use super::deltas::{self, BATCH_ROWS, with_width};
use crate::buffer::{Buffer, Room, lengthen};
use crate::cells::cell_width;
use crate::index::{Place, Row};
use crate::prefetch::{self, Span};

/// A row keeps its number for life, because the log names it by that. Its *place* in memory can
/// change, so that scanning an ECS table reads the matrix in order however the table is shuffled.
///
/// Invariant: `places` and `rows` are the inverse of one another.
#[derive(Clone)]
pub(crate) struct Matrix {
    width: usize,
    /// The cells of a row. A log numbers them in the order of their rows.
    cells: usize,
    /// By place.
    words: Vec<u32>,
    /// The place of each row and the row at each place. Past their end, the two are the same.
    places: Vec<Place>,
    rows: Vec<Row>,
}

impl Matrix {
    pub(super) const fn new(width: usize) -> Self {
        let cells = if width == 0 { 1 } else { width / cell_width(width) };
        Self { width, cells, words: Vec::new(), places: Vec::new(), rows: Vec::new() }
    }

    /// A copy in which each row is at the place with its own number.
    pub(super) fn in_row_order(&self) -> Self {
        let mut copy = Self::new(0);
        copy.copy_in_row_order(self);
        copy
    }

    /// Becomes such a copy of `source`, in the memory that it has.
    pub(super) fn copy_in_row_order(&mut self, source: &Self) {
        let (width, mut words) = (source.width, core::mem::take(&mut self.words));
        words.clone_from(&source.words);
        with_width!(width, {
            for (row, &place) in words.chunks_exact_mut(width.max(1)).zip(&source.places) {
                row.copy_from_slice(&source.words[place.index() * width..][..width]);
            }
        });
        *self = Self { words, ..Self::new(width) };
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
    pub(super) fn rows_from(&self, place: u32, rows: &mut [u32]) {
        let moved = self.rows.get(place as usize..).unwrap_or_default();
        if moved.len() < rows.len() {
            rows.iter_mut().zip(place..).for_each(|(row, unmoved)| *row = unmoved);
        }
        rows.iter_mut().zip(moved).for_each(|(row, moved)| *row = moved.0);
    }

    /// Fills `rows` with the numbers of the rows at `places`.
    pub(super) fn rows_at(&self, places: &[u32], rows: &mut [u32]) {
        rows.iter_mut().zip(places).for_each(|(row, &place)| *row = self.row_at(Place(place)).0);
    }

    #[inline]
    pub(super) const fn cells_per_row(&self) -> usize {
        self.cells
    }

    #[inline]
    pub(super) const fn row_of(&self, cell: u32) -> Row {
        Row(if self.cells == 1 { cell } else { cell / self.cells as u32 })
    }

    /// Where up to 64 cells are, counted in cells.
    #[inline]
    pub(super) fn locate<'a>(
        &self,
        cells: &'a [u32],
        room: &'a mut [u32; BATCH_ROWS],
    ) -> &'a [u32] {
        let (places, per_row) = (room.iter_mut().zip(cells), self.cells as u32);
        if self.places.is_empty() {
            return cells;
        } else if per_row == 1 {
            places.for_each(|(place, &cell)| *place = self.place_of(Row(cell)).0);
        } else {
            for (place, &cell) in places {
                *place = self.place_of(self.row_of(cell)).0 * per_row + cell % per_row;
            }
        }
        &room[..cells.len()]
    }

    /// Copies up to 64 cells to `words`, one after another.
    pub(super) fn gather(&self, cells: &[u32], words: &mut [u32]) {
        deltas::gather(&self.words, self.locate(cells, &mut [0; BATCH_ROWS]), words);
    }

    pub(super) const fn capacity(&self) -> usize {
        self.words.capacity()
    }

    pub(super) fn cell_capacity(&self) -> usize {
        self.words.capacity() / self.width.max(1) * self.cells
    }

    /// Makes sure that there are `cells` cells. New ones are zero.
    pub(super) fn grow(&mut self, cells: usize) {
        let len = self.words.len().max(cells * cell_width(self.width));
        self.words.hold(len);
        self.words.resize(len, 0);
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
        self.rows(place, 1)
    }

    /// The words of the `len` rows from `place` on.
    #[inline]
    pub fn rows(&self, place: Place, len: usize) -> &[u32] {
        &self.words[place.index() * self.width..][..len * self.width]
    }

    #[inline]
    pub fn row(&self, row: Row) -> &[u32] {
        self.at(self.place_of(row))
    }

    /// Its rows, by place.
    #[inline]
    pub fn span(&self) -> Span {
        Span::new(&self.words, self.width)
    }

    /// Asks for the numbers of the `len` rows from `place` on, if those have moved.
    #[inline]
    pub fn prefetch_numbers(&self, place: Place, len: usize) {
        if place.index() < self.rows.len() {
            Span::new(&self.rows, 1).ask(place.index(), len);
        }
    }

    /// Asks for what moving `row` to `place` needs: first what leads to the rest, and then that.
    #[inline]
    pub fn prefetch_move(&self, row: Row, place: Place, is_first: bool) {
        if is_first {
            prefetch::item(self.places.get(row.index()));
            prefetch::item(self.rows.get(place.index()));
        } else if let from = self.place_of(row)
            && from != place
        {
            prefetch::item(self.places.get(self.row_at(place).index()));
            prefetch::item(self.rows.get(from.index()));
            [from, place].iter().for_each(|it| self.span().ask_one(it.index()));
        }
    }

    /// The number of places among which rows can move without an allocation.
    pub fn movable_places(&self) -> usize {
        self.places.capacity().min(self.rows.capacity())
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
        let width = self.width;
        let (before, from) = self.words.split_at_mut(a.max(b).index() * width);
        with_width!(width, {
            before[a.min(b).index() * width..][..width].swap_with_slice(&mut from[..width]);
        });
    }

    pub(super) fn fit_places(&mut self, room: Room) {
        self.places.fit(room);
        self.rows.fit(room);
    }

    /// Keeps the first `rows` rows, each of which is at the place with its own number.
    pub(super) fn shorten(&mut self, rows: usize) {
        debug_assert!((0..rows).all(|it| self.row_at(Place::new(it)).index() == it));
        self.words.truncate(rows * self.width);
        self.places.clear();
        self.rows.clear();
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
