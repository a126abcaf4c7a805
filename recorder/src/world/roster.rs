//! Who is who: a slot for each entity that is alive, or that a frame can reach.

use alloc::vec::Vec;
use core::hash::Hash;
use core::ops::Range;

use hashbrown::HashMap;

use super::index_set::IndexSet;
use crate::Footprint;
use crate::buffer::Buffer;

/// A frame that has not come.
pub(super) const NEVER: u64 = u64::MAX;

pub(super) struct Slot<E> {
    /// The handle that the entity has, or last had.
    pub handle: E,
    /// Its handle in the newest frame.
    pub recorded: E,
    /// Its handle in the frame being restored.
    pub named: E,
    /// Where the last census found it.
    pub seat: Option<Seat>,
    /// Its first frame.
    pub born: u64,
    /// Its first frame with a tracked component. From then on it is a *member*: its life is
    /// logged, and a seek may touch it. An entity that is no member costs no history.
    pub joined: u64,
    /// The first frame since which it has had no tracked component.
    pub until: u64,
    /// When it was immune before it joined.
    pub immune: Range<u64>,
    /// Tells the occupants of a slot apart, and orders entities by when they were first seen.
    /// It is 0 in a free slot.
    pub serial: u64,
    pub is_alive: bool,
    /// Whether the last census found it immune. One that dies so stays dead.
    pub is_immune: bool,
    /// Whether the adapter may be keeping it.
    pub is_kept: bool,
    /// Whether its pause hooks have run, and its resume hooks not yet.
    pub is_frozen: bool,
}

impl<E> Slot<E> {
    pub const fn is_member(&self) -> bool {
        self.joined != NEVER
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Seat {
    pub table: u32,
    pub position: u32,
}

/// A table as the last census found it.
pub(super) struct Table<E> {
    pub entities: Vec<E>,
    pub slots: Vec<u32>,
    pub is_immune: bool,
    pub is_listed: bool,
}

/// The slots for which the world and the history may disagree, other than in values.
#[derive(Default)]
pub(super) struct Doubts {
    /// Since the last record.
    pub unrecorded: IndexSet,
    /// Since the last record or restore.
    pub unsettled: IndexSet,
}

impl Doubts {
    #[inline]
    pub fn raise(&mut self, slot: u32) {
        self.unrecorded.insert(slot);
        self.unsettled.insert(slot);
    }
}

pub(super) struct Roster<E> {
    pub slots: Vec<Slot<E>>,
    pub tables: Vec<Table<E>>,
    pub doubts: Doubts,
    /// During a census, the slots that have lost their seat.
    pub displaced: Vec<u32>,
    /// The seats that the recorder has emptied since the last census.
    pub vacated: Vec<Seat>,
    free: Vec<u32>,
    by_handle: HashMap<E, u32>,
    /// Handles that their entity no longer has, or that another has too, with its slot and serial.
    former: HashMap<E, (u32, u64)>,
    last_serial: u64,
}

impl<E: Copy + Eq + Hash> Roster<E> {
    pub fn new() -> Self {
        Self {
            slots: Vec::new(),
            tables: Vec::new(),
            doubts: Doubts::default(),
            displaced: Vec::new(),
            vacated: Vec::new(),
            free: Vec::new(),
            by_handle: HashMap::new(),
            former: HashMap::new(),
            last_serial: 0,
        }
    }

    /// The slot of the living entity with this handle.
    #[inline]
    pub fn living(&self, handle: E) -> Option<u32> {
        self.by_handle.get(&handle).copied().filter(|&slot| self[slot].is_alive)
    }

    /// The slot that last had this handle.
    pub fn latest(&self, handle: E) -> Option<u32> {
        self.by_handle.get(&handle).copied()
    }

    /// The slot that had this handle and has lost it.
    pub fn former(&self, handle: E) -> Option<u32> {
        let &(slot, serial) = self.former.get(&handle)?;
        (self[slot].serial == serial).then_some(slot)
    }

    /// The slots of the living entities that are not immune.
    pub fn in_time(&self) -> impl Iterator<Item = u32> {
        self.tables.iter().filter(|table| !table.is_immune).flat_map(|table| &table.slots).copied()
    }

    pub fn admit(&mut self, handle: E) -> u32 {
        self.last_serial += 1;
        let slot = Slot {
            handle,
            recorded: handle,
            named: handle,
            seat: None,
            born: NEVER,
            joined: NEVER,
            until: NEVER,
            immune: 0..0,
            serial: self.last_serial,
            is_alive: true,
            is_immune: false,
            is_kept: false,
            is_frozen: false,
        };
        let index = if let Some(index) = self.free.pop() {
            self[index] = slot;
            index
        } else {
            self.slots.make_room(1);
            self.slots.push(slot);
            self.slots.len() as u32 - 1
        };
        self.claim(handle, index);
        index
    }

    fn claim(&mut self, handle: E, slot: u32) {
        if let Some(other) = self.by_handle.insert(handle, slot).filter(|&other| other != slot) {
            self.remember_former(handle, other);
        }
    }

    fn remember_former(&mut self, handle: E, slot: u32) {
        if self.former.len() == self.former.capacity() {
            self.former.retain(|_, (slot, serial)| self.slots[*slot as usize].serial == *serial);
            self.former.reserve(self.former.len());
        }
        self.former.insert(handle, (slot, self[slot].serial));
    }

    fn unclaim(&mut self, slot: u32) {
        if let hashbrown::hash_map::Entry::Occupied(entry) =
            self.by_handle.entry(self.slots[slot as usize].handle)
            && *entry.get() == slot
        {
            entry.remove();
        }
    }

    /// Gives a slot whose entity is not alive another handle, or its own again.
    pub fn set_handle(&mut self, slot: u32, handle: E) {
        let old = self[slot].handle;
        if old != handle {
            self.unclaim(slot);
            self.remember_former(old, slot);
            self[slot].handle = handle;
        }
        if self.living(handle).is_none() {
            self.claim(handle, slot);
        }
    }

    /// Notes that the recorder has taken the entity out of the world.
    pub fn unseat(&mut self, slot: u32) {
        if let Some(seat) = self[slot].seat.take() {
            self.vacated.make_room(1);
            self.vacated.push(seat);
        }
        self[slot].is_alive = false;
        self.doubts.raise(slot);
    }

    pub fn release(&mut self, slot: u32) {
        self.unclaim(slot);
        self[slot].serial = 0;
        self.free.make_room(1);
        self.free.push(slot);
    }

    /// Makes room for `entities` slots, and for `per_table(its capacity)` seats in each table.
    pub fn hold(&mut self, entities: usize, per_table: impl Fn(usize) -> usize) {
        self.slots.hold(entities);
        self.free.hold(entities);
        self.displaced.hold(entities);
        self.vacated.hold(entities);
        self.doubts.unrecorded.hold(entities);
        self.doubts.unsettled.hold(entities);
        // A table that is at most half full clears its tombstones in place.
        self.by_handle.reserve((2 * entities).saturating_sub(self.by_handle.len()));
        for table in &mut self.tables {
            let seats = per_table(table.slots.capacity());
            table.entities.hold(seats);
            table.slots.hold(seats);
        }
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.free.clear();
        self.vacated.clear();
        self.by_handle.clear();
        self.former.clear();
        self.doubts.unrecorded.clear();
        self.doubts.unsettled.clear();
        for table in &mut self.tables {
            table.entities.clear();
            table.slots.clear();
        }
    }

    /// Splits `bytes`, which grow with the number of slots, by who has those.
    pub fn apportion(&self, bytes: usize) -> Footprint {
        let living = self.tables.iter().map(|table| table.slots.len()).sum();
        let departed = (self.slots.len() - self.free.len()).saturating_sub(living);
        Footprint::shared(bytes, self.slots.capacity(), living, departed)
    }

    pub fn footprint(&self) -> Footprint {
        let tables = self.tables.iter().map(|table| table.entities.bytes() + table.slots.bytes());
        let lists =
            self.doubts.unrecorded.bytes() + self.doubts.unsettled.bytes() + self.vacated.bytes();
        let maps = self.by_handle.allocation_size() + self.former.allocation_size();
        Footprint::fixed(
            self.tables.bytes() + tables.sum::<usize>() + lists + self.displaced.bytes(),
        ) + self.apportion(self.slots.bytes() + self.free.bytes() + maps)
    }
}

impl<E> core::ops::Index<u32> for Roster<E> {
    type Output = Slot<E>;

    #[inline]
    fn index(&self, slot: u32) -> &Slot<E> {
        &self.slots[slot as usize]
    }
}

impl<E> core::ops::IndexMut<u32> for Roster<E> {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut Slot<E> {
        &mut self.slots[slot as usize]
    }
}
