//! What a system can ask of a history with more than one future.

use alloc::string::String;

use bevy_ecs::prelude::*;

use super::driver;
use super::playback::{BUSY, Playback};
use crate::{Branch, BranchInfo, Error, Mode, Status};

impl Playback {
    /// The current branch. A request to change it shows here once its command has run.
    ///
    /// # Errors
    /// [`Error::Refused`] during a restore.
    pub fn branch(&self) -> Result<Branch, Error> {
        Ok(self.controller.as_ref().ok_or(BUSY)?.branch())
    }

    /// Every branch, oldest first. See [`RewindPlugin::with_branches`](super::RewindPlugin::with_branches).
    pub fn branches(&self) -> impl Iterator<Item = BranchInfo<'_>> {
        self.controller.iter().flat_map(|controller| controller.branches())
    }

    /// Gives a branch a name, in place of any that it had.
    ///
    /// # Errors
    /// [`Error::UnknownBranch`].
    pub fn name_branch(&mut self, branch: Branch, name: impl Into<String>) -> Result<(), Error> {
        self.controller.as_mut().ok_or(BUSY)?.name_branch(branch, name)
    }

    /// Like [`seek`](Self::seek), to a frame of any branch, which becomes the current one. The frame and the
    /// range show it once the command has run.
    ///
    /// # Errors
    /// [`Error::UnknownBranch`] and [`Error::OutOfRange`].
    pub fn switch(
        &mut self,
        commands: &mut Commands,
        branch: Branch,
        frame: u64,
    ) -> Result<(), Error> {
        let first = *self.range().ok_or(Error::NothingRecorded)?.start();
        let range = first..=self.last_of(branch)?;
        if !range.contains(&frame) {
            return Err(Error::OutOfRange { frame, range });
        }
        self.request(commands, Status::pause, move |it, world| {
            driver::travel(it, world, |it, world| it.switch(world, branch, frame))
        })
    }

    /// Goes back to where the latest rewind began, and resumes, as
    /// [`PlaybackController::cancel_rewind`](crate::PlaybackController::cancel_rewind) does. If there is no
    /// such rewind, the command reports [`PlaybackFailed`](super::PlaybackFailed).
    pub fn cancel_rewind(&mut self, commands: &mut Commands) {
        let cancelled = self.request(
            commands,
            |_| Ok(()),
            |it, world| {
                driver::travel(it, world, |it, world| it.cancel_rewind(world))?;
                let mut resource = driver::playback(world)?;
                (resource.is_resuming, resource.is_held) = (true, false);
                Ok(())
            },
        );
        debug_assert!(cancelled.is_ok());
    }

    /// Forgets the frames that only `branch` has. The branches that grew from it stay.
    ///
    /// # Errors
    /// [`Error::UnknownBranch`] and [`Error::CurrentBranch`].
    pub fn drop_branch(&mut self, commands: &mut Commands, branch: Branch) -> Result<(), Error> {
        self.last_of(branch)?;
        if self.requests == 0 && self.branch()? == branch {
            return Err(Error::CurrentBranch);
        }
        self.request(commands, |_| Ok(()), move |it, _| it.drop_branch(branch))
    }

    /// Records the world, as it is when the command runs, as the frame after the playhead. In playback this
    /// resumes, and reverts nothing. The system's messages belong to that frame.
    ///
    /// A turn-based game stays paused. It makes a move, commits if that was legal, and [pauses](Self::pause)
    /// again, all in one system. Undo and redo are then seeks.
    pub fn commit(&mut self, commands: &mut Commands) {
        if self.status.mode() == Mode::Playback {
            (self.is_resuming, self.is_held) = (true, false);
        }
        self.pauses_later = false;
        // Playback can always end.
        self.request(commands, Status::resume, driver::commit).ok();
    }

    fn last_of(&self, branch: Branch) -> Result<u64, Error> {
        let mut all = self.controller.as_ref().ok_or(BUSY)?.branches();
        all.find(|it| it.id == branch).map(|it| it.last).ok_or(Error::UnknownBranch)
    }
}
