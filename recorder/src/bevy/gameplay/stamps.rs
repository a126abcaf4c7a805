//! Writing a frame's ranks back, as ticks.
//!
//! They are new ticks, later than the restore. So a watcher does not see what the restore has
//! changed, while every other system does.
//!
//! An immutable component can only be stamped by inserting it again. That runs hooks and observers, which may do
//! anything. So those go first, the resume then restores the frame once more, and the others go last. Their ticks can be
//! set at will, which also hides from the watchers what has happened in between.

use alloc::vec::Vec;

use bevy_ecs::change_detection::{ComponentTicks, MAX_CHANGE_AGE, Tick};
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;

use super::scans::{Column, Gathered, Scan, Scans};
use super::unseen::{Group, Position, Unseen};
use super::watchers::{Watcher, Watchers};
use crate::Handles;
use crate::bevy::ages::age;
use crate::bevy::hiding::Hidden;
use crate::bevy::markers::{Immune, Rewind, is_in_time};
use crate::bevy_shared::edit;

#[derive(Clone, Copy)]
struct Stamp {
    rank: u32,
    is_added: bool,
    entity: Entity,
    id: ComponentId,
}

/// Stamps that are no additions, and differ only in their entity.
struct Batch {
    rank: u32,
    id: ComponentId,
    entities: Vec<Entity>,
}

/// A stamp that waits for the next tick and is taken back after it. Any system that runs only
/// between ticks then does not set up the same entity twice.
pub struct Addition {
    entity: Entity,
    id: ComponentId,
    stamp: Tick,
    original: Option<Tick>,
}

/// The tick of each rank.
pub struct RankTicks(Vec<Tick>);

impl RankTicks {
    /// Calls `stamp` with each rank, while the world has its tick. A change ranks one above the last watcher that it is news to.
    fn take(world: &mut World, unseen: &Unseen, mut stamp: impl FnMut(&mut World, u32)) -> Self {
        let highest = ranked(world, unseen).map(|it| it.1 + 1).max().unwrap_or(0);
        let tick = |rank| {
            stamp(world, rank);
            world.increment_change_tick()
        };
        Self((0..=highest).map(tick).collect())
    }

    fn of(&self, rank: u32) -> Tick {
        self.0[rank as usize]
    }
}

/// The watchers that are not idle, with their ranks.
fn ranked<'a>(world: &'a World, unseen: &'a Unseen) -> impl Iterator<Item = (&'a Watcher, u32)> {
    Watchers::of(world).iter().zip(&unseen.watchers).filter_map(|(watcher, position)| {
        match *position {
            Position::Rank(rank) => Some((watcher, rank)),
            Position::Idle(_) => None,
        }
    })
}

fn is_mutable(world: &World, id: ComponentId) -> bool {
    world.components().get_info(id).is_some_and(|info| info.mutable())
}

/// Stamps the immutable components in `unseen`. If there are any, returns the ticks for [`write_back`].
pub fn stamp_immutables(
    world: &mut World,
    scans: &Scans,
    unseen: &Unseen,
    handles: &Handles<'_>,
) -> Option<RankTicks> {
    let watchers: Vec<_> = ranked(world, unseen).collect();
    let is_wanted = |id, is_added| !is_mutable(world, id) || (is_added && is_spawn(world, id));
    let (mut stamps, batches) = recorded(world, (scans, unseen), handles, is_wanted);
    add_those_of_spawns(world, scans, &watchers, &mut stamps);
    stamps.retain(|stamp| !is_mutable(world, stamp.id));
    if stamps.is_empty() && batches.is_empty() {
        return None;
    }
    Some(RankTicks::take(world, unseen, |world, rank| {
        for batch in batches.iter().filter(|batch| batch.rank == rank) {
            let replace = scans.find(batch.id).and_then(|scan| scan.replace);
            replace
                .into_iter()
                .for_each(|it| batch.entities.iter().for_each(|&entity| it(world, entity)));
        }
        for &Stamp { entity, id, .. } in stamps.iter().filter(|stamp| stamp.rank == rank) {
            // Bevy takes this for an addition.
            edit(world, entity, |it| _ = it.modify_component_by_id(id, |mut it| it.set_changed()));
        }
    }))
}

/// Puts the watchers and the rest of what they have not seen as in `unseen`. With `may_wait`, returns the
/// additions that only fixed systems are to see.
pub fn write_back(
    world: &mut World,
    (scans, unseen): (&mut Scans, &Unseen),
    handles: &Handles<'_>,
    (ticks, may_wait): (Option<RankTicks>, bool),
) -> Vec<Addition> {
    if Watchers::of(world).is_empty() {
        return Vec::new();
    }
    let (mut stamps, mut batches) =
        recorded(world, (scans, unseen), handles, |id, _| is_mutable(world, id));
    let watchers: Vec<_> = ranked(world, unseen).collect();
    add_those_of_spawns(world, scans, &watchers, &mut stamps);
    let since = ticks.as_ref().map(|ticks| ticks.of(0));
    since.into_iter().for_each(|since| add_later_changes(world, scans, since, &mut stamps));
    add_outside_changes(world, scans, (&watchers, since), &mut stamps);
    let is_for_display = |it: &Stamp| {
        watchers.iter().any(|(watcher, rank)| {
            !watcher.is_fixed && *rank < it.rank && watcher.access.has_read(it.id)
        })
    };
    let mut stamps: Vec<_> = stamps
        .into_iter()
        .map(|it| (it, it.is_added && it.rank > 0 && may_wait && !is_for_display(&it)))
        .collect();
    stamps.sort_by_key(|(stamp, _)| stamp.rank);
    batches.sort_by_key(|batch| batch.rank);

    let ticks = ticks.unwrap_or_else(|| RankTicks::take(world, unseen, |_, _| ()));
    let (mut stamps, mut batches) = (stamps.into_iter().peekable(), batches.iter().peekable());
    let mut additions = Vec::new();
    for (&tick, rank) in ticks.0.iter().zip(0..) {
        while let Some(Batch { id, entities, .. }) = batches.next_if(|batch| batch.rank == rank) {
            for &entity in entities {
                world
                    .get_mut_by_id(entity, *id)
                    .into_iter()
                    .for_each(|mut it| it.set_last_changed(tick));
            }
        }
        while let Some((stamp, waits)) = stamps.next_if(|(stamp, _)| stamp.rank == rank) {
            additions.extend(apply(world, (stamp, tick), waits));
        }
    }

    let now = world.change_tick();
    let never = Tick::new(now.get().wrapping_sub(MAX_CHANGE_AGE));
    for index in 0..Watchers::of(world).len() {
        let tick = match unseen.watchers.get(index) {
            Some(&Position::Rank(rank)) => ticks.of(rank),
            Some(&Position::Idle(tick)) if age(now, Tick::new(tick)) < MAX_CHANGE_AGE => {
                Tick::new(tick)
            }
            _ if age(now, Watchers::of(world)[index].last_run()) >= MAX_CHANGE_AGE => continue,
            _ => never,
        };
        world.resource_mut::<Watchers>().set_last_run(index, tick);
    }
    additions
}

/// Returns the additions one by one. The changes may be many, so they stay in their groups. An entity that
/// has become immune is left out. `is_wanted` gets the type of each group, and whether it was added.
fn recorded(
    world: &World,
    (scans, unseen): (&Scans, &Unseen),
    handles: &Handles<'_>,
    is_wanted: impl Fn(ComponentId, bool) -> bool,
) -> (Vec<Stamp>, Vec<Batch>) {
    let (mut stamps, mut batches, mut sets) = (Vec::new(), Vec::new(), unseen.sets.reader());
    let immune = world.component_id::<Immune>();
    for &Group { scan, is_added, rank, set } in &unseen.groups {
        let (id, mut entities) = (scans.0[scan as usize].id, Vec::new());
        sets.read(set, is_wanted(id, is_added).then_some(&mut entities));
        entities.retain_mut(|entity| {
            let found = world.get_entity(*entity).or_else(|_| {
                handles.visit(entity);
                world.get_entity(*entity)
            });
            found.is_ok_and(|it| immune.is_none_or(|immune| !it.contains_id(immune)))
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

fn is_spawn(world: &World, added: ComponentId) -> bool {
    world.component_id::<Rewind>() == Some(added)
}

/// The components that are not recorded count as added with their entity.
fn add_those_of_spawns(
    world: &World,
    scans: &Scans,
    watchers: &[(&Watcher, u32)],
    stamps: &mut Vec<Stamp>,
) {
    for index in 0..stamps.len() {
        let spawn = stamps[index];
        if spawn.is_added
            && is_spawn(world, spawn.id)
            && let Ok(entity) = world.get_entity(spawn.entity)
        {
            let is_wanted = |&id: &ComponentId| {
                scans.find(id).is_none() && watchers.iter().any(|it| is_named(it.0, id))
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
fn add_later_changes(world: &World, scans: &mut Scans, since: Tick, stamps: &mut Vec<Stamp>) {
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
fn add_outside_changes(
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

fn ticks_of(world: &World, entity: Entity, id: ComponentId) -> Option<ComponentTicks> {
    world.get_entity(entity).ok()?.get_change_ticks_by_id(id)
}

/// A stamp is always a change. Returns the addition, if that `waits`.
fn apply(world: &mut World, (stamp, tick): (Stamp, Tick), waits: bool) -> Option<Addition> {
    let Stamp { is_added, entity, id, .. } = stamp;
    let mut component = world.get_mut_by_id(entity, id)?;
    component.set_last_changed(tick);
    if is_added && !waits {
        component.set_last_added(tick);
    }
    waits.then_some(Addition { entity, id, stamp: tick, original: None })
}

impl Addition {
    pub fn show(&mut self, world: &mut World) {
        self.original = self.original.or(self.set_added(world, self.stamp));
    }

    pub const fn is_shown(&self) -> bool {
        self.original.is_some()
    }

    /// Leaves a component that the game has added again.
    pub fn take_back(&self, world: &mut World) {
        if ticks_of(world, self.entity, self.id).is_some_and(|ticks| ticks.added == self.stamp) {
            self.original.and_then(|original| self.set_added(world, original));
        }
    }

    /// Returns the tick that it had.
    fn set_added(&self, world: &mut World, tick: Tick) -> Option<Tick> {
        let ComponentTicks { added, changed } = ticks_of(world, self.entity, self.id)?;
        let mut component = world.get_mut_by_id(self.entity, self.id)?;
        component.set_last_added(tick);
        component.set_last_changed(changed);
        Some(added)
    }
}
