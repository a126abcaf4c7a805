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
    /// Whether any table has held the type per entity.
    pub is_needed: bool,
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

    /// Asks about all that the census before had and the last has not, and some that it has. Those that
    /// are missed stay listed, to be asked about again.
    pub fn keep_missed(&mut self, mut is_missed: impl FnMut(EntityId) -> bool) {
        let found = self.now.len();
        for (index, &id) in self.before.iter().enumerate() {
            if self.now[..found].get(index) != Some(&id) && is_missed(id) {
                append(&mut self.now, id);
            }
        }
        // A restore lists one again each time that it tries to give it the component.
        if self.now.len() > found {
            self.now[found..].sort_unstable();
            self.now.dedup();
        }
    }

    /// Forgets the ids from `ids` on.
    pub fn shorten(&mut self, ids: usize) {
        self.now.retain(|id| id.index() < ids);
        self.before = Vec::new();
    }

    pub fn fit(&mut self, room: Room) {
        if self.is_needed {
            let room = room.counted(self.now.len());
            self.now.fit(room);
            self.before.fit(room);
        }
    }

    pub fn clear(&mut self) {
        self.now.clear();
        self.before.clear();
    }

    pub fn footprint(&self) -> Footprint {
        self.now.fixed_footprint() + self.before.fixed_footprint()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_that_is_missed_again_and_again_is_listed_once() {
        let (mut holders, [steady, refused]) = (Holders::default(), [1, 2].map(EntityId));
        for _ in 0..5 {
            holders.push(refused);
            holders.begin();
            holders.push(steady);
            holders.keep_missed(|id| id == refused);
            assert_eq!(holders.as_slice(), [steady, refused]);
        }
    }
}
