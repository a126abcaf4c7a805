//! The mirror itself, and what it knows of entities. `record` has the way from the world to the
//! history, and `restore`, `order` and `resume` the way back. `marks` lets both pass over what has not changed.

mod batches;
mod branches;
mod existence;
#[cfg(feature = "file")]
mod loading;
mod marks;
mod moves;
mod order;
mod record;
mod restore;
mod resume;
mod room;
mod viewing;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;

use super::link::{Exception, Link};
use super::placement::Placement;
use crate::branch::Branch;
use crate::buffer::{Buffer, append};
use crate::error::Error;
use crate::handles::Handles;
use crate::index::EntityId;
use crate::prefetch::AT_ONCE;
use crate::schema::Slice;
use crate::world::adapter::{Adapter, Departure, Key, Revival, Storage};
use crate::world::census::LastCensus;
use crate::world::component::{Component, Live};
use crate::world::directory::Directory;
use crate::world::history::{History, Location, News, State};
use crate::world::id_set::IdSet;
use crate::world::tables::{Entry, Tables};

/// Untracked entities that die more often than once in this many frames count as churn.
const QUIET_FRAMES: u64 = 64;

/// Invariant: there is one link for each column of the history, in the same order. An id is in use
/// while its entity is alive or a member.
pub struct Mirror<A: Adapter> {
    adapter: A,
    world_id: Option<u64>,
    /// Where the world was in memory at the last census.
    address: usize,
    census: LastCensus<A::Entity>,
    tables: Tables,
    directory: Directory<A::Entity>,
    placement: Placement,
    links: Vec<Link<A>>,
    /// The columns whose storage in a table can change.
    unsteady: Vec<usize>,
    still_markers: Vec<Marker<A>>,
    has_promises: bool,
    /// Whether the game has promised to despawn only through the recorder.
    is_told_of_despawns: bool,
    /// The entities that the game has marked since the last census.
    marks: Vec<A::Entity>,
    /// The types that every frame has recorded.
    recorded_types: Vec<TypeId>,
    last_untracked_death: Option<u64>,
    /// The first frame for which the allocator is worth saving again.
    churns_until: u64,
    is_in_check: bool,
    /// The branch and the frame that the world shows, while the history is on a detour without it.
    left: Option<(Branch, u64)>,
    /// Whether this is the world of a view, and the entities that the game has spawned there.
    is_second: bool,
    others: IdSet,
    /// Whether a window has filled, or been reserved for.
    must_not_allocate: bool,
    buffers: Buffers<A::Entity>,
    #[cfg(feature = "file")]
    pub loaded: crate::world::loaded::Loaded<A::Entity>,
}

/// A component type whose entities change only when they are marked.
pub struct Marker<A: Adapter> {
    pub storage: fn(&A, &A::World, usize) -> Storage,
    pub has: fn(&A, &A::World, A::Entity) -> bool,
}

/// Lists that are only kept for their memory.
struct Buffers<E> {
    ids: Vec<EntityId>,
    types: Vec<u32>,
    gained: Vec<usize>,
    tables: Vec<usize>,
    exceptions: Vec<Exception>,
    revivals: Vec<Revival<E>>,
    order: Vec<(Location, EntityId)>,
    handles: Vec<E>,
    allocator: Vec<u64>,
    news: Vec<(EntityId, News)>,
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
            address: 0,
            census: LastCensus::new(),
            tables: Tables::new(),
            directory: Directory::new(),
            placement: Placement::new(),
            links: Vec::new(),
            unsteady: Vec::new(),
            still_markers: Vec::new(),
            has_promises: false,
            is_told_of_despawns: false,
            marks: Vec::new(),
            recorded_types: Vec::new(),
            last_untracked_death: None,
            churns_until: 0,
            is_in_check: false,
            left: None,
            is_second: false,
            others: IdSet::default(),
            must_not_allocate: false,
            #[cfg(feature = "file")]
            loaded: Default::default(),
            buffers: Buffers {
                ids: Vec::new(),
                types: Vec::new(),
                gained: Vec::new(),
                tables: Vec::new(),
                exceptions: Vec::new(),
                revivals: Vec::new(),
                order: Vec::new(),
                handles: Vec::new(),
                allocator: Vec::new(),
                news: Vec::new(),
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

    pub fn add_link(&mut self, component: Arc<dyn Component<A>>, has_fixed_storage: bool) {
        self.unsteady.extend((!has_fixed_storage).then_some(self.links.len()));
        append(&mut self.links, Link::new(component));
        self.buffers.gained.hold(self.links.len());
        self.recorded_types.hold(self.links.len());
    }

    /// The component type of each column.
    pub fn components(&self) -> impl Iterator<Item = &Arc<dyn Component<A>>> {
        self.links.iter().map(|link| &link.component)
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

    /// See [`Directory::named`].
    pub fn named(
        &self,
        history: &History<A::Entity>,
        name: A::Entity,
    ) -> impl Iterator<Item = EntityId> {
        self.directory.named(history, name)
    }

    /// The handles that differ from the names in the frame shown.
    pub fn handles(&self) -> Handles<'_> {
        self.directory.mapping().handles()
    }

    pub fn check_world(&self, world: &A::World) -> Result<(), Error> {
        let is_other = self.world_id.is_some_and(|id| self.adapter.world_id(world) != Some(id));
        if is_other { Err(Error::WrongWorld) } else { Ok(()) }
    }

    /// Whether `world` is this one, and not that of `other`. Without ids, that is if it is where only this
    /// one was, and has most of its entities.
    pub fn is_of(&self, world: &A::World, other: &Self) -> bool {
        if self.world_id.is_some() {
            return self.check_world(world).is_ok();
        }
        let address = core::ptr::from_ref(world).addr();
        let has = |&id: &EntityId| self.adapter.contains(world, self.handle(id));
        address == self.address
            && address != other.address
            && 2 * self.tables.all_ids().filter(has).count() > self.tables.all_ids().count()
    }

    pub fn check_columns(&self, history: &History<A::Entity>) -> Result<(), Error> {
        match self.links.iter().position(Link::lacks_columns) {
            Some(index) => Err(Error::MissingColumn(history.columns()[index].ty().name)),
            None => Ok(()),
        }
    }

    /// A determinism check is one long restore: what it brings back must not count as immune.
    pub fn set_in_check(&mut self, is_in_check: bool) {
        if core::mem::replace(&mut self.is_in_check, is_in_check) != is_in_check {
            self.distrust_marks();
        }
    }

    /// What showing the frame at the cursor means for an entity.
    #[inline]
    pub fn goal(&self, history: &History<A::Entity>, world: &A::World, id: EntityId) -> Goal {
        let Entry { is_alive, is_immune, is_spared, .. } = self.tables[id];
        if is_immune || is_spared {
            return Goal::LeftAlone;
        }
        if !history.lives().is_member(id) {
            let mut columns = history.columns().iter().enumerate();
            if !is_alive
                || !columns.any(|(at, it)| it.covers(history.cursor()) && self.has(world, id, at))
            {
                return Goal::LeftAlone;
            }
        }
        match history.state(id) {
            State::Absent => Goal::Absent,
            State::Immune => Goal::LeftAlone,
            State::Untracked | State::Tracked => Goal::Present,
        }
    }

    /// Asks for what is known of up to [`AT_ONCE`] entities.
    fn prefetch(&self, history: &History<A::Entity>, ids: &[EntityId]) {
        ids.iter().for_each(|&id| self.tables.prefetch(id));
        history.prefetch(ids);
    }

    /// The entity at `index` of a list that is being gone through. Now and then, it asks for the next
    /// few.
    #[inline]
    fn next_of(&self, history: &History<A::Entity>, ids: &[EntityId], index: usize) -> EntityId {
        if index.is_multiple_of(AT_ONCE) {
            self.prefetch(history, &ids[index..ids.len().min(index + AT_ONCE)]);
        }
        ids[index]
    }

    /// Whether a living entity has a component in the world.
    #[inline]
    fn has(&self, world: &A::World, id: EntityId, column: usize) -> bool {
        let table =
            self.tables[id].location().map(|at| &self.placement.tables()[at.table as usize]);
        let ask = || {
            self.links[column].component.look(&self.adapter, world, self.handle(id), &mut |_| ())
        };
        table
            .filter(|table| column < table.asked)
            .and_then(|table| table.has(column))
            .unwrap_or_else(ask)
    }

    /// Keeps the skipped fields of a component that is about to leave the world.
    #[inline]
    fn keep_skipped(
        &self,
        history: &mut History<A::Entity>,
        world: &A::World,
        id: EntityId,
        column: usize,
    ) {
        if history.columns()[column].ty().has_kept
            && !self.is_second
            && let Some(row) = history.last_row(id, column)
        {
            let values = history.columns_mut()[column].values_mut();
            let keep = &mut |value: &dyn Slice| values.keep_skipped(value, row);
            self.links[column].component.look(&self.adapter, world, self.handle(id), keep);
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
            (0..self.links.len()).for_each(|column| self.keep_skipped(history, world, id, column));
            self.tables[id].is_kept = true;
        }
        let recorded = if is_spared { &[] } else { &self.recorded_types[..] };
        self.adapter
            .despawn(world, Departure { entity, key: is_kept.then_some(Key(id)), recorded });
        self.tables.remove(id);
        if !is_member && !is_spared {
            self.directory.release(history.lives_mut(), id);
        } else if !is_spared && history.lives().born(id).is_none() {
            self.directory.unlist(id);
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
        newest.into_iter().for_each(|frame| self.move_cursor(history, frame));
        let (living, changed) = self.tables.ids_and_changed();
        history.truncate(newest.is_some(), living, &mut |id| changed.insert(id));
        for (link, column) in self.links.iter_mut().zip(history.columns()) {
            // The next frame finds out again whether the adapter gives its columns.
            if !column.is_active() || link.lacks_columns() {
                link.clear();
            }
        }
        if newest.is_none() {
            self.world_id = None;
            self.placement.clear();
        }
        self.follow_range(history);
    }

    /// Catches up with a change of the history's range.
    pub fn follow_range(&mut self, history: &mut History<A::Entity>) {
        while let ids @ [_, ..] = history.next_expired() {
            self.prefetch(history, ids);
            self.directory.prefetch_ids(ids);
            for _ in 0..ids.len() {
                history.pop_expired().into_iter().for_each(|id| self.let_go(history, id));
            }
        }
        #[cfg(feature = "file")]
        self.loaded.follow_range(history.range());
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

    pub fn clear(&mut self, history: &mut History<A::Entity>) {
        self.adapter.discard_pending();
        self.tables.kept().for_each(|id| self.adapter.forget(Key(id)));
        self.census.clear();
        self.tables.clear();
        self.directory.clear();
        self.placement.clear();
        self.marks.clear();
        self.links.iter_mut().for_each(Link::clear);
        self.recorded_types.clear();
        (self.world_id, self.last_untracked_death, self.churns_until) = (None, None, 0);
        (self.is_in_check, self.left) = (false, None);
        #[cfg(feature = "file")]
        self.loaded.clear();
        history.clear();
    }
}
