//! The timeline of an app: its entities, their order among siblings, and its resources.
//!
//! A tuple of timelines would need the world twice.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use bevy_ecs::prelude::*;

use super::adapter::BevyAdapter;
use super::hiding::{gather, is_marked};
use super::markers::Rewind;
use super::resources::ResourceAdapter;
use super::siblings::{SiblingIndex, Siblings};
use crate::world::{Adapter, WorldRecorder};
use crate::{
    Divergence, Error, Footprint, Handles, Load, MemoryReport, PlaybackController, Playhead,
    Retention, Timeline,
};

pub(super) type Controller = PlaybackController<History>;

#[derive(Default)]
pub(super) struct History {
    pub entities: WorldRecorder<BevyAdapter>,
    pub resources: WorldRecorder<ResourceAdapter>,
    siblings: Siblings,
    /// Only kept for its memory.
    family: Vec<Entity>,
}

impl History {
    pub fn new() -> Self {
        // With the marker tracked, a spawn rewinds even if no other component is.
        let entities = WorldRecorder::new().track::<Rewind>();
        Self { entities: entities.track::<ChildOf>().track::<SiblingIndex>(), ..Self::default() }
    }

    /// Despawns `root` with its descendants. Each marked one is kept by itself, because it may
    /// have another parent in the frame that brings it back.
    pub fn despawn(&mut self, world: &mut World, root: Entity) {
        if !self.entities.adapter().contains(world, root) {
            return;
        }
        gather(world, root, &mut self.family, |_| true);
        for &entity in self.family.iter().rev() {
            if entity == root || is_marked(world, entity) {
                // An error only says that a hook has despawned it already.
                self.entities.despawn(world, entity).ok();
            }
        }
    }
}

impl Timeline for History {
    type State<'a> = &'a mut World;

    fn check(&self, world: &&mut World) -> Result<(), Error> {
        self.entities.check(world)
    }

    fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
        self.entities.verify_history(range)
    }

    fn prepare(&mut self, world: &mut &mut World, frame: u64) {
        self.entities.prepare(world, frame);
        self.siblings.number(world);
    }

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        self.entities.record(world, frame);
        self.resources.record(world, frame);
    }

    fn restore(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        self.entities.restore(world, playhead);
        self.siblings.sort(world);
        // Last, so that what observers did to resources meanwhile is overwritten.
        self.resources.restore(world, playhead.after(&self.entities));
    }

    fn pause(&mut self, world: &mut &mut World) {
        self.entities.pause(world);
        self.resources.pause(world);
    }

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        self.entities.resume(world, playhead);
        self.resources.resume(world, playhead.after(&self.entities));
    }

    fn compare(&mut self, world: &mut &mut World, playhead: Playhead<'_>) -> Option<Divergence> {
        let of_entities = self.entities.compare(world, playhead);
        let mut of_resources = self.resources.compare(world, playhead.after(&self.entities));
        of_resources.iter_mut().for_each(|divergence| divergence.entity = None);
        of_entities.or(of_resources)
    }

    fn undo_record(&mut self, newest: Option<u64>) {
        self.entities.undo_record(newest);
        self.resources.undo_record(newest);
    }

    fn truncate_after(&mut self, frame: u64) {
        self.entities.truncate_after(frame);
        self.resources.truncate_after(frame);
    }

    fn discard_before(&mut self, frame: u64) {
        self.entities.discard_before(frame);
        self.resources.discard_before(frame);
    }

    fn clear(&mut self) {
        self.entities.clear();
        self.resources.clear();
    }

    fn configure(&mut self, retention: Retention) {
        self.entities.configure(retention);
        self.resources.configure(retention);
    }

    fn reserve(&mut self, world: &mut &mut World, frames: usize, load: Load) {
        self.entities.reserve(world, frames, load);
        self.resources.reserve(world, frames, Load::new(1));
    }

    fn bytes_to_reserve(&self, frames: usize, load: Load) -> usize {
        let resources = self.resources.bytes_to_reserve(frames, Load::new(1));
        self.entities.bytes_to_reserve(frames, load).saturating_add(resources)
    }

    fn footprint(&self) -> Footprint {
        self.entities.footprint() + self.resources.footprint()
    }

    fn report(&self, report: &mut MemoryReport) {
        self.entities.report(report);
        self.resources.report(report);
        // A world recorder ends its report with its own bookkeeping, as "entities".
        report.parts.last_mut().into_iter().for_each(|part| part.name = "resources");
    }

    fn handles(&self) -> Handles<'_> {
        self.entities.handles()
    }
}
