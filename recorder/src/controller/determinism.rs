//! Repeating the past, to find what the game forgot to track.

use core::cell::RefCell;

use super::PlaybackController;
use crate::error::Error;
use crate::findings::{DeterminismReport, Divergence};
use crate::status::Mode;
use crate::timeline::{Playhead, Timeline};

impl<R: Timeline> PlaybackController<R> {
    /// Rewinds `frames` frames, simulates them again with `step`, and returns the first
    /// difference from what was recorded, if there is one.
    ///
    /// A difference means that something which affects the game is not tracked. Afterwards the
    /// history, the playhead and the tracked state are as they were. If nothing differs but some
    /// field [could not be compared](Divergence::is_uncompared), it returns that field.
    ///
    /// `step` gets the state, this controller, and the frame that it is to produce, by which it can
    /// look up that frame's input. To `step` the controller looks as it did in live play, so the
    /// game's own function will do. Its events and bookmarks are passed over, because the history
    /// has them already, and a call that would move time returns [`Error::Repeating`].
    ///
    /// ```
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let mut playback = PlaybackController::new(Recorder::new());
    /// let (mut height, mut speed) = (0, 0);
    /// for _ in 0..20 {
    ///     speed += 1;
    ///     height += speed;
    ///     playback.update(&mut height)?;
    /// }
    ///
    /// // Nothing records `speed`.
    /// let divergence = playback.check_determinism(&mut height, 5, |height, _, _| {
    ///     speed += 1;
    ///     **height += speed;
    /// })?;
    /// assert_eq!(divergence.unwrap().to_string(), "frame 15, i32: recorded 136, repeated 141");
    /// assert_eq!(height, 210);
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::EmptySpan`] if `frames` is 0, [`Error::NothingRecorded`] or [`Error::HistoryTooShort`]
    /// if the history does not reach that far back from the playhead, and
    /// [`Error::UnrecordedChanges`] if the game has simulated since the last update.
    pub fn check_determinism<'a>(
        &mut self,
        state: R::State<'a>,
        frames: u64,
        step: impl FnMut(&mut R::State<'a>, &mut Self, u64),
    ) -> Result<Option<Divergence>, Error> {
        let report = self.determinism_report(state, frames, step)?;
        Ok(report.divergence.or(report.uncompared.into_iter().next()))
    }

    /// Like [`check_determinism`](Self::check_determinism), and also lists what the check could not
    /// see. The component types that are not tracked are where to look for the cause of a
    /// difference.
    ///
    /// ```
    /// use recorder::PlaybackController;
    /// use recorder::hecs::WorldRecorder;
    ///
    /// struct Speed(i32);
    ///
    /// let mut world = hecs::World::new();
    /// world.spawn((0, Speed(1)));
    /// let mut playback = PlaybackController::new(WorldRecorder::new().track::<i32>());
    /// (0..2).try_for_each(|_| playback.update(&mut world))?;
    ///
    /// let report = playback.determinism_report(&mut world, 1, |_, _, _| ())?;
    /// assert_eq!(report.divergence, None);
    /// assert!(report.untracked[0].is::<Speed>());
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `check_determinism`.
    pub fn determinism_report<'a>(
        &mut self,
        mut state: R::State<'a>,
        frames: u64,
        mut step: impl FnMut(&mut R::State<'a>, &mut Self, u64),
    ) -> Result<DeterminismReport, Error> {
        let (range, end) = (self.range().ok_or(Error::NothingRecorded)?, self.frame());
        let available = end - range.start();
        if frames == 0 {
            return Err(Error::EmptySpan);
        } else if frames > available {
            return Err(Error::HistoryTooShort { frames, available });
        }
        self.check(&state)?;
        let (was_recording, clock) = (self.status.mode == Mode::Recording, self.status.clock);
        self.guarded(|this| {
            let state = &mut state;
            if was_recording {
                let newest = Playhead { mode: Mode::Recording, ..Playhead::at(end) };
                if newest.unless_uncompared(this.recorder.compare(state, newest)).is_some() {
                    return Err(Error::UnrecordedChanges);
                }
                this.recorder.pause(state);
            }
            let report = this.repeat(state, end - frames, &mut step);
            this.status.clock = clock;
            this.recorder.pause(state);
            if was_recording {
                this.continue_from(state, end, Mode::Recording);
            } else {
                this.recorder.restore(state, this.playhead());
            }
            Ok(report)
        })
    }

    /// Simulates the frames from `start` to the playhead again, up to the first difference.
    fn repeat<'a>(
        &mut self,
        state: &mut R::State<'a>,
        start: u64,
        step: &mut impl FnMut(&mut R::State<'a>, &mut Self, u64),
    ) -> DeterminismReport {
        /// Ends the mode that `step` sees, also if it panics.
        struct Repeating<'c, R>(&'c mut PlaybackController<R>);

        impl<R> Drop for Repeating<'_, R> {
            fn drop(&mut self) {
                self.0.status.mode = Mode::Interrupted;
            }
        }

        let (report, end) = (RefCell::<DeterminismReport>::default(), self.frame());
        let at = |frame| Playhead {
            mode: Mode::Repeating,
            report: Some(&report),
            ..Playhead::at(frame)
        };
        self.recorder.restore(state, at(start));
        self.recorder.resume(state, at(start));
        // The first step can depend on the order of a hash table, and leave no trace of that.
        let before = report.take();
        self.recorder.compare(state, at(start));
        report.replace(DeterminismReport { reordered: report.take().reordered, ..before });
        self.status.mode = Mode::Repeating;
        let Repeating(this) = &mut Repeating(self);
        let divergence = (start + 1..=end).find_map(|frame| {
            this.status.clock.place(frame - 1);
            step(state, this, frame);
            this.recorder.prepare(state, frame);
            at(frame).unless_uncompared(this.recorder.compare(state, at(frame)))
        });
        let reordered = core::mem::take(&mut report.borrow_mut().reordered);
        let divergence = divergence.map(|found| Divergence { reordered, ..found });
        DeterminismReport { divergence, ..report.into_inner() }
    }
}
