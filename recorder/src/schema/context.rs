//! What a codec is given beside a value and its words.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use hashbrown::HashSet;

use crate::buffer::Buffer;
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
    /// Whether the game's own comparisons are not to be asked, as the words may be a stranger's.
    pub(super) is_exact: bool,
    pub(super) purpose: Purpose,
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
        Self {
            heap,
            cache,
            skipped: None,
            index: 0,
            fields: Fields::All,
            between: None,
            is_exact: false,
            purpose: Purpose::Record,
        }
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
        Reader {
            fields: self.fields,
            is_exact: self.is_exact,
            purpose: self.purpose,
            ..Reader::new(self.heap, self.cache)
        }
    }

    #[inline]
    pub(super) const fn for_exact_elements(&mut self) -> Reader<'_> {
        Reader { is_exact: true, ..self.for_elements() }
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
    /// Whether the heap is that of a history, and the words are its newest.
    pub(crate) may_edit: bool,
    /// Whether the type may have parts that an exact comparison takes for changed when they are not.
    pub(crate) is_inexact: bool,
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
            may_edit: false,
            is_inexact: true,
            lane: None,
            size: None,
        }
    }

    #[inline]
    pub(super) fn reader(&mut self) -> Reader<'_> {
        let skipped = self.skipped.as_ref().map(|(fields, rows)| (&**fields, *rows));
        Reader { skipped, index: self.index, ..Reader::new(self.heap, self.cache) }
    }

    /// A reader that tells whether storing a value would change anything.
    #[inline]
    pub(super) fn reader_for_change(&mut self) -> Reader<'_> {
        let is_exact = self.is_fresh;
        Reader { is_exact, ..self.reader() }
    }

    /// Whether storing a large list finds out by itself if that has changed.
    #[inline]
    pub(super) const fn finds_changes(&self) -> bool {
        self.may_edit && (self.is_fresh || !self.is_inexact)
    }

    /// A writer for the elements of the list at `at`.
    pub(super) fn for_elements(&mut self, at: usize, is_fresh: bool) -> Writer<'_> {
        let Self { purpose, may_edit, is_inexact, .. } = *self;
        let lane = self.lane.or(Some(at / WORD));
        Writer {
            purpose,
            may_edit,
            is_inexact,
            lane,
            ..Writer::new(self.heap, self.cache, is_fresh)
        }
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
}

/// A walk through a live value.
pub struct Visit<'a> {
    pub(super) hook: Option<Hook>,
    pub(super) handles: Option<&'a Handles<'a>>,
    /// Whether some of the game's code has had a part of the value, and so may have changed it.
    pub(super) has_edited: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hook {
    Pause,
    Resume,
}

impl<'a> Visit<'a> {
    pub(crate) const fn hooks(hook: Hook) -> Self {
        Self { hook: Some(hook), handles: None, has_edited: false }
    }

    pub(crate) const fn handles(handles: &'a Handles<'a>) -> Self {
        Self { hook: None, handles: Some(handles), has_edited: false }
    }
}

/// Values that are only kept for their memory, one of each type.
#[derive(Default)]
pub(crate) struct Cache {
    values: Vec<Box<dyn Any + Send + Sync>>,
    /// Whether a comparison has met a hash table in another order than it was stored in.
    pub has_seen_disorder: bool,
    /// One for each level of maps within maps.
    pub(super) map_rooms: Vec<MapRoom>,
    /// The memory of that of `values` in which the contents of two `Arc`s are compared.
    pub(super) scratch_bytes: usize,
}

/// Room to store or load a map.
#[derive(Default)]
pub(super) struct MapRoom {
    /// Empty between uses. A load lists positions in it. It has the size of a pair of references, and so lends its
    /// memory to a store's list of those, whose lifetime is too short for it to be kept.
    pub entries: Vec<[usize; 2]>,
    /// An address tells the keys of a map apart, with no bound on their type.
    pub addresses: HashSet<usize>,
    pub is_kept: Vec<bool>,
}

impl Cache {
    /// The memory that grows with the values that it has served.
    pub fn bytes(&self) -> usize {
        let bytes =
            |it: &MapRoom| it.entries.bytes() + it.addresses.allocation_size() + it.is_kept.bytes();
        self.map_rooms.iter().map(bytes).sum::<usize>() + self.scratch_bytes
    }

    /// For a load, which needs one at a time, whatever the level of its map. Returns the level to put it back at.
    pub(super) fn take_largest_map_room(&mut self) -> (usize, MapRoom) {
        let rooms = &mut self.map_rooms;
        if rooms.is_empty() {
            rooms.push(MapRoom::default());
        }
        let level = (0..rooms.len()).max_by_key(|&it| rooms[it].entries.capacity()).unwrap_or(0);
        (level, core::mem::take(&mut rooms[level]))
    }

    pub(super) fn take<T: 'static>(&mut self) -> Option<Box<T>> {
        let position = self.values.iter().position(|value| value.is::<T>())?;
        self.values.swap_remove(position).downcast().ok()
    }

    pub(super) fn put(&mut self, value: Box<dyn Any + Send + Sync>) {
        self.values.push(value);
    }
}
