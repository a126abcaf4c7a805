//! The timeline of what avian has beside its recorded components.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem::replace;

use bevy_app::App;
use bevy_ecs::prelude::*;

use super::engine::dynamics::joints::joint_graph::JointGraphChange;
use super::engine::prelude::*;
use super::notes::{Edit, Notes, mark_edits};
use super::snapshot::Snapshot;
use super::stepping::{Steps, has_movers_outside_time};
use super::{colliders, events, graphs, owners};
use crate::bevy::{PlaybackFailed, Restore};
use crate::bevy_physics::is_playback;
use crate::bevy_shared::ShownBranch;
use crate::{
    BranchEdit, Divergence, Error, Footprint, FrameLog, MemoryReport, Playhead, Recorder,
    Retention, Timeline,
};

#[derive(Default)]
pub struct PhysicsHistory {
    notes: Recorder<Notes>,
    /// Only in exact mode, each with its bytes.
    snapshots: Option<FrameLog<(Arc<Snapshot>, usize)>>,
    snapshot_bytes: usize,
    /// Whether avian has the graphs of live play.
    has_live_graphs: bool,
    /// The frame of a pause that nothing has disturbed, with the count of steps by then.
    pause: Option<(u64, u64)>,
    shown: ShownBranch,
    has_reported_immunity: bool,
    has_reported_members: bool,
    /// Only kept for its memory.
    scratch: Notes,
}

/// What is left to do after a resume, once all timelines are done. One of them marks components as
/// changed, and for `RigidBody` that makes avian drop the body's contacts.
#[derive(Resource, Default)]
struct Resumed {
    edits: Vec<Edit>,
    snapshot: Option<Arc<Snapshot>>,
}

fn finish_resume(world: &mut World) {
    let Some(Resumed { edits, snapshot }) = world.remove_resource() else { return };
    snapshot.inspect(|snapshot| snapshot.write(world, false));
    events::after_restore(world);
    mark_edits(world, &edits);
}

/// Whether a body has come or gone since the graphs were emptied.
#[derive(Resource, Default)]
struct HasOtherBodies(bool);

impl PhysicsHistory {
    pub fn new(is_exact: bool) -> Self {
        Self { snapshots: is_exact.then(FrameLog::new), ..Self::default() }
    }

    pub fn add_observers(app: &mut App) {
        app.init_resource::<HasOtherBodies>();
        app.add_observer(|_: On<Add<RigidBody>>, mut it: ResMut<HasOtherBodies>| it.0 = true);
        app.add_observer(|_: On<Remove<RigidBody>>, mut it: ResMut<HasOtherBodies>| it.0 = true);
        app.add_observer(|event: On<Restore>, mut commands: Commands| match *event {
            Restore::Begins { .. } => commands.queue(events::before_restore),
            _ => commands.queue(finish_resume),
        });
    }

    fn is_intact(&self, world: &World, playhead: Playhead<'_>) -> bool {
        playhead.fraction == 0.0
            && self.pause == Some((playhead.frame, world.resource::<Steps>().count))
    }

    fn forget(
        &mut self,
        mut pop: impl FnMut(
            &mut FrameLog<(Arc<Snapshot>, usize)>,
        ) -> Option<(u64, (Arc<Snapshot>, usize))>,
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
        self.shown.has_changed();
        self.scratch.take(world);
        Timeline::record(&mut self.notes, &mut &mut self.scratch, frame);
        let is_pause = is_playback(world);
        (self.pause, self.has_live_graphs) =
            (is_pause.then_some((frame, world.resource::<Steps>().count)), true);
        let Some(snapshots) = &mut self.snapshots else { return };
        if let Some(snapshot) = Snapshot::of(world) {
            let bytes = snapshot.bytes();
            self.snapshot_bytes += bytes;
            snapshots.push(frame, (Arc::new(snapshot), bytes));
        }
        if !self.has_reported_immunity && has_movers_outside_time(world) {
            self.has_reported_immunity = true;
            PlaybackFailed::report(world, Error::ImmunityUnsupported);
        }
    }

    fn restore(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        events::after_restore(world);
        if !self.shown.has_changed() && self.is_intact(world, playhead) {
            return;
        }
        Timeline::restore(&mut self.notes, &mut &mut self.scratch, playhead);
        // Graphs that a step in playback has made can stay, unless contacts or joints have lost their islands.
        let has_other_bodies = owners::restore(world, &self.scratch.strays)
            | replace(&mut world.resource_mut::<HasOtherBodies>().0, false);
        let has_other_joints =
            world.get_resource::<Messages<JointGraphChange>>().is_some_and(|it| !it.is_empty());
        let is_first = replace(&mut self.has_live_graphs, false);
        self.pause = None;
        if is_first
            || ((has_other_bodies || has_other_joints) && !world.resource::<Steps>().lacks_graphs)
        {
            events::remember_touches(world);
            graphs::empty(world);
            world.resource_mut::<Steps>().lacks_graphs = true;
        }
        colliders::follow(world);
        self.scratch.show_colliding_entities(world);
    }

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        Timeline::restore(&mut self.notes, &mut &mut self.scratch, playhead);
        world.insert_resource(Resumed { edits: self.scratch.edits.clone(), snapshot: None });
        if self.is_intact(world, playhead) {
            return;
        }
        self.scratch.set_clock(world);
        let snapshots = self.snapshots.as_ref().filter(|_| !playhead.keeps_changes);
        let snapshot = snapshots.and_then(|all| all.at(playhead.frame).next());
        if let Some((snapshot, _)) = snapshot.filter(|it| it.0.fits(world)) {
            snapshot.restore(world);
            world.resource_mut::<Resumed>().snapshot = Some(snapshot.clone());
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
            colliders::weigh(world);
            graphs::link(world);
            graphs::settle(world, &self.scratch.sleepers);
            events::mute_contacts(world);
            self.scratch.show_colliding_entities(world);
        }
        (world.resource_mut::<Steps>().lacks_graphs, self.has_live_graphs) = (false, true);
    }

    fn compare(&mut self, _: &mut &mut World, _: Playhead<'_>) -> Option<Divergence> {
        None
    }

    fn truncate_after(&mut self, frame: u64) {
        self.notes.truncate_after(frame);
        self.forget(|all| all.pop_after(Some(frame)));
    }

    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        self.shown.follow(edit);
        let dropped = self.snapshots.iter_mut().flat_map(|all| all.branch(edit));
        self.snapshot_bytes -= dropped.map(|(_, (_, bytes))| bytes).sum::<usize>();
        self.notes.branch(edit)
    }

    fn discard_before(&mut self, frame: u64) {
        self.notes.discard_before(frame);
        self.forget(|all| all.pop_through(frame.checked_sub(1)?));
    }

    fn clear(&mut self) {
        self.notes.clear();
        self.snapshots.iter_mut().for_each(FrameLog::clear);
        self.snapshot_bytes = 0;
    }

    fn configure(&mut self, retention: Retention) {
        self.notes.configure(retention);
    }

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut crate::file::Parts<'_>) {
        if self.snapshots.is_some() {
            parts.refuse("ExactPlugin", "avian's memory cannot be saved; use `MotionPlugin`");
        }
        parts.scope("avian", |parts| self.notes.file_parts(parts));
    }

    #[cfg(feature = "file")]
    fn loaded(&mut self, _: &mut &mut World, range: core::ops::RangeInclusive<u64>) {
        self.notes.loaded(&mut &mut Notes::default(), range);
        (self.pause, self.has_live_graphs) = (None, true);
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
