//! The log itself, which hands each cell to its shard.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::blocks::{MOST_RECORDS, SHARD_CELLS};
use super::future::Future;
use super::group::GroupCodec;
use super::past;
use super::position::Position;
use super::shard::Shard;
use crate::bits;
use crate::branch::{BranchEdit, Shelf};
use crate::buffer::Buffer;
use crate::memory::Footprint;
use crate::simd::vectorized;
use crate::track::batch::Batch;
use crate::track::deltas::are_consecutive;
use crate::track::log::{Log, Whereabouts};
use crate::track::masks::is_busy;
use crate::track::matrix::Matrix;
use crate::track::mover::Mover;
use crate::track::reading::Reading;

/// Each shard has blocks of its own. So the shards of a large world write and load their keys in
/// different frames, and reading one row costs the same in a world of any size.
pub struct Packed {
    width: usize,
    page_bytes: usize,
    has_budget: bool,
    shards: Vec<Shard>,
    codec: GroupCodec,
    /// Each with the number of its shard.
    futures: Shelf<Vec<(usize, Future)>>,
}

impl Packed {
    pub fn new(width: usize, budget: Option<usize>) -> Self {
        // A budget is shared by many logs, each of which has pages that are partly empty.
        let page_bytes = budget.map_or(usize::MAX, |bytes| bytes / 512).clamp(256, 4096);
        let (shards, codec) = (Vec::new(), GroupCodec::new(width));
        Self {
            width,
            page_bytes,
            has_budget: budget.is_some(),
            shards,
            codec,
            futures: Shelf::new(),
        }
    }

    pub const fn width(&self) -> usize {
        self.width
    }

    /// Adds up to 64 cells that have all changed to the record being written.
    pub fn add(&mut self, cells: &[u32], deltas: &[u32]) {
        if !self.push_among(cells, deltas, bits::first(cells.len())) {
            self.add_scattered(cells, deltas);
        }
    }

    fn add_scattered(&mut self, cells: &[u32], deltas: &[u32]) {
        for is_first in [true, false] {
            for &cell in cells {
                let shard = self.shards.get(cell as usize / SHARD_CELLS);
                shard.into_iter().for_each(|shard| shard.entries().prefetch_cell(cell, is_first));
            }
        }
        self.add_each(cells, deltas, bits::first(cells.len()));
    }

    #[cold]
    fn add_shards(&mut self, count: usize) {
        self.shards.hold(count + count / 8);
        for number in self.shards.len()..count {
            // Types of other widths are out of step too.
            let phase = (101 * number + 29 * self.width) as u64 % (MOST_RECORDS / 2);
            self.shards.push(Shard::new(self.width, self.page_bytes, phase));
        }
    }

    #[inline(always)]
    fn changing_shard(&mut self, cell: u32) -> &mut Shard {
        let number = cell as usize / SHARD_CELLS;
        if number >= self.shards.len() {
            self.add_shards(number + 1);
        }
        let shard = &mut self.shards[number];
        if !shard.has_changes {
            shard.has_changes = true;
            shard.entries_mut().prefetch();
        }
        shard
    }

    /// Churn mixes the cells of a few shards. Taking one shard at a time keeps its lists in registers.
    fn add_each(&mut self, cells: &[u32], deltas: &[u32], mut changed: u64) {
        while changed != 0 {
            let first = changed.trailing_zeros() as usize;
            let same = vectorized!(simd => in_shard_of(simd, cells, cells[first]));
            self.changing_shard(cells[first]).entries_mut().add(cells, deltas, changed & same);
            changed &= !same;
        }
    }
}

/// The mask of those of up to 64 `cells` that share a shard with `cell`.
#[inline(always)]
fn in_shard_of<S: Simd>(simd: S, cells: &[u32], cell: u32) -> u64 {
    const { assert!(SHARD_CELLS.is_power_of_two()) };
    let (shard_bits, (vectors, rest)) = (!(SHARD_CELLS as u32 - 1), cells.as_chunks());
    let mut mask =
        rest.iter().rfold(0, |mask, it| mask << 1 | u64::from((it ^ cell) & shard_bits == 0));
    for cells in vectors.iter().rev() {
        let same = ((u32x16::load_array_ref(simd, cells) ^ cell) & shard_bits).simd_eq(0);
        mask = mask << 16 | same.to_bitmask();
    }
    mask
}

impl Whereabouts for Vec<Position> {
    fn bytes(&self) -> usize {
        self.iter().map(Position::bytes).sum()
    }
}

impl Log for Packed {
    fn push(&mut self, batch: &Batch) {
        self.add_scattered(batch.cells(), batch.deltas());
    }

    fn push_among(&mut self, cells: &[u32], deltas: &[u32], changed: u64) -> bool {
        if !is_busy(changed) || changed.count_ones() < 16 {
            return false;
        }
        let is_run = are_consecutive(cells);
        let first_changed = cells[changed.trailing_zeros() as usize];
        if !is_run
            || !self.changing_shard(first_changed).entries_mut().add_run(cells, deltas, changed)
        {
            self.add_each(cells, deltas, changed);
        }
        true
    }

    fn commit(&mut self, frame: u64, matrix: &Matrix) {
        for shard in &mut self.shards {
            if core::mem::take(&mut shard.has_changes) {
                shard.commit(frame, matrix, &mut self.codec, !self.has_budget);
            }
        }
    }

    fn seek(&mut self, mover: &mut Mover<'_, '_>, _: u64, to: u64) {
        self.shards.iter_mut().for_each(|shard| shard.seek(mover, to, &mut self.codec));
    }

    fn whereabouts(&mut self) -> Option<Box<dyn Whereabouts>> {
        Some(Box::new(self.shards.iter().map(|shard| shard.position().copy()).collect::<Vec<_>>()))
    }

    fn seek_copy(
        &mut self,
        own: &Matrix,
        (mover, whereabouts): (&mut Mover<'_, '_>, Option<&mut dyn Whereabouts>),
        (_, to): (u64, u64),
    ) {
        let positions =
            whereabouts.and_then(|it| (it as &mut dyn Any).downcast_mut::<Vec<Position>>());
        let positions = positions.expect("whereabouts go back to the log that they are from");
        positions.resize_with(self.shards.len(), || Position::new(self.width));
        for (shard, position) in self.shards.iter_mut().zip(positions) {
            shard.seek_other(own, (position, mover), to, &mut self.codec);
        }
    }

    fn truncate_after(&mut self, frame: u64, matrix: &Matrix) {
        self.shards
            .iter_mut()
            .for_each(|shard| shard.truncate_after(frame, matrix, &mut self.codec));
    }

    fn shorten(&mut self, cells: usize, matrix: &Matrix) {
        self.shards.truncate(cells.div_ceil(SHARD_CELLS));
        self.shards.shrink_to_fit();
        self.shards.iter_mut().for_each(|shard| shard.shorten(cells, matrix, &mut self.codec));
    }

    fn branch(&mut self, edit: BranchEdit, matrix: &Matrix) {
        match edit {
            BranchEdit::Keep { branch, .. } => {
                let copy = |(number, shard): (_, &Shard)| Some((number, shard.copy_future()?));
                let mut futures: Vec<_> = self.shards.iter().enumerate().filter_map(copy).collect();
                futures.shrink_to_fit();
                if let bytes @ 1.. = futures.iter().map(|(_, it)| it.bytes()).sum::<usize>() {
                    let bytes = bytes + futures.bytes();
                    self.futures.put(branch, futures, bytes);
                }
            }
            BranchEdit::Rejoin { branch, .. } => {
                for (number, future) in self.futures.take(branch).into_iter().flatten() {
                    self.shards[number].rejoin(future, matrix, &mut self.codec);
                }
            }
            BranchEdit::Drop { branch } => _ = self.futures.take(branch),
        }
    }

    fn discard_before(&mut self, frame: u64, frees: bool) {
        self.has_budget |= frees;
        for shard in &mut self.shards {
            shard.discard_before(frame);
            // A branch may go on in a block that the line has no use for.
            if frees && self.futures.is_empty() {
                shard.free_unused();
            }
        }
    }

    fn clear(&mut self) {
        // A budget would count the working memory of the last world against the next.
        if self.has_budget {
            self.shards = Vec::new();
        }
        self.shards.iter_mut().for_each(Shard::clear);
        self.futures.clear();
    }

    fn read(&self, reading: &mut Reading, _: u64) {
        let (mut codec, mut start) = (GroupCodec::new(self.width), 0);
        while let Some(&cell) = reading.cells().get(start) {
            let number = cell as usize / SHARD_CELLS;
            let end = reading.cells().partition_point(|&it| it as usize / SHARD_CELLS <= number);
            if let Some(shard) = self.shards.get(number) {
                past::read(shard, reading, start..end, &mut codec);
            }
            start = end;
        }
    }

    fn weigh_lanes(&self, weigh: &mut dyn FnMut(u32, usize, u64)) {
        let mut codec = GroupCodec::new(self.width);
        self.shards.iter().for_each(|shard| past::weigh_lanes(shard, &mut codec, weigh));
    }

    fn footprint(&self) -> Footprint {
        Footprint::fixed(self.shards.bytes() + self.codec.heap())
            + self.shards.iter().map(Shard::footprint).sum()
            + self.futures.footprint()
    }
}
