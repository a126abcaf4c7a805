//! Real rapier motion: boxes 3 m apart on flat ground, each kicked about every two seconds.

const KICK_CHANCE: f32 = 1.0 / 120.0;

fn within(rng: &mut fastrand::Rng, most: f32) -> f32 {
    (2.0 * rng.f32() - 1.0) * most
}

macro_rules! boxes {
    ($rapier:ident, ground: $ground:expr, place: $place:expr, shape: $shape:expr, kick: $kick:expr) => {
        use $rapier::prelude::*;

        use super::{KICK_CHANCE, within};

        pub struct Boxes {
            physics: PhysicsWorld,
            bodies: Vec<RigidBodyHandle>,
            rng: fastrand::Rng,
        }

        impl Boxes {
            pub fn new(count: usize) -> Self {
                let mut physics = PhysicsWorld::new();
                physics.insert(RigidBodyBuilder::fixed().translation(-Vector::Y), $ground);
                let body = |index| {
                    RigidBodyBuilder::dynamic().translation($place(index as f32, count as f32))
                };
                let bodies =
                    (0..count).map(|index| physics.insert(body(index), $shape).0).collect();
                Self { physics, bodies, rng: fastrand::Rng::with_seed(1) }
            }

            pub fn step(&mut self) -> impl Iterator<Item = &RigidBody> {
                for &body in &self.bodies {
                    if self.rng.f32() < KICK_CHANCE {
                        let (sideways, spin): (Vector, _) = $kick(&mut self.rng);
                        let up = Vector::Y * (6.0 + within(&mut self.rng, 3.0));
                        self.physics.bodies[body].set_linvel(sideways + up, true);
                        self.physics.bodies[body].set_angvel(spin, true);
                    }
                }
                self.physics.step();
                self.bodies.iter().map(|&body| &self.physics.bodies[body])
            }
        }
    };
}

pub mod flat {
    boxes! {
        rapier2d,
        ground: ColliderBuilder::cuboid(10_000.0, 1.0),
        place: |index: f32, count: f32| Vector::new(3.0 * (index - count / 2.0), 0.4),
        shape: ColliderBuilder::cuboid(0.5, 0.4),
        kick: |rng: &mut fastrand::Rng| (Vector::X * within(rng, 3.0), within(rng, 4.0))
    }
}

#[cfg(feature = "rapier3d")]
pub mod solid {
    boxes! {
        rapier3d,
        ground: ColliderBuilder::cuboid(1_000.0, 1.0, 1_000.0),
        place: |index: f32, count: f32| {
            let side = count.sqrt().ceil();
            Vector::new(index % side - side / 2.0, 0.0, (index / side).floor() - side / 2.0) * 3.0
                + Vector::Y * 0.4
        },
        shape: ColliderBuilder::cuboid(0.5, 0.4, 0.3),
        kick: |rng: &mut fastrand::Rng| {
            let sideways = Vector::new(within(rng, 3.0), 0.0, within(rng, 3.0));
            (sideways, Vector::from_array([(); 3].map(|()| within(rng, 4.0))))
        }
    }
}
