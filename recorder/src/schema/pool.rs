//! The values that one lane names, each kept for as long as a frame can reach it.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::stores::Store;
use crate::Footprint;
use crate::buffer::{Buffer, enqueue, pop_back_if, pop_front_if};

/// A word names the entry before its number, so that 0 names none.
pub(super) struct Pool<T> {
    entries: Vec<Entry<T>>,
    first_free: u32,
    swaps: VecDeque<Swap>,
    /// The values of the newest frame, those of older ones only, and those kept for their memory.
    newest: Tally,
    older: Tally,
    recycled: Tally,
    is_recyclable: bool,
    is_recycling: bool,
}

struct Entry<T> {
    value: Option<T>,
    heap: usize,
    next_free: u32,
}

/// One value taking the place of another. The old one goes with the frames before, and the new
/// one with this frame.
struct Swap {
    frame: u64,
    old: u32,
    new: u32,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    values: usize,
    heap: usize,
}

impl Tally {
    fn add(&mut self, heap: usize) {
        (self.values, self.heap) = (self.values + 1, self.heap + heap);
    }

    fn remove(&mut self, heap: usize) {
        (self.values, self.heap) = (self.values - 1, self.heap - heap);
    }
}

impl<T> Pool<T> {
    pub fn new(is_recyclable: bool) -> Self {
        Self {
            entries: Vec::new(),
            first_free: 0,
            swaps: VecDeque::new(),
            newest: Tally::default(),
            older: Tally::default(),
            recycled: Tally::default(),
            is_recyclable,
            is_recycling: is_recyclable,
        }
    }

    #[inline]
    pub fn get(&self, word: u32) -> Option<&T> {
        self.entries.get((word as usize).checked_sub(1)?)?.value.as_ref()
    }

    /// Puts a copy of `value` in the place of the one that `word` names.
    pub fn replace(&mut self, word: &mut u32, value: &T, frame: u64, heap: impl Fn(&T) -> usize)
    where
        T: Clone,
    {
        if self.first_free == 0 {
            self.entries.make_room(1);
            self.entries.push(Entry { value: None, heap: 0, next_free: 0 });
            self.first_free = self.entries.len() as u32;
        }
        let new = self.first_free;
        let entry = &mut self.entries[new as usize - 1];
        self.first_free = entry.next_free;
        if let Some(recycled) = &mut entry.value {
            self.recycled.remove(entry.heap);
            recycled.clone_from(value);
        }
        entry.heap = heap(entry.value.get_or_insert_with(|| value.clone()));
        self.newest.add(entry.heap);
        self.swap(word, new, frame);
    }

    fn swap(&mut self, word: &mut u32, new: u32, frame: u64) {
        if let Some(heap) = self.heap_of(*word) {
            self.newest.remove(heap);
            self.older.add(heap);
        }
        enqueue(&mut self.swaps, Swap { frame, old: *word, new });
        *word = new;
    }

    fn heap_of(&self, word: u32) -> Option<usize> {
        (word != 0).then(|| self.entries[word as usize - 1].heap)
    }

    fn free(&mut self, word: u32) {
        let entry = &mut self.entries[word as usize - 1];
        if self.is_recycling {
            self.recycled.add(entry.heap);
        } else {
            entry.value = None;
        }
        entry.next_free = core::mem::replace(&mut self.first_free, word);
    }
}

impl<T: Send + Sync + 'static> Store for Pool<T> {
    fn release(&mut self, word: &mut u32, frame: u64) {
        if *word != 0 {
            self.swap(word, 0, frame);
        }
    }

    fn truncate_after(&mut self, frame: u64) {
        while let Some(swap) = pop_back_if(&mut self.swaps, |swap| swap.frame > frame) {
            if let Some(heap) = self.heap_of(swap.new) {
                self.newest.remove(heap);
                self.free(swap.new);
            }
            if let Some(heap) = self.heap_of(swap.old) {
                self.older.remove(heap);
                self.newest.add(heap);
            }
        }
    }

    fn discard_before(&mut self, frame: u64) {
        while let Some(swap) = pop_front_if(&mut self.swaps, |swap| swap.frame <= frame) {
            if let Some(heap) = self.heap_of(swap.old) {
                self.older.remove(heap);
                self.free(swap.old);
            }
        }
    }

    fn set_recycling(&mut self, recycling: bool) {
        self.is_recycling = self.is_recyclable && recycling;
    }

    fn add_headroom(&mut self) {
        self.entries.add_headroom();
        self.swaps.add_headroom();
    }

    fn reserve(&mut self, rows: usize, changes: usize) {
        self.entries.hold(rows + changes);
        self.swaps.hold(rows + changes);
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.swaps.clear();
        self.first_free = 0;
        (self.newest, self.older, self.recycled) = Default::default();
    }

    fn footprint(&self) -> Footprint {
        let Self { entries, newest, older, recycled, .. } = self;
        Footprint::shared(entries.bytes(), entries.capacity(), newest.values, older.values)
            + self.swaps.history_footprint()
            + Footprint { fixed: newest.heap, history: older.heap, spare: recycled.heap }
    }
}
