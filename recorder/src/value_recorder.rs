use alloc::boxed::Box;
use alloc::collections::VecDeque;
use core::fmt;
use core::ops::RangeInclusive;

use crate::buffer::{Buffer, enqueue, pop_back_if, pop_front_if};
use crate::schema::{Codec, Hook, Mode, Schema};
use crate::values::Values;
use crate::{
    Divergence, Error, Footprint, Load, MemoryReport, Playhead, Recordable, Retention, Timeline,
};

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
    schema: Box<dyn Codec<T>>,
    values: Values,
    range: Option<RangeInclusive<u64>>,
    /// The range as a controller last left it.
    driven: Option<RangeInclusive<u64>>,
    /// Set only when used alone. A controller evicts by itself.
    window: Option<u64>,
    wants_headroom: bool,
    /// The frames that the value jumped to.
    teleports: VecDeque<u64>,
    teleports_next: bool,
}

/// The one row of the track.
const ROW: u32 = 0;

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
        let mut values = Values::new(&schema);
        values.grow(1);
        Self {
            schema: Box::new(schema),
            values,
            range: None,
            driven: None,
            window: None,
            wants_headroom: false,
            teleports: VecDeque::new(),
            teleports_next: false,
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
        let frames = Load::new(1).reservable_frames(self.window)?;
        self.values.reserve(frames, 1, 1);
        self.wants_headroom = false;
        Ok(())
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
                if frame == first { self.clear() } else { self.truncate_after(frame - 1) }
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
        if core::mem::take(&mut self.teleports_next) {
            enqueue(&mut self.teleports, frame);
        }
        self.values.begin(frame);
        let differs = self.values.capture(&*self.schema, ROW, value, self.range.is_none());
        self.values.track.commit(frame);
        self.range = Some(self.range.as_ref().map_or(frame, |range| *range.start())..=frame);
        differs
    }

    /// Discards the newest frame, and restores `value` to the one before, which it returns. With
    /// only one frame left, it restores that and returns `None`.
    pub fn pop(&mut self, value: &mut T) -> Option<u64> {
        let (first, newest) = self.range()?.into_inner();
        let frame = newest.saturating_sub(1).max(first);
        self.truncate_after(frame);
        self.show(value, Playhead::at(frame), Mode::Resume);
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
        self.show(value, Playhead::at(frame), Mode::Resume);
        Ok(())
    }

    fn show(&mut self, value: &mut T, mut playhead: Playhead<'_>, mode: Mode) {
        if playhead.fraction > 0.0 && self.teleports.binary_search(&(playhead.frame + 1)).is_ok() {
            playhead.fraction = 0.0;
        }
        self.values.seek(playhead);
        self.values.view(&*self.schema, &playhead, mode).write(ROW, value);
    }

    /// The value at `frame`.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] and [`Error::NothingRecorded`].
    pub fn get(&self, frame: u64) -> Result<T, Error> {
        Error::check_frame(frame, self.range())?;
        let history = self.values.track.read(ROW, frame, frame);
        let stored = self.values.source(ROW, history.at(frame));
        self.schema.build(stored).ok_or(Error::NothingRecorded)
    }

    /// Whether any field of `value` differs from the last record, or there is no record.
    pub fn differs(&self, value: &T) -> bool {
        let Some(range) = &self.range else { return true };
        let differs = |words| self.schema.differs(value, self.values.source(ROW, words)) != 0;
        let track = &self.values.track;
        if track.is_at_newest() {
            return differs(track.row(ROW));
        }
        let history = track.read(ROW, *range.end(), *range.end());
        differs(history.at(*range.end()))
    }

    /// Says that the value jumps in the next frame recorded, so that playback does not blend it.
    pub const fn mark_teleport(&mut self) {
        self.teleports_next = true;
    }

    /// Forgets every frame later than `frame`.
    pub fn truncate_after(&mut self, frame: u64) {
        let Some(range) = self.range().filter(|range| frame < *range.end()) else { return };
        if frame < *range.start() {
            return self.clear();
        }
        self.values.truncate_after(frame);
        while pop_back_if(&mut self.teleports, |&teleport| teleport > frame).is_some() {}
        self.range = Some(*range.start()..=frame);
    }

    /// Forgets every frame earlier than `frame`, but never the newest.
    pub fn discard_before(&mut self, frame: u64) {
        let Some(range) = self.range().filter(|range| frame >= *range.start()) else { return };
        let frame = frame.min(*range.end());
        if core::mem::take(&mut self.wants_headroom) {
            self.values.stores.add_headroom();
            self.teleports.add_headroom();
        }
        // The way back from the matrix to the newest frame must not be discarded.
        self.values.track.seek(*range.end());
        self.values.discard_before(frame);
        while pop_front_if(&mut self.teleports, |&teleport| teleport <= frame).is_some() {}
        self.range = Some(frame..=*range.end());
    }

    /// Forgets every frame, and keeps the memory for new ones.
    pub fn clear(&mut self) {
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

    fn check(&self, _: &&mut T) -> Result<(), Error> {
        let reason =
            "the history of a `Recorder` was edited behind its controller; clear the controller";
        if self.range == self.driven { Ok(()) } else { Err(Error::Refused(reason)) }
    }

    fn record(&mut self, value: &mut &mut T, frame: u64) {
        self.append(frame, value);
        self.driven = self.range();
    }

    fn restore(&mut self, value: &mut &mut T, playhead: Playhead<'_>) {
        self.show(value, playhead, Mode::Seek);
    }

    fn truncate_after(&mut self, frame: u64) {
        self.truncate_after(frame);
        self.driven = self.range();
    }

    fn discard_before(&mut self, frame: u64) {
        self.discard_before(frame);
        self.driven = self.range();
    }

    fn clear(&mut self) {
        self.clear();
        self.driven = None;
    }

    fn footprint(&self) -> Footprint {
        self.values.footprint() + self.teleports.history_footprint()
    }

    fn configure(&mut self, retention: Retention) {
        self.window = None;
        self.wants_headroom = retention.is_ring();
        self.values.configure(retention);
    }

    fn reserve(&mut self, _: &mut &mut T, frames: usize, _: Load) {
        self.values.reserve(frames, 1, 1);
        self.wants_headroom = false;
    }

    fn pause(&mut self, value: &mut &mut T) {
        self.schema.hook(value, Hook::Pause);
    }

    fn resume(&mut self, value: &mut &mut T, playhead: Playhead<'_>) {
        self.teleports_next = false;
        if self.values.has_hooks {
            self.show(value, playhead, Mode::Resume);
            self.schema.hook(value, Hook::Resume);
        }
    }

    fn compare(&mut self, value: &mut &mut T, playhead: Playhead<'_>) -> Option<Divergence> {
        self.values.seek(playhead);
        self.values.view(&*self.schema, &playhead, Mode::Resume).compare(playhead.frame, ROW, value)
    }

    fn report(&self, report: &mut MemoryReport) {
        report.parts.push(self.values.report(&*self.schema, self.teleports.bytes()));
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
