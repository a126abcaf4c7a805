//! Connects the shipyard ECS, using only the public traits.

use std::collections::HashMap;

use recorder::world::{
    Access, Adapter, Census, Departure, Key, Revival, SavedHandles, WorldRecorder,
};
use recorder::{Error, PlaybackController, Recordable};
use shipyard::track::Untracked;
use shipyard::{Component, EntitiesView, EntityId, View, World};

/// Puts an entity outside time.
pub struct Immune;

impl Component for Immune {
    type Tracking = Untracked;
}

/// Despawned entities wait in a second world, so they come back with all their components.
#[derive(Default)]
pub struct ShipyardAdapter {
    limbo: World,
    kept: HashMap<Key, EntityId>,
}

impl Adapter for ShipyardAdapter {
    type World = World;
    type Entity = EntityId;

    const SAVED_HANDLES: Option<SavedHandles<EntityId>> =
        Some(SavedHandles::new(EntityId::inner, EntityId::from_inner, EntityId::dead));

    fn entities(&mut self, world: &mut World, census: &mut Census<'_, EntityId>) {
        world.run(|entities: EntitiesView, immune: View<Immune>| {
            census.table(0, false, entities.iter().filter(|&it| !immune.contains(it)));
            census.table(1, true, entities.iter().filter(|&it| immune.contains(it)));
        });
    }

    fn contains(&self, world: &World, entity: EntityId) -> bool {
        world.run(|entities: EntitiesView| entities.is_alive(entity))
    }

    fn despawn(&mut self, world: &mut World, departure: Departure<'_, EntityId>) {
        if let Some(key) = departure.key {
            let kept = self.limbo.add_entity(());
            world.move_components(&mut self.limbo, departure.entity, kept);
            self.kept.insert(key, kept);
        }
        world.delete_entity(departure.entity);
    }

    fn revive(&mut self, world: &mut World, revivals: &mut [Revival<EntityId>]) {
        for revival in revivals {
            // A new handle will do: the recorder updates the fields that held the old one.
            revival.entity = world.add_entity(());
            if let Some(&kept) = self.kept.get(&revival.key) {
                self.limbo.move_components(world, kept, revival.entity);
                self.forget(revival.key);
            }
        }
    }

    fn forget(&mut self, key: Key) {
        if let Some(kept) = self.kept.remove(&key) {
            self.limbo.delete_entity(kept);
        }
    }
}

impl<T: Component> Access<T> for ShipyardAdapter {
    fn get<R>(&self, world: &World, entity: EntityId, read: impl FnOnce(&T) -> R) -> Option<R> {
        world.get::<&T>(entity).ok().map(|component| read(&component))
    }

    fn modify(&mut self, world: &mut World, entity: EntityId, write: impl FnOnce(&mut T) -> bool) {
        if let Ok(mut component) = world.get::<&mut T>(entity) {
            write(&mut component);
        }
    }

    fn insert(&mut self, world: &mut World, entity: EntityId, component: T) {
        world.add_component(entity, (component,));
    }

    fn remove(&mut self, world: &mut World, entity: EntityId) {
        world.delete_component::<(T,)>(entity);
    }
}

#[derive(Recordable)]
struct Ship {
    hull: u32,
    escorts: Option<EntityId>,
}

impl Component for Ship {
    type Tracking = Untracked;
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let recorder = WorldRecorder::<ShipyardAdapter>::new().track::<Ship>();
    let mut playback = PlaybackController::new(recorder);
    let freighter = world.add_entity((Ship { hull: 80, escorts: None },));
    let frigate = world.add_entity((Ship { hull: 100, escorts: Some(freighter) },));
    playback.update(&mut world)?;

    playback.recorder_mut().despawn(&mut world, freighter)?;
    playback.update(&mut world)?;

    playback.seek(&mut world, 0)?;
    let escorted = world.get::<&Ship>(frigate).unwrap().escorts.unwrap();
    assert_eq!(world.get::<&Ship>(escorted).unwrap().hull, 80);
    println!("the freighter {freighter:?} is back as {escorted:?}, and its escort knows");
    Ok(())
}
