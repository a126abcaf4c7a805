//! The fixture for the Bevy adapter, on a bare world.

use bevy_ecs::component::{Mutable, StorageType};
use bevy_ecs::prelude::*;
use recorder::Recordable;
use recorder::bevy::{BevyAdapter, Immune, Rewind};
use recorder::conformance::Fixture;
use recorder::world::WorldRecorder;

#[derive(Recordable)]
struct Wrapped<T: Recordable, const IS_SPARSE: bool>(T);

impl<T: Recordable, const IS_SPARSE: bool> Component for Wrapped<T, IS_SPARSE> {
    const STORAGE_TYPE: StorageType =
        if IS_SPARSE { StorageType::SparseSet } else { StorageType::Table };
    type Mutability = Mutable;
}

/// Tells the suite's unmarked entities from Bevy's own.
#[derive(Component)]
struct Outsider;

pub struct Bevy<const IS_SPARSE: bool>;

impl<const IS_SPARSE: bool> Fixture for Bevy<IS_SPARSE> {
    type Adapter = BevyAdapter;

    const KEEPS_COMPONENTS: bool = true;

    fn create() -> (World, WorldRecorder<BevyAdapter>) {
        (World::new(), WorldRecorder::new())
    }

    fn track<T: Recordable + Clone>(_: &mut World, recorder: &mut WorldRecorder<BevyAdapter>) {
        recorder.start_tracking::<Wrapped<T, IS_SPARSE>>();
    }

    fn entities(world: &mut World) -> Vec<Entity> {
        world.query_filtered::<Entity, Or<(With<Rewind>, With<Outsider>)>>().iter(world).collect()
    }

    fn spawn(world: &mut World) -> Entity {
        world.spawn(Rewind).id()
    }

    fn spawn_outsider(world: &mut World) -> Entity {
        world.spawn(Outsider).id()
    }

    fn despawn(world: &mut World, entity: Entity) {
        assert!(world.despawn(entity));
    }

    fn get<T: Recordable + Clone>(world: &World, entity: Entity) -> Option<T> {
        world.get::<Wrapped<T, IS_SPARSE>>(entity).map(|wrapped| wrapped.0.clone())
    }

    fn set<T: Recordable + Clone>(world: &mut World, entity: Entity, value: Option<T>) {
        let mut entity = world.entity_mut(entity);
        match value {
            Some(value) => entity.insert(Wrapped::<T, IS_SPARSE>(value)),
            None => entity.remove::<Wrapped<T, IS_SPARSE>>(),
        };
    }

    fn set_immune(world: &mut World, entity: Entity, is_immune: bool) {
        let mut entity = world.entity_mut(entity);
        if is_immune {
            entity.insert(Immune)
        } else {
            entity.remove::<Immune>()
        };
    }
}
