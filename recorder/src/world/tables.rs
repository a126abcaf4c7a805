//! Where each entity of the history is in the live world, as of the last census.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use super::history::{Lives, Location};
use super::id_set::IdSet;
use super::lists::Lists;
use crate::buffer::{Buffer, Room, append, lengthen};
use crate::index::EntityId;
use crate::memory::Footprint;

/// What the mirror knows of one entity.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// Where the last census found it. `None` if it is not in the world, or has come back since.
    pub location: Option<Location>,
    pub is_alive: bool,
    /// Whether the last census that found it found it immune. One that dies so stays dead.
    pub is_immune: bool,
    /// Whether the adapter may be keeping it.
    pub is_kept: bool,
    /// Whether its pause hooks have run, and its resume hooks not yet.
    pub is_paused: bool,
    /// Whether a determinism check is to leave it as it is.
    pub is_spared: bool,
    /// Whether the restore under way has passed over one of its components.
    pub is_passed_over: bool,
}

/// The entities for which the world and the history may disagree, other than in values. All work
/// on spawns, despawns, inserts and removals is done for these alone.
#[derive(Default)]
pub(super) struct Changed {
    pub since_record: IdSet,
    /// Since the last record or restore.
    pub since_restore: IdSet,
}

impl Changed {
    pub fn insert(&mut self, id: EntityId) {
        self.since_record.insert(id);
        self.since_restore.insert(id);
    }
}

/// Invariant: after a census, `ids[table][position]` has that `location`, and every living entity
/// has one. Between two, the tables can still list entities that the recorder has despawned.
pub(super) struct Tables {
    entries: Vec<Entry>,
    ids: Lists<EntityId>,
    flags: Vec<TableFlags>,
    pub changed: Changed,
    /// During a census, the entities that have lost their location.
    displaced: Vec<EntityId>,
    /// The locations that the recorder has emptied since the last census.
    vacated: Vec<Location>,
}

#[derive(Clone, Copy, Default)]
struct TableFlags {
    is_immune: bool,
    /// During a census, whether it has been listed.
    is_listed: bool,
}

impl Tables {
    pub fn new() -> Self {
        Self {
            entries: Vec::new(),
            ids: Lists::new(),
            flags: Vec::new(),
            changed: Changed::default(),
            displaced: Vec::new(),
            vacated: Vec::new(),
        }
    }

    /// The number of tables.
    #[inline]
    pub const fn count(&self) -> usize {
        self.flags.len()
    }

    #[inline]
    pub fn ids(&self, table: usize) -> &[EntityId] {
        &self.ids[table]
    }

    #[inline]
    pub fn is_immune(&self, table: usize) -> bool {
        self.flags[table].is_immune
    }

    /// The entities that the last census found.
    pub fn all_ids(&self) -> impl Iterator<Item = EntityId> {
        self.ids.iter().flatten().copied()
    }

    /// The same, with the set of changed entities to add to.
    pub fn ids_and_changed(&mut self) -> (impl Iterator<Item = EntityId>, &mut Changed) {
        (self.ids.iter().flatten().copied(), &mut self.changed)
    }

    /// The entities that the adapter may be keeping.
    pub fn kept(&self) -> impl Iterator<Item = EntityId> {
        (0..self.entries.len()).map(EntityId::new).filter(|&id| self[id].is_kept)
    }

    pub fn living_count(&self) -> usize {
        self.ids.iter().map(<[_]>::len).sum()
    }

    pub fn sort_by_location(&self, ids: &mut [EntityId]) {
        ids.sort_unstable_by_key(|&id| self[id].location);
    }

    pub fn change_table(&mut self, table: usize) {
        self.ids[table].iter().for_each(|&id| self.changed.insert(id));
    }

    pub fn change_all(&mut self) {
        (0..self.entries.len()).for_each(|index| self.changed.insert(EntityId::new(index)));
    }

    /// Ends a restore. What it passed over has to be looked at by the next one too.
    pub fn finish_restore(&mut self) {
        let entries = &mut self.entries;
        let is_passed_over =
            |id: EntityId| core::mem::take(&mut entries[id.index()].is_passed_over);
        self.changed.since_restore.retain(is_passed_over);
    }

    /// Adds an entity that a census has just found.
    pub fn add(&mut self, id: EntityId) {
        lengthen(&mut self.entries, id.index() + 1, Entry::default());
        self[id] = Entry { is_alive: true, ..Entry::default() };
    }

    /// Notes that the recorder has taken an entity out of the world.
    pub fn remove(&mut self, id: EntityId) {
        if let Some(location) = self[id].location.take() {
            append(&mut self.vacated, location);
        }
        self[id].is_alive = false;
        self.changed.insert(id);
    }

    /// Starts to list a table in a census. Tells whether what was known of it no longer holds.
    pub fn begin_table(&mut self, table: usize, is_immune: bool) -> bool {
        lengthen(&mut self.flags, table + 1, TableFlags { is_immune, is_listed: false });
        self.ids.grow(table + 1);
        let old =
            core::mem::replace(&mut self.flags[table], TableFlags { is_immune, is_listed: true });
        old.is_immune != is_immune
    }

    /// Ends a census for a table, and tells whether it was listed.
    pub fn end_table(&mut self, table: usize) -> bool {
        core::mem::take(&mut self.flags[table].is_listed)
    }

    /// Puts an entity at a location that is in its table, or just past its end.
    pub fn put(&mut self, id: EntityId, location: Location) {
        let (table, position) = (location.table as usize, location.position as usize);
        if position < self.ids[table].len() {
            self.displace(location);
            self.ids[table][position] = id;
        } else {
            self.ids.push(table, id);
        }
        self[id].location = Some(location);
        self.changed.insert(id);
    }

    fn displace(&mut self, location: Location) {
        let id = self.ids[location.table as usize][location.position as usize];
        if self[id].location.take_if(|taken| *taken == location).is_some() {
            append(&mut self.displaced, id);
        }
    }

    pub fn shorten(&mut self, table: usize, len: usize) {
        for position in len..self.ids[table].len() {
            self.displace(Location { table: table as u32, position: position as u32 });
        }
        self.ids[table].truncate(len);
    }

    /// Takes a location that the recorder emptied, and that the census passed as unchanged. What is
    /// there has arrived, even though it has the handle of the one that left.
    pub fn pop_refilled(&mut self) -> Option<Location> {
        core::iter::from_fn(|| self.vacated.pop()).find(|&location| {
            let id = self.ids[location.table as usize].get(location.position as usize);
            id.is_some_and(|id| self.entries[id.index()].location != Some(location))
        })
    }

    /// Takes an entity that the census has found nowhere, and marks it as gone.
    pub fn pop_missing(&mut self) -> Option<EntityId> {
        let is_missing = |id: &EntityId| {
            matches!(self.entries[id.index()], Entry { location: None, is_alive: true, .. })
        };
        let id = core::iter::from_fn(|| self.displaced.pop()).find(is_missing)?;
        self.remove(id);
        Some(id)
    }

    /// Gives room to the lists of all entities, and to those of each table.
    pub fn fit(&mut self, all: Room, each: Room) {
        self.entries.fit(all);
        self.displaced.fit(all);
        self.vacated.fit(all);
        self.changed.since_record.fit(all);
        self.changed.since_restore.fit(all);
        self.ids.fit(each);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.ids.clear();
        self.flags.iter_mut().for_each(|flags| flags.is_listed = false);
        self.changed.since_record.clear();
        self.changed.since_restore.clear();
        self.displaced.clear();
        self.vacated.clear();
    }

    pub fn footprint(&self, lives: &Lives, living: usize) -> Footprint {
        lives.apportion(self.entries.bytes(), living)
            + self.ids.footprint()
            + self.flags.fixed_footprint()
            + self.changed.since_record.footprint()
            + self.changed.since_restore.footprint()
            + self.displaced.fixed_footprint()
            + self.vacated.fixed_footprint()
    }
}

impl Index<EntityId> for Tables {
    type Output = Entry;

    #[inline]
    fn index(&self, id: EntityId) -> &Entry {
        &self.entries[id.index()]
    }
}

impl IndexMut<EntityId> for Tables {
    #[inline]
    fn index_mut(&mut self, id: EntityId) -> &mut Entry {
        &mut self.entries[id.index()]
    }
}
