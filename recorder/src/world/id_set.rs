use alloc::vec::Vec;

use super::rooms::Rooms;
use crate::bit_set::BitSet;
use crate::buffer::{Buffer, append};
use crate::index::EntityId;
use crate::memory::Footprint;

/// A set of entities, in the order in which they were added.
#[derive(Default)]
pub struct IdSet {
    list: Vec<EntityId>,
    bits: BitSet<EntityId>,
}

impl IdSet {
    #[inline]
    pub fn insert(&mut self, id: EntityId) {
        if self.bits.insert(id) {
            append(&mut self.list, id);
        }
    }

    #[inline]
    pub fn as_slice(&self) -> &[EntityId] {
        &self.list
    }

    pub fn contains(&self, id: EntityId) -> bool {
        self.bits.contains(id)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(EntityId) -> bool) {
        self.list.retain(|&id| {
            let is_kept = keep(id);
            if !is_kept {
                self.bits.remove(id);
            }
            is_kept
        });
    }

    pub fn clear(&mut self) {
        self.list.drain(..).for_each(|id| self.bits.remove(id));
    }

    /// Keeps only the ids below `ids`.
    pub fn shorten(&mut self, ids: usize) {
        self.list.retain(|id| id.index() < ids);
        self.bits.shorten(ids);
        self.shrink();
    }

    /// Frees the room of a set that is not expected to be this large again.
    pub fn shrink(&mut self) {
        self.list.shrink_to_fit();
    }

    pub(super) fn fit(&mut self, rooms: Rooms) {
        self.list.fit(rooms.changed);
        self.bits.fit(rooms.ids);
    }

    pub fn footprint(&self) -> Footprint {
        self.list.fixed_footprint() + self.bits.footprint()
    }
}
