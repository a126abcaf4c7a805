//! A second frame beside that of a matrix, for blending.

use alloc::vec::Vec;

use super::deltas::{self, BATCH_ROWS, with_width};
use super::matrix::Matrix;
use crate::bit_set::BitSet;
use crate::bits::{self, ones};
use crate::buffer::{Buffer, Room, lengthen, with_headroom};
use crate::cells::cell_width;
use crate::direction::Direction;
use crate::index::Place;
use crate::simd::vectorized;

/// The frame that a matrix has just come from, as the deltas that took it away from there.
///
/// Invariant: while it has a frame, that differs from the matrix only at the places in `changed`.
/// So it takes memory for what changes in one frame, and a blend can pass over all other rows.
pub(super) struct Neighbour {
    width: usize,
    frame: Option<u64>,
    changed: BitSet<Place>,
    cells: Vec<u32>,
    deltas: Vec<u32>,
    /// By cell, its position in `cells`. Right only where that agrees, so it never needs clearing.
    positions: Vec<u32>,
    /// The rows last asked for.
    rows: Vec<u32>,
}

impl Neighbour {
    pub const fn new(width: usize) -> Self {
        Self {
            width,
            frame: None,
            changed: BitSet::new(),
            cells: Vec::new(),
            deltas: Vec::new(),
            positions: Vec::new(),
            rows: Vec::new(),
        }
    }

    pub const fn frame(&self) -> Option<u64> {
        self.frame
    }

    pub const fn forget(&mut self) {
        self.frame = None;
    }

    /// Becomes the frame that `matrix` is at.
    pub fn start(&mut self, matrix: &Matrix, frame: u64) {
        self.frame = Some(frame);
        self.changed.clear();
        self.cells.clear();
        self.deltas.clear();
        lengthen(&mut self.positions, matrix.words().len() / cell_width(self.width).max(1), 0);
    }

    /// Notes the deltas that the matrix has been given.
    pub fn add(&mut self, cells: &[u32], deltas: &[u32], direction: Direction) {
        let mut positions = [0; BATCH_ROWS];
        self.cells.make_room(cells.len());
        for (position, &cell) in positions.iter_mut().zip(cells) {
            let known = &mut self.positions[cell as usize];
            if self.cells.get(*known as usize) != Some(&cell) {
                *known = self.cells.len() as u32;
                self.cells.push(cell);
            }
            *position = *known;
        }
        lengthen(&mut self.deltas, self.cells.len() * cell_width(self.width), 0);
        deltas::apply(&mut self.deltas, &positions[..cells.len()], deltas, direction);
    }

    /// Notes that the matrix may have changed at some places.
    #[inline]
    pub fn mark(&mut self, places: impl Iterator<Item = Place>) {
        places.for_each(|place| _ = self.changed.insert(place));
    }

    /// Like [`Self::mark`], for up to 64 places from `place` on.
    pub fn mark_run(&mut self, place: Place, len: usize) {
        self.changed.insert_run(place, len);
    }

    /// The mask of those of the `len` places from `place` on at which the matrix may differ.
    pub fn changed(&self, place: Place, len: usize) -> u64 {
        self.changed.mask(place, len)
    }

    pub fn changed_places(&self) -> impl Iterator<Item = Place> {
        self.changed.iter()
    }

    /// The `len` rows from `place` on.
    pub fn rows(&mut self, matrix: &Matrix, place: Place, len: usize) -> &[u32] {
        let (per_row, width) = (matrix.cells_per_row(), cell_width(self.width));
        self.rows.clear();
        self.rows
            .extend_from_slice(&matrix.words()[place.index() * self.width..][..len * self.width]);
        let changed = self.changed.mask(place, len);
        if per_row == 1
            && changed == bits::first(len)
            && let Some(first) = self.position_of_run(matrix, place, len)
        {
            let deltas = &self.deltas[first * width..];
            vectorized!(deltas::add(&mut self.rows, deltas, Direction::Backward));
            return &self.rows;
        }
        with_width!(width, {
            for index in ones(changed) {
                let first = matrix.row_at(Place::new(place.index() + index)).index() * per_row;
                let row = &mut self.rows[index * self.width..][..self.width];
                for (cell, words) in (first..).zip(row.chunks_exact_mut(width)) {
                    let position = self.positions[cell] as usize;
                    if self.cells.get(position) == Some(&(cell as u32)) {
                        let delta = &self.deltas[position * width..][..width];
                        deltas::add(words, delta, Direction::Backward);
                    }
                }
            }
        });
        &self.rows
    }

    /// The position in `cells` of the row at `place`, if those of the next places follow it there.
    /// They do where all rows move, as the log has them in the order of the scan.
    fn position_of_run(&self, matrix: &Matrix, place: Place, len: usize) -> Option<usize> {
        let rows = &mut [0; BATCH_ROWS][..len];
        matrix.rows_from(place.0, rows);
        let first = self.positions[*rows.first()? as usize] as usize;
        (self.cells.get(first..first + len) == Some(rows)).then_some(first)
    }

    /// Follows a matrix that has exchanged two places.
    pub fn swap(&mut self, a: Place, b: Place) {
        if self.frame.is_some() {
            self.changed.swap(a, b);
        }
    }

    /// Has room for a matrix of `rows` rows.
    pub fn fit(&mut self, rows: usize) {
        let cells = rows * self.width / cell_width(self.width).max(1);
        self.positions.hold(cells);
        self.rows.hold(rows.min(BATCH_ROWS) * self.width);
        self.changed.hold(rows);
    }

    /// Frees the room that no row needs.
    pub fn shrink(&mut self) {
        for buffer in [&mut self.cells, &mut self.deltas, &mut self.positions] {
            buffer.fit(Room::Least);
        }
    }

    /// Makes room for a frame in which `cells` cells change, of at most `most`.
    pub fn hold_changes(&mut self, cells: usize, most: usize) {
        if cells + BATCH_ROWS.min(most) > self.cells.capacity() {
            let cells = with_headroom(cells).min(most);
            self.cells.hold(cells + BATCH_ROWS.min(most));
            self.deltas.hold(self.cells.capacity() * cell_width(self.width));
        }
    }

    pub fn bytes(&self) -> usize {
        let words = [&self.cells, &self.deltas, &self.positions, &self.rows];
        self.changed.bytes() + words.into_iter().map(Buffer::bytes).sum::<usize>()
    }
}
