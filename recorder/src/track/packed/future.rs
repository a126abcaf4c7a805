//! The end of a shard's log, while another branch has its place.

use alloc::vec::Vec;

use super::blocks::{Block, Blocks, Key, MOST_RECORDS};
use super::entries::Entries;
use super::group::GroupCodec;
use super::records::{LaterRecords, Mark, Records};
use crate::buffer::Buffer;
use crate::track::matrix::Matrix;

/// The records after a fork, and their blocks. The first of those can have begun before the fork. It
/// then stays in the log too, where other branches add entries to it and never take any away.
pub(super) struct Future {
    records: LaterRecords,
    blocks: Vec<LaterBlock>,
}

struct LaterBlock {
    first_frame: u64,
    start: Mark,
    end: Mark,
    /// Both are empty for a block that stays in the log.
    cells: Vec<u32>,
    start_words: Vec<u32>,
    /// The keys of its end can be larger than the records of a short branch. Those are left out, as
    /// finding them again takes no longer than a seek.
    end_keys: Option<Vec<u32>>,
}

impl Future {
    /// Copies what is after `fork`. Every block has its end keys.
    pub fn copy(records: &Records, blocks: &Blocks, fork: Mark) -> Self {
        let later = blocks.index.iter().rev().take_while(|(_, it)| it.end.count > fork.count);
        let copy = |(first_frame, block): (u64, &Block)| {
            let (start, end, stays) = (block.start, block.end, block.start.count < fork.count);
            let is_short = end.count - start.count.max(fork.count) <= MOST_RECORDS / 2;
            let own = if stays { 0 } else { block.entries };
            LaterBlock {
                first_frame,
                start,
                end,
                cells: blocks.cells.copy(block.cells, own),
                start_words: blocks.copy_keys(block, Key::StartWords, own),
                end_keys: (!is_short)
                    .then(|| blocks.copy_keys(block, Key::EndWords, 3 * block.entries)),
            }
        };
        let mut blocks: Vec<_> = later.map(copy).collect();
        blocks.reverse();
        blocks.shrink_to_fit();
        Self { records: records.copy_after(fork), blocks }
    }

    /// Whether it goes on with the block that the fork is in.
    pub fn continues_block(&self) -> bool {
        self.blocks[0].cells.is_empty()
    }

    /// Appends it to a log that ends at the fork, where `entries` and `matrix` are. The last block of
    /// that is open if it [continues](Self::continues_block), and all are closed afterwards.
    pub fn append(
        self,
        (records, blocks): (&mut Records, &mut Blocks),
        (entries, matrix): (&Entries, &Matrix),
        codec: &mut GroupCodec,
    ) {
        let fork = records.back;
        records.append(self.records);
        for LaterBlock { first_frame, start, end, cells, start_words, end_keys } in self.blocks {
            if !cells.is_empty() {
                let mut block = blocks.new_block(start);
                block.entries = cells.len();
                blocks.index.set(first_frame, block);
                blocks.cells.extend(&cells);
                blocks.keys.extend(&start_words);
            }
            let Some(block) = blocks.index.last_mut() else { return };
            block.end = end;
            let block = *block;
            match end_keys {
                Some(keys) => blocks.extend_end_keys(&block, &keys),
                None if cells.is_empty() => {
                    entries.at_hand(matrix).write_end_keys((records, fork..end), blocks, codec);
                }
                None => Entries::at_start(entries.width(), start_words).write_end_keys(
                    (records, start..end),
                    blocks,
                    codec,
                ),
            }
            blocks.close(&blocks.cells.copy(block.cells, block.entries));
        }
    }

    pub fn bytes(&self) -> usize {
        let of_block = |it: &LaterBlock| {
            it.cells.bytes() + it.start_words.bytes() + it.end_keys.as_ref().map_or(0, Vec::bytes)
        };
        self.records.bytes() + self.blocks.bytes() + self.blocks.iter().map(of_block).sum::<usize>()
    }
}
