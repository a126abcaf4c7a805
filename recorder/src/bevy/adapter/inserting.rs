//! Inserting a restored component.

use core::any::type_name;

use bevy_ecs::entity::{Entities, EntityMapper};
use bevy_ecs::prelude::*;

use crate::bevy_shared::edit;

/// Bevy panics on a relationship with an id that is yet to be spawned. `Entity::PLACEHOLDER` is one, and
/// so a loaded handle that leads nowhere. The entity is then left without the component.
pub(super) fn insert<T: Component>(world: &mut World, entity: Entity, mut component: T) {
    let mut targets =
        Targets { entities: world.entities(), has_unspawned: false, has_other: false };
    if T::relationship_accessor().is_some() {
        T::map_entities(&mut component, &mut targets);
    }
    if targets.has_unspawned && !targets.has_other {
        edit(world, entity, |entity| _ = entity.remove::<T>());
        if !world.contains_resource::<HasWarned>() {
            world.insert_resource(HasWarned);
            log::warn!(
                "a loaded `{}` has no target here: give that `Rewind`, or call `name_outsider` for \
                 it before saving and before loading",
                type_name::<T>()
            );
        }
    } else {
        edit(world, entity, |entity| _ = entity.insert(component));
    }
}

#[derive(Resource)]
struct HasWarned;

struct Targets<'a> {
    entities: &'a Entities,
    has_unspawned: bool,
    has_other: bool,
}

impl EntityMapper for Targets<'_> {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        let is_unspawned =
            self.entities.contains(entity) && !self.entities.contains_spawned(entity);
        self.has_unspawned |= is_unspawned;
        self.has_other |= !is_unspawned;
        entity
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}
