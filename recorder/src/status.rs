//! The state machine of time.

use core::ops::RangeInclusive;

use crate::clock::Clock;
use crate::error::Error;

/// What a controller is doing.
///
/// ```text
///              pause, play, seek
///  Recording ---------------------> Playback
///      ^     <---------------------    ^
///      |        resume, clear          |
///      '-------> Repeating <-----------'     for the length of a determinism check
///
///  a panic, in any of them ---> Interrupted --- clear ---> Recording
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Live play: each update captures a new frame.
    #[default]
    Recording,
    /// Each update moves the playhead, and shows the frame under it.
    Playback,
    /// A determinism check is simulating recorded frames again.
    Repeating,
    /// A panic cut a call short. See [`Error::Interrupted`].
    Interrupted,
}

/// The mode, range and playhead of a [`PlaybackController`](crate::PlaybackController).
///
/// Its methods are the controller's own rules, with no game to restore. An engine that has to queue
/// a request can apply it to a copy, to refuse it at once and to show what it will lead to.
///
/// ```
/// use recorder::{Mode, PlaybackController, Recorder};
///
/// let mut playback = PlaybackController::new(Recorder::new());
/// (0..10).try_for_each(|mut x| playback.update(&mut x))?;
///
/// let mut foreseen = playback.status().clone();
/// assert!(foreseen.seek(10).is_err());
/// foreseen.seek(4)?;
/// foreseen.resume()?;
/// assert_eq!((foreseen.mode(), foreseen.range()), (Mode::Recording, Some(0..=4)));
/// # Ok::<(), recorder::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub(crate) mode: Mode,
    /// Invariant: if there is one, the clock is in it, and while recording at its end.
    pub(crate) range: Option<RangeInclusive<u64>>,
    pub(crate) clock: Clock,
    pub(crate) last_cut: Cut,
    pub(crate) step: Option<Step>,
}

/// A call that is having the game make a frame, and will record that itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Rollback,
    Commit,
}

/// The latest resume, switch or clear. It lets the tape notice one that leaves no other trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cut {
    count: u32,
    /// The newest frame that it kept.
    pub frame: u64,
}

impl Status {
    /// What the controller is doing.
    #[must_use]
    pub const fn mode(&self) -> Mode {
        self.mode
    }

    /// The frames that can be sought, or `None` before the first update.
    #[must_use]
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        self.range.clone()
    }

    /// The frame at or before the playhead. While recording, that is the newest frame.
    #[must_use]
    pub const fn frame(&self) -> u64 {
        self.clock.frame
    }

    /// The playhead in frames, with its fraction.
    #[must_use]
    pub const fn position(&self) -> f64 {
        self.clock.frame as f64 + self.clock.fraction
    }

    /// The playback speed now, which during a ramp is on its way to the one that was set.
    #[must_use]
    pub const fn speed(&self) -> f64 {
        self.clock.speed
    }

    /// Like [`speed`](Self::speed), but 0 while recording, and while the playhead stands against an
    /// end of the history.
    #[must_use]
    pub fn actual_speed(&self) -> f64 {
        let Some(range) = self.range.as_ref().filter(|_| self.mode == Mode::Playback) else {
            return 0.0;
        };
        let end = if self.speed() < 0.0 { range.start() } else { range.end() };
        if self.position() == *end as f64 { 0.0 } else { self.speed() }
    }

    /// As [`PlaybackController::is_rolling_back`](crate::PlaybackController::is_rolling_back).
    #[must_use]
    pub const fn is_rolling_back(&self) -> bool {
        matches!(self.step, Some(Step::Rollback))
    }

    /// As [`PlaybackController::pause`](crate::PlaybackController::pause).
    ///
    /// # Errors
    /// As there.
    pub fn pause(&mut self) -> Result<(), Error> {
        self.enter_playback()?;
        self.clock.stop();
        Ok(())
    }

    /// As [`PlaybackController::play`](crate::PlaybackController::play).
    ///
    /// # Errors
    /// As there.
    pub fn play(&mut self, speed: f64) -> Result<(), Error> {
        check_speed(speed)?;
        self.enter_playback()?;
        self.clock.set_speed(speed);
        Ok(())
    }

    /// As [`PlaybackController::seek`](crate::PlaybackController::seek).
    ///
    /// # Errors
    /// As there.
    pub fn seek(&mut self, frame: u64) -> Result<(), Error> {
        Error::check_frame(frame, self.range())?;
        self.enter_playback()?;
        self.clock.place(frame);
        Ok(())
    }

    /// As [`PlaybackController::resume`](crate::PlaybackController::resume).
    ///
    /// # Errors
    /// As there.
    pub fn resume(&mut self) -> Result<(), Error> {
        match (self.mode, self.range()) {
            (Mode::Interrupted, _) => return Err(Error::Interrupted),
            (Mode::Playback, Some(range)) => self.cut(Some(*range.start()..=self.clock.frame)),
            _ => {}
        }
        Ok(())
    }

    /// As [`PlaybackController::clear`](crate::PlaybackController::clear).
    pub fn clear(&mut self) {
        if self.check_mode() != Err(Error::Repeating) {
            self.cut(None);
        }
    }

    fn cut(&mut self, range: Option<RangeInclusive<u64>>) {
        let frame = range.as_ref().map_or(0, |range| *range.end());
        self.clock.place(frame);
        self.clock.stop();
        (self.mode, self.range) = (Mode::Recording, range);
        self.note_cut(frame);
    }

    /// Notes that the frames after `frame` are no longer those that they were.
    pub(crate) const fn note_cut(&mut self, frame: u64) {
        self.last_cut = Cut { count: self.last_cut.count.wrapping_add(1), frame };
    }

    fn enter_playback(&mut self) -> Result<(), Error> {
        self.check_mode()?;
        let range = self.range.as_ref().ok_or(Error::NothingRecorded)?;
        debug_assert!(range.contains(&self.clock.frame));
        if core::mem::replace(&mut self.mode, Mode::Playback) == Mode::Recording {
            debug_assert_eq!(self.clock.frame, *range.end());
            self.clock.stop();
        }
        Ok(())
    }

    /// Whether time may be moved, or a frame recorded.
    pub(crate) const fn check_mode(&self) -> Result<(), Error> {
        match self.mode {
            Mode::Recording if self.step.is_some() => Err(Error::Repeating),
            Mode::Recording | Mode::Playback => Ok(()),
            Mode::Repeating => Err(Error::Repeating),
            Mode::Interrupted => Err(Error::Interrupted),
        }
    }

    pub(crate) fn next_frame(&self) -> Result<u64, Error> {
        // The frame after any recorded one can then be named.
        let next = self.range.as_ref().map_or(self.clock.frame, |range| range.end() + 1);
        if next == u64::MAX { Err(Error::FrameLimit) } else { Ok(next) }
    }
}

pub(crate) const fn check_speed(speed: f64) -> Result<(), Error> {
    if speed.is_finite() { Ok(()) } else { Err(Error::InvalidSpeed(speed)) }
}
