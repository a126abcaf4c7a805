//! The memory of one list.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::take;
use core::ops::Range;

use crate::buffer::with_growth;

const INLINE_WORDS: usize = 4;

#[derive(Clone)]
pub(crate) enum Words {
    /// Most lists are short names and small bags, which are compared in every frame. They are spared a
    /// pointer to follow.
    Inline([u32; INLINE_WORDS]),
    /// `used` can start later than the room, so that a queue loses its first element and moves no other.
    Allocated { room: Box<[u32]>, used: Range<u32> },
}

impl Default for Words {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Words {
    pub const EMPTY: Self = Self::Inline([0; INLINE_WORDS]);

    /// These can run past the last element.
    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        match self {
            Self::Inline(words) => words,
            Self::Allocated { room, used } => &room[widen(used)],
        }
    }

    pub fn as_mut_slice(&mut self) -> &mut [u32] {
        match self {
            Self::Inline(words) => words,
            Self::Allocated { room, used } => &mut room[widen(used)],
        }
    }

    /// Makes it at least `len` words that start with `first` and go on with zeros.
    pub fn reset(&mut self, len: usize, first: &[u32]) {
        match self {
            Self::Inline(words) if len <= INLINE_WORDS => *words = [0; INLINE_WORDS],
            Self::Allocated { room, used } if len <= room.len() => {
                *used = narrow(0..len);
                room[first.len()..len].fill(0);
            }
            _ => {
                // A long list gets a little room to slide in. One that outgrows a recycled list is likely to grow on.
                let room = (len + len / 128).max(2 * self.bytes() / size_of::<u32>());
                *self = Self::Allocated { room: alloc::vec![0; room].into(), used: narrow(0..len) };
            }
        }
        self.as_mut_slice()[..first.len()].copy_from_slice(first);
    }

    /// Makes it at least `len` words, with zeros for the new ones.
    pub fn resize(&mut self, len: usize) {
        match self {
            Self::Inline(_) if len <= INLINE_WORDS => {}
            &mut Self::Inline(first) => self.reset(len, &first),
            Self::Allocated { room, used } => {
                let (mut start, old) = (used.start as usize, used.len());
                if start + len > room.len() && start > 0 {
                    room.copy_within(widen(used), 0);
                    start = 0;
                }
                if len > room.len() {
                    let (mut grown, size) = (Vec::from(take(room)), len.max(with_growth(old)));
                    grown.reserve_exact(size - grown.len());
                    grown.resize(size, 0);
                    *room = grown.into();
                }
                room[start + old.min(len)..start + len].fill(0);
                *used = narrow(start..start + len);
            }
        }
    }

    /// Whether the front can move while it has up to `len` words, without allocating.
    pub fn can_slide(&self, len: usize) -> bool {
        matches!(self, Self::Allocated { room, .. } if len <= room.len())
    }

    /// Drops the first `len` words, of one that [can slide](Self::can_slide).
    pub fn shorten_front(&mut self, len: usize) {
        if let Self::Allocated { used, .. } = self {
            used.start += len as u32;
        }
    }

    /// Puts `len` words of any value first, in one that [can slide](Self::can_slide).
    pub fn lengthen_front(&mut self, len: usize) {
        if let Self::Allocated { room, used } = self {
            if (used.start as usize) < len {
                let last = room.len() - used.len()..room.len();
                room.copy_within(widen(used), last.start);
                *used = narrow(last);
            }
            used.start -= len as u32;
        }
    }

    pub fn bytes(&self) -> usize {
        if let Self::Allocated { room, .. } = self { size_of_val(&**room) } else { 0 }
    }
}

#[inline]
const fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..u32::try_from(range.end).expect("a collection has less than 16 GiB")
}
