//! The audio thread's half.

use alloc::sync::Arc;
use core::fmt;
use core::ops::RangeInclusive;
use core::sync::atomic::Ordering::Relaxed;

use super::error::TapeError;
use super::head::Target;
use super::mailbox::{Mailbox, Report};
use super::marks::Marks;
use super::player::Player;
use super::reel::Reel;
use super::remote::Remote;
use super::sample::{SILENCE, Sample, add, fade, scale};
use super::settings::{MAX_SAMPLE_RATE, TapeSettings, Timing, check_sample_rate};

/// Slower is a constant offset and faster is noise, so both are silent.
const AUDIBLE_SPEEDS: RangeInclusive<f64> = 1.0 / 256.0..=256.0;

/// Louder than any real mix, and far from overflowing the filter.
const MAX_LEVEL: f32 = 1e6;

/// Records the mix while the game is live, and replaces it with the past during playback.
///
/// ```
/// use recorder::tape::{Tape, TapeSettings};
/// use recorder::{FixedTimestep, PlaybackController, Recorder};
///
/// let settings = TapeSettings::new(&FixedTimestep::new(50)?);
/// let (mut tape, mut remote) = Tape::new(settings, 8_000, 1)?;
/// let (mut playback, mut score) = (PlaybackController::new(Recorder::new()), 0_u32);
///
/// let mut block = [0.0; 160];
/// for tick in 0..75 {
///     // The game sounds for a second, and is then silent while it rewinds.
///     block.fill(if tick < 50 { 0.5 } else { 0.0 });
///     if tick >= 50 {
///         playback.play(&mut score, -1)?;
///     }
///     playback.update(&mut score)?;
///     remote.follow(&playback);
///     tape.process(&mut block)?;
/// }
/// assert!((block[0] - 0.5).abs() < 1e-3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tape {
    settings: TapeSettings,
    timing: Timing,
    stereo: bool,
    mailbox: Arc<Mailbox>,
    version: u32,
    report: Report,
    /// The samples since `report` came.
    report_age: f64,
    reel: Reel,
    marks: Marks,
    player: Player,
    /// The samples that will still be recorded if playback goes on.
    lead_out: f64,
    live_gain: f32,
    last_input: Sample,
    /// The live level just before a cut, which fades out while the new sound fades in.
    held: Sample,
    held_gain: f32,
}

impl Tape {
    /// Allocates a tape for 1 or 2 `channels`, and the remote that controls it.
    ///
    /// # Errors
    /// The [`TapeError`] that names the value that is out of range, or
    /// [`OutOfMemory`](TapeError::OutOfMemory).
    pub fn new(
        settings: TapeSettings,
        sample_rate: u32,
        channels: u16,
    ) -> Result<(Self, Remote), TapeError> {
        settings.check(sample_rate)?;
        if !(1..=2).contains(&channels) {
            return Err(TapeError::InvalidChannels(channels));
        }
        let timing = settings.timing(sample_rate);
        let tape = Self {
            settings,
            timing,
            stereo: channels == 2,
            mailbox: Arc::default(),
            version: 0,
            report: Report::default(),
            report_age: 0.0,
            reel: Reel::new(timing.capacity)?,
            marks: Marks::new(settings.frames())?,
            player: Player::new(&timing, timing.fade)?,
            lead_out: timing.lead_out,
            live_gain: 1.0,
            last_input: SILENCE,
            held: SILENCE,
            held_gain: 0.0,
        };
        let remote = Remote::new(Arc::clone(&tape.mailbox), settings.tick_rate);
        Ok((tape, remote))
    }

    /// Replaces a block of the mix, interleaved if stereo, with what should be heard. It takes
    /// blocks of any size, and never allocates or locks.
    ///
    /// Live sound passes unchanged, except that NaN and infinity become 0.
    ///
    /// # Errors
    /// [`TapeError::UnevenBlock`], which leaves the block and the tape as they were.
    pub fn process(&mut self, block: &mut [f32]) -> Result<(), TapeError> {
        if self.stereo {
            let len = block.len();
            let (samples, []) = block.as_chunks_mut() else {
                return Err(TapeError::UnevenBlock(len));
            };
            self.start_block(samples.len());
            samples.iter_mut().for_each(|sample| *sample = self.next(*sample));
        } else {
            self.start_block(block.len());
            block.iter_mut().for_each(|value| *value = self.next([*value; 2])[0]);
        }
        Ok(())
    }

    fn start_block(&mut self, len: usize) {
        if let Some(report) = self.mailbox.fetch(&mut self.version) {
            self.obey(report);
        } else if self.report_age > self.timing.second / 2.0 + self.timing.tick {
            // The game has stalled, so its playhead stands still.
            self.player.stop(&self.reel, &self.timing);
        }
        self.report_age += len as f64;
    }

    fn next(&mut self, input: Sample) -> Sample {
        let input = input.map(|value| if value.is_finite() { value } else { 0.0 });
        let (live, step) = (!self.report.playback, self.timing.fade_step);
        self.last_input = input.map(|value| value.clamp(-MAX_LEVEL, MAX_LEVEL));
        if self.lead_out > 0.0 {
            self.reel.push(self.last_input, step);
            self.lead_out -= f64::from(!live);
        }
        self.live_gain = fade(self.live_gain, live, step);
        self.held_gain = fade(self.held_gain, false, step);
        let past = self.player.next(&self.reel, self.reel.end as f64 + self.lead_out, &self.timing);
        add(add(scale(input, self.live_gain), scale(self.held, self.held_gain)), past)
    }

    fn obey(&mut self, report: Report) {
        if report.cuts != self.report.cuts {
            self.cut(report.cut_at);
            self.mailbox.cuts_made.store(report.cuts, Relaxed);
        }
        if let Some(newest) = report.newest {
            // In playback there is no telling how long ago the newest frame began.
            let age = if report.playback { f64::INFINITY } else { self.timing.tick };
            self.marks.stamp(newest, self.reel.end as f64, age, &self.timing);
        } else {
            self.marks.clear();
        }
        match self.target(&report) {
            Some(target) => {
                let (seek, live) = (report.seeks != self.report.seeks, self.live_gain > 0.5);
                self.player.steer(target, seek, live, &self.reel, &self.timing);
            }
            None => self.player.stop(&self.reel, &self.timing),
        }
        (self.report, self.report_age) = (report, 0.0);
    }

    fn target(&self, report: &Report) -> Option<Target> {
        let speed = report.speed;
        let mark =
            self.marks.get(report.frame).filter(|_| AUDIBLE_SPEEDS.contains(&speed.abs()))?;
        // The playhead moves in steps. Passing each in mid-tick keeps the tape closest to it.
        Some(Target { place: mark + (report.fraction - speed / 2.0) * self.timing.tick, speed })
    }

    fn cut(&mut self, frame: u64) {
        self.player.stop(&self.reel, &self.timing);
        match self.marks.cut(frame, &self.timing) {
            Some(place) => self.reel.cut(libm::round(place) as i64),
            None => self.reel.erase(),
        }
        // Erased places are used again, so no mark may point at them.
        if self.reel.start == self.reel.end {
            self.marks.clear();
        }
        self.lead_out = self.timing.lead_out;
        self.held = add(scale(self.held, self.held_gain), scale(self.last_input, self.live_gain));
        (self.held_gain, self.live_gain) = (1.0, 0.0);
    }

    /// Erases the tape, and makes room for its full length at `sample_rate` and for its fades at any
    /// rate. Call it before the audio thread starts, if the device may change its rate.
    ///
    /// # Errors
    /// [`TapeError::InvalidSampleRate`] and [`TapeError::OutOfMemory`].
    pub fn erase_and_reserve(&mut self, sample_rate: u32) -> Result<(), TapeError> {
        check_sample_rate(sample_rate, 1)?;
        let capacity = self.settings.timing(sample_rate).capacity;
        let player = Player::new(&self.timing, self.settings.timing(MAX_SAMPLE_RATE).fade)?;
        if capacity > self.reel.capacity() {
            self.reel = Reel::new(capacity)?;
        }
        self.player = player;
        self.reel.erase();
        self.marks.clear();
        Ok(())
    }

    /// Follows a device that has changed its rate. A new rate erases the tape, which would play at
    /// the wrong pitch, and lowers a cutoff that is too high for it. It never allocates, so at a rate
    /// above the one that was reserved for, the tape holds fewer seconds.
    ///
    /// # Errors
    /// [`TapeError::InvalidSampleRate`] for 0, or more than 768 kHz.
    pub fn set_sample_rate(&mut self, sample_rate: u32) -> Result<(), TapeError> {
        check_sample_rate(sample_rate, 1)?;
        let timing = self.settings.timing(sample_rate);
        if timing.second != self.timing.second {
            self.timing = timing;
            self.player.stop(&self.reel, &timing);
            self.player.retune(&timing);
            self.reel.erase();
            self.marks.clear();
            self.lead_out = timing.lead_out;
        }
        Ok(())
    }
}

impl fmt::Debug for Tape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tape")
            .field("settings", &self.settings)
            .field("sample_rate", &self.timing.second)
            .field("stereo", &self.stereo)
            .finish_non_exhaustive()
    }
}
