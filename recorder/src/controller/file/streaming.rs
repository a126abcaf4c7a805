//! Writing a history to a file as it is played.

use alloc::boxed::Box;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::saving::Purpose;
use crate::controller::PlaybackController;
use crate::controller::capture::{Capture, Notes, SavedPlayhead, Streaming};
use crate::format::{Error, FileWriter, Parts, Result, Walk};
use crate::replacement::Replacement;
use crate::stream::{Feed, Stream};
use crate::timeline::Timeline;

impl<R: Timeline> PlaybackController<R> {
    /// Writes the history so far to `file`, and keeps the file up to date from then on, through rewinds,
    /// resumes, switches and clears. A clear reaches it with the next frame. Each update only copies what has
    /// changed. Compressing and writing are left to the [`Stream`], which can go to another thread.
    ///
    /// It ends any earlier stream. So do a load, [`end_stream`](Self::end_stream), and dropping the
    /// controller.
    ///
    /// # Errors
    /// As for [`save`](Self::save), but an empty history is none. Later ones come from the stream.
    pub fn stream<W: Write>(&mut self, mut file: W) -> core::result::Result<Stream<W>, Error> {
        let (writer, capture) = self.start_stream(&mut file)?;
        Ok(self.open_stream((file, writer), capture, (None, None)))
    }

    /// Like [`stream`](Self::stream), to the file at `path`. It takes the place of an older one once
    /// it has the history so far, or with the first frame if that is empty. So [`recover`](Self::recover)
    /// that one before the game plays.
    ///
    /// # Errors
    /// As for `stream`.
    pub fn stream_to_path(
        &mut self,
        path: impl AsRef<Path>,
    ) -> core::result::Result<Stream<File>, Error> {
        let mut replacement = Replacement::of(path.as_ref())?;
        let (mut file, path) = (replacement.file().try_clone()?, replacement.path().into());
        let (writer, capture) = self.start_stream(&mut file)?;
        let mut replacement = Some(replacement);
        if let Some(replacement) = replacement.take_if(|_| capture.is_some()) {
            replacement.commit().inspect_err(|_| self.stop_watching())?;
        }
        Ok(self.open_stream((file, writer), capture, (Some(path), replacement)))
    }

    /// Adds nothing more to the stream, if there is one. That then finishes its file.
    pub fn end_stream(&mut self) {
        if self.files.stream.take().is_some() {
            self.stop_watching();
        }
    }

    pub(super) fn stop_watching(&mut self) {
        if self.files.are_watching() {
            return;
        }
        _ = Parts::visit_if(true, &mut |parts| self.list_parts(parts), &mut |_, part| {
            part.stop_watching();
            Ok(())
        });
    }

    fn start_stream(&mut self, file: &mut dyn Write) -> Result<(FileWriter, Option<Capture>)> {
        let header = self.header(None)?;
        let mut writer = FileWriter::start(file, &header)?;
        self.end_stream();
        let Some(range) = self.range() else { return Ok((writer, None)) };
        let capture = self.write_past(
            &mut |step| writer.add(file, step),
            range.into_inner(),
            Purpose::Stream,
        )?;
        writer.flush(file).inspect_err(|_| self.stop_watching())?;
        Ok((writer, Some(capture)))
    }

    fn open_stream<W: Write>(
        &mut self,
        (file, writer): (W, FileWriter),
        capture: Option<Capture>,
        (path, replacement): (Option<PathBuf>, Option<Replacement>),
    ) -> Stream<W> {
        let (feed, stream) = Feed::open(file, writer);
        self.files.stream = Some(Box::new(Streaming { feed, capture, path, replacement }));
        stream
    }

    /// Passes on a frame that has been recorded or resumed from, or else any new notes.
    pub(in crate::controller) fn feed(&mut self, frame: Option<u64>) {
        #[cfg(feature = "inspect")]
        self.feed_inspection(frame);
        if self.files.stream.is_some() {
            self.feed_stream(frame);
        }
    }

    /// Whether a capture has to take a step.
    pub(super) fn is_due(&self, capture: Option<&Capture>, frame: Option<u64>) -> bool {
        self.status.check_mode().is_ok()
            && (frame.is_some() || capture.is_some_and(|it| it.lacks_notes(self.notes())))
    }

    /// The playhead is apart, because the controller is guarded meanwhile.
    pub(super) fn take_step(
        &mut self,
        capture: &mut Capture,
        frame: Option<u64>,
        playhead: SavedPlayhead,
    ) -> Result {
        let frame = frame.map(|frame| (frame, capture.line(self.branch(), self.forked_from)));
        capture.take_parts(&mut |parts| self.list_parts(parts), frame, Walk::Live)?;
        capture.take_notes(Notes { playhead, ..self.notes() })
    }

    fn feed_stream(&mut self, frame: Option<u64>) {
        let capture = self.files.stream.iter().find_map(|it| it.capture.as_ref());
        let (is_due, playhead) = (self.is_due(capture, frame), self.notes().playhead);
        let Some(mut stream) = self.files.stream.take_if(|_| is_due) else { return };
        let Streaming { feed, capture, replacement, .. } = &mut *stream;
        let fed = self.guarded(|this| {
            let capture = match capture {
                Some(capture) => capture,
                None => capture.insert(Capture::new(true)?),
            };
            this.take_step(capture, frame, playhead)?;
            let goes_on = feed.send(&mut capture.output.step)?;
            replacement.take_if(|_| goes_on).map(Replacement::commit).transpose()?;
            Ok(goes_on)
        });
        match fed {
            Ok(true) => return self.files.stream = Some(stream),
            Ok(false) => {}
            Err(error) => feed.fail(error),
        }
        self.stop_watching();
    }
}
