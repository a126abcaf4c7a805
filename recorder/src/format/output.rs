//! Where the parts of a timeline put what has changed.

use alloc::vec::Vec;

use super::catalog::{Catalog, Entry, TableId};
use super::error::Result;
use super::tables::{Changes, Declaration, Step};
use super::types::Exporter;
use crate::heap::Heap;
use crate::schema::{Codec, Recordable, Scratch};

/// One history on its way to one file.
#[derive(Default)]
pub(crate) struct Output {
    pub catalog: Catalog,
    /// The step that is being captured.
    pub step: Step,
    /// Whether frames have been discarded since the last step. The heap may then have given the
    /// numbers of their entries to others.
    pub is_cut: bool,
    /// Whether the file has the other branches of the history, if there are any.
    pub has_branches: bool,
    /// Whether another output takes the same frame next, and so needs the changes that the histories have noted.
    pub shares_watches: bool,
    /// By the tables of the catalog.
    outlets: Vec<Outlet>,
    declared: usize,
    exporter: Exporter,
    scratch: Scratch,
}

#[derive(Default)]
struct Outlet {
    /// Its number in the file, once that has it.
    number: Option<usize>,
    /// By source: 1 if the file has the tail of the row that follows, and that row.
    last_rows: Vec<u32>,
    /// The keys of the rows that only the last frame has.
    passing: Vec<u32>,
}

impl Output {
    /// Makes sure that the file has a table, even if that has no rows.
    #[inline]
    pub fn declare(&mut self, TableId(id): TableId) -> usize {
        match self.outlets.get(id).and_then(|outlet| outlet.number) {
            Some(number) if number < self.step.tables.len() => number,
            _ => self.make_room(id),
        }
    }

    /// The number of a table in the file, once that has it.
    pub fn number(&self, TableId(id): TableId) -> Option<usize> {
        self.outlets.get(id)?.number
    }

    #[cold]
    fn make_room(&mut self, id: usize) -> usize {
        self.outlets.resize_with(self.catalog.entries.len(), Outlet::default);
        let number = *self.outlets[id].number.get_or_insert_with(|| {
            let Entry { group, role, names, ty } = &self.catalog.entries[id];
            let (group, name, description) =
                (group.clone(), names[0].clone(), ty.description.clone());
            self.step.declared.push(Declaration { group, role: *role, name, description });
            self.declared += 1;
            self.declared - 1
        });
        self.step.tables.resize_with(self.declared.max(self.step.tables.len()), Changes::default);
        number
    }

    fn changes(&mut self, table: TableId) -> &mut Changes {
        let number = self.declare(table);
        &mut self.step.tables[number]
    }

    pub fn remove(&mut self, table: TableId, key: u32) {
        self.changes(table).went.push(key);
    }

    /// Says that the row of `key` is the one from `source`, which is then to be [written](Self::write).
    pub fn bind(&mut self, table: TableId, key: u32, source: u32) {
        self.changes(table).bound.push((key, source));
        let stride = self.catalog.entries[table.0].ty.description.width() + 1;
        let is_known = self.outlets[table.0].last_rows.get_mut(source as usize * stride);
        is_known.into_iter().for_each(|is_known| *is_known = 0);
    }

    /// Copies a row that has no references.
    #[inline]
    pub fn write_plain<'a>(
        &mut self,
        table: TableId,
        rows: impl Iterator<Item = (u32, &'a [u32])>,
    ) {
        let width = self.catalog.entries[table.0].ty.description.width();
        let changes = self.changes(table);
        for (source, row) in rows {
            changes.sources.push(source);
            changes.words.extend_from_slice(&row[..width]);
        }
    }

    /// Copies a row, and its tail unless the file has that.
    pub fn write(&mut self, table: TableId, source: u32, row: &[u32], heap: &Heap) -> Result {
        self.write_plain(table, [(source, row)].into_iter());
        let (number, ty) = (self.declare(table), &self.catalog.entries[table.0].ty);
        let (changes, width) = (&mut self.step.tables[number], ty.description.width());
        let start = changes.words.len() - width;
        ty.references(row, &mut |lanes| changes.words[start..][lanes].fill(0));
        if !ty.description.has_tails() {
            return Ok(());
        }
        let (last_rows, start) =
            (&mut self.outlets[table.0].last_rows, source as usize * (width + 1));
        last_rows.resize(last_rows.len().max(start + width + 1), 0);
        let (is_known, last) = last_rows[start..].split_at_mut(1);
        if self.is_cut || is_known[0] == 0 || !ty.have_same_tail(last, row) {
            let tails = (&mut changes.tail_words, self.catalog.is_lenient);
            self.exporter.write_tail(ty, (row, heap), tails)?;
            changes.tails.push((source, changes.tail_words.len()));
            is_known[0] = 1;
            last[..width].copy_from_slice(&row[..width]);
        }
        Ok(())
    }

    /// Makes `value` the row of `key`. `T` is the type of the table.
    pub fn set<T: Recordable>(
        &mut self,
        table: TableId,
        (key, source): (u32, u32),
        value: &T,
    ) -> Result {
        let mut scratch = core::mem::take(&mut self.scratch);
        let (row, mut writer) = scratch.start(self.catalog.entries[table.0].ty.width());
        T::schema().store(value, row, 0, &mut writer);
        self.bind(table, key, source);
        let written = self.write(table, source, &scratch.words, &scratch.heap);
        scratch.finish();
        self.scratch = scratch;
        written
    }

    /// Replaces the rows of a table whose rows last for one frame.
    pub fn set_passing<'a, T: Recordable>(
        &mut self,
        table: TableId,
        rows: impl Iterator<Item = (u32, &'a T)>,
    ) -> Result {
        if let Some(Outlet { number: Some(_), passing, .. }) = self.outlets.get_mut(table.0)
            && !passing.is_empty()
        {
            let mut passing = core::mem::take(passing);
            self.changes(table).went.append(&mut passing);
            self.outlets[table.0].passing = passing;
        }
        for ((key, value), source) in rows.zip(0..) {
            self.set(table, (key, source), value)?;
            self.outlets[table.0].passing.push(key);
        }
        Ok(())
    }
}
