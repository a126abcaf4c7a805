//! Taking the world from the game, and handing it back.

use super::{Mirror, QUIET_FRAMES};
use crate::handles::Handles;
use crate::index::EntityId;
use crate::schema::{Fields, Hook};
use crate::timeline::Playhead;
use crate::values::Moment;
use crate::world::adapter::Adapter;
use crate::world::component::Live;
use crate::world::history::History;

impl<A: Adapter> Mirror<A> {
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
        if playhead.keeps_changes {
            self.take_census(history, world);
        }
        if has_hooks(history) {
            let fields = if playhead.keeps_changes { Fields::ResumeOnly } else { Fields::All };
            let moment = (playhead.frame, &playhead.handles);
            self.for_each_living(|mirror, id| {
                mirror.resume_entity(history, world, id, moment, fields)
            });
            self.adapter.flush(world);
        }
        if A::CASCADES {
            self.take_census(history, world);
        }
        // Sorting would undo the swap by which a move's despawn has filled its gap, and shift all behind that.
        if A::ARRANGES && !playhead.keeps_changes {
            self.arrange(history, world);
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

    pub(super) fn pause_entity(
        &mut self,
        history: &History<A::Entity>,
        world: &mut A::World,
        id: EntityId,
    ) {
        if !core::mem::replace(&mut self.tables[id].is_paused, true) {
            self.run_hooks(history, world, id, Hook::Pause);
        }
    }

    /// Writes `fields` as they are in the frame that the columns are at, and runs the resume hooks.
    pub(super) fn resume_entity(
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
        for (index, link) in self.links.iter().enumerate() {
            let row = history.present_row(history.slot(id), index);
            let column = &mut history.columns_mut()[index];
            if let Some(row) = row.filter(|_| column.ty().has_hooks) {
                link.write_one(&mut live, handle, (column.values_mut(), row), moment);
            }
        }
        self.run_hooks(history, world, id, Hook::Resume);
    }

    pub(super) fn run_hooks(
        &mut self,
        history: &History<A::Entity>,
        world: &mut A::World,
        id: EntityId,
        hook: Hook,
    ) {
        let (handle, mut live) = (self.handle(id), Live { adapter: &mut self.adapter, world });
        for (link, _) in
            self.links.iter_mut().zip(history.columns()).filter(|(_, it)| it.ty().has_hooks)
        {
            link.knows_stale = false;
            link.component.modify(&mut live, handle, &mut |value| {
                value.run_hook(hook);
                true
            });
        }
    }
}

pub(super) fn has_hooks<E: Copy + Eq>(history: &History<E>) -> bool {
    history.columns().iter().any(|column| column.ty().has_hooks)
}
