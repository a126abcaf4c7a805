//! Having recalled bodies move through a step as they seem to, so that they push and carry.

use alloc::vec::Vec;

use super::engine::*;
use super::part::{Handle, Part};

/// The dynamic bodies that are kinematic just now, each with its own velocities.
#[derive(Default)]
pub struct Driven(Vec<(RigidBodyHandle, Vector, AngVector)>);

impl Driven {
    pub fn drive(&mut self, world: &mut PhysicsWorld, recalled: impl Iterator<Item = (Part, f64)>) {
        self.release(world);
        for (part, speed) in recalled {
            let Handle::Body(handle) = part.handle() else { continue };
            let Some(body) = world.bodies.get_mut(handle).filter(|it| it.is_dynamic()) else {
                continue;
            };
            self.0.push((handle, body.linvel(), body.angvel()));
            body.set_body_type(RigidBodyType::KinematicVelocityBased, true);
            body.set_linvel(body.linvel() * speed as f32, true);
            body.set_angvel(body.angvel() * speed as f32, true);
        }
    }

    pub fn release(&mut self, world: &mut PhysicsWorld) {
        for (handle, linear, angular) in self.0.drain(..) {
            let Some(body) = world.bodies.get_mut(handle) else { continue };
            body.set_body_type(RigidBodyType::Dynamic, false);
            body.set_linvel(linear, false);
            body.set_angvel(angular, false);
        }
    }
}
