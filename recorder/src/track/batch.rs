//! Changed rows on their way between a matrix and a log.

use alloc::vec::Vec;

use super::{Editor, Matrix};
use crate::Direction;
use crate::buffer::Buffer;

/// The most rows in a batch. Few enough to stay in the nearest cache.
pub(super) const BATCH_ROWS: usize = 64;

/// Some rows, and for each the *delta*: its new words minus its old ones, wrapping.
pub(super) struct Batch {
    width: usize,
    len: usize,
    capacity: usize,
    rows: [u32; BATCH_ROWS],
    deltas: Vec<u32>,
}

impl Batch {
    pub fn new(width: usize) -> Self {
        Self { width, len: 0, capacity: 0, rows: [0; BATCH_ROWS], deltas: Vec::new() }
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
        edit_noting_delta(words, &mut self.deltas[len * words.len()..][..words.len()], edit);
        self.rows[len % BATCH_ROWS] = row;
        self.len = len + 1;
        len + 1 == self.capacity
    }

    /// Takes the rows of `matrix` that `editor` finds changed among `items`, until the batch is
    /// full or the items run out. Returns the number of items that it got through.
    #[inline(always)]
    pub fn fill<T>(
        &mut self,
        matrix: &mut Matrix,
        places: &[u32],
        items: &[T],
        editor: &mut impl Editor<T>,
    ) -> usize {
        let width = editor.width();
        let free = (&mut self.rows[self.len..self.capacity], &mut self.deltas[self.len * width..]);
        let (seen, taken) = fill(matrix.words_mut(), free.0, free.1, places, items, editor);
        self.rows[self.len..][..taken].iter_mut().for_each(|place| *place = matrix.row_at(*place));
        self.len += taken;
        seen
    }

    pub const fn is_full(&self) -> bool {
        self.len == self.capacity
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

/// The hot loop of recording. It is a function of its own, because its arguments tell the
/// optimizer that the slices are disjoint.
#[inline(never)]
fn fill<T>(
    matrix: &mut [u32],
    changed: &mut [u32],
    deltas: &mut [u32],
    places: &[u32],
    items: &[T],
    editor: &mut impl Editor<T>,
) -> (usize, usize) {
    let width = editor.width();
    let (mut pending, mut taken) = (places.iter().zip(items), 0);
    'batch: for (changed, delta) in changed.iter_mut().zip(deltas.chunks_exact_mut(width)) {
        loop {
            let Some((&place, item)) = pending.next() else { break 'batch };
            let Some(words) = super::words_at(matrix.len(), place, width) else { continue };
            if editor.differs(item, &matrix[words.clone()]) {
                edit_noting_delta(&mut matrix[words], delta, |words| editor.store(item, words));
                *changed = place;
                taken += 1;
                break;
            }
        }
    }
    (places.len() - pending.len(), taken)
}

#[inline(always)]
fn edit_noting_delta(words: &mut [u32], delta: &mut [u32], edit: impl FnOnce(&mut [u32])) {
    const IN_REGISTERS: usize = 16;
    if words.len() <= IN_REGISTERS {
        // Reading back what was just written to `delta` would stall the processor.
        let mut old = [0; IN_REGISTERS];
        old[..words.len()].copy_from_slice(words);
        edit(words);
        for ((delta, new), old) in delta.iter_mut().zip(words).zip(&old) {
            *delta = new.wrapping_sub(*old);
        }
        return;
    }
    delta.copy_from_slice(words);
    edit(words);
    for (delta, new) in delta.iter_mut().zip(words) {
        *delta = new.wrapping_sub(*delta);
    }
}

pub(super) fn are_consecutive(rows: &[u32]) -> bool {
    rows.iter().zip(&rows[1..]).fold(true, |so_far, (a, b)| so_far & (b.wrapping_sub(*a) == 1))
}

/// Adds deltas to rows of `matrix`, or going backward subtracts them.
pub(super) fn apply(matrix: &mut [u32], rows: &[u32], deltas: &[u32], direction: Direction) {
    let Some(&first) = rows.first() else { return };
    let width = deltas.len() / rows.len();
    let negate = if direction == Direction::Backward { u32::MAX } else { 0 };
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
    lanes.extend((0..width as u32).filter(is_active));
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
