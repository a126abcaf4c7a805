//! Named frames.

use alloc::string::String;

use crate::error::Error;
use crate::frame_log::FrameLog;
use crate::memory::Footprint;

#[derive(Default)]
pub(super) struct Bookmarks {
    names: FrameLog<String>,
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

    /// Sets many at once, of which the last with each name counts.
    #[cfg(feature = "file")]
    pub fn replace(&mut self, all: impl Iterator<Item = (String, u64)>) {
        let last: hashbrown::HashMap<_, _> =
            all.zip(0..).map(|((name, frame), at)| (name, (frame, at))).collect();
        let mut all: alloc::vec::Vec<(String, (u64, usize))> = last.into_iter().collect();
        all.sort_unstable_by_key(|(_, order)| *order);
        self.names.clear();
        all.into_iter().for_each(|(name, (frame, _))| self.names.push(frame, name));
    }

    pub fn frame_of(&self, name: &str) -> Result<u64, Error> {
        let found = self.iter().find(|&(known, _)| known == name);
        found.map(|(_, frame)| frame).ok_or_else(|| Error::UnknownBookmark(name.into()))
    }

    pub fn remove(&mut self, name: &str) {
        self.version = self.version.wrapping_add(1);
        let position = self.iter().position(|(known, _)| known == name);
        position.and_then(|position| self.names.remove(position));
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
    }

    pub fn footprint(&self) -> Footprint {
        self.names.footprint()
            + Footprint::history(self.names.iter().map(|it| it.1.capacity()).sum())
    }
}
