//! The mirror itself: looking at the world, and recording it. `restore` has the way back.

mod restore;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;

use super::link::{Entities, Link};
use super::placement::Exception;
use crate::buffer::{Buffer, Room, append};
use crate::error::Error;
use crate::handles::Handles;
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::world::adapter::{Adapter, Departure, Key, Revival};
use crate::world::census::LastCensus;
use crate::world::component::{Component, Live};
use crate::world::directory::Directory;
use crate::world::history::{History, Location, State};
use crate::world::id_set::IdSet;
use crate::world::tables::{Entry, Tables};

/// Untracked entities that die more often than once in this many frames count as churn.
const QUIET_FRAMES: u64 = 64;

/// Invariant: there is one link for each column of the history, in the same order. An id is in use
/// while its entity is alive or a member.
pub struct Mirror<A: Adapter> {
    adapter: A,
    world_id: Option<u64>,
    census: LastCensus<A::Entity>,
    tables: Tables,
    directory: Directory<A::Entity>,
    links: Vec<Link<A>>,
    /// The types that every frame has recorded.
    recorded_types: Vec<TypeId>,
    last_untracked_death: Option<u64>,
    /// The first frame for which the allocator is worth saving again.
    churns_until: u64,
    is_in_check: bool,
    buffers: Buffers<A::Entity>,
}

/// Lists that are only kept for their memory.
struct Buffers<E> {
    ids: Vec<EntityId>,
    losing: IdSet,
    exceptions: Vec<Exception>,
    revivals: Vec<Revival<E>>,
    order: Vec<(Location, EntityId)>,
    handles: Vec<E>,
    allocator: Vec<u64>,
}

/// What showing the frame at the cursor means for an entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Absent,
    Present,
    LeftAlone,
}

impl<A: Adapter> Mirror<A> {
    pub fn new(adapter: A) -> Self {
        Self {
            adapter,
            world_id: None,
            census: LastCensus::new(),
            tables: Tables::new(),
            directory: Directory::new(),
            links: Vec::new(),
            recorded_types: Vec::new(),
            last_untracked_death: None,
            churns_until: 0,
            is_in_check: false,
            buffers: Buffers {
                ids: Vec::new(),
                losing: IdSet::default(),
                exceptions: Vec::new(),
                revivals: Vec::new(),
                order: Vec::new(),
                handles: Vec::new(),
                allocator: Vec::new(),
            },
        }
    }

    pub const fn adapter(&self) -> &A {
        &self.adapter
    }

    pub const fn adapter_mut(&mut self) -> &mut A {
        &mut self.adapter
    }

    pub const fn live<'a>(&'a mut self, world: &'a mut A::World) -> Live<'a, A> {
        Live { adapter: &mut self.adapter, world }
    }

    pub fn add_link(&mut self, component: Arc<dyn Component<A>>) {
        append(&mut self.links, Link::new(component));
        self.recorded_types.hold(self.links.len());
    }

    /// The component type of each column.
    pub fn components(&self) -> impl Iterator<Item = &Arc<dyn Component<A>>> {
        self.links.iter().map(Link::component)
    }

    pub const fn tables(&self) -> &Tables {
        &self.tables
    }

    pub fn entry(&self, id: EntityId) -> Entry {
        self.tables[id]
    }

    /// Changes what is known of an entity, which the next restore is then to look at.
    pub fn edit_entry(&mut self, id: EntityId, edit: impl FnOnce(&mut Entry)) {
        edit(&mut self.tables[id]);
        self.tables.changed.insert(id);
    }

    pub fn handle(&self, id: EntityId) -> A::Entity {
        self.directory.handle(id)
    }

    /// The entity with this handle, if the last census found it.
    pub fn living(&self, handle: A::Entity) -> Option<EntityId> {
        self.directory.living(&self.tables, handle)
    }

    /// See [`Directory::find`].
    pub fn find(&self, history: &History<A::Entity>, handle: A::Entity) -> Option<EntityId> {
        self.directory.find(history, &self.tables, handle)
    }

    /// The handles that differ from the names in the frame shown.
    pub fn handles(&self) -> Handles<'_> {
        self.directory.mapping().handles()
    }

    pub fn check_world(&self, world: &A::World) -> Result<(), Error> {
        let is_other = self.world_id.is_some_and(|id| self.adapter.world_id(world) != Some(id));
        if is_other { Err(Error::WrongWorld) } else { Ok(()) }
    }

    pub fn check_columns(&self, history: &History<A::Entity>) -> Result<(), Error> {
        match self.links.iter().position(Link::lacks_columns) {
            Some(index) => Err(Error::MissingColumn(history.columns()[index].ty().name)),
            None => Ok(()),
        }
    }

    /// Looks at the world. Returns the number of untracked entities that have gone.
    pub fn take_census(&mut self, history: &mut History<A::Entity>, world: &mut A::World) -> usize {
        self.take_census_in(history, world, self.is_in_check)
    }

    /// A determinism check is one long restore: what it brings back must not count as immune.
    pub const fn set_in_check(&mut self, is_in_check: bool) {
        self.is_in_check = is_in_check;
    }

    fn take_census_in(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        is_in_restore: bool,
    ) -> usize {
        let Self { adapter, tables, directory, .. } = self;
        let known = (&mut *tables, &mut *directory, history.lives_mut());
        let gone =
            self.census.take(known, is_in_restore, &mut |census| adapter.entities(world, census));
        let live = Live { adapter, world };
        for (link, column) in self.links.iter_mut().zip(history.columns_mut()) {
            link.survey(&live, Entities { tables, directory }, column);
        }
        gone
    }

    /// Records the world as `frame`, in which the entities with the handles `teleports` jump.
    pub fn record(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        frame: u64,
        teleports: &[A::Entity],
    ) {
        self.world_id = self.adapter.world_id(world);
        let untracked_deaths = self.take_census(history, world);
        let Self { adapter, tables, directory, buffers, .. } = self;
        let mut live = Live { adapter, world };
        history.begin(frame);
        if history.columns_mut().iter_mut().fold(false, |is_new, it| is_new | it.begin(frame)) {
            tables.change_all();
        }
        for (link, column) in self.links.iter_mut().zip(history.columns_mut()) {
            link.record(&mut live, Entities { tables, directory }, column, &mut buffers.ids);
            column.commit(frame);
        }
        directory.take_renamed(|id| tables.changed.since_record.insert(id));
        for &id in tables.changed.since_record.as_slice() {
            let Entry { is_alive, is_immune, location, .. } = tables[id];
            match is_alive {
                true => history.record_entity(
                    id,
                    directory.handle(id),
                    is_immune,
                    location.filter(|_| A::ARRANGES),
                ),
                false => history.record_absence(id),
            }
        }
        tables.changed.since_record.clear();
        tables.changed.since_restore.clear();
        for id in teleports.iter().filter_map(|&handle| directory.living(tables, handle)) {
            history.record_teleport(id);
        }

        // Untracked entities do not rewind, so amid their churn no saved state would make handles
        // repeat. It would only let them fill the history.
        let previous = (untracked_deaths > 0).then(|| self.last_untracked_death.replace(frame));
        if previous.flatten().is_some_and(|previous| frame.abs_diff(previous) < QUIET_FRAMES) {
            self.churns_until = frame.saturating_add(QUIET_FRAMES);
        }
        buffers.allocator.clear();
        history.commit((frame >= self.churns_until).then(|| {
            adapter.save_allocator(world, &mut buffers.allocator);
            &buffers.allocator[..]
        }));
        self.follow_range(history);
    }

    /// What showing the frame at the cursor means for an entity.
    pub fn goal(
        &mut self,
        history: &History<A::Entity>,
        world: &mut A::World,
        id: EntityId,
    ) -> Goal {
        let Entry { is_alive, is_immune, is_spared, .. } = self.tables[id];
        if is_immune || is_spared {
            return Goal::LeftAlone;
        }
        if !history.lives().is_member(id) {
            let (handle, live) = (self.handle(id), Live { adapter: &mut self.adapter, world });
            let columns = self.links.iter().zip(history.columns());
            let mut links = columns.filter(|(_, column)| column.covers(history.cursor()));
            if !is_alive || !links.any(|(link, _)| link.has(&live, &self.tables, id, handle)) {
                return Goal::LeftAlone;
            }
        }
        match history.lives().state(id) {
            State::Absent => Goal::Absent,
            State::Immune => Goal::LeftAlone,
            State::Untracked | State::Tracked => Goal::Present,
        }
    }

    /// Takes a living entity out of the world. If it `may_return`, and a frame could ask for that,
    /// the adapter gets to keep it.
    pub fn despawn(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        id: EntityId,
        may_return: bool,
    ) {
        let (Entry { is_immune, is_spared, .. }, entity) = (self.tables[id], self.handle(id));
        let is_member = history.lives().is_member(id);
        let is_kept = is_spared || (may_return && is_member && !is_immune);
        if is_kept {
            let live = Live { adapter: &mut self.adapter, world };
            for (link, column) in self.links.iter().zip(history.columns_mut()) {
                link.keep_skipped(&live, column, id, entity);
            }
            self.tables[id].is_kept = true;
        }
        let recorded = if is_spared { &[] } else { &self.recorded_types[..] };
        self.adapter
            .despawn(world, Departure { entity, key: is_kept.then_some(Key(id)), recorded });
        self.tables.remove(id);
        if !is_member && !is_spared {
            self.directory.release(history.lives_mut(), id);
        }
    }

    /// Makes the living entity `spawned`, which no frame has, the entity `id`, which is gone.
    pub fn substitute(
        &mut self,
        history: &mut History<A::Entity>,
        id: EntityId,
        spawned: EntityId,
    ) {
        let handle = self.handle(spawned);
        self.tables.remove(spawned);
        self.directory.release(history.lives_mut(), spawned);
        self.directory.rename(history.lives(), id, handle);
        self.edit_entry(id, |entry| (entry.is_alive, entry.is_paused) = (true, false));
    }

    /// Undoes [`Self::substitute`] for an entity that is gone again.
    pub fn end_substitution(&mut self, id: EntityId, handle: A::Entity, entry: Entry) {
        debug_assert!(!self.tables[id].is_alive && !entry.is_alive);
        self.directory.set_handle(id, handle);
        self.edit_entry(id, |now| *now = entry);
    }

    /// Forgets the frames after `newest`, or the only one.
    pub fn truncate(&mut self, history: &mut History<A::Entity>, newest: Option<u64>) {
        if let Some(frame) = newest {
            self.seek_entities(history, frame);
            self.seek_columns(history, 0.0);
            self.seek_locations(history);
        }
        let (living, changed) = self.tables.ids_and_changed();
        history.truncate(newest.is_some(), living, &mut |id| changed.insert(id));
        for (link, column) in self.links.iter_mut().zip(history.columns()) {
            // The next frame finds out again whether the adapter gives its columns.
            if !column.is_active() || link.lacks_columns() {
                link.clear();
            }
        }
        self.world_id = self.world_id.filter(|_| newest.is_some());
        self.follow_range(history);
    }

    /// Catches up with a change of the history's range.
    pub fn follow_range(&mut self, history: &mut History<A::Entity>) {
        while let Some(id) = history.pop_expired() {
            self.let_go(history, id);
        }
        let first = history.range().map(|range| *range.start());
        let whole =
            history.columns().iter().filter(|it| first.is_some_and(|first| it.covers(first)));
        self.recorded_types.clear();
        self.recorded_types.extend(whole.map(|column| column.ty().id));
    }

    /// Drops what is kept for an entity that is no member, and its id if it is gone.
    pub fn let_go(&mut self, history: &mut History<A::Entity>, id: EntityId) {
        if core::mem::take(&mut self.tables[id].is_kept) {
            self.adapter.forget(Key(id));
        }
        if !self.tables[id].is_alive {
            self.directory.release(history.lives_mut(), id);
        }
    }

    /// Makes room for `entities` entities, here and in the history. `each` is for each table and
    /// column.
    pub fn hold(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        entities: usize,
        each: Room,
    ) {
        self.fit(history, Room::For(entities), each);
        self.adapter.reserve(world, entities);
        let live = Live { adapter: &mut self.adapter, world };
        for (link, column) in self.links.iter_mut().zip(history.columns_mut()) {
            link.fit(&live, &self.tables, column, Room::For(entities), each);
        }
    }

    /// An upper bound on what [`Self::hold`] allocates for each entity, beside its values.
    pub fn bytes_per_entity(&self) -> usize {
        const BOOKKEEPING: usize = 256;
        let handle = size_of::<A::Entity>();
        BOOKKEEPING + 12 * handle + self.tables.count() * (handle + 4) + self.links.len() * 16
    }

    /// Frees the room that is not in use, here and in the history.
    pub fn shrink(&mut self, history: &mut History<A::Entity>) {
        self.fit(history, Room::Least, Room::Least);
        self.adapter.shrink();
        self.links
            .iter_mut()
            .zip(history.columns_mut())
            .for_each(|(link, column)| link.shrink(column));
    }

    fn fit(&mut self, history: &mut History<A::Entity>, all: Room, each: Room) {
        history.fit(all);
        self.tables.fit(all, each);
        self.census.fit(each);
        self.directory.fit(all);
        let Buffers { ids, losing, exceptions, revivals, order, handles, allocator } =
            &mut self.buffers;
        ids.fit(all);
        losing.fit(all);
        exceptions.fit(all);
        revivals.fit(all);
        allocator.fit(if let Room::For(entities) = all { Room::For(entities + 2) } else { all });
        if A::ARRANGES {
            order.fit(all);
            handles.fit(all);
        }
    }

    pub fn clear(&mut self, history: &mut History<A::Entity>) {
        self.adapter.discard_pending();
        self.tables.kept().for_each(|id| self.adapter.forget(Key(id)));
        self.census.clear();
        self.tables.clear();
        self.directory.clear();
        self.links.iter_mut().for_each(Link::clear);
        self.recorded_types.clear();
        (self.world_id, self.last_untracked_death, self.churns_until) = (None, None, 0);
        self.is_in_check = false;
        history.clear();
    }

    /// The footprint of each column, with that of its link.
    pub fn column_footprints(
        &self,
        history: &History<A::Entity>,
    ) -> impl Iterator<Item = Footprint> {
        let (living, columns) =
            (self.tables.living_count(), self.links.iter().zip(history.columns()));
        columns
            .map(move |(link, column)| link.footprint() + column.footprint(history.lives(), living))
    }

    /// The footprint of all else, here and in the history.
    pub fn entity_footprint(&self, history: &History<A::Entity>) -> Footprint {
        let Buffers { ids, losing, exceptions, revivals, order, handles, allocator } =
            &self.buffers;
        let buffers =
            ids.bytes() + exceptions.bytes() + revivals.bytes() + order.bytes() + handles.bytes();
        let (lives, living) = (history.lives(), self.tables.living_count());
        Footprint {
            fixed: self.links.bytes() + self.recorded_types.bytes(),
            history: 0,
            spare: buffers,
        } + losing.footprint()
            + allocator.fixed_footprint()
            + history.footprint(living)
            + self.tables.footprint(lives, living)
            + self.directory.footprint(lives, living)
            + self.census.footprint()
            + self.adapter.footprint()
    }
}
