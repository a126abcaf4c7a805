use alloc::vec::Vec;

use super::rooms::Rooms;
use crate::buffer::{Buffer, append, lengthen};
use crate::index::EntityId;
use crate::memory::Footprint;

/// A set of entities, as a bit for each id.
#[derive(Default)]
pub struct IdBits(Vec<u64>);

impl IdBits {
    /// Tells whether it is new.
    #[inline]
    pub fn insert(&mut self, id: EntityId) -> bool {
        lengthen(&mut self.0, id.index() / 64 + 1, 0);
        let (word, bit) = (&mut self.0[id.index() / 64], 1 << (id.index() % 64));
        core::mem::replace(word, *word | bit) & bit == 0
    }

    fn contains(&self, id: EntityId) -> bool {
        self.0.get(id.index() / 64).is_some_and(|word| word >> (id.index() % 64) & 1 == 1)
    }

    fn remove(&mut self, id: EntityId) {
        self.0[id.index() / 64] &= !(1 << (id.index() % 64));
    }

    /// Takes them out, lowest first. Those that are not reached stay.
    pub fn drain(&mut self) -> impl Iterator<Item = EntityId> {
        let mut index = 0;
        core::iter::from_fn(move || {
            index += self.0[index..].iter().position(|&word| word != 0)?;
            let id = EntityId::new(64 * index + self.0[index].trailing_zeros() as usize);
            self.remove(id);
            Some(id)
        })
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn fit(&mut self, rooms: Rooms) {
        self.0.fit(rooms.ids.divided(64));
    }

    pub fn footprint(&self) -> Footprint {
        self.0.fixed_footprint()
    }
}

/// A set of entities, in the order in which they were added.
#[derive(Default)]
pub struct IdSet {
    list: Vec<EntityId>,
    bits: IdBits,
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

    /// Frees the room of a set that is not expected to be this large again.
    pub fn shrink(&mut self) {
        self.list.shrink_to_fit();
    }

    pub(super) fn fit(&mut self, rooms: Rooms) {
        self.list.fit(rooms.changed);
        self.bits.fit(rooms);
    }

    pub fn footprint(&self) -> Footprint {
        self.list.fixed_footprint() + self.bits.footprint()
    }
}
