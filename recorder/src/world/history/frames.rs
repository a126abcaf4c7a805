//! All parts of a history, kept at one frame.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::ops::{Bound, RangeBounds, RangeInclusive};

use super::allocator;
use super::column::Column;
use super::lives::{Lives, State};
use super::locations::{self, Location};
use super::names::Names;
use crate::buffer::{Buffer, Room, append};
use crate::container::inclusive;
use crate::error::Error;
use crate::frame_log::FrameLog;
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::retention::Retention;
use crate::track::Track;
use crate::values::ValueType;

/// The history of a world whose handles are `E`.
///
/// The lives, names and columns are all at one frame, the *cursor*. Locations and the allocator
/// matter only to the simulation, and follow it only on a resume.
///
/// Invariant: the cursor is in the range, and at its end when a frame is recorded.
pub struct History<E> {
    lives: Lives,
    names: Names<E>,
    columns: Vec<Column>,
    locations: Track,
    allocator: Track,
    /// The entities that jumped, under the frame that they jumped to.
    teleports: FrameLog<EntityId>,
    range: Option<RangeInclusive<u64>>,
    cursor: u64,
    retention: Retention,
    /// The entities that have stopped being members, until the mirror has heard of it.
    expired: Vec<EntityId>,
}

impl<E: Copy + Eq> History<E> {
    pub fn new() -> Self {
        Self {
            lives: Lives::new(),
            names: Names::new(),
            columns: Vec::new(),
            locations: Track::new(locations::WIDTH),
            allocator: Track::new(allocator::WIDTH),
            teleports: FrameLog::new(),
            range: None,
            cursor: 0,
            retention: Retention::default(),
            expired: Vec::new(),
        }
    }

    pub fn configure(&mut self, retention: Retention) {
        self.retention = retention;
        self.columns.iter_mut().for_each(|column| column.configure(retention));
        self.locations.configure(retention);
        self.allocator.configure(retention);
    }

    pub fn add_column(&mut self, ty: ValueType) {
        append(&mut self.columns, Column::new(Arc::new(ty), self.retention));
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

    pub fn column_of<T: 'static>(&self) -> Result<&Column, Error> {
        let column = self.columns.iter().find(|column| column.ty().id == TypeId::of::<T>());
        column.ok_or(Error::NotTracked(type_name::<T>()))
    }

    /// The first and last frame of `frames`, which must be in the history.
    pub fn span(&self, frames: &impl RangeBounds<u64>) -> Result<(u64, u64), Error> {
        let range = self.range.as_ref().ok_or(Error::NothingRecorded)?;
        let (start, end) = inclusive(frames).ok_or(Error::EmptySpan)?;
        let first = if frames.start_bound() == Bound::Unbounded { *range.start() } else { start };
        let last = if frames.end_bound() == Bound::Unbounded { *range.end() } else { end };
        Error::check_frame(first, self.range())?;
        Error::check_frame(last, self.range())?;
        Ok((first, last))
    }

    /// Starts to record `frame`. Its columns are then recorded one by one, and after them the
    /// entities that came, went or moved.
    pub fn begin(&mut self, frame: u64) {
        debug_assert!(self.range.as_ref().is_none_or(|range| *range.end() == self.cursor));
        self.locations.begin();
        self.allocator.begin();
        self.range = Some(self.range.as_ref().map_or(frame, |range| *range.start())..=frame);
    }

    fn frame_being_recorded(&self) -> (u64, u64) {
        self.range().map_or((0, 0), RangeInclusive::into_inner)
    }

    /// Records an entity that is in the world, whose columns have been recorded.
    pub fn record_entity(
        &mut self,
        id: EntityId,
        handle: E,
        is_immune: bool,
        at: Option<Location>,
    ) {
        let state = match is_immune {
            true => State::Immune,
            false if has_component(&self.columns, id) => State::Tracked,
            false => State::Untracked,
        };
        let (first, frame) = self.frame_being_recorded();
        self.lives.record(id, state, first, frame);
        self.names.record(&self.lives, id, handle, frame);
        if let Some(location) = at.filter(|_| state == State::Tracked) {
            locations::record(&mut self.locations, id, location);
        }
    }

    pub fn record_absence(&mut self, id: EntityId) {
        let (first, frame) = self.frame_being_recorded();
        self.lives.record(id, State::Absent, first, frame);
    }

    pub fn record_teleport(&mut self, id: EntityId) {
        self.teleports.push(self.frame_being_recorded().1, id);
    }

    pub fn commit(&mut self, allocator: Option<&[u64]>) {
        (_, self.cursor) = self.frame_being_recorded();
        allocator::record(&mut self.allocator, allocator);
        self.allocator.commit(self.cursor);
        self.locations.commit(self.cursor);
        self.lives.commit(self.cursor);
    }

    /// Moves the lives and names to `frame`. The columns are then to be moved one by one.
    /// `changed` is called with each entity whose state may differ there, and `renamed` with each
    /// whose name does.
    pub fn seek_entities(
        &mut self,
        frame: u64,
        changed: &mut dyn FnMut(EntityId),
        renamed: &mut dyn FnMut(EntityId),
    ) {
        debug_assert!(self.range.as_ref().is_some_and(|range| range.contains(&frame)));
        self.lives.seek(frame, changed);
        self.names.seek(&self.lives, self.cursor, frame, renamed);
        self.cursor = frame;
    }

    /// The entities that jump from the cursor to the next frame.
    pub fn teleports(&self) -> impl Iterator<Item = EntityId> {
        self.teleports.at(self.cursor + 1).copied()
    }

    /// The entities that jumped to the newest frame.
    pub fn newest_teleports(&self) -> impl Iterator<Item = EntityId> {
        self.teleports.at(self.cursor).copied()
    }

    /// Gets ready for [`Self::order`], and calls `moved` with each entity for which that may
    /// have changed.
    pub fn seek_locations(&mut self, moved: &mut dyn FnMut(EntityId)) {
        self.locations.seek_watching(self.cursor, |row| moved(EntityId(row.0)));
    }

    /// Replaces `state` by that of the allocator at the cursor, and tells whether that was saved.
    pub fn read_allocator(&mut self, state: &mut Vec<u64>) -> bool {
        self.allocator.seek(self.cursor);
        allocator::read(&self.allocator, state)
    }

    /// See [`locations::order`].
    pub fn order(&self, ids: &[EntityId], order: &mut Vec<(Location, EntityId)>) -> bool {
        locations::order((&self.locations, &self.lives), ids, order)
    }

    /// Forgets the frames after the cursor, or the only one. `living` lists the entities in the
    /// world, and `unborn` is called for those that no frame has any more.
    pub fn truncate(
        &mut self,
        keeps_cursor: bool,
        living: impl Iterator<Item = EntityId>,
        unborn: &mut dyn FnMut(EntityId),
    ) {
        self.lives.truncate(keeps_cursor, living, &mut self.expired, unborn);
        let frame = self.cursor;
        self.range = self.range().filter(|_| keeps_cursor).map(|range| *range.start()..=frame);
        if keeps_cursor {
            self.columns.iter_mut().for_each(|column| column.truncate_after(frame));
            self.names.truncate_after(frame);
            self.locations.truncate_after(frame);
            self.allocator.truncate_after(frame);
            self.teleports.truncate_after(frame);
        } else {
            self.clear_frames();
        }
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.columns.iter_mut().for_each(|column| column.discard_before(frame));
        self.lives.discard_before(frame, &mut self.expired);
        self.names.discard_before(frame);
        self.locations.discard_before(frame);
        self.allocator.discard_before(frame);
        self.teleports.discard_through(frame);
        self.range = self.range().map(|range| frame..=*range.end());
    }

    /// Takes an entity that has stopped being a member, and frees its rows.
    pub fn pop_expired(&mut self) -> Option<EntityId> {
        let id = self.expired.pop()?;
        self.columns.iter_mut().for_each(|column| column.release(id));
        Some(id)
    }

    /// Gives all but the columns room, where [`Room::For`] counts entities.
    pub fn fit(&mut self, room: Room) {
        self.lives.fit(room);
        self.names.fit(room);
        self.locations.fit(room);
        self.allocator.fit(if let Room::For(entities) = room {
            Room::For(entities + 3)
        } else {
            room
        });
        self.expired.fit(room);
    }

    pub fn reserve(&mut self, frames: usize, entities: usize, changing: usize) {
        self.columns.iter_mut().for_each(|column| column.reserve(frames, entities, changing));
        self.locations.reserve(frames, changing);
        self.allocator.reserve(frames, changing + 2);
    }

    /// An upper bound on what [`Self::reserve`] allocates.
    pub fn reserved_bytes(&self, frames: usize, entities: usize, changing: usize) -> f64 {
        let track = |width| Track::reserved_bytes(width, frames, entities, changing);
        let column =
            |it: &Column| it.values().reserved_bytes(frames, entities, changing) + track(1);
        track(locations::WIDTH)
            + track(allocator::WIDTH)
            + self.columns.iter().map(column).sum::<f64>()
    }

    fn clear_frames(&mut self) {
        self.columns.iter_mut().for_each(Column::clear);
        self.names.clear();
        self.locations.clear();
        self.allocator.clear();
        self.teleports.clear();
        (self.range, self.cursor) = (None, 0);
    }

    pub fn clear(&mut self) {
        self.clear_frames();
        self.lives.clear();
        self.expired.clear();
    }

    /// The footprint of all but the columns. `living` is the number of entities in the world.
    pub fn footprint(&self, living: usize) -> Footprint {
        let states = self.allocator.matrix().words().len() / allocator::WIDTH;
        self.columns.fixed_footprint()
            + self.expired.fixed_footprint()
            + self.lives.footprint(living)
            + self.names.footprint(&self.lives, living)
            + self.locations.footprint(living, self.lives.count().saturating_sub(living))
            + self.allocator.footprint(states, 0)
            + self.teleports.footprint()
    }
}

fn has_component(columns: &[Column], id: EntityId) -> bool {
    columns.iter().any(|column| column.present_row(id).is_some())
}
