//! Values of a type, behind interfaces that do not name it. The loops over values are here.
//!
//! A call takes many values, so that it costs little beside them: up to 64 where there is a mask.
//! `words` has their rows, one after another.

use core::any::Any;

use super::codec::Codec;
use super::context::{Hook, Reader, Visit, Writer};
use crate::handles::Handles;
use crate::index::ShapeId;
use crate::prefetch::Span;
use crate::shape::Shapes;
use crate::shape::layout::{self, WORD};

pub(crate) trait Slice {
    fn len(&self) -> usize;

    fn span(&self) -> Span;

    /// The mask of the values from `first` on that differ from their rows.
    fn differing(&self, first: usize, words: &[u32], reader: &mut Reader<'_>) -> u64;

    /// Stores the values at `positions`, which are ascending.
    fn store(&self, positions: &[u32], words: &mut [u32], writer: &mut Writer<'_>);
}

pub(crate) trait SliceMut: Slice {
    /// Loads the values in `mask`, counted from `first`. Returns the mask of those that changed.
    fn load(&mut self, first: usize, mask: u64, words: &[u32], reader: &mut Reader<'_>) -> u64;

    /// Loads all the values from `first` on, if they are only numbers. Tells whether they are.
    fn overwrite(&mut self, first: usize, words: &[u32], reader: &mut Reader<'_>) -> bool;

    /// Runs a hook on the first value.
    fn run_hook(&mut self, hook: Hook);

    /// Updates the handles in one value.
    fn follow(&mut self, position: usize, handles: &Handles<'_>);
}

/// What a schema can do without a value.
pub(crate) trait Converter: Send + Sync {
    fn describe(&self, shapes: &mut Shapes) -> ShapeId;

    /// Builds the value of one row, updates its handles, and stores it in another.
    fn convert(
        &self,
        from: (&[u32], &mut Reader<'_>),
        handles: Option<&Handles<'_>>,
        to: (&mut [u32], &mut Writer<'_>),
    );

    /// Builds the value of a row into `value`, which is an `Option` of the type.
    fn build_into(&self, words: &[u32], reader: &mut Reader<'_>, value: &mut dyn Any);
}

/// Puts values behind [`Slice`], for one who knows their type but not that of their schema.
pub(crate) trait Lender<T>: Send + Sync {
    fn lend(&self, value: &T, borrow: &mut dyn FnMut(&dyn Slice));

    fn lend_mut(&self, value: &mut T, borrow: &mut dyn FnMut(&mut dyn SliceMut));
}

/// A schema whose own type is known, and so whose loops can be compiled for it.
pub(crate) struct TypedSchema<T, S> {
    codec: S,
    value: core::marker::PhantomData<fn() -> T>,
}

/// A slice of values, with their schema.
pub(crate) struct Typed<'a, V, S: ?Sized>(pub V, pub &'a S);

impl<T, S: Codec<T>> TypedSchema<T, S> {
    pub const WIDTH: usize = layout::row_words(S::BITS);

    pub const fn new(codec: S) -> Self {
        Self { codec, value: core::marker::PhantomData }
    }

    /// Numbers are first compared in groups, which vectorizes, and needs one branch for all.
    const GROUP: usize = if S::USES_HEAP || Self::WIDTH > 16 { 1 } else { 8 };

    // These loops do without iterators, which are slow in a game's debug build.
    fn differing(&self, values: &[T], words: &[u32], reader: &mut Reader<'_>) -> u64 {
        if const { Self::WIDTH == 0 } {
            return 0;
        }
        let (len, mut mask, mut index, mut group_end) = (words.len() / Self::WIDTH, 0, 0, 0);
        while index < len {
            if const { Self::GROUP > 1 } && index >= group_end && index + Self::GROUP <= len {
                group_end = index + Self::GROUP;
                let values = &values[index..group_end];
                let words = &words[index * Self::WIDTH..group_end * Self::WIDTH];
                let (mut differs, mut member) = (0, 0);
                while member < Self::GROUP {
                    let at = member * const { Self::WIDTH * WORD };
                    differs |= self.codec.differs(&values[member], words, at, reader);
                    member += 1;
                }
                if differs == 0 {
                    index = group_end;
                    continue;
                }
            }
            let row = &words[index * Self::WIDTH..(index + 1) * Self::WIDTH];
            if const { S::USES_HEAP } {
                reader.index = index;
            }
            mask |=
                ((self.codec.differs(&values[index], row, 0, reader) != 0) as u64) << (index & 63);
            index += 1;
        }
        mask
    }

    fn store(&self, values: &[T], positions: &[u32], words: &mut [u32], writer: &mut Writer<'_>) {
        let (words, mut index) = (&mut words[..positions.len() * Self::WIDTH], 0);
        if const { Self::GROUP > 1 }
            && let [first, .., last] = *positions
            && (last - first) as usize == positions.len() - 1
        {
            let values = &values[first as usize..][..positions.len()];
            while index < values.len() {
                let row = &mut words[index * Self::WIDTH..(index + 1) * Self::WIDTH];
                self.codec.store(&values[index], row, 0, writer);
                index += 1;
            }
        }
        while index < positions.len() {
            let row = &mut words[index * Self::WIDTH..(index + 1) * Self::WIDTH];
            if const { S::USES_HEAP } {
                writer.index = index;
            }
            self.codec.store(&values[positions[index] as usize], row, 0, writer);
            index += 1;
        }
    }

    fn load(&self, values: &mut [T], mut mask: u64, words: &[u32], reader: &mut Reader<'_>) -> u64 {
        let mut changed = 0;
        while mask != 0 {
            let index = mask.trailing_zeros() as usize;
            let row = &words[index * Self::WIDTH..(index + 1) * Self::WIDTH];
            if const { !S::IS_PLAIN } {
                reader.index = index;
            }
            changed |= (self.codec.load(&mut values[index], row, 0, reader) as u64) << index;
            mask &= mask - 1;
        }
        changed
    }

    /// With no result to work out and nothing to blend, numbers are simply copied.
    fn overwrite(&self, values: &mut [T], words: &[u32], reader: &mut Reader<'_>) -> bool {
        if const { Self::GROUP > 1 && Self::WIDTH > 0 } {
            debug_assert!(reader.between.is_none());
            // A reader of its own shows that to the optimizer.
            let reader =
                &mut Reader { fields: reader.fields, ..Reader::new(reader.heap, reader.cache) };
            let (values, mut index) = (&mut values[..words.len() / Self::WIDTH], 0);
            while index < values.len() {
                let row = &words[index * Self::WIDTH..(index + 1) * Self::WIDTH];
                self.codec.load(&mut values[index], row, 0, reader);
                index += 1;
            }
        }
        const { Self::GROUP > 1 }
    }

    #[inline(never)]
    pub fn build(&self, words: &[u32], reader: &mut Reader<'_>) -> T {
        self.codec.build(words, 0, reader)
    }

    #[inline(never)]
    pub fn visit(&self, value: &mut T, visit: &mut Visit<'_>) {
        self.codec.visit(value, visit);
    }
}

macro_rules! slice {
    ($($V:ty),*) => {$(
        impl<T, S: Codec<T>> Slice for Typed<'_, $V, TypedSchema<T, S>> {
            fn len(&self) -> usize {
                self.0.len()
            }

            fn span(&self) -> Span {
                Span::new(self.0, 1)
            }

            fn differing(&self, first: usize, words: &[u32], reader: &mut Reader<'_>) -> u64 {
                self.1.differing(&self.0[first..], words, reader)
            }

            fn store(&self, positions: &[u32], words: &mut [u32], writer: &mut Writer<'_>) {
                self.1.store(self.0, positions, words, writer);
            }
        }
    )*};
}

slice!(&[T], &mut [T]);

impl<T, S: Codec<T>> SliceMut for Typed<'_, &mut [T], TypedSchema<T, S>> {
    fn load(&mut self, first: usize, mask: u64, words: &[u32], reader: &mut Reader<'_>) -> u64 {
        self.1.load(&mut self.0[first..], mask, words, reader)
    }

    fn overwrite(&mut self, first: usize, words: &[u32], reader: &mut Reader<'_>) -> bool {
        self.1.overwrite(&mut self.0[first..], words, reader)
    }

    fn run_hook(&mut self, hook: Hook) {
        self.1.visit(&mut self.0[0], &mut Visit::hooks(hook));
    }

    fn follow(&mut self, position: usize, handles: &Handles<'_>) {
        self.1.visit(&mut self.0[position], &mut Visit::handles(handles));
    }
}

impl<T, S: Codec<T>> Lender<T> for TypedSchema<T, S> {
    fn lend(&self, value: &T, borrow: &mut dyn FnMut(&dyn Slice)) {
        borrow(&Typed(core::slice::from_ref(value), self));
    }

    fn lend_mut(&self, value: &mut T, borrow: &mut dyn FnMut(&mut dyn SliceMut)) {
        borrow(&mut Typed(core::slice::from_mut(value), self));
    }
}

impl<T: 'static, S: Codec<T>> Converter for TypedSchema<T, S> {
    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        self.codec.describe(shapes)
    }

    fn convert(
        &self,
        (from, reader): (&[u32], &mut Reader<'_>),
        handles: Option<&Handles<'_>>,
        (to, writer): (&mut [u32], &mut Writer<'_>),
    ) {
        let mut value = [self.build(from, reader)];
        if let Some(handles) = handles {
            self.visit(&mut value[0], &mut Visit::handles(handles));
        }
        self.store(&value, &[0], to, writer);
    }

    fn build_into(&self, words: &[u32], reader: &mut Reader<'_>, value: &mut dyn Any) {
        if let Some(value) = value.downcast_mut::<Option<T>>() {
            *value = Some(self.build(words, reader));
        }
    }
}
