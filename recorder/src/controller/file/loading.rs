//! Reading a history from a file. It is built beside the game's own, which it replaces only once the
//! whole file has proved sound.

use std::io::{Read, Seek};

use super::saving::Loaders;
use crate::controller::PlaybackController;
use crate::controller::capture::{SavedBookmarks, SavedPlayhead};
use crate::format::{Error, Input, Parts, Reading, Report, Result, Sink, ensure};
use crate::memory::Footprint;
use crate::retention::Evictable;
use crate::status::Mode;
use crate::timeline::{Playhead, Timeline};

/// The history so far.
struct Staged<'a, R> {
    controller: &'a mut PlaybackController<R>,
    loaders: Loaders,
    frames: Option<(u64, u64)>,
}

impl<R: Timeline> PlaybackController<R> {
    /// Replaces the history by that of a file, and shows the frame that the game was on when it was
    /// saved, paused. Under a window or a budget, it keeps the newest frames that fit, and shows the
    /// oldest of those if that one is gone.
    ///
    /// Entities that have a tracked component and are not immune make way for those of the file. These
    /// come [bare](crate::world::WorldRecorder::take_bare), for the game to dress. All others are left
    /// alone. Types, fields and variants are matched by name, and the report tells what had no match.
    ///
    /// # Errors
    /// Any [`Error`] but `FellBehind`. The game and its history are then as they were.
    pub fn load(
        &mut self,
        state: R::State<'_>,
        mut file: impl Read,
    ) -> core::result::Result<Report, Error> {
        self.load_from(state, &mut file, Reading::default())
    }

    /// Like [`load`](Self::load), for a [stream](Self::stream), which a crash may have cut short. It
    /// loads all that is before any [damage](Report::damage).
    ///
    /// It reads the file twice from its start, and so knows which frames a later resume discards. `load` cannot, and
    /// under a window or a budget may have given up older frames for those.
    ///
    /// # Errors
    /// As for `load`. Damage is an error only if no frame is before it.
    pub fn recover(
        &mut self,
        state: R::State<'_>,
        mut file: impl Read + Seek,
    ) -> core::result::Result<Report, Error> {
        let reading = Reading::survey(&mut file)?;
        self.load_from(state, &mut file, reading)
    }

    fn load_from(
        &mut self,
        mut state: R::State<'_>,
        file: &mut dyn Read,
        reading: Reading,
    ) -> Result<Report> {
        if self.status.mode != Mode::Interrupted {
            self.check(&state)?;
        }
        let ((catalog, notes, loaders), mut input) = (self.loaders()?, Input::default());
        input.tables.catalog = catalog;
        if let Some(context) = Parts::context(&mut |parts| self.list_parts(parts)) {
            input.importer.context = context;
        }
        let (metadata, mut staged) =
            (self.files.metadata.clone(), Staged { controller: self, loaders, frames: None });
        let report = reading.run((file, &metadata, false), &mut input, &mut staged)?;
        let Staged { mut loaders, frames, .. } = staged;
        let (first, last) = frames.unwrap_or_default();
        loaders.iter_mut().try_for_each(|loader| loader.finish(&mut input))?;
        let bookmarks: SavedBookmarks = input.only(notes.bookmarks)?.unwrap_or_default();
        let playhead: SavedPlayhead = input.only(notes.playhead)?.flatten();
        ensure(
            playhead.is_none_or(|it| (0.0..1.0).contains(&it.1)),
            "the playhead is in no frame",
        )?;
        drop(input);

        self.end_stream();
        self.replace_history(&mut state, loaders, (first, last));
        self.bookmarks
            .replace(bookmarks.into_iter().filter(|(_, frame)| (first..=last).contains(frame)));
        self.guarded(|this| {
            this.show_loaded(&mut state, playhead.unwrap_or((last, 0.0)), (first, last))
        });
        Ok(report)
    }

    fn replace_history(
        &mut self,
        state: &mut R::State<'_>,
        loaders: Loaders,
        (first, last): (u64, u64),
    ) {
        // Each pause has its resume, so that the hooks of what stays are in step.
        if self.status.mode == Mode::Playback {
            self.guarded(|this| this.continue_from(state, this.frame(), Mode::Recording));
        }
        self.clear();
        (self.status.mode, self.status.range) = (Mode::Playback, Some(first..=last));
        let mut loaders = loaders.into_iter();
        self.guarded(|this| {
            // These parts have been listed before, and nothing has failed.
            _ = Parts::visit(&mut |parts| this.list_parts(parts), &mut |_, part| {
                loaders.next().into_iter().for_each(|loader| part.adopt(loader));
                Ok(())
            });
            this.recorder.loaded(state, first..=last);
            this.recorder.pause(state);
        });
    }

    fn show_loaded(
        &mut self,
        state: &mut R::State<'_>,
        (frame, fraction): (u64, f64),
        (mut first, last): (u64, u64),
    ) {
        // Only a world that is shown tells what it takes of a budget.
        if self.retention.budget.is_some() {
            self.recorder.restore(state, Playhead::at(last));
            first = self.evict(self.retention, first, last);
            self.status.range = Some(first..=last);
        }
        self.status.clock.place(frame.clamp(first, last));
        self.status.clock.fraction = if (first..last).contains(&frame) { fraction } else { 0.0 };
        self.recorder.restore(state, self.playhead());
    }
}

impl<R: Timeline> Sink for Staged<'_, R> {
    fn restart(&mut self) -> Result {
        self.loaders.clear();
        (self.loaders, self.frames) = (self.controller.loaders()?.2, None);
        Ok(())
    }

    fn read(&mut self, input: &mut Input) -> Result {
        let (frame, retention) = (input.frame, self.controller.retention);
        match self.frames {
            Some((first, _)) if frame <= first => self.restart()?,
            Some((_, newest)) if frame <= newest => {
                self.loaders.iter_mut().for_each(|it| it.truncate_after(frame - 1))
            }
            _ => {}
        }
        self.loaders.iter_mut().try_for_each(|loader| loader.read(input))?;
        if let Some(budget) = retention.budget {
            self.fits(budget)?;
        }
        let first = self.frames.map_or(frame, |(first, _)| first);
        self.frames = Some((self.evict(retention, first, frame), frame));
        Ok(())
    }
}

impl<R> Evictable for Staged<'_, R> {
    fn footprint(&self) -> Footprint {
        self.loaders.iter().map(|loader| loader.footprint()).sum()
    }

    fn discard_before(&mut self, frame: u64) {
        self.loaders.iter_mut().for_each(|loader| loader.discard_before(frame));
    }
}
