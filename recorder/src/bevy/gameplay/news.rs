//! Listing what is to be news to which watchers after a resume, as *stamps* of a rank.

use alloc::vec::Vec;

use bevy_ecs::change_detection::{ComponentTicks, Tick};
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;

use super::scans::{Column, Gathered, Scan, Scans};
use super::unseen::{Group, Unseen};
use super::watchers::Watcher;
use crate::Handles;
use crate::bevy::ages::age;
use crate::bevy::hiding::Hidden;
use crate::bevy::markers::{Immune, Rewind, is_in_time};

#[derive(Clone, Copy)]
pub struct Stamp {
    pub rank: u32,
    pub is_added: bool,
    pub entity: Entity,
    pub id: ComponentId,
}

/// Stamps that are no additions, and differ only in their entity.
pub struct Batch {
    pub rank: u32,
    pub id: ComponentId,
    pub entities: Vec<Entity>,
}

pub fn is_mutable(world: &World, id: ComponentId) -> bool {
    world.components().get_info(id).is_some_and(|info| info.mutable())
}

/// Returns the additions one by one. The changes may be many, so they stay in their groups. An entity that
/// has become immune is left out. `is_wanted` gets the type of each group, and whether it was added.
pub fn recorded(
    world: &World,
    (scans, unseen): (&Scans, &Unseen),
    handles: &Handles<'_>,
    is_wanted: impl Fn(ComponentId, bool) -> bool,
) -> (Vec<Stamp>, Vec<Batch>) {
    let (mut stamps, mut batches, mut sets) = (Vec::new(), Vec::new(), unseen.sets.reader());
    let immune = world.component_id::<Immune>();
    for &Group { scan, is_added, rank, set } in &unseen.groups {
        let id = scans.0.iter().find(|it| it.name == scan).map(|it| it.id);
        let (id, mut entities) = (id.filter(|&id| is_wanted(id, is_added)), Vec::new());
        sets.read(set, id.map(|_| &mut entities));
        let Some(id) = id else { continue };
        let holder = world.resource_entities().get(id);
        entities.retain_mut(|entity| {
            // The id of another run can be anyone's.
            let own = world.get_entity(*entity).ok().filter(|_| unseen.is_own);
            let found = own.or_else(|| {
                handles.visit(entity);
                *entity = holder.unwrap_or(*entity);
                world.get_entity(*entity).ok()
            });
            found.is_some_and(|it| immune.is_none_or(|immune| !it.contains_id(immune)))
        });
        if is_added {
            stamps.extend(entities.into_iter().map(|entity| Stamp { rank, is_added, entity, id }));
        } else if !entities.is_empty() {
            batches.push(Batch { rank, id, entities });
        }
    }
    (stamps, batches)
}

fn is_named(watcher: &Watcher, id: ComponentId) -> bool {
    watcher.access.reads().as_finite_set().is_some_and(|it| it.contains(id))
}

pub fn is_spawn(world: &World, added: ComponentId) -> bool {
    world.component_id::<Rewind>() == Some(added)
}

/// The components that are not recorded count as added with their entity. So do those that were not when a file was saved.
pub fn add_those_of_spawns(
    world: &World,
    (scans, unseen): (&Scans, &Unseen),
    watchers: &[(&Watcher, u32)],
    stamps: &mut Vec<Stamp>,
) {
    let is_listed = |scan: &Scan| unseen.scans.contains(&scan.name);
    for index in 0..stamps.len() {
        let spawn = stamps[index];
        if spawn.is_added
            && is_spawn(world, spawn.id)
            && let Ok(entity) = world.get_entity(spawn.entity)
        {
            let is_wanted = |&id: &ComponentId| {
                !scans.find(id).is_some_and(is_listed)
                    && watchers.iter().any(|it| is_named(it.0, id))
            };
            stamps.extend(
                entity
                    .archetype()
                    .iter_components()
                    .filter(is_wanted)
                    .map(|id| Stamp { id, ..spawn }),
            );
        }
    }
}

/// What has happened to the recorded components `since` the immutable ones were stamped is news to no watcher.
pub fn add_later_changes(world: &World, scans: &mut Scans, since: Tick, stamps: &mut Vec<Stamp>) {
    let (now, mut gathered) = (world.read_change_tick(), Gathered::default());
    for Scan { id, run, .. } in scans.0.iter_mut().filter(|scan| scan.replace.is_none()) {
        run(world, &mut gathered, &mut |Column { entities, added, changed, .. }| {
            for ((&entity, added), changed) in entities.iter().zip(added).zip(changed) {
                if changed.is_newer_than(since, now) {
                    let is_added = added.is_newer_than(since, now);
                    stamps.push(Stamp { rank: 0, is_added, entity, id: *id });
                }
            }
        });
    }
}

/// What has changed outside time since a watcher last ran is still news to it. `since` is as for [`add_later_changes`].
pub fn add_outside_changes(
    world: &World,
    scans: &Scans,
    (watchers, since): (&[(&Watcher, u32)], Option<Tick>),
    stamps: &mut Vec<Stamp>,
) {
    let named = watchers.iter().filter_map(|it| it.0.access.reads().as_finite_set());
    let mut ids: Vec<_> = named.flat_map(|ids| ids.iter()).collect();
    ids.sort_unstable();
    ids.dedup();
    // A stamp on an immutable one would run hooks for an entity that the plugin must not touch.
    ids.retain(|&id| is_mutable(world, id));
    let now = world.read_change_tick();
    for id in ids {
        let readers: Vec<_> = watchers
            .iter()
            .filter(|it| is_named(it.0, id))
            .map(|it| (it.0.last_run(), it.1))
            .collect();
        let rank_for = |tick: Tick| {
            readers.iter().filter(|it| tick.is_newer_than(it.0, now)).map(|it| it.1 + 1).max()
        };
        let Some(oldest) = readers.iter().map(|it| it.0).max_by_key(|&tick| age(now, tick)) else {
            continue;
        };
        let holders =
            world.archetypes().component_index().get(&id).into_iter().flat_map(|it| it.keys());
        for entities in holders.map(|&archetype| world.archetypes()[archetype].entities()) {
            let Some(first) = entities.first().map(|it| world.entity(it.id())) else { continue };
            let in_time = is_in_time(world, first.id());
            if first.contains::<Hidden>()
                || (scans.find(id).is_some() && (in_time || first.contains::<IsResource>()))
            {
                continue;
            }
            for entity in entities.iter().map(|it| it.id()) {
                let ticks = ticks_of(world, entity, id).filter(|it| it.is_changed(oldest, now));
                let Some(ticks) = ticks else { continue };
                let (added, changed) = (rank_for(ticks.added), rank_for(ticks.changed));
                // On an entity in time, a new component is one that a revival has put back.
                if !in_time || added.is_none() {
                    stamps.extend(added.map(|rank| Stamp { rank, is_added: true, entity, id }));
                    stamps.extend(changed.map(|rank| Stamp { rank, is_added: false, entity, id }));
                } else if since.is_some_and(|since| ticks.added.is_newer_than(since, now)) {
                    stamps.push(Stamp { rank: 0, is_added: true, entity, id });
                }
            }
        }
    }
}

pub fn ticks_of(world: &World, entity: Entity, id: ComponentId) -> Option<ComponentTicks> {
    world.get_entity(entity).ok()?.get_change_ticks_by_id(id)
}
