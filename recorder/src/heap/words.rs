//! The memory of one list.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::take;
use core::ops::Range;

use crate::buffer::with_growth;

const INLINE_WORDS: usize = 4;

/// The most words that a new list has to spare. A list that is edited has [far fewer](super::MOST_BYTES) in use, so
/// all of its room can be counted in a `u32`.
const MOST_SPARE: usize = 1 << 30;

/// Lists whose sizes are within a factor of four, or that are all small.
///
/// Invariant: the room of a list stays in the class that it began in. So a freed list can pass its room
/// to another of its class, and rooms do not all grow to the size of the largest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SizeClass(pub usize);

impl SizeClass {
    pub const SMALL: Self = Self(0);
    const SMALL_WORDS: usize = 64;

    #[inline]
    pub const fn of_room(words: usize) -> Self {
        let multiple = words.saturating_sub(1) / Self::SMALL_WORDS;
        Self((usize::BITS - multiple.leading_zeros()).div_ceil(2) as usize)
    }

    /// That of a new list of `len` words.
    #[inline]
    pub const fn of_list(len: usize) -> Self {
        Self::of_room(with_sliding(len))
    }

    const fn most_words(self) -> usize {
        Self::SMALL_WORDS.saturating_mul(1 << (2 * self.0))
    }
}

/// A long list gets a little room to slide in.
const fn with_sliding(len: usize) -> usize {
    len + len / 128
}

#[derive(Clone)]
pub(crate) enum Words {
    /// Most lists are short names and small bags, which are compared in every frame. They are spared a
    /// pointer to follow.
    Inline([u32; INLINE_WORDS]),
    /// `start` and `spare` are the words of the room before and after those in use. So a queue loses its first
    /// element and moves no other.
    Allocated { room: Box<[u32]>, start: u32, spare: u32 },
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
            Self::Allocated { room, start, spare } => &room[used(room, *start, *spare)],
        }
    }

    pub fn as_mut_slice(&mut self) -> &mut [u32] {
        match self {
            Self::Inline(words) => words,
            Self::Allocated { room, start, spare } => {
                let used = used(room, *start, *spare);
                &mut room[used]
            }
        }
    }

    /// Makes it at least `len` words that start with `first` and go on with zeros.
    pub fn reset(&mut self, len: usize, first: &[u32]) {
        match self {
            Self::Inline(words) if len <= INLINE_WORDS => *words = [0; INLINE_WORDS],
            Self::Allocated { room, start, spare }
                if (len..=len + MOST_SPARE).contains(&room.len()) =>
            {
                (*start, *spare) = (0, (room.len() - len) as u32);
                room[first.len()..len].fill(0);
            }
            _ => {
                // One that outgrows a recycled list is likely to grow on.
                let room = with_sliding(len).max(2 * self.room());
                let room = room.min(SizeClass::of_list(len).most_words());
                let spare = (room - len).min(MOST_SPARE);
                let room = alloc::vec![0; len + spare].into();
                *self = Self::Allocated { room, start: 0, spare: spare as u32 };
            }
        }
        self.as_mut_slice()[..first.len()].copy_from_slice(first);
    }

    /// Makes it at least `len` words, with zeros for the new ones.
    pub fn resize(&mut self, len: usize) {
        match self {
            Self::Inline(_) if len <= INLINE_WORDS => {}
            &mut Self::Inline(first) => self.reset(len, &first),
            Self::Allocated { room, start, spare } => {
                let used = used(room, *start, *spare);
                let old = used.len();
                if used.start + len > room.len() && used.start > 0 {
                    room.copy_within(used, 0);
                    *start = 0;
                }
                if len > room.len() {
                    let most = SizeClass::of_room(len).most_words();
                    let (mut grown, size) =
                        (Vec::from(take(room)), with_growth(old).clamp(len, most));
                    grown.reserve_exact(size - grown.len());
                    grown.resize(size, 0);
                    *room = grown.into();
                }
                let from_start = &mut room[*start as usize..];
                from_start[old.min(len)..len].fill(0);
                *spare = (from_start.len() - len) as u32;
            }
        }
    }

    /// Whether the front can move while it has up to `len` words, without allocating.
    pub fn can_slide(&self, len: usize) -> bool {
        matches!(self, Self::Allocated { room, .. } if len <= room.len())
    }

    /// Drops the first `len` words, of one that [can slide](Self::can_slide).
    pub fn shorten_front(&mut self, len: usize) {
        if let Self::Allocated { start, .. } = self {
            *start += len as u32;
        }
    }

    /// Puts `len` words of any value first, in one that [can slide](Self::can_slide).
    pub fn lengthen_front(&mut self, len: usize) {
        if let Self::Allocated { room, start, spare } = self {
            if (*start as usize) < len {
                let used = used(room, *start, *spare);
                *start += take(spare);
                room.copy_within(used, *start as usize);
            }
            *start -= len as u32;
        }
    }

    /// Gives back the room beyond `words`, as far as that is not in use.
    pub fn shrink_to(&mut self, words: usize) {
        if let Self::Allocated { room, start, spare } = self
            && words < room.len()
        {
            let used = &room[used(room, *start, *spare)];
            let mut smaller = alloc::vec![0; words.max(used.len())];
            smaller[..used.len()].copy_from_slice(used);
            (*start, *spare) = (0, (smaller.len() - used.len()) as u32);
            *room = smaller.into();
        }
    }

    /// The words that it has allocated.
    pub fn room(&self) -> usize {
        if let Self::Allocated { room, .. } = self { room.len() } else { 0 }
    }

    pub fn bytes(&self) -> usize {
        self.room() * size_of::<u32>()
    }
}

#[inline]
const fn used(room: &[u32], start: u32, spare: u32) -> Range<usize> {
    start as usize..room.len() - spare as usize
}
