use alloc::vec::Vec;

use super::rooms::Rooms;
use crate::buffer::{Buffer, append, lengthen};
use crate::index::EntityId;
use crate::memory::Footprint;

/// A set of entities, in the order in which they were added.
#[derive(Default)]
pub struct IdSet {
    list: Vec<EntityId>,
    bits: Vec<u64>,
}

impl IdSet {
    #[inline]
    pub fn insert(&mut self, id: EntityId) {
        lengthen(&mut self.bits, id.index() / 64 + 1, 0);
        let (word, bit) = (&mut self.bits[id.index() / 64], 1 << (id.index() % 64));
        if *word & bit == 0 {
            *word |= bit;
            append(&mut self.list, id);
        }
    }

    #[inline]
    pub fn as_slice(&self) -> &[EntityId] {
        &self.list
    }

    pub fn contains(&self, id: EntityId) -> bool {
        self.bits.get(id.index() / 64).is_some_and(|word| word >> (id.index() % 64) & 1 == 1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(EntityId) -> bool) {
        self.list.retain(|&id| {
            let is_kept = keep(id);
            self.bits[id.index() / 64] &= !(u64::from(!is_kept) << (id.index() % 64));
            is_kept
        });
    }

    pub fn clear(&mut self) {
        self.list.drain(..).for_each(|id| self.bits[id.index() / 64] = 0);
    }

    /// Frees the room of a set that is not expected to be this large again.
    pub fn shrink(&mut self) {
        self.list.shrink_to_fit();
    }

    pub(super) fn fit(&mut self, rooms: Rooms) {
        self.list.fit(rooms.changed);
        self.bits.fit(rooms.ids.divided(64));
    }

    pub fn footprint(&self) -> Footprint {
        self.list.fixed_footprint() + self.bits.fixed_footprint()
    }
}
