//! The tables that a world has in a file.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;

use recorder_derive::Recordable;

use crate::format::{Catalog, Error, Result, Role, TableId};
use crate::world::adapter::{Adapter, SavedHandles};
use crate::world::history::Column;

/// The key of an entity is a number that only it has in the file.
pub(super) struct WorldTables {
    pub group: String,
    pub entities: TableId,
    /// It has a row for each entity in the frames that it jumps to.
    pub teleports: TableId,
    /// It has a row for each entity that was immune in the step before, is gone in this, and yet did not
    /// die immune: the game has resumed from a frame in which it was outside time.
    pub mortal: TableId,
    pub allocator: TableId,
    pub outsiders: TableId,
    pub unrecorded: TableId,
    pub since: TableId,
    /// By column. Each has a row for the entities that have its type.
    pub columns: Vec<TableId>,
}

#[derive(Recordable)]
pub(super) struct SavedEntity {
    pub handle: u64,
    pub is_immune: bool,
    /// Queries have the entities of one batch side by side, in the order of their positions.
    pub batch: u32,
    pub position: u32,
}

pub(super) type SavedAllocator = Option<Vec<u64>>;
pub(super) type SavedOutsiders = Vec<(String, u64)>;
/// The numbers of the tables that only other frames have recorded.
pub(super) type SavedUnrecorded = Vec<u32>;
/// The numbers of the tables that the first frame records, each with the frame that began to, unless that is 0.
pub(super) type SavedSince = Vec<(u32, u64)>;

impl WorldTables {
    pub fn new(catalog: &mut Catalog, columns: &[Column]) -> Result<Self> {
        let group = catalog.add_group("world", "");
        let mut tables = Self {
            entities: catalog.add_own::<SavedEntity>(&group, "entities")?,
            teleports: catalog.add_own::<()>(&group, "teleports")?,
            mortal: catalog.add_own::<()>(&group, "mortal")?,
            allocator: catalog.add_own::<SavedAllocator>(&group, "allocator")?,
            outsiders: catalog.add_own::<SavedOutsiders>(&group, "outsiders")?,
            unrecorded: catalog.add_own::<SavedUnrecorded>(&group, "unrecorded")?,
            since: catalog.add_own::<SavedSince>(&group, "since")?,
            columns: Vec::new(),
            group,
        };
        tables.follow(catalog, columns).map(|()| tables)
    }

    /// Adds the columns that are new.
    pub fn follow(&mut self, catalog: &mut Catalog, columns: &[Column]) -> Result {
        for column in &columns[self.columns.len()..] {
            self.columns.push(catalog.add(
                &self.group,
                Role::Component,
                column.ty().for_files()?,
            )?);
        }
        Ok(())
    }
}

pub fn saved_handles<A: Adapter>() -> Result<SavedHandles<A::Entity>> {
    let reason =
        "this adapter does not say how its handles are saved; set `Adapter::SAVED_HANDLES`";
    A::SAVED_HANDLES.ok_or_else(|| Error::unsaveable(type_name::<A>(), reason))
}

pub fn read_handle<E>(handles: &SavedHandles<E>, bits: u64) -> Result<E> {
    (handles.from_bits)(bits).ok_or(Error::Corrupt("a handle is none of this kind of world"))
}
