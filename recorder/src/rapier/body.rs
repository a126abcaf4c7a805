//! What is recorded of a body, and how it gets past rapier's setters unchanged.

use super::dim::{self, Spin, Turn};
use super::engine::*;
use crate::Recordable;

#[derive(Recordable, Clone, Copy)]
pub struct Motion {
    translation: [f32; DIM],
    #[record(blend = dim::blend_turn)]
    rotation: Turn,
    linvel: [f32; DIM],
    angvel: Spin,
    /// The body type and two flags. They share a field because each field takes time to record.
    status: u8,
}

const TYPE: u8 = 0b111;
const ASLEEP: u8 = 1 << 3;
const DISABLED: u8 = 1 << 4;

fn differ(a: &[f32], b: &[f32]) -> bool {
    a.iter().zip(b).any(|(a, b)| a.to_bits() != b.to_bits())
}

impl Motion {
    #[inline]
    pub fn of(body: &RigidBody) -> Self {
        Self {
            translation: body.translation().to_array(),
            rotation: dim::to_turn(*body.rotation()),
            linvel: body.linvel().to_array(),
            angvel: dim::to_spin(body.angvel()),
            status: body.body_type() as u8
                | (u8::from(body.is_sleeping()) * ASLEEP)
                | (u8::from(!body.is_enabled()) * DISABLED),
        }
    }

    pub fn pose(&self) -> Pose {
        Pose::from_parts(Vector::from_array(self.translation), dim::from_turn(self.rotation))
    }

    pub const fn is_enabled(&self) -> bool {
        self.status & DISABLED == 0
    }

    pub fn speed(&self) -> f32 {
        Vector::from_array(self.linvel).length()
    }

    /// The pose at `fraction` of the way to `next`, or `None` if the body does not move.
    pub fn pose_towards(&self, next: &Self, fraction: f32) -> Option<Pose> {
        self.moves_to(next).then(|| {
            let translation = self.pose().translation.lerp(next.pose().translation, fraction);
            let rotation = dim::blend_turn(&self.rotation, &next.rotation, fraction);
            Pose::from_parts(translation, dim::from_turn(rotation))
        })
    }

    fn moves_to(&self, other: &Self) -> bool {
        differ(&self.translation, &other.translation) || differ(&self.rotation, &other.rotation)
    }

    fn vectors(&self) -> [(&'static str, &[f32]); 4] {
        [
            ("translation", &self.translation),
            ("rotation", &self.rotation),
            ("linvel", &self.linvel),
            ("angvel", dim::spin_parts(&self.angvel)),
        ]
    }

    /// The first vector that differs in any bit: its name, and its value in each.
    pub fn difference<'a>(&'a self, other: &'a Self) -> Option<(&'static str, [&'a [f32]; 2])> {
        let pairs = self.vectors().into_iter().zip(other.vectors());
        pairs.map(|((name, a), (_, b))| (name, [a, b])).find(|(_, [a, b])| differ(a, b))
    }

    fn body_type(&self) -> RigidBodyType {
        use RigidBodyType::*;
        let types = [Fixed, KinematicPositionBased, KinematicVelocityBased];
        types.into_iter().find(|&it| it as u8 == self.status & TYPE).unwrap_or(Dynamic)
    }

    /// Writes what differs. rapier skips a value that is `==` the old one, as 0.0 is to -0.0, so
    /// each goes by way of NaN, which equals nothing.
    pub fn write_to(&self, body: &mut RigidBody) {
        let old = Self::of(body);
        if old.moves_to(self) {
            if *body.position() == self.pose() {
                body.set_translation(Vector::NAN, false);
            }
            body.set_position(self.pose(), false);
        }
        if differ(&old.linvel, &self.linvel)
            || differ(dim::spin_parts(&old.angvel), dim::spin_parts(&self.angvel))
        {
            // The other types ignore these setters.
            if !body.is_dynamic() && body.body_type() != RigidBodyType::KinematicVelocityBased {
                body.set_body_type(RigidBodyType::KinematicVelocityBased, false);
            }
            let angvel = dim::from_spin(self.angvel);
            body.set_vels(
                RigidBodyVelocity { linvel: Vector::NAN, angvel: angvel * f32::NAN },
                false,
            );
            body.set_linvel(Vector::from_array(self.linvel), false);
            body.set_angvel(angvel, false);
        }
        body.set_body_type(self.body_type(), false);
        body.set_enabled(self.is_enabled());
        match (self.status & ASLEEP != 0, body.is_sleeping()) {
            // `RigidBody::sleep` would zero the velocities.
            (true, false) => body.activation_mut().sleep(),
            (false, true) => body.wake_up(true),
            _ => {}
        }
    }
}

/// Lets the colliders of a body, and scene queries, follow its pose without a step.
pub fn move_colliders(world: &mut PhysicsWorld, body: RigidBodyHandle) {
    let body = &world.bodies[body];
    for &handle in body.colliders() {
        let collider = &mut world.colliders[handle];
        let offset = collider.position_wrt_parent().copied().unwrap_or_default();
        collider.set_position(*body.position() * offset);
        if collider.is_enabled() {
            let aabb = collider.compute_aabb();
            world.broad_phase.set_aabb(&world.integration_parameters, handle, aabb);
        }
    }
}
