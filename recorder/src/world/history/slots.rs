//! Which entity had each slot in each frame, where in the world it was, and with which types.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use super::slot_pool::{SlotNumber, SlotPool};
use crate::bit_set::BitSet;
use crate::branch::BranchEdit;
use crate::buffer::{Buffer, Room, append};
use crate::index::{EntityId, Row, Slot};
use crate::memory::Footprint;
use crate::retention::Retention;
use crate::track::Track;
use crate::world::by_id::ById;
use crate::world::rooms::Rooms;

/// The types that one word of presence covers.
pub const WORD_TYPES: usize = u32::BITS as usize;
const OWNER_WIDTH: usize = 3;

/// Where an entity is in the tables of a world, which is its place in the order of queries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub table: u32,
    pub position: u32,
}

/// An entity takes a slot when it first has a tracked component, and its rows in the columns are
/// those of that slot. Once it is dead, the slot [passes](SlotPool) to a newcomer. So the matrices, and
/// the keys of a packed log, grow with the living and not with all who have lived.
///
/// ```text
/// frame     3    4    5    6    7    8
/// owner     A    A    -    B    B    B      there is a frame between two owners, so that
/// presence  011  111  000  011  011  001    nothing is blended from one to the other
/// ```
///
/// Invariant: in each frame an entity has presence in one slot at most. It can own another, without presence:
/// frames go on naming an owner that has lost its types, even once that is no member and has given the slot back.
pub struct Slots {
    /// For each slot: its owner plus one, or 0, and the location of that.
    owners: Track,
    /// For each slot, a bit for each type that its owner has.
    presence: Vec<Track>,
    pool: SlotPool,
    /// Of the slots that an entity has had, the one nearest to the cursor.
    slot_of: ById<Option<SlotNumber>>,
    /// The others. Only an entity that lives on after a frame that it is dead in can have any.
    others: Vec<(EntityId, Slot)>,
    /// Whether the offers of the pool have been dropped, or are those of another branch.
    lacks_offers: bool,
    /// During a seek, the slots that it has changed.
    touched: Vec<Slot>,
    is_touched: BitSet<Slot>,
    /// Only kept for its memory.
    next_presence: Vec<(Slot, u32)>,
    retention: Retention,
}

/// Frames in which one of the entities that were asked for had the same slot and the same types.
pub struct Stay {
    pub asked: usize,
    pub slot: Slot,
    pub frames: Range<u64>,
    pub presence: u32,
}

/// The owner of a slot and its location, in a track of owners.
pub fn owner_of(owners: &Track, slot: Slot) -> Option<(EntityId, Location)> {
    let &[owner, table, position] = owners.matrix().words().as_chunks().0.get(slot.index())?;
    Some((EntityId(owner.checked_sub(1)?), Location { table, position }))
}

impl Slots {
    pub fn new() -> Self {
        Self {
            owners: Track::new(OWNER_WIDTH),
            presence: Vec::new(),
            pool: SlotPool::default(),
            slot_of: ById::new(),
            others: Vec::new(),
            lacks_offers: false,
            touched: Vec::new(),
            is_touched: BitSet::new(),
            next_presence: Vec::new(),
            retention: Retention::default(),
        }
    }

    pub fn tracks(&mut self) -> impl Iterator<Item = &mut Track> {
        self.presence.iter_mut().chain([&mut self.owners])
    }

    /// Those of owners and of presence.
    pub fn tracks_mut(&mut self) -> (&mut Track, &mut [Track]) {
        (&mut self.owners, &mut self.presence)
    }

    pub fn configure(&mut self, retention: Retention) {
        self.retention = retention;
        self.tracks().for_each(|track| track.configure(retention));
    }

    /// Makes sure that there is a bit for each of `types` types.
    pub fn add_types(&mut self, types: usize) {
        if self.presence.len() * WORD_TYPES < types {
            let mut track = Track::new(1);
            track.configure(self.retention);
            track.grow(self.pool.len());
            // It has been all zeros in every frame so far.
            self.owners.newest().into_iter().for_each(|newest| track.commit(newest));
            self.presence.reserve_exact(1);
            self.presence.push(track);
        }
    }

    pub const fn len(&self) -> usize {
        self.pool.len()
    }

    /// The slot that an entity has, or would have if it were alive at the cursor.
    #[inline]
    pub fn last_slot(&self, id: EntityId) -> Option<Slot> {
        self.slot_of.get(id)?.map(SlotNumber::slot)
    }

    /// Asks for what is known of some entities.
    #[inline]
    pub fn prefetch(&self, ids: &[EntityId]) {
        ids.iter().for_each(|&id| self.slot_of.prefetch(id));
        for slot in ids.iter().filter_map(|&id| self.last_slot(id)) {
            let tracks = self.presence.iter().take(1).chain([&self.owners]);
            tracks.for_each(|track| track.matrix().span().ask_one(slot.index()));
            self.pool.prefetch(slot);
        }
    }

    /// The slot that an entity has at the cursor.
    #[inline]
    pub fn slot(&self, id: EntityId) -> Option<Slot> {
        self.last_slot(id).filter(|&slot| self.owner(slot) == Some(id))
    }

    #[inline]
    fn owner_words(&self, slot: Slot) -> [u32; OWNER_WIDTH] {
        self.owners.matrix().words().as_chunks().0[slot.index()]
    }

    #[inline]
    fn owner(&self, slot: Slot) -> Option<EntityId> {
        self.owner_words(slot)[0].checked_sub(1).map(EntityId)
    }

    #[inline]
    pub fn location(&self, slot: Slot) -> Location {
        let [_, table, position] = self.owner_words(slot);
        Location { table, position }
    }

    #[inline]
    pub fn presence(&self, slot: Slot, word: usize) -> u32 {
        self.presence[word].matrix().words()[slot.index()]
    }

    /// Whether the owner of a slot has any type.
    #[inline]
    pub fn has_presence(&self, slot: Slot) -> bool {
        (0..self.presence.len()).any(|word| self.presence(slot, word) != 0)
    }

    pub fn begin(&mut self) {
        self.tracks().for_each(Track::begin);
        if core::mem::take(&mut self.lacks_offers) {
            for slot in (0..self.pool.len()).map(Slot::new) {
                if self.pool.users(slot) > 0 && self.owner(slot).is_none() {
                    self.pool.offer(slot);
                }
            }
        }
    }

    /// Finds a slot for an entity that has `types` types in `table`. All who take one in a frame do
    /// so before any is [vacated](Self::vacate) in it.
    pub fn take(&mut self, id: EntityId, table: u32, types: u32) -> Slot {
        let last = self.last_slot(id);
        if let Some(own) = last.filter(|&own| self.owner(own).is_none()) {
            return own;
        }
        let len = self.pool.len();
        let slot = self.pool.take(table, types, |slot| owner_of(&self.owners, slot).is_none());
        if slot.index() == len {
            self.tracks().for_each(|track| track.grow(len + 1));
        }
        match last.and_then(|_| self.others.iter().position(|it| *it == (id, slot))) {
            Some(known) => _ = self.others.swap_remove(known),
            None => self.pool.add_user(slot),
        }
        self.others.extend(last.map(|last| (id, last)));
        self.slot_of.set(id, Some(SlotNumber::new(slot)), None);
        slot
    }

    /// See [`SlotPool::count_row`].
    pub fn count_row(&mut self, slot: Slot, can_pass_on: bool) {
        self.pool.count_row(slot, can_pass_on);
    }

    #[inline]
    pub fn set_owner(&mut self, slot: Slot, id: EntityId, Location { table, position }: Location) {
        self.owners.set(Row(slot.0), [id.0 + 1, table, position]);
    }

    #[inline]
    pub fn set_presence(&mut self, slot: Slot, word: usize, bits: u32) {
        self.presence[word].set(Row(slot.0), [bits]);
    }

    /// Notes that the owner of a slot, which has no types left, is dead.
    #[inline]
    pub fn vacate(&mut self, slot: Slot) {
        let [_, table, position] = self.owner_words(slot);
        self.owners.set(Row(slot.0), [0, table, position]);
        self.pool.offer(slot);
    }

    pub fn commit(&mut self, frame: u64) {
        self.tracks().for_each(|track| track.commit(frame));
    }

    /// Moves to `frame`, and calls `changed` with each entity for which anything here may differ.
    pub fn seek(&mut self, frame: u64, changed: &mut dyn FnMut(EntityId)) {
        let (is_touched, touched) = (&mut self.is_touched, &mut self.touched);
        let mut touch = |Row(slot)| {
            let is_new = is_touched.insert(Slot(slot));
            is_new.then(|| append(touched, Slot(slot))).is_some()
        };
        let mut note_old_owner = |row, _, old: &[u32]| {
            if touch(row) && old[0] != 0 {
                changed(EntityId(old[0] - 1));
            }
        };
        self.owners.seek_watching(frame, Some(&mut note_old_owner));
        for track in &mut self.presence {
            track.seek_watching(frame, Some(&mut |row, _, _| _ = touch(row)));
        }
        for index in 0..self.touched.len() {
            let slot = self.touched[index];
            self.is_touched.remove(slot);
            let Some(id) = self.owner(slot) else { continue };
            changed(id);
            if !self.others.is_empty()
                && let Some(last) = self.last_slot(id).filter(|&last| last != slot)
                && (self.has_presence(slot) || self.owner(last) != Some(id))
                && let Some(other) = self.others.iter_mut().find(|it| **it == (id, slot))
            {
                (other.1, self.slot_of[id]) = (last, Some(SlotNumber::new(slot)));
            }
        }
        self.touched.clear();
        let has_types = |&(id, slot): &_| self.owner(slot) == Some(id) && self.has_presence(slot);
        debug_assert!(
            !self.others.iter().any(has_types),
            "types are only in an entity's last slot"
        );
    }

    /// Calls `loses` with each entity that loses types in the frame after `frame`, where the cursor
    /// is, and with the word and the bits of those.
    pub fn find_losses(&mut self, frame: u64, loses: &mut dyn FnMut(EntityId, usize, u32)) {
        let owners = self.owners.matrix().words();
        for (word, track) in self.presence.iter_mut().enumerate() {
            track.seek(frame + 1);
            let mut note =
                |Row(slot), _, next: &[u32]| append(&mut self.next_presence, (Slot(slot), next[0]));
            track.seek_watching(frame, Some(&mut note));
            for (slot, next) in self.next_presence.drain(..) {
                let lost = track.matrix().words()[slot.index()] & !next;
                let owner = owners[slot.index() * OWNER_WIDTH].checked_sub(1);
                owner
                    .filter(|_| lost != 0)
                    .into_iter()
                    .for_each(|id| loses(EntityId(id), word, lost));
            }
        }
    }

    fn all_slots(&self, id: EntityId) -> impl Iterator<Item = Slot> {
        let others = self.others.iter().filter(move |(user, _)| *user == id);
        self.last_slot(id).into_iter().chain(others.map(|(_, slot)| *slot))
    }

    /// What `ids` had of the types of one word in `span`, in the order of `ids` and of frames.
    pub fn stays(&self, ids: &[EntityId], word: usize, span: RangeInclusive<u64>) -> Vec<Stay> {
        let mut rows: Vec<_> =
            ids.iter().flat_map(|&id| self.all_slots(id)).map(|it| Row(it.0)).collect();
        rows.sort_unstable();
        rows.dedup();
        let mut shared = rows.clone();
        shared.retain(|row| self.pool.users(Slot(row.0)) > 1);
        let (presence, owners) = (
            self.presence[word].read(&rows, span.clone()),
            self.owners.read(&shared, span.clone()),
        );
        let (all, mut stays) = (*span.start()..span.end() + 1, Vec::new());
        for (asked, &id) in ids.iter().enumerate() {
            for slot in self.all_slots(id) {
                let find = |rows: &[Row]| rows.binary_search(&Row(slot.0)).ok();
                let owned = match find(&shared) {
                    Some(at) => {
                        owners[at].spans(all.clone(), |words| u32::from(words[0] == id.0 + 1))
                    }
                    None => alloc::vec![(all.clone(), 1)],
                };
                for (at, (frames, _)) in find(&rows).into_iter().cycle().zip(owned) {
                    let spans = presence[at].spans(frames, |words| words[0]).into_iter();
                    stays.extend(spans.map(|(frames, presence)| Stay {
                        asked,
                        slot,
                        frames,
                        presence,
                    }));
                }
            }
        }
        stays.sort_by_key(|stay| (stay.asked, stay.frames.start));
        stays
    }

    /// Takes back the slots of an entity that is no longer a member, and calls `blanked` with those
    /// that no member has had. The cursor is at the newest frame.
    pub fn release(&mut self, id: EntityId, mut blanked: impl FnMut(Slot)) {
        while let Some(slot) = self.last_slot(id) {
            let other = self.others.iter().position(|(user, _)| *user == id);
            self.slot_of[id] = other.map(|at| SlotNumber::new(self.others.swap_remove(at).1));
            if self.pool.remove_user(slot) {
                blanked(slot);
            } else if self.owner(slot).is_none() {
                self.pool.offer(slot);
            }
        }
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.tracks().for_each(|track| track.truncate_after(frame));
    }

    /// Gives up the slots that are not settled, and the ids from `ids` on.
    pub fn shorten(&mut self, ids: usize) {
        self.slot_of.truncate(ids);
        if let Some(settled) = self.owners.settled_rows() {
            self.pool.shorten(settled);
            let len = self.pool.len();
            self.tracks().for_each(|track| track.shorten(len));
            self.is_touched.shorten(len);
            self.lacks_offers = true;
        }
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        self.tracks().for_each(|track| track.branch(edit));
        self.lacks_offers |= matches!(edit, BranchEdit::Keep { .. });
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.tracks().for_each(|track| track.discard_before(frame));
    }

    /// Gives it room, and returns that for each slot.
    pub fn fit(&mut self, rooms: Rooms, tables: usize) -> Room {
        let room = self.pool.fit(rooms, tables);
        self.tracks().for_each(|track| track.fit(room));
        self.slot_of.fit(rooms.ids);
        self.touched.fit(rooms.changed);
        self.is_touched.fit(room);
        self.next_presence.fit(rooms.changed);
        room
    }

    pub fn reserve(&mut self, frames: usize, changing: usize) {
        self.tracks().for_each(|track| track.reserve(frames, changing));
    }

    /// An upper bound on what [`Self::reserve`] allocates.
    pub fn reserved_bytes(&self, frames: usize, entities: usize, changing: usize) -> f64 {
        let track = |width| Track::reserved_bytes(width, frames, entities, changing);
        track(OWNER_WIDTH) + self.presence.len() as f64 * track(1)
    }

    pub fn clear(&mut self) {
        self.tracks().for_each(Track::clear);
        self.pool.clear();
        self.slot_of.clear();
        self.others.clear();
        self.touched.clear();
        self.is_touched.clear();
    }

    /// See [`SlotPool::shares`].
    pub fn shares(&self, living: usize) -> (usize, usize) {
        self.pool.shares(living)
    }

    /// The footprint, but for [`Self::bytes_by_id`].
    pub fn footprint(&self, living: usize) -> Footprint {
        let (newest, older) = self.shares(living);
        let tracks = self.presence.iter().chain([&self.owners]);
        tracks.map(|track| track.footprint(newest, older)).sum::<Footprint>()
            + self.pool.footprint(living)
            + Footprint {
                fixed: self.presence.bytes() + self.others.bytes() + self.is_touched.bytes(),
                history: 0,
                spare: self.touched.bytes() + self.next_presence.bytes(),
            }
    }

    pub fn bytes_by_id(&self) -> usize {
        self.slot_of.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::{EntityId, Location, Slot, Slots};

    fn enter(slots: &mut Slots, id: EntityId) -> Slot {
        let slot = slots.take(id, 0, 1);
        slots.set_owner(slot, id, Location::default());
        slots.set_presence(slot, 0, 1);
        slot
    }

    fn leave(slots: &mut Slots, slot: Slot) {
        slots.set_presence(slot, 0, 0);
        slots.vacate(slot);
    }

    fn record<T>(slots: &mut Slots, frame: u64, edit: impl FnOnce(&mut Slots) -> T) -> T {
        slots.begin();
        let result = edit(slots);
        slots.commit(frame);
        result
    }

    #[test]
    fn one_that_owns_two_slots_in_a_frame_is_found_in_that_with_its_types() {
        let (slots, [hero, victim, newcomer]) = (&mut Slots::new(), [0, 1, 2].map(EntityId));
        slots.add_types(1);
        let [first, second] = record(slots, 0, |it| [hero, victim].map(|id| enter(it, id)));
        // The hero has no types for a whole window, and so gives back a slot that still names it.
        record(slots, 1, |it| (it.set_presence(first, 0, 0), leave(it, second)));
        slots.discard_before(1);
        [hero, victim].into_iter().for_each(|id| slots.release(id, |_| ()));

        assert_eq!(record(slots, 2, |it| enter(it, hero)), second);
        record(slots, 3, |it| leave(it, second));
        assert_eq!(record(slots, 4, |it| enter(it, newcomer)), second);
        assert_eq!(record(slots, 5, |it| enter(it, hero)), first);
        for (frame, slot) in [(2, second), (5, first), (2, second)] {
            slots.seek(frame, &mut |_| ());
            assert_eq!(slots.slot(hero), Some(slot));
        }
    }
}
