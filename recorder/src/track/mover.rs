//! The way from a log back to its matrix.

use super::deltas::{self, BATCH_ROWS};
use super::lanes::Lanes;
use super::matrix::Matrix;
use super::neighbour::Neighbour;
use crate::direction::Direction;
use crate::index::{Place, Row};

/// Told of each row that a seek is about to change: where it is, and its words so far.
pub(crate) type Touched<'a> = &'a mut dyn FnMut(Row, Place, &[u32]);

/// A matrix during a seek, with those who want to know what changes in it.
pub(super) struct Mover<'a, 't> {
    pub matrix: &'a mut Matrix,
    pub neighbour: Option<&'a mut Neighbour>,
    pub touched: Option<Touched<'t>>,
    #[cfg(feature = "file")]
    pub watch: Option<&'a mut super::row_set::RowSet>,
}

impl<'a> Mover<'a, '_> {
    /// With nobody to tell.
    pub const fn new(matrix: &'a mut Matrix) -> Self {
        Self {
            matrix,
            neighbour: None,
            touched: None,
            #[cfg(feature = "file")]
            watch: None,
        }
    }

    /// Whether it matters that it is given only cells that change.
    pub const fn is_watched(&self) -> bool {
        #[cfg(feature = "file")]
        if self.watch.is_some() {
            return true;
        }
        self.neighbour.is_some() || self.touched.is_some()
    }

    /// Applies the deltas of up to 64 cells.
    pub fn apply(&mut self, cells: &[u32], deltas: &[u32], direction: Direction) {
        let room = &mut [0; BATCH_ROWS];
        let places = self.matrix.locate(cells, room);
        self.neighbour.iter_mut().for_each(|neighbour| neighbour.add(cells, deltas, direction));
        self.tell(cells, places);
        deltas::apply(self.matrix.words_mut(), places, deltas, direction);
    }

    /// Likewise for deltas that are [gathered](Lanes::gather). A neighbour would need whole cells.
    pub fn apply_lanes(
        &mut self,
        cells: &[u32],
        (lanes, deltas): (Lanes, &[u32]),
        direction: Direction,
    ) {
        debug_assert!(self.neighbour.is_none());
        let room = &mut [0; BATCH_ROWS];
        let places = self.matrix.locate(cells, room);
        self.tell(cells, places);
        lanes.apply(self.matrix.words_mut(), places, deltas, direction);
    }

    #[inline]
    fn tell(&mut self, cells: &[u32], places: &[u32]) {
        // The rule that gives the row of a cell also gives the place of a row from that of a cell.
        let place_of_row = |&place: &u32| Place(self.matrix.row_of(place).0);
        if let Some(neighbour) = &mut self.neighbour {
            if self.matrix.cells_per_row() == 1 && deltas::are_consecutive(places) {
                neighbour.mark_run(Place(places[0]), places.len());
            } else {
                neighbour.mark(places.iter().map(place_of_row));
            }
        }
        if let Some(touched) = &mut self.touched {
            for (&cell, place) in cells.iter().zip(places.iter().map(place_of_row)) {
                self.matrix.span().ask_one(place.index());
                touched(self.matrix.row_of(cell), place, self.matrix.at(place));
            }
        }
        #[cfg(feature = "file")]
        if let Some(watch) = &mut self.watch {
            watch.insert_cells(self.matrix, cells, crate::bits::first(cells.len()));
        }
    }
}
