//! The handles that entities had before they came back under others.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::history::{Lives, Serial};
use super::rooms::Rooms;
use crate::buffer::{Buffer, Room, lengthen};
use crate::index::EntityId;
use crate::memory::Footprint;

/// An entity is still found by its first handle and this many of its latest, even if no frame has them.
const LATEST: u32 = 256;

/// Several entities can have lost the same handle, as each abandoned future has issued it.
pub(super) struct FormerHandles<E> {
    table: HashTable<Loss<E>>,
    hasher: DefaultHashBuilder,
    /// By id, how many handles each has lost. Only as long as it has to be.
    counts: Vec<u32>,
}

struct Loss<E> {
    handle: E,
    id: EntityId,
    serial: Option<Serial>,
    /// How many it had lost before this one.
    number: u32,
}

impl<E: Copy + Eq + Hash> FormerHandles<E> {
    pub fn new() -> Self {
        Self { table: HashTable::new(), hasher: DefaultHashBuilder::default(), counts: Vec::new() }
    }

    /// The entities that have lost this handle.
    pub fn losers(&self, lives: &Lives, handle: E) -> impl Iterator<Item = EntityId> {
        let all = self.table.iter_hash(self.hasher.hash_one(handle));
        all.filter(move |it| it.handle == handle && lives.serial(it.id) == it.serial)
            .map(|it| it.id)
    }

    pub fn add(&mut self, lives: &Lives, id: EntityId, handle: E) {
        lengthen(&mut self.counts, id.index() + 1, 0);
        self.make_room(lives, 1);
        let (serial, number) = (lives.serial(id), self.counts[id.index()]);
        self.counts[id.index()] = number.checked_add(1).unwrap_or(1);
        let is_same = |it: &Loss<E>| (it.handle, it.id, it.serial) == (handle, id, serial);
        let hash = |it: &Loss<E>| self.hasher.hash_one(it.handle);
        let entry = self.table.entry(self.hasher.hash_one(handle), is_same, hash);
        let loss = entry.or_insert(Loss { handle, id, serial, number }).into_mut();
        if loss.number != 0 {
            loss.number = number;
        }
    }

    /// Drops those that have had their time, if there is no room for `more`.
    fn make_room(&mut self, lives: &Lives, more: usize) {
        if self.table.len() + more > self.table.capacity() {
            self.table.retain(|Loss { id, serial, number, .. }| {
                let since = self.counts[id.index()].wrapping_sub(*number);
                lives.serial(*id) == *serial && (*number == 0 || since <= LATEST)
            });
            self.table.reserve(self.table.len().max(more), |it| self.hasher.hash_one(it.handle));
        }
    }

    /// Gets an id ready for another entity.
    pub fn release(&mut self, id: EntityId) {
        self.counts.get_mut(id.index()).into_iter().for_each(|count| *count = 0);
    }

    /// Most games never rename an entity, and get no room.
    pub fn fit(&mut self, lives: &Lives, rooms: Rooms) {
        if !self.counts.is_empty() {
            self.counts.fit(rooms.ids);
            if let Room::For(len) = rooms.renames.counted(self.table.len()) {
                self.make_room(lives, len.saturating_sub(self.table.len()));
            }
        }
    }

    pub fn clear(&mut self) {
        self.table.clear();
        self.counts.clear();
    }

    pub fn footprint(&self, lives: &Lives, living: usize) -> Footprint {
        lives.apportion(self.counts.bytes(), living)
            + Footprint::fixed(self.table.allocation_size())
    }
}
