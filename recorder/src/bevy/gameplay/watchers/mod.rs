//! The systems that stop for playback, and when each last ran. `building` finds them.

mod building;

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use bevy_app::prelude::*;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Access;
use bevy_ecs::schedule::{
    InternedScheduleLabel, NodeId, ScheduleLabel, SystemKey, SystemWithAccess,
};
use bevy_ecs::system::ScheduleSystem;

use super::names::Names;

/// Puts more systems around a watcher. It is given the [name](Names::short) of that.
pub type Wrap = fn(SystemWithAccess, u32) -> ScheduleSystem;

/// A system that has a condition which reads [`Playback`](crate::bevy::Playback), or that reads it in a fixed tick. The
/// conditions of such a system, or of such a set, are a watcher of their own.
pub struct Watcher {
    /// `None` for one that a file has, until its schedule is built.
    place: Option<(InternedScheduleLabel, Part)>,
    pub names: Names,
    pub access: Access,
    pub is_fixed: bool,
    last_run: Arc<AtomicU32>,
    /// Whether `last_run` is yet to be given to the system.
    is_moved: bool,
    /// How many of the wraps it has been offered.
    wraps: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    System(SystemKey),
    Conditions(NodeId),
}

impl Watcher {
    fn expected(names: Names) -> Self {
        let (access, last_run) = Default::default();
        Self { place: None, names, access, is_fixed: false, last_run, is_moved: false, wraps: 0 }
    }

    /// What such a one reads is not known yet.
    pub const fn is_expected(&self) -> bool {
        self.place.is_none()
    }

    /// Takes the tick of its system, unless a resume has given it one.
    fn start_at(&self, tick: Tick) {
        if !self.is_moved {
            self.last_run.store(tick.get(), Relaxed);
        }
    }

    fn schedule(&self) -> Option<InternedScheduleLabel> {
        self.place.map(|(schedule, _)| schedule)
    }

    pub fn last_run(&self) -> Tick {
        Tick::new(self.last_run.load(Relaxed))
    }
}

#[derive(Resource, Default)]
pub struct Watchers {
    /// Only ever appended to, as frames refer to them by index.
    all: Vec<Watcher>,
    /// Each for the systems that read, and do not write, one resource.
    wraps: Vec<(ComponentId, Wrap)>,
    /// Those to build again, as soon as they are not running.
    outdated: Vec<InternedScheduleLabel>,
    /// After a resume from a loaded frame: each short name in that, with the one in this run.
    renamed: Vec<(u32, u32)>,
}

/// A forged file could list millions of systems, and each frame would go through them.
const MOST_EXPECTED: usize = 10_000;

fn fixed_schedules() -> [InternedScheduleLabel; 5] {
    [
        FixedFirst.intern(),
        FixedPreUpdate.intern(),
        FixedUpdate.intern(),
        FixedPostUpdate.intern(),
        FixedLast.intern(),
    ]
}

impl Watchers {
    pub fn of(world: &World) -> &[Watcher] {
        world.get_resource::<Self>().map_or(&[], |watchers| &watchers.all)
    }

    pub fn add_wrap(world: &mut World, read: ComponentId, wrap: Wrap) {
        let mut watchers = world.get_resource_or_init::<Self>();
        watchers.wraps.push((read, wrap));
        (0..watchers.all.len()).for_each(|index| watchers.outdate(index));
    }

    pub fn set_last_run(&mut self, index: usize, tick: Tick) {
        if self.all[index].last_run.swap(tick.get(), Relaxed) != tick.get() {
            self.all[index].is_moved = true;
            self.outdate(index);
        }
    }

    fn outdate(&mut self, index: usize) {
        let due = self.all[index].schedule().filter(|it| !self.outdated.contains(it));
        self.outdated.extend(due);
    }

    /// Whether one of the schedules that are running has a watcher.
    pub fn is_any_running(world: &World) -> bool {
        let schedules = world.get_resource::<Schedules>();
        let mut watched = Self::of(world).iter().filter_map(Watcher::schedule);
        schedules.is_some_and(|all| watched.any(|it| !all.contains(it)))
    }

    /// Whether a schedule, or a fixed one, is running with ticks that have been replaced.
    pub fn is_waiting(&self, only_fixed: bool) -> bool {
        self.outdated.iter().any(|label| !only_fixed || fixed_schedules().contains(label))
    }

    /// Matches the systems that a file has `saved` with the watchers, and expects the others. Returns the names of all.
    pub fn follow_file(&mut self, saved: &[Names]) -> Vec<Names> {
        let mut names: Vec<_> = self.all.iter().map(|it| it.names).collect();
        let found: Vec<_> = names.iter().map(|it| it.among(saved, &names)).collect();
        for (index, &old) in saved.iter().enumerate() {
            match found.iter().position(|&it| it == Some(index)) {
                Some(watcher) => self.renamed.push((old.short, names[watcher].short)),
                None if self.all.len() >= MOST_EXPECTED => {}
                None => {
                    self.all.push(Watcher::expected(old));
                    names.push(old);
                }
            }
        }
        names
    }

    pub fn forget_file(&mut self) {
        self.renamed.clear();
    }

    /// The [short name](Names::short) of the watcher that has this one in the frame that was last resumed.
    pub fn current_name(&self, name: u32) -> u32 {
        self.renamed.iter().find(|it| it.0 == name).map_or(name, |it| it.1)
    }

    /// Also tells whether it is new.
    fn index_or_add(
        &mut self,
        place @ (schedule, _): (InternedScheduleLabel, Part),
        names: impl FnOnce() -> [String; 2],
    ) -> (usize, bool) {
        if let Some(known) = self.all.iter().position(|it| it.place == Some(place)) {
            return (known, false);
        }
        let taken = self.all.iter().filter(|it| !it.is_expected()).map(|it| it.names);
        let names = Names::new(schedule, names().each_ref().map(String::as_str), taken);
        let expected = |of: fn(Names) -> u32| {
            self.all.iter().position(|it| it.is_expected() && of(it.names) == of(names))
        };
        let index = expected(|it| it.full).or(expected(|it| it.short)).unwrap_or(self.all.len());
        self.all.extend((index == self.all.len()).then(|| Watcher::expected(names)));
        let watcher = &mut self.all[index];
        (watcher.place, watcher.names) = (Some(place), names);
        watcher.is_fixed = fixed_schedules().contains(&schedule);
        (index, true)
    }
}
