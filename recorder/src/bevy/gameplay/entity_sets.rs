//! The sets of entities of one frame, in a form that is quick to write and much like the last frame's.
//!
//! A few entities are listed. But most of a table may move in every tick, after some system has read
//! it. Those are bits over the table's *roster*: a copy of its entities, which all of its types share.

use alloc::vec::Vec;

use bevy_ecs::prelude::*;
use hashbrown::HashMap;

use super::entity_list;
use crate::Recordable;
use crate::bevy::ages::{CHUNK, rows};

#[derive(Recordable, Clone, Copy, PartialEq)]
pub enum Set {
    /// The next bytes of the lists.
    Listed { bytes: u32 },
    /// The next words of the masks, as many as this roster needs.
    Masked { roster: u32 },
}

#[derive(Recordable, Default)]
pub struct EntitySets {
    lists: Vec<u8>,
    masks: Vec<u32>,
    /// The bits of the entities. They are not handles to the recorder, which would look at each. A roster that no
    /// mask needs stays as it was, as to store it again would cost more than its changes.
    rosters: Vec<Vec<u64>>,
}

/// Whose entities a roster has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// By its index.
    Table(u32),
    /// All holders of a type, by the index of its scan.
    Holders(u32),
}

/// Fills the [`EntitySets`] of one frame after another.
#[derive(Default)]
pub struct SetWriter {
    rosters: HashMap<Source, u32>,
    /// By roster, whether it is that of this frame.
    is_current: Vec<bool>,
}

impl SetWriter {
    pub fn begin(&mut self, sets: &mut EntitySets) {
        self.is_current.fill(false);
        sets.lists.clear();
        sets.masks.clear();
        sets.rosters.resize_with(self.is_current.len(), Vec::new);
    }

    /// Whether a mask is the quicker way to write `members` of `entities`.
    pub const fn is_dense(members: usize, entities: usize) -> bool {
        members >= 2 * CHUNK && members >= entities / 8
    }

    pub fn list(sets: &mut EntitySets, entities: &[Entity]) -> Set {
        let start = sets.lists.len();
        entity_list::write(&mut sets.lists, entities);
        Set::Listed { bytes: (sets.lists.len() - start) as u32 }
    }

    /// `words` are those of the mask that are not zero, each after its index. A source has the same
    /// `entities` throughout a frame.
    pub fn mask(
        &mut self,
        sets: &mut EntitySets,
        (source, entities): (Source, &[Entity]),
        words: impl Iterator<Item = (usize, u32)>,
    ) -> Set {
        let roster = *self.rosters.entry(source).or_insert_with(|| {
            self.is_current.push(false);
            sets.rosters.push(Vec::new());
            self.is_current.len() as u32 - 1
        });
        let copy = &mut sets.rosters[roster as usize];
        let bits = entities.iter().map(|entity| entity.to_bits());
        if !core::mem::replace(&mut self.is_current[roster as usize], true) {
            copy.clear();
            copy.extend(bits.clone());
        }
        debug_assert!(copy.iter().copied().eq(bits));
        let start = sets.masks.len();
        sets.masks.resize(start + entities.len().div_ceil(CHUNK), 0);
        words.for_each(|(index, word)| sets.masks[start + index] = word);
        Set::Masked { roster }
    }

    pub fn bytes(&self) -> usize {
        self.rosters.allocation_size() + self.is_current.capacity()
    }
}

impl EntitySets {
    pub fn reader(&self) -> SetReader<'_> {
        SetReader { lists: &self.lists, masks: &self.masks, rosters: &self.rosters }
    }

    pub fn bytes(&self) -> usize {
        let rosters = self.rosters.iter().map(Vec::capacity).sum::<usize>();
        self.lists.capacity()
            + self.masks.capacity() * size_of::<u32>()
            + rosters * size_of::<u64>()
    }
}

pub struct SetReader<'a> {
    lists: &'a [u8],
    masks: &'a [u32],
    rosters: &'a [Vec<u64>],
}

impl SetReader<'_> {
    /// Adds the members of `set`, which is the next, to `entities`. Without those, it passes over it.
    pub fn read(&mut self, set: Set, entities: Option<&mut Vec<Entity>>) {
        match set {
            Set::Listed { bytes } => {
                let list = self.lists.split_off(..bytes as usize).unwrap_or_default();
                entities.into_iter().for_each(|it| it.extend(entity_list::read(list)));
            }
            Set::Masked { roster } => {
                let Some(roster) = self.rosters.get(roster as usize) else { return };
                let mask = self.masks.split_off(..roster.len().div_ceil(CHUNK)).unwrap_or_default();
                let Some(entities) = entities else { return };
                for (chunk, &word) in mask.iter().enumerate() {
                    let members = rows(chunk, word).filter_map(|row| roster.get(row).copied());
                    entities.extend(members.filter_map(Entity::try_from_bits));
                }
            }
        }
    }
}
