//! The entities whose handle is not their name in the frame shown.

use core::hash::Hash;

use hashbrown::HashMap;

use super::id_set::IdSet;
use super::mapping::Mapping;
use super::rooms::Rooms;
use crate::index::EntityId;
use crate::memory::Footprint;

/// A living entity whose handle is not its name at the cursor.
#[derive(Clone, Copy)]
pub(super) struct Alias<E> {
    /// Its name, if the frame has the entity. Only then can a value of the frame mean it by that.
    pub name: Option<E>,
    pub handle: E,
}

/// A long rewind can bring back thousands under new handles, and each step changes only a few of them. So the
/// mapping is edited, and not made anew.
///
/// Invariant: `aliases` is right for each entity that is not `doubtful`, and `all` has the entities of both.
pub(super) struct Renamed<E> {
    all: IdSet,
    doubtful: IdSet,
    aliases: HashMap<EntityId, Alias<E>>,
    mapping: Mapping<E>,
    /// Whether `mapping` has one entry for each name in `aliases`, and no other.
    is_exact: bool,
}

impl<E: Copy + Eq + Hash> Renamed<E> {
    pub fn new() -> Self {
        let (all, doubtful, aliases, mapping) = Default::default();
        Self { all, doubtful, aliases, mapping, is_exact: true }
    }

    /// Notes that the handle or the name of an entity has changed.
    pub fn note(&mut self, id: EntityId) {
        self.all.insert(id);
        self.doubtful.insert(id);
    }

    /// Notes that some entities may have come or gone, in the world or at the cursor.
    pub fn doubt(&mut self, ids: &[EntityId]) {
        if !self.aliases.is_empty() {
            ids.iter()
                .filter(|&&id| self.all.contains(id))
                .for_each(|&id| self.doubtful.insert(id));
        }
    }

    /// Every entity that has an alias, and some that have lost theirs.
    pub fn ids(&self) -> &[EntityId] {
        self.all.as_slice()
    }

    /// Brings the mapping up to date, without what was added to it.
    pub fn update(&mut self, alias_of: impl Fn(EntityId) -> Option<Alias<E>>) {
        let Self { all, doubtful, aliases, mapping, is_exact } = self;
        // All names go before any comes, as one can pass to another entity.
        for &id in doubtful.as_slice() {
            let old = match alias_of(id) {
                Some(alias) => aliases.insert(id, alias),
                None => aliases.remove(&id),
            };
            old.and_then(|it| it.name).into_iter().for_each(|name| _ = mapping.known.remove(&name));
        }
        if all.as_slice().len() > 2 * aliases.len() {
            all.retain(|id| aliases.contains_key(&id));
        }
        let unmapped = if core::mem::replace(is_exact, true) {
            &*doubtful
        } else {
            mapping.clear();
            &*all
        };
        for Alias { name, handle } in unmapped.as_slice().iter().filter_map(|id| aliases.get(id)) {
            *is_exact &= name.is_none_or(|name| mapping.known.insert(name, *handle).is_none());
        }
        doubtful.clear();
        debug_assert!(self.ids().iter().all(|id| {
            let parts = |it: Alias<E>| (it.name, it.handle);
            self.aliases.get(id).copied().map(parts) == alias_of(*id).map(parts)
        }));
    }

    /// Adds to the mapping until the next update, unless it has `old`.
    pub fn map_other(&mut self, old: E, new: E) {
        self.mapping_mut().known.entry(old).or_insert(new);
    }

    /// Maps to `dangling` those of their handles that are no names.
    pub fn shield(&mut self, dangling: E) {
        self.is_exact &= self.aliases.is_empty();
        for alias in self.aliases.values() {
            self.mapping.known.entry(alias.handle).or_insert(dangling);
        }
    }

    pub const fn mapping(&self) -> &Mapping<E> {
        &self.mapping
    }

    pub const fn mapping_mut(&mut self) -> &mut Mapping<E> {
        self.is_exact = false;
        &mut self.mapping
    }

    /// Forgets the ids from `ids` on.
    pub fn shorten(&mut self, ids: usize) {
        self.all.shorten(ids);
        self.doubtful.shorten(ids);
        self.aliases.retain(|id, _| id.index() < ids);
        self.is_exact = false;
    }

    pub fn fit(&mut self, rooms: Rooms) {
        self.all.fit(rooms);
        self.doubtful.fit(rooms);
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.doubtful.clear();
        self.aliases.clear();
        self.mapping.clear();
        self.is_exact = true;
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::fixed(self.aliases.allocation_size() + self.mapping.known.allocation_size())
            + self.all.footprint()
            + self.doubtful.footprint()
    }
}

#[cfg(test)]
mod tests {
    use hashbrown::HashMap;

    use super::{Alias, Renamed};
    use crate::index::EntityId;

    #[test]
    fn the_edited_mapping_is_that_of_the_aliases_alone() {
        const COUNT: usize = 12;
        let (mut rng, mut renamed) = (fastrand::Rng::with_seed(1), Renamed::new());
        let mut names: [usize; COUNT] = core::array::from_fn(|id| id);
        let (mut handles, mut is_in_frame) = ([None; COUNT], [true; COUNT]);
        for step in 0..5_000 {
            let [a, b] = [(); 2].map(|()| rng.usize(..COUNT));
            match rng.u8(..12) {
                0..3 => {
                    names.swap(a, b);
                    [a, b].map(EntityId::new).into_iter().for_each(|id| renamed.note(id));
                }
                3..6 => {
                    handles[a] = Some(COUNT + step);
                    renamed.note(EntityId::new(a));
                }
                6..8 => handles[a] = None,
                8..10 => is_in_frame[a] ^= true,
                10 => renamed.map_other(b, usize::MAX),
                _ => renamed.shield(usize::MAX),
            }
            renamed.doubt(&[EntityId::new(a)]);
            let alias = |id: usize| {
                Some(Alias { name: is_in_frame[id].then_some(names[id]), handle: handles[id]? })
            };
            if rng.bool() {
                renamed.update(|id| alias(id.index()));
                let pairs =
                    (0..COUNT).filter_map(alias).filter_map(|it| Some((it.name?, it.handle)));
                assert_eq!(
                    renamed.mapping().known,
                    pairs.collect::<HashMap<_, _>>(),
                    "step {step}"
                );
            }
        }
    }
}
