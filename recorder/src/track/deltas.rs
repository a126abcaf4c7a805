//! Loops over the words of some cells. A *delta* is a cell's new words minus its old ones, wrapping.

use crate::direction::Direction;

use crate::simd::vectorized;

/// The most cells in a batch. Few enough to stay in the nearest cache.
pub(crate) const BATCH_ROWS: usize = crate::bits::MASK_LEN;

/// Runs `$body` with `$width` as a constant, if it is small, so that loops over a cell unroll.
macro_rules! with_width {
    ($width:ident, $body:block) => {
        $crate::track::deltas::with_width!($width, $body, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
    };
    ($width:ident, $body:block, $($known:literal)*) => {
        match $width {
            $($known => {
                let $width = $known;
                $body
            })*
            _ => $body,
        }
    };
}

pub(super) use with_width;

#[inline(always)]
pub(super) fn are_consecutive<N: Copy + Into<u32>>(numbers: &[N]) -> bool {
    let (Some(&first), Some(&last)) = (numbers.first(), numbers.last()) else { return false };
    let expected = (first.into()..).zip(numbers);
    last.into().wrapping_sub(first.into()) as usize == numbers.len() - 1
        && expected.fold(0, |uneven, (expected, &number)| uneven | (expected ^ number.into())) == 0
}

/// Adds deltas to the cells at `places` of `words`, or going backward subtracts them.
pub(super) fn apply(words: &mut [u32], places: &[u32], deltas: &[u32], direction: Direction) {
    let Some(&first) = places.first() else { return };
    let width = deltas.len() / places.len();
    if are_consecutive(places) {
        let words = &mut words[first as usize * width..][..deltas.len()];
        return vectorized!(add(words, deltas, direction));
    }
    with_width!(width, {
        for (&place, delta) in places.iter().zip(deltas.chunks_exact(width)) {
            add(&mut words[place as usize * width..][..width], delta, direction);
        }
    });
}

#[inline(always)]
pub(super) fn add(words: &mut [u32], deltas: &[u32], direction: Direction) {
    let negate = if direction == Direction::Backward { u32::MAX } else { 0 };
    for (word, delta) in words.iter_mut().zip(deltas) {
        *word = word.wrapping_add((delta ^ negate).wrapping_sub(negate));
    }
}

/// Copies the cells at `places` of `words` to `cells`, one after another.
pub(super) fn gather(words: &[u32], places: &[u32], cells: &mut [u32]) {
    let Some(&first) = places.first() else { return };
    let width = cells.len() / places.len();
    if are_consecutive(places) {
        return cells.copy_from_slice(&words[first as usize * width..][..cells.len()]);
    }
    with_width!(width, {
        for (&place, cell) in places.iter().zip(cells.chunks_exact_mut(width)) {
            cell.copy_from_slice(&words[place as usize * width..][..width]);
        }
    });
}
