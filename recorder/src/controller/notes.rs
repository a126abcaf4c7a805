//! The controller's methods for what a game notes beside its state: bookmarks and events.

use alloc::string::String;

use super::PlaybackController;
use super::events::Crossing;
use crate::error::Error;
use crate::schema::Recordable;
use crate::status::Mode;
use crate::timeline::Timeline;

impl<R: Timeline> PlaybackController<R> {
    /// Names the current [`frame`](Self::frame), taking the name from any frame that had it. The
    /// bookmark goes when its frame is discarded. In live play, that is the last frame recorded:
    /// the one before that of an event emitted in the same tick.
    ///
    /// ```
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let mut playback = PlaybackController::new(Recorder::new());
    /// let mut room = 1;
    /// playback.update(&mut room)?;
    /// playback.bookmark("checkpoint")?;
    /// room = 2;
    /// playback.update(&mut room)?;
    ///
    /// playback.seek_bookmark(&mut room, "checkpoint")?;
    /// assert_eq!(room, 1);
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NothingRecorded`].
    pub fn bookmark(&mut self, name: impl Into<String>) -> Result<(), Error> {
        self.range().ok_or(Error::NothingRecorded)?;
        if self.status.mode != Mode::Repeating {
            self.bookmarks.set(name.into(), self.frame());
            self.feed(None);
        }
        Ok(())
    }

    /// [Seeks](Self::seek) to a bookmark, or [switches](Self::switch) to one on another branch.
    ///
    /// # Errors
    /// [`Error::UnknownBookmark`].
    pub fn seek_bookmark(&mut self, state: R::State<'_>, name: &str) -> Result<(), Error> {
        let (branch, frame) = self.bookmarks.find(name)?;
        self.switch(state, branch.unwrap_or(self.branch()), frame)
    }

    /// Removes a bookmark, and returns its frame.
    ///
    /// # Errors
    /// [`Error::UnknownBookmark`].
    pub fn remove_bookmark(&mut self, name: &str) -> Result<u64, Error> {
        let (_, frame) = self.bookmarks.find(name)?;
        if self.status.mode != Mode::Repeating {
            self.bookmarks.remove(name);
            self.feed(None);
        }
        Ok(frame)
    }

    /// The name and frame of each bookmark on the current branch, ordered by frame.
    pub fn bookmarks(&self) -> impl DoubleEndedIterator<Item = (&str, u64)> {
        self.bookmarks.iter()
    }

    /// Records that `event` happened in the frame being simulated, which the next
    /// [`update`](Self::update) captures. Playback reports it through [`take_crossed`](Self::take_crossed).
    ///
    /// ```
    /// use recorder::{Direction, PlaybackController, Recordable, Recorder};
    ///
    /// #[derive(Recordable, Clone)]
    /// struct Shattered;
    ///
    /// let mut playback = PlaybackController::new(Recorder::new());
    /// let mut whole = true;
    /// playback.update(&mut whole)?;
    /// whole = false;
    /// playback.emit(Shattered)?;
    /// playback.update(&mut whole)?;
    ///
    /// playback.seek(&mut whole, 0)?;
    /// let notice = playback.take_crossed::<Shattered>().next().unwrap();
    /// assert_eq!((notice.frame, notice.direction), (1, Direction::Backward));
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InPlayback`] in playback, and [`Error::FrameLimit`].
    pub fn emit<E: Recordable + Clone>(&mut self, event: E) -> Result<(), Error> {
        match self.status.mode {
            Mode::Recording => self.events.log_mut().push(self.status.next_frame()?, event),
            Mode::Playback => return Err(Error::InPlayback),
            Mode::Repeating => {}
            Mode::Interrupted => return Err(Error::Interrupted),
        }
        Ok(())
    }

    /// Like [`try_reserve_events`](Self::try_reserve_events), and reserves nothing where that fails.
    pub fn reserve_events<E: Recordable + Clone>(&mut self, events: usize) {
        self.try_reserve_events::<E>(events).ok();
    }

    /// Makes room for `events` events of type `E` in the history, and for as many notices. Under a
    /// budget nothing is reserved.
    ///
    /// # Errors
    /// [`Error::ReservationTooLarge`].
    pub fn try_reserve_events<E: Recordable + Clone>(
        &mut self,
        events: usize,
    ) -> Result<(), Error> {
        self.events.reserve::<E>(events)
    }

    /// Takes the notices for events of type `E`: one for each time that the playhead has crossed
    /// one, by an update or a seek, in the order crossed.
    ///
    /// Notices wait until they are taken, and all those of a rewind are there in the tick that
    /// resumes. Of a game that does not take them, the oldest are [missed](Self::missed_crossings).
    pub fn take_crossed<E: Recordable + Clone>(&mut self) -> impl Iterator<Item = Crossing<E>> {
        let mut log = self.events.find_mut::<E>();
        core::iter::from_fn(move || log.as_mut()?.take())
    }

    /// The number of notices for `E` that were dropped before they were taken, since the last clear.
    /// As many wait as there are events in the history, and 65,536 more. Under a budget, all that
    /// wait share a sixteenth of it.
    #[must_use]
    pub fn missed_crossings<E: Recordable + Clone>(&self) -> u64 {
        self.events.find::<E>().map_or(0, |log| log.missed())
    }

    /// Every event of type `E` in the history, with its frame, in order.
    pub fn events<E: Recordable + Clone>(&self) -> impl DoubleEndedIterator<Item = (u64, &E)> {
        self.events.find::<E>().into_iter().flat_map(|log| log.iter())
    }
}
