//! The few changes of each of several groups, which are replayed together.

use super::group::GROUP_ENTRIES;
use super::predict;
use crate::bits::ones;
use crate::cells::MOST_LANES;
use crate::direction::Direction;
use crate::track::deltas::{BATCH_ROWS, with_width};
use crate::track::mover::Mover;

/// Enough for any group that is not busy.
const MOST_WORDS: usize = GROUP_ENTRIES / 4 * MOST_LANES;

/// The cells, the slopes and the curves of the entries of a block.
pub(super) type EntryLists<'a> = (&'a [u32], &'a mut [u32], &'a mut [u32]);

/// Each change misses the cache several times in a row. Side by side, those waits overlap.
pub(super) struct Scattered {
    width: usize,
    len: usize,
    entries: [u32; BATCH_ROWS],
    codes: [u32; MOST_WORDS],
}

impl Scattered {
    #[inline(always)]
    pub const fn new(width: usize) -> Self {
        Self { width, len: 0, entries: [0; _], codes: [0; _] }
    }

    #[inline(always)]
    pub const fn has_room(&self, changed: u64) -> bool {
        let len = self.len + changed.count_ones() as usize;
        len <= BATCH_ROWS && len * self.width <= MOST_WORDS
    }

    /// Takes the `codes` of the `changed` entries of a group, and asks for their memory in `lists`.
    #[inline(always)]
    pub fn add(&mut self, (group, changed): (usize, u64), codes: &[u32], lists: EntryLists<'_>) {
        let (width, (cells, slopes, curves)) = (self.width, lists);
        debug_assert!(self.has_room(changed));
        let codes = &codes[..changed.count_ones() as usize * width];
        self.codes[self.len * width..][..codes.len()].copy_from_slice(codes);
        for entry in ones(changed).map(|it| group * GROUP_ENTRIES + it) {
            let needed = [cells.get(entry), slopes.get(entry * width), curves.get(entry * width)];
            needed.into_iter().for_each(crate::prefetch::item);
            (self.entries[self.len], self.len) = (entry as u32, self.len + 1);
        }
    }

    /// Steps those that it has taken, and gives their deltas to `mover`.
    #[inline(never)]
    pub fn replay(
        &mut self,
        lists: EntryLists<'_>,
        mover: &mut Mover<'_, '_>,
        direction: Direction,
    ) {
        let (width, (cells, slopes, curves)) = (self.width, lists);
        let len @ 1.. = core::mem::take(&mut self.len) else { return };
        let (entries, codes) = (&mut self.entries[..len], &mut self.codes[..len * width]);
        with_width!(width, {
            for (entry, codes) in entries.iter_mut().zip(codes.chunks_exact_mut(width)) {
                let at = *entry as usize * width;
                let state = (&mut slopes[at..][..width], &mut curves[at..][..width]);
                predict::replay(state, codes, direction);
                *entry = cells[*entry as usize];
            }
        });
        mover.apply(entries, codes, direction);
    }
}
