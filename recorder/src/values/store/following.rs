//! A second copy of the rows, which moves by the log of the first.

use super::Values;
use crate::track::Track;

impl Values {
    /// A copy of the rows that `source` has now, without their heap.
    pub fn beside(source: &mut Self) -> Self {
        let mut copy =
            Self { track: Track::beside(&mut source.track), ..Self::new(source.ty.clone()) };
        copy.fit_for_playback();
        copy
    }

    /// Like [`Self::seek`], for a copy.
    pub fn follow(&mut self, source: &mut Self, frame: u64, fraction: f32) {
        self.track.follow(&mut source.track, (frame, fraction > 0.0 && self.ty.blends), None);
        self.fit_for_playback();
    }

    /// Exchanges all that rows refer to.
    pub const fn exchange_heaps(&mut self, other: &mut Self) {
        core::mem::swap(&mut self.heap, &mut other.heap);
        core::mem::swap(&mut self.skipped, &mut other.skipped);
    }

    /// Takes the lists back to the frame of the rows, after something has left them at another.
    pub fn reach_lists(&mut self) {
        let Self { ty, track, heap, .. } = self;
        if heap.has_edits() {
            let rows = track.matrix().words().chunks(ty.width);
            rows.for_each(|row| heap.reach_all(&ty.shapes, ty.root, (row, 0)));
        }
    }
}
