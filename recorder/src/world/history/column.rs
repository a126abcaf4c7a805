//! The history of one component type: who has it, and its values.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::num::NonZeroU32;

use super::lives::Lives;
use crate::buffer::{Buffer, Room, append, lengthen};
use crate::index::{EntityId, Row};
use crate::memory::Footprint;
use crate::retention::Retention;
use crate::track::Track;
use crate::values::{Cursor, ValueType, Values};
use crate::world::id_set::IdSet;

/// An entity gets a row when it first has the component, so a rare type takes little memory. It
/// keeps that row for as long as it is a member.
///
/// Invariant: a free row holds no value in any frame.
pub struct Column {
    values: Values,
    /// One lane: 1 in the frames in which the row holds a value.
    presence: Track,
    /// By id, the row plus one.
    rows: Vec<Option<NonZeroU32>>,
    owners: Vec<EntityId>,
    free_rows: Vec<Row>,
    /// Its first frame. Earlier ones are not recorded, which is not the same as absent.
    since: Option<u64>,
    /// Whether its tracks are at the cursor of the history, which they cannot be before `since`.
    is_active: bool,
}

impl Column {
    pub fn new(ty: Arc<ValueType>, retention: Retention) -> Self {
        let mut column = Self {
            values: Values::new(ty),
            presence: Track::new(1),
            rows: Vec::new(),
            owners: Vec::new(),
            free_rows: Vec::new(),
            since: None,
            is_active: false,
        };
        column.configure(retention);
        column
    }

    pub fn configure(&mut self, retention: Retention) {
        self.values.configure(retention);
        self.presence.configure(retention);
    }

    #[inline]
    pub fn ty(&self) -> &Arc<ValueType> {
        self.values.ty()
    }

    #[inline]
    pub const fn values(&self) -> &Values {
        &self.values
    }

    #[inline]
    pub const fn values_mut(&mut self) -> &mut Values {
        &mut self.values
    }

    #[inline]
    pub const fn is_active(&self) -> bool {
        self.is_active
    }

    /// Whether the type was tracked in `frame`.
    pub fn covers(&self, frame: u64) -> bool {
        self.since.is_some_and(|since| since <= frame)
    }

    /// The entity's row, whether or not that holds a value now.
    #[inline]
    pub fn row(&self, id: EntityId) -> Option<Row> {
        Some(Row((*self.rows.get(id.index())?)?.get() - 1))
    }

    /// The entity's row, if it has the component at the cursor.
    pub fn present_row(&self, id: EntityId) -> Option<Row> {
        self.row(id)
            .filter(|row| self.is_active && self.presence.matrix().words()[row.index()] != 0)
    }

    /// Starts to record `frame`. Tells whether the column was not active before.
    pub fn begin(&mut self, frame: u64) -> bool {
        self.since.get_or_insert(frame);
        self.presence.begin();
        self.values.begin(frame);
        !core::mem::replace(&mut self.is_active, true)
    }

    /// Gives an entity the component in the frame being recorded. Its value is still to be stored.
    pub fn gain(&mut self, id: EntityId) -> Row {
        debug_assert!(self.present_row(id).is_none());
        let row = self.row(id).or_else(|| self.free_rows.pop()).unwrap_or_else(|| {
            append(&mut self.owners, id);
            self.presence.grow(self.owners.len());
            self.values.grow(self.owners.len());
            Row::new(self.owners.len() - 1)
        });
        lengthen(&mut self.rows, id.index() + 1, None);
        (self.rows[id.index()], self.owners[row.index()]) = (NonZeroU32::new(row.0 + 1), id);
        self.presence.set(row, [1]);
        row
    }

    /// Takes the component of a row away in the frame being recorded.
    pub fn lose(&mut self, row: Row) {
        self.presence.set(row, [0]);
        self.values.release(row);
    }

    pub fn commit(&mut self, frame: u64) {
        self.presence.commit(frame);
        self.values.commit(frame);
    }

    /// Moves to a moment, and calls `touched` with each entity whose presence may differ there.
    /// Tells whether the column has become active.
    pub fn seek(&mut self, frame: u64, fraction: f32, touched: &mut dyn FnMut(EntityId)) -> bool {
        let was_active = self.is_active;
        self.is_active = self.covers(frame);
        if self.is_active {
            self.presence.seek_watching(frame, |row| touched(self.owners[row.index()]));
            self.values.seek(frame, fraction);
        }
        self.is_active && !was_active
    }

    /// Replaces `losing` by the entities that lose the component in the frame after `frame`, where
    /// the cursor is.
    pub fn find_losses(&mut self, frame: u64, losing: &mut IdSet) {
        losing.clear();
        self.presence.seek_watching(frame + 1, |row| losing.insert(self.owners[row.index()]));
        losing.retain(|id| self.present_row(id).is_none());
        self.presence.seek(frame);
    }

    /// The entity's component in the recorded part of `first..=last`.
    pub fn cursor(&self, id: EntityId, first: u64, last: u64) -> Option<Cursor<'_>> {
        let span = first.max(self.since.filter(|&since| since <= last)?)..=last;
        Some(Cursor::new(&self.values, Some(&self.presence), self.row(id)?, span))
    }

    /// Frees the row of an entity that is no longer a member.
    #[inline]
    pub fn release(&mut self, id: EntityId) {
        if let Some(row) = self.row(id) {
            debug_assert!(self.present_row(id).is_none());
            self.rows[id.index()] = None;
            self.values.forget(row);
            append(&mut self.free_rows, row);
        }
    }

    /// Forgets the frames after `frame`, where the cursor is.
    pub fn truncate_after(&mut self, frame: u64) {
        if !self.covers(frame) {
            return self.clear();
        }
        self.presence.truncate_after(frame);
        self.values.truncate_after(frame);
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.presence.discard_before(frame);
        self.values.discard_before(frame);
    }

    /// The number of rows, in use or not.
    pub fn row_count(&self) -> usize {
        self.owners.len()
    }

    /// Makes room for `ids` ids and `rows` rows, whose values can be at any of `places` places.
    pub fn fit(&mut self, ids: Room, rows: Room, places: Room) {
        self.rows.fit(ids);
        self.owners.fit(rows);
        self.free_rows.fit(rows);
        self.presence.fit(rows);
        self.values.fit(places);
    }

    pub fn reserve(&mut self, frames: usize, rows: usize, changing: usize) {
        self.presence.reserve(frames, changing);
        self.values.reserve(frames, rows, changing);
    }

    pub fn clear(&mut self) {
        self.values.clear();
        self.presence.clear();
        self.rows.clear();
        self.owners.clear();
        self.free_rows.clear();
        (self.since, self.is_active) = (None, false);
    }

    /// `living` is the number of entities in the world.
    pub fn footprint(&self, lives: &Lives, living: usize) -> Footprint {
        // Rows are taken to be shared between the living and the dead as ids are.
        let in_use = (self.owners.len() - self.free_rows.len()) as u64;
        let count = lives.count().max(living).max(1);
        let newest = (in_use * living as u64).div_ceil(count as u64) as usize;
        let older = in_use as usize - newest;
        let lists = self.owners.bytes() + self.free_rows.bytes();
        lives.apportion(self.rows.bytes(), living)
            + Footprint::shared(lists, self.owners.capacity(), newest, older)
            + self.presence.footprint(newest, older)
            + self.values.footprint(newest, older)
    }
}
