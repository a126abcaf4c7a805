//! The history of one component type: who has it, and its values.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};

use super::component::{Cell, Component, Past, Stage, Typed};
use super::roster::{Doubts, Roster, Slot};
use super::seating::{Seating, TableSeats};
use super::{Access, Adapter, Storage};
use crate::buffer::{Buffer, lengthen};
use crate::schema::{Codec, Mode};
use crate::track::Track;
use crate::values::Values;
use crate::{Footprint, Playhead, Retention};

pub(super) const NO_ROW: u32 = u32::MAX;

pub(super) struct Column<A: Adapter> {
    pub id: TypeId,
    pub name: &'static str,
    pub component: Box<dyn Component<A>>,
    pub values: Values,
    /// Its first frame. Earlier ones are not recorded, which is not the same as absent.
    pub since: Option<u64>,
    /// Whether it is recorded in the frame that the world shows.
    pub is_active: bool,
    /// One lane: 1 in the frames in which the row's entity has the component.
    presence: Track,
    /// A slot gets a row when it first has the component, so a rare type takes little memory.
    row_of: Vec<u32>,
    slot_of: Vec<u32>,
    free_rows: Vec<u32>,
    seating: Seating,
    /// The slots that have gained the component in the frame being recorded.
    gained: Vec<u32>,
    /// Whether the values are those that the world had when the adapter last read it.
    trusts_changes: bool,
}

impl<A: Adapter> Column<A> {
    pub fn new<T: 'static>(schema: impl Codec<T>) -> Self
    where
        A: Access<T>,
    {
        Self {
            id: TypeId::of::<T>(),
            name: type_name::<T>(),
            values: Values::new(&schema),
            component: Box::new(Typed::new(schema)),
            since: None,
            is_active: false,
            presence: Track::new(1),
            row_of: Vec::new(),
            slot_of: Vec::new(),
            free_rows: Vec::new(),
            seating: Seating::default(),
            gained: Vec::new(),
            trusts_changes: false,
        }
    }

    pub fn configure(&mut self, retention: Retention) {
        self.values.configure(retention);
        self.presence.configure(retention);
    }

    fn row(&self, slot: u32) -> Option<u32> {
        self.row_of.get(slot as usize).copied().filter(|&row| row != NO_ROW)
    }

    /// The slot's row, if the current frame has the component on it.
    #[inline]
    pub fn present_row(&self, slot: u32) -> Option<u32> {
        self.row(slot)
            .filter(|&row| self.is_active && self.presence.matrix().words()[row as usize] != 0)
    }

    pub fn cell<'a>(
        &'a self,
        slot: u32,
        entity: A::Entity,
        playhead: &'a Playhead<'a>,
    ) -> Option<Cell<'a, A::Entity>> {
        Some(Cell { values: &self.values, playhead, row: self.present_row(slot)?, entity })
    }

    /// Whether a living entity has the component in the world.
    #[inline]
    pub fn is_on(&self, stage: &Stage<'_, A>, slot: &Slot<A::Entity>) -> bool {
        match slot.seat.and_then(|seat| self.seating.tables.get(seat.table as usize)) {
            Some(TableSeats { storage: Storage::Absent, .. }) => false,
            Some(TableSeats { storage: Storage::Column, .. }) => true,
            _ => self.component.is_on(stage, slot.handle),
        }
    }

    /// Catches up with a census.
    pub fn survey(&mut self, stage: &Stage<'_, A>, roster: &mut Roster<A::Entity>) {
        self.seating.set_table_count(roster.tables.len());
        for (index, table) in roster.tables.iter().enumerate() {
            if table.slots.is_empty() || table.is_immune {
                self.seating.resize(index, 0);
                continue;
            }
            let storage = self.component.storage(stage, index);
            let known = &mut self.seating.tables[index];
            if core::mem::replace(&mut known.storage, storage) != storage {
                table.slots.iter().for_each(|&slot| roster.doubts.raise(slot));
            }
            self.seating
                .resize(index, if storage == Storage::Absent { 0 } else { table.slots.len() });
            if storage == Storage::PerEntity {
                // Here an entity can gain or lose the component without moving.
                for (&slot, entity) in table.slots.iter().zip(&table.entities) {
                    if self.component.is_on(stage, *entity) != self.present_row(slot).is_some() {
                        roster.doubts.raise(slot);
                    }
                }
            }
        }
    }

    #[inline]
    fn reseat(&mut self, slot: &Slot<A::Entity>, row: Option<u32>) {
        self.seating.assign(&mut self.values, slot.seat, row);
    }

    pub fn activate(&mut self, roster: &mut Roster<A::Entity>) {
        if !core::mem::replace(&mut self.is_active, true) {
            (0..roster.slots.len() as u32).for_each(|slot| roster.doubts.raise(slot));
        }
    }

    pub fn record(&mut self, stage: &mut Stage<'_, A>, roster: &Roster<A::Entity>, frame: u64) {
        self.since.get_or_insert(frame);
        self.presence.begin();
        self.values.begin(frame);
        for &index in roster.doubts.unrecorded.as_slice() {
            let slot = &roster[index];
            let is_on = slot.is_alive && !slot.is_immune && self.is_on(stage, slot);
            let row = match self.present_row(index) {
                None if is_on => Some(self.gain(index)),
                Some(row) if !is_on => {
                    self.presence.set(row, [0]);
                    self.values.release(row);
                    None
                }
                unchanged => unchanged,
            };
            self.reseat(slot, row);
        }
        if self.values.track.width() > 0 {
            self.capture(stage, roster);
        }
        self.gained.clear();
        self.presence.commit(frame);
        self.values.track.commit(frame);
    }

    fn gain(&mut self, slot: u32) -> u32 {
        let row = self.row(slot).or_else(|| self.free_rows.pop()).unwrap_or_else(|| {
            let rows = self.slot_of.len() + 1;
            lengthen(&mut self.slot_of, rows, slot);
            self.presence.grow(rows);
            self.values.grow(rows);
            rows as u32 - 1
        });
        lengthen(&mut self.row_of, slot as usize + 1, NO_ROW);
        (self.row_of[slot as usize], self.slot_of[row as usize]) = (row, slot);
        self.presence.set(row, [1]);
        self.gained.make_room(1);
        self.gained.push(slot);
        row
    }

    fn capture(&mut self, stage: &mut Stage<'_, A>, roster: &Roster<A::Entity>) {
        let Self { component, values, .. } = self;
        let trusts_changes = core::mem::replace(&mut self.trusts_changes, true);
        // A gained row holds what another value left, which an inexact comparison could accept.
        let mut revisits_gained = values.is_inexact;
        for (index, TableSeats { storage, places, .. }) in self.seating.tables.iter().enumerate() {
            if *storage == Storage::PerEntity {
                for (entity, &place) in seated(roster, index, places) {
                    let row = values.track.matrix().row_at(place);
                    component.capture(stage, values, (entity, row), false);
                }
            } else if !places.is_empty() {
                revisits_gained |=
                    component.capture_table(stage, values, (index, places), trusts_changes);
            }
        }
        for &slot in self.gained.iter().filter(|_| revisits_gained) {
            let at = (roster[slot].handle, self.row_of[slot as usize]);
            component.capture(stage, values, at, values.is_inexact);
        }
    }

    /// Moves to the playhead, and raises a doubt for each slot whose presence differs there.
    pub fn seek(&mut self, roster: &mut Roster<A::Entity>, playhead: Playhead<'_>) {
        self.trusts_changes = false;
        if self.since.is_none_or(|since| playhead.frame < since) {
            self.is_active = false;
            return;
        }
        self.activate(roster);
        self.seek_presence(&mut roster.doubts, playhead.frame);
        self.values.seek(playhead);
    }

    fn seek_presence(&mut self, doubts: &mut Doubts, frame: u64) {
        self.presence.seek_watching(frame, &mut |rows| {
            rows.iter().for_each(|&row| doubts.raise(self.slot_of[row as usize]));
        });
    }

    /// Remembers the skipped fields of a component that is about to leave the world.
    pub fn keep(&mut self, stage: &Stage<'_, A>, slot: u32, entity: A::Entity) {
        if let Some(row) = self.row(slot).filter(|_| self.values.has_kept) {
            self.component.keep(stage, &mut self.values, (entity, row));
        }
    }

    /// Writes the values at the playhead. Those of `teleported` slots are not blended.
    pub fn write(
        &mut self,
        stage: &mut Stage<'_, A>,
        roster: &Roster<A::Entity>,
        playhead: &Playhead<'_>,
        teleported: impl Iterator<Item = u32> + Clone,
    ) {
        for &slot in roster.doubts.unsettled.as_slice() {
            self.reseat(&roster[slot], self.present_row(slot));
        }
        if !self.is_active || self.values.track.width() == 0 {
            return;
        }
        teleported.clone().for_each(|slot| self.reseat(&roster[slot], None));
        let values = &self.values;
        for (index, TableSeats { storage, places, .. }) in self.seating.tables.iter().enumerate() {
            if *storage == Storage::PerEntity {
                for (entity, &place) in seated(roster, index, places) {
                    let row = values.track.matrix().row_at(place);
                    self.component.write(stage, Cell { values, playhead, row, entity }, Mode::Seek);
                }
            } else if !places.is_empty() {
                self.component.write_table(stage, values, (index, places), playhead);
            }
        }
        let whole_frame = Playhead { fraction: 0.0, ..*playhead };
        for slot in teleported.filter(|&slot| roster[slot].is_alive && !roster[slot].is_immune) {
            self.reseat(&roster[slot], self.present_row(slot));
            if let Some(cell) = self.cell(slot, roster[slot].handle, &whole_frame) {
                self.component.write(stage, cell, Mode::Seek);
            }
        }
    }

    /// The slot's row, and its component in the recorded part of `first..=last`.
    pub fn past(&self, slot: u32, first: u64, last: u64) -> Option<(u32, Past)> {
        let (row, first) = (self.row(slot)?, first.max(self.since.filter(|&since| since <= last)?));
        let [presence, words] =
            [&self.presence, &self.values.track].map(|t| t.read(row, first, last));
        Some((row, Past { first, last, presence, words }))
    }

    /// Frees the row of a slot that has the component in no frame.
    pub fn release(&mut self, slot: u32) {
        if let Some(row) = self.row(slot) {
            self.row_of[slot as usize] = NO_ROW;
            self.values.stores.forget_row(row);
            self.free_rows.make_room(1);
            self.free_rows.push(row);
        }
    }

    pub fn truncate_after(&mut self, doubts: &mut Doubts, frame: u64) {
        if self.since.is_none_or(|since| frame < since) {
            return self.clear();
        }
        self.trusts_changes = false;
        self.seek_presence(doubts, frame);
        self.presence.truncate_after(frame);
        self.values.truncate_after(frame);
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.presence.discard_before(frame);
        self.values.discard_before(frame);
    }

    /// Makes room for `slots` slots, `rows(the rows now)` rows, and the seats of each table.
    pub fn hold(
        &mut self,
        roster: &Roster<A::Entity>,
        stage: &Stage<'_, A>,
        rows: impl Fn(usize) -> usize,
    ) {
        let rows = rows(self.slot_of.len());
        self.row_of.hold(roster.slots.capacity());
        for list in [&mut self.slot_of, &mut self.free_rows, &mut self.gained] {
            list.hold(rows);
        }
        self.presence.hold_rows(rows);
        let mut places = self.seating.owned();
        for (index, table) in roster.tables.iter().enumerate() {
            if !table.is_immune && self.component.storage(stage, index) != Storage::Absent {
                places += self.seating.hold(index, table.slots.capacity());
            }
        }
        self.values.hold_rows(rows.max(places));
    }

    pub fn reserve(&mut self, frames: usize, rows: usize, changing: usize) {
        self.presence.reserve(frames, rows, changing);
        self.values.reserve(frames, rows, changing);
    }

    pub fn clear(&mut self) {
        self.values.clear();
        self.presence.clear();
        self.seating.clear();
        self.row_of.clear();
        self.slot_of.clear();
        self.free_rows.clear();
        (self.since, self.is_active, self.trusts_changes) = (None, false, false);
    }

    /// The footprint of all but the values.
    pub fn overhead(&self) -> Footprint {
        let lists = [&self.row_of, &self.slot_of, &self.free_rows, &self.gained];
        // The component is in a box, and its schema in an `Arc`.
        let boxes = size_of_val(&*self.component) + size_of::<[usize; 4]>();
        Footprint::fixed(
            boxes + self.seating.bytes() + lists.into_iter().map(Buffer::bytes).sum::<usize>(),
        ) + self.presence.footprint()
    }
}

/// The entities of a table that have a place, with it.
fn seated<'a, E: Copy>(
    roster: &'a Roster<E>,
    table: usize,
    places: &'a [u32],
) -> impl Iterator<Item = (E, &'a u32)> {
    let entities = roster.tables[table].entities.iter().copied();
    entities.zip(places).filter(|(_, place)| **place != NO_ROW)
}
