//! What a recorder has set aside for a branch.

use alloc::boxed::Box;
use core::ops::RangeInclusive;

use crate::frame_log::FrameLog;
use crate::values::Values;

pub(super) enum Future {
    /// The parts keep their own. A timeline can have a frame that its controller does not know of, so
    /// this has the last.
    Rest(u64),
    /// The recorder began after the fork.
    Whole(Box<Whole>),
}

pub(super) struct Whole {
    pub values: Values,
    pub teleports: FrameLog<()>,
    pub range: RangeInclusive<u64>,
}

impl Whole {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + (self.values.footprint(0, 1) + self.teleports.footprint()).total()
    }
}
