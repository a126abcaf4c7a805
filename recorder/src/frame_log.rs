//! Things that happened, in the order of their frames.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use crate::branch::{BranchEdit, Shelf};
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
pub struct FrameLog<T> {
    items: VecDeque<(u64, T)>,
    futures: Shelf<Vec<(u64, T)>>,
}

impl<T> FrameLog<T> {
    /// An empty log.
    #[must_use]
    pub const fn new() -> Self {
        Self { items: VecDeque::new(), futures: Shelf::new() }
    }

    /// The number of items.
    #[must_use]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no item.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Adds an item behind all others of `frame` and before. Ascending frames are fastest.
    #[inline]
    pub fn push(&mut self, frame: u64, item: T) {
        self.items.make_room(1);
        match self.count_through(frame) {
            all if all == self.items.len() => self.items.push_back((frame, item)),
            earlier => self.items.insert(earlier, (frame, item)),
        }
    }

    /// All items with their frames, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        self.items.iter().map(|(frame, item)| (*frame, item))
    }

    /// The items of one frame.
    pub fn at(&self, frame: u64) -> impl DoubleEndedIterator<Item = &T> {
        let start = frame.checked_sub(1).map_or(0, |before| self.count_through(before));
        self.items.range(start..self.count_through(frame)).map(|(_, item)| item)
    }

    /// The items that lead from the earlier of two frames to the later, oldest first. Those of the
    /// later frame are among them, and those of the earlier are not.
    pub fn between(&self, a: u64, b: u64) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        let items = self.items.range(self.count_through(a.min(b))..self.count_through(a.max(b)));
        items.map(|(frame, item)| (*frame, item))
    }

    /// Takes the last item if it is later than `frame`. Every item is later than `None`.
    pub fn pop_after(&mut self, frame: Option<u64>) -> Option<(u64, T)> {
        if Some(self.items.back()?.0) > frame { self.items.pop_back() } else { None }
    }

    /// Takes the first item unless it is later than `frame`.
    pub fn pop_through(&mut self, frame: u64) -> Option<(u64, T)> {
        if self.items.front()?.0 <= frame { self.items.pop_front() } else { None }
    }

    /// Drops the items that are later than `frame`.
    pub fn truncate_after(&mut self, frame: u64) {
        self.items.truncate(self.count_through(frame));
    }

    /// Drops the items of `frame` and before.
    pub fn discard_through(&mut self, frame: u64) {
        while self.pop_through(frame).is_some() {}
    }

    /// Does what a [`Timeline`](crate::Timeline::branch) is asked to, and returns any items that this
    /// forgets. No other method sees the items that are set aside.
    pub fn branch(&mut self, edit: BranchEdit) -> Vec<(u64, T)> {
        match edit {
            BranchEdit::Keep { branch, frame } => {
                let later = self.split_off(frame);
                if let bytes @ 1.. = later.bytes() {
                    self.futures.put(branch, later, bytes);
                }
            }
            BranchEdit::Rejoin { branch, .. } => {
                self.futures.take(branch).into_iter().for_each(|later| self.append(later));
            }
            BranchEdit::Drop { branch } => return self.futures.take(branch).unwrap_or_default(),
        }
        Vec::new()
    }

    /// Takes the items that are later than `frame`, with no room to spare.
    pub(crate) fn split_off(&mut self, frame: u64) -> Vec<(u64, T)> {
        let kept = self.count_through(frame);
        let mut later = Vec::with_capacity(self.len() - kept);
        later.extend(self.items.drain(kept..));
        later
    }

    /// Undoes [`Self::split_off`].
    pub(crate) fn append(&mut self, later: Vec<(u64, T)>) {
        debug_assert!(later.first().is_none_or(|it| self.count_through(it.0) == self.len()));
        self.items.make_room(later.len());
        self.items.extend(later);
    }

    /// Drops all items, also those that are set aside, and keeps the memory of the line.
    pub fn clear(&mut self) {
        self.items.clear();
        self.futures.clear();
    }

    /// The memory of the log itself, without any that is behind its items.
    #[must_use]
    pub fn footprint(&self) -> Footprint {
        self.items.history_footprint() + self.futures.footprint()
    }

    /// The number of items at or before `frame`.
    #[inline]
    pub(crate) fn count_through(&self, frame: u64) -> usize {
        match self.items.back() {
            Some((last, _)) if *last > frame => self.items.partition_point(|(at, _)| *at <= frame),
            _ => self.items.len(),
        }
    }

    pub(crate) fn get(&self, index: usize) -> Option<(u64, &T)> {
        self.items.get(index).map(|(frame, item)| (*frame, item))
    }

    pub(crate) fn get_mut(&mut self, index: usize) -> Option<(u64, &mut T)> {
        self.items.get_mut(index).map(|(frame, item)| (*frame, item))
    }

    pub(crate) fn remove(&mut self, index: usize) -> Option<(u64, T)> {
        self.items.remove(index)
    }

    pub(crate) fn fit(&mut self, room: Room) {
        self.items.fit(room);
    }
}

impl<T> Default for FrameLog<T> {
    fn default() -> Self {
        Self::new()
    }
}
