//! Finding tables.

use alloc::vec::Vec;

use bevy_ecs::archetype::Archetype;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::storage::{Table, TableId};

pub(super) fn table(world: &World, index: usize) -> Option<&Table> {
    world.storages().tables.get(TableId::from_usize(index))
}

/// Those of the table `index` that have a component.
pub(super) fn archetypes_with(
    world: &World,
    id: ComponentId,
    index: usize,
) -> impl Iterator<Item = &Archetype> {
    let all = world.archetypes().component_index().get(&id).into_iter().flat_map(|it| it.keys());
    let all = all.filter_map(|&archetype| world.archetypes().get(archetype));
    all.filter(move |archetype| archetype.table_id().as_usize() == index)
}

/// Some tables, to pick out of those of a query. That gives only the entities of each, so they are
/// known by their first.
#[derive(Default)]
pub struct WantedTables(Vec<(Entity, usize)>);

impl WantedTables {
    pub fn set(&mut self, world: &World, indices: &[usize]) {
        let with_first = |&index| Some((*table(world, index)?.entities().first()?, index));
        self.0.clear();
        self.0.reserve(world.storages().tables.len());
        self.0.extend(indices.iter().filter_map(with_first));
        self.0.sort_unstable();
    }

    /// The index of the table with these entities, if it is wanted.
    pub fn find(&self, entities: &[Entity]) -> Option<usize> {
        Some(self.0[self.0.binary_search_by_key(entities.first()?, |it| it.0).ok()?].1)
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(Entity, usize)>()
    }
}
