//! The recorder that keeps how each body moved.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::fmt;
use core::ops::{RangeBounds, RangeInclusive};

use super::adapter::{Attachment, RapierAdapter};
use super::body::Motion;
use super::driving::Driven;
use super::engine::*;
use super::immunity::Sweep;
use super::part::{self, Part, Typed};
use super::physics::{Loose, Physics, Whole};
use super::settle;
use super::touches::{self, Touch};
use crate::world::WorldRecorder;
use crate::{
    BranchEdit, Divergence, Error, Footprint, HandleMap, Handles, Load, MemoryReport, Mode,
    Playhead, Recorder, Retention, Timeline,
};

/// Records each body's pose, velocities, type, sleep and whether it is enabled, and which bodies,
/// colliders and impulse joints exist.
///
/// Playback is exact to the bit, and scene queries follow it. A resume restores momentum but not
/// the solver's memory, so bodies that touch can then take another course than the first time.
///
/// A part that is absent from the frame shown is *hidden*: it stays in its set, disabled, and is
/// removed once no frame can reach it. A world with multibody joints or soft bodies is refused
/// with [`Error::Refused`].
///
/// ```
#[doc = doctest_imports!()]
///
/// let mut physics = PhysicsWorld::new();
/// let (ball, _) = physics.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.5));
/// let mut playback = PlaybackController::new(MotionRecorder::new());
/// for _ in 0..60 {
///     playback.update(&mut physics)?;
///     physics.step();
/// }
/// playback.recorder_mut().remove_body(&mut physics, ball)?;
/// playback.update(&mut physics)?;
///
/// playback.seek(&mut physics, 0)?;
/// assert!(physics.bodies[ball].is_enabled());
/// assert_eq!(physics.bodies[ball].translation(), Vector::ZERO);
/// # Ok::<(), recorder::Error>(())
/// ```
pub struct MotionRecorder<P: Physics = Whole> {
    pub(super) physics: P,
    pub(super) parts: Parts,
    pub(super) driven: Driven,
    sweep: Sweep,
    /// Only from the first frame in which a collider has events or hooks.
    touches: Recorder<Vec<Touch>>,
    /// Only kept for its memory.
    listed: Vec<Touch>,
    /// The playhead, once a frame has been recorded.
    pub(super) position: Option<f64>,
    /// As its controller last said.
    mode: Mode,
    /// Whether a resume has marked bodies as asleep that no step has put to sleep yet.
    has_marked_sleepers: bool,
}

/// Shows the parts that came back under a new handle to other timelines, as rapier's handles.
pub(super) struct Parts(pub WorldRecorder<RapierAdapter>);

impl HandleMap for Parts {
    fn maps(&self, handle_type: TypeId) -> bool {
        part::holds_handles(handle_type)
    }

    fn map(&self, value: &mut dyn Any) {
        part::map_handles(value, self.0.handles());
    }
}

impl MotionRecorder {
    /// A recorder for a `PhysicsWorld`.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }
}

impl MotionRecorder<Loose> {
    /// A recorder for [`Sets`](super::Sets).
    #[must_use]
    pub fn for_sets() -> Self {
        Self::default()
    }
}

impl<P: Physics> MotionRecorder<P> {
    /// Hides a body with its colliders and joints, so that a rewind brings them back as they were
    /// and under the same handles. Those removed directly come back under new handles, with the
    /// settings that they had when first recorded.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] if the body is hidden or not in the world.
    pub fn remove_body(
        &mut self,
        mut physics: P::State<'_>,
        body: RigidBodyHandle,
    ) -> Result<(), Error> {
        self.physics.lend(&mut physics, |world| {
            let colliders = living(world, body)?.colliders().iter().map(|&it| Part::from(it));
            let joints = world.impulse_joints.attached_joints(body).map(|it| Part::from(it.2));
            for part in joints.chain(colliders).collect::<Vec<_>>() {
                // An error only says that it is hidden already.
                self.parts.0.despawn(world, part).ok();
            }
            self.parts.0.despawn(world, body.into())
        })
    }

    /// Takes a body out of time with its colliders and joints, or puts it back. Playback leaves it
    /// as it is, also in the frames in which it was immune. See [`step_immune`](Self::step_immune).
    ///
    /// A body stays immune when the history is cleared. A new world has the same handles again, so
    /// a body counts as the same if it still has the very same `SharedShape` on its first collider.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] if the body is hidden or not in the world.
    pub fn set_immune(
        &mut self,
        mut physics: P::State<'_>,
        body: RigidBodyHandle,
        is_immune: bool,
    ) -> Result<(), Error> {
        self.physics.lend(&mut physics, |world| living(world, body).map(drop))?;
        self.parts.0.adapter_mut().set_immune(body, is_immune);
        Ok(())
    }

    /// Simulates one step for the immune bodies. The others push and carry them as they rewind,
    /// and stay exactly as recorded. In playback, call it after each update, in place of `step`.
    /// `hooks` and `events` are those of rapier's step, or `&()`.
    ///
    /// # Errors
    /// [`Error::Refused`] while recording, when rapier's own step moves all bodies.
    pub fn step_immune(
        &mut self,
        mut physics: P::State<'_>,
        hooks: &dyn PhysicsHooks,
        events: &dyn EventHandler,
    ) -> Result<(), Error> {
        let position = self.position.filter(|_| self.mode == Mode::Playback);
        let position = position.ok_or(Error::Refused("`step_immune` is only for playback"))?;
        self.check(&physics)?;
        let adapter = self.parts.0.adapter_mut();
        if !adapter.immune.is_empty() {
            self.physics.lend(&mut physics, |world| {
                let step = |world: &mut PhysicsWorld| world.step_with_events(hooks, events);
                self.sweep.step(world, &adapter.immune, position, step);
                adapter.is_unsettled = true;
                adapter.settle(world);
            });
        }
        Ok(())
    }

    /// Says that `body` jumps in the frame being simulated, so that playback does not blend it.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] and [`Error::InPlayback`].
    pub fn mark_teleport(
        &mut self,
        mut physics: P::State<'_>,
        body: RigidBodyHandle,
    ) -> Result<(), Error> {
        self.physics.lend(&mut physics, |world| self.parts.0.mark_teleport(world, body.into()))
    }

    /// The handle that a recorded body, collider or impulse joint has now, or `None` if it is
    /// absent. Recorded fields follow by themselves; this is for handles kept elsewhere.
    #[must_use]
    pub fn current_handle<H: Typed>(&self, handle: H) -> Option<H> {
        self.parts.0.current_handle(handle.into()).map(Part::typed)
    }

    /// The pose of `body` in each of `frames` that has it, without touching the world.
    ///
    /// # Errors
    /// Those of [`WorldRecorder::trail`].
    pub fn trail(
        &self,
        body: RigidBodyHandle,
        frames: impl RangeBounds<u64>,
    ) -> Result<impl DoubleEndedIterator<Item = (u64, Pose)>, Error> {
        Ok(self.parts.0.trail::<Motion>(body.into(), frames)?.map(|(at, it)| (at, it.pose())))
    }

    fn touch_footprint(&self) -> Footprint {
        self.touches.footprint() + Footprint::fixed(self.listed.capacity() * size_of::<Touch>())
    }
}

/// A load counts bodies, and each brings a collider.
const fn with_colliders(load: Load) -> Load {
    Load::new(load.entities.saturating_mul(2)).with_changing(load.changing)
}

pub(super) fn living(world: &PhysicsWorld, body: RigidBodyHandle) -> Result<&RigidBody, Error> {
    let body = world.bodies.get(body).filter(|body| !super::hiding::is_body_hidden(body));
    body.ok_or(Error::UnknownEntity)
}

impl<P: Physics> Timeline for MotionRecorder<P> {
    type State<'a> = P::State<'a>;

    fn check(&self, physics: &P::State<'_>) -> Result<(), Error> {
        let reason = "`MotionRecorder` cannot rewind multibody joints or soft bodies; use \
                      `ExactRecorder`";
        P::has_only_rigid_bodies(physics).then_some(()).ok_or(Error::Refused(reason))
    }

    fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
        self.parts.0.verify_history(range)
    }

    fn prepare(&mut self, physics: &mut P::State<'_>, frame: u64) {
        self.has_marked_sleepers =
            self.has_marked_sleepers && self.physics.lend(physics, settle::wake_moved_sleepers);
        self.physics.lend(physics, |mut world| {
            self.driven.release(world);
            self.parts.0.adapter_mut().written = Some(Vec::new());
            self.parts.0.prepare(&mut world, frame);
            self.parts.0.adapter_mut().follow_written(world);
        });
    }

    fn record(&mut self, physics: &mut P::State<'_>, frame: u64) {
        self.physics.lend(physics, |mut world| {
            self.parts.0.adapter_mut().destroy_forgotten(world);
            self.parts.0.record(&mut world, frame);
            self.parts.0.adapter_mut().record_blueprints(world, frame);
            let observed = &self.parts.0.adapter().observed;
            if !observed.is_empty() || self.touches.range().is_some() {
                touches::list(world, observed, &mut self.listed);
                Timeline::record(&mut self.touches, &mut &mut self.listed, frame);
            }
            self.driven.drive(world, self.parts.0.recalled());
        });
        self.position = Some(frame as f64);
    }

    fn restore(&mut self, physics: &mut P::State<'_>, playhead: Playhead<'_>) {
        self.physics.lend(physics, |mut world| {
            self.parts.0.adapter_mut().destroy_forgotten(world);
            self.parts.0.restore(&mut world, playhead);
            self.parts.0.adapter_mut().settle(world);
        });
        self.position = Some(playhead.frame as f64 + f64::from(playhead.fraction));
    }

    fn pause(&mut self, physics: &mut P::State<'_>) {
        self.physics.lend(physics, |mut world| {
            self.driven.release(world);
            self.parts.0.pause(&mut world);
            self.sweep.start(world, &self.parts.0.adapter().immune, self.position.unwrap_or(0.0));
        });
        self.mode = Mode::Playback;
    }

    fn resume(&mut self, physics: &mut P::State<'_>, playhead: Playhead<'_>) {
        self.physics.lend(physics, |mut world| {
            self.parts.0.resume(&mut world, playhead);
            self.listed.clear();
            let mut at = Playhead::at(playhead.frame);
            at.handles = Handles::new(&self.parts);
            Timeline::restore(&mut self.touches, &mut &mut self.listed, at);
            let earlier = |body: RigidBodyHandle| {
                self.parts.0.get(body.into(), at.frame.checked_sub(1)?).ok()?
            };
            touches::restore(world, &self.listed, &self.parts.0.adapter().immune, earlier);
        });
        (self.mode, self.has_marked_sleepers) = (Mode::Recording, true);
    }

    fn compare(
        &mut self,
        physics: &mut P::State<'_>,
        playhead: Playhead<'_>,
    ) -> Option<Divergence> {
        self.physics.lend(physics, |mut world| self.parts.0.compare(&mut world, playhead))
    }

    fn reserve(&mut self, physics: &mut P::State<'_>, frames: usize, load: Load) {
        let load = with_colliders(load);
        self.physics.lend(physics, |mut world| self.parts.0.reserve(&mut world, frames, load));
    }

    fn bytes_to_reserve(&self, frames: usize, load: Load) -> usize {
        self.parts.0.bytes_to_reserve(frames, with_colliders(load))
    }

    fn undo_record(&mut self, newest: Option<u64>) {
        self.parts.0.undo_record(newest);
        self.touches.undo_record(newest);
        let blueprints = &mut self.parts.0.adapter_mut().blueprints;
        match newest {
            Some(frame) => blueprints.truncate_after(frame),
            None => *blueprints = Default::default(),
        }
        self.position = newest.map(|frame| frame as f64);
    }

    fn truncate_after(&mut self, frame: u64) {
        self.parts.0.truncate_after(frame);
        self.touches.truncate_after(frame);
        self.parts.0.adapter_mut().blueprints.truncate_after(frame);
    }

    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        self.parts.0.adapter_mut().blueprints.branch(edit);
        self.parts.0.branch(edit).and(self.touches.branch(edit))
    }

    fn checksum(&mut self, frame: u64) -> Result<u64, Error> {
        self.parts.0.checksum(frame)
    }

    fn discard_before(&mut self, frame: u64) {
        self.parts.0.discard_before(frame);
        self.touches.discard_before(frame);
        self.parts.0.adapter_mut().blueprints.discard_before(frame);
    }

    fn clear(&mut self) {
        self.parts.0.clear();
        self.touches.clear();
        self.driven.clear();
        self.parts.0.adapter_mut().clear();
        (self.position, self.mode) = (None, Mode::Recording);
    }

    fn configure(&mut self, retention: Retention) {
        self.parts.0.configure(retention);
        self.touches.configure(retention);
    }

    fn footprint(&self) -> Footprint {
        self.parts.0.footprint() + Footprint::fixed(self.sweep.bytes()) + self.touch_footprint()
    }

    fn report(&self, report: &mut MemoryReport) {
        self.parts.0.report(report);
        report.push("touches", self.touch_footprint().total());
        if let bytes @ 1.. = self.sweep.bytes() {
            report.push("immunity", bytes);
        }
    }

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut crate::file::Parts<'_>) {
        if cfg!(not(feature = "serde")) {
            parts.refuse("MotionRecorder", "its shapes and settings need the feature `serde`");
        }
        parts.scope(if DIM == 2 { "rapier2d" } else { "rapier3d" }, |parts| {
            self.parts.0.file_parts(parts);
            self.touches.file_parts(parts);
        });
    }

    #[cfg(feature = "file")]
    fn loaded(&mut self, physics: &mut P::State<'_>, range: RangeInclusive<u64>) {
        self.physics.lend(physics, |mut world| self.parts.0.loaded(&mut world, range.clone()));
        self.position = Some(*range.end() as f64);
        self.touches.loaded(&mut &mut Vec::new(), range);
    }

    fn handles(&self) -> Handles<'_> {
        if self.parts.0.handles().is_empty() {
            Handles::default()
        } else {
            Handles::new(&self.parts)
        }
    }
}

impl<P: Physics> Default for MotionRecorder<P> {
    fn default() -> Self {
        let parts = WorldRecorder::new().track::<Motion>().track::<Attachment>();
        #[cfg(feature = "serde")]
        let parts = parts
            .track::<super::settings::Settings>()
            .with_marked_changes::<super::settings::Settings>();
        Self {
            physics: P::default(),
            parts: Parts(parts),
            driven: Driven::default(),
            sweep: Sweep::default(),
            touches: Recorder::new(),
            listed: Vec::new(),
            position: None,
            mode: Mode::Recording,
            has_marked_sleepers: false,
        }
    }
}

impl<P: Physics> fmt::Debug for MotionRecorder<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MotionRecorder").field(&self.parts.0).finish()
    }
}
