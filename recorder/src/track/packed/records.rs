//! The byte stream of a packed log, which can be walked in both directions.

use alloc::vec::Vec;
use core::ops::Range;

use fearless_simd::Simd;

use super::group::{GroupCodec, read_mask};
use crate::memory::Footprint;
use crate::pages::Pages;
use crate::varint;

/// A place between two records.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mark {
    /// The frame of the record before.
    pub frame: u64,
    /// The number of records before, evicted ones included.
    pub count: u64,
    pub byte: u64,
    index: u64,
}

/// Where the bytes of one group are.
pub(super) struct Group<'a> {
    pub number: usize,
    bytes: Range<u64>,
    /// Any of the bytes from its first on.
    at_hand: &'a [u8],
    record_end: u64,
}

pub(super) struct Groups<'a> {
    bytes: &'a Pages<u8>,
    rest: Range<u64>,
    /// As in a [`Group`].
    at_hand: &'a [u8],
    next: usize,
}

impl<'a> Iterator for Groups<'a> {
    type Item = Group<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Group<'a>> {
        let (Range { start, end }, mut at) = (self.rest.clone(), self.rest.start);
        if start == end {
            return None;
        } else if self.at_hand.is_empty() {
            self.at_hand = self.bytes.rest_of_page(start);
        }
        let byte = |at| match self.at_hand.get((at - start) as usize) {
            Some(&byte) => byte,
            None => self.bytes.get(at),
        };
        let header = varint::read(byte, &mut at);
        let len = if header % 2 == 1 { end - at } else { varint::read(byte, &mut at) };
        let number = self.next + header as usize / 2;
        let at_hand = self.at_hand.get((at - start) as usize..).unwrap_or_default();
        (self.next, self.rest.start) = (number + 1, at + len);
        self.at_hand = at_hand.get(len as usize..).unwrap_or_default();
        Some(Group { number, bytes: at..at + len, at_hand, record_end: end })
    }
}

pub(super) struct Records {
    /// For each group: twice the groups skipped since the last of its record, and 1 more if it ends
    /// that; unless it does, its length; and its bytes.
    bytes: Pages<u8>,
    /// For each record: the frames since the one before, and its length.
    index: Pages<u8>,
    pub front: Mark,
    pub back: Mark,
    next_group: usize,
}

/// A copy of the last records.
pub(super) struct LaterRecords {
    bytes: Vec<u8>,
    index: Vec<u8>,
    back: Mark,
}

impl LaterRecords {
    pub const fn bytes(&self) -> usize {
        self.bytes.capacity() + self.index.capacity()
    }
}

impl Records {
    pub fn new(page_bytes: usize) -> Self {
        let (front, back) = Default::default();
        let (bytes, index) = (Pages::new(page_bytes), Pages::new(page_bytes / 8));
        Self { bytes, index, front, back, next_group: 0 }
    }

    pub fn push_group(&mut self, number: usize, bytes: &[u8], is_last: bool) {
        append(&mut self.bytes, 2 * (number - self.next_group) as u64 + u64::from(is_last));
        if !is_last {
            append(&mut self.bytes, bytes.len() as u64);
        }
        self.bytes.extend(bytes);
        self.next_group = number + 1;
    }

    pub fn commit(&mut self, frame: u64) {
        let byte = self.bytes.end();
        append(&mut self.index, frame - self.back.frame);
        append(&mut self.index, byte - self.back.byte);
        self.back = Mark { frame, count: self.back.count + 1, byte, index: self.index.end() };
        self.next_group = 0;
    }

    pub fn after(&self, mark: Mark) -> Option<Mark> {
        (mark.count < self.back.count).then(|| {
            let mut index = mark.index;
            let mut number = || varint::read(|at| self.index.get(at), &mut index);
            let (frame, byte) = (mark.frame + number(), mark.byte + number());
            Mark { frame, count: mark.count + 1, byte, index }
        })
    }

    pub fn before(&self, mark: Mark) -> Mark {
        let mut index = mark.index;
        let mut number =
            || varint::read_back(|at| self.index.get(at), &mut index, self.front.index);
        let (byte, frame) = (mark.byte - number(), mark.frame - number());
        Mark { frame, count: mark.count - 1, byte, index }
    }

    /// The groups of the record between two marks.
    pub fn groups(&self, a: Mark, b: Mark) -> Groups<'_> {
        let rest = a.byte.min(b.byte)..a.byte.max(b.byte);
        Groups { bytes: &self.bytes, rest, at_hand: &[], next: 0 }
    }

    /// See [`Pages::prefetch`].
    #[inline]
    pub fn prefetch_after(&self, group: &Group<'_>, asked: &mut u64) {
        self.bytes.prefetch(group.bytes.end..group.record_end, asked);
    }

    /// The mask of the group's changed entries, which is cheaper than decoding it.
    pub fn changed(&self, group: &Group<'_>) -> u64 {
        read_mask(|at| self.bytes.get(at), group.bytes.start).0
    }

    #[inline(always)]
    pub fn decode<S: Simd>(&self, simd: S, group: &Group<'_>, codec: &mut GroupCodec) -> u64 {
        let Range { start, end } = group.bytes;
        codec.decode(simd, (end - start) as usize, group.at_hand, |bytes| {
            self.bytes.read(start, bytes)
        })
    }

    pub fn copy_after(&self, mark: Mark) -> LaterRecords {
        let (bytes, index) = (self.bytes.copy_from(mark.byte), self.index.copy_from(mark.index));
        LaterRecords { bytes, index, back: self.back }
    }

    /// The back is the mark that they were copied after.
    pub fn append(&mut self, later: LaterRecords) {
        self.bytes.extend(&later.bytes);
        self.index.extend(&later.index);
        self.back = later.back;
        debug_assert_eq!((self.back.byte, self.back.index), (self.bytes.end(), self.index.end()));
    }

    pub fn truncate(&mut self, back: Mark) {
        self.bytes.truncate(back.byte);
        self.index.truncate(back.index);
        self.back = back;
    }

    pub fn discard_before(&mut self, frame: u64) {
        while let Some(next) = self.after(self.front).filter(|next| next.frame <= frame) {
            self.front = next;
        }
        self.bytes.discard_before(self.front.byte);
        self.index.discard_before(self.front.index);
        self.bytes.free_spare(0);
        self.index.free_spare(0);
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.index.clear();
        (self.front, self.back) = Default::default();
    }

    pub fn footprint(&self) -> Footprint {
        self.bytes.footprint() + self.index.footprint()
    }
}

fn append(pages: &mut Pages<u8>, number: u64) {
    let (mut bytes, mut end) = ([0; varint::MAX_LEN], 0);
    varint::write(&mut bytes, &mut end, number);
    bytes[..end].iter().for_each(|&byte| pages.push(byte));
}
