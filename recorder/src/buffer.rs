//! Growth and accounting for the buffers that a history keeps.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use crate::memory::Footprint;

/// How much room a buffer is to have.
#[derive(Clone, Copy)]
pub(crate) enum Room {
    /// For this many items in all, or more if it has that already.
    For(usize),
    /// For a little more than it holds, so that a slightly busier frame does not allocate. A large
    /// buffer gets no more than this many items for that.
    Headroom(usize),
    /// For a little more than it holds, in steps, so that it can be asked for in every frame.
    /// See [`Slack`](crate::slack::Slack).
    Slack,
    /// For no more than one step of growth, which gives a reservation back.
    Least,
}

impl Room {
    pub const HEADROOM: Self = Self::Headroom(usize::MAX);

    /// The same as a number, for a buffer that serves `len` things.
    pub const fn counted(self, len: usize) -> Self {
        match self {
            Self::Headroom(most) if most < len / 4 => Self::For(len + most + 16),
            Self::Headroom(_) => Self::For(with_headroom(len)),
            Self::Slack => Self::For(with_slack(len)),
            other => other,
        }
    }

    /// The same, on top of room for `len` items.
    pub const fn beyond(self, len: usize) -> Self {
        if let Self::For(more) = self { Self::For(len + more) } else { self }
    }

    /// The same for a buffer that has one item for each `per_item` things.
    pub const fn divided(self, per_item: usize) -> Self {
        if let Self::For(len) = self { Self::For(len.div_ceil(per_item)) } else { self }
    }
}

/// A buffer that grows by an eighth at a time. Doubling could hold twice the budget.
pub(crate) trait Buffer {
    type Item;

    fn fit(&mut self, room: Room);

    /// The length and the capacity.
    fn extent(&self) -> (usize, usize);

    /// Makes room for `len` items in all.
    fn hold(&mut self, len: usize) {
        self.fit(Room::For(len));
    }

    /// Makes room for `additional` more items.
    #[inline]
    fn make_room(&mut self, additional: usize) {
        let (len, capacity) = self.extent();
        if len + additional > capacity {
            self.hold((len + additional).max(with_growth(len)));
        }
    }

    fn bytes(&self) -> usize {
        self.extent().1 * size_of::<Self::Item>()
    }

    /// The footprint of a buffer whose items the newest frame needs.
    fn fixed_footprint(&self) -> Footprint {
        let (len, capacity) = self.extent();
        let needed = (len + len / 8).min(capacity) * size_of::<Self::Item>();
        Footprint { fixed: needed, history: 0, spare: self.bytes() - needed }
    }

    /// The footprint of a buffer whose items go when their frames do.
    fn history_footprint(&self) -> Footprint {
        let Footprint { fixed, spare, .. } = self.fixed_footprint();
        Footprint { fixed: 0, history: fixed, spare }
    }
}

pub(crate) const fn with_growth(len: usize) -> usize {
    len + len / 8 + 4
}

pub(crate) const fn with_headroom(len: usize) -> usize {
    len + len / 4 + 16
}

/// A sixteenth more, rounded up to steps of about that size.
const fn with_slack(len: usize) -> usize {
    let least = len + len / 16 + 16;
    least.next_multiple_of(1 << (least.ilog2() - 4))
}

macro_rules! buffer {
    ($($collection:ident),*) => {$(
        impl<T> Buffer for $collection<T> {
            type Item = T;

            fn fit(&mut self, room: Room) {
                match room {
                    Room::For(len) => self.reserve_exact(len.saturating_sub(self.len())),
                    Room::Headroom(_) | Room::Slack => self.fit(room.counted(self.len())),
                    Room::Least => self.shrink_to(with_growth(self.len())),
                }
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

/// Appends to `vec`, growing it gently.
#[inline]
pub(crate) fn append<T>(vec: &mut Vec<T>, item: T) {
    vec.make_room(1);
    vec.push(item);
}

/// Whether the process could have `bytes` more. Asking once for the whole of a reservation keeps
/// each of its many buffers from having to fail and be undone.
pub(crate) fn can_allocate(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = trial.try_reserve_exact(bytes).is_ok();
    // The optimizer may otherwise assume that an unused allocation succeeds.
    core::hint::black_box(&mut trial);
    is_granted
}
