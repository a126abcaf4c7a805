//! Carrying the values of one type between the tables of a live world and their column.

use alloc::sync::Arc;
use core::ops::Range;

use super::holders::Holders;
use super::placement::{Placement, Runs};
use crate::bits::{self, MASK_LEN};
use crate::index::{Place, Row};
use crate::schema::{Slice, SliceMut};
use crate::values::{Moment, Scan, Values};
use crate::world::adapter::Adapter;
use crate::world::component::{Component, Live};

pub(super) struct Link<A: Adapter> {
    pub component: Arc<dyn Component<A>>,
    /// In the tables that hold it per entity.
    pub holders: Holders,
    /// Whether the game has promised to mark every entity on which it changes this type.
    pub is_marked: bool,
    /// Whether the column has the values that the world had when the adapter last read it, or that a
    /// rollback has written since. The adapter's list of what changed can then be trusted. After any other
    /// restore the game has had its turn, and may have written past that list.
    pub is_in_step: bool,
    /// Whether the world and the column differ only in the rows that are stale, as far as the game
    /// has kept its promise. Hooks and changed handles make them differ in others.
    pub knows_stale: bool,
    /// Whether the adapter gives the columns that it says there are, once that has been tried.
    gives_columns: Option<bool>,
}

/// The tables that hold one type as a column.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    pub placement: &'a Placement,
    pub column: usize,
    pub tables: &'a [usize],
}

impl Parts<'_> {
    /// Asks for the first rows of each table. A small table is otherwise one wait after another.
    fn prefetch(self, values: &Values) {
        let all =
            self.tables.iter().filter_map(|&table| self.placement.runs_of(table, self.column));
        for place in all.filter_map(|runs| runs.place(0)) {
            values.track().matrix().span().ask(place.index(), 4);
        }
    }
}

/// One type in one table.
#[derive(Clone, Copy)]
struct Part<'a> {
    len: usize,
    runs: Runs<'a>,
    /// Whether only its stale rows need be looked at.
    is_selective: bool,
}

/// An entity that a restore must treat differently from its neighbours in one column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Exception {
    pub column: u32,
    pub table: u32,
    pub position: u32,
    /// Whether it is not to be written at all, or only not to be blended.
    pub is_passed_over: bool,
}

impl Exception {
    /// Those of `all`, which are in order, that are about one type in one table.
    pub fn all_in(all: &[Self], column: usize, table: usize) -> &[Self] {
        let key = (column as u32, table as u32);
        let rest = &all[all.partition_point(|it| (it.column, it.table) < key)..];
        &rest[..rest.partition_point(|it| (it.column, it.table) == key)]
    }

    /// Those of one type in one table that are at `position` or later.
    #[inline]
    fn all_from(all: &[Self], position: usize) -> &[Self] {
        &all[all.partition_point(|it| (it.position as usize) < position)..]
    }
}

impl<A: Adapter> Link<A> {
    pub fn new(component: Arc<dyn Component<A>>) -> Self {
        Self {
            component,
            holders: Holders::default(),
            is_marked: false,
            is_in_step: false,
            knows_stale: false,
            gives_columns: None,
        }
    }

    pub fn lacks_columns(&self) -> bool {
        self.gives_columns == Some(false)
    }

    pub fn has(&self, live: &Live<'_, A>, handle: A::Entity) -> bool {
        self.component.get(live, handle, &mut |_| ())
    }

    /// Whether only the stale rows of a table need be looked at.
    pub fn is_selective(&self, placement: &Placement, table: usize) -> bool {
        self.knows_stale && (self.is_marked || placement.tables()[table].is_still)
    }

    #[inline]
    fn part<'a>(&self, parts: Parts<'a>, table: usize) -> Option<Part<'a>> {
        let runs = parts.placement.runs_of(table, parts.column)?;
        let len = parts.placement.tables()[table].len;
        Some(Part { len, runs, is_selective: self.is_selective(parts.placement, table) })
    }

    /// Returns how often the places of a table did not follow one another.
    pub fn record_columns(
        &mut self,
        live: &mut Live<'_, A>,
        parts: Parts<'_>,
        values: &mut Values,
    ) -> usize {
        parts.prefetch(values);
        let (mut was_read, mut breaks) = (false, 0);
        self.component.read_columns(live, parts.tables, &mut |table, slice, changed| {
            if let Some(part) = self.part(parts, table) {
                breaks += record_slice(part, slice, changed.filter(|_| self.is_in_step), values);
                was_read = true;
            }
        });
        if let (Some(first), None | Some(false)) = (parts.tables.get(..1), self.gives_columns) {
            let mut was_written = false;
            self.component.modify_columns(live, first, &mut |_, _, _| {
                was_written = true;
                0
            });
            self.gives_columns = Some(was_read && was_written);
        }
        breaks
    }

    pub fn record_one(
        &self,
        live: &Live<'_, A>,
        handle: A::Entity,
        (values, row): (&mut Values, Row),
        is_fresh: bool,
    ) {
        self.component.get(live, handle, &mut |value| _ = values.record_one(value, row, is_fresh));
    }

    /// `exceptions` are in order.
    pub fn write_columns(
        &self,
        live: &mut Live<'_, A>,
        parts: Parts<'_>,
        (values, moment): (&mut Values, Moment<'_>),
        exceptions: &[Exception],
    ) {
        parts.prefetch(values);
        let mut last = None;
        self.component.modify_columns(live, parts.tables, &mut |table, first, slice| {
            // An adapter may give one table in many slices.
            if last.is_none_or(|(last, _, _)| last != table) {
                let exceptions = Exception::all_in(exceptions, parts.column, table);
                last = self.part(parts, table).map(|part| (table, part, exceptions));
            }
            let Some((_, part, exceptions)) = last else { return 0 };
            let positions = first..part.len.min(first + slice.len());
            write_slice(part, (slice, positions), (values, moment), exceptions)
        });
    }

    pub fn write_one(
        &self,
        live: &mut Live<'_, A>,
        handle: A::Entity,
        (values, row): (&mut Values, Row),
        moment: Moment<'_>,
    ) {
        self.component.modify(live, handle, &mut |value| values.write_one(moment, value, row));
    }

    /// Called when the column has been cleared.
    pub fn clear(&mut self) {
        self.holders.clear();
        (self.is_in_step, self.knows_stale, self.gives_columns) = (false, false, None);
    }
}

/// Records a column, or only its stale rows and those at the positions that have `changed`. Returns the
/// breaks between its stretches.
fn record_slice(
    part: Part<'_>,
    slice: &dyn Slice,
    changed: Option<&[u32]>,
    values: &mut Values,
) -> usize {
    for place in changed.into_iter().flatten().filter_map(|&it| part.runs.place(it as usize)) {
        values.mark_stale(place);
    }
    let (mut scan, mut breaks) = (Scan::new(values, slice), 0);
    for (first, place, len) in part.runs.stretches(0..part.len.min(slice.len())) {
        match part.is_selective || changed.is_some() {
            true => scan.run_stale(first, place, len),
            false => scan.run(first, place, len),
        }
        breaks += usize::from(first > 0);
    }
    scan.flush();
    breaks
}

/// Writes to `slice`, which has the `positions` of a table. Returns the mask of the changes.
fn write_slice(
    part: Part<'_>,
    (slice, positions): (&mut dyn SliceMut, Range<usize>),
    (values, moment): (&mut Values, Moment<'_>),
    exceptions: &[Exception],
) -> u64 {
    /// How many rows are overwritten before another look tells whether they are still busy.
    const BLIND: usize = 15 * MASK_LEN;
    let write_calm = if part.is_selective { Values::write_stale } else { Values::write_resting };
    let mut changed = 0;
    for (first, place, all) in part.runs.stretches(positions.clone()) {
        let mut end = 0;
        while let start = end
            && start < all
        {
            let (first, place) = (first + start, Place::new(place.index() + start));
            let (done, rest) = (first - positions.start, all - start);
            let ordinary = Exception::all_from(exceptions, first)
                .first()
                .map_or(rest, |next| rest.min(next.position as usize - first));
            if let (len @ 1.., written) = write_calm(values, moment, (slice, done), place, ordinary)
            {
                (end, changed) = (start + len, changed | written.unbounded_shl(done as u32));
                continue;
            }
            let len = MASK_LEN.min(rest);
            end = start + len;
            let mask = match part.is_selective {
                true => values.stale_asking_ahead((slice.span(), done, place), len),
                false => bits::first(len),
            };
            let (passed_over, jumping) = exception_masks(exceptions, first..first + len);
            if let mask @ 1.. = mask & !passed_over {
                let written = values.write(moment, (slice, done), place, (mask, jumping));
                changed |= written.unbounded_shl(done as u32);
            }
            // Only the first 64 changes are reported, so the rows after these need no comparison.
            let (next, blind) =
                (Place::new(place.index() + len), BLIND.min(ordinary.saturating_sub(len)));
            if !part.is_selective
                && blind > 0
                && values.overwrite(moment, (slice, done + len), next, blind)
            {
                end += blind;
            }
        }
    }
    changed
}

/// The masks of the exceptions at up to 64 positions: of those to pass over, and of those not to
/// blend.
#[inline]
pub(super) fn exception_masks(exceptions: &[Exception], positions: Range<usize>) -> (u64, u64) {
    let rest = Exception::all_from(exceptions, positions.start);
    let within = rest.iter().take_while(|it| (it.position as usize) < positions.end);
    within.fold((0, 0), |(passed_over, jumping), it| {
        let bit = 1 << (it.position as usize - positions.start);
        if it.is_passed_over { (passed_over | bit, jumping) } else { (passed_over, jumping | bit) }
    })
}
