//! The controller: it applies the rules of [`Status`] to a timeline, and keeps events and bookmarks.
//!
//! `bookmarks`, `events` and `tree` are data that it owns, and `capture` what it has of a file. `notes`,
//! `retention`, `branches`, `revising`, `determinism` and `file` are more of its methods.

mod bookmarks;
mod branches;
#[cfg(feature = "file")]
mod capture;
mod determinism;
mod events;
#[cfg(feature = "file")]
mod file;
mod notes;
mod retention;
mod revising;
mod tree;

use core::fmt;
use core::ops::RangeInclusive;

use bookmarks::Bookmarks;
pub use events::Crossing;
use events::Events;
use tree::Tree;

use crate::branch::Branch;
use crate::error::Error;
use crate::retention::{Evictable, Retention};
use crate::status::{Mode, Status, check_speed};
use crate::timeline::{Playhead, Timeline};

/// Pauses, scrubs and resumes a game.
///
/// It is either *recording*, when each [`update`](Self::update) captures a new frame, or in
/// *playback*, when each update moves the playhead and shows the frame under it. It drives one
/// recorder, or a tuple of up to 16 that then never get out of step:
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
/// Every method that takes the game's state also returns the error of a recorder that refuses it,
/// and [`Error::Interrupted`] after a panic in an earlier one.
pub struct PlaybackController<R> {
    recorder: R,
    status: Status,
    blending: bool,
    retention: Retention,
    has_rolled_back: bool,
    events: Events,
    bookmarks: Bookmarks,
    keeps_branches: bool,
    tree: Tree,
    /// The branch on which live play last stopped.
    paused_on: Branch,
    /// That of the latest rewind that has ended on another.
    rewound_from: Option<Branch>,
    /// The one that the newest branch has grown from, for a stream.
    #[cfg_attr(not(feature = "file"), allow(dead_code))]
    forked_from: Option<Branch>,
    #[cfg(feature = "file")]
    files: capture::Files,
}

impl<R: Timeline> PlaybackController<R> {
    /// A controller that is recording, and keeps every frame. It starts a new history in
    /// `recorder`.
    pub fn new(mut recorder: R) -> Self {
        recorder.clear();
        recorder.configure(Retention::default());
        Self {
            recorder,
            status: Status::default(),
            blending: true,
            retention: Retention::default(),
            has_rolled_back: false,
            events: Events::default(),
            bookmarks: Bookmarks::default(),
            keeps_branches: false,
            tree: Tree::default(),
            paused_on: Branch::default(),
            rewound_from: None,
            forked_from: None,
            #[cfg(feature = "file")]
            files: Default::default(),
        }
    }

    /// Clears the history and numbers the next frame `frame`, as for a game that was loaded.
    #[must_use]
    pub fn starting_at(mut self, frame: u64) -> Self {
        self.clear();
        self.status.clock.place(frame);
        self
    }

    /// Spreads each change of speed evenly over `updates` updates. The default, 0, is at once.
    #[must_use]
    pub fn with_ramp(mut self, updates: u32) -> Self {
        self.status.clock.ramp = updates;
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
    /// [`Error::FrameLimit`], [`Error::BudgetTooSmall`] and [`Error::MissingColumn`], all only while
    /// recording. Deferred despawns and clips belong to the simulation, and have run by then.
    pub fn update(&mut self, mut state: R::State<'_>) -> Result<(), Error> {
        self.update_state(&mut state)
    }

    pub(crate) fn update_state(&mut self, state: &mut R::State<'_>) -> Result<(), Error> {
        if self.status.mode == Mode::Recording {
            self.record_next(state, self.retention.budget, self.retention)?;
            if self.has_rolled_back && self.retention == Retention::default() {
                self.events.leave_slack();
            }
            return Ok(());
        }
        self.check(state)?;
        let from = self.frame();
        self.status.clock.advance(self.status.range.as_ref().ok_or(Error::NothingRecorded)?, 1.0);
        self.show(state, from);
        Ok(())
    }

    /// In playback, moves the playhead as far as `updates` updates would, and restores `state` if
    /// it has moved. With a fraction of an update, a rewind is smooth on a display that is faster
    /// than the ticks. While recording, it does nothing.
    ///
    /// ```
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let mut playback = PlaybackController::new(Recorder::new());
    /// let mut x = 0.0_f32;
    /// playback.update(&mut x)?;
    /// x = 8.0;
    /// playback.update(&mut x)?;
    ///
    /// playback.play(&mut x, -1)?;
    /// playback.advance(&mut x, 0.25)?;
    /// assert_eq!(x, 6.0);
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InvalidTime`] if `updates` is negative, NaN or infinite.
    pub fn advance(&mut self, mut state: R::State<'_>, updates: f64) -> Result<(), Error> {
        if !(0.0..f64::INFINITY).contains(&updates) {
            return Err(Error::InvalidTime(updates));
        }
        self.check(&state)?;
        if let (Mode::Playback, Some(range)) = (self.status.mode, &self.status.range) {
            let (from, clock) = (self.status.clock, &mut self.status.clock);
            clock.advance(range, updates);
            if (clock.frame, clock.fraction) != (from.frame, from.fraction) {
                self.show(&mut state, from.frame);
            }
        }
        Ok(())
    }

    /// Records a frame if it fits `budget`, and discards those that `retention` has no room for.
    fn record_next(
        &mut self,
        state: &mut R::State<'_>,
        budget: Option<usize>,
        retention: Retention,
    ) -> Result<(), Error> {
        self.check(state)?;
        let frame = self.status.next_frame()?;
        self.guarded(|this| this.record(state, frame, budget, retention))?;
        self.feed(Some(frame));
        Ok(())
    }

    fn record(
        &mut self,
        state: &mut R::State<'_>,
        frame: u64,
        budget: Option<usize>,
        retention: Retention,
    ) -> Result<(), Error> {
        self.offer(state, frame, budget)?;
        let first = self.range().map_or(frame, |range| *range.start());
        self.events.age_notices();
        self.status.clock.place(frame);
        self.status.range = Some(self.evict(retention, first, frame)..=frame);
        Ok(())
    }

    /// Has the timeline record the next frame, and forget it again if it is refused.
    fn offer(
        &mut self,
        state: &mut R::State<'_>,
        frame: u64,
        budget: Option<usize>,
    ) -> Result<(), Error> {
        self.recorder.prepare(state, frame);
        self.recorder.record(state, frame);
        let (first, newest) = self.range().map(RangeInclusive::into_inner).unzip();
        let soundness = self.recorder.verify_history(Some(first.unwrap_or(frame)..=frame));
        let verdict = soundness.and_then(|()| self.check_budget(budget));
        verdict.inspect_err(|_| {
            self.recorder.undo_record(newest);
            // That discards no frame, but frees what the refused one has left.
            first.into_iter().for_each(|first| self.recorder.discard_before(first));
        })
    }

    /// Stops recording, runs the pause hooks, and sets the speed to 0. In playback it only sets
    /// the speed to 0.
    ///
    /// # Errors
    /// [`Error::NothingRecorded`].
    pub fn pause(&mut self, mut state: R::State<'_>) -> Result<(), Error> {
        self.enter_playback(&mut state, Status::pause)
    }

    /// Pauses if need be, and sets the speed. Call it in every tick that a rewind key is held.
    ///
    /// # Errors
    /// [`Error::InvalidSpeed`] and [`Error::NothingRecorded`].
    pub fn play(&mut self, mut state: R::State<'_>, speed: impl Into<f64>) -> Result<(), Error> {
        self.enter_playback(&mut state, |status| status.play(speed.into()))
    }

    /// Pauses if need be, and restores `state` to `frame`. Later frames are kept.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] and [`Error::NothingRecorded`].
    pub fn seek(&mut self, mut state: R::State<'_>, frame: u64) -> Result<(), Error> {
        let from = self.frame();
        self.enter_playback(&mut state, |status| status.seek(frame))?;
        self.show(&mut state, from);
        Ok(())
    }

    /// Continues live play from the recorded frame under the playhead, and discards every later
    /// frame, unless it [keeps branches](Self::with_branches). Does nothing while recording.
    ///
    /// # Errors
    /// Only that of a recorder that refuses `state`.
    pub fn resume(&mut self, mut state: R::State<'_>) -> Result<(), Error> {
        if self.status.mode != Mode::Playback {
            return self.status.resume();
        }
        self.check(&state)?;
        self.check_branching()?;
        let (frame, last) = (self.frame(), self.range().map_or(0, |range| *range.end()));
        self.status.resume()?;
        self.guarded(|this| {
            this.continue_from(&mut state, frame, Mode::Recording);
            this.leave_future(last);
        });
        self.feed(Some(frame));
        Ok(())
    }

    /// Forgets all frames, branches, events and bookmarks, as for a new level. The next update records
    /// frame 0, in the memory of the old history. This is also the way on after a panic.
    ///
    /// It does not touch the game. To keep a world that may be paused, use
    /// [`resume_and_clear`](Self::resume_and_clear).
    pub fn clear(&mut self) {
        if self.status.check_mode() != Err(Error::Repeating) {
            self.status.clear();
            self.tree.clear();
            self.has_rolled_back = false;
            (self.rewound_from, self.forked_from) = (None, None);
            #[cfg(feature = "file")]
            self.files.stream.iter_mut().for_each(|stream| stream.capture = None);
            #[cfg(feature = "inspect")]
            self.stop_inspecting();
            self.guarded(|this| {
                this.recorder.clear();
                this.events.clear();
                this.bookmarks.clear();
            });
        }
    }

    /// [Resumes](Self::resume) if need be, so that the resume hooks run, and [clears](Self::clear).
    /// After a panic there is nothing to resume from, and it only clears.
    ///
    /// # Errors
    /// [`Error::Repeating`], and that of a recorder that refuses `state`.
    pub fn resume_and_clear(&mut self, state: R::State<'_>) -> Result<(), Error> {
        match self.status.check_mode() {
            Ok(()) => self.resume(state)?,
            Err(Error::Interrupted) => {}
            Err(error) => return Err(error),
        }
        self.clear();
        Ok(())
    }

    /// Whether `state` can be recorded or restored now.
    fn check(&self, state: &R::State<'_>) -> Result<(), Error> {
        self.status.check_mode()?;
        self.recorder.verify_history(self.range())?;
        self.recorder.check(state)
    }

    /// Runs `work`, which calls the game's code. If that panics, the mode stays `Interrupted`.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mode = core::mem::replace(&mut self.status.mode, Mode::Interrupted);
        let result = work(self);
        self.status.mode = mode;
        result
    }

    /// Makes a change of status that leads to playback, unless it or `state` is refused.
    fn enter_playback(
        &mut self,
        state: &mut R::State<'_>,
        change: impl FnOnce(&mut Status) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut changed = self.status.clone();
        change(&mut changed)?;
        self.check(state)?;
        if core::mem::replace(&mut self.status, changed).mode == Mode::Recording {
            self.paused_on = self.branch();
            self.guarded(|this| this.recorder.pause(state));
        }
        Ok(())
    }

    /// Restores `state` to the playhead, which was on frame `from` before.
    fn show(&mut self, state: &mut R::State<'_>, from: u64) {
        self.guarded(|this| {
            this.recorder.restore(state, this.playhead());
            this.events.cross(from, this.frame(), &this.recorder.handles());
        });
        self.feed(None);
    }

    #[cfg(not(feature = "file"))]
    const fn feed(&self, _: Option<u64>) {}

    fn playhead(&self) -> Playhead<'static> {
        let fraction = if self.blending { self.status.clock.fraction as f32 } else { 0.0 };
        Playhead { fraction: fraction.min(1.0f32.next_down()), ..Playhead::at(self.frame()) }
    }

    fn continue_from(&mut self, state: &mut R::State<'_>, frame: u64, mode: Mode) {
        self.recorder.restore(state, Playhead::at(frame));
        self.recorder.resume(state, Playhead { mode, ..Playhead::at(frame) });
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
        let speed = speed.into();
        check_speed(speed)?;
        self.status.clock.set_speed(speed);
        Ok(())
    }

    /// The playback speed now, which during a ramp is on its way to the one that was set.
    #[must_use]
    pub const fn speed(&self) -> f64 {
        self.status.speed()
    }

    /// Whether time is paused or playing back. The game simulates only while this is false.
    #[must_use]
    pub const fn is_playback(&self) -> bool {
        matches!(self.status.mode, Mode::Playback)
    }

    /// The frame at or before the playhead. While recording, that is the newest frame.
    #[must_use]
    pub const fn frame(&self) -> u64 {
        self.status.frame()
    }

    /// The playhead in frames, with its fraction.
    #[must_use]
    pub fn position(&self) -> f64 {
        self.status.position()
    }

    /// The frames that can be sought, or `None` before the first update.
    #[must_use]
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        self.status.range()
    }

    /// All of the above in one value, with the [`Mode`].
    #[must_use]
    pub const fn status(&self) -> &Status {
        &self.status
    }

    /// The recorder, to read the past or look up a handle.
    #[must_use]
    pub const fn recorder(&self) -> &R {
        &self.recorder
    }

    /// The recorder, to despawn through it or track another type. Leave recording, truncating
    /// and clearing it to the controller, which refuses to go on otherwise.
    pub const fn recorder_mut(&mut self) -> &mut R {
        &mut self.recorder
    }
}

impl<R> fmt::Debug for PlaybackController<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PlaybackController")
            .field("range", &self.range())
            .field("position", &self.position())
            .field("speed", &self.speed())
            .field("is_playback", &self.is_playback())
            .finish_non_exhaustive()
    }
}
