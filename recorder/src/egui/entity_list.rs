//! Some entities of a line, kept up to date at the cost of what has changed.

use alloc::vec::Vec;

use super::shown::{Marks, Shown};
use crate::branch::Branch;
use crate::inspect::Entity;

/// Entries that are near were born at about one time, so most groups of this many can be passed over as one.
pub(super) const GROUP: usize = 64;

/// The first frame and the last that may have something. The last is `u64::MAX` until it is known.
type Frames = [u64; 2];

const ANY: Frames = [0, u64::MAX];
const NONE: Frames = [u64::MAX, 0];

const fn has([first, last]: Frames, frame: u64) -> bool {
    first <= frame && frame <= last
}

#[derive(Default)]
pub(super) struct EntityList<T> {
    /// In the order of their ids.
    pub entries: Vec<Entry<T>>,
    /// The frames of the first groups of entries.
    groups: Vec<Frames>,
    marks: Marks,
    /// The first frame when it last left out the dead.
    first: u64,
    /// How many of the recording's revisions it has followed.
    revisions: usize,
    branch: Branch,
}

pub(super) struct Entry<T> {
    pub entity: Entity,
    frames: Frames,
    pub own: T,
}

impl<T> Entry<T> {
    /// Whether it may be in a frame.
    pub const fn is_near(&self, frame: u64) -> bool {
        has(self.frames, frame)
    }

    /// Called for one that has turned out not to be in a frame. Tells whether the line has it at all.
    pub fn learn_lifetime(&mut self, shown: &Shown<'_>) -> bool {
        let frames = |(first, last)| [first, if last == shown.last { u64::MAX } else { last }];
        self.frames = shown.line.lifetime(self.entity).map_or(NONE, |it| frames(it.into_inner()));
        self.frames != NONE
    }
}

impl<T: Default> EntityList<T> {
    pub fn get(&self, entity: Entity) -> Option<&T> {
        Some(&self.entries[self.position(entity).ok()?].own)
    }

    /// Where the entry of an entity is, or else where it would go.
    pub fn position(&self, entity: Entity) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&entity, |it| it.entity)
    }

    /// Those that may be in a frame.
    pub fn near(&mut self, frame: u64) -> impl Iterator<Item = &mut Entry<T>> {
        self.groups_near(frame)
            .flat_map(move |group| group.iter_mut().filter(move |it| it.is_near(frame)))
    }

    /// The same, among others, in groups that fit in the nearest cache.
    pub fn groups_near(&mut self, frame: u64) -> impl Iterator<Item = &mut [Entry<T>]> {
        self.groups.resize(self.entries.len().div_ceil(GROUP), ANY);
        let groups = self
            .entries
            .chunks_mut(GROUP)
            .zip(&mut self.groups)
            .filter(move |(_, frames)| has(**frames, frame));
        groups.map(|(entries, frames)| {
            *frames = entries
                .iter()
                .fold(NONE, |all, it| [all[0].min(it.frames[0]), all[1].max(it.frames[1])]);
            entries
        })
    }

    /// Makes it the entities of the line that are `wanted`, which may go by their names and types. Tells whether it may have changed.
    pub fn follow(&mut self, shown: &Shown<'_>, wanted: impl Fn(Entity) -> bool) -> bool {
        let has_many_discarded = shown.first.abs_diff(self.first) > (shown.last - shown.first) / 8;
        if self.marks.is_current(shown) && !has_many_discarded {
            return false;
        }
        let entry = |entity| {
            let mut entry = Entry { entity, frames: ANY, own: T::default() };
            (wanted(entity) && entry.learn_lifetime(shown)).then_some(entry)
        };
        // On another branch, any of those that have ever come back may have another lifetime.
        if core::mem::replace(&mut self.branch, shown.clock.branch) != shown.clock.branch {
            self.revisions = 0;
        }
        let revised = shown.frame.revised(&mut self.revisions);
        let common = self.marks.follow(shown).filter(|_| revised.is_some());
        let mut new = shown.frame.entities_after(common.map(|it| it.1)).peekable();
        let first_new = new.peek().copied();
        let is_old = |entity| common.is_some() && first_new.is_none_or(|new| entity < new);
        self.entries.truncate(self.entries.partition_point(|it| is_old(it.entity)));
        self.groups.truncate(self.entries.len() / GROUP);
        if let Some((frame, _, false)) = common {
            self.entries.retain(|it| it.frames[0] <= frame);
            self.entries
                .iter_mut()
                .filter(|it| it.frames[1] >= frame)
                .for_each(|it| it.frames[1] = u64::MAX);
            self.groups.clear();
        }
        if has_many_discarded {
            self.first = shown.first;
            self.entries.retain_mut(|it| it.learn_lifetime(shown));
            self.groups.clear();
        }
        for &entity in revised.unwrap_or_default().iter().filter(|&&it| is_old(it)) {
            match (self.position(entity), entry(entity)) {
                (Ok(position), Some(entry)) => {
                    self.entries[position] = entry;
                    self.groups
                        .get_mut(position / GROUP)
                        .into_iter()
                        .for_each(|frames| *frames = ANY);
                }
                (Err(_), None) => {}
                (Ok(position) | Err(position), entry) => {
                    self.entries.splice(position..position + usize::from(entry.is_none()), entry);
                    self.groups.truncate(position / GROUP);
                }
            }
        }
        self.entries.extend(new.filter_map(entry));
        true
    }
}
