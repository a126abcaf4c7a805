//! The world recorder's methods to take some entities back in time, while the rest goes on.

use alloc::vec::Vec;
use core::ops::RangeBounds;

use super::WorldRecorder;
use crate::error::Error;
use crate::index::EntityId;
use crate::status::check_speed;
use crate::world::adapter::Adapter;

impl<A: Adapter> WorldRecorder<A> {
    /// Has `members` go through their own past `frames` again, from the next update on, while the world
    /// records on. An open end of `frames` is that end of the history.
    ///
    /// A negative `speed` takes its first step back from the last of them, a positive one starts on the first,
    /// and 0 holds the last. A member leaves any recall or clip that it was in. Between frames they are blended. A member is there only where it existed: one that has
    /// died comes back, and one goes at its birth.
    ///
    /// They are let go at the other end, or by [`end_recall`](Self::end_recall), with every tracked value of
    /// that moment, and so with its momentum. Until then each update overwrites what the game does to them.
    /// It is all recorded, so a rewind undoes it.
    ///
    /// ```
    /// use recorder::PlaybackController;
    /// use recorder::hecs::WorldRecorder;
    ///
    /// let mut world = hecs::World::new();
    /// let mut playback = PlaybackController::new(WorldRecorder::new().track::<f32>());
    /// let [boulder, bird] = [(); 2].map(|()| world.spawn((0.0_f32,)));
    /// for tick in 0..14 {
    ///     if tick == 10 {
    ///         playback.recorder_mut().recall(&[boulder], .., -0.5)?;
    ///     }
    ///     world.query_mut::<&mut f32>().into_iter().for_each(|x| *x += 1.0);
    ///     playback.update(&mut world)?;
    /// }
    /// assert_eq!([boulder, bird].map(|it| *world.get::<&f32>(it).unwrap()), [8.0, 14.0]);
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InPlayback`], [`Error::InvalidSpeed`], and those of [`clip`](Self::clip).
    pub fn recall(
        &mut self,
        members: &[A::Entity],
        frames: impl RangeBounds<u64>,
        speed: impl Into<f64>,
    ) -> Result<(), Error> {
        let speed = speed.into();
        check_speed(speed)?;
        // A determinism check finds the recall of the first time.
        if !self.is_recording()? {
            return Ok(());
        }
        let (span, lives) = (self.history.span(&frames)?, self.history.lives());
        let id = |&handle| {
            self.mirror.find(&self.history, handle).filter(|&id| lives.born(id).is_some())
        };
        let mut ids: Vec<_> =
            members.iter().map(id).collect::<Option<_>>().ok_or(Error::UnknownEntity)?;
        lives.sort_by_serial(&mut ids);
        ids.dedup();
        self.ghosts.recall((&self.history, &self.mirror), &ids, span, speed);
        Ok(())
    }

    /// Changes the speed of the recall that `member` is in, for all of its group.
    ///
    /// # Errors
    /// [`Error::InPlayback`], [`Error::InvalidSpeed`] and [`Error::NotRecalled`].
    pub fn set_recall_speed(
        &mut self,
        member: A::Entity,
        speed: impl Into<f64>,
    ) -> Result<(), Error> {
        let speed = speed.into();
        check_speed(speed)?;
        self.steer_recall(member, Some(speed))
    }

    /// Lets go of the group that `member` is recalled with, as the last update left it.
    ///
    /// # Errors
    /// [`Error::InPlayback`] and [`Error::NotRecalled`].
    pub fn end_recall(&mut self, member: A::Entity) -> Result<(), Error> {
        self.steer_recall(member, None)
    }

    /// Whether `member` is in a recall that goes on in the next frame, and was not immune at the last update.
    #[must_use]
    pub fn is_recalled(&self, member: A::Entity) -> bool {
        self.find_recalled(member).is_some_and(|id| !self.mirror.entry(id).is_immune)
    }

    fn find_recalled(&self, member: A::Entity) -> Option<EntityId> {
        let id = self.mirror.find(&self.history, member);
        id.filter(|&id| self.ghosts.is_recalled((&self.history, &self.mirror), id))
    }

    /// The living entities that a recall will move in the next frame, each with its speed.
    pub fn recalled(&self) -> impl Iterator<Item = (A::Entity, f64)> {
        let is_moved = |id| self.mirror.entry(id).is_alive && !self.mirror.entry(id).is_immune;
        let all = self.ghosts.recalled((&self.history, &self.mirror));
        all.filter(move |&(id, _)| is_moved(id)).map(|(id, speed)| (self.mirror.handle(id), speed))
    }

    fn steer_recall(&mut self, member: A::Entity, speed: Option<f64>) -> Result<(), Error> {
        if self.is_recording()? {
            let id = self.find_recalled(member).ok_or(Error::NotRecalled)?;
            self.ghosts.steer_recall((&self.history, &self.mirror), id, speed);
        }
        Ok(())
    }
}
