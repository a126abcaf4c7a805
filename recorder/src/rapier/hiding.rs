//! Taking a part out of play without giving up its handle, which rapier would never issue again.

use super::engine::*;
use super::part::{Handle, Part};

/// Written to a setting that means nothing while a part is disabled. It tells a hidden part from
/// one that the game disabled, even in a new world whose handles repeat those of the old.
pub const MARK: f32 = -7.304_129e-31;

/// What hiding overwrote.
#[derive(Clone, Copy)]
pub struct Saved {
    was_enabled: bool,
    setting: f32,
}

#[inline]
pub fn is_body_hidden(body: &RigidBody) -> bool {
    !body.is_enabled() && body.soft_ccd_prediction() == MARK
}

#[inline]
pub fn is_collider_hidden(collider: &Collider) -> bool {
    !collider.is_enabled() && collider.contact_force_event_threshold() == MARK
}

#[inline]
pub fn is_joint_hidden(joint: &ImpulseJoint) -> bool {
    !joint.data.is_enabled() && joint.data.motors[0].impulse == MARK
}

/// Whether a part is hidden, or `None` if rapier does not have it.
pub fn is_hidden(world: &PhysicsWorld, part: Part) -> Option<bool> {
    match part.handle() {
        Handle::Body(handle) => world.bodies.get(handle).map(is_body_hidden),
        Handle::Collider(handle) => world.colliders.get(handle).map(is_collider_hidden),
        Handle::Joint(handle) => world.impulse_joints.get(handle).map(is_joint_hidden),
    }
}

pub fn hide(world: &mut PhysicsWorld, part: Part) -> Option<Saved> {
    exchange(world, part, Saved { was_enabled: false, setting: MARK })
}

pub fn unhide(world: &mut PhysicsWorld, part: Part, saved: Saved) {
    exchange(world, part, saved);
}

fn exchange(world: &mut PhysicsWorld, part: Part, new: Saved) -> Option<Saved> {
    let (was_enabled, setting);
    match part.handle() {
        Handle::Body(handle) => {
            let body = world.bodies.get_mut(handle)?;
            (was_enabled, setting) = (body.is_enabled(), body.soft_ccd_prediction());
            body.set_enabled(new.was_enabled);
            body.set_soft_ccd_prediction(new.setting);
        }
        Handle::Collider(handle) => {
            let collider = world.colliders.get_mut(handle)?;
            // Enabling has no effect on a collider that only its parent has disabled.
            let is_enabled = collider.is_enabled();
            collider.set_enabled(true);
            was_enabled = is_enabled == collider.is_enabled();
            setting = collider.contact_force_event_threshold();
            collider.set_enabled(new.was_enabled);
            collider.set_contact_force_event_threshold(new.setting);
        }
        Handle::Joint(handle) => {
            let joint = &mut world.impulse_joints.get_mut(handle, false)?.data;
            was_enabled = joint.enabled != JointEnabled::Disabled;
            setting = core::mem::replace(&mut joint.motors[0].impulse, new.setting);
            joint.set_enabled(new.was_enabled);
        }
    }
    Some(Saved { was_enabled, setting })
}

/// Makes rapier disable a collider or joint that has come back to a disabled body.
pub fn follow_disabled_bodies(world: &mut PhysicsWorld, part: Part) {
    let bodies = match part.handle() {
        Handle::Body(_) => return,
        Handle::Collider(handle) => [world.colliders.get(handle).and_then(Collider::parent), None],
        Handle::Joint(handle) => {
            let joint = world.impulse_joints.get(handle);
            [joint.map(ImpulseJoint::body1), joint.map(ImpulseJoint::body2)]
        }
    };
    for handle in bodies.into_iter().flatten() {
        if let Some(body) = world.bodies.get_mut(handle).filter(|body| !body.is_enabled()) {
            body.set_enabled(true);
            body.set_enabled(false);
        }
    }
}

/// Removes a part for good.
pub fn destroy(world: &mut PhysicsWorld, part: Part) {
    match part.handle() {
        Handle::Body(handle) => drop(world.remove_body(handle)),
        Handle::Collider(handle) => {
            let PhysicsWorld { colliders, islands, bodies, soft_bodies, .. } = world;
            colliders.remove(handle, islands, bodies, soft_bodies, false);
        }
        Handle::Joint(handle) => {
            let is_enabled =
                world.impulse_joints.get(handle).is_some_and(|it| it.data.is_enabled());
            world.impulse_joints.remove(handle, is_enabled);
        }
    }
}
