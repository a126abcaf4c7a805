//! Codes in as few bytes as two control bits can name, with one shuffle for four of them.
//!
//! A code takes 0, 1, *middle* or 4 bytes. The middle is 2 or 3, whichever suits its series: motion
//! in the air leaves errors of about two bytes, and contact leaves larger ones.
//!
//! ```text
//! | a control byte for each four codes | the low bytes of each code |
//!   bit i and bit i + 4: the low and the high bit of the class of code i
//! ```
//!
//! Every level of vector instructions gives the same bytes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u32x4, u32x16};

use crate::cells::MOST_LANES;
use crate::track::deltas::BATCH_ROWS;

const STEP: usize = 16;
const MOST_CODES: usize = BATCH_ROWS * MOST_LANES;

/// The bytes by which a buffer must run past the end of what it holds.
pub(super) const OVERRUN: usize = 4 * STEP + 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Middle {
    Two,
    Three,
}

/// By control byte.
struct Tables {
    pack: [[u8; 16]; 256],
    unpack: [[u8; 16]; 256],
    lengths: [u8; 256],
}

static TABLES: [Tables; 2] = [tables(2), tables(3)];

const fn tables(middle: u8) -> Tables {
    /// A shuffle gives zero for this.
    const NONE: u8 = 0x80;
    let mut tables =
        Tables { pack: [[NONE; 16]; 256], unpack: [[NONE; 16]; 256], lengths: [0; 256] };
    let mut at = 0;
    while at < 256 * 16 {
        let (control, code, byte) = (at / 16, at % 16 / 4, at % 4);
        let class = control >> code & 1 | control >> (code + 3) & 2;
        if byte < [0, 1, middle, 4][class] as usize {
            let packed = tables.lengths[control];
            tables.pack[control][packed as usize] = (at % 16) as u8;
            tables.unpack[control][at % 16] = packed;
            tables.lengths[control] += 1;
        }
        at += 1;
    }
    tables
}

/// Packs `len` codes, which are followed by zeros up to a multiple of 16. Returns the number of
/// bytes.
pub(super) fn pack(level: Level, codes: &[u32], len: usize, bytes: &mut [u8]) -> (Middle, usize) {
    let steps = &codes.as_chunks::<STEP>().0[..len.div_ceil(STEP)];
    debug_assert!(len <= MOST_CODES && steps.as_flattened()[len..].iter().all(|&code| code == 0));
    dispatch!(level, simd => pack_with(simd, steps, len.div_ceil(4), bytes))
}

#[inline(always)]
fn pack_with<S: Simd>(
    simd: S,
    steps: &[[u32; STEP]],
    controls: usize,
    bytes: &mut [u8],
) -> (Middle, usize) {
    // A sample is enough to choose by.
    let (mut two, mut three) = (0, 0);
    for codes in steps.iter().step_by(steps.len() / 8 + 1) {
        let one_byte = longer_than(simd, codes, 8).count_ones();
        let two_bytes = longer_than(simd, codes, 16).count_ones();
        let three_bytes = longer_than(simd, codes, 24).count_ones();
        (two, three) = (two + one_byte - two_bytes, three + two_bytes - three_bytes);
    }
    let (middle, bits) = if three > two { (Middle::Three, 24) } else { (Middle::Two, 16) };
    let tables = &TABLES[middle as usize];

    for (codes, control) in steps.iter().zip(bytes.as_chunks_mut().0) {
        let high = longer_than(simd, codes, 8);
        let low = longer_than(simd, codes, 0) & !high | longer_than(simd, codes, bits);
        *control = interleave_nibbles(low | high << 16).to_le_bytes();
    }
    let (controls, rest) = bytes.split_at_mut(controls);
    let mut end = 0;
    for (&control, codes) in controls.iter().zip(steps.as_flattened().as_chunks().0) {
        let codes = to_le(*codes);
        let shuffle = u8x16::load_array(simd, tables.pack[control as usize]);
        let packed = u32x4::load_array(simd, codes).to_bytes().swizzle_dyn_within_blocks(shuffle);
        packed.store_slice(&mut rest[end..end + 16]);
        end += tables.lengths[control as usize] as usize;
    }
    (middle, controls.len() + end)
}

/// Swaps bytes on a big-endian machine, which also undoes that.
#[inline(always)]
const fn to_le([a, b, c, d]: [u32; 4]) -> [u32; 4] {
    [a.to_le(), b.to_le(), c.to_le(), d.to_le()]
}

/// The mask of the codes that do not fit in `bits` bits.
#[inline(always)]
fn longer_than<S: Simd>(simd: S, codes: &[u32; STEP], bits: u32) -> u32 {
    let high_bits = u32x16::load_array_ref(simd, codes) & (u32::MAX << bits);
    !high_bits.simd_eq(0).to_bitmask() as u32 & 0xffff
}

/// Gives each byte a nibble of the low half, and the same nibble of the high half.
#[inline(always)]
const fn interleave_nibbles(bits: u32) -> u32 {
    let moved = (bits ^ bits >> 8) & 0x0000_ff00;
    let bits = bits ^ moved ^ moved << 8;
    let moved = (bits ^ bits >> 4) & 0x00f0_00f0;
    bits ^ moved ^ moved << 4
}

/// Unpacks `len` codes, and fills `codes` up to a multiple of 4.
pub(super) fn unpack(level: Level, middle: Middle, bytes: &[u8], len: usize, codes: &mut [u32]) {
    let (tables, (controls, rest)) = (&TABLES[middle as usize], bytes.split_at(len.div_ceil(4)));
    dispatch!(level, simd => {
        let mut start = 0;
        for (&control, codes) in controls.iter().zip(codes.as_chunks_mut().0) {
            let shuffle = u8x16::load_array(simd, tables.unpack[control as usize]);
            let packed = u8x16::from_slice(simd, &rest[start..start + 16]);
            *codes = to_le(u32x4::from_bytes(packed.swizzle_dyn_precise(shuffle)).to_array());
            start += tables.lengths[control as usize] as usize;
        }
    });
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use super::{MOST_CODES, Middle, OVERRUN, pack, unpack};

    /// The format, one code at a time.
    fn spelled_out(codes: &[u32], middle: Middle) -> Vec<u8> {
        let (mut controls, mut bytes) = (vec![0; codes.len().div_ceil(4)], Vec::new());
        let lengths = [0, 1, if middle == Middle::Two { 2 } else { 3 }, 4];
        for (index, code) in codes.iter().enumerate() {
            let class = lengths.iter().position(|len| code.unbounded_shr(8 * len) == 0).unwrap();
            controls[index / 4] |= ((class & 1 | class >> 1 << 4) << (index % 4)) as u8;
            bytes.extend(&code.to_le_bytes()[..lengths[class] as usize]);
        }
        [controls, bytes].concat()
    }

    #[test]
    fn every_level_gives_the_same_bytes_and_reads_them_back() {
        let (mut rng, mut middles) = (fastrand::Rng::with_seed(1), Vec::new());
        for len in (0..100).chain([447, 448, MOST_CODES]) {
            let (shortest, edges) = (rng.u32(..20), rng.bool());
            let mut code = |_| {
                let shift = rng.u32(shortest..33);
                if edges {
                    rng.u32(1..3).unbounded_shl(shift / 8 * 8).wrapping_sub(shift & 1)
                } else {
                    rng.u32(..).unbounded_shr(shift)
                }
            };
            let mut codes: Vec<_> = (0..len).map(&mut code).collect();
            codes.resize(len + 16, 0);
            let mut chosen = None;
            for level in crate::simd::levels() {
                let (mut bytes, mut back) = (vec![0xaa; 5 * len + OVERRUN], vec![7; len + 4]);
                let (middle, end) = pack(level, &codes, len, &mut bytes);
                assert_eq!(*chosen.get_or_insert(middle), middle, "{level:?}");
                assert_eq!(bytes[..end], spelled_out(&codes[..len], middle), "{level:?}");
                unpack(level, middle, &bytes, len, &mut back);
                assert_eq!(back[..len], codes[..len], "{level:?}");
            }
            middles.extend(chosen);
        }
        assert!(middles.contains(&Middle::Two) && middles.contains(&Middle::Three));
    }
}
