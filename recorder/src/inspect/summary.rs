//! What a recording is as a whole.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeInclusive;
use std::sync::OnceLock;

use super::lines::Lines;
use super::value::Value;
use crate::branch::{Branch, BranchInfo};
use crate::format::{Error, Line, Metadata, Result};

/// The frames, branches, bookmarks and types of a [`Recording`](super::Recording). For a file, it can be
/// [read alone](Self::read), which is much quicker.
#[derive(Default)]
pub struct Summary {
    pub(super) metadata: Metadata,
    pub(super) damage: Option<Error>,
    pub(super) types: Vec<TypeInfo>,
    pub(super) file_bytes: u64,
    pub(super) lines: Lines,
    /// The branch of the last step that was not aside.
    home: Branch,
    /// The notes of the controller, as the format has them.
    listed: Vec<Listed>,
    bookmarks: Vec<(String, u64)>,
    playhead: Option<u64>,
    /// Oldest first. They follow from all of the above.
    branches: OnceLock<Vec<Fork>>,
}

struct Listed {
    id: Branch,
    name: Option<String>,
    bookmarks: Vec<(String, u64)>,
}

struct Fork {
    id: Branch,
    /// Its position among the listed ones.
    listed: Option<usize>,
    from: Option<(Branch, u64)>,
}

/// One of the game's types in a [`Summary`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeInfo {
    /// Its name in files and paths. If a running game has two of one name, the second ends in `#2`.
    pub name: String,
    /// Whether it is a type of event. The others are components.
    pub is_event: bool,
    /// What its values take of the file. 0 for a running game.
    pub file_bytes: u64,
}

impl Summary {
    /// What the game has said of it.
    #[must_use]
    pub const fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Why the end of the file is missing, if it is: [`Error::CutShort`] or [`Error::Corrupt`]. The frames
    /// are then those before the damage.
    #[must_use]
    pub const fn damage(&self) -> Option<&Error> {
        self.damage.as_ref()
    }

    /// The types of its components and events.
    #[must_use]
    pub fn types(&self) -> &[TypeInfo] {
        &self.types
    }

    /// How much of the file has been read. 0 for a running game.
    #[must_use]
    pub const fn file_bytes(&self) -> u64 {
        self.file_bytes
    }

    /// The frames of the current branch. A file has at least one.
    #[must_use]
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        self.lines.range(self.branch())
    }

    /// The branch that the game is on.
    #[must_use]
    pub fn branch(&self) -> Branch {
        let listed = self.listed.last().map(|it| it.id);
        listed.filter(|&it| self.lines.range(it).is_some()).unwrap_or(self.home)
    }

    /// All branches, oldest first.
    pub fn branches(&self) -> impl Iterator<Item = BranchInfo<'_>> {
        self.forks().iter().filter_map(|&Fork { id, listed, from }| {
            let name = listed.and_then(|it| self.listed[it].name.as_deref());
            Some(BranchInfo { id, name, fork: from, last: *self.lines.range(id)?.end() })
        })
    }

    /// The name of each bookmark, a branch that has it, and its frame. That is the current branch if it can be.
    pub fn bookmarks(&self) -> impl Iterator<Item = (&str, Branch, u64)> {
        let noted = self.listed.last().map_or(self.home, |it| it.id);
        let others = self.listed.iter().map(|it| (it.id, &it.bookmarks));
        [(noted, &self.bookmarks)].into_iter().chain(others).flat_map(|(branch, bookmarks)| {
            let range = self.lines.range(branch);
            let held = bookmarks
                .iter()
                .filter(move |it| range.as_ref().is_some_and(|range| range.contains(&it.1)));
            held.map(move |(name, frame)| (&**name, branch, *frame))
        })
    }

    /// The frame that the game was paused on.
    #[cfg(feature = "egui-036")]
    pub(crate) const fn playhead(&self) -> Option<u64> {
        self.playhead
    }

    pub(super) fn has(&self, branch: Branch) -> bool {
        self.forks().binary_search_by_key(&branch, |it| it.id).is_ok()
    }

    fn forks(&self) -> &[Fork] {
        self.branches.get_or_init(|| {
            let listed =
                self.listed.iter().enumerate().map(|(position, it)| (it.id, Some(position)));
            let mut all: Vec<_> = listed.chain([(self.branch(), None)]).collect();
            all.retain(|it| self.lines.range(it.0).is_some());
            all.sort_by_key(|it| it.0);
            all.dedup_by_key(|it| it.0);
            let forks = self.lines.forks(&all.iter().map(|it| it.0).collect::<Vec<_>>());
            all.into_iter()
                .zip(forks)
                .map(|((id, listed), from)| Fork { id, listed, from })
                .collect()
        })
    }

    /// Tells whether the step adds a frame.
    pub(super) fn add_step(&mut self, frame: u64, line: Line) -> Result<bool> {
        let is_next = self.lines.range(line.branch).is_some_and(|it| *it.end() < frame);
        if !is_next || line.branch != self.home {
            self.branches.take();
        }
        self.home = if line.is_aside { self.home } else { line.branch };
        self.lines.add(frame, line)
    }

    /// Takes the row of one of the controller's tables.
    pub(super) fn set_note(&mut self, table: &str, value: &Value) {
        match table {
            "playhead" => self.playhead = value.get("0").and_then(whole_number),
            "bookmarks" => self.bookmarks = bookmarks(value),
            "branches" => {
                let listed = |(_, branch): (_, &Value)| {
                    let id = Branch(whole_number(branch.get("number")?)?);
                    let name = branch.get("name").and_then(text);
                    Some(Listed { id, name, bookmarks: bookmarks(branch.get("bookmarks")?) })
                };
                self.listed = value.parts().filter_map(listed).collect();
                self.branches.take();
            }
            _ => {}
        }
    }

    /// Frees what only discarded frames and dropped branches need.
    pub(super) fn compact(&mut self) {
        let mut listed: Vec<_> = self.listed.iter().map(|it| it.id).collect();
        listed.sort_unstable();
        self.lines.compact(self.branch(), |branch| listed.binary_search(&branch).is_ok());
    }
}

fn whole_number(value: &Value) -> Option<u64> {
    if let Value::Integer(number) = *value { number.try_into().ok() } else { None }
}

fn text(value: &Value) -> Option<String> {
    if let Value::Text(text) = value { Some(text.clone()) } else { None }
}

fn bookmarks(list: &Value) -> Vec<(String, u64)> {
    list.parts()
        .filter_map(|(_, it)| Some((text(it.get("0")?)?, whole_number(it.get("1")?)?)))
        .collect()
}

impl fmt::Debug for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Summary");
        summary.field("game", &self.metadata.game()).field("range", &self.range());
        summary.field("damage", &self.damage).finish_non_exhaustive()
    }
}
