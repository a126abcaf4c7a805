//! A second world that shows the history, with a playhead of its own.

use alloc::sync::Arc;
use core::fmt;

use super::adapter::Adapter;
use super::history::{Column, Follower, History};
use super::mapping::holds_handles;
use super::mirror::Mirror;
use crate::error::Error;
use crate::index::EntityId;
use crate::timeline::Playhead;

const NO_DANGLING_HANDLE: &str =
    "a view of types that hold handles needs one that leads nowhere; set `Adapter::SAVED_HANDLES`";

/// A playhead of its own in the history of a world, for a kill-cam or for lag compensation.
/// [`WorldRecorder::show`](super::WorldRecorder::show) moves it, and makes a second world show where it is.
///
/// That world gets a *double* of each entity that has a tracked component in the frame, with those components.
/// Doubles come [bare](Self::take_bare), for the game to add sprites and the like, and are destroyed when they leave. Whatever else the game
/// spawns there is left alone. A view has one copy of each tracked value, and is meant to be kept together with its world.
///
/// ```
/// use recorder::PlaybackController;
/// use recorder::hecs::{View, WorldRecorder};
///
/// let mut world = hecs::World::new();
/// let mut playback = PlaybackController::new(WorldRecorder::new().track::<f32>());
/// let rocket = world.spawn((0.0_f32,));
/// for x in 0..100 {
///     *world.get::<&mut f32>(rocket).unwrap() = x as f32;
///     playback.update(&mut world)?;
/// }
///
/// let (mut view, mut replay) = (View::new(), hecs::World::new());
/// playback.recorder_mut().show(&mut view, &mut replay, 40.5)?;
/// let double = playback.recorder().double_of(&view, rocket).unwrap();
/// assert_eq!(*replay.get::<&f32>(double).unwrap(), 40.5);
/// assert_eq!(*world.get::<&f32>(rocket).unwrap(), 99.0);
/// # Ok::<(), recorder::Error>(())
/// ```
pub struct View<A: Adapter> {
    follower: Follower<A::Entity>,
    mirror: Mirror<A>,
    /// That of the recorder that has first shown it.
    identity: Option<Identity>,
    position: Option<f64>,
    is_interrupted: bool,
}

/// Tells recorders apart, by its address.
pub(super) type Identity = Arc<()>;

impl<A: Adapter + Default> View<A> {
    /// A view that has shown nothing yet.
    #[must_use]
    pub fn new() -> Self {
        Self::with_adapter(A::default())
    }
}

impl<A: Adapter> View<A> {
    /// Like [`new`](Self::new), for an adapter that has to be set up.
    pub fn with_adapter(adapter: A) -> Self {
        let (follower, mirror) = (Follower::new(), Mirror::new(adapter));
        Self { follower, mirror, identity: None, position: None, is_interrupted: false }
    }

    /// The playhead in frames, with its fraction. `None` until it has been shown.
    #[must_use]
    pub const fn position(&self) -> Option<f64> {
        self.position
    }

    /// Takes the entities that have come to its world since the last call, by their handles there.
    pub fn take_bare(&mut self) -> impl Iterator<Item = A::Entity> {
        self.mirror.take_bare()
    }

    /// The bytes of heap memory held, which count in no budget.
    #[must_use]
    pub fn memory_used(&self) -> usize {
        let columns = self.mirror.column_footprints(&self.follower.shown).map(|it| it.total());
        let entities = self.mirror.entity_footprint(&self.follower.shown).total();
        columns.sum::<usize>() + entities + self.follower.bytes()
    }

    fn is_of(&self, identity: &Identity) -> bool {
        self.identity.as_ref().is_none_or(|own| Arc::ptr_eq(own, identity))
    }

    pub(super) fn show(
        &mut self,
        (history, live, identity): (&mut History<A::Entity>, &Mirror<A>, &Identity),
        world: &mut A::World,
        position: f64,
    ) -> Result<(), Error> {
        if self.is_interrupted {
            return Err(Error::Interrupted);
        } else if !self.is_of(identity) || live.is_of(world, &self.mirror) {
            return Err(Error::WrongWorld);
        } else if !(0.0..f64::INFINITY).contains(&position) {
            return Err(Error::InvalidPosition(position));
        }
        self.mirror.check_world(world)?;
        let has_handles = |it: &Column| it.ty().may_hold(holds_handles::<A::Entity>);
        if A::SAVED_HANDLES.is_none() && history.columns().iter().any(has_handles) {
            return Err(Error::Refused(NO_DANGLING_HANDLE));
        }
        let (frame, fraction) = (position as u64, libm::fmod(position, 1.0) as f32);
        history.span(&(frame..=frame.saturating_add((fraction > 0.0).into())))?;
        let playhead =
            Playhead { fraction: fraction.min(1.0_f32.next_down()), ..Playhead::at(frame) };
        self.identity.get_or_insert_with(|| identity.clone());
        self.is_interrupted = true;
        self.mirror.show_beside(&mut self.follower, (history, live), world, playhead);
        (self.position, self.is_interrupted) = (Some(position), false);
        Ok(())
    }

    /// The handle here of an entity of the history.
    pub(super) fn handle(
        &self,
        (history, identity): Source<'_, A>,
        id: EntityId,
    ) -> Option<A::Entity> {
        let own = self.follower.id_of(history, id).filter(|_| self.is_of(identity))?;
        self.mirror.entry(own).is_alive.then(|| self.mirror.handle(own))
    }

    /// The entity of the history that has a handle here.
    pub(super) fn id(
        &self,
        (history, identity): Source<'_, A>,
        handle: A::Entity,
    ) -> Option<EntityId> {
        self.follower
            .source_of(history, self.mirror.living(handle).filter(|_| self.is_of(identity))?)
    }
}

type Source<'a, A> = (&'a History<<A as Adapter>::Entity>, &'a Identity);

impl<A: Adapter + Default> Default for View<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A: Adapter> fmt::Debug for View<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("position", &self.position).finish_non_exhaustive()
    }
}
