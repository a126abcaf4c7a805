//! The resource, and what a system can read from it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::ops::{Bound, RangeBounds, RangeInclusive};
use core::time::Duration;

use bevy_ecs::prelude::*;

use super::adapter::Clip;
use super::adapter::Holder;
use super::history::{Controller, History};
use super::messages::Relay;
use crate::{Error, FixedTimestep, MemoryReport, Mode, Recordable, Status, Timeline};

pub(super) const BUSY: Error = Error::Refused("the history is being recorded or restored");

/// A job that arrived while the controller was in use.
pub(super) type Postponed = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// How far a restore is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Beginning,
    /// Between the two [`Restore`](super::Restore) events.
    Writing,
    Ending,
}

/// The resource through which any system reads and controls time.
///
/// A method that changes something checks the request, returns any error at once, and queues the
/// work on the `Commands` that it is given. So it takes effect in order with the system's other
/// commands: an entity that is spawned after [`resume`](Self::resume) belongs to the new future.
/// [`frame`](Self::frame), [`range`](Self::range) and the like show a request straight away.
///
/// ```
/// use bevy_app::prelude::*;
/// use bevy_ecs::prelude::*;
/// use bevy_ecs::system::RunSystemOnce;
/// use recorder::Error;
/// use recorder::bevy::{Playback, RewindPlugin};
///
/// fn rewind(mut playback: ResMut<Playback>, mut commands: Commands) -> Option<Error> {
///     playback.play(&mut commands, -1.0).err()
/// }
///
/// let mut app = App::new();
/// app.add_plugins(RewindPlugin::default());
/// let error: Option<Error> = app.world_mut().run_system_once(rewind).unwrap();
/// assert_eq!(error, Some(Error::NothingRecorded));
/// ```
///
/// An observer that is triggered by a restore cannot read the history, which is in use then: it
/// gets [`Error::Refused`], or nothing from a method that cannot fail.
#[derive(Resource)]
pub struct Playback {
    /// `None` while it is at work on the world.
    pub(super) controller: Option<Box<Controller>>,
    /// An empty one, for a call to hold while it lends the real one back. Only kept for its memory.
    pub(super) stand_in: Option<Box<Controller>>,
    pub(super) relays: Vec<Box<dyn Relay>>,
    pub(super) postponed: Vec<Postponed>,
    /// The controller's, once the queued commands have run.
    pub(super) status: Status,
    /// The number of commands that `status` is ahead of the controller by.
    pub(super) requests: usize,
    pub(super) timestep: Option<FixedTimestep>,
    /// A window that is still to be turned into frames.
    pub(super) duration: Option<Duration>,
    pub(super) is_in_tick: bool,
    /// From a request to resume until it is applied, or until the end of the tick that applied it.
    pub(super) is_resuming: bool,
    /// From a resume until the schedule that made it has ended, if that has gameplay.
    pub(super) is_waiting: bool,
    pub(super) restore: Option<Stage>,
    /// Whether `rewind_while` has begun a rewind that it is yet to end.
    pub(super) is_held: bool,
    /// Whether a rewound state is changing, and whether a pause waits for the end of that.
    pub(super) is_in_transition: bool,
    pub(super) pauses_later: bool,
    pub(super) is_blending: bool,
    /// The share of the coming tick by which the playhead has already moved.
    pub(super) spent: f64,
    /// How many files it has loaded.
    pub(super) loads: u64,
    /// How often its frames have been numbered anew, by a load or a clear.
    pub(super) restarts: u64,
}

impl Playback {
    pub(super) fn new(
        controller: Controller,
        duration: Option<Duration>,
        is_blending: bool,
    ) -> Self {
        Self {
            status: controller.status().clone(),
            controller: Some(Box::new(controller)),
            stand_in: None,
            relays: Vec::new(),
            postponed: Vec::new(),
            requests: 0,
            timestep: None,
            duration,
            is_in_tick: false,
            is_resuming: false,
            is_waiting: false,
            restore: None,
            is_held: false,
            is_in_transition: false,
            pauses_later: false,
            is_blending,
            spent: 0.0,
            loads: 0,
            restarts: 0,
        }
    }

    pub(super) const fn is_live(&self) -> bool {
        !self.is_playback() && !self.is_resuming && !self.is_waiting
    }

    #[cfg(feature = "bevy-state-020")]
    pub(super) fn shows_tail(&self) -> bool {
        self.history().is_ok_and(|history| history.shows_tail)
    }

    pub(super) fn history(&self) -> Result<&History, Error> {
        self.controller.as_deref().map(Controller::recorder).ok_or(BUSY)
    }

    /// The recorders can also read the tail, which is no frame to the game.
    pub(super) fn recorded(
        &self,
        frames: impl RangeBounds<u64>,
    ) -> Result<impl RangeBounds<u64>, Error> {
        let range = self.controller.as_ref().ok_or(BUSY)?.range().ok_or(Error::NothingRecorded)?;
        let tail = range.end() + 1;
        let end = match frames.end_bound().cloned() {
            Bound::Unbounded => Bound::Included(*range.end()),
            end => end,
        };
        let named = match (frames.start_bound().cloned(), end) {
            (Bound::Included(frame), _) if !range.contains(&frame) => frame,
            (_, Bound::Included(frame)) if frame >= tail => frame,
            (_, Bound::Excluded(frame)) if frame > tail => frame - 1,
            (start, _) => return Ok((start, end)),
        };
        Err(Error::OutOfRange { frame: named, range })
    }

    /// What time is doing, or will be once the queued requests have run. During a
    /// [restore](Self::is_restoring) it is always playback.
    #[must_use]
    pub const fn mode(&self) -> Mode {
        if self.is_restoring() { Mode::Playback } else { self.status.mode() }
    }

    /// Whether time is paused or playing back. To stop gameplay, use
    /// [`is_recording`](super::is_recording).
    #[must_use]
    pub const fn is_playback(&self) -> bool {
        matches!(self.mode(), Mode::Playback)
    }

    /// Whether this is the `step` of a [`roll_back`](Self::roll_back).
    #[must_use]
    pub const fn is_rolling_back(&self) -> bool {
        self.status.is_rolling_back()
    }

    /// Whether frames are being simulated again, so that ticks and requests are to be passed over.
    pub(super) const fn is_repeating(&self) -> bool {
        matches!(self.mode(), Mode::Repeating) || self.is_rolling_back()
    }

    /// Whether the plugin is changing the world just now: to show a frame, or to discard the future
    /// on a resume. Only hooks and observers can see that. It tells what the plugin does from what
    /// the game does, even while time is paused.
    #[must_use]
    pub const fn is_restoring(&self) -> bool {
        self.restore.is_some()
    }

    /// The frame at or before the playhead. While recording, that is the newest frame. Frame 0 is
    /// the world before the first fixed tick.
    #[must_use]
    pub const fn frame(&self) -> u64 {
        self.status.frame()
    }

    /// The playhead in frames, with its fraction.
    #[must_use]
    pub const fn position(&self) -> f64 {
        self.status.position()
    }

    /// The playhead in seconds, at the rate of `Time<Fixed>`. Bevy's own clocks never go back, so
    /// this is the time for effects that should rewind.
    #[must_use]
    pub fn seconds(&self) -> f64 {
        self.timestep.map_or(0.0, |timestep| self.position() / timestep.rate())
    }

    /// The playback speed, in frames per fixed tick.
    #[must_use]
    pub const fn speed(&self) -> f64 {
        self.status.speed()
    }

    /// Like [`speed`](Self::speed), but 0 while the playhead stands against an end of the history.
    #[must_use]
    pub fn actual_speed(&self) -> f64 {
        self.status.actual_speed()
    }

    /// The frames that can be sought, or `None` before the first fixed tick.
    #[must_use]
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        self.status.range()
    }

    /// The name and frame of each bookmark, ordered by frame.
    pub fn bookmarks(&self) -> impl DoubleEndedIterator<Item = (&str, u64)> {
        self.controller.iter().flat_map(|controller| controller.bookmarks())
    }

    /// Every recorded message of type `M`, with its frame, in order.
    pub fn messages<M: Recordable + Clone>(&self) -> impl DoubleEndedIterator<Item = (u64, &M)> {
        self.controller.iter().flat_map(|controller| controller.events())
    }

    /// The component that `entity` had at `frame`, if it had one.
    ///
    /// # Errors
    /// As for [`WorldRecorder::get`](crate::world::WorldRecorder::get).
    pub fn get<T: Component>(&self, entity: Entity, frame: u64) -> Result<Option<T>, Error> {
        self.recorded(frame..=frame)?;
        self.history()?.entities.get(entity, frame)
    }

    /// The resource as it was at `frame`, if it existed.
    ///
    /// # Errors
    /// As for [`WorldRecorder::get`](crate::world::WorldRecorder::get).
    pub fn get_resource<R: Resource>(&self, frame: u64) -> Result<Option<R>, Error> {
        self.recorded(frame..=frame)?;
        self.history()?.resources.get(Holder, frame)
    }

    /// The component of `entity` in each of `frames` in which it had one.
    ///
    /// # Errors
    /// As for [`WorldRecorder::trail`](crate::world::WorldRecorder::trail).
    pub fn trail<T: Component>(
        &self,
        entity: Entity,
        frames: impl RangeBounds<u64>,
    ) -> Result<impl DoubleEndedIterator<Item = (u64, T)>, Error> {
        self.history()?.entities.trail(entity, self.recorded(frames)?)
    }

    /// Copies what `actors` did over `frames`, for [`play_clip`](Self::play_clip). The future is
    /// there to be cut until the command of a [`resume`](Self::resume) has run.
    ///
    /// # Errors
    /// As for [`WorldRecorder::clip`](crate::world::WorldRecorder::clip).
    pub fn clip(&self, actors: &[Entity], frames: impl RangeBounds<u64>) -> Result<Clip, Error> {
        let History { entities, orders, unclipped, .. } = self.history()?;
        let clip = entities.clip(actors, self.recorded(frames)?)?;
        Ok(orders.without_indices(clip.filter(|id| !unclipped.contains(&id))))
    }

    /// Whether a clip will write to `ghost` in the next frame.
    #[must_use]
    pub fn is_playing_clip(&self, ghost: Entity) -> bool {
        self.history().is_ok_and(|history| history.entities.is_playing_clip(ghost))
    }

    /// The id that a recorded entity has now, or `None` if it is not in the world. It differs only
    /// after a plain `despawn`. Recorded fields follow by themselves; this is for other copies.
    #[must_use]
    pub fn current_entity(&self, entity: Entity) -> Option<Entity> {
        self.history().ok()?.entities.current_handle(entity)
    }

    /// The timeline of type `T` that was [added](super::RewindAppExt::rewind_timeline).
    #[must_use]
    pub fn timeline<T: Timeline + 'static>(&self) -> Option<&T> {
        self.history().ok()?.timelines.get()
    }

    /// Like [`timeline`](Self::timeline), to tell it of a teleport or a despawn.
    #[must_use]
    pub fn timeline_mut<T: Timeline + 'static>(&mut self) -> Option<&mut T> {
        self.controller.as_mut()?.recorder_mut().timelines.get_mut()
    }

    /// The bytes of heap memory held. Cheap enough to show in every frame.
    #[must_use]
    pub fn memory_used(&self) -> usize {
        self.controller.as_deref().map_or(0, Controller::memory_used)
    }

    /// The share of each type and field in [`memory_used`](Self::memory_used). This reads the
    /// whole history.
    #[must_use]
    pub fn memory_report(&self) -> MemoryReport {
        self.controller.as_deref().map(Controller::memory_report).unwrap_or_default()
    }
}

impl fmt::Debug for Playback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Playback").field("status", &self.status).finish_non_exhaustive()
    }
}
