//! Looking at the world, and recording it.

use alloc::vec::Vec;

use super::{Mirror, QUIET_FRAMES};
use crate::buffer::Buffer;
use crate::index::EntityId;
use crate::world::adapter::{Adapter, Storage};
use crate::world::component::Live;
use crate::world::history::{AllocatorState, History, Location, WORD_TYPES};
use crate::world::mirror::link::{Link, Parts};

/// An allocator with more words than this is saved only in frames in which an entity came, went or
/// moved. Otherwise the ids that an explosion has left free would slow down every later frame.
const SMALL_ALLOCATOR: usize = 256;

impl<A: Adapter> Mirror<A> {
    /// Looks at the world. Returns the number of untracked entities that have gone.
    pub fn take_census(&mut self, history: &mut History<A::Entity>, world: &mut A::World) -> usize {
        self.take_census_in(history, world, self.is_in_check, self.is_told_of_despawns)
    }

    pub(super) fn take_census_in(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        is_in_restore: bool,
        knows_despawns: bool,
    ) -> usize {
        (self.left, self.address) = (None, core::ptr::from_ref(world).addr());
        if !self.marks.is_empty() {
            self.look_up_marks(history);
        }
        let Self { adapter, tables, directory, .. } = self;
        let known = (&mut *tables, &mut *directory, history.lives_mut());
        let gone = self.census.take(known, (is_in_restore, knows_despawns), &mut |census| {
            adapter.entities(world, census)
        });
        self.survey(history, world, false);
        gone
    }

    /// Brings the placement up to date with the tables, and `with_empty` with the empty ones too.
    pub(super) fn survey(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        with_empty: bool,
    ) {
        let Self { adapter, tables, placement, links, directory, .. } = self;
        let live = Live { adapter, world };
        placement.grow(tables.count(), links.len());
        self.buffers.tables.hold(tables.count());
        links.iter_mut().for_each(|link| link.holders.begin());
        for table in 0..tables.count() {
            let len = if tables.is_immune(table) { 0 } else { tables.ids(table).len() };
            placement.resize(table, len);
            if len == 0 && (!with_empty || tables.is_immune(table)) {
                continue;
            }
            let asked = core::mem::replace(&mut placement.table_mut(table).asked, links.len());
            let mut is_news = false;
            for column in
                self.unsteady.iter().copied().filter(|&it| it < asked).chain(asked..links.len())
            {
                let storage = links[column].component.storage(&live, table);
                is_news |= placement.set_storage(
                    table,
                    column,
                    storage,
                    history.columns()[column].ty().width > 0,
                );
            }
            let has_marker = |marker: &super::Marker<A>| {
                (marker.storage)(live.adapter, live.world, table) == Storage::Column
            };
            placement.table_mut(table).is_still = self.still_markers.iter().any(has_marker);
            if is_news {
                tables.change_table(table);
            }
            let types = &placement.tables()[table];
            for held in
                types.held.iter().take_while(|_| types.has_per_entity).filter(|it| !it.is_column)
            {
                let (Link { component, holders, .. }, ids) =
                    (&mut links[held.column], tables.ids(table));
                holders.is_needed = true;
                let add = &mut |position: usize| {
                    ids.get(position).into_iter().for_each(|&id| holders.push(id))
                };
                if !component.list_holders(&live, table, add) {
                    let has =
                        |&id: &EntityId| component.get(&live, directory.handle(id), &mut |_| ());
                    ids.iter().copied().filter(has).for_each(|id| holders.push(id));
                }
            }
        }
        // These can gain or lose a component without moving.
        for (column, Link { component, holders, .. }) in links.iter_mut().enumerate() {
            let is_recorded = |id| history.present_row(history.slot(id), column).is_some();
            for &id in holders.as_slice().iter().filter(|&&id| !is_recorded(id)) {
                tables.changed.insert(id);
            }
            holders.keep_missed(|id| {
                let has = || component.get(&live, directory.handle(id), &mut |_| ());
                let is_missed = tables[id].location().is_some() && is_recorded(id) && !has();
                if is_missed {
                    tables.changed.insert(id);
                }
                is_missed
            });
        }
        for (index, column) in history.columns_mut().iter_mut().enumerate() {
            column.values_mut().grow(placement.places(index));
        }
    }

    /// Records the world as `frame`, in which the entities with the handles `teleports` jump.
    /// Returns the number of entities that came, went or moved.
    pub fn record(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        frame: u64,
        teleports: &[A::Entity],
    ) -> usize {
        self.world_id = self.adapter.world_id(world);
        let untracked_deaths = self.take_census(history, world);
        let changed = self.tables.changed.since_record.as_slice().len();
        let has_new_column = history.begin(frame);
        if has_new_column {
            self.tables.change_all();
        }
        self.record_entities(history, world, !has_new_column);
        self.record_values(history, world);
        for id in teleports.iter().filter_map(|&it| self.directory.living(&self.tables, it)) {
            history.record_teleport(id);
        }
        self.commit(history, world, frame, (changed, untracked_deaths));
        self.follow_range(history);
        changed
    }

    /// Ends the frame, with the state of the allocator if that is worth saving.
    fn commit(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        frame: u64,
        (changed, untracked_deaths): (usize, usize),
    ) {
        // Untracked entities do not rewind, so amid their churn no saved state would make handles
        // repeat. It would only let them fill the history.
        let previous = (untracked_deaths > 0).then(|| self.last_untracked_death.replace(frame));
        if previous.flatten().is_some_and(|previous| frame.abs_diff(previous) < QUIET_FRAMES) {
            self.churns_until = frame.saturating_add(QUIET_FRAMES);
        }
        // The handles of a refused crowd can be more than a budget could ever hold, here and in the history.
        let budget = history.retention().budget.unwrap_or(usize::MAX);
        let is_too_long = |words| words > budget / (2 * size_of::<u64>());
        let is_large = |words| words > SMALL_ALLOCATOR && !is_too_long(words);
        let state = if frame < self.churns_until {
            AllocatorState::Unknown
        } else if changed == 0 && history.allocator_len().is_some_and(is_large) {
            AllocatorState::Unchanged
        } else {
            self.buffers.allocator.clear();
            self.adapter.save_allocator(world, &mut self.buffers.allocator);
            if is_too_long(self.buffers.allocator.len()) {
                self.churns_until = frame.saturating_add(QUIET_FRAMES);
                self.buffers.allocator = Vec::new();
                AllocatorState::Unknown
            } else {
                AllocatorState::Saved(&self.buffers.allocator)
            }
        };
        history.commit(state);
    }

    fn record_entities(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        is_churn: bool,
    ) {
        let has_inexact = history.columns().iter().any(|column| column.ty().is_inexact);
        for index in 0..self.tables.changed.since_record.as_slice().len() {
            let id = self.next_of(history, self.tables.changed.since_record.as_slice(), index);
            if let Some(location) = self.tables[id].location() {
                self.tables.flags(location.table as usize).has_churned |= is_churn;
                self.record_entity(history, world, (id, location), has_inexact);
            }
        }
        self.place_rows(history, self.tables.changed.since_record.as_slice(), &mut |_, _, _| ());
        for &id in self.tables.changed.since_record.as_slice() {
            if !self.tables[id].is_alive {
                history.record_absence(id);
            }
        }
        self.directory.take_renamed(|id, handle| {
            if self.tables[id].is_alive {
                history.record_name(id, handle);
            }
        });
        self.tables.changed.since_record.clear();
        self.tables.changed.since_restore.clear();
        self.tables.note_order();
    }

    #[inline]
    fn record_entity(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        (id, location): (EntityId, Location),
        has_inexact: bool,
    ) {
        let Self { adapter, links, buffers, .. } = self;
        let (table, live) =
            (&self.placement.tables()[location.table as usize], Live { adapter, world });
        let (handle, is_immune) = (self.census.handle_at(location), table.len == 0);
        let mut types = if is_immune { &[][..] } else { &table.types };
        if table.has_per_entity && !is_immune {
            buffers.types.clone_from(&table.types);
            for held in
                table.held.iter().filter(|it| !it.is_column && links[it.column].has(&live, handle))
            {
                buffers.types[held.column / WORD_TYPES] |= 1 << (held.column % WORD_TYPES);
            }
            types = &buffers.types;
        }
        buffers.gained.clear();
        if has_inexact {
            let (slot, held) = (history.slot(id), table.held.iter().map(|held| held.column));
            buffers.gained.extend(held.filter(|&it| history.present_row(slot, it).is_none()));
        }
        let at = (location.table, A::ARRANGES.then_some(location));
        let Some(slot) = history.record_entity((id, handle), is_immune, types, at) else { return };

        // A gained row has what another value left, which the game's own comparison must not see.
        let live = Live { adapter: &mut self.adapter, world };
        for &column in &self.buffers.gained {
            if let Some(row) = history.present_row(Some(slot), column)
                && let values = history.columns_mut()[column].values_mut()
                && values.ty().is_inexact
                && values.ty().width > 0
            {
                self.links[column].record_one(&live, handle, (values, row), true);
            }
        }
    }

    fn record_values(&mut self, history: &mut History<A::Entity>, world: &mut A::World) {
        let Self { adapter, placement, buffers, .. } = self;
        let mut live = Live { adapter, world };
        for (column, link) in self.links.iter_mut().enumerate() {
            let has_words = history.columns()[column].ty().width > 0;
            buffers.tables.clear();
            buffers.tables.extend(placement.column_tables(column).take_while(|_| has_words));
            for &id in link.holders.as_slice().iter().take_while(|_| has_words) {
                if let Some(Location { table, .. }) = self.tables[id].location()
                    && let Some(row) = history.present_row(history.slot(id), column)
                    && let values = history.columns_mut()[column].values_mut()
                    && (!link.is_selective(placement, table as usize) || values.is_row_stale(row))
                {
                    link.record_one(&live, self.directory.handle(id), (values, row), false);
                }
            }
            let values = history.columns_mut()[column].values_mut();
            let parts = Parts { placement, column, tables: &buffers.tables };
            let breaks = match parts.tables {
                [] => 0,
                _ => link.record_columns(&mut live, parts, values),
            };
            (link.is_in_step, link.knows_stale) = (true, true);
            values.clear_stale(false);
            placement.gather(column, breaks, values);
        }
    }
}
