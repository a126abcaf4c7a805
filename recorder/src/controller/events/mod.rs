//! One-off events, and the notices that playback gives of them.

#[cfg(feature = "file")]
mod file;
mod old;
mod rollback;

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::any::{Any, type_name};

use old::Rollback;

use crate::branch::BranchEdit;
use crate::buffer::{Buffer, Room, can_allocate};
use crate::direction::Direction;
use crate::error::Error;
use crate::frame_log::FrameLog;
use crate::handles::Handles;
use crate::memory::{Footprint, MemoryReport};
use crate::schema::{Codec, Recordable, Visit};

/// Room that is always kept, so that stepping back over a few events does not allocate.
const NOTICES_PER_STEP: usize = 16;
/// Without a budget, the notices that may wait beyond one for each event.
const SPARE_NOTICES: usize = 1 << 16;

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
pub(super) struct Events {
    logs: Vec<Box<dyn AnyLog>>,
    budget: Option<usize>,
}

/// The notices that wait are `notices`, and then those that `moves` stand for. A move costs the
/// same however many events it crosses, so a long seek needs no memory.
pub(super) struct Log<E> {
    events: FrameLog<E>,
    notices: VecDeque<Crossing<E>>,
    /// Invariant: `events` does not change while there are any, as they are positions in it.
    moves: VecDeque<Move>,
    /// The heap memory behind `events` and behind `notices`.
    event_bytes: usize,
    notice_bytes: usize,
    /// How many notices more than usual may wait, until a frame has been recorded.
    grace: usize,
    missed: u64,
    rollback: Rollback<E>,
}

/// The number of events that had happened before and after.
#[derive(Clone, Copy)]
struct Move {
    from: usize,
    to: usize,
}

/// `share` is the log's part of a budget, for its notices.
trait AnyLog: Any + Send + Sync {
    fn cross(&mut self, from: u64, to: u64, handles: &Handles<'_>, share: Option<usize>);
    fn age_notices(&mut self, share: Option<usize>);
    fn truncate_after(&mut self, frame: u64, share: Option<usize>);
    fn discard_before(&mut self, frame: u64, share: Option<usize>);
    fn branch(&mut self, edit: BranchEdit, share: Option<usize>);
    fn begin_rollback(&mut self, frame: u64, handles: &Handles<'_>, share: Option<usize>);
    fn end_rollback(&mut self, frame: u64);
    fn leave_slack(&mut self);
    fn clear(&mut self);
    fn footprint(&self) -> Footprint;
    fn name(&self) -> &'static str;
    #[cfg(feature = "file")]
    fn as_part(&mut self) -> &mut dyn crate::format::Part;
}

fn heap_bytes<E: Recordable>(event: &E) -> usize {
    E::schema().heap_bytes(event)
}

impl<E: Recordable + Clone> Log<E> {
    fn new() -> Self {
        Self {
            events: FrameLog::new(),
            notices: VecDeque::with_capacity(NOTICES_PER_STEP),
            moves: VecDeque::with_capacity(NOTICES_PER_STEP),
            event_bytes: 0,
            notice_bytes: 0,
            grace: 0,
            missed: 0,
            rollback: Rollback::new(),
        }
    }

    pub fn push(&mut self, frame: u64, event: E) {
        debug_assert!(self.moves.is_empty());
        self.event_bytes += heap_bytes(&event);
        self.events.push(frame, event);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &E)> {
        self.events.iter()
    }

    pub const fn missed(&self) -> u64 {
        self.missed
    }

    pub fn take(&mut self) -> Option<Crossing<E>> {
        self.take_notice().or_else(|| self.take_from_moves())
    }

    fn take_notice(&mut self) -> Option<Crossing<E>> {
        let notice = self.notices.pop_front()?;
        self.notice_bytes = self.notice_bytes.saturating_sub(heap_bytes(&notice.event));
        Some(notice)
    }

    fn take_from_moves(&mut self) -> Option<Crossing<E>> {
        let Move { from, to } = *self.moves.front()?;
        let direction = Direction::of_move(from as u64, to as u64);
        let next = if direction == Direction::Forward { from + 1 } else { from - 1 };
        let (frame, event) = self.events.get(from.min(next))?;
        let notice = Crossing { event: event.clone(), frame, direction };
        self.moves[0].from = next;
        if next == to {
            self.moves.pop_front();
        }
        Some(notice)
    }

    /// Turns the moves into notices, and drops the oldest notices beyond those that may wait.
    fn settle(&mut self, handles: &Handles<'_>, share: Option<usize>) {
        let most = self.most_waiting(share) + self.grace;
        let mut in_moves: usize = self.moves.iter().map(|it| it.from.abs_diff(it.to)).sum();
        while self.notices.len() + in_moves > most && self.take_notice().is_some() {
            self.missed += 1;
        }
        while let Some(Move { from, to }) = self.moves.front_mut().filter(|_| in_moves > most) {
            let dropped = from.abs_diff(*to).min(in_moves - most);
            *from = if from < to { *from + dropped } else { *from - dropped };
            (in_moves, self.missed) = (in_moves - dropped, self.missed + dropped as u64);
            if from == to {
                self.moves.pop_front();
            }
        }
        self.notices.make_room(in_moves);
        while let Some(mut notice) = self.take_from_moves() {
            if !handles.is_empty() {
                E::schema().visit(&mut notice.event, &mut Visit::handles(handles));
            }
            self.notice_bytes += heap_bytes(&notice.event);
            self.notices.push_back(notice);
        }
    }

    fn most_waiting(&self, share: Option<usize>) -> usize {
        let count = (self.events.len() + self.notices.len()).max(1);
        let each = size_of::<Crossing<E>>() + (self.event_bytes + self.notice_bytes) / count;
        share
            .map_or(self.events.len() + SPARE_NOTICES, |bytes| (bytes / each).max(NOTICES_PER_STEP))
    }

    fn drop_event(&mut self, event: E) {
        self.event_bytes = self.event_bytes.saturating_sub(heap_bytes(&event));
    }

    /// Under a budget, frees the room that is not in use.
    fn free_room(&mut self, share: Option<usize>) {
        if share.is_some_and(|bytes| self.footprint().spare > bytes) {
            self.events.fit(Room::Least);
            self.notices.fit(Room::Least);
            self.moves.fit(Room::Least);
        }
    }
}

impl<E: Recordable + Clone> AnyLog for Log<E> {
    fn cross(&mut self, from: u64, to: u64, handles: &Handles<'_>, share: Option<usize>) {
        let (from, to) = (self.events.count_through(from), self.events.count_through(to));
        if from == to {
            return;
        }
        if !handles.is_empty() {
            // These handles are for this move alone, and are gone by the next.
            self.settle(&Handles::default(), share);
        }
        match self.moves.back_mut() {
            Some(last) if last.to == from && (last.from < last.to) == (from < to) => last.to = to,
            _ => self.moves.push_back(Move { from, to }),
        }
        if !handles.is_empty() {
            self.grace = self.grace.max(from.abs_diff(to));
            self.settle(handles, share);
        } else if self.moves.len() > self.most_waiting(share) {
            self.missed += self.moves.pop_front().map_or(0, |it| it.from.abs_diff(it.to) as u64);
        }
    }

    fn age_notices(&mut self, share: Option<usize>) {
        if !self.notices.is_empty() {
            self.settle(&Handles::default(), share);
            self.free_room(share);
        }
        self.grace = 0;
    }

    fn truncate_after(&mut self, frame: u64, share: Option<usize>) {
        // The events that go make room for their own notices.
        self.grace = self.grace.max(self.events.len() - self.events.count_through(frame));
        self.settle(&Handles::default(), share);
        while let Some((_, event)) = self.events.pop_after(Some(frame)) {
            self.drop_event(event);
        }
        self.free_room(share);
    }

    fn discard_before(&mut self, frame: u64, share: Option<usize>) {
        debug_assert!(self.moves.is_empty());
        while let Some((_, event)) = frame.checked_sub(1).and_then(|it| self.events.pop_through(it))
        {
            self.drop_event(event);
        }
        self.free_room(share);
    }

    fn branch(&mut self, edit: BranchEdit, share: Option<usize>) {
        if let BranchEdit::Keep { frame, .. } = edit {
            self.grace = self.grace.max(self.events.len() - self.events.count_through(frame));
            self.settle(&Handles::default(), share);
        }
        self.events.branch(edit).into_iter().for_each(|(_, event)| self.drop_event(event));
    }

    fn begin_rollback(&mut self, frame: u64, handles: &Handles<'_>, share: Option<usize>) {
        self.settle(&Handles::default(), share);
        self.take_old_events(frame, handles);
    }

    fn end_rollback(&mut self, frame: u64) {
        self.notify_of_changes(frame);
    }

    fn leave_slack(&mut self) {
        self.events.fit(Room::Slack);
    }

    fn clear(&mut self) {
        self.events.clear();
        self.rollback.clear();
        self.notices.clear();
        self.moves.clear();
        (self.event_bytes, self.notice_bytes, self.grace, self.missed) = Default::default();
    }

    fn footprint(&self) -> Footprint {
        self.events.footprint()
            + self.notices.history_footprint()
            + self.moves.history_footprint()
            + self.rollback.footprint()
            + Footprint::history(self.event_bytes + self.notice_bytes)
    }

    fn name(&self) -> &'static str {
        type_name::<E>()
    }

    #[cfg(feature = "file")]
    fn as_part(&mut self) -> &mut dyn crate::format::Part {
        self
    }
}

impl Events {
    pub const fn set_budget(&mut self, budget: Option<usize>) {
        self.budget = budget;
    }

    fn each(&mut self, mut action: impl FnMut(&mut dyn AnyLog, Option<usize>)) {
        let share = self.budget.map(|budget| budget / 16 / self.logs.len().max(1));
        self.logs.iter_mut().for_each(|log| action(&mut **log, share));
    }

    pub fn cross(&mut self, from: u64, to: u64, handles: &Handles<'_>) {
        self.each(|log, share| log.cross(from, to, handles, share));
    }

    /// Called for each frame that is recorded.
    pub fn age_notices(&mut self) {
        self.each(|log, share| log.age_notices(share));
    }

    /// See [`Slack`](crate::slack::Slack).
    pub fn leave_slack(&mut self) {
        self.each(|log, _| log.leave_slack());
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.each(|log, share| log.truncate_after(frame, share));
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.each(|log, share| log.discard_before(frame, share));
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        self.each(|log, share| log.branch(edit, share));
    }

    /// Sets aside the events after `frame`, to be compared with those that take their place.
    pub fn begin_rollback(&mut self, frame: u64, handles: &Handles<'_>) {
        self.each(|log, share| log.begin_rollback(frame, handles, share));
    }

    pub fn end_rollback(&mut self, frame: u64) {
        self.each(|log, _| log.end_rollback(frame));
    }

    pub fn clear(&mut self) {
        self.each(|log, _| log.clear());
    }

    pub fn footprint(&self) -> Footprint {
        self.logs.iter().map(|log| log.footprint()).sum()
    }

    pub fn report(&self, report: &mut MemoryReport) {
        self.logs.iter().for_each(|log| report.push(log.name(), log.footprint().total()));
    }

    pub fn reserve<E: Recordable + Clone>(&mut self, events: usize) -> Result<(), Error> {
        let events = if self.budget.is_some() { 0 } else { events };
        if !can_allocate(events.saturating_mul(2 * size_of::<Crossing<E>>())) {
            return Err(Error::ReservationTooLarge);
        }
        let log = self.log_mut::<E>();
        log.events.fit(Room::For(events));
        log.notices.hold(events);
        Ok(())
    }

    pub fn find<E: 'static>(&self) -> Option<&Log<E>> {
        self.logs.iter().find_map(|log| (&**log as &dyn Any).downcast_ref())
    }

    pub fn find_mut<E: 'static>(&mut self) -> Option<&mut Log<E>> {
        self.logs.iter_mut().find_map(|log| (&mut **log as &mut dyn Any).downcast_mut())
    }

    /// The log of `E`, which is added if there is none.
    pub fn log_mut<E: Recordable + Clone>(&mut self) -> &mut Log<E> {
        if self.find::<E>().is_none() {
            self.logs.push(Box::new(Log::<E>::new()));
        }
        self.find_mut().expect("it has just been added")
    }
}
