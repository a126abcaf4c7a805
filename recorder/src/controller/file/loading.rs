//! Reading a history from a file. It is built beside the game's own, which it replaces only once the
//! whole file has proved sound.

use alloc::vec::Vec;
use std::io::{Read, Seek};

use super::saving::Loaders;
use super::staging::Staged;
use crate::branch::Branch;
use crate::controller::PlaybackController;
use crate::controller::capture::{SavedBookmarks, SavedBranch, SavedPlayhead};
use crate::controller::tree::Tree;
use crate::format::{Error, Input, Kept, Parts, Reading, Report, Result, ensure};
use crate::retention::Evictable;
use crate::status::Mode;
use crate::timeline::{Playhead, Timeline};

/// All of a file, which has yet to replace the game's history.
struct Contents {
    loaders: Loaders,
    tree: Tree,
    frames: (u64, u64),
    /// The branch that the game was on.
    noted: Branch,
    /// Whether a window or a budget gave up frames of that for those of others.
    lacks_own_frames: bool,
    bookmarks: Vec<(Branch, SavedBookmarks)>,
    playhead: SavedPlayhead,
    report: Report,
}

impl<R: Timeline> PlaybackController<R> {
    /// Replaces the history by that of a file, and shows the frame that the game was on when it was
    /// saved, paused. Under a window or a budget, it keeps the newest frames that fit, and shows the
    /// oldest of those if that one is gone. Only a controller [with branches](Self::with_branches) loads those.
    ///
    /// Entities that have a tracked component or play a clip, and are not immune, make way for those of the
    /// file. So do those of loaded frames that the history still has. All others are left alone. The new ones
    /// come [bare](crate::world::WorldRecorder::take_bare), for the game to dress.
    ///
    /// Types, fields and variants are matched by name, and the report tells what had no match.
    ///
    /// # Errors
    /// Any [`Error`] but `FellBehind`. The game and its history are then as they were.
    pub fn load(
        &mut self,
        state: R::State<'_>,
        mut file: impl Read,
    ) -> core::result::Result<Report, Error> {
        self.check_load(&state)?;
        let contents = self.read_contents(&mut file, Reading::default())?;
        Ok(self.adopt(state, contents))
    }

    /// Like [`load`](Self::load), for a [stream](Self::stream), which a crash may have cut short. It
    /// loads all that is before any [damage](Report::damage).
    ///
    /// It reads the file more than once from its start, and so knows which frames a later resume discards. `load` cannot, and
    /// under a window or a budget may have given up older frames for those, or the branch that the game went back to.
    ///
    /// # Errors
    /// As for `load`. Damage is an error only if no frame is before it.
    pub fn recover(
        &mut self,
        state: R::State<'_>,
        mut file: impl Read + Seek,
    ) -> core::result::Result<Report, Error> {
        self.check_load(&state)?;
        let reading = Reading::survey(&mut file, None)?;
        let mut contents = self.read_contents(&mut file, reading)?;
        if contents.lacks_own_frames {
            let reading = Reading::survey(&mut file, Some(contents.noted))?;
            drop(contents);
            contents = self.read_contents(&mut file, reading)?;
        }
        Ok(self.adopt(state, contents))
    }

    fn check_load(&mut self, state: &R::State<'_>) -> Result {
        if self.status.mode != Mode::Interrupted {
            self.check(state)?;
        }
        Ok(self.check_branching()?)
    }

    fn read_contents(&mut self, file: &mut dyn Read, reading: Reading) -> Result<Contents> {
        let ((catalog, notes, loaders), mut input) = (self.loaders()?, Input::default());
        input.tables.catalog = catalog;
        if let Some(context) = Parts::context(&mut |parts| self.list_parts(parts)) {
            input.importer.context = context;
        }
        let (metadata, mut staged) = (self.files.metadata.clone(), Staged::new(self, loaders));
        let mut report = reading.run((file, &metadata, false), &mut input, &mut staged)?;
        let branches: Vec<SavedBranch> = input.only(notes.branches)?.unwrap_or_default();
        staged.settle(&branches);
        let starts_late = staged.starts_late(*report.frames.start());
        let Staged { mut loaders, frames, tree, .. } = staged;
        let ((first, last), current) = (frames.unwrap_or_default(), tree.current());
        let noted = branches.last().map_or(current, |it| Branch(it.number));
        let kept = Kept { current, noted, has: &|branch| tree.has(branch) };
        loaders.iter_mut().try_for_each(|loader| loader.finish(&mut input, kept))?;
        report.frames = *report.frames.start()..=last;
        if noted != current {
            report.dropped.push("the current branch".into());
        } else if branches.iter().any(|it| !tree.has(Branch(it.number))) {
            report.dropped.push("branches".into());
        }
        let bookmarks: SavedBookmarks = input.only(notes.bookmarks)?.unwrap_or_default();
        let playhead: SavedPlayhead =
            input.only(notes.playhead)?.flatten().filter(|_| noted == current);
        ensure(
            playhead.is_none_or(|it| (0.0..1.0).contains(&it.1)),
            "the playhead is in no frame",
        )?;
        let others = branches.into_iter().map(|it| (Branch(it.number), it.bookmarks));
        let bookmarks = others.chain([(noted, bookmarks)]).collect();
        let (frames, lacks_own_frames) = ((first, last), starts_late || noted != current);
        Ok(Contents { loaders, tree, frames, noted, lacks_own_frames, bookmarks, playhead, report })
    }

    fn adopt(&mut self, mut state: R::State<'_>, contents: Contents) -> Report {
        let Contents { loaders, tree, frames, bookmarks, playhead, report, .. } = contents;
        self.end_stream();
        self.replace_history(&mut state, (loaders, tree), frames);
        self.set_loaded_bookmarks(bookmarks.into_iter(), frames);
        self.guarded(|this| {
            this.show_loaded(&mut state, playhead.unwrap_or((frames.1, 0.0)), frames)
        });
        report
    }

    fn replace_history(
        &mut self,
        state: &mut R::State<'_>,
        (mut loaders, tree): (Loaders, Tree),
        (first, last): (u64, u64),
    ) {
        // Each pause has its resume, so that the hooks of what stays are in step.
        if self.status.mode == Mode::Playback {
            self.guarded(|this| this.continue_from(state, this.frame(), Mode::Recording));
        }
        self.clear();
        (self.status.mode, self.status.range) = (Mode::Playback, Some(first..=last));
        self.tree.replace(tree);
        self.paused_on = self.branch();
        self.guarded(|this| {
            this.fill_parts(&mut loaders, (first, last));
            let mut loaders = loaders.into_iter();
            // These parts have been listed before, and nothing has failed.
            _ = Parts::visit(&mut |parts| this.list_parts(parts), &mut |_, part| {
                loaders.next().into_iter().for_each(|loader| part.adopt(loader));
                Ok(())
            });
            this.recorder.loaded(state, first..=last);
            this.recorder.pause(state);
        });
    }

    /// Gives each branch to the parts that [need filling](crate::format::Part::needs_filling). All others
    /// are still empty.
    fn fill_parts(&mut self, loaders: &mut Loaders, (first, mut last): (u64, u64)) {
        let mut needs = Vec::new();
        _ = Parts::visit(&mut |parts| self.list_parts(parts), &mut |_, part| {
            needs.push(part.needs_filling());
            Ok(())
        });
        let mut own: Vec<_> =
            loaders.iter_mut().zip(needs).filter(|it| it.1).map(|it| it.0).collect();
        let tour = if own.is_empty() { Vec::new() } else { self.tree.tour() };
        for (branch, is_first_visit) in [(self.branch(), true)].into_iter().chain(tour) {
            let start = self.tree.node(branch).map_or(first, |node| node.fork + 1);
            self.tree.enter(branch, &mut last, &mut |edit| {
                _ = self.recorder.branch(edit);
                own.iter_mut().for_each(|loader| loader.branch(edit));
            });
            let mut own = own.iter_mut().filter(|_| is_first_visit);
            _ = Parts::visit(&mut |parts| self.list_parts(parts), &mut |_, part| {
                let loader = part.needs_filling().then(|| own.next()).flatten();
                loader.into_iter().for_each(|loader| part.fill(&mut ***loader, start..=last));
                Ok(())
            });
        }
    }

    /// Sets those that are on frames which have been loaded.
    fn set_loaded_bookmarks(
        &mut self,
        by_branch: impl Iterator<Item = (Branch, SavedBookmarks)>,
        (first, last): (u64, u64),
    ) {
        let tree = &self.tree;
        self.bookmarks.replace(by_branch.filter(|it| tree.has(it.0)).flat_map(|(branch, all)| {
            let frames = first..=tree.node(branch).map_or(last, |node| node.last);
            all.into_iter().filter(move |it| frames.contains(&it.1)).map(move |(name, frame)| {
                (name, Some(tree.keeper(branch, frame)).filter(|&it| it != tree.current()), frame)
            })
        }));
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
