//! What a system can ask of time: checked at once, and done by a command.

use alloc::string::String;
use core::time::Duration;

use bevy_ecs::prelude::*;

use super::adapter::Clip;
use super::commands::RewindCommandsExt;
use super::driver;
use super::history::Controller;
use super::markers::Rewind;
use super::playback::{BUSY, Playback};
use super::ticking::follow_fixed_time;
use crate::bevy_shared::edit;
use crate::world::Play;
use crate::{Error, Load, Mode, Status};

impl Playback {
    /// Queues `job`, unless `foresee` refuses it. That also shows its effect until it has run.
    pub(super) fn request(
        &mut self,
        commands: &mut Commands,
        foresee: impl FnOnce(&mut Status) -> Result<(), Error>,
        job: impl FnOnce(&mut Controller, &mut World) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Result<(), Error> {
        match foresee(&mut self.status) {
            // A determinism check or a rollback repeats the systems that made these requests the first time.
            Ok(()) if self.status.mode() == Mode::Repeating => return Ok(()),
            Err(Error::Repeating) => return Ok(()),
            foreseen => foreseen?,
        }
        self.requests += 1;
        self.pauses_later &= !self.is_playback();
        commands.queue(|world: &mut World| {
            driver::run(world, |controller, world| {
                let mut resource = driver::playback(world)?;
                resource.requests = resource.requests.saturating_sub(1);
                job(controller, world)
            });
        });
        Ok(())
    }

    /// Rewinds at the speed of play for as long as `is_held`, and resumes when it no longer is.
    /// Call it in every frame with the state of a key. With nothing to rewind it does nothing, and
    /// it does not end a pause that something else has begun.
    ///
    /// ```
    /// use bevy_app::prelude::*;
    /// use bevy_ecs::prelude::*;
    /// use recorder::bevy::{Playback, RewindPlugin};
    ///
    /// fn rewind(mut playback: ResMut<Playback>, mut commands: Commands) {
    ///     let is_held = playback.frame() == 5 || playback.is_playback();
    ///     playback.rewind_while(&mut commands, is_held);
    /// }
    ///
    /// let mut app = App::new();
    /// app.add_plugins(RewindPlugin::default()).add_systems(FixedPreUpdate, rewind);
    /// (0..8).for_each(|_| app.world_mut().run_schedule(bevy_app::FixedMain));
    /// assert_eq!(app.world().resource::<Playback>().frame(), 2);
    /// ```
    pub fn rewind_while(&mut self, commands: &mut Commands, is_held: bool) {
        if is_held {
            self.is_held = self.play(commands, -1.0).is_ok();
        } else if core::mem::take(&mut self.is_held) {
            self.resume(commands);
        }
    }

    /// Stops recording, and sets the speed to 0.
    ///
    /// What the game has done since the last tick stays until the playhead moves, so a pause menu
    /// loses nothing. Within a fixed tick, the pause goes back to the end of the one before.
    ///
    /// # Errors
    /// [`Error::NothingRecorded`].
    pub fn pause(&mut self, commands: &mut Commands) -> Result<(), Error> {
        if self.is_in_transition && self.status.mode() == Mode::Recording {
            self.range().ok_or(Error::NothingRecorded)?;
            self.pauses_later = true;
            return Ok(());
        }
        self.request(commands, Status::pause, |it, world| {
            driver::pause(it, world, |it, world| it.pause(world))
        })
    }

    /// Pauses if need be, and sets how many frames the playhead moves per fixed tick: -1 rewinds,
    /// 0.25 is slow motion. It can be called for as long as a key is held.
    ///
    /// # Errors
    /// [`Error::InvalidSpeed`] and [`Error::NothingRecorded`].
    pub fn play(&mut self, commands: &mut Commands, speed: impl Into<f64>) -> Result<(), Error> {
        let speed = speed.into();
        let play = move |it: &mut Controller, world: &mut World| it.play(world, speed);
        self.request(commands, |it| it.play(speed), move |it, world| driver::pause(it, world, play))
    }

    /// Pauses if need be, and restores the world to `frame`. Later frames are kept.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] and [`Error::NothingRecorded`].
    pub fn seek(&mut self, commands: &mut Commands, frame: u64) -> Result<(), Error> {
        self.request(
            commands,
            |it| it.seek(frame),
            move |it, world| driver::travel(it, world, |it, world| it.seek(world, frame)),
        )
    }

    /// [Seeks](Self::seek) to the frame nearest to a time on the scale of
    /// [`seconds`](Self::seconds).
    ///
    /// # Errors
    /// [`Error::InvalidTime`], and those of `seek`.
    pub fn seek_seconds(
        &mut self,
        commands: &mut Commands,
        seconds: impl Into<f64>,
    ) -> Result<(), Error> {
        self.seek(commands, self.timestep.ok_or(Error::NothingRecorded)?.frames(seconds)?)
    }

    /// Continues live play from the recorded frame under the playhead, and discards every later
    /// frame, unless it keeps [branches](Self::branches). Does nothing while recording. Within a fixed tick, play continues with the next one.
    pub fn resume(&mut self, commands: &mut Commands) {
        self.pauses_later = false;
        if self.status.mode() == Mode::Playback {
            (self.is_resuming, self.is_held) = (true, false);
            // Playback can always end.
            self.request(commands, Status::resume, driver::resume).ok();
        } else if cfg!(feature = "file") {
            // A load that is queued before it pauses, and `status` cannot foresee that.
            let loads = self.loads;
            commands.queue(move |world: &mut World| {
                if let Some(mut resource) =
                    driver::playback(world).ok().filter(|it| it.loads != loads)
                {
                    resource.is_resuming |= resource.is_playback();
                    driver::run(world, driver::resume);
                }
            });
        }
    }

    /// Resumes if need be, and forgets all frames, messages and bookmarks, as for a new level.
    pub fn clear(&mut self, commands: &mut Commands) {
        self.resume(commands);
        let foresee = |status: &mut Status| {
            status.clear();
            Ok(())
        };
        let clear = |controller: &mut Controller, world: &mut World| {
            controller.resume_and_clear(&mut *world)?;
            driver::playback(world).map(|mut it| it.restarts += 1)
        };
        self.request(commands, foresee, clear).ok();
    }

    /// Names the current [`frame`](Self::frame), taking the name from any frame that had it. The
    /// bookmark exists from when the command has run until its frame is discarded.
    ///
    /// # Errors
    /// [`Error::NothingRecorded`].
    pub fn bookmark(
        &mut self,
        commands: &mut Commands,
        name: impl Into<String>,
    ) -> Result<(), Error> {
        let name = name.into();
        self.range().ok_or(Error::NothingRecorded)?;
        self.request(commands, |_| Ok(()), |it, _| it.bookmark(name))
    }

    /// [Seeks](Self::seek) to a bookmark on the current branch.
    ///
    /// # Errors
    /// [`Error::UnknownBookmark`].
    pub fn seek_bookmark(&mut self, commands: &mut Commands, name: &str) -> Result<(), Error> {
        if self.status.mode() == Mode::Repeating {
            return Ok(());
        }
        self.seek(commands, self.bookmarked(name)?)
    }

    /// Removes a bookmark.
    ///
    /// # Errors
    /// [`Error::UnknownBookmark`].
    pub fn remove_bookmark(&mut self, commands: &mut Commands, name: &str) -> Result<(), Error> {
        if self.status.mode() == Mode::Repeating {
            return Ok(());
        }
        self.bookmarked(name)?;
        let name = String::from(name);
        self.request(commands, |_| Ok(()), move |it, _| it.remove_bookmark(&name).map(drop))
    }

    fn bookmarked(&self, name: &str) -> Result<u64, Error> {
        let is_kept = |frame| self.range().is_some_and(|range| range.contains(&frame));
        let mut marks = self.controller.as_ref().ok_or(BUSY)?.bookmarks();
        let found = marks.find(|&(known, frame)| known == name && is_kept(frame));
        found.map(|(_, frame)| frame).ok_or_else(|| Error::UnknownBookmark(name.into()))
    }

    /// Plays `clip` on `ghosts`, one for each of its actors, from the next frame on. They are given
    /// [`Rewind`], and may have been spawned by the same `commands`.
    ///
    /// # Errors
    /// [`Error::InPlayback`], [`Error::CastMismatch`] and [`Error::UnknownEntity`]. A starting
    /// frame that the clip lacks, or a ghost that has left by the time that the command runs, is
    /// reported by [`PlaybackFailed`](super::PlaybackFailed).
    pub fn play_clip(
        &mut self,
        commands: &mut Commands,
        clip: &Clip,
        ghosts: &[Entity],
        play: Play,
    ) -> Result<(), Error> {
        self.check_live(commands, ghosts)?;
        if ghosts.len() != clip.actors().len() {
            return Err(Error::CastMismatch { actors: clip.actors().len(), ghosts: ghosts.len() });
        }
        let (clip, ghosts) = (clip.clone(), ghosts.to_vec());
        // Not a request: a determinism check needs the markers too.
        commands.queue(move |world: &mut World| {
            driver::run(world, move |controller, world| {
                controller.recorder_mut().entities.play_clip(world, &clip, &ghosts, play)?;
                for ghost in ghosts {
                    edit(world, ghost, |ghost| _ = ghost.insert_if_new(Rewind));
                }
                Ok(())
            });
        });
        Ok(())
    }

    /// Stops any clip that is playing on `ghost`, which stays as it is.
    ///
    /// # Errors
    /// [`Error::InPlayback`] and [`Error::UnknownEntity`].
    pub fn stop_clip(&mut self, commands: &mut Commands, ghost: Entity) -> Result<(), Error> {
        self.check_live(commands, &[ghost])?;
        self.request(
            commands,
            |_| Ok(()),
            move |it, world| it.recorder_mut().entities.stop_clip(world, ghost),
        )
    }

    /// Like [`RewindCommandsExt::mark_teleport`](super::RewindCommandsExt::mark_teleport), with the
    /// errors that the other recorders give.
    ///
    /// # Errors
    /// [`Error::InPlayback`] and [`Error::UnknownEntity`].
    pub fn mark_teleport(&self, commands: &mut Commands, entity: Entity) -> Result<(), Error> {
        self.check_live(commands, &[entity])?;
        commands.entity(entity).mark_teleport();
        Ok(())
    }

    fn check_live(&self, commands: &mut Commands, entities: &[Entity]) -> Result<(), Error> {
        if self.is_playback() {
            return Err(Error::InPlayback);
        }
        let all_exist = entities.iter().all(|&entity| commands.get_entity(entity).is_ok());
        if all_exist { Ok(()) } else { Err(Error::UnknownEntity) }
    }

    /// Keeps exactly the last `frames` frames, from the next one that is recorded. A history stays
    /// packed, or a ring, until it is cleared.
    ///
    /// # Errors
    /// [`Error::EmptyWindow`] if `frames` is 0.
    pub fn set_window(&mut self, frames: u64) -> Result<(), Error> {
        self.controller.as_mut().ok_or(BUSY)?.set_window(frames)?;
        self.duration = None;
        Ok(())
    }

    /// Like [`set_window`](Self::set_window), for enough frames to go back by `duration`.
    pub const fn set_duration(&mut self, duration: Duration) {
        self.duration = Some(duration);
    }

    /// Holds at most `bytes` of heap memory, from the next frame that is recorded.
    ///
    /// # Errors
    /// [`Error::BudgetTooSmall`].
    pub fn set_budget(&mut self, bytes: usize) -> Result<(), Error> {
        self.controller.as_mut().ok_or(BUSY)?.set_budget(bytes)
    }

    /// Allocates now what the history of a full window of `load` needs. Call it from an exclusive
    /// system, once the types are registered and `Time<Fixed>` has its rate.
    ///
    /// # Errors
    /// [`Error::NoWindow`] and [`Error::ReservationTooLarge`].
    pub fn reserve(world: &mut World, load: Load) -> Result<(), Error> {
        follow_fixed_time(world)?;
        driver::with_controller(world, |controller, world| controller.reserve(world, load))
    }
}
