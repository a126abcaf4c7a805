//! Where each entity of the history is in the live world, as of the last census.

use alloc::vec::Vec;
use core::num::NonZeroU32;
use core::ops::{Index, IndexMut};

use super::by_id::ById;
use super::history::{Lives, Location};
use super::id_set::IdSet;
use super::lists::Lists;
use super::rooms::Rooms;
use crate::bit_set::BitSet;
use crate::buffer::{Buffer, Room, append, lengthen};
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::prefetch::AT_ONCE;

/// What the mirror knows of one entity.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    /// See [`Self::location`]. Counting tables from 1 spares the `Option` a word.
    at: Option<(NonZeroU32, u32)>,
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
    /// Whether it is from a file or another world, and has not been in this world yet.
    pub is_loaded: bool,
    /// Whether it has come back bare, and the game is yet to be told.
    is_bare: bool,
}

// Every entity has one, and four fit in a line of the cache.
const _: () = assert!(size_of::<Entry>() == 16);

impl Entry {
    /// Where the last census found it. `None` if it is not in the world, or has come back since.
    #[inline]
    pub fn location(&self) -> Option<Location> {
        self.at.map(|(table, position)| Location { table: table.get() - 1, position })
    }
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
    #[inline]
    pub fn insert(&mut self, id: EntityId) {
        self.since_record.insert(id);
        self.since_restore.insert(id);
    }

    pub fn expect(&mut self, ids: usize) {
        let rooms = Rooms { changed: Room::For(ids), ..Rooms::for_crowd(ids) };
        self.since_record.fit(rooms);
        self.since_restore.fit(rooms);
    }
}

/// Invariant: after a census, `ids[table][position]` has that `location`, and every living entity
/// has one. Between two, the tables can still list entities that the recorder has despawned.
pub(super) struct Tables {
    entries: ById<Entry>,
    ids: Lists<EntityId>,
    flags: Vec<TableFlags>,
    pub changed: Changed,
    /// During a census, the entities that have lost their location.
    displaced: Vec<EntityId>,
    /// The locations that the recorder has emptied since the last census.
    vacated: Vec<Location>,
    /// Those that are alive and bare, and some that have left again.
    bare: BitSet<EntityId>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct TableFlags {
    is_immune: bool,
    /// During a census, whether it has been listed.
    is_listed: bool,
    /// Whether a restore has left it in another order than its frame has.
    pub may_be_in_disorder: bool,
    /// Whether an entity has come to it or moved in it, after the first frame.
    pub has_churned: bool,
    /// Whether the adapter has swapped entities in it, and so has the memory for that.
    pub has_swapped: bool,
}

impl Tables {
    pub fn new() -> Self {
        Self {
            entries: ById::new(),
            ids: Lists::new(),
            flags: Vec::new(),
            changed: Changed::default(),
            displaced: Vec::new(),
            vacated: Vec::new(),
            bare: BitSet::new(),
        }
    }

    #[inline]
    pub fn prefetch(&self, id: EntityId) {
        self.entries.prefetch(id);
    }

    #[inline]
    pub fn prefetch_location(&self, Location { table, position }: Location) {
        crate::prefetch::item(self.ids[table as usize].get(position as usize));
    }

    /// Asks for the entry of the entity that is listed at a location.
    #[inline]
    pub fn prefetch_listed(&self, Location { table, position }: Location) {
        self.ids[table as usize]
            .get(position as usize)
            .into_iter()
            .for_each(|&id| self.prefetch(id));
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

    #[inline]
    pub fn flags(&mut self, table: usize) -> &mut TableFlags {
        &mut self.flags[table]
    }

    /// Notes that the order of every table has been recorded.
    pub fn note_order(&mut self) {
        self.flags.iter_mut().for_each(|flags| flags.may_be_in_disorder = false);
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
        ids.sort_unstable_by_key(|&id| self[id].location());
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
        let is_passed_over = |id: EntityId| core::mem::take(&mut entries[id].is_passed_over);
        self.changed.since_restore.retain(is_passed_over);
    }

    /// Adds an entity that a census has just found.
    pub fn add(&mut self, id: EntityId) {
        self.entries.set(id, Entry { is_alive: true, ..Entry::default() }, Entry::default());
    }

    /// Adds an entity that only the history has.
    pub fn add_loaded(&mut self, id: EntityId, is_immune: bool) {
        self.entries.set(
            id,
            Entry { is_loaded: true, is_immune, ..Entry::default() },
            Entry::default(),
        );
    }

    /// Notes that the recorder has brought an entity back.
    pub fn revive(&mut self, id: EntityId, is_bare: bool) {
        let entry = &mut self.entries[id];
        (entry.is_alive, entry.is_kept, entry.is_loaded) = (true, false, false);
        entry.is_bare |= is_bare;
        if entry.is_bare {
            self.bare.insert(id);
        }
    }

    /// One that has left again stays bare until it is back.
    pub fn take_bare(&mut self) -> impl Iterator<Item = EntityId> {
        self.bare.drain().filter(|&id| {
            let entry = &mut self.entries[id];
            entry.is_alive && core::mem::take(&mut entry.is_bare)
        })
    }

    /// Notes that the recorder has taken an entity out of the world.
    pub fn remove(&mut self, id: EntityId) {
        self.vacate(id);
        (self[id].at, self[id].is_alive) = (None, false);
        self.changed.insert(id);
    }

    /// Makes the next census look at the whole handle in an entity's place.
    pub fn vacate(&mut self, id: EntityId) {
        self[id].location().into_iter().for_each(|at| append(&mut self.vacated, at));
    }

    /// Starts to list a table in a census. Tells whether what was known of it no longer holds.
    pub fn begin_table(&mut self, table: usize, is_immune: bool) -> bool {
        lengthen(&mut self.flags, table + 1, TableFlags { is_immune, ..TableFlags::default() });
        self.ids.grow(table + 1);
        self.flags[table].is_listed = true;
        core::mem::replace(&mut self.flags[table].is_immune, is_immune) != is_immune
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
        self.locate(id, location);
    }

    #[inline]
    fn locate(&mut self, id: EntityId, location: Location) {
        self[id].at = Some((NonZeroU32::MIN.saturating_add(location.table), location.position));
        self.changed.insert(id);
    }

    /// Notes that the entity at `location` has changed places with the last of its table.
    pub fn swap_with_last(&mut self, location: Location) {
        let ids = &mut self.ids[location.table as usize];
        let (position, last) = (location.position as usize, ids.len() - 1);
        ids.swap(position, last);
        let [first, second] = [ids[position], ids[last]];
        self.locate(first, location);
        self.locate(second, Location { position: last as u32, ..location });
    }

    fn displace(&mut self, location: Location) {
        let id = self.ids[location.table as usize][location.position as usize];
        if self[id].location() == Some(location) {
            self[id].at = None;
            append(&mut self.displaced, id);
        }
    }

    pub fn shorten(&mut self, table: usize, len: usize) {
        self.ids[table].iter().skip(len).take(AT_ONCE).for_each(|&id| self.prefetch(id));
        for position in len..self.ids[table].len() {
            self.displace(Location { table: table as u32, position: position as u32 });
        }
        self.ids[table].truncate(len);
    }

    pub fn sort_vacated(&mut self) {
        self.vacated.sort_unstable();
    }

    /// The first position from `position` on that the recorder has emptied, once those are sorted.
    #[inline]
    pub fn next_vacated(&self, table: usize, position: usize) -> usize {
        let from = Location { table: table as u32, position: position as u32 };
        let next = self.vacated.get(self.vacated.partition_point(|&it| it < from));
        next.filter(|it| it.table == from.table).map_or(usize::MAX, |it| it.position as usize)
    }

    /// Takes a location that the recorder emptied, and that the census passed as unchanged. What is
    /// there has arrived, even though it has the handle of the one that left.
    pub fn pop_refilled(&mut self) -> Option<Location> {
        core::iter::from_fn(|| self.vacated.pop()).find(|&location| {
            let id = self.ids[location.table as usize].get(location.position as usize);
            id.is_some_and(|&id| self.entries[id].location() != Some(location))
        })
    }

    /// Takes an entity that the census has found nowhere, and marks it as gone.
    pub fn pop_missing(&mut self) -> Option<EntityId> {
        let is_missing =
            |id: &EntityId| matches!(self.entries[*id], Entry { at: None, is_alive: true, .. });
        let id = core::iter::from_fn(|| self.displaced.pop()).find(is_missing)?;
        self.remove(id);
        Some(id)
    }

    /// Whether the recorder has despawned any since the last census.
    pub const fn has_gaps(&self) -> bool {
        !self.vacated.is_empty()
    }

    /// Forgets the ids from `ids` on. The others move up.
    pub fn forget_from(&mut self, ids: usize) {
        debug_assert!(!self.has_gaps());
        for table in 0..self.count() {
            self.ids[table].retain(|id| id.index() < ids);
            for position in 0..self.ids[table].len() {
                let location = Location { table: table as u32, position: position as u32 };
                self.locate(self.ids[table][position], location);
            }
        }
        self.entries.truncate(ids);
        self.bare.shorten(ids);
        self.changed.since_record.shorten(ids);
        self.changed.since_restore.shorten(ids);
    }

    pub fn fit(&mut self, rooms: Rooms) {
        self.entries.fit(rooms.ids);
        self.displaced.fit(rooms.changed);
        self.vacated.fit(rooms.changed);
        self.changed.since_record.fit(rooms);
        self.changed.since_restore.fit(rooms);
        self.bare.fit(rooms.ids);
        self.ids.fit(rooms.each);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.ids.clear();
        self.flags.iter_mut().for_each(|flags| {
            *flags = TableFlags { is_immune: flags.is_immune, ..TableFlags::default() }
        });
        self.changed.since_record.clear();
        self.changed.since_restore.clear();
        self.displaced.clear();
        self.vacated.clear();
        self.bare.clear();
    }

    pub fn footprint(&self, lives: &Lives, living: usize) -> Footprint {
        lives.apportion(self.entries.bytes(), living)
            + self.ids.footprint()
            + self.flags.fixed_footprint()
            + self.changed.since_record.footprint()
            + self.changed.since_restore.footprint()
            + self.bare.footprint()
            + self.displaced.fixed_footprint()
            + self.vacated.fixed_footprint()
    }
}

impl Index<EntityId> for Tables {
    type Output = Entry;

    #[inline]
    fn index(&self, id: EntityId) -> &Entry {
        &self.entries[id]
    }
}

impl IndexMut<EntityId> for Tables {
    #[inline]
    fn index_mut(&mut self, id: EntityId) -> &mut Entry {
        &mut self.entries[id]
    }
}
