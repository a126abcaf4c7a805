//! The trait, and the moment that it is asked to show.

use core::cell::RefCell;
use core::ops::RangeInclusive;

use crate::branch::BranchEdit;
use crate::error::Error;
use crate::findings::{DeterminismReport, Divergence};
#[cfg(feature = "file")]
use crate::format::Parts;
use crate::handles::Handles;
use crate::memory::{Footprint, MemoryReport};
use crate::retention::{Load, Retention};
use crate::status::Mode;

/// A history that a [`PlaybackController`](crate::PlaybackController) can drive.
///
/// [`Recorder`](crate::Recorder), the world recorders and tuples of timelines implement it.
/// Implement it for state that fits neither a value nor an ECS; a game never calls it.
///
/// The controller records consecutive frames, and names no frame outside the range that it has
/// recorded and kept. So only [`check`](Self::check) and
/// [`verify_history`](Self::verify_history) can fail. A timeline that wraps another should pass on
/// every method, and the playhead that it is given.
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

    /// Refuses to go on unless its history is sound, and is of the frames in `range`. Called
    /// before anything changes, and after each frame is recorded.
    ///
    /// # Errors
    /// Whichever error names the cause.
    fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
        Ok(())
    }

    /// Forgets the frame just recorded, which the controller has refused. `newest` is the one
    /// before it. What the game asked of that frame, such as a teleport, is to wait for the next.
    fn undo_record(&mut self, newest: Option<u64>) {
        match newest {
            Some(frame) => self.truncate_after(frame),
            None => self.clear(),
        }
    }

    /// Tells how much history the controller will keep.
    fn configure(&mut self, retention: Retention) {}

    /// Allocates now what `frames` frames of `load` will need.
    fn reserve(&mut self, state: &mut Self::State<'_>, frames: usize, load: Load) {}

    /// An upper bound on the bytes that [`reserve`](Self::reserve) would allocate. The controller
    /// refuses a reservation for which the process could not have them.
    fn bytes_to_reserve(&self, frames: usize, load: Load) -> usize {
        0
    }

    /// Finishes the simulation of `frame` with changes of the timeline's own, such as deferred
    /// despawns. Called before [`record`](Self::record) and [`compare`](Self::compare).
    fn prepare(&mut self, state: &mut Self::State<'_>, frame: u64) {}

    /// Called when live play stops.
    fn pause(&mut self, state: &mut Self::State<'_>) {}

    /// Called when live play starts again, right after a [`restore`](Self::restore) to the same
    /// whole frame. The determinism check calls it too, in [`Mode::Repeating`], and does not
    /// truncate afterwards. No restore comes first if the playhead
    /// [`keeps_changes`](Playhead::keeps_changes).
    fn resume(&mut self, state: &mut Self::State<'_>, playhead: Playhead<'_>) {}

    /// Finds a difference between `state` and the playhead's frame, for the determinism check.
    /// One that [`is_uncompared`](Divergence::is_uncompared) is listed, and the check goes on.
    ///
    /// The default takes no part in the check, and is [listed](DeterminismReport::skipped) for it.
    fn compare(
        &mut self,
        state: &mut Self::State<'_>,
        playhead: Playhead<'_>,
    ) -> Option<Divergence> {
        playhead.note_skipped(core::any::type_name::<Self>());
        None
    }

    /// Sets later frames aside, takes them back or forgets them, for a controller
    /// [with branches](crate::PlaybackController::with_branches). They count in the footprint, and `clear`
    /// forgets them. One that began late can be asked to keep all its frames. Afterwards, the number of the
    /// frame that the state shows may mean another. A [`FrameLog`](crate::FrameLog::branch) and a
    /// [`FrameRecordContainer`](crate::FrameRecordContainer::branch) do this in one call.
    ///
    /// # Errors
    /// For every edit or for none. The default is [`Error::NotImplemented`].
    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        Err(Error::NotImplemented { timeline: core::any::type_name::<Self>(), method: "branch" })
    }

    /// Its part of a controller's [`checksum`](crate::PlaybackController::checksum). `frame` is the last one
    /// that was recorded or restored.
    ///
    /// # Errors
    /// The default is [`Error::NotImplemented`].
    fn checksum(&mut self, frame: u64) -> Result<u64, Error> {
        Err(Error::NotImplemented { timeline: core::any::type_name::<Self>(), method: "checksum" })
    }

    /// Adds the parts of the [`footprint`](Self::footprint) to `report`.
    fn report(&self, report: &mut MemoryReport) {
        report.push(core::any::type_name::<Self>(), self.footprint().total());
    }

    /// The handles that changed in the last restore. A tuple passes them on to its other
    /// timelines. Those that come before this one have to be restored again for that.
    fn handles(&self) -> Handles<'_> {
        Handles::default()
    }

    /// Lists what a [file](crate::file) has of it, for a save and for a load. A timeline that wraps
    /// others calls theirs, and one with state of its own calls [`Parts::value`]. The default
    /// [refuses](Parts::refuse), so that nothing is left out unnoticed.
    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut Parts<'_>) {
        let reason = "this timeline takes no part in files; implement `Timeline::file_parts`";
        parts.refuse(core::any::type_name::<Self>(), reason);
    }

    /// Called when a load has cleared it and filled its parts with the frames in `range`. A pause and
    /// a restore follow.
    #[cfg(feature = "file")]
    fn loaded(&mut self, state: &mut Self::State<'_>, range: RangeInclusive<u64>) {}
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
    /// `Repeating` for the frames of a determinism check, and otherwise `Playback`. To
    /// [`Timeline::resume`], it is the mode that follows.
    pub mode: Mode,
    /// To [`Timeline::resume`], whether this is a [commit](crate::PlaybackController::commit). What the game
    /// has changed since the last restore is then to stay.
    pub keeps_changes: bool,
    /// Whether the later frames are about to go, so that nothing need be kept for them.
    pub(crate) is_last: bool,
    /// Whether the later frames are about to be recorded again.
    pub(crate) is_rollback: bool,
    /// During a determinism check, where what could not be compared is noted.
    pub(crate) report: Option<&'a RefCell<DeterminismReport>>,
}

impl Playhead<'_> {
    /// The playhead on a whole frame.
    #[must_use]
    pub fn at(frame: u64) -> Self {
        Self {
            frame,
            fraction: 0.0,
            handles: Handles::default(),
            mode: Mode::Playback,
            keeps_changes: false,
            is_last: false,
            is_rollback: false,
            report: None,
        }
    }

    /// This playhead, also carrying the handles that `earlier` changed. For a timeline that
    /// drives several others, as a tuple does.
    #[must_use]
    pub fn after<'a>(&'a self, earlier: &'a impl Timeline) -> Playhead<'a> {
        Playhead { handles: earlier.handles().before(&self.handles), ..*self }
    }

    /// The mode that a resume leads to. A wrapper may have made a playhead that does not say.
    pub(crate) fn resumed_mode(&self) -> Mode {
        if self.mode == Mode::Repeating { Mode::Repeating } else { Mode::Recording }
    }

    /// Passes on a difference. What a timeline could not compare is noted instead.
    pub(crate) fn unless_uncompared(&self, found: Option<Divergence>) -> Option<Divergence> {
        if found.as_ref()?.is_uncompared {
            self.note_uncompared(found?);
            return None;
        }
        found
    }

    pub(crate) fn note_reordered(&self, component: &str, field: &str) {
        let name = alloc::format!("{component}{}{field}", if field.is_empty() { "" } else { "." });
        if let Some(mut report) = self.report.map(RefCell::borrow_mut)
            && !report.reordered.contains(&name)
        {
            report.reordered.push(name);
        }
    }

    pub(crate) fn note_skipped(&self, name: &'static str) {
        if let Some(mut report) = self.report.map(RefCell::borrow_mut)
            && !report.skipped.contains(&name)
        {
            report.skipped.push(name);
        }
    }

    pub(crate) fn note_uncompared(&self, new: Divergence) {
        let is_same = |old: &Divergence| (old.component, &old.field) == (new.component, &new.field);
        if let Some(mut report) = self.report.map(RefCell::borrow_mut)
            && !report.uncompared.iter().any(is_same)
        {
            report.uncompared.push(new);
        }
    }
}
