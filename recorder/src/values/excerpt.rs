//! A copy of one value over some frames, which needs no history.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::cursor::Cursor;
use super::value_type::ValueType;
use crate::buffer::Buffer;
use crate::frame_log::FrameLog;
use crate::heap::Heap;
use crate::schema::{Cache, Reader, Slice, Writer};

pub(crate) struct Excerpt {
    ty: Arc<ValueType>,
    /// Where in `words` the value is, from each frame on. `None` while there is none.
    starts: FrameLog<Option<usize>>,
    words: Vec<u32>,
    heap: Heap,
    bytes: usize,
}

impl Excerpt {
    fn new(ty: Arc<ValueType>) -> Self {
        Self { ty, starts: FrameLog::new(), words: Vec::new(), heap: Heap::new(), bytes: 0 }
    }

    /// `None` if the row never holds a value.
    pub fn of_cursor(ty: &Arc<ValueType>, cursor: &Cursor<'_>) -> Option<Self> {
        let changes = cursor.changes();
        changes.iter().find(|&&frame| cursor.has_value(frame))?;
        let mut excerpt = Self::new(ty.clone());
        for frame in changes {
            excerpt.push(frame, &mut |words, writer| cursor.copy(frame, (words, writer)));
        }
        excerpt.words.shrink_to_fit();
        let stored = excerpt.starts.footprint() + excerpt.heap.footprint();
        excerpt.bytes = excerpt.words.bytes() + stored.total();
        Some(excerpt)
    }

    /// The first of `values`, or no value, as frame 0.
    pub fn of_value(ty: &Arc<ValueType>, values: Option<&dyn Slice>) -> Self {
        let mut excerpt = Self::new(ty.clone());
        excerpt.push(0, &mut |words, writer| {
            values.map(|values| values.store(&[0], words, writer)).is_some()
        });
        excerpt
    }

    /// Adds the value that `store` writes over a copy of the last, if it tells that there is one.
    fn push(&mut self, frame: u64, store: &mut dyn FnMut(&mut [u32], &mut Writer<'_>) -> bool) {
        let (start, width, mut cache) = (self.words.len(), self.ty.width, Cache::default());
        self.words.extend_from_within(start.saturating_sub(width)..);
        self.words.resize(start + width, 0);
        let mut writer = Writer::new(&mut self.heap, &mut cache, start == 0);
        let has_value = store(&mut self.words[start..], &mut writer);
        self.words.truncate(if has_value { start + width } else { start });
        self.starts.push(frame, has_value.then_some(start));
    }

    pub fn ty(&self) -> &ValueType {
        &self.ty
    }

    /// The words at `frame`, if there is a value then. `None` if the frame was not recorded.
    pub fn words_at(&self, frame: u64) -> Option<Option<&[u32]>> {
        let (_, start) = self.starts.get(self.starts.count_through(frame).checked_sub(1)?)?;
        Some(start.map(|start| &self.words[start..][..self.ty.width]))
    }

    pub const fn reader<'a>(&'a self, cache: &'a mut Cache) -> Reader<'a> {
        Reader::new(&self.heap, cache)
    }

    /// Its heap memory.
    pub const fn bytes(&self) -> usize {
        self.bytes
    }
}
