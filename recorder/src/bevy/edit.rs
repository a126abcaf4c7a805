//! Changing or measuring an entity that may not be there.

use bevy_ecs::prelude::*;

/// Hooks and observers can despawn an entity at any change, so each change looks it up afresh.
pub(super) fn edit(world: &mut World, entity: Entity, change: impl FnOnce(&mut EntityWorldMut)) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        change(&mut entity);
    }
}

/// What the components of an entity take in their tables.
pub(super) fn component_bytes(world: &World, entity: Entity) -> usize {
    let Ok(entity) = world.get_entity(entity) else { return 0 };
    let infos =
        entity.archetype().iter_components().filter_map(|id| world.components().get_info(id));
    // Each component also has two change ticks.
    infos.map(|info| info.layout().size() + 2 * size_of::<u32>()).sum()
}
