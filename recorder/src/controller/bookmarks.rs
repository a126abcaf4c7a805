//! Named frames.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeBounds;

use super::PlaybackController;
use crate::buffer::Buffer;
use crate::{Error, Footprint, Timeline};

/// Ordered by frame.
#[derive(Default)]
pub(super) struct Bookmarks(Vec<(String, u64)>);

impl Bookmarks {
    pub fn retain(&mut self, frames: impl RangeBounds<u64>) {
        self.0.retain(|(_, frame)| frames.contains(frame));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn footprint(&self) -> Footprint {
        let names = self.0.iter().map(|(name, _)| name.capacity()).sum();
        self.0.history_footprint() + Footprint::history(names)
    }

    fn position(&self, name: &str) -> Result<usize, Error> {
        let found = self.0.iter().position(|(known, _)| known == name);
        found.ok_or_else(|| Error::UnknownBookmark(name.into()))
    }
}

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
        self.range.as_ref().ok_or(Error::NothingRecorded)?;
        if self.is_repeating {
            return Ok(());
        }
        let (name, frame, marks) = (name.into(), self.clock.frame, &mut self.bookmarks.0);
        marks.retain(|(known, _)| *known != name);
        marks.make_room(1);
        marks.insert(marks.partition_point(|&(_, marked)| marked <= frame), (name, frame));
        Ok(())
    }

    /// [Seeks](Self::seek) to a bookmark.
    ///
    /// # Errors
    /// [`Error::UnknownBookmark`].
    pub fn seek_bookmark(&mut self, state: R::State<'_>, name: &str) -> Result<(), Error> {
        self.seek(state, self.bookmarks.0[self.bookmarks.position(name)?].1)
    }

    /// Removes a bookmark, and returns its frame.
    ///
    /// # Errors
    /// [`Error::UnknownBookmark`].
    pub fn remove_bookmark(&mut self, name: &str) -> Result<u64, Error> {
        let at = self.bookmarks.position(name)?;
        Ok(if self.is_repeating { self.bookmarks.0[at].1 } else { self.bookmarks.0.remove(at).1 })
    }

    /// The name and frame of each bookmark, ordered by frame.
    pub fn bookmarks(&self) -> impl DoubleEndedIterator<Item = (&str, u64)> {
        self.bookmarks.0.iter().map(|(name, frame)| (name.as_str(), *frame))
    }
}
