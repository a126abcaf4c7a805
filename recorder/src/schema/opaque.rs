//! Values that the library cannot see into, which are cloned whole when they change.

use alloc::format;
use alloc::string::String;
use core::any::{Any, TypeId};
use core::fmt::Debug;

use super::codec::Codec;
use super::context::{Cache, Purpose, Reader, Visit, Writer};
use crate::heap::UNCOMPARED;
use crate::index::ShapeId;
use crate::items::new_items;
use crate::shape::layout::WORD;
use crate::shape::{self, Kind, Shapes};

pub type Print = Option<fn(&dyn Any) -> Option<String>>;

pub(super) fn print<T: Debug + 'static>() -> Print {
    Some(|value| Some(format!("{:?}", value.downcast_ref::<T>()?)))
}

/// What an [`Opaque`]'s comparison is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sameness {
    Equality,
    /// Equality, of a value that hides no memory from the library.
    Measured,
    /// The game's idea of no change, which may say nothing of two unrelated values.
    Custom,
    /// For the determinism check alone. To all else, the value changes in every frame.
    OnlyInChecks,
}

/// Tells whether two values are the same.
pub(super) trait Same<T>: Send + Sync + 'static {
    fn same(&self, a: &T, b: &T, purpose: Purpose, cache: &mut Cache) -> bool;
}

impl<T, F: Fn(&T, &T) -> bool + Send + Sync + 'static> Same<T> for F {
    #[inline]
    fn same(&self, a: &T, b: &T, _: Purpose, _: &mut Cache) -> bool {
        self(a, b)
    }
}

pub(super) struct Opaque<F> {
    same: F,
    sameness: Sameness,
    print: Print,
}

impl<F> Opaque<F> {
    #[inline]
    pub const fn new(same: F, sameness: Sameness, print: Print) -> Self {
        Self { same, sameness, print }
    }
}

pub(super) fn describe<T: Send + Sync + 'static>(is_measured: bool, print: Print) -> shape::Opaque {
    shape::Opaque {
        id: TypeId::of::<T>(),
        #[cfg(feature = "file")]
        name: core::any::type_name::<T>(),
        is_measured,
        new_items: new_items::<T>,
        print,
    }
}

#[inline]
pub(super) fn stored<'a, T: 'static>(words: &[u32], at: usize, reader: &Reader<'a>) -> &'a T {
    reader.heap.value(words[at / WORD]).expect("an entry is kept while a frame names it")
}

impl<T: Clone + Send + Sync + 'static, F: Same<T>> Codec<T> for Opaque<F> {
    const BITS: usize = WORD;
    const USES_HEAP: bool = true;

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        shapes
            .add(WORD, Kind::Opaque(describe::<T>(self.sameness == Sameness::Measured, self.print)))
    }

    #[inline]
    fn differs(&self, value: &T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
        let stored = reader.heap.value(words[at / WORD]);
        let is_compared = match self.sameness {
            Sameness::Equality | Sameness::Measured => true,
            Sameness::Custom => !reader.is_exact || reader.purpose == Purpose::Compare,
            Sameness::OnlyInChecks => reader.purpose == Purpose::Compare,
        };
        let stored = stored.filter(|_| is_compared);
        stored.is_none_or(|it| !self.same.same(it, value, reader.purpose, reader.cache)).into()
    }

    fn store(&self, value: &T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        let is_compared = match self.sameness {
            Sameness::Equality | Sameness::Measured => true,
            Sameness::Custom => !writer.is_fresh,
            Sameness::OnlyInChecks => writer.purpose == Purpose::Compare,
        };
        if let Some(stored) = writer.heap.value(words[at / WORD]).filter(|_| is_compared) {
            let mut same = |a, b| self.same.same(a, b, writer.purpose, writer.cache);
            if same(stored, value) {
                return;
            }
            // A value that differs from itself, as an opaque NaN does, says nothing of the game.
            if writer.purpose == Purpose::Compare && !same(stored, stored) && !same(value, value) {
                words[at / WORD] = UNCOMPARED;
                return;
            }
        }
        let bytes = writer.size.take().unwrap_or(0);
        words[at / WORD] =
            writer.heap.add_value(writer.owner(at), (value.clone(), bytes), new_items::<T>);
    }

    #[inline]
    fn load(&self, value: &mut T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
        let changes = reader.may_write()
            && self.differs(value, words, at, &mut reader.for_whole_values()) != 0;
        if changes {
            value.clone_from(stored(words, at, reader));
        }
        changes
    }

    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> T {
        stored::<T>(words, at, reader).clone()
    }

    /// It may itself be an entity handle.
    fn visit(&self, value: &mut T, visit: &mut Visit<'_>) {
        if let Some(handles) = visit.handles.filter(|it| it.maps_type(TypeId::of::<T>())) {
            handles.visit(value);
            visit.has_edited = true;
        }
    }

    #[inline]
    fn inspect<R>(
        &self,
        words: &[u32],
        at: usize,
        reader: &mut Reader<'_>,
        look: impl FnOnce(&T, &mut Reader<'_>) -> R,
    ) -> R {
        look(stored(words, at, reader), reader)
    }
}
