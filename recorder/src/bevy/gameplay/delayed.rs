//! The timeline of Bevy's delayed commands.
//!
//! A command can be run only once and never copied. So those that wait can be stopped, moved or
//! dropped, but one that has run is gone.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_time::{DelayedCommandQueue, Fixed, Time};

use super::watchers::Watchers;
use crate::bevy::playback::Playback;
use crate::bevy_shared::edit;
use crate::{
    Branch, BranchEdit, Divergence, Error, Footprint, MemoryReport, Mode, Playhead, Timeline,
};

/// On a queue that belongs to gameplay.
#[derive(Component, Clone, Copy)]
struct Queued {
    /// The first frame that has it.
    frame: u64,
    /// It is due this long after the end of the frame `since`.
    delay: Duration,
    since: u64,
}

/// The spans of frames in which a command was waiting that has run since the last frame.
#[derive(Resource, Default)]
struct Finished(Vec<Range<u64>>);

#[derive(Default)]
pub struct Delayed {
    /// The frames that cannot be resumed from exactly, in order and apart.
    inexact: VecDeque<Range<u64>>,
    has_warned: bool,
    /// The branches that have been left since the last frame, each with its fork.
    left: Vec<(Branch, u64)>,
    /// Whether the frames that the queues name have been cleared.
    is_outdated: bool,
}

fn fixed_clock(world: &World) -> Time<Fixed> {
    world.get_resource().copied().unwrap_or_default()
}

/// A new query would allocate in every rollback, even where there are none.
fn queues(world: &World) -> Vec<(Entity, Queued)> {
    let Some(id) = world.component_id::<Queued>() else { return Vec::new() };
    let holders = world.archetypes().iter().filter(|archetype| archetype.contains(id));
    let entities = holders.flat_map(|archetype| archetype.entities()).map(|it| it.id());
    entities.filter_map(|entity| Some((entity, *world.get(entity)?))).collect()
}

/// Tells each queue when it is due, given that `frame` has just ended.
fn schedule(world: &mut World, frame: u64) {
    let clock = fixed_clock(world);
    let ticks = |count: u64| clock.timestep().saturating_mul(count.try_into().unwrap_or(u32::MAX));
    for (entity, Queued { delay, since, .. }) in queues(world) {
        if let Some(mut queue) = world.get_mut::<DelayedCommandQueue>(entity) {
            let due = clock
                .elapsed()
                .saturating_add(delay)
                .saturating_add(ticks(since.saturating_sub(frame)));
            queue.submit_at = due.saturating_sub(ticks(frame.saturating_sub(since)));
        }
    }
}

fn see_queue(event: On<Add<DelayedCommandQueue>>, mut world: DeferredWorld) {
    let Some((playback, queue)) =
        world.get_resource::<Playback>().zip(world.get::<DelayedCommandQueue>(event.entity))
    else {
        return;
    };
    let delay = queue.submit_at.saturating_sub(fixed_clock(&world).elapsed());
    let is_in_tick = playback.is_in_tick || playback.is_rolling_back();
    let (frame, since) = (playback.frame() + 1, playback.frame() + u64::from(is_in_tick));
    if playback.mode() == Mode::Repeating || playback.is_restoring() {
        world.commands().entity(event.entity).queue_silenced(drop_queue);
    } else if playback.is_live()
        && playback.range().is_some()
        && (is_in_tick || Watchers::is_any_running(&world))
    {
        world.commands().entity(event.entity).try_insert(Queued { frame, delay, since });
    }
}

fn see_run(
    event: On<Despawn<Queued>>,
    all: Query<&Queued>,
    playback: Res<Playback>,
    mut finished: ResMut<Finished>,
) {
    if let (Ok(queued), false) = (all.get(event.entity), playback.is_playback()) {
        finished.0.push(queued.frame..playback.frame() + 1);
    }
}

fn silence(entity: &mut EntityWorldMut) {
    entity
        .get_mut::<DelayedCommandQueue>()
        .iter_mut()
        .for_each(|it| it.queue.silence_drop_warning());
}

fn drop_queue(mut entity: EntityWorldMut) {
    silence(&mut entity);
    entity.despawn();
}

impl Delayed {
    pub fn new(world: &mut World) -> Self {
        world.init_resource::<Finished>();
        world.add_observer(see_queue);
        world.add_observer(see_run);
        Self::default()
    }
}

impl Timeline for Delayed {
    type State<'a> = &'a mut World;

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        self.left.clear();
        // Its frames pass while the clock stands still.
        if world.get_resource::<Playback>().is_some_and(Playback::is_rolling_back) {
            schedule(world, frame);
        }
        let Some(mut finished) = world.get_resource_mut::<Finished>() else { return };
        for mut span in finished.0.drain(..).filter(|span| !span.is_empty() && !self.is_outdated) {
            while let Some(last) = self.inexact.back().filter(|last| last.end >= span.start) {
                span = span.start.min(last.start)..span.end.max(last.end);
                self.inexact.pop_back();
            }
            self.inexact.push_back(span);
        }
        if core::mem::take(&mut self.is_outdated) {
            let now = fixed_clock(world).elapsed();
            for (entity, _) in queues(world) {
                edit(world, entity, |entity| {
                    let due = entity.get::<DelayedCommandQueue>().map_or(now, |it| it.submit_at);
                    entity.insert(Queued { frame: 0, delay: due.saturating_sub(now), since: 1 });
                });
            }
        }
    }

    fn restore(&mut self, _: &mut &mut World, _: Playhead<'_>) {}

    fn pause(&mut self, world: &mut &mut World) {
        for (entity, _) in queues(world) {
            // Bevy would not find it to do this when the app exits.
            edit(world, entity, |entity| silence(entity.insert(Disabled)));
        }
    }

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        // The playhead is one later after a pause that has lost nothing.
        let frame = world.get_resource::<Playback>().map_or(0, |it| it.frame().min(playhead.frame));
        if playhead.mode == Mode::Repeating {
            return;
        }
        let last_shared = self.left.iter().map(|&(_, fork)| fork).fold(playhead.frame, u64::min);
        for (entity, queued) in queues(world) {
            let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
            if queued.frame > last_shared {
                drop_queue(entity);
            } else {
                entity.remove::<Disabled>();
            }
        }
        schedule(world, frame);
        self.record(world, frame);
        if self.inexact.iter().any(|span| span.contains(&playhead.frame))
            && !core::mem::replace(&mut self.has_warned, true)
        {
            log::warn!(
                "a delayed command was waiting in the frame that play resumes from, and Bevy cannot \
                 run it again: use a recorded `Timer` for it"
            );
        }
    }

    fn compare(&mut self, _: &mut &mut World, _: Playhead<'_>) -> Option<Divergence> {
        None
    }

    fn truncate_after(&mut self, frame: u64) {
        self.inexact.retain(|span| span.start <= frame);
        self.inexact.back_mut().into_iter().for_each(|span| span.end = span.end.min(frame + 1));
    }

    /// A command cannot be copied, and so waits only on the branch that was played last.
    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        match edit {
            BranchEdit::Keep { branch, frame } => self.left.push((branch, frame)),
            BranchEdit::Rejoin { branch, .. } => self.left.retain(|&(left, _)| left != branch),
            BranchEdit::Drop { .. } => {}
        }
        Ok(())
    }

    fn discard_before(&mut self, frame: u64) {
        self.inexact.drain(..self.inexact.partition_point(|span| span.end <= frame));
    }

    fn clear(&mut self) {
        self.inexact.clear();
        self.is_outdated = true;
    }

    #[cfg(feature = "file")]
    fn file_parts(&mut self, _: &mut crate::file::Parts<'_>) {}

    /// Those that wait are from the game that the file replaces.
    #[cfg(feature = "file")]
    fn loaded(&mut self, world: &mut &mut World, _: core::ops::RangeInclusive<u64>) {
        for (entity, _) in queues(world) {
            world.get_entity_mut(entity).map(drop_queue).ok();
        }
    }

    fn footprint(&self) -> Footprint {
        Footprint::history(self.inexact.len() * size_of::<Range<u64>>())
    }

    fn report(&self, report: &mut MemoryReport) {
        if !self.inexact.is_empty() {
            report.push("delayed commands", self.footprint().total());
        }
    }
}
