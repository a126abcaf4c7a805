//! The suite's components, and a naive copy of a world that has them.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::fixture::{Entity, Fixture, World};
use crate::Recordable;

/// Says who an entity is, whatever its handle. An entity that has one is an *actor*.
#[derive(Recordable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name(pub u32);

#[derive(Recordable, Clone)]
pub(super) struct Body {
    position: [f32; 2],
    label: String,
}

impl Body {
    /// Has floats that only a comparison of bits gets right, and heap memory.
    pub fn new(seed: u32) -> Self {
        let pick = seed as usize % 3;
        Self {
            position: [f32::from_bits(seed), [0.0, -0.0, f32::NAN][pick]],
            label: "x".repeat(pick),
        }
    }

    pub fn bits(self) -> ([u32; 2], String) {
        (self.position.map(f32::to_bits), self.label)
    }
}

#[derive(Recordable, Clone)]
pub(super) struct Targets<E>(pub Vec<E>);

/// Tracked, and of no size.
#[derive(Recordable, Clone)]
pub(super) struct Flag;

/// Never tracked.
#[derive(Recordable, Clone)]
pub(super) struct Sprite {
    pub owner: Name,
    /// Its count tells whether the sprite was dropped.
    #[record(skip)]
    pub _texture: Arc<()>,
}

#[derive(Clone, Debug)]
pub(super) struct Actor<E> {
    pub handle: E,
    pub is_immune: bool,
    pub body: Option<([u32; 2], String)>,
    /// A handle counts by whom it leads to.
    pub targets: Option<Vec<Option<Name>>>,
    pub has_flag: bool,
}

impl<E> Actor<E> {
    /// Whether it has a `Body`, `Targets` and a `Flag`.
    pub fn shape(&self) -> [bool; 3] {
        [self.body.is_some(), self.targets.is_some(), self.has_flag]
    }
}

#[derive(Clone)]
pub(super) struct Snapshot<E> {
    /// Tells the frames that branches share from those that only look alike.
    pub serial: u32,
    pub actors: BTreeMap<Name, Actor<E>>,
    /// In query order. A name is here twice if two entities have it.
    pub order: Vec<Name>,
    /// The entities that are not actors.
    pub others: Vec<E>,
}

pub(super) fn take<F: Fixture>(world: &mut World<F>, immune: &[Name]) -> Snapshot<Entity<F>> {
    let mut snapshot =
        Snapshot { serial: 0, actors: BTreeMap::new(), order: Vec::new(), others: Vec::new() };
    let entities = F::entities(world);
    let name_of = |entity| entities.contains(&entity).then(|| F::get(world, entity)).flatten();
    for &handle in &entities {
        let Some(name) = F::get::<Name>(world, handle) else {
            snapshot.others.push(handle);
            continue;
        };
        let targets = F::get::<Targets<Entity<F>>>(world, handle);
        let actor = Actor {
            handle,
            is_immune: immune.contains(&name),
            body: F::get(world, handle).map(Body::bits),
            targets: targets.map(|targets| targets.0.into_iter().map(name_of).collect()),
            has_flag: F::get::<Flag>(world, handle).is_some(),
        };
        snapshot.actors.insert(name, actor);
        snapshot.order.push(name);
    }
    snapshot
}
