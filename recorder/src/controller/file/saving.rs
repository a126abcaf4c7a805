//! Writing a history to a file.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::RangeBounds;
use std::io::{self, Write};
use std::path::Path;

use crate::container::span_within;
use crate::controller::PlaybackController;
use crate::controller::capture::{Capture, NoteTables, Notes};
use crate::controller::tree::Node;
use crate::format::{
    Catalog, Error, FileWriter, Line, Loader, Metadata, Parts, Result, Step, Walk,
};
use crate::replacement::Replacement;
use crate::schema::Recordable;
use crate::status::Mode;
use crate::timeline::Timeline;

/// One for each part, in their order.
pub(super) type Loaders = Vec<Box<dyn Loader>>;

/// What the past is written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    File,
    Stream,
    #[cfg(feature = "inspect")]
    Inspection,
}

impl<R: Timeline> PlaybackController<R> {
    /// Sets what the start of each file says from now on, and the name by which the files of another
    /// game are refused.
    pub fn set_metadata(&mut self, metadata: Metadata) {
        #[cfg(feature = "inspect")]
        self.files.inspection.iter_mut().for_each(|it| it.recording.set_metadata(&metadata));
        self.files.metadata = metadata;
    }

    /// Names a type of [event](Self::emit) before the first is emitted. A load keeps only the events of
    /// types that it knows, and reports the others as dropped.
    pub fn register_events<E: Recordable + Clone>(&mut self) {
        self.events.log_mut::<E>();
    }

    /// Finds out whether all that is tracked can be saved. Call it at start-up, or in a test, after
    /// [`register_events`](Self::register_events).
    ///
    /// # Errors
    /// [`Error::Unsaveable`], which names the type and the fix.
    pub fn check_saveable(&mut self) -> core::result::Result<(), Error> {
        self.loaders().map(drop)
    }

    /// Writes the whole history, with its branches, events and bookmarks, and the playhead. The game goes on as if
    /// nothing had happened.
    ///
    /// ```
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let mut playback = PlaybackController::new(Recorder::new());
    /// (0..100).try_for_each(|mut score| playback.update(&mut score))?;
    /// let mut file = Vec::new();
    /// playback.save(&mut file)?;
    ///
    /// let (mut playback, mut score) = (PlaybackController::new(Recorder::new()), 0);
    /// playback.load(&mut score, &file[..])?;
    /// assert_eq!(score, 99);
    /// playback.seek(&mut score, 40)?;
    /// assert_eq!(score, 40);
    /// # Ok::<(), recorder::file::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Unsaveable`], [`Error::TooLarge`], [`Error::Io`], and [`Error::Playback`] if nothing is
    /// recorded.
    pub fn save(&mut self, file: impl Write) -> core::result::Result<(), Error> {
        self.save_span(file, ..)
    }

    /// Like [`save`](Self::save), for only some `frames`. An open end is that end of the history. Unless
    /// that is all of them, it saves no other branch.
    ///
    /// # Errors
    /// As for `save`, and [`Error::Playback`] for frames that the history does not have.
    pub fn save_span(
        &mut self,
        mut file: impl Write,
        frames: impl RangeBounds<u64>,
    ) -> core::result::Result<(), Error> {
        let span = span_within(self.range(), &frames)?;
        let header = self.header(Some(span))?;
        let mut writer = FileWriter::start(&mut file, &header)?;
        self.write_past(&mut |step| writer.add(&mut file, step), span, Purpose::File)?;
        writer.finish(&mut file)
    }

    /// Like [`save`](Self::save), to the file at `path`. It takes the place of an older one at once,
    /// when it is all on the disk. So a crash or a full disk leaves that whole.
    ///
    /// # Errors
    /// As for `save`, and [`Error::Io`] for the file of the [stream](Self::stream_to_path), which would
    /// go on unseen.
    pub fn save_to_path(&mut self, path: impl AsRef<Path>) -> core::result::Result<(), Error> {
        let mut replacement = Replacement::of(path.as_ref())?;
        let stream = self.files.stream.as_ref().filter(|it| it.feed.is_open());
        if stream.is_some_and(|it| it.path.as_deref() == Some(replacement.path())) {
            let reason = "the stream writes this file; call `end_stream` first";
            return Err(io::Error::new(io::ErrorKind::ResourceBusy, reason).into());
        }
        self.save(replacement.file())?;
        Ok(replacement.commit()?)
    }

    /// The header of a file, unless none can be written now.
    pub(super) fn header(&mut self, frames: Option<(u64, u64)>) -> Result<Vec<u8>> {
        self.status.check_mode()?;
        self.recorder.verify_history(self.range())?;
        self.check_saveable()?;
        self.check_branching()?;
        self.files.metadata.header(false, frames)
    }

    pub(super) fn list_parts(&mut self, parts: &mut Parts<'_>) {
        self.recorder.file_parts(parts);
        self.events.file_parts(parts);
    }

    /// An empty history for each part, with the tables of all.
    pub(super) fn loaders(&mut self) -> Result<(Catalog, NoteTables, Loaders)> {
        let (mut catalog, mut loaders) = (Catalog::default(), Vec::new());
        catalog.retention = self.retention;
        let notes = NoteTables::new(&mut catalog)?;
        Parts::visit(&mut |parts| self.list_parts(parts), &mut |scope, part| {
            catalog.scope = scope;
            part.loader(&mut catalog).map(|loader| loaders.push(loader))
        })?;
        Ok((catalog, notes, loaders))
    }

    pub(super) fn notes(&self) -> Notes<'_> {
        let playhead = (self.frame(), self.status.clock.fraction);
        let playhead = (self.status.mode == Mode::Playback).then_some(playhead);
        Notes { playhead, bookmarks: &self.bookmarks, tree: &self.tree }
    }

    /// Writes the frames `first..=last`, the other branches if those are all, and then the notes. Unless it is for a
    /// finished file, the capture can go on with the frames that are recorded next.
    pub(super) fn write_past(
        &mut self,
        take: &mut dyn FnMut(&Step) -> Result,
        (first, last): (u64, u64),
        purpose: Purpose,
    ) -> Result<Capture> {
        let is_whole = self.range() == Some(first..=last);
        let (mut capture, playhead) = (Capture::new(is_whole)?, self.notes().playhead);
        capture.output.catalog.is_lenient = !matches!(purpose, Purpose::File | Purpose::Stream);
        let mut write = |this: &mut Self, frame: Option<(u64, Line)>| {
            capture.take_parts(&mut |parts| this.list_parts(parts), frame, Walk::Past)?;
            if frame.is_none() {
                capture.take_notes(Notes { playhead, ..this.notes() })?;
            }
            take(&capture.output.step).map(|()| capture.output.step.clear())
        };
        let written = self.guarded(|this| {
            let line = Line::of(this.branch());
            (first..=last).try_for_each(|frame| write(this, Some((frame, line))))?;
            if is_whole {
                this.write_other_branches(&mut write)?;
            }
            write(this, None)
        });
        let goes_live = purpose != Purpose::File && written.is_ok();
        let ended =
            self.guarded(|this| capture.end_walk(&mut |parts| this.list_parts(parts), goes_live));
        written.and(ended).map(|()| capture)
    }

    /// Even after an error, it goes on to the branch that it began on.
    fn write_other_branches(
        &mut self,
        write: &mut impl FnMut(&mut Self, Option<(u64, Line)>) -> Result,
    ) -> Result {
        let mut written = Ok(());
        for (branch, is_first_visit) in self.tree.tour() {
            let Some(Node { parent, fork, last, .. }) = self.tree.node(branch) else { continue };
            self.enter(branch);
            if is_first_visit && written.is_ok() {
                let line = Line { branch, source: parent, is_aside: true };
                written = write(self, Some((fork, line))).and_then(|()| {
                    (fork + 1..=last)
                        .try_for_each(|frame| write(self, Some((frame, line.continued()))))
                });
            }
        }
        written
    }
}
