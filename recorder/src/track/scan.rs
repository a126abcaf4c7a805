//! The hot loops of recording: from items to the deltas of the rows that changed.
//!
//! Each does one thing and is a function of its own, whose arguments tell the optimizer that the
//! slices are disjoint. As one loop they do not vectorize.
//!
//! Both scans write the items into `matrix`, and fill `changed` with places and `deltas` with
//! their deltas. They return how many items they got through, and how many of those had changed.

use super::batch::{BATCH_ROWS, are_consecutive};
use super::{Editor, ones, words_at};

/// Compares first, and stores what differs.
#[inline]
pub(super) fn changed<T>(
    matrix: &mut [u32],
    places: &[u32],
    items: &[T],
    editor: &mut impl Editor<T>,
    (changed, deltas): (&mut [u32], &mut [u32]),
) -> (usize, usize) {
    let (width, mut positions) = (editor.width(), [0; BATCH_ROWS]);
    let (seen, found) =
        find_changed(matrix, places, items, editor, &mut positions[..changed.len()]);
    for ((place, &position), old) in
        changed.iter_mut().zip(&positions[..found]).zip(deltas.chunks_exact_mut(width))
    {
        *place = places[position as usize];
        let words = &mut matrix[*place as usize * width..][..width];
        old.copy_from_slice(words);
        editor.store(&items[position as usize], words);
    }
    for (&place, old) in changed[..found].iter().zip(deltas.chunks_exact_mut(width)) {
        subtract_from(&matrix[place as usize * width..][..width], old);
    }
    (seen, found)
}

/// Turns a run of items into words first, so that the rest is done on whole vectors.
#[inline]
pub(super) fn as_words<T>(
    matrix: &mut [u32],
    places: &[u32],
    items: &[T],
    editor: &mut impl Editor<T>,
    (changed, deltas): (&mut [u32], &mut [u32]),
    is_busy: bool,
) -> Option<(usize, usize)> {
    let (width, seen) = (editor.width(), changed.len().min(places.len()));
    let run =
        words_at(matrix.len(), places[0], width).filter(|_| are_consecutive(&places[..seen]))?;
    let (matrix, deltas) = (&mut matrix[run.start..], &mut deltas[..seen * width]);
    store_all(items, editor, deltas);
    let found = if is_busy {
        exchange(matrix, deltas);
        keep_nonzero(deltas, editor, places[0], changed)
    } else {
        exchange_changed(matrix, deltas, editor, places[0], changed)
    };
    Some((seen, found))
}

/// Moves the deltas that are not zero to the front, and notes their places.
#[inline(never)]
fn keep_nonzero<T>(
    deltas: &mut [u32],
    editor: &impl Editor<T>,
    first: u32,
    changed: &mut [u32],
) -> usize {
    let width = editor.width();
    let is_changed = |delta: &[u32]| delta.iter().fold(0, |bits, word| bits | word) != 0;
    let starts_changed = |delta: &&[u32]| delta[0] != 0 || is_changed(delta);
    let mut found = deltas.chunks_exact(width).take_while(starts_changed).count();
    for (position, place) in changed[..found].iter_mut().enumerate() {
        *place = first + position as u32;
    }
    let first_resting = found;
    for position in first_resting..deltas.len() / width {
        let delta = position * width..(position + 1) * width;
        let is_kept = is_changed(&deltas[delta.clone()]);
        deltas.copy_within(delta, found * width);
        changed[found] = first + position as u32;
        found += usize::from(is_kept);
    }
    found
}

/// Like [`exchange`] and [`keep_nonzero`], but leaves the memory of the rows that rest clean.
#[inline(never)]
fn exchange_changed<T>(
    matrix: &mut [u32],
    new: &mut [u32],
    editor: &impl Editor<T>,
    first: u32,
    changed: &mut [u32],
) -> usize {
    let width = editor.width();
    let mut differing = 0_u64;
    for (new, old) in new.chunks_exact(width).zip(matrix.chunks_exact(width)) {
        differing = differing >> 1 | u64::from(new != old) << 63;
    }
    let mut found = 0;
    for position in ones(differing >> (64 - new.len() / width)) {
        let words = position as usize * width..(position as usize + 1) * width;
        exchange(&mut matrix[words.clone()], &mut new[words.clone()]);
        new.copy_within(words, found * width);
        changed[found] = first + position;
        found += 1;
    }
    found
}

#[inline(never)]
fn find_changed<T>(
    matrix: &[u32],
    places: &[u32],
    items: &[T],
    editor: &impl Editor<T>,
    positions: &mut [u32],
) -> (usize, usize) {
    let mut found = 0;
    for (position, (&place, item)) in places.iter().zip(items).enumerate() {
        let Some(words) = words_at(matrix.len(), place, editor.width()) else { continue };
        if editor.differs(item, &matrix[words]) {
            let Some(next) = positions.get_mut(found) else { return (position, found) };
            *next = position as u32;
            found += 1;
        }
    }
    (places.len(), found)
}

#[inline(never)]
fn store_all<T>(items: &[T], editor: &mut impl Editor<T>, words: &mut [u32]) {
    for (item, words) in items.iter().zip(words.chunks_exact_mut(editor.width())) {
        editor.store(item, words);
    }
}

/// Moves the new words into `matrix`, and leaves their deltas in their place.
#[inline(never)]
fn exchange(matrix: &mut [u32], new: &mut [u32]) {
    for (word, new) in matrix.iter_mut().zip(new) {
        (*word, *new) = (*new, new.wrapping_sub(*word));
    }
}

/// Turns old words into deltas.
#[inline]
pub(super) fn subtract_from(new: &[u32], old: &mut [u32]) {
    for (old, new) in old.iter_mut().zip(new) {
        *old = new.wrapping_sub(*old);
    }
}
