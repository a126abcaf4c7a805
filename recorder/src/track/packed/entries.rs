//! The working state of the block that a shard is in.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::Simd;

use super::blocks::{Block, Blocks, Key, SHARD_CELLS};
use super::group::{GROUP_ENTRIES, GroupCodec};
use super::predict::State;
use super::records::{Mark, Records};
use super::scattered::{EntryLists, Scattered};
use crate::bits::{self, ones};
use crate::buffer::{Buffer, lengthen};
use crate::direction::Direction;
use crate::prefetch::Span;
use crate::simd::{level, vectorized};
use crate::track::deltas::{self, are_consecutive, with_width};
use crate::track::masks::{OVERRUN, is_busy, keep_cells};
use crate::track::matrix::Matrix;
use crate::track::mover::Mover;

const NO_ENTRY: u16 = u16::MAX;

/// Everything here is indexed by entry, so cells that move are neighbours even if they are
/// scattered over the matrix.
#[derive(Default)]
pub(super) struct Entries {
    width: usize,
    cells: Vec<u32>,
    /// The entries that have start keys, slopes and curves. They get them with the next record.
    known: usize,
    /// These and `deltas` end in a whole vector.
    slopes: Vec<u32>,
    curves: Vec<u32>,
    /// By cell of the shard. Only kept right while the block is being written.
    entry_of: Vec<u16>,
    /// The deltas of the record being written, or their sums during a seek, and a bit for each entry that has one.
    deltas: Vec<u32>,
    changed: Vec<u64>,
    /// The entries that the last record changed, and whether those came one by one.
    last_count: usize,
    was_scattered: bool,
}

/// A copy of the entries of a block, with a matrix that has a row for each.
pub(super) struct Detached {
    entries: Entries,
    matrix: Matrix,
}

impl Detached {
    /// Replays some records, which end their block.
    pub fn write_end_keys(
        mut self,
        (records, Range { mut start, end }): (&Records, Range<Mark>),
        blocks: &mut Blocks,
        codec: &mut GroupCodec,
    ) {
        while let Some(next) = records.after(start).filter(|_| start != end) {
            self.entries.step(records, (start, next), None, codec);
            start = next;
        }
        self.entries.apply_sums(&mut Mover::new(&mut self.matrix), &mut codec.codes);
        self.entries.write_end_keys(blocks, &self.matrix, &mut codec.codes);
    }
}

impl Entries {
    /// Those of a block that starts with these `words`.
    pub fn at_start(width: usize, words: Vec<u32>) -> Detached {
        let zeros = alloc::vec![0; words.len().next_multiple_of(OVERRUN)];
        let cells = (0..(words.len() / width) as u32).collect();
        let mut matrix = Matrix::new(width);
        *matrix.words_mut() = words;
        let entries = Self { cells, slopes: zeros.clone(), curves: zeros, ..Self::new(width) };
        Detached { entries, matrix }
    }

    /// These as they are now.
    pub fn at_hand(&self, matrix: &Matrix) -> Detached {
        let mut words = alloc::vec![0; self.len() * self.width];
        let groups =
            self.cells.chunks(GROUP_ENTRIES).zip(words.chunks_mut(GROUP_ENTRIES * self.width));
        groups.for_each(|(cells, words)| matrix.gather(cells, words));
        let mut copy = Self::at_start(self.width, words);
        copy.entries.slopes.clone_from(&self.slopes);
        copy.entries.curves.clone_from(&self.curves);
        copy
    }

    /// A copy that cannot write.
    pub fn for_reading(&self) -> Self {
        let [cells, slopes, curves] = [&self.cells, &self.slopes, &self.curves].map(Vec::clone);
        Self { cells, slopes, curves, ..Self::new(self.width) }
    }

    /// Adds the entries that their block has got since they were loaded, which have not changed yet.
    pub fn catch_up(&mut self, blocks: &Blocks, block: &Block) {
        let new = blocks.cells.slices(block.cells + self.len() as u64, block.entries - self.len());
        new.for_each(|cells| self.cells.extend_from_slice(cells));
        let words = (block.entries * self.width).next_multiple_of(OVERRUN);
        lengthen(&mut self.slopes, words, 0);
        lengthen(&mut self.curves, words, 0);
    }

    pub const fn width(&self) -> usize {
        self.width
    }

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
        self.known = 0;
        self.slopes.clear();
        self.curves.clear();
        self.entry_of.fill(NO_ENTRY);
    }

    /// Keeps the first `len`, which must then be [reopened](Self::reopen). The others have never changed.
    pub fn truncate(&mut self, len: usize) {
        self.cells.truncate(len);
        (self.known, self.entry_of) = (len, Vec::new());
        for state in [&mut self.slopes, &mut self.curves] {
            debug_assert!(state[len * self.width..].iter().all(|&word| word == 0));
            state.truncate((len * self.width).next_multiple_of(OVERRUN));
        }
        self.shrink_to(len);
    }

    /// Keeps room for `len` entries, if it has far more. No record is being written.
    pub fn shrink_to(&mut self, len: usize) {
        if self.cells.capacity() > 2 * len + GROUP_ENTRIES {
            let words = (len * self.width).next_multiple_of(OVERRUN);
            self.deltas.truncate(words);
            self.cells.shrink_to(len);
            [&mut self.slopes, &mut self.curves, &mut self.deltas]
                .into_iter()
                .for_each(|it| it.shrink_to(words));
        }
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
            }
            state.resize(words.next_multiple_of(OVERRUN), 0);
        }
        self.known = block.entries;
    }

    /// Gets a loaded block ready to be written again.
    pub fn reopen(&mut self) {
        for (&cell, entry) in self.cells.iter().zip(0..) {
            lengthen(&mut self.entry_of, cell as usize % SHARD_CELLS + 1, NO_ENTRY);
            self.entry_of[cell as usize % SHARD_CELLS] = entry;
        }
        self.hold_deltas();
    }

    /// Ends the last block. `room` is for the words of one group.
    pub fn close(&self, blocks: &mut Blocks, matrix: &Matrix, room: &mut [u32]) {
        self.write_end_keys(blocks, matrix, room);
        blocks.close(&self.cells);
    }

    fn write_end_keys(&self, blocks: &mut Blocks, matrix: &Matrix, room: &mut [u32]) {
        let mut asked = 0;
        let mut write = |words: &[u32]| {
            // These pages have waited long, and have left the cache.
            blocks.keys.prefetch(blocks.keys.end()..u64::MAX, &mut asked);
            blocks.keys.extend(words);
        };
        for cells in self.cells.chunks(GROUP_ENTRIES) {
            let words = &mut room[..cells.len() * self.width];
            matrix.gather(cells, words);
            write(words);
        }
        for state in [&self.slopes, &self.curves] {
            state[..self.len() * self.width].chunks(256).for_each(&mut write);
        }
    }

    /// The slopes and curves of one entry.
    pub fn state_of(&self, entry: usize) -> [&[u32]; 2] {
        [&self.slopes, &self.curves].map(|state| &state[entry * self.width..][..self.width])
    }

    /// Adds the deltas of the `changed` ones of some cells to the record being written.
    pub fn add(&mut self, cells: &[u32], deltas: &[u32], changed: u64) {
        let new = self.add_known(cells, deltas, changed);
        if new != 0 {
            for index in ones(new) {
                // A cell can be there twice.
                let entry = self.entry_of.get(cells[index] as usize % SHARD_CELLS);
                if entry.is_none_or(|&entry| entry == NO_ENTRY) {
                    self.add_entries(&cells[index..=index]);
                }
            }
            self.add_known(cells, deltas, new);
        }
    }

    /// Passes over those that have no entry, and returns their mask.
    fn add_known(&mut self, cells: &[u32], deltas: &[u32], changed: u64) -> u64 {
        let (width, entry_of, mut new) = (self.width, &self.entry_of[..], 0);
        let (marks, sums) = (&mut self.changed[..], &mut self.deltas[..]);
        with_width!(width, {
            for index in ones(changed) {
                match entry_of.get(cells[index] as usize % SHARD_CELLS) {
                    None | Some(&NO_ENTRY) => new |= 1 << index,
                    Some(&entry) => {
                        let (entry, delta) = (entry as usize, &deltas[index * width..][..width]);
                        marks[entry / GROUP_ENTRIES] |= 1 << (entry % GROUP_ENTRIES);
                        deltas::add(&mut sums[entry * width..][..width], delta, Direction::Forward);
                    }
                }
            }
        });
        new
    }

    /// Like [`Self::add`] for consecutive cells, if they have or can get
    /// consecutive entries. Tells whether they do. The deltas of the others are zero.
    pub fn add_run(&mut self, cells: &[u32], deltas: &[u32], changed: u64) -> bool {
        let (first, len) = (cells[0] as usize % SHARD_CELLS, cells.len());
        // Those that rest get an entry too, to be in their place when they wake.
        if first + len <= SHARD_CELLS
            && self.entry_of.iter().skip(first).take(len).all(|&entry| entry == NO_ENTRY)
        {
            self.add_entries(cells);
        }
        let entries = self.entry_of.get(first..first + len).filter(|it| are_consecutive(it));
        let Some(&entry) = entries.and_then(<[_]>::first) else { return false };
        let (entry, sums) = (entry as usize, &mut self.deltas[entry as usize * self.width..]);
        Span::new(sums, self.width).ask(len, len);
        vectorized!(deltas::add(&mut sums[..deltas.len()], deltas, Direction::Forward));
        let bits = u128::from(changed) << (entry % GROUP_ENTRIES);
        self.changed[entry / GROUP_ENTRIES] |= bits as u64;
        self.changed[(entry + len - 1) / GROUP_ENTRIES] |= (bits >> GROUP_ENTRIES) as u64;
        self.was_scattered = false;
        true
    }

    /// Asks for the memory that a change of `cell` needs: first what leads to the rest, and then that.
    #[inline]
    pub fn prefetch_cell(&self, cell: u32, is_first: bool) {
        let entry = self.entry_of.get(cell as usize % SHARD_CELLS);
        if is_first {
            crate::prefetch::item(entry);
        } else if let Some(&entry) = entry {
            for words in [&self.deltas, &self.slopes, &self.curves] {
                crate::prefetch::item(words.get(entry as usize * self.width));
            }
        }
    }

    /// Asks for the memory that the record about to be written is likely to need all over.
    #[inline(never)]
    pub fn prefetch(&mut self) {
        if core::mem::replace(&mut self.was_scattered, true) && self.last_count > self.len() / 4 {
            Span::new(&self.entry_of, 1).ask_all(self.entry_of.len());
            Span::new(&self.deltas, self.width).ask_all(self.len());
        }
    }

    /// Gives entries to some consecutive cells.
    #[inline(never)]
    fn add_entries(&mut self, cells: &[u32]) {
        let (first, in_shard) = (self.cells.len(), cells[0] as usize % SHARD_CELLS);
        self.cells.make_room(cells.len());
        self.cells.extend_from_slice(cells);
        lengthen(&mut self.entry_of, in_shard + cells.len(), NO_ENTRY);
        let entries = self.entry_of[in_shard..].iter_mut().zip(first..self.cells.len());
        entries.for_each(|(known, entry)| *known = entry as u16);
        self.hold_deltas();
    }

    fn hold_deltas(&mut self) {
        lengthen(&mut self.changed, self.cells.len().div_ceil(GROUP_ENTRIES), 0);
        lengthen(&mut self.deltas, (self.cells.len() * self.width).next_multiple_of(OVERRUN), 0);
    }

    /// Packs the deltas that were added, which `matrix` has had.
    pub fn encode(
        &mut self,
        (blocks, records): (&mut Blocks, &mut Records),
        matrix: &Matrix,
        codec: &mut GroupCodec,
    ) {
        let (width, known) = (self.width, core::mem::replace(&mut self.known, self.cells.len()));
        codec.grow(self.cells.len());
        blocks.cells.extend(&self.cells[known..]);
        let deltas = self.deltas[known * width..].chunks(GROUP_ENTRIES * width);
        for (cells, deltas) in self.cells[known..].chunks(GROUP_ENTRIES).zip(deltas) {
            let start_words = &mut codec.codes[..cells.len() * width];
            matrix.gather(cells, start_words);
            deltas::add(start_words, deltas, Direction::Backward);
            blocks.keys.extend(start_words);
        }
        let words = (self.cells.len() * width).next_multiple_of(OVERRUN);
        lengthen(&mut self.slopes, words, 0);
        lengthen(&mut self.curves, words, 0);
        vectorized!(simd => self.encode_groups(simd, records, codec));
    }

    #[inline(always)]
    fn encode_groups<S: Simd>(&mut self, simd: S, records: &mut Records, codec: &mut GroupCodec) {
        self.last_count = self.changed.iter().map(|it| it.count_ones() as usize).sum();

        let (width, last) = (self.width, self.changed.iter().rposition(|&changed| changed != 0));
        for (number, changed) in self.changed.iter_mut().enumerate().filter(|(_, it)| **it != 0) {
            let (start, changed) = (number * GROUP_ENTRIES * width, core::mem::take(changed));
            let (slopes, curves) = (&mut self.slopes[start..], &mut self.curves[start..]);
            let is_busy = is_busy(changed);
            for next in [&*slopes, &*curves, &self.deltas[start..]].into_iter().filter(|_| is_busy)
            {
                Span::new(next, width).ask(GROUP_ENTRIES, GROUP_ENTRIES);
            }
            let state = State { simd, width, slopes, curves };
            state.encode(changed, &mut self.deltas[start..], &mut codec.codes);
            records.push_group(number, codec.encode(simd, changed), Some(number) == last);
        }
    }

    /// Replays the record between two marks, from the first to the second. Without a `mover` it only adds
    /// up the deltas, for [`Self::apply_sums`]. That is in vectors, where a matrix takes them one by one.
    pub fn step(
        &mut self,
        records: &Records,
        marks: (Mark, Mark),
        mover: Option<&mut Mover<'_, '_>>,
        codec: &mut GroupCodec,
    ) {
        if mover.is_none() {
            self.hold_deltas();
        }
        vectorized!(simd => self.step_groups(simd, (records, marks), mover, codec));
    }

    #[inline(always)]
    fn step_groups<S: Simd>(
        &mut self,
        simd: S,
        (records, (from, to)): (&Records, (Mark, Mark)),
        mover: Option<&mut Mover<'_, '_>>,
        codec: &mut GroupCodec,
    ) {
        let (direction, mut asked) = (Direction::of_move(from.count, to.count), 0);
        let mut moving = mover.map(|mover| (mover, Scattered::new(self.width)));
        for group in records.groups(from, to) {
            records.prefetch_after(&group, &mut asked);
            let changed = records.decode(simd, &group, codec);
            match &mut moving {
                Some((mover, _)) if is_busy(changed) => {
                    self.replay(simd, (group.number, changed), codec, mover, direction);
                }
                Some((mover, scattered)) => {
                    if !scattered.has_room(changed) {
                        scattered.replay(self.lists(), mover, direction);
                    }
                    scattered.add((group.number, changed), &codec.codes, self.lists());
                }
                None => self.add_up(simd, (group.number, changed), codec, direction),
            }
        }
        if let Some((mover, scattered)) = &mut moving {
            scattered.replay(self.lists(), mover, direction);
        }
    }

    #[inline(always)]
    fn lists(&mut self) -> EntryLists<'_> {
        (&self.cells, &mut self.slopes, &mut self.curves)
    }

    /// Like [`Self::replay`], to the sums.
    #[inline(always)]
    fn add_up<S: Simd>(
        &mut self,
        simd: S,
        (number, changed): (usize, u64),
        codec: &mut GroupCodec,
        direction: Direction,
    ) {
        let (width, start) = (self.width, number * GROUP_ENTRIES * self.width);
        let (slopes, curves) = (&mut self.slopes[start..], &mut self.curves[start..]);
        let (state, sums) = (State { simd, width, slopes, curves }, &mut self.deltas[start..]);
        self.changed[number] |= changed;
        state.add_up(changed, &mut codec.codes, sums, direction);
    }

    /// Gives a matrix what some steps have added up. `room` is for the words of one group.
    pub fn apply_sums(&mut self, mover: &mut Mover<'_, '_>, room: &mut [u32]) {
        let (width, mut cells) = (self.width, [0; GROUP_ENTRIES]);
        for (number, changed) in self.changed.iter_mut().enumerate().filter(|(_, it)| **it != 0) {
            let (changed, first) = (core::mem::take(changed), number * GROUP_ENTRIES);
            let (len, sums) = (changed.count_ones() as usize, &mut self.deltas[first * width..]);
            let sums = &mut sums[..bits::span(changed) * width];
            room[..sums.len()].copy_from_slice(sums);
            sums.fill(0);
            keep_cells(level(), changed, width, room);
            cells
                .iter_mut()
                .zip(ones(changed))
                .for_each(|(cell, it)| *cell = self.cells[first + it]);
            mover.apply(&cells[..len], &room[..len * width], Direction::Forward);
        }
    }

    /// Applies a busy group whose codes have just been decoded.
    #[inline(always)]
    fn replay<S: Simd>(
        &mut self,
        simd: S,
        (number, changed): (usize, u64),
        codec: &mut GroupCodec,
        mover: &mut Mover<'_, '_>,
        direction: Direction,
    ) {
        let (width, first, len) =
            (self.width, number * GROUP_ENTRIES, changed.count_ones() as usize);
        let (slopes, curves) =
            (&mut self.slopes[first * width..], &mut self.curves[first * width..]);
        let (state, cells) = (State { simd, width, slopes, curves }, &self.cells[first..]);
        let (codes, room) = codec.codes_and_room();
        let (mut picked, span) = ([0; GROUP_ENTRIES], bits::span(changed));
        for next in [&*state.slopes, &*state.curves] {
            Span::new(next, width).ask(GROUP_ENTRIES, GROUP_ENTRIES);
        }
        state.replay_all(changed, codes, room, direction);
        if len == span || !mover.is_watched() {
            return mover.apply(&cells[..span], &room[..span * width], direction);
        }
        keep_cells(simd.level(), changed, width, room);
        picked.iter_mut().zip(ones(changed)).for_each(|(cell, entry)| *cell = cells[entry]);
        mover.apply(&picked[..len], &room[..len * width], direction);
    }
}
