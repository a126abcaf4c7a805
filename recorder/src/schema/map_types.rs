//! One interface for every kind of map, and for sets as maps without values.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
#[cfg(any(feature = "std", feature = "indexmap-2"))]
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

#[cfg(feature = "indexmap-2")]
use indexmap::{IndexMap, IndexSet};

/// What decides the order of a map's entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Sorted,
    /// The game, and so it is part of the value.
    Chosen,
    /// A hash table, which can have the same value in any order.
    Hashed,
}

pub trait Map: Default {
    type Key;
    type Value;

    const ORDER: Order;

    fn entries(&self) -> impl ExactSizeIterator<Item = (&Self::Key, &Self::Value)> + Clone;

    fn find(&self, key: &Self::Key) -> Option<(&Self::Key, &Self::Value)>;

    /// Calls `edit` with the value of `key`, if it has that key.
    fn edit<R>(&mut self, key: &Self::Key, edit: impl FnOnce(&mut Self::Value) -> R) -> Option<R>;

    /// Calls `edit` with each entry in order, until that returns `false`. Tells whether it never did.
    fn edit_all(&mut self, edit: impl FnMut(&Self::Key, &mut Self::Value) -> bool) -> bool;

    fn add(&mut self, key: Self::Key, value: Self::Value);

    /// Asks `keep` about each entry in order.
    fn keep(&mut self, keep: impl FnMut() -> bool);

    /// Empties it, but for its hasher and its memory.
    fn take_all(&mut self) -> Vec<(Self::Key, Self::Value)>;

    /// If its order is chosen, swaps the entry of `key` with that at `position`. Tells whether
    /// they were two.
    fn move_to(&mut self, _key: &Self::Key, _position: usize) -> bool {
        false
    }
}

macro_rules! map {
    ([$($generics:tt)*] $C:ty, $order:ident, |$it:ident| $drain:expr $(, $more:ident)?) => {
        impl<$($generics)*> Map for $C {
            type Key = K;
            type Value = V;

            const ORDER: Order = Order::$order;

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &V)> + Clone {
                self.iter()
            }

            fn find(&self, key: &K) -> Option<(&K, &V)> {
                self.get_key_value(key)
            }

            fn edit<R>(&mut self, key: &K, edit: impl FnOnce(&mut V) -> R) -> Option<R> {
                self.get_mut(key).map(edit)
            }

            fn edit_all(&mut self, mut edit: impl FnMut(&K, &mut V) -> bool) -> bool {
                self.iter_mut().all(|(key, value)| edit(key, value))
            }

            fn add(&mut self, key: K, value: V) {
                self.insert(key, value);
            }

            fn keep(&mut self, mut keep: impl FnMut() -> bool) {
                self.retain(|_, _| keep());
            }

            fn take_all(&mut self) -> Vec<(K, V)> {
                let $it = self;
                $drain.collect()
            }

            $($more!();)?
        }
    };
}

macro_rules! set {
    ([$($generics:tt)*] $C:ty, $order:ident, |$it:ident| $drain:expr $(, $more:ident)?) => {
        impl<$($generics)*> Map for $C {
            type Key = K;
            type Value = ();

            const ORDER: Order = Order::$order;

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &())> + Clone {
                self.iter().map(|key| (key, &()))
            }

            fn find(&self, key: &K) -> Option<(&K, &())> {
                Some((self.get(key)?, &()))
            }

            fn edit<R>(&mut self, key: &K, edit: impl FnOnce(&mut ()) -> R) -> Option<R> {
                self.contains(key).then(|| edit(&mut ()))
            }

            fn edit_all(&mut self, mut edit: impl FnMut(&K, &mut ()) -> bool) -> bool {
                self.iter().all(|key| edit(key, &mut ()))
            }

            fn add(&mut self, key: K, (): ()) {
                self.insert(key);
            }

            fn keep(&mut self, mut keep: impl FnMut() -> bool) {
                self.retain(|_| keep());
            }

            fn take_all(&mut self) -> Vec<(K, ())> {
                let $it = self;
                $drain.map(|key| (key, ())).collect()
            }

            $($more!();)?
        }
    };
}

#[cfg(feature = "indexmap-2")]
macro_rules! by_index {
    () => {
        fn move_to(&mut self, key: &K, position: usize) -> bool {
            let from =
                self.get_index_of(key).filter(|&from| from != position && position < self.len());
            from.map(|from| self.swap_indices(from, position)).is_some()
        }
    };
}

map!([K: Ord, V] BTreeMap<K, V>, Sorted, |map| core::mem::take(map).into_iter());
set!([K: Ord] BTreeSet<K>, Sorted, |set| core::mem::take(set).into_iter());
#[cfg(feature = "std")]
map!([K: Eq + Hash, V, H: BuildHasher + Default] HashMap<K, V, H>, Hashed, |map| map.drain());
#[cfg(feature = "std")]
set!([K: Eq + Hash, H: BuildHasher + Default] HashSet<K, H>, Hashed, |set| set.drain());
#[cfg(feature = "indexmap-2")]
map!([K: Eq + Hash, V, H: BuildHasher + Default] IndexMap<K, V, H>, Chosen, |map| map.drain(..), by_index);
#[cfg(feature = "indexmap-2")]
set!([K: Eq + Hash, H: BuildHasher + Default] IndexSet<K, H>, Chosen, |set| set.drain(..), by_index);

/// A `HashMap` or `HashSet` of std that can be cloned and compared.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no hash order to keep",
    label = "this must be a `HashMap` or `HashSet` whose contents are `Clone + PartialEq`",
    note = "every other collection keeps its order without `keep_order`"
)]
pub trait HashTable: Clone + Send + Sync + 'static {
    /// Whether two have the same entries in the same order, and would go on so.
    fn is_same_table(&self, other: &Self) -> bool;
}

// The capacity tells of the marks that removed entries have left.
#[cfg(feature = "std")]
impl<K: PartialEq, V: PartialEq, H> HashTable for HashMap<K, V, H>
where
    Self: Clone + Send + Sync + 'static,
{
    fn is_same_table(&self, other: &Self) -> bool {
        self.capacity() == other.capacity() && self.iter().eq(other)
    }
}

#[cfg(feature = "std")]
impl<K: PartialEq, H> HashTable for HashSet<K, H>
where
    Self: Clone + Send + Sync + 'static,
{
    fn is_same_table(&self, other: &Self) -> bool {
        self.capacity() == other.capacity() && self.iter().eq(other)
    }
}
