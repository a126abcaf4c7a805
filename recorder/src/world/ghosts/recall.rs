//! A clip that plays on its own actors, at any speed, and also decides whether they exist.

use alloc::sync::Arc;
use alloc::vec::Vec;

use recorder_derive::Recordable;

use crate::index::EntityId;
use crate::world::history::{History, State};

/// Where it is follows from the frame number alone. A change of speed starts another.
#[derive(Clone, Recordable)]
pub(super) struct Recall {
    /// Where it is before its first frame, in frames from the start of its clip.
    pub from: f64,
    pub speed: f64,
    /// By actor.
    pub pasts: Arc<Vec<Past>>,
}

/// What a clip does not have of an actor.
#[derive(Recordable, Clone, Default, PartialEq)]
pub(super) struct Past {
    /// From each of these frames on, what it means that the clip has no component of the actor.
    gaps: Vec<(u64, Gap)>,
    /// The frames that it jumped to.
    jumps: Vec<u64>,
}

#[derive(Recordable, Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    Absent,
    Immune,
    Untracked,
}

impl Recall {
    /// One that starts at either end of its clip, as its `speed` calls for. `len` is as for [`Self::position`].
    pub fn new(speed: f64, len: u64, pasts: Arc<Vec<Past>>) -> Self {
        // A forward one is to show its first frame after one step.
        Self { from: if speed > 0.0 { -speed } else { len as f64 }, speed, pasts }
    }

    /// Where it is after `frames` frames, in a clip whose last frame is `len` after its first.
    pub fn position(&self, frames: u64, len: u64) -> f64 {
        (self.from + self.speed * frames as f64).clamp(0.0, len as f64)
    }

    /// One that goes on at `speed` from where this is after `frames` frames.
    pub fn steered(&self, speed: f64, frames: u64, len: u64) -> Self {
        let new = Self::new(speed, len, self.pasts.clone());
        match frames == 0 && self.from < 0.0 {
            true if speed > 0.0 => new,
            // It is still to show its first frame.
            true => Self { from: self.from, ..new },
            false => Self { from: self.position(frames, len), ..new },
        }
    }

    /// Whether `frames` frames have taken it to the end.
    pub fn has_ended(&self, frames: u64, len: u64) -> bool {
        let end = if self.speed < 0.0 { 0.0 } else { len as f64 };
        frames > 0 && self.speed != 0.0 && self.position(frames, len) == end
    }

    /// Its heap memory, with what it shares split evenly.
    pub fn bytes(&self) -> usize {
        let of_past =
            |it: &Past| size_of_val(it) + size_of_val(&*it.gaps) + size_of_val(&*it.jumps);
        self.pasts.iter().map(of_past).sum::<usize>() / Arc::strong_count(&self.pasts)
    }
}

impl Past {
    pub fn of<E: Copy + Eq>(history: &History<E>, id: EntityId, span: (u64, u64)) -> Self {
        let gap = |(frame, state)| match state {
            // Without a component, it has died.
            State::Absent | State::Tracked => (frame, Gap::Absent),
            State::Immune => (frame, Gap::Immune),
            State::Untracked => (frame, Gap::Untracked),
        };
        let gaps = history.lives().states(id, span).into_iter().map(gap).collect();
        Self { gaps, jumps: history.teleports_of(id, span).collect() }
    }

    pub fn gap(&self, frame: u64) -> Gap {
        let started = &self.gaps[..self.gaps.partition_point(|&(from, _)| from <= frame)];
        started.last().map_or(Gap::Absent, |&(_, gap)| gap)
    }

    /// Whether it jumps on the way from the earlier of two frames to the later.
    pub fn jumps_between(&self, a: u64, b: u64) -> bool {
        let count_through = |frame| self.jumps.partition_point(|&jump| jump <= frame);
        count_through(a) != count_through(b)
    }
}
