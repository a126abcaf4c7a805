//! The changes that each watcher has not seen at the end of a frame.
//!
//! Only the order of ticks matters, so a frame has *ranks* in their place. A watcher sees a change
//! whose rank is above its own. Each rank is the lowest that keeps the order between a type's
//! changes and its readers, so it does not depend on which of two parallel systems ran first.
//!
//! ```text
//!  in one tick:   poison (reads Poisoned)   bite (inserts it)   heal (reads it)
//!  rank:          0                         1                   1
//! ```

use alloc::vec::Vec;

use super::entity_sets::{EntitySets, Set};
use crate::Recordable;

#[derive(Recordable, Default)]
pub struct Unseen {
    /// Of a pause, when there is nothing to write back but the watchers' own ticks.
    pub is_tail: bool,
    pub watchers: Vec<Position>,
    pub groups: Vec<Group>,
    /// Those of the groups, in their order.
    pub sets: EntitySets,
}

#[derive(Recordable, Clone, Copy, PartialEq)]
pub enum Position {
    Rank(u32),
    /// The tick of one that has not run for a while. What it has missed would be long to list.
    Idle(u32),
}

/// Changes to one type that some watcher has not seen.
#[derive(Recordable, Clone, Copy, PartialEq)]
pub struct Group {
    /// An index into [`Scans`](super::Scans).
    pub scan: u32,
    pub is_added: bool,
    pub rank: u32,
    pub set: Set,
}
