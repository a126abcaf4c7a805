//! The fixture for the Bevy adapter, on a bare world.

use bevy_ecs::prelude::*;
use recorder::Recordable;
use recorder::bevy::{BevyAdapter, Immune, Rewind};
use recorder::conformance::Fixture;
use recorder::world::WorldRecorder;

#[derive(Component, Recordable)]
struct Wrapped<T: Recordable>(T);

/// Tells the suite's unmarked entities from Bevy's own.
#[derive(Component)]
struct Outsider;

pub struct Bevy;

impl Fixture for Bevy {
    type Adapter = BevyAdapter;

    const KEEPS_COMPONENTS: bool = true;

    fn create() -> (World, WorldRecorder<BevyAdapter>) {
        (World::new(), WorldRecorder::new())
    }

    fn track<T: Recordable + Clone>(_: &mut World, recorder: &mut WorldRecorder<BevyAdapter>) {
        recorder.start_tracking::<Wrapped<T>>();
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
        world.get::<Wrapped<T>>(entity).map(|wrapped| wrapped.0.clone())
    }

    fn set<T: Recordable + Clone>(world: &mut World, entity: Entity, value: Option<T>) {
        let mut entity = world.entity_mut(entity);
        match value {
            Some(value) => entity.insert(Wrapped(value)),
            None => entity.remove::<Wrapped<T>>(),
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
