//! Making the world show a frame, and handing it back to the game.
//!
//! A restore moves the history, and then looks only at the changed entities: it despawns those that
//! the frame does not have, revives those that the world does not, and gives each the right
//! component types. Then it writes the values of all.

use super::{Goal, Mirror, QUIET_FRAMES};
use crate::buffer::append;
use crate::findings::Divergence;
use crate::handles::Handles;
use crate::index::EntityId;
use crate::schema::{Fields, Hook};
use crate::timeline::Playhead;
use crate::values::Moment;
use crate::world::adapter::{Adapter, Key, Revival};
use crate::world::component::{Live, NewValue};
use crate::world::history::History;
use crate::world::mirror::link::{Entities, Link, add_jump};

/// A hook that undoes every change would otherwise keep a restore going for ever.
const MOST_ROUNDS: usize = 4;

impl<A: Adapter> Mirror<A> {
    pub fn show(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        playhead: Playhead<'_>,
    ) {
        self.take_census(history, world);
        self.seek(history, world, playhead);
        for _ in 0..if A::CASCADES { MOST_ROUNDS } else { 1 } {
            let mut is_reshaped = self.despawn_and_revive(history, world);
            self.update_mapping(history);
            is_reshaped |= self.insert_and_remove(history, world, playhead);
            if !is_reshaped {
                break;
            }
            self.adapter.flush(world);
            self.take_census_in(history, world, true);
        }
        self.write_values(history, world, playhead);
        self.adapter.flush(world);
        self.tables.finish_restore();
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
        // An entity that leaves time takes its momentum from the frame that it was last shown in.
        for index in 0..self.changed().len() {
            let id = self.changed()[index];
            let entry = self.tables[id];
            if entry.is_paused && entry.is_alive && self.goal(history, world, id) == Goal::LeftAlone
            {
                self.resume_entity(
                    history,
                    world,
                    id,
                    (left, &Handles::default()),
                    Fields::ResumeOnly,
                );
            }
        }
        self.seek_columns(history, playhead.fraction);
    }

    pub(super) fn seek_entities(&mut self, history: &mut History<A::Entity>, frame: u64) {
        let (changed, directory) = (&mut self.tables.changed, &mut self.directory);
        history
            .seek_entities(frame, &mut |id| changed.insert(id), &mut |id| directory.note_name(id));
    }

    pub(super) fn seek_columns(&mut self, history: &mut History<A::Entity>, fraction: f32) {
        self.links.iter_mut().for_each(Link::lose_step);
        let frame = history.cursor();
        for column in history.columns_mut() {
            if column.seek(frame, fraction, &mut |id| self.tables.changed.insert(id)) {
                self.tables.change_all();
            }
        }
    }

    pub(super) fn seek_locations(&mut self, history: &mut History<A::Entity>) {
        history.seek_locations(&mut |id| self.tables.changed.since_record.insert(id));
    }

    /// The entities that the next restore has to look at.
    #[inline]
    pub fn changed(&self) -> &[EntityId] {
        self.tables.changed.since_restore.as_slice()
    }

    /// Makes [`Self::handles`] those of the frame at the cursor.
    pub fn update_mapping(&mut self, history: &History<A::Entity>) {
        self.directory.update_mapping(history, &self.tables);
    }

    /// Tells whether there was any to despawn or revive.
    fn despawn_and_revive(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
    ) -> bool {
        self.buffers.ids.clear();
        for index in 0..self.changed().len() {
            let id = self.changed()[index];
            if self.tables[id].is_alive && self.goal(history, world, id) == Goal::Absent {
                append(&mut self.buffers.ids, id);
            }
        }
        let has_despawned = !self.buffers.ids.is_empty();
        // Last first, because taking entities from the end of their table moves no others.
        self.tables.sort_by_location(&mut self.buffers.ids);
        while let Some(id) = self.buffers.ids.pop() {
            self.despawn(history, world, id, true);
        }
        self.buffers.revivals.clear();
        for index in 0..self.changed().len() {
            let id = self.changed()[index];
            if !self.tables[id].is_alive && self.goal(history, world, id) == Goal::Present {
                let (recorded, entity) = (history.names().get(id), self.handle(id));
                append(&mut self.buffers.revivals, Revival { key: Key(id), recorded, entity });
            }
        }
        self.revive_listed(history, world) | has_despawned
    }

    /// Brings back an entity that the adapter has kept whole, whatever the frame says of it.
    pub fn revive(&mut self, history: &History<A::Entity>, world: &mut A::World, id: EntityId) {
        let entity = self.handle(id);
        self.buffers.revivals.clear();
        self.buffers.revivals.push(Revival { key: Key(id), recorded: entity, entity });
        self.revive_listed(history, world);
        self.adapter.flush(world);
    }

    /// The adapter picks the handles. Where one is not the entity's name in the frame, the directory
    /// maps that name to it.
    fn revive_listed(&mut self, history: &History<A::Entity>, world: &mut A::World) -> bool {
        if self.buffers.revivals.is_empty() {
            return false;
        }
        self.adapter.revive(world, &mut self.buffers.revivals);
        for &Revival { key: Key(id), entity, .. } in &self.buffers.revivals {
            self.directory.rename(history.lives(), id, entity);
            (self.tables[id].is_alive, self.tables[id].is_kept) = (true, false);
        }
        true
    }

    /// Gives each changed entity the component types that it should have, and tells whether any had
    /// others.
    fn insert_and_remove(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        Playhead { frame, handles: others, .. }: Playhead<'_>,
    ) -> bool {
        let (has_hooks, mut is_reshaped) = (has_hooks(history), false);
        for index in 0..self.changed().len() {
            let id = self.changed()[index];
            if !self.tables[id].is_alive || self.goal(history, world, id) != Goal::Present {
                continue;
            }
            if has_hooks {
                self.pause_entity(history, world, id);
            }
            // Values are blended when all are written.
            let (handle, handles) = (self.handle(id), self.directory.mapping().before(&others));
            let moment = Moment { frame, fraction: 0.0, handles: &handles, fields: Fields::Shown };
            let mut live = Live { adapter: &mut self.adapter, world };
            for (link, column) in self.links.iter().zip(history.columns_mut()) {
                if !column.is_active() {
                    continue;
                }
                match (column.present_row(id), link.has(&live, &self.tables, id, handle)) {
                    (Some(row), false) => {
                        let hook = column.ty().has_hooks.then_some(Hook::Pause);
                        column.values_mut().build(moment, row, &mut |words, reader, handles| {
                            link.component().insert(
                                &mut live,
                                handle,
                                NewValue { words, reader, handles, hook },
                            );
                        });
                    }
                    (None, true) => {
                        link.keep_skipped(&live, column, id, handle);
                        link.component().remove(&mut live, handle);
                    }
                    _ => continue,
                }
                is_reshaped = true;
            }
        }
        is_reshaped
    }

    fn write_values(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        Playhead { frame, fraction, handles: others, .. }: Playhead<'_>,
    ) {
        let Self { adapter, tables, directory, buffers, .. } = self;
        let (mut live, handles) = (Live { adapter, world }, directory.mapping().before(&others));
        let moment = Moment { frame, fraction, handles: &handles, fields: Fields::Shown };
        for (index, link) in self.links.iter().enumerate() {
            let exceptions = &mut buffers.exceptions;
            exceptions.clear();
            let ty = history.columns()[index].ty();
            let (is_blended, has_references) = (fraction > 0.0 && ty.blends, ty.has_references);
            if is_blended {
                history.teleports().for_each(|id| add_jump(exceptions, tables, id));
            }
            let column = &mut history.columns_mut()[index];
            if !column.is_active() {
                continue;
            }
            // A row that loses its value keeps its numbers, but has no references to blend with.
            if is_blended && has_references {
                column.find_losses(frame, &mut buffers.losing);
                buffers.losing.as_slice().iter().for_each(|&id| add_jump(exceptions, tables, id));
            }
            link.write(&mut live, Entities { tables, directory }, (column, moment), exceptions);
            for &id in self.census.immune_later().iter().filter(|&&id| !tables[id].is_spared) {
                if let (Some(row), Some(location)) = (column.present_row(id), tables[id].location) {
                    let jumps = exceptions.iter().any(|it| it.location == location);
                    let moment = if jumps { Moment { fraction: 0.0, ..moment } } else { moment };
                    link.write_one(
                        &mut live,
                        directory.handle(id),
                        (column.values_mut(), row),
                        moment,
                    );
                }
            }
        }
    }

    /// The first difference between the components of a living entity and those that it has at the
    /// cursor.
    pub fn compare(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        id: EntityId,
        playhead: Playhead<'_>,
    ) -> Option<Divergence> {
        let (name, handle) = (history.names().get(id), self.handle(id));
        let entity = || Some(alloc::format!("{name:?}"));
        let playhead =
            Playhead { handles: self.directory.mapping().before(&playhead.handles), ..playhead };
        let live = Live { adapter: &mut self.adapter, world };
        let mut columns =
            self.links.iter().zip(history.columns_mut()).filter(|(_, it)| it.is_active());
        columns.find_map(|(link, column)| {
            let mut found = None;
            match (column.present_row(id), link.has(&live, &self.tables, id, handle)) {
                (Some(row), true) => {
                    _ = link.component().get(&live, handle, &mut |value| {
                        found = column.values_mut().compare(&playhead, value, row, &entity);
                    })
                }
                (None, false) => {}
                (_, has) => {
                    found = Some(Divergence::of_presence(
                        playhead.frame,
                        column.ty().name,
                        entity(),
                        has,
                    ))
                }
            }
            found
        })
    }

    /// Runs the pause hooks of every member.
    pub fn pause(&mut self, history: &mut History<A::Entity>, world: &mut A::World) {
        if has_hooks(history) {
            self.take_census(history, world);
            self.for_each_living(|mirror, id| {
                let entry = mirror.tables[id];
                if history.lives().is_member(id) && !entry.is_immune && !entry.is_spared {
                    mirror.pause_entity(history, world, id);
                }
            });
            self.adapter.flush(world);
        }
    }

    /// Hands the frame shown back to the game: with its momentum, its order and its next handles.
    pub fn resume(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        playhead: Playhead<'_>,
    ) {
        if has_hooks(history) {
            self.for_each_living(|mirror, id| {
                mirror.resume_entity(
                    history,
                    world,
                    id,
                    (playhead.frame, &playhead.handles),
                    Fields::All,
                );
            });
            self.adapter.flush(world);
        }
        if A::CASCADES {
            self.take_census(history, world);
        }
        self.seek_locations(history);
        if A::ARRANGES {
            (0..self.tables.count()).for_each(|table| self.arrange(history, world, table));
        }
        self.churns_until = self.churns_until.min(playhead.frame.saturating_add(QUIET_FRAMES));
        if history.read_allocator(&mut self.buffers.allocator) {
            self.adapter.restore_allocator(world, &self.buffers.allocator);
        }
    }

    fn for_each_living(&mut self, mut action: impl FnMut(&mut Self, EntityId)) {
        for table in 0..self.tables.count() {
            for position in 0..self.tables.ids(table).len() {
                action(self, self.tables.ids(table)[position]);
            }
        }
    }

    fn pause_entity(&mut self, history: &History<A::Entity>, world: &mut A::World, id: EntityId) {
        if !core::mem::replace(&mut self.tables[id].is_paused, true) {
            self.run_hooks(history, world, id, Hook::Pause);
        }
    }

    /// Writes `fields` as they are in the frame that the columns are at, and runs the resume hooks.
    fn resume_entity(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        id: EntityId,
        (frame, others): (u64, &Handles<'_>),
        fields: Fields,
    ) {
        if !core::mem::take(&mut self.tables[id].is_paused) {
            return;
        }
        let (handle, handles) = (self.handle(id), self.directory.mapping().before(others));
        let moment = Moment { frame, fraction: 0.0, handles: &handles, fields };
        let mut live = Live { adapter: &mut self.adapter, world };
        for (link, column) in self.links.iter().zip(history.columns_mut()) {
            if let Some(row) = column.present_row(id).filter(|_| column.ty().has_hooks) {
                link.write_one(&mut live, handle, (column.values_mut(), row), moment);
            }
        }
        self.run_hooks(history, world, id, Hook::Resume);
    }

    fn run_hooks(
        &mut self,
        history: &History<A::Entity>,
        world: &mut A::World,
        id: EntityId,
        hook: Hook,
    ) {
        let (handle, mut live) = (self.handle(id), Live { adapter: &mut self.adapter, world });
        for (link, _) in
            self.links.iter().zip(history.columns()).filter(|(_, it)| it.ty().has_hooks)
        {
            link.component().modify(&mut live, handle, &mut |value| {
                value.run_hook(hook);
                true
            });
        }
    }

    /// Puts a table back in the order of the frame shown, so that queries repeat.
    fn arrange(&mut self, history: &History<A::Entity>, world: &mut A::World, table: usize) {
        let (order, handles) = (&mut self.buffers.order, &mut self.buffers.handles);
        if !self.tables.is_immune(table) && history.order(self.tables.ids(table), order) {
            handles.clear();
            handles.extend(order.drain(..).map(|(_, id)| self.directory.handle(id)));
            self.adapter.arrange(world, table, handles);
        }
    }
}

fn has_hooks<E: Copy + Eq>(history: &History<E>) -> bool {
    history.columns().iter().any(|column| column.ty().has_hooks)
}
