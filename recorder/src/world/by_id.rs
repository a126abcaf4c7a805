use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use crate::buffer::{Buffer, Room, append};
use crate::index::EntityId;

const PAGE: usize = 1024;

/// An item for each entity of a history. There can be millions, most of them long dead, so it is in
/// pages: no frame has to move them all to make room for one more.
///
/// Invariant: the pages before the one that `len` is in are full.
pub(super) struct ById<T> {
    pages: Vec<Vec<T>>,
    len: usize,
}

impl<T: Clone> ById<T> {
    pub const fn new() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }

    pub const fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&T> {
        self.pages.get(id.index() / PAGE)?.get(id.index() % PAGE)
    }

    #[inline]
    pub fn prefetch(&self, id: EntityId) {
        crate::prefetch::item(self.get(id));
    }

    /// Sets the item of `id`, and gives any missing ones before it `fill`.
    #[inline]
    pub fn set(&mut self, id: EntityId, item: T, fill: T) {
        while self.len <= id.index() {
            self.push(fill.clone());
        }
        self[id] = item;
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        if self.len == self.capacity() {
            self.hold(self.len + self.len / 8 % PAGE + 4);
        }
        self.pages[self.len / PAGE].push(item);
        self.len += 1;
    }

    pub fn capacity(&self) -> usize {
        self.pages
            .last()
            .map_or(0, |last| (self.pages.len() - 1) * PAGE + last.capacity().min(PAGE))
    }

    fn hold(&mut self, len: usize) {
        while self.capacity() < len {
            if self.capacity() == self.pages.len() * PAGE {
                append(&mut self.pages, Vec::new());
            }
            // Only a small world has a short page.
            let last = self.pages.len() - 1;
            self.pages[last].hold(if last == 0 { len.min(PAGE) } else { PAGE });
        }
    }

    pub fn fit(&mut self, room: Room) {
        if let Room::For(len) = room.counted(self.len) {
            return self.hold(len);
        }
        self.pages.truncate(self.len.div_ceil(PAGE));
        self.pages.fit(room);
        if let [only] = &mut self.pages[..] {
            only.fit(room);
        }
    }

    pub fn truncate(&mut self, len: usize) {
        for (number, page) in self.pages.iter_mut().enumerate().skip(len / PAGE) {
            page.truncate(len.saturating_sub(number * PAGE));
        }
        self.len = self.len.min(len);
    }

    pub fn clear(&mut self) {
        self.truncate(0);
    }

    pub fn bytes(&self) -> usize {
        self.capacity() * size_of::<T>() + self.pages.bytes()
    }
}

impl<T> Index<EntityId> for ById<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: EntityId) -> &T {
        &self.pages[id.index() / PAGE][id.index() % PAGE]
    }
}

impl<T> IndexMut<EntityId> for ById<T> {
    #[inline]
    fn index_mut(&mut self, id: EntityId) -> &mut T {
        &mut self.pages[id.index() / PAGE][id.index() % PAGE]
    }
}
