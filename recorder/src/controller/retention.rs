//! The window, the budget, and the memory that they bound.

use super::PlaybackController;
use crate::error::Error;
use crate::memory::{Footprint, MemoryReport};
use crate::retention::{Evictable, Load};
use crate::timeline::Timeline;

impl<R: Timeline> PlaybackController<R> {
    /// Keeps exactly the last `frames` frames.
    ///
    /// A window without a budget is a ring: it is not packed, and once it has filled, recording
    /// and stepping back allocate nothing. Set it before the first update.
    ///
    /// # Errors
    /// [`Error::EmptyWindow`] if `frames` is 0.
    pub fn with_window(mut self, frames: u64) -> Result<Self, Error> {
        self.set_window(frames).map(|()| self)
    }

    /// Like [`with_window`](Self::with_window), for a controller that is in use. The next recorded
    /// frame applies it. A history stays packed, or a ring, until it is cleared.
    ///
    /// # Errors
    /// [`Error::EmptyWindow`] if `frames` is 0.
    pub fn set_window(&mut self, frames: u64) -> Result<(), Error> {
        if frames == 0 {
            return Err(Error::EmptyWindow);
        }
        self.retention.window = Some(frames);
        self.recorder.configure(self.retention);
        Ok(())
    }

    /// Holds at most `bytes` of heap memory, by packing the history and discarding its oldest
    /// frames. [`range`](Self::range) tells what is left. Set it before the first update.
    ///
    /// Tables that a peak has left idle, or that one frame needs beside the last, can take it over a
    /// budget that holds only a few frames.
    ///
    /// # Errors
    /// [`Error::BudgetTooSmall`] if the recorder needs more than that already. If a frame turns
    /// out not to fit later, [`update`](Self::update) returns the same error.
    pub fn with_budget(mut self, bytes: usize) -> Result<Self, Error> {
        self.set_budget(bytes).map(|()| self)
    }

    /// Like [`with_budget`](Self::with_budget), for a controller that is in use. The next recorded
    /// frame applies it. A history stays packed, or a ring, until it is cleared.
    ///
    /// # Errors
    /// [`Error::BudgetTooSmall`].
    pub fn set_budget(&mut self, bytes: usize) -> Result<(), Error> {
        self.check_budget(Some(bytes))?;
        self.retention.budget = Some(bytes);
        self.events.set_budget(Some(bytes));
        self.recorder.configure(self.retention);
        Ok(())
    }

    /// Allocates now what a full window of `load` needs, so that recording and stepping back do
    /// not allocate even while the window fills. A budget keeps no room that is not in use, so under
    /// one, nothing is reserved.
    ///
    /// # Errors
    /// [`Error::NoWindow`] and [`Error::ReservationTooLarge`].
    pub fn reserve(&mut self, mut state: R::State<'_>, load: Load) -> Result<(), Error> {
        let bytes = |frames| self.recorder.bytes_to_reserve(frames, load);
        let frames = load.reservable_frames(self.retention.window, bytes)?;
        self.check(&state)?;
        self.guarded(|this| this.recorder.reserve(&mut state, frames, load));
        Ok(())
    }

    /// The bytes of heap memory held. Cheap enough to show in every frame.
    #[must_use]
    pub fn memory_used(&self) -> usize {
        self.footprint().total()
    }

    /// The share of each component type and field in [`memory_used`](Self::memory_used). This
    /// reads the whole history, so it is for tuning, not for every frame.
    ///
    /// ```
    /// use recorder::{PlaybackController, Recordable, Recorder};
    ///
    /// #[derive(Recordable)]
    /// struct Player {
    ///     name: String,
    ///     steps: u32,
    /// }
    ///
    /// let mut player = Player { name: "Tim".repeat(10_000), steps: 0 };
    /// let mut playback = PlaybackController::new(Recorder::new());
    /// for _ in 0..100 {
    ///     player.steps += 1;
    ///     playback.update(&mut player)?;
    /// }
    ///
    /// let report = playback.memory_report();
    /// let name = report.part::<Player>().and_then(|part| part.field("name")).unwrap();
    /// assert!((30_000..40_000).contains(&name.bytes), "stored once:\n{report}");
    /// # Ok::<(), recorder::Error>(())
    /// ```
    #[must_use]
    pub fn memory_report(&self) -> MemoryReport {
        let mut report = MemoryReport::default();
        self.recorder.report(&mut report);
        self.events.report(&mut report);
        if let bytes @ 1.. = self.bookmarks.footprint().total() {
            report.push("bookmarks", bytes);
        }
        if let bytes @ 1.. = self.tree.footprint().total() {
            report.push("branches", bytes);
        }
        report.sort();
        report
    }

    pub(super) fn check_budget(&self, budget: Option<usize>) -> Result<(), Error> {
        budget.map_or(Ok(()), |budget| self.fits(budget))
    }
}

impl<R: Timeline> Evictable for PlaybackController<R> {
    fn footprint(&self) -> Footprint {
        self.recorder.footprint()
            + self.events.footprint()
            + self.bookmarks.footprint()
            + self.tree.footprint()
    }

    fn give_up_branch(&mut self, last: u64) -> bool {
        self.edit_tree(|tree, apply| tree.drop_least_visited(last, apply))
    }

    fn discard_before(&mut self, frame: u64) {
        self.edit_tree(|tree, apply| tree.drop_before(frame, apply));
        self.recorder.discard_before(frame);
        self.events.discard_before(frame);
        self.bookmarks.discard_before(frame);
    }
}
