//! The two ways in which a game holds rapier.

use alloc::boxed::Box;
use core::{fmt, mem};

use super::engine::*;

/// How a game holds rapier: [`Whole`] or [`Loose`].
pub trait Physics: Lend {}

/// Out of a game's reach, which seals [`Physics`].
pub trait Lend: Default + 'static {
    type State<'a>;

    fn lend<R>(
        &mut self,
        state: &mut Self::State<'_>,
        work: impl FnOnce(&mut PhysicsWorld) -> R,
    ) -> R;

    fn has_only_rigid_bodies(state: &Self::State<'_>) -> bool;
}

fn are_empty(multibody_joints: &MultibodyJointSet, soft_bodies: &SoftBodySet) -> bool {
    soft_bodies.is_empty() && multibody_joints.iter().next().is_none()
}

/// The game passes a `&mut PhysicsWorld`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Whole;

impl Physics for Whole {}

impl Lend for Whole {
    type State<'a> = &'a mut PhysicsWorld;

    fn lend<R>(
        &mut self,
        world: &mut &mut PhysicsWorld,
        work: impl FnOnce(&mut PhysicsWorld) -> R,
    ) -> R {
        work(world)
    }

    fn has_only_rigid_bodies(world: &&mut PhysicsWorld) -> bool {
        are_empty(&world.multibody_joints, &world.soft_bodies)
    }
}

/// The game passes [`Sets`].
#[derive(Default)]
pub struct Loose(Box<PhysicsWorld>);

impl Physics for Loose {}

impl Lend for Loose {
    type State<'a> = Sets<'a>;

    fn lend<R>(&mut self, sets: &mut Sets<'_>, work: impl FnOnce(&mut PhysicsWorld) -> R) -> R {
        /// Hands the sets back even if one of the game's hooks panics.
        struct Loan<'a>(Sets<'a>, &'a mut PhysicsWorld);

        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.0.swap(self.1);
            }
        }

        sets.swap(&mut self.0);
        let loan = Loan(sets.reborrow(), &mut self.0);
        work(loan.1)
    }

    fn has_only_rigid_bodies(sets: &Sets<'_>) -> bool {
        are_empty(sets.multibody_joints, sets.soft_bodies)
    }
}

macro_rules! sets {
    ($($field:ident: $Type:ty,)*) => {
        /// Everything that `PhysicsPipeline::step` takes, for a game without a `PhysicsWorld`.
        pub struct Sets<'a> {
            $(
                #[doc = concat!("As `PhysicsWorld::", stringify!($field), "`.")]
                pub $field: &'a mut $Type,
            )*
        }

        impl Sets<'_> {
            /// The same sets for a shorter time, to pass them to more than one call.
            pub fn reborrow(&mut self) -> Sets<'_> {
                Sets { $($field: self.$field,)* }
            }

            fn swap(&mut self, world: &mut PhysicsWorld) {
                $(mem::swap(self.$field, &mut world.$field);)*
            }
        }
    };
}

sets! {
    gravity: Vector,
    integration_parameters: IntegrationParameters,
    physics_pipeline: PhysicsPipeline,
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    impulse_joints: ImpulseJointSet,
    multibody_joints: MultibodyJointSet,
    soft_bodies: SoftBodySet,
    ccd_solver: CCDSolver,
}

impl fmt::Debug for Sets<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sets").field("bodies", &self.bodies.len()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Loose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loose").finish_non_exhaustive()
    }
}
