//! Translating the handles inside values.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::hash::Hash;

use hashbrown::HashMap;

use crate::handles::{HandleMap, Handles};

/// From handles as they are in some values to handles of the live world.
pub(super) struct Mapping<E> {
    pub known: HashMap<E, E>,
    /// What all others become. Without it they stay.
    pub otherwise: Option<E>,
}

impl<E> Default for Mapping<E> {
    fn default() -> Self {
        Self { known: HashMap::new(), otherwise: None }
    }
}

impl<E> Mapping<E> {
    pub fn clear(&mut self) {
        self.known.clear();
        self.otherwise = None;
    }
}

impl<E: Copy + Eq + Hash + 'static> Mapping<E> {
    pub fn handles(&self) -> Handles<'_> {
        if self.known.is_empty() && self.otherwise.is_none() {
            Handles::default()
        } else {
            Handles::new(self)
        }
    }

    /// With the handles of other types that other timelines changed.
    pub fn before<'a>(&'a self, others: &'a Handles<'a>) -> Handles<'a> {
        if others.is_empty() { self.handles() } else { Handles::own_before(self, others) }
    }
}

impl<E: Copy + Eq + Hash + 'static> HandleMap for Mapping<E> {
    fn maps(&self, id: TypeId) -> bool {
        holds_handles::<E>(id)
    }

    fn map(&self, value: &mut dyn Any) {
        map_handles(value, |old| *self.known.get(&old).or(self.otherwise.as_ref()).unwrap_or(&old));
    }
}

/// The derive takes containers apart, but cannot see through a type alias or parameter.
pub(super) fn holds_handles<E: 'static>(id: TypeId) -> bool {
    [TypeId::of::<E>(), TypeId::of::<Option<E>>(), TypeId::of::<Vec<E>>()].contains(&id)
}

/// Updates a value of one of those types.
pub(super) fn map_handles<E: Copy + 'static>(value: &mut dyn Any, new: impl Fn(E) -> E) {
    let update = |handle: &mut E| *handle = new(*handle);
    if let Some(handle) = value.downcast_mut::<E>() {
        return update(handle);
    }
    value.downcast_mut::<Option<E>>().into_iter().flatten().for_each(update);
    value.downcast_mut::<Vec<E>>().into_iter().flatten().for_each(update);
}
