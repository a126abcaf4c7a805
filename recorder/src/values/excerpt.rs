//! A copy of one value over some frames, which needs no history.

use alloc::sync::Arc;

use super::cursor::{Cursor, Rows};
use super::value_type::ValueType;
use crate::buffer::Buffer;
use crate::handles::Handles;
use crate::heap::Heap;
use crate::schema::{Cache, Reader, Slice, Writer};

pub(crate) struct Excerpt {
    ty: Arc<ValueType>,
    rows: Rows,
    heap: Heap,
    bytes: usize,
}

impl Excerpt {
    pub fn new(ty: Arc<ValueType>) -> Self {
        Self { ty, rows: Rows::default(), heap: Heap::new(), bytes: 0 }
    }

    /// `handles` gives those with which to update the value of each frame.
    pub fn of_cursor<'h>(
        ty: &Arc<ValueType>,
        cursor: Cursor<'_>,
        handles: &dyn Fn(u64) -> Handles<'h>,
    ) -> Self {
        let mut excerpt = Self::new(ty.clone());
        if ty.has_references || ty.relevant(&handles(*cursor.span().start())).is_some() {
            for frame in cursor.changes() {
                let handles = handles(frame);
                excerpt.push(frame, &mut |words, writer| {
                    cursor.copy(frame, ty.relevant(&handles), (words, writer))
                });
            }
        } else {
            excerpt.rows = cursor.into_rows();
        }
        excerpt.finished()
    }

    /// Called after the last [`Self::push`].
    pub fn finished(mut self) -> Self {
        self.rows.words.shrink_to_fit();
        let stored = self.rows.starts.footprint() + self.heap.footprint();
        self.bytes = self.rows.words.bytes() + stored.total();
        self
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
    pub fn push(&mut self, frame: u64, store: &mut dyn FnMut(&mut [u32], &mut Writer<'_>) -> bool) {
        let Rows { starts, words } = &mut self.rows;
        let (start, width, mut cache) = (words.len(), self.ty.width, Cache::default());
        words.extend_from_within(start.saturating_sub(width)..);
        words.resize(start + width, 0);
        let mut writer = Writer::new(&mut self.heap, &mut cache, start == 0);
        let has_value = store(&mut words[start..], &mut writer);
        words.truncate(if has_value { start + width } else { start });
        starts.push(frame, has_value.then_some(start));
    }

    /// Shows `handles` each that its values hold.
    #[cfg(feature = "file")]
    pub fn visit(&self, handles: &Handles<'_>) {
        let (mut cache, mut scratch) = (Cache::default(), crate::schema::Scratch::default());
        let rows = self.rows.words.chunks(self.ty.width.max(1));
        for words in rows.take_while(|_| self.ty.relevant(handles).is_some()) {
            self.ty.copy((words, &mut self.reader(&mut cache)), Some(handles), &mut scratch);
        }
    }

    pub fn ty(&self) -> &ValueType {
        &self.ty
    }

    /// See [`Rows::at`].
    pub fn words_at(&self, frame: u64) -> Option<Option<&[u32]>> {
        self.rows.at(frame, self.ty.width)
    }

    pub const fn reader<'a>(&'a self, cache: &'a mut Cache) -> Reader<'a> {
        Reader::new(&self.heap, cache)
    }

    /// Its heap memory.
    pub const fn bytes(&self) -> usize {
        self.bytes
    }
}
