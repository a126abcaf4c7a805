//! What a controller asks of a world recorder.

use core::ops::RangeInclusive;

use super::WorldRecorder;
use crate::branch::BranchEdit;
use crate::buffer::{Buffer, Room, can_allocate};
use crate::error::Error;
use crate::findings::Divergence;
use crate::handles::Handles;
use crate::memory::{Footprint, MemoryReport};
use crate::retention::{Load, Retention};
use crate::slack::Slack;
use crate::status::Mode;
use crate::timeline::{Playhead, Timeline};
use crate::world::adapter::Adapter;
use crate::world::rooms::Rooms;

// Only a generic function that is never inlined can be compiled ahead, in the crate of an adapter.
impl<A: Adapter> Timeline for WorldRecorder<A> {
    type State<'a> = &'a mut A::World;

    #[inline(never)]
    fn check(&self, world: &&mut A::World) -> Result<(), Error> {
        self.mirror.check_world(world)?;
        if cfg!(debug_assertions) {
            self.mirror.check_despawns(world, &self.despawns)?;
            self.mirror.check_marks(&self.history, world)?;
        }
        Ok(())
    }

    fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
        Error::check_range(self.history.range(), range)?;
        self.mirror.check_columns(&self.history)
    }

    #[inline(never)]
    fn prepare(&mut self, world: &mut &mut A::World, frame: u64) {
        self.run_despawns(world);
        let is_repeat = self.mode == Mode::Repeating;
        if !is_repeat {
            self.free_rewound(world);
        }
        let both = (&mut self.history, &mut self.mirror);
        self.ghosts.show(both, world, (frame, is_repeat), &mut self.teleports);
        if is_repeat {
            self.teleports.clear();
        }
    }

    #[inline(never)]
    fn record(&mut self, world: &mut &mut A::World, frame: u64) {
        let changed = self.mirror.record(&mut self.history, world, frame, &self.teleports);
        self.teleports.clear();
        self.ghosts.record((&mut self.history, &self.mirror), frame);

        let retention = self.history.retention();
        if let Some(frames) = self.slack.due(frame, retention) {
            let rooms = Rooms::slack(self.history.lives().ids().len());
            self.mirror.fit(&mut self.history, rooms);
            self.history.prepare_rollback(frames);
        }
        let Some(window) = retention.window.filter(|_| retention.is_ring()) else { return };
        let frames = self.history.range().map_or(0, |range| frame - range.start());
        self.load.count(if frames == 0 { 0 } else { changed }, window);
        if let Some(rooms) = self.load.at_start(self.history.lives().ids().len()) {
            self.mirror.fit(&mut self.history, rooms);
        }
        if frames < window - 1 {
            self.mirror.prepare_swaps(world);
        } else if let Some(rooms) = self.load.lacking(self.history.lives().ids().len()) {
            self.hold(world, rooms);
            for column in self.history.columns_mut() {
                column.values_mut().fit_heap(Room::HEADROOM);
            }
        }
    }

    #[inline(never)]
    fn undo_record(&mut self, newest: Option<u64>) {
        self.teleports.extend(self.history.newest_teleports().map(|id| self.mirror.handle(id)));
        self.mirror.truncate(&mut self.history, newest);
        self.ghosts.undo_record(newest);
        if self.history.retention().budget.is_some() {
            self.mirror.free_undone(&mut self.history, self.ghosts.ids_needed());
            // With no frame, no `discard_before` follows.
            if newest.is_none() {
                self.mirror.shrink(&mut self.history);
            }
        }
    }

    #[inline(never)]
    fn restore(&mut self, world: &mut &mut A::World, playhead: Playhead<'_>) {
        if Error::check_frame(playhead.frame, self.history.range()).is_err() {
            return;
        }
        self.run_despawns(world);
        if playhead.mode == Mode::Repeating {
            self.check.begin((&mut self.history, &mut self.mirror), world, &playhead);
        }
        self.mirror.show(&mut self.history, world, playhead);
        if playhead.mode != Mode::Repeating {
            self.check.finish((&mut self.history, &mut self.mirror), world);
        }
    }

    #[inline(never)]
    fn pause(&mut self, world: &mut &mut A::World) {
        self.check.dismiss_substitutes((&mut self.history, &mut self.mirror), world);
        self.teleports.clear();
        self.mode = Mode::Playback;
        self.mirror.pause(&mut self.history, world);
    }

    #[inline(never)]
    fn resume(&mut self, world: &mut &mut A::World, playhead: Playhead<'_>) {
        if let Some(range) = self.history.range() {
            self.slack.resume((playhead.frame, *range.end()), playhead.is_rollback);
            self.mirror.resume(&mut self.history, world, playhead);
        }
        self.check.set_start(playhead.frame);
        self.mode = playhead.resumed_mode();
    }

    #[inline(never)]
    fn compare(&mut self, world: &mut &mut A::World, playhead: Playhead<'_>) -> Option<Divergence> {
        // Only live play leaves these waiting, and a rewind would lose them.
        let is_waiting = !self.despawns.is_empty() || !self.teleports.is_empty();
        if is_waiting && playhead.frame == self.history.cursor() {
            return Some(Divergence::new(playhead.frame, "", "updated", "waiting for an update"));
        }
        self.check.compare((&mut self.history, &mut self.mirror), world, playhead)
    }

    #[inline(never)]
    fn truncate_after(&mut self, frame: u64) {
        let Some((first, newest)) = self.history.range().map(RangeInclusive::into_inner) else {
            return;
        };
        if frame < first {
            return self.clear();
        }
        self.mirror.truncate(&mut self.history, Some(frame.min(newest)));
        self.ghosts.truncate_after((&self.history, &self.mirror), frame.min(newest));
    }

    #[inline(never)]
    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        match edit {
            _ if edit == BranchEdit::PROBE || self.history.range().is_none() => {}
            BranchEdit::Keep { frame, .. } if self.history.span(&(frame..=frame)).is_err() => {
                self.truncate_after(frame);
            }
            _ => {
                self.mirror.branch(&mut self.history, edit);
                self.ghosts.branch(edit, self.history.range().map_or(0, |it| *it.start()));
                // A column that began late may have been exchanged.
                self.mirror.watch_seeks(&mut self.history);
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn checksum(&mut self, frame: u64) -> Result<u64, Error> {
        Error::check_frame(frame, self.history.range())?;
        if self.mode == Mode::Playback {
            self.mirror.move_cursor(&mut self.history, frame);
        }
        Ok(self.history.checksum())
    }

    #[inline(never)]
    fn discard_before(&mut self, frame: u64) {
        let Some(range) = self.history.range() else { return };
        let frame = frame.clamp(*range.start(), self.history.cursor());
        self.history.discard_before(frame);
        self.mirror.follow_range(&mut self.history);
        self.ghosts.discard_before(frame);
        // The controller asks for this much when it is over its budget, before it gives up a frame.
        if frame == *range.start()
            && self.history.retention().frees(|| self.footprint().spare, &range)
        {
            self.mirror.shrink(&mut self.history);
            self.ghosts.shrink();
            self.despawns.fit(Room::Least);
        }
    }

    #[inline(never)]
    fn clear(&mut self) {
        self.mirror.clear(&mut self.history);
        self.check.clear();
        self.ghosts.clear();
        self.despawns.clear();
        self.teleports.clear();
        (self.mode, self.slack) = (Mode::Recording, Slack::default());
    }

    fn configure(&mut self, retention: Retention) {
        self.history.configure(retention);
    }

    #[inline(never)]
    fn reserve(&mut self, world: &mut &mut A::World, frames: usize, load: Load) {
        self.mirror.take_census(&mut self.history, world);
        // The census may have found more tables than the controller's estimate had.
        if self.history.retention().budget.is_none()
            && can_allocate(self.bytes_to_reserve(frames, load))
        {
            let rooms = self.load.reserve(load.entities);
            self.hold(world, rooms);
            self.mirror.adapter_mut().reserve_handles(world, load.entities);
            self.history.reserve(frames, load.entities, changes_per_frame(frames, load));
        }
    }

    fn bytes_to_reserve(&self, frames: usize, load: Load) -> usize {
        let values =
            self.history.reserved_bytes(frames, load.entities, changes_per_frame(frames, load));
        let bytes = values + load.entities as f64 * self.mirror.bytes_per_entity() as f64;
        if self.history.retention().budget.is_some() { 0 } else { bytes as usize }
    }

    #[inline(never)]
    fn footprint(&self) -> Footprint {
        self.mirror.column_footprints(&self.history).sum::<Footprint>() + self.entity_footprint()
    }

    #[inline(never)]
    fn report(&self, report: &mut MemoryReport) {
        let columns =
            self.history.columns().iter().zip(self.mirror.column_footprints(&self.history));
        report
            .parts
            .extend(columns.map(|(column, footprint)| column.values().report(footprint.total())));
        report.push("entities", self.entity_footprint().total());
    }

    fn handles(&self) -> Handles<'_> {
        self.mirror.handles()
    }

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut crate::format::Parts<'_>) {
        parts.add(self);
    }

    #[cfg(feature = "file")]
    fn loaded(&mut self, world: &mut &mut A::World, _: RangeInclusive<u64>) {
        self.mirror.enter_world(world);
        // Those that are to make way were listed as the last census found them.
        self.despawns.retain(|&it| self.mirror.adapter().is_immune(world, it) != Some(true));
    }
}

impl<A: Adapter> WorldRecorder<A> {
    fn run_despawns(&mut self, world: &mut A::World) {
        for index in 0..self.despawns.len() {
            // An error only says that it is gone already.
            if self.despawn(world, self.despawns[index]).is_err() {
                self.mirror.note_despawn(self.despawns[index]);
            }
        }
        self.despawns.clear();
    }

    /// Gives a budget back the memory of a crowd that has been rewound.
    fn free_rewound(&mut self, world: &mut A::World) {
        let spare = || self.footprint().spare;
        if self.history.has_unsettled_ids() && self.history.retention().misses(spare) {
            self.mirror.take_census(&mut self.history, world);
            self.mirror.shorten(&mut self.history, self.ghosts.ids_needed());
        }
    }

    fn hold(&mut self, world: &mut A::World, rooms: Rooms) {
        self.mirror.hold(&mut self.history, world, rooms);
        self.despawns.fit(rooms.changed);
    }

    fn entity_footprint(&self) -> Footprint {
        self.mirror.entity_footprint(&self.history)
            + self.ghosts.footprint()
            + self.despawns.fixed_footprint()
            + self.teleports.fixed_footprint()
    }
}

/// Each spawn and despawn is a change too, and a despawn moves another entity.
fn changes_per_frame(frames: usize, Load { entities, changing }: Load) -> usize {
    changing.min(entities).saturating_add(entities.div_ceil(frames).saturating_mul(3))
}
