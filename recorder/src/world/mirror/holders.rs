//! The entities that have a type which their table does not tell of.

use alloc::vec::Vec;

use crate::buffer::{Buffer, Room, append};
use crate::index::EntityId;
use crate::memory::Footprint;

/// As the last census found them, and the one before. Only these are read and written, so a rare type in a large
/// table costs little.
#[derive(Default)]
pub(super) struct Holders {
    now: Vec<EntityId>,
    before: Vec<EntityId>,
}

impl Holders {
    /// Starts the list of another census.
    pub fn begin(&mut self) {
        core::mem::swap(&mut self.now, &mut self.before);
        self.now.clear();
    }

    #[inline]
    pub fn push(&mut self, id: EntityId) {
        append(&mut self.now, id);
    }

    pub fn as_slice(&self) -> &[EntityId] {
        &self.now
    }

    /// All that the census before had and the last has not, and some that it has.
    pub fn perhaps_gone(&self) -> impl Iterator<Item = EntityId> {
        let pairs = self.before.iter().enumerate();
        pairs.filter(|&(index, id)| self.now.get(index) != Some(id)).map(|(_, &id)| id)
    }

    pub fn fit(&mut self, room: Room) {
        let room = room.counted(self.now.len());
        self.now.fit(room);
        self.before.fit(room);
    }

    pub fn clear(&mut self) {
        self.now.clear();
        self.before.clear();
    }

    pub fn footprint(&self) -> Footprint {
        self.now.fixed_footprint() + self.before.fixed_footprint()
    }
}
