//! Keeping despawned entities. Bevy cannot revive an id, so they stay in the world, disabled.

use alloc::vec::Vec;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::edit::edit;
use super::markers::{Immune, Rewind};
use crate::Footprint;
use crate::world::Key;

/// On a kept entity and on those of its descendants that have no marker of their own.
#[derive(Component)]
pub(super) struct Hidden {
    was_disabled: bool,
}

#[derive(Default)]
pub(super) struct HiddenEntities {
    /// By key.
    kept: Vec<Option<Kept>>,
    /// Forgotten, and waiting for a call that has the world.
    forgotten: Vec<Entity>,
    kept_bytes: usize,
    /// Only kept for its memory.
    family: Vec<Entity>,
}

struct Kept {
    entity: Entity,
    parent: Option<Entity>,
    bytes: usize,
}

/// Whether an entity has a life of its own, and so does not share its parent's.
pub(super) fn is_marked(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok_and(|it| it.contains::<Rewind>() || it.contains::<Immune>())
}

/// Lists `root` and the descendants that `follows` leads to, parents first.
pub(super) fn gather(
    world: &World,
    root: Entity,
    found: &mut Vec<Entity>,
    mut follows: impl FnMut(Entity) -> bool,
) {
    found.clear();
    found.push(root);
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        let children = world.get::<Children>(parent).into_iter().flatten().copied();
        // An entity has one parent, so any cycle that this meets goes through `root`.
        found.extend(children.filter(|&child| child != root && follows(child)));
        next += 1;
    }
}

/// Despawns an entity and its descendants for good, but for those that are marked.
pub(super) fn destroy(world: &mut World, entity: Entity) {
    if world.get::<Children>(entity).is_some() {
        let mut spared = Vec::new();
        gather(world, entity, &mut Vec::new(), |child| {
            let is_spared = is_marked(world, child);
            spared.extend(is_spared.then_some(child));
            !is_spared
        });
        for child in spared {
            edit(world, child, |child| _ = child.remove::<ChildOf>());
        }
    }
    // An error only says that it is gone already.
    world.try_despawn(entity).ok();
}

fn component_bytes(world: &World, entity: Entity) -> usize {
    let Ok(entity) = world.get_entity(entity) else { return 0 };
    let infos =
        entity.archetype().iter_components().filter_map(|id| world.components().get_info(id));
    // Each component also has two change ticks.
    infos.map(|info| info.layout().size() + 2 * size_of::<u32>()).sum()
}

impl HiddenEntities {
    pub fn hide(&mut self, world: &mut World, entity: Entity, key: Key) {
        // Its parent must neither list it, nor take it along when despawned.
        let parent = world.get::<ChildOf>(entity).map(ChildOf::parent);
        if parent.is_some() {
            edit(world, entity, |entity| _ = entity.remove::<ChildOf>());
        }
        gather(world, entity, &mut self.family, |child| !is_marked(world, child));
        let mut bytes = 0;
        for &member in &self.family {
            edit(world, member, |member| {
                let was_disabled = member.contains::<Disabled>();
                member.insert_if_new((Hidden { was_disabled }, Disabled));
            });
            bytes += component_bytes(world, member);
        }
        self.forget(key);
        if self.kept.len() <= key.index() {
            self.kept.resize_with(key.index() + 1, || None);
        }
        self.kept[key.index()] = Some(Kept { entity, parent, bytes });
        self.kept_bytes += bytes;
    }

    /// Brings back what was kept under `key`, unless the game has despawned it meanwhile.
    pub fn unhide(&mut self, world: &mut World, key: Key) -> Option<Entity> {
        let Kept { entity, parent, .. } = self.take(key)?;
        world.get::<Hidden>(entity)?;
        gather(world, entity, &mut self.family, |child| !is_marked(world, child));
        for &member in &self.family {
            edit(world, member, |member| {
                // Propagation has passed over any move made just before it was disabled.
                member.get_mut::<Transform>().iter_mut().for_each(DetectChangesMut::set_changed);
                match member.get::<Hidden>() {
                    Some(Hidden { was_disabled: false }) => member.remove::<(Hidden, Disabled)>(),
                    _ => member.remove::<Hidden>(),
                };
            });
        }
        if let Some(parent) = parent.filter(|&parent| world.get_entity(parent).is_ok()) {
            edit(world, entity, |entity| _ = entity.insert(ChildOf(parent)));
        }
        Some(entity)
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
                destroy(world, entity);
            }
        }
    }

    pub fn reserve(&mut self, entities: usize) {
        self.kept.reserve(entities.saturating_sub(self.kept.len()));
        self.forgotten.reserve(entities.saturating_sub(self.forgotten.len()));
    }

    pub fn footprint(&self) -> Footprint {
        let lists = (self.forgotten.capacity() + self.family.capacity()) * size_of::<Entity>();
        Footprint::fixed(lists + self.kept.capacity() * size_of::<Option<Kept>>())
            + Footprint::history(self.kept_bytes)
    }
}
