//! Maps, and sets as maps without values. Their order is not part of their value.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use super::codec::Codec;
use super::context::{NewList, Purpose, Reader, Visit, Writer};
use crate::index::ShapeId;
use crate::shape::layout::{self, WORD};
use crate::shape::{Kind, ListForm, Shapes};

pub trait Map: Default {
    type Key;
    type Value;

    fn entries(&self) -> impl ExactSizeIterator<Item = (&Self::Key, &Self::Value)>;

    fn find(&self, key: &Self::Key) -> Option<(&Self::Key, &Self::Value)>;

    /// Calls `edit` with the value of `key`, if it has that key.
    fn edit<R>(&mut self, key: &Self::Key, edit: impl FnOnce(&mut Self::Value) -> R) -> Option<R>;

    fn edit_values(&mut self, edit: impl FnMut(&mut Self::Value));

    fn add(&mut self, key: Self::Key, value: Self::Value);

    fn take(&mut self, key: &Self::Key) -> Option<Self::Value>;

    /// Empties it, but for its hasher and its memory.
    fn take_all(&mut self) -> Vec<(Self::Key, Self::Value)>;
}

macro_rules! map {
    ([$($generics:tt)*] $C:ty, |$it:ident| $drain:expr) => {
        impl<$($generics)*> Map for $C {
            type Key = K;
            type Value = V;

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &V)> {
                self.iter()
            }

            fn find(&self, key: &K) -> Option<(&K, &V)> {
                self.get_key_value(key)
            }

            fn edit<R>(&mut self, key: &K, edit: impl FnOnce(&mut V) -> R) -> Option<R> {
                self.get_mut(key).map(edit)
            }

            fn edit_values(&mut self, edit: impl FnMut(&mut V)) {
                self.values_mut().for_each(edit);
            }

            fn add(&mut self, key: K, value: V) {
                self.insert(key, value);
            }

            fn take(&mut self, key: &K) -> Option<V> {
                self.remove(key)
            }

            fn take_all(&mut self) -> Vec<(K, V)> {
                let $it = self;
                $drain.collect()
            }
        }
    };
}

macro_rules! set {
    ([$($generics:tt)*] $C:ty, |$it:ident| $drain:expr) => {
        impl<$($generics)*> Map for $C {
            type Key = K;
            type Value = ();

            fn entries(&self) -> impl ExactSizeIterator<Item = (&K, &())> {
                self.iter().map(|key| (key, &()))
            }

            fn find(&self, key: &K) -> Option<(&K, &())> {
                Some((self.get(key)?, &()))
            }

            fn edit<R>(&mut self, key: &K, edit: impl FnOnce(&mut ()) -> R) -> Option<R> {
                self.contains(key).then(|| edit(&mut ()))
            }

            fn edit_values(&mut self, _: impl FnMut(&mut ())) {}

            fn add(&mut self, key: K, (): ()) {
                self.insert(key);
            }

            fn take(&mut self, key: &K) -> Option<()> {
                self.remove(key).then_some(())
            }

            fn take_all(&mut self) -> Vec<(K, ())> {
                let $it = self;
                $drain.map(|key| (key, ())).collect()
            }
        }
    };
}

map!([K: Ord, V] BTreeMap<K, V>, |map| core::mem::take(map).into_iter());
set!([K: Ord] BTreeSet<K>, |set| core::mem::take(set).into_iter());
#[cfg(feature = "std")]
map!([K: Eq + Hash, V, H: BuildHasher + Default] HashMap<K, V, H>, |map| map.drain());
#[cfg(feature = "std")]
set!([K: Eq + Hash, H: BuildHasher + Default] HashSet<K, H>, |set| set.drain());

pub struct Entries<K, V>(pub K, pub V);

/// The positions of the key and the value of each of `len` entries.
fn positions(entry: &[usize], len: usize) -> impl Iterator<Item = (usize, usize)> {
    let starts = (0..len).map(|index| layout::element(entry[2], index));
    starts.map(|start| (start + entry[0], start + entry[1]))
}

impl<M: Map, K: Codec<M::Key>, V: Codec<M::Value>> Codec<M> for Entries<K, V> {
    const BITS: usize = WORD;
    const USES_HEAP: bool = true;
    const POSITIONS: &'static [usize] = &layout::positions::<3>(&[&[K::BITS, V::BITS]]);

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        let parts = [self.0.describe(shapes), self.1.describe(shapes)];
        let names = [("", &["key", "value"][..])];
        let element = shapes.add_variants(&names, &parts, <Self as Codec<M>>::POSITIONS);
        shapes.add(WORD, Kind::List { element, form: ListForm::Map })
    }

    fn differs(&self, map: &M, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
        let list = reader.heap.list(words[at / WORD]);
        let (words, reader) = (&list.words, &mut reader.for_elements());
        let mut pairs = positions(<Self as Codec<M>>::POSITIONS, list.len).zip(map.entries());
        let is_same = list.len == map.entries().len()
            && pairs.all(|((key_at, value_at), (key, value))| {
                // A map that has not been touched still has the order in which it was stored.
                let value = match self.0.differs(key, words, key_at, reader) {
                    0 => Some(value),
                    _ => self.0.inspect(words, key_at, reader, |key, _| Some(map.find(key)?.1)),
                };
                value.is_some_and(|value| self.1.differs(value, words, value_at, reader) == 0)
            });
        (!is_same).into()
    }

    fn store(&self, map: &M, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        if !writer.is_fresh && self.differs(map, words, at, &mut writer.reader()) == 0 {
            return;
        }
        // Entries that are all numbers have nothing to share with their old selves.
        let is_matched = K::USES_HEAP || V::USES_HEAP || writer.purpose == Purpose::Compare;
        let entry = <Self as Codec<M>>::POSITIONS;
        let old = if is_matched { words[at / WORD] } else { 0 };
        let mut entries = self.match_keys(map, old, &mut writer.reader().for_elements());
        if writer.purpose == Purpose::Compare {
            entries.sort_by_key(|&(old_at, ..)| old_at);
        }
        let len = entries.len();
        let list = NewList { len, bits: layout::elements(entry[2], len), kept: 0 };
        writer.replace_list((words, at), list, &mut |words, writer| {
            let was_fresh = writer.is_fresh;
            for (&(old_at, key, value), (key_at, value_at)) in
                entries.iter().zip(positions(entry, len))
            {
                if let Some(old_at) = old_at {
                    let from = (&*writer.heap.list(old).words, old_at);
                    layout::copy(from, (words, key_at), entry[2]);
                }
                writer.is_fresh = was_fresh || old_at.is_none();
                self.0.store(key, words, key_at, writer);
                self.1.store(value, words, value_at, writer);
            }
        });
    }

    fn load(&self, map: &mut M, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
        let list = reader.heap.list(words[at / WORD]);
        let (words, reader) = (&list.words, &mut reader.for_elements());
        let entries = || positions(<Self as Codec<M>>::POSITIONS, list.len);
        let (mut changed, mut has_same_keys) = (false, list.len == map.entries().len());
        for (key_at, value_at) in entries() {
            let loaded = self.0.inspect(words, key_at, reader, |key, reader| {
                map.edit(key, |value| self.1.load(value, words, value_at, reader))
            });
            changed |= loaded == Some(true);
            has_same_keys &= loaded.is_some();
        }
        if has_same_keys || !reader.may_write() {
            return changed;
        }
        // The values that stay keep the fields that a load leaves alone.
        let mut old = M::default();
        map.take_all().into_iter().for_each(|(key, value)| old.add(key, value));
        for (key_at, value_at) in entries() {
            let key = self.0.build(words, key_at, reader);
            let value = old.take(&key).unwrap_or_else(|| self.1.build(words, value_at, reader));
            map.add(key, value);
        }
        true
    }

    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> M {
        let (mut map, list) = (M::default(), reader.heap.list(words[at / WORD]));
        let (words, reader) = (&list.words, &mut reader.for_elements());
        for (key_at, value_at) in positions(<Self as Codec<M>>::POSITIONS, list.len) {
            map.add(self.0.build(words, key_at, reader), self.1.build(words, value_at, reader));
        }
        map
    }

    fn visit(&self, map: &mut M, visit: &mut Visit<'_>) {
        map.edit_values(|value| self.1.visit(value, visit));
        // Both kinds of map are about two thirds full.
        visit.count(map.entries().len() * 3 / 2 * size_of::<(M::Key, M::Value)>());
        if visit.handles.is_some() || (visit.bytes.is_some() && K::USES_HEAP) {
            for (mut key, value) in map.take_all() {
                self.0.visit(&mut key, visit);
                map.add(key, value);
            }
        }
    }
}

impl<K, V> Entries<K, V> {
    /// The entries of `map`, each with the position of its key in the list `old`, if it is there.
    fn match_keys<'a, M: Map>(
        &self,
        map: &'a M,
        old: u32,
        reader: &mut Reader<'_>,
    ) -> Vec<(Option<usize>, &'a M::Key, &'a M::Value)>
    where
        K: Codec<M::Key>,
        V: Codec<M::Value>,
    {
        // An address tells the keys of a map apart, with no bound on their type.
        let address = |key: &M::Key| core::ptr::from_ref(key).addr();
        let (list, mut found) = (reader.heap.list(old), hashbrown::HashMap::new());
        for (at, _) in positions(<Self as Codec<M>>::POSITIONS, list.len) {
            let key = self.0.inspect(&list.words, at, reader, |key, _| map.find(key));
            found.extend(key.map(|(key, _)| (address(key), at)));
        }
        map.entries().map(|(key, value)| (found.get(&address(key)).copied(), key, value)).collect()
    }
}
