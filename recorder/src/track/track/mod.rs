//! A matrix, with the log that can take it to any frame.

mod moving;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::batch::Batch;
use super::delayed::Delayed;
use super::deltas::{self, BATCH_ROWS};
use super::log::{Log, Whereabouts};
use super::matrix::Matrix;
use super::neighbour::Neighbour;
use super::reading::{Reading, RowHistory};
use super::ring::Ring;
#[cfg(feature = "file")]
use super::row_set::RowSet;
use crate::branch::BranchEdit;
use crate::buffer::{Buffer, Room, lengthen};
use crate::cells::{SMALL_CELL, cell_width, row_width};
use crate::index::{Place, Row};
use crate::memory::Footprint;
use crate::retention::Retention;
use crate::settled::Settled;

/// ```text
///  first              at              newest
///    |---- records ----|---- records ----|
///                    matrix
/// ```
///
/// Invariant: the log has the way from `at` to every frame that is kept. So a new frame, a
/// truncation and an eviction each start by moving the matrix to a frame that stays.
pub(crate) struct Track {
    width: usize,
    /// The matrix at frame `at`.
    matrix: Matrix,
    at: u64,
    /// The newest frame, once there is one.
    newest: Option<u64>,
    /// In words of the matrix.
    settled: Settled,
    /// Only a track that blends has one.
    neighbour: Option<Box<Neighbour>>,
    batch: Batch,
    /// Room for the new words of rows that are more than one cell.
    wide_rows: Vec<u32>,
    /// The cells that have changed in the frame being recorded.
    changed_cells: usize,
    log: Box<dyn Log>,
    /// Only a track that [follows](Self::follow) another can have any.
    whereabouts: Option<Box<dyn Whereabouts>>,
    retention: Retention,
    /// Whether `log` is the kind that `retention` calls for.
    configured: bool,
    /// While there is one, it gets each row that a seek or a new frame changes.
    #[cfg(feature = "file")]
    pub watch: Option<RowSet>,
}

impl Track {
    pub fn new(width: usize) -> Self {
        debug_assert_eq!(width, row_width(width));
        Self {
            width,
            matrix: Matrix::new(width),
            at: 0,
            newest: None,
            settled: Settled::default(),
            neighbour: None,
            batch: Batch::new(cell_width(width)),
            wide_rows: Vec::new(),
            changed_cells: 0,
            log: Box::new(Delayed::new(cell_width(width), None)),
            whereabouts: None,
            retention: Retention::default(),
            configured: true,
            #[cfg(feature = "file")]
            watch: None,
        }
    }

    /// A track that can [`straddle`](Self::straddle).
    pub fn blending(width: usize) -> Self {
        Self { neighbour: Some(Box::new(Neighbour::new(width))), ..Self::new(width) }
    }

    /// Picks the kind of log. A history that has begun keeps its kind until it is cleared.
    pub fn configure(&mut self, retention: Retention) {
        self.configured &= self.retention == retention;
        self.retention = retention;
        if retention != Retention::default() {
            self.log.end_delay(&self.matrix);
        }
        if self.configured || self.newest.is_some() {
            return;
        }
        let width = cell_width(self.width);
        self.log = match retention.window {
            Some(frames) if retention.is_ring() => Box::new(Ring::new(width, frames)),
            _ => Box::new(Delayed::new(width, retention.budget)),
        };
        self.fit(Room::For(0));
        self.configured = true;
    }

    pub fn is_at_newest(&self) -> bool {
        self.newest == Some(self.at)
    }

    /// The frame that the matrix is at.
    #[cfg(feature = "file")]
    pub const fn frame(&self) -> u64 {
        self.at
    }

    pub const fn newest(&self) -> Option<u64> {
        self.newest
    }

    /// Makes sure that there are `rows` rows. New ones have been zero in every frame.
    #[inline]
    pub fn grow(&mut self, rows: usize) {
        if rows * self.width > self.matrix.words().len() {
            let capacity = self.matrix.capacity();
            lengthen(self.matrix.words_mut(), rows * self.width, 0);
            if capacity != self.matrix.capacity() {
                self.fit(Room::For(0));
            }
        }
    }

    /// Gives the matrix room, where [`Room::For`] counts rows.
    pub fn fit(&mut self, room: Room) {
        let room = if let Room::For(rows) = room { Room::For(rows * self.width) } else { room };
        self.matrix.words_mut().fit(room);
        if let Room::Least = room {
            self.matrix.fit_places(room);
            self.neighbour.iter_mut().for_each(|neighbour| neighbour.shrink());
        }
        let (rows, per_row) = (self.row_capacity(), self.matrix.cells_per_row());
        self.batch.grow(self.matrix.cell_capacity());
        self.log.grow(self.matrix.cell_capacity());
        self.neighbour.iter_mut().for_each(|neighbour| neighbour.fit(rows));
        self.hold_changes(0);
        if per_row > 1 {
            self.wide_rows.hold(rows.min(self.rows_per_change()) * self.width);
        }
    }

    /// Keeps the last `frames` frames unpacked, for a rollback. A frame has just been recorded.
    pub fn delay_packing(&mut self, frames: u64) {
        if self.width > 0 && self.is_at_newest() {
            self.log.delay(frames, (&self.matrix, self.at));
        }
    }

    pub fn row_capacity(&self) -> usize {
        self.matrix.capacity() / self.width.max(1)
    }

    /// Makes room for [`Self::place`].
    pub fn fit_places(&mut self) {
        self.matrix.fit_places(Room::For(self.row_capacity()));
    }

    /// Moves `row` to `place`, and the row that was there to where it was. Returns that place.
    #[inline]
    pub fn place(&mut self, row: Row, place: Place) -> Place {
        let from = self.matrix.place_of(row);
        if from != place {
            self.matrix.swap(from, place);
            self.neighbour.iter_mut().for_each(|neighbour| neighbour.swap(from, place));
        }
        from
    }

    /// Makes room in the log for `frames` frames in which `changing` rows change.
    pub fn reserve(&mut self, frames: usize, changing: usize) {
        if self.width > 0 {
            self.log.reserve(frames, changing * self.matrix.cells_per_row());
            self.hold_changes(self.matrix.cell_capacity());
        }
    }

    fn hold_changes(&mut self, cells: usize) {
        if let Some(neighbour) = &mut self.neighbour {
            neighbour.hold_changes(cells, self.matrix.capacity() / cell_width(self.width).max(1));
        }
    }

    /// An upper bound on what a track allocates to fit `rows` and to [`reserve`](Self::reserve).
    pub fn reserved_bytes(width: usize, frames: usize, rows: usize, changing: usize) -> f64 {
        let width = width + 2 * width.div_ceil(SMALL_CELL);
        let [width, frames, rows, changing] = [width, frames, rows, changing].map(|it| it as f64);
        let words = 2.0 * rows * (width + 1.0) + (frames + 1.0) * (changing + 8.0) * width;
        words * size_of::<u32>() as f64
    }

    #[inline]
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    #[inline]
    pub fn row(&self, row: Row) -> &[u32] {
        self.matrix.row(row)
    }

    /// Gets ready to [`change`](Self::change) rows for a new frame.
    pub fn begin(&mut self) {
        self.neighbour.iter_mut().for_each(|neighbour| neighbour.forget());
        if let Some(newest) = self.newest {
            self.seek(newest);
            self.log.truncate_after(newest, &self.matrix);
        }
    }

    /// The most rows that one [`change`](Self::change) takes.
    #[inline]
    pub fn rows_per_change(&self) -> usize {
        const MOST_WORDS: usize = BATCH_ROWS * crate::cells::MOST_LANES;
        if self.matrix.cells_per_row() == 1 { BATCH_ROWS } else { (MOST_WORDS / self.width).max(1) }
    }

    /// Gives the rows at some different [`Place`]s new words, and returns how many that changed. `edit`
    /// gets room for them, one after another, which holds their old words if it `reads` those.
    #[inline]
    pub fn change(
        &mut self,
        places: &[u32],
        reads: bool,
        edit: impl FnOnce(&mut [u32], &Matrix),
    ) -> usize {
        debug_assert!(self.newest.is_none_or(|newest| newest == self.at));
        if self.matrix.cells_per_row() > 1 {
            self.wide_rows.resize(places.len() * self.width, 0);
            deltas::gather(self.matrix.words(), places, &mut self.wide_rows);
            edit(&mut self.wide_rows, &self.matrix);
            return (0..places.len()).filter(|&at| self.set_wide(at, Place(places[at]))).count();
        }
        if self.batch.room() < places.len() {
            self.flush();
        }
        edit(self.batch.lend(places, reads.then_some(&self.matrix)), &self.matrix);
        let changed = self.batch.exchange(places, &mut self.matrix);
        let (count, (cells, deltas)) =
            (changed.count_ones() as usize, self.batch.exchanged(places.len()));
        if count > 0 && self.newest.is_some() && self.log.push_among(cells, deltas, changed) {
            self.changed_cells += count;
            #[cfg(feature = "file")]
            self.watch
                .iter_mut()
                .for_each(|watch| watch.insert_cells(&self.matrix, cells, changed));
        } else {
            self.batch.keep(changed);
        }
        count
    }

    /// Moves one of `wide_rows` to `place`, and tells whether that changed it.
    fn set_wide(&mut self, index: usize, place: Place) -> bool {
        let (per_row, mut changes) = (self.matrix.cells_per_row(), false);
        let first = self.matrix.row_at(place).index() * per_row;
        for cell in 0..per_row {
            let new = self.wide_rows.as_chunks::<SMALL_CELL>().0[index * per_row + cell];
            changes |= self.set_cell((first + cell) as u32, place.index() * per_row + cell, new);
        }
        changes
    }

    /// Sets a row of one cell in the new frame, if that changes it.
    #[inline]
    pub fn set<const WIDTH: usize>(&mut self, row: Row, words: [u32; WIDTH]) {
        self.set_cell(row.0, self.matrix.place_of(row).index(), words);
    }

    #[inline]
    fn set_cell<const WIDTH: usize>(&mut self, cell: u32, at: usize, new: [u32; WIDTH]) -> bool {
        if self.batch.room() == 0 {
            self.flush();
        }
        self.batch.set(cell, &mut self.matrix.words_mut().as_chunks_mut().0[at], new)
    }

    #[inline(never)]
    fn flush(&mut self) {
        // Nothing comes before the first frame, so it needs no record.
        if self.newest.is_some() && !self.batch.cells().is_empty() {
            self.log.push(&self.batch);
            self.changed_cells += self.batch.cells().len();
            #[cfg(feature = "file")]
            if let (Some(watch), cells) = (&mut self.watch, self.batch.cells()) {
                watch.insert_cells(&self.matrix, cells, crate::bits::first(cells.len()));
            }
        }
        self.batch.clear();
    }

    pub fn commit(&mut self, frame: u64) {
        self.flush();
        debug_assert!(self.newest < Some(frame));
        if let cells @ 1.. = core::mem::take(&mut self.changed_cells) {
            self.log.commit(frame, &self.matrix);
            self.hold_changes(cells);
        }
        (self.at, self.newest) = (frame, Some(frame));
        self.settled.commit(frame, self.matrix.words().len());
    }

    /// The number of rows that are [`Settled`], if there are far more.
    pub fn settled_rows(&self) -> Option<usize> {
        Some(self.settled.far_below(self.matrix.words().len())? / self.width)
    }

    /// Keeps the first `rows` rows: the settled ones, or more. Each is at the place with its own number.
    pub fn shorten(&mut self, rows: usize) {
        self.begin();
        self.log.shorten(rows * self.matrix.cells_per_row(), &self.matrix);
        self.matrix.shorten(rows);
        self.settled = Settled::at(self.matrix.words().len());
        self.neighbour.iter_mut().for_each(|it| **it = Neighbour::new(self.width));
        #[cfg(feature = "file")]
        self.watch.iter_mut().for_each(|watch| watch.shorten(rows));
    }

    pub fn truncate_after(&mut self, frame: u64) {
        if self.newest.is_some_and(|newest| frame < newest) {
            self.newest = Some(frame);
            self.settled.truncate_after(self.newest);
            self.begin();
        }
    }

    /// For a `Keep` or a `Rejoin`, the matrix goes to the fork.
    pub fn branch(&mut self, edit: BranchEdit) {
        if !matches!(edit, BranchEdit::Drop { .. }) {
            self.settled = Settled::at(self.matrix.words().len());
        }
        match edit {
            BranchEdit::Keep { frame, .. } if Some(frame) < self.newest => {
                self.seek(frame);
                self.log.branch(edit, &self.matrix);
                self.truncate_after(frame);
            }
            BranchEdit::Rejoin { last, .. } if self.newest.is_some() => {
                self.begin();
                self.log.branch(edit, &self.matrix);
                self.newest = self.newest.max(Some(last));
            }
            BranchEdit::Drop { .. } => self.log.branch(edit, &self.matrix),
            _ => {}
        }
    }

    pub fn discard_before(&mut self, frame: u64) {
        if let Some(newest) = self.newest.filter(|_| self.at < frame) {
            self.seek(newest);
        }
        self.log.discard_before(frame, self.retention.budget.is_some());
    }

    pub fn clear(&mut self) {
        self.matrix.clear();
        self.batch.clear();
        self.log.clear();
        self.neighbour.iter_mut().for_each(|neighbour| neighbour.forget());
        (self.at, self.newest, self.changed_cells) = (0, None, 0);
        self.settled = Settled::default();
        self.configure(self.retention);
    }

    /// The values that each of `rows`, which are ascending, has in `span`.
    pub fn read(&self, rows: &[Row], span: RangeInclusive<u64>) -> Vec<RowHistory> {
        let mut reading = Reading::new(&self.matrix, self.width, rows, span);
        self.log.read(&mut reading, self.at);
        reading.finish()
    }

    /// Splits the footprint between the lanes.
    pub fn lane_bytes(&self) -> Vec<usize> {
        let (mut weights, per_row) = (alloc::vec![0; self.width], self.matrix.cells_per_row());
        self.log.weigh_lanes(&mut |cell, lane, weight| {
            weights[cell as usize % per_row * SMALL_CELL + lane] += weight;
        });
        let logged = self.log.footprint().history;
        let even = (self.footprint(0, 0).total() - logged) / self.width.max(1);
        let total = weights.iter().sum::<u64>().max(1);
        let share =
            |weight: u64| (logged as u128 * u128::from(weight) / u128::from(total)) as usize;
        weights.into_iter().map(|weight| even + share(weight)).collect()
    }

    /// The footprint, given that of the rows that there are, `newest` serve the newest frame and
    /// `older` only earlier ones.
    pub fn footprint(&self, newest: usize, older: usize) -> Footprint {
        let neighbour = self.neighbour.as_ref().map_or(0, |it| size_of::<Neighbour>() + it.bytes());
        let working = self.batch.bytes() + self.wide_rows.bytes() + size_of_val(&*self.log);
        let working = working + self.whereabouts.as_ref().map_or(0, |it| it.bytes());
        Footprint::shared(self.matrix.bytes() + neighbour, self.row_capacity(), newest, older)
            + Footprint::fixed(working)
            + self.log.footprint()
    }
}
