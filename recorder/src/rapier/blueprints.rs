//! A copy of every recorded part, because rapier gives no notice before the game removes one.

use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::engine::*;
use super::part::{Handle, Part, Typed};
use crate::{Branch, BranchEdit, Footprint, FrameLog};

#[derive(Default)]
pub struct Blueprints {
    /// By the handle that a part had last.
    entries: HashMap<Part, Entry>,
    /// From each earlier handle to that one. rapier never issues a handle twice.
    renamed: HashMap<Part, Part>,
    /// The parts of the newest frame, in order.
    present: Vec<Part>,
    /// Each part under the first frame without it.
    departures: FrameLog<Part>,
    /// By branch, the parts that come or go after its fork, each with its `since` and `until` there.
    futures: BTreeMap<Branch, Vec<(Part, u64, Option<u64>)>>,
    bytes: usize,
    departed_bytes: usize,
}

const NEVER: u64 = u64::MAX;

struct Entry {
    blueprint: Blueprint,
    /// `NEVER` if only other branches have it.
    since: u64,
    until: Option<u64>,
    /// The futures that list it.
    branches: u32,
    former: Vec<Part>,
}

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Blueprint {
    Body(Box<RigidBody>),
    Collider(Box<Collider>),
    Joint(Box<ImpulseJoint>),
}

impl Blueprint {
    pub fn of(world: &PhysicsWorld, part: Part) -> Option<Self> {
        Some(match part.handle() {
            Handle::Body(it) => Self::Body(world.bodies.get(it)?.clone().into()),
            Handle::Collider(it) => Self::Collider(world.colliders.get(it)?.clone().into()),
            Handle::Joint(it) => Self::Joint(world.impulse_joints.get(it)?.clone().into()),
        })
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Body(body) => size_of::<RigidBody>() + size_of_val(body.colliders()),
            Self::Collider(_) => size_of::<Collider>(),
            Self::Joint(_) => size_of::<ImpulseJoint>(),
        }
    }
}

impl Blueprints {
    /// Notes who came and went in `frame`, which has the sorted `parts`.
    pub fn record(&mut self, world: &PhysicsWorld, parts: &[Part], frame: u64) {
        if Part::are_same(&self.present, parts) {
            return;
        }
        let mut present = core::mem::take(&mut self.present);
        let mut old = present.iter().copied().peekable();
        for &part in parts {
            while let Some(gone) = old.next_if(|&old| old < part) {
                self.depart(gone, frame);
            }
            if old.next_if_eq(&part).is_none() {
                self.arrive(world, part, frame);
            }
        }
        old.for_each(|gone| self.depart(gone, frame));
        parts.clone_into(&mut present);
        self.present = present;
    }

    fn arrive(&mut self, world: &PhysicsWorld, part: Part, since: u64) {
        if let Some(entry) = self.entries.get_mut(&part) {
            entry.since = entry.since.min(since);
            self.departed_bytes -= entry.until.take().map_or(0, |_| entry.blueprint.bytes());
        } else if let Some(blueprint) = Blueprint::of(world, part) {
            self.bytes += blueprint.bytes();
            self.entries.insert(
                part,
                Entry { blueprint, since, until: None, branches: 0, former: Vec::new() },
            );
        }
    }

    fn depart(&mut self, part: Part, frame: u64) {
        if let Some(entry) = self.entries.get_mut(&part).filter(|entry| entry.until.is_none()) {
            entry.until = Some(frame);
            self.departed_bytes += entry.blueprint.bytes();
            self.departures.push(frame, part);
        }
    }

    #[cfg(feature = "serde")]
    pub fn has(&self, part: Part) -> bool {
        self.entries.contains_key(&part)
    }

    fn latest<H: Typed>(&self, handle: H) -> H {
        self.renamed.get(&handle.into()).map_or(handle, |part| part.typed())
    }

    /// Inserts a copy of `part`, and returns its handle. `None` if a body that it needs is gone.
    pub fn rebuild(&mut self, world: &mut PhysicsWorld, part: Part) -> Option<Part> {
        let body = |handle| Some(self.latest(handle)).filter(|&it| world.bodies.contains(it));
        let new: Part = match &self.entries.get(&part)?.blueprint {
            Blueprint::Body(body) => {
                let new = world.insert_body((**body).clone());
                body.colliders().iter().for_each(|&collider| self.reattach(world, collider, new));
                new.into()
            }
            Blueprint::Collider(collider) => {
                let parent = collider.parent().map_or(Some(None), |it| body(it).map(Some))?;
                world.insert_collider((**collider).clone(), parent).into()
            }
            Blueprint::Joint(joint) => {
                let (first, second) = (body(joint.body1())?, body(joint.body2())?);
                let mut data = joint.data;
                if data.enabled == JointEnabled::DisabledByAttachedBody {
                    data.enabled = JointEnabled::Enabled;
                }
                world.impulse_joints.insert(first, second, data, false).into()
            }
        };
        let mut entry = self.entries.remove(&part)?;
        entry.former.push(part);
        self.renamed.extend(entry.former.iter().map(|&former| (former, new)));
        if let Ok(at) = self.present.binary_search(&part) {
            // Its new place is found by the next frame.
            self.present.remove(at);
        }
        self.entries.insert(new, entry);
        Some(new)
    }

    /// Gives a rebuilt body a collider that outlived it.
    fn reattach(&self, world: &mut PhysicsWorld, collider: ColliderHandle, body: RigidBodyHandle) {
        let collider = self.latest(collider);
        if world.colliders.get(collider).is_some_and(|it| it.parent().is_none())
            && let Some(Entry { blueprint: Blueprint::Collider(old), .. }) =
                self.entries.get(&Part::from(collider))
            && let Some(&offset) = old.position_wrt_parent()
        {
            world.colliders.set_parent(collider, Some(body), &mut world.bodies);
            world.colliders[collider].set_position_wrt_parent(offset);
        }
    }

    fn forget(&mut self, part: Part) {
        let Some(entry) = self.entries.remove(&part) else { return };
        self.bytes -= entry.blueprint.bytes();
        self.departed_bytes -= entry.until.map_or(0, |_| entry.blueprint.bytes());
        for former in &entry.former {
            self.renamed.remove(former);
        }
    }

    pub fn discard_before(&mut self, frame: u64) {
        while let Some((until, part)) = self.departures.pop_through(frame) {
            let part = *self.renamed.get(&part).unwrap_or(&part);
            if self.entries.get(&part).is_some_and(|entry| entry.until == Some(until)) {
                self.forget(part);
            }
        }
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.departures.truncate_after(frame);
        self.present.clear();
        let mut unborn = Vec::new();
        for (&part, entry) in &mut self.entries {
            if entry.until.take_if(|until| *until > frame).is_some() {
                self.departed_bytes -= entry.blueprint.bytes();
            }
            if entry.since > frame {
                entry.since = NEVER;
                unborn.extend((entry.branches == 0).then_some(part));
            } else if entry.until.is_none() {
                self.present.push(part);
            }
        }
        self.present.sort_unstable();
        unborn.into_iter().for_each(|part| self.forget(part));
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        self.departures.branch(edit);
        let (BranchEdit::Keep { branch, .. }
        | BranchEdit::Rejoin { branch, .. }
        | BranchEdit::Drop { branch }) = edit;
        if let BranchEdit::Keep { frame, .. } = edit {
            let is_later = |it: &Entry| it.since != NEVER && it.until.unwrap_or(it.since) > frame;
            let later =
                self.entries.iter_mut().filter(|(_, it)| is_later(it)).map(|(&part, entry)| {
                    entry.branches += 1;
                    (part, entry.since, entry.until)
                });
            self.futures.insert(branch, later.collect());
            return self.truncate_after(frame);
        }
        for (part, since, until) in self.futures.remove(&branch).into_iter().flatten() {
            let part = *self.renamed.get(&part).unwrap_or(&part);
            let Some(entry) = self.entries.get_mut(&part) else { continue };
            entry.branches -= 1;
            if let BranchEdit::Rejoin { .. } = edit {
                let bytes = |until: Option<u64>| until.map_or(0, |_| entry.blueprint.bytes());
                self.departed_bytes = self.departed_bytes + bytes(until) - bytes(entry.until);
                (entry.since, entry.until) = (since, until);
            } else if (entry.branches, entry.since) == (0, NEVER) {
                self.forget(part);
            }
        }
        // This lists those that are present.
        if let BranchEdit::Rejoin { last, .. } = edit {
            self.truncate_after(last);
        }
    }

    /// The colliders that a body had when it was first recorded.
    pub fn colliders(&self, body: RigidBodyHandle) -> &[ColliderHandle] {
        match self.entries.get(&Part::from(self.latest(body))).map(|it| &it.blueprint) {
            Some(Blueprint::Body(body)) => body.colliders(),
            _ => &[],
        }
    }

    pub fn footprint(&self) -> Footprint {
        let maps = self.entries.allocation_size() + self.renamed.allocation_size();
        let parts = self.present.capacity() + 4 * self.renamed.len();
        let later: usize = self.futures.values().map(|it| size_of_val(&**it)).sum();
        let lists = parts * size_of::<Part>();
        Footprint::fixed(maps + lists + self.bytes - self.departed_bytes)
            + Footprint::history(self.departed_bytes + later)
            + self.departures.footprint()
    }
}
