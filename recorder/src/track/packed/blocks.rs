//! Blocks of records, and the keys by which a seek enters one without replaying the others.

use alloc::vec::Vec;

use super::records::Mark;
use crate::buffer::{Buffer, lengthen};
use crate::container::FrameRecordContainer;
use crate::index::Row;
use crate::memory::Footprint;
use crate::track::log::Touched;
use crate::track::matrix::Matrix;
use crate::track::pages::Pages;

/// A block ends at this many records, or at half as many once they fill `LARGE_BLOCK` bytes.
/// Keys cost 16 bytes per word and block; a seek replays up to half a block.
const MOST_RECORDS: u64 = 512;
const FEWEST_RECORDS: u64 = 8;
const LARGE_BLOCK: u64 = 4 << 20;

/// Some consecutive records. Its *entries* are the rows that they change, in the order in which
/// they first do. So a row that rests through a block costs that block nothing.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub start: Mark,
    pub end: Mark,
    pub entries: usize,
    /// Where its rows and its keys are.
    rows: u64,
    keys: u64,
}

/// The keys of a block, in the order in which they are stored. Each has every word of every
/// entry. The block being written has only the first. Predictions start a block at zero.
#[derive(Clone, Copy)]
pub(super) enum Key {
    StartWords,
    EndWords,
    EndSlopes,
    EndCurves,
}

impl Block {
    /// `front` is where the history starts.
    pub const fn is_full(&self, front: Mark) -> bool {
        let records = self.end.count - self.start.count;
        // Keys grow with churn, and go only with their whole block. So a budget that holds less
        // than this block needs it to end.
        if front.count > self.start.count {
            return records >= FEWEST_RECORDS;
        }
        let is_large = self.end.byte - self.start.byte >= LARGE_BLOCK;
        records >= if is_large { MOST_RECORDS / 2 } else { MOST_RECORDS }
    }
}

pub(super) struct Blocks {
    width: usize,
    /// By the frame of their first record.
    pub index: FrameRecordContainer<Block>,
    pub rows: Pages<u32, 64>,
    pub keys: Pages<u32, 256>,
    /// A bit for each row of the matrix.
    loaded: Vec<u64>,
}

impl Blocks {
    pub const fn new(width: usize) -> Self {
        let index = FrameRecordContainer::new();
        Self { width, index, rows: Pages::new(), keys: Pages::new(), loaded: Vec::new() }
    }

    pub fn grow(&mut self, rows: usize) {
        lengthen(&mut self.loaded, rows.div_ceil(64), 0);
    }

    /// A block that begins at `start`, and whose `entries` entries have just been written.
    pub const fn new_block(&self, start: Mark, entries: usize) -> Block {
        let rows = self.rows.end() - entries as u64;
        let keys = self.keys.end() - (entries * self.width) as u64;
        Block { start, end: start, entries, rows, keys }
    }

    pub const fn key_position(&self, block: &Block, key: Key, entry: usize) -> u64 {
        block.keys + ((key as usize * block.entries + entry) * self.width) as u64
    }

    pub fn rows_of(&self, block: &Block) -> impl Iterator<Item = &[u32]> {
        self.rows.slices(block.rows, block.entries)
    }

    pub fn entry_of(&self, block: &Block, row: u32) -> Option<usize> {
        self.rows_of(block).flatten().position(|&listed| listed == row)
    }

    /// Moves `matrix` from `from` to `to`, which is the edge of a block. Each row that changed on
    /// the way is loaded once, from the block nearest to `to` that has it.
    pub fn jump(&mut self, matrix: &mut Matrix, from: Mark, to: Mark, touched: Touched<'_>) {
        let mut loaded = core::mem::take(&mut self.loaded);
        loaded.fill(0);
        let mut load = |block: &Block, key| {
            let mut entry = 0;
            for rows in self.rows_of(block) {
                for &row in rows {
                    let (word, bit) = (&mut loaded[row as usize / 64], 1 << (row % 64));
                    if *word & bit == 0 {
                        *word |= bit;
                        self.keys
                            .read(self.key_position(block, key, entry), matrix.row_mut(Row(row)));
                        touched(&[row], matrix);
                    }
                    entry += 1;
                }
            }
        };
        if to.count < from.count {
            let passed = self.index.range(to.frame + 1..=from.frame);
            passed.for_each(|(_, block)| load(block, Key::StartWords));
        } else if to.count > from.count {
            let earlier = self.index.range(..=to.frame).rev();
            let passed = earlier.take_while(|(_, block)| block.end.count > from.count);
            passed.for_each(|(_, block)| load(block, Key::EndWords));
        }
        self.loaded = loaded;
    }

    /// Drops the blocks after `frame`, and the end keys of the one that is left last.
    pub fn reopen(&mut self, frame: u64) {
        let first = self.index.first().map(|(_, block)| *block);
        self.index.truncate_after(frame);
        let last = self.index.last().map(|(_, last)| (*last, last.entries));
        let Some((block, entries)) = last.or(first.map(|first| (first, 0))) else { return };
        self.rows.truncate(block.rows + entries as u64);
        self.keys.truncate(block.keys + (entries * self.width) as u64);
    }

    /// The words that the end keys of the last block take, or will take.
    pub fn end_key_words(&self) -> usize {
        self.index.last().map_or(0, |(_, last)| 3 * last.entries * self.width)
    }

    pub fn discard_before(&mut self, frame: u64, is_open: bool) {
        self.index.discard_before(frame);
        if let Some((_, first)) = self.index.first() {
            self.rows.discard_before(first.rows);
            self.keys.discard_before(first.keys);
        }
        self.rows.free_spare(0);
        self.keys.free_spare(if is_open { self.end_key_words() } else { 0 });
    }

    pub fn clear(&mut self) {
        self.index.clear();
        self.rows.clear();
        self.keys.clear();
    }

    pub fn footprint(&self) -> Footprint {
        let entries = self.index.last().map_or(0, |(_, last)| last.entries);
        Footprint::fixed(self.loaded.bytes())
            + self.index.footprint()
            + self.rows.footprint(entries)
            + self.keys.footprint(4 * entries * self.width)
    }
}
