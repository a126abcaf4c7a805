//! Carrying one component type between a live world and its column.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::hash::Hash;

use super::placement::{Exception, Placement, exception_masks};
use crate::bits::{self, MASK_LEN};
use crate::buffer::{Room, append};
use crate::index::{EntityId, Row};
use crate::memory::Footprint;
use crate::schema::{Slice, SliceMut};
use crate::values::{Moment, Scan, Values};
use crate::world::adapter::{Adapter, Storage};
use crate::world::component::{Component, Live};
use crate::world::directory::Directory;
use crate::world::history::{Column, Location};
use crate::world::tables::Tables;

pub(super) struct Link<A: Adapter> {
    component: Arc<dyn Component<A>>,
    placement: Placement,
    /// Whether the column has the values that the world had when the adapter last read it, so that
    /// the adapter's list of what changed since can be trusted.
    is_in_step: bool,
    /// Whether the adapter gives the columns that it says there are, once that has been tried.
    gives_columns: Option<bool>,
}

/// The entities of the live world.
pub(super) struct Entities<'a, E> {
    pub tables: &'a mut Tables,
    pub directory: &'a Directory<E>,
}

impl<E: Copy + Eq + Hash> Entities<'_, E> {
    fn handle(&self, id: EntityId) -> E {
        self.directory.handle(id)
    }
}

impl<A: Adapter> Link<A> {
    pub fn new(component: Arc<dyn Component<A>>) -> Self {
        Self { component, placement: Placement::new(), is_in_step: false, gives_columns: None }
    }

    pub fn component(&self) -> &Arc<dyn Component<A>> {
        &self.component
    }

    pub fn lacks_columns(&self) -> bool {
        self.gives_columns == Some(false)
    }

    /// Whether a living entity has the component in the world.
    #[inline]
    pub fn has(
        &self,
        live: &Live<'_, A>,
        tables: &Tables,
        id: EntityId,
        handle: A::Entity,
    ) -> bool {
        match self.placement.has(tables, id) {
            Some(has) => has,
            None => self.component.get(live, handle, &mut |_| ()),
        }
    }

    /// Catches up with a census.
    pub fn survey(
        &mut self,
        live: &Live<'_, A>,
        entities: Entities<'_, A::Entity>,
        column: &mut Column,
    ) {
        let Entities { tables, directory } = entities;
        self.placement
            .survey(tables, column.values_mut(), &|table| self.component.storage(live, table));
        // In these tables, an entity can gain or lose the component without moving.
        for table in self.placement.tables_with(Storage::PerEntity) {
            for position in 0..tables.ids(table).len() {
                let id = tables.ids(table)[position];
                let has = self.component.get(live, directory.handle(id), &mut |_| ());
                if has != column.present_row(id).is_some() {
                    tables.changed.insert(id);
                }
            }
        }
    }

    /// Records the column, whose frame has begun. `gained` is room for a list.
    pub fn record(
        &mut self,
        live: &mut Live<'_, A>,
        entities: Entities<'_, A::Entity>,
        column: &mut Column,
        gained: &mut Vec<EntityId>,
    ) {
        gained.clear();
        let ask = |id| self.component.get(live, entities.handle(id), &mut |_| ());
        self.placement.record_presence((entities.tables, column), &ask, gained);
        if column.ty().width == 0 {
            return;
        }
        let record_one = |live: &Live<'_, A>, column: &mut Column, id, is_fresh| {
            if let Some(row) = column.present_row(id) {
                self.component.get(live, entities.handle(id), &mut |value| {
                    column.values_mut().record_one(value, row, is_fresh);
                });
            }
        };
        // A gained row has what another value left, which the game's own comparison must not see.
        let is_inexact = column.ty().is_inexact;
        if is_inexact {
            gained.iter().for_each(|&id| record_one(live, column, id, true));
        }
        for table in self.placement.tables_with(Storage::PerEntity) {
            entities.tables.ids(table).iter().for_each(|&id| record_one(live, column, id, false));
        }
        let (is_in_step, mut has_left_out) =
            (core::mem::replace(&mut self.is_in_step, true), false);
        for table in self.placement.tables_with(Storage::Column) {
            let (len, mut was_read) = (entities.tables.ids(table).len(), false);
            self.component.read_column(live, table, &mut |values, changed| {
                let changed = changed.filter(|changed| is_in_step && changed.len() < len);
                let changed = changed.filter(|changed| changed.is_sorted_by(|a, b| a < b));
                record_table(&self.placement, (table, len), values, changed, column.values_mut());
                (was_read, has_left_out) = (true, has_left_out || changed.is_some());
            });
            if self.gives_columns != Some(true) {
                let mut was_written = false;
                self.component.modify_slices(live, table, &mut |_, _| {
                    was_written = true;
                    0
                });
                self.gives_columns = Some(was_read && was_written);
            }
        }
        if has_left_out && !is_inexact {
            gained.iter().for_each(|&id| record_one(live, column, id, true));
        }
    }

    /// Notes that the column or the world is about to change by other means than recording.
    pub const fn lose_step(&mut self) {
        self.is_in_step = false;
    }

    /// Writes the column's values at `moment` to the world. `exceptions` has the entities that are
    /// not to be blended.
    pub fn write(
        &self,
        live: &mut Live<'_, A>,
        entities: Entities<'_, A::Entity>,
        (column, moment): (&mut Column, Moment<'_>),
        exceptions: &mut Vec<Exception>,
    ) {
        self.placement.prepare_restore((entities.tables, column), exceptions);
        if column.ty().width == 0 {
            return;
        }
        for table in self.placement.tables_with(Storage::Column) {
            self.component.modify_slices(live, table, &mut |first, values| {
                let len = values.len().min(entities.tables.ids(table).len().saturating_sub(first));
                let first = Location { table: table as u32, position: first as u32 };
                write_slice(
                    &self.placement,
                    (first, len),
                    values,
                    (column.values_mut(), moment),
                    exceptions,
                )
            });
        }
        for table in self.placement.tables_with(Storage::PerEntity) {
            for (&id, position) in entities.tables.ids(table).iter().zip(0..) {
                let (_, jumps) =
                    exception_masks(exceptions, Location { table: table as u32, position }, 1);
                let moment = if jumps == 0 { moment } else { Moment { fraction: 0.0, ..moment } };
                if let Some(row) = column.present_row(id).filter(|_| !entities.tables[id].is_spared)
                {
                    self.write_one(live, entities.handle(id), (column.values_mut(), row), moment);
                }
            }
        }
    }

    pub fn write_one(
        &self,
        live: &mut Live<'_, A>,
        handle: A::Entity,
        (values, row): (&mut Values, Row),
        moment: Moment<'_>,
    ) {
        self.component.modify(live, handle, &mut |value| values.write_one(moment, value, row));
    }

    /// Keeps the skipped fields of a component that is about to leave the world.
    pub fn keep_skipped(
        &self,
        live: &Live<'_, A>,
        column: &mut Column,
        id: EntityId,
        handle: A::Entity,
    ) {
        if let Some(row) = column.row(id).filter(|_| column.ty().has_kept) {
            self.component
                .get(live, handle, &mut |value| column.values_mut().keep_skipped(value, row));
        }
    }

    /// Gives room to the link and its column: for `all` entities, and `each` table and column.
    pub fn fit(
        &mut self,
        live: &Live<'_, A>,
        tables: &Tables,
        column: &mut Column,
        all: Room,
        each: Room,
    ) {
        let rows = each.counted(column.row_count());
        let mut places = 0;
        for table in (0..tables.count()).filter(|&table| !tables.is_immune(table)) {
            if self.component.storage(live, table) == Storage::Column {
                self.placement.fit_table(table, each.counted(tables.ids(table).len()));
                places += 1;
            }
        }
        column.fit(all, rows, self.placement.fit(rows, places));
    }

    pub fn shrink(&mut self, column: &mut Column) {
        column.fit(Room::Least, Room::Least, self.placement.fit(Room::Least, 0));
        column.values_mut().fit_heap(Room::Least);
    }

    /// Called when the column has been cleared.
    pub fn clear(&mut self) {
        self.placement.clear();
        (self.is_in_step, self.gives_columns) = (false, None);
    }

    pub fn footprint(&self) -> Footprint {
        self.placement.footprint()
    }
}

/// Adds an entity that is not to be blended, if it is in the world.
pub(super) fn add_jump(exceptions: &mut Vec<Exception>, tables: &Tables, id: EntityId) {
    if let Some(location) = tables[id].location {
        append(exceptions, Exception { location, is_passed_over: false });
    }
}

/// Records the first `len` of `slice`, or only those at the positions that have `changed`.
fn record_table(
    placement: &Placement,
    (table, len): (usize, usize),
    slice: &dyn Slice,
    changed: Option<&[u32]>,
    values: &mut Values,
) {
    let (len, mut scan) = (len.min(slice.len()), Scan::new(values, slice));
    let mut position = if changed.is_some() { len } else { 0 };
    while let Some((place, run)) =
        placement.stretch(table, position, len - position).filter(|it| it.1 > 0)
    {
        scan.run(position, place, run);
        position += run;
    }
    for position in changed.into_iter().flatten().map(|&it| it as usize).filter(|&it| it < len) {
        placement.place(table, position).into_iter().for_each(|place| scan.add(position, place));
    }
    scan.flush();
}

/// Writes to the first `len` of `slice`, which starts at `first`. Returns the mask of the changes.
fn write_slice(
    placement: &Placement,
    (first, len): (Location, usize),
    slice: &mut dyn SliceMut,
    (values, moment): (&mut Values, Moment<'_>),
    exceptions: &[Exception],
) -> u64 {
    let (mut done, mut changed) = (0, 0);
    while done < len {
        let at = Location { position: first.position + done as u32, ..first };
        let most = MASK_LEN.min(len - done);
        let Some((place, run)) = placement.stretch(at.table as usize, at.position as usize, most)
        else {
            break;
        };
        let (passed_over, jumping) = exception_masks(exceptions, at, run);
        let mask = bits::first(run) & !passed_over;
        if mask != 0 {
            changed |= values
                .write(moment, (slice, done), place, (mask, jumping))
                .unbounded_shl(done as u32);
        }
        done += run;
    }
    changed
}
