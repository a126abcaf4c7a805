use core::time::Duration;

use super::error::TapeError;
use crate::timestep::FixedTimestep;

pub(super) const MAX_SAMPLE_RATE: u32 = 768_000;

pub(super) fn check_sample_rate(rate: u32, lowest: u32) -> Result<(), TapeError> {
    let is_valid = (lowest..=MAX_SAMPLE_RATE).contains(&rate);
    if is_valid { Ok(()) } else { Err(TapeError::InvalidSampleRate(rate)) }
}

/// How a tape sounds, and how much it holds. [`Tape::new`](super::Tape::new) checks the values.
///
/// ```
/// use core::time::Duration;
/// use recorder::FixedTimestep;
/// use recorder::tape::{Tape, TapeError, TapeSettings};
///
/// let settings = TapeSettings::new(&FixedTimestep::new(60)?)
///     .with_length(Duration::from_secs(10))
///     .with_cutoff(5_000);
/// assert!(Tape::new(settings, 44_100, 2).is_ok());
/// assert_eq!(Tape::new(settings, 8_000, 2).err(), Some(TapeError::InvalidCutoff(5_000.0)));
/// # Ok::<(), recorder::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TapeSettings {
    pub(super) tick_rate: f64,
    cutoff: f64,
    fade: Duration,
    ramp: Duration,
    length: Duration,
}

impl TapeSettings {
    /// The default settings, for a game that updates its controller once per tick of `timestep`.
    #[must_use]
    pub const fn new(timestep: &FixedTimestep) -> Self {
        Self {
            tick_rate: timestep.rate(),
            cutoff: 800.0,
            fade: Duration::from_millis(10),
            ramp: Duration::from_millis(100),
            length: Duration::from_secs(60),
        }
    }

    /// Sets where the low-pass filter of a rewind is 3 dB down. The default is 800 Hz.
    #[must_use]
    pub fn with_cutoff(self, hertz: impl Into<f64>) -> Self {
        Self { cutoff: hertz.into(), ..self }
    }

    /// Sets the fade of every pause, seek, flip and resume. The default is 10 ms.
    #[must_use]
    pub const fn with_fade(self, fade: Duration) -> Self {
        Self { fade, ..self }
    }

    /// Sets how long the tape takes to reach a new speed. The default is 100 ms.
    #[must_use]
    pub const fn with_ramp(self, ramp: Duration) -> Self {
        Self { ramp, ..self }
    }

    /// Sets how far back the tape reaches, at 8 bytes per sample period. The default is 60 s.
    #[must_use]
    pub const fn with_length(self, length: Duration) -> Self {
        Self { length, ..self }
    }

    pub(super) fn check(&self, sample_rate: u32) -> Result<(), TapeError> {
        check_sample_rate(sample_rate, 1_000)?;
        if !(1.0..=10_000.0).contains(&self.tick_rate) {
            Err(TapeError::InvalidTickRate(self.tick_rate))
        } else if !(1.0..f64::from(sample_rate) / 2.0).contains(&self.cutoff) {
            Err(TapeError::InvalidCutoff(self.cutoff))
        } else if self.fade > Duration::from_secs(1) {
            Err(TapeError::InvalidFade(self.fade))
        } else if self.ramp > Duration::from_secs(10) {
            Err(TapeError::InvalidRamp(self.ramp))
        } else if self.length.is_zero() || self.length > Duration::from_secs(3_600) {
            Err(TapeError::InvalidLength(self.length))
        } else {
            Ok(())
        }
    }

    /// The frames to keep marks for, with room for a game clock that runs fast.
    pub(super) fn frames(&self) -> f64 {
        self.length.as_secs_f64() * self.tick_rate * 1.25 + 2.0
    }

    pub(super) fn timing(&self, sample_rate: u32) -> Timing {
        let second = f64::from(sample_rate);
        let samples = |time: Duration| libm::round(time.as_secs_f64() * second).max(1.0);
        let (tick, fade, ramp) = (second / self.tick_rate, samples(self.fade), samples(self.ramp));
        let lead_out = ramp + 2.0 * fade + tick;
        Timing {
            second,
            tick,
            fade,
            ramp,
            lead_out,
            // The length counts back from the start of the newest frame, and is all audible.
            capacity: samples(self.length) + lead_out + fade + 2.0 * tick,
            trim: 8.0 / second,
            fade_step: (1.0 / fade) as f32,
            cutoff: (self.cutoff / second).min(0.499),
        }
    }
}

/// The settings at one sample rate, in samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    pub second: f64,
    pub tick: f64,
    pub fade: f64,
    pub ramp: f64,
    /// How long recording goes on into playback: a tape that slows down still moves forward.
    pub lead_out: f64,
    pub capacity: f64,
    /// The share of a small gap to the playhead that is closed per sample.
    pub trim: f64,
    pub fade_step: f32,
    /// In cycles per sample.
    pub cutoff: f64,
}
