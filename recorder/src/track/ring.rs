//! The log of a window: plain deltas, as fast to write and read as memory allows.
//!
//! A record is a series of batches. Each has a header word, its rows (only the first if they are
//! consecutive), a bit mask of the lanes that changed (unless all did), and those lanes' deltas.

use alloc::vec::Vec;
use core::ops::Range;

use super::batch::Batch;
use super::deltas::{self, BATCH_ROWS};
use super::log::{Log, RowQuery, Touched};
use super::matrix::Matrix;
use super::pages::Pages;
use crate::bits::ones;
use crate::buffer::{Buffer, lengthen, with_headroom};
use crate::container::FrameRecordContainer;
use crate::direction::Direction;
use crate::memory::Footprint;

const PAGE_WORDS: usize = 1024;
const COUNT_BITS: u32 = 0xff;
const CONSECUTIVE: u32 = 1 << 8;
const ALL_LANES: u32 = 1 << 9;

pub(super) struct Ring {
    words: Pages<u32, PAGE_WORDS>,
    records: FrameRecordContainer<Range<u64>>,
    /// Where the record being written starts.
    record_start: u64,
    window: usize,
    has_headroom: bool,
    reader: Reader,
}

/// Room to take one batch apart.
struct Reader {
    width: usize,
    rows: [u32; BATCH_ROWS],
    count: usize,
    lanes: Vec<u32>,
    dense: Vec<u32>,
    deltas: Vec<u32>,
}

impl Reader {
    fn new(width: usize) -> Self {
        let (lanes, dense, deltas) = (Vec::with_capacity(width), Vec::new(), Vec::new());
        Self { width, rows: [0; BATCH_ROWS], count: 0, lanes, dense, deltas }
    }

    fn grow(&mut self, rows: usize) {
        lengthen(&mut self.dense, rows.min(BATCH_ROWS) * self.width, 0);
        lengthen(&mut self.deltas, rows.min(BATCH_ROWS) * self.width, 0);
    }

    fn rows(&self) -> &[u32] {
        &self.rows[..self.count]
    }

    /// Reads the rows and lanes of the first batch of `record`, and moves past that batch.
    /// Returns where its deltas are.
    fn next(&mut self, words: &Pages<u32, PAGE_WORDS>, record: &mut Range<u64>) -> Option<u64> {
        let header = words.get(record.next()?);
        self.count = (header & COUNT_BITS) as usize;
        if header & CONSECUTIVE == 0 {
            words.read(record.start, &mut self.rows[..self.count]);
            record.start += self.count as u64;
        } else {
            let first = words.get(record.next()?);
            self.rows = core::array::from_fn(|index| first.wrapping_add(index as u32));
        }
        self.lanes.clear();
        if header & ALL_LANES == 0 {
            for base in (0..self.width as u32).step_by(32) {
                let mask = words.get(record.next()?);
                self.lanes.extend(ones(mask.into()).map(|bit| base + bit as u32));
            }
        } else {
            self.lanes.extend(0..self.width as u32);
        }
        let deltas = record.start;
        record.start += (self.count * self.lanes.len()) as u64;
        Some(deltas)
    }

    fn read_deltas(&mut self, words: &Pages<u32, PAGE_WORDS>, position: u64) {
        self.grow(self.count);
        let deltas = &mut self.deltas[..self.count * self.width];
        if self.lanes.len() == self.width {
            words.read(position, deltas);
        } else {
            words.read(position, &mut self.dense[..self.count * self.lanes.len()]);
            deltas::spread_lanes(&self.dense, self.width, &self.lanes, deltas);
        }
    }

    fn deltas(&self) -> &[u32] {
        &self.deltas[..self.count * self.width]
    }
}

impl Ring {
    pub fn new(width: usize, window: u64) -> Self {
        let window = usize::try_from(window).unwrap_or(usize::MAX);
        let mut records = FrameRecordContainer::new();
        records.slide_over(window.saturating_add(2));
        let reader = Reader::new(width);
        Self { words: Pages::new(), records, record_start: 0, window, has_headroom: false, reader }
    }

    /// The records that lead from the earlier of two frames to the later one.
    fn between(
        records: &FrameRecordContainer<Range<u64>>,
        (a, b): (u64, u64),
    ) -> impl DoubleEndedIterator<Item = (u64, &Range<u64>)> {
        use core::ops::Bound::{Excluded, Included};
        records.range((Excluded(a.min(b)), Included(a.max(b))))
    }

    /// Applies the part of `record` that is about `row`, and tells whether there was one.
    fn apply_to_row(
        &self,
        reader: &mut Reader,
        mut record: Range<u64>,
        (row, words): (u32, &mut [u32]),
        direction: Direction,
    ) -> bool {
        let mut found = false;
        while let Some(position) = reader.next(&self.words, &mut record) {
            if reader.rows().contains(&row) {
                reader.read_deltas(&self.words, position);
                let deltas = reader.rows().iter().zip(reader.deltas().chunks_exact(reader.width));
                for (_, delta) in deltas.filter(|(listed, _)| **listed == row) {
                    deltas::apply(words, &[0], delta, direction);
                }
                found = true;
            }
        }
        found
    }
}

impl Log for Ring {
    fn grow(&mut self, rows: usize) {
        self.reader.grow(rows);
    }

    fn push(&mut self, batch: &Batch, _: &Matrix) {
        let Reader { width, lanes, dense, .. } = &mut self.reader;
        let (rows, deltas) = (batch.rows(), batch.deltas());
        deltas::find_active_lanes(deltas, *width, lanes);
        let mut header = rows.len() as u32;
        if lanes.len() == *width {
            header |= ALL_LANES;
        }
        if deltas::are_consecutive(rows) {
            self.words.extend(&[header | CONSECUTIVE, rows[0]]);
        } else {
            self.words.extend(&[header]);
            self.words.extend(rows);
        }
        if header & ALL_LANES != 0 {
            return self.words.extend(deltas);
        }
        let masks = &mut dense[..width.div_ceil(32)];
        masks.fill(0);
        lanes.iter().for_each(|lane| masks[*lane as usize / 32] |= 1 << (lane % 32));
        self.words.extend(masks);
        deltas::gather_lanes(deltas, *width, lanes, dense);
        self.words.extend(&dense[..rows.len() * lanes.len()]);
    }

    fn commit(&mut self, frame: u64, _: &Matrix) {
        if self.record_start < self.words.end() {
            self.records.set(frame, self.record_start..self.words.end());
            self.record_start = self.words.end();
        }
    }

    fn seek(&mut self, matrix: &mut Matrix, from: u64, to: u64, touched: Touched<'_>) {
        let direction = Direction::of_move(from, to);
        // Deltas add up in any order.
        for (_, record) in Self::between(&self.records, (from, to)) {
            let mut record = record.clone();
            while let Some(position) = self.reader.next(&self.words, &mut record) {
                self.reader.read_deltas(&self.words, position);
                matrix.apply(self.reader.rows(), self.reader.deltas(), direction);
                touched(self.reader.rows(), matrix);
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

    fn discard_before(&mut self, frame: u64, frees: bool) {
        if !core::mem::replace(&mut self.has_headroom, true) && !frees {
            // A new record is written before the oldest one goes.
            let len = self.words.len();
            self.words.hold(len + len / 8 + 2 * len / self.records.len().max(1) + 2 * PAGE_WORDS);
            let records = with_headroom(2 * self.records.len());
            self.records.hold(records.min(self.window.saturating_add(2)));
        }
        self.records.discard_before(frame);
        if let Some(record) = self.records.get(frame) {
            self.words.discard_before(record.end);
        }
        if frees {
            self.words.free_spare(0);
        }
    }

    fn clear(&mut self) {
        self.words.clear();
        self.records.clear();
        self.record_start = 0;
    }

    fn reserve(&mut self, frames: usize, rows: usize) {
        let width = self.reader.width;
        let batches = rows / BATCH_ROWS + 1;
        let record = rows * (1 + width) + batches * (1 + width.div_ceil(32));
        self.words.hold((frames + 1) * record + PAGE_WORDS);
        self.records.hold(frames + 2);
        self.has_headroom = true;
    }

    fn read_back(&self, query: RowQuery, words: &mut [u32], visit: &mut dyn FnMut(u64, &[u32])) {
        let RowQuery { row, at, first, last } = query;
        let mut reader = Reader::new(self.reader.width);
        let direction = Direction::of_move(at, last);
        for (_, record) in Self::between(&self.records, (at, last)) {
            self.apply_to_row(&mut reader, record.clone(), (row, words), direction);
        }
        let mut newer = words.to_vec();
        for (frame, record) in Self::between(&self.records, (first, last)).rev() {
            if self.apply_to_row(&mut reader, record.clone(), (row, words), Direction::Backward) {
                visit(frame, &newer);
                newer.copy_from_slice(words);
            }
        }
    }

    fn weigh_lanes(&self, weights: &mut [u64]) {
        let mut reader = Reader::new(self.reader.width);
        let first_kept = self.words.end() - self.words.len() as u64;
        for (_, record) in self.records.iter().filter(|(_, record)| record.start >= first_kept) {
            let mut record = record.clone();
            while reader.next(&self.words, &mut record).is_some() {
                reader.lanes.iter().for_each(|&lane| weights[lane as usize] += reader.count as u64);
            }
        }
    }

    fn footprint(&self) -> Footprint {
        let Reader { lanes, dense, deltas, .. } = &self.reader;
        let reader = Footprint::fixed(lanes.bytes() + dense.bytes() + deltas.bytes());
        reader + self.words.footprint(0) + self.records.footprint()
    }
}
