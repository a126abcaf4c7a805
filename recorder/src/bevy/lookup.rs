//! Finding a table or an entity that may not be there.

use bevy_ecs::prelude::*;
use bevy_ecs::storage::{Table, TableId};

pub(super) fn table(world: &World, index: usize) -> Option<&Table> {
    world.storages().tables.get(TableId::from_usize(index))
}

/// Hooks and observers can despawn an entity at any change, so each change looks it up afresh.
pub(super) fn edit(world: &mut World, entity: Entity, change: impl FnOnce(&mut EntityWorldMut)) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        change(&mut entity);
    }
}
