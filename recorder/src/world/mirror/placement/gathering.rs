//! Bringing the runs of each table together again.
//!
//! Tables that grow and shrink trade runs, until few follow one another in memory. A scan then starts
//! over after every few rows. So a pass lays the tables out anew, one after another, a little in each frame.

use super::{Gathering, Placement, RUN};
use crate::index::Place;
use crate::values::Values;

/// The runs that a pass moves in one frame.
const MOVES: usize = 8;

/// A pass begins when there are this few runs for each break, beyond one break for each table. Those then
/// cost as much in about a second as the pass does.
const RUNS_PER_BREAK: usize = 32;

impl Placement {
    /// Goes on with the pass over a column, or begins one if a scan has met too many `breaks`.
    pub fn gather(&mut self, column: usize, breaks: usize, values: &mut Values) {
        let (pool, tables) = (&mut self.pools[column], self.tables_of[column].len());
        let is_due = breaks > tables + pool.places / RUN / RUNS_PER_BREAK;
        let Some(mut at) = pool.gathering.take().or(is_due.then(Gathering::default)) else {
            return;
        };
        let (end, mut moves) = (pool.places.min(values.track().matrix().movable_places()), 0);
        let is_movable = |run: Place| run.index() + RUN <= end;
        while let Some(&table) = self.tables_of[column].get(at.table).filter(|_| is_movable(at.to))
        {
            let list = self.list_of(table, column);
            let Some((list, &from)) = list.and_then(|it| Some((it, self.runs[it].get(at.run)?)))
            else {
                (at.table, at.run) = (at.table + 1, 0);
                continue;
            };
            if moves == MOVES {
                return self.pools[column].gathering = Some(at);
            }
            if from != at.to && is_movable(from) {
                self.hand_over(column, at.to, from);
                self.runs[list][at.run] = at.to;
                values.swap_places(from, at.to, RUN);
                moves += 1;
            }
            at.run += 1;
            at.to.0 += if is_movable(from) { RUN as u32 } else { 0 };
        }
        // A table that grows then gets runs that follow one another.
        self.pools[column].free.sort_unstable_by_key(|run| core::cmp::Reverse(run.0));
    }

    fn list_of(&self, table: usize, column: usize) -> Option<usize> {
        Some(self.held(table, column)?.list? as usize)
    }

    /// Gives the run `new` to whoever has the run `old`.
    fn hand_over(&mut self, column: usize, old: Place, new: Place) {
        let mut lists = self.tables_of[column].iter().filter_map(|&it| self.list_of(it, column));
        let owner = match lists.find(|&list| self.runs[list].contains(&old)) {
            Some(list) => &mut self.runs[list],
            None => &mut self.pools[column].free,
        };
        let run = owner.iter_mut().find(|run| **run == old);
        debug_assert!(run.is_some(), "a run is a table's or free");
        run.into_iter().for_each(|run| *run = new);
    }
}

#[cfg(test)]
mod tests {
    use alloc::sync::Arc;
    use alloc::vec::Vec;
    use core::any::TypeId;

    use super::{Placement, RUN};
    use crate::Recordable;
    use crate::buffer::Room;
    use crate::index::Row;
    use crate::schema::TypedSchema;
    use crate::values::{ValueType, Values};
    use crate::world::adapter::Storage;

    const TABLES: usize = 6;

    fn breaks(placement: &Placement) -> usize {
        let stretches = |table: usize| {
            placement.runs_of(table, 0).unwrap().stretches(0..placement.tables[table].len).skip(1)
        };
        (0..TABLES).flat_map(stretches).count()
    }

    /// Does the work of one frame, after which each position must have the row that it had.
    fn gather(placement: &mut Placement, values: &mut Values) {
        let rows = |placement: &Placement, values: &Values| -> Vec<Row> {
            let places = (0..TABLES).flat_map(|table| placement.runs_of(table, 0).unwrap().0);
            let places = places.flat_map(|run| (run.0..).take(RUN).map(super::Place));
            places.map(|place| values.track().matrix().row_at(place)).collect()
        };
        let before = rows(placement, values);
        placement.gather(0, breaks(placement), values);
        assert_eq!(rows(placement, values), before);

        let all = placement.runs.iter().flatten().chain(&placement.pools[0].free);
        let mut all: Vec<_> = all.map(|run| run.index()).collect();
        all.sort_unstable();
        assert!(all.into_iter().eq((0..placement.places(0)).step_by(RUN)));
    }

    #[test]
    fn tables_that_have_traded_runs_come_together_with_their_rows() {
        for mut rng in (0..10).map(fastrand::Rng::with_seed) {
            let schema = Arc::new(TypedSchema::new(u32::schema()));
            let ty = ValueType::new(TypeId::of::<u32>(), "u32", schema);
            let (mut placement, mut values) = (Placement::new(), Values::new(Arc::new(ty)));
            placement.grow(TABLES, 1);
            (0..TABLES).for_each(|it| _ = placement.set_storage(it, 0, Storage::Column, true));
            // At first there is no room to move in, and then only for some.
            for room in [0, 500, 10_000] {
                values.fit(Room::For(room), true);
                for _ in 0..300 {
                    let table = rng.usize(..TABLES);
                    let len = placement.tables[table].len + rng.usize(..3 * RUN);
                    placement.resize(table, len.saturating_sub(RUN));
                    values.grow(placement.places(0));
                    gather(&mut placement, &mut values);
                }
                assert!(room > 500 || breaks(&placement) > 5 * TABLES);
            }
            (0..150).for_each(|_| gather(&mut placement, &mut values));
            assert!(breaks(&placement) < 4 * TABLES && placement.pools[0].gathering.is_none());
        }
    }
}
