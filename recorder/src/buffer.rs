//! Growth and accounting for the buffers that a history keeps.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use crate::Footprint;

/// A buffer that grows by an eighth at a time. Doubling could hold twice the budget.
pub(crate) trait Buffer {
    type Item;

    /// Makes room for `len` items in all, and no more.
    fn hold(&mut self, len: usize);

    /// The length and the capacity.
    fn extent(&self) -> (usize, usize);

    /// Makes room for `additional` more items.
    #[inline]
    fn make_room(&mut self, additional: usize) {
        let (len, capacity) = self.extent();
        if len + additional > capacity {
            self.hold((len + additional).max(len + len / 8 + 4));
        }
    }

    /// Leaves room for the load to vary, once a window has filled.
    fn add_headroom(&mut self) {
        self.hold(with_headroom(self.extent().0));
    }

    fn bytes(&self) -> usize {
        self.extent().1 * size_of::<Self::Item>()
    }

    /// The footprint of a buffer whose items go when their frames do.
    fn history_footprint(&self) -> Footprint {
        let (len, capacity) = self.extent();
        Footprint::shared(self.bytes(), capacity, 0, len)
    }
}

/// The room to keep for `len` items, so that a slightly busier frame does not allocate.
pub(crate) fn with_headroom(len: usize) -> usize {
    len + len / 4 + 16
}

macro_rules! buffer {
    ($($collection:ident),*) => {$(
        impl<T> Buffer for $collection<T> {
            type Item = T;

            fn hold(&mut self, len: usize) {
                self.reserve_exact(len.saturating_sub(self.len()));
            }

            #[inline]
            fn extent(&self) -> (usize, usize) {
                (self.len(), self.capacity())
            }
        }
    )*};
}

buffer!(Vec, VecDeque);

/// Lengthens `vec` to at least `len` items.
#[inline]
pub(crate) fn lengthen<T: Clone>(vec: &mut Vec<T>, len: usize, fill: T) {
    if vec.len() < len {
        vec.make_room(len - vec.len());
        vec.resize(len, fill);
    }
}

/// Appends to a queue, growing it gently.
#[inline]
pub(crate) fn enqueue<T>(queue: &mut VecDeque<T>, item: T) {
    queue.make_room(1);
    queue.push_back(item);
}

/// Removes the first item of a queue if it passes `test`.
pub(crate) fn pop_front_if<T>(queue: &mut VecDeque<T>, test: impl FnOnce(&T) -> bool) -> Option<T> {
    if test(queue.front()?) { queue.pop_front() } else { None }
}

/// Removes the last item of a queue if it passes `test`.
pub(crate) fn pop_back_if<T>(queue: &mut VecDeque<T>, test: impl FnOnce(&T) -> bool) -> Option<T> {
    if test(queue.back()?) { queue.pop_back() } else { None }
}
