//! One-off events, and the notices that playback gives of them.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::any::{Any, type_name};

use super::PlaybackController;
use crate::buffer::{Buffer, enqueue, pop_back_if, pop_front_if};
use crate::schema::Codec;
use crate::{Error, Footprint, Handles, MemoryReport, Recordable, Timeline};

/// Room that is always kept, so that stepping back over a few events does not allocate.
const NOTICES_PER_STEP: usize = 16;

/// The way that time runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Towards later frames.
    Forward,
    /// Towards earlier frames.
    Backward,
}

/// Notice that the playhead has crossed an event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crossing<E> {
    /// The event.
    pub event: E,
    /// The first frame in which it had happened.
    pub frame: u64,
    /// Forward if it has just happened again, backward if it has just been undone.
    pub direction: Direction,
}

/// One log for each event type.
#[derive(Default)]
pub(super) struct Events(Vec<Box<dyn AnyLog>>);

struct Log<E> {
    events: VecDeque<(u64, E)>,
    /// The heap memory behind `events`.
    heap: usize,
    notices: VecDeque<Crossing<E>>,
}

trait AnyLog: Any + Send + Sync {
    fn cross(&mut self, from: u64, to: u64, handles: &Handles<'_>);
    fn truncate_after(&mut self, frame: u64);
    fn discard_before(&mut self, frame: u64);
    fn clear(&mut self);
    fn footprint(&self) -> Footprint;
    fn name(&self) -> &'static str;
}

impl<E: Recordable + Clone> AnyLog for Log<E> {
    fn cross(&mut self, from: u64, to: u64, handles: &Handles<'_>) {
        let happened_by = |frame| self.events.partition_point(|&(at, _)| at <= frame);
        let crossed = self.events.range(happened_by(from.min(to))..happened_by(from.max(to)));
        let notice = |direction| {
            move |(frame, event): &(u64, E)| {
                let mut event = event.clone();
                E::schema().map_handles(&mut event, handles);
                Crossing { event, frame: *frame, direction }
            }
        };
        if from < to {
            self.notices.extend(crossed.map(notice(Direction::Forward)));
        } else {
            self.notices.extend(crossed.rev().map(notice(Direction::Backward)));
        }
    }

    fn truncate_after(&mut self, frame: u64) {
        while let Some((_, event)) = pop_back_if(&mut self.events, |&(at, _)| at > frame) {
            self.heap = self.heap.saturating_sub(E::schema().heap(&event));
        }
    }

    fn discard_before(&mut self, frame: u64) {
        while let Some((_, event)) = pop_front_if(&mut self.events, |&(at, _)| at < frame) {
            self.heap = self.heap.saturating_sub(E::schema().heap(&event));
        }
    }

    fn clear(&mut self) {
        self.events.clear();
        self.notices.clear();
        self.heap = 0;
    }

    fn footprint(&self) -> Footprint {
        self.events.history_footprint()
            + self.notices.history_footprint()
            + Footprint::history(self.heap)
    }

    fn name(&self) -> &'static str {
        type_name::<E>()
    }
}

impl Events {
    pub fn cross(&mut self, from: u64, to: u64, handles: &Handles<'_>) {
        self.0.iter_mut().for_each(|log| log.cross(from, to, handles));
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.0.iter_mut().for_each(|log| log.truncate_after(frame));
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.0.iter_mut().for_each(|log| log.discard_before(frame));
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|log| log.clear());
    }

    pub fn footprint(&self) -> Footprint {
        self.0.iter().map(|log| log.footprint()).sum()
    }

    pub fn report(&self, report: &mut MemoryReport) {
        self.0.iter().for_each(|log| report.push(log.name(), log.footprint().total()));
    }

    fn log<E: 'static>(&self) -> Option<&Log<E>> {
        self.0.iter().find_map(|log| (&**log as &dyn Any).downcast_ref())
    }

    fn log_mut<E: 'static>(&mut self) -> Option<&mut Log<E>> {
        self.0.iter_mut().find_map(|log| (&mut **log as &mut dyn Any).downcast_mut())
    }
}

impl<R: Timeline> PlaybackController<R> {
    /// Records that `event` happened in the frame being simulated, which the next
    /// [`update`](Self::update) captures. Playback reports it through [`take_crossed`](Self::take_crossed).
    ///
    /// ```
    /// use recorder::{Direction, PlaybackController, Recordable, Recorder};
    ///
    /// #[derive(Recordable, Clone)]
    /// struct Shattered;
    ///
    /// let mut playback = PlaybackController::new(Recorder::new());
    /// let mut whole = true;
    /// playback.update(&mut whole)?;
    /// whole = false;
    /// playback.emit(Shattered)?;
    /// playback.update(&mut whole)?;
    ///
    /// playback.seek(&mut whole, 0)?;
    /// let notice = playback.take_crossed::<Shattered>().next().unwrap();
    /// assert_eq!((notice.frame, notice.direction), (1, Direction::Backward));
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InPlayback`] in playback, and [`Error::FrameLimit`].
    pub fn emit<E: Recordable + Clone>(&mut self, event: E) -> Result<(), Error> {
        if self.paused {
            return Err(Error::InPlayback);
        }
        if self.is_repeating {
            return Ok(());
        }
        let frame = self.next_frame()?;
        self.reserve_events::<E>(0);
        if let Some(log) = self.events.log_mut() {
            log.heap += E::schema().heap(&event);
            enqueue(&mut log.events, (frame, event));
        }
        Ok(())
    }

    /// Makes room for `events` events of type `E` in the history, and for as many notices.
    pub fn reserve_events<E: Recordable + Clone>(&mut self, events: usize) {
        if self.events.log::<E>().is_none() {
            let log = Log::<E> { events: VecDeque::new(), heap: 0, notices: VecDeque::new() };
            self.events.0.push(Box::new(log));
        }
        if let Some(log) = self.events.log_mut::<E>() {
            log.events.hold(events);
            log.notices.hold(events.max(NOTICES_PER_STEP));
        }
    }

    /// Takes the notices for events of type `E`: one for each time that the playhead has crossed
    /// one, by an update or a seek, in the order crossed. Notices wait until they are taken.
    pub fn take_crossed<E: Recordable + Clone>(&mut self) -> impl Iterator<Item = Crossing<E>> {
        let mut log = self.events.log_mut::<E>();
        core::iter::from_fn(move || log.as_mut()?.notices.pop_front())
    }

    /// Every event of type `E` in the history, with its frame, in order.
    pub fn events<E: Recordable + Clone>(&self) -> impl DoubleEndedIterator<Item = (u64, &E)> {
        let events = self.events.log::<E>().into_iter().flat_map(|log| &log.events);
        events.map(|(frame, event)| (*frame, event))
    }
}
