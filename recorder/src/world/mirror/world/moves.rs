//! Moving the rows of the changed entities to the places for where those are now.

use super::Mirror;
use crate::index::{EntityId, Place, Row};
use crate::prefetch::AT_ONCE;
use crate::world::adapter::Adapter;
use crate::world::history::{History, Location};

/// Told of an entity, where it is, and a column of that table in which it has no value.
pub(super) type Lacks<'a> = &'a mut dyn FnMut(EntityId, Location, usize);

/// Rows that are about to move. Each waits for several misses of the cache, which a batch shares.
struct Moves {
    list: [(u32, Row, Place); 2 * AT_ONCE],
    len: usize,
}

impl Moves {
    fn run<E: Copy + Eq>(&mut self, history: &mut History<E>) {
        let (list, columns) = (&self.list[..core::mem::take(&mut self.len)], history.columns_mut());
        for is_first in [true, false] {
            for &(column, row, place) in list {
                columns[column as usize]
                    .values()
                    .track()
                    .matrix()
                    .prefetch_move(row, place, is_first);
            }
        }
        list.iter()
            .for_each(|&(at, row, place)| columns[at as usize].values_mut().place(row, place));
    }
}

impl<A: Adapter> Mirror<A> {
    /// Moves the rows of `ids`, and marks them as stale.
    pub(super) fn place_rows(
        &self,
        history: &mut History<A::Entity>,
        ids: &[EntityId],
        lacks: Lacks<'_>,
    ) {
        let mut moves = Moves { list: [Default::default(); 2 * AT_ONCE], len: 0 };
        for ids in ids.chunks(AT_ONCE) {
            let mut found = [None; AT_ONCE];
            self.prefetch(history, ids);
            for (found, &id) in found.iter_mut().zip(ids) {
                let entry = self.tables[id];
                let Some(at) = entry.location() else { continue };
                let (table, slot) = (&self.placement.tables()[at.table as usize], history.slot(id));
                *found = (table.len > 0).then_some((id, at, slot.filter(|_| !entry.is_spared)));
                for (held, slot) in table.held.iter().zip(slot.into_iter().cycle()) {
                    history.columns()[held.column].prefetch_row(slot);
                }
            }
            for (id, at, slot) in found.into_iter().flatten() {
                for &held in &self.placement.tables()[at.table as usize].held {
                    let row = history.present_row(slot, held.column);
                    let column = &mut history.columns_mut()[held.column];
                    match (row, self.placement.runs(held).place(at.position as usize)) {
                        (Some(row), Some(place)) => {
                            moves.list[moves.len] = (held.column as u32, row, place);
                            moves.len += 1;
                        }
                        (Some(row), None) => column.values_mut().mark_row_stale(row),
                        (None, _) if held.is_column && column.is_active() => {
                            lacks(id, at, held.column)
                        }
                        (None, _) => {}
                    }
                    if moves.len == moves.list.len() {
                        moves.run(history);
                    }
                }
            }
        }
        moves.run(history);
    }
}
