//! Whether each entity existed in each frame, and as what.

mod branches;

use alloc::vec::Vec;
use core::num::NonZeroU64;

use crate::branch::Shelf;
use crate::buffer::{Buffer, Room, append};
use crate::frame_log::FrameLog;
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::pages::Pages;
use crate::prefetch::AT_ONCE;
use crate::world::by_id::ById;
use crate::world::rooms::Rooms;

/// What a frame says of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Absent,
    Immune,
    /// It exists, and has no tracked component.
    Untracked,
    Tracked,
}

/// Tells apart the entities that have had one id, and orders all by when they were first seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Serial(NonZeroU64);

impl Serial {
    /// No entity has this one.
    #[cfg(feature = "file")]
    pub const NOBODY: Self = Self(NonZeroU64::MAX);
}

/// Each entity's state at one frame, the *cursor*, and a log of how the states changed.
///
/// An entity is a *member* while some frame of the history has it `Tracked`. Only a member can be
/// brought back, so only a member's birth and death are logged. Others cost nothing once they are
/// gone, however many come and go.
///
/// ```text
/// frame    3          4        5        6        7
/// state    Untracked  Immune   Tracked  Tracked  Absent
/// log      (birth)    U -> I   I -> T            T -> A
///          '-- logged only in frame 5, when it became a member
/// ```
///
/// Most entities are born and die `Tracked`. Their [`Slots`](super::slots::Slots) show both, so a
/// seek need not go through all that happened on its way. Such births and deaths are *plain*: they
/// change no state here, and are logged apart, for truncation and eviction alone.
///
/// Invariant: an id is free only if the mirror has released it and no log names it.
pub struct Lives {
    lives: ById<Life>,
    free: Vec<EntityId>,
    log: FrameLog<Change>,
    plain: Pages<PlainChange>,
    /// The position of the first item of `plain` that is kept.
    plain_start: u64,
    futures: Shelf<Future>,
    cursor: u64,
    last_serial: u64,
    /// No entity was born later than this without a mark in the log.
    last_unmarked_birth: u64,
}

/// What a branch has set aside. Its items still count for their entities, which so stay members. One that
/// was born here is unborn in the line, and can be born there too if it has stayed in the world.
struct Future {
    log: Vec<(u64, Change)>,
    plain: Vec<PlainChange>,
    /// For each birth in `log`, the state that it starts with.
    first_states: Vec<State>,
}

#[derive(Clone)]
struct Life {
    /// `None` once the mirror has released it.
    serial: Option<Serial>,
    /// Its first frame, or [`UNBORN`].
    born: u64,
    /// At the cursor, or at its birth if that is later.
    state: State,
    is_birth_marked: bool,
    has_plain_death: bool,
    /// Its items in the logs, and how many of those have `Tracked` on one side.
    changes: u32,
    tracked_changes: u32,
}

/// No frame has this number, and every frame is earlier.
const UNBORN: u64 = u64::MAX;

#[derive(Clone, Copy)]
struct PlainChange {
    frame: u64,
    id: EntityId,
    kind: Plain,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Plain {
    Birth,
    Death,
    /// A death that has gone to the other log, because the entity lives on.
    Moved,
}

#[derive(Clone, Copy)]
struct Change {
    id: EntityId,
    /// From `Absent` to `Absent` marks a birth. That changes no state, and only tells a seek to
    /// look at the entity. From `Tracked` to `Tracked` only [holds](Lives::hold) it.
    before: State,
    after: State,
}

impl Change {
    const fn birth(id: EntityId) -> Self {
        Self { id, before: State::Absent, after: State::Absent }
    }

    fn is_tracked(self) -> bool {
        self.before == State::Tracked || self.after == State::Tracked
    }

    fn is_hold(self) -> bool {
        (self.before, self.after) == (State::Tracked, State::Tracked)
    }

    fn is_birth(self) -> bool {
        (self.before, self.after) == (State::Absent, State::Absent)
    }
}

impl Lives {
    pub const fn new() -> Self {
        Self {
            lives: ById::new(),
            free: Vec::new(),
            log: FrameLog::new(),
            plain: Pages::new(1024),
            plain_start: 0,
            futures: Shelf::new(),
            cursor: 0,
            last_serial: 0,
            last_unmarked_birth: 0,
        }
    }

    /// An empty one, whose serials are new.
    #[cfg(feature = "file")]
    pub fn successor(&self) -> Self {
        Self { last_serial: self.last_serial, ..Self::new() }
    }

    /// Adds an entity that no frame has yet.
    pub fn add(&mut self) -> EntityId {
        self.add_as(UNBORN, State::Absent)
    }

    /// Adds a member that has always been there.
    pub fn add_member(&mut self) -> EntityId {
        self.add_as(0, State::Tracked)
    }

    #[inline]
    fn add_as(&mut self, born: u64, state: State) -> EntityId {
        self.last_serial += 1;
        let life = Life {
            serial: NonZeroU64::new(self.last_serial).map(Serial),
            born,
            state,
            is_birth_marked: false,
            has_plain_death: false,
            changes: 0,
            tracked_changes: 0,
        };
        let Some(id) = self.free.pop() else {
            self.lives.push(life);
            return EntityId::new(self.lives.len() - 1);
        };
        self.lives[id] = life;
        id
    }

    /// Gives back the id of an entity that is gone from the world, and is no member.
    pub fn release(&mut self, id: EntityId) {
        debug_assert!(!self.is_member(id) && self.serial(id).is_some());
        self.lives[id].serial = None;
        self.free_if_unused(id);
    }

    fn free_if_unused(&mut self, id: EntityId) {
        if let Life { serial: None, changes: 0, .. } = self.lives[id] {
            append(&mut self.free, id);
        }
    }

    /// All ids, in use or not.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = EntityId> + use<> {
        (0..self.lives.len()).map(EntityId::new)
    }

    /// The number of ids in use.
    pub fn count(&self) -> usize {
        self.lives.len() - self.free.len()
    }

    #[inline]
    pub fn prefetch(&self, id: EntityId) {
        self.lives.prefetch(id);
    }

    pub fn serial(&self, id: EntityId) -> Option<Serial> {
        self.lives.get(id)?.serial
    }

    /// Puts entities in the order in which they were first seen.
    pub fn sort_by_serial(&self, ids: &mut [EntityId]) {
        ids.sort_by_key(|&id| self.serial(id));
    }

    pub fn born(&self, id: EntityId) -> Option<u64> {
        Some(self.lives[id].born).filter(|&born| born != UNBORN)
    }

    #[inline]
    pub fn is_member(&self, id: EntityId) -> bool {
        let life = &self.lives[id];
        life.tracked_changes > 0 || life.state == State::Tracked
    }

    /// The state at the cursor, but `Tracked` after a plain death.
    #[inline]
    pub(super) fn state(&self, id: EntityId) -> State {
        let life = &self.lives[id];
        if life.born <= self.cursor { life.state } else { State::Absent }
    }

    /// Sets the state of an entity in `frame`, the next one of a history that starts at `first`.
    pub fn record(&mut self, id: EntityId, after: State, first: u64, frame: u64) {
        debug_assert!(frame == first || frame == self.cursor + 1);
        let is_member = self.is_member(id);
        let life = &mut self.lives[id];
        if after == State::Absent && (!is_member || life.has_plain_death || life.born == UNBORN) {
            return;
        } else if after == State::Absent && life.state == State::Tracked {
            life.has_plain_death = true;
            return self.log_plain(frame, id, Plain::Death);
        } else if life.has_plain_death {
            self.move_deaths(&[id]);
        }
        let life = &mut self.lives[id];
        life.born = life.born.min(frame);
        let (before, born) = (core::mem::replace(&mut life.state, after), life.born);
        if (after == State::Tracked || is_member) && born > first && !life.is_birth_marked {
            life.is_birth_marked = true;
            match born == frame && after == State::Tracked {
                true => self.log_plain(frame, id, Plain::Birth),
                false => self.log(born, Change::birth(id)),
            }
        } else if born == frame {
            self.last_unmarked_birth = frame;
        }
        if born < frame && before != after {
            self.log(frame, Change { id, before, after });
        }
    }

    /// Keeps a member one for as long as the newest frame is kept, even if no frame has it.
    pub fn hold(&mut self, id: EntityId) {
        debug_assert!(self.is_member(id));
        self.log(self.cursor, Change { id, before: State::Tracked, after: State::Tracked });
    }

    /// The state of an entity in the first frame of `first..=last`, and each change of it. A plain
    /// death is not among those. The cursor is no earlier than `last`.
    pub fn states(&self, id: EntityId, (first, last): (u64, u64)) -> Vec<(u64, State)> {
        let (life, mut states) = (&self.lives[id], Vec::new());
        let own = self.log.between(first, self.cursor).filter(|(_, it)| it.id == id);
        let mut state = life.state;
        for (frame, change) in own.rev().filter(|(_, it)| it.before != it.after) {
            states.push((frame, core::mem::replace(&mut state, change.before)));
        }
        states.push((life.born.max(first), state));
        states.extend((life.born > first).then_some((first, State::Absent)));
        states.retain(|&(frame, _)| frame <= last);
        states.reverse();
        states
    }

    fn log(&mut self, frame: u64, change: Change) {
        let life = &mut self.lives[change.id];
        life.changes += 1;
        life.tracked_changes += u32::from(change.is_tracked());
        self.log.push(frame, change);
    }

    fn log_plain(&mut self, frame: u64, id: EntityId, kind: Plain) {
        let life = &mut self.lives[id];
        (life.changes, life.tracked_changes) = (life.changes + 1, life.tracked_changes + 1);
        self.plain.push(PlainChange { frame, id, kind });
    }

    /// Makes the plain deaths of some entities changes of state like any other, as they are to live on. That
    /// goes through all that has happened since, so a crowd is best done at once. `ids` are ascending.
    #[cold]
    pub fn move_deaths(&mut self, ids: &[EntityId]) {
        let mut left = ids.iter().filter(|&&id| self.lives[id].has_plain_death).count();
        let mut earlier = self.plain_start..self.plain.end();
        while left > 0
            && let Some(at) = earlier.next_back()
        {
            let death @ PlainChange { frame, id, kind } = self.plain.get(at);
            if kind == Plain::Death && ids.binary_search(&id).is_ok() {
                self.plain.set(at, PlainChange { kind: Plain::Moved, ..death });
                self.log.push(frame, Change { id, before: State::Tracked, after: State::Absent });
                (self.lives[id].state, self.lives[id].has_plain_death) = (State::Absent, false);
                left -= 1;
            }
        }
        debug_assert_eq!(left, 0);
    }

    /// Moves the cursor, and calls `touched` with each entity whose state may differ there.
    pub fn seek(&mut self, frame: u64, touched: &mut dyn FnMut(EntityId)) {
        let (changes, is_forward) = (self.log.between(self.cursor, frame), frame > self.cursor);
        let apply = |(_, &change): (u64, &Change)| {
            if change.before != change.after {
                let Change { id, before, after } = change;
                let (from, to) = if is_forward { (before, after) } else { (after, before) };
                // Nothing needs the state of a released one, so branches do not keep it.
                debug_assert!(self.lives[id].state == from || self.lives[id].serial.is_none());
                self.lives[id].state = to;
            }
            touched(change.id);
        };
        if is_forward {
            changes.for_each(apply)
        } else {
            changes.rev().for_each(apply)
        }
        self.cursor = frame;
    }

    /// Puts the cursor on the frame that has just been recorded.
    pub const fn commit(&mut self, frame: u64) {
        self.cursor = frame;
    }

    /// Forgets the frames after the cursor, or all. `living` lists the entities in the world, and
    /// `expired` gets those that stop being members. `unborn` is called for those that no frame has
    /// any more.
    pub fn truncate(
        &mut self,
        keeps_cursor: bool,
        living: impl Iterator<Item = EntityId>,
        expired: &mut Vec<EntityId>,
        unborn: &mut dyn FnMut(EntityId),
    ) {
        let newest = keeps_cursor.then_some(self.cursor);
        while let Some((_, change)) = self.log.pop_after(newest) {
            let was_member = self.is_member(change.id);
            if change.is_birth() {
                self.forget_birth(change.id, unborn);
            }
            self.unlog(change.id, change.is_tracked(), was_member, expired);
        }
        let mut end = self.plain.end();
        while let Some(PlainChange { frame, id, kind }) =
            (end > self.plain_start).then(|| self.plain.get(end - 1))
            && Some(frame) > newest
        {
            end -= 1;
            self.prefetch_plain(end.saturating_sub(AT_ONCE as u64));
            match kind {
                Plain::Birth => self.forget_birth(id, unborn),
                Plain::Death => self.lives[id].has_plain_death = false,
                Plain::Moved => continue,
            }
            self.unlog(id, true, true, expired);
        }
        self.plain.truncate(end);
        if Some(self.last_unmarked_birth) > newest {
            for id in living {
                if self.born(id) > newest {
                    if self.is_member(id) {
                        append(expired, id);
                    }
                    self.forget_birth(id, unborn);
                }
            }
            self.last_unmarked_birth = newest.unwrap_or(0);
        }
    }

    #[inline]
    fn prefetch_plain(&self, position: u64) {
        if (self.plain_start..self.plain.end()).contains(&position) {
            self.prefetch(self.plain.get(position).id);
        }
    }

    fn forget_birth(&mut self, id: EntityId, unborn: &mut dyn FnMut(EntityId)) {
        let life = &mut self.lives[id];
        (life.born, life.state, life.is_birth_marked) = (UNBORN, State::Absent, false);
        unborn(id);
    }

    /// Forgets the frames before `frame`. `expired` gets the entities that stop being members.
    pub fn discard_before(&mut self, frame: u64, expired: &mut Vec<EntityId>) {
        debug_assert!(frame <= self.cursor);
        // The holds of the first frame stay, as a resume there leaves no others. They come last in it.
        let goes = |(at, change): (u64, &Change)| at < frame || !change.is_hold();
        while self.log.get(0).is_some_and(goes)
            && let Some((_, change)) = self.log.pop_through(frame)
        {
            self.unlog(change.id, change.is_tracked(), self.is_member(change.id), expired);
        }
        while self.plain_start < self.plain.end()
            && let PlainChange { frame: at, id, kind } = self.plain.get(self.plain_start)
            && at <= frame
        {
            self.plain_start += 1;
            self.prefetch_plain(self.plain_start + AT_ONCE as u64);
            let life = &mut self.lives[id];
            match kind {
                Plain::Birth => {}
                Plain::Death => (life.state, life.has_plain_death) = (State::Absent, false),
                Plain::Moved => continue,
            }
            self.unlog(id, true, true, expired);
        }
        self.plain.discard_before(self.plain_start);
    }

    #[inline]
    fn unlog(
        &mut self,
        id: EntityId,
        is_tracked: bool,
        was_member: bool,
        expired: &mut Vec<EntityId>,
    ) {
        let life = &mut self.lives[id];
        life.changes -= 1;
        life.tracked_changes -= u32::from(is_tracked);
        if was_member && !self.is_member(id) {
            append(expired, id);
        }
        self.free_if_unused(id);
    }

    /// Drops the last ids for as long as no frame has had them, but keeps `least`. Returns how many are left.
    pub fn shorten(&mut self, least: usize) -> usize {
        let is_known = |&id: &usize| {
            let life = &self.lives[EntityId::new(id)];
            life.born != UNBORN || life.changes > 0
        };
        let len = (least..self.lives.len()).rfind(is_known).map_or(least, |last| last + 1);
        self.lives.truncate(len);
        self.free.retain(|id| id.index() < len);
        self.lives.len()
    }

    pub fn fit(&mut self, rooms: Rooms) {
        self.lives.fit(rooms.ids);
        self.free.fit(rooms.changed);
        self.log.fit(rooms.changed);
        match rooms.changed {
            // Each is born and dies.
            Room::For(entities) => {
                self.plain.hold(2 * entities + self.plain.page_len().min(entities))
            }
            Room::Slack => self.plain.leave_slack(0),
            _ => self.free_spare(),
        }
    }

    /// Frees the pages that eviction has emptied.
    pub fn free_spare(&mut self) {
        self.plain.free_spare(0);
    }

    pub fn clear(&mut self) {
        self.lives.clear();
        self.free.clear();
        self.log.clear();
        self.plain.clear();
        self.futures.clear();
        (self.cursor, self.last_unmarked_birth, self.plain_start) = (0, 0, 0);
    }

    /// Splits `bytes`, which grow with the number of ids, by who has those. `living` do now.
    pub fn apportion(&self, bytes: usize, living: usize) -> Footprint {
        Footprint::shared(bytes, self.lives.capacity(), living, self.count().saturating_sub(living))
    }

    pub fn footprint(&self, living: usize) -> Footprint {
        self.apportion(self.lives.bytes() + self.free.bytes(), living)
            + self.log.footprint()
            + self.plain.footprint()
            + self.futures.footprint()
    }
}
