//! A queue in pages of one size, which never moves what it holds and recycles what it drops.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use crate::buffer::Buffer;
use crate::memory::Footprint;

/// Items are addressed by their position in everything that was ever appended.
pub(super) struct Pages<T, const LEN: usize> {
    /// Pages past the one that `end` is in are empty, and wait for reuse.
    pages: VecDeque<Vec<T>>,
    /// The position of the start of the first page.
    start: u64,
    end: u64,
}

impl<T: Copy, const LEN: usize> Pages<T, LEN> {
    pub const fn new() -> Self {
        Self { pages: VecDeque::new(), start: 0, end: 0 }
    }

    pub const fn end(&self) -> u64 {
        self.end
    }

    /// The items in the pages that are in use.
    pub const fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    const fn locate(&self, position: u64) -> (usize, usize) {
        let offset = (position - self.start) as usize;
        (offset / LEN, offset % LEN)
    }

    /// Makes room for `len` items in all.
    pub fn hold(&mut self, len: usize) {
        let pages = len.div_ceil(LEN);
        if pages > self.pages.len() {
            self.pages.make_room(pages - self.pages.len());
            self.pages.resize_with(pages, || Vec::with_capacity(LEN));
        }
    }

    #[inline]
    pub fn extend(&mut self, mut items: &[T]) {
        self.hold(self.len() + items.len());
        while !items.is_empty() {
            let (page, used) = self.locate(self.end);
            let (fits, rest) = items.split_at(items.len().min(LEN - used));
            self.pages[page].extend_from_slice(fits);
            self.end += fits.len() as u64;
            items = rest;
        }
    }

    #[inline]
    pub fn get(&self, position: u64) -> T {
        let (page, offset) = self.locate(position);
        self.pages[page][offset]
    }

    /// The `len` items from `position` on, as one slice per page.
    #[inline]
    pub fn slices(&self, position: u64, mut len: usize) -> impl Iterator<Item = &[T]> {
        let (mut page, mut offset) = self.locate(position);
        core::iter::from_fn(move || {
            let take = len.min(LEN - offset);
            let slice = (take > 0).then(|| &self.pages[page][offset..][..take]);
            (page, offset, len) = (page + 1, 0, len - take);
            slice
        })
    }

    #[inline]
    pub fn read(&self, position: u64, mut items: &mut [T]) {
        for slice in self.slices(position, items.len()) {
            let (filled, rest) = items.split_at_mut(slice.len());
            filled.copy_from_slice(slice);
            items = rest;
        }
    }

    /// Replaces the contents of `items`.
    pub fn read_into(&self, position: u64, len: usize, items: &mut Vec<T>) {
        items.clear();
        self.slices(position, len).for_each(|slice| items.extend_from_slice(slice));
    }

    pub fn truncate(&mut self, end: u64) {
        let (page, offset) = self.locate(end);
        for (index, items) in self.pages.range_mut(page..self.len().div_ceil(LEN)).enumerate() {
            items.truncate(if index == 0 { offset } else { 0 });
        }
        self.end = end;
    }

    /// Recycles the pages that hold nothing from `position` on.
    pub fn discard_before(&mut self, position: u64) {
        while position >= self.start + LEN as u64 {
            self.pages[0].clear();
            self.pages.rotate_left(1);
            self.start += LEN as u64;
        }
    }

    /// Frees the pages that wait for reuse, but for those needed for `additional` more items.
    pub fn free_spare(&mut self, additional: usize) {
        self.pages.truncate((self.len() + additional).div_ceil(LEN));
    }

    pub fn clear(&mut self) {
        self.truncate(self.start);
        (self.start, self.end) = (0, 0);
    }

    /// The footprint, if `needed` items and the page that they end in cannot be discarded.
    pub fn footprint(&self, needed: usize) -> Footprint {
        let bytes = self.pages.len() * LEN * size_of::<T>();
        let fixed = bytes.min((needed + LEN) * size_of::<T>());
        Footprint::fixed(fixed + self.pages.bytes()) + Footprint::history(bytes - fixed)
    }
}
