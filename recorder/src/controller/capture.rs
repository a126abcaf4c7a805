//! Taking the steps of one file from the parts of a controller.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use std::path::PathBuf;

use recorder_derive::Recordable;

use super::bookmarks::Bookmarks;
use super::tree::Tree;
use crate::branch::Branch;
use crate::format::{Catalog, Line, Metadata, Output, Parts, Result, Saver, TableId, Walk};
use crate::replacement::Replacement;
use crate::stream::Feed;

/// Lists the parts of a controller.
pub(super) type List<'a> = &'a mut dyn FnMut(&mut Parts<'_>);

/// The frame and the fraction of a game that is in playback.
pub(super) type SavedPlayhead = Option<(u64, f64)>;
pub(super) type SavedBookmarks = Vec<(String, u64)>;

#[derive(Recordable)]
pub(super) struct SavedBranch {
    pub number: u64,
    pub name: Option<String>,
    /// Some of those on its frames that the current branch lacks. Each is listed with one branch.
    pub bookmarks: SavedBookmarks,
}

/// What a controller has beside its parts.
#[derive(Clone, Copy)]
pub(super) struct Notes<'a> {
    pub playhead: SavedPlayhead,
    pub bookmarks: &'a Bookmarks,
    pub tree: &'a Tree,
}

impl Notes<'_> {
    /// From the least recently visited to the current one. That alone is left out, unless it has a name or
    /// the file `had_any`: its last frame may then be of another.
    fn branches(self, has_others: bool, had_any: bool) -> Vec<SavedBranch> {
        let (Self { tree, bookmarks, .. }, mut own) = (self, BTreeMap::<_, SavedBookmarks>::new());
        for (branch, frame, name) in bookmarks.aside() {
            own.entry(*branch).or_default().push((name.clone(), *frame));
        }
        let mut all = if has_others { tree.by_visit() } else { Vec::new() };
        all.extend(
            Some(tree.current())
                .filter(|&it| had_any || !all.is_empty() || tree.name(it).is_some()),
        );
        let saved = |branch: Branch| SavedBranch {
            number: branch.0,
            name: tree.name(branch).map(String::from),
            bookmarks: own.remove(&branch).unwrap_or_default(),
        };
        all.into_iter().map(saved).collect()
    }

    fn versions(self) -> Option<[u32; 2]> {
        Some([self.bookmarks.version(), self.tree.version()])
    }
}

/// What a controller keeps for files.
#[derive(Default)]
pub(super) struct Files {
    pub metadata: Metadata,
    pub stream: Option<Box<Streaming>>,
    #[cfg(feature = "inspect")]
    pub inspection: Option<Box<Inspection>>,
}

impl Files {
    /// Whether the histories have to note their changes.
    pub fn are_watching(&self) -> bool {
        #[cfg(feature = "inspect")]
        if self.inspection.as_ref().is_some_and(|it| it.capture.is_some()) {
            return true;
        }
        self.stream.is_some()
    }
}

#[cfg(feature = "inspect")]
pub(super) struct Inspection {
    pub recording: crate::inspect::Recording,
    /// `None` while the recording is empty, whatever the history has.
    pub capture: Option<Capture>,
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
    pub branches: TableId,
}

impl NoteTables {
    pub fn new(catalog: &mut Catalog) -> Result<Self> {
        let playhead = catalog.add_own::<SavedPlayhead>("", "playhead")?;
        let bookmarks = catalog.add_own::<SavedBookmarks>("", "bookmarks")?;
        Ok(Self {
            playhead,
            bookmarks,
            branches: catalog.add_own::<Vec<SavedBranch>>("", "branches")?,
        })
    }
}

pub(super) struct Capture {
    pub output: Output,
    savers: Vec<PartSaver>,
    notes: NoteTables,
    /// What the file has.
    playhead: SavedPlayhead,
    versions: Option<[u32; 2]>,
    last_frame: Option<u64>,
    /// That of the last frame. The step does not tell, as a stream takes it and leaves a spare.
    last_branch: Branch,
    newest_branch: Branch,
}

struct PartSaver {
    scope: &'static str,
    kind: TypeId,
    saver: Saver,
}

impl Capture {
    pub fn new(has_branches: bool) -> Result<Self> {
        let mut output = Output::default();
        output.has_branches = has_branches;
        let notes = NoteTables::new(&mut output.catalog)?;
        Ok(Self {
            output,
            savers: Vec::new(),
            notes,
            playhead: None,
            versions: None,
            last_frame: None,
            last_branch: Branch::default(),
            newest_branch: Branch::default(),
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
        Parts::visit_if(output.catalog.is_lenient, list, &mut |scope, part| {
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

    /// The line of a frame on the game's `branch`, which has forked from `left` if it is new.
    pub fn line(&self, branch: Branch, left: Option<Branch>) -> Line {
        let is_new = self.last_frame.is_some() && branch > self.newest_branch;
        Line { source: left.filter(|_| is_new).unwrap_or(branch), ..Line::of(branch) }
    }

    /// Adds to the step of the output what the parts have for a frame, or only for notes.
    pub fn take_parts(&mut self, list: List<'_>, frame: Option<(u64, Line)>, walk: Walk) -> Result {
        let Output { step, is_cut, .. } = &mut self.output;
        (step.frame, step.is_first, *is_cut) = (None, self.last_frame.is_none(), false);
        if let Some((frame, line)) = frame {
            let left = core::mem::replace(&mut self.last_branch, line.branch);
            *is_cut = Some(frame) <= self.last_frame || line.branch != left;
            (step.frame, step.line, self.last_frame) = (Some(frame), line, Some(frame));
            self.newest_branch = self.newest_branch.max(line.branch);
        }
        self.each_part(list, |part, saver, output| part.save(saver, output, walk))
    }

    /// Whether the file lacks any of these.
    pub fn lacks_notes(&self, notes: Notes<'_>) -> bool {
        (self.playhead, self.versions) != (notes.playhead, notes.versions())
    }

    /// Adds the controller's own notes to the step.
    pub fn take_notes(&mut self, notes: Notes<'_>) -> Result {
        if core::mem::replace(&mut self.playhead, notes.playhead) != notes.playhead {
            self.output.set(self.notes.playhead, (0, 0), &notes.playhead)?;
        }
        if core::mem::replace(&mut self.versions, notes.versions()) != notes.versions() {
            let saved: SavedBookmarks =
                notes.bookmarks.iter().map(|(name, frame)| (name.into(), frame)).collect();
            self.output.set(self.notes.bookmarks, (0, 0), &saved)?;
            let had_any = self.output.number(self.notes.branches).is_some();
            let branches = notes.branches(self.output.has_branches, had_any);
            if !branches.is_empty() {
                self.output.set(self.notes.branches, (0, 0), &branches)?;
            }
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
