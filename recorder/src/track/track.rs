//! A matrix, with the log that can take it to any frame.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::batch::Batch;
use super::log::{Log, RowQuery};
use super::matrix::Matrix;
use super::neighbour::Neighbour;
use super::packed::Packed;
use super::ring::Ring;
use crate::buffer::{Buffer, Room, lengthen};
use crate::index::{Place, Row};
use crate::memory::Footprint;
use crate::retention::Retention;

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
    neighbour: Neighbour,
    batch: Batch,
    log: Box<dyn Log>,
    retention: Retention,
    /// Whether `log` is the kind that `retention` calls for.
    configured: bool,
}

impl Track {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            matrix: Matrix::new(width),
            at: 0,
            newest: None,
            neighbour: Neighbour::default(),
            batch: Batch::new(width),
            log: Box::new(Packed::new(width)),
            retention: Retention::default(),
            configured: true,
        }
    }

    /// Picks the kind of log. A history that has begun keeps its kind until it is cleared.
    pub fn configure(&mut self, retention: Retention) {
        self.configured &= self.retention == retention;
        self.retention = retention;
        if self.configured || self.newest.is_some() {
            return;
        }
        self.log = match retention.window {
            Some(frames) if retention.is_ring() => Box::new(Ring::new(self.width, frames)),
            _ => Box::new(Packed::new(self.width)),
        };
        self.fit(Room::For(0));
        self.configured = true;
    }

    pub fn is_at_newest(&self) -> bool {
        self.newest == Some(self.at)
    }

    pub const fn newest(&self) -> Option<u64> {
        self.newest
    }

    /// Makes sure that there are `rows` rows. New ones have been zero in every frame.
    #[inline]
    pub fn grow(&mut self, rows: usize) {
        let words = self.matrix.words_mut();
        if rows * self.width > words.len() {
            let capacity = words.capacity();
            lengthen(words, rows * self.width, 0);
            self.neighbour.grow(&self.matrix, self.width);
            if capacity != self.matrix.capacity() {
                self.fit(Room::For(0));
            }
        }
    }

    /// Gives the matrix room, where [`Room::For`] counts rows.
    pub fn fit(&mut self, room: Room) {
        let room = if let Room::For(rows) = room { Room::For(rows * self.width) } else { room };
        self.matrix.words_mut().fit(room);
        let rows = self.row_capacity();
        self.batch.grow(rows);
        self.log.grow(rows);
    }

    pub fn row_capacity(&self) -> usize {
        self.matrix.capacity() / self.width.max(1)
    }

    /// Makes room for [`Self::straddle`] if it `blends`, and for [`Self::place`].
    pub fn fit_for_playback(&mut self, blends: bool) {
        let rows = self.row_capacity();
        self.neighbour.fit(if blends { rows } else { 0 }, self.width);
        self.matrix.fit_places(rows);
    }

    /// Moves `row` to `place`, and the row that was there to where it was.
    #[inline]
    pub fn place(&mut self, row: Row, place: Place) {
        let from = self.matrix.place_of(row);
        if from != place {
            self.matrix.swap(from, place);
            self.neighbour.swap(self.width, from, place);
        }
    }

    /// Makes room in the log for `frames` frames in which `changing` rows change.
    pub fn reserve(&mut self, frames: usize, changing: usize) {
        if self.width > 0 {
            self.log.reserve(frames, changing);
        }
    }

    /// An upper bound on what a track allocates to fit `rows` and to [`reserve`](Self::reserve).
    pub fn reserved_bytes(width: usize, frames: usize, rows: usize, changing: usize) -> f64 {
        let [width, frames, rows, changing] = [width, frames, rows, changing].map(|it| it as f64);
        let words = 2.0 * rows * (width + 1.0) + (frames + 1.0) * (changing + 8.0) * (width + 2.0);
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
        self.neighbour.forget();
        if let Some(newest) = self.newest {
            self.seek(newest);
            self.log.truncate_after(newest, &self.matrix);
        }
    }

    /// Gives the rows at up to [`BATCH_ROWS`](super::BATCH_ROWS) different places new words, and
    /// returns how many that changed. `edit` gets room for them, one after another, which holds
    /// their old words if it `reads` those.
    #[inline]
    pub fn change(
        &mut self,
        places: &[Place],
        reads: bool,
        edit: impl FnOnce(&mut [u32], &Matrix),
    ) -> usize {
        debug_assert!(self.newest.is_none_or(|newest| newest == self.at));
        if self.batch.room() < places.len() {
            self.flush();
        }
        edit(self.batch.lend(places, reads.then_some(&self.matrix)), &self.matrix);
        self.batch.exchange(places, &mut self.matrix)
    }

    /// Sets a row in the new frame, if that changes it.
    #[inline]
    pub fn set<const WIDTH: usize>(&mut self, row: Row, words: [u32; WIDTH]) {
        debug_assert_eq!(WIDTH, self.width);
        let old = &mut self.matrix.row_mut(row)[..WIDTH];
        if *old != words {
            let delta: [u32; WIDTH] = core::array::from_fn(|i| words[i].wrapping_sub(old[i]));
            old.copy_from_slice(&words);
            self.batch.push(row, &delta);
            if self.batch.room() == 0 {
                self.flush();
            }
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        // Nothing comes before the first frame, so it needs no record.
        if self.newest.is_some() && !self.batch.rows().is_empty() {
            self.log.push(&self.batch, &self.matrix);
        }
        self.batch.clear();
    }

    pub fn commit(&mut self, frame: u64) {
        self.flush();
        debug_assert!(self.newest < Some(frame));
        self.log.commit(frame, &self.matrix);
        (self.at, self.newest) = (frame, Some(frame));
    }

    pub fn seek(&mut self, frame: u64) {
        self.seek_watching(frame, |_| {});
    }

    /// Like [`Self::seek`], and calls `touched` with each row that may have changed.
    pub fn seek_watching(&mut self, frame: u64, mut touched: impl FnMut(Row)) {
        if frame != self.at {
            debug_assert!(Some(frame) <= self.newest);
            let mut touched = |rows: &[u32], matrix: &Matrix| {
                rows.iter().for_each(|&row| touched(Row(row)));
                if self.neighbour.frame().is_some() {
                    self.neighbour.mark(rows.iter().map(|&row| matrix.place_of(Row(row))));
                }
            };
            self.log.seek(&mut self.matrix, self.at, frame, &mut touched);
            self.at = frame;
        }
    }

    /// Gets both `frame` and the next ready for [`Self::words_from`], in as few steps as it can.
    pub fn straddle(&mut self, frame: u64) {
        let (near, far) = if self.at <= frame { (frame, frame + 1) } else { (frame + 1, frame) };
        if self.at != near || self.neighbour.frame() != Some(far) {
            self.seek(near);
            self.neighbour.catch_up(&self.matrix, self.width, near);
            self.seek(far);
        }
    }

    /// The `len` rows from `place` on, in a frame that the last seek or straddle got ready.
    #[inline]
    pub fn words_from(&self, frame: u64, place: Place, len: usize) -> &[u32] {
        debug_assert!(frame == self.at || Some(frame) == self.neighbour.frame());
        let words = if frame == self.at { self.matrix.words() } else { self.neighbour.words() };
        &words[place.index() * self.width..][..len * self.width]
    }

    /// The mask of those of the `len` rows from `place` on that may differ between the two frames of
    /// the last straddle.
    pub fn moving(&self, place: Place, len: usize) -> u64 {
        self.neighbour.changed(place, len)
    }

    pub fn truncate_after(&mut self, frame: u64) {
        if self.newest.is_some_and(|newest| frame < newest) {
            self.newest = Some(frame);
            self.begin();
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
        self.neighbour.forget();
        (self.at, self.newest) = (0, None);
        self.configure(self.retention);
    }

    /// The values that `row` has in `first..=last`, without moving the matrix.
    pub fn read(&self, row: Row, first: u64, last: u64) -> RowHistory {
        let mut history = RowHistory { width: self.width, frames: Vec::new(), words: Vec::new() };
        let mut visit = |frame, words: &[u32]| {
            history.frames.push(frame);
            history.words.extend_from_slice(words);
        };
        let mut words = self.row(row).to_vec();
        self.log.read_back(
            RowQuery { row: row.0, at: self.at, first, last },
            &mut words,
            &mut visit,
        );
        visit(first, &words);
        history
    }

    /// Splits the footprint between the lanes.
    pub fn lane_bytes(&self) -> Vec<usize> {
        let mut weights = alloc::vec![0; self.width];
        self.log.weigh_lanes(&mut weights);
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
        let rows = self.matrix.bytes() + self.neighbour.bytes();
        Footprint::shared(rows, self.row_capacity(), newest, older)
            + Footprint::fixed(self.batch.bytes() + size_of_val(&*self.log))
            + self.log.footprint()
    }
}

/// The values of one row over a span of frames.
pub(crate) struct RowHistory {
    width: usize,
    /// The frame at which each value took force, newest first. The last is the span's first.
    frames: Vec<u64>,
    words: Vec<u32>,
}

impl RowHistory {
    /// The value in force at `frame`, which is in the span.
    pub fn at(&self, frame: u64) -> &[u32] {
        let index = self.frames.partition_point(|&from| from > frame);
        &self.words[index * self.width..][..self.width]
    }

    /// The first frame of the span, and each later one in which the row may have changed.
    pub fn changes(&self) -> impl Iterator<Item = u64> {
        self.frames.iter().rev().copied()
    }
}
