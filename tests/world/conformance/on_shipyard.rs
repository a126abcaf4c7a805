//! The fixture for the adapter of the `shipyard` example.

#[expect(dead_code, reason = "its `main` is not called here")]
#[path = "../../../examples/shipyard.rs"]
mod example;

use example::{Immune, ShipyardAdapter};
use recorder::Recordable;
use recorder::conformance::Fixture;
use recorder::world::WorldRecorder;
use shipyard::{Component, EntitiesView, EntityId, World};

#[derive(Recordable)]
struct Wrapped<T: Recordable>(T);

impl<T: Recordable> Component for Wrapped<T> {
    type Tracking = shipyard::track::Untracked;
}

pub struct Shipyard;

impl Fixture for Shipyard {
    type Adapter = ShipyardAdapter;

    const KEEPS_COMPONENTS: bool = true;

    fn create() -> (World, WorldRecorder<ShipyardAdapter>) {
        (World::new(), WorldRecorder::new())
    }

    fn track<T: Recordable + Clone>(_: &mut World, recorder: &mut WorldRecorder<ShipyardAdapter>) {
        recorder.start_tracking::<Wrapped<T>>();
    }

    fn entities(world: &mut World) -> Vec<EntityId> {
        world.run(|entities: EntitiesView| entities.iter().collect())
    }

    fn spawn(world: &mut World) -> EntityId {
        world.add_entity(())
    }

    fn despawn(world: &mut World, entity: EntityId) {
        assert!(world.delete_entity(entity));
    }

    fn get<T: Recordable + Clone>(world: &World, entity: EntityId) -> Option<T> {
        world.get::<&Wrapped<T>>(entity).ok().map(|wrapped| wrapped.0.clone())
    }

    fn set<T: Recordable + Clone>(world: &mut World, entity: EntityId, value: Option<T>) {
        match value {
            Some(value) => world.add_component(entity, (Wrapped(value),)),
            None => world.delete_component::<(Wrapped<T>,)>(entity),
        }
    }

    fn set_immune(world: &mut World, entity: EntityId, is_immune: bool) {
        if is_immune {
            world.add_component(entity, (Immune,));
        } else {
            world.delete_component::<(Immune,)>(entity);
        }
    }
}

impl super::files::Bits for EntityId {
    fn to_bits(&self) -> u64 {
        self.inner()
    }

    fn from_bits(bits: u64) -> Option<Self> {
        Self::from_inner(bits)
    }
}

#[test]
fn it_can_be_saved() {
    super::files::check::<Shipyard>();
}
