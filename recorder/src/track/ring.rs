//! The log of a window: plain deltas, as fast to write and read as memory allows.
//!
//! A record is a series of batches. Each has a header word, its cells (only the first if they are
//! consecutive, and two to a word after the lowest if they are near), a mask of the lanes that changed (unless all did), and those lanes' deltas: cell
//! after cell if all did, and otherwise lane after lane. A long record ends in an index of its batches,
//! so that reading one row need not go through them all.

use alloc::vec::Vec;
use core::ops::Range;

use super::batch::Batch;
use super::deltas::{self, BATCH_ROWS};
use super::lanes::{self, Lanes};
use super::log::Log;
use super::matrix::Matrix;
use super::mover::Mover;
use super::reading::Reading;
use crate::bits::ones;
use crate::branch::{BranchEdit, Shelf};
use crate::buffer::{Buffer, append, lengthen, with_headroom};
use crate::container::FrameRecordContainer;
use crate::direction::Direction;
use crate::memory::Footprint;
use crate::pages::Pages;
use crate::simd::vectorized;

const PAGE_BYTES: usize = 4096;
const COUNT_BITS: u32 = 0xff;
const CONSECUTIVE: u32 = 1 << 8;
const ALL_LANES: u32 = 1 << 9;
const NEAR: u32 = 1 << 10;
const HALF: usize = BATCH_ROWS / 2;
/// A record with more batches than this has an index, if that can count its words.
const FEW_BATCHES: usize = 8;

pub(super) struct Ring {
    words: Pages<u32>,
    records: FrameRecordContainer<Record>,
    /// Where the record being written starts, and its index so far.
    record_start: u64,
    index: Vec<IndexEntry>,
    /// How far the memory for that record has been asked for.
    asked: u64,
    window: usize,
    has_headroom: bool,
    reader: Reader,
    futures: Shelf<Future>,
}

/// Its words go back to the positions that they had.
struct Future {
    words: Vec<u32>,
    records: Vec<(u64, Record)>,
}

/// The lowest and highest cell of a batch, and where in its record it starts.
type IndexEntry = [u32; 3];

#[derive(Clone, Copy)]
struct Record {
    start: u64,
    /// The words of its batches, and the entries of the index after them.
    len: u64,
    indexed: u32,
    /// Whether the cells of each batch are all lower than those of the next.
    is_sorted: bool,
}

impl Record {
    const fn batches(self) -> Range<u64> {
        self.start..self.start + self.len
    }

    const fn index_entry(self, entry: usize) -> u64 {
        self.batches().end + 3 * entry as u64
    }
}

/// Room to take one batch apart.
struct Reader {
    lanes: Lanes,
    cells: [u32; BATCH_ROWS],
    kept: Vec<u32>,
    deltas: Vec<u32>,
}

impl Reader {
    const fn new(width: usize) -> Self {
        let lanes = Lanes { width, mask: 0, cells: 0 };
        Self { lanes, cells: [0; BATCH_ROWS], kept: Vec::new(), deltas: Vec::new() }
    }

    fn grow(&mut self, cells: usize) {
        lengthen(&mut self.kept, cells.min(BATCH_ROWS) * self.lanes.width, 0);
        lengthen(&mut self.deltas, cells.min(BATCH_ROWS) * self.lanes.width, 0);
    }

    fn cells(&self) -> &[u32] {
        &self.cells[..self.lanes.cells]
    }

    /// Reads the cells and lanes of the first of `batches`, and moves past that batch. Returns where
    /// its deltas are.
    fn next(&mut self, words: &Pages<u32>, batches: &mut Range<u64>) -> Option<u64> {
        let header = words.get(batches.next()?);
        self.lanes.cells = (header & COUNT_BITS) as usize;
        if header & NEAR != 0 {
            self.read_near(words, batches)?;
        } else if header & CONSECUTIVE == 0 {
            words.read(batches.start, &mut self.cells[..self.lanes.cells]);
            batches.start += self.lanes.cells as u64;
        } else {
            let first = words.get(batches.next()?);
            self.cells = core::array::from_fn(|index| first.wrapping_add(index as u32));
        }
        self.lanes.mask = match header & ALL_LANES {
            0 => words.get(batches.next()?),
            _ => lanes::all(self.lanes.width),
        };
        let deltas = batches.start;
        batches.start += self.lanes.words() as u64;
        Some(deltas)
    }

    /// See [`Ring::push_near`].
    fn read_near(&mut self, words: &Pages<u32>, batches: &mut Range<u64>) -> Option<()> {
        let (low, half) = (words.get(batches.next()?), self.lanes.cells.div_ceil(2));
        let mut pairs = [0; HALF];
        words.read(batches.start, &mut pairs[..half]);
        batches.start += half as u64;
        for (first, shift) in [(0, 0), (half, 16)] {
            let cells = pairs.map(|pair| low + (pair >> shift & 0xffff));
            self.cells[first..][..HALF].copy_from_slice(&cells);
        }
        Some(())
    }

    fn read_deltas(&mut self, words: &Pages<u32>, position: u64) {
        if self.lanes.are_all() {
            words.read(position, &mut self.deltas[..self.lanes.words()]);
        } else {
            words.read(position, &mut self.kept[..self.lanes.words()]);
            self.lanes.spread(&self.kept, &mut self.deltas);
        }
    }

    fn deltas(&self) -> &[u32] {
        &self.deltas[..self.lanes.cells * self.lanes.width]
    }
}

impl Ring {
    pub fn new(width: usize, window: u64) -> Self {
        let window = usize::try_from(window).unwrap_or(usize::MAX);
        let mut records = FrameRecordContainer::new();
        records.slide_over(window.saturating_add(2));
        Self {
            words: Pages::new(PAGE_BYTES),
            records,
            record_start: 0,
            index: Vec::new(),
            asked: 0,
            window,
            has_headroom: false,
            reader: Reader::new(width),
            futures: Shelf::new(),
        }
    }

    /// The frame of the first record after `frame`.
    pub fn record_after(&self, frame: u64) -> Option<u64> {
        Self::between(&self.records, (frame, u64::MAX)).next().map(|(frame, _)| frame)
    }

    pub fn last_record(&self) -> Option<u64> {
        self.records.last().map(|(frame, _)| frame)
    }

    /// Gives `take` the cells and the deltas of each batch of the record in force at `frame`.
    pub fn each_batch(&mut self, frame: u64, mut take: impl FnMut(&[u32], &[u32])) {
        let (mut batches, mut asked) = (self.records.get(frame).map_or(0..0, |it| it.batches()), 0);
        while let Some(position) = self.reader.next(&self.words, &mut batches) {
            self.words.prefetch(batches.clone(), &mut asked);
            self.reader.read_deltas(&self.words, position);
            take(self.reader.cells(), self.reader.deltas());
        }
    }

    /// Makes room for the last `frames` frames to come again, with somewhat more changes.
    pub fn leave_slack(&mut self, frames: usize) {
        self.words.leave_slack(self.words.len() / 2);
        self.records.hold(frames + 2);
    }

    /// Writes the header and the lowest cell, and then how far each cell is from that. Word `i` has
    /// cell `i` in its low bits, and cell `half + i` in its high bits.
    fn push_near(&mut self, [header, low]: [u32; 2], cells: &[u32]) {
        let (mut words, half) = ([0; 2 + HALF], cells.len().div_ceil(2));
        (words[0], words[1]) = (header, low);
        // Of an odd number, the middle one has no partner.
        words[1 + half] = cells[half - 1] - low;
        for (pair, (a, b)) in words[2..].iter_mut().zip(cells.iter().zip(&cells[half..])) {
            *pair = (a - low) | (b - low) << 16;
        }
        self.words.extend(&words[..2 + half]);
    }

    /// The records that lead from the earlier of two frames to the later one.
    fn between(
        records: &FrameRecordContainer<Record>,
        (a, b): (u64, u64),
    ) -> impl DoubleEndedIterator<Item = (u64, &Record)> {
        use core::ops::Bound::{Excluded, Included};
        records.range((Excluded(a.min(b)), Included(a.max(b))))
    }

    /// Calls `found` with each delta that `record` has for one of `cells`, and the position of that.
    fn find(
        &self,
        reader: &mut Reader,
        record: Record,
        cells: &[u32],
        found: &mut dyn FnMut(usize, &[u32]),
    ) {
        let (Some(&lowest), Some(&highest)) = (cells.first(), cells.last()) else { return };
        let mut search = |batches: &mut Range<u64>| {
            let position = reader.next(&self.words, batches)?;
            let is_near = |cell: &u32| cell.wrapping_sub(lowest) <= highest - lowest;
            if reader.cells().iter().fold(false, |any, cell| any | is_near(cell)) {
                reader.grow(reader.lanes.cells);
                reader.read_deltas(&self.words, position);
                let deltas = reader.cells().iter().zip(reader.deltas().chunks(reader.lanes.width));
                for (cell, delta) in deltas.filter(|(cell, _)| is_near(cell)) {
                    cells.binary_search(cell).into_iter().for_each(|index| found(index, delta));
                }
            }
            Some(())
        };
        let mut batches = record.batches();
        while record.indexed == 0 && search(&mut batches).is_some() {}

        let entry = |at| [0, 1, 2].map(|word| self.words.get(record.index_entry(at) + word));
        let (mut start, mut end) = (0, record.indexed as usize);
        while record.is_sorted && start < end {
            let middle = start.midpoint(end);
            (start, end) =
                if entry(middle)[1] < lowest { (middle + 1, end) } else { (start, middle) };
        }
        let entries = (start..record.indexed as usize).map(entry);
        for [low, high, at] in entries.take_while(|[low, ..]| !record.is_sorted || *low <= highest)
        {
            if cells.get(cells.partition_point(|&cell| cell < low)).is_some_and(|&it| it <= high) {
                search(&mut (record.start + u64::from(at)..batches.end));
            }
        }
    }
}

impl Log for Ring {
    fn grow(&mut self, cells: usize) {
        self.reader.grow(cells);
        self.index.hold(if cells > BATCH_ROWS { cells / (BATCH_ROWS / 4) } else { 2 });
    }

    fn push(&mut self, batch: &Batch) {
        let cells = batch.cells();
        let lanes = batch.active_lanes();
        let header = cells.len() as u32 | if lanes.are_all() { ALL_LANES } else { 0 };
        let at = (self.words.end() - self.record_start) as u32;
        if deltas::are_consecutive(cells) {
            append(&mut self.index, [cells[0], cells[cells.len() - 1], at]);
            self.words.push(header | CONSECUTIVE);
            self.words.push(cells[0]);
        } else {
            let widen = |(low, high): (u32, u32), &cell| (low.min(cell), high.max(cell));
            let (low, high) = vectorized!(cells.iter().fold((u32::MAX, 0), widen));
            append(&mut self.index, [low, high, at]);
            if high - low <= u16::MAX.into() && cells.len() > 3 {
                self.push_near([header | NEAR, low], cells);
            } else {
                self.words.push(header);
                self.words.extend(cells);
            }
        }
        if lanes.are_all() {
            self.words.extend(batch.deltas());
        } else {
            self.words.push(lanes.mask);
            lanes.gather(batch.deltas(), &mut self.reader.kept);
            self.words.extend(&self.reader.kept[..lanes.words()]);
        }
        // The guess is that the record is half written.
        let end = self.words.end();
        self.words.prefetch(end..2 * end - self.record_start, &mut self.asked);
    }

    fn commit(&mut self, frame: u64, _: &Matrix) {
        if self.index.is_empty() {
            return;
        }
        let len = self.words.end() - self.record_start;
        let is_indexed = self.index.len() > FEW_BATCHES && u32::try_from(len).is_ok();
        let index = if is_indexed { &self.index[..] } else { &[] };
        let record = Record {
            start: self.record_start,
            len,
            indexed: index.len() as u32,
            is_sorted: index.is_sorted_by(|a, b| a[1] < b[0]),
        };
        self.records.set(frame, record);
        self.words.extend(index.as_flattened());
        (self.record_start, self.asked) = (self.words.end(), 0);
        self.index.clear();
    }

    fn seek(&mut self, mover: &mut Mover<'_, '_>, from: u64, to: u64) {
        let direction = Direction::of_move(from, to);
        // Deltas add up in any order.
        for (_, record) in Self::between(&self.records, (from, to)) {
            let (mut batches, mut asked) = (record.batches(), 0);
            while let Some(position) = self.reader.next(&self.words, &mut batches) {
                self.words.prefetch(batches.clone(), &mut asked);
                let reader = &mut self.reader;
                let (lanes, len) = (reader.lanes, reader.lanes.words());
                if !lanes.are_all() && mover.neighbour.is_some() {
                    reader.read_deltas(&self.words, position);
                    mover.apply(reader.cells(), reader.deltas(), direction);
                    continue;
                }
                let deltas = match self.words.rest_of_page(position).get(..len) {
                    Some(in_place) => in_place,
                    None => {
                        self.words.read(position, &mut reader.kept[..len]);
                        &reader.kept[..len]
                    }
                };
                match lanes.are_all() {
                    true => mover.apply(reader.cells(), deltas, direction),
                    false => mover.apply_lanes(reader.cells(), (lanes, deltas), direction),
                }
            }
        }
    }

    fn truncate_after(&mut self, frame: u64, _: &Matrix) {
        if self.records.last().is_none_or(|(last, _)| last <= frame) {
            return;
        }
        if let Some((_, cut)) = self.records.range(frame + 1..).next() {
            self.record_start = cut.start;
        }
        self.words.truncate(self.record_start);
        self.records.truncate_after(frame);
    }

    fn branch(&mut self, edit: BranchEdit, _: &Matrix) {
        match edit {
            BranchEdit::Keep { branch, frame } => {
                let later = self.records.range(frame + 1..).map(|(frame, record)| (frame, *record));
                let mut records: Vec<_> = later.collect();
                records.shrink_to_fit();
                let Some((_, first)) = records.first() else { return };
                let words = self.words.copy_from(first.start);
                let bytes = words.bytes() + records.bytes();
                self.futures.put(branch, Future { words, records }, bytes);
            }
            BranchEdit::Rejoin { branch, .. } => {
                let Some(Future { words, records }) = self.futures.take(branch) else { return };
                debug_assert_eq!(records[0].1.start, self.words.end());
                self.words.extend(&words);
                self.records.extend(records);
                self.record_start = self.words.end();
            }
            BranchEdit::Drop { branch } => _ = self.futures.take(branch),
        }
    }

    fn discard_before(&mut self, frame: u64, frees: bool) {
        if !core::mem::replace(&mut self.has_headroom, true) && !frees {
            // A new record is written before the oldest one goes.
            let (len, page) = (self.words.len(), self.words.page_len());
            self.words.hold(len + len / 8 + 2 * len / self.records.len().max(1) + 2 * page);
            let records = with_headroom(2 * self.records.len());
            self.records.hold(records.min(self.window.saturating_add(2)));
        }
        self.records.discard_before(frame);
        if let Some(record) = self.records.get(frame) {
            self.words.discard_before(record.index_entry(record.indexed as usize));
        }
        if frees {
            self.words.free_spare(0);
        }
    }

    fn clear(&mut self) {
        self.words.clear();
        self.records.clear();
        self.index.clear();
        self.futures.clear();
        self.record_start = 0;
    }

    fn reserve(&mut self, frames: usize, cells: usize) {
        let batches = 2 * cells / BATCH_ROWS + 1;
        let record = cells * (1 + self.reader.lanes.width) + 5 * batches;
        self.words.hold((frames + 1) * record + self.words.page_len());
        self.records.hold(frames + 2);
        self.has_headroom = true;
    }

    fn read(&self, reading: &mut Reading, at: u64) {
        let (mut reader, cells) = (Reader::new(self.reader.lanes.width), reading.cells().to_vec());
        for (_, &record) in Self::between(&self.records, (at, at.max(reading.last))) {
            self.find(&mut reader, record, &cells, &mut |index, delta| {
                deltas::add(reading.words_mut(index), delta, Direction::Forward);
            });
        }
        let span = (reading.first, at.max(reading.last));
        for (frame, &record) in Self::between(&self.records, span).rev() {
            self.find(&mut reader, record, &cells, &mut |at, delta| reading.undo(at, frame, delta));
        }
    }

    fn weigh_lanes(&self, weigh: &mut dyn FnMut(u32, usize, u64)) {
        let mut reader = Reader::new(self.reader.lanes.width);
        let first_kept = self.words.end() - self.words.len() as u64;
        for (_, record) in self.records.iter().filter(|(_, record)| record.start >= first_kept) {
            let mut batches = record.batches();
            while reader.next(&self.words, &mut batches).is_some() {
                for &cell in reader.cells() {
                    ones(reader.lanes.mask.into()).for_each(|lane| weigh(cell, lane, 1));
                }
            }
        }
    }

    fn footprint(&self) -> Footprint {
        let working = self.reader.kept.bytes() + self.reader.deltas.bytes() + self.index.bytes();
        Footprint::fixed(working)
            + self.words.footprint()
            + self.records.footprint()
            + self.futures.footprint()
    }
}
