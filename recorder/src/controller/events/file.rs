//! The events of one type, as a table whose rows last for one frame.

use alloc::boxed::Box;
use core::any::{Any, TypeId};

use super::{AnyLog, Events, Log};
use crate::branch::BranchEdit;
use crate::format::{
    Catalog, FileType, Input, Loader, Output, Part, Parts, Result, Role, Saver, TableId, Walk,
};
use crate::memory::Footprint;
use crate::schema::Recordable;

struct EventLoader<E> {
    table: TableId,
    log: Log<E>,
    budget: Option<usize>,
}

impl Events {
    pub fn file_parts(&mut self, parts: &mut Parts<'_>) {
        self.logs.iter_mut().for_each(|log| parts.add(log.as_part()));
    }
}

impl<E: Recordable + Clone> Part for Log<E> {
    fn kind(&self) -> TypeId {
        TypeId::of::<Self>()
    }

    fn saver(&self, catalog: &mut Catalog) -> Result<Saver> {
        Ok(Box::new(catalog.add("", Role::Event, FileType::of::<E>()?)?))
    }

    fn save(&mut self, saver: &mut Saver, output: &mut Output, _: Walk) -> Result {
        let (Some(&table), Some(frame)) = (saver.downcast_ref(), output.step.frame) else {
            return Ok(());
        };
        output.set_passing(table, (0..).zip(self.events.at(frame)))
    }

    fn loader(&self, catalog: &mut Catalog) -> Result<Box<dyn Loader>> {
        let (table, budget) =
            (catalog.add("", Role::Event, FileType::of::<E>()?)?, catalog.retention.budget);
        Ok(Box::new(EventLoader { table, log: Self::new(), budget }))
    }

    fn adopt(&mut self, loader: Box<dyn Loader>) {
        if let Ok(loader) = (loader as Box<dyn Any>).downcast::<EventLoader<E>>() {
            (self.events, self.event_bytes) = (loader.log.events, loader.log.event_bytes);
        }
    }
}

impl<E: Recordable + Clone> Loader for EventLoader<E> {
    fn read(&mut self, Input { tables, importer, frame, .. }: &mut Input) -> Result {
        let Some(rows) = tables.get(self.table).filter(|rows| !rows.file.came.is_empty()) else {
            return Ok(());
        };
        let mut came = rows.file.came.clone();
        came.sort_unstable_by_key(|&row| rows.file.key(row));
        came.into_iter()
            .try_for_each(|row| rows.get(row, importer).map(|it| self.log.push(*frame, it)))
    }

    fn truncate_after(&mut self, frame: u64) {
        self.log.truncate_after(frame, None);
    }

    fn branch(&mut self, edit: BranchEdit) {
        self.log.branch(edit, None);
    }

    fn discard_before(&mut self, frame: u64) {
        self.log.discard_before(frame, self.budget.map(|budget| budget / 16));
    }

    fn footprint(&self) -> Footprint {
        self.log.footprint()
    }
}
