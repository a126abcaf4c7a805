//! Finding the first byte in which two lists differ.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// The number of bytes at the start of two slices of one length that are equal.
#[inline]
pub(super) fn equal_prefix(a: &[u8], b: &[u8]) -> usize {
    // A change is often near the last, and is then found without choosing a level.
    for at in [0, 16, 32] {
        let Some((&x, &y)) = a[at..].first_chunk().zip(b[at..].first_chunk()) else {
            return at + short_prefix(&a[at..], &b[at..]);
        };
        if x != y {
            return at
                + (u128::from_le_bytes(x) ^ u128::from_le_bytes(y)).trailing_zeros() as usize / 8;
        }
    }
    long_prefix(crate::simd::level(), a, b)
}

fn short_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn long_prefix(level: Level, a: &[u8], b: &[u8]) -> usize {
    let Some(last) = a.len().checked_sub(64) else { return short_prefix(a, b) };
    dispatch!(level, simd => {
        let mut done = 0;
        for (a, b) in a.as_chunks::<128>().0.iter().zip(b.as_chunks::<128>().0) {
            let low = u8x64::from_slice(simd, &a[..64]).simd_eq(u8x64::from_slice(simd, &b[..64]));
            let high = u8x64::from_slice(simd, &a[64..]).simd_eq(u8x64::from_slice(simd, &b[64..]));
            if !(low & high).all_true() {
                break;
            }
            done += 128;
        }
        // Two vectors cover what is left, though they may reach back into equal bytes.
        for at in [done.min(last), (done + 64).min(last)] {
            let (a, b) = (&a[at..][..64], &b[at..][..64]);
            let equal = u8x64::from_slice(simd, a).simd_eq(u8x64::from_slice(simd, b)).to_bitmask();
            if equal != u64::MAX {
                return at + equal.trailing_ones() as usize;
            }
        }
        a.len()
    })
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::{equal_prefix, long_prefix};

    #[test]
    fn every_level_finds_the_first_difference_at_every_length() {
        for len in 0..300 {
            let bytes: Vec<u8> = (0..len).map(|it| it as u8).collect();
            for first in 0..=len {
                let mut other = bytes.clone();
                other[first..].iter_mut().step_by(7).for_each(|byte| *byte ^= 0x80);
                assert_eq!(equal_prefix(&bytes, &other), first);
                for level in crate::simd::levels() {
                    assert_eq!(long_prefix(level, &bytes, &other), first, "{level:?} of {len}");
                }
            }
        }
    }
}
