//! What a controller drives.

mod tuple;

use crate::{Divergence, Error, Footprint, Handles, MemoryReport};

/// A history that a [`PlaybackController`](crate::PlaybackController) can drive.
///
/// [`Recorder`](crate::Recorder), the world recorders and tuples of timelines implement it.
/// Implement it for state that fits neither a value nor an ECS; a game never calls it.
///
/// The controller records consecutive frames, and names no frame outside the range that it has
/// recorded and kept. So only [`check`](Self::check) can fail.
///
/// ```
/// use recorder::{Footprint, FrameRecordContainer, PlaybackController, Playhead, Timeline};
///
/// #[derive(Default)]
/// struct Scores(FrameRecordContainer<u32>);
///
/// impl Timeline for Scores {
///     type State<'a> = &'a mut u32;
///
///     fn record(&mut self, score: &mut &mut u32, frame: u64) {
///         self.0.set(frame, **score);
///     }
///     fn restore(&mut self, score: &mut &mut u32, playhead: Playhead<'_>) {
///         **score = self.0.get(playhead.frame).copied().unwrap_or_default();
///     }
///     fn truncate_after(&mut self, frame: u64) {
///         self.0.truncate_after(frame);
///     }
///     fn discard_before(&mut self, frame: u64) {
///         self.0.discard_before(frame);
///     }
///     fn clear(&mut self) {
///         self.0.clear();
///     }
///     fn footprint(&self) -> Footprint {
///         Footprint::history(12 * self.0.len())
///     }
/// }
///
/// let mut playback = PlaybackController::new(Scores::default());
/// let mut score = 5;
/// playback.update(&mut score)?;
/// score = 9;
/// playback.update(&mut score)?;
/// playback.seek(&mut score, 0)?;
/// assert_eq!(score, 5);
/// # Ok::<(), recorder::Error>(())
/// ```
#[allow(unused_variables)]
pub trait Timeline {
    /// What the game passes to the controller's methods, such as `&'a mut World`.
    type State<'a>;

    /// Captures `state` as `frame`, which follows the newest frame.
    fn record(&mut self, state: &mut Self::State<'_>, frame: u64);

    /// Makes `state` show the playhead's frame, whatever the game did to it meanwhile.
    fn restore(&mut self, state: &mut Self::State<'_>, playhead: Playhead<'_>);

    /// Forgets every frame later than `frame`.
    fn truncate_after(&mut self, frame: u64);

    /// Forgets every frame earlier than `frame`. With a window, this is first called when the
    /// window has just filled, and nothing needs forgetting yet.
    fn discard_before(&mut self, frame: u64);

    /// Forgets everything.
    fn clear(&mut self);

    /// The heap memory held. With a budget, this is called every frame.
    fn footprint(&self) -> Footprint;

    /// Refuses a state that cannot be recorded or restored. Called before anything changes.
    ///
    /// # Errors
    /// Whichever error names the cause.
    fn check(&self, state: &Self::State<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Tells how much history the controller will keep.
    fn configure(&mut self, retention: Retention) {}

    /// Allocates now what `frames` frames of `load` will need.
    fn reserve(&mut self, state: &mut Self::State<'_>, frames: usize, load: Load) {}

    /// Finishes the simulation of `frame` with changes of the timeline's own, such as deferred
    /// despawns. Called before [`record`](Self::record) and [`compare`](Self::compare).
    fn prepare(&mut self, state: &mut Self::State<'_>, frame: u64) {}

    /// Called when live play stops.
    fn pause(&mut self, state: &mut Self::State<'_>) {}

    /// Called when live play starts again, right after a [`restore`](Self::restore) to the same
    /// whole frame. The determinism check calls it without truncating afterwards.
    fn resume(&mut self, state: &mut Self::State<'_>, playhead: Playhead<'_>) {}

    /// Finds a difference between `state` and the playhead's frame, for the determinism check.
    /// The default takes no part in the check.
    fn compare(
        &mut self,
        state: &mut Self::State<'_>,
        playhead: Playhead<'_>,
    ) -> Option<Divergence> {
        None
    }

    /// Adds the parts of the [`footprint`](Self::footprint) to `report`.
    fn report(&self, report: &mut MemoryReport) {
        report.push(core::any::type_name::<Self>(), self.footprint().total());
    }

    /// The handles that changed in the last restore. A tuple passes them on to its other
    /// timelines, most cheaply to those that follow this one.
    fn handles(&self) -> Handles<'_> {
        Handles::default()
    }
}

/// The moment that a [`Timeline`] is asked to show.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Playhead<'a> {
    /// The frame at or before the playhead.
    pub frame: u64,
    /// How far to blend towards the next frame: at least 0, and less than 1.
    pub fraction: f32,
    /// The handles that earlier timelines have changed.
    pub handles: Handles<'a>,
}

impl Playhead<'_> {
    /// The playhead on a whole frame.
    #[must_use]
    pub fn at(frame: u64) -> Self {
        Self { frame, fraction: 0.0, handles: Handles::default() }
    }

    /// This playhead, also carrying the handles that `earlier` changed. For a timeline that
    /// drives several others, as a tuple does.
    #[must_use]
    pub fn after<'a>(&'a self, earlier: &'a impl Timeline) -> Playhead<'a> {
        Playhead { handles: earlier.handles().before(&self.handles), ..*self }
    }
}

/// How much history a controller keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retention {
    /// The most frames to keep.
    pub window: Option<u64>,
    /// The most bytes to hold.
    pub budget: Option<usize>,
}

impl Retention {
    /// Whether the history is a ring, which is neither packed nor ever frees memory.
    #[must_use]
    pub const fn is_ring(self) -> bool {
        self.window.is_some() && self.budget.is_none()
    }
}

/// The heaviest load that a game expects, for
/// [`PlaybackController::reserve`](crate::PlaybackController::reserve).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// The most entities that exist at some time within one window, despawned ones included.
    pub entities: usize,
    /// The most entities that change per frame, as an average over one window.
    pub changing: usize,
}

impl Load {
    /// `entities` entities that all change in every frame.
    #[must_use]
    pub const fn new(entities: usize) -> Self {
        Self { entities, changing: entities }
    }

    /// Says that only `changing` of the entities change in a frame, which needs less memory.
    #[must_use]
    pub const fn with_changing(self, changing: usize) -> Self {
        Self { changing, ..self }
    }

    /// The length of `window`, if there is one and it could be held in memory under this load.
    pub(crate) fn reservable_frames(self, window: Option<u64>) -> Result<usize, Error> {
        /// Beyond this many changes, sizes in bytes could overflow.
        const MOST_CHANGES: usize = 1 << (usize::BITS / 4 + 15);
        let frames = usize::try_from(window.ok_or(Error::NoWindow)?).unwrap_or(usize::MAX);
        let changes = frames.saturating_mul(self.changing.max(1)).max(self.entities);
        if changes < MOST_CHANGES { Ok(frames) } else { Err(Error::ReservationTooLarge) }
    }
}
