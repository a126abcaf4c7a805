//! All parts of a history, kept at one frame.

mod branches;
mod checksum;
#[cfg(feature = "file")]
pub(super) mod file;
mod following;
mod recording;
mod room;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::ops::{Range, RangeBounds, RangeInclusive};

use super::allocator;
use super::column::Column;
use super::cuts::Cuts;
use super::lives::{Lives, State};
use super::names::Names;
use super::slots::{Location, Slots, WORD_TYPES};
use crate::bits::ones;
use crate::branch::Shelf;
use crate::buffer::append;
use crate::container::span_within;
use crate::error::Error;
use crate::frame_log::FrameLog;
use crate::index::{EntityId, Row, Slot};
use crate::retention::Retention;
use crate::settled::Settled;
use crate::track::Track;
use crate::values::{Cursor, ValueType};
use crate::world::id_set::IdSet;

/// The history of a world whose handles are `E`.
///
/// The lives, names, slots and columns are all at one frame, the *cursor*. The allocator matters only
/// to the simulation, and follows it only on a resume.
///
/// Invariant: the cursor is in the range, and at its end when a frame is recorded.
pub struct History<E> {
    lives: Lives,
    names: Names<E>,
    slots: Slots,
    columns: Vec<Column>,
    allocator: Track,
    /// The entities that jumped, under the frame that they jumped to.
    teleports: FrameLog<EntityId>,
    futures: Shelf<Future<E>>,
    range: Option<RangeInclusive<u64>>,
    cursor: u64,
    cuts: Cuts,
    settled_ids: Settled,
    retention: Retention,
    /// The entities that have stopped being members, until the mirror has heard of it.
    expired: Vec<EntityId>,
    /// While there is one, it gets each entity for which anything but a value may have changed.
    watch: Option<IdSet>,
}

/// What a frame has of the world's handle allocator.
pub enum AllocatorState<'a> {
    Saved(&'a [u64]),
    Unchanged,
    Unknown,
}

#[inline]
fn note(watch: &mut Option<IdSet>, id: EntityId) -> EntityId {
    if let Some(watch) = watch.as_mut().filter(|_| cfg!(feature = "file")) {
        watch.insert(id);
    }
    id
}

/// What a branch has that the parts do not set aside by themselves.
struct Future<E> {
    /// A timeline can have a frame that its controller does not know of.
    last: u64,
    /// The entities that were born in it, with their first names.
    births: Vec<(EntityId, E)>,
    /// The columns that began in it, whole.
    columns: Vec<(usize, Column)>,
}

impl<E: Copy + Eq> History<E> {
    pub fn new() -> Self {
        Self {
            lives: Lives::new(),
            names: Names::new(),
            slots: Slots::new(),
            columns: Vec::new(),
            allocator: Track::new(allocator::WIDTH),
            teleports: FrameLog::new(),
            futures: Shelf::new(),
            range: None,
            cursor: 0,
            cuts: Cuts::default(),
            settled_ids: Settled::default(),
            retention: Retention::default(),
            expired: Vec::new(),
            watch: None,
        }
    }

    pub fn configure(&mut self, retention: Retention) {
        self.retention = retention;
        self.columns.iter_mut().for_each(|column| column.values_mut().configure(retention));
        self.futures.change_all(|future, bytes| {
            future.columns.iter_mut().for_each(|(_, it)| it.values_mut().configure(retention));
            *bytes = future.bytes();
        });
        self.slots.configure(retention);
        self.allocator.configure(retention);
    }

    pub fn add_column(&mut self, ty: ValueType) {
        append(&mut self.columns, Column::new(Arc::new(ty), self.retention));
        self.slots.add_types(self.columns.len());
    }

    pub const fn retention(&self) -> Retention {
        self.retention
    }

    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        self.range.clone()
    }

    pub const fn cursor(&self) -> u64 {
        self.cursor
    }

    /// The frame after the cursor, or `None` while no frame has been numbered.
    pub fn next_frame(&self) -> Option<u64> {
        self.range.as_ref().map(|_| self.cursor + 1)
    }

    #[inline]
    pub const fn lives(&self) -> &Lives {
        &self.lives
    }

    /// For adding and releasing ids.
    #[inline]
    pub const fn lives_mut(&mut self) -> &mut Lives {
        &mut self.lives
    }

    pub const fn names(&self) -> &Names<E> {
        &self.names
    }

    #[inline]
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    #[inline]
    pub fn columns_mut(&mut self) -> &mut [Column] {
        &mut self.columns
    }

    pub fn column_of<T: 'static>(&self) -> Result<usize, Error> {
        let column = self.columns.iter().position(|column| column.ty().id == TypeId::of::<T>());
        column.ok_or(Error::NotTracked(type_name::<T>()))
    }

    /// Asks for what is known of up to [`AT_ONCE`](crate::prefetch::AT_ONCE) entities.
    pub fn prefetch(&self, ids: &[EntityId]) {
        for &id in ids {
            self.lives.prefetch(id);
            self.names.prefetch(id);
        }
        self.slots.prefetch(ids);
    }

    /// The entities that [`Self::pop_expired`] takes next, last first.
    pub fn next_expired(&self) -> &[EntityId] {
        self.expired.rchunks(crate::prefetch::AT_ONCE).next().unwrap_or_default()
    }

    /// The state of an entity at the cursor.
    #[inline]
    pub fn state(&self, id: EntityId) -> State {
        match self.lives.state(id) {
            State::Tracked if self.slot_with_types(id).is_none() => State::Absent,
            state => state,
        }
    }

    /// The slot that an entity has at the cursor.
    #[inline]
    pub fn slot(&self, id: EntityId) -> Option<Slot> {
        self.slots.slot(id)
    }

    /// One word of the bits of the types that the owner of a slot has at the cursor.
    #[inline]
    pub fn presence(&self, slot: Option<Slot>, word: usize) -> u32 {
        slot.map_or(0, |slot| self.slots.presence(slot, word))
    }

    /// The row of a slot, if its owner has the component at the cursor.
    #[inline]
    pub fn present_row(&self, slot: Option<Slot>, column: usize) -> Option<Row> {
        let has = self.presence(slot, column / WORD_TYPES) >> (column % WORD_TYPES) & 1 == 1;
        self.columns[column].row(slot.filter(|_| has)?)
    }

    /// The row of a member, whether or not it has the component at the cursor.
    pub fn last_row(&self, id: EntityId, column: usize) -> Option<Row> {
        self.columns[column].row(self.slots.last_slot(id)?)
    }

    /// Where an entity was at the cursor, if it had a tracked component.
    #[inline]
    pub fn location(&self, id: EntityId) -> Option<Location> {
        self.slot_with_types(id).map(|slot| self.slots.location(slot))
    }

    #[inline]
    fn slot_with_types(&self, id: EntityId) -> Option<Slot> {
        self.slots.slot(id).filter(|&slot| self.slots.has_presence(slot))
    }

    /// Calls `read` for each of `columns`, with the past of each of `ids` that has any in `span`.
    pub fn read<'a>(
        &'a self,
        ids: &[EntityId],
        columns: Range<usize>,
        span: RangeInclusive<u64>,
        read: &mut dyn FnMut(usize, Vec<Option<Cursor<'a>>>),
    ) {
        for word in columns.start / WORD_TYPES..columns.end.div_ceil(WORD_TYPES) {
            let stays = self.slots.stays(ids, word, span.clone());
            for column in columns.clone().filter(|column| column / WORD_TYPES == word) {
                let own =
                    stays.iter().filter(|stay| stay.presence >> (column % WORD_TYPES) & 1 == 1);
                let own: Vec<_> = own.collect();
                if !own.is_empty() {
                    read(column, self.columns[column].cursors(&own, ids.len(), span.clone()));
                }
            }
        }
    }

    /// The first and last frame of `frames`, which must be in the history.
    pub fn span(&self, frames: &impl RangeBounds<u64>) -> Result<(u64, u64), Error> {
        span_within(self.range(), frames)
    }

    fn frame_being_recorded(&self) -> (u64, u64) {
        self.range().map_or((0, 0), RangeInclusive::into_inner)
    }

    /// Moves the lives, slots and names to `frame`. The columns are then to be moved one by one.
    /// `changed` is called with each entity whose state, types or location may differ there, and
    /// `renamed` with each whose name does.
    pub fn seek_entities(
        &mut self,
        frame: u64,
        changed: &mut dyn FnMut(EntityId),
        renamed: &mut dyn FnMut(EntityId),
    ) {
        debug_assert!(self.range.as_ref().is_some_and(|range| range.contains(&frame)));
        let watch = &mut self.watch;
        self.lives.seek(frame, &mut |id| changed(note(watch, id)));
        self.slots.seek(frame, &mut |id| changed(note(watch, id)));
        self.names.seek(&self.lives, self.cursor, frame, &mut |id| renamed(note(watch, id)));
        self.cursor = frame;
    }

    /// Calls `loses` with each entity that loses a component in the frame after the cursor, and with
    /// the column and type of that.
    pub fn find_losses(&mut self, loses: &mut dyn FnMut(EntityId, usize, &ValueType)) {
        if self.cursor == self.frame_being_recorded().1 {
            return;
        }
        self.slots.find_losses(self.cursor, &mut |id, word, bits| {
            for column in ones(bits.into()).map(|bit| word * WORD_TYPES + bit) {
                loses(id, column, self.columns[column].ty());
            }
        });
    }

    /// The entities that jump from the cursor to the next frame.
    pub fn teleports(&self) -> impl Iterator<Item = EntityId> {
        self.teleports_to(self.cursor + 1)
    }

    /// The frames that an entity jumps to on its way through `first..=last`.
    pub fn teleports_of(
        &self,
        id: EntityId,
        (first, last): (u64, u64),
    ) -> impl Iterator<Item = u64> {
        self.teleports
            .between(first, last)
            .filter(move |(_, it)| **it == id)
            .map(|(frame, _)| frame)
    }

    /// See [`Names::between`].
    pub fn renames(
        &self,
        a: u64,
        b: u64,
    ) -> impl DoubleEndedIterator<Item = (u64, EntityId, [E; 2])> {
        self.names.between(&self.lives, a, b)
    }

    /// The entities that jumped to the newest frame.
    pub fn newest_teleports(&self) -> impl Iterator<Item = EntityId> {
        self.teleports_to(self.cursor)
    }

    /// Replaces `state` by that of the allocator at the cursor, and tells whether that was saved.
    pub fn read_allocator(&mut self, state: &mut Vec<u64>) -> bool {
        self.allocator.seek(self.cursor);
        allocator::read(&self.allocator, state)
    }

    /// Replaces `order` by `ids` in the order of the frame at the cursor. Tells whether that is
    /// another order.
    pub fn order(&self, ids: &[EntityId], order: &mut Vec<(Location, EntityId)>) -> bool {
        // Entities without a recorded location keep their order, behind the others.
        let behind = |position| Location { table: u32::MAX, position };
        order.clear();
        order.extend(
            ids.iter().zip(0..).map(|(&id, at)| (self.location(id).unwrap_or(behind(at)), id)),
        );
        let was_sorted = order.is_sorted();
        // As a rule the positions are those of one table, and this leaves nothing to sort.
        for index in 0..order.len() {
            while let home = order[index].0.position as usize
                && order.get(home).is_some_and(|(there, _)| there.position as usize != home)
            {
                order.swap(index, home);
            }
        }
        order.sort_unstable_by_key(|(at, _)| u64::from(at.table) << 32 | u64::from(at.position));
        !was_sorted
    }

    /// Forgets the frames after the cursor, or the only one. `living` lists the entities in the
    /// world, and `unborn` is called for those that no frame has any more.
    pub fn truncate(
        &mut self,
        keeps_cursor: bool,
        living: impl Iterator<Item = EntityId>,
        unborn: &mut dyn FnMut(EntityId),
    ) {
        self.lives.truncate(keeps_cursor, living, &mut self.expired, &mut |id| {
            unborn(note(&mut self.watch, id))
        });
        let frame = self.cursor;
        self.settled_ids.truncate_after(keeps_cursor.then_some(frame));
        if frame < self.frame_being_recorded().1 {
            self.cuts.add(frame);
        }
        self.range = self.range().filter(|_| keeps_cursor).map(|range| *range.start()..=frame);
        if keeps_cursor {
            self.columns.iter_mut().for_each(|column| column.truncate_after(frame));
            self.names.truncate_after(frame);
            self.slots.truncate_after(frame);
            self.allocator.truncate_after(frame);
            self.teleports.truncate_after(frame);
        } else {
            self.clear_frames();
        }
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.columns.iter_mut().for_each(|column| column.values_mut().discard_before(frame));
        self.lives.discard_before(frame, &mut self.expired);
        if !self.retention.is_ring() {
            self.lives.free_spare();
        }
        self.names.discard_before(frame);
        self.slots.discard_before(frame);
        self.allocator.discard_before(frame);
        self.teleports.discard_through(frame);
        self.range = self.range().map(|range| frame..=*range.end());
    }

    /// Takes an entity that has stopped being a member, and frees its slot.
    pub fn pop_expired(&mut self) -> Option<EntityId> {
        let id = self.expired.pop()?;
        self.slots.release(id, |slot| self.columns.iter_mut().for_each(|it| it.release(slot)));
        Some(id)
    }

    fn clear_frames(&mut self) {
        self.columns.iter_mut().for_each(Column::clear);
        self.names.clear();
        self.slots.clear();
        self.allocator.clear();
        self.teleports.clear();
        self.futures.clear();
        self.cuts.add_whole();
        (self.range, self.cursor) = (None, 0);
    }

    pub fn clear(&mut self) {
        self.clear_frames();
        self.lives.clear();
        self.settled_ids = Settled::default();
        self.expired.clear();
    }
}
