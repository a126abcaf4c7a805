//! The controller's methods that record other frames in place of some: a move after an undo, and a rollback.

use super::PlaybackController;
use crate::branch::{Branch, BranchEdit};
use crate::error::Error;
use crate::retention::{Evictable, Retention};
use crate::status::{Mode, Status, Step};
use crate::timeline::{Playhead, Timeline};

/// A controller as it was before a commit.
struct Paused {
    status: Status,
    branch: Branch,
    last: u64,
    rewound_from: Option<Branch>,
}

impl<R: Timeline> PlaybackController<R> {
    /// Records `state`, as it is now, as the frame after the playhead. In playback this is a
    /// [`resume`](Self::resume) that reverts nothing, and an [`update`](Self::update). While recording it
    /// is an update.
    ///
    /// So a turn-based game tries a move on its state, and commits if that was legal. Until then, all that
    /// was undone can be redone. Only `resume_only` fields are written, as on any resume.
    ///
    /// ```
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let (mut playback, mut word) = (PlaybackController::new(Recorder::new()), String::new());
    /// for letter in "cat".chars() {
    ///     word.push(letter);
    ///     playback.commit(&mut word)?;
    /// }
    ///
    /// playback.seek(&mut word, 1)?; // Undo.
    /// word.push('r');
    /// playback.commit(&mut word)?;
    /// assert_eq!((&*word, playback.range()), ("car", Some(0..=2)));
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of `update`. After a move that does not fit the budget, a game that has something to redo is still
    /// paused, and can redo it. That takes a timeline that can [`branch`](Timeline::branch), as the library's do.
    pub fn commit(&mut self, state: R::State<'_>) -> Result<(), Error> {
        self.commit_with(state, |_, _| Ok(()))
    }

    /// Like [`commit`](Self::commit), and calls `finish` just before the frame is recorded. That is the
    /// place for what playback refuses, such as the move's [events](Self::emit) and teleports. A call that would
    /// move time returns [`Error::Repeating`] there.
    ///
    /// # Errors
    /// Those of `commit`. One of `finish` is passed on, once the frame has been recorded all the same.
    pub fn commit_with<'a>(
        &mut self,
        mut state: R::State<'a>,
        finish: impl FnOnce(&mut R::State<'a>, &mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check(&state)?;
        let paused = self.begin_commit(&mut state)?;
        let finished = self.step(Step::Commit, |this| finish(&mut state, this));
        let Some(paused) = paused else { return self.update(state).and(finished) };
        self.settle_commit(&mut state, paused)?;
        // What could be redone is gone, so the budget must not change its mind by a few bytes.
        self.record_next(&mut state, None, self.retention).and(finished)
    }

    /// Resumes if need be. If a budget could refuse the frame, it only sets the later ones aside, and
    /// returns the way back.
    fn begin_commit(&mut self, state: &mut R::State<'_>) -> Result<Option<Paused>, Error> {
        let (Mode::Playback, Some(range)) = (self.status.mode, self.range()) else {
            return Ok(None);
        };
        self.check_branching()?;
        let (frame, last, branch) = (self.frame(), *range.end(), self.branch());
        let is_at_risk = frame < last && self.retention.budget.is_some();
        let may_return = is_at_risk && self.recorder.branch(BranchEdit::PROBE).is_ok();
        let paused =
            Paused { status: self.status.clone(), branch, last, rewound_from: self.rewound_from };
        self.status.resume()?;
        self.guarded(|this| {
            let playhead = Playhead { mode: Mode::Recording, ..Playhead::at(frame) };
            this.recorder.resume(state, Playhead { keeps_changes: true, ..playhead });
            if may_return && !this.keeps_branches {
                this.edit_tree(|_, apply| apply(BranchEdit::Keep { branch, frame }));
            }
            this.leave_future(last);
        });
        if !may_return {
            self.feed(Some(frame));
        }
        Ok(may_return.then_some(paused))
    }

    /// Tries the frame, and then either completes the resume or goes back to playback.
    fn settle_commit(&mut self, state: &mut R::State<'_>, paused: Paused) -> Result<(), Error> {
        let (frame, Paused { status, branch, last, rewound_from }) = (self.frame(), paused);
        let tried = self.check(state).and_then(|()| {
            self.guarded(|this| this.offer(state, frame + 1, this.retention.budget))
        });
        self.guarded(|this| match tried {
            Ok(()) => {
                // A file has to hear of the resume before the history has the next frame.
                this.recorder.undo_record(Some(frame));
                if !this.keeps_branches {
                    this.edit_tree(|_, apply| apply(BranchEdit::Drop { branch }));
                }
            }
            Err(_) => {
                this.recorder.pause(state);
                this.events.truncate_after(frame);
                match this.keeps_branches {
                    true => this.edit_tree(|tree, apply| tree.undo_fork(branch, frame, apply)),
                    false => this.edit_tree(|_, apply| apply(BranchEdit::Rejoin { branch, last })),
                }
            }
        });
        if tried.is_err() {
            (self.status, self.rewound_from) = (status, rewound_from);
        }
        self.feed(tried.is_ok().then_some(frame));
        tried
    }

    /// Goes back to `frame`, the last that was right, and has `step` simulate each later one again. The
    /// game is then in the present, as it would be had it had the corrected inputs all along. What it has changed
    /// since the last update is undone.
    ///
    /// `step` gets the state, this controller, and the frame that it is to produce, as in
    /// [`check_determinism`](Self::check_determinism). It emits events as in live play, but should not act on
    /// them while [`is_rolling_back`](Self::is_rolling_back). Afterwards [`take_crossed`](Self::take_crossed)
    /// has each event that was cancelled as `Backward`, and then each that is new as `Forward`. One that
    /// happened again in its frame is neither.
    ///
    /// Under a window, `step` sees only the frames that are kept now, and so less of the past than it did the
    /// first time. Bookmarks stay. The old frames make no branch, and those that forked from them are dropped.
    ///
    /// ```
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let (mut inputs, mut x) = ([0, 1, 1, 1, 1], 0);
    /// let mut playback = PlaybackController::new(Recorder::new());
    /// for input in inputs {
    ///     x += input;
    ///     playback.update(&mut x)?;
    /// }
    ///
    /// inputs[2] = -1; // It has arrived late.
    /// playback.roll_back(&mut x, 1, |x, _, frame| **x += inputs[frame as usize])?;
    /// assert_eq!((x, playback.frame()), (2, 4));
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InPlayback`], [`Error::OutOfRange`] and [`Error::NothingRecorded`]. If the recorder refuses the state
    /// that a `step` has left, the history ends before that frame. A budget refuses none of these frames: if the
    /// present no longer fits, the next [`update`](Self::update) tells, and the budget discards no frame until then.
    pub fn roll_back<'a>(
        &mut self,
        mut state: R::State<'a>,
        frame: u64,
        mut step: impl FnMut(&mut R::State<'a>, &mut Self, u64),
    ) -> Result<(), Error> {
        self.roll_back_state(&mut state, frame, |state, this, frame| {
            step(state, this, frame);
            Ok(())
        })
    }

    pub(crate) fn roll_back_state<'a>(
        &mut self,
        state: &mut R::State<'a>,
        frame: u64,
        mut step: impl FnMut(&mut R::State<'a>, &mut Self, u64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check(state)?;
        if self.is_playback() {
            return Err(Error::InPlayback);
        }
        Error::check_frame(frame, self.range())?;
        let (first, present) = self.range().map_or((frame, frame), |range| range.into_inner());
        self.status.range = Some(first..=frame);
        self.status.clock.place(frame);
        self.has_rolled_back = true;
        self.guarded(|this| {
            this.recorder.pause(state);
            // An entity of the old frames may be one of another branch too.
            let is_last = !this.tree.has_others();
            let playhead = Playhead { is_rollback: true, ..Playhead::at(frame) };
            this.recorder.restore(state, Playhead { is_last, ..playhead });
            this.recorder.resume(state, Playhead { mode: Mode::Recording, ..playhead });
            this.edit_tree(|tree, apply| tree.drop_forks(|fork| fork > frame, apply));
            this.events.begin_rollback(frame, &this.recorder.handles());
            this.recorder.truncate_after(frame);
        });
        self.feed(Some(frame));
        let repeated = (frame + 1..=present).try_for_each(|next| {
            let stepped = self.step(Step::Rollback, |this| step(state, this, next));
            // No event is to go before it has been compared. And the old frames are gone, so a refusal
            // would leave the game in the past.
            stepped.and_then(|()| self.record_next(state, None, Retention::default()))
        });
        self.guarded(|this| {
            this.events.end_rollback(frame);
            let last = this.frame();
            this.bookmarks.truncate_after(last);
            let budget = this.retention.budget.filter(|&budget| this.fits(budget).is_ok());
            let retention = Retention { budget, ..this.retention };
            this.status.range = Some(this.evict(retention, first, last)..=last);
        });
        self.feed(None);
        repeated
    }

    fn step<T>(&mut self, step: Step, work: impl FnOnce(&mut Self) -> T) -> T {
        self.status.step = Some(step);
        let Stepping(this) = &mut Stepping(self);
        let result = work(this);
        this.status.step = None;
        result
    }

    /// Whether this is the `step` of a [`roll_back`](Self::roll_back). A call that would move time then
    /// returns [`Error::Repeating`].
    #[must_use]
    pub const fn is_rolling_back(&self) -> bool {
        self.status.is_rolling_back()
    }

    /// A number that is the same for two games whose current frames have the same recorded state, in any
    /// process and on any platform. It takes about as long as recording a frame in which all has changed.
    ///
    /// It leaves out what may differ between games that agree: the order of entities and of maps, and handles.
    /// So it does not tell whom a handle names. Nor can it see into opaque fields.
    ///
    /// # Errors
    /// [`Error::NothingRecorded`], and [`Error::NotImplemented`] for a hand-written timeline that lacks
    /// [`Timeline::checksum`].
    pub fn checksum(&mut self) -> Result<u64, Error> {
        if self.status.mode != Mode::Recording {
            self.status.check_mode()?;
        }
        self.range().ok_or(Error::NothingRecorded)?;
        self.recorder.verify_history(self.range())?;
        self.recorder.checksum(self.frame())
    }
}

/// A controller whose game is in a [`Step`], and is interrupted if that panics.
struct Stepping<'c, R>(&'c mut PlaybackController<R>);

impl<R> Drop for Stepping<'_, R> {
    fn drop(&mut self) {
        if self.0.status.step.take().is_some() {
            self.0.status.mode = Mode::Interrupted;
        }
    }
}
