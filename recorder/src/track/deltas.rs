//! Loops over the words of some rows. A *delta* is a row's new words minus its old ones, wrapping.

use alloc::vec::Vec;

use crate::direction::Direction;

/// The most rows in a batch. Few enough to stay in the nearest cache.
pub(crate) const BATCH_ROWS: usize = crate::bits::MASK_LEN;

/// Runs `$body` with `$width` as a constant, if it is small, so that loops over a row unroll.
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

pub(super) fn are_consecutive(rows: &[u32]) -> bool {
    let steps = rows.iter().zip(&rows[1..]).map(|(a, b)| b.wrapping_sub(*a));
    steps.fold(0, |uneven, step| uneven | (step ^ 1)) == 0
}

/// Adds deltas to rows of `matrix`, or going backward subtracts them.
pub(super) fn apply(matrix: &mut [u32], rows: &[u32], deltas: &[u32], direction: Direction) {
    let Some(&first) = rows.first() else { return };
    let negate = if direction == Direction::Backward { u32::MAX } else { 0 };
    let width = deltas.len() / rows.len();
    if are_consecutive(rows) {
        return add(&mut matrix[first as usize * width..][..deltas.len()], deltas, negate);
    }
    with_width!(width, {
        for (&row, delta) in rows.iter().zip(deltas.chunks_exact(width)) {
            add(&mut matrix[row as usize * width..][..width], delta, negate);
        }
    });
}

#[inline]
fn add(words: &mut [u32], deltas: &[u32], negate: u32) {
    for (word, delta) in words.iter_mut().zip(deltas) {
        *word = word.wrapping_add((delta ^ negate).wrapping_sub(negate));
    }
}

/// Lists the lanes in which some row of `items` is not zero.
pub(super) fn find_active_lanes(items: &[u32], width: usize, lanes: &mut Vec<u32>) {
    let is_active = |&lane: &u32| items[lane as usize..].iter().step_by(width).any(|&x| x != 0);
    lanes.clear();
    lanes.extend(0..width as u32);
    if items[..width].contains(&0) {
        lanes.retain(is_active);
    }
}

/// Copies the given lanes of `items` to the front of `dense`, lane by lane.
pub(super) fn gather_lanes(items: &[u32], width: usize, lanes: &[u32], dense: &mut [u32]) {
    for (&lane, column) in lanes.iter().zip(dense.chunks_exact_mut(items.len() / width)) {
        for (to, row) in column.iter_mut().zip(items.chunks_exact(width)) {
            *to = row[lane as usize];
        }
    }
}

/// Undoes [`gather_lanes`], and zeroes the other lanes.
pub(super) fn spread_lanes(dense: &[u32], width: usize, lanes: &[u32], items: &mut [u32]) {
    items.fill(0);
    for (&lane, column) in lanes.iter().zip(dense.chunks_exact(items.len() / width)) {
        for (from, row) in column.iter().zip(items.chunks_exact_mut(width)) {
            row[lane as usize] = *from;
        }
    }
}
