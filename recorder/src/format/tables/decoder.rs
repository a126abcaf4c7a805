//! From the series of a table back to its rows. It trusts none of them.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::grid::{Columns, Grid, ORDERS, corrected, toggle};
use super::step::Declaration;
use crate::bits::{self, ones};
use crate::format::error::{Error, Result, ensure};
use crate::format::limits::{self, Allowance};
use crate::format::series::{self, Series};
use crate::format::wire::Wire;

/// A table of a file, as the last step left it.
pub(crate) struct Decoder {
    pub declaration: Declaration,
    /// What its changes have taken of the file so far.
    pub file_bytes: u64,
    grid: Grid,
    columns: Columns<Series<u32>>,
    bytes: Series<u8>,
    orders: Vec<u8>,
    /// The position in its chunk of the next step that changes the table.
    next_step: Option<usize>,
    /// What the last step did. A row that came is not among those that changed.
    pub went: Vec<(u32, u32)>,
    pub came: Vec<u32>,
    pub changed: Vec<u32>,
    /// Only kept for their memory.
    lists: [Vec<u32>; 2],
}

/// Replaces `numbers` by `count` ascending ones.
fn read_gaps(series: &mut Series<u32>, count: u32, numbers: &mut Vec<u32>) -> Result {
    let mut next = 0;
    numbers.clear();
    numbers.extend(series.take(count as usize)?.iter().map(|&gap| {
        next += u64::from(gap) + 1;
        (next - 1) as u32
    }));
    ensure(next <= u32::MAX.into(), NO_ROW)
}

const NO_ROW: &str = "a step names a row that there is not";

impl Decoder {
    pub(super) fn new(declaration: Declaration) -> Self {
        let grid = Grid::new(declaration.description.width(), declaration.description.has_tails());
        Self {
            declaration,
            file_bytes: 0,
            columns: Columns::default(),
            grid,
            bytes: Series::default(),
            orders: Vec::new(),
            next_step: None,
            went: Vec::new(),
            came: Vec::new(),
            changed: Vec::new(),
            lists: Default::default(),
        }
    }

    /// All rows, in ascending order.
    pub fn rows(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.grid.keys).filter(|(_, key)| key.is_some()).map(|(row, _)| row)
    }

    /// These three are for a row that there is.
    pub fn key(&self, row: u32) -> u32 {
        self.grid.key(row).unwrap_or_default()
    }

    pub fn words(&self, row: u32) -> &[u32] {
        self.grid.row(row)
    }

    pub fn tail(&self, row: u32) -> &[u8] {
        self.grid.tails.get(row as usize).map_or(&[], |tail| tail)
    }

    /// Reads its series for a chunk whose step `first` is the first that it can have a part in.
    pub(super) fn start_chunk(
        &mut self,
        (wire, allowance): (&mut Wire<'_>, &mut Allowance),
        first: usize,
    ) -> Result {
        self.orders = wire.take(self.grid.lanes)?.into();
        ensure(self.orders.iter().all(|&it| usize::from(it) < ORDERS), "an order is unknown")?;
        self.columns = Columns::new(self.grid.lanes);
        self.columns.all().try_for_each(|series| series.read(wire, allowance))?;
        self.bytes.read(wire, allowance)?;
        self.next_step = self.step_from(0);
        ensure(self.next_step >= Some(first), "a table changes before it is declared")
    }

    /// Passes over its series for a chunk. Its rows are then of no use.
    pub(super) fn skip_chunk(&self, wire: &mut Wire<'_>, allowance: &mut Allowance) -> Result {
        wire.take(self.grid.lanes)?;
        let mut columns = Columns::<()>::new(self.grid.lanes);
        columns.all().try_for_each(|()| series::skip(wire, allowance, true))?;
        series::skip(wire, allowance, false)
    }

    pub(super) fn finish_chunk(&mut self) -> Result {
        let left = self.bytes.left() + self.columns.all().map(|it| it.left()).sum::<usize>();
        (self.columns, self.bytes) = Default::default();
        ensure(left == 0 && self.next_step.is_none(), "a series is too long")
    }

    fn step_from(&mut self, position: usize) -> Option<usize> {
        let steps = Some(&mut self.columns.steps).filter(|steps| steps.left() > 0)?;
        Some(position.saturating_add(steps.next().ok()? as usize))
    }

    pub(super) fn list_none(&mut self) {
        self.went.clear();
        self.came.clear();
        self.changed.clear();
    }

    pub(super) fn list_all(&mut self) {
        self.list_none();
        self.came = self.rows().collect();
    }

    /// Does the step at `position` in the chunk.
    pub(super) fn step(&mut self, position: usize, allowance: &mut Allowance) -> Result {
        self.list_none();
        if self.next_step != Some(position) {
            return Ok(());
        }
        self.next_step = self.step_from(position + 1);
        self.remove_rows()?;
        (0..self.columns.came_counts.next()?).try_for_each(|_| self.add_row())?;
        self.change_cells()?;
        let tails = self.columns.tail_counts.next()?;
        (0..tails).try_for_each(|_| self.edit_tail(allowance))?;
        if tails > 0 {
            self.changed.sort_unstable();
        }
        self.changed.dedup();
        if !self.came.is_empty() {
            let [came, _] = &mut self.lists;
            came.clone_from(&self.came);
            came.sort_unstable();
            self.changed.retain(|row| came.binary_search(row).is_err());
        }
        Ok(())
    }

    fn remove_rows(&mut self) -> Result {
        let [rows, _] = &mut self.lists;
        read_gaps(&mut self.columns.went, self.columns.went_counts.next()?, rows)?;
        for &row in &*rows {
            self.went.push((row, self.grid.key(row).ok_or(Error::Corrupt(NO_ROW))?));
            self.grid.remove(row);
        }
        Ok(())
    }

    fn add_row(&mut self) -> Result {
        let (grid, firsts) = (&mut self.grid, &mut self.columns.firsts);
        let left: usize = firsts.iter().map(Series::left).sum();
        ensure(grid.width <= left, "a series is too short")?;
        limits::KEYS.check((grid.keys.len() as u64 + 1) * grid.cells_per_row.max(1) as u64)?;
        let row = grid.add(corrected(grid.last_key, self.columns.keys.next()?));
        let start = row as usize * grid.stride();
        for cell in grid.words[start..][..grid.width].chunks_mut(grid.lanes.max(1)) {
            for ((word, last), firsts) in cell.iter_mut().zip(&mut grid.last_cell).zip(&mut *firsts)
            {
                *word = corrected(*last, firsts.next()?);
                *last = *word;
            }
        }
        self.came.push(row);
        Ok(())
    }

    fn change_cells(&mut self) -> Result {
        let (grid, columns, [listed, toggled]) =
            (&mut self.grid, &mut self.columns, &mut self.lists);
        let count = columns.cell_counts.next()?;
        read_gaps(&mut columns.cells, count / 2, listed)?;
        if count % 2 == 1 {
            toggle(&grid.changed_cells, listed, toggled);
        }
        core::mem::swap(&mut grid.changed_cells, if count % 2 == 1 { toggled } else { listed });
        let masks = columns.masks.take(grid.changed_cells.len())?;
        for (&cell, &flipped) in grid.changed_cells.iter().zip(masks) {
            let row = if grid.cells_per_row > 1 { cell / grid.cells_per_row as u32 } else { cell };
            ensure(grid.lanes > 0 && grid.key(row).is_some(), NO_ROW)?;
            let mask = &mut grid.masks[cell as usize];
            *mask ^= flipped;
            ensure(u64::from(*mask) <= bits::first(grid.lanes), "a mask has too many lanes")?;
            for lane in ones((*mask).into()) {
                let at = cell as usize * grid.lanes + lane;
                let (word, motion) = (&mut grid.words[at], &mut grid.motions[at]);
                let expected = motion.predict(*word)[usize::from(self.orders[lane]) % ORDERS];
                motion.follow(word, corrected(expected, columns.residuals[lane].next()?));
            }
            self.changed.push(row);
        }
        Ok(())
    }

    fn edit_tail(&mut self, allowance: &mut Allowance) -> Result {
        let (grid, edits) = (&mut self.grid, &mut self.columns.edits);
        let (row, source) = (edits.next()?, edits.next()?.checked_sub(1));
        let tail_of = |row: u32| {
            let tail = grid.key(row).and_then(|_| grid.tails.get(row as usize));
            tail.cloned().ok_or(Error::Corrupt(NO_ROW))
        };
        let old = tail_of(row)?;
        let new = if let Some(source) = source {
            let copy = tail_of(source)?;
            allowance.spend(copy.len())?;
            copy
        } else {
            let (mut old, mut new) = (Wire(&old), Vec::with_capacity(old.len()));
            for _ in 0..edits.next()? {
                new.extend_from_slice(old.take(edits.next()?)?);
                old.take(edits.next()?)?;
                let inserted = self.bytes.take(edits.next()? as usize)?;
                limits::TAIL.check(new.len() + inserted.len())?;
                new.extend_from_slice(inserted);
            }
            limits::TAIL.check(new.len() + old.0.len())?;
            new.extend_from_slice(old.0);
            Arc::new(new)
        };
        grid.tails[row as usize] = new;
        self.changed.push(row);
        Ok(())
    }
}
