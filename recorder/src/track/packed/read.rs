//! Reading one row of a packed log, without moving the matrix or decoding other groups.

use alloc::vec;

use super::blocks::{Block, Key};
use super::group::{GROUP_ENTRIES, GroupCodec};
use super::predict::{self, State};
use super::{Holding, Packed};
use crate::Direction;
use crate::track::{RowQuery, batch};

impl Packed {
    pub(super) fn new_codec(&self) -> GroupCodec {
        let mut codec = GroupCodec::new(self.width);
        codec.grow(self.codec.symbols.len() / self.width.max(1));
        codec
    }

    pub(super) fn read_row(
        &self,
        query: RowQuery,
        words: &mut [u32],
        visit: &mut dyn FnMut(u64, &[u32]),
    ) {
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
                batch::apply(words, &[0], delta, Direction::Backward);
            }
            mark = before;
        }
    }
}
