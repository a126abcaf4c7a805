//! Reaching entities that may be disabled, or gone.

use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryData, QueryFilter};

/// What the components of an entity take in their tables.
pub(super) fn component_bytes(world: &World, entity: Entity) -> usize {
    let Ok(entity) = world.get_entity(entity) else { return 0 };
    let infos =
        entity.archetype().iter_components().filter_map(|id| world.components().get_info(id));
    // Each component also has two change ticks.
    infos.map(|info| info.layout().size() + 2 * size_of::<u32>()).sum()
}

/// A query that also sees the entities that the game has disabled. With `Allow`, it would give no
/// slices.
pub(super) fn query_with_disabled<D: QueryData, F: QueryFilter>(
    world: &mut World,
) -> QueryState<D, F> {
    let unfiltered = |world: &mut World, _: Mut<DefaultQueryFilters>| QueryState::new(world);
    world.try_resource_scope(unfiltered).unwrap_or_else(|| QueryState::new(world))
}
