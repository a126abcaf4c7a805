//! Elements side by side: in an array, or in a list.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::codec::Codec;
use super::context::{Reader, Visit, Writer};
use super::narrow::{MANY, have_bits, is_narrow, stride};
use crate::heap::as_bytes;
use crate::index::ShapeId;
use crate::shape::layout::{self, WORD};
use crate::shape::{Kind, Shapes};

/// Up to this many elements go one by one, which unrolls, and needs no iterator in a debug build.
pub(super) const FEW: usize = 16;

/// Runs `$apply` on each of `$values`, with `$at` at its position in `$words`. They are the
/// elements from `$first` on of an array that starts at `$at`, and each takes `$bits`.
///
/// Many plain elements go in groups that fill whole words. Each group has its words to itself, so
/// that all positions in it are constants, and the loop vectorizes.
macro_rules! each_element {
    (
        $S:ident, $bits:expr, $may_be_many:expr, $first:expr,
        $values:ident.$value_groups:ident, $words:ident.$word_groups:ident,
        |$index:ident, $at:ident| $apply:expr
    ) => {{
        let (len, mut $index) = ($values.len(), 0);
        let per_group = const { layout::per_word($bits) };
        if const { $may_be_many && $S::IS_PLAIN && $bits > 0 }
            && len >= per_group.max(FEW)
            && $first % per_group == 0
        {
            let start = ($at + layout::element(const { $bits }, $first)) / WORD;
            let groups = $words[start..].$word_groups(const { layout::words($bits) });
            for ($values, $words) in $values.$value_groups(per_group).zip(groups) {
                for $index in 0..per_group {
                    let $at = $index * const { $bits };
                    $apply;
                }
            }
            $index = len - len % per_group;
        }
        while $index < len {
            let $at = match const { $bits >= WORD } {
                true => $at + ($first + $index) * const { $bits },
                false => $at + layout::element(const { $bits }, $first + $index),
            };
            $apply;
            $index += 1;
        }
    }};
}

pub(super) use each_element;

/// The elements that are passed over at once, if they have the right bits. They fill whole words,
/// however many share one.
const STRETCH: usize = 960;

/// Loads `values` from the elements of a list or an array from `first` on, and tells whether any changed.
#[inline]
pub(super) fn load_stretches<E, S: Codec<E>, const IN_LIST: bool>(
    codec: &S,
    mut rest: &mut [E],
    words: &[u32],
    mut first: usize,
    reader: &mut Reader<'_>,
) -> bool {
    let (bits, mut changed, at) = (const { stride::<E, S, IN_LIST>() }, false, 0);
    while !rest.is_empty() {
        let values;
        (values, rest) = rest.split_at_mut(rest.len().min(STRETCH));
        let is_same = if const { is_narrow::<E, S>() } {
            have_bits::<E, S, IN_LIST>(codec, values, (words, first), reader.cache)
        } else {
            let bytes = codec.as_bytes(values).zip(as_bytes(words));
            values.len() == STRETCH
                && bytes
                    .is_some_and(|(live, stored)| stored[first * (bits / 8)..].starts_with(live))
        };
        if !is_same {
            each_element!(
                S,
                stride::<E, S, IN_LIST>(),
                true,
                first,
                values.chunks_exact_mut,
                words.chunks_exact,
                |index, at| {
                    changed |= codec.load(&mut values[index], words, at, reader);
                }
            );
        }
        first += values.len();
    }
    changed
}

pub struct Array<S>(pub S);

impl<E, S: Codec<E>, const N: usize> Codec<[E; N]> for Array<S> {
    const BITS: usize = layout::elements(S::BITS, N);
    const USES_HEAP: bool = S::USES_HEAP;
    const IS_PLAIN: bool = S::IS_PLAIN;

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        let element = self.0.describe(shapes);
        shapes.add(layout::elements(S::BITS, N), Kind::Array { element, len: N })
    }

    #[inline]
    fn differs(&self, values: &[E; N], words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
        if const { N >= MANY && is_narrow::<E, S>() } {
            let words = &words[at / WORD..];
            let stretch_differs = |(first, values): (usize, &[E])| {
                !have_bits::<E, S, false>(&self.0, values, (words, first), reader.cache)
                    && (first..).zip(values).any(|(index, value)| {
                        self.0.differs(value, words, layout::element(S::BITS, index), reader) != 0
                    })
            };
            return (0..).step_by(STRETCH).zip(values.chunks(STRETCH)).any(stretch_differs).into();
        }
        let mut differs = 0;
        each_element!(
            S,
            S::BITS,
            N > FEW,
            0,
            values.chunks_exact,
            words.chunks_exact,
            |index, at| {
                differs |= self.0.differs(&values[index], words, at, reader);
            }
        );
        differs
    }

    #[inline]
    fn store(&self, values: &[E; N], words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        each_element!(
            S,
            S::BITS,
            N > FEW,
            0,
            values.chunks_exact,
            words.chunks_exact_mut,
            |index, at| {
                self.0.store(&values[index], words, at, writer);
            }
        );
    }

    #[inline]
    fn load(&self, values: &mut [E; N], words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
        if const {
            let has_bytes = N > STRETCH && S::IS_PLAIN && S::BITS == layout::list_bits(S::BITS);
            has_bytes || (N >= MANY && is_narrow::<E, S>())
        } {
            return load_stretches::<E, S, false>(&self.0, values, &words[at / WORD..], 0, reader);
        }
        let mut changed = false;
        each_element!(
            S,
            S::BITS,
            N > FEW,
            0,
            values.chunks_exact_mut,
            words.chunks_exact,
            |index, at| {
                changed |= self.0.load(&mut values[index], words, at, reader);
            }
        );
        changed
    }

    #[inline]
    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> [E; N] {
        core::array::from_fn(|i| self.0.build(words, at + layout::element(S::BITS, i), reader))
    }

    fn build_boxed(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> Box<[E; N]> {
        let element = |index| self.0.build(words, at + layout::element(S::BITS, index), reader);
        let elements: Vec<E> = (0..N).map(element).collect();
        elements.try_into().ok().expect("as many elements were built as the array has")
    }

    fn heap_bytes(&self, values: &[E; N]) -> usize {
        values.iter().map(|value| self.0.heap_bytes(value)).sum()
    }

    #[inline]
    fn as_bytes<'a>(&self, values: &'a [[E; N]]) -> Option<&'a [u8]> {
        let own = layout::list_bits(layout::elements(S::BITS, N));
        let is_whole = own == N * S::BITS && S::BITS == layout::list_bits(S::BITS);
        self.0.as_bytes(values.as_flattened()).filter(|_| is_whole)
    }

    #[inline]
    fn visit(&self, values: &mut [E; N], visit: &mut Visit<'_>) {
        for value in values {
            self.0.visit(value, visit);
        }
    }
}
