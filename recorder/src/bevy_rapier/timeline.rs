//! The timeline of what bevy_rapier has beside its recorded components.

use alloc::vec::Vec;

use bevy_ecs::prelude::*;

use super::engine::prelude::*;
use super::{context, events, sleepers};
use crate::bevy::Rewind;
use crate::bevy_physics::{InTime, OutsideTime, is_playback};
use crate::bevy_shared::{ShownBranch, keeps_frames_in};
use crate::{Error, Footprint, MemoryReport, Playhead, Recordable, Recorder, Timeline};

#[derive(Resource, Default)]
pub struct Steps {
    pub is_due: bool,
    /// Whether rapier has stepped, or time has moved, since the last pause.
    pub has_left_pause: bool,
}

#[derive(Default)]
pub struct PhysicsHistory {
    frames: Recorder<Notes>,
    /// Those of the frame that was last recorded or restored.
    notes: Notes,
    shown: ShownBranch,
}

#[derive(Recordable, Default)]
struct Notes {
    touches: Vec<CollisionEvent>,
    /// The contexts whose pipeline the game has stopped, as a game-over screen does.
    stopped: Vec<Entity>,
    /// See [`sleepers`].
    #[record(missing)]
    hanging: Vec<Entity>,
}

fn list_stopped(InMut(stopped): InMut<Vec<Entity>>, all: Query<(Entity, &RapierConfiguration)>) {
    stopped.clear();
    stopped.extend(all.iter().filter(|it| !it.1.physics_pipeline_active).map(|it| it.0));
}

fn stop_only(InRef(stopped): InRef<Vec<Entity>>, all: Query<(Entity, &mut RapierConfiguration)>) {
    for (context, mut settings) in all {
        settings.physics_pipeline_active = !stopped.contains(&context);
    }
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
    fn is_undisturbed(&mut self, world: &mut World, playhead: Playhead<'_>) -> bool {
        let mut steps = world.get_resource_or_init::<Steps>();
        steps.has_left_pause |= self.shown.has_changed()
            || self.frames.range().is_none_or(|range| *range.end() != playhead.frame);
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
        self.shown.has_changed();
        events::list_known(world, &mut self.notes.touches);
        world.run_system_cached_with(list_stopped, &mut self.notes.stopped).ok();
        self.notes.hanging.clear();
        world
            .run_system_cached_with(sleepers::list_hanging::<InTime>, &mut self.notes.hanging)
            .ok();
        Timeline::record(&mut self.frames, &mut &mut self.notes, frame);
        let is_pause = is_playback(world);
        world.get_resource_or_init::<Steps>().has_left_pause = !is_pause;
    }

    fn restore(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        if !self.is_undisturbed(world, playhead) {
            context::follow(world);
            Timeline::restore(&mut self.frames, &mut &mut self.notes, playhead);
            events::restore_known(world, &self.notes.touches);
        }
    }

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        if !self.is_undisturbed(world, playhead) {
            world.run_system_cached_with(stop_only, &self.notes.stopped).ok();
            let mut hanging = self.notes.hanging.clone();
            world.run_system_cached_with(sleepers::list_hanging::<OutsideTime>, &mut hanging).ok();
            context::rebuild(world);
            world.run_system_cached_with(sleepers::note_all_but, &hanging[..]).ok();
        }
    }

    keeps_frames_in!(frames, shown);

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut crate::file::Parts<'_>) {
        parts.scope("bevy_rapier", |parts| self.frames.file_parts(parts));
    }

    #[cfg(feature = "file")]
    fn loaded(&mut self, world: &mut &mut World, range: core::ops::RangeInclusive<u64>) {
        self.frames.loaded(&mut &mut Notes::default(), range);
        world.get_resource_or_init::<Steps>().has_left_pause = true;
    }

    fn footprint(&self) -> Footprint {
        self.frames.footprint()
            + Footprint::fixed(
                self.notes.touches.capacity() * size_of::<CollisionEvent>()
                    + (self.notes.stopped.capacity() + self.notes.hanging.capacity())
                        * size_of::<Entity>(),
            )
    }

    fn report(&self, report: &mut MemoryReport) {
        report.push("bevy_rapier", self.footprint().total());
    }
}
