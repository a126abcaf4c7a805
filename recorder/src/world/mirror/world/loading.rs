//! Taking on a history that is from a file.

use alloc::vec::Vec;

use super::Mirror;
use crate::index::EntityId;
use crate::world::adapter::Adapter;
use crate::world::history::{History, State};

impl<A: Adapter> Mirror<A> {
    /// Gets to know the members of `history`, none of which is in the world. It has just been cleared.
    /// Those that were last seen immune have left time, and no seek brings them here.
    pub fn adopt(
        &mut self,
        history: &mut History<A::Entity>,
        is_immune: &dyn Fn(EntityId) -> bool,
    ) {
        for id in history.lives().ids() {
            self.tables.add_loaded(id, is_immune(id));
            if history.lives().serial(id).is_some() {
                self.directory.add(id, history.names().get(id));
                if history.lives().born(id).is_none() {
                    self.directory.unlist(id);
                }
                self.let_go_unless_member(history, id);
            }
        }
        self.tables.change_all();
        self.follow_range(history);
    }

    fn let_go_unless_member(&mut self, history: &mut History<A::Entity>, id: EntityId) {
        if !history.lives().is_member(id) {
            if self.loaded.has_allocator && history.state(id) != State::Absent {
                self.loaded.strangers.insert(history.names().get(id));
            }
            self.let_go(history, id);
        }
    }

    /// Notes the world that a loaded history is to be shown in.
    pub fn enter_world(&mut self, world: &A::World) {
        self.world_id = self.adapter.world_id(world);
    }

    /// What a handle in the values of `frame` means, if that is loaded, and no member has the handle there.
    pub fn meaning_in_file(
        &self,
        history: &History<A::Entity>,
        name: A::Entity,
        frame: u64,
    ) -> Option<A::Entity> {
        let handles = A::SAVED_HANDLES.filter(|_| self.loaded.has(frame))?;
        let outsider = self.loaded.outsiders_in(frame).iter().find(|(_, old)| *old == name);
        let own =
            outsider.and_then(|(name, _)| self.loaded.outsiders.iter().find(|it| it.0 == *name));
        let is_same = match self.find(history, name) {
            Some(id) => {
                history.lives().born(id).is_some_and(|born| born <= frame)
                    && history.names().over(history.lives(), id, frame, frame) == [name]
            }
            None => self.loaded.has_allocator && !self.loaded.strangers.contains(&name),
        };
        let unnamed = || if is_same { name } else { (handles.dangling)() };
        Some(own.map_or_else(unnamed, |&(_, new)| new))
    }

    /// The handle of an entity, unless it is dead and another has that, or may get it.
    pub fn own_handle(&self, id: EntityId) -> Option<A::Entity> {
        let handle = self.handle(id);
        let may_be_issued = self.tables[id].is_loaded && !self.loaded.has_allocator;
        (!may_be_issued && self.living(handle).is_none_or(|it| it == id)).then_some(handle)
    }

    /// The living members that an earlier load has brought, or for which `is_ghost` holds, and that are not
    /// immune. Even without a tracked component, those make way for the entities of a file.
    pub fn replaceable(
        &self,
        history: &History<A::Entity>,
        is_ghost: impl Fn(EntityId) -> bool,
    ) -> Vec<A::Entity> {
        let is_loaded = |id| history.lives().born(id).is_some_and(|born| self.loaded.has(born));
        let in_time = self.tables.all_ids().filter(|&id| self.is_in_time(history, id));
        let bare = in_time.filter(|&id| history.state(id) != State::Tracked);
        bare.filter(|&id| is_loaded(id) || is_ghost(id)).map(|id| self.handle(id)).collect()
    }

    /// Completes the mapping of a loaded frame, so that no handle in it leads to the wrong entity.
    pub(super) fn map_strangers(&mut self, history: &History<A::Entity>) {
        let Some(handles) = A::SAVED_HANDLES.filter(|_| self.loaded.has(history.cursor())) else {
            return;
        };
        for (name, old) in self.loaded.outsiders_in(history.cursor()) {
            let own = self.loaded.outsiders.iter().find(|(own, _)| own == name);
            own.into_iter().for_each(|&(_, new)| self.directory.map_other(*old, new));
        }
        let (dangling, tables) = ((handles.dangling)(), &self.tables);
        let revived = tables.changed.since_restore.as_slice().iter().copied();
        for id in tables.all_ids().chain(revived).filter(|&id| tables[id].is_alive) {
            let handle = self.directory.handle(id);
            let is_in_frame = history.state(id) != State::Absent;
            match is_in_frame && history.names().get(id) == handle {
                true if self.loaded.has_allocator => {}
                true => self.directory.map_other(handle, handle),
                false => self.directory.map_other(handle, dangling),
            }
        }
        for &name in &self.loaded.strangers {
            let is_born = |id| history.lives().born(id).is_some_and(|it| it <= history.cursor());
            if !self.directory.named(history, name).any(is_born) {
                self.directory.map_other(name, dangling);
            }
        }
        self.directory.mapping_mut().otherwise = (!self.loaded.has_allocator).then_some(dangling);
    }
}
