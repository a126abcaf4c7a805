//! The recorder that keeps the whole engine.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeInclusive;

use super::engine::*;
use super::physics::{Loose, Physics, Whole};
use super::pipeline::take_back_tree;
use super::snapshot::Snapshot;
use super::weight::Scale;
use crate::{
    BranchEdit, Divergence, Error, Footprint, FrameLog, Mode, Playhead, Recorder, Timeline,
};

/// Records a clone of the whole engine in every frame. Given the same inputs, the future after a
/// resume is the same as the first time, to the bit, and so are the handles of new bodies.
///
/// That takes far more memory than [`MotionRecorder`](super::MotionRecorder), so set a window or a
/// budget. Insert and remove directly through rapier: everything comes back under its old handle.
///
/// ```
#[doc = doctest_imports!()]
///
/// let mut physics = PhysicsWorld::new();
/// physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::ball(2.0));
/// let falling = RigidBodyBuilder::dynamic().translation(Vector::Y * 3.0 + Vector::X * 0.1);
/// let (ball, _) = physics.insert(falling, ColliderBuilder::ball(0.5));
///
/// let mut playback = PlaybackController::new(ExactRecorder::new()).with_window(120)?;
/// for _ in 0..60 {
///     physics.step();
///     playback.update(&mut physics)?;
/// }
/// let first_time = *physics.bodies[ball].position();
///
/// playback.seek(&mut physics, 39)?;
/// playback.resume(&mut physics)?;
/// (0..20).for_each(|_| physics.step());
/// assert_eq!(*physics.bodies[ball].position(), first_time);
/// # Ok::<(), recorder::Error>(())
/// ```
#[derive(Default)]
pub struct ExactRecorder<P: Physics = Whole> {
    physics: P,
    /// Consecutive frames.
    frames: FrameLog<Frame>,
    /// The sum over `frames`, with those that are set aside.
    bytes: usize,
    scale: Scale,
    next_teleports: Vec<RigidBodyHandle>,
    /// As its controller last said.
    mode: Mode,
}

struct Frame {
    bytes: usize,
    snapshot: Box<Snapshot>,
}

impl ExactRecorder {
    /// A recorder for a `PhysicsWorld`.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }
}

impl ExactRecorder<Loose> {
    /// A recorder for [`Sets`](super::Sets).
    #[must_use]
    pub fn for_sets() -> Self {
        Self::default()
    }
}

impl<P: Physics> ExactRecorder<P> {
    /// Refuses to make a body immune: the engine is restored as a whole.
    ///
    /// # Errors
    /// [`Error::ImmunityUnsupported`] if `is_immune`, or else [`Error::UnknownEntity`] if the body
    /// is not in the world.
    pub fn set_immune(
        &mut self,
        physics: P::State<'_>,
        body: RigidBodyHandle,
        is_immune: bool,
    ) -> Result<(), Error> {
        if is_immune { Err(Error::ImmunityUnsupported) } else { self.check_exists(physics, body) }
    }

    /// Says that `body` jumps in the frame being simulated, so that playback does not blend it.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] and [`Error::InPlayback`].
    pub fn mark_teleport(
        &mut self,
        physics: P::State<'_>,
        body: RigidBodyHandle,
    ) -> Result<(), Error> {
        self.check_exists(physics, body)?;
        match self.mode {
            Mode::Playback => return Err(Error::InPlayback),
            Mode::Recording => self.next_teleports.push(body),
            _ => {}
        }
        Ok(())
    }

    fn check_exists(
        &mut self,
        mut physics: P::State<'_>,
        body: RigidBodyHandle,
    ) -> Result<(), Error> {
        let exists = self.physics.lend(&mut physics, |world| world.bodies.contains(body));
        exists.then_some(()).ok_or(Error::UnknownEntity)
    }
}

fn snapshot(frames: &FrameLog<Frame>, frame: u64) -> Option<&Snapshot> {
    frames.at(frame).next().map(|frame| &*frame.snapshot)
}

impl<P: Physics> Timeline for ExactRecorder<P> {
    type State<'a> = P::State<'a>;

    fn record(&mut self, physics: &mut P::State<'_>, number: u64) {
        let teleported = core::mem::take(&mut self.next_teleports);
        let own = size_of::<Snapshot>() + teleported.capacity() * size_of::<RigidBodyHandle>();
        self.physics.lend(physics, take_back_tree);
        let frame = self.physics.lend(physics, |world| Frame {
            snapshot: Box::new(Snapshot::of(world, teleported)),
            bytes: own + self.scale.weigh(world),
        });
        self.bytes += frame.bytes;
        self.frames.push(number, frame);
    }

    fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
        let numbers = || self.frames.iter().map(|(number, _)| number);
        let held = numbers().next().zip(numbers().next_back()).map(|(first, last)| first..=last);
        let reason = "the history of an `ExactRecorder` was edited behind its controller; clear the \
                      controller";
        if held == range { Ok(()) } else { Err(Error::Refused(reason)) }
    }

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut crate::file::Parts<'_>) {
        parts.refuse("ExactRecorder", "rapier's memory cannot be saved; use `MotionRecorder`");
    }

    fn undo_record(&mut self, newest: Option<u64>) {
        while let Some((_, frame)) = self.frames.pop_after(newest) {
            self.bytes -= frame.bytes;
            self.next_teleports = frame.snapshot.into_teleported();
        }
    }

    fn restore(&mut self, physics: &mut P::State<'_>, playhead: Playhead<'_>) {
        let Some(shown) = snapshot(&self.frames, playhead.frame) else { return };
        let next = snapshot(&self.frames, playhead.frame + 1).filter(|_| playhead.fraction > 0.0);
        self.physics.lend(physics, |world| {
            shown.restore(world);
            if let Some(next) = next {
                shown.blend(world, next, playhead.fraction);
            }
        });
    }

    fn pause(&mut self, _: &mut P::State<'_>) {
        self.next_teleports.clear();
        self.mode = Mode::Playback;
    }

    fn resume(&mut self, _: &mut P::State<'_>, playhead: Playhead<'_>) {
        self.mode =
            if playhead.mode == Mode::Repeating { Mode::Repeating } else { Mode::Recording };
    }

    fn compare(
        &mut self,
        physics: &mut P::State<'_>,
        playhead: Playhead<'_>,
    ) -> Option<Divergence> {
        let recorded = snapshot(&self.frames, playhead.frame)?;
        self.physics.lend(physics, |world| recorded.compare(world, playhead.frame))
    }

    fn truncate_after(&mut self, frame: u64) {
        while let Some((_, later)) = self.frames.pop_after(Some(frame)) {
            self.bytes -= later.bytes;
        }
    }

    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        self.bytes -= self.frames.branch(edit).iter().map(|(_, it)| it.bytes).sum::<usize>();
        Ok(())
    }

    /// That of how each body moves. A difference in the solver's memory shows there a frame later.
    fn checksum(&mut self, frame: u64) -> Result<u64, Error> {
        let mut motions = Recorder::new();
        motions.push(&snapshot(&self.frames, frame).ok_or(Error::NothingRecorded)?.motions())?;
        motions.checksum(0)
    }

    fn discard_before(&mut self, frame: u64) {
        while let Some((_, old)) = frame.checked_sub(1).and_then(|it| self.frames.pop_through(it)) {
            self.bytes -= old.bytes;
        }
    }

    fn clear(&mut self) {
        self.frames.clear();
        self.next_teleports.clear();
        (self.bytes, self.scale, self.mode) = (0, Scale::default(), Mode::Recording);
    }

    fn footprint(&self) -> Footprint {
        let newest = self.frames.iter().next_back().map_or(0, |(_, frame)| frame.bytes);
        Footprint::fixed(newest) + Footprint::history(self.bytes - newest) + self.frames.footprint()
    }
}

impl<P: Physics> fmt::Debug for ExactRecorder<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExactRecorder").field("frames", &self.frames.len()).finish_non_exhaustive()
    }
}
