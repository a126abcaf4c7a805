//! A physics world as a world of entities: its bodies, colliders and impulse joints.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::blueprints::Blueprints;
use super::body::{Motion, move_colliders};
use super::engine::*;
use super::hiding::{self, Saved};
use super::part::{Handle, Part};
#[cfg(feature = "serde")]
use super::settings::{AllSettings, Settings};
use super::touches::is_observed;
use crate::world::{Access, Adapter, Census, Departure, Key, Revival, SavedHandles, Storage};
use crate::{Footprint, Recordable};

/// What is recorded of a collider or joint: only that it exists.
#[derive(Recordable)]
pub struct Attachment;

#[derive(Default)]
pub struct RapierAdapter {
    pub immune: HashSet<RigidBodyHandle>,
    /// The immune bodies of the last frame, with their shapes.
    immune_shapes: Vec<(RigidBodyHandle, Option<SharedShape>)>,
    /// Whether the history has been cleared since, and so the world may be another.
    may_be_new_world: bool,
    pub blueprints: Blueprints,
    /// Whether anything was written that rapier's collision detection has not seen.
    pub is_unsettled: bool,
    /// While there is one, it gets each body that is written.
    pub written: Option<Vec<RigidBodyHandle>>,
    /// From the last census: the parts in time, sorted, and the motion of each body among them.
    in_time: Vec<Part>,
    motions: Vec<Motion>,
    /// The colliders that have events or hooks.
    pub observed: Vec<ColliderHandle>,
    out_of_time: Vec<Part>,
    tables: Vec<Range<usize>>,
    hidden: HashMap<Key, (Part, Saved)>,
    /// Hidden parts that no frame can reach, until the world is at hand again.
    forgotten: Vec<Part>,
    #[cfg(feature = "serde")]
    settings: AllSettings,
}

const IMMUNE_TABLE: usize = 0;

/// A removal moves up the rest of its table, which costs the recorder time. So tables are short.
fn table_of(part: Part) -> usize {
    1 + (part.index() as usize >> 7) * Part::KINDS + part.kind()
}

fn holds_bodies(table: usize) -> bool {
    table % Part::KINDS == 1
}

fn shape(world: &PhysicsWorld, body: RigidBodyHandle) -> Option<&SharedShape> {
    Some(world.colliders.get(*world.bodies.get(body)?.colliders().first()?)?.shared_shape())
}

impl RapierAdapter {
    /// Call it right after the census of `frame`.
    pub fn record_blueprints(&mut self, world: &PhysicsWorld, frame: u64) {
        self.blueprints.record(world, &self.in_time, frame);
        self.immune.retain(|&body| world.bodies.contains(body));
        self.immune_shapes.clear();
        self.immune_shapes.extend(self.immune.iter().map(|&it| (it, shape(world, it).cloned())));
        self.is_unsettled = false;
    }

    pub fn set_immune(&mut self, body: RigidBodyHandle, is_immune: bool) {
        self.immune_shapes.retain(|(known, _)| *known != body);
        if is_immune {
            self.immune.insert(body);
        } else {
            self.immune.remove(&body);
        }
    }

    pub fn clear(&mut self) {
        (self.blueprints, self.may_be_new_world) = (Blueprints::default(), true);
        #[cfg(feature = "serde")]
        drop(core::mem::take(&mut self.settings));
    }

    pub fn destroy_forgotten(&mut self, world: &mut PhysicsWorld) {
        self.forgotten.sort_unstable();
        while let Some(part) = self.forgotten.pop() {
            if hiding::is_hidden(world, part) == Some(true) {
                hiding::destroy(world, part);
            }
        }
    }

    /// Ends a recall's writes. A [`settle`](Self::settle) in each frame would take as long as a step.
    pub fn follow_written(&mut self, world: &mut PhysicsWorld) {
        #[cfg(feature = "serde")]
        self.settings.finish(world);
        for body in self.written.take().into_iter().flatten() {
            if world.bodies.contains(body) {
                move_colliders(world, body);
            }
        }
    }

    pub fn settle(&mut self, world: &mut PhysicsWorld) {
        #[cfg(feature = "serde")]
        self.settings.finish(world);
        if core::mem::take(&mut self.is_unsettled) {
            super::settle::settle(world, &self.immune, &());
        }
    }

    fn list(&mut self, world: &PhysicsWorld) {
        if core::mem::take(&mut self.may_be_new_world) {
            let address = |shape: &SharedShape| Arc::as_ptr(&shape.0).addr();
            for (body, old) in self.immune_shapes.drain(..) {
                if old.as_ref().map(address) != shape(world, body).map(address) {
                    self.immune.remove(&body);
                }
            }
        }
        let Self { immune, in_time, motions, observed, out_of_time, .. } = self;
        observed.clear();
        in_time.clear();
        motions.clear();
        out_of_time.clear();
        let is_immune = |body| !immune.is_empty() && immune.contains(&body);
        let mut add = |part: Part, is_immune: bool| {
            if is_immune { out_of_time.push(part) } else { in_time.push(part) }
        };
        for (handle, body) in world.bodies.iter().filter(|it| !hiding::is_body_hidden(it.1)) {
            add(handle.into(), is_immune(handle));
            if !is_immune(handle) {
                motions.push(Motion::of(body));
            }
        }
        for (handle, collider) in world.colliders.iter() {
            if !hiding::is_collider_hidden(collider) {
                add(handle.into(), !immune.is_empty() && collider.parent().is_some_and(is_immune));
                if is_observed(collider) {
                    observed.push(handle);
                }
            }
        }
        for (handle, joint) in world.impulse_joints.iter() {
            if !hiding::is_joint_hidden(joint) {
                add(handle.into(), is_immune(joint.body1()) || is_immune(joint.body2()));
            }
        }
        // rapier lists the others by index already.
        let joints = in_time.partition_point(|part| !matches!(part.handle(), Handle::Joint(_)));
        in_time[joints..].sort_unstable();
    }

    fn rows(&self, table: usize) -> Range<usize> {
        self.tables.get(table).cloned().unwrap_or_default()
    }

    fn modify_body(
        &mut self,
        world: &mut PhysicsWorld,
        handle: RigidBodyHandle,
        write: impl FnOnce(&mut Motion) -> bool,
    ) {
        let Some(mut motion) = world.bodies.get(handle).map(Motion::of) else { return };
        if write(&mut motion) {
            motion.write_to(&mut world.bodies[handle]);
            self.written.iter_mut().for_each(|written| written.push(handle));
            self.is_unsettled = true;
        }
    }
}

impl Adapter for RapierAdapter {
    type World = PhysicsWorld;
    type Entity = Part;

    const SAVED_HANDLES: Option<SavedHandles<Part>> = Some(Part::SAVED);

    fn entities(&mut self, world: &mut PhysicsWorld, census: &mut Census<'_, Part>) {
        self.list(world);
        #[cfg(feature = "serde")]
        self.settings.follow(world, &self.in_time);
        census.table(IMMUNE_TABLE, true, self.out_of_time.iter().copied());
        self.tables.fill(0..0);
        let mut start = 0;
        while let Some(table) = self.in_time.get(start).copied().map(table_of) {
            let end = start + self.in_time[start..].partition_point(|&it| table_of(it) == table);
            census.table(table, false, self.in_time[start..end].iter().copied());
            if self.tables.len() <= table {
                self.tables.resize(table + 1, 0..0);
            }
            (self.tables[table], start) = (start..end, end);
        }
    }

    fn contains(&self, world: &PhysicsWorld, part: Part) -> bool {
        hiding::is_hidden(world, part) == Some(false)
    }

    fn is_immune(&self, _: &PhysicsWorld, _: Part) -> Option<bool> {
        self.immune.is_empty().then_some(false)
    }

    fn despawn(&mut self, world: &mut PhysicsWorld, departure: Departure<'_, Part>) {
        let part = departure.entity;
        match departure.key {
            Some(key) => self.hidden.extend(hiding::hide(world, part).map(|it| (key, (part, it)))),
            None => hiding::destroy(world, part),
        }
        self.is_unsettled = true;
    }

    fn revive(&mut self, world: &mut PhysicsWorld, revivals: &mut [Revival<Part>]) {
        for kind in 0..Part::KINDS {
            for revival in revivals.iter_mut().filter(|revival| revival.recorded.kind() == kind) {
                let hidden = self.hidden.remove(&revival.key);
                match hidden.filter(|&(part, _)| hiding::is_hidden(world, part).is_some()) {
                    Some((part, saved)) => {
                        hiding::unhide(world, part, saved);
                        revival.entity = part;
                    }
                    #[cfg(feature = "serde")]
                    None if !self.blueprints.has(revival.entity) => {
                        revival.entity = self.settings.add_blank(world, revival.recorded);
                    }
                    None => {
                        // This fails only for what hung on an immune body that is now gone.
                        let rebuilt = self.blueprints.rebuild(world, revival.entity);
                        revival.entity = rebuilt.unwrap_or(revival.entity);
                    }
                }
                hiding::follow_disabled_bodies(world, revival.entity);
            }
        }
        self.is_unsettled = true;
    }

    fn forget(&mut self, key: Key) {
        self.forgotten.extend(self.hidden.remove(&key).map(|(part, _)| part));
    }

    fn footprint(&self) -> Footprint {
        let parts =
            self.in_time.capacity() + self.out_of_time.capacity() + self.forgotten.capacity();
        let lists = parts * size_of::<Part>()
            + self.observed.capacity() * size_of::<ColliderHandle>()
            + self.motions.capacity() * size_of::<Motion>()
            + self.tables.capacity() * size_of::<Range<usize>>();
        #[cfg(feature = "serde")]
        let lists = lists + self.settings.bytes();
        Footprint::fixed(lists + self.immune.allocation_size() + self.hidden.allocation_size())
            + self.blueprints.footprint()
    }
}

// A part has its one component for life, so the recorder has none to insert or remove.
impl Access<Motion> for RapierAdapter {
    const HAS_FIXED_STORAGE: bool = true;

    fn get<R>(
        &self,
        world: &PhysicsWorld,
        part: Part,
        read: impl FnOnce(&Motion) -> R,
    ) -> Option<R> {
        let Handle::Body(handle) = part.handle() else { return None };
        world.bodies.get(handle).map(|body| read(&Motion::of(body)))
    }

    fn modify(
        &mut self,
        world: &mut PhysicsWorld,
        part: Part,
        write: impl FnOnce(&mut Motion) -> bool,
    ) {
        if let Handle::Body(handle) = part.handle() {
            self.modify_body(world, handle, write);
        }
    }

    fn insert(&mut self, _: &mut PhysicsWorld, _: Part, _: Motion) {}

    fn remove(&mut self, _: &mut PhysicsWorld, _: Part) {}

    fn storage(&self, _: &PhysicsWorld, table: usize) -> Storage {
        match table {
            IMMUNE_TABLE => Storage::PerEntity,
            _ if holds_bodies(table) => Storage::Column,
            _ => Storage::Absent,
        }
    }

    fn read_column(
        &mut self,
        _: &mut PhysicsWorld,
        table: usize,
        read: impl FnOnce(&[Motion], Option<&[u32]>),
    ) {
        read(&self.motions[self.rows(table)], None);
    }

    fn modify_column(
        &mut self,
        world: &mut PhysicsWorld,
        table: usize,
        mut write: impl FnMut(usize, &mut Motion) -> bool,
    ) {
        for (position, row) in self.rows(table).enumerate() {
            self.modify_body(world, self.in_time[row].typed(), |motion| write(position, motion));
        }
    }
}

impl Access<Attachment> for RapierAdapter {
    const HAS_FIXED_STORAGE: bool = true;

    fn get<R>(
        &self,
        _: &PhysicsWorld,
        part: Part,
        read: impl FnOnce(&Attachment) -> R,
    ) -> Option<R> {
        (!matches!(part.handle(), Handle::Body(_))).then(|| read(&Attachment))
    }

    fn modify(&mut self, _: &mut PhysicsWorld, _: Part, _: impl FnOnce(&mut Attachment) -> bool) {}

    fn insert(&mut self, _: &mut PhysicsWorld, _: Part, _: Attachment) {}

    fn remove(&mut self, _: &mut PhysicsWorld, _: Part) {}

    fn storage(&self, _: &PhysicsWorld, table: usize) -> Storage {
        match table {
            IMMUNE_TABLE => Storage::PerEntity,
            _ if holds_bodies(table) => Storage::Absent,
            _ => Storage::Column,
        }
    }
}

#[cfg(feature = "serde")]
impl Access<Settings> for RapierAdapter {
    const HAS_FIXED_STORAGE: bool = true;

    fn get<R>(
        &self,
        world: &PhysicsWorld,
        part: Part,
        read: impl FnOnce(&Settings) -> R,
    ) -> Option<R> {
        Some(read(&self.settings.get(world, part)))
    }

    fn modify(
        &mut self,
        world: &mut PhysicsWorld,
        part: Part,
        write: impl FnOnce(&mut Settings) -> bool,
    ) {
        self.settings.fill(world, part, write);
    }

    fn insert(&mut self, world: &mut PhysicsWorld, part: Part, settings: Settings) {
        self.settings.fill(world, part, |blank| core::mem::replace(blank, settings).is_blank());
    }

    fn remove(&mut self, _: &mut PhysicsWorld, _: Part) {}

    fn storage(&self, _: &PhysicsWorld, table: usize) -> Storage {
        if table == IMMUNE_TABLE { Storage::PerEntity } else { Storage::Column }
    }

    fn read_column(
        &mut self,
        _: &mut PhysicsWorld,
        table: usize,
        read: impl FnOnce(&[Settings], Option<&[u32]>),
    ) {
        read(&self.settings.column[self.rows(table)], None);
    }

    fn modify_column(
        &mut self,
        world: &mut PhysicsWorld,
        table: usize,
        mut write: impl FnMut(usize, &mut Settings) -> bool,
    ) {
        for (position, row) in self.rows(table).enumerate() {
            if self.settings.column[row].is_blank() {
                self.settings.fill(world, self.in_time[row], |blank| write(position, blank));
            } else {
                write(position, &mut self.settings.column[row]);
            }
        }
    }
}
