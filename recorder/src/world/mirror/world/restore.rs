//! Making the world show a frame.
//!
//! A restore moves the history, and then looks only at the changed entities: it despawns those that
//! the frame does not have, revives those that the world does not, and gives each the right
//! component types. Then it writes the values of all.

use super::resume::has_hooks;
use super::{Goal, Mirror};
use crate::bits;
use crate::buffer::append;
use crate::findings::Divergence;
use crate::handles::Handles;
use crate::index::{EntityId, Row};
use crate::schema::{Fields, Hook};
use crate::timeline::Playhead;
use crate::values::Moment;
use crate::world::adapter::{Adapter, Key, Revival};
use crate::world::component::{Live, NewValue, Recipients};
use crate::world::history::{History, Location, WORD_TYPES};
use crate::world::mirror::link::{Exception, Parts, exception_masks};

/// A hook that undoes every change would otherwise keep a restore going for ever.
const MOST_ROUNDS: usize = 4;

/// A seek over more frames than this is likely one of many, and leaves the order to the resume.
const LONGEST_STEP: u64 = 16;

impl<A: Adapter> Mirror<A> {
    pub fn show(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        playhead: Playhead<'_>,
    ) {
        self.take_census(history, world);
        let is_step = history.cursor().abs_diff(playhead.frame) <= LONGEST_STEP;
        self.seek(history, world, playhead);
        self.write(history, world, playhead, is_step);
    }

    /// Makes the world show the moment that the history is at. If it `tidies`, the changed entities go to
    /// their places in its order.
    pub(super) fn write(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        playhead: Playhead<'_>,
        tidies: bool,
    ) {
        if !self.reshape(history, world, playhead) {
            // Old values can be what keeps it going, as when each seat of a row is taken from its
            // next holder.
            self.write_values(history, world, playhead);
            self.adapter.flush(world);
            self.take_census_in(history, world, true, false);
            if !self.reshape(history, world, playhead) {
                self.pass_over_incomplete(history, world);
            }
        }
        if A::ARRANGES && !self.is_second {
            if tidies {
                self.tidy(history, world);
            }
            self.note_disorder(history);
        }
        self.write_values(history, world, playhead);
        self.adapter.flush(world);
        self.directory.note_changed(&self.tables);
        self.tables.finish_restore();
    }

    /// Gives the world the right entities with the right types, and tells whether they stay so.
    fn reshape(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        playhead: Playhead<'_>,
    ) -> bool {
        for _ in 0..if A::CASCADES { MOST_ROUNDS } else { 1 } {
            let mut is_reshaped = self.despawn_and_revive(history, world, playhead.is_last);
            self.update_mapping(history);
            is_reshaped |= self.insert_and_remove(history, world, playhead);
            if !is_reshaped {
                return true;
            }
            self.adapter.flush(world);
            self.take_census_in(history, world, true, !A::CASCADES);
        }
        !A::CASCADES
    }

    /// Has the next restore look again at those whose components the world has refused. It may take the
    /// values of another frame, as it does a link to another parent.
    fn pass_over_incomplete(&mut self, history: &History<A::Entity>, world: &A::World) {
        for index in 0..self.changed().len() {
            let id = self.changed()[index];
            let lacks = |column| {
                history.present_row(history.slot(id), column).is_some()
                    && !self.has(world, id, column)
            };
            if self.tables[id].is_alive && (0..self.links.len()).any(lacks) {
                self.tables[id].is_passed_over = true;
            }
        }
    }

    /// Moves the history to the playhead.
    pub fn seek(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        playhead: Playhead<'_>,
    ) {
        let left = history.cursor();
        self.seek_entities(history, playhead.frame);
        self.buffers.ids.clear();
        for index in 0..if has_hooks(history) { self.changed().len() } else { 0 } {
            let id = self.changed()[index];
            let entry = self.tables[id];
            if entry.is_paused && entry.is_alive && self.goal(history, world, id) == Goal::LeftAlone
            {
                append(&mut self.buffers.ids, id);
            }
        }
        // An entity that leaves time takes its momentum from the frame that it was last shown in.
        if !self.buffers.ids.is_empty() {
            self.seek_entities(history, left);
            for index in 0..self.buffers.ids.len() {
                let (id, moment) = (self.buffers.ids[index], (left, &Handles::default()));
                self.resume_entity(history, world, id, moment, Fields::ResumeOnly);
            }
            self.seek_entities(history, playhead.frame);
        }
        self.seek_columns(history, playhead.fraction);
    }

    pub(super) fn seek_entities(&mut self, history: &mut History<A::Entity>, frame: u64) {
        // The world stays behind, unless a write follows.
        self.links.iter_mut().for_each(|link| link.is_in_step &= frame == history.cursor());
        let (changed, directory) = (&mut self.tables.changed, &mut self.directory);
        history
            .seek_entities(frame, &mut |id| changed.insert(id), &mut |id| directory.note_name(id));
    }

    pub(super) fn seek_columns(&mut self, history: &mut History<A::Entity>, fraction: f32) {
        let frame = history.cursor();
        for column in history.columns_mut() {
            if column.seek(frame, fraction) {
                self.tables.change_all();
            }
        }
    }

    /// The entities that the next restore has to look at.
    #[inline]
    pub fn changed(&self) -> &[EntityId] {
        self.tables.changed.since_restore.as_slice()
    }

    /// Makes [`Self::handles`] those of the frame at the cursor.
    pub fn update_mapping(&mut self, history: &History<A::Entity>) {
        self.directory.update_mapping(history, &self.tables);
        self.adapter.respawned(|old, new| self.directory.map_other(old, new));
        if self.is_second {
            self.map_unshown(history);
        }
        #[cfg(feature = "file")]
        self.map_strangers(history);
    }

    /// Tells whether there was any to despawn or revive.
    fn despawn_and_revive(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        is_last_frame: bool,
    ) -> bool {
        self.buffers.ids.clear();
        self.buffers.revivals.clear();
        for index in 0..self.changed().len() {
            let id = self.next_of(history, self.changed(), index);
            match (self.goal(history, world, id), self.tables[id].is_alive) {
                (Goal::Absent, true) => append(&mut self.buffers.ids, id),
                (Goal::Present, false) => {
                    let revival = self.revival(id, history.names().get(id));
                    append(&mut self.buffers.revivals, revival);
                }
                _ => {}
            }
        }
        let has_despawned = !self.buffers.ids.is_empty();
        // Last first, because taking entities from the end of their table moves no others.
        self.tables.sort_by_location(&mut self.buffers.ids);
        while let Some(id) = self.buffers.ids.pop() {
            let is_unborn = || history.lives().born(id) > Some(history.cursor());
            // A view makes a new double for one that returns.
            let may_return = !(self.is_second || is_last_frame && is_unborn());
            self.despawn(history, world, id, may_return);
        }
        self.revive_listed(history, world) | has_despawned
    }

    #[inline]
    pub(super) fn revival(&self, id: EntityId, recorded: A::Entity) -> Revival<A::Entity> {
        let unborn = A::SAVED_HANDLES.filter(|_| self.tables[id].is_loaded);
        let entity = unborn.map_or_else(|| self.handle(id), |it| (it.dangling)());
        Revival {
            key: Key(id),
            recorded,
            entity,
            is_bare: !self.tables[id].is_kept,
            is_recalled: false,
        }
    }

    /// Brings back entities, whatever the frame says of them.
    pub(super) fn revive(
        &mut self,
        history: &History<A::Entity>,
        world: &mut A::World,
        ids: &[EntityId],
        revival: impl Fn(&Self, EntityId) -> Revival<A::Entity>,
    ) {
        self.buffers.revivals.clear();
        for &id in ids {
            let revival = revival(self, id);
            append(&mut self.buffers.revivals, revival);
        }
        if self.revive_listed(history, world) {
            self.adapter.flush(world);
        }
    }

    /// The adapter picks the handles. Where one is not the entity's name in the frame, the directory
    /// maps that name to it.
    fn revive_listed(&mut self, history: &History<A::Entity>, world: &mut A::World) -> bool {
        if self.buffers.revivals.is_empty() {
            return false;
        }
        // A kept entity can come back into an immune table, which nothing puts in order later.
        // Loaded ones make their tables, whose order is that of queries.
        let is_sorted = |it: &Revival<_>| !it.is_bare || self.tables[it.key.0].is_loaded;
        if A::ARRANGES && !self.is_second && self.buffers.revivals.iter().any(is_sorted) {
            self.buffers
                .revivals
                .sort_unstable_by_key(|it| (history.location(it.key.0), it.key.0.index()));
        }
        self.adapter.revive(world, &mut self.buffers.revivals);
        for &Revival { key: Key(id), entity, is_bare, .. } in &self.buffers.revivals {
            self.directory.rename(history.lives(), id, entity);
            self.tables.revive(id, is_bare);
        }
        true
    }

    /// The living entities that have come back bare since they were last taken.
    pub fn take_bare(&mut self) -> impl Iterator<Item = A::Entity> {
        self.tables.take_bare().map(|id| self.directory.handle(id))
    }

    /// Gives each changed entity the component types that it should have, and tells whether any had
    /// others.
    fn insert_and_remove(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        playhead: Playhead<'_>,
    ) -> bool {
        let (has_hooks, mut is_reshaped) = (has_hooks(history), false);
        let (mut indices, mut alike) = (0..self.changed().len(), 0..0);
        while let Some(index) = indices.next() {
            let id = self.changed()[index];
            let slot = history.slot(id);
            let table =
                self.tables[id].location().map(|at| &self.placement.tables()[at.table as usize]);
            let has_its_types = table.is_some_and(|table| {
                let mut words = table.types.iter().enumerate();
                table.len > 0
                    && !table.has_per_entity
                    && words.all(|(at, &it)| it == history.presence(slot, at))
            });
            if (has_its_types && !has_hooks)
                || !self.tables[id].is_alive
                || self.goal(history, world, id) != Goal::Present
            {
                continue;
            }
            if has_hooks {
                self.pause_entity(history, world, id);
            }
            let is_empty = self.is_empty_double(id);
            for (word, first) in (0..self.links.len()).step_by(WORD_TYPES).enumerate() {
                let doubtful = match is_empty {
                    true => history.presence(slot, word).into(),
                    false => bits::first(WORD_TYPES.min(self.links.len() - first)),
                };
                for column in bits::ones(doubtful).map(|bit| first + bit) {
                    if !history.columns()[column].is_active() {
                        continue;
                    }
                    let row = history.present_row(slot, column);
                    if row.is_some() != (!is_empty && self.has(world, id, column)) {
                        self.insert_or_remove(history, world, (id, column, row), playhead);
                        is_reshaped = true;
                    }
                }
            }
            if is_empty && index >= alike.end {
                alike = self.alike_after(history, index);
                if self.insert_batch(history, world, alike.clone(), playhead) {
                    indices.start = alike.end;
                }
            }
        }
        is_reshaped
    }

    /// Gives an entity the value of `row` as a new component, or without a row takes the one that it has.
    #[inline]
    fn insert_or_remove(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        (id, column, row): (EntityId, usize, Option<Row>),
        Playhead { frame, handles: others, .. }: Playhead<'_>,
    ) {
        if row.is_none() {
            self.keep_skipped(history, world, id, column);
        } else if self.links[column].holders.is_needed {
            // So that a census misses it, if a hook takes it away again.
            self.links[column].holders.push(id);
        }
        let (handle, handles) = (self.handle(id), self.directory.mapping().before(&others));
        let (component, mut live) =
            (&self.links[column].component, Live { adapter: &mut self.adapter, world });
        let Some(row) = row else { return component.remove(&mut live, handle) };
        // Values are blended when all are written.
        let moment = Moment { frame, fraction: 0.0, handles: &handles, fields: Fields::Shown };
        let values = history.columns_mut()[column].values_mut();
        let hook = values.ty().has_hooks.then_some(Hook::Pause);
        values.build(moment, row, &mut |words, reader, handles| {
            let new = NewValue { words, reader, handles, hook };
            component.insert(&mut live, Recipients::One(handle), new);
        });
    }

    /// Puts the rows of the changed entities in place, and lists the values that are not to be
    /// written or not to be blended.
    fn find_exceptions(&mut self, history: &mut History<A::Entity>, is_blended: bool) {
        let mut exceptions = core::mem::take(&mut self.buffers.exceptions);
        exceptions.clear();
        let mut add = |Location { table, position }, column: usize, is_passed_over| {
            append(
                &mut exceptions,
                Exception { table, column: column as u32, position, is_passed_over },
            );
        };
        let mut passed_over = core::mem::take(&mut self.buffers.ids);
        passed_over.clear();
        self.place_rows(history, self.changed(), &mut |id, at, column| {
            add(at, column, true);
            passed_over.extend(Some(id).filter(|id| passed_over.last() != Some(id)));
        });
        passed_over.iter().for_each(|&id| self.tables[id].is_passed_over = true);
        self.buffers.ids = passed_over;
        if is_blended {
            for at in history.teleports().filter_map(|id| self.tables[id].location()) {
                let columns = history.columns().iter().enumerate();
                columns
                    .filter(|(_, it)| it.ty().blends)
                    .for_each(|(column, _)| add(at, column, false));
            }
        }
        // A row that loses its value keeps its numbers, but has no references to blend with.
        if is_blended && history.columns().iter().any(|it| it.ty().blends && it.ty().has_references)
        {
            history.find_losses(&mut |id, column, ty| {
                let at = self.tables[id].location().filter(|_| ty.blends && ty.has_references);
                at.into_iter().for_each(|at| add(at, column, false));
            });
        }
        exceptions.sort_unstable();
        self.buffers.exceptions = exceptions;
    }

    fn write_values(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        Playhead { frame, fraction, handles: others, is_rollback, .. }: Playhead<'_>,
    ) {
        self.find_exceptions(history, fraction > 0.0);
        let Self { adapter, tables, directory, placement, buffers, .. } = self;
        let (mut live, handles) = (Live { adapter, world }, directory.mapping().before(&others));
        let moment = Moment { frame, fraction, handles: &handles, fields: Fields::Shown };
        for (column, link) in self.links.iter_mut().enumerate() {
            let (ty, is_active) =
                (history.columns()[column].ty(), history.columns()[column].is_active());
            let is_plain = !ty.has_hooks && ty.relevant(&handles).is_none();
            let has_words = is_active && ty.width > 0;
            link.knows_stale &= is_plain;
            let mut write_one = |id, may_rest: bool| {
                let (entry, row) = (tables[id], history.present_row(history.slot(id), column));
                let values = history.columns_mut()[column].values_mut();
                if let (Some(row), Some(Location { table, position }), false) =
                    (row, entry.location(), entry.is_spared)
                    && (!may_rest
                        || !link.is_selective(placement, table as usize)
                        || values.is_row_stale(row))
                {
                    let exceptions = Exception::all_in(&buffers.exceptions, column, table as usize);
                    let at = position as usize..position as usize + 1;
                    let (_, jumps) = exception_masks(exceptions, at);
                    let moment =
                        if jumps == 0 { moment } else { Moment { fraction: 0.0, ..moment } };
                    link.write_one(&mut live, directory.handle(id), (values, row), moment);
                }
            };
            buffers.tables.clear();
            buffers.tables.extend(placement.column_tables(column).take_while(|_| has_words));
            let holders = link.holders.as_slice().iter().take_while(|_| has_words);
            holders.for_each(|&id| write_one(id, true));
            self.census.immune_later().iter().for_each(|&id| write_one(id, false));
            let values = history.columns_mut()[column].values_mut();
            if !buffers.tables.is_empty() {
                let parts = Parts { placement, column, tables: &buffers.tables };
                link.write_columns(&mut live, parts, (values, moment), &buffers.exceptions);
            }
            link.knows_stale = is_active && is_plain;
            link.is_in_step = is_rollback && link.knows_stale;
            values.clear_stale(fraction > 0.0);
        }
    }

    /// The first difference between the components of a living entity and those that it has at the
    /// cursor.
    pub fn compare(
        &self,
        history: &mut History<A::Entity>,
        world: &A::World,
        id: EntityId,
        playhead: Playhead<'_>,
    ) -> Option<Divergence> {
        let (name, handle, slot) = (history.names().get(id), self.handle(id), history.slot(id));
        let entity = || Some(alloc::format!("{name:?}"));
        let playhead =
            Playhead { handles: self.directory.mapping().before(&playhead.handles), ..playhead };
        self.links.iter().enumerate().find_map(|(index, link)| {
            let (row, mut found) = (history.present_row(slot, index), None);
            let column = Some(&mut history.columns_mut()[index]).filter(|it| it.is_active())?;
            match (row, self.has(world, id, index)) {
                (Some(row), true) => {
                    link.component.look(&self.adapter, world, handle, &mut |value| {
                        found = column.values_mut().compare(&playhead, value, row, &entity);
                    });
                    found
                }
                (None, false) => None,
                (_, has) => {
                    Some(Divergence::of_presence(playhead.frame, column.ty().name, entity(), has))
                }
            }
        })
    }
}
