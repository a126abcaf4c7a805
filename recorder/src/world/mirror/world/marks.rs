//! The game's promises of what changes, and the check that it keeps them.

use alloc::format;
use core::any::TypeId;

use super::{Marker, Mirror};
use crate::buffer::append;
use crate::error::Error;
use crate::prefetch::AT_ONCE;
use crate::world::adapter::Adapter;
use crate::world::history::History;

impl<A: Adapter> Mirror<A> {
    pub fn add_still_marker(&mut self, marker: Marker<A>) {
        append(&mut self.still_markers, marker);
    }

    pub const fn expect_all_despawns(&mut self) {
        self.is_told_of_despawns = true;
    }

    /// Notes that the game has despawned an entity by itself.
    pub fn note_despawn(&mut self, handle: A::Entity) {
        if let Some(id) = self.living(handle).filter(|_| self.is_told_of_despawns) {
            self.tables.vacate(id);
        }
    }

    /// Looks for an entity that has gone against the game's promise, and is not among `despawns`.
    pub fn check_despawns(&self, world: &A::World, despawns: &[A::Entity]) -> Result<(), Error> {
        let listed = self.tables.all_ids().take_while(|_| self.is_told_of_despawns);
        let mut living = listed.filter(|&id| self.tables[id].is_alive).map(|id| self.handle(id));
        match living.find(|&it| !self.adapter.contains(world, it) && !despawns.contains(&it)) {
            Some(handle) => Err(Error::DirectDespawn { entity: format!("{handle:?}") }),
            None => Ok(()),
        }
    }

    /// Catches up with the promises. `marked` has those about whole types.
    pub fn follow_promises(&mut self, history: &mut History<A::Entity>, marked: &[TypeId]) {
        for (link, column) in self.links.iter_mut().zip(history.columns()) {
            (link.is_marked, link.knows_stale) = (marked.contains(&column.ty().id), false);
        }
        self.watch_seeks(history);
        self.has_promises =
            !self.still_markers.is_empty() || self.links.iter().any(|it| it.is_marked);
    }

    /// Has the columns that are under a promise note which rows a seek changes.
    pub fn watch_seeks(&self, history: &mut History<A::Entity>) {
        for (link, column) in self.links.iter().zip(history.columns_mut()) {
            column.values_mut().watch_seeks(link.is_marked || !self.still_markers.is_empty());
        }
    }

    /// Makes the next record or restore look at every value.
    pub fn distrust_marks(&mut self) {
        self.links.iter_mut().for_each(|link| link.knows_stale = false);
    }

    #[inline]
    pub fn mark_changed(&mut self, history: &mut History<A::Entity>, handle: A::Entity) {
        if self.has_promises {
            self.marks.reserve_exact(AT_ONCE - self.marks.len());
            self.marks.push(handle);
        }
        // The check of a debug build has to see every mark.
        if self.marks.len() == AT_ONCE || cfg!(debug_assertions) {
            self.look_up_marks(history);
        }
    }

    /// An entity that the last census did not find is new, and will be looked at anyway.
    pub(super) fn look_up_marks(&mut self, history: &mut History<A::Entity>) {
        for id in
            self.directory.all_living(&self.tables, self.marks.drain(..)).into_iter().flatten()
        {
            let Some(location) = self.tables[id].location() else { continue };
            for &held in &self.placement.tables()[location.table as usize].held {
                if let Some(place) = self.placement.runs(held).place(location.position as usize) {
                    history.columns_mut()[held.column].values_mut().mark_stale(place);
                } else if let Some(row) = history.present_row(history.slot(id), held.column) {
                    history.columns_mut()[held.column].values_mut().mark_row_stale(row);
                }
            }
        }
    }

    /// Compares all that the marks let a record or restore pass over.
    pub fn check_marks(&self, history: &History<A::Entity>, world: &A::World) -> Result<(), Error> {
        let tables = self.placement.tables().iter().enumerate().filter(|_| self.has_promises);
        for (table, types) in tables.filter(|(_, types)| types.len > 0) {
            for column in types.held.iter().map(|held| held.column) {
                let (link, values) = (&self.links[column], history.columns()[column].values());
                if !link.is_selective(&self.placement, table) {
                    continue;
                }
                for &id in self.tables.ids(table) {
                    let is_skipped = !self.tables.changed.since_restore.contains(id);
                    let row = history.present_row(history.slot(id), column);
                    let Some(row) = row.filter(|&row| is_skipped && !values.is_row_stale(row))
                    else {
                        continue;
                    };
                    let (handle, mut field) = (self.handle(id), None);
                    // One that has lost its marker since the last census is no longer under a promise.
                    if link.is_marked
                        || self
                            .still_markers
                            .iter()
                            .any(|marker| (marker.has)(&self.adapter, world, handle))
                    {
                        link.component.look(&self.adapter, world, handle, &mut |value| {
                            field = values.changed_field(value, row)
                        });
                    }
                    if let Some(field) = field {
                        let (component, entity) = (values.ty().name, format!("{handle:?}"));
                        return Err(Error::UnmarkedChange { component, field, entity });
                    }
                }
            }
        }
        Ok(())
    }
}
