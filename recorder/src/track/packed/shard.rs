//! The log of some neighbouring cells.

use super::blocks::{Block, Blocks};
use super::entries::Entries;
use super::future::Future;
use super::group::GroupCodec;
use super::position::Position;
use super::records::{Mark, Records};
use crate::memory::Footprint;
use crate::track::matrix::Matrix;
use crate::track::mover::Mover;

pub(super) struct Shard {
    pub has_changes: bool,
    records: Records,
    blocks: Blocks,
    /// That of the matrix that is recorded. In no block, it is at the back, and the next record starts one.
    own: Position,
    /// Whether the last block has no end keys yet. `own` is then in it, at the back.
    is_open: bool,
    /// See [`Block::is_full`].
    phase: u64,
}

impl Shard {
    pub fn new(width: usize, page_bytes: usize, phase: u64) -> Self {
        Self {
            has_changes: false,
            records: Records::new(page_bytes),
            blocks: Blocks::new(width, page_bytes),
            own: Position::new(width),
            is_open: false,
            phase,
        }
    }

    pub const fn records(&self) -> &Records {
        &self.records
    }

    pub const fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    pub const fn position(&self) -> &Position {
        &self.own
    }

    #[inline]
    pub const fn entries(&self) -> &Entries {
        &self.own.entries
    }

    #[inline]
    pub const fn entries_mut(&mut self) -> &mut Entries {
        &mut self.own.entries
    }

    /// Whether `block` has no end keys, because the entries and the matrix are at its end.
    pub fn is_open(&self, block: &Block) -> bool {
        self.is_open && block.end == self.records.back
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
        let Position { entries, cursor, block } = &mut self.own;
        if block.is_none() {
            self.blocks.index.set(frame, self.blocks.new_block(*cursor));
            (*block, self.is_open) = (Some(frame), true);
        }
        entries.encode((&mut self.blocks, &mut self.records), matrix, codec);
        self.records.commit(frame);
        *cursor = self.records.back;
        if let Some(block) = self.blocks.index.last_mut() {
            (block.end, block.entries) = (*cursor, entries.len());
        }
        // Playback starts by writing the end keys, and must not allocate.
        let (closing, keys) = (self.blocks.closing_words(), &mut self.blocks.keys);
        keys.hold(keys.len() + closing);
        if looks_ahead && closing > 4 * keys.page_len() {
            keys.hold((keys.capacity() + closing / 64).min(keys.len() + closing + closing * 3 / 2));
        }
        self.end_block_if_full(matrix, codec);
    }

    /// Writes the end keys of the last block, unless it has them.
    fn close(&mut self, matrix: &Matrix, codec: &mut GroupCodec) {
        if core::mem::take(&mut self.is_open) {
            self.own.entries.close(&mut self.blocks, matrix, &mut codec.codes);
        }
    }

    fn end_block_if_full(&mut self, matrix: &Matrix, codec: &mut GroupCodec) {
        let last = self.blocks.index.last();
        if last.is_none_or(|(_, last)| last.is_full(self.records.front, self.phase)) {
            self.close(matrix, codec);
            self.own.entries.clear();
            self.own.block = None;
        }
    }

    pub fn seek(&mut self, mover: &mut Mover<'_, '_>, frame: u64, codec: &mut GroupCodec) {
        if !self.own.is_at(&self.records, frame) {
            self.close(mover.matrix, codec);
            let log = (&self.records, &self.blocks);
            self.own.seek(log, (frame, self.own.jump_for(log, frame)), mover, codec);
        }
    }

    /// Moves another matrix than `own`, whose frames have not been discarded since it last moved.
    pub fn seek_other(
        &mut self,
        own: &Matrix,
        (other, mover): (&mut Position, &mut Mover<'_, '_>),
        frame: u64,
        codec: &mut GroupCodec,
    ) {
        if other.is_at(&self.records, frame) {
            return;
        }
        // It may be in a first block that came after its frame, and has been replaced.
        if other.cursor == self.records.front {
            other.block = None;
        }
        let jump = other.jump_for((&self.records, &self.blocks), frame);
        match jump {
            // A jump knows only the cells of closed blocks. The next record opens the last again.
            Some(jump) => {
                let last_start = self.blocks.index.last().map_or(0, |(_, last)| last.start.count);
                if other.cursor.count.max(jump.edge().count) > last_start {
                    self.close(own, codec);
                }
            }
            None => {
                let block = other.block.and_then(|first| self.blocks.index.get(first));
                block.into_iter().for_each(|block| other.entries.catch_up(&self.blocks, block));
            }
        }
        other.seek((&self.records, &self.blocks), (frame, jump), mover, codec);
    }

    pub fn truncate_after(&mut self, frame: u64, matrix: &Matrix, codec: &mut GroupCodec) {
        if self.is_open || self.own.block.is_none() {
            return;
        }
        self.records.truncate(self.own.cursor);
        self.blocks.reopen(frame);
        match self.blocks.index.last_mut() {
            Some(block) => block.end = self.own.cursor,
            None => self.own.entries.clear(),
        }
        self.own.entries.reopen();
        self.is_open = true;
        self.end_block_if_full(matrix, codec);
    }

    /// See [`Log::shorten`](crate::track::log::Log::shorten). Entries are in the order of their first
    /// change, so those behind one that goes are of truncated records too.
    pub fn shorten(&mut self, cells: usize, matrix: &Matrix, codec: &mut GroupCodec) {
        let Some((first_frame, &last)) = self.blocks.index.last() else { return };
        let kept = self.blocks.cells_of(&last).flatten().position(|&cell| cell as usize >= cells);
        let Some(kept) = kept else { return };
        if !self.is_open {
            self.own.entries.load(&self.blocks, &last, true);
        }
        self.own.entries.truncate(kept);
        self.blocks.index.last_mut().into_iter().for_each(|last| last.entries = kept);
        (self.own.block, self.is_open) = (Some(first_frame), false);
        self.truncate_after(self.own.cursor.frame, matrix, codec);
    }

    /// The records after the cursor, if there are any.
    pub fn copy_future(&self) -> Option<Future> {
        let has_any = self.own.cursor != self.records.back;
        has_any.then(|| Future::copy(&self.records, &self.blocks, self.own.cursor))
    }

    /// Appends what was copied at the cursor, which is at the back.
    pub fn rejoin(&mut self, future: Future, matrix: &Matrix, codec: &mut GroupCodec) {
        let last = self.blocks.index.last().map(|(first_frame, block)| (first_frame, *block));
        if let (None, Some((_, block))) = (self.own.block, last) {
            self.own.entries.load(&self.blocks, &block, true);
        }
        match (future.continues_block(), self.is_open) {
            (true, false) => self.blocks.reopen(self.own.cursor.frame),
            (true, true) => self.is_open = false,
            (false, _) => self.close(matrix, codec),
        }
        future.append((&mut self.records, &mut self.blocks), (&self.own.entries, matrix), codec);
        self.own.block = last.map(|(first_frame, _)| first_frame);
        if let (None, Some((first_frame, block))) = (last, self.blocks.index.first()) {
            self.own.entries.load(&self.blocks, block, false);
            self.own.block = Some(first_frame);
        }
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.records.discard_before(frame);
        self.blocks.discard_before(frame, self.is_open);
    }

    /// Frees what only records that have gone needed. So the newest frame alone needs no predictor, and no keys.
    pub fn free_unused(&mut self) {
        if self.records.front == self.records.back {
            self.blocks.discard_all();
            self.own.entries = Entries::new(self.own.entries.width());
            (self.own.block, self.is_open) = (None, false);
        } else if self.blocks.index.len() <= 2 {
            let most = self.blocks.index.iter().map(|(_, block)| block.entries).max();
            self.own.entries.shrink_to(most.unwrap_or(0));
        }
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.blocks.clear();
        self.own.entries.clear();
        self.own.entries.drop_changes();
        (self.own.cursor, self.own.block) = (Mark::default(), None);
        (self.is_open, self.has_changes) = (false, false);
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::history(self.own.entries.heap())
            + self.records.footprint()
            + self.blocks.footprint()
    }
}
