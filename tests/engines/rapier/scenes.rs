//! Worlds to rewind, and a copy of one that owes nothing to the library.

use recorder::{PlaybackController, Timeline};

use super::adapter::Sets;
use super::engine::*;
use super::{spin, turning_bits};

pub fn xy(x: f32, y: f32) -> Vector {
    Vector::X * x + Vector::Y * y
}

pub fn block(half_extents: Vector) -> ColliderBuilder {
    ColliderBuilder::new(SharedShape::new(Cuboid::new(half_extents)))
}

pub fn add_box(world: &mut PhysicsWorld, x: f32, y: f32) -> RigidBodyHandle {
    world.insert(RigidBodyBuilder::dynamic().translation(xy(x, y)), block(Vector::splat(0.5))).0
}

/// Ground whose top is at height 0.
pub fn ground() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.insert(RigidBodyBuilder::fixed().translation(xy(0.0, -50.0)), block(Vector::splat(50.0)));
    world
}

/// Leaning stacks that fall into each other.
pub fn pile(boxes: usize) -> PhysicsWorld {
    let mut world = ground();
    for at in 0..boxes {
        let (column, row) = ((at % 4) as f32, (at / 4) as f32);
        add_box(&mut world, column * 1.05 + row * 0.35, 0.55 + row * 1.05);
    }
    world
}

pub fn rope() -> SpringJointBuilder {
    SpringJointBuilder::new(1.5, 200.0, 2.0)
}

pub fn hinge() -> GenericJointBuilder {
    GenericJointBuilder::new(JointAxesMask::LIN_AXES).local_anchor1(xy(1.2, 0.0))
}

/// One frame of a game whose input depends only on `frame`. `remove` takes a body out.
pub fn play(
    world: &mut PhysicsWorld,
    frame: u64,
    remove: impl FnOnce(&mut PhysicsWorld, RigidBodyHandle),
) {
    let mut rng = fastrand::Rng::with_seed(frame);
    let bodies = world.bodies.iter().filter(|(_, body)| body.is_dynamic() && body.is_enabled());
    let bodies: Vec<_> = bodies.map(|(handle, _)| handle).collect();
    let body = bodies[rng.usize(..bodies.len())];
    match rng.u32(..16) {
        0 => remove(world, body),
        1 => {
            let new = add_box(world, rng.f32() * 8.0, 8.0);
            world.insert_impulse_joint(body, new, rope());
        }
        2 => world.bodies[body].set_linvel(xy(rng.f32() * 4.0, 4.0), true),
        3 => world.bodies[body].set_angvel(spin(3.0), true),
        4 => drop(world.insert_collider(ColliderBuilder::ball(0.55), Some(body))),
        5 => {
            let joint = world.impulse_joints().find(|it| it.1.data.is_enabled()).map(|it| it.0);
            joint.map(|joint| world.remove_impulse_joint(joint));
        }
        _ => {}
    }
    world.step();
}

pub fn remove_directly(world: &mut PhysicsWorld, body: RigidBodyHandle) {
    world.remove_body(body);
}

/// Steps and records `frames` frames.
pub fn run<R>(playback: &mut PlaybackController<R>, world: &mut PhysicsWorld, frames: u64)
where
    R: for<'a> Timeline<State<'a> = &'a mut PhysicsWorld>,
{
    for _ in 0..frames {
        world.step();
        playback.update(world).unwrap();
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Body {
    bits: Vec<u32>,
    body_type: u8,
    is_sleeping: bool,
    colliders: usize,
    joints: usize,
}

pub fn body(world: &PhysicsWorld, handle: RigidBodyHandle) -> Body {
    let body = &world.bodies[handle];
    let mut bits = turning_bits(body);
    bits.extend(
        [body.translation(), body.linvel()].iter().flat_map(|it| it.to_array()).map(f32::to_bits),
    );
    Body {
        bits,
        body_type: body.body_type() as u8,
        is_sleeping: body.is_sleeping(),
        colliders: body.colliders().iter().filter(|&&it| world.colliders[it].is_enabled()).count(),
        joints: world.impulse_joints.attached_enabled_joints(handle).count(),
    }
}

pub fn with_handles(world: &PhysicsWorld) -> Vec<(RigidBodyHandle, Body)> {
    let enabled = world.bodies.iter().filter(|(_, body)| body.is_enabled());
    enabled.map(|(handle, _)| (handle, body(world, handle))).collect()
}

/// The enabled bodies, whatever their handles.
pub fn bodies(world: &PhysicsWorld) -> Vec<Body> {
    let mut bodies: Vec<_> = with_handles(world).into_iter().map(|(_, body)| body).collect();
    bodies.sort();
    bodies
}

/// The body that a ray from above hits at `x`.
pub fn body_under(world: &PhysicsWorld, x: f32) -> Option<RigidBodyHandle> {
    let hit =
        world.cast_ray(&Ray::new(xy(x, 90.0), -Vector::Y), 200.0, true, QueryFilter::default());
    world.colliders[hit?.0].parent()
}

pub fn sets(world: &mut PhysicsWorld) -> Sets<'_> {
    Sets {
        gravity: &mut world.gravity,
        integration_parameters: &mut world.integration_parameters,
        physics_pipeline: &mut world.physics_pipeline,
        islands: &mut world.islands,
        broad_phase: &mut world.broad_phase,
        narrow_phase: &mut world.narrow_phase,
        bodies: &mut world.bodies,
        colliders: &mut world.colliders,
        impulse_joints: &mut world.impulse_joints,
        multibody_joints: &mut world.multibody_joints,
        soft_bodies: &mut world.soft_bodies,
        ccd_solver: &mut world.ccd_solver,
    }
}
