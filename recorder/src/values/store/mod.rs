//! The rows of one type, and how the game's values get into them.

#[cfg(feature = "file")]
mod file;
mod following;
pub(super) mod playback;

use alloc::string::String;
use alloc::sync::Arc;
use core::ops::Range;

use super::value_type::ValueType;
use crate::bit_set::{BitSet, Listed};
use crate::bits::{MASK_LEN, ones};
use crate::branch::BranchEdit;
use crate::buffer::Room;
use crate::checksum::Checksum;
use crate::heap::{Heap, SkippedFields};
use crate::index::{Place, Row};
use crate::memory::{Footprint, PartMemory};
use crate::prefetch::Span;
use crate::retention::Retention;
use crate::schema::{Cache, Reader, Scratch, Slice, Writer};
use crate::shape::{Blender, FieldShares};
use crate::track::Track;

/// The memory of the game's values, the position of one in that, and the place of its row.
type Start = (Span, usize, Place);

/// Invariant: every reference in a row names an entry that the heap keeps for that frame. A row
/// that holds no value has no references, and may have the numbers of its last one.
pub(crate) struct Values {
    ty: Arc<ValueType>,
    track: Track,
    heap: Heap,
    skipped: SkippedFields,
    cache: Cache,
    scratch: Scratch,
    blender: Blender,
    /// Room for the result of a blend of the game's own.
    blend_heap: Heap,
    /// Whether many of the values last written had to change.
    is_busy: bool,
    /// The rows that may differ from the game's values, for those who do not look at all.
    stale: BitSet<Place>,
    /// Whether a seek adds to those.
    watches_seeks: bool,
}

impl Values {
    pub fn new(ty: Arc<ValueType>) -> Self {
        let (mut scratch, mut heap) = (Scratch::default(), Heap::new());
        // Playback needs these, and must not allocate.
        if ty.has_kept {
            scratch.hold(&ty.shapes, ty.root);
        }
        if ty.blends {
            heap.fit(&ty.shapes, ty.root, Room::For(1));
        }
        Self {
            track: if ty.blends { Track::blending(ty.width) } else { Track::new(ty.width) },
            heap: Heap::new(),
            skipped: SkippedFields::new(),
            cache: Cache::default(),
            scratch,
            blender: Blender::default(),
            blend_heap: heap,
            is_busy: false,
            stale: BitSet::new(),
            watches_seeks: false,
            ty,
        }
    }

    #[inline]
    pub const fn ty(&self) -> &Arc<ValueType> {
        &self.ty
    }

    pub const fn track(&self) -> &Track {
        &self.track
    }

    pub fn configure(&mut self, retention: Retention) {
        self.track.configure(retention);
        self.heap.configure(retention);
    }

    /// Makes sure that there are `rows` rows.
    #[inline]
    pub fn grow(&mut self, rows: usize) {
        if rows * self.ty.width > self.track.matrix().words().len() {
            self.track.grow(rows);
            self.fit_for_playback();
        }
    }

    fn fit_for_playback(&mut self) {
        self.stale.hold(self.track.row_capacity());
        if self.ty.blends {
            self.blender.grow(&self.ty.shapes, self.ty.root, self.track.row_capacity());
        }
    }

    /// Moves `row` to `place`, and marks it as stale.
    #[inline]
    pub fn place(&mut self, row: Row, place: Place) {
        let from = self.track.place(row, place);
        // The row that was there has gone to where this one was.
        if !self.stale.insert(place) {
            self.stale.insert(from);
        }
    }

    /// Exchanges the `len` rows from `a` on with those from `b` on. None is stale.
    pub fn swap_places(&mut self, a: Place, b: Place, len: usize) {
        debug_assert!(self.stale(a, len) | self.stale(b, len) == 0);
        for (a, b) in (a.0..).zip(b.0..).take(len) {
            self.track.place(self.track.matrix().row_at(Place(a)), Place(b));
        }
    }

    #[inline]
    pub fn mark_stale(&mut self, place: Place) {
        self.stale.insert(place);
    }

    pub fn mark_row_stale(&mut self, row: Row) {
        self.stale.insert(self.place_of(row));
    }

    pub fn is_row_stale(&self, row: Row) -> bool {
        self.stale(self.place_of(row), 1) != 0
    }

    /// The mask of those of the `len` rows from `place` on that are stale.
    #[inline]
    fn stale(&self, place: Place, len: usize) -> u64 {
        self.stale.mask(place, len)
    }

    /// Like [`Self::stale`], and asks for the memory of the stale rows some way ahead.
    #[inline]
    pub fn stale_asking_ahead(&self, start: Start, len: usize) -> u64 {
        const AHEAD: usize = 16 * MASK_LEN;
        let ahead = self.stale(Place::new(start.2.index() + AHEAD), MASK_LEN);
        self.ask(start, ones(ahead).map(|offset| AHEAD + offset));
        self.stale(start.2, len)
    }

    /// Lists the next stale rows, as [`BitSet::list`] does, and asks for their memory.
    #[inline]
    pub fn next_stale<'a>(
        &self,
        start: Start,
        offsets: &mut Range<usize>,
        room: &'a mut Listed,
    ) -> &'a [u32] {
        let stale = self.stale.list(start.2, offsets, room);
        self.ask(start, stale.iter().map(|&offset| offset as usize));
        stale
    }

    #[inline]
    fn ask(&self, (values, first, place): Start, offsets: impl Iterator<Item = usize>) {
        let rows = self.track.matrix().span();
        for offset in offsets {
            values.ask_one(first + offset);
            rows.ask_one(place.index() + offset);
        }
    }

    /// Notes that the game's values are those of the rows, or of a blend of them.
    pub fn clear_stale(&mut self, is_blended: bool) {
        self.stale.clear();
        if is_blended {
            self.mark_moving();
        }
    }

    fn mark_moving(&mut self) {
        if self.watches_seeks {
            self.track.moving_places().for_each(|place| _ = self.stale.insert(place));
        }
    }

    pub const fn watch_seeks(&mut self, watches: bool) {
        self.watches_seeks = watches;
    }

    /// The path to a field in which the first of `values` is known to differ from `row`.
    pub fn changed_field(&self, values: &dyn Slice, row: Row) -> Option<String> {
        let (rows, mut cache) = ([row], Cache::default());
        let row = (self.track.row(row), &mut self.reader(&rows, &mut cache));
        Some(self.ty.compare(row, None, values, &mut Scratch::default()).0?.path)
    }

    #[inline]
    pub fn place_of(&self, row: Row) -> Place {
        self.track.matrix().place_of(row)
    }

    pub fn begin(&mut self, frame: u64) {
        self.track.begin();
        self.heap.begin(self.track.newest(), frame);
    }

    pub fn commit(&mut self, frame: u64) {
        self.track.commit(frame);
    }

    /// The mask of the `len` values from `first` on that differ from the rows from `place` on.
    #[inline]
    pub fn differing(&mut self, values: &dyn Slice, first: usize, place: Place, len: usize) -> u64 {
        let rows = self.rows_from(place, len);
        let mut reader = Reader::new(&self.heap, &mut self.cache);
        reader.skipped = rows.as_ref().map(|rows| (&self.skipped, &rows[..]));
        values.differing(first, self.track.matrix().rows(place, len), &mut reader)
    }

    /// Whether the first of `values` differs from `row`.
    pub fn differs(&self, values: &dyn Slice, row: Row) -> bool {
        values.differing(0, self.track.row(row), &mut self.reader(&[row], &mut Cache::default()))
            != 0
    }

    /// Stores the values at up to 64 `positions` in the rows at `places`, and returns how many of
    /// those changed. A fresh row held no value.
    pub fn store(
        &mut self,
        values: &dyn Slice,
        (positions, places): (&[u32], &[u32]),
        is_fresh: bool,
    ) -> usize {
        let most = self.track.rows_per_change();
        if places.len() > most {
            let parts = positions.chunks(most).zip(places.chunks(most));
            return parts.map(|part| self.store(values, part, is_fresh)).sum();
        }
        self.store_with(places, is_fresh, |new, writer| values.store(positions, new, writer))
    }

    /// Like [`Self::store`], for no more rows than one change takes, which `store` stores.
    #[inline]
    fn store_with(
        &mut self,
        places: &[u32],
        is_fresh: bool,
        store: impl FnOnce(&mut [u32], &mut Writer<'_>),
    ) -> usize {
        let rows = self.rows_at(places.iter().copied().map(Place));
        let Self { ty, heap, .. } = self;
        self.track.change(places, !ty.fills_its_row, |new, matrix| {
            let mut writer = Writer::new(heap, &mut self.cache, is_fresh);
            (writer.may_edit, writer.is_inexact) = (true, !ty.is_all_known);
            writer.skipped = rows.as_ref().map(|rows| (&mut self.skipped, &rows[..]));
            store(new, &mut writer);
            if ty.has_references {
                let rows = places
                    .iter()
                    .map(|&place| matrix.at(Place(place)))
                    .zip(new.chunks_exact(ty.width));
                for (old, new) in rows.filter(|(old, new)| old != new) {
                    heap.replace_row(&ty.shapes, ty.root, old, Some(new));
                }
            }
        })
    }

    /// Records the first of `values` in `row`, and tells whether it had changed.
    pub fn record_one(&mut self, values: &dyn Slice, row: Row, is_fresh: bool) -> bool {
        let place = self.place_of(row);
        // Storing a list compares it, and a large one is not worth comparing twice.
        if self.heap.has_edits() && !self.ty.is_inexact {
            return self.store(values, (&[0], &[place.0]), is_fresh) > 0 || is_fresh;
        }
        let differs = is_fresh || self.differing(values, 0, place, 1) != 0;
        if (differs || self.ty.has_kept) && self.ty.width > 0 {
            self.store(values, (&[0], &[place.0]), is_fresh);
        }
        differs
    }

    /// Notes that `row` holds no value in the frame being recorded.
    pub fn release(&mut self, row: Row) {
        let (place, Self { ty, heap, track, .. }) = (self.place_of(row), self);
        if ty.has_references {
            track.change(&[place.0], true, |new, matrix| {
                heap.replace_row(&ty.shapes, ty.root, matrix.at(place), None);
                ty.shapes.references(ty.root, (matrix.at(place), 0), &mut |lane, reference| {
                    new[lane..][..reference.words()].fill(0)
                });
            });
        }
    }

    /// Keeps the skipped fields of the first of `values`, and records nothing.
    pub fn keep_skipped(&mut self, values: &dyn Slice, row: Row) {
        let (rows, (words, mut writer)) = ([row], self.scratch.start(self.ty.width));
        writer.skipped = Some((&mut self.skipped, &rows));
        values.store(&[0], words, &mut writer);
        self.scratch.finish();
    }

    /// Adds a row to `sum`.
    #[inline]
    pub fn checksum(&self, sum: Checksum, row: Row) -> Checksum {
        let (ty, words) = (&self.ty, self.track.row(row));
        if ty.has_references || ty.has_handle_visitor {
            return self.heap.checksum(sum, (&ty.shapes, ty.root), (words, 0));
        }
        words.iter().fold(sum, |sum, &word| sum.and(word.into()))
    }

    /// Drops what is kept for a row that no frame has a value in.
    pub fn forget(&mut self, row: Row) {
        self.skipped.forget(row);
    }

    /// A reader for the words that `rows[0]` has in any frame.
    pub fn reader<'a>(&'a self, rows: &'a [Row; 1], cache: &'a mut Cache) -> Reader<'a> {
        let mut reader = Reader::new(&self.heap, cache);
        reader.skipped = Some((&self.skipped, rows));
        reader
    }

    #[inline]
    fn rows_from(&self, place: Place, len: usize) -> Option<[Row; MASK_LEN]> {
        self.rows_at((place.index()..place.index() + len).map(Place::new))
    }

    /// The rows at some places, if the type has skipped fields, which are found by row.
    #[inline]
    fn rows_at(&self, places: impl Iterator<Item = Place>) -> Option<[Row; MASK_LEN]> {
        self.ty.has_kept.then(|| {
            let mut rows = [Row(0); MASK_LEN];
            rows.iter_mut().zip(places).for_each(|(row, it)| *row = self.track.matrix().row_at(it));
            rows
        })
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.track.truncate_after(frame);
        self.heap.truncate_after(Some(frame));
    }

    /// See [`Track::shorten`]. All rows are stale afterwards.
    pub fn shorten(&mut self, rows: usize) {
        (0..rows).for_each(|index| self.place(Row::new(index), Place::new(index)));
        self.track.shorten(rows);
        self.skipped.shorten(rows);
        self.stale.shorten(rows);
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        self.track.branch(edit);
        self.heap.branch(edit);
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.track.discard_before(frame);
        self.heap.discard_before(frame);
    }

    /// Gives the rows room, also to change places if they `move_about`.
    pub fn fit(&mut self, room: Room, move_about: bool) {
        self.track.fit(room);
        if move_about {
            self.track.fit_places();
        }
        self.fit_for_playback();
        self.skipped.fit(room);
    }

    /// Gives the heap room, where [`Room::For`] counts values.
    pub fn fit_heap(&mut self, room: Room) {
        self.heap.fit(&self.ty.shapes, self.ty.root, room);
        if matches!(room, Room::Least) && self.ty.has_references {
            // Each has room for the largest value that it has ever served.
            (self.cache, self.scratch, self.blend_heap) =
                (Cache::default(), Scratch::default(), Heap::new());
        }
    }

    /// See [`Slack`](crate::slack::Slack).
    pub fn prepare_rollback(&mut self, frames: u64) {
        self.fit_heap(Room::Slack);
        self.track.delay_packing(frames);
    }

    /// Makes room for `frames` frames of `rows` rows, of which `changing` change in each.
    pub fn reserve(&mut self, frames: usize, rows: usize, changing: usize) {
        self.fit(Room::For(rows), rows > 1);
        self.track.reserve(frames, changing);
        self.fit_heap(Room::For(rows + (frames + 1) * changing));
    }

    /// An upper bound on what [`Self::reserve`] allocates.
    pub fn reserved_bytes(&self, frames: usize, rows: usize, changing: usize) -> f64 {
        let values = rows as f64 + (frames as f64 + 1.0) * changing as f64;
        Track::reserved_bytes(self.ty.width, frames, rows, changing)
            + values * Heap::bytes_per_row(&self.ty.shapes, self.ty.root) as f64
    }

    pub fn clear(&mut self) {
        self.track.clear();
        self.heap.clear();
        self.skipped.shorten(0);
        self.stale.clear();
    }

    /// See [`Track::footprint`].
    pub fn footprint(&self, newest: usize, older: usize) -> Footprint {
        Footprint::fixed(self.ty.bytes + self.stale.bytes() + self.blender.bytes())
            + Footprint::spare(self.cache.bytes() + self.blend_heap.footprint().total())
            + self.track.footprint(newest, older)
            + self.heap.footprint()
            + self.skipped.footprint()
            + self.scratch.footprint()
    }

    /// This type's part of a report, which is `bytes` in all.
    pub fn report(&self, bytes: usize) -> PartMemory {
        let mut shares = FieldShares::new(&self.ty.shapes, self.ty.root);
        for (lane, bytes) in self.track.lane_bytes().into_iter().enumerate() {
            shares.charge(lane, bytes, false);
        }
        self.heap.weigh(self.cache.bytes(), &mut |lane, bytes| shares.charge(lane, bytes, true));
        self.skipped.weights().for_each(|(lane, bytes)| shares.charge(lane, bytes, true));
        PartMemory { name: self.ty.name, bytes, fields: shares.into_fields() }
    }
}
