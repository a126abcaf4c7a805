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
use core::cmp::Reverse;

use super::entity_sets::{EntitySets, Set};
use super::names::Names;
use crate::Recordable;
use crate::schema::{Schema, opaque};

/// Files have it, so the names of its fields, and of the types in them, are part of the format.
#[derive(Recordable, Default)]
pub struct Unseen {
    /// Whether it was recorded in this run. If not, its ticks mean nothing, and it may be any bytes.
    #[record(with = opaque().saved_as(|_| Ok(()), |(), _| Ok(false)))]
    pub is_own: bool,
    /// Of a pause, when there is nothing to write back but the watchers' own ticks.
    pub is_tail: bool,
    /// Those of this run are in the order of [`Watchers`](super::watchers::Watchers).
    pub watchers: Vec<(Names, Position)>,
    /// The names of the [`Scans`](super::Scans) that have been looked at.
    pub scans: Vec<u32>,
    pub groups: Vec<Group>,
    /// Those of the groups, in their order.
    pub sets: EntitySets,
}

#[derive(Recordable, Clone, Copy, PartialEq)]
pub enum Position {
    Rank(u32),
    /// The tick of one that has not run for a while. What it has missed would be long to list.
    Idle(u32),
    NeverRan,
}

/// Changes to one type that some watcher has not seen.
#[derive(Recordable, Clone, Copy, PartialEq)]
pub struct Group {
    /// The name of one of the [`Scans`](super::Scans).
    pub scan: u32,
    pub is_added: bool,
    pub rank: u32,
    pub set: Set,
}

impl Unseen {
    /// Fits a loaded one to the watchers of this run, which have these `names`.
    pub fn adopt(&mut self, names: &[Names]) {
        let (saved, most) = (core::mem::take(&mut self.watchers), self.groups.len() as u32);
        let saved_names: Vec<_> = saved.iter().map(|it| it.0).collect();
        let position = |name: Names| match name.among(&saved_names, names).map(|at| saved[at].1) {
            // It takes a group to raise a rank.
            Some(Position::Rank(rank)) => Position::Rank(rank.min(most)),
            // Of what it has missed, only what is listed can be told from the rest of the load.
            Some(Position::Idle(_)) => Position::Rank(0),
            Some(Position::NeverRan) | None => Position::NeverRan,
        };
        self.watchers.extend(names.iter().map(|&name| (name, position(name))));
        // The reader before a change may be gone.
        let highest =
            self.watchers.iter().filter_map(|it| it.1.rank()).max().map_or(0, |it| it + 1);
        self.groups.iter_mut().for_each(|group| group.rank = group.rank.min(highest));
    }

    /// Parts the watchers of one rank by the `ages` that they have now, as only some of them may have seen a change outside time.
    pub fn part_ranks(&mut self, ages: impl Iterator<Item = u32> + Clone) {
        let keys = self.watchers.iter().zip(ages.clone());
        let mut keys: Vec<_> =
            keys.filter_map(|(it, age)| Some((it.1.rank()?, Reverse(age)))).collect();
        keys.sort_unstable();
        keys.dedup();
        let parted = |rank, age| keys.partition_point(|&it| it < (rank, Reverse(age))) as u32;
        for ((_, position), age) in self.watchers.iter_mut().zip(ages) {
            if let Position::Rank(rank) = position {
                *rank = parted(*rank, age);
            }
        }
        self.groups.iter_mut().for_each(|group| group.rank = parted(group.rank, u32::MAX));
    }
}

impl Position {
    pub const fn rank(self) -> Option<u32> {
        if let Self::Rank(rank) = self { Some(rank) } else { None }
    }
}
