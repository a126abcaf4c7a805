//! How the entities of a Bevy world are listed, taken away and put in order.

use core::fmt;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_ecs::storage::{Table, TableId};

use super::access::Columns;
use super::parking::{Parked, Parking, destroy};
use super::ticks::Clock;
use super::{Immune, Rewind};
use crate::Footprint;
use crate::world::{Adapter, Census, Departure, Key, Revival};

/// Connects a Bevy [`World`] to a [`WorldRecorder`](crate::world::WorldRecorder). It records the
/// entities that have [`Rewind`] and not [`Immune`].
///
/// An `App` uses it through [`RewindPlugin`](super::RewindPlugin), which adds resources, sibling
/// order and the despawning of marked descendants. It also works on a bare world:
///
/// ```
/// use bevy_ecs::world::World;
/// use bevy_transform::components::Transform;
/// use recorder::PlaybackController;
/// use recorder::bevy::{BevyAdapter, Rewind};
/// use recorder::world::WorldRecorder;
///
/// let mut world = World::new();
/// let recorder = WorldRecorder::<BevyAdapter>::new().track::<Transform>();
/// let mut playback = PlaybackController::new(recorder);
/// let ball = world.spawn((Transform::IDENTITY, Rewind)).id();
/// playback.update(&mut world)?;
/// world.entity_mut(ball).remove::<Transform>();
/// playback.update(&mut world)?;
///
/// playback.seek(&mut world, 0)?;
/// assert_eq!(world.get::<Transform>(ball), Some(&Transform::IDENTITY));
/// # Ok::<(), recorder::Error>(())
/// ```
#[derive(Default)]
pub struct BevyAdapter {
    pub(super) columns: Columns,
    pub(super) clock: Clock,
    parking: Parking,
}

/// Added and removed to swap an entity with the last of its table.
#[derive(Component)]
struct Moving;

pub(super) fn table(world: &World, index: usize) -> Option<&Table> {
    world.storages().tables.get(TableId::from_usize(index))
}

/// Hooks and observers can despawn an entity at any change, so each change looks it up afresh.
pub(super) fn edit(world: &mut World, entity: Entity, change: impl FnOnce(&mut EntityWorldMut)) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        change(&mut entity);
    }
}

impl Adapter for BevyAdapter {
    type World = World;
    type Entity = Entity;

    const ARRANGES: bool = true;
    const CASCADES: bool = true;

    fn entities(&mut self, world: &mut World, census: &mut Census<'_, Entity>) {
        self.flush(world);
        let (rewind, immune) = (world.component_id::<Rewind>(), world.component_id::<Immune>());
        let unlisted = [world.component_id::<Parked>(), world.component_id::<IsResource>()];
        for (index, table) in world.storages().tables.iter().enumerate() {
            let has = |id: Option<ComponentId>| id.is_some_and(|id| table.has_column(id));
            if !table.is_empty() && !unlisted.into_iter().any(has) {
                census.table(index, has(immune) || !has(rewind), table.entities().iter().copied());
            }
        }
    }

    fn contains(&self, world: &World, entity: Entity) -> bool {
        let is_listed = |it: EntityRef| !it.contains::<Parked>() && !it.contains::<IsResource>();
        world.get_entity(entity).is_ok_and(is_listed)
    }

    fn despawn(&mut self, world: &mut World, departure: Departure<'_, Entity>) {
        // Even an entity with only recorded components is kept: nothing else preserves its id.
        match departure.key {
            Some(key) => self.parking.park(world, departure.entity, key),
            None => destroy(world, departure.entity),
        }
    }

    fn revive(&mut self, world: &mut World, revivals: &mut [Revival<Entity>]) {
        for revival in revivals {
            let kept = self.parking.unpark(world, revival.key);
            revival.entity = kept.unwrap_or_else(|| world.spawn(Rewind).id());
        }
    }

    fn forget(&mut self, key: Key) {
        self.parking.forget(key);
    }

    fn flush(&mut self, world: &mut World) {
        self.columns.flush(world);
        self.parking.sweep(world);
        world.flush();
    }

    fn arrange(&mut self, world: &mut World, index: usize, order: &[Entity]) {
        for (row, &wanted) in order.iter().enumerate() {
            let seated = table(world, index).and_then(|table| table.entities().get(row).copied());
            let Some(seated) = seated.filter(|&seated| seated != wanted) else { continue };
            // The first swap takes `wanted` to the end, and the second from there to `row`.
            for entity in [wanted, seated] {
                edit(world, entity, |entity| _ = entity.insert(Moving));
                edit(world, entity, |entity| _ = entity.remove::<Moving>());
            }
        }
    }

    fn reserve(&mut self, _: &mut World, entities: usize) {
        self.parking.reserve(entities);
        self.clock.reserve(entities);
    }

    fn footprint(&self) -> Footprint {
        self.parking.footprint() + Footprint::fixed(self.clock.bytes())
    }
}

impl fmt::Debug for BevyAdapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BevyAdapter").finish_non_exhaustive()
    }
}
