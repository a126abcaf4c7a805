//! The world recorder's methods to cut clips, and to play them on ghosts.

use alloc::vec::Vec;
use core::ops::RangeBounds;

use super::WorldRecorder;
use crate::error::Error;
use crate::world::adapter::Adapter;
use crate::world::clip::Clip;
use crate::world::ghosts::Play;

impl<A: Adapter> WorldRecorder<A> {
    /// Copies the tracked components of `actors` over `frames`. An open end of `frames` is that
    /// end of the history. To keep the future that a resume will discard, cut it before resuming.
    ///
    /// # Errors
    /// [`Error::NothingRecorded`], [`Error::EmptySpan`], [`Error::OutOfRange`] and
    /// [`Error::UnknownEntity`].
    pub fn clip(
        &self,
        actors: &[A::Entity],
        frames: impl RangeBounds<u64>,
    ) -> Result<Clip<A>, Error> {
        let span = self.history.span(&frames)?;
        let with_id = |&handle| Some((handle, self.mirror.find(&self.history, handle)?));
        let actors: Option<Vec<_>> = actors.iter().map(with_id).collect();
        let actors = actors.ok_or(Error::UnknownEntity)?;
        #[cfg(feature = "file")]
        let naming = crate::world::naming::Naming::of_loaded(&self.history, &self.mirror, span.0);
        #[cfg(not(feature = "file"))]
        let naming = None;
        Ok(Clip::cut((&self.history, &self.mirror), &actors, span, naming.as_ref()))
    }

    /// Plays `clip` on `ghosts`, one for each of its actors, in place of anything that they were
    /// playing. From the next update on, each gets the components that its actor had, before the
    /// frame is recorded. Handles of actors become those of their ghosts.
    ///
    /// ```
    /// use recorder::PlaybackController;
    /// use recorder::hecs::WorldRecorder;
    /// use recorder::world::Play;
    ///
    /// let mut world = hecs::World::new();
    /// let mut playback = PlaybackController::new(WorldRecorder::new().track::<i32>());
    /// let player = world.spawn((0,));
    /// for x in 0..10 {
    ///     *world.get::<&mut i32>(player).unwrap() = x;
    ///     playback.update(&mut world)?;
    /// }
    ///
    /// // Go back, and let a ghost do what the player was about to.
    /// playback.seek(&mut world, 4)?;
    /// let future = playback.recorder().clip(&[player], 5..)?;
    /// playback.resume(&mut world)?;
    /// let ghost = world.spawn(());
    /// playback.recorder_mut().play_clip(&mut world, &future, &[ghost], Play::once())?;
    ///
    /// playback.update(&mut world)?;
    /// playback.update(&mut world)?;
    /// assert_eq!(*world.get::<&i32>(ghost).unwrap(), 6);
    /// assert_eq!(*world.get::<&i32>(player).unwrap(), 4);
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InPlayback`], [`Error::CastMismatch`], [`Error::UnknownEntity`], and
    /// [`Error::OutOfRange`] for a starting frame that the clip does not have.
    pub fn play_clip(
        &mut self,
        world: &mut A::World,
        clip: &Clip<A>,
        ghosts: &[A::Entity],
        play: Play,
    ) -> Result<(), Error> {
        let (is_recording, actors) = (self.is_recording()?, clip.actors().len());
        if ghosts.len() != actors {
            return Err(Error::CastMismatch { actors, ghosts: ghosts.len() });
        }
        play.first_frame()
            .map_or(Ok(()), |frame| Error::check_frame(frame, Some(clip.frames())))?;
        ghosts.iter().try_for_each(|&ghost| self.check_exists(world, ghost))?;
        if !is_recording {
            self.ghosts.repeat(clip, ghosts, play);
            return Ok(());
        }
        self.mirror.take_census(&mut self.history, world);
        let ids: Option<Vec<_>> = ghosts.iter().map(|&ghost| self.mirror.living(ghost)).collect();
        let both = (&self.history, &self.mirror);
        self.ghosts.play(both, clip, &ids.ok_or(Error::UnknownEntity)?, play);
        Ok(())
    }

    /// Stops any clip that is playing on `ghost`, which stays as it is.
    ///
    /// # Errors
    /// [`Error::InPlayback`] and [`Error::UnknownEntity`].
    pub fn stop_clip(&mut self, world: &A::World, ghost: A::Entity) -> Result<(), Error> {
        self.check_exists(world, ghost)?;
        if let (true, Some(id)) = (self.is_recording()?, self.mirror.living(ghost)) {
            self.ghosts.stop(&self.history, id);
        }
        Ok(())
    }

    /// Whether a clip will write to `ghost` in the frame after the current one.
    #[must_use]
    pub fn is_playing_clip(&self, ghost: A::Entity) -> bool {
        let both = (&self.history, &self.mirror);
        self.mirror.living(ghost).is_some_and(|id| self.ghosts.is_playing(both, id))
    }
}
