//! The working state of the block that a shard is in.

use alloc::vec::Vec;

use super::blocks::{Block, Blocks, Key, SHARD_CELLS};
use super::group::{GROUP_ENTRIES, GroupCodec};
use super::predict::State;
use super::records::Records;
use crate::bits::{self, ones};
use crate::buffer::{Buffer, append, lengthen};
use crate::direction::Direction;
use crate::prefetch::Span;
use crate::simd::vectorized;
use crate::track::deltas::{self, are_consecutive};
use crate::track::matrix::Matrix;
use crate::track::mover::Mover;

const NO_ENTRY: u16 = u16::MAX;

/// Everything here is indexed by entry, so cells that move are neighbours even if they are
/// scattered over the matrix.
#[derive(Default)]
pub(super) struct Entries {
    width: usize,
    cells: Vec<u32>,
    /// An entry gets these with the first record that has it.
    slopes: Vec<u32>,
    curves: Vec<u32>,
    /// By cell of the shard. Only kept right while the block is being written.
    entry_of: Vec<u16>,
    /// The deltas of the record being written, and a bit for each entry that has one.
    deltas: Vec<u32>,
    changed: Vec<u64>,
}

impl Entries {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    pub const fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn heap(&self) -> usize {
        let words = [&self.cells, &self.slopes, &self.curves, &self.deltas];
        self.changed.bytes()
            + self.entry_of.bytes()
            + words.map(Buffer::bytes).iter().sum::<usize>()
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.slopes.clear();
        self.curves.clear();
        self.entry_of.fill(NO_ENTRY);
    }

    /// Forgets a record that was not finished.
    pub fn drop_changes(&mut self) {
        self.deltas.fill(0);
        self.changed.fill(0);
    }

    /// Loads `block` as it is at its end, or else at its start.
    pub fn load(&mut self, blocks: &Blocks, block: &Block, at_end: bool) {
        self.clear();
        blocks.cells_of(block).for_each(|cells| self.cells.extend_from_slice(cells));
        let words = block.entries * self.width;
        for (key, state) in [(Key::EndSlopes, &mut self.slopes), (Key::EndCurves, &mut self.curves)]
        {
            if at_end {
                blocks.keys.read_into(blocks.key_position(block, key, 0), words, state);
            } else {
                state.resize(words, 0);
            }
        }
    }

    /// Gets a loaded block ready to be written again.
    pub fn reopen(&mut self) {
        for (&cell, entry) in self.cells.iter().zip(0..) {
            self.entry_of[cell as usize % SHARD_CELLS] = entry;
        }
    }

    /// Writes the end keys. `room` is for the words of one group.
    pub fn close(&self, blocks: &mut Blocks, matrix: &Matrix, room: &mut [u32]) {
        for cells in self.cells.chunks(GROUP_ENTRIES) {
            let words = &mut room[..cells.len() * self.width];
            matrix.gather(cells, words);
            blocks.keys.extend(words);
        }
        blocks.keys.extend(&self.slopes);
        blocks.keys.extend(&self.curves);
        blocks.close(&self.cells);
    }

    /// The slopes and curves of one entry.
    pub fn state_of(&self, entry: usize) -> [&[u32]; 2] {
        [&self.slopes, &self.curves].map(|state| &state[entry * self.width..][..self.width])
    }

    /// Adds the delta of a cell to the record being written.
    #[inline(always)]
    pub fn add(&mut self, cell: u32, delta: &[u32]) {
        let entry = match self.entry_of.get(cell as usize % SHARD_CELLS) {
            None | Some(&NO_ENTRY) => self.add_entry(cell),
            Some(&entry) => entry as usize,
        };
        self.changed[entry / GROUP_ENTRIES] |= 1 << (entry % GROUP_ENTRIES);
        let sum = &mut self.deltas[entry * delta.len()..][..delta.len()];
        deltas::add(sum, delta, Direction::Forward);
    }

    /// Like [`Self::add`] for `len` cells from `first` on, if their entries are consecutive too.
    /// Tells whether they are.
    pub fn add_run(&mut self, first: u32, len: usize, deltas: &[u32]) -> bool {
        let first = first as usize % SHARD_CELLS;
        let entries = self.entry_of.get(first..first + len).filter(|it| are_consecutive(it));
        let Some(&entry) = entries.and_then(<[_]>::first).filter(|&&it| it != NO_ENTRY) else {
            return false;
        };
        let (entry, sums) = (entry as usize, &mut self.deltas[entry as usize * self.width..]);
        vectorized!(deltas::add(&mut sums[..deltas.len()], deltas, Direction::Forward));
        let bits = u128::from(bits::first(len)) << (entry % GROUP_ENTRIES);
        self.changed[entry / GROUP_ENTRIES] |= bits as u64;
        self.changed[(entry + len - 1) / GROUP_ENTRIES] |= (bits >> GROUP_ENTRIES) as u64;
        true
    }

    #[inline(never)]
    fn add_entry(&mut self, cell: u32) -> usize {
        let (entry, cell_in_shard) = (self.cells.len(), cell as usize % SHARD_CELLS);
        append(&mut self.cells, cell);
        lengthen(&mut self.entry_of, cell_in_shard + 1, NO_ENTRY);
        self.entry_of[cell_in_shard] = entry as u16;
        lengthen(&mut self.changed, entry / GROUP_ENTRIES + 1, 0);
        lengthen(&mut self.deltas, (entry + 1) * self.width, 0);
        entry
    }

    /// Packs the deltas that were added, which `matrix` has had.
    pub fn encode(
        &mut self,
        (blocks, records): (&mut Blocks, &mut Records),
        matrix: &Matrix,
        codec: &mut GroupCodec,
    ) {
        let (width, known) = (self.width, self.slopes.len() / self.width);
        codec.grow(self.cells.len());
        blocks.cells.extend(&self.cells[known..]);
        let deltas = self.deltas[known * width..].chunks(GROUP_ENTRIES * width);
        for (cells, deltas) in self.cells[known..].chunks(GROUP_ENTRIES).zip(deltas) {
            let start_words = &mut codec.codes[..cells.len() * width];
            matrix.gather(cells, start_words);
            deltas::add(start_words, deltas, Direction::Backward);
            blocks.keys.extend(start_words);
        }
        lengthen(&mut self.slopes, self.cells.len() * width, 0);
        lengthen(&mut self.curves, self.cells.len() * width, 0);

        let last = self.changed.iter().rposition(|&changed| changed != 0);
        for (number, changed) in self.changed.iter_mut().enumerate().filter(|(_, it)| **it != 0) {
            let (start, changed) = (number * GROUP_ENTRIES * width, core::mem::take(changed));
            let (slopes, curves) = (&mut self.slopes[start..], &mut self.curves[start..]);
            let is_busy = changed.count_ones() > 16;
            for next in [&*slopes, &*curves, &self.deltas[start..]].into_iter().filter(|_| is_busy)
            {
                Span::new(next, width).ask(GROUP_ENTRIES, GROUP_ENTRIES);
            }
            let state = State { width, slopes, curves };
            state.encode(changed, &mut self.deltas[start..], &mut codec.codes);
            records.push_group(number, codec.encode(changed), Some(number) == last);
        }
    }

    /// Applies a group whose `codes` have just been decoded.
    pub fn replay(
        &mut self,
        (number, changed): (usize, u64),
        codes: &mut [u32],
        mover: &mut Mover<'_, '_>,
        direction: Direction,
    ) {
        let (width, first, len) =
            (self.width, number * GROUP_ENTRIES, changed.count_ones() as usize);
        let (slopes, curves) =
            (&mut self.slopes[first * width..], &mut self.curves[first * width..]);
        for next in [&*slopes, &*curves].into_iter().filter(|_| len > 16) {
            Span::new(next, width).ask(GROUP_ENTRIES, GROUP_ENTRIES);
        }
        State { width, slopes, curves }.replay(changed, codes, direction);
        let (mut room, mut cells) = ([0; GROUP_ENTRIES], &self.cells[first..]);
        if changed != bits::first(len) {
            room.iter_mut().zip(ones(changed)).for_each(|(cell, entry)| *cell = cells[entry]);
            cells = &room;
        }
        mover.apply(&cells[..len], &codes[..len * width], direction);
    }
}
