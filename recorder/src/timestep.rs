use core::time::Duration;

use crate::controller::PlaybackController;
use crate::error::Error;

/// Turns real time into ticks of a fixed length, and seconds into frames.
///
/// ```
/// use core::time::Duration;
/// use recorder::{FixedTimestep, PlaybackController, Recorder};
///
/// let mut timestep = FixedTimestep::new(50)?;
/// let mut playback = PlaybackController::new(Recorder::new()).with_window(timestep.frames(10)?)?;
/// let mut distance = 0.0_f32;
/// playback.update(&mut distance)?;
///
/// for _drawn_frame in 0..100 {
///     for _tick in 0..timestep.advance(Duration::from_millis(30)) {
///         distance += 1.0;
///         playback.update(&mut distance)?;
///     }
/// }
/// assert_eq!(timestep.time(&playback), 3.0);
///
/// playback.seek(&mut distance, timestep.frames(1.5)?)?;
/// assert_eq!(distance, 75.0);
/// # Ok::<(), recorder::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedTimestep {
    rate: f64,
    max_catch_up: Duration,
    /// Time that no tick has used yet, in billionths of a tick. At a whole rate that is a whole
    /// number, so no error builds up.
    owed: f64,
}

const NANOS_PER_SECOND: f64 = 1e9;

impl FixedTimestep {
    /// A timestep of `rate` ticks per second, which catches up on at most a quarter of a second.
    ///
    /// # Errors
    /// [`Error::InvalidRate`] unless `rate` is positive and finite.
    pub fn new(rate: impl Into<f64>) -> Result<Self, Error> {
        let rate = rate.into();
        if !(rate.is_normal() && rate > 0.0) {
            return Err(Error::InvalidRate(rate));
        }
        Ok(Self { rate, max_catch_up: Duration::from_millis(250), owed: 0.0 })
    }

    /// Sets how much of a stall is made up for. The rest is dropped, so that a slow frame does
    /// not cause a slower one. One tick is always allowed.
    #[must_use]
    pub const fn with_max_catch_up(self, max_catch_up: Duration) -> Self {
        Self { max_catch_up, ..self }
    }

    /// Lets `elapsed` real time pass, and returns the number of ticks to run now.
    pub fn advance(&mut self, elapsed: Duration) -> u32 {
        let in_ticks = |time: Duration| time.as_nanos() as f64 * self.rate;
        self.owed += in_ticks(elapsed).min(in_ticks(self.max_catch_up).max(NANOS_PER_SECOND));
        let ticks = (self.owed / NANOS_PER_SECOND) as u32;
        self.owed = (self.owed - f64::from(ticks) * NANOS_PER_SECOND).min(NANOS_PER_SECOND);
        ticks
    }

    /// Ticks per second.
    #[must_use]
    pub const fn rate(&self) -> f64 {
        self.rate
    }

    /// The length of a tick in seconds.
    #[must_use]
    pub fn delta(&self) -> f32 {
        (1.0 / self.rate) as f32
    }

    /// How far real time is into the next tick, from 0 to 1, for drawing between ticks.
    #[must_use]
    pub fn overstep(&self) -> f32 {
        (self.owed / NANOS_PER_SECOND) as f32
    }

    /// The nearest number of frames to `seconds`, for a window or a seek.
    ///
    /// # Errors
    /// [`Error::InvalidTime`] if `seconds` is negative, NaN or too large.
    pub fn frames(&self, seconds: impl Into<f64>) -> Result<u64, Error> {
        let seconds = seconds.into();
        let frames = libm::round(seconds * self.rate);
        if seconds >= 0.0 && frames < u64::MAX as f64 {
            Ok(frames as u64)
        } else {
            Err(Error::InvalidTime(seconds))
        }
    }

    /// The time of `frame` in seconds.
    #[must_use]
    pub fn seconds(&self, frame: u64) -> f64 {
        frame as f64 / self.rate
    }

    /// The time of the playhead in seconds. An effect that is a function of this alone rewinds
    /// without being recorded.
    #[must_use]
    pub fn time<R>(&self, playback: &PlaybackController<R>) -> f64 {
        playback.position() / self.rate
    }
}
