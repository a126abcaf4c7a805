//! The log itself: where it is in its blocks, and how it moves and is read.

use alloc::vec;

use super::blocks::{Block, Blocks, Key};
use super::entries::Entries;
use super::group::{GROUP_ENTRIES, GroupCodec};
use super::predict::{self, State};
use super::records::{Mark, Records};
use crate::direction::Direction;
use crate::memory::Footprint;
use crate::track::batch::Batch;
use crate::track::deltas;
use crate::track::log::{Log, RowQuery, Touched};
use crate::track::matrix::Matrix;

pub struct Packed {
    width: usize,
    records: Records,
    blocks: Blocks,
    /// Where the matrix is.
    cursor: Mark,
    entries: Entries,
    holding: Holding,
    has_changes: bool,
    codec: GroupCodec,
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

impl Packed {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            records: Records::new(),
            blocks: Blocks::new(width),
            cursor: Mark::default(),
            entries: Entries::new(width),
            holding: Holding::Nothing,
            has_changes: false,
            codec: GroupCodec::new(width),
        }
    }

    fn close_if_full(&mut self, matrix: &Matrix) {
        if self.blocks.index.last().is_none_or(|(_, last)| last.is_full(self.records.front)) {
            self.entries.write_end_keys(&mut self.blocks, matrix);
            self.entries.clear();
            self.holding = Holding::Nothing;
        }
    }

    /// Puts the cursor in the block for `frame`, unless it is there and nearer than either edge.
    fn enter_block(&mut self, matrix: &mut Matrix, frame: u64, touched: Touched<'_>) {
        let index = &self.blocks.index;
        if let Some((first_frame, _)) = index.last().filter(|_| self.holding == Holding::Open) {
            self.holding = Holding::Closed(first_frame);
            self.entries.write_end_keys(&mut self.blocks, matrix);
        }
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
        self.blocks.jump(matrix, self.cursor, edge, touched);
        self.entries.load(&self.blocks, &block, edge == end);
        (self.cursor, self.holding) = (edge, Holding::Closed(first_frame));
    }

    /// Moves the cursor over one record, to `next`.
    fn step(&mut self, matrix: &mut Matrix, next: Mark, touched: Touched<'_>) {
        let direction = Direction::of_move(self.cursor.count, next.count);
        for group in self.records.groups(self.cursor, next) {
            let changed = self.records.decode(&group, &mut self.codec);
            self.entries.replay(
                (group.number, changed),
                &mut self.codec,
                matrix,
                direction,
                touched,
            );
        }
        self.cursor = next;
    }

    fn next_through(&self, frame: u64) -> Option<Mark> {
        self.records.after(self.cursor).filter(|next| next.frame <= frame)
    }
}

/// Reading one row, without moving the matrix or decoding other groups.
impl Packed {
    fn new_codec(&self) -> GroupCodec {
        let mut codec = GroupCodec::new(self.width);
        codec.grow(self.codec.symbols.len() / self.width.max(1));
        codec
    }

    fn read_row(&self, query: RowQuery, words: &mut [u32], visit: &mut dyn FnMut(u64, &[u32])) {
        let with_entry = |(_, block): (u64, &Block)| {
            self.blocks.entry_of(block, query.row).map(|entry| (*block, entry))
        };
        let mut is_found = false;
        for (block, entry) in self.blocks.index.range(..=query.last).rev().filter_map(with_entry) {
            is_found = true;
            self.read_block(query, &block, entry, words, visit);
            if block.start.frame <= query.first {
                return;
            }
        }
        if !is_found {
            // The row first changes after the span, or never.
            let mut later = self.blocks.index.iter().filter(|&(frame, _)| frame > query.last);
            if let Some((block, entry)) = later.find_map(with_entry) {
                let position = self.blocks.key_position(&block, Key::StartWords, entry);
                self.blocks.keys.read(position, words);
            }
        }
    }

    /// Walks back from the end of `block` to its start or the span's first frame.
    fn read_block(
        &self,
        RowQuery { first, last, .. }: RowQuery,
        block: &Block,
        entry: usize,
        words: &mut [u32],
        visit: &mut dyn FnMut(u64, &[u32]),
    ) {
        let (mut slopes, mut curves) = (vec![0; self.width], vec![0; self.width]);
        if self.holding == Holding::Open && block.end == self.records.back {
            // The matrix is at the end of this block, and `words` came from it.
            [slopes, curves] = self.entries.state_of(entry).map(<[u32]>::to_vec);
        } else {
            let read = |key, into: &mut [u32]| {
                self.blocks.keys.read(self.blocks.key_position(block, key, entry), into);
            };
            read(Key::EndWords, words);
            read(Key::EndSlopes, &mut slopes);
            read(Key::EndCurves, &mut curves);
        }

        let (number, bit) = (entry / GROUP_ENTRIES, 1_u64 << (entry % GROUP_ENTRIES));
        let mut codec = self.new_codec();
        let mut mark = block.end;
        while mark != block.start && mark.frame > first {
            let before = self.records.before(mark);
            let group = self.records.groups(before, mark).find(|group| group.number >= number);
            if let Some(group) = group
                && group.number == number
                && self.records.changed(&group) & bit != 0
            {
                if mark.frame <= last {
                    visit(mark.frame, words);
                }
                let changed = self.records.decode(&group, &mut codec);
                let at = (changed & (bit - 1)).count_ones() as usize * self.width;
                let delta = &mut codec.codes[at..][..self.width];
                let state = State { slopes: &mut slopes, curves: &mut curves };
                predict::undo(state, &codec.symbols[at..], delta);
                deltas::apply(words, &[0], delta, Direction::Backward);
            }
            mark = before;
        }
    }
}

impl Log for Packed {
    fn grow(&mut self, rows: usize) {
        self.blocks.grow(rows);
    }

    fn push(&mut self, batch: &Batch, matrix: &Matrix) {
        self.entries.add_batch(batch, &mut self.blocks, matrix);
        self.has_changes = true;
    }

    fn commit(&mut self, frame: u64, matrix: &Matrix) {
        if !core::mem::take(&mut self.has_changes) {
            return;
        }
        if self.holding == Holding::Nothing {
            let block = self.blocks.new_block(self.cursor, self.entries.len());
            self.blocks.index.set(frame, block);
            self.holding = Holding::Open;
        }
        self.entries.encode(&mut self.codec, &mut self.records);
        self.records.commit(frame);
        self.cursor = self.records.back;
        if let Some(block) = self.blocks.index.last_mut() {
            (block.end, block.entries) = (self.cursor, self.entries.len());
        }
        // Playback starts by writing the end keys, and must not allocate.
        self.blocks.keys.hold(self.blocks.keys.len() + self.blocks.end_key_words());
        self.close_if_full(matrix);
    }

    fn seek(&mut self, matrix: &mut Matrix, _: u64, to: u64, touched: Touched<'_>) {
        if self.cursor.frame <= to && self.next_through(to).is_none() {
            return;
        }
        self.enter_block(matrix, to, touched);
        while self.cursor.frame > to {
            self.step(matrix, self.records.before(self.cursor), touched);
        }
        while let Some(next) = self.next_through(to) {
            self.step(matrix, next, touched);
        }
    }

    fn truncate_after(&mut self, frame: u64, matrix: &Matrix) {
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
        self.close_if_full(matrix);
    }

    fn discard_before(&mut self, frame: u64, _: bool) {
        self.records.discard_before(frame);
        self.blocks.discard_before(frame, self.holding == Holding::Open);
    }

    fn clear(&mut self) {
        self.records.clear();
        self.blocks.clear();
        self.entries.clear();
        (self.cursor, self.holding) = (Mark::default(), Holding::Nothing);
    }

    fn reserve(&mut self, _: usize, _: usize) {
        // A packed size cannot be known ahead, and a budget frees what is not in use.
    }

    fn read_back(&self, query: RowQuery, words: &mut [u32], visit: &mut dyn FnMut(u64, &[u32])) {
        self.read_row(query, words, visit);
    }

    fn weigh_lanes(&self, weights: &mut [u64]) {
        let mut codec = self.new_codec();
        let mut mark = self.records.front;
        while let Some(next) = self.records.after(mark) {
            for group in self.records.groups(mark, next) {
                let changed = self.records.decode(&group, &mut codec);
                codec.weigh_lanes(changed, weights);
            }
            mark = next;
        }
    }

    fn footprint(&self) -> Footprint {
        let working = Footprint::fixed(self.entries.heap() + self.codec.heap());
        working + self.records.footprint() + self.blocks.footprint()
    }
}
