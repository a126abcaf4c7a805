//! Repeating the past, to find what the game forgot to track.

use super::PlaybackController;
use crate::{Divergence, Error, Playhead, Timeline};

impl<R: Timeline> PlaybackController<R> {
    /// Rewinds `frames` frames, simulates them again with `step`, and returns the first
    /// difference from what was recorded, if there is one.
    ///
    /// A difference means that something which affects the game is not tracked. Afterwards the
    /// history, the playhead and the tracked state are as they were.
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
        mut state: R::State<'a>,
        frames: u64,
        mut step: impl FnMut(&mut R::State<'a>, &mut Self, u64),
    ) -> Result<Option<Divergence>, Error> {
        let range = self.range().ok_or(Error::NothingRecorded)?;
        let end = self.clock.frame;
        if frames == 0 {
            return Err(Error::EmptySpan);
        }
        let available = end - range.start();
        if frames > available {
            return Err(Error::HistoryTooShort { frames, available });
        }
        let start = end - frames;
        self.check(&state)?;
        if !self.paused {
            if self.recorder.compare(&mut state, Playhead::at(end)).is_some() {
                return Err(Error::UnrecordedChanges);
            }
            self.recorder.pause(&mut state);
        }

        self.continue_from(&mut state, start);
        let (clock, paused) = (self.clock, self.paused);
        (self.is_repeating, self.paused) = (true, false);
        let divergence = (start + 1..=end).find_map(|frame| {
            self.clock.place(frame - 1);
            step(&mut state, self, frame);
            self.recorder.prepare(&mut state, frame);
            self.recorder.compare(&mut state, Playhead::at(frame))
        });
        (self.is_repeating, self.paused, self.clock) = (false, paused, clock);

        self.recorder.pause(&mut state);
        if self.paused {
            self.recorder.restore(&mut state, self.playhead());
        } else {
            self.continue_from(&mut state, end);
        }
        Ok(divergence)
    }
}
