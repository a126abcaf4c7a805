//! The components of the game, and a full snapshot of who has them.

use std::collections::{BTreeMap, HashMap, VecDeque};

use hecs::{Component, Entity, World};
use recorder::Recordable;
use recorder::hecs::Immune;

/// Who an entity is, whatever its handle. Each has this, or else a [`Badge`].
#[derive(Recordable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(pub u32);

/// Not tracked. An entity that has one is always despawned through the recorder.
pub struct Badge(pub Name);

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub x: f32,
    pub steps: u64,
    pub flags: [bool; 3],
}

#[derive(Recordable, Clone, Debug, Default, PartialEq)]
pub struct Pack {
    pub title: String,
    pub queue: VecDeque<u16>,
    pub pockets: HashMap<u8, Vec<Item>>,
}

#[derive(Recordable, Clone, Debug, PartialEq)]
pub enum Item {
    Coin,
    Note(String),
    Chest(Box<Item>, Option<i64>),
}

#[derive(Recordable, Clone, Debug, Default, PartialEq)]
pub struct Friends(pub Vec<Entity>);

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
#[record(on_pause = |motor: &mut Self| motor.speed = 0)]
pub struct Motor {
    #[record(resume_only)]
    pub speed: u8,
}

/// Tracked from some frame on.
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Medal(pub u8);

#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    pub handle: Entity,
    pub has_name: bool,
    pub has_badge: bool,
    pub is_immune: bool,
    pub pose: Option<Pose>,
    pub pack: Option<Pack>,
    pub friends: Option<Friends>,
    pub motor: Option<Motor>,
    pub medal: Option<Medal>,
}

pub type Cast = BTreeMap<Name, Actor>;

impl Actor {
    pub fn is_tracked(&self, tracks_medals: bool) -> bool {
        let Self { has_name, pose, pack, friends, motor, medal, .. } = self;
        let has = [pose.is_some(), pack.is_some(), friends.is_some(), motor.is_some()];
        *has_name || has.contains(&true) || (tracks_medals && medal.is_some())
    }
}

pub fn look_at(world: &World) -> Cast {
    fn get<T: Component + Clone>(entity: hecs::EntityRef<'_>) -> Option<T> {
        entity.get::<&T>().as_deref().cloned()
    }
    let actors = world.iter().map(|entity| {
        let name = get(entity).or(entity.get::<&Badge>().map(|badge| badge.0));
        let actor = Actor {
            handle: entity.entity(),
            has_name: entity.has::<Name>(),
            has_badge: entity.has::<Badge>(),
            is_immune: entity.has::<Immune>(),
            pose: get(entity),
            pack: get(entity),
            friends: get(entity),
            motor: get(entity),
            medal: get(entity),
        };
        (name.expect("an entity has lost its identity"), actor)
    });
    let cast: Cast = actors.collect();
    assert_eq!(cast.len(), world.len() as usize, "an entity exists twice");
    cast
}
