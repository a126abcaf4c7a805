//! Reading the past without moving the history.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use super::store::Values;
use crate::frame_log::FrameLog;
use crate::handles::Handles;
use crate::index::Row;
use crate::schema::{Cache, Reader, Slice, Writer};
use crate::track::RowHistory;

/// One value over a span of frames.
pub(crate) struct Cursor<'a> {
    values: &'a Values,
    /// Where its skipped fields are.
    row: [Row; 1],
    span: RangeInclusive<u64>,
    rows: Rows,
}

/// The words of a value, as they change from frame to frame.
#[derive(Default)]
pub(super) struct Rows {
    /// Where in `words` the value is, from each frame on. `None` while there is none.
    pub starts: FrameLog<Option<usize>>,
    pub words: Vec<u32>,
}

impl Rows {
    /// The words at `frame`, if there is a value then. `None` if the frame was not recorded.
    pub fn at(&self, frame: u64, width: usize) -> Option<Option<&[u32]>> {
        let (_, start) = self.starts.get(self.starts.count_through(frame).checked_sub(1)?)?;
        Some(start.map(|start| &self.words[start..][..width]))
    }
}

impl<'a> Cursor<'a> {
    /// A cursor that has no value in any frame yet.
    pub fn new(values: &'a Values, row: Row, span: RangeInclusive<u64>) -> Self {
        let mut rows = Rows::default();
        rows.starts.push(*span.start(), None);
        Self { values, row: [row], span, rows }
    }

    /// For a row that always holds a value.
    pub fn of_row(values: &'a Values, row: Row, span: RangeInclusive<u64>) -> Self {
        let mut cursor = Self::new(values, row, span.clone());
        let history = values.track().read(&[row], span.clone());
        cursor.add(&history[0], *span.start()..span.end().saturating_add(1));
        cursor
    }

    /// Takes the values of some later `frames` from a row.
    pub fn add(&mut self, row: &RowHistory, frames: Range<u64>) {
        for (frame, words) in row.changes(frames.clone()) {
            self.rows.starts.push(frame, Some(self.rows.words.len()));
            self.rows.words.extend_from_slice(words);
        }
        if frames.end <= *self.span.end() && !frames.is_empty() {
            self.rows.starts.push(frames.end, None);
        }
    }

    pub fn span(&self) -> RangeInclusive<u64> {
        self.span.clone()
    }

    /// The first frame, and the later ones in which the value may have changed, come or gone.
    pub fn changes(&self) -> Vec<u64> {
        let mut frames: Vec<_> = self.rows.starts.iter().map(|(frame, _)| frame).collect();
        frames.dedup();
        frames
    }

    pub(super) fn into_rows(self) -> Rows {
        self.rows
    }

    fn read<R>(&self, frame: u64, read: impl FnOnce(&[u32], &mut Reader<'_>) -> R) -> Option<R> {
        let mut cache = Cache::default();
        let mut reader = self.values.reader(&self.row, &mut cache);
        debug_assert!(self.span.contains(&frame));
        Some(read(self.rows.at(frame, self.values.ty().width)??, &mut reader))
    }

    /// The value at `frame`. `T` is the type of the values.
    pub fn get<T: 'static>(&self, frame: u64) -> Option<T> {
        let (mut value, ty) = (None::<T>, self.values.ty());
        debug_assert!(ty.id == core::any::TypeId::of::<T>());
        self.read(frame, |words, reader| ty.converter.build_into(words, reader, &mut value));
        value
    }

    /// Whether the first of `values` differs from the value at `frame`.
    pub fn differs(&self, frame: u64, values: &dyn Slice) -> bool {
        self.read(frame, |words, reader| values.differing(0, words, reader)) != Some(0)
    }

    /// Stores the value at `frame` somewhere else, and tells whether there is one.
    pub fn copy(
        &self,
        frame: u64,
        handles: Option<&Handles<'_>>,
        to: (&mut [u32], &mut Writer<'_>),
    ) -> bool {
        let converter = &self.values.ty().converter;
        self.read(frame, |words, reader| converter.convert((words, reader), handles, to)).is_some()
    }
}
