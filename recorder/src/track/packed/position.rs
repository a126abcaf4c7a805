//! Where one matrix is in the log of a shard, and how it moves.

use super::blocks::{Block, Blocks};
use super::entries::Entries;
use super::group::GroupCodec;
use super::records::{Mark, Records};
use crate::track::mover::Mover;

/// Over more frames than this, a seek adds up the deltas before it touches the matrix.
const FEW_FRAMES: u64 = 8;

pub(super) struct Position {
    pub entries: Entries,
    pub cursor: Mark,
    /// The first frame of the block that `entries` is about. With none, the cursor is at the end of one.
    pub block: Option<u64>,
}

/// How a seek gets into the block of its frame.
#[derive(Clone, Copy)]
pub(super) struct Jump {
    first_frame: u64,
    block: Block,
    is_to_end: bool,
}

impl Jump {
    pub const fn edge(self) -> Mark {
        if self.is_to_end { self.block.end } else { self.block.start }
    }
}

impl Position {
    pub fn new(width: usize) -> Self {
        Self { entries: Entries::new(width), cursor: Mark::default(), block: None }
    }

    /// The same, for another matrix that only reads.
    pub fn copy(&self) -> Self {
        Self { entries: self.entries.for_reading(), ..*self }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.entries.heap()
    }

    pub fn is_at(&self, records: &Records, frame: u64) -> bool {
        self.cursor.frame <= frame && self.next_through(records, frame).is_none()
    }

    /// None if the cursor is in the block for `frame`, and nearer than either edge.
    pub fn jump_for(&self, (records, blocks): (&Records, &Blocks), frame: u64) -> Option<Jump> {
        let (first_frame, &block) = blocks.index.get_record(frame).or(blocks.index.first())?;
        let to_end = block.end.frame.saturating_sub(frame);
        let is_whole = block.start.count >= records.front.count;
        let to_start = if is_whole { frame.saturating_sub(first_frame) + 1 } else { u64::MAX };
        // An edge costs about as much as a few records.
        let is_near = self.cursor.frame.abs_diff(frame) <= to_end.min(to_start).saturating_add(8);
        let jump = Jump { first_frame, block, is_to_end: to_end <= to_start };
        (self.block != Some(first_frame) || !is_near).then_some(jump)
    }

    /// Each block that the jump passes is closed.
    pub fn seek(
        &mut self,
        (records, blocks): (&Records, &Blocks),
        (frame, jump): (u64, Option<Jump>),
        mover: &mut Mover<'_, '_>,
        codec: &mut GroupCodec,
    ) {
        if let Some(jump @ Jump { first_frame, block, is_to_end }) = jump {
            let edge = jump.edge();
            blocks.jump(mover, self.cursor, edge);
            self.entries.load(blocks, &block, is_to_end);
            (self.cursor, self.block) = (edge, Some(first_frame));
        }
        let next = |this: &Self| match this.cursor.frame > frame {
            true => Some(records.before(this.cursor)),
            false => this.next_through(records, frame),
        };
        let adds_up = self.cursor.frame.abs_diff(frame) > FEW_FRAMES;
        while let Some(next) = next(self) {
            let mover = (!adds_up).then_some(&mut *mover);
            self.entries.step(records, (self.cursor, next), mover, codec);
            self.cursor = next;
        }
        if adds_up {
            self.entries.apply_sums(mover, &mut codec.codes);
        }
    }

    fn next_through(&self, records: &Records, frame: u64) -> Option<Mark> {
        records.after(self.cursor).filter(|next| next.frame <= frame)
    }
}
