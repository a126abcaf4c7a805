//! Finding out who came, went or moved, by comparing each table with how it last was.

use alloc::vec::Vec;
use core::hash::Hash;

use super::directory::Directory;
use super::history::{Lives, Location};
use super::lists::Lists;
use super::tables::Tables;
use crate::buffer::{Buffer, Room, append};
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::prefetch::AT_ONCE;
use crate::simd::vectorized;

/// What an [`Adapter`](crate::world::Adapter) lists its entities to.
pub struct Census<'a, E> {
    last: &'a mut LastCensus<E>,
    tables: &'a mut Tables,
    directory: &'a mut Directory<E>,
    lives: &'a mut Lives,
    is_in_restore: bool,
    knows_despawns: bool,
}

/// The handles in each table, to compare the next census with.
pub(super) struct LastCensus<E> {
    handles: Lists<E>,
    /// The entities that a restore has brought back, and that turned out to be immune. They are
    /// restored all the same, and count as immune from the next census on.
    immune_later: Vec<EntityId>,
    /// During a census, the entities that are listed where they were not, and are still to be looked up.
    arrivals: Vec<(E, Location)>,
}

impl<E> core::fmt::Debug for Census<'_, E> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Census").finish_non_exhaustive()
    }
}

impl<E: Copy + Eq + Hash> Census<'_, E> {
    /// Lists the entities of a table, such as an archetype. A world without tables can use 0 for
    /// the entities in time and 1 for the immune ones.
    ///
    /// Tables are numbered from 0, keep their numbers, and are listed at most once. One that is not
    /// listed is empty. Entities that are where
    /// they were in the last census cost almost nothing.
    pub fn table(&mut self, index: usize, is_immune: bool, entities: impl IntoIterator<Item = E>) {
        self.begin_table(index, is_immune);
        let (mut entities, mut position) = (entities.into_iter(), 0);
        loop {
            let (known, arrival) = skip_known(&self.last.handles[index][position..], &mut entities);
            position += known;
            let Some(arrival) = arrival else { break };
            self.arrive(arrival, Location { table: index as u32, position: position as u32 });
            position += 1;
        }
        self.shorten(index, position);
    }

    /// Whether the recorder knows of every despawn since the last census. It does when it looks again
    /// during a restore, and in a game [without direct
    /// despawns](super::WorldRecorder::without_direct_despawns). An adapter can then leave out any work
    /// that only serves to get whole handles for [`table_of_ids`](Self::table_of_ids).
    #[must_use]
    pub const fn knows_despawns(&self) -> bool {
        self.knows_despawns
    }

    /// Like [`table`](Self::table), for an ECS whose tables have only a part of each handle, which no
    /// two living entities share. `ids` has that part for each of `entities`, and `id_of` takes it from
    /// a handle. If the census [knows of all despawns](Self::knows_despawns), it compares only those,
    /// and passes over most of `entities` with [`Iterator::nth`].
    pub fn table_of_ids(
        &mut self,
        index: usize,
        is_immune: bool,
        entities: impl IntoIterator<Item = E>,
        ids: &[u32],
        id_of: impl Fn(E) -> u32,
    ) {
        if !self.knows_despawns {
            return self.table(index, is_immune, entities);
        }
        self.begin_table(index, is_immune);
        let (mut entities, mut position) = (entities.into_iter(), 0);
        loop {
            // Where the recorder has despawned, the same id can be another entity's.
            let end = self.tables.next_vacated(index, position).min(ids.len());
            let known = &self.last.handles[index][position..];
            let same = count_same(known, ids.get(position..end).unwrap_or_default(), &id_of);
            position += same;
            let Some(arrival) = (position < ids.len()).then(|| entities.nth(same)).flatten() else {
                break;
            };
            if self.last.handles[index].get(position) != Some(&arrival) {
                self.arrive(arrival, Location { table: index as u32, position: position as u32 });
            }
            position += 1;
        }
        self.shorten(index, position);
    }

    fn begin_table(&mut self, index: usize, is_immune: bool) {
        self.last.handles.grow(index + 1);
        if self.tables.begin_table(index, is_immune) {
            self.shorten(index, 0);
        }
    }

    #[inline(never)]
    fn arrive(&mut self, handle: E, location: Location) {
        match self.last.handles[location.table as usize].get_mut(location.position as usize) {
            Some(listed) => *listed = handle,
            None => self.last.handles.push(location.table as usize, handle),
        }
        self.tables.prefetch_location(location);
        self.last.arrivals.reserve_exact(AT_ONCE - self.last.arrivals.len());
        self.last.arrivals.push((handle, location));
        if self.last.arrivals.len() == AT_ONCE {
            self.look_up_arrivals();
        }
    }

    fn look_up_arrivals(&mut self) {
        self.last.arrivals.iter().for_each(|&(_, location)| self.tables.prefetch_listed(location));
        let handles = self.last.arrivals.iter().map(|(handle, _)| *handle);
        let known = self.directory.all_living(self.tables, handles);
        for (index, known) in known.into_iter().enumerate().take(self.last.arrivals.len()) {
            let (handle, location) = self.last.arrivals[index];
            self.put((handle, known), location);
        }
        self.last.arrivals.clear();
    }

    /// Takes a handle, with the living entity that is `known` to have it.
    #[inline]
    fn put(&mut self, (handle, known): (E, Option<EntityId>), location: Location) {
        let id = known.unwrap_or_else(|| {
            let id = self.lives.add();
            self.tables.add(id);
            self.directory.add(id, handle);
            id
        });
        self.tables.put(id, location);
        let is_immune = self.tables.is_immune(location.table as usize);
        if self.is_in_restore && known.is_some() && is_immune && !self.tables[id].is_immune {
            append(&mut self.last.immune_later, id);
        } else {
            self.tables[id].is_immune = is_immune;
        }
    }

    fn shorten(&mut self, table: usize, len: usize) {
        self.tables.shorten(table, len);
        self.last.handles[table].truncate(len);
    }
}

impl<E: Copy + Eq + Hash> LastCensus<E> {
    pub const fn new() -> Self {
        Self { handles: Lists::new(), immune_later: Vec::new(), arrivals: Vec::new() }
    }

    /// Brings `tables` and `directory` up to date with what `list` lists. Returns the number of
    /// entities that a frame had, and that have gone without being members.
    pub fn take(
        &mut self,
        (tables, directory, lives): (&mut Tables, &mut Directory<E>, &mut Lives),
        (is_in_restore, knows_despawns): (bool, bool),
        list: &mut dyn FnMut(&mut Census<'_, E>),
    ) -> usize {
        if knows_despawns {
            tables.sort_vacated();
        }
        let mut census =
            Census { last: self, tables, directory, lives, is_in_restore, knows_despawns };
        list(&mut census);
        census.look_up_arrivals();
        for table in 0..census.tables.count() {
            if !census.tables.end_table(table) {
                census.shorten(table, 0);
            }
        }
        while let Some(location) = census.tables.pop_refilled() {
            let handle = census.last.handle_at(location);
            census.put((handle, census.directory.living(census.tables, handle)), location);
        }
        let mut untracked = 0;
        while let Some(id) = tables.pop_missing() {
            if !lives.is_member(id) && !tables[id].is_spared {
                untracked += usize::from(lives.born(id).is_some());
                directory.release(lives, id);
            }
        }
        while let Some(id) = self.immune_later.pop_if(|_| !is_in_restore) {
            if let Some(Location { table, .. }) = tables[id].location() {
                tables[id].is_immune = tables.is_immune(table as usize);
                tables.changed.insert(id);
            }
        }
        untracked
    }

    /// Notes that the entity at `location` has changed places with the last of its table.
    pub fn swap_with_last(&mut self, tables: &mut Tables, location: Location) {
        let handles = &mut self.handles[location.table as usize];
        let last = handles.len() - 1;
        handles.swap(location.position as usize, last);
        tables.swap_with_last(location);
    }

    /// The handle at a location.
    pub fn handle_at(&self, Location { table, position }: Location) -> E {
        self.handles[table as usize][position as usize]
    }

    pub fn immune_later(&self) -> &[EntityId] {
        &self.immune_later
    }

    /// See [`Tables::forget_from`].
    pub fn forget_from(&mut self, tables: &mut Tables, ids: usize) {
        for table in 0..tables.count() {
            let mut listed = tables.ids(table).iter();
            self.handles[table].retain(|_| listed.next().is_some_and(|id| id.index() < ids));
        }
        self.immune_later.retain(|id| id.index() < ids);
        tables.forget_from(ids);
    }

    pub fn fit(&mut self, each_table: Room) {
        self.handles.fit(each_table);
        self.arrivals.hold(AT_ONCE);
    }

    pub fn clear(&mut self) {
        self.handles.clear();
        self.immune_later.clear();
        self.arrivals.clear();
    }

    pub fn footprint(&self) -> Footprint {
        self.handles.footprint()
            + Footprint::fixed(self.arrivals.bytes())
            + self.immune_later.fixed_footprint()
    }
}

/// The number of `entities` that are as `known` has them, and the first that is not.
#[inline]
fn skip_known<E: Copy + Eq>(
    known: &[E],
    entities: &mut impl Iterator<Item = E>,
) -> (usize, Option<E>) {
    for (position, known) in known.iter().enumerate() {
        match entities.next() {
            Some(entity) if entity == *known => {}
            other => return (position, other),
        }
    }
    (known.len(), entities.next())
}

/// The number of `ids` that are those of the handles in `known`.
#[inline]
fn count_same<E: Copy>(known: &[E], ids: &[u32], id_of: impl Fn(E) -> u32) -> usize {
    const STEP: usize = 16;
    let difference = |(&handle, id): (&E, &u32)| id_of(handle) ^ id;
    let steps = known.as_chunks::<STEP>().0.iter().zip(ids.as_chunks::<STEP>().0);
    let is_same = |(a, b): &(&[E; STEP], &[u32; STEP])| {
        a.iter().zip(*b).map(difference).fold(0, |a, b| a | b) == 0
    };
    let same = STEP * vectorized!(steps.take_while(is_same).count());
    same + known[same..].iter().zip(&ids[same..]).take_while(|&it| difference(it) == 0).count()
}
