//! Resources, recorded as the components of one entity that always exists.
//!
//! Bevy's own resource entities would not do: one is spawned when its resource is first inserted,
//! and must never be despawned.

use bevy_ecs::prelude::*;

use super::writer::{Trackable, Writer};
use crate::world::{Access, Adapter, Census, Departure, Revival, SavedHandles};

#[derive(Default)]
pub struct ResourceAdapter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holder;

impl Adapter for ResourceAdapter {
    type World = World;
    type Entity = Holder;

    const SAVED_HANDLES: Option<SavedHandles<Holder>> =
        Some(SavedHandles::new(|_| 0, |_| Some(Holder), || Holder));

    fn entities(&mut self, _: &mut World, census: &mut Census<'_, Holder>) {
        census.table(0, false, [Holder]);
    }

    fn contains(&self, _: &World, _: Holder) -> bool {
        true
    }

    fn despawn(&mut self, _: &mut World, _: Departure<'_, Holder>) {}

    fn revive(&mut self, _: &mut World, _: &mut [Revival<Holder>]) {}
}

impl<T: Resource + Trackable> Access<T> for ResourceAdapter {
    fn get<R>(&self, world: &World, _: Holder, read: impl FnOnce(&T) -> R) -> Option<R> {
        world.get_resource::<T>().map(read)
    }

    fn modify(&mut self, world: &mut World, _: Holder, write: impl FnOnce(&mut T) -> bool) {
        let Some(entity) = world.resource_entity::<T>() else { return };
        if let Some(value) = T::Mutability::write(world, entity, write) {
            world.insert_resource(value);
        }
    }

    fn insert(&mut self, world: &mut World, _: Holder, resource: T) {
        world.insert_resource(resource);
    }

    fn remove(&mut self, world: &mut World, _: Holder) {
        world.remove_resource::<T>();
    }
}
