//! One frame of the whole engine.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;
use core::fmt::Debug;

use super::body::{Motion, move_colliders};
use super::engine::*;
use super::pipeline::renew_pipeline;
use crate::Divergence;

macro_rules! snapshot {
    ($($field:ident: $Type:ty,)*) => {
        pub struct Snapshot {
            $($field: $Type,)*
            /// The bodies that jumped to this frame.
            teleported: Vec<RigidBodyHandle>,
        }

        impl Snapshot {
            pub fn of(world: &PhysicsWorld, teleported: Vec<RigidBodyHandle>) -> Self {
                Self { $($field: world.$field.clone(),)* teleported }
            }

            fn copy_to(&self, world: &mut PhysicsWorld) {
                $(world.$field.clone_from(&self.$field);)*
            }
        }
    };
}

snapshot! {
    gravity: Vector,
    integration_parameters: IntegrationParameters,
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    impulse_joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    soft_bodies: SoftBodySet,
}

impl Snapshot {
    pub fn into_teleported(self) -> Vec<RigidBodyHandle> {
        self.teleported
    }

    pub fn motions(&self) -> Vec<Motion> {
        self.bodies.iter().map(|(_, body)| Motion::of(body)).collect()
    }

    pub fn restore(&self, world: &mut PhysicsWorld) {
        self.copy_to(world);
        // These cache joints and fixed colliders of the frame that is being left.
        renew_pipeline(world);
        world.ccd_solver = CCDSolver::new();
    }

    /// Moves the bodies of a world that shows this frame some of the way to `next`.
    pub fn blend(&self, world: &mut PhysicsWorld, next: &Self, fraction: f32) {
        for (handle, body) in self.bodies.iter() {
            let target = next.bodies.get(handle).filter(|_| !next.teleported.contains(&handle));
            let pose =
                target.and_then(|it| Motion::of(body).pose_towards(&Motion::of(it), fraction));
            let Some(pose) = pose.filter(|_| !body.is_soft_frame()) else { continue };
            world.bodies[handle].set_position(pose, false);
            move_colliders(world, handle);
        }
    }

    /// The first difference that a game can see. One in the solver's memory shows a frame later.
    pub fn compare(&self, world: &PhysicsWorld, frame: u64) -> Option<Divergence> {
        let bodies = || {
            let (recorded, repeated) = (self.bodies.iter(), world.bodies.iter());
            compare_sets(frame, recorded, repeated, |a, b| {
                let (recorded, repeated) = (Motion::of(a), Motion::of(b));
                let vector = recorded.difference(&repeated).map(|(field, both)| show(field, both));
                vector
                    .or_else(|| unequal("body_type", a.body_type(), b.body_type()))
                    .or_else(|| unequal("is_sleeping", a.is_sleeping(), b.is_sleeping()))
                    .or_else(|| unequal("is_enabled", a.is_enabled(), b.is_enabled()))
                    .or_else(|| unequal("user_force", a.user_force(), b.user_force()))
                    .or_else(|| unequal("user_torque", a.user_torque(), b.user_torque()))
            })
        };
        let colliders = || {
            compare_sets(frame, self.colliders.iter(), world.colliders.iter(), |a, b| {
                unequal("position", a.position(), b.position())
                    .or_else(|| unequal("is_enabled", a.is_enabled(), b.is_enabled()))
            })
        };
        let joints = || {
            let (recorded, repeated) = (self.impulse_joints.iter(), world.impulse_joints.iter());
            compare_sets(frame, recorded, repeated, |a, b| unequal("data", &a.data, &b.data))
        };
        let soft_bodies = || {
            compare_sets(frame, self.soft_bodies.iter(), world.soft_bodies.iter(), |a, b| {
                let mut particles = a.particles().iter().zip(b.particles());
                unequal("num_particles", a.num_particles(), b.num_particles()).or_else(|| {
                    particles.find_map(|(a, b)| unequal("particles", a.position(), b.position()))
                })
            })
        };
        unequal("gravity", self.gravity, world.gravity)
            .map(|difference| diverge::<PhysicsWorld>(frame, None, difference))
            .or_else(bodies)
            .or_else(colliders)
            .or_else(joints)
            .or_else(soft_bodies)
    }
}

/// A field, with its recorded and its repeated value.
type Difference = (&'static str, [String; 2]);

fn show(field: &'static str, both: [impl Debug; 2]) -> Difference {
    (field, both.map(|value| format!("{value:?}")))
}

fn unequal<T: PartialEq + Debug>(field: &'static str, a: T, b: T) -> Option<Difference> {
    // NaN is unequal to itself, but prints the same.
    (a != b).then(|| show(field, [a, b])).filter(|(_, [a, b])| a != b)
}

fn diverge<T>(frame: u64, entity: Option<String>, (field, [a, b]): Difference) -> Divergence {
    let mut divergence = Divergence::new(frame, type_name::<T>(), a, b);
    (divergence.entity, divergence.field) = (entity, field.into());
    divergence
}

fn compare_sets<'a, H: PartialEq + Debug + Copy, T: 'a>(
    frame: u64,
    recorded: impl Iterator<Item = (H, &'a T)>,
    repeated: impl Iterator<Item = (H, &'a T)>,
    compare: impl Fn(&T, &T) -> Option<Difference>,
) -> Option<Divergence> {
    let (recorded, repeated): (Vec<_>, Vec<_>) = (recorded.collect(), repeated.collect());
    let name = |handle: H| Some(format!("{handle:?}"));
    let shared = recorded.iter().zip(&repeated).take_while(|(a, b)| a.0 == b.0).count();
    let (a, b) = (&recorded[shared..], &repeated[shared..]);
    let only_in = |own: &[(H, &T)], other: &[(H, &T)]| {
        own.iter().map(|it| it.0).find(|&handle| other.iter().all(|it| it.0 != handle))
    };
    let missing = only_in(a, b).map(|handle| (handle, "present", "absent"));
    if let Some((handle, a, b)) = missing.or_else(|| Some((only_in(b, a)?, "absent", "present"))) {
        let mut divergence = Divergence::new(frame, "", a, b);
        divergence.entity = name(handle);
        return Some(divergence);
    }
    recorded.iter().zip(&repeated).find_map(|(&(handle, a), &(other, b))| {
        let difference = unequal("order", handle, other).or_else(|| compare(a, b))?;
        Some(diverge::<T>(frame, name(handle), difference))
    })
}
