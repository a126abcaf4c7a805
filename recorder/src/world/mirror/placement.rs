//! Which place in a column's matrix serves each position of each table.

use alloc::vec::Vec;

use crate::buffer::{Buffer, Room, append, lengthen};
use crate::index::{EntityId, Place, Row};
use crate::memory::Footprint;
use crate::values::Values;
use crate::world::adapter::Storage;
use crate::world::history::{Column, Location};
use crate::world::lists::Lists;
use crate::world::tables::Tables;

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
    storage: Vec<Storage>,
    runs: Lists<Place>,
    free_runs: Vec<Place>,
    /// The places in all runs, free or not.
    places: usize,
}

/// An entity of a table that a restore must treat differently from its neighbours.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Exception {
    pub location: Location,
    /// Whether it is not to be written at all, or only not to be blended.
    pub is_passed_over: bool,
}

impl Placement {
    pub const fn new() -> Self {
        Self { storage: Vec::new(), runs: Lists::new(), free_runs: Vec::new(), places: 0 }
    }

    /// How a table holds the type. An empty or immune one counts as `Absent`.
    #[inline]
    pub fn storage(&self, table: usize) -> Storage {
        self.storage.get(table).copied().unwrap_or(Storage::Absent)
    }

    pub fn tables_with(&self, storage: Storage) -> impl Iterator<Item = usize> {
        let mut next = 0;
        core::iter::from_fn(move || self.next_table_with(storage, &mut next))
    }

    /// Not generic, and so optimized in a game's debug build too.
    fn next_table_with(&self, storage: Storage, next: &mut usize) -> Option<usize> {
        *next += self.storage[*next..].iter().position(|known| *known == storage)? + 1;
        Some(*next - 1)
    }

    /// Catches up with a census. `ask` gives the storage of a table.
    pub fn survey(
        &mut self,
        tables: &mut Tables,
        values: &mut Values,
        ask: &dyn Fn(usize) -> Storage,
    ) {
        lengthen(&mut self.storage, tables.count(), Storage::Absent);
        self.runs.grow(tables.count());
        for table in 0..tables.count() {
            let len = if tables.is_immune(table) { 0 } else { tables.ids(table).len() };
            let storage = if len == 0 { Storage::Absent } else { ask(table) };
            if core::mem::replace(&mut self.storage[table], storage) != storage && len > 0 {
                tables.change_table(table);
            }
            let has_places = storage == Storage::Column && values.ty().width > 0;
            self.resize(table, if has_places { len.div_ceil(RUN) } else { 0 });
        }
        values.grow(self.places);
    }

    fn resize(&mut self, table: usize, runs: usize) {
        while self.runs[table].len() > runs {
            self.runs[table].pop().into_iter().for_each(|run| append(&mut self.free_runs, run));
        }
        while self.runs[table].len() < runs {
            let run = self.free_runs.pop().unwrap_or_else(|| {
                self.places += RUN;
                Place::new(self.places - RUN)
            });
            self.runs.push(table, run);
        }
    }

    #[inline]
    pub fn place(&self, table: usize, position: usize) -> Option<Place> {
        Some(Place::new(self.runs[table].get(position / RUN)?.index() + position % RUN))
    }

    /// The place of `position`, and how many of up to `len` positions from there follow it in
    /// memory.
    pub fn stretch(&self, table: usize, position: usize, len: usize) -> Option<(Place, usize)> {
        let runs = self.runs[table].get(position / RUN..)?;
        let pairs = runs.windows(2).take(len.div_ceil(RUN));
        let following = pairs.take_while(|pair| pair[0].index() + RUN == pair[1].index()).count();
        Some((self.place(table, position)?, len.min((following + 1) * RUN - position % RUN)))
    }

    /// Whether an entity in the world has the component, if its table alone can tell.
    #[inline]
    pub fn has(&self, tables: &Tables, id: EntityId) -> Option<bool> {
        let table = tables[id].location?.table as usize;
        match self.storage(table) {
            Storage::Column => Some(true),
            Storage::Absent if !tables.is_immune(table) => Some(false),
            _ => None,
        }
    }

    fn move_row(&self, values: &mut Values, row: Row, Location { table, position }: Location) {
        if let Some(place) = self.place(table as usize, position as usize) {
            values.place(row, place);
        }
    }

    /// Records which of the changed entities have the component, and puts their rows in place.
    /// `ask` tells for those whose table cannot. `gained` gets those that did not have it before.
    pub fn record_presence(
        &self,
        (tables, column): (&Tables, &mut Column),
        ask: &dyn Fn(EntityId) -> bool,
        gained: &mut Vec<EntityId>,
    ) {
        for &id in tables.changed.since_record.as_slice() {
            let location = tables[id].location.filter(|_| !tables[id].is_immune);
            let location = location.filter(|_| self.has(tables, id).unwrap_or_else(|| ask(id)));
            match (column.present_row(id), location) {
                (Some(row), Some(location)) => self.move_row(column.values_mut(), row, location),
                (None, Some(location)) => {
                    let row = column.gain(id);
                    self.move_row(column.values_mut(), row, location);
                    append(gained, id);
                }
                (Some(row), None) => column.lose(row),
                (None, None) => {}
            }
        }
    }

    /// Puts the rows of the changed entities in place for a restore, and adds to `exceptions` those
    /// in a column that the frame has no value for. It then sorts them.
    pub fn prepare_restore(
        &self,
        (tables, column): (&mut Tables, &mut Column),
        exceptions: &mut Vec<Exception>,
    ) {
        for index in 0..tables.changed.since_restore.as_slice().len() {
            let id = tables.changed.since_restore.as_slice()[index];
            let Some(location) = tables[id].location else { continue };
            if self.storage(location.table as usize) == Storage::Absent {
                continue;
            }
            if let Some(row) = column.present_row(id).filter(|_| !tables[id].is_spared) {
                self.move_row(column.values_mut(), row, location);
            } else if self.storage(location.table as usize) == Storage::Column {
                append(exceptions, Exception { location, is_passed_over: true });
                tables[id].is_passed_over = true;
            }
        }
        exceptions.sort_unstable();
    }

    /// Gives room, where [`Room::For`] counts the entities in `tables` tables. Returns the room
    /// that the matrix then needs.
    pub fn fit(&mut self, room: Room, tables: usize) -> Room {
        let Room::For(entities) = room else {
            self.runs.fit(room);
            self.free_runs.fit(room);
            return room;
        };
        let runs = (entities.div_ceil(RUN) + tables).max(self.places / RUN);
        self.free_runs.hold(runs);
        Room::For(runs * RUN)
    }

    /// Gives room to the runs of a table, where [`Room::For`] counts its entities.
    pub fn fit_table(&mut self, table: usize, room: Room) {
        self.runs.grow(table + 1);
        self.runs[table].fit(if let Room::For(len) = room {
            Room::For(len.div_ceil(RUN))
        } else {
            room
        });
    }

    pub fn clear(&mut self) {
        self.storage.fill(Storage::Absent);
        self.runs.clear();
        self.free_runs.clear();
        self.places = 0;
    }

    pub fn footprint(&self) -> Footprint {
        self.storage.fixed_footprint() + self.runs.footprint() + self.free_runs.fixed_footprint()
    }
}

/// The masks of the exceptions among `len` entities from `first` on: of those to pass over, and of
/// those not to blend. `exceptions` is sorted.
pub(super) fn exception_masks(exceptions: &[Exception], first: Location, len: usize) -> (u64, u64) {
    let rest = &exceptions[exceptions.partition_point(|it| it.location < first)..];
    let end = Location { position: first.position + len as u32, ..first };
    rest.iter().take_while(|it| it.location < end).fold((0, 0), |(passed_over, jumping), it| {
        let bit = 1 << (it.location.position - first.position);
        if it.is_passed_over { (passed_over | bit, jumping) } else { (passed_over, jumping | bit) }
    })
}
