//! The timeline of an app: its entities, their order among siblings, its resources, and the
//! timelines that were added. A tuple of timelines would need the world twice.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::TypeId;
use core::ops::RangeInclusive;

use bevy_ecs::prelude::*;

use super::adapter::{BevyAdapter, ResourceAdapter};
use super::hiding::Family;
use super::markers::{Rewind, is_marked};
use super::notices::CameBackBare;
use super::relations::{Listed, NewParents, Orders};
use super::timelines::{Call, Edit, Purpose, Timelines};
#[cfg(feature = "file")]
use crate::file::Parts;
use crate::world::{Adapter, WorldRecorder};
use crate::{
    Branch, BranchEdit, Divergence, Error, Footprint, Handles, Load, MemoryReport, Mode,
    PlaybackController, Playhead, Retention, Timeline,
};

pub(super) type Controller = PlaybackController<History>;

/// A game also changes its world between ticks, and a pause must not lose that. So a pause records
/// one more frame, the *tail*, of which the controller knows nothing. It stands for the newest frame
/// until the playhead moves, and a resume takes it back.
///
/// ```text
///  frames  .. 7  8  9 | 10
///                  ^     ^ the tail: frame 9, and what `Update` did after it
///               playhead
/// ```
#[derive(Default)]
pub(super) struct History {
    pub entities: WorldRecorder<BevyAdapter>,
    pub resources: WorldRecorder<ResourceAdapter>,
    pub timelines: Timelines,
    pub orders: Orders<BevyAdapter>,
    /// The types that the plugin records for its own ends, and that a ghost must not get from its actor.
    pub unclipped: Vec<TypeId>,
    /// The controller's newest frame.
    newest: Option<u64>,
    /// Whether the pause that is about to come records a tail.
    pub wants_tail: bool,
    has_tail: bool,
    /// Invariant: only if there is a tail, and the playhead is on the newest frame.
    pub shows_tail: bool,
    /// The other branches that have a tail, and whether that was shown.
    tails: BTreeMap<Branch, bool>,
    /// Whether a load has yet to be shown.
    is_unshown: bool,
    /// The types that keep it from being saved, each with the fix.
    #[cfg_attr(not(feature = "file"), allow(dead_code))]
    pub unsaveable: Vec<(&'static str, &'static str)>,
    /// Those that have been named.
    #[cfg(feature = "file")]
    pub outsiders: BTreeMap<alloc::string::String, Entity>,
    /// It turns the paths in a file into handles.
    #[cfg(all(feature = "file", feature = "bevy-sprite-020"))]
    pub assets: Option<bevy_asset::AssetServer>,
    /// Only kept for its memory.
    family: Family,
}

impl History {
    pub fn new() -> Self {
        // With the marker tracked, a spawn rewinds even if no other component is.
        let entities = WorldRecorder::new().track::<Rewind>().track::<ChildOf>();
        let unclipped = alloc::vec![TypeId::of::<Rewind>()];
        let mut history = Self { entities, unclipped, ..Self::default() };
        history.orders.add::<Listed<ChildOf>>(&mut history.entities);
        history
    }

    /// Despawns `root` with its descendants. Each marked one is kept by itself, because it may
    /// have another parent in the frame that brings it back.
    pub fn despawn(&mut self, world: &mut World, root: Entity, mode: Mode) {
        if !self.entities.adapter().contains(world, root) {
            return;
        }
        self.family.gather(world, root, |_| true);
        for &entity in self.family.iter().rev() {
            if entity == root || is_marked(world, entity) {
                // A check keeps none of those that it has spawned again, but their observers are to see the same.
                let is_known =
                    || self.entities.get::<Rewind>(entity, self.newest.unwrap_or(0)).is_ok();
                self.entities.adapter_mut().hides_next = mode == Mode::Repeating && is_known();
                // An error only says that a hook has despawned it already.
                self.entities.despawn(world, entity).ok();
                self.entities.adapter_mut().hides_next = false;
            }
        }
    }

    /// The part of [`Timeline::check`] that needs the world mutable, to find their state.
    pub fn check_timelines(&self, world: &mut World) -> Result<(), Error> {
        self.timelines.check(world)
    }

    fn capture(&mut self, world: &mut &mut World, frame: u64) {
        self.entities.record(world, frame);
        self.entities.adapter_mut().copies.record(world, frame);
        self.resources.record(world, frame);
        self.timelines.call(world, Call::Record(frame));
    }

    fn take_tail(&mut self, mut world: &mut World) {
        let Some(newest) = self.newest else { return };
        // The entities are not prepared: their ghosts would be a frame ahead.
        self.timelines.call(world, Call::Prepare(newest + 1));
        self.orders.number(world);
        self.capture(&mut world, newest + 1);
        (self.has_tail, self.shows_tail) = (true, true);
    }

    /// What to show for a playhead of the controller's.
    fn shown<'a>(&mut self, mut playhead: Playhead<'a>) -> Playhead<'a> {
        if playhead.mode != Mode::Repeating {
            self.shows_tail &= Some(playhead.frame) == self.newest;
            debug_assert!(self.has_tail || !self.shows_tail);
            playhead.frame += u64::from(self.shows_tail);
        }
        playhead
    }

    fn restore_own(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        self.timelines.with_handles(playhead, &mut |playhead| {
            self.entities.adapter_mut().take_has_run_hooks();
            self.entities.restore(world, playhead);
            // Immutable values go in last, and what that sets off can change the others.
            if self.entities.adapter_mut().take_has_run_hooks() {
                self.entities.restore(world, playhead);
            }
            self.orders.sort(world);
            // Last, so that what observers did to resources meanwhile is overwritten.
            self.resources.restore(world, playhead.after(&self.entities));
        });
    }

    fn announce_bare(&mut self, world: &mut World) {
        for entity in self.entities.take_bare() {
            world.trigger(CameBackBare { entity });
        }
        world.flush();
    }

    fn edit(&mut self, edit: Edit) {
        edit.apply(&mut self.entities);
        edit.apply(&mut self.resources);
        self.timelines.edit(edit);
    }

    fn cut(&mut self, edit: Edit, newest: Option<u64>) {
        self.edit(edit);
        self.entities.adapter_mut().copies.truncate(newest);
        (self.newest, self.has_tail, self.shows_tail) = (newest, false, false);
    }
}

impl Timeline for History {
    type State<'a> = &'a mut World;

    fn check(&self, world: &&mut World) -> Result<(), Error> {
        self.entities.check(world)
    }

    fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
        let range = range.map(|range| *range.start()..=range.end() + u64::from(self.has_tail));
        self.entities.verify_history(range.clone())?;
        self.timelines.verify_history(range)
    }

    fn prepare(&mut self, world: &mut &mut World, frame: u64) {
        NewParents::mark(world, &mut self.entities, self.newest);
        self.entities.prepare(world, frame);
        self.announce_bare(world);
        self.timelines.call(world, Call::Prepare(frame));
        self.orders.number(world);
    }

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        self.capture(world, frame);
        self.newest = Some(frame);
    }

    fn restore(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        let (playhead, had_handles) = (self.shown(playhead), self.timelines.has_handles());
        self.restore_own(world, playhead);
        self.timelines.call_at(world, playhead.after(&self.entities), Purpose::Restore);
        // Components and resources may hold handles that those timelines have just changed. And the
        // holder of a file's resources is revived as if it were new, with none that it should lack.
        if core::mem::take(&mut self.is_unshown) || had_handles || self.timelines.has_handles() {
            self.restore_own(world, playhead);
        }
        self.announce_bare(world);
    }

    fn pause(&mut self, world: &mut &mut World) {
        if self.wants_tail {
            self.take_tail(world);
        }
        self.entities.pause(world);
        self.resources.pause(world);
        self.timelines.call(world, Call::Pause);
    }

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        let (mut again, playhead) = (playhead, self.shown(playhead));
        if !playhead.keeps_changes
            && self.timelines.begin_resume(world, playhead.after(&self.entities))
        {
            if again.mode == Mode::Recording {
                again.mode = Mode::Playback;
            }
            self.restore(world, again);
        }
        // First, as they may move entities between tables, which are then put in order.
        self.timelines.call_at(world, playhead.after(&self.entities), Purpose::Resume);
        self.timelines.with_handles(playhead, &mut |playhead| {
            self.entities.resume(world, playhead);
            self.resources.resume(world, playhead.after(&self.entities));
        });
        if !playhead.keeps_changes {
            // Anything that writes a link moves its source to the end.
            self.orders.sort(world);
            self.timelines.resume_last(world, playhead.after(&self.entities));
        }
    }

    fn compare(&mut self, world: &mut &mut World, playhead: Playhead<'_>) -> Option<Divergence> {
        let mut own = None;
        self.timelines.with_handles(playhead, &mut |playhead| {
            let of_entities = self.entities.compare(world, playhead);
            let mut of_resources = self.resources.compare(world, playhead.after(&self.entities));
            of_resources.iter_mut().for_each(|divergence| divergence.entity = None);
            own = of_entities.or(of_resources);
        });
        own.or(self.timelines.call_at(world, playhead.after(&self.entities), Purpose::Compare))
    }

    fn undo_record(&mut self, newest: Option<u64>) {
        self.cut(Edit::UndoRecord(newest), newest);
    }

    fn truncate_after(&mut self, frame: u64) {
        match self.shows_tail {
            // What the game asked of the tail, such as a teleport, goes to the next frame.
            true => self.undo_record(Some(frame)),
            false => self.cut(Edit::TruncateAfter(frame), Some(frame)),
        }
    }

    fn branch(&mut self, mut edit: BranchEdit) -> Result<(), Error> {
        match &mut edit {
            &mut BranchEdit::Keep { branch, frame } => {
                let shows_tail = core::mem::take(&mut self.shows_tail);
                self.tails
                    .extend(core::mem::take(&mut self.has_tail).then_some((branch, shows_tail)));
                self.newest = self.newest.map(|_| frame);
            }
            BranchEdit::Rejoin { branch, last } => {
                let tail = self.tails.remove(branch);
                (self.has_tail, self.shows_tail) = (tail.is_some(), tail == Some(true));
                self.newest = self.newest.map(|_| *last);
                *last += u64::from(self.has_tail);
            }
            BranchEdit::Drop { branch } => _ = self.tails.remove(branch),
        }
        self.timelines.branch(edit)?;
        self.entities.branch(edit)?;
        for entity in self.entities.adapter_mut().copies.branch(edit) {
            // A frame before the fork can have it, unless a restore has been there since its death.
            let is_known = self.entities.get::<Rewind>(entity, self.newest.unwrap_or(0)).is_ok();
            self.entities.adapter_mut().copies.keep_only_if(entity, is_known);
        }
        self.resources.branch(edit)
    }

    fn checksum(&mut self, frame: u64) -> Result<u64, Error> {
        Ok(self.entities.checksum(frame)?.rotate_left(1) ^ self.resources.checksum(frame)?)
    }

    fn discard_before(&mut self, frame: u64) {
        self.edit(Edit::DiscardBefore(frame));
        self.entities.adapter_mut().copies.discard_before(frame);
    }

    fn clear(&mut self) {
        self.cut(Edit::Clear, None);
        self.tails.clear();
    }

    fn configure(&mut self, retention: Retention) {
        self.edit(Edit::Configure(retention));
    }

    fn reserve(&mut self, world: &mut &mut World, frames: usize, load: Load) {
        self.entities.reserve(world, frames, load);
        self.resources.reserve(world, frames, Load::new(1));
        self.timelines.call(world, Call::Reserve(frames, load));
    }

    fn bytes_to_reserve(&self, frames: usize, load: Load) -> usize {
        let own = self.entities.bytes_to_reserve(frames, load);
        own.saturating_add(self.resources.bytes_to_reserve(frames, Load::new(1)))
            .saturating_add(self.timelines.bytes_to_reserve(frames, load))
    }

    fn footprint(&self) -> Footprint {
        self.entities.footprint() + self.resources.footprint() + self.timelines.footprint()
    }

    fn report(&self, report: &mut MemoryReport) {
        self.entities.report(report);
        self.resources.report(report);
        // A world recorder ends its report with its own bookkeeping, as "entities".
        report.parts.last_mut().into_iter().for_each(|part| part.name = "resources");
        self.timelines.report(report);
    }

    fn handles(&self) -> Handles<'_> {
        self.entities.handles()
    }

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut Parts<'_>) {
        self.unsaveable.iter().for_each(|(name, reason)| parts.refuse(name, reason));
        #[cfg(feature = "bevy-sprite-020")]
        self.assets.iter().for_each(|assets| parts.provide(assets));
        self.entities.file_parts(parts);
        parts.scope("resources", |parts| self.resources.file_parts(parts));
        self.timelines.file_parts(parts);
    }

    #[cfg(feature = "file")]
    fn loaded(&mut self, world: &mut &mut World, range: RangeInclusive<u64>) {
        super::hiding::spare(world, &self.outsiders.values().copied().collect());
        self.entities.loaded(world, range.clone());
        self.resources.loaded(world, range.clone());
        self.timelines.call(world, Call::Loaded(*range.start(), *range.end()));
        (self.newest, self.is_unshown) = (Some(*range.end()), true);
    }
}
