//! Collections whose elements are in order. A box is one with a single element.

use alloc::boxed::Box;
use alloc::collections::{LinkedList, VecDeque};
use alloc::vec::Vec;

use super::array::explain_elements;
use super::pooled::Whole;
use super::{Codec, Difference, Feature, Hook, Mode};
use crate::Handles;

pub trait Sequence {
    type Element;

    fn elements(&self) -> impl ExactSizeIterator<Item = &Self::Element>;

    fn elements_mut(&mut self) -> impl Iterator<Item = &mut Self::Element>;

    /// The heap memory of the collection itself.
    fn own_heap(&self) -> usize;
}

macro_rules! sequences {
    ($($C:ty: |$it:ident| $heap:expr;)*) => {$(
        impl<E> Sequence for $C {
            type Element = E;

            fn elements(&self) -> impl ExactSizeIterator<Item = &E> {
                self.iter()
            }

            fn elements_mut(&mut self) -> impl Iterator<Item = &mut E> {
                self.iter_mut()
            }

            fn own_heap(&self) -> usize {
                let $it = self;
                $heap
            }
        }
    )*};
}

sequences! {
    Vec<E>: |vec| vec.capacity() * size_of::<E>();
    VecDeque<E>: |queue| queue.capacity() * size_of::<E>();
    Box<[E]>: |slice| slice.len() * size_of::<E>();
    LinkedList<E>: |list| list.len() * size_of::<(E, [usize; 2])>();
}

impl<E> Sequence for Box<E> {
    type Element = E;

    fn elements(&self) -> impl ExactSizeIterator<Item = &E> {
        core::iter::once(&**self)
    }

    fn elements_mut(&mut self) -> impl Iterator<Item = &mut E> {
        core::iter::once(&mut **self)
    }

    fn own_heap(&self) -> usize {
        size_of::<E>()
    }
}

pub struct Elements<S>(pub S);

impl<C: Sequence, S: Codec<C::Element>> Whole<C> for Elements<S> {
    const RECYCLABLE: bool = !core::mem::needs_drop::<C::Element>();

    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        self.0.has(feature, depth)
    }

    fn same(&self, a: &C, b: &C) -> bool {
        // No early exit, so that numbers vectorize. Most comparisons go to the end anyway.
        a.elements().len() == b.elements().len()
            && a.elements().zip(b.elements()).fold(true, |same, (a, b)| same & self.0.same(a, b))
    }

    fn map_handles(&self, value: &mut C, handles: &Handles<'_>) {
        value.elements_mut().for_each(|element| self.0.map_handles(element, handles));
    }

    fn heap(&self, value: &C) -> usize {
        value.own_heap() + value.elements().map(|element| self.0.heap(element)).sum::<usize>()
    }

    fn hook(&self, value: &mut C, hook: Hook) {
        value.elements_mut().for_each(|element| self.0.hook(element, hook));
    }

    fn explain(&self, recorded: &C, repeated: &C) -> Option<Difference> {
        let [was, is] = [recorded, repeated].map(|value| value.elements().len());
        if was == is {
            explain_elements(&self.0, recorded.elements().zip(repeated.elements()))
        } else {
            Some(Difference::new(format_args!("{was} elements"), format_args!("{is} elements")))
        }
    }

    fn merge(&self, value: &mut C, from: &mut C, mode: Mode) -> bool {
        let reshapes = mode != Mode::Thaw && value.elements().len() != from.elements().len();
        let mut changed = false;
        for (element, from) in value.elements_mut().zip(from.elements_mut()) {
            changed |= self.0.assign(element, from, mode);
            super::swap_if(reshapes, element, from);
        }
        super::swap_if(reshapes, value, from) | changed
    }
}
