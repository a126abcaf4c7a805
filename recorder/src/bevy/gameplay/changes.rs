//! The timeline of change detection.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use bevy_app::prelude::*;
use bevy_ecs::change_detection::{MAX_CHANGE_AGE, Tick};
use bevy_ecs::prelude::*;

use super::scans::Scans;
use super::stamps::{Addition, RankTicks, stamp_immutables, write_back};
use super::survey::Survey;
use super::unseen::{Position, Unseen};
use super::watchers::Watchers;
use crate::bevy::ages::age;
use crate::bevy::playback::Playback;
use crate::bevy::sets::RewindSystems;
use crate::bevy::timelines::LastTimeline;
use crate::bevy_shared::keeps_frames_in;
use crate::{Footprint, MemoryReport, Mode, Playhead, Recorder, Timeline};

/// A system between ticks runs at least this often at Bevy's default rate, as that limits the ticks of a display frame.
pub const RECENT_FRAMES: usize = 16;

#[derive(Default)]
pub struct Changes {
    frames: Recorder<Unseen>,
    /// The ticks at which the recent frames were recorded.
    recent: VecDeque<Tick>,
    /// The frame that was last recorded or resumed. The next is written over it.
    unseen: Unseen,
    survey: Survey,
    /// During a resume that has stamped immutable components.
    ticks: Option<RankTicks>,
}

#[derive(Resource, Default)]
struct Additions {
    waiting: Vec<Addition>,
    are_shown: bool,
    /// The ticks that they have waited, and the display frames that have ended meanwhile.
    ticks: usize,
    frames: usize,
}

impl Changes {
    pub fn add_systems(app: &mut App) {
        app.init_resource::<Additions>()
            .add_systems(FixedFirst, begin_tick.in_set(RewindSystems::Begin))
            .add_systems(
                FixedLast,
                end_tick.after(crate::bevy::ticking::end_tick).in_set(RewindSystems::Update),
            )
            .add_systems(RunFixedMainLoop, follow_schedules.in_set(RewindSystems::BetweenTicks))
            .add_systems(Last, end_frame);
        Watchers::follow_schedules(app.world_mut());
    }

    /// Runs the step of a rollback, which need not have the first and the last schedule of a tick.
    pub fn as_tick(world: &mut World, step: impl FnOnce(&mut World)) {
        show_additions(world);
        step(world);
        end_tick(world);
    }
}

/// Gameplay waits while a schedule that is running has the ticks from before a resume.
fn follow_schedules(world: &mut World) {
    Watchers::follow_schedules(world);
    let is_waiting = world.resource::<Watchers>().is_waiting(false);
    if let Some(mut playback) = world.get_resource_mut::<Playback>().filter(|it| it.is_waiting) {
        playback.is_waiting = is_waiting;
    }
}

fn end_frame(world: &mut World) {
    follow_schedules(world);
    if let Some(mut additions) = world.get_resource_mut::<Additions>() {
        additions.frames = additions.frames.saturating_add(1);
    }
}

fn begin_tick(world: &mut World) {
    Watchers::follow_schedules(world);
    let is_late = world.resource::<Watchers>().is_waiting(true);
    let Some(mut playback) = world.get_resource_mut::<Playback>() else { return };
    // It was resumed earlier in this very schedule, so the tick is no frame.
    playback.is_resuming |= core::mem::take(&mut playback.is_waiting) && is_late;
    if playback.is_live() {
        show_additions(world);
    }
}

fn show_additions(world: &mut World) {
    if world.get_resource::<Additions>().is_some_and(|it| !it.waiting.is_empty()) {
        world.resource_scope(|world, mut additions: Mut<Additions>| {
            additions.waiting.iter_mut().for_each(|addition| addition.show(world));
            additions.are_shown = true;
        });
    }
}

fn end_tick(world: &mut World) {
    follow_schedules(world);
    if world.get_resource::<Additions>().is_some_and(|it| it.are_shown) {
        world.resource_scope(|world, mut additions: Mut<Additions>| {
            additions.ticks += 1;
            match additions.ticks < RECENT_FRAMES || additions.frames < 2 {
                true => additions.waiting.retain_mut(|addition| addition.take_back(world)),
                // The systems between ticks have run since those stamps, which so can stay.
                false => additions.waiting = Vec::new(),
            }
            additions.are_shown = false;
        });
    }
}

impl LastTimeline for Changes {
    fn begin_resume(&mut self, world: &mut World, playhead: Playhead<'_>) -> bool {
        // No watcher had run by a frame that is not here.
        if self.frames.restore(playhead.frame, &mut self.unseen).is_err() {
            self.unseen = Unseen::default();
        }
        world.get_resource_or_init::<Watchers>().forget_file();
        if !self.unseen.is_own && !self.unseen.watchers.is_empty() {
            let have_run = self.unseen.watchers.iter().filter(|it| it.1 != Position::NeverRan);
            Watchers::look_for(world, have_run.clone().map(|it| (it.0, it.1.rank().is_some())));
            let saved: Vec<_> = have_run.map(|it| it.0).collect();
            let names = world.resource_mut::<Watchers>().follow_file(&saved);
            self.unseen.adopt(&names);
        }
        let now = world.read_change_tick();
        self.unseen.part_ranks(Watchers::of(world).iter().map(|it| age(now, it.last_run())));
        let ticks = world.try_resource_scope(|world, scans: Mut<Scans>| {
            stamp_immutables(world, &scans, &self.unseen, &playhead.handles)
        });
        self.ticks = ticks.flatten();
        self.ticks.is_some()
    }
}

impl Timeline for Changes {
    type State<'a> = &'a mut World;

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        let is_tail = world.get_resource::<Playback>().is_some_and(Playback::is_playback);
        // A load would give the first value that there is to all earlier frames.
        if !Watchers::of(world).is_empty() || self.frames.range().is_none() {
            let ever = Tick::new(world.change_tick().get().wrapping_sub(MAX_CHANGE_AGE));
            let oldest = self.recent.front().filter(|_| self.recent.len() == RECENT_FRAMES);
            let lately = (!is_tail).then(|| oldest.copied().unwrap_or(ever));
            world.try_resource_scope(|world, mut scans: Mut<Scans>| {
                self.survey.take(world, &mut scans, lately, &mut self.unseen);
            });
            (self.unseen.is_own, self.unseen.is_tail) = (true, is_tail);
            // Frames come in order.
            self.frames.record(frame, &self.unseen).ok();
        }
        if !is_tail {
            self.recent.drain(..self.recent.len().saturating_sub(RECENT_FRAMES - 1));
            self.recent.push_back(world.increment_change_tick());
        }
    }

    fn restore(&mut self, _: &mut &mut World, _: Playhead<'_>) {}

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        let (ticks, is_live) = (self.ticks.take(), playhead.mode != Mode::Repeating);
        let mut replaced = match world.get_resource_mut::<Additions>() {
            Some(mut additions) if !self.unseen.is_tail => core::mem::take(&mut additions.waiting),
            _ => Vec::new(),
        };
        // No frame lists those outside time, so only their ticks can tell that they are still news.
        replaced.iter_mut().for_each(|it| it.show_if_outside_time(world));
        let additions = world.try_resource_scope(|world, mut scans: Mut<Scans>| {
            write_back(world, (&mut scans, &self.unseen), &playhead.handles, (ticks, is_live))
        });
        replaced.iter_mut().for_each(|it| _ = it.take_back(world));
        if !self.unseen.is_tail {
            let waiting = additions.unwrap_or_default();
            world.insert_resource(Additions { waiting, ..Additions::default() });
        }
        if let Some(mut playback) = world.get_resource_mut::<Playback>() {
            playback.is_waiting = is_live;
        }
        follow_schedules(world);
    }

    keeps_frames_in!(frames);

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut crate::file::Parts<'_>) {
        parts.scope("_changes", |parts| self.frames.file_parts(parts));
    }

    #[cfg(feature = "file")]
    fn loaded(&mut self, _: &mut &mut World, range: core::ops::RangeInclusive<u64>) {
        self.frames.loaded(&mut &mut Unseen::default(), range);
    }

    fn footprint(&self) -> Footprint {
        self.frames.footprint() + Footprint::fixed(self.survey.bytes() + self.unseen.sets.bytes())
    }

    fn report(&self, report: &mut MemoryReport) {
        report.push("change detection", self.footprint().total());
    }
}
