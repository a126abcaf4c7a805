//! Blocks of records, and the keys by which a seek enters one without replaying the others.

use alloc::vec::Vec;

use super::records::Mark;
use crate::cells::MOST_LANES;
use crate::container::FrameRecordContainer;
use crate::direction::Direction;
use crate::memory::Footprint;
use crate::pages::Pages;
use crate::track::deltas::{self, BATCH_ROWS};
use crate::track::mover::Mover;

/// The cells of a shard.
pub(super) const SHARD_CELLS: usize = 4096;
const SET_WORDS: usize = SHARD_CELLS / 32;

/// A block ends at this many records. Keys cost 16 bytes per word and block; a seek replays up to
/// half a block.
pub(super) const MOST_RECORDS: u64 = 600;
const FEWEST_RECORDS: u64 = 8;

/// Some consecutive records. Its *entries* are the cells that they change, in the order in which
/// they first do. So a cell that rests through a block costs that block nothing.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub start: Mark,
    pub end: Mark,
    pub entries: usize,
    /// The words of its set of cells, which follows its keys.
    set_words: usize,
    /// Where its cells and its keys are.
    pub cells: u64,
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
    /// `front` is where the history starts. Blocks with another `phase` end in other frames.
    pub const fn is_full(&self, front: Mark, phase: u64) -> bool {
        let records = self.end.count - self.start.count;
        // Keys grow with churn, and go only with their whole block. So a budget that holds less
        // than this block needs it to end.
        if front.count > self.start.count {
            return records >= FEWEST_RECORDS;
        }
        records >= MOST_RECORDS - if self.start.count == 0 { phase } else { 0 }
    }
}

/// A bit for each cell of a shard.
#[derive(Clone, Copy)]
pub(super) struct CellSet([u32; SET_WORDS]);

impl CellSet {
    pub const EMPTY: Self = Self([0; SET_WORDS]);

    pub fn of(cells: &[u32]) -> Self {
        let mut set = Self::EMPTY;
        cells.iter().for_each(|&cell| set.0[cell as usize / 32 % SET_WORDS] |= 1 << (cell % 32));
        set
    }

    /// Tells whether it had the cell.
    pub const fn remove(&mut self, cell: u32) -> bool {
        let (word, bit) = (&mut self.0[cell as usize / 32 % SET_WORDS], 1 << (cell % 32));
        core::mem::replace(word, *word & !bit) & bit != 0
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Without the zeros at its end.
    fn words(&self) -> &[u32] {
        &self.0[..self.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
    }
}

pub(super) struct Blocks {
    width: usize,
    /// By the frame of their first record.
    pub index: FrameRecordContainer<Block>,
    pub cells: Pages<u32>,
    pub keys: Pages<u32>,
    /// The cells of all blocks that have been closed.
    ever: CellSet,
}

impl Blocks {
    pub fn new(width: usize, page_bytes: usize) -> Self {
        let (cells, keys) = (Pages::new(page_bytes / 8), Pages::new(page_bytes / 4));
        Self { width, index: FrameRecordContainer::new(), cells, keys, ever: CellSet::EMPTY }
    }

    /// A block that begins at `start`, and has no entry yet.
    pub const fn new_block(&self, start: Mark) -> Block {
        let (cells, keys) = (self.cells.end(), self.keys.end());
        Block { start, end: start, entries: 0, set_words: 0, cells, keys }
    }

    pub const fn key_position(&self, block: &Block, key: Key, entry: usize) -> u64 {
        block.keys + ((key as usize * block.entries + entry) * self.width) as u64
    }

    pub fn cells_of(&self, block: &Block) -> impl Iterator<Item = &[u32]> {
        self.cells.slices(block.cells, block.entries)
    }

    /// The words of `entries` entries, from the first of `key` on.
    pub fn copy_keys(&self, block: &Block, key: Key, entries: usize) -> Vec<u32> {
        self.keys.copy(self.key_position(block, key, 0), entries * self.width)
    }

    /// Gives the last block the end `keys` that it had when it may have had fewer entries. The
    /// others rest through it.
    pub fn extend_end_keys(&mut self, block: &Block, keys: &[u32]) {
        let mut resting = self.copy_keys(block, Key::StartWords, block.entries);
        for key in keys.chunks(keys.len() / 3) {
            self.keys.extend(key);
            self.keys.extend(&resting[key.len()..]);
            resting.fill(0);
        }
    }

    /// Ends the last block, whose keys have been written, with the set of its cells.
    pub fn close(&mut self, cells: &[u32]) {
        let set = CellSet::of(cells);
        self.keys.extend(set.words());
        self.ever.0.iter_mut().zip(set.0).for_each(|(ever, word)| *ever |= word);
        self.index.last_mut().into_iter().for_each(|last| last.set_words = set.words().len());
    }

    /// Whether a block may have one of `cells`.
    pub fn has_any(&self, block: &Block, cells: &CellSet) -> bool {
        let position = self.key_position(block, Key::EndCurves, block.entries);
        let (mut wanted, mut shared) = (&cells.0[..], 0);
        for words in self.keys.slices(position, block.set_words) {
            shared |= words.iter().zip(wanted).fold(0, |shared, (a, b)| shared | a & b);
            wanted = &wanted[words.len()..];
        }
        shared != 0 || block.set_words == 0
    }

    /// Moves the matrix from `from` to `to`, which is the edge of a block. Each cell that changed on
    /// the way is loaded once, from the block nearest to `to` that has it.
    pub fn jump(&self, mover: &mut Mover<'_, '_>, from: Mark, to: Mark) {
        let (mut left, mut count) = (self.ever, self.ever.len());
        let mut load = |block: &Block, key| {
            if self.has_any(block, &left) {
                count -= self.load(mover, block, key, &mut left);
            }
            count > 0
        };
        if to.count < from.count {
            let mut passed = self.index.range(to.frame + 1..=from.frame);
            passed.all(|(_, block)| load(block, Key::StartWords));
        } else if to.count > from.count {
            let earlier = self.index.range(..=to.frame).rev();
            let mut passed = earlier.take_while(|(_, block)| block.end.count > from.count);
            passed.all(|(_, block)| load(block, Key::EndWords));
        }
    }

    /// Loads those cells of a block that are `left`, takes them from that, and returns their number.
    fn load(
        &self,
        mover: &mut Mover<'_, '_>,
        block: &Block,
        key: Key,
        left: &mut CellSet,
    ) -> usize {
        const CELLS: usize = BATCH_ROWS / 4;
        let (mut cells, mut old, mut new) =
            ([0; CELLS], [0; CELLS * MOST_LANES], [0; CELLS * MOST_LANES]);
        let listed = self.cells_of(block).flatten().enumerate();
        let (mut wanted, mut count) = (listed.filter(|(_, cell)| left.remove(**cell)), 0);
        loop {
            let (mut len, width) = (0, self.width);
            for (entry, &cell) in wanted.by_ref().take(CELLS) {
                self.keys
                    .read(self.key_position(block, key, entry), &mut new[len * width..][..width]);
                (cells[len], len) = (cell, len + 1);
            }
            if len == 0 {
                return count;
            }
            mover.matrix.gather(&cells[..len], &mut old[..len * width]);
            deltas::add(&mut new[..len * width], &old, Direction::Backward);
            mover.apply(&cells[..len], &new[..len * width], Direction::Forward);
            count += len;
        }
    }

    /// Drops the blocks after `frame`, and the end keys of the one that is left last.
    pub fn reopen(&mut self, frame: u64) {
        let first = self.index.first().map(|(_, block)| *block);
        self.index.truncate_after(frame);
        self.index.last_mut().into_iter().for_each(|last| last.set_words = 0);
        let last = self.index.last().map(|(_, last)| (*last, last.entries));
        let Some((block, entries)) = last.or(first.map(|first| (first, 0))) else { return };
        self.cells.truncate(block.cells + entries as u64);
        self.keys.truncate(block.keys + (entries * self.width) as u64);
    }

    /// An upper bound on the words that closing the last block takes.
    pub fn closing_words(&self) -> usize {
        self.index.last().map_or(0, |(_, last)| 3 * last.entries * self.width + SET_WORDS)
    }

    pub fn discard_before(&mut self, frame: u64, is_open: bool) {
        self.index.discard_before(frame);
        if let Some((_, first)) = self.index.first() {
            self.cells.discard_before(first.cells);
            self.keys.discard_before(first.keys);
        }
        self.cells.free_spare(0);
        self.keys.free_spare(if is_open { self.closing_words() } else { 0 });
    }

    pub fn discard_all(&mut self) {
        self.index = FrameRecordContainer::new();
        for pages in [&mut self.cells, &mut self.keys] {
            pages.clear();
            pages.free_spare(0);
        }
    }

    pub fn clear(&mut self) {
        self.index.clear();
        self.cells.clear();
        self.keys.clear();
        self.ever = CellSet::EMPTY;
    }

    pub fn footprint(&self) -> Footprint {
        self.index.footprint() + self.cells.footprint() + self.keys.footprint()
    }
}
