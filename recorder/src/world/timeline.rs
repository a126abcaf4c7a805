//! Recording a world, and bounding its history.

use super::component::Stage;
use super::lives::Verdict;
use super::roster::NEVER;
use super::{Adapter, Key, WorldRecorder};
use crate::buffer::{Buffer, enqueue, pop_back_if, pop_front_if, with_headroom};
use crate::{Divergence, Footprint, Handles, Load, MemoryReport, Playhead, Retention, Timeline};

impl<A: Adapter> Timeline for WorldRecorder<A> {
    type State<'a> = &'a mut A::World;

    fn prepare(&mut self, world: &mut &mut A::World, frame: u64) {
        self.run_deferred_despawns(world);
        self.ghosts.perform(Stage { adapter: &mut self.adapter, world }, &self.roster, frame);
    }

    fn record(&mut self, world: &mut &mut A::World, frame: u64) {
        let untracked_deaths = self.take_census(world);
        let Self { adapter, columns, roster, .. } = self;
        let mut stage = Stage { adapter, world };
        columns.iter_mut().for_each(|column| column.activate(roster));
        columns.iter_mut().for_each(|column| column.record(&mut stage, roster, frame));
        let is_tracked = |slot| columns.iter().any(|column| column.present_row(slot).is_some());
        self.lives.record(roster, frame, A::ARRANGES, is_tracked);
        self.renames.record(roster, frame);
        self.allocator.record(stage.adapter, stage.world, frame, untracked_deaths);
        for slot in self.next_teleports.drain(..).filter_map(|entity| roster.living(entity)) {
            enqueue(&mut self.teleports, (frame, slot));
        }
        roster.doubts.unrecorded.clear();
        roster.doubts.unsettled.clear();

        let first = self.range.as_ref().map_or(frame, |range| *range.start());
        self.set_range(first, frame);
        let is_full = self.retention.window.is_some_and(|window| frame - first >= window - 1);
        let slots = self.roster.slots.len();
        if is_full && self.retention.is_ring() && self.held.is_none_or(|held| slots > held) {
            self.hold(world, with_headroom(slots), with_headroom);
            self.columns.iter_mut().for_each(|column| column.values.stores.add_headroom());
        }
    }

    fn restore(&mut self, world: &mut &mut A::World, playhead: Playhead<'_>) {
        self.show(world, playhead);
    }

    fn pause(&mut self, world: &mut &mut A::World) {
        self.dismiss_stand_ins(world);
        self.next_teleports.clear();
        self.is_paused = true;
        self.freeze_all(world);
    }

    fn resume(&mut self, world: &mut &mut A::World, playhead: Playhead<'_>) {
        self.thaw_all(world, playhead);
        self.arrange(world);
        self.allocator.restore(&mut self.adapter, world, playhead.frame);
        (self.is_paused, self.repeats_from) = (false, playhead.frame);
    }

    fn compare(&mut self, world: &mut &mut A::World, playhead: Playhead<'_>) -> Option<Divergence> {
        self.find_divergence(world, playhead)
    }

    fn truncate_after(&mut self, frame: u64) {
        let Some(first) = self.range.as_ref().map(|range| *range.start()) else { return };
        self.lives.seek(&mut self.roster, self.shown, frame);
        for column in &mut self.columns {
            column.truncate_after(&mut self.roster.doubts, frame);
        }
        self.renames.truncate_after(&mut self.roster, frame);
        self.lives.truncate_after(&mut self.roster, first, frame);
        self.allocator.track.truncate_after(frame);
        self.ghosts.truncate_after(frame);
        while pop_back_if(&mut self.teleports, |&(at, _)| at > frame).is_some() {}
        self.expire(first);
        self.set_range(first, frame);
    }

    fn discard_before(&mut self, frame: u64) {
        self.columns.iter_mut().for_each(|column| column.discard_before(frame));
        self.lives.discard_before(frame);
        self.renames.discard_before(&mut self.roster, frame);
        self.allocator.track.discard_before(frame);
        while pop_front_if(&mut self.teleports, |&(at, _)| at <= frame).is_some() {}
        self.expire(frame);
        self.ghosts.discard_before(&self.roster, frame);
        self.set_range(frame, self.shown);
    }

    fn clear(&mut self) {
        for (slot, index) in self.roster.slots.iter().zip(0..) {
            if slot.is_kept {
                self.adapter.forget(Key(index));
            }
        }
        self.columns.iter_mut().for_each(super::column::Column::clear);
        self.roster.clear();
        self.lives.clear();
        self.renames.clear();
        self.allocator.clear();
        self.ghosts.clear();
        self.deferred_despawns.clear();
        self.teleports.clear();
        self.next_teleports.clear();
        (self.range, self.shown, self.is_paused) = (None, 0, false);
    }

    fn configure(&mut self, retention: Retention) {
        self.retention = retention;
        self.columns.iter_mut().for_each(|column| column.configure(retention));
        self.lives.configure(retention);
        self.allocator.configure(retention);
    }

    fn reserve(&mut self, world: &mut &mut A::World, frames: usize, load: Load) {
        let Load { entities, changing } = load;
        self.take_census(world);
        self.hold(world, entities, |_| entities);
        // Each spawn and despawn is a change too, and a despawn moves another entity.
        let changing = changing.min(entities) + 3 * entities.div_ceil(frames);
        self.columns.iter_mut().for_each(|column| column.reserve(frames, entities, changing));
        self.lives.reserve(frames, entities, changing);
        self.allocator.track.reserve(frames, entities, changing + 2);
    }

    fn footprint(&self) -> Footprint {
        let columns = self.columns.iter().map(|column| {
            // The rows of entities that have gone are reused once their frames are discarded.
            let own = column.values.footprint() + column.overhead();
            let rows = column.values.track.matrix_bytes();
            Footprint { fixed: own.fixed - rows, ..own } + self.roster.apportion(rows)
        });
        columns.sum::<Footprint>() + self.entity_footprint()
    }

    fn report(&self, report: &mut MemoryReport) {
        for column in &self.columns {
            report.parts.push(column.component.report(&column.values, column.overhead().total()));
        }
        report.push("entities", self.entity_footprint().total());
    }

    fn handles(&self) -> Handles<'_> {
        self.renames.handles()
    }
}

impl<A: Adapter> WorldRecorder<A> {
    fn set_range(&mut self, first: u64, last: u64) {
        (self.range, self.shown) = (Some(first..=last), last);
        let whole = self.columns.iter().filter(|it| it.since.is_some_and(|since| since <= first));
        self.recorded_types.clear();
        self.recorded_types.extend(whole.map(|column| column.id));
    }

    /// Ends the membership of the slots that have no tracked component from `first` on.
    fn expire(&mut self, first: u64) {
        while let Some(index) = self.lives.pop_expired(&self.roster, first) {
            self.columns.iter_mut().for_each(|column| column.release(index));
            let slot = &mut self.roster[index];
            // After a resume, the newest frame can have it immune although the world does not.
            let was_immune = slot.joined <= self.shown
                && self.lives.verdict(index, slot, self.shown) == Verdict::LeftAlone;
            (slot.joined, slot.until) = (NEVER, NEVER);
            if slot.is_immune || was_immune {
                slot.immune = 0..NEVER;
            }
            if core::mem::take(&mut slot.is_kept) {
                self.adapter.forget(Key(index));
            }
            if !slot.is_alive {
                self.roster.release(index);
            }
        }
    }

    /// Makes room for `entities` slots. `room` gives the same for each table and column, from the
    /// number that it has now.
    fn hold(&mut self, world: &mut A::World, entities: usize, room: impl Fn(usize) -> usize) {
        self.held = Some(entities);
        self.roster.hold(entities, &room);
        self.lives.hold(entities);
        self.renames.hold(entities);
        self.allocator.hold(entities);
        self.adapter.reserve(world, entities);
        let stage = Stage { adapter: &mut self.adapter, world };
        self.columns.iter_mut().for_each(|column| column.hold(&self.roster, &stage, &room));
        self.revivals.hold(entities);
        self.deferred_despawns.hold(entities);
        if A::ARRANGES {
            self.order.hold(entities);
            self.entities.hold(entities);
        }
    }

    fn entity_footprint(&self) -> Footprint {
        let lists = [&self.deferred_despawns, &self.next_teleports, &self.entities];
        let lists =
            lists.into_iter().map(Buffer::bytes).sum::<usize>() + self.recorded_types.bytes();
        Footprint::fixed(lists + self.columns.bytes() + self.revivals.bytes() + self.order.bytes())
            + self.roster.footprint()
            + self.lives.footprint(&self.roster)
            + self.renames.footprint()
            + self.allocator.footprint()
            + self.teleports.history_footprint()
            + self.adapter.footprint()
    }
}
