//! Which types each table holds, and which place in a column's matrix serves each of its positions.

mod gathering;

use alloc::vec::Vec;

use crate::buffer::{Buffer, Room, append, lengthen};
use crate::index::Place;
use crate::memory::Footprint;
use crate::world::adapter::Storage;
use crate::world::history::{Column, WORD_TYPES};
use crate::world::lists::Lists;
use crate::world::rooms::Rooms;

/// Places are given to a table in runs of this many.
const RUN: usize = 16;

/// A table that holds a type as a column owns enough runs of places for its entities. Each entity's
/// row is moved to the place for its position, so that a scan of the table reads the matrix in
/// order, however churn has shuffled the two.
///
/// ```text
/// table 3, positions   0..16   16..32   32..37
/// places               48..64  64..80   0..5      its runs are 48, 64 and 0
/// ```
///
/// Invariant: an entity in such a table has its row at that place, unless it is among the changed
/// entities.
pub(super) struct Placement {
    tables: Vec<Table>,
    /// The runs of each [`Held`], and the lists that none has.
    runs: Lists<Place>,
    free_lists: Vec<u32>,
    /// By column.
    pools: Vec<RunPool>,
    /// By column, the tables that hold it, in ascending order.
    tables_of: Lists<usize>,
}

#[derive(Default)]
pub(super) struct Table {
    /// In the order of the columns.
    pub held: Vec<Held>,
    /// A bit for each type that all its entities have.
    pub types: Vec<u32>,
    /// Whether that is all, or there are types that only some of them may have.
    pub has_per_entity: bool,
    /// The number of columns that the adapter has been asked about.
    pub asked: usize,
    /// Whether its entities change only when they are marked.
    pub is_still: bool,
    /// The number of entities in it that are in time.
    pub len: usize,
}

/// A type that a table holds.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub column: usize,
    pub is_column: bool,
    /// Its list of runs, if it is a column and has words.
    list: Option<u32>,
}

#[derive(Default)]
struct RunPool {
    free: Vec<Place>,
    /// The places in all runs, free or not.
    places: usize,
    gathering: Option<Gathering>,
}

/// How far a pass of [`gathering`] has come. The tables change meanwhile, which only makes its result less tidy.
#[derive(Clone, Copy, Default)]
struct Gathering {
    /// Among the tables that hold the type.
    table: usize,
    /// Among the runs of that.
    run: usize,
    /// Where that one is to go.
    to: Place,
}

/// The places of one type in one table.
#[derive(Clone, Copy)]
pub(super) struct Runs<'a>(&'a [Place]);

impl Runs<'_> {
    #[inline]
    pub fn place(self, position: usize) -> Option<Place> {
        Some(Place::new(self.0.get(position / RUN)?.index() + position % RUN))
    }

    /// Splits `positions` where their places do not follow one another in memory. Gives the first
    /// position, its place and the length of each part.
    #[inline]
    pub fn stretches(
        self,
        mut positions: core::ops::Range<usize>,
    ) -> impl Iterator<Item = (usize, Place, usize)> {
        core::iter::from_fn(move || {
            let (first, place) = (positions.clone().next()?, self.place(positions.start)?);
            let runs = &self.0[first / RUN..self.0.len().min(positions.end.div_ceil(RUN))];
            positions.start = positions.end.min((first / RUN + count_adjoining(runs)) * RUN);
            Some((first, place, positions.start - first))
        })
    }
}

/// How many of some runs, from the first on, follow one another in memory.
#[inline]
fn count_adjoining(runs: &[Place]) -> usize {
    /// A table that has never shrunk can have thousands, which are quicker to pass in vectors.
    const STEP: usize = 16;
    let gap = |at: usize, run: &Place| run.0.wrapping_sub(runs[0].0) ^ (at * RUN) as u32;
    let mut count = 0;
    while let Some(step) = runs.get(count..count + STEP)
        && gap(count + STEP - 1, &step[STEP - 1]) == 0
        && (count..).zip(step).fold(0, |all, (at, run)| all | gap(at, run)) == 0
    {
        count += STEP;
    }
    count + (count..).zip(&runs[count..]).take_while(|&(at, run)| gap(at, run) == 0).count()
}

impl Table {
    #[inline]
    fn has_column(&self, column: usize) -> bool {
        self.types[column / WORD_TYPES] >> (column % WORD_TYPES) & 1 == 1
    }

    /// Whether its entities have a type, if the table alone can tell.
    #[inline]
    pub fn has(&self, column: usize) -> Option<bool> {
        let bits = self.types.get(column / WORD_TYPES)?;
        let has = bits >> (column % WORD_TYPES) & 1 == 1;
        let is_held = || self.held.iter().any(|held| held.column == column);
        (self.len > 0 && (has || !self.has_per_entity || !is_held())).then_some(has)
    }
}

impl Placement {
    pub const fn new() -> Self {
        Self {
            tables: Vec::new(),
            runs: Lists::new(),
            free_lists: Vec::new(),
            pools: Vec::new(),
            tables_of: Lists::new(),
        }
    }

    #[inline]
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    pub fn table_mut(&mut self, table: usize) -> &mut Table {
        &mut self.tables[table]
    }

    #[inline]
    pub fn runs(&self, held: Held) -> Runs<'_> {
        Runs(held.list.map_or(&[], |list| &self.runs[list as usize]))
    }

    /// The tables that hold a type as a column, and have entities in time.
    pub fn column_tables(&self, column: usize) -> impl Iterator<Item = usize> {
        let is_wanted = move |table: &Table| table.len > 0 && table.has_column(column);
        self.tables_of[column].iter().copied().filter(move |&table| is_wanted(&self.tables[table]))
    }

    /// The places of a type in a table that holds it as a column.
    #[inline]
    pub fn runs_of(&self, table: usize, column: usize) -> Option<Runs<'_>> {
        self.held(table, column).filter(|it| it.is_column).map(|held| self.runs(held))
    }

    #[inline]
    fn held(&self, table: usize, column: usize) -> Option<Held> {
        let held = &self.tables.get(table)?.held;
        Some(held[held.binary_search_by_key(&column, |it| it.column).ok()?])
    }

    /// The number of places that the matrix of a column needs.
    pub fn places(&self, column: usize) -> usize {
        self.pools[column].places
    }

    pub fn grow(&mut self, tables: usize, columns: usize) {
        self.tables.make_room(tables.saturating_sub(self.tables.len()));
        self.tables.resize_with(tables.max(self.tables.len()), Table::default);
        self.pools.hold(columns);
        self.pools.resize_with(columns, RunPool::default);
        self.tables_of.grow(columns);
    }

    /// Notes how a table holds a type, and tells whether that is news.
    pub fn set_storage(
        &mut self,
        table: usize,
        column: usize,
        storage: Storage,
        has_words: bool,
    ) -> bool {
        let (Table { held, types, .. }, is_column) =
            (&mut self.tables[table], storage == Storage::Column);
        lengthen(types, self.pools.len().div_ceil(WORD_TYPES), 0);
        let position = held.partition_point(|held| held.column < column);
        let old = held.get(position).filter(|held| held.column == column).copied();
        if old.map(|old| old.is_column) == (storage != Storage::Absent).then_some(is_column) {
            return false;
        }
        types[column / WORD_TYPES] &= !(1 << (column % WORD_TYPES));
        types[column / WORD_TYPES] |= u32::from(is_column) << (column % WORD_TYPES);
        if let Some(old) = old {
            self.resize_list(old, 0);
            self.free_lists.extend(old.list);
            self.tables[table].held.remove(position);
            self.tables_of[column].retain(|&it| it != table);
        }
        if storage != Storage::Absent {
            let list = (is_column && has_words)
                .then(|| self.free_lists.pop().unwrap_or_else(|| self.runs.add()));
            let new = Held { column, is_column, list };
            self.tables[table].held.make_room(1);
            self.tables[table].held.insert(position, new);
            let holding = &mut self.tables_of[column];
            holding.make_room(1);
            holding.insert(holding.partition_point(|&it| it < table), table);
            self.resize_list(new, self.tables[table].len.div_ceil(RUN));
        }
        let Table { held, has_per_entity, .. } = &mut self.tables[table];
        *has_per_entity = held.iter().any(|held| !held.is_column);
        true
    }

    /// Gives a table the places for `len` entities.
    #[inline]
    pub fn resize(&mut self, table: usize, len: usize) {
        if core::mem::replace(&mut self.tables[table].len, len).div_ceil(RUN) != len.div_ceil(RUN) {
            for index in 0..self.tables[table].held.len() {
                self.resize_list(self.tables[table].held[index], len.div_ceil(RUN));
            }
        }
    }

    fn resize_list(&mut self, held: Held, runs: usize) {
        let (Some(list), pool) = (held.list, &mut self.pools[held.column]) else { return };
        // A large table keeps a few to spare, and grows by several, so that its runs stay together.
        let held = self.runs[list as usize].len();
        let runs = if (runs..=runs + runs / 8).contains(&held) {
            held
        } else if held == 0 {
            runs
        } else {
            runs + runs / 16
        };
        while self.runs[list as usize].len() > runs {
            self.runs[list as usize].pop().into_iter().for_each(|run| append(&mut pool.free, run));
        }
        while self.runs[list as usize].len() < runs {
            let run = pool.free.pop().unwrap_or_else(|| {
                pool.places += RUN;
                Place::new(pool.places - RUN)
            });
            self.runs.push(list as usize, run);
        }
    }

    /// Gives room to the runs, and to the values of each column.
    pub fn fit(&mut self, rooms: Rooms, columns: &mut [Column]) {
        if let room @ Room::Slack = rooms.each {
            self.runs.fit(room);
            self.pools.iter_mut().for_each(|pool| pool.free.fit(room));
            return columns.iter_mut().for_each(|column| column.values_mut().fit(room, false));
        }
        if let room @ Room::Least = rooms.each {
            self.free_lists.iter().for_each(|&list| self.runs[list as usize].fit(room));
        }
        for table in &self.tables {
            for list in table.held.iter().filter_map(|held| held.list) {
                self.runs[list as usize]
                    .fit(rooms.each.counted(table.len).divided(RUN).beyond(table.len / RUN / 8));
            }
        }
        let spare_of = |rows: usize| if rooms.has_changes() { rows / 8 } else { 0 };
        let holding = self.tables_of.iter().map(<[_]>::len);
        for ((column, pool), holding) in columns.iter_mut().zip(&mut self.pools).zip(holding) {
            let room = match rooms.each.counted(column.row_count()) {
                Room::For(rows) => Room::For(
                    pool.places.max(((rows + spare_of(rows)).div_ceil(RUN) + holding) * RUN),
                ),
                other => other,
            };
            pool.free.fit(if rooms.has_changes() { room.divided(RUN) } else { Room::Least });
            column.values_mut().fit(room, rooms.has_changes());
        }
    }

    /// Forgets what the tables hold, as the next world may have others.
    pub fn clear(&mut self) {
        for table in &mut self.tables {
            self.free_lists.extend(table.held.drain(..).filter_map(|held| held.list));
            table.types.fill(0);
            (table.has_per_entity, table.asked, table.len) = (false, 0, 0);
        }
        self.runs.clear();
        self.tables_of.clear();
        self.pools.iter_mut().for_each(|pool| {
            pool.free.clear();
            (pool.places, pool.gathering) = (0, None);
        });
    }

    pub fn footprint(&self) -> Footprint {
        let lists = self.tables.iter().map(|table| table.held.bytes() + table.types.bytes());
        Footprint::fixed(
            self.tables.bytes()
                + self.pools.bytes()
                + self.free_lists.bytes()
                + lists.sum::<usize>(),
        ) + self.runs.footprint()
            + self.tables_of.footprint()
            + self.pools.iter().map(|pool| pool.free.fixed_footprint()).sum()
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::{Place, RUN, Runs};

    #[test]
    fn stretches_end_exactly_where_places_stop_following_one_another() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut places: Vec<_> =
                (0..rng.usize(1..100)).map(|it| Place::new(it * RUN)).collect();
            let len = places.len();
            (0..rng.u8(..4)).for_each(|_| places.swap(rng.usize(..len), rng.usize(..len)));
            let (runs, start) = (Runs(&places), rng.usize(..len * RUN));
            let positions = start..rng.usize(start..=len * RUN);

            let all: Vec<_> = positions.clone().map(|it| (it, runs.place(it).unwrap())).collect();
            let parts = all.chunk_by(|a, b| a.1.0 + 1 == b.1.0);
            assert!(parts.map(|it| (it[0].0, it[0].1, it.len())).eq(runs.stretches(positions)));
        }
    }
}
