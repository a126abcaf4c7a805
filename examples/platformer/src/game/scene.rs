//! What the systems work on.

use hecs::{Entity, World};
use rapier2d::prelude::PhysicsWorld;
use recorder::components::Transform2;

use super::rooms::Room;
use super::timeless::Timeless;
use super::{Area, Event, Rng, player};

pub struct Scene {
    pub room: Room,
    pub world: World,
    pub physics: PhysicsWorld,
    pub rng: Rng,
    pub timeless: Timeless,
    pub player: Entity,
    /// What has happened in this tick.
    pub events: Vec<Event>,
}

impl Scene {
    /// The parts that rewind, in the order of the controller's recorders.
    pub fn state(&mut self) -> (&mut World, &mut PhysicsWorld, &mut Rng, &mut Timeless) {
        (&mut self.world, &mut self.physics, &mut self.rng, &mut self.timeless)
    }

    pub fn player_area(&self) -> Area {
        let transform = self.world.get::<&Transform2>(self.player);
        player::SIZE.at(&transform.expect("the player is never despawned"))
    }
}
