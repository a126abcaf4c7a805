use core::fmt;
use core::time::Duration;

/// Why a tape refused its settings or a block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum TapeError {
    /// The sample rate is not from 1,000 to 768,000 Hz.
    InvalidSampleRate(u32),
    /// The number of channels is neither 1 nor 2.
    InvalidChannels(u16),
    /// The game's rate is not from 1 to 10,000 ticks per second.
    InvalidTickRate(f64),
    /// The cutoff is not at least 1 Hz and below half the sample rate.
    InvalidCutoff(f64),
    /// The fade is longer than a second.
    InvalidFade(Duration),
    /// The ramp is longer than ten seconds.
    InvalidRamp(Duration),
    /// The length is zero, or more than an hour.
    InvalidLength(Duration),
    /// The tape does not fit in memory.
    OutOfMemory,
    /// A stereo block held this odd number of samples.
    UnevenBlock(usize),
}

impl fmt::Display for TapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidSampleRate(rate) => {
                write!(f, "a sample rate must be from 1000 to 768000 Hz, not {rate}")
            }
            Self::InvalidChannels(channels) => {
                write!(f, "a tape has 1 or 2 channels, not {channels}")
            }
            Self::InvalidTickRate(rate) => {
                write!(f, "a tape follows from 1 to 10000 ticks per second, not {rate}")
            }
            Self::InvalidCutoff(hertz) => write!(
                f,
                "a cutoff must be at least 1 Hz and below half the sample rate, not {hertz} Hz"
            ),
            Self::InvalidFade(fade) => write!(f, "a fade can last up to 1s, not {fade:?}"),
            Self::InvalidRamp(ramp) => write!(f, "a ramp can last up to 10s, not {ramp:?}"),
            Self::InvalidLength(length) => {
                write!(f, "a tape's length must be above zero and at most an hour, not {length:?}")
            }
            Self::OutOfMemory => f.write_str("the tape does not fit in memory; shorten it"),
            Self::UnevenBlock(len) => {
                write!(f, "a stereo block must hold an even number of samples, not {len}")
            }
        }
    }
}

impl core::error::Error for TapeError {}
