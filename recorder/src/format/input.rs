//! The tables of a file, matched to those of a game.

use alloc::string::String;
use alloc::vec::Vec;

use super::catalog::{Catalog, Entry, TableId};
use super::error::{Error, Result};
use super::tables::{ChunkReader, Decoder, Line, Role};
use super::types::{Importer, Plan, blurred, make_plan};
use crate::schema::Reader;

/// What a loader reads a frame from.
#[derive(Default)]
pub(crate) struct Input {
    pub tables: Tables,
    pub importer: Importer,
    pub frame: u64,
    pub line: Line,
    /// The first frame of the history that is being built.
    pub first: u64,
    /// Whether every row has come, because the loader has not had the step before.
    pub is_whole: bool,
    /// Whether the game may have gone on after the steps that are aside.
    pub is_stream: bool,
}

#[derive(Default)]
pub(crate) struct Tables {
    pub catalog: Catalog,
    pub(super) chunks: ChunkReader,
    /// By the tables of the catalog, the number of one in the file.
    matches: Vec<Option<(usize, Plan)>>,
    /// For each table of the file that has been looked at, whether it has a match.
    is_matched: Vec<bool>,
}

/// A table of the file, and the way to its type.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub file: &'a Decoder,
    plan: &'a Plan,
}

impl Rows<'_> {
    /// The rows that came or changed in this step.
    pub fn written(&self) -> impl Iterator<Item = u32> + Clone {
        self.file.came.iter().chain(&self.file.changed).copied()
    }

    /// Whether the words of the file are those of the history.
    pub fn is_copy(&self) -> bool {
        self.plan.is_copy()
    }

    /// A row in the words of its type.
    pub fn import<'i>(
        &self,
        row: u32,
        importer: &'i mut Importer,
    ) -> Result<(&'i [u32], Reader<'i>)> {
        importer.import(self.plan, (self.file.words(row), self.file.tail(row)))
    }

    /// `T` is the type of the table.
    pub fn get<T: 'static>(&self, row: u32, importer: &mut Importer) -> Result<T> {
        let ((words, mut reader), mut value) = (self.import(row, importer)?, None::<T>);
        self.plan.target().converter.build_into(words, &mut reader, &mut value);
        Ok(value.expect("a table is read as the type that it was entered with"))
    }
}

impl Input {
    /// The only value of a table, if the file has one.
    pub fn only<T: 'static>(&mut self, table: TableId) -> Result<Option<T>> {
        let row = self.tables.get(table).and_then(|rows| Some((rows, rows.file.rows().next()?)));
        row.map(|(rows, row)| rows.get(row, &mut self.importer)).transpose()
    }

    /// Like [`Self::only`], if this step has changed it.
    pub fn changed<T: 'static>(&mut self, table: TableId) -> Result<Option<T>> {
        let row = self.tables.get(table).and_then(|rows| Some((rows, rows.written().next()?)));
        row.map(|(rows, row)| rows.get(row, &mut self.importer)).transpose()
    }

    /// Forgets the tables of an earlier history in the same file.
    pub(super) fn restart(&mut self) {
        self.importer.forget_plans();
        self.tables.matches.clear();
        self.tables.is_matched.clear();
    }
}

impl Tables {
    #[inline]
    pub fn get(&self, TableId(id): TableId) -> Option<Rows<'_>> {
        let (number, plan) = self.matches.get(id)?.as_ref()?;
        Some(Rows { file: &self.chunks.tables()[*number], plan })
    }

    /// The number in the file of the table that one has been matched to.
    pub fn number(&self, TableId(id): TableId) -> Option<usize> {
        Some(self.matches.get(id)?.as_ref()?.0)
    }

    /// Matches the tables that the last step has declared: by name, then by alias, and then by a
    /// name that differs only in its types of numbers, if nothing else has such a one.
    pub(super) fn match_new(&mut self) -> Result {
        let (tables, entries) = (self.chunks.tables(), &self.catalog.entries);
        let new = self.is_matched.len()..tables.len();
        if new.is_empty() {
            return Ok(());
        }
        self.is_matched.resize(new.end, false);
        self.matches.resize_with(entries.len(), || None);
        for pass in 0..3 {
            let is_named = |entry: &Entry, number: usize| {
                let saved = &tables[number].declaration;
                (saved.role == entry.role && saved.group == entry.group)
                    && match pass {
                        0 => entry.names[0] == saved.name,
                        1 => entry.names.contains(&saved.name),
                        _ => blurred(&entry.names[0]) == blurred(&saved.name),
                    }
            };
            for (id, entry) in entries.iter().enumerate() {
                let mut free =
                    new.clone().filter(|&it| !self.is_matched[it] && is_named(entry, it));
                let Some(number) = self.matches[id].is_none().then(|| free.next()).flatten() else {
                    continue;
                };
                let rivals = entries
                    .iter()
                    .zip(&self.matches)
                    .filter(|(it, found)| found.is_none() && is_named(it, number));
                if pass < 2 || (free.next().is_none() && rivals.count() == 1) {
                    let saved = &tables[number].declaration;
                    let plan = make_plan((&saved.name, &saved.description), &entry.ty)?;
                    (self.matches[id], self.is_matched[number]) = (Some((number, plan)), true);
                }
            }
        }
        Ok(())
    }

    /// Refuses a file that has types, of which the game has none, or a world of which it has none.
    pub(super) fn check_game(&self, name: &str, is_own_game: bool) -> Result {
        let tables = || self.chunks.tables().iter().map(|it| &it.declaration).zip(&self.is_matched);
        let foreign = |of: &dyn Fn(Role, &str) -> bool| {
            let mut found = tables().filter(|(it, _)| of(it.role, &it.group));
            found.clone().next().filter(|_| !found.any(|(_, is_matched)| *is_matched))
        };
        let found = foreign(&|role, group| role == Role::Component && group == "world")
            .or_else(|| foreign(&|role, _| matches!(role, Role::Component | Role::Value)));
        match found {
            None => Ok(()),
            Some(_) if !is_own_game => Err(Error::OtherGame { name: name.into() }),
            Some((saved, _)) => {
                let reason = "the game tracks neither this nor any other type of the file; if it has \
                              been renamed, add `alias = ..`";
                Err(Error::incompatible(reason).of_type(&saved.name))
            }
        }
    }

    /// The types and fields that only the file has, and those that only the game has.
    pub(super) fn differences(&self) -> [Vec<String>; 2] {
        let saved = self.chunks.tables().iter().map(|it| &it.declaration).zip(&self.is_matched);
        let unmatched = saved.filter(|(it, is_matched)| it.role != Role::Own && !**is_matched);
        let (mut dropped, mut filled) =
            (unmatched.map(|(it, _)| it.name.clone()).collect(), Vec::new());
        for (id, entry) in self.catalog.entries.iter().enumerate() {
            match (self.get(TableId(id)), entry.role) {
                (_, Role::Own) | (None, Role::Event) => {}
                (Some(rows), _) => rows.plan.report(&mut dropped, &mut filled),
                (None, Role::Value | Role::Component) => filled.push(entry.names[0].clone()),
            }
        }
        [dropped, filled].map(|mut paths: Vec<String>| {
            paths.sort_unstable();
            paths.dedup();
            paths
        })
    }
}
