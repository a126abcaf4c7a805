//! Inserting a restored component.

use core::any::type_name;

use bevy_ecs::entity::EntityMapper;
use bevy_ecs::prelude::*;

use crate::bevy::hiding::Hidden;
use crate::bevy_shared::edit;

/// Bevy panics on a relationship with an id that is yet to be spawned. `Entity::PLACEHOLDER` is one, and
/// so a loaded handle that leads nowhere. The entity is then left without the component, as it is if
/// the target is hidden or despawned, such as the dead parent of one that is recalled. Observers, such as avian's, would panic on that.
pub(super) fn insert<T: Component>(world: &mut World, entity: Entity, mut component: T) {
    let mut targets = Targets { world, has_unspawned: false, has_gone: false, has_other: false };
    if T::relationship_accessor().is_some() {
        T::map_entities(&mut component, &mut targets);
    }
    let Targets { has_unspawned, has_gone, has_other, .. } = targets;
    if (has_unspawned || has_gone) && !has_other {
        edit(world, entity, |entity| _ = entity.remove::<T>());
        if has_unspawned && !world.contains_resource::<HasWarned>() {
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
    world: &'a World,
    has_unspawned: bool,
    has_gone: bool,
    has_other: bool,
}

impl EntityMapper for Targets<'_> {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        let entities = self.world.entities();
        let is_unspawned = entities.contains(entity) && !entities.contains_spawned(entity);
        let is_gone = !entities.contains(entity) || self.world.get::<Hidden>(entity).is_some();
        self.has_unspawned |= is_unspawned;
        self.has_gone |= is_gone;
        self.has_other |= !is_unspawned && !is_gone;
        entity
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}
