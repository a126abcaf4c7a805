use alloc::vec::Vec;

use crate::buffer::{Buffer, Room, append, lengthen};
use crate::index::EntityId;
use crate::memory::Footprint;

/// A set of entities, in the order in which they were added.
#[derive(Default)]
pub(super) struct IdSet {
    list: Vec<EntityId>,
    bits: Vec<u64>,
}

impl IdSet {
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

    pub fn fit(&mut self, room: Room) {
        self.list.fit(room);
        self.bits.fit(if let Room::For(ids) = room { Room::For(ids.div_ceil(64)) } else { room });
    }

    pub fn footprint(&self) -> Footprint {
        self.list.fixed_footprint() + self.bits.fixed_footprint()
    }
}
