//! Named frames.

use alloc::string::String;

use crate::error::Error;
use crate::frame_log::FrameLog;
use crate::memory::Footprint;

#[derive(Default)]
pub(super) struct Bookmarks(FrameLog<String>);

impl Bookmarks {
    pub fn set(&mut self, name: String, frame: u64) {
        self.remove(&name);
        self.0.push(frame, name);
    }

    pub fn frame_of(&self, name: &str) -> Result<u64, Error> {
        let found = self.iter().find(|&(known, _)| known == name);
        found.map(|(_, frame)| frame).ok_or_else(|| Error::UnknownBookmark(name.into()))
    }

    pub fn remove(&mut self, name: &str) {
        let position = self.iter().position(|(known, _)| known == name);
        position.and_then(|position| self.0.remove(position));
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&str, u64)> {
        self.0.iter().map(|(frame, name)| (name.as_str(), frame))
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.0.truncate_after(frame);
    }

    pub fn discard_before(&mut self, frame: u64) {
        frame.checked_sub(1).into_iter().for_each(|last| self.0.discard_through(last));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn footprint(&self) -> Footprint {
        self.0.footprint() + Footprint::history(self.0.iter().map(|it| it.1.capacity()).sum())
    }
}
