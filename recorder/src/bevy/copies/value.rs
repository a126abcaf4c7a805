//! The copy of one component.

use alloc::boxed::Box;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

/// Inserts it, with the entities in it mapped to their new ids.
pub type Value = Box<dyn FnOnce(&mut EntityWorldMut, &mut EntityHashMap<Entity>) + Send + Sync>;

pub fn value_of<T: Component>(mut component: T) -> Value {
    Box::new(|entity, new_ids| {
        T::map_entities(&mut component, new_ids);
        entity.insert(component);
    })
}
