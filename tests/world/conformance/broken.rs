//! The hecs adapter, with one mistake at a time.

use std::cell::Cell;

use hecs::{Component, Entity, World};
use recorder::Recordable;
use recorder::conformance::{self, Rule};
use recorder::hecs::{HecsAdapter, Immune};
use recorder::world::{
    Access, Adapter, Census, Departure, Key, Revival, SavedHandles, WorldRecorder,
};

use super::on_hecs::{ForHecs, Hecs};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    NeverWrites,
    NeverRemoves,
    NeverDespawns,
    KeepsNothing,
    NeverForgets,
    IgnoresImmunity,
    DeniesImmunity,
    ContainsEverything,
    RevivesOverOthers,
    NeverArranges,
    LosesTheAllocator,
}

thread_local! {
    /// Not a type parameter, so that the suite is compiled once for all flaws.
    static FLAW: Cell<Option<Flaw>> = const { Cell::new(None) };
}

fn has(flaw: Flaw) -> bool {
    FLAW.get() == Some(flaw)
}

/// The rule that the suite finds broken.
pub fn broken_rule(flaw: Option<Flaw>) -> Option<Rule> {
    FLAW.set(flaw);
    conformance::check::<Hecs<Broken>>().inspect_err(|it| println!("{it}")).err().map(|it| it.rule)
}

pub fn broken_rule_of_timelines(flaw: Option<Flaw>) -> Option<Rule> {
    FLAW.set(flaw);
    conformance::check_timelines::<Hecs<Broken>>().err().map(|it| it.rule)
}

#[derive(Default)]
struct Broken(HecsAdapter);

impl ForHecs for Broken {
    fn track<T: Recordable>(recorder: &mut WorldRecorder<Self>) {
        recorder.start_tracking::<T>();
    }
}

impl Adapter for Broken {
    type World = World;
    type Entity = Entity;

    const ARRANGES: bool = true;
    const SAVED_HANDLES: Option<SavedHandles<Entity>> = HecsAdapter::SAVED_HANDLES;

    fn entities(&mut self, world: &mut World, census: &mut Census<'_, Entity>) {
        if has(Flaw::IgnoresImmunity) {
            census.table(0, false, world.query_mut::<Entity>().with::<&Immune>());
            census.table(1, false, world.query_mut::<Entity>().without::<&Immune>());
        } else {
            self.0.entities(world, census);
        }
    }

    fn contains(&self, world: &World, entity: Entity) -> bool {
        has(Flaw::ContainsEverything) || self.0.contains(world, entity)
    }

    fn is_immune(&self, _: &World, _: Entity) -> Option<bool> {
        has(Flaw::DeniesImmunity).then_some(false)
    }

    fn despawn(&mut self, world: &mut World, mut departure: Departure<'_, Entity>) {
        departure.key.take_if(|_| has(Flaw::KeepsNothing));
        if !has(Flaw::NeverDespawns) {
            self.0.despawn(world, departure);
        }
    }

    fn revive(&mut self, world: &mut World, revivals: &mut [Revival<Entity>]) {
        if has(Flaw::RevivesOverOthers) {
            revivals.iter().for_each(|revival| world.spawn_at(revival.entity, ()));
        } else {
            self.0.revive(world, revivals);
        }
    }

    fn forget(&mut self, key: Key) {
        if !has(Flaw::NeverForgets) {
            self.0.forget(key);
        }
    }

    // `insert_batch` is left as it is by default.
    fn begin_batch(&mut self, world: &mut World, entities: &[Entity]) -> bool {
        self.0.begin_batch(world, entities)
    }

    fn flush(&mut self, world: &mut World) {
        self.0.flush(world);
    }

    fn arrange(&mut self, world: &mut World, table: usize, order: &[Entity]) {
        if !has(Flaw::NeverArranges) && !has(Flaw::IgnoresImmunity) {
            self.0.arrange(world, table, order);
        }
    }

    fn save_allocator(&mut self, world: &World, state: &mut Vec<u64>) {
        self.0.save_allocator(world, state);
    }

    fn restore_allocator(&mut self, world: &mut World, state: &[u64]) {
        if !has(Flaw::LosesTheAllocator) {
            self.0.restore_allocator(world, state);
        }
    }
}

impl<T: Component> Access<T> for Broken {
    fn get<R>(&self, world: &World, entity: Entity, read: impl FnOnce(&T) -> R) -> Option<R> {
        self.0.get(world, entity, read)
    }

    fn modify(&mut self, world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) {
        if !has(Flaw::NeverWrites) {
            self.0.modify(world, entity, write);
        }
    }

    fn insert(&mut self, world: &mut World, entity: Entity, component: T) {
        self.0.insert(world, entity, component);
    }

    fn remove(&mut self, world: &mut World, entity: Entity) {
        if !has(Flaw::NeverRemoves) {
            Access::<T>::remove(&mut self.0, world, entity);
        }
    }
}
