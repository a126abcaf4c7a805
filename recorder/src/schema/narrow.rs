//! Comparing many narrow elements, such as the tiles of a map, a word at a time.

use core::mem::ManuallyDrop;

use super::codec::Codec;
use super::context::{Cache, Writer};
use crate::heap::Heap;
use crate::shape::layout::{self, WORD};
use crate::simd::vectorized;

/// Fewer elements are quicker to ask about one by one. An array of this many starts a word.
pub(super) const MANY: usize = 32;

/// Whether `S` is a struct or an enum whose parts are smaller than the one word that they fit in.
pub(super) const fn is_narrow<E, S: Codec<E>>() -> bool {
    // Only a struct or an enum has positions: one for each field, and then its size.
    let Some(fields) = S::POSITIONS.len().checked_sub(1) else { return false };
    S::IS_PLAIN && S::BITS > 0 && (S::BITS < WORD || (S::BITS == WORD && fields > 1))
}

/// The bits from one element to the next, in a list or else in an array.
pub(super) const fn stride<E, S: Codec<E>, const IN_LIST: bool>() -> usize {
    if IN_LIST { layout::list_bits(S::BITS) } else { S::BITS }
}

/// Whether narrow `values` have just the bits of the elements of `words` from `first` on. It is also `false`
/// if they are fewer than [`MANY`], or do not start a word.
///
/// It puts each word together, which vectorizes where taking one apart does not.
#[inline]
pub(super) fn have_bits<E, S: Codec<E>, const IN_LIST: bool>(
    codec: &S,
    values: &[E],
    (words, first): (&[u32], usize),
    cache: &mut Cache,
) -> bool {
    let per_word = const { layout::per_word(stride::<E, S, IN_LIST>()) };
    if values.len() < MANY || !first.is_multiple_of(per_word) {
        return false;
    }
    // A plain value leaves the heap alone, so there is nothing to drop.
    let (words, mut heap) = (&words[first / per_word..], ManuallyDrop::new(Heap::new()));
    let differences = vectorized!({
        let (writer, mut differences) = (&mut Writer::new(&mut heap, cache, true), 0);
        let groups = values.chunks_exact(const { layout::per_word(stride::<E, S, IN_LIST>()) });
        for (values, stored) in groups.zip(words) {
            differences |= word_of::<E, S, IN_LIST>(codec, values, writer) ^ stored;
        }
        differences
    });
    let rest = values.chunks_exact(per_word).remainder();
    let last = word_of::<E, S, IN_LIST>(codec, rest, &mut Writer::new(&mut heap, cache, true));
    let (at, bits) = (values.len() / per_word * WORD, rest.len() * stride::<E, S, IN_LIST>());
    differences == 0 && (bits == 0 || last == layout::read(words, at, bits))
}

#[inline(always)]
fn word_of<E, S: Codec<E>, const IN_LIST: bool>(
    codec: &S,
    values: &[E],
    writer: &mut Writer<'_>,
) -> u32 {
    let mut word = [0];
    for (index, value) in values.iter().enumerate() {
        codec.store(value, &mut word, index * const { stride::<E, S, IN_LIST>() }, writer);
    }
    word[0]
}
