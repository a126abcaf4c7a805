//! The history of the world's handle allocator.

use alloc::vec::Vec;

use super::Adapter;
use crate::buffer::Buffer;
use crate::track::Track;
use crate::{Footprint, Retention};

/// Untracked entities that die more often than once in this many frames count as churn.
const QUIET_FRAMES: u64 = 64;

/// Row 0 is the length of the state plus one, or 0 if it was not saved. The state follows.
pub(super) struct AllocatorHistory {
    pub track: Track,
    state: Vec<u64>,
    last_untracked_death: Option<u64>,
    churns_until: u64,
}

impl AllocatorHistory {
    pub fn new() -> Self {
        Self {
            track: Track::new(2),
            state: Vec::new(),
            last_untracked_death: None,
            churns_until: 0,
        }
    }

    pub fn configure(&mut self, retention: Retention) {
        self.track.configure(retention);
    }

    pub fn record<A: Adapter>(
        &mut self,
        adapter: &mut A,
        world: &A::World,
        frame: u64,
        untracked_deaths: usize,
    ) {
        // Untracked entities do not rewind, so amid their churn no saved state would make handles
        // repeat. It would only let them fill the history.
        if untracked_deaths > 0 {
            let previous = self.last_untracked_death.replace(frame);
            if previous.is_some_and(|previous| frame.abs_diff(previous) < QUIET_FRAMES) {
                self.churns_until = frame.saturating_add(QUIET_FRAMES);
            }
        }
        self.state.clear();
        let is_saved = frame >= self.churns_until;
        if is_saved {
            adapter.save_allocator(world, &mut self.state);
        }
        self.track.begin();
        self.track.grow(self.state.len() + 1);
        self.track.set(0, [self.state.len() as u32 + u32::from(is_saved), 0]);
        for (row, &word) in (1..).zip(&self.state) {
            self.track.set(row, [word as u32, (word >> 32) as u32]);
        }
        self.track.commit(frame);
    }

    pub fn restore<A: Adapter>(&mut self, adapter: &mut A, world: &mut A::World, frame: u64) {
        self.track.seek(frame);
        self.churns_until = self.churns_until.min(frame.saturating_add(QUIET_FRAMES));
        let Some(len) = self.track.row(0)[0].checked_sub(1) else { return };
        let rows = self.track.matrix().words().as_chunks().0.iter().skip(1).take(len as usize);
        self.state.clear();
        self.state.extend(rows.map(|&[low, high]| u64::from(low) | u64::from(high) << 32));
        adapter.restore_allocator(world, &self.state);
    }

    pub fn hold(&mut self, entities: usize) {
        self.state.hold(entities + 2);
        self.track.hold_rows(entities + 3);
    }

    pub fn clear(&mut self) {
        self.track.clear();
        (self.last_untracked_death, self.churns_until) = (None, 0);
    }

    pub fn footprint(&self) -> Footprint {
        self.track.footprint() + Footprint::fixed(self.state.bytes())
    }
}
