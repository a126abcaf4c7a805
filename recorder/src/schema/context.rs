//! What a codec is given beside a value and its words.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use crate::handles::Handles;
use crate::heap::{Heap, Owner, SkippedFields};
use crate::index::Row;
use crate::shape::layout::{self, WORD};

/// For turning words into values, or comparing the two.
pub struct Reader<'a> {
    pub(crate) heap: &'a Heap,
    pub(crate) cache: &'a mut Cache,
    /// For the rows of a track: their skipped fields, and the row of each value being read.
    /// Anywhere else, a skipped field is in the heap.
    pub(crate) skipped: Option<(&'a SkippedFields, &'a [Row])>,
    /// The position of this value among those being read.
    pub(crate) index: usize,
    pub(crate) fields: Fields,
    pub(crate) between: Option<Between<'a>>,
}

/// Which fields a load writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fields {
    All,
    /// All but those that are `resume_only`.
    Shown,
    ResumeOnly,
}

/// What a blend of the game's own needs for a moment between two frames.
pub(crate) struct Between<'a> {
    /// The targets that the [`Blender`](crate::shape::Blender) has for the values being read.
    pub targets: &'a [u32],
    pub fraction: f32,
    /// Room for the result.
    pub heap: &'a mut Heap,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) const fn new(heap: &'a Heap, cache: &'a mut Cache) -> Self {
        Self { heap, cache, skipped: None, index: 0, fields: Fields::All, between: None }
    }

    /// Whether a load may write a part that is not `resume_only`.
    #[inline]
    #[must_use]
    pub const fn may_write(&self) -> bool {
        !matches!(self.fields, Fields::ResumeOnly)
    }

    /// A reader for the elements of a list, which are neither rows nor blended.
    #[inline]
    pub(super) const fn for_elements(&mut self) -> Reader<'_> {
        Reader { fields: self.fields, ..Reader::new(self.heap, self.cache) }
    }

    /// A reader that writes every field, and does not blend.
    #[inline]
    pub(super) const fn for_whole_values(&mut self) -> Reader<'_> {
        Reader { skipped: self.skipped, index: self.index, ..Reader::new(self.heap, self.cache) }
    }
}

/// For turning values into words.
pub struct Writer<'a> {
    pub(crate) heap: &'a mut Heap,
    pub(crate) cache: &'a mut Cache,
    /// As in [`Reader`].
    pub(crate) skipped: Option<(&'a mut SkippedFields, &'a [Row])>,
    pub(crate) index: usize,
    pub(crate) purpose: Purpose,
    /// Whether the words are not an earlier state of this value. The game's own comparisons would
    /// then accept a stranger's, and are not asked.
    pub(crate) is_fresh: bool,
    /// Inside a list, the lane of the row that the list belongs to.
    pub(super) lane: Option<usize>,
    /// From a `size` attribute: the memory that the next new entry counts as.
    pub(super) size: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Record,
    /// For a [`Comparison`](crate::heap::Comparison).
    Compare,
}

impl<'a> Writer<'a> {
    #[inline]
    pub(crate) const fn new(heap: &'a mut Heap, cache: &'a mut Cache, is_fresh: bool) -> Self {
        Self {
            heap,
            cache,
            skipped: None,
            index: 0,
            purpose: Purpose::Record,
            is_fresh,
            lane: None,
            size: None,
        }
    }

    #[inline]
    pub(super) fn reader(&mut self) -> Reader<'_> {
        let skipped = self.skipped.as_ref().map(|(fields, rows)| (&**fields, *rows));
        Reader { skipped, index: self.index, ..Reader::new(self.heap, self.cache) }
    }

    #[inline]
    pub(super) const fn owner(&self, at: usize) -> Owner {
        match self.lane {
            Some(lane) => Owner::new(lane, true),
            None => Owner::new(at / WORD, false),
        }
    }

    /// Makes the enum of `bits` bits at `at` the variant `tag` of `variants`. Returns what to give
    /// to [`Self::leave_variant`] once its fields are stored.
    #[inline]
    pub fn enter_variant(
        &mut self,
        (words, at): (&mut [u32], usize),
        bits: usize,
        (tag, tag_bits): (u32, usize),
    ) -> bool {
        let was_fresh = self.is_fresh;
        if layout::read(words, at, tag_bits) != tag {
            layout::clear(words, at, bits);
            layout::write(words, at, tag_bits, tag);
            self.is_fresh = true;
        }
        was_fresh
    }

    /// See [`Self::enter_variant`].
    #[inline]
    pub const fn leave_variant(&mut self, was_fresh: bool) {
        self.is_fresh = was_fresh;
    }

    /// Replaces the list at `at` by a new one. `fill` gets its words, which start as the first
    /// `kept` bits of the old list.
    pub(super) fn replace_list(
        &mut self,
        (words, at): (&mut [u32], usize),
        NewList { len, bits, kept }: NewList,
        fill: &mut dyn FnMut(&mut [u32], &mut Writer<'_>),
    ) {
        let (old, size) = (core::mem::take(&mut words[at / WORD]), self.size.take());
        if len == 0 {
            return;
        }
        let is_same_len = self.heap.list(old).len == len;
        let (word, mut list) =
            self.heap.start_list(self.owner(at), layout::words(bits), old, layout::words(kept));
        if kept % WORD != 0 {
            list.words[kept / WORD] &= (1 << (kept % WORD)) - 1;
        }
        // An element may now be where another was.
        let is_fresh = self.is_fresh || self.purpose == Purpose::Record || !is_same_len;
        let lane = self.lane.or(Some(at / WORD));
        let mut elements =
            Writer { purpose: self.purpose, lane, ..Writer::new(self.heap, self.cache, is_fresh) };
        fill(&mut list.words, &mut elements);
        list.len = len;
        self.heap.finish_list(word, list, size.unwrap_or(0));
        words[at / WORD] = word;
    }
}

/// The sizes that [`Writer::replace_list`] needs.
#[derive(Clone, Copy)]
pub(super) struct NewList {
    pub len: usize,
    pub bits: usize,
    pub kept: usize,
}

/// A walk through a live value.
pub struct Visit<'a> {
    pub(super) hook: Option<Hook>,
    pub(super) handles: Option<&'a Handles<'a>>,
    /// Whether some of the game's code has had a part of the value, and so may have changed it.
    pub(super) has_edited: bool,
    /// If it is being measured, the heap memory found so far.
    pub(crate) bytes: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hook {
    Pause,
    Resume,
}

impl<'a> Visit<'a> {
    pub(crate) const fn hooks(hook: Hook) -> Self {
        Self { hook: Some(hook), handles: None, has_edited: false, bytes: None }
    }

    pub(crate) const fn handles(handles: &'a Handles<'a>) -> Self {
        Self { hook: None, handles: Some(handles), has_edited: false, bytes: None }
    }

    pub(crate) const fn measure() -> Self {
        Self { hook: None, handles: None, has_edited: false, bytes: Some(0) }
    }

    pub(super) fn count(&mut self, bytes: usize) {
        self.bytes = self.bytes.map(|found| found + bytes);
    }
}

/// Values that are only kept for their memory, one of each type.
#[derive(Default)]
pub(crate) struct Cache(Vec<Box<dyn Any + Send + Sync>>);

impl Cache {
    pub(super) fn take<T: 'static>(&mut self) -> Option<Box<T>> {
        let position = self.0.iter().position(|value| value.is::<T>())?;
        self.0.swap_remove(position).downcast().ok()
    }

    pub(super) fn put(&mut self, value: Box<dyn Any + Send + Sync>) {
        self.0.push(value);
    }
}
