use alloc::vec::Vec;

use super::context::{Cache, Writer};
use crate::buffer::{Buffer, Room};
use crate::heap::Heap;
use crate::index::ShapeId;
use crate::memory::Footprint;
use crate::shape::{Shapes, layout};

/// Room for one value outside a history.
pub(crate) struct Scratch {
    pub words: Vec<u32>,
    pub heap: Heap,
    pub cache: Cache,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { words: Vec::new(), heap: Heap::new(), cache: Cache::default() }
    }
}

impl Scratch {
    /// Forgets the last value, and gives an empty row to store another in.
    pub fn start(&mut self, width: usize) -> (&mut [u32], Writer<'_>) {
        self.heap.begin(None, 0);
        self.words.clear();
        self.words.resize(width, 0);
        (&mut self.words, Writer::new(&mut self.heap, &mut self.cache, true))
    }

    /// Makes room for one value.
    pub fn hold(&mut self, shapes: &Shapes, root: ShapeId) {
        self.words.hold(layout::row_words(shapes[root].bits));
        self.heap.fit(shapes, root, Room::For(1));
    }

    /// Drops the last value, which may keep something of the game's alive.
    pub fn finish(&mut self) {
        self.heap.truncate_after(None);
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::fixed(self.words.bytes())
            + Footprint::spare(self.heap.footprint().total() + self.cache.bytes())
    }
}
