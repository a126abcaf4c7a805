//! The remains that a frame may still ask for.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
use core::mem::take;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

use super::twins::{Twin, Twins};
use super::watch::{Copier, Member, Remains};
use crate::bevy_shared::edit;
use crate::world::Revival;
use crate::{Branch, BranchEdit, Footprint};

#[derive(Default)]
pub struct Copies {
    remains: EntityHashMap<(Remains, u64)>,
    /// Each entity with the last frame that can have it, in order. A revival leaves its entry.
    deaths: VecDeque<(u64, Entity)>,
    /// Those of the frames that other branches have set aside.
    other_deaths: BTreeMap<Branch, VecDeque<(u64, Entity)>>,
    newest: u64,
    /// For each descendant's old id, its new one, and the last frame that can have the old one.
    respawned: EntityHashMap<(Entity, u64)>,
    /// Revived, and waiting for the recorder to insert their registered components.
    undressed: Vec<Member>,
    new_ids: EntityHashMap<Entity>,
    /// Waiting for a call that has the world.
    released: Vec<Twin>,
    remains_bytes: usize,
    twin_bytes: usize,
}

/// The twins leave the resource for this, so that the despawn observer still finds the rest.
fn with_twins(world: &mut World, work: impl FnOnce(&mut Twins, &mut World)) {
    let Some(mut twins) = world.get_resource_mut::<Copier>().map(|mut it| take(&mut it.twins))
    else {
        return;
    };
    work(&mut twins, world);
    world.get_resource_or_init::<Copier>().twins = twins;
}

impl Copies {
    /// Despawns `entity` by `despawn`, and makes no copy of it.
    pub fn without_copy(world: &mut World, entity: Entity, despawn: impl FnOnce(&mut World)) {
        if let Some(mut copier) = world.get_resource_mut::<Copier>() {
            copier.unwanted = Some(entity);
        }
        despawn(world);
    }

    /// Follows the world as of `frame`, which has just been recorded.
    pub fn record(&mut self, world: &mut World, frame: u64) {
        self.newest = frame;
        if world.get_resource::<Copier>().is_some_and(|it| it.plans.is_copying()) {
            let mut plans = take(&mut world.resource_mut::<Copier>().plans);
            with_twins(world, |twins, world| {
                twins.refresh(world, &mut plans);
                self.twin_bytes = twins.bytes();
            });
            world.get_resource_or_init::<Copier>().plans = plans;
        }
    }

    fn collect(&mut self, world: &mut World) {
        let Some(mut copier) = world.get_resource_mut::<Copier>() else { return };
        for remains in copier.remains.drain(..) {
            let entity = remains.members[0].entity;
            self.remains_bytes += remains.bytes;
            self.remains.insert(entity, (remains, self.newest));
            self.deaths.push_back((self.newest, entity));
        }
    }

    /// Makes `entity` the revived one, to be given its copies at the next [`flush`](Self::flush).
    pub fn revive(&mut self, world: &mut World, revival: &mut Revival<Entity>, entity: Entity) {
        self.collect(world);
        let old = core::mem::replace(&mut revival.entity, entity);
        revival.is_bare = true;
        let Some((remains, last_frame)) = self.remains.remove(&old) else { return };
        self.remains_bytes -= remains.bytes;
        revival.is_bare = !remains.is_whole;
        self.new_ids.insert(old, entity);
        for member in &remains.members[1..] {
            let new = world.spawn_empty().id();
            self.new_ids.insert(member.entity, new);
            self.respawned.insert(member.entity, (new, last_frame));
        }
        self.undressed.extend(remains.members);
    }

    pub fn respawned(&self, mut each: impl FnMut(Entity, Entity)) {
        for (&old, &(new, _)) in &self.respawned {
            let later = core::iter::successors(Some(new), |it| Some(self.respawned.get(it)?.0));
            each(old, later.last().unwrap_or(new));
        }
    }

    pub fn flush(&mut self, world: &mut World) {
        self.collect(world);
        for Member { entity, values, twins } in self.undressed.drain(..) {
            let (entity, new_ids) = (self.new_ids[&entity], &mut self.new_ids);
            values.into_iter().for_each(|value| edit(world, entity, |it| value(it, new_ids)));
            with_twins(world, |all, world| {
                twins.into_iter().for_each(|twin| all.apply(world, twin, entity, new_ids));
            });
        }
        self.new_ids.clear();
        if !self.released.is_empty()
            || world.get_resource::<Copier>().is_some_and(|it| it.twins.has_released())
        {
            with_twins(world, |twins, world| {
                twins.release(self.released.drain(..));
                twins.dispose_of_released(world);
            });
        }
    }

    fn forget(&mut self, entity: Entity) {
        if let Some((remains, _)) = self.remains.remove(&entity) {
            self.remains_bytes -= remains.bytes;
            self.released.extend(remains.members.into_iter().flat_map(|member| member.twins));
        }
    }

    /// An entity that was alive at `newest` has been revived by now. `None` forgets all.
    pub fn truncate(&mut self, newest: Option<u64>) {
        while let Some(&(_, entity)) = self.deaths.back().filter(|it| Some(it.0) > newest) {
            self.deaths.pop_back();
            self.forget(entity);
        }
        self.newest = newest.unwrap_or(0);
        if newest.is_none() {
            self.respawned.clear();
            take(&mut self.other_deaths).into_values().flatten().for_each(|it| self.forget(it.1));
        }
    }

    /// Returns the entities whose remains were kept for a branch that is dropped.
    pub fn branch(&mut self, edit: BranchEdit) -> Vec<Entity> {
        match edit {
            BranchEdit::Keep { branch, frame } => {
                let later = self.deaths.split_off(self.deaths.partition_point(|it| it.0 <= frame));
                self.other_deaths.extend((!later.is_empty()).then_some((branch, later)));
                self.newest = frame;
            }
            BranchEdit::Rejoin { branch, last } => {
                self.deaths.extend(self.other_deaths.remove(&branch).into_iter().flatten());
                self.newest = last;
            }
            BranchEdit::Drop { branch } => {
                let dead = self.other_deaths.remove(&branch).into_iter().flatten().map(|it| it.1);
                return dead.filter(|entity| self.remains.contains_key(entity)).collect();
            }
        }
        Vec::new()
    }

    /// Keeps the remains of an entity for as long as the newest frame, or forgets them.
    pub fn keep_only_if(&mut self, entity: Entity, is_needed: bool) {
        if is_needed { self.deaths.push_back((self.newest, entity)) } else { self.forget(entity) }
    }

    pub fn discard_before(&mut self, frame: u64) {
        while let Some(&(_, entity)) = self.deaths.front().filter(|it| it.0 < frame) {
            self.deaths.pop_front();
            self.forget(entity);
        }
        self.respawned.retain(|_, &mut (_, last_frame)| last_frame >= frame);
    }

    pub fn footprint(&self) -> Footprint {
        let entries = self.deaths.len() * size_of::<(u64, Entity, Entity, u64)>();
        Footprint::history(self.remains_bytes + entries)
            + Footprint::fixed(
                self.twin_bytes + self.respawned.capacity() * size_of::<(Entity, Entity, u64)>(),
            )
    }
}
