//! The baseline: both columns copied into a ring. It knows nothing of spawns or despawns.

use super::{HecsWorld, Peer, hecs_access};
use crate::scene::{Motion, Pose, Scene, WINDOW};

pub struct PlainCopy {
    scene: HecsWorld,
    ring: Vec<(Vec<Pose>, Vec<Motion>)>,
}

fn bodies(world: &hecs::World) -> &hecs::Archetype {
    world.archetypes().find(|archetype| archetype.has::<Pose>()).unwrap()
}

impl Peer for PlainCopy {
    const NAME: &str = "plain copy";
    const ECS: &str = "hecs 0.11";

    hecs_access!();

    fn new(scene: Scene) -> Self {
        Self { scene: HecsWorld::new(scene), ring: Vec::new() }
    }

    fn record(&mut self, frame: u32) {
        let bodies = bodies(&self.scene.world);
        let (poses, motions) = (bodies.get::<&Pose>().unwrap(), bodies.get::<&Motion>().unwrap());
        if let Some(slot) = self.ring.get_mut((frame % WINDOW) as usize) {
            slot.0.copy_from_slice(&poses);
            slot.1.copy_from_slice(&motions);
        } else {
            self.ring.push((poses.to_vec(), motions.to_vec()));
        }
    }

    fn step_back(&mut self, frame: u32) {
        let (bodies, slot) = (bodies(&self.scene.world), &self.ring[(frame % WINDOW) as usize]);
        bodies.get::<&mut Pose>().unwrap().copy_from_slice(&slot.0);
        bodies.get::<&mut Motion>().unwrap().copy_from_slice(&slot.1);
    }
}
