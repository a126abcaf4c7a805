//! Codes in as few bytes as two control bits can name, with one shuffle for four of them.
//!
//! A code has from 0 to 4 bytes, and two bits can name four of those lengths. So each series omits
//! whichever of 1, 2 and 3 it has least of, and such a code takes a byte more.
//!
//! ```text
//! | a control byte for each four codes | the low bytes of each code |
//!   bit i and bit i + 4: the low and the high bit of the class of code i
//! ```
//!
//! Every level of vector instructions gives the same bytes.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, mask32x16, u8x16, u8x64, u32x4, u32x16};

use crate::cells::MOST_LANES;
use crate::track::deltas::BATCH_ROWS;

const STEP: usize = 16;
const MOST_CODES: usize = BATCH_ROWS * MOST_LANES;

/// The bytes by which a buffer must run past the end of what it holds.
pub(super) const OVERRUN: usize = 4 * STEP + 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Omitted {
    One,
    Two,
    Three,
}

impl Omitted {
    pub const ALL: [Self; 3] = [Self::One, Self::Two, Self::Three];

    /// The bytes of each class.
    const fn lengths(self) -> [u32; 4] {
        [[0, 2, 3, 4], [0, 1, 3, 4], [0, 1, 2, 4]][self as usize]
    }
}

/// By control byte.
struct Tables {
    pack: [[u8; 16]; 256],
    unpack: [[u8; 16]; 256],
    lengths: [u8; 256],
}

static TABLES: [Tables; 3] = [tables(Omitted::One), tables(Omitted::Two), tables(Omitted::Three)];

const fn tables(omitted: Omitted) -> Tables {
    /// A shuffle gives zero for this.
    const NONE: u8 = 0x80;
    let mut tables =
        Tables { pack: [[NONE; 16]; 256], unpack: [[NONE; 16]; 256], lengths: [0; 256] };
    let mut at = 0;
    while at < 256 * 16 {
        let (control, code, byte) = (at / 16, at % 16 / 4, at % 4);
        let class = control >> code & 1 | control >> (code + 3) & 2;
        if byte < omitted.lengths()[class] as usize {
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
#[inline(always)]
pub(super) fn pack<S: Simd>(
    simd: S,
    codes: &[u32],
    len: usize,
    bytes: &mut [u8],
) -> (Omitted, usize) {
    let (steps, controls) = (&codes.as_chunks::<STEP>().0[..len.div_ceil(STEP)], len.div_ceil(4));
    debug_assert!(len <= MOST_CODES && steps.as_flattened()[len..].iter().all(|&code| code == 0));
    // A sample is enough to choose by.
    let mut longer = [0; 4];
    for codes in steps.iter().step_by(steps.len() / 6 + 1) {
        for (bytes, count) in (0..).zip(&mut longer) {
            *count += longer_than(simd, codes, bytes).to_bitmask().count_ones();
        }
    }
    let [one, two, three] = [longer[0] - longer[1], longer[1] - longer[2], longer[2] - longer[3]];
    let omitted = match () {
        () if three <= one.min(two) => Omitted::Three,
        () if two <= one => Omitted::Two,
        () => Omitted::One,
    };
    let (tables, lengths) = (&TABLES[omitted as usize], omitted.lengths());

    for (codes, control) in steps.iter().zip(bytes.as_chunks_mut().0) {
        let [low, high] = classes(simd, codes, lengths);
        let bits = low.to_bitmask() | high.to_bitmask() << 16;
        *control = swap_bits(swap_bits(bits as u32, 8), 4).to_le_bytes();
    }
    let (controls, rest) = bytes.split_at_mut(controls);
    let mut end = 0;
    if has_byte_compress::<S>() {
        let wanted = byte_masks(lengths);
        for codes in steps {
            let kept = kept_bytes(simd, classes(simd, codes, lengths), wanted);
            let bytes = u32x16::load_array_ref(simd, codes).to_bytes();
            bytes.compress(kept).store_slice(&mut rest[end..end + 4 * STEP]);
            end += kept.to_bitmask().count_ones() as usize;
        }
        return (omitted, controls.len() + end);
    }
    for (&control, codes) in controls.iter().zip(steps.as_flattened().as_chunks().0) {
        let codes = to_le(*codes);
        let shuffle = u8x16::load_array(simd, tables.pack[control as usize]);
        let packed = u32x4::load_array(simd, codes).to_bytes().swizzle_dyn_within_blocks(shuffle);
        packed.store_slice(&mut rest[end..end + 16]);
        end += tables.lengths[control as usize] as usize;
    }
    (omitted, controls.len() + end)
}

/// Whether one instruction packs the bytes of 16 codes, as in AVX-512.
const fn has_byte_compress<S: Simd>() -> bool {
    S::u32s::LEN == STEP && cfg!(target_endian = "little")
}

/// The low and the high bit of the classes of 16 codes.
#[inline(always)]
fn classes<S: Simd>(simd: S, codes: &[u32; STEP], lengths: [u32; 4]) -> [mask32x16<S>; 2] {
    let high = longer_than(simd, codes, lengths[1]);
    [longer_than(simd, codes, 0) & !high | longer_than(simd, codes, lengths[2]), high]
}

/// The bits to store of a code of the classes 1 and 2.
#[inline(always)]
const fn byte_masks(lengths: [u32; 4]) -> [u32; 2] {
    [(1 << (8 * lengths[1])) - 1, (1 << (8 * lengths[2])) - 1]
}

/// The bytes to store of 16 codes of some classes.
#[inline(always)]
fn kept_bytes<S: Simd>(simd: S, [low, high]: [mask32x16<S>; 2], masks: [u32; 2]) -> mask8x64<S> {
    let short = low.select(u32x16::splat(simd, masks[0]), u32x16::splat(simd, 0));
    let long = low.select(u32x16::splat(simd, u32::MAX), u32x16::splat(simd, masks[1]));
    high.select(long, short).to_bytes().simd_eq(u8::MAX)
}

/// Swaps bytes on a big-endian machine, which also undoes that.
#[inline(always)]
const fn to_le([a, b, c, d]: [u32; 4]) -> [u32; 4] {
    [a.to_le(), b.to_le(), c.to_le(), d.to_le()]
}

/// The codes that do not fit in `bytes` bytes.
#[inline(always)]
fn longer_than<S: Simd>(simd: S, codes: &[u32; STEP], bytes: u32) -> mask32x16<S> {
    !(u32x16::load_array_ref(simd, codes) & (u32::MAX << (8 * bytes))).simd_eq(0)
}

/// Swaps the middle two of every four parts of `len` bits. Doing that to bytes and then to nibbles
/// gives each byte a nibble of the low half, and the same nibble of the high half.
#[inline(always)]
const fn swap_bits(bits: u32, len: u32) -> u32 {
    let moved = (bits ^ bits >> len) & if len == 8 { 0x0000_ff00 } else { 0x00f0_00f0 };
    bits ^ moved ^ moved << len
}

/// Unpacks `len` codes. What follows them in `codes`, up to a multiple of 16, is lost.
#[inline(always)]
pub(super) fn unpack<S: Simd>(
    simd: S,
    omitted: Omitted,
    bytes: &[u8],
    len: usize,
    codes: &mut [u32],
) {
    let (tables, (controls, rest)) = (&TABLES[omitted as usize], bytes.split_at(len.div_ceil(4)));
    let mut start = 0;
    if has_byte_compress::<S>() {
        let (controls, wanted) =
            (&bytes.as_chunks().0[..len.div_ceil(STEP)], byte_masks(omitted.lengths()));
        for (&control, codes) in controls.iter().zip(codes.chunks_exact_mut(STEP)) {
            let bits = u64::from(swap_bits(swap_bits(u32::from_le_bytes(control), 4), 8));
            let classes =
                [mask32x16::from_bitmask(simd, bits), mask32x16::from_bitmask(simd, bits >> 16)];
            let kept = kept_bytes(simd, classes, wanted);
            let packed = u8x64::from_slice(simd, &rest[start..start + 4 * STEP]);
            u32x16::from_bytes(packed.expand(kept)).store_slice(codes);
            start += kept.to_bitmask().count_ones() as usize;
        }
        return;
    }
    for (&control, codes) in controls.iter().zip(codes.as_chunks_mut().0) {
        let shuffle = u8x16::load_array(simd, tables.unpack[control as usize]);
        let packed = u8x16::from_slice(simd, &rest[start..start + 16]);
        *codes = to_le(u32x4::from_bytes(packed.swizzle_dyn_precise(shuffle)).to_array());
        start += tables.lengths[control as usize] as usize;
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use alloc::vec::Vec;

    use fearless_simd::dispatch;

    use super::{MOST_CODES, OVERRUN, Omitted, pack, unpack};

    /// The format, one code at a time.
    fn spelled_out(codes: &[u32], omitted: Omitted) -> Vec<u8> {
        let (mut controls, mut bytes) = (vec![0; codes.len().div_ceil(4)], Vec::new());
        let lengths: Vec<_> = (0..=4).filter(|&it| it != omitted as u32 + 1).collect();
        for (index, code) in codes.iter().enumerate() {
            let class = lengths.iter().position(|len| code.unbounded_shr(8 * len) == 0).unwrap();
            controls[index / 4] |= ((class & 1 | class >> 1 << 4) << (index % 4)) as u8;
            bytes.extend(&code.to_le_bytes()[..lengths[class] as usize]);
        }
        [controls, bytes].concat()
    }

    #[test]
    fn every_level_gives_the_same_bytes_and_reads_them_back() {
        let (mut rng, mut seen) = (fastrand::Rng::with_seed(1), Vec::new());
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
                let (mut bytes, mut back) = (vec![0xaa; 5 * len + OVERRUN], vec![7; len + 16]);
                let (omitted, end) = dispatch!(level, simd => pack(simd, &codes, len, &mut bytes));
                assert_eq!(*chosen.get_or_insert(omitted), omitted, "{level:?}");
                assert_eq!(bytes[..end], spelled_out(&codes[..len], omitted), "{level:?}");
                dispatch!(level, simd => unpack(simd, omitted, &bytes, len, &mut back));
                assert_eq!(back[..len], codes[..len], "{level:?}");
            }
            seen.extend(chosen);
        }
        assert!(Omitted::ALL.iter().all(|it| seen.contains(it)));
    }
}
