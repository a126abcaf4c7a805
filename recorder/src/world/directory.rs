//! Which handle of the live world stands for which entity of the history.

use alloc::vec::Vec;
use core::hash::Hash;

use hashbrown::HashMap;

use super::handle_table::HandleTable;
use super::history::{History, Lives, Serial, State};
use super::mapping::Mapping;
use super::renamed::{Alias, Renamed};
use super::rooms::Rooms;
use super::tables::Tables;
use crate::buffer::{Buffer, Room, lengthen};
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::prefetch::AT_ONCE;

/// An entity is still found by its first handle and this many of its latest, even if no frame has them.
const FORMER_HANDLES: u32 = 256;

/// An entity that comes back and cannot have its old handle gets a new one. Its id stays, and
/// the [mapping](Self::mapping) then leads from its name in the frame shown to that handle.
///
/// Invariant: `handles` lists each id in use, but for the dead of other branches. No two living entities have the same handle,
/// but the dead keep their last, which the world may have issued again.
pub(super) struct Directory<E> {
    handles: HandleTable<E>,
    former: HashMap<E, Former>,
    /// By id, how many handles each has lost. Only as long as it has to be.
    losses: Vec<u32>,
    renamed: Renamed<E>,
}

struct Former {
    id: EntityId,
    serial: Option<Serial>,
    /// How many it had lost before this one.
    number: u32,
}

impl<E: Copy + Eq + Hash> Directory<E> {
    pub fn new() -> Self {
        Self {
            handles: HandleTable::new(),
            former: HashMap::new(),
            losses: Vec::new(),
            renamed: Renamed::new(),
        }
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

    /// The entity that the game means by `handle`. Where several have had it, a member comes first,
    /// and of those the one that has it now, the one that the frame shown calls so, or else the latest.
    pub fn find(&self, history: &History<E>, tables: &Tables, handle: E) -> Option<EntityId> {
        let lives = history.lives();
        let rank = |&id: &EntityId| {
            (lives.is_member(id), tables[id].is_alive, lives.born(id).is_some(), lives.serial(id))
        };
        let holder = self.handles.holders(handle).max_by_key(rank);
        let member = holder.filter(|&id| lives.is_member(id));
        let named = || {
            let id = self.living(tables, *self.mapping().known.get(&handle)?);
            id.filter(|&id| lives.is_member(id))
        };
        let former = || {
            let former = self.former.get(&handle).filter(|it| lives.serial(it.id) == it.serial);
            former.map(|it| it.id).or_else(|| history.names().find_earlier(lives, handle))
        };
        member
            .filter(|&id| tables[id].is_alive)
            .or_else(named)
            .or(member)
            .or_else(former)
            .or(holder)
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
        self.losses.get_mut(id.index()).into_iter().for_each(|losses| *losses = 0);
        lives.release(id);
    }

    /// Gives an entity the handle that it has come back under. Its previous handle still finds it.
    pub fn rename(&mut self, lives: &Lives, id: EntityId, handle: E) {
        let old = self.handle(id);
        if old != handle {
            lengthen(&mut self.losses, id.index() + 1, 0);
            self.make_room_for_former(lives, 1);
            let (serial, number) = (lives.serial(id), self.losses[id.index()]);
            if self
                .former
                .get(&old)
                .is_none_or(|it| (it.id, it.serial, it.number) != (id, serial, 0))
            {
                self.former.insert(old, Former { id, serial, number });
            }
            self.losses[id.index()] = number.checked_add(1).unwrap_or(1);
        }
        self.set_handle(id, handle);
    }

    /// Drops those that have had their time, if there is no room for `more`.
    fn make_room_for_former(&mut self, lives: &Lives, more: usize) {
        if self.former.len() + more > self.former.capacity() {
            self.former.retain(|_, Former { id, serial, number }| {
                let since = self.losses[id.index()].wrapping_sub(*number);
                lives.serial(*id) == *serial && (*number == 0 || since <= FORMER_HANDLES)
            });
            self.former.reserve(self.former.len().max(more));
        }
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

    pub fn fit(&mut self, lives: &Lives, rooms: Rooms) {
        if !self.losses.is_empty() {
            self.losses.fit(rooms.ids);
            if let Room::Slack = rooms.each {
                self.make_room_for_former(lives, self.former.len() / 16 + 16);
            }
        }
        self.handles.fit(rooms.ids);
        self.renamed.fit(rooms);
    }

    pub fn clear(&mut self) {
        self.handles.clear();
        self.former.clear();
        self.losses.clear();
        self.renamed.clear();
    }

    pub fn footprint(&self, lives: &Lives, living: usize) -> Footprint {
        let by_id = self.handles.bytes() + self.losses.bytes();
        lives.apportion(by_id, living)
            + Footprint::fixed(self.former.allocation_size())
            + self.renamed.footprint()
    }
}
