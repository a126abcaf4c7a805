//! Clones that are made in advance, for the types that only Bevy's cloner can copy.
//!
//! A *twin* is a hidden entity that holds one component of another, as of the last recorded frame.

use alloc::vec::Vec;
use core::mem::{replace, take};

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::{EntityCloner, EntityHashMap};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::observer::ObservedBy;
use bevy_ecs::prelude::*;
use hashbrown::HashMap;

use super::plan::{Plans, is_observer_list};
use super::stale::{Search, has_data};
use crate::bevy::ages::age;
use crate::bevy::hiding::Hidden;
use crate::bevy::reach::component_bytes;
use crate::bevy_shared::edit;

#[derive(Clone, Copy)]
pub struct Twin {
    pub id: ComponentId,
    entity: Entity,
}

/// The refreshes between two searches for twins whose original has gone unseen.
const SWEEP_PERIOD: u32 = 64;

#[derive(Default)]
pub struct Twins {
    by_original: EntityHashMap<Vec<Twin>>,
    /// A type without data needs one twin in all.
    shared: HashMap<ComponentId, Entity>,
    /// Those that wait for a call that has the world.
    released: Vec<Twin>,
    /// Used again, since `RemovedComponents` would report their despawn.
    idle: HashMap<ComponentId, Vec<Entity>>,
    search: Search,
    refreshes: u32,
    bytes: usize,
    /// Only kept for its memory.
    stale: Vec<(ComponentId, Entity)>,
}

impl Twins {
    /// Brings the twins of the entities in time, and of their descendants, up to date.
    pub fn refresh(&mut self, world: &mut World, plans: &mut Plans) {
        plans.follow_observers(world);
        let now = world.increment_change_tick();
        let (mut search, mut stale) = (take(&mut self.search), take(&mut self.stale));
        search.run(world, plans, now, &mut |original, id| {
            stale.extend(self.is_stale(world, original, id, now).then_some((id, original.id())));
        });
        self.search = search;

        stale.sort_unstable();
        stale.dedup();
        for of_a_type in stale.chunk_by(|a, b| a.0 == b.0) {
            let mut cloner = cloner(world, of_a_type[0].0);
            for &(id, original) in of_a_type {
                self.update(world, &mut cloner, id, original);
            }
        }
        stale.clear();
        self.stale = stale;

        self.refreshes = (self.refreshes + 1) % SWEEP_PERIOD;
        if self.refreshes == 0 {
            self.sweep(world);
        }
    }

    /// Whether there is no twin, or one that may be older than the last change.
    fn is_stale(&self, world: &World, original: EntityRef, id: ComponentId, now: Tick) -> bool {
        let Some(twin) = self.find(original.id(), id) else { return true };
        let age_in = |entity: EntityRef| Some(age(now, entity.get_change_ticks_by_id(id)?.changed));
        let twin_age = || age_in(world.get_entity(twin.entity).ok()?);
        has_data(world, id) && twin_age().is_none_or(|twin| age_in(original) <= Some(twin))
    }

    pub fn find(&self, original: Entity, id: ComponentId) -> Option<Twin> {
        let own = || self.by_original.get(&original)?.iter().find(|twin| twin.id == id).copied();
        self.shared.get(&id).map(|&entity| Twin { id, entity }).or_else(own)
    }

    fn update(
        &mut self,
        world: &mut World,
        cloner: &mut EntityCloner,
        id: ComponentId,
        original: Entity,
    ) {
        let exists = |world: &World, entity| world.get_entity(entity).is_ok();
        if !exists(world, original) {
            return;
        }
        // An observer that was given a twin twice would wait for it to go twice.
        let is_renewed = is_observer_list(world, id);
        let known = self.find(original, id).map(|twin| twin.entity);
        let known = known.filter(|&it| exists(world, it) && !is_renewed);
        let reused =
            known.or_else(|| self.idle.get_mut(&id)?.pop().filter(|&it| exists(world, it)));
        let entity = reused.unwrap_or_else(|| world.spawn((Hidden::new(true), Disabled)).id());
        cloner.clone_entity(world, original, entity);
        self.bytes += if reused.is_none() { bytes_of(world, entity) } else { 0 };
        if !has_data(world, id) {
            self.shared.insert(id, entity);
        } else if known.is_none() {
            self.assign(original, Twin { id, entity });
        }
    }

    fn assign(&mut self, original: Entity, twin: Twin) {
        let twins = self.by_original.entry(original).or_default();
        match twins.iter_mut().find(|known| known.id == twin.id) {
            Some(known) => self.released.push(replace(known, twin)),
            None => twins.push(twin),
        }
    }

    /// Makes a twin the caller's, until it is [applied](Self::apply) or [released](Self::release).
    pub fn take(&mut self, original: Entity, id: ComponentId) -> Option<Twin> {
        let twin = self.find(original, id)?;
        self.by_original
            .get_mut(&original)
            .into_iter()
            .for_each(|all| all.retain(|it| it.id != id));
        Some(twin)
    }

    /// Gives the twin's component to `target`, whose twin it is from then on.
    pub fn apply(
        &mut self,
        world: &mut World,
        twin: Twin,
        target: Entity,
        new_ids: &mut EntityHashMap<Entity>,
    ) {
        if world.get_entity([twin.entity, target]).is_ok() {
            if is_observer_list(world, twin.id) {
                // What hooks have just attached to it again is among those of the twin.
                edit(world, target, |it| _ = it.remove::<ObservedBy>());
            }
            new_ids.insert(twin.entity, target);
            cloner(world, twin.id).clone_entity_mapped(world, twin.entity, new_ids);
        }
        if !self.shared.contains_key(&twin.id) {
            self.assign(target, twin);
        }
    }

    pub fn release(&mut self, twins: impl IntoIterator<Item = Twin>) {
        self.released.extend(twins.into_iter().filter(|twin| !self.shared.contains_key(&twin.id)));
    }

    pub fn release_those_of(&mut self, original: Entity) {
        self.released.extend(self.by_original.remove(&original).into_iter().flatten());
    }

    fn sweep(&mut self, world: &World) {
        self.by_original.retain(|&original, twins| {
            let has = |id| world.get_entity(original).is_ok_and(|it| it.contains_id(id));
            self.released.extend(twins.extract_if(.., |twin| !has(twin.id)));
            !twins.is_empty()
        });
    }

    pub fn has_released(&self) -> bool {
        !self.released.is_empty()
    }

    pub fn dispose_of_released(&mut self, world: &mut World) {
        for Twin { id, entity } in self.released.drain(..) {
            // An idle twin would keep its value alive, and whatever that holds.
            if world.components().get_info(id).is_some_and(|info| info.drop().is_none()) {
                self.idle.entry(id).or_default().push(entity);
            } else {
                self.bytes = self.bytes.saturating_sub(bytes_of(world, entity));
                edit(world, entity, |twin| _ = twin.remove::<(ObservedBy, Disabled)>());
                world.try_despawn(entity).ok();
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.search.bytes()
    }
}

fn bytes_of(world: &World, twin: Entity) -> usize {
    component_bytes(world, twin) + size_of::<(Entity, Vec<Twin>, Twin)>()
}

fn cloner(world: &mut World, id: ComponentId) -> EntityCloner {
    let mut builder = EntityCloner::build_opt_in(world);
    builder.without_required_components(|builder| _ = builder.allow_by_ids([id]));
    builder.add_observers(true);
    builder.finish()
}
