//! The elements of a collection.

use alloc::borrow::Cow;

use super::words::Words;
use crate::shape::layout::WORD;

/// What a row has of a list: its number in the heap, or 0 if it is empty, and its version.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ListRef {
    pub number: u32,
    pub version: u32,
}

impl ListRef {
    pub const BITS: usize = 2 * WORD;

    #[inline]
    pub const fn read(words: &[u32], at: usize) -> Self {
        Self { number: words[at / WORD], version: words[at / WORD + 1] }
    }

    #[inline]
    pub const fn write(self, words: &mut [u32], at: usize) {
        (words[at / WORD], words[at / WORD + 1]) = (self.number, self.version);
    }
}

/// One version of a list. Each element takes [`list_bits`](crate::shape::layout::list_bits).
pub(crate) struct ListView<'a> {
    pub len: usize,
    pub words: Cow<'a, [u32]>,
}

/// Of two with the same length. A short one is its two ends, which spares a call. That call is slowest for an empty
/// one, whose pointer may dangle: some processors take 40 ns to mask out such a read.
#[inline]
fn bytes_differ(a: &[u8], b: &[u8]) -> bool {
    fn ends_differ<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() != b.first_chunk()) | (a.last_chunk::<N>() != b.last_chunk())
    }
    match a.len() {
        4..8 => ends_differ::<4>(a, b),
        8..=16 => ends_differ::<8>(a, b),
        len => len > 0 && a != b,
    }
}

/// Invariant: the bits after the last element are zero.
#[derive(Clone, Default)]
pub(super) struct List {
    pub len: usize,
    /// How many edits it has had.
    pub version: u32,
    pub words: Words,
}

impl List {
    pub const EMPTY: Self = Self { len: 0, version: 0, words: Words::EMPTY };

    /// Whether it is other than `len` elements with these bytes. Every text is asked in every frame, so it
    /// checks as little as it can.
    #[inline(always)]
    pub fn differs_from(&self, len: usize, bytes: &[u8]) -> bool {
        match &self.words {
            _ if len != self.len => true,
            Words::Inline(words) => bytes_differ(bytes, &to_bytes(words)[..bytes.len()]),
            Words::Allocated { room, start, .. } => {
                let start = size_of::<u32>() * *start as usize;
                *bytes != to_bytes(room)[start..start + bytes.len()]
            }
        }
    }

    #[inline]
    pub fn view(&self) -> ListView<'_> {
        ListView { len: self.len, words: Cow::Borrowed(self.words.as_slice()) }
    }
}

/// The bytes of some words, lowest first, if the machine has them in that order.
#[inline]
pub(crate) fn as_bytes(words: &[u32]) -> Option<&[u8]> {
    cfg!(target_endian = "little").then(|| bytemuck::cast_slice(words))
}

/// Lends the bytes of some words, lowest first.
#[inline]
pub(crate) fn edit_bytes<R>(words: &mut [u32], edit: impl FnOnce(&mut [u8]) -> R) -> R {
    words.iter_mut().for_each(|word| *word = word.to_le());
    let result = edit(bytemuck::cast_slice_mut(words));
    words.iter_mut().for_each(|word| *word = u32::from_le(*word));
    result
}

/// Like [`as_bytes`], on any machine.
#[inline]
pub(crate) fn to_bytes(words: &[u32]) -> Cow<'_, [u8]> {
    let copy = || words.iter().flat_map(|word| word.to_le_bytes()).collect();
    as_bytes(words).map_or_else(copy, Cow::Borrowed)
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::bytes_differ;

    #[test]
    fn a_change_of_any_byte_is_found_at_every_length() {
        for len in 0..40 {
            let bytes: Vec<u8> = (0..len).collect();
            assert!(!bytes_differ(&bytes, &bytes.clone()));
            for at in 0..bytes.len() {
                let mut other = bytes.clone();
                other[at] ^= 0x80;
                assert!(bytes_differ(&bytes, &other), "byte {at} of {len}");
            }
        }
    }
}
