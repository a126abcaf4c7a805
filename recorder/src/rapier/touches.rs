//! Which colliders touch, so that the step after a resume reports what it did the first time.
//!
//! rapier detects collisions at the start of a step, and reports how they differ from those of the
//! step before. So frame N has the touches of the poses of frame N - 1, as the game's hooks judged
//! them. A restore leaves those of frame N, without hooks.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::adjustments::{Adjustments, mark_if_moved};
use super::body::Motion;
use super::engine::*;
use super::settle;
use crate::Recordable;

/// Of a pair with events or hooks: that it touches, or the state that a hook keeps in one of its
/// manifolds.
#[derive(Recordable, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Touch {
    colliders: [ColliderHandle; 2],
    subshapes: [u32; 2],
    /// 0 for a touch.
    state: u32,
}

impl Touch {
    fn of(a: ColliderHandle, b: ColliderHandle) -> Self {
        Self { colliders: [a, b], subshapes: [0; 2], state: 0 }.sorted()
    }

    fn in_manifold(colliders: [ColliderHandle; 2], manifold: &ContactManifold, state: u32) -> Self {
        Self { colliders, subshapes: [manifold.subshape1, manifold.subshape2], state }.sorted()
    }

    /// rapier may find a pair again the other way round.
    fn sorted(mut self) -> Self {
        if !self.colliders.is_sorted_by_key(|it| it.into_raw_parts()) {
            self.colliders.reverse();
            self.subshapes.reverse();
        }
        self
    }

    fn bodies(&self, world: &PhysicsWorld) -> impl Iterator<Item = RigidBodyHandle> + use<> {
        self.colliders
            .map(|it| world.colliders.get(it).and_then(Collider::parent))
            .into_iter()
            .flatten()
    }
}

#[inline]
pub fn is_observed(collider: &Collider) -> bool {
    collider.active_events().contains(ActiveEvents::COLLISION_EVENTS)
        || !collider.active_hooks().is_empty()
}

/// `observed` are the colliders for which [`is_observed`] holds.
pub fn list(world: &PhysicsWorld, observed: &[ColliderHandle], touches: &mut Vec<Touch>) {
    touches.clear();
    for &own in observed {
        // A pair of two is listed by its first.
        let is_own = |first| first == own || !world.colliders.get(first).is_some_and(is_observed);
        for pair in world.narrow_phase.contact_pairs_with(own).filter(|it| is_own(it.collider1)) {
            touches.extend(
                pair.has_any_active_contact().then(|| Touch::of(pair.collider1, pair.collider2)),
            );
            let kept = pair.manifolds().iter().filter(|manifold| manifold.data.user_data != 0);
            touches.extend(kept.map(|it| {
                Touch::in_manifold([pair.collider1, pair.collider2], it, it.data.user_data)
            }));
        }
        let overlaps = world.narrow_phase.intersection_pairs_with(own);
        touches.extend(overlaps.filter(|it| it.2 && is_own(it.0)).map(|(a, b, _)| Touch::of(a, b)));
    }
}

/// Hooks that answer as the recorded frame does.
struct Recorded {
    touches: HashSet<Touch>,
    pairs: HashSet<[ColliderHandle; 2]>,
    /// By the touch of the manifold, with a state of 0.
    states: HashMap<Touch, u32>,
}

impl Recorded {
    fn new(world: &PhysicsWorld, wanted: &[Touch]) -> Self {
        // A sensor that is not observed keeps its other overlaps, should it be hooked.
        let is_observed = |&it: &_| world.colliders.get(it).is_some_and(is_observed);
        let overlaps = world.narrow_phase.intersection_pairs().filter(|it| it.2);
        let unobserved = overlaps
            .map(|(a, b, _)| Touch::of(a, b).colliders)
            .filter(|pair| !pair.iter().any(is_observed));
        let states = wanted.iter().filter(|it| it.state != 0);
        Self {
            touches: wanted.iter().copied().collect(),
            pairs: wanted.iter().map(|it| it.colliders).chain(unobserved).collect(),
            states: states.map(|&it| (Touch { state: 0, ..it }, it.state)).collect(),
        }
    }
}

impl PhysicsHooks for Recorded {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        self.filter_intersection_pair(pair).then_some(SolverFlags::COMPUTE_RIGID_IMPULSES)
    }

    fn filter_intersection_pair(&self, pair: &PairFilterContext) -> bool {
        self.pairs.contains(&Touch::of(pair.collider1, pair.collider2).colliders)
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        let colliders @ [a, b] = [pair.collider1, pair.collider2];
        let Some(contacts) = pair.rigid_mut() else { return };
        let state = self.states.get(&Touch::in_manifold(colliders, contacts.manifold, 0));
        *contacts.user_data = state.copied().unwrap_or(0);
        if !self.touches.contains(&Touch::of(a, b)) {
            contacts.solver_contacts.clear();
        }
    }
}

/// Moving a body back can part it from its neighbours, which then have to follow.
const MOST_ROUNDS: usize = 16;

/// Gives a settled world the `recorded` touches, and renews its sleeping islands. `earlier` has the
/// motion of a body in the frame before.
pub fn restore(
    world: &mut PhysicsWorld,
    recorded: &[Touch],
    immune: &HashSet<RigidBodyHandle>,
    earlier: impl Fn(RigidBodyHandle) -> Option<Motion>,
) {
    let observed: Vec<_> =
        world.colliders.iter().filter(|it| is_observed(it.1)).map(|it| it.0).collect();
    let current = |world: &PhysicsWorld| {
        let mut touches = Vec::new();
        list(world, &observed, &mut touches);
        touches
    };
    let is_immune = |touch: &Touch| touch.bodies(world).any(|body| immune.contains(&body));
    let is_there = |it| world.colliders.get(it).is_some_and(Collider::is_enabled);
    let possible = recorded.iter().filter(|it| it.colliders.into_iter().all(is_there));
    let in_time = possible.map(|it| it.sorted()).filter(|it| !is_immune(it));
    let wanted: Vec<_> = in_time.chain(current(world).into_iter().filter(is_immune)).collect();
    let hooks = Recorded::new(world, &wanted);

    let mut adjustments = Adjustments::default();
    let early = current(world).into_iter().filter(|it| !hooks.touches.contains(it));
    let early: Vec<_> = early.map(|it| it.colliders).collect();
    for _ in 0..MOST_ROUNDS {
        let present = current(world);
        let is_present: HashSet<_> = present.iter().collect();
        let missing: Vec<_> = wanted.iter().filter(|it| !is_present.contains(it)).collect();
        let extra = present.iter().filter(|it| !hooks.touches.contains(*it));
        let mut has_changed = false;
        for collider in extra.chain(missing.iter().copied()).flat_map(|it| it.colliders) {
            has_changed |= world.colliders.get(collider).is_some_and(is_observed)
                && adjustments.hook(world, collider);
        }
        let mut parted: Vec<_> = missing.iter().flat_map(|it| it.bodies(world)).collect();
        parted.sort_unstable_by_key(|it| it.into_raw_parts());
        parted.dedup();
        for body in parted.into_iter().filter(|it| !immune.contains(it)) {
            has_changed |= adjustments.move_back(world, body, &earlier);
        }
        if !has_changed && !force(world, &missing, &hooks, &mut adjustments) {
            break;
        }
        settle::settle(world, immune, &hooks);
    }
    settle::renew_sleeping_islands(world, immune, &hooks);
    adjustments.undo(world);
    // These touches are to start in the next step.
    early.into_iter().for_each(|pair| mark_if_moved(world, pair, &earlier));
}

/// Brings about touches that no kept pose has. rapier may have carried them along from an earlier step,
/// or the game may have moved a body for the step. Tells whether there was anything left to try.
fn force(
    world: &mut PhysicsWorld,
    missing: &[&Touch],
    hooks: &Recorded,
    adjustments: &mut Adjustments,
) -> bool {
    let mut has_changed = false;
    for collider in missing.iter().flat_map(|it| it.colliders) {
        let others = hooks.pairs.iter().filter(|it| it.contains(&collider)).flatten();
        has_changed |= adjustments.widen(world, collider);
        has_changed |= adjustments.swell(world, collider, others.copied());
    }
    // However wide their skins, two boxes have no contact from corner to corner.
    if !has_changed {
        for [a, b] in missing.iter().map(|it| it.colliders) {
            has_changed |= adjustments.nudge(world, a, b) || adjustments.nudge(world, b, a);
        }
    }
    has_changed
}
