//! The handle of each entity, and the way back.

use core::hash::{BuildHasher, Hash};

use hashbrown::DefaultHashBuilder;

use super::by_id::ById;
use crate::buffer::Room;
use crate::index::EntityId;
use crate::prefetch::AT_ONCE;

const END: EntityId = EntityId(u32::MAX);
/// In place of the next id, for one that is in no chain.
const UNLISTED: EntityId = EntityId(u32::MAX - 1);

/// A hash table that gains one bucket at a time, by splitting another: *linear hashing*. An ordinary
/// one takes five times the memory, and stalls a frame to move all its entries when it is full.
///
/// Invariant: each listed id is once in the chain of the bucket of its handle.
pub(super) struct HandleTable<E> {
    entries: ById<Entry<E>>,
    /// The first id of each chain. There are at least as many as there are entries.
    buckets: ById<EntityId>,
    hasher: DefaultHashBuilder,
}

/// Packed, as a handle of 64 bits would otherwise leave a quarter of it unused.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct Entry<E> {
    handle: E,
    /// In its chain.
    next: EntityId,
}

impl<E: Copy + Eq + Hash> HandleTable<E> {
    pub fn new() -> Self {
        Self { entries: ById::new(), buckets: ById::new(), hasher: DefaultHashBuilder::default() }
    }

    #[inline]
    pub fn handle(&self, id: EntityId) -> E {
        self.entries[id].handle
    }

    /// Buckets are kept as items by id, so this has the type of one.
    #[inline]
    fn bucket(&self, handle: E) -> EntityId {
        let all = self.buckets.len().next_power_of_two();
        let bucket = self.hasher.hash_one(handle) as usize & (all - 1);
        EntityId::new(if bucket < self.buckets.len() { bucket } else { bucket - all / 2 })
    }

    /// Finds the first of the [`holders`](Self::holders) of each of up to [`AT_ONCE`] handles, side by side,
    /// and gives `found` the position of the handle and that.
    #[inline]
    pub fn find_each(
        &self,
        handles: impl Iterator<Item = E>,
        mut found: impl FnMut(usize, EntityId),
    ) {
        let mut handles = handles.peekable();
        let Some(&any) = handles.peek() else { return };
        let (mut sought, mut len) = ([(any, END, 0); AT_ONCE], 0);
        for (sought, handle) in sought.iter_mut().zip(handles) {
            (*sought, len) = ((handle, self.bucket(handle), len as u32), len + 1);
            self.buckets.prefetch(sought.1);
        }
        for (_, id, _) in &mut sought[..len] {
            *id = self.buckets.get(*id).copied().unwrap_or(END);
            self.entries.prefetch(*id);
        }
        // Each round goes one link further along every chain that has not reached its handle.
        while len > 0 {
            for index in 0..core::mem::take(&mut len) {
                let (handle, id, position) = sought[index];
                match self.entries.get(id) {
                    Some(entry) if { entry.handle } == handle => found(position as usize, id),
                    Some(&Entry { next, .. }) => {
                        self.entries.prefetch(next);
                        (sought[len], len) = ((handle, next, position), len + 1);
                    }
                    None => {}
                }
            }
        }
    }

    /// Asks for the memory to remove some entities.
    pub fn prefetch_ids(&self, ids: &[EntityId]) {
        ids.iter().for_each(|&id| self.entries.prefetch(id));
        self.find_each(ids.iter().map(|&id| self.handle(id)), |_, _| ());
    }

    /// The listed entities that have this handle.
    #[inline]
    pub fn holders(&self, handle: E) -> impl Iterator<Item = EntityId> {
        let mut next = self.buckets.get(self.bucket(handle)).copied().unwrap_or(END);
        core::iter::from_fn(move || {
            while next != END {
                let (id, Entry { handle: known, next: following }) = (next, self.entries[next]);
                next = following;
                if known == handle {
                    return Some(id);
                }
            }
            None
        })
    }

    /// Lists an entity that is not listed.
    #[inline]
    pub fn insert(&mut self, id: EntityId, handle: E) {
        self.entries.set(id, Entry { handle, next: END }, Entry { handle, next: UNLISTED });
        self.expect(self.entries.len());
        self.link(id);
    }

    /// Gets the buckets for `ids` entities. That is quicker before those are listed.
    #[inline]
    pub fn expect(&mut self, ids: usize) {
        while self.buckets.len() < ids {
            self.split();
        }
    }

    #[inline]
    fn link(&mut self, id: EntityId) {
        let bucket = self.bucket(self.handle(id));
        self.entries[id].next = core::mem::replace(&mut self.buckets[bucket], id);
    }

    fn split(&mut self) {
        self.buckets.push(END);
        let (new, all) = (self.buckets.len() - 1, self.buckets.len().next_power_of_two());
        // Buckets are split in order, so the chains of the next ones can be asked for.
        let ahead =
            |by| self.buckets.get(EntityId::new(new - all / 2 + by)).copied().unwrap_or(END);
        self.entries.prefetch(ahead(8));
        self.entries.prefetch(self.entries.get(ahead(4)).map_or(END, |it| it.next));
        let mut next = core::mem::replace(&mut self.buckets[EntityId::new(new - all / 2)], END);
        while next != END {
            let following = self.entries[next].next;
            self.link(core::mem::replace(&mut next, following));
        }
    }

    /// Undoes [`Self::remove`], if that has been done.
    pub fn relist(&mut self, id: EntityId) {
        if self.entries[id].next == UNLISTED {
            self.link(id);
        }
    }

    /// Unlists an entity if it is listed. It keeps its handle.
    #[inline]
    pub fn remove(&mut self, id: EntityId) {
        let following = core::mem::replace(&mut self.entries[id].next, UNLISTED);
        if following == UNLISTED {
            return;
        }
        let bucket = self.bucket(self.handle(id));
        let mut link = &mut self.buckets[bucket];
        while let next = *link
            && next != id
        {
            link = &mut self.entries[next].next;
        }
        *link = following;
    }

    /// Forgets the ids from `ids` on.
    pub fn shorten(&mut self, ids: usize) {
        self.entries.truncate(ids);
        self.buckets.clear();
        self.expect(self.entries.len());
        for id in (0..self.entries.len()).map(EntityId::new) {
            if self.entries[id].next != UNLISTED {
                self.link(id);
            }
        }
    }

    pub fn fit(&mut self, room: Room) {
        self.entries.fit(room);
        self.buckets.fit(room);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.buckets.clear();
    }

    pub fn bytes(&self) -> usize {
        self.entries.bytes() + self.buckets.bytes()
    }
}
