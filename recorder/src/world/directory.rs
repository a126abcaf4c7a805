//! Which handle of the live world stands for which entity of the history.

use core::hash::Hash;

use super::former::FormerHandles;
use super::handle_table::HandleTable;
use super::history::{History, Lives, State};
use super::mapping::Mapping;
use super::renamed::{Alias, Renamed};
use super::rooms::Rooms;
use super::tables::Tables;
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::prefetch::AT_ONCE;

/// An entity that comes back and cannot have its old handle gets a new one. Its id stays, and
/// the [mapping](Self::mapping) then leads from its name in the frame shown to that handle.
///
/// Invariant: `handles` lists each id in use, but for the dead of other branches. No two living entities have the same handle,
/// but the dead keep their last, which the world may have issued again.
pub(super) struct Directory<E> {
    handles: HandleTable<E>,
    former: FormerHandles<E>,
    renamed: Renamed<E>,
}

impl<E: Copy + Eq + Hash> Directory<E> {
    pub fn new() -> Self {
        Self { handles: HandleTable::new(), former: FormerHandles::new(), renamed: Renamed::new() }
    }

    /// The handle that an entity has, or last had.
    #[inline]
    pub fn handle(&self, id: EntityId) -> E {
        self.handles.handle(id)
    }

    /// Like [`Self::living`] for up to [`AT_ONCE`] handles, which so share their waits for memory.
    #[inline]
    pub fn all_living(
        &self,
        tables: &Tables,
        handles: impl Iterator<Item = E>,
    ) -> [Option<EntityId>; AT_ONCE] {
        let mut found = [None; AT_ONCE];
        self.handles.find_each(handles, |position, id| {
            tables.prefetch(id);
            found[position] = Some(id);
        });
        for found in &mut found {
            if let Some(dead) = found.filter(|&id| !tables[id].is_alive) {
                *found = self.living(tables, self.handle(dead));
            }
        }
        found
    }

    /// Asks for the memory that [`Self::release`] needs for some entities.
    pub fn prefetch_ids(&self, ids: &[EntityId]) {
        self.handles.prefetch_ids(ids);
    }

    /// The living entity with this handle.
    #[inline]
    pub fn living(&self, tables: &Tables, handle: E) -> Option<EntityId> {
        self.handles.holders(handle).find(|&id| tables[id].is_alive)
    }

    /// The entities of the line, living or dead, that have or have had this handle in the world.
    fn bearers(&self, lives: &Lives, handle: E) -> impl Iterator<Item = EntityId> {
        let all = self.handles.holders(handle).chain(self.former.losers(lives, handle));
        all.filter(|&id| lives.born(id).is_some())
    }

    /// The members that have this name at the cursor, or died with it.
    pub fn named(&self, history: &History<E>, name: E) -> impl Iterator<Item = EntityId> {
        let is_named =
            move |&id: &EntityId| history.lives().is_member(id) && history.names().get(id) == name;
        self.bearers(history.lives(), name).filter(is_named)
    }

    /// The entity that the game means by `handle`. Where several have had it, a member comes first, and of those
    /// the one that has it now, the one that the frame shown calls so, one that another frame does, or else the latest.
    pub fn find(&self, history: &History<E>, tables: &Tables, handle: E) -> Option<EntityId> {
        let lives = history.lives();
        let is_member = |&id: &EntityId| lives.is_member(id);
        let rank = |&id: &EntityId| (is_member(&id), tables[id].is_alive, lives.serial(id));
        let shown = || self.living(tables, *self.mapping().known.get(&handle)?).filter(is_member);
        let earlier = || {
            let mut bearers = self.bearers(lives, handle).filter(is_member);
            let only = bearers.next().filter(|_| bearers.next().is_none());
            only.or_else(|| history.names().find_earlier(lives, handle))
        };
        self.living(tables, handle)
            .filter(is_member)
            .or_else(shown)
            .or_else(|| self.named(history, handle).max_by_key(|&id| lives.serial(id)))
            .or_else(earlier)
            .or_else(|| self.bearers(lives, handle).max_by_key(rank))
            .or_else(|| self.handles.holders(handle).max_by_key(rank))
    }

    /// Gets ready for `ids` ids at once.
    pub fn expect(&mut self, ids: usize) {
        self.handles.expect(ids);
    }

    #[inline]
    pub fn add(&mut self, id: EntityId, handle: E) {
        self.handles.insert(id, handle);
    }

    /// Stops finding a dead entity by its handle.
    pub fn unlist(&mut self, id: EntityId) {
        self.handles.remove(id);
    }

    /// Notes that the line has an entity again, under a name that may not be its handle.
    pub fn relist(&mut self, id: EntityId, is_alive: bool) {
        self.handles.relist(id);
        if is_alive {
            self.renamed.note(id);
        }
    }

    /// Forgets an entity that is gone from the world and is no member.
    pub fn release(&mut self, lives: &mut Lives, id: EntityId) {
        self.handles.remove(id);
        self.former.release(id);
        lives.release(id);
    }

    /// Gives an entity the handle that it has come back under. Its previous handle still finds it.
    pub fn rename(&mut self, lives: &Lives, id: EntityId, handle: E) {
        if self.handle(id) != handle {
            self.former.add(lives, id, self.handle(id));
        }
        self.set_handle(id, handle);
    }

    /// Like [`Self::rename`], and forgets the last handle.
    pub fn set_handle(&mut self, id: EntityId, handle: E) {
        if self.handle(id) != handle {
            self.handles.remove(id);
            self.add(id, handle);
        }
        self.renamed.note(id);
    }

    /// Notes that the name of an entity at the cursor has changed.
    pub fn note_name(&mut self, id: EntityId) {
        self.renamed.note(id);
    }

    /// The entities that a new frame has to name anew. From then on no handle has to be mapped.
    pub fn take_renamed(&mut self, mut each: impl FnMut(EntityId, E)) {
        self.renamed.ids().iter().for_each(|&id| each(id, self.handle(id)));
        self.renamed.clear();
    }

    /// Has the next update of the mapping look again at those that a restore has to look at now.
    pub fn note_changed(&mut self, tables: &Tables) {
        self.renamed.doubt(tables.changed.since_restore.as_slice());
    }

    /// Makes [`Self::mapping`] that of the frame at the cursor.
    pub fn update_mapping(&mut self, history: &History<E>, tables: &Tables) {
        self.note_changed(tables);
        self.renamed.update(|id| {
            let (lives, handle) = (history.lives(), self.handles.handle(id));
            let has_name = tables[id].is_alive && lives.born(id).is_some();
            let name = has_name.then(|| history.names().get(id)).filter(|&name| name != handle)?;
            Some(Alias { name: (history.state(id) != State::Absent).then_some(name), handle })
        });
    }

    /// Adds to [`Self::mapping`] an entity that the history does not have.
    pub fn map_other(&mut self, old: E, new: E) {
        self.renamed.map_other(old, new);
    }

    /// Maps to `dangling` the handles that are no names, of the entities that have another name.
    pub fn shield_renamed(&mut self, dangling: E) {
        self.renamed.shield(dangling);
    }

    #[cfg(feature = "file")]
    pub const fn mapping_mut(&mut self) -> &mut Mapping<E> {
        self.renamed.mapping_mut()
    }

    pub const fn mapping(&self) -> &Mapping<E> {
        self.renamed.mapping()
    }

    /// Forgets the ids from `ids` on.
    pub fn shorten(&mut self, ids: usize) {
        self.renamed.shorten(ids);
        self.handles.shorten(ids);
    }

    pub fn fit(&mut self, lives: &Lives, rooms: Rooms) {
        self.former.fit(lives, rooms);
        self.handles.fit(rooms.ids);
        self.renamed.fit(rooms);
    }

    pub fn clear(&mut self) {
        self.handles.clear();
        self.former.clear();
        self.renamed.clear();
    }

    pub fn footprint(&self, lives: &Lives, living: usize) -> Footprint {
        lives.apportion(self.handles.bytes(), living)
            + self.former.footprint(lives, living)
            + self.renamed.footprint()
    }
}
