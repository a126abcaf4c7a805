//! Estimating the heap memory of a clone of the engine, most of which rapier keeps private.

use super::engine::*;

/// The most that the world has held, since rapier's tables do not shrink.
#[derive(Default)]
pub struct Scale {
    body_slots: usize,
    collider_slots: usize,
    pairs: usize,
}

/// The bytes that the islands, the broad phase and the narrow phase keep for each item. The tests
/// hold the sum against a counting allocator.
const PER_WORLD: usize = 5_500;
const PER_BODY: usize = 100;
const PER_COLLIDER: usize = 100 + 48 * DIM;
const PER_PAIR: usize = 280;
const PER_JOINT: usize = 120;

/// The narrow phase keeps this many former pairs for reuse.
const RETIRED_PAIRS: usize = 2048;

/// An arena starts with four slots, and doubles.
fn slots(indices: impl Iterator<Item = u32>) -> usize {
    indices.last().map_or(0, |last| last as usize + 1).next_power_of_two().max(4)
}

impl Scale {
    pub fn weigh(&mut self, world: &PhysicsWorld) -> usize {
        let bodies = slots(world.bodies.iter().map(|it| it.0.into_raw_parts().0));
        let colliders = slots(world.colliders.iter().map(|it| it.0.into_raw_parts().0));
        let (mut pairs, mut contacts) = (0, 0);
        for pair in world.narrow_phase.contact_pairs() {
            pairs += 1;
            contacts += size_of::<ContactPair>() + contact_bytes(pair);
        }
        pairs += world.narrow_phase.intersection_pairs().count();
        self.body_slots = self.body_slots.max(bodies);
        self.collider_slots = self.collider_slots.max(colliders);
        self.pairs = self.pairs.max(pairs);

        PER_WORLD
            + self.body_slots * (size_of::<RigidBody>() + PER_BODY)
            + self.collider_slots * (size_of::<Collider>() + PER_COLLIDER)
            + self.pairs * PER_PAIR
            + contacts
            + (self.pairs - pairs).min(RETIRED_PAIRS) * size_of::<ContactPair>()
            + world.impulse_joints.len() * (size_of::<ImpulseJoint>() + PER_JOINT)
            + world.multibody_joints.multibodies().map(multibody_bytes).sum::<usize>()
            + world.soft_bodies.iter().map(|(_, body)| soft_body_bytes(body)).sum::<usize>()
    }
}

fn contact_bytes(pair: &ContactPair) -> usize {
    let Some(rigid) = pair.rigid() else { return 0 };
    let manifolds = rigid.manifolds.iter().chain(&rigid.solver_clusters);
    let bytes = |manifold: &ContactManifold| {
        // In 2D, the contacts are inside the manifold.
        let contacts =
            size_of_val(&manifold.points[..]) + size_of_val(&manifold.data.solver_contacts[..]);
        size_of::<ContactManifold>() + if DIM == 3 { contacts } else { 0 }
    };
    manifolds.map(bytes).sum()
}

fn multibody_bytes(multibody: &Multibody) -> usize {
    // Each link has three Jacobians, and the whole has four mass matrices.
    let (links, dofs) = (multibody.num_links(), multibody.ndofs());
    let numbers = (links * 3 * SPATIAL_DIM + 4 * dofs + 32) * dofs;
    4 * size_of::<Multibody>() + links * (size_of::<MultibodyLink>() + 400) + 4 * numbers
}

fn soft_body_bytes(body: &SoftBody) -> usize {
    4 * size_of::<SoftBody>() + body.num_particles() * 400 * DIM
}
