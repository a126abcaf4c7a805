//! Reading some cells of a shard, without moving the matrix or decoding other groups.

use alloc::vec::Vec;
use core::ops::Range;

use super::blocks::{Block, CellSet, Key};
use super::group::{GROUP_ENTRIES, GroupCodec};
use super::predict;
use super::records::{Group, Records};
use super::shard::Shard;
use crate::bits::{self, ones};
use crate::direction::Direction;
use crate::simd::vectorized;
use crate::track::reading::Reading;

/// Reads the cells at `wanted` among those of `reading`.
pub(super) fn read(
    shard: &Shard,
    reading: &mut Reading,
    wanted: Range<usize>,
    codec: &mut GroupCodec,
) {
    let (blocks, Reading { first, last, .. }) = (shard.blocks(), &*reading);
    let (first, last, all) = (*first, *last, CellSet::of(&reading.cells()[wanted.clone()]));
    // The cells that no block has had yet. The nearest key of each has its value.
    let (mut unseen, mut count) = (all, wanted.len());
    let mut visit = |block: &Block, is_earlier: bool| {
        let is_in_span = is_earlier && block.end.frame > first;
        if !is_in_span && count == 0 {
            return false;
        } else if !blocks.has_any(block, if is_in_span { &all } else { &unseen }) {
            return true;
        }
        let mut entries = find_entries(shard, block, reading.cells(), wanted.clone());
        entries.retain(|&(entry, index)| {
            let is_new = unseen.remove(reading.cells()[index]);
            count -= usize::from(is_new);
            // The end of the open block is where the matrix is.
            if is_new && !(is_earlier && shard.is_open(block)) {
                let key = if is_earlier { Key::EndWords } else { Key::StartWords };
                blocks.keys.read(blocks.key_position(block, key, entry), reading.words_mut(index));
            }
            is_in_span
        });
        walk_back(shard, block, &entries, reading, codec);
        true
    };
    blocks.index.range(..=last).rev().all(|(_, block)| visit(block, true));
    blocks.index.range(last.saturating_add(1)..).all(|(_, block)| visit(block, false));
}

/// The entries of a block that are among `cells[wanted]`, each with its position in `cells`.
fn find_entries(
    shard: &Shard,
    block: &Block,
    cells: &[u32],
    wanted: Range<usize>,
) -> Vec<(usize, usize)> {
    let (lowest, highest) = (cells[wanted.start], cells[wanted.end - 1]);
    let is_near = |cell: &u32| cell.wrapping_sub(lowest) <= highest - lowest;
    let (mut found, mut first) = (Vec::new(), 0);
    for listed in shard.blocks().cells_of(block) {
        if listed.iter().fold(false, |any, cell| any | is_near(cell)) {
            for (cell, entry) in listed.iter().zip(first..).filter(|(cell, _)| is_near(cell)) {
                found.extend(cells.binary_search(cell).ok().map(|index| (entry, index)));
            }
        }
        first += listed.len();
    }
    found
}

/// Takes some entries from the end of their block to its start, or to the first frame of the span.
fn walk_back(
    shard: &Shard,
    block: &Block,
    entries: &[(usize, usize)],
    reading: &mut Reading,
    codec: &mut GroupCodec,
) {
    let Some(&(_, index)) = entries.first() else { return };
    let (blocks, records, width) =
        (shard.blocks(), shard.records(), reading.words_mut(index).len());
    let mut states = alloc::vec![0; entries.len() * 2 * width];
    for (&(entry, _), state) in entries.iter().zip(states.chunks_mut(2 * width)) {
        for (part, key) in [Key::EndSlopes, Key::EndCurves].into_iter().enumerate() {
            let words = &mut state[part * width..][..width];
            match shard.is_open(block) {
                true => words.copy_from_slice(shard.entries().state_of(entry)[part]),
                false => blocks.keys.read(blocks.key_position(block, key, entry), words),
            }
        }
    }
    codec.grow(block.entries);
    let mut mark = block.end;
    while mark != block.start && mark.frame > reading.first {
        let (before, mut next) = (records.before(mark), 0);
        for group in records.groups(before, mark) {
            let (mut changed, mut is_decoded) = (None, false);
            while let Some(&(entry, index)) =
                entries.get(next).filter(|it| it.0 / GROUP_ENTRIES <= group.number)
            {
                next += 1;
                if entry / GROUP_ENTRIES < group.number {
                    continue;
                }
                let (changed, bit) = (
                    *changed.get_or_insert_with(|| records.changed(&group)),
                    entry % GROUP_ENTRIES,
                );
                if changed >> bit & 1 == 1 {
                    if !core::mem::replace(&mut is_decoded, true) {
                        decode(records, &group, codec);
                    }
                    let at = (changed & bits::first(bit)).count_ones() as usize * width;
                    let (slopes, curves) = states[(next - 1) * 2 * width..].split_at_mut(width);
                    let delta = &mut codec.codes[at..][..width];
                    predict::replay((slopes, curves), delta, Direction::Backward);
                    reading.undo(index, mark.frame, delta);
                }
            }
            if next == entries.len() {
                break;
            }
        }
        mark = before;
    }
}

fn decode(records: &Records, group: &Group<'_>, codec: &mut GroupCodec) -> u64 {
    vectorized!(simd => records.decode(simd, group, codec))
}

/// See [`Log::weigh_lanes`](crate::track::log::Log::weigh_lanes).
pub(super) fn weigh_lanes(
    shard: &Shard,
    codec: &mut GroupCodec,
    weigh: &mut dyn FnMut(u32, usize, u64),
) {
    let (blocks, records) = (shard.blocks(), shard.records());
    for (_, block) in blocks.index.iter() {
        let cells: Vec<_> = blocks.cells_of(block).flatten().copied().collect();
        let mut mark =
            if block.start.count < records.front.count { records.front } else { block.start };
        codec.grow(block.entries);
        while let Some(next) = records.after(mark).filter(|next| next.count <= block.end.count) {
            for group in records.groups(mark, next) {
                for (index, entry) in ones(decode(records, &group, codec)).enumerate() {
                    let cell = cells[group.number * GROUP_ENTRIES + entry];
                    codec.weights(index).for_each(|(lane, bits)| weigh(cell, lane, bits));
                }
            }
            mark = next;
        }
    }
}
