//! The fixture for hecs.

use std::marker::PhantomData;

use hecs::{Entity, World};
use recorder::Recordable;
use recorder::conformance::Fixture;
use recorder::hecs::{HecsAdapter, Immune};
use recorder::world::{Adapter, WorldRecorder};

/// An adapter for hecs, sound or not, that can track any type.
pub trait ForHecs: Adapter<World = World, Entity = Entity> + Default {
    fn track<T: Recordable>(recorder: &mut WorldRecorder<Self>);
}

impl ForHecs for HecsAdapter {
    fn track<T: Recordable>(recorder: &mut WorldRecorder<Self>) {
        recorder.start_tracking::<T>();
    }
}

pub struct Hecs<A = HecsAdapter>(PhantomData<A>);

impl<A: ForHecs> Fixture for Hecs<A> {
    type Adapter = A;

    const KEEPS_COMPONENTS: bool = true;
    const KEEPS_HANDLES: bool = true;
    const REPEATS_HANDLES: bool = true;

    fn create() -> (World, WorldRecorder<A>) {
        Default::default()
    }

    fn track<T: Recordable + Clone>(_: &mut World, recorder: &mut WorldRecorder<A>) {
        A::track::<T>(recorder);
    }

    fn entities(world: &mut World) -> Vec<Entity> {
        world.query_mut::<Entity>().into_iter().collect()
    }

    fn spawn(world: &mut World) -> Entity {
        world.spawn(())
    }

    fn despawn(world: &mut World, entity: Entity) {
        world.despawn(entity).unwrap();
    }

    fn get<T: Recordable + Clone>(world: &World, entity: Entity) -> Option<T> {
        world.get::<&T>(entity).ok().as_deref().cloned()
    }

    fn set<T: Recordable + Clone>(world: &mut World, entity: Entity, value: Option<T>) {
        set(world, entity, value);
    }

    fn set_immune(world: &mut World, entity: Entity, is_immune: bool) {
        set(world, entity, is_immune.then_some(Immune));
    }
}

fn set<T: hecs::Component>(world: &mut World, entity: Entity, value: Option<T>) {
    match value {
        Some(value) => world.insert_one(entity, value).unwrap(),
        None => drop(world.remove_one::<T>(entity)),
    }
}
