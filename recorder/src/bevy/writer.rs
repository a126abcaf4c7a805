//! Writing a component in the way that its mutability allows, and only if it differs.

use bevy_ecs::change_detection::ContiguousMut;
use bevy_ecs::component::{Immutable, Mutable};
use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;

use super::Rewind;
use super::adapter::table;

/// A component or resource that can be restored: any mutable one, and any immutable one that is
/// `Clone`. It is implemented for all of those.
pub trait Trackable: Component<Mutability: Writer<Self>> + Sized {}

impl<T: Component<Mutability: Writer<T>>> Trackable for T {}

pub(super) type TableQuery<D> = QueryState<(Entity, D), With<Rewind>>;

/// A query that also sees the entities that the game has disabled.
pub(super) fn table_query<D: QueryData>(world: &mut World) -> TableQuery<D> {
    let unfiltered = |world: &mut World, _: Mut<DefaultQueryFilters>| QueryState::new(world);
    world.try_resource_scope(unfiltered).unwrap_or_else(|| QueryState::new(world))
}

/// Implemented by the two kinds of mutability. No other crate can name it.
pub trait Writer<T> {
    type State: Send + Sync + 'static;

    fn state(world: &mut World) -> Self::State;

    /// Returns the value to insert, if the component differs and cannot be written in place.
    fn write(world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) -> Option<T>;

    fn write_table(
        state: &mut Self::State,
        world: &mut World,
        index: usize,
        replacements: &mut EntityIndexMap<T>,
        write: impl FnMut(usize, &mut T) -> bool,
    );
}

impl<T: Component<Mutability = Self>> Writer<T> for Mutable {
    type State = QueryState<(Entity, &'static mut T), With<Rewind>>;

    fn state(world: &mut World) -> Self::State {
        table_query(world)
    }

    fn write(world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) -> Option<T> {
        let mut component = world.get_mut::<T>(entity)?;
        if write(component.bypass_change_detection()) {
            component.set_changed();
        }
        None
    }

    #[inline]
    fn write_table(
        query: &mut Self::State,
        world: &mut World,
        index: usize,
        _: &mut EntityIndexMap<T>,
        mut write: impl FnMut(usize, &mut T) -> bool,
    ) {
        let first = table(world, index).and_then(|table| table.entities().first().copied());
        let mut tables = query.contiguous_iter_mut(world).into_iter().flatten();
        let Some((_, column)) = tables.find(|(ids, _)| ids.first() == first.as_ref()) else {
            return;
        };
        let (values, mut ticks) = ContiguousMut::bypass_change_detection_split(column);
        let (now, mut last_written) = (ticks.this_run(), None);
        for (row, (value, tick)) in values.iter_mut().zip(ticks.changed_mut()).enumerate() {
            if write(row, value) {
                (*tick, last_written) = (now, Some(row as u32));
            }
        }
        // Only this call also updates the tick that sums up the whole column.
        if let Some(row) = last_written {
            ticks.slice(row..row + 1).mark_all_as_changed();
        }
    }
}

impl<T: Component<Mutability = Self> + Clone> Writer<T> for Immutable {
    type State = ();

    fn state(_: &mut World) {}

    fn write(world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) -> Option<T> {
        let mut copy = world.get::<T>(entity)?.clone();
        write(&mut copy).then_some(copy)
    }

    fn write_table(
        (): &mut (),
        world: &mut World,
        index: usize,
        replacements: &mut EntityIndexMap<T>,
        mut write: impl FnMut(usize, &mut T) -> bool,
    ) {
        let entities = table(world, index).into_iter().flat_map(|table| table.entities());
        for (row, &entity) in entities.enumerate() {
            if let Some(waiting) = replacements.get_mut(&entity) {
                write(row, waiting);
            } else if let Some(mut copy) = world.get::<T>(entity).cloned()
                && write(row, &mut copy)
            {
                replacements.insert(entity, copy);
            }
        }
    }
}
