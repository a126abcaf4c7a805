//! The timeline of what bevy_rapier has beside its recorded components.

use alloc::vec::Vec;

use bevy_ecs::prelude::*;

use super::engine::prelude::*;
use super::{context, events};
use crate::bevy::{Playback, Rewind};
use crate::{Divergence, Error, Footprint, MemoryReport, Playhead, Recorder, Retention, Timeline};

#[derive(Resource, Default)]
pub struct Steps {
    pub is_due: bool,
    /// Whether rapier has stepped, or time has moved, since the last pause.
    pub has_left_pause: bool,
}

#[derive(Default)]
pub struct PhysicsHistory {
    touches: Recorder<Vec<CollisionEvent>>,
    /// Only kept for its memory.
    listed: Vec<CollisionEvent>,
}

fn is_in_time<T: Component>(world: &World) -> bool {
    let Some((id, rewind)) = world.component_id::<T>().zip(world.component_id::<Rewind>()) else {
        return false;
    };
    let holders =
        world.archetypes().component_index().get(&id).into_iter().flat_map(|it| it.keys());
    holders.map(|&it| &world.archetypes()[it]).any(|it| it.contains(rewind) && !it.is_empty())
}

impl PhysicsHistory {
    fn is_undisturbed(&self, world: &mut World, playhead: Playhead<'_>) -> bool {
        let mut steps = world.get_resource_or_init::<Steps>();
        steps.has_left_pause |=
            self.touches.range().is_none_or(|range| *range.end() != playhead.frame);
        !steps.has_left_pause
    }
}

impl Timeline for PhysicsHistory {
    type State<'a> = &'a mut World;

    fn check(&self, world: &&mut World) -> Result<(), Error> {
        let reason = "bevy_rapier's multibody joints and soft bodies cannot be rewound: leave `Rewind` off them";
        if is_in_time::<MultibodyJoint>(world) || is_in_time::<SoftBody>(world) {
            Err(Error::Refused(reason))
        } else {
            Ok(())
        }
    }

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        events::list_known(world, &mut self.listed);
        Timeline::record(&mut self.touches, &mut &mut self.listed, frame);
        let is_pause = world.get_resource::<Playback>().is_some_and(Playback::is_playback);
        world.get_resource_or_init::<Steps>().has_left_pause = !is_pause;
    }

    fn restore(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        if !self.is_undisturbed(world, playhead) {
            context::follow(world);
            Timeline::restore(&mut self.touches, &mut &mut self.listed, playhead);
            events::restore_known(world, &self.listed);
        }
    }

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        if !self.is_undisturbed(world, playhead) {
            context::rebuild(world);
        }
    }

    fn compare(&mut self, _: &mut &mut World, _: Playhead<'_>) -> Option<Divergence> {
        None
    }

    fn truncate_after(&mut self, frame: u64) {
        self.touches.truncate_after(frame);
    }

    fn discard_before(&mut self, frame: u64) {
        self.touches.discard_before(frame);
    }

    fn clear(&mut self) {
        self.touches.clear();
    }

    fn configure(&mut self, retention: Retention) {
        self.touches.configure(retention);
    }

    fn footprint(&self) -> Footprint {
        self.touches.footprint()
            + Footprint::fixed(self.listed.capacity() * size_of::<CollisionEvent>())
    }

    fn report(&self, report: &mut MemoryReport) {
        report.push("bevy_rapier", self.footprint().total());
    }
}
