//! Reading the past of some rows, without moving the matrix.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use super::deltas::{self, BATCH_ROWS};
use super::matrix::Matrix;
use crate::cells::cell_width;
use crate::direction::Direction;
use crate::index::Row;

/// What a log is asked for: to take some cells to the first frame of a span, and to tell how they
/// change from there on. It goes through its records once, however many cells there are.
pub(super) struct Reading {
    pub first: u64,
    pub last: u64,
    /// Ascending.
    cells: Vec<u32>,
    cell_width: usize,
    per_row: usize,
    /// Those of each cell. They start as the matrix has them.
    words: Vec<u32>,
    /// By row: the frame of each change, and its cell within the row followed by its delta.
    changes: Vec<(Vec<u64>, Vec<u32>)>,
}

impl Reading {
    /// `rows` are ascending.
    pub fn new(matrix: &Matrix, width: usize, rows: &[Row], span: RangeInclusive<u64>) -> Self {
        debug_assert!(rows.is_sorted_by(|a, b| a < b));
        let per_row = matrix.cells_per_row();
        let cells = |row: &Row| (row.index() * per_row..).take(per_row).map(|cell| cell as u32);
        Self {
            first: *span.start(),
            last: *span.end(),
            cells: rows.iter().flat_map(cells).collect(),
            cell_width: cell_width(width),
            per_row,
            words: rows.iter().flat_map(|&row| matrix.row(row)).copied().collect(),
            changes: alloc::vec![Default::default(); rows.len()],
        }
    }

    /// Takes the words of `matrix` in place of those that it has.
    pub fn start_from(&mut self, matrix: &Matrix) {
        let words = self.words.chunks_mut(BATCH_ROWS * self.cell_width);
        self.cells
            .chunks(BATCH_ROWS)
            .zip(words)
            .for_each(|(cells, words)| matrix.gather(cells, words));
    }

    /// The cells that are wanted. The other methods take a position among them.
    pub fn cells(&self) -> &[u32] {
        &self.cells
    }

    pub fn words_mut(&mut self, index: usize) -> &mut [u32] {
        &mut self.words[index * self.cell_width..][..self.cell_width]
    }

    /// Takes a cell from `frame` to the one before. Only a change within the span is noted.
    #[inline]
    pub fn undo(&mut self, index: usize, frame: u64, delta: &[u32]) {
        deltas::add(self.words_mut(index), delta, Direction::Backward);
        if frame <= self.last {
            let (frames, deltas) = &mut self.changes[index / self.per_row];
            frames.push(frame);
            deltas.push((index % self.per_row) as u32);
            deltas.extend_from_slice(delta);
        }
    }

    /// The history of each row, once the cells are at the first frame.
    pub fn finish(self) -> Vec<RowHistory> {
        let (cell_width, width) = (self.cell_width, self.cell_width * self.per_row);
        let of_row = |(row, (frames, deltas)): (usize, (Vec<u64>, Vec<u32>))| {
            let mut changes: Vec<_> =
                frames.iter().zip(deltas.chunks(1 + cell_width)).rev().collect();
            changes.sort_by_key(|(frame, _)| **frame);
            let (mut frames, mut words) = (alloc::vec![self.first], Vec::new());
            words.extend_from_slice(&self.words[row * width..][..width]);
            for (&frame, change) in changes {
                if frames.last() != Some(&frame) {
                    frames.push(frame);
                    words.extend_from_within(words.len() - width..);
                }
                let start = words.len() - width + change[0] as usize * cell_width;
                deltas::add(&mut words[start..], &change[1..], Direction::Forward);
            }
            RowHistory { width, frames, words }
        };
        self.changes.into_iter().enumerate().map(of_row).collect()
    }
}

/// The values of one row over a span of frames.
pub(crate) struct RowHistory {
    width: usize,
    /// The frame at which each value took force. The first is that of the span.
    frames: Vec<u64>,
    words: Vec<u32>,
}

impl RowHistory {
    /// The first of `frames`, which are in the span, and each later one in which the row may have
    /// changed.
    pub fn changes(&self, frames: Range<u64>) -> impl Iterator<Item = (u64, &[u32])> {
        let first = self.frames.partition_point(|&from| from <= frames.start) - 1;
        let value = move |index: usize| {
            (self.frames[index].max(frames.start), &self.words[index * self.width..][..self.width])
        };
        (first..self.frames.partition_point(|&from| from < frames.end).max(first + 1)).map(value)
    }

    /// Splits `frames` where `key` of the value changes, and leaves out the parts where that is 0.
    pub fn spans(&self, frames: Range<u64>, key: impl Fn(&[u32]) -> u32) -> Vec<(Range<u64>, u32)> {
        let mut spans: Vec<(Range<u64>, u32)> = Vec::new();
        for (frame, key) in self.changes(frames.clone()).map(|(frame, words)| (frame, key(words))) {
            if spans.last().is_none_or(|(_, last)| *last != key) {
                spans.last_mut().into_iter().for_each(|(last, _)| last.end = frame);
                spans.push((frame..frames.end, key));
            }
        }
        spans.retain(|(_, key)| *key != 0);
        spans
    }
}
