//! The entities that are hidden, by the recorder's keys.

use alloc::vec::Vec;
use core::mem::take;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::family::{Family, destroy};
use super::links;
use super::marker::{Hidden, watch};
use super::rules::Rules;
use crate::Footprint;
use crate::bevy::reach::component_bytes;
use crate::bevy::relations::{Cut, Undo};
use crate::bevy_shared::edit;
use crate::world::Key;

#[derive(Default)]
pub struct HiddenEntities {
    /// By key.
    kept: Vec<Option<Kept>>,
    /// Forgotten, and waiting for a call that has the world.
    forgotten: Vec<Entity>,
    kept_bytes: usize,
    /// These two are only kept for their memory.
    family: Family,
    sources: Vec<Entity>,
}

struct Kept {
    entity: Entity,
    bytes: usize,
}

impl HiddenEntities {
    /// Without a key, it is forgotten at once.
    pub fn hide(&mut self, world: &mut World, entity: Entity, key: Option<Key>) {
        self.family.gather_unmarked(world, entity);
        let mut bytes = 0;
        // Descendants first, so that a rule finds the parent as it was.
        for &member in self.family.iter().rev() {
            let undo = Rules::apply(world, member);
            let cuts = links::cut(world, member, &self.family, &mut self.sources);
            Rules::warn_of_unknown_relationships(world, member);
            edit(world, member, |member| {
                let hidden = Hidden { undo, cuts, ..Hidden::new(member.contains::<Disabled>()) };
                bytes += hidden.heap_bytes();
                watch(member.insert_if_new((hidden, Disabled)), true);
            });
            bytes += component_bytes(world, member);
        }
        let Some(key) = key else { return self.forgotten.push(entity) };
        self.forget(key);
        if self.kept.len() <= key.index() {
            self.kept.resize_with(key.index() + 1, || None);
        }
        self.kept[key.index()] = Some(Kept { entity, bytes });
        self.kept_bytes += bytes;
    }

    /// Brings back what was kept under `key`, unless the game has despawned it meanwhile.
    pub fn unhide(&mut self, world: &mut World, key: Key) -> Option<Entity> {
        let Kept { entity, .. } = self.take(key)?;
        world.get::<Hidden>(entity)?;
        show(world, entity, &mut self.family);
        Some(entity)
    }

    /// Despawns an entity that is not to be kept.
    pub fn destroy(&mut self, world: &mut World, entity: Entity) {
        destroy(world, entity, &mut self.family);
    }

    fn take(&mut self, key: Key) -> Option<Kept> {
        let kept = self.kept.get_mut(key.index())?.take()?;
        self.kept_bytes -= kept.bytes;
        Some(kept)
    }

    pub fn forget(&mut self, key: Key) {
        if let Some(kept) = self.take(key) {
            self.forgotten.push(kept.entity);
        }
    }

    pub fn sweep(&mut self, world: &mut World) {
        for entity in self.forgotten.drain(..) {
            // In a world that was cleared, the id may be another entity's by now.
            if world.get::<Hidden>(entity).is_some() {
                destroy(world, entity, &mut self.family);
            }
        }
    }

    pub fn reserve(&mut self, entities: usize) {
        self.kept.reserve(entities.saturating_sub(self.kept.len()));
        self.forgotten.reserve(entities.saturating_sub(self.forgotten.len()));
    }

    pub fn shrink(&mut self) {
        while self.kept.pop_if(|it| it.is_none()).is_some() {}
        self.kept.shrink_to_fit();
        self.forgotten.shrink_to_fit();
        (self.family, self.sources) = Default::default();
    }

    /// The newest frame needs none of it.
    pub fn footprint(&self) -> Footprint {
        let lists = (self.forgotten.capacity() + self.sources.capacity()) * size_of::<Entity>();
        let mut footprint = Footprint::history(self.kept_bytes);
        footprint.spare =
            lists + self.kept.capacity() * size_of::<Option<Kept>>() + self.family.bytes();
        footprint
    }
}

/// Undoes the hiding of `root`, and of those that share its life.
pub(super) fn show(world: &mut World, root: Entity, family: &mut Family) {
    family.gather_unmarked(world, root);
    for &member in family.iter() {
        let (undo, cuts) = enable(world, member).unwrap_or_default();
        cuts.into_iter().for_each(|cut| links::mend(world, cut));
        undo.into_iter().rev().for_each(|undo| edit(world, member, undo));
    }
}

/// Takes the markers off a hidden entity, and returns what is left to undo.
fn enable(world: &mut World, entity: Entity) -> Option<(Vec<Undo>, Vec<Cut>)> {
    let mut entity = world.get_entity_mut(entity).ok()?;
    let mut hidden = entity.get_mut::<Hidden>()?;
    hidden.is_watched = false;
    let (left, is_disabled) =
        ((take(&mut hidden.undo), take(&mut hidden.cuts)), hidden.is_disabled);
    // Propagation has passed over any move made just before it was disabled.
    entity.get_mut::<Transform>().iter_mut().for_each(DetectChangesMut::set_changed);
    match is_disabled {
        true => entity.remove::<Hidden>(),
        false => entity.remove::<(Hidden, Disabled)>(),
    };
    Some(left)
}
