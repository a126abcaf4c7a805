//! Which colliders touch, so that the step after a resume reports what it did the first time.
//!
//! rapier detects collisions at the start of a step, and reports how they differ from those of the
//! step before. So frame N has the touches of the poses of frame N - 1, as the game's hooks judged
//! them. A restore leaves those of frame N, without hooks.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::body::{Motion, move_colliders};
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
const MOST_ROUNDS: usize = 12;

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
    let in_time = recorded.iter().map(|it| it.sorted()).filter(|it| !is_immune(it));
    let wanted: Vec<_> = in_time.chain(current(world).into_iter().filter(is_immune)).collect();
    let states = wanted.iter().filter(|it| it.state != 0);
    let mut hooks = Recorded {
        touches: wanted.iter().copied().collect(),
        pairs: wanted.iter().map(|it| it.colliders).collect(),
        states: states.map(|&it| (Touch { state: 0, ..it }, it.state)).collect(),
    };

    let mut changed = Changed::default();
    for _ in 0..MOST_ROUNDS {
        let present = current(world);
        let is_present: HashSet<_> = present.iter().collect();
        let missing = || wanted.iter().filter(|it| !is_present.contains(it));
        let wrong = present.iter().filter(|it| !hooks.touches.contains(*it)).chain(missing());
        let mut has_changed = false;
        for collider in wrong.flat_map(|it| it.colliders) {
            has_changed |= world.colliders.get(collider).is_some_and(is_observed)
                && changed.hook(world, collider);
        }
        let mut parted: Vec<_> = missing().flat_map(|it| it.bodies(world)).collect();
        parted.sort_unstable_by_key(|it| it.into_raw_parts());
        parted.dedup();
        for body in parted.into_iter().filter(|it| !immune.contains(it)) {
            has_changed |= changed.move_back(world, body, &earlier);
        }
        // No pose has a contact that rapier has carried along from an earlier step.
        if !has_changed {
            for collider in missing().flat_map(|it| it.colliders) {
                has_changed |= changed.widen(world, collider);
            }
            // Nor an overlap, if the game had moved a body for the step or the frame before is gone.
            for collider in missing().flat_map(|it| it.colliders) {
                has_changed |= changed.swell(world, collider, &mut hooks);
            }
        }
        if !has_changed {
            break;
        }
        settle::settle(world, immune, &hooks);
    }
    settle::renew_sleeping_islands(world, immune, &hooks);
    changed.undo(world);
}

/// What was done to the world to find its touches.
#[derive(Default)]
struct Changed {
    hooks: Vec<(ColliderHandle, ActiveHooks)>,
    skins: Vec<(ColliderHandle, Real)>,
    shapes: Vec<(ColliderHandle, SharedShape)>,
    /// With how often each has been moved.
    motions: Vec<(RigidBodyHandle, Motion, u8)>,
}

impl Changed {
    /// Has rapier ask again about each pair of a collider. Tells whether that is new.
    fn hook(&mut self, world: &mut PhysicsWorld, handle: ColliderHandle) -> bool {
        let is_new = self.hooks.iter().all(|it| it.0 != handle);
        if is_new {
            let collider = &mut world.colliders[handle];
            self.hooks.push((handle, collider.active_hooks()));
            collider.set_active_hooks(ActiveHooks::all());
            collider.set_position(*collider.position());
        }
        is_new
    }

    /// Has the collider of a body that was moved back touch all that is near. Tells whether that is new.
    fn widen(&mut self, world: &mut PhysicsWorld, handle: ColliderHandle) -> bool {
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

    /// Makes a sensor a ball that reaches all that it is to overlap. Tells whether that is new.
    fn swell(
        &mut self,
        world: &mut PhysicsWorld,
        handle: ColliderHandle,
        hooks: &mut Recorded,
    ) -> bool {
        let is_new = |it: &&Collider| it.is_sensor() && self.shapes.iter().all(|it| it.0 != handle);
        let Some(sensor) = world.colliders.get(handle).filter(is_new) else { return false };
        // It keeps the overlaps that are not recorded.
        let overlaps = world.narrow_phase.intersection_pairs_with(handle).filter(|it| it.2);
        let is_recorded = |it: &ColliderHandle| is_observed(&world.colliders[*it]);
        let pairs = overlaps.map(|(a, b, _)| Touch::of(a, b).colliders);
        hooks.pairs.extend(pairs.filter(|pair| !pair.iter().any(is_recorded)));

        let others = hooks.pairs.iter().filter(|pair| pair.contains(&handle)).flatten();
        let distances = others
            .filter_map(|&other| world.colliders.get(other))
            .map(|it| it.shape().distance_to_point(it.position(), sensor.translation(), true));
        let radius = distances.fold(0.0, Real::max) + reach(world);
        self.shapes.push((handle, sensor.shared_shape().clone()));
        // That shifts its body's center of mass, which can round the pose.
        sensor.parent().into_iter().for_each(|body| _ = self.keep_motion(world, body));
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
    /// call goes back along its velocity. Tells whether there was anything left to try.
    fn move_back(
        &mut self,
        world: &mut PhysicsWorld,
        handle: RigidBodyHandle,
        earlier: impl Fn(RigidBodyHandle) -> Option<Motion>,
    ) -> bool {
        let body = &world.bodies[handle];
        if body.is_fixed() || body.is_sleeping() {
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

    fn undo(self, world: &mut PhysicsWorld) {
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
