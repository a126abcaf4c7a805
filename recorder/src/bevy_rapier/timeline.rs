//! The timeline of what bevy_rapier has beside its recorded components.

use alloc::vec::Vec;

use bevy_ecs::prelude::*;

use super::engine::prelude::*;
use super::{context, events};
use crate::bevy::Rewind;
use crate::bevy_physics::is_playback;
use crate::bevy_shared::keeps_frames_in;
use crate::{Error, Footprint, MemoryReport, Playhead, Recorder, Timeline};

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

fn is_rewound<T: Component>(world: &World) -> bool {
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
        if is_rewound::<MultibodyJoint>(world) || is_rewound::<SoftBody>(world) {
            Err(Error::Refused(reason))
        } else {
            Ok(())
        }
    }

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        events::list_known(world, &mut self.listed);
        Timeline::record(&mut self.touches, &mut &mut self.listed, frame);
        let is_pause = is_playback(world);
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

    keeps_frames_in!(touches);

    fn footprint(&self) -> Footprint {
        self.touches.footprint()
            + Footprint::fixed(self.listed.capacity() * size_of::<CollisionEvent>())
    }

    fn report(&self, report: &mut MemoryReport) {
        report.push("bevy_rapier", self.footprint().total());
    }
}
