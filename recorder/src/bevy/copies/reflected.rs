//! Copying a component by reflection.

use alloc::boxed::Box;
use core::any::TypeId;

use bevy_ecs::prelude::*;
use bevy_reflect::ReflectFromReflect;

use super::value::Value;

fn type_data(world: &World, ty: TypeId) -> Option<(ReflectComponent, ReflectFromReflect)> {
    let registry = world.get_resource::<AppTypeRegistry>()?.read();
    let registration = registry.get(ty)?;
    registration.data().cloned().zip(registration.data().cloned())
}

pub fn can_copy(world: &World, ty: TypeId) -> bool {
    type_data(world, ty).is_some()
}

pub fn copy(world: &World, entity: EntityRef, ty: TypeId) -> Option<Value> {
    let (component, builder) = type_data(world, ty)?;
    let original = component.reflect(entity)?;
    let mut copy = original.reflect_clone().ok().or_else(|| builder.from_reflect(original))?;
    let is_mutable = world.components().get_info(world.components().get_id(ty)?)?.mutable();
    let registry = world.get_resource::<AppTypeRegistry>()?.clone();
    Some(Box::new(move |entity, new_ids| {
        component.map_entities(&mut *copy, new_ids);
        component.insert(entity, &*copy, &registry.read());
        // That has built another value, without the fields that reflection ignores.
        if is_mutable
            && entity.is_spawned()
            && let Some(mut inserted) = component.reflect_mut(entity)
        {
            inserted.set(copy).ok();
        }
    }))
}
