//! Making the world show a frame, and handing it back to the game.

use super::column::Column;
use super::component::Stage;
use super::lives::Verdict;
use super::roster::Roster;
use super::{Adapter, Key, Revival, WorldRecorder};
use crate::Playhead;
use crate::schema::{Hook, Mode};

/// A hook that undoes every change would otherwise keep a restore going for ever.
const MOST_ROUNDS: usize = 4;

impl<A: Adapter> WorldRecorder<A> {
    pub(super) fn show(&mut self, world: &mut A::World, playhead: Playhead<'_>) {
        self.run_deferred_despawns(world);
        self.take_census(world);
        self.seek_histories(world, playhead);
        for _ in 0..if A::CASCADES { MOST_ROUNDS } else { 1 } {
            let mut is_reshaped = self.despawn_and_revive(world);
            self.renames.build_map(&self.roster, playhead.frame);
            is_reshaped |= self.insert_and_remove(world, playhead);
            if !is_reshaped {
                break;
            }
            self.adapter.flush(world);
            self.take_census(world);
        }

        let handles = self.renames.handles().before(&playhead.handles);
        let playhead = Playhead { handles, ..playhead };
        let until = |frame| self.teleports.partition_point(|&(at, _)| at <= frame);
        let next = playhead.frame + u64::from(playhead.fraction > 0.0);
        let teleported = self.teleports.range(until(playhead.frame)..until(next));
        let mut stage = Stage { adapter: &mut self.adapter, world };
        for column in &mut self.columns {
            column.write(&mut stage, &self.roster, &playhead, teleported.clone().map(|at| at.1));
        }
        self.adapter.flush(world);
        // No log says when an entity that is no member was immune, so each seek has to look again.
        let Roster { slots, doubts, .. } = &mut self.roster;
        doubts.unsettled.retain(|index| {
            let slot = &slots[index as usize];
            !slot.is_member()
                && slot.is_alive
                && !slot.is_immune
                && slot.immune.contains(&playhead.frame)
        });
    }

    pub(super) fn seek_histories(&mut self, world: &mut A::World, playhead: Playhead<'_>) {
        let left = core::mem::replace(&mut self.shown, playhead.frame);
        self.lives.seek(&mut self.roster, left, playhead.frame);
        // An entity that leaves time takes its momentum from the frame that it was last shown in.
        for at in 0..self.roster.doubts.unsettled.as_slice().len() {
            let index = self.roster.doubts.unsettled.as_slice()[at];
            let slot = &self.roster[index];
            if slot.is_frozen && slot.is_alive && self.verdict(world, index) == Verdict::LeftAlone {
                self.thaw(world, index, Playhead::at(left), Mode::Thaw);
            }
        }
        self.columns.iter_mut().for_each(|column| column.seek(&mut self.roster, playhead));
        self.renames.name_for(&mut self.roster, playhead.frame);
    }

    /// What the frame that the histories are at says of a slot.
    #[inline]
    pub(super) fn verdict(&mut self, world: &mut A::World, index: u32) -> Verdict {
        let (slot, stage) = (&self.roster[index], Stage { adapter: &mut self.adapter, world });
        let is_tracked = |column: &Column<A>| column.is_active && column.is_on(&stage, slot);
        if slot.is_member() || (slot.is_alive && self.columns.iter().any(is_tracked)) {
            self.lives.verdict(index, slot, self.shown)
        } else {
            Verdict::LeftAlone
        }
    }

    /// Tells whether there was any to despawn or revive.
    fn despawn_and_revive(&mut self, world: &mut A::World) -> bool {
        let mut has_despawned = false;
        // Backward, because taking entities from the end of their table moves no others.
        for at in (0..self.roster.doubts.unsettled.as_slice().len()).rev() {
            let index = self.roster.doubts.unsettled.as_slice()[at];
            if self.roster[index].is_alive && self.verdict(world, index) == Verdict::Absent {
                self.retire(world, index);
                has_despawned = true;
            }
        }
        self.revivals.clear();
        for at in 0..self.roster.doubts.unsettled.as_slice().len() {
            let index = self.roster.doubts.unsettled.as_slice()[at];
            if !self.roster[index].is_alive && self.verdict(world, index) == Verdict::Present {
                let slot = &self.roster[index];
                self.revivals.push(Revival {
                    key: Key(index),
                    recorded: slot.named,
                    entity: slot.handle,
                });
            }
        }
        if self.revivals.is_empty() {
            return has_despawned;
        }
        self.adapter.revive(world, &mut self.revivals);
        for &Revival { key: Key(index), entity, .. } in &self.revivals {
            self.renames.revive(&mut self.roster, index, entity);
            self.roster[index].is_kept = false;
        }
        true
    }

    /// Gives each entity in doubt the component types that it should have, and tells whether any
    /// had others.
    fn insert_and_remove(&mut self, world: &mut A::World, playhead: Playhead<'_>) -> bool {
        let has_hooks = self.has_hooks();
        let mut is_reshaped = false;
        for at in 0..self.roster.doubts.unsettled.as_slice().len() {
            let index = self.roster.doubts.unsettled.as_slice()[at];
            if !self.roster[index].is_alive || self.verdict(world, index) != Verdict::Present {
                continue;
            }
            if has_hooks {
                self.freeze(world, index);
            }
            let handles = self.renames.handles().before(&playhead.handles);
            let (slot, playhead) = (&self.roster[index], Playhead { handles, ..playhead });
            let mut stage = Stage { adapter: &mut self.adapter, world };
            for column in self.columns.iter_mut().filter(|column| column.is_active) {
                match (column.cell(index, slot.handle, &playhead), column.is_on(&stage, slot)) {
                    (Some(cell), false) => column.component.insert(&mut stage, cell),
                    (None, true) => {
                        column.keep(&stage, index, slot.handle);
                        column.component.remove(&mut stage, slot.handle);
                    }
                    _ => continue,
                }
                is_reshaped = true;
            }
        }
        is_reshaped
    }

    fn has_hooks(&self) -> bool {
        self.columns.iter().any(|column| column.values.has_hooks)
    }

    pub(super) fn freeze_all(&mut self, world: &mut A::World) {
        if self.has_hooks() {
            self.take_census(world);
            self.for_each_seated(|recorder, index| {
                if recorder.roster[index].is_member() && !recorder.roster[index].is_immune {
                    recorder.freeze(world, index);
                }
            });
            self.adapter.flush(world);
        }
    }

    pub(super) fn thaw_all(&mut self, world: &mut A::World, playhead: Playhead<'_>) {
        if self.has_hooks() {
            self.for_each_seated(|recorder, index| {
                recorder.thaw(world, index, playhead, Mode::Resume)
            });
            self.adapter.flush(world);
        }
    }

    fn for_each_seated(&mut self, mut action: impl FnMut(&mut Self, u32)) {
        for table in 0..self.roster.tables.len() {
            for position in 0..self.roster.tables[table].slots.len() {
                action(self, self.roster.tables[table].slots[position]);
            }
        }
    }

    fn freeze(&mut self, world: &mut A::World, index: u32) {
        let slot = &mut self.roster[index];
        if !core::mem::replace(&mut slot.is_frozen, true) {
            let mut stage = Stage { adapter: &mut self.adapter, world };
            for column in self.columns.iter().filter(|column| column.values.has_hooks) {
                column.component.hook(&mut stage, slot.handle, Hook::Pause);
            }
        }
    }

    fn thaw(&mut self, world: &mut A::World, index: u32, playhead: Playhead<'_>, mode: Mode) {
        let slot = &mut self.roster[index];
        if !core::mem::take(&mut slot.is_frozen) {
            return;
        }
        let handles = self.renames.handles().before(&playhead.handles);
        let playhead = Playhead { handles, ..playhead };
        let mut stage = Stage { adapter: &mut self.adapter, world };
        for column in self.columns.iter().filter(|column| column.values.has_hooks) {
            if let Some(cell) = column.cell(index, slot.handle, &playhead) {
                column.component.write(&mut stage, cell, mode);
            }
            column.component.hook(&mut stage, slot.handle, Hook::Resume);
        }
    }

    /// Puts each table back in the order of the frame shown, so that queries repeat.
    pub(super) fn arrange(&mut self, world: &mut A::World) {
        if A::CASCADES {
            self.take_census(world);
        }
        let tables = self.roster.tables.iter().enumerate();
        for (number, table) in tables.filter(|(_, table)| A::ARRANGES && !table.is_immune) {
            self.order.clear();
            self.order.extend(table.slots.iter().zip(0_u32..).map(|(&index, position)| {
                let slot = &self.roster[index];
                // Entities without a recorded seat keep their order, behind the others.
                let seat = self.lives.seat(index, slot, self.shown);
                let (table, position) =
                    seat.map_or((u32::MAX, position), |s| (s.table, s.position));
                (u64::from(table) << 32 | u64::from(position), slot.handle)
            }));
            if !self.order.is_sorted_by_key(|(rank, _)| *rank) {
                self.order.sort_unstable_by_key(|(rank, _)| *rank);
                self.entities.clear();
                self.entities.extend(self.order.iter().map(|(_, entity)| *entity));
                self.adapter.arrange(world, number, &self.entities);
            }
        }
    }
}
