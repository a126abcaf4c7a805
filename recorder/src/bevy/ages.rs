//! The ages of change ticks, many at once. Every tick of every tracked column is read in each frame.

use core::ops::Range;

use bevy_ecs::change_detection::Tick;
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

/// The rows that one mask has a bit for.
pub const CHUNK: usize = u32::BITS as usize;

pub const fn age(now: Tick, then: Tick) -> u32 {
    now.get().wrapping_sub(then.get())
}

/// Those of up to [`CHUNK`] ticks that have one of these ages.
#[inline(always)]
pub fn mask_of<S: Simd>(simd: S, ticks: &[Tick], now: Tick, ages: Range<u32>) -> u32 {
    let (newest, span) = (Tick::new(now.get().wrapping_sub(ages.start)), ages.end - ages.start);
    let Ok(ticks) = <&[Tick; CHUNK]>::try_from(ticks) else {
        return ticks.iter().rfold(0, |mask, &it| mask << 1 | u32::from(age(newest, it) < span));
    };
    let mut words = [0; CHUNK];
    for row in 0..CHUNK {
        words[row] = ticks[row].get();
    }
    let newest = u32x16::splat(simd, newest.get());
    let low = (newest - u32x16::from_slice(simd, &words[..16])).simd_lt(span);
    let high = (newest - u32x16::from_slice(simd, &words[16..])).simd_lt(span);
    low.to_bitmask() as u32 | (high.to_bitmask() as u32) << 16
}

/// The rows in the mask of a chunk.
#[inline]
pub fn rows(chunk: usize, mut mask: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let row = (mask != 0).then(|| chunk * CHUNK + mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(row)
    })
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use fearless_simd::dispatch;

    use super::*;

    #[test]
    fn every_level_finds_the_same_ticks_on_both_sides_of_the_wrap() {
        let (mut random, now) = (fastrand::Rng::with_seed(1), Tick::new(5));
        for len in (0..=CHUNK).chain([CHUNK; 20]) {
            let ages: Vec<_> = (0..len).map(|_| random.u32(..) >> random.u32(..32)).collect();
            let ticks: Vec<_> = ages.iter().map(|&it| Tick::new(5_u32.wrapping_sub(it))).collect();
            for wanted in [0..0, 0..9, 3..1_000, 7..u32::MAX] {
                let expected: Vec<_> = (0..len).filter(|&at| wanted.contains(&ages[at])).collect();
                for level in crate::simd::levels() {
                    let mask = dispatch!(level, simd => mask_of(simd, &ticks, now, wanted.clone()));
                    assert_eq!(rows(0, mask).collect::<Vec<_>>(), expected, "{level:?}");
                }
            }
        }
    }
}
