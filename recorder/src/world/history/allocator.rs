//! The history of the world's handle allocator, as the words that its adapter saves.

use alloc::vec::Vec;

use crate::index::Row;
use crate::track::Track;

/// Row 0 of the track is the length of the state plus one, or 0 if it was not saved. Each word of
/// the state has a row after that.
pub(super) const WIDTH: usize = 2;

pub(super) fn record(track: &mut Track, state: Option<&[u64]>) {
    let words = state.unwrap_or_default();
    track.grow(words.len() + 1);
    track.set(Row(0), [words.len() as u32 + u32::from(state.is_some()), 0]);
    let halves = |&word: &u64| [word as u32, (word >> 32) as u32];
    for (first, words) in (1..).step_by(64).zip(words.chunks(64)) {
        let old = track.matrix().words().as_chunks().0[first..].iter();
        let differences = old.zip(words.iter().map(halves)).map(|([a, b], [c, d])| a ^ c | b ^ d);
        if differences.fold(0, |all, bits| all | bits) != 0 {
            (first..).zip(words).for_each(|(row, word)| track.set(Row::new(row), halves(word)));
        }
    }
}

/// The length of the state that `track` is at, if one was saved.
pub(super) fn len(track: &Track) -> Option<usize> {
    (*track.matrix().words().first()? as usize).checked_sub(1)
}

/// Replaces `state` by that of the frame that `track` is at, and tells whether one was saved.
pub(super) fn read(track: &Track, state: &mut Vec<u64>) -> bool {
    let Some(len) = len(track) else { return false };
    let rows = track.matrix().words().as_chunks().0.iter().skip(1).take(len);
    state.clear();
    state.extend(rows.map(|&[low, high]| u64::from(low) | u64::from(high) << 32));
    true
}
