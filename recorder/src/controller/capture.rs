//! Taking the steps of one file from the parts of a controller.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use std::path::PathBuf;

use super::bookmarks::Bookmarks;
use crate::format::{Catalog, Metadata, Output, Parts, Result, Saver, TableId, Walk};
use crate::replacement::Replacement;
use crate::stream::Feed;

/// Lists the parts of a controller.
pub(super) type List<'a> = &'a mut dyn FnMut(&mut Parts<'_>);

/// The frame and the fraction of a game that is in playback.
pub(super) type SavedPlayhead = Option<(u64, f64)>;
pub(super) type SavedBookmarks = Vec<(String, u64)>;

/// What a controller keeps for files.
#[derive(Default)]
pub(super) struct Files {
    pub metadata: Metadata,
    pub stream: Option<Box<Streaming>>,
}

pub(super) struct Streaming {
    pub feed: Feed,
    /// `None` if the history has been cleared since the last step.
    pub capture: Option<Capture>,
    pub path: Option<PathBuf>,
    /// A file without a frame is not worth an older one, so this waits for the first.
    pub replacement: Option<Replacement>,
}

#[derive(Clone, Copy)]
pub(super) struct NoteTables {
    pub playhead: TableId,
    pub bookmarks: TableId,
}

impl NoteTables {
    pub fn new(catalog: &mut Catalog) -> Result<Self> {
        let playhead = catalog.add_own::<SavedPlayhead>("", "playhead")?;
        Ok(Self { playhead, bookmarks: catalog.add_own::<SavedBookmarks>("", "bookmarks")? })
    }
}

pub(super) struct Capture {
    pub output: Output,
    savers: Vec<PartSaver>,
    notes: NoteTables,
    /// What the file has.
    playhead: SavedPlayhead,
    bookmark_version: Option<u32>,
    last_frame: Option<u64>,
}

struct PartSaver {
    scope: &'static str,
    kind: TypeId,
    saver: Saver,
}

impl Capture {
    pub fn new() -> Result<Self> {
        let mut output = Output::default();
        let notes = NoteTables::new(&mut output.catalog)?;
        Ok(Self {
            output,
            savers: Vec::new(),
            notes,
            playhead: None,
            bookmark_version: None,
            last_frame: None,
        })
    }

    /// Calls `action` with each part and its saver. A part can be new, as a type of event is when the
    /// first is emitted.
    fn each_part(
        &mut self,
        list: List<'_>,
        mut action: impl FnMut(&mut dyn crate::format::Part, &mut Saver, &mut Output) -> Result,
    ) -> Result {
        let (Self { output, savers, .. }, mut next) = (self, 0);
        Parts::visit(list, &mut |scope, part| {
            let is_own = |it: &PartSaver| (it.scope, it.kind) == (scope, part.kind());
            let found = savers[next..].iter().position(is_own);
            if let Some(offset) = found {
                savers[next..=next + offset].rotate_right(1);
            } else {
                output.catalog.scope = scope;
                savers.insert(
                    next,
                    PartSaver { scope, kind: part.kind(), saver: part.saver(&mut output.catalog)? },
                );
            }
            next += 1;
            action(part, &mut savers[next - 1].saver, output)
        })
    }

    /// Adds to the step of the output what the parts have for a frame, or only for notes.
    pub fn take_parts(&mut self, list: List<'_>, frame: Option<u64>, walk: Walk) -> Result {
        let Output { step, is_cut, .. } = &mut self.output;
        (step.frame, step.is_first) = (frame, self.last_frame.is_none());
        *is_cut = frame.is_some() && frame <= self.last_frame;
        self.last_frame = frame.or(self.last_frame);
        self.each_part(list, |part, saver, output| part.save(saver, output, walk))
    }

    /// Whether the file lacks any of these.
    pub fn lacks_notes(&self, playhead: SavedPlayhead, bookmarks: &Bookmarks) -> bool {
        (self.playhead, self.bookmark_version) != (playhead, Some(bookmarks.version()))
    }

    /// Adds the controller's own notes to the step.
    pub fn take_notes(&mut self, playhead: SavedPlayhead, bookmarks: &Bookmarks) -> Result {
        if core::mem::replace(&mut self.playhead, playhead) != playhead {
            self.output.set(self.notes.playhead, (0, 0), &playhead)?;
        }
        if self.bookmark_version.replace(bookmarks.version()) != Some(bookmarks.version()) {
            let saved: SavedBookmarks =
                bookmarks.iter().map(|(name, frame)| (name.into(), frame)).collect();
            self.output.set(self.notes.bookmarks, (0, 0), &saved)?;
        }
        Ok(())
    }

    /// See [`Part::end_walk`](crate::format::Part::end_walk).
    pub fn end_walk(&mut self, list: List<'_>, goes_live: bool) -> Result {
        self.each_part(list, |part, saver, _| {
            part.end_walk(saver, goes_live);
            Ok(())
        })
    }
}
