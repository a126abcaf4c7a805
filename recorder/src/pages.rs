//! A queue in pages of one size, which never moves what it holds and recycles what it drops.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::Range;

use crate::buffer::{Buffer, Room};
use crate::memory::Footprint;
use crate::prefetch::Span;

/// Items are addressed by their position in everything that was ever appended.
pub(crate) struct Pages<T> {
    /// Pages past the one that `end` is in are empty, and wait for reuse.
    pages: VecDeque<Vec<T>>,
    /// A page has two to this power items.
    shift: u32,
    /// The position of the start of the first page.
    start: u64,
    end: u64,
}

impl<T: Copy> Pages<T> {
    /// With pages of at most `bytes` bytes.
    pub const fn new(bytes: usize) -> Self {
        Self { pages: VecDeque::new(), shift: (bytes / size_of::<T>()).ilog2(), start: 0, end: 0 }
    }

    pub const fn end(&self) -> u64 {
        self.end
    }

    /// The items in the pages that are in use.
    pub const fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn capacity(&self) -> usize {
        self.pages.len() << self.shift
    }

    #[inline]
    pub const fn page_len(&self) -> usize {
        1 << self.shift
    }

    #[inline]
    const fn locate(&self, position: u64) -> (usize, usize) {
        let offset = (position - self.start) as usize;
        (offset >> self.shift, offset & (self.page_len() - 1))
    }

    /// Makes room for `len` items in all.
    #[inline]
    pub fn hold(&mut self, len: usize) {
        if len > self.capacity() {
            self.add_pages(len);
        }
    }

    /// Makes room for `additional` more items, and for a page beyond those.
    pub fn leave_slack(&mut self, additional: usize) {
        self.hold(self.len() + additional + self.page_len());
    }

    fn add_pages(&mut self, len: usize) {
        let (page_len, pages) = (self.page_len(), len.div_ceil(self.page_len()));
        self.pages.make_room(pages - self.pages.len());
        self.pages.resize_with(pages, || Vec::with_capacity(page_len));
    }

    #[inline]
    pub fn extend(&mut self, mut items: &[T]) {
        self.hold(self.len() + items.len());
        while !items.is_empty() {
            let (page, used) = self.locate(self.end);
            let (fits, rest) = items.split_at(items.len().min(self.page_len() - used));
            self.pages[page].extend_from_slice(fits);
            self.end += fits.len() as u64;
            items = rest;
        }
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        self.hold(self.len() + 1);
        let (page, _) = self.locate(self.end);
        self.pages[page].push(item);
        self.end += 1;
    }

    #[inline]
    pub fn get(&self, position: u64) -> T {
        let (page, offset) = self.locate(position);
        self.pages[page][offset]
    }

    pub fn set(&mut self, position: u64, item: T) {
        let (page, offset) = self.locate(position);
        self.pages[page][offset] = item;
    }

    /// The items from `position` to the end of its page.
    #[inline]
    pub fn rest_of_page(&self, position: u64) -> &[T] {
        let (page, offset) = self.locate(position);
        &self.pages[page][offset..]
    }

    /// The `len` items from `position` on, as one slice per page.
    #[inline]
    pub fn slices(&self, position: u64, mut len: usize) -> impl Iterator<Item = &[T]> {
        let (mut page, mut offset) = self.locate(position);
        core::iter::from_fn(move || {
            let take = len.min(self.page_len() - offset);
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

    /// Asks for the memory of the first few kilobytes of `rest`, as the processor cannot guess which
    /// page is next. `asked` is how far the earlier calls of the same walk have got.
    #[inline]
    pub fn prefetch(&self, rest: Range<u64>, asked: &mut u64) {
        const BYTES_AHEAD: usize = 4096;
        let end = rest.end.min(rest.start + (BYTES_AHEAD / size_of::<T>()) as u64);
        *asked = rest.start.max(*asked);
        while *asked < end {
            let (page, offset) = self.locate(*asked);
            let Some(items) = self.pages.get(page) else { return };
            let len = ((end - *asked) as usize).min(self.page_len() - offset);
            Span::new(items, 1).ask(offset, len);
            *asked += len as u64;
        }
    }

    /// Replaces the contents of `items`.
    pub fn read_into(&self, position: u64, len: usize, items: &mut Vec<T>) {
        items.clear();
        self.slices(position, len).for_each(|slice| items.extend_from_slice(slice));
    }

    /// The `len` items from `position` on, with no room to spare.
    pub fn copy(&self, position: u64, len: usize) -> Vec<T> {
        let mut items = Vec::with_capacity(len);
        self.read_into(position, len, &mut items);
        items
    }

    /// The items from `position` to the end.
    pub fn copy_from(&self, position: u64) -> Vec<T> {
        self.copy(position, (self.end - position) as usize)
    }

    pub fn truncate(&mut self, end: u64) {
        let ((page, offset), used) = (self.locate(end), self.len().div_ceil(self.page_len()));
        for (index, items) in self.pages.range_mut(page..used).enumerate() {
            items.truncate(if index == 0 { offset } else { 0 });
        }
        self.end = end;
    }

    /// Recycles the pages that hold nothing from `position` on.
    pub fn discard_before(&mut self, position: u64) {
        while position >= self.start + self.page_len() as u64 {
            self.pages[0].clear();
            self.pages.rotate_left(1);
            self.start += self.page_len() as u64;
        }
    }

    /// Frees the pages that wait for reuse, but for those needed for `additional` more items.
    pub fn free_spare(&mut self, additional: usize) {
        self.pages.truncate((self.len() + additional).div_ceil(self.page_len()));
        if self.pages.capacity() > 2 * self.pages.len() + 8 {
            self.pages.fit(Room::Least);
        }
    }

    pub fn clear(&mut self) {
        self.truncate(self.start);
        (self.start, self.end) = (0, 0);
    }

    /// The page that it ends in cannot be discarded.
    pub fn footprint(&self) -> Footprint {
        let bytes = self.capacity() * size_of::<T>() + self.pages.bytes();
        let fixed = bytes.min(self.page_len() * size_of::<T>() + size_of::<Vec<T>>());
        Footprint::fixed(fixed) + Footprint::history(bytes - fixed)
    }
}
