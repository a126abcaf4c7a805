//! What the encoder and the decoder of a table both know, and the rules that they share.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::cells::MOST_LANES;

/// The orders of prediction: nothing, the last value, its slope too, and its curve too.
pub(super) const ORDERS: usize = 4;

/// The rows of a table, after some step. A row is whole cells, which have a word for each lane.
///
/// Invariant: a row is free if, and only if, it has no key.
pub(super) struct Grid {
    pub width: usize,
    pub lanes: usize,
    pub cells_per_row: usize,
    pub keys: Vec<Option<u32>>,
    free: Vec<u32>,
    pub words: Vec<u32>,
    pub motions: Vec<Motion>,
    /// By cell, the lanes of its last change.
    pub masks: Vec<u32>,
    /// By row, if the type has tails. Rows share one until it is edited.
    pub tails: Vec<Arc<Vec<u8>>>,
    /// The cells that the last step of this table changed, in ascending order.
    pub changed_cells: Vec<u32>,
    /// The key of the last row that came, and its last cell.
    pub last_key: u32,
    pub last_cell: [u32; MOST_LANES],
    no_tail: Option<Arc<Vec<u8>>>,
}

/// The last change of a word, and how that differed from the one before.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    slope: u32,
    curve: u32,
}

impl Motion {
    #[inline]
    pub const fn predict(self, old: u32) -> [u32; ORDERS] {
        let straight = old.wrapping_add(self.slope);
        [0, old, straight, straight.wrapping_add(self.curve)]
    }

    #[inline]
    pub const fn follow(&mut self, word: &mut u32, new: u32) {
        let slope = new.wrapping_sub(core::mem::replace(word, new));
        *self = Self { slope, curve: slope.wrapping_sub(self.slope) };
    }
}

/// How far `new` is from `expected`, with the sign in the lowest bit.
#[inline]
pub(crate) const fn residual(new: u32, expected: u32) -> u32 {
    let difference = new.wrapping_sub(expected).cast_signed();
    (difference << 1 ^ difference >> 31).cast_unsigned()
}

/// Undoes [`residual`].
#[inline]
pub(crate) const fn corrected(expected: u32, residual: u32) -> u32 {
    expected.wrapping_add(residual >> 1 ^ (residual & 1).wrapping_neg())
}

/// Replaces `either` by the numbers that are in one of two ascending lists, and not in both.
pub(super) fn toggle(mut a: &[u32], mut b: &[u32], either: &mut Vec<u32>) {
    either.clear();
    while let ([first, ..], [second, ..]) = (a, b) {
        either.extend((first != second).then_some(first.min(second)));
        (a, b) = (&a[usize::from(first <= second)..], &b[usize::from(second <= first)..]);
    }
    either.extend(a.iter().chain(b));
}

impl Grid {
    pub fn new(width: usize, has_tails: bool) -> Self {
        let lanes = width.min(MOST_LANES);
        Self {
            width,
            lanes,
            cells_per_row: width.div_ceil(MOST_LANES),
            keys: Vec::new(),
            free: Vec::new(),
            words: Vec::new(),
            motions: Vec::new(),
            masks: Vec::new(),
            tails: Vec::new(),
            changed_cells: Vec::new(),
            last_key: 0,
            last_cell: [0; MOST_LANES],
            no_tail: has_tails.then(Arc::default),
        }
    }

    /// The words of a row, with the zeros that fill its last cell.
    pub const fn stride(&self) -> usize {
        self.lanes * self.cells_per_row
    }

    pub fn key(&self, row: u32) -> Option<u32> {
        *self.keys.get(row as usize)?
    }

    pub fn row(&self, row: u32) -> &[u32] {
        &self.words[row as usize * self.stride()..][..self.width]
    }

    /// Adds a row at rest, whose words are then to be set.
    pub fn add(&mut self, key: u32) -> u32 {
        let row = self.free.pop().map_or(self.keys.len(), |row| row as usize);
        let (rows, stride, cells) =
            (self.keys.len().max(row + 1), self.stride(), self.cells_per_row);
        self.keys.resize(rows, None);
        self.words.resize(rows * stride, 0);
        self.motions.resize(rows * stride, Motion::default());
        self.masks.resize(rows * cells, 0);
        self.no_tail.iter().for_each(|none| self.tails.resize(rows, none.clone()));
        self.motions[row * stride..][..stride].fill(Motion::default());
        self.masks[row * cells..][..cells].fill(0);
        (self.keys[row], self.last_key) = (Some(key), key);
        row as u32
    }

    pub fn remove(&mut self, row: u32) {
        debug_assert!(self.key(row).is_some());
        self.keys[row as usize] = None;
        self.no_tail.iter().for_each(|none| self.tails[row as usize] = none.clone());
        self.free.push(row);
    }
}

/// The series of a table in one chunk, but for its bytes.
#[derive(Default)]
pub(super) struct Columns<S> {
    pub steps: S,
    pub went_counts: S,
    pub went: S,
    pub came_counts: S,
    pub keys: S,
    pub cell_counts: S,
    pub cells: S,
    pub masks: S,
    pub tail_counts: S,
    pub edits: S,
    /// By lane.
    pub firsts: Vec<S>,
    pub residuals: Vec<S>,
}

impl<S: Default> Columns<S> {
    pub fn new(lanes: usize) -> Self {
        let by_lane = || (0..lanes).map(|_| S::default()).collect();
        Self { firsts: by_lane(), residuals: by_lane(), ..Self::default() }
    }

    /// In the order of the file.
    pub fn all(&mut self) -> impl Iterator<Item = &mut S> {
        let rows = [&mut self.went_counts, &mut self.went, &mut self.came_counts, &mut self.keys];
        let cells = [&mut self.cell_counts, &mut self.cells, &mut self.masks];
        let tails = [&mut self.tail_counts, &mut self.edits];
        let lanes = self.firsts.iter_mut().chain(&mut self.residuals);
        [&mut self.steps].into_iter().chain(rows).chain(cells).chain(tails).chain(lanes)
    }
}
