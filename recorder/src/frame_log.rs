//! Things that happened, in the order of their frames.

use alloc::collections::VecDeque;

use crate::buffer::{Buffer, Room};
use crate::memory::Footprint;

/// A queue of items, each under a frame. A resume shortens its back, and eviction its front.
///
/// An item usually says how its frame differs from the one before. So it is of use while that
/// earlier frame is kept, and goes when its own frame becomes the first.
///
/// A [`Timeline`](crate::Timeline) of the game's own can keep its changes in one. For a value that
/// stays in force until the next, use a [`FrameRecordContainer`](crate::FrameRecordContainer).
///
/// ```
/// let mut doors = recorder::FrameLog::new();
/// doors.push(3, "opened");
/// doors.push(8, "closed");
/// assert_eq!(doors.between(8, 3).collect::<Vec<_>>(), [(8, &"closed")]);
///
/// doors.truncate_after(5);
/// assert_eq!(doors.pop_through(5), Some((3, "opened")));
/// assert!(doors.is_empty());
/// ```
#[derive(Clone, Debug)]
pub struct FrameLog<T>(VecDeque<(u64, T)>);

impl<T> FrameLog<T> {
    /// An empty log.
    #[must_use]
    pub const fn new() -> Self {
        Self(VecDeque::new())
    }

    /// The number of items.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no item.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds an item behind all others of `frame` and before. Ascending frames are fastest.
    #[inline]
    pub fn push(&mut self, frame: u64, item: T) {
        self.0.make_room(1);
        match self.count_through(frame) {
            all if all == self.0.len() => self.0.push_back((frame, item)),
            earlier => self.0.insert(earlier, (frame, item)),
        }
    }

    /// All items with their frames, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        self.0.iter().map(|(frame, item)| (*frame, item))
    }

    /// The items of one frame.
    pub fn at(&self, frame: u64) -> impl DoubleEndedIterator<Item = &T> {
        let start = frame.checked_sub(1).map_or(0, |before| self.count_through(before));
        self.0.range(start..self.count_through(frame)).map(|(_, item)| item)
    }

    /// The items that lead from the earlier of two frames to the later, oldest first. Those of the
    /// later frame are among them, and those of the earlier are not.
    pub fn between(&self, a: u64, b: u64) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        let items = self.0.range(self.count_through(a.min(b))..self.count_through(a.max(b)));
        items.map(|(frame, item)| (*frame, item))
    }

    /// Takes the last item if it is later than `frame`. Every item is later than `None`.
    pub fn pop_after(&mut self, frame: Option<u64>) -> Option<(u64, T)> {
        if Some(self.0.back()?.0) > frame { self.0.pop_back() } else { None }
    }

    /// Takes the first item unless it is later than `frame`.
    pub fn pop_through(&mut self, frame: u64) -> Option<(u64, T)> {
        if self.0.front()?.0 <= frame { self.0.pop_front() } else { None }
    }

    /// Drops the items that are later than `frame`.
    pub fn truncate_after(&mut self, frame: u64) {
        self.0.truncate(self.count_through(frame));
    }

    /// Drops the items of `frame` and before.
    pub fn discard_through(&mut self, frame: u64) {
        while self.pop_through(frame).is_some() {}
    }

    /// Drops all items, and keeps their memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The memory of the log itself, without any that is behind its items.
    #[must_use]
    pub fn footprint(&self) -> Footprint {
        self.0.history_footprint()
    }

    /// The number of items at or before `frame`.
    #[inline]
    pub(crate) fn count_through(&self, frame: u64) -> usize {
        match self.0.back() {
            Some((last, _)) if *last > frame => self.0.partition_point(|(at, _)| *at <= frame),
            _ => self.0.len(),
        }
    }

    pub(crate) fn get(&self, index: usize) -> Option<(u64, &T)> {
        self.0.get(index).map(|(frame, item)| (*frame, item))
    }

    pub(crate) fn get_mut(&mut self, index: usize) -> Option<(u64, &mut T)> {
        self.0.get_mut(index).map(|(frame, item)| (*frame, item))
    }

    pub(crate) fn remove(&mut self, index: usize) -> Option<(u64, T)> {
        self.0.remove(index)
    }

    pub(crate) fn fit(&mut self, room: Room) {
        self.0.fit(room);
    }
}

impl<T> Default for FrameLog<T> {
    fn default() -> Self {
        Self::new()
    }
}
