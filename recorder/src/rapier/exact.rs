//! The recorder that keeps the whole engine.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::fmt;

use super::engine::*;
use super::physics::{Loose, Physics, Whole};
use super::snapshot::Snapshot;
use super::weight::Scale;
use crate::{Divergence, Error, Footprint, Playhead, Timeline};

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
    frames: VecDeque<Frame>,
    /// The sum over `frames`.
    bytes: usize,
    scale: Scale,
    next_teleports: Vec<RigidBodyHandle>,
    is_paused: bool,
}

struct Frame {
    number: u64,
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
        if self.is_paused {
            return Err(Error::InPlayback);
        }
        self.next_teleports.push(body);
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

fn snapshot(frames: &VecDeque<Frame>, frame: u64) -> Option<&Snapshot> {
    let at = usize::try_from(frame.checked_sub(frames.front()?.number)?).ok()?;
    frames.get(at).map(|frame| &*frame.snapshot)
}

impl<P: Physics> Timeline for ExactRecorder<P> {
    type State<'a> = P::State<'a>;

    fn record(&mut self, physics: &mut P::State<'_>, number: u64) {
        let teleported = core::mem::take(&mut self.next_teleports);
        let own = size_of::<Snapshot>() + teleported.capacity() * size_of::<RigidBodyHandle>();
        let frame = self.physics.lend(physics, |world| Frame {
            number,
            snapshot: Box::new(Snapshot::of(world, teleported)),
            bytes: own + self.scale.weigh(world),
        });
        self.bytes += frame.bytes;
        self.frames.push_back(frame);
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
        self.is_paused = true;
    }

    fn resume(&mut self, _: &mut P::State<'_>, _: Playhead<'_>) {
        self.is_paused = false;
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
        let kept = self.frames.partition_point(|it| it.number <= frame);
        self.bytes -= self.frames.drain(kept..).map(|it| it.bytes).sum::<usize>();
    }

    fn discard_before(&mut self, frame: u64) {
        let old = self.frames.partition_point(|it| it.number < frame);
        self.bytes -= self.frames.drain(..old).map(|it| it.bytes).sum::<usize>();
    }

    fn clear(&mut self) {
        self.frames.clear();
        self.next_teleports.clear();
        (self.bytes, self.scale, self.is_paused) = (0, Scale::default(), false);
    }

    fn footprint(&self) -> Footprint {
        let newest = self.frames.back().map_or(0, |frame| frame.bytes);
        Footprint::fixed(newest + self.frames.capacity() * size_of::<Frame>())
            + Footprint::history(self.bytes - newest)
    }
}

impl<P: Physics> fmt::Debug for ExactRecorder<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExactRecorder").field("frames", &self.frames.len()).finish_non_exhaustive()
    }
}
