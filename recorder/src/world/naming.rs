//! One name for each entity, whatever frame its handle is from.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::{Cell, RefCell};

use hashbrown::HashMap;

use super::adapter::Adapter;
use super::history::History;
use super::mapping::{holds_handles, map_handles};
use super::mirror::Mirror;
use crate::handles::{HandleMap, Handles};
use crate::index::EntityId;

/// Gives each dead member the name that it has at the cursor, and any other entity its handle of today. The handle of a dead one
/// would not do: it can be from a future that was abandoned, and the world may have issued that again.
pub(super) struct Naming<'a, A: Adapter> {
    history: &'a History<A::Entity>,
    mirror: &'a Mirror<A>,
    /// By name, the entities that have lost it, each with the first frame without it, in order.
    losses: HashMap<A::Entity, Vec<(u64, EntityId)>>,
    /// The frame in which each of those got the name that it has at the cursor.
    renamed_in: HashMap<EntityId, u64>,
    frame: Cell<u64>,
    /// For a clip: the last frame from a file. It then gives the handles of today, and only in those frames.
    last_loaded: Option<u64>,
    named: RefCell<HashMap<EntityId, A::Entity>>,
}

impl<'a, A: Adapter> Naming<'a, A> {
    /// For the frames from `first` on.
    pub fn new(history: &'a History<A::Entity>, mirror: &'a Mirror<A>, first: u64) -> Self {
        let (mut losses, mut renamed_in) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (frame, id, [before, _]) in history.renames(first, history.cursor()) {
            losses.entry(before).or_default().push((frame, id));
            renamed_in.insert(id, frame);
        }
        let (frame, named) = (Cell::new(first), RefCell::default());
        Self { history, mirror, losses, renamed_in, frame, last_loaded: None, named }
    }

    /// For a clip from `first` on, if that has the handles of another world.
    #[cfg(feature = "file")]
    pub fn of_loaded(
        history: &'a History<A::Entity>,
        mirror: &'a Mirror<A>,
        first: u64,
    ) -> Option<Self> {
        let last_loaded = mirror.loaded.last.filter(|&last| first <= last);
        last_loaded.map(|_| Self { last_loaded, ..Self::new(history, mirror, first) })
    }

    /// All that it calls a member in the values of some frames.
    pub fn names_of(&self, id: EntityId, last: u64) -> Vec<A::Entity> {
        let later = self.last_loaded.filter(|&loaded| loaded < last);
        let later =
            later.map(|it| self.history.names().over(self.history.lives(), id, it + 1, last));
        later.into_iter().flatten().chain(self.name(id)).collect()
    }

    /// `None` if that would be another's.
    pub fn name(&self, id: EntityId) -> Option<A::Entity> {
        #[cfg(feature = "file")]
        if self.last_loaded.is_some() {
            return self.mirror.own_handle(id);
        }
        let is_alive = self.mirror.entry(id).is_alive;
        Some(if is_alive { self.mirror.handle(id) } else { self.history.names().get(id) })
    }

    /// Those for the values of one frame, until the next call.
    pub fn of_frame(&self, frame: u64) -> Handles<'_> {
        self.frame.set(frame);
        let is_own = self.last_loaded.is_some_and(|last| frame > last);
        if is_own { Handles::default() } else { Handles::new(self) }
    }

    /// The entities that those values have named, with the names given, in the order in which they were first seen.
    pub fn into_named(self) -> Vec<(A::Entity, EntityId)> {
        let (named, lives) = (self.named.into_inner(), self.history.lives());
        let mut ids: Vec<_> = named.keys().copied().collect();
        lives.sort_by_serial(&mut ids);
        ids.into_iter().map(|id| (named[&id], id)).collect()
    }

    /// The member that the frame calls so: of several, the last that was born by the frame `latest`.
    fn member(&self, name: A::Entity, latest: u64) -> Option<EntityId> {
        let (frame, lives) = (self.frame.get(), self.history.lives());
        let is_born = |&id: &EntityId| lives.born(id).is_some_and(|born| born <= latest);
        let later = self.losses.get(&name).into_iter().flatten().filter(|(lost, _)| *lost > frame);
        let has_it = |id: &EntityId| self.renamed_in.get(id).is_none_or(|&since| since <= latest);
        let keepers = self.mirror.named(self.history, name).filter(is_born).filter(has_it);
        let loser = later.map(|&(_, id)| id).find(is_born);
        loser.or_else(|| keepers.max_by_key(|&id| lives.born(id)))
    }

    fn handle_of_other(&self, name: A::Entity) -> A::Entity {
        #[cfg(feature = "file")]
        if let Some(handle) = self.mirror.meaning_in_file(self.history, name, self.frame.get()) {
            return handle;
        }
        let mut handle = name;
        self.mirror.handles().visit(&mut handle);
        handle
    }

    fn rename(&self, old: A::Entity) -> A::Entity {
        let member = self.member(old, self.frame.get());
        let other = member.is_none().then(|| self.handle_of_other(old));
        // A handle that dangled when the value was set can have been issued again.
        let member = member
            .or_else(|| other.filter(|&it| it == old).and_then(|_| self.member(old, u64::MAX)));
        let dangling = || A::SAVED_HANDLES.map(|it| (it.dangling)());
        let name = member.map_or(other, |id| self.name(id).or_else(dangling)).unwrap_or(old);
        // Any other may yet become a member.
        let id = member.or_else(|| self.mirror.living(name));
        id.into_iter().for_each(|id| _ = self.named.borrow_mut().entry(id).or_insert(name));
        name
    }
}

impl<A: Adapter> HandleMap for Naming<'_, A> {
    fn maps(&self, handle_type: TypeId) -> bool {
        holds_handles::<A::Entity>(handle_type)
    }

    fn map(&self, value: &mut dyn Any) {
        map_handles(value, |name| self.rename(name));
    }
}
