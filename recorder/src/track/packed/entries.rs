//! The working state of the block that a packed log is in.

use alloc::vec::Vec;
use core::ops::Range;

use super::blocks::{Block, Blocks, Key};
use super::group::{GROUP_ENTRIES, GroupCodec};
use super::predict::{self, State};
use super::records::Records;
use crate::bits::{ones, runs};
use crate::buffer::{Buffer, lengthen};
use crate::direction::Direction;
use crate::index::Row;
use crate::track::batch::Batch;
use crate::track::deltas::{self, BATCH_ROWS};
use crate::track::log::Touched;
use crate::track::matrix::Matrix;

/// Everything here is indexed by entry, so rows that move are neighbours even if they are
/// scattered over the matrix.
#[derive(Default)]
pub(super) struct Entries {
    width: usize,
    rows: Vec<u32>,
    slopes: Vec<u32>,
    curves: Vec<u32>,
    /// By row. Right only where `rows` agrees, so it never needs clearing.
    entry_of: Vec<u32>,
    /// The deltas of the record being written, and a bit for each entry that has one.
    deltas: Vec<u32>,
    changed: Vec<u64>,
}

impl Entries {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub const fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn heap(&self) -> usize {
        let words = [&self.rows, &self.slopes, &self.curves, &self.entry_of, &self.deltas];
        self.changed.bytes() + words.into_iter().map(Buffer::bytes).sum::<usize>()
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.slopes.clear();
        self.curves.clear();
    }

    /// Loads `block` as it is at its end, or else at its start.
    pub fn load(&mut self, blocks: &Blocks, block: &Block, at_end: bool) {
        self.clear();
        blocks.rows_of(block).for_each(|rows| self.rows.extend_from_slice(rows));
        let words = block.entries * self.width;
        for (key, state) in [(Key::EndSlopes, &mut self.slopes), (Key::EndCurves, &mut self.curves)]
        {
            if at_end {
                blocks.keys.read_into(blocks.key_position(block, key, 0), words, state);
            } else {
                state.resize(words, 0);
            }
        }
    }

    /// Gets a loaded block ready to be written again.
    pub fn reopen(&mut self) {
        for (&row, entry) in self.rows.iter().zip(0..) {
            self.entry_of[row as usize] = entry;
        }
    }

    pub fn write_end_keys(&self, blocks: &mut Blocks, matrix: &Matrix) {
        self.rows.iter().for_each(|&row| blocks.keys.extend(matrix.row(Row(row))));
        blocks.keys.extend(&self.slopes);
        blocks.keys.extend(&self.curves);
    }

    /// The slopes and curves of one entry.
    pub fn state_of(&self, entry: usize) -> [&[u32]; 2] {
        [&self.slopes, &self.curves].map(|state| &state[entry * self.width..][..self.width])
    }

    /// Adds a batch to the record being written.
    pub fn add_batch(&mut self, batch: &Batch, blocks: &mut Blocks, matrix: &Matrix) {
        let (width, known) = (self.width, self.rows.len());
        let mut entries = [0; BATCH_ROWS];
        let entries = &mut entries[..batch.rows().len()];
        for (entry, &row) in entries.iter_mut().zip(batch.rows()) {
            *entry = match self.entry_of.get(row as usize) {
                Some(&entry) if self.rows.get(entry as usize) == Some(&row) => entry,
                _ => self.add(row),
            };
            self.changed[*entry as usize / GROUP_ENTRIES] |= 1 << (*entry as usize % GROUP_ENTRIES);
        }
        let words = self.rows.len() * width;
        for buffer in [&mut self.slopes, &mut self.curves, &mut self.deltas] {
            lengthen(buffer, words, 0);
        }
        deltas::apply(&mut self.deltas, entries, batch.deltas(), Direction::Forward);

        blocks.rows.extend(&self.rows[known..]);
        for (entry, &row) in self.rows.iter().enumerate().skip(known) {
            // A new entry's slopes are zero, so they can be borrowed to work out its start key.
            let start = &mut self.slopes[entry * width..][..width];
            start.copy_from_slice(matrix.row(Row(row)));
            deltas::apply(start, &[0], &self.deltas[entry * width..][..width], Direction::Backward);
            blocks.keys.extend(start);
            start.fill(0);
        }
    }

    fn add(&mut self, row: u32) -> u32 {
        let entry = self.rows.len() as u32;
        self.rows.make_room(1);
        self.rows.push(row);
        lengthen(&mut self.entry_of, row as usize + 1, 0);
        self.entry_of[row as usize] = entry;
        lengthen(&mut self.changed, self.rows.len().div_ceil(GROUP_ENTRIES), 0);
        entry
    }

    /// Packs the batches that were added.
    pub fn encode(&mut self, codec: &mut GroupCodec, records: &mut Records) {
        codec.grow(self.rows.len());
        for (number, changed) in self.changed.iter_mut().enumerate() {
            if *changed == 0 {
                continue;
            }
            let group_end = self.slopes.len().min((number + 1) * GROUP_ENTRIES * self.width);
            for (mut words, packed) in word_runs(number, *changed, self.width) {
                // An unchanged entry follows, and going into it is cheaper than a scalar tail.
                let whole_vectors =
                    words.start + words.len().next_multiple_of(predict::VECTOR_WORDS);
                words.end = whole_vectors.min(words.end + self.width).min(group_end);
                let slopes = &mut self.slopes[words.clone()];
                let state = State { slopes, curves: &mut self.curves[words.clone()] };
                let (symbols, codes) = (&mut codec.symbols[packed..], &mut codec.codes[packed..]);
                predict::encode(&mut self.deltas[words], state, symbols, codes);
            }
            records.push_group(number, codec.encode(*changed));
            *changed = 0;
        }
    }

    /// Applies the group that `codec` has just decoded.
    pub fn replay(
        &mut self,
        (number, changed): (usize, u64),
        codec: &mut GroupCodec,
        matrix: &mut Matrix,
        direction: Direction,
        touched: Touched<'_>,
    ) {
        let step = if direction == Direction::Forward { predict::redo } else { predict::undo };
        for (words, packed) in word_runs(number, changed, self.width) {
            let state =
                State { slopes: &mut self.slopes[words.clone()], curves: &mut self.curves[words] };
            step(state, &codec.symbols[packed..], &mut codec.codes[packed..]);
        }
        let mut rows = [0; GROUP_ENTRIES];
        let rows = &mut rows[..changed.count_ones() as usize];
        for (row, bit) in rows.iter_mut().zip(ones(changed)) {
            *row = self.rows[number * GROUP_ENTRIES + bit];
        }
        matrix.apply(rows, &codec.codes[..rows.len() * self.width], direction);
        touched(rows, matrix);
    }
}

/// For each run of changed entries in a group: its words among those of all entries, and where
/// they start among those of the group's changed entries.
fn word_runs(
    number: usize,
    changed: u64,
    width: usize,
) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut packed = 0;
    runs(changed).map(move |run| {
        let (start, len) = ((number * GROUP_ENTRIES + run.start) * width, run.len() * width);
        packed += len;
        (start..start + len, packed - len)
    })
}
