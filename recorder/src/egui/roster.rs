//! Some entities of a line, kept up to date at the cost of what has changed.

use alloc::vec::Vec;

use super::shown::{Marks, Shown};
use crate::inspect::Entity;

pub(super) struct Roster<T> {
    /// In the order of their ids.
    pub entries: Vec<Entry<T>>,
    marks: Marks,
    /// The first frame when it last left out the dead.
    first: u64,
    labels_version: u64,
    returns: u64,
}

pub(super) struct Entry<T> {
    pub entity: Entity,
    /// It is in no frame outside these. The last is `u64::MAX` until it is known.
    frames: [u64; 2],
    pub own: T,
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            marks: Marks::default(),
            first: 0,
            labels_version: 0,
            returns: 0,
        }
    }
}

impl<T> Entry<T> {
    pub const fn may_be_in(&self, frame: u64) -> bool {
        self.frames[0] <= frame && frame <= self.frames[1]
    }

    /// Called for one that has turned out not to be in a frame. Tells whether the line has it at all.
    pub fn learn_lifetime(&mut self, shown: &Shown<'_>) -> bool {
        let Some((first, last)) = shown.line.lifetime(self.entity).map(|it| it.into_inner()) else {
            self.frames = [0, 0];
            return false;
        };
        self.frames = [first, if last == shown.last { u64::MAX } else { last }];
        true
    }
}

impl<T: Default> Roster<T> {
    const fn has_many_discarded(&self, shown: &Shown<'_>) -> bool {
        shown.first.abs_diff(self.first) > (shown.last - shown.first) / 8
    }

    /// Makes it the entities of the line that are `wanted`. That may go by their names and types, if it `reads_labels`.
    /// Tells whether it may have changed.
    pub fn follow(
        &mut self,
        shown: &Shown<'_>,
        reads_labels: bool,
        wanted: impl Fn(Entity) -> bool,
    ) -> bool {
        let version = shown.frame.labels_version();
        let is_relabelled = core::mem::replace(&mut self.labels_version, version) != version;
        let returns = shown.frame.returns();
        if core::mem::replace(&mut self.returns, returns) != returns {
            self.entries.iter_mut().for_each(|it| it.frames[1] = u64::MAX);
        }
        if is_relabelled && reads_labels {
            self.marks = Marks::default();
        } else if self.marks.is_current(shown) && !self.has_many_discarded(shown) {
            return false;
        }
        let common = self.marks.follow(shown);
        let mut new = shown.frame.entities_after(common.map(|it| it.1)).peekable();
        let first_new = new.peek().copied().filter(|_| common.is_some());
        let kept = self
            .entries
            .partition_point(|it| common.is_some() && first_new.is_none_or(|new| it.entity < new));
        self.entries.truncate(kept);
        if let Some((frame, _, false)) = common {
            self.entries.retain(|it| it.frames[0] <= frame);
            self.entries.iter_mut().for_each(|it| it.frames[1] = u64::MAX);
        }
        if self.has_many_discarded(shown) {
            self.first = shown.first;
            self.entries.retain_mut(|it| it.learn_lifetime(shown));
        }
        let entry = |entity| {
            let mut entry = Entry { entity, frames: [0, u64::MAX], own: T::default() };
            entry.learn_lifetime(shown).then_some(entry)
        };
        self.entries.extend(new.filter(|&it| wanted(it)).filter_map(entry));
        true
    }
}
