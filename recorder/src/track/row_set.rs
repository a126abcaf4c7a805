use super::deltas::are_consecutive;
use super::matrix::Matrix;
use crate::bit_set::BitSet;
use crate::bits::{self, ones};
use crate::index::Row;

/// The rows that have changed since a file was last told.
pub(crate) struct RowSet {
    bits: BitSet<Row>,
    is_empty: bool,
}

impl RowSet {
    pub const fn new() -> Self {
        Self { bits: BitSet::new(), is_empty: true }
    }

    pub const fn is_empty(&self) -> bool {
        self.is_empty
    }

    #[inline]
    pub fn insert(&mut self, row: Row) {
        self.bits.insert(row);
        self.is_empty = false;
    }

    /// Inserts the rows of those of up to 64 cells that are in `mask`.
    pub(super) fn insert_cells(&mut self, matrix: &Matrix, cells: &[u32], mask: u64) {
        if matrix.cells_per_row() == 1 && mask == bits::first(cells.len()) && are_consecutive(cells)
        {
            self.bits.insert_run(Row(cells[0]), cells.len());
            self.is_empty = false;
        } else {
            ones(mask).for_each(|index| self.insert(matrix.row_of(cells[index])));
        }
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Row> {
        self.bits.iter()
    }

    /// Adds the rows of `other` to `watch`, which starts to watch if that has.
    pub fn merge(watch: &mut Option<Self>, other: Option<Self>) {
        match (watch, other) {
            (Some(own), Some(other)) => other.iter().for_each(|row| own.insert(row)),
            (watch @ None, other) => *watch = other,
            (Some(_), None) => {}
        }
    }

    pub fn shorten(&mut self, rows: usize) {
        self.bits.shorten(rows);
    }

    pub fn clear(&mut self) {
        self.bits.clear();
        self.is_empty = true;
    }
}
