//! Collections whose elements are in order. A box is one with a single element.

use alloc::boxed::Box;
use alloc::collections::{LinkedList, VecDeque};
use alloc::vec::Vec;
use core::{iter, mem, slice};

use super::array::{FEW, each_element};
use super::codec::Codec;
use super::context::{NewList, Reader, Visit, Writer};
use crate::index::ShapeId;
use crate::shape::layout::{self, WORD};
use crate::shape::{Kind, ListForm, Shapes};

pub trait Sequence: Sized {
    type Element;

    fn count(&self) -> usize;

    /// The elements, in as few slices as it can.
    fn slices(&self) -> impl Iterator<Item = &[Self::Element]>;

    fn slices_mut(&mut self) -> impl Iterator<Item = &mut [Self::Element]>;

    /// The elements that it has room for.
    fn room(&self) -> usize {
        self.count()
    }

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
    (first..len).map(move |index| codec.build(words, layout::element(S::BITS, index), reader))
}

macro_rules! sequences {
    ($(
        $C:ty: |$it:ident, $len:ident, $rest:ident|
        $slices:expr, $slices_mut:expr, $room:expr, $resize:block
    )*) => {$(
        impl<E> Sequence for $C {
            type Element = E;

            #[inline]
            fn count(&self) -> usize {
                self.len()
            }

            #[inline]
            fn slices(&self) -> impl Iterator<Item = &[E]> {
                let $it = self;
                $slices.into_iter()
            }

            #[inline]
            fn slices_mut(&mut self) -> impl Iterator<Item = &mut [E]> {
                let $it = self;
                $slices_mut.into_iter()
            }

            fn room(&self) -> usize {
                let $it = self;
                $room
            }

            fn build<S: Codec<E>>(codec: &S, list: (&[u32], usize), reader: &mut Reader<'_>) -> Self {
                build_from(0, codec, list, reader).collect()
            }

            fn resize<S: Codec<E>>(&mut self, codec: &S, list: (&[u32], usize), reader: &mut Reader<'_>) {
                let ($len, $rest) = (list.1, build_from(self.len(), codec, list, reader));
                let $it = self;
                $resize
            }
        }
    )*};
}

sequences! {
    Vec<E>: |vec, len, rest| Some(vec.as_slice()), Some(vec.as_mut_slice()), vec.capacity(), {
        vec.truncate(len);
        vec.extend(rest);
    }
    VecDeque<E>: |queue, len, rest|
    <[_; 2]>::from(queue.as_slices()), <[_; 2]>::from(queue.as_mut_slices()), queue.capacity(), {
        queue.truncate(len);
        queue.extend(rest);
    }
    Box<[E]>: |boxed, len, rest| Some(&**boxed), Some(&mut **boxed), boxed.len(), {
        *boxed = mem::take(boxed).into_vec().into_iter().take(len).chain(rest).collect();
    }
    LinkedList<E>: |list, len, rest|
    list.iter().map(slice::from_ref), list.iter_mut().map(slice::from_mut), list.len(), {
        list.split_off(len.min(list.len()));
        list.extend(rest);
    }
}

impl<E> Sequence for Box<E> {
    type Element = E;

    fn count(&self) -> usize {
        1
    }

    fn slices(&self) -> impl Iterator<Item = &[E]> {
        iter::once(slice::from_ref(&**self))
    }

    fn slices_mut(&mut self) -> impl Iterator<Item = &mut [E]> {
        iter::once(slice::from_mut(&mut **self))
    }

    fn build<S: Codec<E>>(codec: &S, (words, _): (&[u32], usize), reader: &mut Reader<'_>) -> Self {
        codec.build_boxed(words, 0, reader)
    }

    fn resize<S: Codec<E>>(&mut self, _: &S, _: (&[u32], usize), _: &mut Reader<'_>) {}
}

pub struct Elements<S>(pub S);

impl<C: Sequence, S: Codec<C::Element>> Codec<C> for Elements<S> {
    const BITS: usize = WORD;
    const USES_HEAP: bool = true;

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        let element = self.0.describe(shapes);
        shapes.add(WORD, Kind::List { element, form: ListForm::Sequence })
    }

    #[inline]
    fn differs(&self, value: &C, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
        let list = reader.heap.list(words[at / WORD]);
        if list.len != value.count() {
            return 1;
        }
        let (words, reader, at) = (list.words.as_slice(), &mut reader.for_elements(), 0);
        // No early exit, so that numbers vectorize. Most comparisons go to the end anyway.
        let (mut differs, mut first) = (0, 0);
        for values in value.slices() {
            each_element!(S, true, first, values.chunks_exact, words.chunks_exact, |index, at| {
                differs |= self.0.differs(&values[index], words, at, reader);
            });
            first += values.len();
        }
        differs
    }

    fn store(&self, value: &C, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        if !writer.is_fresh && self.differs(value, words, at, &mut writer.reader()) == 0 {
            return;
        }
        let (len, old_len) = (value.count(), writer.heap.list(words[at / WORD]).len);
        let list = NewList {
            len,
            bits: layout::elements(S::BITS, len),
            kept: layout::elements(S::BITS, len.min(old_len)),
        };
        writer.replace_list((words, at), list, &mut |words, writer| {
            let (mut first, at) = (0, 0);
            for values in value.slices() {
                each_element!(
                    S,
                    true,
                    first,
                    values.chunks_exact,
                    words.chunks_exact_mut,
                    |i, at| {
                        self.0.store(&values[i], words, at, writer);
                    }
                );
                first += values.len();
            }
        });
    }

    fn load(&self, value: &mut C, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
        let list = reader.heap.list(words[at / WORD]);
        let (words, reader, at) = (list.words.as_slice(), &mut reader.for_elements(), 0);
        let (mut changed, mut first) = (false, 0);
        for values in value.slices_mut() {
            let len = values.len().min(list.len - first);
            let values = &mut values[..len];
            each_element!(S, true, first, values.chunks_exact_mut, words.chunks_exact, |i, at| {
                changed |= self.0.load(&mut values[i], words, at, reader);
            });
            first += len;
        }
        if value.count() == list.len || !reader.may_write() {
            return changed;
        }
        value.resize(&self.0, (words, list.len), reader);
        true
    }

    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> C {
        let list = reader.heap.list(words[at / WORD]);
        C::build(&self.0, (&list.words, list.len), &mut reader.for_elements())
    }

    fn visit(&self, value: &mut C, visit: &mut Visit<'_>) {
        visit.count(value.room() * size_of::<C::Element>());
        for values in value.slices_mut() {
            for value in values {
                self.0.visit(value, visit);
            }
        }
    }
}
