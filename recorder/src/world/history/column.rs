//! The history of the values of one component type.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::num::NonZeroU32;
use core::ops::RangeInclusive;

use super::slots::{Slots, Stay};
use crate::buffer::{Buffer, Room, append, lengthen};
use crate::index::{Row, Slot};
use crate::memory::Footprint;
use crate::retention::Retention;
use crate::values::{Cursor, ValueType, Values};

/// A slot gets a row when an owner of it first has the component, so a rare type takes little
/// memory. It keeps that row until it is blank. A type that has no words needs no rows.
///
/// Invariant: a free row holds no value in any frame.
pub struct Column {
    values: Values,
    /// By slot, the row plus one.
    rows: Vec<Option<NonZeroU32>>,
    row_count: usize,
    free_rows: Vec<Row>,
    /// Its first frame. Earlier ones are not recorded, which is not the same as absent.
    since: Option<u64>,
    /// Whether its values are at the cursor of the history, which they cannot be before `since`.
    is_active: bool,
}

impl Column {
    pub fn new(ty: Arc<ValueType>, retention: Retention) -> Self {
        let mut values = Values::new(ty);
        values.configure(retention);
        let (rows, free_rows) = Default::default();
        Self { values, rows, row_count: 0, free_rows, since: None, is_active: false }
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

    /// The row of a slot, whether or not that holds a value now.
    #[inline]
    pub fn row(&self, slot: Slot) -> Option<Row> {
        let row = self.rows.get(slot.index()).copied().flatten().map(|row| Row(row.get() - 1));
        row.or_else(|| (self.ty().width == 0).then_some(Row(0)))
    }

    #[inline]
    pub fn prefetch_row(&self, slot: Slot) {
        crate::prefetch::item(self.rows.get(slot.index()));
    }

    /// Starts to record `frame`. Tells whether the column was not active before.
    pub(super) fn begin(&mut self, frame: u64) -> bool {
        self.since.get_or_insert(frame);
        self.values.begin(frame);
        !core::mem::replace(&mut self.is_active, true)
    }

    /// The first frame that it covers. A recall can ask about one that the history no longer has.
    #[cfg(feature = "file")]
    pub const fn since(&self) -> Option<u64> {
        self.since
    }

    /// Has a column that covers some frames cover those from `frame` on too.
    #[cfg(feature = "file")]
    pub fn cover_from(&mut self, frame: u64) {
        self.since = self.since.map(|since| since.min(frame));
    }

    /// Gives a row to a slot that has none.
    pub(super) fn add_row(&mut self, slot: Slot) {
        let row = self.free_rows.pop().unwrap_or_else(|| {
            self.row_count += 1;
            self.values.grow(self.row_count);
            Row::new(self.row_count - 1)
        });
        lengthen(&mut self.rows, slot.index() + 1, None);
        self.rows[slot.index()] = NonZeroU32::new(row.0 + 1);
    }

    /// Moves to a moment, and tells whether the column has become active.
    pub fn seek(&mut self, frame: u64, fraction: f32) -> bool {
        let was_active = self.is_active;
        self.is_active = self.covers(frame);
        if self.is_active {
            self.values.seek(frame, fraction);
        }
        self.is_active && !was_active
    }

    /// For a [follower](super::Follower): takes the values that `source` has now.
    pub(super) fn copy(&mut self, source: &mut Self) {
        (self.values, self.is_active) = (Values::beside(&mut source.values), false);
    }

    /// Like [`Self::seek`], for a copy. That covers no frame, so its world's own entities are left alone.
    pub(super) fn follow(&mut self, source: &mut Self, (frame, fraction): (u64, f32)) -> bool {
        if source.covers(frame) && self.values.track().newest().is_none() {
            self.copy(source);
        }
        let was_active = core::mem::replace(&mut self.is_active, source.covers(frame));
        if self.is_active {
            self.values.follow(&mut source.values, frame, fraction);
        }
        self.is_active && !was_active
    }

    /// For a copy: gives a slot a row of the source, or none.
    #[inline]
    pub(super) fn share_row(&mut self, slot: Slot, row: Option<Row>) {
        if self.ty().width > 0 {
            let len = self.rows.capacity().max(slot.index() + 1);
            lengthen(&mut self.rows, len, None);
            self.rows[slot.index()] = row.and_then(|row| NonZeroU32::new(row.0 + 1));
        }
    }

    /// The component of each of `count` entities, in the recorded part of `span`. `stays` has those
    /// in which they had it. `None` for one that never did.
    pub(super) fn cursors(
        &self,
        stays: &[&Stay],
        count: usize,
        span: RangeInclusive<u64>,
    ) -> Vec<Option<Cursor<'_>>> {
        let span = *span.start().max(&self.since.unwrap_or(0))..=*span.end();
        let mut rows: Vec<_> = stays.iter().filter_map(|stay| self.row(stay.slot)).collect();
        rows.sort_unstable();
        rows.dedup();
        let mut cursors: Vec<_> = (0..count).map(|_| None).collect();
        let histories = self.values.track().read(&rows, span.clone());
        for (stay, row) in stays.iter().filter_map(|stay| Some((stay, self.row(stay.slot)?))) {
            let cursor = cursors[stay.asked]
                .get_or_insert_with(|| Cursor::new(&self.values, row, span.clone()));
            cursor.add(&histories[rows.partition_point(|&it| it < row)], stay.frames.clone());
        }
        cursors
    }

    /// Frees the row of a slot that has become blank.
    #[inline]
    pub(super) fn release(&mut self, slot: Slot) {
        if let Some(number) = self.rows.get_mut(slot.index()).and_then(Option::take) {
            self.values.forget(Row(number.get() - 1));
            append(&mut self.free_rows, Row(number.get() - 1));
        }
    }

    /// Forgets the frames after `frame`, where the cursor is.
    pub(super) fn truncate_after(&mut self, frame: u64) {
        if self.covers(frame) { self.values.truncate_after(frame) } else { self.clear() }
    }

    /// Gives up the rows that are not settled, and tells whether there were any. There are now `slots` slots.
    pub(super) fn shorten(&mut self, slots: usize) -> bool {
        self.rows.truncate(slots);
        let Some(rows) = self.values.track().settled_rows() else { return false };
        self.rows.iter_mut().for_each(|row| _ = row.take_if(|it| it.get() as usize > rows));
        self.free_rows.retain(|row| row.index() < rows);
        self.row_count = self.row_count.min(rows);
        self.values.shorten(rows);
        true
    }

    /// The number of rows, in use or not.
    pub const fn row_count(&self) -> usize {
        self.row_count
    }

    /// Gives room to the lists of `slots` and of `free` rows. A type that nobody has had gets none, unless it `is_expected`.
    pub(super) fn fit(&mut self, slots: Room, free: Room, is_expected: bool) {
        if self.ty().width > 0
            && (is_expected || self.row_count > 0 || matches!(slots, Room::Least))
        {
            self.rows.fit(slots);
            self.free_rows.fit(free);
        }
    }

    pub(super) fn clear(&mut self) {
        self.values.clear();
        self.rows.clear();
        self.free_rows.clear();
        (self.row_count, self.since, self.is_active) = (0, None, false);
    }

    /// `living` is the number of entities in the world.
    pub(super) fn footprint(&self, slots: &Slots, living: usize) -> Footprint {
        // Rows are taken to be shared between the living and the dead as slots are.
        let (newest_slots, older_slots) = slots.shares(living);
        let in_use = self.row_count - self.free_rows.len();
        let older = (in_use as u64 * older_slots as u64
            / (newest_slots + older_slots).max(1) as u64) as usize;
        let capacity = self.rows.capacity().max(slots.len());
        Footprint::shared(self.rows.bytes(), capacity, newest_slots, older_slots)
            + Footprint::spare(self.free_rows.bytes())
            + self.values.footprint(in_use - older, older)
    }
}
