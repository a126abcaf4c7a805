//! Putting the tables in the order of the frame shown, so that queries repeat after a resume.
//!
//! A rewind of seconds leaves nearly every entity of a busy table out of place, and moving them all
//! would stall the frame of the resume. So where the adapter can, each step moves its own few.

use super::Mirror;
use crate::index::EntityId;
use crate::world::adapter::Adapter;
use crate::world::history::{History, Location};

impl<A: Adapter> Mirror<A> {
    /// Where a living entity is, and where it belongs, if those differ.
    fn misplacement(
        &self,
        history: &History<A::Entity>,
        id: EntityId,
    ) -> Option<(Location, Option<Location>)> {
        let at =
            self.tables[id].location().filter(|at| !self.tables.is_immune(at.table as usize))?;
        let home = history.location(id);
        let len = self.tables.ids(at.table as usize).len();
        let is_here = |home: &Location| home.table == at.table && (home.position as usize) < len;
        (home != Some(at)).then(|| (at, home.filter(is_here)))
    }

    /// Moves the changed entities to where they belong, as far as swaps with the last of a table can.
    pub(super) fn tidy(&mut self, history: &History<A::Entity>, world: &mut A::World) {
        let mut index = 0;
        while index < self.changed().len() {
            let id = self.next_of(history, self.changed(), index);
            index += 1;
            let Some((at, Some(_))) = self.misplacement(history, id) else { continue };
            let table = at.table as usize;
            let mut next = Some(at)
                .filter(|_| !self.must_not_allocate || self.tables.flags(table).has_swapped);
            // Each swap after the first takes an entity home, and brings the next of its cycle.
            while let Some(location) = next {
                if location.position as usize + 1 < self.tables.ids(table).len() {
                    if !self.adapter.swap_with_last(world, self.census.handle_at(location)) {
                        return;
                    }
                    self.census.swap_with_last(&mut self.tables, location);
                }
                let last = self.tables.ids(table).last();
                next = last.and_then(|&last| self.misplacement(history, last)?.1);
            }
        }
    }

    /// Lets the adapter allocate now for swaps in the busy tables, by one that changes nothing. Once
    /// nothing may allocate, a step leaves the other tables to the resume.
    pub fn prepare_swaps(&mut self, world: &mut A::World) {
        for table in 0..if self.must_not_allocate { 0 } else { self.tables.count() } {
            let (last, flags) = (self.tables.ids(table).last().copied(), self.tables.flags(table));
            if let Some(last) =
                last.filter(|_| A::ARRANGES && flags.has_churned && !flags.has_swapped)
            {
                flags.has_swapped = self.adapter.swap_with_last(world, self.directory.handle(last));
            }
        }
    }

    /// Notes the tables in which a changed entity is not where it belongs.
    pub(super) fn note_disorder(&mut self, history: &History<A::Entity>) {
        for index in 0..self.changed().len() {
            if let Some((at, _)) = self.misplacement(history, self.changed()[index]) {
                self.tables.flags(at.table as usize).may_be_in_disorder = true;
            }
        }
    }

    /// Puts those tables in order.
    pub(super) fn arrange(&mut self, history: &History<A::Entity>, world: &mut A::World) {
        self.note_disorder(history);
        let (order, handles) = (&mut self.buffers.order, &mut self.buffers.handles);
        for table in 0..self.tables.count() {
            if self.tables.flags(table).may_be_in_disorder
                && !self.tables.is_immune(table)
                && history.order(self.tables.ids(table), order)
            {
                handles.clear();
                handles.extend(order.iter().map(|&(_, id)| self.directory.handle(id)));
                self.adapter.arrange(world, table, handles);
                self.tables.flags(table).has_swapped = true;
            }
        }
        order.clear();
    }
}
