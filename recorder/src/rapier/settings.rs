//! What a file needs to make a part again. It is recorded once, when the part is first seen.
//!
//! An entity is revived before any of its components is written. So a part from a file starts as a
//! *blank* of its kind, and its settings then fill that in.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem::take;

use hashbrown::HashSet;

use super::blueprints::Blueprint;
use super::body::Motion;
use super::engine::*;
use super::hiding;
use super::part::{Handle, Part};
use crate::Recordable;
use crate::schema::{Schema, opaque_by};

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Settings {
    /// `None` for a blank.
    #[serde(with = "shared")]
    blueprint: Option<Arc<Blueprint>>,
    /// Those that it is attached to. Unlike the blueprint's, these follow a change of handles.
    bodies: [Option<RigidBodyHandle>; 2],
}

/// serde has this for an `Arc` only with a feature, which a game may not want.
mod shared {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Arc, Blueprint};

    pub fn serialize<S: Serializer>(it: &Option<Arc<Blueprint>>, to: S) -> Result<S::Ok, S::Error> {
        it.as_deref().serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(
        from: D,
    ) -> Result<Option<Arc<Blueprint>>, D::Error> {
        Blueprint::deserialize(from).map(|it| Some(Arc::new(it)))
    }
}

impl Settings {
    pub const fn is_blank(&self) -> bool {
        self.blueprint.is_none()
    }
}

impl Recordable for Settings {
    fn schema() -> impl Schema<Self> {
        opaque_by(|a: &Self, b: &Self| (a.is_blank(), a.bodies) == (b.is_blank(), b.bodies))
            .saved_with_serde()
            .size(|it: &Self| it.blueprint.as_deref().map_or(0, Blueprint::bytes))
            .handles(|it: &mut Self, handles| {
                for body in it.bodies.iter_mut().flatten() {
                    let mut part = Part::from(*body);
                    handles.visit(&mut part);
                    *body = part.typed();
                }
            })
    }
}

/// The settings of the parts in time, in the order of the last census.
#[derive(Default)]
pub struct AllSettings {
    parts: Vec<Part>,
    pub column: Vec<Settings>,
    blanks: HashSet<Part>,
    /// What the blank joints are attached to.
    anchors: Option<[RigidBodyHandle; 2]>,
}

impl AllSettings {
    /// Called with the sorted `parts` of each census.
    pub fn follow(&mut self, world: &PhysicsWorld, parts: &[Part]) {
        if Part::are_same(&self.parts, parts) {
            return;
        }
        let mut old = take(&mut self.parts).into_iter().zip(take(&mut self.column)).peekable();
        let settings = |&part| {
            while old.next_if(|it| it.0 < part).is_some() {}
            old.next_if(|it| it.0 == part).map_or_else(|| self.read(world, part), |it| it.1)
        };
        (self.column, self.parts) = (parts.iter().map(settings).collect(), parts.into());
    }

    pub fn get(&self, world: &PhysicsWorld, part: Part) -> Settings {
        let known = self.parts.binary_search(&part).map(|at| self.column[at].clone());
        known.unwrap_or_else(|_| self.read(world, part))
    }

    pub fn bytes(&self) -> usize {
        self.parts.len() * (size_of::<Part>() + size_of::<Settings>())
            + self.blanks.allocation_size()
    }

    /// Inserts a blank of the kind of `like`.
    pub fn add_blank(&mut self, world: &mut PhysicsWorld, like: Part) -> Part {
        let part = match like.handle() {
            Handle::Body(_) => world.insert_body(RigidBody::default()).into(),
            Handle::Collider(_) => world.insert_collider(ColliderBuilder::default(), None).into(),
            Handle::Joint(_) => {
                let anchor = |_| world.insert_body(RigidBodyBuilder::fixed());
                let [a, b] = *self.anchors.get_or_insert_with(|| [(); 2].map(anchor));
                world.impulse_joints.insert(a, b, GenericJoint::default(), false).into()
            }
        };
        self.blanks.insert(part);
        part
    }

    fn read(&self, world: &PhysicsWorld, part: Part) -> Settings {
        let Some(blueprint) = Blueprint::of(world, part).filter(|_| !self.blanks.contains(&part))
        else {
            return Settings::default();
        };
        let bodies = match &blueprint {
            Blueprint::Body(_) => [None; 2],
            Blueprint::Collider(collider) => [collider.parent(), None],
            Blueprint::Joint(joint) => [joint.body1(), joint.body2()].map(Some),
        };
        Settings { blueprint: Some(Arc::new(blueprint)), bodies }
    }

    /// Gives a blank the settings that `write` leaves. Any other part stays as it is.
    pub fn fill(
        &mut self,
        world: &mut PhysicsWorld,
        part: Part,
        write: impl FnOnce(&mut Settings) -> bool,
    ) {
        let mut settings = Settings::default();
        if !self.blanks.contains(&part) || !write(&mut settings) {
            return;
        }
        let bodies = settings.bodies.map(|body| body.filter(|&it| world.bodies.contains(it)));
        match (part.handle(), settings.blueprint.as_deref(), bodies) {
            (Handle::Body(handle), Some(Blueprint::Body(saved)), _) => {
                let body = &mut world.bodies[handle];
                let motion = Motion::of(body);
                body.copy_from(saved);
                motion.write_to(body);
            }
            (Handle::Collider(handle), Some(Blueprint::Collider(saved)), [parent, _]) => {
                world.colliders[handle].copy_from(saved);
                if let Some(&offset) = parent.and(saved.position_wrt_parent()) {
                    world.colliders.set_parent(handle, parent, &mut world.bodies);
                    world.colliders[handle].set_position_wrt_parent(offset);
                }
            }
            (Handle::Joint(handle), Some(Blueprint::Joint(saved)), [Some(a), Some(b)]) => {
                if let Some(joint) = world.impulse_joints.set_bodies(handle, a, b, false) {
                    joint.data = saved.data;
                    if joint.data.enabled == JointEnabled::DisabledByAttachedBody {
                        joint.data.enabled = JointEnabled::Enabled;
                    }
                }
            }
            _ => return,
        }
        self.blanks.remove(&part);
        self.parts.binary_search(&part).map(|at| self.column[at] = settings).ok();
        hiding::follow_disabled_bodies(world, part);
    }

    /// Ends a restore. A blank that is left had settings that fit nothing.
    pub fn finish(&mut self, world: &mut PhysicsWorld) {
        let anchors = self.anchors.take().into_iter().flatten().map(Part::from);
        take(&mut self.blanks).into_iter().chain(anchors).for_each(|it| hiding::destroy(world, it));
    }
}
