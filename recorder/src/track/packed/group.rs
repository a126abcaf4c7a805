//! The bytes of a *group*: the changes, in one frame, of 64 neighbouring entries of a block.
//!
//! In order: a byte that says which bytes of the mask of changed entries are not zero, and those
//! bytes; the form; the runs of lanes that changed, unless nearly all did; a nibble per word for its
//! symbol; and the codes, in as many nibbles as their symbols say.

use alloc::vec::Vec;

use super::predict::{DIRECT, UNCHANGED, VECTOR_WORDS};
use super::varint;
use crate::bits::ones;
use crate::buffer::{Buffer, lengthen};
use crate::track::deltas::{find_active_lanes, gather_lanes, spread_lanes};

pub(super) const GROUP_ENTRIES: usize = 64;

/// Bits of the form. The rest of it counts the runs of lanes.
const PLAIN_CODES: u64 = 1;
const ALL_LANES: u64 = 2;
const FORM_BITS: u32 = 2;
/// Codes are read and written eight bytes at a time, so the buffer runs past their end.
const OVERRUN: usize = 8;

/// The number of bits that follow each symbol.
const CODE_BITS: [u8; 16] = [0, 0, 0, 0, 0, 0, 0, 0, 4, 8, 12, 16, 20, 24, 28, 32];
const CODE_MASKS: [u32; 16] =
    [0, 0, 0, 0, 0, 0, 0, 0, 0xf, 0xff, 0xfff, 0xffff, 0xf_ffff, 0xff_ffff, 0xfff_ffff, u32::MAX];
const DIRECT_CODES: [u32; 16] = [0, 0, 1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0, 0, 0, 0];

/// Turns the symbols and codes of a group's changed entries into bytes and back.
pub(super) struct GroupCodec {
    width: usize,
    pub symbols: Vec<u32>,
    pub codes: Vec<u32>,
    pub bytes: Vec<u8>,
    lanes: Vec<u32>,
    dense_symbols: Vec<u32>,
    dense_codes: Vec<u32>,
}

impl GroupCodec {
    pub const fn new(width: usize) -> Self {
        Self {
            width,
            symbols: Vec::new(),
            codes: Vec::new(),
            bytes: Vec::new(),
            lanes: Vec::new(),
            dense_symbols: Vec::new(),
            dense_codes: Vec::new(),
        }
    }

    /// Makes room for the groups of a block of `entries` entries.
    pub fn grow(&mut self, entries: usize) {
        // Symbols go in pairs and are worked out in vectors, both of which can run over.
        let words = entries.min(GROUP_ENTRIES) * self.width + VECTOR_WORDS;
        let Self { symbols, codes, dense_symbols, dense_codes, .. } = self;
        for buffer in [symbols, codes, dense_symbols, dense_codes] {
            lengthen(buffer, words, 0);
        }
        let header = 9 + varint::MAX_LEN + 2 * self.width;
        lengthen(&mut self.bytes, header + 5 * words + OVERRUN, 0);
        self.lanes.hold(self.width);
    }

    pub fn heap(&self) -> usize {
        let words =
            [&self.symbols, &self.codes, &self.lanes, &self.dense_symbols, &self.dense_codes];
        self.bytes.bytes() + words.into_iter().map(Buffer::bytes).sum::<usize>()
    }

    /// Encodes `symbols` and `codes`, which cover the entries in `changed`.
    pub fn encode(&mut self, changed: u64) -> &[u8] {
        let (width, entries) = (self.width, changed.count_ones() as usize);
        find_active_lanes(&self.symbols[..entries * width], width, &mut self.lanes);
        // Leaving out a few lanes saves less memory than it costs time, unless the rest is noise.
        let nearly_all = 8 * self.lanes.len() > 7 * width;
        let mut len = self.write(changed, nearly_all);
        let is_noise = len > 4 * entries * self.lanes.len();
        if is_noise && nearly_all && self.lanes.len() < width {
            len = self.write(changed, false);
        }
        &self.bytes[..len]
    }

    /// Writes all lanes, or the active ones, and returns the number of bytes.
    fn write(&mut self, changed: u64, all_lanes: bool) -> usize {
        let (width, entries) = (self.width, changed.count_ones() as usize);
        let (symbols, codes) = if all_lanes {
            (&mut self.symbols, &self.codes)
        } else {
            gather_lanes(
                &self.symbols[..entries * width],
                width,
                &self.lanes,
                &mut self.dense_symbols,
            );
            gather_lanes(&self.codes[..entries * width], width, &self.lanes, &mut self.dense_codes);
            (&mut self.dense_symbols, &self.dense_codes)
        };
        let words = entries * if all_lanes { width } else { self.lanes.len() };
        symbols[words] = UNCHANGED;

        let bytes = &mut self.bytes[..];
        let mut end = write_mask(bytes, changed);
        let form_at = end;
        if all_lanes {
            varint::write(bytes, &mut end, ALL_LANES);
        } else {
            write_lane_runs(bytes, &mut end, &self.lanes);
        }
        let paired = words.next_multiple_of(2);
        let mut len = write_nibbles(&symbols[..paired], &codes[..paired], &mut bytes[end..]);
        if len > 4 * words && !symbols[..words].contains(&UNCHANGED) {
            // Noise: the symbols would only add to it.
            bytes[form_at] |= PLAIN_CODES as u8;
            for (to, code) in bytes[end..].as_chunks_mut().0.iter_mut().zip(&codes[..words]) {
                *to = code.to_le_bytes();
            }
            len = 4 * words;
        }
        end + len
    }

    /// Decodes `bytes` into `symbols` and `codes`, and returns the mask of changed entries.
    pub fn decode(&mut self) -> u64 {
        let bytes = &self.bytes[..];
        let (changed, mut at) = read_mask(|at| bytes[at as usize], 0);
        let mut number = || varint::read(|at| bytes[at as usize], &mut at);
        let form = number();
        self.lanes.clear();
        for _ in 0..form >> FORM_BITS {
            let start = self.lanes.last().map_or(0, |last| last + 1) + number() as u32;
            self.lanes.extend(start..start + number() as u32);
        }

        let (width, entries) = (self.width, changed.count_ones() as usize);
        let (words, symbols, codes) = if form & ALL_LANES == 0 {
            (entries * self.lanes.len(), &mut self.dense_symbols, &mut self.dense_codes)
        } else {
            (entries * width, &mut self.symbols, &mut self.codes)
        };
        let bytes = &bytes[at as usize..];
        if form & PLAIN_CODES == 0 {
            let paired = words.next_multiple_of(2);
            read_nibbles(bytes, &mut symbols[..paired], &mut codes[..paired]);
        } else {
            symbols[..words].fill(DIRECT + 7);
            for (code, from) in codes[..words].iter_mut().zip(bytes.as_chunks().0) {
                *code = u32::from_le_bytes(*from);
            }
        }
        if form & ALL_LANES == 0 {
            spread_lanes(
                &self.dense_symbols,
                width,
                &self.lanes,
                &mut self.symbols[..entries * width],
            );
            spread_lanes(&self.dense_codes, width, &self.lanes, &mut self.codes[..entries * width]);
        }
        changed
    }

    /// Adds to each lane's weight the bits that it takes in the group just decoded.
    pub fn weigh_lanes(&self, changed: u64, weights: &mut [u64]) {
        let symbols = &self.symbols[..changed.count_ones() as usize * self.width];
        for (lane, weight) in weights.iter_mut().enumerate() {
            let column = symbols[lane..].iter().step_by(self.width);
            if column.clone().any(|&symbol| symbol != UNCHANGED) {
                *weight += column.map(|&s| 4 + u64::from(CODE_BITS[s as usize])).sum::<u64>();
            }
        }
    }
}

fn write_mask(bytes: &mut [u8], mask: u64) -> usize {
    // No group is empty, so the empty mask can stand for the full one.
    let mask = if mask == u64::MAX { 0 } else { mask };
    let (mut present, mut end) = (0, 1);
    for (index, byte) in mask.to_le_bytes().into_iter().enumerate() {
        bytes[end] = byte;
        present |= u8::from(byte != 0) << index;
        end += usize::from(byte != 0);
    }
    bytes[0] = present;
    end
}

/// The mask of changed entries of the group at `start`, and the position after it.
pub(super) fn read_mask(byte_at: impl Fn(u64) -> u8, start: u64) -> (u64, u64) {
    let present = byte_at(start);
    ones(present.into())
        .fold((if present == 0 { u64::MAX } else { 0 }, start + 1), |(mask, at), index| {
            (mask | u64::from(byte_at(at)) << (8 * index), at + 1)
        })
}

fn write_lane_runs(bytes: &mut [u8], end: &mut usize, lanes: &[u32]) {
    let runs = lanes.chunk_by(|a, b| a + 1 == *b);
    varint::write(bytes, end, (runs.clone().count() as u64) << FORM_BITS);
    let mut next = 0;
    for run in runs {
        varint::write(bytes, end, (run[0] - next).into());
        varint::write(bytes, end, run.len() as u64);
        next = run[0] + run.len() as u32;
    }
}

/// Writes an even number of words, and returns the number of bytes.
#[inline(never)]
fn write_nibbles(symbols: &[u32], codes: &[u32], bytes: &mut [u8]) -> usize {
    let (symbol_bytes, code_bytes) = bytes.split_at_mut(symbols.len() / 2);
    for (byte, [low, high]) in symbol_bytes.iter_mut().zip(symbols.as_chunks().0) {
        *byte = (low | high << 4) as u8;
    }
    // At most one nibble waits between pairs.
    let (mut pending, mut bits, mut end) = (0_u64, 0, 0);
    for (&pair, &[first, second]) in symbol_bytes.iter().zip(codes.as_chunks().0) {
        let (low, high) = (usize::from(pair & 15), usize::from(pair >> 4));
        let both = u64::from(first & CODE_MASKS[low])
            | u64::from(second & CODE_MASKS[high]) << CODE_BITS[low];
        let window = pending | both << bits;
        code_bytes[end..][..8].copy_from_slice(&window.to_le_bytes());
        let total = bits + usize::from(CODE_BITS[low] + CODE_BITS[high]);
        let overflow = (both >> 60) & (bits as u64 / 4).wrapping_neg();
        pending = core::hint::select_unpredictable(total < 64, window >> (total & 56), overflow);
        (end, bits) = (end + total / 8, total % 8);
    }
    code_bytes[end] = pending as u8;
    symbol_bytes.len() + end + bits.div_ceil(8)
}

#[inline(never)]
fn read_nibbles(bytes: &[u8], symbols: &mut [u32], codes: &mut [u32]) {
    let (symbol_bytes, code_bytes) = bytes.split_at(symbols.len() / 2);
    for (pair, byte) in symbols.as_chunks_mut().0.iter_mut().zip(symbol_bytes) {
        *pair = [u32::from(byte & 15), u32::from(byte >> 4)];
    }
    let mut bit = 0;
    for (&symbol, code) in symbols.iter().zip(codes) {
        let symbol = symbol as usize % 16;
        let mut window = [0; 8];
        window.copy_from_slice(&code_bytes[bit / 8..bit / 8 + 8]);
        let following = (u64::from_le_bytes(window) >> (bit % 8)) as u32;
        *code = following & CODE_MASKS[symbol] | DIRECT_CODES[symbol];
        bit += usize::from(CODE_BITS[symbol]);
    }
}
