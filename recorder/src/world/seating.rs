//! Which place in a column's matrix serves each position of each table.

use alloc::vec::Vec;

use super::Storage;
use super::column::NO_ROW;
use super::roster::Seat;
use crate::buffer::{Buffer, lengthen};
use crate::values::Values;

/// Places are given to a table in runs of this many, so that a scan of it reads memory in order.
const RUN: usize = 16;

#[derive(Default)]
pub(super) struct Seating {
    pub tables: Vec<TableSeats>,
    /// The places that tables own.
    owned: usize,
}

pub(super) struct TableSeats {
    pub storage: Storage,
    /// By position, the place of the entity's row if it has the component in the current frame.
    pub places: Vec<u32>,
    /// The first place of each run. The row of whoever sits at a position is moved to its place.
    runs: Vec<u32>,
}

impl Seating {
    pub fn set_table_count(&mut self, tables: usize) {
        let new = || TableSeats { storage: Storage::Absent, places: Vec::new(), runs: Vec::new() };
        self.tables.resize_with(tables, new);
    }

    pub fn resize(&mut self, table: usize, seats: usize) {
        let places = &mut self.tables[table].places;
        places.truncate(seats);
        lengthen(places, seats, NO_ROW);
    }

    /// Says which row, if any, serves `seat`.
    #[inline]
    pub fn assign(&mut self, values: &mut Values, seat: Option<Seat>, row: Option<u32>) {
        let Some(Seat { table, position }) = seat else { return };
        let (TableSeats { places, runs, .. }, position) =
            (&mut self.tables[table as usize], position as usize);
        let Some(place) = places.get_mut(position) else { return };
        *place = NO_ROW;
        if let Some(row) = row.filter(|_| values.track.width() > 0) {
            while runs.len() <= position / RUN {
                runs.make_room(1);
                runs.push(self.owned as u32);
                self.owned += RUN;
                values.grow(self.owned);
            }
            *place = runs[position / RUN] + (position % RUN) as u32;
            values.track.place(row, *place);
        }
    }

    /// Makes room for `seats` seats in a table, and returns the places that it could still take.
    pub fn hold(&mut self, table: usize, seats: usize) -> usize {
        let TableSeats { places, runs, .. } = &mut self.tables[table];
        places.hold(seats);
        runs.hold(seats.div_ceil(RUN));
        seats.div_ceil(RUN).saturating_sub(runs.len()) * RUN
    }

    pub const fn owned(&self) -> usize {
        self.owned
    }

    pub fn clear(&mut self) {
        self.owned = 0;
        for table in &mut self.tables {
            table.places.clear();
            table.runs.clear();
        }
    }

    pub fn bytes(&self) -> usize {
        let tables = self.tables.iter().map(|table| table.places.bytes() + table.runs.bytes());
        self.tables.bytes() + tables.sum::<usize>()
    }
}
