//! Reading the past without moving the history.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::store::Values;
use crate::index::Row;
use crate::schema::{Cache, Reader, Slice, Writer};
use crate::track::{RowHistory, Track};

/// One row over a span of frames.
pub(crate) struct Cursor<'a> {
    values: &'a Values,
    row: [Row; 1],
    span: RangeInclusive<u64>,
    words: RowHistory,
    /// Zero in the frames in which the row holds no value.
    presence: Option<RowHistory>,
}

impl<'a> Cursor<'a> {
    /// `presence` has the same rows as `values`, unless each always holds a value.
    pub fn new(
        values: &'a Values,
        presence: Option<&Track>,
        row: Row,
        span: RangeInclusive<u64>,
    ) -> Self {
        let read = |track: &Track| track.read(row, *span.start(), *span.end());
        Self { values, row: [row], words: read(values.track()), presence: presence.map(read), span }
    }

    pub fn span(&self) -> RangeInclusive<u64> {
        self.span.clone()
    }

    /// The first frame, and the later ones in which the value may have changed, come or gone.
    pub fn changes(&self) -> Vec<u64> {
        let histories = self.presence.iter().chain([&self.words]);
        let mut frames: Vec<_> = histories.flat_map(RowHistory::changes).collect();
        frames.sort();
        frames.dedup();
        frames
    }

    pub fn has_value(&self, frame: u64) -> bool {
        debug_assert!(self.span.contains(&frame));
        self.presence.as_ref().is_none_or(|presence| presence.at(frame) != [0])
    }

    fn read<R>(&self, frame: u64, read: impl FnOnce(&[u32], &mut Reader<'_>) -> R) -> Option<R> {
        let mut cache = Cache::default();
        let mut reader = self.values.reader(&self.row, &mut cache);
        self.has_value(frame).then(|| read(self.words.at(frame), &mut reader))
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
    pub fn copy(&self, frame: u64, to: (&mut [u32], &mut Writer<'_>)) -> bool {
        let converter = &self.values.ty().converter;
        self.read(frame, |words, reader| converter.convert((words, reader), None, to)).is_some()
    }
}
