//! Fields that are not recorded.

use core::any::TypeId;

use super::codec::Codec;
use super::context::{Reader, Writer};
use super::opaque::{describe, stored};
use super::shared::Equality;
use crate::heap::{Heap, Site};
use crate::index::ShapeId;
use crate::items::new_items;
use crate::shape::layout::WORD;
use crate::shape::{Kind, Shapes};

/// Made by the function when its owner has to be built.
pub struct Made<F>(pub F);

/// Has its last value when its owner has to be built.
pub(super) struct Kept<T> {
    /// See [`Site::field`].
    pub field: usize,
    pub equality: Equality<T>,
}

impl<T, F: Fn() -> T + Send + Sync + 'static> Codec<T> for Made<F> {
    const BITS: usize = 0;

    #[inline]
    fn differs(&self, _: &T, _: &[u32], _: usize, _: &mut Reader<'_>) -> u32 {
        0
    }

    #[inline]
    fn load(&self, _: &mut T, _: &[u32], _: usize, _: &mut Reader<'_>) -> bool {
        false
    }

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        shapes.add(0, Kind::Skipped(None))
    }

    #[inline]
    fn store(&self, _: &T, _: &mut [u32], _: usize, _: &mut Writer<'_>) {}

    #[inline]
    fn build(&self, _: &[u32], _: usize, _: &mut Reader<'_>) -> T {
        self.0()
    }
}

impl<T: 'static> Kept<T> {
    fn site(&self, at: usize) -> Site {
        Site { lane: at / WORD, field: self.field, id: TypeId::of::<T>() }
    }

    fn is_stored(&self, value: &T, word: u32, heap: &Heap) -> bool {
        self.equality.zip(heap.value(word)).is_some_and(|(is_same, stored)| is_same(stored, value))
    }
}

impl<T: Clone + Send + Sync + 'static> Codec<T> for Kept<T> {
    const BITS: usize = WORD;
    const USES_HEAP: bool = true;

    /// A change of it is no reason to store a list. But a list that is stored has to have its value.
    #[inline]
    fn differs(&self, value: &T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
        (reader.is_exact && !self.is_stored(value, words[at / WORD], reader.heap)).into()
    }

    #[inline]
    fn load(&self, _: &mut T, _: &[u32], _: usize, _: &mut Reader<'_>) -> bool {
        false
    }

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        shapes.add(WORD, Kind::Skipped(Some(describe::<T>(false, None))))
    }

    fn store(&self, value: &T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        let Some((fields, rows)) = &mut writer.skipped else {
            let owner = writer.owner(at);
            if !self.is_stored(value, words[at / WORD], writer.heap) {
                words[at / WORD] = writer.heap.add_value(owner, (value.clone(), 0), new_items::<T>);
            }
            return;
        };
        let items = fields.items(self.site(at), new_items::<T>);
        match items.entry::<T>(rows[writer.index].index()) {
            Some(last) => last.clone_from(value),
            none => *none = Some(value.clone()),
        }
    }

    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> T {
        let Some((fields, rows)) = reader.skipped else {
            return stored::<T>(words, at, reader).clone();
        };
        let last = fields.get::<T>(self.site(at), rows[reader.index]);
        last.expect("a skipped field is kept from when it is stored until its row is freed").clone()
    }
}
