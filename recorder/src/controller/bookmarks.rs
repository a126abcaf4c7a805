//! Named frames.

use alloc::string::String;
use alloc::vec::Vec;

use crate::branch::{Branch, BranchEdit};
use crate::buffer::Buffer;
use crate::error::Error;
use crate::frame_log::FrameLog;
use crate::memory::Footprint;

#[derive(Default)]
pub(super) struct Bookmarks {
    names: FrameLog<String>,
    /// Those of frames that are set aside, under the branch that keeps each.
    aside: Vec<(Branch, u64, String)>,
    /// Counts the changes that a file has to hear of. Eviction is none, as a file keeps older frames.
    version: u32,
}

impl Bookmarks {
    pub fn set(&mut self, name: String, frame: u64) {
        self.remove(&name);
        self.names.push(frame, name);
    }

    #[cfg(feature = "file")]
    pub const fn version(&self) -> u32 {
        self.version
    }

    /// Sets many at once, of which the last with each name counts. Each has the branch that keeps its
    /// frame, if that is set aside.
    #[cfg(feature = "file")]
    pub fn replace(&mut self, all: impl Iterator<Item = (String, Option<Branch>, u64)>) {
        let by_name = all.zip(0..).map(|((name, branch, frame), at)| (name, (frame, at, branch)));
        let last: hashbrown::HashMap<_, (_, usize, _)> = by_name.collect();
        let mut all: Vec<_> = last.into_iter().collect();
        all.sort_unstable_by_key(|(_, order)| *order);
        self.clear();
        for (name, (frame, _, branch)) in all {
            match branch {
                Some(branch) => self.aside.push((branch, frame, name)),
                None => self.names.push(frame, name),
            }
        }
    }

    #[cfg(feature = "file")]
    pub fn aside(&self) -> &[(Branch, u64, String)] {
        &self.aside
    }

    /// The frame of a bookmark, and its branch if that is not the current one.
    pub fn find(&self, name: &str) -> Result<(Option<Branch>, u64), Error> {
        let own = self.iter().find(|&(known, _)| known == name).map(|(_, frame)| (None, frame));
        let other = || self.aside.iter().find(|it| it.2 == name).map(|it| (Some(it.0), it.1));
        own.or_else(other).ok_or_else(|| Error::UnknownBookmark(name.into()))
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        match edit {
            BranchEdit::Keep { branch, frame } => {
                let later = self.names.split_off(frame).into_iter();
                self.aside.extend(later.map(|(frame, name)| (branch, frame, name)));
            }
            BranchEdit::Rejoin { branch, .. } => {
                let own = self.aside.extract_if(.., |it| it.0 == branch);
                own.for_each(|(_, frame, name)| self.names.push(frame, name));
            }
            BranchEdit::Drop { branch } => {
                let count = self.aside.extract_if(.., |it| it.0 == branch).count();
                self.version = self.version.wrapping_add((count > 0).into());
            }
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.version = self.version.wrapping_add(1);
        let position = self.iter().position(|(known, _)| known == name);
        position.and_then(|position| self.names.remove(position));
        self.aside.retain(|it| it.2 != name);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, u64)> {
        self.names.iter().map(|(frame, name)| (name.as_str(), frame))
    }

    pub fn truncate_after(&mut self, frame: u64) {
        let count = self.names.len();
        self.names.truncate_after(frame);
        self.version = self.version.wrapping_add((self.names.len() != count).into());
    }

    pub fn discard_before(&mut self, frame: u64) {
        frame.checked_sub(1).into_iter().for_each(|last| self.names.discard_through(last));
    }

    pub fn clear(&mut self) {
        self.names.clear();
        self.aside.clear();
    }

    pub fn footprint(&self) -> Footprint {
        let names = self.names.iter().map(|it| it.1).chain(self.aside.iter().map(|it| &it.2));
        self.names.footprint()
            + self.aside.history_footprint()
            + Footprint::history(names.map(String::capacity).sum())
    }
}
