//! Maps, and sets as maps without values.

use alloc::collections::{BTreeMap, BTreeSet};
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use super::pooled::Whole;
use super::{Codec, Difference, Feature, Hook, Mode};
use crate::Handles;

pub trait Map {
    type Key;
    type Value;

    fn entries(&self) -> impl ExactSizeIterator<Item = (&Self::Key, &Self::Value)>;

    fn find(&self, key: &Self::Key) -> Option<&Self::Value>;

    /// A set has no values to edit.
    fn entries_mut(&mut self) -> impl Iterator<Item = (&Self::Key, &mut Self::Value)> {
        core::iter::empty()
    }

    fn find_mut(&mut self, _key: &Self::Key) -> Option<&mut Self::Value> {
        None
    }

    fn edit_keys(&mut self, edit: impl Fn(Self::Key) -> Self::Key);

    /// An estimate of the heap memory of the collection itself.
    fn own_heap(&self) -> usize;
}

/// Nodes can be anywhere from half full to full. But the keys of a leaf are neighbours in memory,
/// with one key of a branch between each leaf and the next, so their addresses count the leaves.
fn tree_heap<'a, K: 'a, V>(keys: impl Iterator<Item = &'a K>) -> usize {
    const CAPACITY: usize = 11;
    let (mut runs, mut expected) = (0_usize, core::ptr::null());
    for key in keys.map(core::ptr::from_ref) {
        runs += usize::from(key != expected);
        expected = key.wrapping_add(1);
    }
    let leaves = runs.div_ceil(2);
    let branches = if leaves <= CAPACITY + 1 { usize::from(leaves > 1) } else { leaves / 7 + 1 };
    let leaf = CAPACITY * (size_of::<K>() + size_of::<V>()) + size_of::<usize>() + size_of::<u32>();
    (leaves + branches) * leaf + branches * (CAPACITY + 1) * size_of::<usize>()
}

/// A table is at most seven eighths full, and has a control byte per bucket.
#[cfg(feature = "std")]
const fn table_heap<Entry>(capacity: usize) -> usize {
    if capacity == 0 { 0 } else { capacity.next_power_of_two() * (size_of::<Entry>() + 1) + 16 }
}

macro_rules! map {
    ([$($generics:tt)*] $C:ty, |$it:ident| $heap:expr) => {
        impl<$($generics)*> Map for $C {
            type Key = K;
            type Value = V;

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
                self.iter()
            }

            fn find(&self, key: &K) -> Option<&V> {
                self.get(key)
            }

            fn entries_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
                self.iter_mut()
            }

            fn find_mut(&mut self, key: &K) -> Option<&mut V> {
                self.get_mut(key)
            }

            fn edit_keys(&mut self, edit: impl Fn(K) -> K) {
                *self = core::mem::take(self).into_iter().map(|(k, v)| (edit(k), v)).collect();
            }

            fn own_heap(&self) -> usize {
                let $it = self;
                $heap
            }
        }
    };
}

macro_rules! set {
    ([$($generics:tt)*] $C:ty, |$it:ident| $heap:expr) => {
        impl<$($generics)*> Map for $C {
            type Key = K;
            type Value = ();

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &())> {
                self.iter().map(|key| (key, &()))
            }

            fn find(&self, key: &K) -> Option<&()> {
                self.contains(key).then_some(&())
            }

            fn edit_keys(&mut self, edit: impl Fn(K) -> K) {
                *self = core::mem::take(self).into_iter().map(edit).collect();
            }

            fn own_heap(&self) -> usize {
                let $it = self;
                $heap
            }
        }
    };
}

map!([K: Ord, V] BTreeMap<K, V>, |map| tree_heap::<K, V>(map.keys()));
set!([K: Ord] BTreeSet<K>, |set| tree_heap::<K, ()>(set.iter()));
#[cfg(feature = "std")]
map!(
    [K: Eq + Hash, V, H: BuildHasher + Default] HashMap<K, V, H>,
    |map| table_heap::<(K, V)>(map.capacity())
);
#[cfg(feature = "std")]
set!([K: Eq + Hash, H: BuildHasher + Default] HashSet<K, H>, |set| table_heap::<K>(set.capacity()));

pub struct Entries<K, V>(pub K, pub V);

impl<M: Map, K: Codec<M::Key>, V: Codec<M::Value>> Whole<M> for Entries<K, V> {
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        self.0.has(feature, depth) || self.1.has(feature, depth)
    }

    fn same(&self, a: &M, b: &M) -> bool {
        a.entries().len() == b.entries().len()
            && a.entries().all(|(key, a)| b.find(key).is_some_and(|b| self.1.same(a, b)))
    }

    fn map_handles(&self, map: &mut M, handles: &Handles<'_>) {
        map.entries_mut().for_each(|(_, value)| self.1.map_handles(value, handles));
        if self.0.has(Feature::Handle(handles), 0) {
            map.edit_keys(|mut key| {
                self.0.map_handles(&mut key, handles);
                key
            });
        }
    }

    fn heap(&self, map: &M) -> usize {
        let behind = map.entries().map(|(key, value)| self.0.heap(key) + self.1.heap(value));
        map.own_heap() + behind.sum::<usize>()
    }

    fn hook(&self, map: &mut M, hook: Hook) {
        map.entries_mut().for_each(|(_, value)| self.1.hook(value, hook));
    }

    fn explain(&self, recorded: &M, repeated: &M) -> Option<Difference> {
        let [was, is] = [recorded, repeated].map(|map| map.entries().len());
        if !same_keys(recorded, repeated) {
            let other = format_args!("{is} entries, with other keys");
            return Some(Difference::new(format_args!("{was} entries"), other));
        }
        let mut entries = recorded.entries();
        entries.find_map(|(key, value)| {
            Some(self.1.explain(value, repeated.find(key)?)?.within("[..]"))
        })
    }

    fn merge(&self, map: &mut M, from: &mut M, mode: Mode) -> bool {
        let reshapes = mode != Mode::Thaw && !same_keys(map, from);
        let mut changed = false;
        for (key, value) in map.entries_mut() {
            if let Some(from) = from.find_mut(key) {
                changed |= self.1.assign(value, from, mode);
                super::swap_if(reshapes, value, from);
            }
        }
        super::swap_if(reshapes, map, from) | changed
    }
}

fn same_keys<M: Map>(a: &M, b: &M) -> bool {
    a.entries().len() == b.entries().len() && a.entries().all(|(key, _)| b.find(key).is_some())
}
