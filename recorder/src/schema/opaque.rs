//! Values that the library cannot see into, which are cloned whole when they change.

use alloc::format;
use alloc::string::String;
use core::any::{Any, TypeId};
use core::fmt::Debug;

use super::codec::Codec;
use super::context::{Purpose, Reader, Visit, Writer};
use super::recordable::Schema;
use crate::heap::UNCOMPARED;
use crate::index::ShapeId;
use crate::items::new_items;
use crate::shape::layout::WORD;
use crate::shape::{self, Kind, Shapes};

/// Stores a clone whenever `PartialEq` says that the value has changed.
#[must_use]
pub fn opaque<T: Clone + PartialEq + Send + Sync + 'static>() -> impl Schema<T> {
    Opaque::new(T::eq, Sameness::Equality, None)
}

/// Stores a clone whenever `same(last_stored, value)` is false. For a type without `PartialEq`.
pub fn opaque_by<T: Clone + Send + Sync + 'static>(
    same: impl Fn(&T, &T) -> bool + Send + Sync + 'static,
) -> impl Schema<T> {
    Opaque::new(same, Sameness::Custom, None)
}

/// Stores a clone in every frame, and writes it in every restore. For a type that is only `Clone`.
///
/// The determinism check cannot compare such a value, and says so.
#[must_use]
pub fn always<T: Clone + Send + Sync + 'static>() -> impl Schema<T> {
    Opaque::new(|_: &T, _: &T| false, Sameness::OnlyInChecks, None)
}

pub(super) type Print = Option<fn(&dyn Any) -> Option<String>>;

pub(super) fn print<T: Debug + 'static>() -> Print {
    Some(|value| Some(format!("{:?}", value.downcast_ref::<T>()?)))
}

/// What an [`Opaque`]'s comparison is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sameness {
    Equality,
    /// Equality of text.
    Text,
    /// The game's idea of no change, which may say nothing of two unrelated values.
    Custom,
    /// For the determinism check alone. To all else, the value changes in every frame.
    OnlyInChecks,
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

pub(super) fn describe<T: Send + Sync + 'static>(is_text: bool, print: Print) -> shape::Opaque {
    shape::Opaque { id: TypeId::of::<T>(), is_text, new_items: new_items::<T>, print }
}

#[inline]
pub(super) fn stored<'a, T: 'static>(words: &[u32], at: usize, reader: &Reader<'a>) -> &'a T {
    reader.heap.value(words[at / WORD]).expect("an entry is kept while a frame names it")
}

impl<T, F> Codec<T> for Opaque<F>
where
    T: Clone + Send + Sync + 'static,
    F: Fn(&T, &T) -> bool + Send + Sync + 'static,
{
    const BITS: usize = WORD;
    const USES_HEAP: bool = true;

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        shapes.add(WORD, Kind::Opaque(describe::<T>(self.sameness == Sameness::Text, self.print)))
    }

    #[inline]
    fn differs(&self, value: &T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
        let stored = reader.heap.value(words[at / WORD]);
        let stored = stored.filter(|_| self.sameness != Sameness::OnlyInChecks);
        stored.is_none_or(|stored| !(self.same)(stored, value)).into()
    }

    fn store(&self, value: &T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        let is_compared = match self.sameness {
            Sameness::Equality | Sameness::Text => true,
            Sameness::Custom => !writer.is_fresh,
            Sameness::OnlyInChecks => writer.purpose == Purpose::Compare,
        };
        if let Some(stored) = writer.heap.value(words[at / WORD]).filter(|_| is_compared) {
            if (self.same)(stored, value) {
                return;
            }
            // A value that differs from itself, as an opaque NaN does, says nothing of the game.
            let is_unequal = |value| !(self.same)(value, value);
            if writer.purpose == Purpose::Compare && is_unequal(stored) && is_unequal(value) {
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
        let changes = reader.may_write() && self.differs(value, words, at, reader) != 0;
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
