//! Changing a world for a moment, so that rapier finds a touch that its poses do not give.

use alloc::vec::Vec;

use super::body::{Motion, move_colliders};
use super::engine::*;

/// Each method tells whether it had anything left to try.
#[derive(Default)]
pub struct Adjustments {
    hooks: Vec<(ColliderHandle, ActiveHooks)>,
    skins: Vec<(ColliderHandle, Real)>,
    shapes: Vec<(ColliderHandle, SharedShape)>,
    nudged: Vec<ColliderHandle>,
    /// With how often each has been moved.
    motions: Vec<(RigidBodyHandle, Motion, u8)>,
}

impl Adjustments {
    /// Has rapier ask again about each pair of a collider.
    pub fn hook(&mut self, world: &mut PhysicsWorld, handle: ColliderHandle) -> bool {
        let is_new = self.hooks.iter().all(|it| it.0 != handle);
        if is_new {
            let collider = &mut world.colliders[handle];
            self.hooks.push((handle, collider.active_hooks()));
            collider.set_active_hooks(ActiveHooks::all());
            collider.set_position(*collider.position());
        }
        is_new
    }

    /// Has the collider of a body that was moved back touch all that is near.
    pub fn widen(&mut self, world: &mut PhysicsWorld, handle: ColliderHandle) -> bool {
        let body = world.colliders.get(handle).and_then(Collider::parent);
        let is_new = self.motions.iter().any(|it| Some(it.0) == body)
            && self.skins.iter().all(|it| it.0 != handle);
        if is_new {
            let (skin, reach) = (world.colliders[handle].contact_skin(), reach(world));
            self.skins.push((handle, skin));
            set_skin(&mut world.colliders[handle], skin + reach);
        }
        is_new
    }

    /// Moves the body of a widened collider toward `other`, however far that is.
    pub fn nudge(
        &mut self,
        world: &mut PhysicsWorld,
        handle: ColliderHandle,
        other: ColliderHandle,
    ) -> bool {
        let is_new = self.skins.iter().any(|it| it.0 == handle) && !self.nudged.contains(&handle);
        let Some(other) = world.colliders.get(other).filter(|_| is_new) else { return false };
        let Some(body) = world.colliders[handle].parent() else { return false };
        let own = &world.colliders[handle];
        let nearest = other.shape().project_point(other.position(), own.translation(), true).point;
        let gap = nearest - own.shape().project_point(own.position(), nearest, true).point;
        let mut pose = *world.bodies[body].position();
        pose.translation += match gap.length() > reach(world) {
            true => gap,
            false => (nearest - own.translation()).normalize_or_zero() * reach(world) / 2.0,
        };
        world.bodies[body].set_position(pose, false);
        self.nudged.push(handle);
        true
    }

    /// Makes a sensor a ball that reaches all of `others`, again if a nudge has taken one away.
    pub fn swell(
        &mut self,
        world: &mut PhysicsWorld,
        handle: ColliderHandle,
        others: impl Iterator<Item = ColliderHandle>,
    ) -> bool {
        let Some(sensor) = world.colliders.get(handle).filter(|it| it.is_sensor()) else {
            return false;
        };
        let distances = others
            .filter_map(|other| world.colliders.get(other))
            .map(|it| it.shape().distance_to_point(it.position(), sensor.translation(), true));
        let radius = distances.fold(0.0, Real::max) + reach(world);
        if self.shapes.iter().all(|it| it.0 != handle) {
            self.shapes.push((handle, sensor.shared_shape().clone()));
        } else if sensor.shape().as_ball().is_some_and(|ball| ball.radius >= radius) {
            return false;
        }
        // That shifts its body's center of mass, which can round the pose.
        if let Some(body) = sensor.parent().filter(|&it| !world.bodies[it].is_fixed()) {
            self.keep_motion(world, body);
        }
        self.hook(world, handle);
        world.colliders[handle].set_shape(SharedShape::ball(radius));
        true
    }

    fn keep_motion(
        &mut self,
        world: &PhysicsWorld,
        body: RigidBodyHandle,
    ) -> &mut (RigidBodyHandle, Motion, u8) {
        let index = self.motions.iter().position(|it| it.0 == body).unwrap_or_else(|| {
            self.motions.push((body, Motion::of(&world.bodies[body]), 0));
            self.motions.len() - 1
        });
        &mut self.motions[index]
    }

    /// To its pose of the frame before. If the game had put it somewhere else for the step, the next
    /// call goes back along its velocity.
    pub fn move_back(
        &mut self,
        world: &mut PhysicsWorld,
        handle: RigidBodyHandle,
        earlier: impl Fn(RigidBodyHandle) -> Option<Motion>,
    ) -> bool {
        let body = &world.bodies[handle];
        // In doubt a sleeper goes to a fixed body, on which much else may lie.
        if is_still(body) && !was_moved(world, handle, &earlier).unwrap_or(!body.is_fixed()) {
            return false;
        }
        let (_, motion, tries) = self.keep_motion(world, handle);
        *tries += 1;
        let mut pose = motion.pose();
        pose.translation -= body.linvel() * world.integration_parameters.dt;
        match *tries {
            1 => pose = earlier(handle).map_or(pose, |motion| motion.pose()),
            2 => {}
            _ => return false,
        }
        world.bodies[handle].set_position(pose, false);
        true
    }

    pub fn undo(self, world: &mut PhysicsWorld) {
        for (handle, hooks) in self.hooks {
            world.colliders[handle].set_active_hooks(hooks);
        }
        for (handle, skin) in self.skins {
            set_skin(&mut world.colliders[handle], skin);
        }
        for (handle, shape) in self.shapes {
            world.colliders[handle].set_shape(shape);
            renew_pairs(&mut world.colliders[handle]);
            if let Some(body) = world.colliders[handle].parent() {
                world.bodies[body].recompute_mass_properties_from_colliders(&world.colliders);
            }
        }
        for (handle, motion, _) in self.motions {
            motion.write_to(&mut world.bodies[handle]);
            move_colliders(world, handle);
        }
    }
}

fn is_still(body: &RigidBody) -> bool {
    body.is_fixed() || body.is_sleeping()
}

/// Or enabled. `None` if no earlier frame has the body.
fn was_moved(
    world: &PhysicsWorld,
    handle: RigidBodyHandle,
    earlier: impl Fn(RigidBodyHandle) -> Option<Motion>,
) -> Option<bool> {
    earlier(handle).map(|it| !it.is_enabled() || it.pose() != *world.bodies[handle].position())
}

/// Has the next step look again at a pair that rapier takes to rest, if the game may have brought it together.
pub fn mark_if_moved(
    world: &mut PhysicsWorld,
    pair: [ColliderHandle; 2],
    earlier: impl Fn(RigidBodyHandle) -> Option<Motion>,
) {
    let has_sensor = pair.iter().any(|&it| world.colliders[it].is_sensor());
    for handle in pair {
        let collider = &world.colliders[handle];
        let Some(body) = collider.parent().filter(|&it| is_still(&world.bodies[it])) else {
            continue;
        };
        // A mark wakes all that lies on the collider, so in doubt the ground is left alone.
        let is_harmless =
            if has_sensor { collider.is_sensor() } else { !world.bodies[body].is_fixed() };
        match (was_moved(world, body, &earlier), *collider.position()) {
            (Some(true), _) => move_colliders(world, body),
            (None, pose) if is_harmless => world.colliders[handle].set_position(pose),
            _ => {}
        }
    }
}

/// Well beyond the drift up to which rapier carries a contact along.
fn reach(world: &PhysicsWorld) -> Real {
    0.25 * world.integration_parameters.length_unit
}

fn set_skin(collider: &mut Collider, skin: Real) {
    collider.set_contact_skin(skin);
    collider.set_position(*collider.position());
    renew_pairs(collider);
}

/// After no more than a move, rapier would go on with its old contacts, and its larger bounds.
fn renew_pairs(collider: &mut Collider) {
    let groups = collider.solver_groups();
    collider.set_solver_groups(groups.with_filter(!groups.filter));
    collider.set_solver_groups(groups);
}
