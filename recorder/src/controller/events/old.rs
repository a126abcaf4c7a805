//! The events that a rollback has taken back.

use alloc::vec::Vec;

use crate::buffer::Buffer;
use crate::memory::Footprint;
use crate::schema::Scratch;

pub(super) struct Rollback<E> {
    /// While it lasts, the events of the old frames.
    pub old: Vec<(u64, E)>,
    /// These are only kept for their memory.
    pub is_new: Vec<bool>,
    pub scratch: Scratch,
}

impl<E> Rollback<E> {
    pub fn new() -> Self {
        Self { old: Vec::new(), is_new: Vec::new(), scratch: Scratch::default() }
    }

    pub fn clear(&mut self) {
        self.old.clear();
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::fixed(self.old.bytes() + self.is_new.bytes()) + self.scratch.footprint()
    }
}
