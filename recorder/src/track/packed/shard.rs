//! The log of some neighbouring cells: where it is in its blocks, and how it moves.

use super::blocks::{Block, Blocks};
use super::entries::Entries;
use super::group::GroupCodec;
use super::records::{Mark, Records};
use crate::direction::Direction;
use crate::memory::Footprint;
use crate::track::matrix::Matrix;
use crate::track::mover::Mover;

pub(super) struct Shard {
    pub entries: Entries,
    pub has_changes: bool,
    records: Records,
    blocks: Blocks,
    /// Where the matrix is.
    cursor: Mark,
    holding: Holding,
    /// See [`Block::is_full`].
    phase: u64,
}

/// Which block `entries` is about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holding {
    /// None: the cursor is at the back, and the next record starts a block.
    Nothing,
    /// The last block, which has no end keys yet. The cursor is at the back.
    Open,
    /// The block whose first record has this frame.
    Closed(u64),
}

impl Shard {
    pub fn new(width: usize, page_bytes: usize, phase: u64) -> Self {
        Self {
            entries: Entries::new(width),
            has_changes: false,
            records: Records::new(page_bytes),
            blocks: Blocks::new(width, page_bytes),
            cursor: Mark::default(),
            holding: Holding::Nothing,
            phase,
        }
    }

    pub const fn records(&self) -> &Records {
        &self.records
    }

    pub const fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    /// Whether `block` has no end keys, because `entries` and the matrix are at its end.
    pub fn is_open(&self, block: &Block) -> bool {
        self.holding == Holding::Open && block.end == self.records.back
    }

    /// Ends a record that has changes. If it `looks_ahead`, it also gets some of the memory for the
    /// keys of the next block, so that no frame has to get it all.
    pub fn commit(
        &mut self,
        frame: u64,
        matrix: &Matrix,
        codec: &mut GroupCodec,
        looks_ahead: bool,
    ) {
        if self.holding == Holding::Nothing {
            let block = self.blocks.new_block(self.cursor);
            self.blocks.index.set(frame, block);
            self.holding = Holding::Open;
        }
        self.entries.encode((&mut self.blocks, &mut self.records), matrix, codec);
        self.records.commit(frame);
        self.cursor = self.records.back;
        if let Some(block) = self.blocks.index.last_mut() {
            (block.end, block.entries) = (self.cursor, self.entries.len());
        }
        // Playback starts by writing the end keys, and must not allocate.
        let (closing, keys) = (self.blocks.closing_words(), &mut self.blocks.keys);
        keys.hold(keys.len() + closing);
        if looks_ahead && closing > 4 * keys.page_len() {
            keys.hold((keys.capacity() + closing / 64).min(keys.len() + closing + closing * 3 / 2));
        }
        self.close_if_full(matrix, codec);
    }

    fn close_if_full(&mut self, matrix: &Matrix, codec: &mut GroupCodec) {
        let last = self.blocks.index.last();
        if last.is_none_or(|(_, last)| last.is_full(self.records.front, self.phase)) {
            self.entries.close(&mut self.blocks, matrix, &mut codec.codes);
            self.entries.clear();
            self.holding = Holding::Nothing;
        }
    }

    pub fn seek(&mut self, mover: &mut Mover<'_, '_>, frame: u64, codec: &mut GroupCodec) {
        if self.cursor.frame <= frame && self.next_through(frame).is_none() {
            return;
        }
        let last = self.blocks.index.last().filter(|_| self.holding == Holding::Open);
        if let Some((first_frame, _)) = last {
            self.holding = Holding::Closed(first_frame);
            self.entries.close(&mut self.blocks, mover.matrix, &mut codec.codes);
        }
        self.enter_block(mover, frame);
        while self.cursor.frame > frame {
            self.step(mover, self.records.before(self.cursor), codec);
        }
        while let Some(next) = self.next_through(frame) {
            self.step(mover, next, codec);
        }
    }

    /// Puts the cursor in the block for `frame`, unless it is there and nearer than either edge.
    fn enter_block(&mut self, mover: &mut Mover<'_, '_>, frame: u64) {
        let index = &self.blocks.index;
        let Some((first_frame, &block)) = index.get_record(frame).or(index.first()) else { return };
        let Block { start, end, .. } = block;
        let to_end = end.frame.saturating_sub(frame);
        let is_whole = start.count >= self.records.front.count;
        let to_start = if is_whole { frame.saturating_sub(first_frame) + 1 } else { u64::MAX };
        // An edge costs about as much as a few records.
        let is_near = self.cursor.frame.abs_diff(frame) <= to_end.min(to_start).saturating_add(8);
        if self.holding == Holding::Closed(first_frame) && is_near {
            return;
        }
        let edge = if to_end <= to_start { end } else { start };
        self.blocks.jump(mover, self.cursor, edge);
        self.entries.load(&self.blocks, &block, edge == end);
        (self.cursor, self.holding) = (edge, Holding::Closed(first_frame));
    }

    /// Moves the cursor over one record, to `next`.
    fn step(&mut self, mover: &mut Mover<'_, '_>, next: Mark, codec: &mut GroupCodec) {
        let direction = Direction::of_move(self.cursor.count, next.count);
        let mut asked = 0;
        for group in self.records.groups(self.cursor, next) {
            self.records.prefetch_after(&group, &mut asked);
            let changed = self.records.decode(&group, codec);
            self.entries.replay((group.number, changed), codec, mover, direction);
        }
        self.cursor = next;
    }

    fn next_through(&self, frame: u64) -> Option<Mark> {
        self.records.after(self.cursor).filter(|next| next.frame <= frame)
    }

    pub fn truncate_after(&mut self, frame: u64, matrix: &Matrix, codec: &mut GroupCodec) {
        if !matches!(self.holding, Holding::Closed(_)) {
            return;
        }
        self.records.truncate(self.cursor);
        self.blocks.reopen(frame);
        match self.blocks.index.last_mut() {
            Some(block) => block.end = self.cursor,
            None => self.entries.clear(),
        }
        self.entries.reopen();
        self.holding = Holding::Open;
        self.close_if_full(matrix, codec);
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.records.discard_before(frame);
        self.blocks.discard_before(frame, self.holding == Holding::Open);
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.blocks.clear();
        self.entries.clear();
        self.entries.drop_changes();
        (self.cursor, self.holding, self.has_changes) = (Mark::default(), Holding::Nothing, false);
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::fixed(self.entries.heap()) + self.records.footprint() + self.blocks.footprint()
    }
}
