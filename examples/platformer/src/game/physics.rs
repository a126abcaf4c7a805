//! The link between entities and rapier's bodies.

use rapier2d::prelude::*;
use recorder::Recordable;
use recorder::components::Transform2;

use super::scene::Scene;
use super::{Area, DELTA, Terrain};

/// In tiles per second squared.
pub const GRAVITY: f32 = 40.0;

/// The rigid body of an entity.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Body(pub RigidBodyHandle);

/// Shards and the player pass through each other, so debris never blocks the way.
pub const PLAYER_GROUPS: InteractionGroups = groups(Group::GROUP_1, Group::GROUP_2);
pub const SHARD_GROUPS: InteractionGroups = groups(Group::GROUP_2, Group::GROUP_1);

const fn groups(own: Group, ignored: Group) -> InteractionGroups {
    InteractionGroups::new(own, ignored.complement(), InteractionTestMode::And)
}

pub fn world(terrain: &Terrain) -> PhysicsWorld {
    let mut physics = PhysicsWorld::new();
    physics.gravity = Vector::new(0.0, -GRAVITY);
    physics.integration_parameters.dt = DELTA;
    for strip in terrain.rock() {
        insert_box(&mut physics, RigidBodyBuilder::fixed(), strip);
    }
    physics
}

pub fn insert_box(physics: &mut PhysicsWorld, body: RigidBodyBuilder, area: Area) -> Body {
    let collider = ColliderBuilder::cuboid(area.size[0] / 2.0, area.size[1] / 2.0);
    Body(physics.insert(body.translation(area.center.into()), collider).0)
}

/// Moves an entity to `goal`, and has its kinematic body sweep there in the next step.
///
/// The entity has the last word, because an immune one goes on while its body is rewound.
pub fn drive(physics: &mut PhysicsWorld, body: Body, transform: &mut Transform2, goal: [f32; 2]) {
    let (body, from) = (&mut physics.bodies[body.0], Vector::from(transform.translation));
    body.set_translation(from, true);
    body.set_linvel((Vector::from(goal) - from) / DELTA, true);
    transform.translation = goal;
}

pub fn step(scene: &mut Scene) {
    scene.physics.step();
    for (body, transform) in scene.world.query_mut::<(&Body, &mut Transform2)>() {
        let body = &scene.physics.bodies[body.0];
        if body.is_dynamic() {
            transform.translation = body.translation().into();
            transform.rotation = body.rotation().angle();
        }
    }
}
