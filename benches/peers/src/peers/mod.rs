//! The contestants.

mod btrees;
mod copy;
mod ggrs;
mod lightyear;
mod on_bevy;
mod on_hecs;

pub use btrees::BTrees;
pub use copy::PlainCopy;
pub use ggrs::Ggrs;
pub use lightyear::Lightyear;
pub use on_bevy::OnBevy;
pub use on_hecs::OnHecs;

use crate::scene::{Body, Motion, Pose, Scene};

/// A world, and a way to keep its last `WINDOW` frames. Only `record` and `step_back` are timed.
pub trait Peer {
    const NAME: &str;
    const ECS: &str;

    /// The world at frame 0. What is allocated after this counts as history.
    fn new(scene: Scene) -> Self;
    fn set(&mut self, entity: usize, body: Body);
    fn get(&self, entity: usize) -> Body;
    fn record(&mut self, frame: u32);
    /// Restores `frame`, which is the one before the frame shown.
    fn step_back(&mut self, frame: u32);
}

/// The world of the peers that run on hecs. It has one archetype, in the order of `ids`.
struct HecsWorld {
    world: hecs::World,
    ids: Vec<hecs::Entity>,
}

impl HecsWorld {
    fn new(scene: Scene) -> Self {
        let mut world = hecs::World::new();
        Self { ids: scene.bodies(0).map(|body| world.spawn(body)).collect(), world }
    }

    fn set(&mut self, entity: usize, body: Body) {
        let found = self.world.query_one_mut::<(&mut Pose, &mut Motion)>(self.ids[entity]);
        let (pose, motion) = found.unwrap();
        (*pose, *motion) = body;
    }

    fn get(&self, entity: usize) -> Body {
        let entity = self.world.entity(self.ids[entity]).unwrap();
        (*entity.get::<&Pose>().unwrap(), *entity.get::<&Motion>().unwrap())
    }
}

/// `set` and `get` for a peer whose field `scene` is a `HecsWorld`.
macro_rules! hecs_access {
    () => {
        fn set(&mut self, entity: usize, body: crate::scene::Body) {
            self.scene.set(entity, body);
        }

        fn get(&self, entity: usize) -> crate::scene::Body {
            self.scene.get(entity)
        }
    };
}

/// `set` and `get` for a peer with the fields `app` and `ids`, on either version of Bevy.
macro_rules! bevy_access {
    () => {
        fn set(&mut self, entity: usize, (pose, motion): crate::scene::Body) {
            let mut entity = self.app.world_mut().entity_mut(self.ids[entity]);
            *entity.get_mut().unwrap() = pose;
            *entity.get_mut().unwrap() = motion;
        }

        fn get(&self, entity: usize) -> crate::scene::Body {
            let entity = self.app.world().entity(self.ids[entity]);
            (*entity.get().unwrap(), *entity.get().unwrap())
        }
    };
}
use {bevy_access, hecs_access};
