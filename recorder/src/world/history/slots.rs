//! Which entity had each slot in each frame, where in the world it was, and with which types.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use crate::branch::BranchEdit;
use crate::buffer::{Buffer, Room, append, lengthen};
use crate::index::{EntityId, Row, Slot};
use crate::memory::Footprint;
use crate::prefetch;
use crate::retention::Retention;
use crate::track::Track;
use crate::world::by_id::ById;
use crate::world::lists::Lists;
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
/// those of that slot. Once it is dead, the slot passes to a newcomer in the same table, which will
/// need the same rows. So the matrices, and the keys of a packed log, grow with the living and not
/// with all who have lived.
///
/// ```text
/// frame     3    4    5    6    7    8
/// owner     A    A    -    B    B    B      there is a frame between two owners, so that
/// presence  011  111  000  011  011  001    nothing is blended from one to the other
/// ```
///
/// Invariant: `users` counts the members that have had the slot. Without any it is *blank*: it has
/// no rows, and no presence in any frame.
pub struct Slots {
    /// For each slot: its owner plus one, or 0, and the location of that.
    owners: Track,
    /// For each slot, a bit for each type that its owner has.
    presence: Vec<Track>,
    slots: Vec<SlotUse>,
    /// Of the slots that an entity has had, the one nearest to the cursor.
    slot_of: ById<Option<SlotNumber>>,
    /// The others. Only an entity that lives on after a frame that it is dead in can have any.
    others: Vec<(EntityId, Slot)>,
    /// By slot, the last owner that stopped being a member while it had that. Frames go on naming it, so it must not get
    /// the slot as a second one. Only as long as it has to be.
    former_owners: Vec<Option<EntityId>>,
    /// By table, the slots that may be passed on. This and `blank` can list some that cannot.
    offered: Lists<Slot>,
    blank: Vec<Slot>,
    blank_count: usize,
    /// Whether `offered` is that of another branch.
    has_branched: bool,
    /// During a seek, the slots that it has changed.
    touched: Vec<Slot>,
    /// Only kept for its memory.
    next_presence: Vec<(Slot, u32)>,
    retention: Retention,
}

/// A slot plus one.
type SlotNumber = core::num::NonZeroU32;

#[derive(Clone, Copy, Default)]
struct SlotUse {
    users: u32,
    /// The table in which its last owner took it.
    table: u32,
    /// How many more rows it can get and still be passed on. Otherwise the slots of a crowd would
    /// come to have a row of every rare type.
    spare_rows: i8,
    is_offered: bool,
    is_listed_as_blank: bool,
    is_touched: bool,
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
            slots: Vec::new(),
            slot_of: ById::new(),
            others: Vec::new(),
            former_owners: Vec::new(),
            offered: Lists::new(),
            blank: Vec::new(),
            blank_count: 0,
            has_branched: false,
            touched: Vec::new(),
            next_presence: Vec::new(),
            retention: Retention::default(),
        }
    }

    fn tracks(&mut self) -> impl Iterator<Item = &mut Track> {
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
            track.grow(self.slots.len());
            // It has been all zeros in every frame so far.
            self.owners.newest().into_iter().for_each(|newest| track.commit(newest));
            self.presence.reserve_exact(1);
            self.presence.push(track);
        }
    }

    pub const fn len(&self) -> usize {
        self.slots.len()
    }

    /// The slot that an entity has, or would have if it were alive at the cursor.
    #[inline]
    pub fn last_slot(&self, id: EntityId) -> Option<Slot> {
        Some(Slot((*self.slot_of.get(id)?)?.get() - 1))
    }

    /// Asks for what is known of some entities.
    #[inline]
    pub fn prefetch(&self, ids: &[EntityId]) {
        ids.iter().for_each(|&id| self.slot_of.prefetch(id));
        for slot in ids.iter().filter_map(|&id| self.last_slot(id)) {
            let tracks = self.presence.iter().take(1).chain([&self.owners]);
            tracks.for_each(|track| track.matrix().span().ask_one(slot.index()));
            prefetch::item(self.slots.get(slot.index()));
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

    pub fn begin(&mut self) {
        self.tracks().for_each(Track::begin);
        if core::mem::take(&mut self.has_branched) {
            for slot in (0..self.slots.len()).map(Slot::new) {
                if self.slots[slot.index()].users > 0 && self.owner(slot).is_none() {
                    self.offer(slot);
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
        let slot = self.pop_free(table, last.map(|_| id));
        let using = &mut self.slots[slot.index()];
        if using.users == 0 {
            using.spare_rows = (2 * types + 4).min(i8::MAX as u32) as i8;
            self.blank_count -= 1;
        }
        let known = last.and_then(|_| self.others.iter().position(|it| *it == (id, slot)));
        known.into_iter().for_each(|known| _ = self.others.swap_remove(known));
        (using.users, using.table) = (using.users + u32::from(known.is_none()), table);
        self.others.extend(last.map(|last| (id, last)));
        self.slot_of.set(id, SlotNumber::new(slot.0 + 1), None);
        slot
    }

    /// Passes over those of which `shunned` is the former owner.
    fn pop_free(&mut self, table: u32, shunned: Option<EntityId>) -> Slot {
        let slot = self.pop_offered(table).unwrap_or_else(|| self.pop_blank());
        if shunned.is_none() || self.former_owners.get(slot.index()) != Some(&shunned) {
            return slot;
        }
        let other = self.pop_free(table, shunned);
        match self.slots[slot.index()].users {
            0 => self.list_as_blank(slot),
            _ => self.offer(slot),
        }
        other
    }

    fn list_as_blank(&mut self, slot: Slot) {
        if !core::mem::replace(&mut self.slots[slot.index()].is_listed_as_blank, true) {
            append(&mut self.blank, slot);
        }
    }

    fn pop_offered(&mut self, table: u32) -> Option<Slot> {
        self.offered.grow(table as usize + 1);
        loop {
            let slot = self.offered[table as usize].pop()?;
            self.slots[slot.index()].is_offered = false;
            let using = self.slots[slot.index()];
            if using.users == 0 || (using.spare_rows >= 0 && self.owner(slot).is_none()) {
                return Some(slot);
            }
        }
    }

    fn pop_blank(&mut self) -> Slot {
        while let Some(slot) = self.blank.pop() {
            self.slots[slot.index()].is_listed_as_blank = false;
            if self.slots[slot.index()].users == 0 {
                return slot;
            }
        }
        append(&mut self.slots, SlotUse::default());
        self.blank_count += 1;
        let len = self.slots.len();
        self.tracks().for_each(|track| track.grow(len));
        Slot::new(len - 1)
    }

    /// Notes that a slot has got another row. One that `can_pass_on` holds nothing of its owner's
    /// beside the history.
    pub fn count_row(&mut self, slot: Slot, can_pass_on: bool) {
        let spare = &mut self.slots[slot.index()].spare_rows;
        *spare = if can_pass_on { spare.saturating_sub(1) } else { -1 };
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
        self.offer(slot);
    }

    #[inline]
    fn offer(&mut self, slot: Slot) {
        let using = &mut self.slots[slot.index()];
        if using.spare_rows >= 0 && !core::mem::replace(&mut using.is_offered, true) {
            self.offered.push(using.table as usize, slot);
        }
    }

    pub fn commit(&mut self, frame: u64) {
        self.tracks().for_each(|track| track.commit(frame));
    }

    /// Moves to `frame`, and calls `changed` with each entity for which anything here may differ.
    pub fn seek(&mut self, frame: u64, changed: &mut dyn FnMut(EntityId)) {
        let (slots, touched) = (&mut self.slots, &mut self.touched);
        let mut touch = |Row(slot)| {
            let is_new = !core::mem::replace(&mut slots[slot as usize].is_touched, true);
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
            self.slots[slot.index()].is_touched = false;
            let Some(id) = self.owner(slot) else { continue };
            changed(id);
            if !self.others.is_empty()
                && let Some(last) = self.last_slot(id).filter(|&last| last != slot)
                && let Some(other) = self.others.iter_mut().find(|it| **it == (id, slot))
            {
                (other.1, self.slot_of[id]) = (last, SlotNumber::new(slot.0 + 1));
            }
        }
        self.touched.clear();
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
        shared.retain(|row| self.slots[row.index()].users > 1);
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
            self.slot_of[id] =
                other.and_then(|at| SlotNumber::new(self.others.swap_remove(at).1.0 + 1));
            if self.owner(slot) == Some(id) {
                lengthen(&mut self.former_owners, slot.index() + 1, None);
                self.former_owners[slot.index()] = Some(id);
            }
            let using = &mut self.slots[slot.index()];
            using.users -= 1;
            if using.users == 0 {
                blanked(slot);
                self.blank_count += 1;
                self.list_as_blank(slot);
            } else if self.owner(slot).is_none() {
                self.offer(slot);
            }
        }
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.tracks().for_each(|track| track.truncate_after(frame));
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        self.tracks().for_each(|track| track.branch(edit));
        self.has_branched |= matches!(edit, BranchEdit::Keep { .. });
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.tracks().for_each(|track| track.discard_before(frame));
    }

    /// Gives it room, and returns that for each slot.
    pub fn fit(&mut self, rooms: Rooms, tables: usize) -> Room {
        let room = rooms.each.counted(self.slots.len());
        self.tracks().for_each(|track| track.fit(room));
        self.slots.fit(room);
        if self.retention.is_ring() && rooms.has_changes() {
            self.former_owners.fit(room);
        }
        self.slot_of.fit(rooms.ids);
        self.blank.fit(rooms.changed);
        self.touched.fit(rooms.changed);
        self.next_presence.fit(rooms.changed);
        self.offered.grow(tables);
        self.offered.fit_each(|len| match rooms.each {
            Room::Headroom(_) => rooms.each,
            // These swing widely within a rollback, which frees the slots of all who were born in it.
            Room::Slack => Room::Slack.counted(2 * len),
            _ => rooms.changed,
        });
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
        self.slots.clear();
        self.slot_of.clear();
        self.others.clear();
        self.former_owners.clear();
        self.offered.clear();
        self.blank.clear();
        self.touched.clear();
        self.blank_count = 0;
    }

    /// The number of slots that serve the newest frame, and of those that only serve older ones.
    pub fn shares(&self, living: usize) -> (usize, usize) {
        let in_use = self.slots.len() - self.blank_count;
        (living.min(in_use), in_use.saturating_sub(living))
    }

    /// The footprint, but for [`Self::bytes_by_id`].
    pub fn footprint(&self, living: usize) -> Footprint {
        let (newest, older) = self.shares(living);
        let tracks = self.presence.iter().chain([&self.owners]);
        tracks.map(|track| track.footprint(newest, older)).sum::<Footprint>()
            + Footprint::shared(self.slots.bytes(), self.slots.capacity(), newest, older)
            + Footprint::fixed(
                self.presence.bytes() + self.others.bytes() + self.former_owners.bytes(),
            )
            + Footprint {
                fixed: 0,
                history: 0,
                spare: self.blank.bytes() + self.touched.bytes() + self.next_presence.bytes(),
            }
            + self.offered.footprint()
    }

    pub fn bytes_by_id(&self) -> usize {
        self.slot_of.bytes()
    }
}
