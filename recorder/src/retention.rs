//! How much history is kept, and how much room is made for it.

use core::ops::RangeInclusive;

use crate::buffer::can_allocate;
use crate::error::Error;
use crate::memory::Footprint;

/// How much history a controller keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retention {
    /// The most frames to keep.
    pub window: Option<u64>,
    /// The most bytes to hold.
    pub budget: Option<usize>,
}

impl Retention {
    /// Whether the history is a ring, which is neither packed nor ever frees memory.
    #[must_use]
    pub const fn is_ring(self) -> bool {
        self.window.is_some() && self.budget.is_none()
    }

    /// Whether a history that is over its budget is to free its `spare` bytes, and not give up a frame for them.
    /// It may well need them again at once, so a few are only worth it if it has no frame to give.
    pub(crate) fn frees(self, spare: impl FnOnce() -> usize, frames: &RangeInclusive<u64>) -> bool {
        (self.budget.is_some() && frames.start() == frames.end()) || self.misses(spare)
    }

    /// Whether there is a budget, and `spare` bytes are more than a few of it.
    pub(crate) fn misses(self, spare: impl FnOnce() -> usize) -> bool {
        self.budget.is_some_and(|budget| spare() > budget / 16)
    }
}

/// A whole history, which a retention applies to.
pub(crate) trait Evictable {
    fn footprint(&self) -> Footprint;

    fn discard_before(&mut self, frame: u64);

    /// Drops a branch that is to go before any frame does, and tells whether there was one. The current
    /// branch ends at `last`.
    fn give_up_branch(&mut self, last: u64) -> bool;

    /// Checks that a budget can hold its newest frame.
    fn fits(&self, budget: usize) -> Result<(), Error> {
        let needed = self.footprint().fixed;
        if needed > budget || budget == 0 {
            return Err(Error::BudgetTooSmall { budget, needed: needed.max(1) });
        }
        Ok(())
    }

    /// Discards what the window and the budget cannot hold of `first..=last`, and returns the
    /// first frame that is left.
    fn evict(&mut self, retention: Retention, mut first: u64, last: u64) -> u64 {
        if let Some(window) = retention.window.filter(|window| last - first >= window - 1) {
            first = last - (window - 1);
            self.discard_before(first);
        }
        let Some(budget) = retention.budget else { return first };
        // The first round discards no frame, but lets the recorders free what they held in
        // reserve. Later rounds speed up, so that a large excess does not go frame by frame.
        let mut round = 0_u64;
        loop {
            // The spare room that is left after that is not freed by discarding. It is made up
            // for by older frames, as long as that leaves the history half of its room.
            let all @ Footprint { fixed, history, spare } = self.footprint();
            let spare =
                if round == 0 { spare } else { spare.min(budget.saturating_sub(fixed) / 2) };
            if fixed + history + spare <= budget || (round > 0 && first == last) {
                if all.total() > budget {
                    // The frames that have gone may have left room that can be freed.
                    self.discard_before(first);
                }
                return first;
            }
            if round == 0 || !self.give_up_branch(last) {
                first = first.saturating_add(round.div_ceil(8)).min(last);
                round += 1;
            }
            self.discard_before(first);
        }
    }
}

/// The heaviest load that a game expects, for
/// [`PlaybackController::reserve`](crate::PlaybackController::reserve).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// The most entities that exist at some time within one window, despawned ones included.
    pub entities: usize,
    /// The most entities that change per frame, as an average over one window.
    pub changing: usize,
}

impl Load {
    /// `entities` entities that all change in every frame.
    #[must_use]
    pub const fn new(entities: usize) -> Self {
        Self { entities, changing: entities }
    }

    /// Says that only `changing` of the entities change in a frame, which needs less memory.
    #[must_use]
    pub const fn with_changing(self, changing: usize) -> Self {
        Self { changing, ..self }
    }

    /// The length of `window`, if the process could have the `bytes` that it needs for this load.
    pub(crate) fn reservable_frames(
        self,
        window: Option<u64>,
        bytes: impl FnOnce(usize) -> usize,
    ) -> Result<usize, Error> {
        /// Beyond this many changes, sizes in bytes could overflow.
        const MOST_CHANGES: usize = 1 << (usize::BITS / 4 + 15);
        let frames = usize::try_from(window.ok_or(Error::NoWindow)?).unwrap_or(usize::MAX);
        let changes = frames.saturating_mul(self.changing.max(1)).max(self.entities);
        let fits = changes < MOST_CHANGES && can_allocate(bytes(frames));
        if fits { Ok(frames) } else { Err(Error::ReservationTooLarge) }
    }
}
