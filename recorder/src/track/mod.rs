//! The storage under every history: a matrix of 32-bit words, and a log of how it changed.
//!
//! A row is one value, and a *lane* is one word of every row. The matrix holds one frame. The log
//! holds the differences between frames, which can be applied in either direction. So the oldest
//! frames can be dropped at no cost, and a value that never changes is stored only in the matrix.

mod batch;
mod matrix;
mod packed;
mod pages;
mod ring;
mod scan;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use batch::Batch;
pub(crate) use matrix::Matrix;
use packed::Packed;
use ring::Ring;

use crate::buffer::{Buffer, lengthen};
use crate::{Footprint, Retention};

/// Told which rows a seek may have changed.
pub(crate) type Touched<'a> = &'a mut dyn FnMut(&[u32]);

/// Compares items with rows, and writes them there.
pub(crate) trait Editor<T> {
    /// The track's width, which should optimize to a constant.
    fn width(&self) -> usize;
    /// Whether [`store`](Self::store) writes every word, whatever was there, and nothing else.
    fn writes_every_word(&self) -> bool;
    fn differs(&self, item: &T, words: &[u32]) -> bool;
    fn store(&mut self, item: &T, words: &mut [u32]);
}

/// Where `place` is among `len` words, if there is such a place.
#[inline(always)]
pub(crate) fn words_at(len: usize, place: u32, width: usize) -> Option<Range<usize>> {
    let start = u64::from(place) * width as u64;
    (start + width as u64 <= len as u64).then(|| start as usize..start as usize + width)
}

/// The positions of the set bits, lowest first.
fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// The differences between the frames of a matrix. A *record* is the difference between a frame
/// and the one before; a frame in which nothing changed has none.
trait Log: Send + Sync {
    /// Prepares for a matrix of `rows` rows.
    fn grow(&mut self, rows: usize);
    /// Adds to the record being written. `matrix` has the changes already.
    fn push(&mut self, batch: &Batch, matrix: &Matrix);
    /// Ends the record being written. Its frame is later than all others.
    fn commit(&mut self, frame: u64, matrix: &Matrix);
    /// Moves `matrix` from the frame `from`, where the last call left it, to the frame `to`.
    fn seek(&mut self, matrix: &mut Matrix, from: u64, to: u64, touched: Touched<'_>);
    /// Drops the records after `frame`, where the matrix is, and gets ready to write.
    fn truncate_after(&mut self, frame: u64, matrix: &Matrix);
    /// `frees` says that there is a budget, so that memory must not be kept for reuse.
    fn discard_before(&mut self, frame: u64, frees: bool);
    fn clear(&mut self);
    /// Makes room for `frames` records of `rows` rows each.
    fn reserve(&mut self, frames: usize, rows: usize);
    /// Turns `words`, which is `row` at frame `at`, into that row at `first`. On the way it visits
    /// each value that the row took in `first + 1..=last`, newest first.
    fn read_back(&self, query: RowQuery, words: &mut [u32], visit: &mut dyn FnMut(u64, &[u32]));
    /// Adds to each lane's weight a number in proportion to the bytes that it takes in the log.
    fn weigh_lanes(&self, weights: &mut [u64]);
    fn footprint(&self) -> Footprint;
}

#[derive(Clone, Copy)]
struct RowQuery {
    row: u32,
    at: u64,
    first: u64,
    last: u64,
}

pub(crate) struct Track {
    width: usize,
    /// The matrix at frame `at`.
    matrix: Matrix,
    at: u64,
    /// The newest frame, once there is one.
    newest: Option<u64>,
    /// The matrix at a frame next to `at`, for blending.
    neighbour: Vec<u32>,
    neighbour_at: Option<u64>,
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
            neighbour: Vec::new(),
            neighbour_at: None,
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
        self.hold_rows(0);
        self.configured = true;
    }

    pub const fn width(&self) -> usize {
        self.width
    }

    pub fn is_at_newest(&self) -> bool {
        self.newest == Some(self.at)
    }

    /// Makes sure that there are `rows` rows. New ones have been zero in every frame.
    #[inline]
    pub fn grow(&mut self, rows: usize) {
        let words = self.matrix.words_mut();
        if rows * self.width > words.len() {
            let capacity = words.capacity();
            lengthen(words, rows * self.width, 0);
            if self.neighbour_at.is_some() {
                lengthen(&mut self.neighbour, rows * self.width, 0);
            }
            if capacity != words.capacity() {
                self.hold_rows(0);
            }
        }
    }

    pub fn hold_rows(&mut self, rows: usize) {
        self.matrix.words_mut().hold(rows * self.width);
        let rows = self.matrix.words_mut().capacity() / self.width.max(1);
        self.batch.grow(rows);
        self.log.grow(rows);
    }

    /// Makes room for [`Self::straddle`] and [`Self::place`].
    pub fn hold_for_playback(&mut self) {
        self.neighbour.hold(self.matrix.words_mut().capacity());
        self.matrix.hold_places();
    }

    /// Moves `row` to `place`, and the row that was there to where it was.
    #[inline]
    pub fn place(&mut self, row: u32, place: u32) {
        let from = self.matrix.place_of(row);
        if from != place {
            self.matrix.swap(from, place);
            if self.neighbour_at.is_some() {
                matrix::swap_places(&mut self.neighbour, self.width, from, place);
            }
        }
    }

    pub fn reserve(&mut self, frames: usize, rows: usize, changing: usize) {
        self.hold_rows(rows);
        self.log.reserve(frames, changing);
    }

    #[inline]
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[u32] {
        self.matrix.row(row)
    }

    /// Gets ready to [`change`](Self::change) rows for a new frame.
    pub fn begin(&mut self) {
        self.neighbour_at = None;
        if let Some(newest) = self.newest {
            self.seek(newest);
            self.log.truncate_after(newest, &self.matrix);
        }
    }

    /// Edits a row in the new frame. `width` repeats the track's, so that a caller who knows it at
    /// compile time gets code without loops.
    #[inline(always)]
    pub fn change(&mut self, row: u32, width: usize, edit: impl FnOnce(&mut [u32])) {
        let words = &mut self.matrix.row_mut(row)[..width];
        if self.batch.push(row, words, edit) {
            self.flush();
        }
    }

    /// Stores each of `items` that differs from the row at its place in `places`. A place that
    /// does not exist stands for no row.
    #[inline(always)]
    pub fn change_all<T>(&mut self, places: &[u32], items: &[T], editor: &mut impl Editor<T>) {
        let (len, mut done) = (places.len().min(items.len()), 0);
        while done < len && !self.matrix.words().is_empty() {
            done +=
                self.batch.fill(&mut self.matrix, &places[done..len], &items[done..len], editor);
            if self.batch.is_nearly_full() {
                self.flush();
            }
        }
    }

    /// Sets a row in the new frame, if that changes it.
    #[inline]
    pub fn set<const WIDTH: usize>(&mut self, row: u32, words: [u32; WIDTH]) {
        if self.matrix.row(row)[..WIDTH] != words {
            self.change(row, WIDTH, |old| old.copy_from_slice(&words));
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
        self.log.commit(frame, &self.matrix);
        (self.at, self.newest) = (frame, Some(frame));
    }

    pub fn seek(&mut self, frame: u64) {
        self.seek_watching(frame, &mut |_| {});
    }

    pub fn seek_watching(&mut self, frame: u64, touched: Touched<'_>) {
        if frame != self.at {
            self.log.seek(&mut self.matrix, self.at, frame, touched);
            self.at = frame;
        }
    }

    /// Gets both `frame` and the next ready for [`Self::words_of`], in as few steps as it can.
    pub fn straddle(&mut self, frame: u64) {
        let (near, far) = if self.at <= frame { (frame, frame + 1) } else { (frame + 1, frame) };
        if self.at != near || self.neighbour_at != Some(far) {
            self.seek(near);
            self.neighbour.clone_from(self.matrix.words_mut());
            self.neighbour_at = Some(near);
            self.seek(far);
        }
    }

    /// The words, by place, of a frame that the last seek or straddle got ready.
    #[inline]
    pub fn words_of(&self, frame: u64) -> &[u32] {
        if frame != self.at && self.neighbour_at == Some(frame) {
            &self.neighbour
        } else {
            self.matrix.words()
        }
    }

    pub fn truncate_after(&mut self, frame: u64) {
        if self.newest.is_some_and(|newest| frame < newest) {
            self.newest = Some(frame);
            self.begin();
        }
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.log.discard_before(frame, self.retention.budget.is_some());
    }

    pub fn clear(&mut self) {
        self.matrix.clear();
        self.log.clear();
        (self.at, self.newest, self.neighbour_at) = (0, None, None);
        self.configure(self.retention);
    }

    /// The values that `row` has in `first..=last`, without moving the matrix.
    pub fn read(&self, row: u32, first: u64, last: u64) -> RowHistory {
        let mut history = RowHistory { width: self.width, frames: Vec::new(), words: Vec::new() };
        let mut visit = |frame, words: &[u32]| {
            history.frames.push(frame);
            history.words.extend_from_slice(words);
        };
        let mut words = self.row(row).to_vec();
        self.log.read_back(RowQuery { row, at: self.at, first, last }, &mut words, &mut visit);
        visit(first, &words);
        history
    }

    /// Splits the footprint between the lanes.
    pub fn lane_bytes(&self) -> Vec<usize> {
        let mut weights = alloc::vec![0; self.width];
        self.log.weigh_lanes(&mut weights);
        let logged = self.log.footprint().history;
        let even = (self.footprint().total() - logged) / self.width.max(1);
        let total = weights.iter().sum::<u64>().max(1);
        let share =
            |weight: u64| (logged as u128 * u128::from(weight) / u128::from(total)) as usize;
        weights.into_iter().map(|weight| even + share(weight)).collect()
    }

    /// The part of the fixed footprint that grows with the number of rows.
    pub fn matrix_bytes(&self) -> usize {
        self.matrix.bytes() + self.neighbour.bytes()
    }

    pub fn footprint(&self) -> Footprint {
        let own = self.matrix_bytes() + self.batch.bytes();
        Footprint::fixed(own + size_of_val(&*self.log)) + self.log.footprint()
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

    pub fn changes_at(&self, frame: u64) -> bool {
        self.frames.binary_search_by(|from| frame.cmp(from)).is_ok()
    }
}
