//! Finding out who came, went or moved, by comparing each table with how it last was.

use alloc::vec::Vec;
use core::hash::Hash;

use super::roster::{NEVER, Roster, Seat, Table};
use crate::buffer::Buffer;

/// What an [`Adapter`](super::Adapter) lists its entities to.
pub struct Census<'a, E> {
    roster: &'a mut Roster<E>,
}

impl<E> core::fmt::Debug for Census<'_, E> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Census").finish_non_exhaustive()
    }
}

impl<'a, E: Copy + Eq + Hash> Census<'a, E> {
    /// Lists the entities of a table, such as an archetype. A world without tables can use 0 for
    /// the entities in time and 1 for the immune ones.
    ///
    /// Tables are numbered from 0, and one that is not listed is empty. Entities that are where
    /// they were in the last census cost almost nothing.
    pub fn table(&mut self, index: usize, is_immune: bool, entities: impl IntoIterator<Item = E>) {
        let tables = &mut self.roster.tables;
        if index >= tables.len() {
            tables.resize_with(index + 1, || Table {
                entities: Vec::new(),
                slots: Vec::new(),
                is_immune,
                is_listed: false,
            });
        }
        if tables[index].is_immune != is_immune {
            self.shorten(index, 0);
        }
        let table = &mut self.roster.tables[index];
        (table.is_immune, table.is_listed) = (is_immune, true);

        let mut entities = entities.into_iter();
        let mut position = 0;
        loop {
            let (known, arrival) =
                skip_known(&self.roster.tables[index].entities[position..], &mut entities);
            position += known;
            let Some(arrival) = arrival else { break };
            self.seat(arrival, Seat { table: index as u32, position: position as u32 });
            position += 1;
        }
        self.shorten(index, position);
    }

    #[inline(never)]
    fn seat(&mut self, entity: E, seat: Seat) {
        let slot = self.roster.living(entity).unwrap_or_else(|| self.roster.admit(entity));
        let position = seat.position as usize;
        if position < self.roster.tables[seat.table as usize].slots.len() {
            self.displace(seat);
        }
        let table = &mut self.roster.tables[seat.table as usize];
        if position < table.slots.len() {
            (table.entities[position], table.slots[position]) = (entity, slot);
        } else {
            table.entities.make_room(1);
            table.slots.make_room(1);
            table.entities.push(entity);
            table.slots.push(slot);
        }
        (self.roster[slot].is_immune, self.roster[slot].seat) = (table.is_immune, Some(seat));
        self.roster.doubts.raise(slot);
    }

    fn displace(&mut self, seat: Seat) {
        let slot = self.roster.tables[seat.table as usize].slots[seat.position as usize];
        if self.roster[slot].seat.take_if(|taken| *taken == seat).is_some() {
            self.roster.displaced.make_room(1);
            self.roster.displaced.push(slot);
        }
    }

    fn shorten(&mut self, index: usize, len: usize) {
        for position in len..self.roster.tables[index].slots.len() {
            self.displace(Seat { table: index as u32, position: position as u32 });
        }
        self.roster.tables[index].entities.truncate(len);
        self.roster.tables[index].slots.truncate(len);
    }

    /// Brings the roster up to date with what `list` lists. Returns the number of entities that
    /// have gone without ever being tracked.
    pub(super) fn take(roster: &'a mut Roster<E>, list: impl FnOnce(&mut Self)) -> usize {
        let mut census = Self { roster };
        list(&mut census);
        for index in 0..census.roster.tables.len() {
            if !core::mem::take(&mut census.roster.tables[index].is_listed) {
                census.shorten(index, 0);
            }
        }
        // What is in a vacated seat has arrived, even if it has the handle of the one that left.
        while let Some(seat) = census.roster.vacated.pop() {
            let (table, position) =
                (&census.roster.tables[seat.table as usize], seat.position as usize);
            if table.slots.get(position).is_some_and(|&slot| census.roster[slot].seat != Some(seat))
            {
                census.seat(table.entities[position], seat);
            }
        }
        let (roster, mut untracked) = (census.roster, 0);
        while let Some(slot) = roster.displaced.pop() {
            if roster[slot].seat.is_none() && roster[slot].is_alive {
                roster.unseat(slot);
                if !roster[slot].is_member() {
                    untracked += usize::from(roster[slot].born != NEVER);
                    roster.release(slot);
                }
            }
        }
        untracked
    }
}

/// The number of `entities` that are as `known` has them, and the first that is not.
#[inline]
fn skip_known<E: Copy + Eq>(
    known: &[E],
    entities: &mut impl Iterator<Item = E>,
) -> (usize, Option<E>) {
    for (position, known) in known.iter().enumerate() {
        match entities.next() {
            Some(entity) if entity == *known => {}
            other => return (position, other),
        }
    }
    (known.len(), entities.next())
}
