//! Rewinds a game with no ECS: plain structs in a slot map.

use std::collections::HashMap;

use recorder::world::{
    Access, Adapter, Census, Departure, Key, Revival, SavedHandles, WorldRecorder,
};
use recorder::{Error, PlaybackController, Recordable};
use slotmap::{DefaultKey as Id, Key as _, KeyData, SlotMap};

/// A struct that lives in a slot map. One that was removed directly comes back as the default.
pub trait Object: Default + 'static {
    /// Whether it is outside time.
    fn is_immune(&self) -> bool;
}

/// Names the field of an object that holds a `T`, which is what an ECS would call a component.
pub trait Has<T>: Object {
    /// The field's value.
    fn part(&self) -> Option<&T>;
    /// The field.
    fn part_mut(&mut self) -> &mut Option<T>;
}

/// Holds the objects that were despawned, until no frame can reach them.
#[derive(Default)]
pub struct SlotMapAdapter<O>(HashMap<Key, O>);

impl<O: Object> Adapter for SlotMapAdapter<O> {
    type World = SlotMap<Id, O>;
    type Entity = Id;

    const SAVED_HANDLES: Option<SavedHandles<Id>> = Some(SavedHandles::new(
        |id| id.data().as_ffi(),
        |bits| Some(KeyData::from_ffi(bits).into()),
        Id::null,
    ));

    fn entities(&mut self, world: &mut Self::World, census: &mut Census<'_, Id>) {
        for (table, is_immune) in [(0, false), (1, true)] {
            let objects = world.iter().filter(|(_, object)| object.is_immune() == is_immune);
            census.table(table, is_immune, objects.map(|(id, _)| id));
        }
    }

    fn contains(&self, world: &Self::World, id: Id) -> bool {
        world.contains_key(id)
    }

    fn despawn(&mut self, world: &mut Self::World, departure: Departure<'_, Id>) {
        self.0.extend(departure.key.zip(world.remove(departure.entity)));
    }

    fn revive(&mut self, world: &mut Self::World, revivals: &mut [Revival<Id>]) {
        // A slot map never repeats a key. The recorder updates the fields that held the old one.
        for revival in revivals {
            revival.entity = world.insert(self.0.remove(&revival.key).unwrap_or_default());
        }
    }

    fn forget(&mut self, key: Key) {
        self.0.remove(&key);
    }
}

impl<T, O: Has<T>> Access<T> for SlotMapAdapter<O> {
    fn get<R>(&self, world: &Self::World, id: Id, read: impl FnOnce(&T) -> R) -> Option<R> {
        world.get(id)?.part().map(read)
    }

    fn modify(&mut self, world: &mut Self::World, id: Id, write: impl FnOnce(&mut T) -> bool) {
        world[id].part_mut().as_mut().map(write);
    }

    fn insert(&mut self, world: &mut Self::World, id: Id, part: T) {
        *world[id].part_mut() = Some(part);
    }

    fn remove(&mut self, world: &mut Self::World, id: Id) {
        *world[id].part_mut() = None;
    }
}

#[derive(Recordable)]
struct Mind {
    chases: Option<Id>,
}

#[derive(Default)]
struct Animal {
    mind: Option<Mind>,
    /// Not recorded.
    sprite: &'static str,
}

impl Object for Animal {
    fn is_immune(&self) -> bool {
        false
    }
}

impl Has<Mind> for Animal {
    fn part(&self) -> Option<&Mind> {
        self.mind.as_ref()
    }

    fn part_mut(&mut self) -> &mut Option<Mind> {
        &mut self.mind
    }
}

fn main() -> Result<(), Error> {
    let mut animals = SlotMap::new();
    let recorder = WorldRecorder::<SlotMapAdapter<Animal>>::new().track::<Mind>();
    let mut playback = PlaybackController::new(recorder);
    let hare = animals.insert(Animal { mind: Some(Mind { chases: None }), sprite: "hare" });
    let fox = animals.insert(Animal { mind: Some(Mind { chases: Some(hare) }), sprite: "fox" });
    playback.update(&mut animals)?;

    playback.recorder_mut().despawn(&mut animals, hare)?;
    animals[fox].mind = Some(Mind { chases: None });
    playback.update(&mut animals)?;

    playback.seek(&mut animals, 0)?;
    let chased = animals[fox].mind.as_ref().and_then(|mind| mind.chases).unwrap();
    assert_eq!(animals[chased].sprite, "hare");
    println!("the hare {hare:?} is back as {chased:?}, and the fox is after it again");
    Ok(())
}
