//! The bytes of a *group*: the changes, in one frame, of 64 neighbouring entries of a block.
//!
//! In order: the mask of changed entries; a number with the form, and the mask of the lanes that have
//! a code other than zero; and the codes of those lanes, as [`bytes`] has them. Two kinds of group have a shorter form: noise is stored
//! as it is, and smooth motion, which leaves only rounding errors, as a nibble for each code.

use alloc::vec::Vec;

use fearless_simd::Simd;

use super::bytes::{self, Omitted};
use crate::bits::{self, ones};
use crate::buffer::{Buffer, lengthen};
use crate::track::deltas::BATCH_ROWS;
use crate::track::lanes::{self, Lanes};
use crate::track::masks::OVERRUN;
use crate::varint;

pub(super) const GROUP_ENTRIES: usize = BATCH_ROWS;

const WHOLE: u8 = u8::MAX;

const FORM_BITS: u32 = 4;
const CODE_FORMS: u64 = 7;
/// Set if the mask is of the other lanes, as that is the smaller number.
const INVERTED: u64 = 8;
/// The other forms are those of [`Omitted`].
const PLAIN: u64 = 3;
const NIBBLES: u64 = 4;

/// Turns the codes of a group's changed entries into bytes and back.
pub(super) struct GroupCodec {
    lanes: Lanes,
    pub codes: Vec<u32>,
    bytes: Vec<u8>,
    /// The codes of the lanes that are stored, unless all are.
    kept: Vec<u32>,
}

impl GroupCodec {
    pub const fn new(width: usize) -> Self {
        let lanes = Lanes { width, mask: 0, cells: 0 };
        Self { lanes, codes: Vec::new(), bytes: Vec::new(), kept: Vec::new() }
    }

    /// Makes room for the groups of a block of `entries` entries.
    pub fn grow(&mut self, entries: usize) {
        const HEADER: usize = 10 + varint::MAX_LEN;
        let words = entries.min(GROUP_ENTRIES) * self.lanes.width;
        lengthen(&mut self.codes, words + OVERRUN, 0);
        lengthen(&mut self.kept, words + OVERRUN, 0);
        lengthen(&mut self.bytes, HEADER + 4 * words + words / 4 + bytes::OVERRUN, 0);
    }

    pub fn heap(&self) -> usize {
        self.bytes.bytes() + self.codes.bytes() + self.kept.bytes()
    }

    /// The codes just decoded, and as much room again.
    pub fn codes_and_room(&mut self) -> (&mut [u32], &mut [u32]) {
        (&mut self.codes, &mut self.kept)
    }

    /// Encodes `codes`, which cover the entries in `changed`.
    #[inline(always)]
    pub fn encode<S: Simd>(&mut self, simd: S, changed: u64) -> &[u8] {
        let (width, cells) = (self.lanes.width, changed.count_ones() as usize);
        let lanes @ Lanes { mask, .. } = Lanes::active(simd, &self.codes, width, cells);
        let codes = if lanes.are_all() {
            &mut self.codes
        } else {
            lanes.gather(&self.codes, &mut self.kept);
            &mut self.kept
        };
        codes[lanes.words()..][..OVERRUN].fill(0);

        let (bytes, words) = (&mut self.bytes[..], lanes.words());
        let form_at = write_mask(bytes, changed);
        let mut start = form_at;
        let [plain, inverted] =
            [mask, lanes::all(width) & !mask].map(|it| u64::from(it) << FORM_BITS);
        varint::write(bytes, &mut start, plain.min(inverted | INVERTED));
        let (form, len) = write_codes(simd, codes, words, &mut bytes[start..]);
        bytes[form_at] |= form as u8;
        &self.bytes[..start + len]
    }

    /// Decodes a group of `len` bytes into `codes`, and returns the mask of changed entries. Unless all
    /// are `at_hand`, with an overrun, `read` is to copy them.
    #[inline(always)]
    pub fn decode<S: Simd>(
        &mut self,
        simd: S,
        len: usize,
        at_hand: &[u8],
        read: impl FnOnce(&mut [u8]),
    ) -> u64 {
        let bytes = if at_hand.len() >= len + bytes::OVERRUN {
            at_hand
        } else {
            read(&mut self.bytes[..len]);
            &self.bytes
        };
        let (changed, mut at) = read_mask(|at| bytes[at as usize], 0);
        let form = varint::read(|at| bytes[at as usize], &mut at);
        let inversion = if form & INVERTED == 0 { 0 } else { lanes::all(self.lanes.width) };
        self.lanes.mask = (form >> FORM_BITS) as u32 ^ inversion;
        self.lanes.cells = changed.count_ones() as usize;

        let (bytes, words) = (&bytes[at as usize..], self.lanes.words());
        let codes = if self.lanes.are_all() { &mut self.codes } else { &mut self.kept };
        match form & CODE_FORMS {
            PLAIN => {
                for (code, from) in codes[..words].iter_mut().zip(bytes.as_chunks().0) {
                    *code = u32::from_le_bytes(*from);
                }
            }
            NIBBLES => {
                let pairs = codes[..words.next_multiple_of(2)].as_chunks_mut().0.iter_mut();
                pairs
                    .zip(bytes)
                    .for_each(|(pair, byte)| *pair = [byte & 15, byte >> 4].map(u32::from));
            }
            form => bytes::unpack(simd, Omitted::ALL[form as usize], bytes, words, codes),
        }
        if !self.lanes.are_all() {
            self.lanes.spread(&self.kept, &mut self.codes);
        }
        changed
    }

    /// The lanes that the group just decoded has for one of its changed entries, with about the bits
    /// that each takes.
    pub fn weights(&self, index: usize) -> impl Iterator<Item = (usize, u64)> {
        let codes = &self.codes[index * self.lanes.width..];
        let bits = |code: u32| 2 + (u32::BITS - code.leading_zeros()).next_multiple_of(8);
        ones(self.lanes.mask.into()).map(move |lane| (lane, bits(codes[lane]).into()))
    }
}

/// Writes `len` codes, which are followed by zeros. Returns their form, and the number of bytes.
#[inline(always)]
fn write_codes<S: Simd>(simd: S, codes: &[u32], len: usize, bytes: &mut [u8]) -> (u64, usize) {
    let (omitted, packed) = bytes::pack(simd, codes, len, bytes);
    let may_be_small = (len.div_ceil(2) + 1..=len + len.div_ceil(4)).contains(&packed);
    if packed > 4 * len {
        let words = bytes.as_chunks_mut().0.iter_mut();
        words.zip(&codes[..len]).for_each(|(to, code)| *to = code.to_le_bytes());
        (PLAIN, 4 * len)
    } else if may_be_small && codes[..len].iter().fold(0, |all, code| all | code) < 16 {
        let pairs = codes[..len.next_multiple_of(2)].as_chunks().0;
        bytes.iter_mut().zip(pairs).for_each(|(to, [a, b])| *to = (a | b << 4) as u8);
        (NIBBLES, pairs.len())
    } else {
        (omitted as u64, packed)
    }
}

/// The first byte of a mask is the number of entries if those are the first, and 64 more than the
/// position from 1 of a lone one. Otherwise it is [`WHOLE`] and all eight bytes follow; or it is 0, the
/// next says which bytes are not zero, and those follow.
#[inline(always)]
fn write_mask(bytes: &mut [u8], mask: u64) -> usize {
    bytes[0] = match mask {
        _ if mask & mask.wrapping_add(1) == 0 => mask.count_ones() as u8,
        _ if mask.is_power_of_two() => 65 + mask.trailing_zeros() as u8,
        _ => 0,
    };
    if bytes[0] != 0 {
        return 1;
    } else if !mask.to_le_bytes().contains(&0) {
        bytes[0] = WHOLE;
        bytes[1..9].copy_from_slice(&mask.to_le_bytes());
        return 9;
    }
    let (mut present, mut end) = (0, 2);
    for (index, byte) in mask.to_le_bytes().into_iter().enumerate() {
        bytes[end] = byte;
        present |= u8::from(byte != 0) << index;
        end += usize::from(byte != 0);
    }
    bytes[1] = present;
    end
}

/// The mask of changed entries of the group at `start`, and the position after it.
#[inline(always)]
pub(super) fn read_mask(byte_at: impl Fn(u64) -> u8, start: u64) -> (u64, u64) {
    match byte_at(start) {
        0 => ones(byte_at(start + 1).into()).fold((0, start + 2), |(mask, at), index| {
            (mask | u64::from(byte_at(at)) << (8 * index), at + 1)
        }),
        WHOLE => (
            u64::from_le_bytes(core::array::from_fn(|at| byte_at(start + 1 + at as u64))),
            start + 9,
        ),
        count @ ..=64 => (bits::first(count.into()), start + 1),
        lone => (1 << (lone - 65), start + 1),
    }
}
