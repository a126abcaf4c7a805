//! Changed rows on their way between a matrix and a log.

use alloc::vec::Vec;

use super::{Editor, Matrix, scan};
use crate::Direction;
use crate::buffer::Buffer;

/// The most rows in a batch. Few enough to stay in the nearest cache.
pub(super) const BATCH_ROWS: usize = 64;

/// Some rows, and for each the *delta*: its new words minus its old ones, wrapping.
pub(super) struct Batch {
    width: usize,
    len: usize,
    capacity: usize,
    /// Whether most rows of the last fill had changed.
    is_busy: bool,
    rows: [u32; BATCH_ROWS],
    deltas: Vec<u32>,
}

impl Batch {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            len: 0,
            capacity: 0,
            is_busy: false,
            rows: [0; BATCH_ROWS],
            deltas: Vec::new(),
        }
    }

    pub fn grow(&mut self, rows: usize) {
        self.capacity = rows.min(BATCH_ROWS);
        self.deltas.hold(self.capacity * self.width);
        self.deltas.resize(self.capacity * self.width, 0);
    }

    /// Edits `words`, notes the delta, and tells whether the batch is now full.
    #[inline(always)]
    pub fn push(&mut self, row: u32, words: &mut [u32], edit: impl FnOnce(&mut [u32])) -> bool {
        let len = self.len;
        let delta = &mut self.deltas[len * words.len()..][..words.len()];
        delta.copy_from_slice(words);
        edit(words);
        scan::subtract_from(words, delta);
        self.rows[len % BATCH_ROWS] = row;
        self.len = len + 1;
        len + 1 == self.capacity
    }

    /// Takes the rows of `matrix` that `editor` finds changed among the first of `items`, and
    /// returns the number of items that it got through.
    #[inline(always)]
    pub fn fill<T>(
        &mut self,
        matrix: &mut Matrix,
        places: &[u32],
        items: &[T],
        editor: &mut impl Editor<T>,
    ) -> usize {
        let changed = &mut self.rows[self.len..self.capacity];
        let deltas = &mut self.deltas[self.len * self.width..];
        let words = matrix.words_mut();
        let (seen, found) = (editor.writes_every_word())
            .then(|| scan::as_words(words, places, items, editor, (changed, deltas), self.is_busy))
            .flatten()
            .unwrap_or_else(|| scan::changed(words, places, items, editor, (changed, deltas)));
        matrix.turn_into_rows(&mut changed[..found]);
        self.is_busy = 2 * found >= seen;
        self.len += found;
        seen
    }

    /// Whether it is too full for another [`Self::fill`] to be worth its while.
    pub const fn is_nearly_full(&self) -> bool {
        2 * self.len >= self.capacity
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows[..self.len]
    }

    pub fn deltas(&self) -> &[u32] {
        &self.deltas[..self.len * self.width]
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn bytes(&self) -> usize {
        self.deltas.bytes()
    }
}

pub(super) fn are_consecutive(rows: &[u32]) -> bool {
    let steps = rows.iter().zip(&rows[1..]).map(|(a, b)| b.wrapping_sub(*a));
    steps.fold(0, |uneven, step| uneven | (step ^ 1)) == 0
}

/// Adds deltas to rows of `matrix`, or going backward subtracts them.
pub(super) fn apply(matrix: &mut [u32], rows: &[u32], deltas: &[u32], direction: Direction) {
    let Some(&first) = rows.first() else { return };
    let negate = if direction == Direction::Backward { u32::MAX } else { 0 };
    let width = deltas.len() / rows.len();
    if are_consecutive(rows) {
        return add(&mut matrix[first as usize * width..][..deltas.len()], deltas, negate);
    }
    macro_rules! unrolled {
        ($($known:literal)*) => {
            match width {
                $($known => scatter(matrix, rows, deltas, $known, negate),)*
                _ => scatter(matrix, rows, deltas, width, negate),
            }
        };
    }
    unrolled!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
}

#[inline(always)]
fn scatter(matrix: &mut [u32], rows: &[u32], deltas: &[u32], width: usize, negate: u32) {
    for (&row, delta) in rows.iter().zip(deltas.chunks_exact(width)) {
        add(&mut matrix[row as usize * width..][..width], delta, negate);
    }
}

#[inline]
fn add(words: &mut [u32], deltas: &[u32], negate: u32) {
    for (word, delta) in words.iter_mut().zip(deltas) {
        *word = word.wrapping_add((delta ^ negate).wrapping_sub(negate));
    }
}

/// Lists the lanes in which some row of `items` is not zero.
pub(super) fn find_active_lanes(items: &[u32], width: usize, lanes: &mut Vec<u32>) {
    let is_active = |&lane: &u32| items[lane as usize..].iter().step_by(width).any(|&x| x != 0);
    lanes.clear();
    lanes.extend(0..width as u32);
    if items[..width].contains(&0) {
        lanes.retain(is_active);
    }
}

/// Copies the given lanes of `items` to the front of `dense`, lane by lane.
pub(super) fn gather_lanes(items: &[u32], width: usize, lanes: &[u32], dense: &mut [u32]) {
    for (&lane, column) in lanes.iter().zip(dense.chunks_exact_mut(items.len() / width)) {
        for (to, row) in column.iter_mut().zip(items.chunks_exact(width)) {
            *to = row[lane as usize];
        }
    }
}

/// Undoes [`gather_lanes`], and zeroes the other lanes.
pub(super) fn spread_lanes(dense: &[u32], width: usize, lanes: &[u32], items: &mut [u32]) {
    items.fill(0);
    for (&lane, column) in lanes.iter().zip(dense.chunks_exact(items.len() / width)) {
        for (from, row) in column.iter().zip(items.chunks_exact_mut(width)) {
            row[lane as usize] = *from;
        }
    }
}
