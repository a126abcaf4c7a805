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
    for (row, &word) in (1..).map(Row).zip(words) {
        track.set(row, [word as u32, (word >> 32) as u32]);
    }
}

/// Replaces `state` by that of the frame that `track` is at, and tells whether one was saved.
pub(super) fn read(track: &Track, state: &mut Vec<u64>) -> bool {
    let Some(len) = track.row(Row(0))[0].checked_sub(1) else { return false };
    let rows = track.matrix().words().as_chunks().0.iter().skip(1).take(len as usize);
    state.clear();
    state.extend(rows.map(|&[low, high]| u64::from(low) | u64::from(high) << 32));
    true
}
