//! Changing an entity that may not be there.

use bevy_ecs::prelude::*;

/// Hooks and observers can despawn an entity at any change, so each change looks it up afresh.
pub(super) fn edit(world: &mut World, entity: Entity, change: impl FnOnce(&mut EntityWorldMut)) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        change(&mut entity);
    }
}
