//! Which slots are free for a newcomer.

use alloc::vec::Vec;
use core::num::NonZeroU32;

use crate::buffer::{Buffer, Room, append, lengthen};
use crate::index::Slot;
use crate::memory::Footprint;
use crate::prefetch;
use crate::world::rooms::Rooms;

/// A slot that is small as an `Option`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SlotNumber(NonZeroU32);

impl SlotNumber {
    #[inline]
    pub const fn new(slot: Slot) -> Self {
        Self(NonZeroU32::MIN.saturating_add(slot.0))
    }

    #[inline]
    pub const fn slot(self) -> Slot {
        Slot(self.0.get() - 1)
    }
}

/// A slot whose owner is dead is *offered* to a newcomer in the same table, which will need the same rows.
///
/// The offers of a table are a stack that is linked through the slots. So it needs no room of its own when a
/// rollback frees those of all who were born in it.
///
/// Invariant: `users` counts the members that have had a slot. Without any it is *blank*: it has
/// no rows, and no presence in any frame.
#[derive(Default)]
pub struct SlotPool {
    slots: Vec<SlotUse>,
    /// By table, the last offer. This and `blank` can lead to slots that have been taken since.
    offers: Vec<Option<SlotNumber>>,
    blank: Vec<Slot>,
    blank_count: usize,
}

#[derive(Clone, Copy, Default)]
struct SlotUse {
    users: u32,
    /// While it is offered: the offer before it, or else itself.
    earlier_offer: Option<SlotNumber>,
    /// The table in which its last owner took it. Two that have the same number here only share offers.
    table: u16,
    /// How many more rows it can get and still be passed on. Otherwise the slots of a crowd would
    /// come to have a row of every rare type.
    spare_rows: i8,
    is_listed_as_blank: bool,
}

impl SlotPool {
    pub const fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        prefetch::item(self.slots.get(slot.index()));
    }

    /// The number of members that have had a slot.
    #[inline]
    pub fn users(&self, slot: Slot) -> u32 {
        self.slots[slot.index()].users
    }

    /// Finds a slot for an entity that has `types` types in `table`. It may be a new one. The entity is
    /// then to be [counted](Self::add_user), unless it has had that slot before.
    pub fn take(&mut self, table: u32, types: u32, is_vacant: impl Fn(Slot) -> bool) -> Slot {
        let table = table as u16;
        let slot = self.pop_offer(table, is_vacant).unwrap_or_else(|| self.pop_blank());
        let using = &mut self.slots[slot.index()];
        using.table = table;
        if using.users == 0 {
            using.spare_rows = (2 * types + 4).min(i8::MAX as u32) as i8;
        }
        slot
    }

    fn pop_offer(&mut self, table: u16, is_vacant: impl Fn(Slot) -> bool) -> Option<Slot> {
        lengthen(&mut self.offers, usize::from(table) + 1, None);
        let last = &mut self.offers[usize::from(table)];
        loop {
            let offer = (*last)?;
            let using = &mut self.slots[offer.slot().index()];
            *last = using.earlier_offer.take().filter(|&earlier| earlier != offer);
            if using.users == 0 || (using.spare_rows >= 0 && is_vacant(offer.slot())) {
                return Some(offer.slot());
            }
        }
    }

    fn pop_blank(&mut self) -> Slot {
        while let Some(slot) = self.blank.pop() {
            self.slots[slot.index()].is_listed_as_blank = false;
            if self.users(slot) == 0 {
                return slot;
            }
        }
        append(&mut self.slots, SlotUse::default());
        self.blank_count += 1;
        Slot::new(self.slots.len() - 1)
    }

    /// Of a slot that has no owner, and is not blank.
    #[inline]
    pub fn offer(&mut self, slot: Slot) {
        let using = &mut self.slots[slot.index()];
        if using.spare_rows >= 0 && using.earlier_offer.is_none() {
            let offer = SlotNumber::new(slot);
            using.earlier_offer =
                self.offers[usize::from(using.table)].replace(offer).or(Some(offer));
        }
    }

    /// Notes that a slot has got another row. One that `can_pass_on` holds nothing of its owner's
    /// beside the history.
    pub fn count_row(&mut self, slot: Slot, can_pass_on: bool) {
        let spare = &mut self.slots[slot.index()].spare_rows;
        *spare = if can_pass_on { spare.saturating_sub(1) } else { -1 };
    }

    pub fn add_user(&mut self, slot: Slot) {
        self.blank_count -= usize::from(self.users(slot) == 0);
        self.slots[slot.index()].users += 1;
    }

    /// Tells whether that leaves it blank.
    pub fn remove_user(&mut self, slot: Slot) -> bool {
        let using = &mut self.slots[slot.index()];
        using.users -= 1;
        let is_blank = using.users == 0;
        self.blank_count += usize::from(is_blank);
        if is_blank && !core::mem::replace(&mut using.is_listed_as_blank, true) {
            append(&mut self.blank, slot);
        }
        is_blank
    }

    /// Drops all offers, and the last slots for as long as they are blank, but keeps `least`.
    pub fn shorten(&mut self, least: usize) {
        self.offers.fill(None);
        self.slots.iter_mut().for_each(|it| it.earlier_offer = None);
        let idle = self.slots[least..].iter().rev().take_while(|it| it.users == 0).count();
        self.slots.truncate(self.slots.len() - idle);
        self.blank.retain(|slot| slot.index() < self.slots.len());
        self.blank_count -= idle;
    }

    /// Gives it room, and returns that for each slot.
    pub fn fit(&mut self, rooms: Rooms, tables: usize) -> Room {
        let room = rooms.each.counted(self.slots.len());
        self.slots.fit(room);
        self.blank.fit(rooms.changed);
        lengthen(&mut self.offers, tables, None);
        room
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.offers.fill(None);
        self.blank.clear();
        self.blank_count = 0;
    }

    /// The number of slots that serve the newest frame, and of those that only serve older ones.
    pub fn shares(&self, living: usize) -> (usize, usize) {
        let in_use = self.slots.len() - self.blank_count;
        (living.min(in_use), in_use.saturating_sub(living))
    }

    pub fn footprint(&self, living: usize) -> Footprint {
        let (newest, older) = self.shares(living);
        Footprint::shared(self.slots.bytes(), self.slots.capacity(), newest, older)
            + Footprint { fixed: self.offers.bytes(), history: 0, spare: self.blank.bytes() }
    }
}
