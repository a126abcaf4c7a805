//! The timeline of what avian has beside its recorded components.

use alloc::vec::Vec;
use core::mem::replace;

use bevy_app::App;
use bevy_ecs::prelude::*;

use super::engine::dynamics::joints::joint_graph::JointGraphChange;
use super::engine::prelude::*;
use super::notes::{Edit, Notes, mark_edits};
use super::snapshot::Snapshot;
use super::stepping::{Steps, has_movers_outside_time};
use super::{events, graphs};
use crate::bevy::{PlaybackFailed, Restore};
use crate::{
    Divergence, Error, Footprint, FrameLog, MemoryReport, Playhead, Recorder, Retention, Timeline,
};

#[derive(Default)]
pub struct PhysicsHistory {
    notes: Recorder<Notes>,
    /// Only in exact mode, each with its bytes.
    snapshots: Option<FrameLog<(Snapshot, usize)>>,
    snapshot_bytes: usize,
    /// The frame whose graphs avian still has, with the count of steps by then.
    intact: Option<(u64, u64)>,
    has_reported_immunity: bool,
    has_reported_members: bool,
    /// Only kept for its memory.
    scratch: Notes,
}

/// Those of the frame that play has just resumed from. They wait for the end of the restore, as
/// other timelines still write.
#[derive(Resource, Default)]
struct Resumed(Option<Vec<Edit>>);

/// Whether a body has come or gone since the graphs were emptied.
#[derive(Resource, Default)]
struct HasOtherBodies(bool);

impl PhysicsHistory {
    pub fn new(is_exact: bool) -> Self {
        Self { snapshots: is_exact.then(FrameLog::new), ..Self::default() }
    }

    pub fn add_observers(app: &mut App) {
        app.init_resource::<Resumed>().init_resource::<HasOtherBodies>();
        app.add_observer(|_: On<Add<RigidBody>>, mut it: ResMut<HasOtherBodies>| it.0 = true);
        app.add_observer(|_: On<Remove<RigidBody>>, mut it: ResMut<HasOtherBodies>| it.0 = true);
        app.add_observer(
            |event: On<Restore>, mut resumed: ResMut<Resumed>, mut commands: Commands| {
                if let Restore::Begins { .. } = *event {
                    commands.queue(events::before_restore);
                } else if let Some(edits) = resumed.0.take() {
                    commands.queue(move |world: &mut World| mark_edits(world, &edits));
                }
            },
        );
    }

    fn is_intact(&self, world: &World, playhead: Playhead<'_>) -> bool {
        playhead.fraction == 0.0
            && self.intact == Some((playhead.frame, world.resource::<Steps>().count))
    }

    fn forget(
        &mut self,
        mut pop: impl FnMut(&mut FrameLog<(Snapshot, usize)>) -> Option<(u64, (Snapshot, usize))>,
    ) {
        while let Some((_, (_, bytes))) = self.snapshots.as_mut().and_then(&mut pop) {
            self.snapshot_bytes -= bytes;
        }
    }
}

impl Timeline for PhysicsHistory {
    type State<'a> = &'a mut World;

    fn check(&self, world: &&mut World) -> Result<(), Error> {
        let reason = "a resource of avian's `MotionPlugin` or `ExactPlugin` has been removed";
        world.contains_resource::<Steps>().then_some(()).ok_or(Error::Refused(reason))
    }

    fn prepare(&mut self, world: &mut &mut World, _: u64) {
        graphs::apply_joint_changes(world);
    }

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        self.scratch.take(world);
        Timeline::record(&mut self.notes, &mut &mut self.scratch, frame);
        self.intact = Some((frame, world.resource::<Steps>().count));
        let Some(snapshots) = &mut self.snapshots else { return };
        if let Some(snapshot) = Snapshot::of(world) {
            let bytes = snapshot.bytes();
            self.snapshot_bytes += bytes;
            snapshots.push(frame, (snapshot, bytes));
        }
        if !self.has_reported_immunity
            && world.run_system_cached(has_movers_outside_time).unwrap_or(false)
        {
            self.has_reported_immunity = true;
            PlaybackFailed::report(world, Error::ImmunityUnsupported);
        }
    }

    fn restore(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        events::after_restore(world);
        if self.is_intact(world, playhead) {
            return;
        }
        // Graphs that a step in playback has made can stay, unless joints have lost their islands.
        let has_other_bodies = replace(&mut world.resource_mut::<HasOtherBodies>().0, false);
        let has_other_joints =
            world.get_resource::<Messages<JointGraphChange>>().is_some_and(|it| !it.is_empty());
        let is_first = self.intact.take().is_some();
        if is_first
            || ((has_other_bodies || has_other_joints) && !world.resource::<Steps>().lacks_graphs)
        {
            events::remember_touches(world);
            graphs::empty(world);
            world.resource_mut::<Steps>().lacks_graphs = true;
        }
        graphs::move_colliders(world);
        Timeline::restore(&mut self.notes, &mut &mut self.scratch, playhead);
        self.scratch.show_colliding_entities(world);
    }

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        Timeline::restore(&mut self.notes, &mut &mut self.scratch, playhead);
        world.insert_resource(Resumed(Some(self.scratch.edits.clone())));
        if self.is_intact(world, playhead) {
            return;
        }
        let snapshot = self.snapshots.as_ref().and_then(|all| all.at(playhead.frame).next());
        if let Some((snapshot, _)) = snapshot.filter(|it| it.0.fits(world)) {
            snapshot.restore(world);
            events::resume(world, None);
        } else {
            if snapshot.is_some() && !replace(&mut self.has_reported_members, true) {
                log::warn!(
                    "avian cannot repeat this future exactly: a body, collider or joint was \
                     despawned without `despawn_rewindable`, or has come or gone outside time"
                );
            }
            events::remember_touches(world);
            events::resume(world, Some(&self.scratch.touches));
            graphs::link(world);
            graphs::settle(world, &self.scratch.sleepers);
            self.scratch.show_colliding_entities(world);
        }
        let mut steps = world.resource_mut::<Steps>();
        (steps.lacks_graphs, self.intact) = (false, Some((playhead.frame, steps.count)));
    }

    fn compare(&mut self, _: &mut &mut World, _: Playhead<'_>) -> Option<Divergence> {
        None
    }

    fn truncate_after(&mut self, frame: u64) {
        self.notes.truncate_after(frame);
        self.forget(|all| all.pop_after(Some(frame)));
    }

    fn discard_before(&mut self, frame: u64) {
        self.notes.discard_before(frame);
        self.forget(|all| all.pop_through(frame.checked_sub(1)?));
    }

    fn clear(&mut self) {
        self.notes.clear();
        self.forget(|all| all.pop_after(None));
    }

    fn configure(&mut self, retention: Retention) {
        self.notes.configure(retention);
    }

    fn footprint(&self) -> Footprint {
        let newest =
            self.snapshots.iter().filter_map(|all| all.iter().next_back()).map(|it| it.1.1).sum();
        let log = self.snapshots.iter().map(FrameLog::footprint).sum();
        self.notes.footprint()
            + Footprint::fixed(newest)
            + Footprint::history(self.snapshot_bytes - newest)
            + log
    }

    fn report(&self, report: &mut MemoryReport) {
        report.push("avian", self.footprint().total());
    }
}
