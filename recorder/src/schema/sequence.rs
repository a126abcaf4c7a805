//! Collections whose elements are in order. A box is one with a single element.

use alloc::boxed::Box;
use alloc::collections::{BinaryHeap, LinkedList, VecDeque};
use alloc::vec::Vec;
use core::ops::Range;
use core::{iter, mem, slice};

#[cfg(feature = "smallvec-1")]
use smallvec::SmallVec;

use super::array::{FEW, each_element, load_stretches};
use super::codec::Codec;
use super::context::{Reader, Visit, Writer};
use super::lists::{Source, mismatch_at, stretches};
use super::narrow::{have_bits, is_narrow};
use crate::heap::{ListRef, Mismatch, as_bytes};
use crate::index::ShapeId;
use crate::shape::layout::{self, WORD};
use crate::shape::{Kind, ListForm, Shapes};

/// What is needed to compare and store a collection.
pub trait Slices {
    type Element;

    /// Whether [`slices`](Self::slices) are so few that an element can be reached by its position.
    const IS_INDEXED: bool = true;

    /// Whether it always has one element.
    const IS_BOX: bool = false;

    fn count(&self) -> usize;

    /// The elements in `range`, in as few slices as it can.
    fn slices(&self, range: Range<usize>) -> impl Iterator<Item = &[Self::Element]>;

    /// All its elements, if they are always in one slice.
    #[inline]
    fn whole(&self) -> Option<&[Self::Element]> {
        None
    }

    /// The elements that it has room for on the heap.
    fn room(&self) -> usize {
        self.count()
    }
}

pub trait Sequence: Slices + Sized {
    fn slices_mut(&mut self) -> impl Iterator<Item = &mut [Self::Element]>;

    /// Makes one of the `len` elements in `words`.
    fn build<S: Codec<Self::Element>>(
        codec: &S,
        list: (&[u32], usize),
        reader: &mut Reader<'_>,
    ) -> Self;

    /// Shortens it to `len`, or lengthens it with the rest of those elements.
    fn resize<S: Codec<Self::Element>>(
        &mut self,
        codec: &S,
        list: (&[u32], usize),
        reader: &mut Reader<'_>,
    );
}

fn build_from<E, S: Codec<E>>(
    first: usize,
    codec: &S,
    (words, len): (&[u32], usize),
    reader: &mut Reader<'_>,
) -> impl Iterator<Item = E> {
    (first..len).map(move |index| codec.build(words, index * layout::list_bits(S::BITS), reader))
}

macro_rules! one_slice {
    ($([$($generics:tt)*] $C:ty, $E:ty: |$it:ident| $slice:expr, $room:expr $(, $flag:ident)?;)*) => {$(
        impl<$($generics)*> Slices for $C {
            type Element = $E;

            $(const $flag: bool = true;)?

            #[inline]
            fn count(&self) -> usize {
                let $it = self;
                $slice.len()
            }

            #[inline]
            fn slices(&self, range: Range<usize>) -> impl Iterator<Item = &[$E]> {
                let $it = self;
                iter::once(&$slice[range])
            }

            #[inline]
            fn whole(&self) -> Option<&[$E]> {
                let $it = self;
                Some($slice)
            }

            fn room(&self) -> usize {
                let $it = self;
                $room
            }
        }
    )*};
}

one_slice! {
    [E] Vec<E>, E: |vec| vec.as_slice(), vec.capacity();
    [E] Box<[E]>, E: |boxed| boxed, boxed.len();
    [E] Box<E>, E: |_boxed| slice::from_ref(&**_boxed), 1, IS_BOX;
    [E] &[E], E: |_slice| *_slice, 0;
    [E] BinaryHeap<E>, E: |heap| heap.as_slice(), heap.capacity();
}

#[cfg(feature = "smallvec-1")]
one_slice! {
    [A: smallvec::Array] SmallVec<A>, A::Item: |vec| vec.as_slice(), if vec.spilled() { vec.capacity() } else { 0 };
}

impl<E> Slices for VecDeque<E> {
    type Element = E;

    #[inline]
    fn count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn slices(&self, Range { start, end }: Range<usize>) -> impl Iterator<Item = &[E]> {
        let (front, back) = self.as_slices();
        let [in_front, in_back] = [usize::min, usize::saturating_sub]
            .map(|cut| cut(start, front.len())..cut(end, front.len()));
        [&front[in_front], &back[in_back]].into_iter()
    }

    fn room(&self) -> usize {
        self.capacity()
    }
}

impl<E> Slices for LinkedList<E> {
    type Element = E;

    const IS_INDEXED: bool = false;

    fn count(&self) -> usize {
        self.len()
    }

    fn slices(&self, range: Range<usize>) -> impl Iterator<Item = &[E]> {
        self.iter().take(range.end).skip(range.start).map(slice::from_ref)
    }
}

macro_rules! sequences {
    ($([$($generics:tt)*] $C:ty: |$it:ident, $len:ident, $rest:ident| $slices_mut:expr, $resize:block)*) => {$(
        impl<$($generics)*> Sequence for $C {
            #[inline]
            fn slices_mut(&mut self) -> impl Iterator<Item = &mut [Self::Element]> {
                let $it = self;
                $slices_mut.into_iter()
            }

            fn build<S: Codec<Self::Element>>(codec: &S, list: (&[u32], usize), reader: &mut Reader<'_>) -> Self {
                build_from(0, codec, list, reader).collect()
            }

            fn resize<S: Codec<Self::Element>>(&mut self, codec: &S, list: (&[u32], usize), reader: &mut Reader<'_>) {
                let ($len, $rest) = (list.1, build_from(self.len(), codec, list, reader));
                let $it = self;
                $resize
            }
        }
    )*};
}

sequences! {
    [E] Vec<E>: |vec, len, rest| Some(vec.as_mut_slice()), {
        vec.truncate(len);
        vec.extend(rest);
    }
    [E] VecDeque<E>: |queue, len, rest| <[_; 2]>::from(queue.as_mut_slices()), {
        queue.truncate(len);
        queue.extend(rest);
    }
    [E] Box<[E]>: |boxed, len, rest| Some(&mut **boxed), {
        *boxed = mem::take(boxed).into_vec().into_iter().take(len).chain(rest).collect();
    }
    [E] LinkedList<E>: |list, len, rest| list.iter_mut().map(slice::from_mut), {
        list.split_off(len.min(list.len()));
        list.extend(rest);
    }
}

#[cfg(feature = "smallvec-1")]
sequences! {
    [A: smallvec::Array] SmallVec<A>: |vec, len, rest| Some(vec.as_mut_slice()), {
        vec.truncate(len);
        vec.extend(rest);
    }
}

impl<E> Sequence for Box<E> {
    fn slices_mut(&mut self) -> impl Iterator<Item = &mut [E]> {
        iter::once(slice::from_mut(&mut **self))
    }

    fn build<S: Codec<E>>(codec: &S, (words, _): (&[u32], usize), reader: &mut Reader<'_>) -> Self {
        codec.build_boxed(words, 0, reader)
    }

    fn resize<S: Codec<E>>(&mut self, _: &S, _: (&[u32], usize), _: &mut Reader<'_>) {}
}

pub struct Elements<S>(pub S);

impl<S> Elements<S> {
    /// Whether `values` differ from the elements of `words` from `first` on.
    #[inline]
    fn slice_differs<E>(
        &self,
        mut values: &[E],
        words: &[u32],
        mut first: usize,
        reader: &mut Reader<'_>,
    ) -> bool
    where
        S: Codec<E>,
    {
        let (bits, mut differs, at) = (const { layout::list_bits(S::BITS) }, 0, 0);
        if let (Some(new), Some(old)) = (self.0.as_bytes(values), as_bytes(words)) {
            return *new != old[first * (bits / 8)..][..new.len()];
        }
        // Elements that share words are compared a word at a time, from the first whole one.
        while const { S::BITS > 0 && S::BITS <= WORD / 2 }
            && !(first * bits).is_multiple_of(WORD)
            && !values.is_empty()
        {
            differs |= self.0.differs(&values[0], words, first * bits, reader);
            (values, first) = (&values[1..], first + 1);
        }
        if const { is_narrow::<E, S>() }
            && have_bits::<E, S, true>(&self.0, values, (words, first), reader.cache)
        {
            return differs != 0;
        }
        // No early exit, so that numbers vectorize.
        each_element!(
            S,
            layout::list_bits(S::BITS),
            true,
            first,
            values.chunks_exact,
            words.chunks_exact,
            |index, at| {
                differs |= self.0.differs(&values[index], words, at, reader);
            }
        );
        differs != 0
    }

    fn mismatch<C: Slices>(
        &self,
        value: &C,
        range: Range<usize>,
        words: &[u32],
        first: usize,
        reader: &mut Reader<'_>,
    ) -> Mismatch
    where
        S: Codec<C::Element>,
    {
        let mut done = 0;
        for values in value.slices(range) {
            if const { S::USES_HEAP && S::BITS >= WORD } {
                let words = &words[(first + done) * const { layout::words(S::BITS) }..];
                if let Some(index) = self.0.first_differing(values, words, reader) {
                    return mismatch_at(Some(done + index));
                }
            } else if self.slice_differs(values, words, first + done, reader) {
                return Some(done..done + values.len());
            }
            done += values.len();
        }
        None
    }

    fn describe_list<C: Slices>(&self, shapes: &mut Shapes) -> ShapeId
    where
        S: Codec<C::Element>,
    {
        let element = self.0.describe(shapes);
        let form = if C::IS_BOX { ListForm::Boxed } else { ListForm::Sequence };
        shapes.add(ListRef::BITS, Kind::List { element, form })
    }

    #[inline]
    fn list_differs<C: Slices>(
        &self,
        value: &C,
        words: &[u32],
        at: usize,
        reader: &mut Reader<'_>,
    ) -> bool
    where
        S: Codec<C::Element>,
    {
        let (list, len) = (ListRef::read(words, at), value.count());
        if let Some(values) = value.whole()
            && let Some(bytes) = self.0.as_bytes(values)
        {
            return reader.heap.differs_from(list, len, bytes);
        }
        let (list, bits) = (reader.heap.list(list), layout::list_bits(S::BITS));
        let reader = &mut reader.for_elements();
        if len != list.len || len == 0 {
            return len != list.len;
        } else if len <= FEW || !C::IS_INDEXED {
            return self.mismatch(value, 0..len, &list.words, 0, reader).is_some();
        }
        stretches(len, bits).any(|range| {
            self.mismatch(value, range.clone(), &list.words, range.start, reader).is_some()
        })
    }

    pub(super) fn store_list<C: Slices>(
        &self,
        value: &C,
        words: &mut [u32],
        at: usize,
        writer: &mut Writer<'_>,
    ) where
        S: Codec<C::Element>,
    {
        let (len, bits) = (value.count(), const { layout::list_bits(S::BITS) });
        let is_compared_first =
            Source::is_small(len, bits) || !C::IS_INDEXED || !writer.finds_changes();
        if is_compared_first
            && !self.list_differs(value, words, at, &mut writer.reader_for_change())
        {
            return;
        }
        let store = &|range, words: &mut [u32], writer: &mut Writer<'_>| {
            let (mut first, at) = (0, 0);
            for values in value.slices(range) {
                each_element!(
                    S,
                    layout::list_bits(S::BITS),
                    true,
                    first,
                    values.chunks_exact,
                    words.chunks_exact_mut,
                    |index, at| {
                        self.0.store(&values[index], words, at, writer);
                    }
                );
                first += values.len();
            }
        };
        let differs = &|range, words: &[u32], first, reader: &mut Reader<'_>| {
            self.mismatch(value, range, words, first, reader)
        };
        let mut slices = value.slices(0..len);
        let (front, back) = (slices.next().unwrap_or_default(), slices.next().unwrap_or_default());
        let bytes = self.0.as_bytes(front).zip(self.0.as_bytes(back));
        let source = Source {
            len,
            bits,
            uses_heap: S::USES_HEAP,
            store,
            differs: if C::IS_INDEXED { Some(differs) } else { None },
            keys_differ: None,
            bytes: bytes.filter(|_| front.len() + back.len() == len).map(Into::into),
        };
        source.store((words, at), writer, false);
    }

    fn list_bytes<C: Slices>(&self, value: &C) -> usize
    where
        S: Codec<C::Element>,
    {
        let elements = value.slices(0..if S::USES_HEAP { value.count() } else { 0 }).flatten();
        value.room() * size_of::<C::Element>()
            + elements.map(|it| self.0.heap_bytes(it)).sum::<usize>()
    }
}

/// The methods of a codec that only read the collection.
macro_rules! read_only {
    ($C:ty) => {
        const BITS: usize = ListRef::BITS;
        const USES_HEAP: bool = true;

        fn describe(&self, shapes: &mut Shapes) -> ShapeId {
            self.describe_list::<$C>(shapes)
        }

        #[inline]
        fn differs(&self, value: &$C, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
            self.list_differs(value, words, at, reader).into()
        }

        #[inline]
        fn store(&self, value: &$C, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
            self.store_list(value, words, at, writer);
        }

        fn heap_bytes(&self, value: &$C) -> usize {
            self.list_bytes(value)
        }
    };
}

impl<C: Sequence, S: Codec<C::Element>> Codec<C> for Elements<S> {
    read_only!(C);

    fn load(&self, value: &mut C, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
        let list = reader.heap.list(ListRef::read(words, at));
        let (words, reader) = (&*list.words, &mut reader.for_elements());
        let (mut changed, mut first) = (false, 0);
        for values in value.slices_mut() {
            let len = values.len().min(list.len - first);
            changed |=
                load_stretches::<_, S, true>(&self.0, &mut values[..len], words, first, reader);
            first += len;
        }
        if value.count() == list.len || !reader.may_write() {
            return changed;
        }
        value.resize(&self.0, (words, list.len), reader);
        true
    }

    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> C {
        let list = reader.heap.list(ListRef::read(words, at));
        C::build(&self.0, (&list.words, list.len), &mut reader.for_elements())
    }

    fn visit(&self, value: &mut C, visit: &mut Visit<'_>) {
        for values in value.slices_mut() {
            for value in values {
                self.0.visit(value, visit);
            }
        }
    }
}

/// A heap is stored in its own order. Making a heap of that moves nothing, so equal elements come
/// out in the same order again.
impl<E: Ord, S: Codec<E>> Codec<BinaryHeap<E>> for Elements<S> {
    read_only!(BinaryHeap<E>);

    fn load(
        &self,
        heap: &mut BinaryHeap<E>,
        words: &[u32],
        at: usize,
        reader: &mut Reader<'_>,
    ) -> bool {
        edit_heap(heap, |vec| self.load(vec, words, at, reader))
    }

    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> BinaryHeap<E> {
        <Self as Codec<Vec<E>>>::build(self, words, at, reader).into()
    }

    fn visit(&self, heap: &mut BinaryHeap<E>, visit: &mut Visit<'_>) {
        edit_heap(heap, |vec| self.visit(vec, visit));
    }
}

fn edit_heap<E: Ord, R>(heap: &mut BinaryHeap<E>, edit: impl FnOnce(&mut Vec<E>) -> R) -> R {
    let mut vec = mem::take(heap).into_vec();
    let result = edit(&mut vec);
    *heap = vec.into();
    result
}
