//! From the captured rows of a table to its series.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::HashMap;

use super::grid::{Columns, Grid, ORDERS, residual, toggle};
use super::step::Changes;
use crate::bits::ones;
use crate::format::series::Payload;
use crate::heap::{Hunk, Matcher, to_bytes};

const UNBOUND: u32 = u32::MAX;

/// Deflate finds the repeats of a shorter tail, and its edits would be no smaller than itself.
const SHORT_TAIL: usize = 48;

pub(super) struct Encoder {
    grid: Grid,
    by_key: HashMap<u32, u32>,
    by_source: Vec<u32>,
    /// By row.
    sources: Vec<u32>,
    /// Rows that have had a tail with this hash, and may still have it.
    by_tail: HashMap<u64, u32>,
    columns: Columns<Vec<u32>>,
    bytes: Vec<u8>,
    /// The bytes of the tails that were copied in this chunk.
    copied: usize,
    /// By lane: its order in this chunk, and the bits that each would take for a sample of it.
    orders: Vec<(usize, [u64; ORDERS])>,
    /// The first step of this chunk that the series do not cover.
    next_step: u32,
    room: Room,
}

/// Lists that are only kept for their memory.
#[derive(Default)]
struct Room {
    numbers: Vec<u32>,
    cells: Vec<u32>,
    /// Each row, above its position among the captured ones.
    rows: Vec<u64>,
    hunks: Vec<Hunk>,
}

/// Adds ascending numbers, each as how many it skips.
fn push_gaps(series: &mut Vec<u32>, numbers: &[u32]) {
    let mut next = 0;
    series.extend(numbers.iter().map(|&number| number - core::mem::replace(&mut next, number + 1)));
}

impl Encoder {
    pub fn new(width: usize, has_tails: bool) -> Self {
        let grid = Grid::new(width, has_tails);
        Self {
            columns: Columns::new(grid.lanes),
            orders: alloc::vec![(2, [0; ORDERS]); grid.lanes],
            grid,
            by_key: HashMap::new(),
            by_source: Vec::new(),
            sources: Vec::new(),
            by_tail: HashMap::new(),
            bytes: Vec::new(),
            copied: 0,
            next_step: 0,
            room: Room::default(),
        }
    }

    /// What the chunk so far expands to.
    pub fn items(&mut self) -> usize {
        self.bytes.len() + self.copied + self.columns.all().map(|it| it.len()).sum::<usize>()
    }

    pub const fn is_empty(&self) -> bool {
        self.next_step == 0
    }

    /// Adds what has really changed, as the step at `position` in its chunk.
    pub fn add(&mut self, position: u32, changes: &Changes) {
        let went = self.remove_rows(&changes.went);
        self.add_rows(&changes.bound);
        let came = self.room.numbers.len();
        self.list_rows(changes);
        self.change_cells(changes);
        let (mut start, mut tails) = (0, 0);
        for &(source, end) in &changes.tails {
            let tail = to_bytes(&changes.tail_words[core::mem::replace(&mut start, end)..end]);
            tails += u32::from(self.row_of(source).is_some_and(|row| self.edit_tail(row, &tail)));
        }
        let (columns, Room { cells, numbers: toggled, .. }) = (&mut self.columns, &mut self.room);
        if went + came + cells.len() == 0 && tails == 0 {
            return;
        }
        columns.steps.push(position - core::mem::replace(&mut self.next_step, position + 1));
        columns.went_counts.push(went as u32);
        columns.came_counts.push(came as u32);
        columns.tail_counts.push(tails);
        toggle(&self.grid.changed_cells, cells, toggled);
        let is_toggled = toggled.len() < cells.len();
        let listed = if is_toggled { &*toggled } else { &*cells };
        columns.cell_counts.push(2 * listed.len() as u32 + u32::from(is_toggled));
        push_gaps(&mut columns.cells, listed);
        core::mem::swap(&mut self.grid.changed_cells, cells);
    }

    fn row_of(&self, source: u32) -> Option<u32> {
        self.by_source.get(source as usize).copied().filter(|&row| row != UNBOUND)
    }

    fn unbind(&mut self, row: u32) {
        let bound = &mut self.by_source[self.sources[row as usize] as usize];
        *bound = if *bound == row { UNBOUND } else { *bound };
    }

    fn remove_rows(&mut self, keys: &[u32]) -> usize {
        let mut rows = core::mem::take(&mut self.room.numbers);
        rows.clear();
        rows.extend(keys.iter().filter_map(|key| self.by_key.remove(key)));
        rows.sort_unstable();
        for &row in &rows {
            self.unbind(row);
            self.grid.remove(row);
        }
        push_gaps(&mut self.columns.went, &rows);
        self.room.numbers = rows;
        self.room.numbers.len()
    }

    /// Leaves the sources of the new rows in `room.numbers`.
    fn add_rows(&mut self, bound: &[(u32, u32)]) {
        self.room.numbers.clear();
        for &(key, source) in bound {
            let row = if let Some(&row) = self.by_key.get(&key) {
                self.unbind(row);
                row
            } else {
                self.columns.keys.push(residual(key, self.grid.last_key));
                self.room.numbers.push(source);
                *self.by_key.entry(key).or_insert(self.grid.add(key))
            };
            self.sources.resize(self.grid.keys.len(), 0);
            self.by_source.resize(self.by_source.len().max(source as usize + 1), UNBOUND);
            (self.by_source[source as usize], self.sources[row as usize]) = (row, source);
        }
    }

    /// Sorts the captured rows into `room.rows`, and gives the new ones their first words.
    fn list_rows(&mut self, changes: &Changes) {
        let mut rows = core::mem::take(&mut self.room.rows);
        rows.clear();
        let with_row =
            |(&source, at): (&u32, u64)| Some(u64::from(self.row_of(source)?) << 32 | at);
        rows.extend(changes.sources.iter().zip(0..).filter_map(with_row));
        rows.sort_unstable();
        let (grid, firsts) = (&mut self.grid, &mut self.columns.firsts);
        for row in self.room.numbers.iter().map(|&source| self.by_source[source as usize]) {
            let at = rows[rows.partition_point(|it| (it >> 32) < row.into())] as u32 as usize;
            let (new, stride) = (&changes.words[at * grid.width..][..grid.width], grid.stride());
            grid.words[row as usize * stride..][..new.len()].copy_from_slice(new);
            for cell in new.chunks(grid.lanes.max(1)) {
                for ((&word, last), firsts) in
                    cell.iter().zip(&mut grid.last_cell).zip(&mut *firsts)
                {
                    firsts.push(residual(word, core::mem::replace(last, word)));
                }
            }
        }
        self.room.rows = rows;
    }

    /// Leaves the cells that changed in `room.cells`.
    fn change_cells(&mut self, changes: &Changes) {
        let (grid, columns, cells) = (&mut self.grid, &mut self.columns, &mut self.room.cells);
        cells.clear();
        for (row, at) in self.room.rows.iter().map(|&it| ((it >> 32) as usize, it as u32 as usize))
        {
            let new = changes.words[at * grid.width..][..grid.width].chunks(grid.lanes.max(1));
            for (cell, new) in (row * grid.cells_per_row..).zip(new) {
                let words = &mut grid.words[cell * grid.lanes..][..new.len()];
                let mask =
                    words.iter().zip(new).rfold(0, |mask, (a, b)| mask << 1 | u32::from(a != b));
                if mask == 0 {
                    continue;
                }
                let is_sample = columns.masks.len() % 7 == 0;
                cells.push(cell as u32);
                columns.masks.push(mask ^ core::mem::replace(&mut grid.masks[cell], mask));
                for lane in ones(mask.into()) {
                    let motion = &mut grid.motions[cell * grid.lanes + lane];
                    let (expected, (order, bits)) =
                        (motion.predict(words[lane]), &mut self.orders[lane]);
                    columns.residuals[lane].push(residual(new[lane], expected[*order]));
                    for (bits, expected) in bits.iter_mut().zip(expected).take_while(|_| is_sample)
                    {
                        *bits +=
                            u64::from(u32::BITS - residual(new[lane], expected).leading_zeros());
                    }
                    motion.follow(&mut words[lane], new[lane]);
                }
            }
        }
    }

    /// Tells whether that changes the tail.
    fn edit_tail(&mut self, row: u32, new: &[u8]) -> bool {
        let (old, hunks) = (self.grid.tails[row as usize].clone(), &mut self.room.hunks);
        if **old == *new {
            return false;
        }
        hunks.clear();
        if new.len().min(old.len()) < SHORT_TAIL {
            hunks.push(Hunk { new: 0..new.len(), old: 0..old.len() });
        } else {
            Matcher::of_bytes(new, &old).align([old.len(), new.len()], 16, hunks);
        }
        let inserted: usize = hunks.iter().map(|hunk| hunk.new.len()).sum();
        if inserted >= SHORT_TAIL.max(new.len() / 2)
            && let Some(other) = self.find_tail(row, new)
        {
            self.columns.edits.extend([row, other + 1]);
            self.grid.tails[row as usize] = self.grid.tails[other as usize].clone();
            self.copied += new.len();
            return true;
        }
        self.columns.edits.extend([row, 0, self.room.hunks.len() as u32]);
        let mut done = 0;
        for Hunk { new: put, old: taken } in &self.room.hunks {
            let kept = taken.start - core::mem::replace(&mut done, taken.end);
            self.columns.edits.extend([kept, taken.len(), put.len()].map(|len| len as u32));
            self.bytes.extend_from_slice(&new[put.clone()]);
        }
        self.grid.tails[row as usize] = Arc::new(new.into());
        true
    }

    /// Another row that has this tail. If there is none, `row` is noted as having it.
    fn find_tail(&mut self, row: u32, tail: &[u8]) -> Option<u32> {
        if self.by_tail.len() > 4 * self.grid.keys.len() {
            self.by_tail.clear();
        }
        let hash = self.by_tail.hasher().hash_one(tail);
        self.by_tail.insert(hash, row).filter(|&other| **self.grid.tails[other as usize] == *tail)
    }

    /// Moves the series of the chunk to its payload, and picks the orders for the next.
    pub fn finish_chunk(&mut self, payload: &mut Payload) {
        for (order, bits) in &mut self.orders {
            payload.plain().push(*order as u8);
            let best = (0..ORDERS).min_by_key(|&it| (bits[it], it != *order));
            (*order, *bits) = (best.unwrap_or(*order), bits.map(|bits| bits / 4));
        }
        self.columns.all().for_each(|series| payload.add_numbers(series));
        payload.add_bytes(&mut self.bytes);
        payload.count(core::mem::take(&mut self.copied));
        self.next_step = 0;
    }
}
