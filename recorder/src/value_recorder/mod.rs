mod branches;
#[cfg(feature = "file")]
mod file;
mod future;

use alloc::sync::Arc;
use core::any::{TypeId, type_name};
use core::fmt;
use core::ops::RangeInclusive;

use crate::branch::{BranchEdit, Shelf};
use crate::buffer::Room;
use crate::checksum::Checksum;
use crate::error::Error;
use crate::findings::Divergence;
use crate::frame_log::FrameLog;
use crate::index::Row;
use crate::memory::{Footprint, MemoryReport};
use crate::retention::{Load, Retention};
use crate::schema::{Fields, Hook, Lender, Recordable, Schema, TypedSchema};
use crate::slack::Slack;
use crate::status::Mode;
use crate::timeline::{Playhead, Timeline};
use crate::values::{Cursor, Moment, ValueType, Values};

/// The history of one value, field by field.
///
/// It works alone, or as one of the recorders of a
/// [`PlaybackController`](crate::PlaybackController). Here is hold-to-rewind without one:
///
/// ```
/// use recorder::{Recordable, Recorder};
///
/// #[derive(Recordable)]
/// struct Player {
///     x: f32,
/// }
///
/// let mut history = Recorder::new().with_window(600)?;
/// let mut player = Player { x: 0.0 };
/// history.push(&player)?;
///
/// for rewind_is_held in [false, false, false, true, true, false] {
///     if rewind_is_held {
///         history.pop(&mut player);
///     } else {
///         player.x += 1.0;
///         history.push(&player)?;
///     }
/// }
/// assert_eq!((player.x, history.range()), (2.0, Some(0..=2)));
/// # Ok::<(), recorder::Error>(())
/// ```
pub struct Recorder<T> {
    lender: Arc<dyn Lender<T>>,
    values: Values,
    range: Option<RangeInclusive<u64>>,
    /// Set only when used alone. A controller evicts by itself.
    window: Option<u64>,
    retention: Retention,
    wants_headroom: bool,
    slack: Slack,
    /// As its controller last said.
    mode: Mode,
    /// The frames that the value jumped to.
    teleports: FrameLog<()>,
    teleports_next: bool,
    futures: Shelf<future::Future>,
}

/// The one row of the track.
const ROW: Row = Row(0);

impl<T: Recordable> Recorder<T> {
    /// An empty history that keeps every frame, packed.
    #[must_use]
    pub fn new() -> Self {
        Self::with_schema(T::schema())
    }
}

impl<T: 'static> Recorder<T> {
    /// Like [`new`](Self::new), for a type that is not `Recordable`. See [`schema`](crate::schema).
    pub fn with_schema(schema: impl Schema<T>) -> Self {
        let lender = Arc::new(TypedSchema::new(schema));
        let ty = ValueType::new(TypeId::of::<T>(), type_name::<T>(), lender.clone());
        Self::of_values(lender, Values::new(Arc::new(ty)))
    }

    fn of_values(lender: Arc<dyn Lender<T>>, mut values: Values) -> Self {
        values.grow(1);
        Self {
            lender,
            values,
            range: None,
            window: None,
            retention: Retention::default(),
            wants_headroom: false,
            slack: Slack::default(),
            mode: Mode::Recording,
            teleports: FrameLog::new(),
            teleports_next: false,
            futures: Shelf::new(),
        }
    }

    /// Keeps only the last `frames` frames, in a ring that stops allocating once it has filled.
    /// Under a controller, the controller's window applies instead.
    ///
    /// # Errors
    /// [`Error::EmptyWindow`] if `frames` is 0.
    pub fn with_window(mut self, frames: u64) -> Result<Self, Error> {
        if frames == 0 {
            return Err(Error::EmptyWindow);
        }
        self.configure(Retention { window: Some(frames), budget: None });
        self.window = Some(frames);
        Ok(self)
    }

    /// Allocates now what a full window needs, so that not even filling it allocates.
    ///
    /// # Errors
    /// [`Error::NoWindow`] and [`Error::ReservationTooLarge`].
    pub fn reserve(&mut self) -> Result<(), Error> {
        let bytes = |frames| self.bytes_to_reserve(frames, Load::new(1));
        self.reserve_frames(Load::new(1).reservable_frames(self.window, bytes)?);
        Ok(())
    }

    fn reserve_frames(&mut self, frames: usize) {
        if self.retention.budget.is_none() {
            self.values.reserve(frames, 1, 1);
            self.wants_headroom = false;
        }
    }

    /// Records `value` as `frame`, and tells whether any field differed from the last record.
    /// Only those that did are stored.
    ///
    /// Frames may be skipped, and then have the value before. Recording the newest frame again
    /// replaces it.
    ///
    /// # Errors
    /// [`Error::EarlierFrame`] if a later frame is recorded.
    pub fn record(&mut self, frame: u64, value: &T) -> Result<bool, Error> {
        let mut replaced = None;
        match self.range.as_ref().map(|range| (*range.start(), *range.end())) {
            Some((_, newest)) if frame < newest => {
                return Err(Error::EarlierFrame { frame, newest });
            }
            Some((first, newest)) if frame == newest => {
                replaced = Some(self.differs(value));
                if frame == first { self.clear_line() } else { self.truncate_after(frame - 1) }
            }
            _ => {}
        }
        let differs = self.append(frame, value);
        if let Some(first) = self.window.and_then(|window| frame.checked_sub(window - 1)) {
            self.discard_before(first);
        }
        Ok(replaced.unwrap_or(differs))
    }

    /// [Records](Self::record) `value` as the frame after the newest, or as frame 0.
    ///
    /// # Errors
    /// [`Error::FrameLimit`].
    pub fn push(&mut self, value: &T) -> Result<bool, Error> {
        let next = self.range.as_ref().map_or(Some(0), |range| range.end().checked_add(1));
        self.record(next.ok_or(Error::FrameLimit)?, value)
    }

    fn append(&mut self, frame: u64, value: &T) -> bool {
        // The track changes only once the whole value is stored, so a panic on the way loses nothing.
        let (mut differs, is_first) = (false, self.range.is_none());
        self.values.begin(frame);
        self.lender
            .lend(value, &mut |value| differs = self.values.record_one(value, ROW, is_first));
        self.values.commit(frame);
        if core::mem::take(&mut self.teleports_next) {
            self.teleports.push(frame, ());
        }
        self.range = Some(self.range.as_ref().map_or(frame, |range| *range.start())..=frame);
        differs
    }

    /// Discards the newest frame, and restores `value` to the one before, which it returns. With
    /// only one frame left, it restores that and returns `None`.
    pub fn pop(&mut self, value: &mut T) -> Option<u64> {
        let (first, newest) = self.range()?.into_inner();
        let frame = newest.saturating_sub(1).max(first);
        self.truncate_after(frame);
        self.show(value, Playhead::at(frame), Fields::All);
        (frame < newest).then_some(frame)
    }

    /// Writes the fields of `value` that differ from `frame`. Later frames are kept.
    ///
    /// Without a controller there is no pause, so this also writes `resume_only` fields, and runs
    /// no hook.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] and [`Error::NothingRecorded`].
    pub fn restore(&mut self, frame: u64, value: &mut T) -> Result<(), Error> {
        Error::check_frame(frame, self.range())?;
        self.show(value, Playhead::at(frame), Fields::All);
        Ok(())
    }

    fn show(&mut self, value: &mut T, playhead: Playhead<'_>, fields: Fields) {
        let Playhead { frame, ref handles, .. } = playhead;
        let jumps = playhead.fraction > 0.0 && self.teleports.at(frame + 1).next().is_some();
        let fraction = if jumps { 0.0 } else { playhead.fraction };
        self.values.seek(frame, fraction);
        let moment = Moment { frame, fraction, handles, fields };
        self.lender.lend_mut(value, &mut |value| _ = self.values.write_one(moment, value, ROW));
    }

    fn run_hook(&self, value: &mut T, hook: Hook) {
        if self.values.ty().has_hooks {
            self.lender.lend_mut(value, &mut |value| value.run_hook(hook));
        }
    }

    /// The value at `frame`.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] and [`Error::NothingRecorded`].
    pub fn get(&self, frame: u64) -> Result<T, Error> {
        Error::check_frame(frame, self.range())?;
        Cursor::of_row(&self.values, ROW, frame..=frame).get(frame).ok_or(Error::NothingRecorded)
    }

    /// Whether any field of `value` differs from the last record, or there is no record.
    pub fn differs(&self, value: &T) -> bool {
        let Some(&newest) = self.range.as_ref().map(RangeInclusive::end) else { return true };
        let mut differs = true;
        self.lender.lend(value, &mut |value| {
            differs = match self.values.track().is_at_newest() {
                true => self.values.differs(value, ROW),
                false => Cursor::of_row(&self.values, ROW, newest..=newest).differs(newest, value),
            };
        });
        differs
    }

    /// Says that the value jumps in the next frame recorded, so that playback does not blend it.
    /// Where [`try_mark_teleport`](Self::try_mark_teleport) fails, this does nothing.
    pub const fn mark_teleport(&mut self) {
        self.teleports_next |= matches!(self.mode, Mode::Recording);
    }

    /// Like [`mark_teleport`](Self::mark_teleport), with the error that the world recorders give.
    ///
    /// # Errors
    /// [`Error::InPlayback`].
    pub fn try_mark_teleport(&mut self) -> Result<(), Error> {
        self.mark_teleport();
        if self.mode == Mode::Playback { Err(Error::InPlayback) } else { Ok(()) }
    }

    /// Forgets every frame later than `frame`.
    pub fn truncate_after(&mut self, frame: u64) {
        let Some(range) = self.range().filter(|range| frame < *range.end()) else { return };
        if frame < *range.start() {
            return self.clear_line();
        }
        self.values.truncate_after(frame);
        self.teleports.truncate_after(frame);
        self.range = Some(*range.start()..=frame);
    }

    /// Forgets every frame earlier than `frame`, but never the newest.
    pub fn discard_before(&mut self, frame: u64) {
        let Some(range) = self.range().filter(|range| frame >= *range.start()) else { return };
        let frame = frame.min(*range.end());
        if core::mem::take(&mut self.wants_headroom) {
            self.values.fit_heap(Room::HEADROOM);
            self.teleports.fit(Room::HEADROOM);
        } else if self.retention.frees(|| self.footprint().spare, &range) {
            self.values.fit_heap(Room::Least);
            self.teleports.fit(Room::Least);
        }
        self.values.discard_before(frame);
        self.teleports.discard_through(frame);
        self.range = Some(frame..=*range.end());
    }

    /// Forgets every frame, and keeps the memory for new ones.
    pub fn clear(&mut self) {
        self.clear_line();
        self.futures.clear();
    }

    /// Leaves the branches in which it began by itself.
    fn clear_line(&mut self) {
        self.values.clear();
        self.values.grow(1);
        self.teleports.clear();
        self.range = None;
    }

    /// The frames that can be restored, or `None` if there is no record.
    #[must_use]
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        self.range.clone()
    }

    /// The bytes of heap memory held.
    #[must_use]
    pub fn memory_used(&self) -> usize {
        self.footprint().total()
    }
}

impl<T: 'static> Timeline for Recorder<T> {
    type State<'a> = &'a mut T;

    fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
        Error::check_range(self.range(), range)
    }

    fn record(&mut self, value: &mut &mut T, frame: u64) {
        self.append(frame, value);
        if let Some(frames) = self.slack.due(frame, self.retention) {
            self.values.fit(Room::Slack, false);
            self.values.prepare_rollback(frames);
            self.teleports.fit(Room::Slack);
        }
    }

    fn undo_record(&mut self, newest: Option<u64>) {
        self.teleports_next = self.teleports.pop_after(newest).is_some();
        match newest {
            Some(frame) => self.truncate_after(frame),
            None => self.clear_line(),
        }
        // With no frame, no `discard_before` follows to free what this one took.
        if newest.is_none() && self.retention.budget.is_some() {
            self.values.fit_heap(Room::Least);
        }
    }

    fn restore(&mut self, value: &mut &mut T, playhead: Playhead<'_>) {
        if Error::check_frame(playhead.frame, self.range()).is_ok() {
            self.show(value, playhead, Fields::Shown);
        }
    }

    fn truncate_after(&mut self, frame: u64) {
        self.truncate_after(frame);
    }

    fn discard_before(&mut self, frame: u64) {
        self.discard_before(frame);
    }

    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        self.edit_branch(edit);
        Ok(())
    }

    fn checksum(&mut self, frame: u64) -> Result<u64, Error> {
        Error::check_frame(frame, self.range())?;
        self.values.seek(frame, 0.0);
        Ok(self.values.checksum(Checksum::START, ROW).0)
    }

    fn clear(&mut self) {
        self.clear();
        (self.mode, self.slack) = (Mode::Recording, Slack::default());
    }

    fn footprint(&self) -> Footprint {
        self.values.footprint(1, 0) + self.teleports.footprint() + self.futures.footprint()
    }

    fn configure(&mut self, retention: Retention) {
        (self.window, self.retention, self.wants_headroom) = (None, retention, retention.is_ring());
        self.values.configure(retention);
    }

    fn reserve(&mut self, _: &mut &mut T, frames: usize, _: Load) {
        self.reserve_frames(frames);
    }

    fn bytes_to_reserve(&self, frames: usize, _: Load) -> usize {
        let bytes = self.values.reserved_bytes(frames, 1, 1) as usize;
        if self.retention.budget.is_some() { 0 } else { bytes }
    }

    fn pause(&mut self, value: &mut &mut T) {
        (self.mode, self.teleports_next) = (Mode::Playback, false);
        self.run_hook(value, Hook::Pause);
    }

    fn resume(&mut self, value: &mut &mut T, playhead: Playhead<'_>) {
        self.mode = playhead.resumed_mode();
        let newest = self.range().map_or(0, |range| *range.end());
        self.slack.resume((playhead.frame, newest), playhead.is_rollback);
        if self.values.ty().has_hooks {
            let fields = if playhead.keeps_changes { Fields::ResumeOnly } else { Fields::All };
            self.show(value, playhead, fields);
            self.run_hook(value, Hook::Resume);
        }
    }

    fn compare(&mut self, value: &mut &mut T, playhead: Playhead<'_>) -> Option<Divergence> {
        let mut divergence = None;
        self.values.seek(playhead.frame, 0.0);
        self.lender.lend(value, &mut |value| {
            divergence = self.values.compare(&playhead, value, ROW, &|| None);
        });
        divergence
    }

    fn report(&self, report: &mut MemoryReport) {
        report.parts.push(self.values.report(self.footprint().total()));
    }

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut crate::format::Parts<'_>) {
        parts.add(self);
    }

    #[cfg(feature = "file")]
    fn loaded(&mut self, value: &mut &mut T, range: RangeInclusive<u64>) {
        self.cover(value, range);
    }
}

impl<T: Recordable> Default for Recorder<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Recorder<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("range", &self.range).finish_non_exhaustive()
    }
}
