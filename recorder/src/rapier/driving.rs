//! Having recalled bodies move through a step as they seem to, so that they push and carry.

use alloc::vec::Vec;

use super::engine::*;
use super::hiding::MARK;
use super::part::{Handle, Part};

/// The dynamic bodies that are kinematic just now. Each has [`MARK`] for its gravity scale, which means
/// nothing to a kinematic body.
#[derive(Default)]
pub struct Driven {
    bodies: Vec<Own>,
    may_be_new_world: bool,
}

/// What driving a body overwrote.
struct Own {
    handle: RigidBodyHandle,
    linear: Vector,
    angular: AngVector,
    gravity_scale: f32,
}

impl Driven {
    pub fn drive(&mut self, world: &mut PhysicsWorld, recalled: impl Iterator<Item = (Part, f64)>) {
        self.release(world);
        for (part, speed) in recalled {
            let Handle::Body(handle) = part.handle() else { continue };
            let Some(body) = world.bodies.get_mut(handle).filter(|it| it.is_dynamic()) else {
                continue;
            };
            let (linear, angular) = (body.linvel(), body.angvel());
            self.bodies.push(Own { handle, linear, angular, gravity_scale: body.gravity_scale() });
            body.set_body_type(RigidBodyType::KinematicVelocityBased, true);
            body.set_linvel(linear * speed as f32, true);
            body.set_angvel(angular * speed as f32, true);
            body.set_gravity_scale(MARK, false);
        }
    }

    pub fn release(&mut self, world: &mut PhysicsWorld) {
        let may_be_new_world = core::mem::take(&mut self.may_be_new_world);
        for own in self.bodies.drain(..) {
            let Some(body) = world.bodies.get_mut(own.handle) else { continue };
            if body.gravity_scale() == MARK {
                body.set_gravity_scale(own.gravity_scale, false);
            } else if may_be_new_world {
                continue;
            }
            body.set_body_type(RigidBodyType::Dynamic, false);
            body.set_linvel(own.linear, false);
            body.set_angvel(own.angular, false);
        }
    }

    /// The history is cleared without the world at hand, so the bodies wait for the next release.
    pub const fn clear(&mut self) {
        self.may_be_new_world = true;
    }
}
