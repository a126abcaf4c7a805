//! Finding the watchers in their schedules, and setting their ticks.
//!
//! Bevy lends out the systems of a schedule only while it builds that. So a build pass finds them,
//! and pipes each into a probe that publishes its tick. To set those ticks, the schedule is built
//! again. A `System` of our own could set them, but that trait has one more method in a game with Bevy's
//! `hotpatching` feature, which a library cannot detect.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem::swap;
use core::sync::atomic::Ordering::Relaxed;

use bevy_app::FixedMainScheduleOrder;
use bevy_app::prelude::*;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Access;
use bevy_ecs::schedule::graph::{DiGraph, Direction};
use bevy_ecs::schedule::{
    ConditionWithAccess, FlattenedDependencies, InternedScheduleLabel, NodeId, ScheduleBuildError,
    ScheduleBuildPass, ScheduleGraph, ScheduleLabel, SystemKey, SystemSetKey, SystemWithAccess,
};
use bevy_ecs::system::{PipeSystem, ScheduleSystem, SystemAccess, SystemChangeTick};
use bevy_platform::hash::FixedHasher;
use indexmap::IndexSet;

use super::{Part, Watcher, Watchers, fixed_schedules};
use crate::bevy::gameplay::names::Names;
use crate::bevy::playback::Playback;

/// Empty. A schedule that has it has the pass, and configuring it again asks for a new build.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Watched;

/// Whether a schedule is known to run in each frame or tick.
fn is_regular(world: &World, label: InternedScheduleLabel) -> bool {
    let main: [&dyn ScheduleLabel; _] =
        [&First, &PreUpdate, &RunFixedMainLoop, &Update, &PostUpdate, &Last];
    let order = world.get_resource::<FixedMainScheduleOrder>();
    main.contains(&&*label)
        || fixed_schedules().contains(&label)
        || order.is_some_and(|it| it.labels.contains(&label))
}

impl Watchers {
    /// Adds the pass to each new schedule, and asks for the builds that are due.
    pub fn follow_schedules(world: &mut World) {
        let mut outdated = core::mem::take(&mut world.get_resource_or_init::<Self>().outdated);
        let mut schedules = world.get_resource_or_init::<Schedules>();
        for (_, schedule) in schedules.iter_mut() {
            if !schedule.graph().system_sets.contains(Watched) {
                schedule.add_build_pass(Pass(schedule.label())).configure_sets(Watched);
            }
        }
        outdated.retain(|&label| {
            schedules.get_mut(label).map(|it| it.configure_sets(Watched)).is_none()
        });
        world.resource_mut::<Self>().outdated = outdated;
    }

    /// Builds ahead of their first run the schedules that have one of the `saved` systems. One that was not active only
    /// counts in a schedule that is about to run anyway, as another may need what a later level has.
    pub fn look_for(world: &mut World, saved: impl Iterator<Item = (Names, bool)>) {
        Self::follow_schedules(world);
        let is_known = |names: Names| {
            Self::of(world).iter().any(|it| !it.is_expected() && it.names.short == names.short)
        };
        let missing: Vec<_> = saved.filter(|it| !is_known(it.0)).collect();
        if missing.is_empty() {
            return;
        }
        let is_wanted = |label, name: &str| {
            let lone = Names::new(label, [name; 2], []);
            missing.iter().any(|it| it.0.is_namesake_of(lone) && (it.1 || is_regular(world, label)))
        };
        let has_one = |schedule: &&Schedule| {
            // Those of a schedule that has run are no longer in its graph.
            let built = schedule.systems().into_iter().flatten().map(|it| it.1.name());
            let mut all = built.chain(schedule.graph().systems.iter().map(|it| it.1.name()));
            all.any(|it| is_wanted(schedule.label(), &it))
        };
        let all = world.resource::<Schedules>().iter().map(|it| it.1);
        let labels: Vec<_> = all.filter(has_one).map(Schedule::label).collect();
        for label in labels {
            // One that fails says so when it runs.
            world.try_schedule_scope(label, |world, it| _ = it.initialize(world)).ok();
        }
    }

    fn watch_system(
        &mut self,
        world: &mut World,
        label: InternedScheduleLabel,
        graph: &mut ScheduleGraph,
        key: SystemKey,
    ) {
        let Some(system) = graph.systems.get_mut(key) else { return };
        let (index, is_new) = self.index_or_add((label, Part::System(key)), || {
            [(); 2].map(|()| system.name().to_string())
        });
        let watcher = &mut self.all[index];
        if is_new {
            watcher.access = combined(system.access());
            watcher.start_at(system.get_last_run());
            let tick = watcher.last_run.clone();
            let probe = IntoSystem::into_system(move |now: SystemChangeTick| {
                tick.store(now.this_run().get(), Relaxed);
            });
            let name = system.name();
            replace(world, system, |inner| Box::new(PipeSystem::new(inner, probe, name)));
        }
        for &(read, wrap) in &self.wraps[core::mem::replace(&mut watcher.wraps, self.wraps.len())..]
        {
            if names(system.access(), read) && !watcher.access.has_write(read) {
                replace(world, system, |inner| wrap(inner, watcher.names.short));
                // Its new accesses are no mistake of the game's.
                graph.ambiguous_with_all.insert(NodeId::System(key));
            }
        }
        if core::mem::take(&mut watcher.is_moved) {
            system.set_last_run(watcher.last_run());
        }
    }

    fn watch_conditions(
        &mut self,
        world: &mut World,
        label: InternedScheduleLabel,
        graph: &mut ScheduleGraph,
        node: NodeId,
    ) {
        let is_known = self.all.iter().any(|it| it.place == Some((label, Part::Conditions(node))));
        let guarded = (!is_known).then(|| name_of(graph, node)).flatten().unwrap_or_default();
        let conditions = match node {
            NodeId::System(key) => graph.systems.get_conditions_mut(key),
            NodeId::Set(key) => graph.system_sets.get_conditions_mut(key),
        };
        let Some(conditions) = conditions else { return };
        let mut access = Access::new();
        conditions.iter().for_each(|condition| access.extend(&combined(&condition.access)));
        access.remove_read(world.register_component::<Playback>());
        if !access.has_any_read() {
            return;
        }
        // One name outlasts a change of the conditions, and the other a move of what they guard.
        let both = || [format!("if {guarded}"), format!("if {}", conditions[0].name())];
        let (index, is_new) = self.index_or_add((label, Part::Conditions(node)), both);
        let watcher = &mut self.all[index];
        watcher.access = access;
        if is_new {
            watcher.start_at(conditions[0].get_last_run());
            let tick = watcher.last_run.clone();
            let probe = IntoSystem::into_system(move |now: SystemChangeTick| {
                tick.store(now.this_run().get(), Relaxed);
                true
            });
            let mut probe = ConditionWithAccess::new(Box::new(probe));
            probe.access = probe.condition.initialize(world);
            conditions.push(probe);
        }
        if core::mem::take(&mut watcher.is_moved) {
            conditions.iter_mut().for_each(|it| it.set_last_run(watcher.last_run()));
        }
    }

    fn find(&mut self, world: &mut World, label: InternedScheduleLabel, graph: &mut ScheduleGraph) {
        let (playback, is_fixed) =
            (world.register_component::<Playback>(), fixed_schedules().contains(&label));
        let gates = |conditions: &[ConditionWithAccess]| {
            conditions.iter().any(|it| names(&it.access, playback))
        };
        let systems = graph.systems.iter().filter(|&(key, _, conditions)| {
            let is_reader = graph.systems.get(key).is_some_and(|it| names(it.access(), playback));
            gates(conditions) || (is_fixed && is_reader)
        });
        let sets = graph.system_sets.iter().filter(|(.., conditions)| gates(conditions));
        let mut nodes: IndexSet<_, FixedHasher> = systems
            .map(|it| NodeId::System(it.0))
            .chain(sets.map(|it| NodeId::Set(it.0)))
            .collect();

        let mut next = 0;
        while let Some(&node) = nodes.get_index(next) {
            nodes.extend(graph.hierarchy().graph().neighbors_directed(node, Direction::Outgoing));
            next += 1;
        }
        if self.all.iter().any(Watcher::is_expected) {
            // A new namesake is not to take the place of one that a file has.
            nodes.sort_by_cached_key(|&node| {
                let name = name_of(graph, node).unwrap_or_default();
                let full = Names::new(label, [&name; 2], []).full;
                !self.all.iter().any(|it| it.is_expected() && it.names.full == full)
            });
        }
        for node in nodes {
            if let NodeId::System(key) = node {
                self.watch_system(world, label, graph, key);
            }
            self.watch_conditions(world, label, graph, node);
        }
    }
}

/// A set without a name has that of its first member.
fn name_of(graph: &ScheduleGraph, node: NodeId) -> Option<String> {
    match node {
        NodeId::System(key) => Some(graph.systems.get(key)?.name().to_string()),
        NodeId::Set(key) => match graph.system_sets.get(key).filter(|set| !set.is_anonymous()) {
            Some(set) => Some(format!("{set:?}")),
            None => name_of(graph, graph.hierarchy().graph().neighbors(node).next()?),
        },
    }
}

fn combined(access: &SystemAccess) -> Access {
    access.to_filtered_access_set().combined_access().clone()
}

/// Whether a parameter asks for this type, as opposed to the whole world.
fn names(access: &SystemAccess, id: ComponentId) -> bool {
    let set = access.to_filtered_access_set();
    set.filtered_accesses()
        .iter()
        .filter_map(|it| it.access().reads().as_finite_set())
        .any(|it| it.contains(id))
}

fn replace(
    world: &mut World,
    system: &mut SystemWithAccess,
    wrap: impl FnOnce(SystemWithAccess) -> ScheduleSystem,
) {
    let last_run = system.get_last_run();
    let inner = core::mem::replace(system, SystemWithAccess::new(Box::new(ApplyDeferred)));
    // Only a graph works out the access of a system, on which the executor relies.
    let mut graph = ScheduleGraph::new();
    let key = graph.systems.insert(wrap(inner), Vec::new());
    graph.initialize(world);
    graph.systems.get_mut(key).into_iter().for_each(|wrapped| swap(system, wrapped));
    system.set_last_run(last_run);
}

#[derive(Debug)]
struct Pass(InternedScheduleLabel);

impl ScheduleBuildPass for Pass {
    type EdgeOptions = Watched;

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&Watched>) {}

    fn collapse_set(
        &mut self,
        _: SystemSetKey,
        _: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        core::iter::empty()
    }

    fn build(
        &mut self,
        world: &mut World,
        graph: &mut ScheduleGraph,
        _: FlattenedDependencies<'_>,
    ) -> Result<(), ScheduleBuildError> {
        world.try_resource_scope(|world, mut watchers: Mut<Watchers>| {
            watchers.find(world, self.0, graph)
        });
        Ok(())
    }
}
