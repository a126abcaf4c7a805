//! The controller's methods for a history with more than one future.

use alloc::string::String;

use super::PlaybackController;
use super::tree::{Apply, Tree};
use crate::branch::{Branch, BranchEdit, BranchInfo};
use crate::error::Error;
use crate::status::Mode;
use crate::timeline::Timeline;

impl<R: Timeline> PlaybackController<R> {
    /// Keeps each future that a [`resume`](Self::resume) or a [`commit`](Self::commit) would discard.
    /// The old future keeps its [`Branch`], and play goes on in a new one.
    ///
    /// Branches share their common past, and go when the frame that they fork from does. Under a budget they
    /// go before any frame, the least recently visited first, but for the one that was left last.
    ///
    /// ```
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let mut playback = PlaybackController::new(Recorder::new()).with_branches()?;
    /// ["start", "left", "pit"].into_iter().try_for_each(|mut room| playback.update(&mut room))?;
    /// let (first_try, mut room) = (playback.branch(), "");
    ///
    /// playback.seek(&mut room, 0)?;
    /// playback.resume(&mut room)?;
    /// playback.update(&mut "right")?;
    /// assert_eq!(playback.branches().last().unwrap().fork, Some((first_try, 0)));
    ///
    /// playback.switch(&mut room, first_try, 2)?;
    /// assert_eq!(room, "pit");
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NotImplemented`] for a hand-written timeline that lacks [`Timeline::branch`].
    pub fn with_branches(mut self) -> Result<Self, Error> {
        self.keep_branches().map(|()| self)
    }

    /// Like [`with_branches`](Self::with_branches), for a controller that is in use.
    ///
    /// # Errors
    /// As there.
    pub fn keep_branches(&mut self) -> Result<(), Error> {
        self.recorder.branch(BranchEdit::PROBE)?;
        self.keeps_branches = true;
        Ok(())
    }

    /// The current branch, which [`range`](Self::range), seeks and all that reads the past are about.
    #[must_use]
    pub const fn branch(&self) -> Branch {
        self.tree.current()
    }

    /// Every branch, oldest first. There is none before the first update.
    pub fn branches(&self) -> impl Iterator<Item = BranchInfo<'_>> {
        let origins = self.tree.origins();
        self.tree.all().filter_map(move |id| {
            let (name, fork) = (self.tree.name(id), origins.get(&id).copied());
            Some(BranchInfo { id, name, fork, last: self.last_of(id).ok()? })
        })
    }

    /// Gives a branch a name, in place of any that it had. Several can have the same.
    ///
    /// # Errors
    /// [`Error::UnknownBranch`].
    pub fn name_branch(&mut self, branch: Branch, name: impl Into<String>) -> Result<(), Error> {
        self.tree.has(branch).then_some(()).ok_or(Error::UnknownBranch)?;
        if self.status.mode != Mode::Repeating {
            self.tree.set_name(branch, Some(name.into()));
            self.feed(None);
        }
        Ok(())
    }

    /// Like [`seek`](Self::seek), to a frame of any branch, which becomes the current one. Events are
    /// crossed back to the fork, and forward from there. A resume at its last frame plays on in it.
    ///
    /// # Errors
    /// [`Error::UnknownBranch`], [`Error::OutOfRange`] and [`Error::NothingRecorded`].
    pub fn switch(
        &mut self,
        mut state: R::State<'_>,
        branch: Branch,
        frame: u64,
    ) -> Result<(), Error> {
        self.switch_state(&mut state, branch, frame)
    }

    fn switch_state(
        &mut self,
        state: &mut R::State<'_>,
        branch: Branch,
        frame: u64,
    ) -> Result<(), Error> {
        let (last, left, mut from) = (self.last_of(branch)?, self.branch(), self.frame());
        Error::check_frame(frame, self.range().map(|range| *range.start()..=last))?;
        self.check_branching()?;
        self.enter_playback(state, |status| status.seek(status.frame()))?;
        for child in self.tree.path(branch) {
            let fork = self.tree.node(child).map_or(from, |node| node.fork);
            self.guarded(|this| {
                this.events.cross(from, from.min(fork), &this.recorder.handles());
                if this.branch() == left {
                    this.status.note_cut(fork);
                }
                this.enter(child);
            });
            from = from.min(fork);
        }
        if branch != left {
            self.tree.note_visit(left);
        }
        self.status.clock.place(frame);
        self.show(state, from);
        Ok(())
    }

    /// Goes back to where live play stopped for the latest rewind or switch, and resumes. A pause in which
    /// the playhead has not moved is no rewind. After that rewind's resume it needs branches, and what has
    /// been played since stays as one.
    ///
    /// ```
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let mut playback = PlaybackController::new(Recorder::new()).with_branches()?;
    /// let mut score = 0;
    /// (0..=100).try_for_each(|mut score| playback.update(&mut score))?;
    /// playback.seek(&mut score, 20)?;
    /// playback.resume(&mut score)?;
    ///
    /// playback.cancel_rewind(&mut score)?;
    /// assert_eq!((score, playback.is_playback()), (100, false));
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NothingToCancel`], also for a rewind that ended before a load, and [`Error::NothingRecorded`].
    pub fn cancel_rewind(&mut self, mut state: R::State<'_>) -> Result<(), Error> {
        let has_moved =
            self.frame() < self.last_of(self.branch())? || self.branch() != self.paused_on;
        let branch =
            if self.is_playback() && has_moved { Some(self.paused_on) } else { self.rewound_from };
        let branch = branch.filter(|&it| self.tree.has(it)).ok_or(Error::NothingToCancel)?;
        self.switch_state(&mut state, branch, self.last_of(branch)?)?;
        self.resume(state).map(|()| self.rewound_from = None)
    }

    /// Forgets the frames that only `branch` has, with their entities, events and bookmarks. The branches
    /// that grew from it stay.
    ///
    /// # Errors
    /// [`Error::UnknownBranch`] and [`Error::CurrentBranch`].
    pub fn drop_branch(&mut self, branch: Branch) -> Result<(), Error> {
        if branch == self.branch() {
            return Err(Error::CurrentBranch);
        }
        self.tree.node(branch).ok_or(Error::UnknownBranch)?;
        self.status.check_mode()?;
        self.recorder.verify_history(self.range())?;
        self.check_branching()?;
        let last = self.last_of(self.branch())?;
        self.guarded(|this| this.edit_tree(|tree, apply| tree.drop_one(branch, last, apply)));
        self.feed(None);
        Ok(())
    }

    fn last_of(&self, branch: Branch) -> Result<u64, Error> {
        match self.tree.node(branch) {
            Some(node) => Ok(node.last),
            None if branch != self.branch() => Err(Error::UnknownBranch),
            None => self.range().map(|range| *range.end()).ok_or(Error::NothingRecorded),
        }
    }

    /// A timeline can have got a part that cannot branch since the game opted in.
    pub(super) fn check_branching(&mut self) -> Result<(), Error> {
        if self.keeps_branches { self.recorder.branch(BranchEdit::PROBE) } else { Ok(()) }
    }

    /// Makes a child of the current branch current, and touches no state.
    pub(super) fn enter(&mut self, child: Branch) {
        let Some((first, mut last)) = self.range().map(|range| range.into_inner()) else { return };
        self.edit_tree(|tree, apply| tree.enter(child, &mut last, apply));
        self.status.range = Some(first..=last);
    }

    /// Ends the line at the playhead, where it went on to `last`.
    pub(super) fn leave_future(&mut self, last: u64) {
        let frame = self.frame();
        if self.keeps_branches && frame < last {
            self.forked_from = Some(self.branch());
            self.edit_tree(|tree, apply| tree.fork((frame, last), apply));
        }
        if self.branch() != self.paused_on {
            self.rewound_from = Some(self.paused_on);
        }
        self.recorder.truncate_after(frame);
        self.events.truncate_after(frame);
        self.bookmarks.truncate_after(frame);
    }

    #[inline]
    pub(super) fn edit_tree<T>(&mut self, work: impl FnOnce(&mut Tree, Apply<'_>) -> T) -> T {
        work(&mut self.tree, &mut |edit| {
            // Each call that makes or enters a branch has checked that the recorder can.
            _ = self.recorder.branch(edit);
            self.events.branch(edit);
            self.bookmarks.branch(edit);
        })
    }
}
