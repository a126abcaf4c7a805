//! The past of some entities, in the live world or in a second one.

use alloc::vec::Vec;
use core::ops::RangeBounds;

use bevy_ecs::prelude::*;

use super::adapter::BevyAdapter;
use super::playback::{BUSY, Playback};
use crate::world::WorldRecorder;
use crate::{Error, Mode};

/// A second playhead in the history of a Bevy world. See [`Playback::show`].
pub type View = crate::world::View<BevyAdapter>;

impl Playback {
    /// Has `members` go through their own past `frames` again while the world records on, as
    /// [`WorldRecorder::recall`] says. List the descendants that have [`Rewind`](super::Rewind) too.
    ///
    /// # Errors
    /// As there. Behind another request of the same `commands`, they come as
    /// [`PlaybackFailed`](super::PlaybackFailed).
    pub fn recall(
        &mut self,
        commands: &mut Commands,
        members: &[Entity],
        frames: impl RangeBounds<u64>,
        speed: impl Into<f64>,
    ) -> Result<(), Error> {
        let (members, speed) = (Vec::from(members), speed.into());
        let frames = (frames.start_bound().cloned(), frames.end_bound().cloned());
        self.in_turn(commands, move |entities| entities.recall(&members, frames, speed))
    }

    /// Changes the speed of the recall that `member` is in, for all of its group.
    ///
    /// # Errors
    /// As for [`WorldRecorder::set_recall_speed`].
    pub fn set_recall_speed(
        &mut self,
        commands: &mut Commands,
        member: Entity,
        speed: impl Into<f64>,
    ) -> Result<(), Error> {
        let speed = speed.into();
        self.in_turn(commands, move |entities| entities.set_recall_speed(member, speed))
    }

    /// Lets go of the group that `member` is recalled with, as the last tick left it.
    ///
    /// # Errors
    /// As for [`WorldRecorder::end_recall`].
    pub fn end_recall(&mut self, commands: &mut Commands, member: Entity) -> Result<(), Error> {
        self.in_turn(commands, move |entities| entities.end_recall(member))
    }

    /// Whether `member` is in a recall that goes on in the next frame, and was not immune at the last tick.
    #[must_use]
    pub fn is_recalled(&self, member: Entity) -> bool {
        self.history().is_ok_and(|history| history.entities.is_recalled(member))
    }

    /// The living entities that a recall will move in the next frame, each with its speed.
    pub fn recalled(&self) -> impl Iterator<Item = (Entity, f64)> {
        self.history().into_iter().flat_map(|history| history.entities.recalled())
    }

    /// Does `job` at once, unless it has to wait for a request.
    fn in_turn(
        &mut self,
        commands: &mut Commands,
        job: impl FnOnce(&mut WorldRecorder<BevyAdapter>) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Result<(), Error> {
        match (self.mode(), &mut self.controller) {
            (Mode::Playback, _) => Err(Error::InPlayback),
            (_, Some(controller)) if self.requests == 0 => {
                job(&mut controller.recorder_mut().entities)
            }
            _ => self.request(commands, |_| Ok(()), |it, _| job(&mut it.recorder_mut().entities)),
        }
    }

    /// Moves `view` to `position`, and makes `world` show the entities of that moment, as
    /// [`WorldRecorder::show`] says. `world` is a second one, such as that of a sub-app. It gets no resources.
    ///
    /// # Errors
    /// As there.
    pub fn show(&mut self, view: &mut View, world: &mut World, position: f64) -> Result<(), Error> {
        if position.is_finite() && position >= 0.0 {
            self.recorded(position as u64..=libm::ceil(position) as u64)?;
        }
        self.controller.as_mut().ok_or(BUSY)?.recorder_mut().entities.show(view, world, position)
    }

    /// The double that a recorded entity, living or dead, has in the world of `view`, if it is there.
    #[must_use]
    pub fn double_of(&self, view: &View, entity: Entity) -> Option<Entity> {
        self.history().ok()?.entities.double_of(view, entity)
    }

    /// The id in the recorded world of the entity that has this `double`, unless it is gone from there.
    #[must_use]
    pub fn original_of(&self, view: &View, double: Entity) -> Option<Entity> {
        self.history().ok()?.entities.original_of(view, double)
    }
}
