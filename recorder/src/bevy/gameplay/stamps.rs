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

use super::news::{
    Batch, Stamp, add_later_changes, add_outside_changes, add_those_of_spawns, is_mutable,
    is_spawn, recorded, ticks_of,
};
use super::scans::Scans;
use super::unseen::{Position, Unseen};
use super::watchers::{Watcher, Watchers};
use crate::Handles;
use crate::bevy::ages::age;
use crate::bevy::markers::is_in_time;
use crate::bevy_shared::edit;

/// A stamp that is only there during ticks, until the fixed watchers have seen it. Any system that runs only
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
    let all = Watchers::of(world).iter().zip(&unseen.watchers);
    all.filter_map(|(watcher, (_, position))| Some((watcher, position.rank()?)))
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
    add_those_of_spawns(world, (scans, unseen), &watchers, &mut stamps);
    stamps.retain(|stamp| !is_mutable(world, stamp.id));
    if stamps.is_empty() && batches.is_empty() {
        return None;
    }
    Some(RankTicks::take(world, unseen, |world, rank| {
        for batch in batches.iter().filter(|batch| batch.rank == rank) {
            if let Some(replace) = scans.find(batch.id).and_then(|scan| scan.replace) {
                batch.entities.iter().for_each(|&entity| replace(world, entity));
            }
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
    add_those_of_spawns(world, (scans, unseen), &watchers, &mut stamps);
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
                if let Some(mut component) = world.get_mut_by_id(entity, *id) {
                    component.set_last_changed(tick);
                }
            }
        }
        while let Some((stamp, waits)) = stamps.next_if(|(stamp, _)| stamp.rank == rank) {
            additions.extend(apply(world, (stamp, tick), waits));
        }
    }

    let now = world.change_tick();
    let never = Tick::new(now.get().wrapping_sub(MAX_CHANGE_AGE));
    for index in 0..Watchers::of(world).len() {
        let tick = match unseen.watchers.get(index).map(|it| it.1) {
            Some(Position::Rank(rank)) => ticks.of(rank),
            Some(Position::Idle(tick)) if age(now, Tick::new(tick)) < MAX_CHANGE_AGE => {
                Tick::new(tick)
            }
            _ if age(now, Watchers::of(world)[index].last_run()) >= MAX_CHANGE_AGE => continue,
            _ => never,
        };
        world.resource_mut::<Watchers>().set_last_run(index, tick);
    }
    additions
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
    /// It leaves a component that the game has added again, and so does [`Self::take_back`].
    pub fn show(&mut self, world: &mut World) {
        let is_newer = |added: Tick| added.is_newer_than(self.stamp, world.read_change_tick());
        if self.original.is_none() && self.added(world).is_some_and(|added| !is_newer(added)) {
            self.original = self.set_added(world, self.stamp);
        }
    }

    pub fn show_if_outside_time(&mut self, world: &mut World) {
        if !is_in_time(world, self.entity) {
            self.show(world);
        }
    }

    /// Returns whether to show it again, as a watcher that needs it has skipped this tick.
    pub fn take_back(&mut self, world: &mut World) -> bool {
        let is_shown = self.added(world) == Some(self.stamp);
        let Some(original) = self.original.take().filter(|_| is_shown) else { return false };
        self.set_added(world, original);
        let now = world.read_change_tick();
        Watchers::of(world).iter().any(|it| {
            let is_news = |tick: Tick| tick.is_newer_than(it.last_run(), now);
            it.is_fixed && is_news(self.stamp) && !is_news(original) && it.access.has_read(self.id)
        })
    }

    fn added(&self, world: &World) -> Option<Tick> {
        ticks_of(world, self.entity, self.id).map(|ticks| ticks.added)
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
