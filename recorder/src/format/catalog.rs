//! The tables that a game has.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::error::{Error, Result};
use super::tables::Role;
use super::types::FileType;
use crate::retention::Retention;
use crate::schema::Recordable;

/// The position of a table in a catalog. That in a file can be another.
#[derive(Clone, Copy)]
pub(crate) struct TableId(pub(super) usize);

#[derive(Default)]
pub(crate) struct Catalog {
    pub(super) entries: Vec<Entry>,
    /// That of the part which is entering its tables.
    pub scope: &'static str,
    /// What a loader is to keep.
    pub retention: Retention,
    /// Whether its tables are only to be inspected. What cannot be saved is then left out, and no error.
    pub is_lenient: bool,
    /// The scope and the kind of each group.
    groups: Vec<(&'static str, String)>,
}

pub(super) struct Entry {
    pub group: String,
    pub role: Role,
    /// Its name, and then its aliases.
    pub names: Vec<String>,
    pub ty: Arc<FileType>,
}

impl Catalog {
    /// Names a group in the scope. Those of one `kind` can only be told apart by their order.
    pub fn add_group(&mut self, prefix: &str, kind: &str) -> String {
        let earlier = self.groups.iter().filter(|it| (it.0, &*it.1) == (self.scope, kind)).count();
        self.groups.push((self.scope, kind.into()));
        let name = [self.scope, if self.scope.is_empty() { "" } else { "/" }, prefix].concat();
        if earlier == 0 { name } else { format!("{name}#{}", earlier + 1) }
    }

    pub fn add(&mut self, group: &str, role: Role, ty: Arc<FileType>) -> Result<TableId> {
        let is_namesake =
            |it: &Entry| it.role == role && it.group == group && it.names[0] == ty.name();
        if !self.is_lenient {
            ty.check_saveable()?;
        }
        if !self.is_lenient && self.entries.iter().any(is_namesake) {
            let reason = "another type has this name too; give one `#[record(name = \"..\")]`";
            return Err(Error::unsaveable(ty.name(), reason));
        }
        self.entries.push(Entry { group: group.into(), role, names: ty.names.clone(), ty });
        Ok(TableId(self.entries.len() - 1))
    }

    /// Adds a table of the library's own.
    pub fn add_own<T: Recordable>(&mut self, group: &str, name: &str) -> Result<TableId> {
        let (names, ty) = (alloc::vec![name.into()], FileType::of::<T>()?);
        ty.check_saveable()?;
        self.entries.push(Entry { group: group.into(), role: Role::Own, names, ty });
        Ok(TableId(self.entries.len() - 1))
    }
}
