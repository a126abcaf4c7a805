//! The clock and the state machine.

mod bookmarks;
mod clock;
mod determinism;
mod events;
mod retention;

use core::fmt;
use core::ops::RangeInclusive;

use bookmarks::Bookmarks;
use clock::Clock;
use events::Events;
pub use events::{Crossing, Direction};

use crate::{Error, Playhead, Retention, Timeline};

/// Pauses, scrubs and resumes a game.
///
/// It is either *recording*, when each [`update`](Self::update) captures a new frame, or in
/// *playback*, when each update moves the playhead and shows the frame under it. It drives one
/// recorder, or a tuple of them that then never get out of step:
///
/// ```
/// use recorder::hecs::WorldRecorder;
/// use recorder::{PlaybackController, Recorder};
///
/// let (mut world, mut score, mut rng) = (hecs::World::new(), 0_u32, 7_u64);
/// let recorders = (WorldRecorder::new().track::<f32>(), Recorder::new(), Recorder::new());
/// let mut playback = PlaybackController::new(recorders);
///
/// for _ in 0..100 {
///     playback.update((&mut world, &mut score, &mut rng))?;
///     score += 10;
///     rng = rng.wrapping_mul(6364136223846793005).wrapping_add(1);
/// }
///
/// playback.seek((&mut world, &mut score, &mut rng), 0)?;
/// assert_eq!((score, rng), (0, 7));
/// # Ok::<(), recorder::Error>(())
/// ```
///
/// Every method that takes the game's state also returns the error of a recorder that refuses it.
pub struct PlaybackController<R> {
    recorder: R,
    range: Option<RangeInclusive<u64>>,
    clock: Clock,
    paused: bool,
    /// Whether the step of a determinism check is running.
    is_repeating: bool,
    blending: bool,
    retention: Retention,
    events: Events,
    bookmarks: Bookmarks,
    last_cut: Cut,
}

/// The latest resume or clear. It lets the tape notice one that leaves no other trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cut {
    count: u32,
    /// The newest frame that it kept.
    pub frame: u64,
}

impl<R: Timeline> PlaybackController<R> {
    /// A controller that is recording, and keeps every frame. It starts a new history in
    /// `recorder`.
    pub fn new(mut recorder: R) -> Self {
        recorder.clear();
        recorder.configure(Retention::default());
        Self {
            recorder,
            range: None,
            clock: Clock::default(),
            paused: false,
            is_repeating: false,
            blending: true,
            retention: Retention::default(),
            events: Events::default(),
            bookmarks: Bookmarks::default(),
            last_cut: Cut::default(),
        }
    }

    /// Clears the history and numbers the next frame `frame`, as for a game that was loaded.
    #[must_use]
    pub fn starting_at(mut self, frame: u64) -> Self {
        self.clear();
        self.clock.place(frame);
        self
    }

    /// Spreads each change of speed evenly over `updates` updates. The default, 0, is at once.
    #[must_use]
    pub fn with_ramp(mut self, updates: u32) -> Self {
        self.clock.ramp = updates;
        self
    }

    /// Whether a playhead between two frames shows a blend of them, which is the default, or the
    /// earlier one.
    #[must_use]
    pub fn with_blending(mut self, blending: bool) -> Self {
        self.blending = blending;
        self
    }

    /// While recording, captures `state` as the next frame. In playback, moves the playhead by
    /// the speed, stopping at either end of the [`range`](Self::range), and restores `state`.
    ///
    /// Call it once per tick, after simulating.
    ///
    /// # Errors
    /// [`Error::FrameLimit`] and [`Error::BudgetTooSmall`], both only while recording. Deferred
    /// despawns and clips belong to the simulation, and have run when a frame turns out not to fit.
    pub fn update(&mut self, mut state: R::State<'_>) -> Result<(), Error> {
        self.check(&state)?;
        match &self.range {
            Some(range) if self.paused => {
                let from = self.clock.frame;
                self.clock.advance(range);
                self.show(&mut state, from);
                Ok(())
            }
            _ => self.record(&mut state),
        }
    }

    fn record(&mut self, state: &mut R::State<'_>) -> Result<(), Error> {
        let frame = self.next_frame()?;
        self.recorder.prepare(state, frame);
        self.recorder.record(state, frame);
        if let Err(error) = self.check_budget(self.retention.budget) {
            match &self.range {
                Some(range) => self.recorder.truncate_after(*range.end()),
                None => self.recorder.clear(),
            }
            return Err(error);
        }
        self.clock.place(frame);
        let first = self.range.as_ref().map_or(frame, |range| *range.start());
        self.range = Some(self.evict(first, frame)..=frame);
        Ok(())
    }

    fn next_frame(&self) -> Result<u64, Error> {
        // Histories use the last `u64` to mean "never".
        let next = self.range.as_ref().map_or(self.clock.frame, |range| range.end() + 1);
        if next == u64::MAX { Err(Error::FrameLimit) } else { Ok(next) }
    }

    /// Stops recording, runs the pause hooks, and sets the speed to 0. In playback it only sets
    /// the speed to 0.
    ///
    /// # Errors
    /// [`Error::NothingRecorded`].
    pub fn pause(&mut self, mut state: R::State<'_>) -> Result<(), Error> {
        self.enter_playback(&mut state)?;
        self.clock.stop();
        Ok(())
    }

    /// Pauses if need be, and sets the speed. Call it in every tick that a rewind key is held.
    ///
    /// # Errors
    /// [`Error::InvalidSpeed`] and [`Error::NothingRecorded`].
    pub fn play(&mut self, mut state: R::State<'_>, speed: impl Into<f64>) -> Result<(), Error> {
        let speed = finite(speed.into())?;
        self.enter_playback(&mut state)?;
        self.clock.set_speed(speed);
        Ok(())
    }

    /// Pauses if need be, and restores `state` to `frame`. Later frames are kept.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] and [`Error::NothingRecorded`].
    pub fn seek(&mut self, mut state: R::State<'_>, frame: u64) -> Result<(), Error> {
        Error::check_frame(frame, self.range())?;
        self.enter_playback(&mut state)?;
        let from = self.clock.frame;
        self.clock.place(frame);
        self.show(&mut state, from);
        Ok(())
    }

    /// Continues live play from the recorded frame under the playhead, and discards every later
    /// frame. Does nothing while recording.
    ///
    /// # Errors
    /// Only that of a recorder that refuses `state`.
    pub fn resume(&mut self, mut state: R::State<'_>) -> Result<(), Error> {
        let Some(range) = self.range().filter(|_| self.paused) else { return Ok(()) };
        self.check(&state)?;
        let frame = self.clock.frame;
        self.continue_from(&mut state, frame);
        self.recorder.truncate_after(frame);
        self.events.truncate_after(frame);
        self.bookmarks.retain(..=frame);
        self.range = Some(*range.start()..=frame);
        self.go_live(frame);
        Ok(())
    }

    /// Forgets all frames, events and bookmarks, as for a new level. The next update records
    /// frame 0, in the memory of the old history.
    ///
    /// This does not touch the game. To keep a paused world, [`resume`](Self::resume) first, so
    /// that the resume hooks run.
    pub fn clear(&mut self) {
        if self.is_repeating {
            return;
        }
        self.recorder.clear();
        self.events.clear();
        self.bookmarks.clear();
        self.range = None;
        self.go_live(0);
    }

    fn go_live(&mut self, frame: u64) {
        self.clock.place(frame);
        self.clock.stop();
        self.paused = false;
        self.last_cut = Cut { count: self.last_cut.count.wrapping_add(1), frame };
    }

    /// Whether `state` can be recorded or restored now.
    fn check(&self, state: &R::State<'_>) -> Result<(), Error> {
        if self.is_repeating { Err(Error::Repeating) } else { self.recorder.check(state) }
    }

    fn enter_playback(&mut self, state: &mut R::State<'_>) -> Result<(), Error> {
        self.range.as_ref().ok_or(Error::NothingRecorded)?;
        self.check(state)?;
        if !self.paused {
            self.paused = true;
            self.clock.stop();
            self.recorder.pause(state);
        }
        Ok(())
    }

    /// Restores `state` to the playhead, which was on frame `from` before.
    fn show(&mut self, state: &mut R::State<'_>, from: u64) {
        self.recorder.restore(state, self.playhead());
        self.events.cross(from, self.clock.frame, &self.recorder.handles());
    }

    fn playhead(&self) -> Playhead<'static> {
        let fraction = if self.blending { self.clock.fraction as f32 } else { 0.0 };
        Playhead { fraction: fraction.min(1.0f32.next_down()), ..Playhead::at(self.clock.frame) }
    }

    fn continue_from(&mut self, state: &mut R::State<'_>, frame: u64) {
        self.recorder.restore(state, Playhead::at(frame));
        self.recorder.resume(state, Playhead::at(frame));
    }
}

impl<R> PlaybackController<R> {
    /// Sets how many frames the playhead moves per update: -1 rewinds, 0.25 is slow motion.
    ///
    /// Pausing sets the speed to 0, so pause first, or use [`play`](Self::play).
    ///
    /// # Errors
    /// [`Error::InvalidSpeed`] if `speed` is NaN or infinite.
    pub fn set_speed(&mut self, speed: impl Into<f64>) -> Result<(), Error> {
        self.clock.set_speed(finite(speed.into())?);
        Ok(())
    }

    /// The playback speed now, which during a ramp is on its way to the one that was set.
    #[must_use]
    pub const fn speed(&self) -> f64 {
        self.clock.speed
    }

    /// Whether time is paused or playing back. The game simulates only while this is false.
    #[must_use]
    pub const fn is_playback(&self) -> bool {
        self.paused
    }

    /// The frame at or before the playhead. While recording, that is the newest frame.
    #[must_use]
    pub const fn frame(&self) -> u64 {
        self.clock.frame
    }

    /// The playhead in frames, with its fraction.
    #[must_use]
    pub fn position(&self) -> f64 {
        self.clock.frame as f64 + self.clock.fraction
    }

    /// The frames that can be sought, or `None` before the first update.
    #[must_use]
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        self.range.clone()
    }

    pub(crate) const fn last_cut(&self) -> Cut {
        self.last_cut
    }

    /// The recorder, to read the past or look up a handle.
    #[must_use]
    pub const fn recorder(&self) -> &R {
        &self.recorder
    }

    /// The recorder, to despawn through it or track another type. Leave recording, truncating
    /// and clearing it to the controller.
    pub const fn recorder_mut(&mut self) -> &mut R {
        &mut self.recorder
    }
}

fn finite(speed: f64) -> Result<f64, Error> {
    if speed.is_finite() { Ok(speed) } else { Err(Error::InvalidSpeed(speed)) }
}

impl<R> fmt::Debug for PlaybackController<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlaybackController")
            .field("range", &self.range)
            .field("position", &self.position())
            .field("speed", &self.speed())
            .field("is_playback", &self.paused)
            .finish_non_exhaustive()
    }
}
