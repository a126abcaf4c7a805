//! All values that one component of one entity has had, so that a question about it reads no other.
//!
//! It is a list of entries, each of which starts with a number: a step, above two bits for its kind.
//!
//! | kind | step | then |
//! |---|---|---|
//! | `KEY` | as it is | the words, and the tail |
//! | `WORDS` | from the last entry's | for each cell that changes: its gap if there are several, its mask, and its residuals |
//! | `TAIL` | likewise | the same, and then the hunks of the tail |
//! | `ABSENT` | likewise | nothing |
//!
//! Invariant: the first entry is a key, and so is any that follows an absence.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;
use core::ops::Range;

use super::lines::StepId;
use super::types::Row;
use crate::bits::ones;
use crate::format::untyped::{corrected, residual};
use crate::heap::{Hunk, Matcher};
use crate::prefetch;
#[cfg(feature = "egui-036")]
use crate::prefetch::Span;
use crate::varint::{self, put_number};

const KEY: u64 = 0;
const WORDS: u64 = 1;
const TAIL: u64 = 2;
const ABSENT: u64 = 3;

/// The words that share a mask.
const CELL: usize = 32;

/// A seek reads up to this many entries, or about twice the bytes of a key.
const ENTRIES_PER_KEY: u32 = 16;

/// The keys on each side of a [`KeyGuess`] that are tried first, and how many times more each next try takes.
const NEAR: usize = 2;
const WIDENING: usize = 32;

/// How many keys came before the step that was last read. One who scrubs reads near that again, and is so
/// spared a search that misses the cache several times. Any guess gives the same result.
#[derive(Clone, Copy, Default)]
pub(super) struct KeyGuess(u32);

impl KeyGuess {
    fn around(self, reach: usize, keys: usize) -> Range<usize> {
        let guess = keys.min(self.0 as usize);
        guess.saturating_sub(reach)..keys.min(guess.saturating_add(reach))
    }
}

#[derive(Default)]
pub(super) struct Log {
    bytes: Vec<u8>,
    /// The step and the offset of each key but the first.
    keys: Vec<(StepId, usize)>,
    /// The value after the last entry.
    end: Cursor,
    entries_since_key: u32,
}

/// The value after some entry of a log.
#[derive(Default)]
pub(crate) struct Cursor {
    /// The words, and then by how much each last changed.
    words: Vec<u32>,
    tail: Vec<u8>,
    is_present: bool,
    /// That of the entry.
    step: StepId,
    /// That of the next entry.
    offset: usize,
}

impl Cursor {
    pub(super) fn row(&self) -> Option<Row<'_>> {
        self.is_present.then(|| (&self.words[..self.words.len() / 2], &self.tail[..]))
    }

    /// The value has been the same since then.
    #[cfg(feature = "egui-036")]
    pub(super) const fn step(&self) -> StepId {
        self.step
    }

    /// Makes it one that is before the first entry of any log.
    pub(super) const fn reset(&mut self) {
        (self.is_present, self.step, self.offset) = (false, 0, 0);
    }

    fn set(&mut self, words: impl ExactSizeIterator<Item = u32>, tail: &[u8]) {
        let width = words.len();
        self.words.clear();
        self.words.reserve_exact(2 * width);
        self.words.extend(words);
        self.words.resize(2 * width, 0);
        self.tail.clear();
        if !tail.is_empty() {
            self.tail.extend_from_slice(tail);
        }
        self.is_present = true;
    }
}

/// `==` calls `memcmp`, which is slow for the few words of most rows, and very slow for none.
#[inline]
pub(super) fn are_equal<T: PartialEq>(a: &[T], b: &[T]) -> bool {
    a.len() == b.len() && if a.len() > CELL { a == b } else { a.iter().zip(b).all(|(a, b)| a == b) }
}

impl Log {
    pub fn ask_for_end(&self) {
        prefetch::item(self.end.words.first());
        prefetch::item(self.bytes.last());
    }

    /// These two, one after the other, ask for the memory that [`Self::at_near`] needs.
    #[cfg(feature = "egui-036")]
    pub fn ask_for_keys(&self, step: StepId, guess: KeyGuess) {
        match step >= self.end.step {
            true => prefetch::item(self.end.words.first()),
            false => {
                Span::new(&self.keys[guess.around(NEAR, self.keys.len())], 1).ask_all(2 * NEAR)
            }
        }
    }

    #[cfg(feature = "egui-036")]
    pub fn ask_for_entries(&self, step: StepId, guess: &mut KeyGuess) {
        if step < self.end.step {
            Span::new(&self.bytes, 1).ask(self.key_before(step, guess), 96);
        }
    }

    /// The offset of the last key up to and with `step`, or else of the first. It corrects the guess.
    fn key_before(&self, step: StepId, guess: &mut KeyGuess) -> usize {
        let (mut reach, len) = (NEAR, self.keys.len());
        let keys = loop {
            let near = guess.around(reach, len);
            if (near.start == 0 || self.keys[near.start].0 <= step)
                && (near.end == len || self.keys[near.end - 1].0 > step)
            {
                break near;
            }
            reach = reach.saturating_mul(WIDENING);
        };
        let count = keys.start + self.keys[keys].partition_point(|key| key.0 <= step);
        guess.0 = count as u32;
        self.keys[..count].last().map_or(0, |key| key.1)
    }

    /// Adds what has really changed. Without a tail, that stays as it is.
    pub fn write(&mut self, step: StepId, words: &[u32], tail: Option<&[u8]>) {
        let Some((old_words, old_tail)) = self.end.row() else {
            return self.write_key(step, words, tail.unwrap_or_default());
        };
        let tail = tail.filter(|&tail| tail != old_tail);
        if tail.is_none() && are_equal(words, old_words) {
            return;
        }
        let since_key = || self.bytes.len() - self.keys.last().map_or(0, |key| key.1);
        if self.entries_since_key >= ENTRIES_PER_KEY
            && since_key() >= 2 * (size_of_val(words) + old_tail.len())
        {
            let old_tail = core::mem::take(&mut self.end.tail);
            return self.write_key(step, words, tail.unwrap_or(&old_tail));
        }
        self.start_entry(step, if tail.is_some() { TAIL } else { WORDS });
        self.write_words(words);
        tail.into_iter().for_each(|tail| self.write_tail(tail));
        self.end.offset = self.bytes.len();
    }

    pub fn remove(&mut self, step: StepId) {
        if self.end.is_present {
            self.start_entry(step, ABSENT);
            self.end = Cursor { step, offset: self.bytes.len(), ..Cursor::default() };
            // Most are never written again.
            self.bytes.shrink_to_fit();
        }
    }

    fn start_entry(&mut self, step: StepId, kind: u64) {
        let last = core::mem::replace(&mut self.end.step, step);
        // Doubling would leave a third of a large recording unused.
        if self.bytes.capacity() - self.bytes.len() < 64 {
            self.bytes
                .reserve_exact(self.bytes.len() / 4 + if self.bytes.is_empty() { 0 } else { 96 });
        }
        put_number(&mut self.bytes, (step - if kind == KEY { 0 } else { last }) << 2 | kind);
        self.entries_since_key =
            if kind == KEY { 0 } else { self.entries_since_key.saturating_add(1) };
    }

    fn write_key(&mut self, step: StepId, words: &[u32], tail: &[u8]) {
        if !self.bytes.is_empty() {
            self.keys.push((step, self.bytes.len()));
        }
        self.start_entry(step, KEY);
        put_number(&mut self.bytes, words.len());
        put_number(&mut self.bytes, tail.len());
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self.bytes.extend_from_slice(tail);
        self.end.set(words.iter().copied(), tail);
        self.end.offset = self.bytes.len();
    }

    fn write_words(&mut self, new: &[u32]) {
        let (words, slopes) = self.end.words.split_at_mut(new.len());
        let (is_wide, mut next) = (new.len() > CELL, 0);
        for (cell, new) in new.chunks(CELL).enumerate() {
            let (words, slopes) =
                (&mut words[cell * CELL..][..new.len()], &mut slopes[cell * CELL..]);
            if is_wide && words == new {
                continue;
            } else if is_wide {
                put_number(&mut self.bytes, cell + 1 - core::mem::replace(&mut next, cell + 1));
            }
            let mask = words.iter().zip(new).rfold(0, |mask, (a, b)| mask << 1 | u64::from(a != b));
            put_number(&mut self.bytes, mask);
            for lane in ones(mask) {
                put_number(
                    &mut self.bytes,
                    residual(new[lane], words[lane].wrapping_add(slopes[lane])),
                );
                (slopes[lane], words[lane]) = (new[lane].wrapping_sub(words[lane]), new[lane]);
            }
        }
        self.bytes.extend(is_wide.then_some(0));
    }

    fn write_tail(&mut self, new: &[u8]) {
        let (old, mut hunks) = (&self.end.tail, Vec::new());
        Matcher::of_bytes(new, old).align([old.len(), new.len()], 16, &mut hunks);
        put_number(&mut self.bytes, hunks.len());
        for Hunk { new: put, old: taken } in hunks {
            [put.start, taken.len(), put.len()]
                .into_iter()
                .for_each(|it| put_number(&mut self.bytes, it));
            self.bytes.extend_from_slice(&new[put]);
        }
        new.clone_into(&mut self.end.tail);
    }

    /// The step of its last entry.
    pub const fn last_step(&self) -> StepId {
        self.end.step
    }

    /// The value at `step`. `spare` may be any cursor.
    pub fn at<'a>(&'a self, step: StepId, spare: &'a mut Cursor) -> &'a Cursor {
        self.at_near(step, &mut KeyGuess::default(), spare)
    }

    pub fn at_near<'a>(
        &'a self,
        step: StepId,
        guess: &mut KeyGuess,
        spare: &'a mut Cursor,
    ) -> &'a Cursor {
        if step >= self.end.step {
            return &self.end;
        }
        self.place(spare, step, guess);
        spare
    }

    /// Moves any cursor to the value at `step`.
    pub fn place(&self, cursor: &mut Cursor, step: StepId, guess: &mut KeyGuess) {
        cursor.reset();
        cursor.offset = self.key_before(step, guess);
        self.read_through(cursor, step);
    }

    /// The step of the entry after a cursor.
    pub fn next_step(&self, cursor: &Cursor) -> Option<StepId> {
        self.peek(cursor).map(|(step, ..)| step)
    }

    /// The step and the kind of the next entry, and where its contents are.
    #[inline]
    fn peek(&self, cursor: &Cursor) -> Option<(StepId, u64, usize)> {
        let mut offset = Some(cursor.offset).filter(|&offset| offset < self.bytes.len())?;
        let head = self.number(&mut offset);
        let kind = head & 3;
        Some(((head >> 2) + if kind == KEY { 0 } else { cursor.step }, kind, offset))
    }

    #[inline]
    fn number(&self, offset: &mut usize) -> u64 {
        let mut position = *offset as u64;
        let number = varint::read(|at| self.bytes[at as usize], &mut position);
        *offset = position as usize;
        number
    }

    /// Moves a cursor of this log on to the value at `step`. Tells whether that is another entry.
    pub fn advance(&self, cursor: &mut Cursor, step: StepId) -> bool {
        let Some(next) = self.next_step(cursor).filter(|&next| next <= step) else { return false };
        if step - next > u64::from(ENTRIES_PER_KEY) {
            cursor.offset = self.key_before(step, &mut KeyGuess::default()).max(cursor.offset);
        }
        self.read_through(cursor, step);
        true
    }

    fn read_through(&self, cursor: &mut Cursor, step: StepId) {
        while let Some((own, kind, mut offset)) = self.peek(cursor).filter(|next| next.0 <= step) {
            match kind {
                KEY => self.read_key(cursor, &mut offset),
                ABSENT => cursor.is_present = false,
                _ => self.read_words(cursor, &mut offset),
            }
            if kind == TAIL {
                self.read_hunks(cursor, &mut offset);
            }
            (cursor.step, cursor.offset) = (own, offset);
        }
    }

    fn read_key(&self, cursor: &mut Cursor, offset: &mut usize) {
        let (width, len) = (self.number(offset) as usize, self.number(offset) as usize);
        let (words, tail) = self.bytes[*offset..][..4 * width + len].split_at(4 * width);
        cursor.set(words.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)), tail);
        *offset += 4 * width + len;
    }

    fn read_words(&self, cursor: &mut Cursor, offset: &mut usize) {
        let width = cursor.words.len() / 2;
        let (words, slopes) = cursor.words.split_at_mut(width);
        let mut read_cell = |cell: usize, offset: &mut usize| {
            for lane in ones(self.number(offset)).map(|lane| cell * CELL + lane) {
                let new =
                    corrected(words[lane].wrapping_add(slopes[lane]), self.number(offset) as u32);
                (slopes[lane], words[lane]) = (new.wrapping_sub(words[lane]), new);
            }
        };
        if (1..=CELL).contains(&width) {
            return read_cell(0, offset);
        }
        let mut next = 0;
        while width > 0
            && let gap @ 1.. = self.number(offset) as usize
        {
            next += gap;
            read_cell(next - 1, offset);
        }
    }

    fn read_hunks(&self, cursor: &mut Cursor, offset: &mut usize) {
        for _ in 0..self.number(offset) {
            let [start, taken, put] = [(); 3].map(|()| self.number(offset) as usize);
            cursor.tail.splice(start..start + taken, self.bytes[*offset..][..put].iter().copied());
            *offset += put;
        }
    }

    /// Frees what only earlier steps need. Its cursors are then of no use.
    pub fn discard_before(&mut self, step: StepId) {
        let count = self.keys.partition_point(|key| key.0 <= step);
        let Some((_, offset)) = self.keys.drain(..count).next_back() else { return };
        self.bytes.drain(..offset);
        self.keys.iter_mut().for_each(|key| key.1 -= offset);
        self.end.offset -= offset;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Model = Option<(Vec<u32>, Vec<u8>)>;

    fn owned(cursor: &Cursor) -> Model {
        cursor.row().map(|(words, tail)| (words.into(), tail.into()))
    }

    #[test]
    fn any_guess_finds_the_key() {
        let log =
            Log { keys: (1..=5000).map(|key| (3 * key, key as usize)).collect(), ..Log::default() };
        let mut dice = fastrand::Rng::with_seed(1);
        for step in 0..=15_002 {
            let mut guess = KeyGuess(dice.u32(..5100));
            assert_eq!(log.key_before(step, &mut guess), step as usize / 3);
            assert_eq!(u64::from(guess.0), step / 3);
        }
    }

    #[test]
    fn it_gives_what_a_list_of_copies_gives() {
        for (seed, width) in (0..).zip([0, 1, 7, 32, 33, 100]) {
            let (mut dice, mut log) = (fastrand::Rng::with_seed(seed), Log::default());
            let (mut value, mut model) = (Model::None, Vec::<Model>::new());
            for step in 0..600 {
                for _ in 0..dice.usize(..3) {
                    let (mut words, mut tail) =
                        value.take().unwrap_or((alloc::vec![0; width], Vec::new()));
                    if dice.u8(..80) == 0 {
                        log.remove(step);
                        continue;
                    }
                    words
                        .iter_mut()
                        .filter(|_| dice.u8(..9) == 0)
                        .for_each(|it| *it = it.wrapping_mul(31).wrapping_add(1));
                    let (start, bytes) = (dice.usize(..=tail.len()), [dice.u8(..); 9]);
                    let end = tail.len().min(start + dice.usize(..6));
                    tail.splice(start..end, bytes[..dice.usize(..9)].iter().copied());
                    log.write(step, &words, Some(&tail));
                    value = Some((words, tail));
                }
                model.push(value.clone());
            }
            assert!(log.keys.len() > 5);
            for first in [0, 300] {
                log.discard_before(first);
                let (mut moving, mut spare) = (Cursor::default(), Cursor::default());
                for step in first..600 {
                    assert_eq!(owned(log.at(step, &mut spare)), model[step as usize]);
                    let guess = &mut KeyGuess(dice.u32(..log.keys.len() as u32 + 4));
                    assert_eq!(owned(log.at_near(step, guess, &mut spare)), model[step as usize]);
                    if step % 200 < 100 {
                        log.advance(&mut moving, step);
                        assert_eq!(owned(&moving), model[step as usize]);
                    }
                }
            }
        }
    }
}
