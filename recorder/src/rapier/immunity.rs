//! Simulating the immune bodies while the rest plays back.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::body::Motion;
use super::engine::*;

/// A playhead that moves further than this in one step has jumped, and pushes nothing on its way.
const FASTEST_PLAYBACK: f64 = 16.0;

/// The rewinding bodies as the immune ones last met them.
#[derive(Default)]
pub struct Sweep {
    position: f64,
    /// Sorted by index.
    from: Vec<(RigidBodyHandle, Motion)>,
    to: Vec<(RigidBodyHandle, Motion)>,
}

impl Sweep {
    /// Makes the next step start from the world as it is, with the playhead at `position`.
    pub fn start(
        &mut self,
        world: &PhysicsWorld,
        immune: &HashSet<RigidBodyHandle>,
        position: f64,
    ) {
        self.position = position;
        self.from.clear();
        if !immune.is_empty() {
            let moving = world.bodies.iter().filter(|(_, it)| it.is_enabled() && !it.is_fixed());
            let rewinding = moving.filter(|(handle, _)| !immune.contains(handle));
            self.from.extend(rewinding.map(|(handle, body)| (handle, Motion::of(body))));
        }
    }

    /// Runs `step` with each rewinding body as a kinematic one that travels from where it was
    /// last shown to where it is. So it carries and pushes immune bodies, and never yields.
    pub fn step(
        &mut self,
        world: &mut PhysicsWorld,
        immune: &HashSet<RigidBodyHandle>,
        position: f64,
        step: impl FnOnce(&mut PhysicsWorld),
    ) {
        let frames = (position - self.position).abs();
        core::mem::swap(&mut self.from, &mut self.to);
        self.start(world, immune, position);
        let (last, shown) = (&self.to, &self.from);
        let IntegrationParameters { dt, length_unit, .. } = world.integration_parameters;
        for (handle, motion) in shown {
            // What went further than its speed explains was teleported.
            let is_plausible = |last: &&Motion| {
                let reach = 2.0 * last.speed().max(motion.speed()) * dt * frames as f32;
                let distance = last.pose().translation.distance(motion.pose().translation);
                frames <= FASTEST_PLAYBACK && distance <= reach + length_unit / 2.0
            };
            let at =
                last.binary_search_by_key(&handle.into_raw_parts(), |it| it.0.into_raw_parts());
            let start = at.ok().map(|at| &last[at].1).filter(is_plausible).unwrap_or(motion);
            let body = &mut world.bodies[*handle];
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            body.set_position(start.pose(), true);
            body.set_next_kinematic_position(motion.pose());
        }
        step(world);
        for (handle, motion) in shown {
            motion.write_to(&mut world.bodies[*handle]);
        }
    }

    pub fn bytes(&self) -> usize {
        (self.from.capacity() + self.to.capacity()) * size_of::<(RigidBodyHandle, Motion)>()
    }
}
