//! Taking the matrix of a track to another frame, or between two, and reading it there.

use alloc::vec::Vec;

use super::Track;
use crate::buffer::lengthen;
use crate::index::{Place, Row};
use crate::track::deltas::with_width;
use crate::track::matrix::Matrix;
use crate::track::mover::{Mover, Touched};

impl Track {
    #[inline]
    pub fn seek(&mut self, frame: u64) {
        self.seek_watching(frame, None);
    }

    #[inline]
    pub fn seek_watching(&mut self, frame: u64, touched: Option<Touched<'_>>) {
        self.seek_by(None, frame, touched);
    }

    /// Gets both `frame` and the next ready for [`Self::words_from`], in as few steps as it can.
    pub fn straddle(&mut self, frame: u64, touched: Option<Touched<'_>>) {
        self.straddle_by(None, frame, touched);
    }

    /// A copy of the matrix of `source`, to [follow](Self::follow) that.
    pub fn beside(source: &mut Self) -> Self {
        let new = if source.neighbour.is_some() { Self::blending } else { Self::new };
        // A ring goes through every frame on its way, and would look up each row in each.
        let copy = if source.retention.is_ring() { Matrix::in_row_order } else { Matrix::clone };
        let (matrix, whereabouts) = (copy(&source.matrix), source.log.whereabouts());
        Self { matrix, at: source.at, newest: source.newest, whereabouts, ..new(source.width) }
    }

    /// Seeks or straddles by the log of the track that this is a [copy](Self::beside) of. That has not
    /// discarded or replaced the frame that this is at.
    pub fn follow(
        &mut self,
        source: &mut Self,
        (frame, straddles): (u64, bool),
        touched: Option<Touched<'_>>,
    ) {
        self.newest = source.newest;
        lengthen(self.matrix.words_mut(), source.matrix.words().len(), 0);
        match straddles {
            true => self.straddle_by(Some(source), frame, touched),
            false => self.seek_by(Some(source), frame, touched),
        }
    }

    #[inline]
    fn seek_by(&mut self, source: Option<&mut Self>, frame: u64, touched: Option<Touched<'_>>) {
        if frame != self.at {
            self.neighbour.iter_mut().for_each(|neighbour| neighbour.forget());
            self.move_to(source, frame, touched);
        }
    }

    fn straddle_by(
        &mut self,
        mut source: Option<&mut Self>,
        frame: u64,
        mut touched: Option<Touched<'_>>,
    ) {
        let (near, far) = if self.at <= frame { (frame, frame + 1) } else { (frame + 1, frame) };
        if self.at != near || self.neighbour.as_ref().and_then(|it| it.frame()) != Some(far) {
            self.seek_by(source.as_deref_mut(), near, touched.as_mut().map(|it| it as Touched<'_>));
            self.neighbour.iter_mut().for_each(|neighbour| neighbour.start(&self.matrix, near));
            self.move_to(source, far, touched);
        }
    }

    fn move_to(&mut self, source: Option<&mut Self>, frame: u64, touched: Option<Touched<'_>>) {
        debug_assert!(Some(frame) <= self.newest);
        let neighbour = self.neighbour.as_deref_mut().filter(|it| it.frame().is_some());
        let mut mover = Mover {
            matrix: &mut self.matrix,
            neighbour,
            touched,
            #[cfg(feature = "file")]
            watch: self.watch.as_mut(),
        };
        match source {
            Some(Self { log, matrix, .. }) => {
                log.seek_copy(
                    matrix,
                    (&mut mover, self.whereabouts.as_deref_mut()),
                    (self.at, frame),
                );
            }
            None => self.log.seek(&mut mover, self.at, frame),
        }
        self.at = frame;
    }

    /// The `len` rows from `place` on, in a frame that the last seek or straddle got ready. Only
    /// those in `mask` need be right.
    #[inline]
    pub fn words_from(&mut self, frame: u64, (place, len): (Place, usize), mask: u64) -> &[u32] {
        match &mut self.neighbour {
            Some(it) if frame != self.at && it.changed(place, len) & mask != 0 => {
                debug_assert_eq!(it.frame(), Some(frame));
                it.rows(&self.matrix, place, len)
            }
            _ => self.matrix.rows(place, len),
        }
    }

    /// Likewise, a copy of any rows.
    pub fn copy_rows(&mut self, frame: u64, rows: &[Row]) -> Vec<u32> {
        let (width, mut words) = (self.width, alloc::vec![0; rows.len() * self.width]);
        with_width!(width, {
            for (copy, &row) in words.chunks_exact_mut(width.max(1)).zip(rows) {
                copy.copy_from_slice(self.words_from(frame, (self.matrix.place_of(row), 1), 1));
            }
        });
        words
    }

    /// The `len` rows from `place` on, in both frames of the last straddle.
    pub fn both_frames(&mut self, (place, len): (Place, usize)) -> [&[u32]; 2] {
        let own = self.matrix.rows(place, len);
        let Some(neighbour) = &mut self.neighbour else { return [own, own] };
        let is_earlier = neighbour.frame() < Some(self.at);
        let other = neighbour.rows(&self.matrix, place, len);
        if is_earlier { [other, own] } else { [own, other] }
    }

    /// The mask of those of the `len` rows from `place` on that may differ between the two frames of
    /// the last straddle.
    pub fn moving(&self, place: Place, len: usize) -> u64 {
        self.neighbour.as_ref().map_or(0, |neighbour| neighbour.changed(place, len))
    }

    pub fn moving_places(&self) -> impl Iterator<Item = Place> {
        self.neighbour.iter().flat_map(|neighbour| neighbour.changed_places())
    }
}
