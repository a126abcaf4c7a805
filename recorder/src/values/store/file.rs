//! The rows of one type, to and from a table of a file.

use alloc::sync::Arc;

use super::Values;
use crate::format::{FileType, Importer, Output, Result, Rows, TableId};
use crate::index::Row;
use crate::schema::Cache;
use crate::track::{BATCH_ROWS, RowSet};
use crate::values::value_type::ValueType;

impl ValueType {
    pub fn for_files(&self) -> Result<Arc<FileType>> {
        FileType::new(self.name, self.converter.clone())
    }
}

impl Values {
    /// See [`Track::watch`](crate::track::Track::watch).
    pub const fn watch(&mut self) -> &mut Option<RowSet> {
        &mut self.track.watch
    }

    /// Makes `row` that of `key` in a table, and has the next save write it.
    pub fn bind(&mut self, (table, output): (TableId, &mut Output), key: u32, row: Row) {
        output.bind(table, key, row.0);
        self.watch().get_or_insert_with(RowSet::new).insert(row);
    }

    /// Writes the rows that the watch has seen change, and starts to watch if it has not.
    pub fn save(&mut self, table: TableId, output: &mut Output) -> Result {
        let Self { ty, track, heap, .. } = self;
        let mut watch = track.watch.take_if(|watch| !watch.is_empty()).unwrap_or_else(RowSet::new);
        // A column that was cleared has lost rows.
        let len = track.matrix().words().len().checked_div(ty.width).unwrap_or(1);
        let rows =
            || watch.iter().take_while(|row| row.index() < len).map(|it| (it.0, track.row(it)));
        output.declare(table);
        if ty.has_references {
            for (source, row) in rows() {
                if heap.has_edits() {
                    heap.reach_all(&ty.shapes, ty.root, (row, 0));
                }
                output.write(table, source, row, heap)?;
            }
        } else {
            output.write_plain(table, rows());
        }
        if !output.shares_watches {
            watch.clear();
        }
        track.watch.get_or_insert(watch);
        Ok(())
    }

    /// The value of a row. `T` is the type of the values.
    pub fn get<T: 'static>(&self, row: Row) -> Option<T> {
        let (mut value, rows, mut cache) = (None, [row], Cache::default());
        self.ty.converter.build_into(
            self.track.row(row),
            &mut self.reader(&rows, &mut cache),
            &mut value,
        );
        value
    }

    /// Stores some different rows of a file in the frame being recorded. `pairs` has each, with the
    /// row to store it in.
    pub fn load(
        &mut self,
        rows: Rows<'_>,
        pairs: &[(u32, Row)],
        importer: &mut Importer,
    ) -> Result {
        let (width, mut done) = (self.ty.width, Ok(()));
        if self.ty.has_references {
            // Going by way of a value finds what has changed in its lists, and leaves only what a
            // recording could have.
            let converter = self.ty.converter.clone();
            return pairs.iter().try_for_each(|&(saved, row)| {
                let (words, mut reader) = rows.import(saved, importer)?;
                self.store_with(&[self.place_of(row).0], true, |new, writer| {
                    converter.convert((words, &mut reader), None, (new, writer));
                });
                Ok(())
            });
        }
        for pairs in pairs.chunks(self.track.rows_per_change()).take_while(|_| width > 0) {
            let places = &mut [0; BATCH_ROWS][..pairs.len()];
            places.iter_mut().zip(pairs).for_each(|(place, it)| *place = self.place_of(it.1).0);
            self.track.change(places, false, |new, _| {
                done = new.chunks_exact_mut(width).zip(pairs).try_for_each(|(new, &(saved, _))| {
                    let words = if rows.is_copy() {
                        rows.file.words(saved)
                    } else {
                        rows.import(saved, importer)?.0
                    };
                    new[..words.len()].copy_from_slice(words);
                    Ok(())
                });
            });
            core::mem::replace(&mut done, Ok(()))?;
        }
        done
    }
}
