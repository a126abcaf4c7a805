//! The fixture for the adapter of the `slot_map` example.

#[expect(dead_code, reason = "its `main` is not called here")]
#[path = "../../../examples/slot_map.rs"]
mod example;

use std::any::Any;

use example::{Has, Object, SlotMapAdapter};
use recorder::Recordable;
use recorder::conformance::Fixture;
use recorder::world::WorldRecorder;
use slotmap::{DefaultKey as Id, SlotMap};

/// An object with an `Option` field of every type.
#[derive(Default)]
pub struct Bag {
    fields: Vec<Box<dyn Any>>,
    is_immune: bool,
}

impl Object for Bag {
    fn is_immune(&self) -> bool {
        self.is_immune
    }
}

impl<T: 'static> Has<T> for Bag {
    fn part(&self) -> Option<&T> {
        self.fields.iter().find_map(|field| field.downcast_ref::<Option<T>>())?.as_ref()
    }

    fn part_mut(&mut self) -> &mut Option<T> {
        if !self.fields.iter().any(|field| field.is::<Option<T>>()) {
            self.fields.push(Box::new(None::<T>));
        }
        self.fields.iter_mut().find_map(|field| field.downcast_mut()).unwrap()
    }
}

type Bags = SlotMap<Id, Bag>;

pub struct Slots;

impl Fixture for Slots {
    type Adapter = SlotMapAdapter<Bag>;

    const KEEPS_COMPONENTS: bool = true;

    fn create() -> (Bags, WorldRecorder<Self::Adapter>) {
        Default::default()
    }

    fn track<T: Recordable + Clone>(_: &mut Bags, recorder: &mut WorldRecorder<Self::Adapter>) {
        recorder.start_tracking::<T>();
    }

    fn entities(bags: &mut Bags) -> Vec<Id> {
        bags.keys().collect()
    }

    fn spawn(bags: &mut Bags) -> Id {
        bags.insert(Bag::default())
    }

    fn despawn(bags: &mut Bags, id: Id) {
        bags.remove(id).unwrap();
    }

    fn get<T: Recordable + Clone>(bags: &Bags, id: Id) -> Option<T> {
        bags[id].part().cloned()
    }

    fn set<T: Recordable + Clone>(bags: &mut Bags, id: Id, value: Option<T>) {
        *bags[id].part_mut() = value;
    }

    fn set_immune(bags: &mut Bags, id: Id, is_immune: bool) {
        bags[id].is_immune = is_immune;
    }
}

impl super::files::Bits for Id {
    fn to_bits(&self) -> u64 {
        slotmap::Key::data(self).as_ffi()
    }

    fn from_bits(bits: u64) -> Option<Self> {
        Some(slotmap::KeyData::from_ffi(bits).into())
    }
}

#[test]
fn it_can_be_saved() {
    super::files::check::<Slots>();
}
