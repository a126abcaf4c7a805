//! The handle that each entity had in each frame, its *name* there.
//!
//! A frame stores handles as they were, and within one frame no two entities share one. So
//! recording translates nothing, and a restore maps that frame's names to today's handles.

use alloc::vec::Vec;

use super::lives::{Lives, Serial};
use crate::branch::BranchEdit;
use crate::frame_log::FrameLog;
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::world::by_id::ById;
use crate::world::rooms::Rooms;

pub struct Names<E> {
    /// By id, at the cursor of the history.
    names: ById<E>,
    log: FrameLog<Rename<E>>,
}

/// An entity that came back under a new handle, in the first frame recorded after that.
struct Rename<E> {
    id: EntityId,
    /// The entity can be gone, and its id another's, before this item is.
    serial: Option<Serial>,
    before: E,
    after: E,
}

impl<E: Copy + Eq> Names<E> {
    pub const fn new() -> Self {
        Self { names: ById::new(), log: FrameLog::new() }
    }

    #[inline]
    pub fn prefetch(&self, id: EntityId) {
        self.names.prefetch(id);
    }

    /// The name of an entity that the frame at the cursor has.
    pub fn get(&self, id: EntityId) -> E {
        self.names[id]
    }

    /// Sets the first name of an entity that is yet to be born at the cursor.
    pub fn set(&mut self, id: EntityId, name: E) {
        self.names.set(id, name, name);
    }

    /// Notes that an entity has `handle` in `frame`, which is being recorded. If that is not its
    /// name so far, it logs a rename.
    pub fn record(&mut self, lives: &Lives, id: EntityId, handle: E, frame: u64) {
        let before = self.names.get(id).copied().unwrap_or(handle);
        self.names.set(id, handle, handle);
        if before != handle && lives.born(id) != Some(frame) {
            self.log.push(frame, Rename { id, serial: lives.serial(id), before, after: handle });
        }
    }

    /// Moves between two frames, and calls `renamed` with each entity whose name differs there.
    pub fn seek(&mut self, lives: &Lives, from: u64, to: u64, renamed: &mut dyn FnMut(EntityId)) {
        let renames = self.log.between(from, to).filter(|(_, it)| lives.serial(it.id) == it.serial);
        let apply = |(_, rename): (u64, &Rename<E>)| {
            self.names[rename.id] = if from < to { rename.after } else { rename.before };
            renamed(rename.id);
        };
        if from < to { renames.for_each(apply) } else { renames.rev().for_each(apply) }
    }

    /// The renames between two frames, oldest first: each with its frame, and the names before and after.
    pub fn between(
        &self,
        lives: &Lives,
        a: u64,
        b: u64,
    ) -> impl DoubleEndedIterator<Item = (u64, EntityId, [E; 2])> {
        let renames = self.log.between(a, b).filter(|(_, it)| lives.serial(it.id) == it.serial);
        renames.map(|(frame, it)| (frame, it.id, [it.before, it.after]))
    }

    /// The names that an entity has in `first..=last`.
    pub fn over(&self, lives: &Lives, id: EntityId, first: u64, last: u64) -> Vec<E> {
        let own = || self.log.iter().filter(|(_, it)| it.id == id && it.serial == lives.serial(id));
        let at_first = match own().find(|(frame, _)| *frame > first) {
            Some((_, next)) => Some(next.before),
            None => own().next_back().map(|(_, last)| last.after),
        };
        let later = own().filter(|(frame, _)| (first + 1..=last).contains(frame));
        let at_first = at_first.or_else(|| self.names.get(id).copied());
        at_first.into_iter().chain(later.map(|(_, rename)| rename.after)).collect()
    }

    /// The entity that had `name` until it came back under another.
    pub fn find_earlier(&self, lives: &Lives, name: E) -> Option<EntityId> {
        let mut renames = self.log.iter().rev().map(|(_, rename)| rename);
        Some(renames.find(|it| it.before == name && lives.serial(it.id) == it.serial)?.id)
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.log.truncate_after(frame);
    }

    /// Forgets the ids from `ids` on.
    pub fn shorten(&mut self, ids: usize) {
        self.names.truncate(ids);
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        self.log.branch(edit);
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.log.discard_through(frame);
    }

    pub fn fit(&mut self, rooms: Rooms) {
        self.names.fit(rooms.ids);
        self.log.fit(rooms.renames);
    }

    pub fn clear(&mut self) {
        self.names.clear();
        self.log.clear();
    }

    pub fn footprint(&self, lives: &Lives, living: usize) -> Footprint {
        lives.apportion(self.names.bytes(), living) + self.log.footprint()
    }
}
