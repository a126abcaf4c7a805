//! Maps and sets, which are stored as lists of their entries.

use alloc::vec::Vec;
use core::ops::Range;

use super::codec::Codec;
use super::context::{MapRoom, Purpose, Reader, Visit, Writer};
use super::lists::{Source, mismatch_at};
use super::map_types::{Map, Order};
use crate::buffer::{Buffer, with_headroom};
use crate::heap::{ListRef, ListView};
use crate::index::ShapeId;
use crate::shape::{Kind, ListForm, Shapes, layout};

pub struct Entries<K, V>(pub K, pub V);

fn address<K>(key: &K) -> usize {
    core::ptr::from_ref(key).addr()
}

/// An empty list in the memory of another.
fn reuse<A, B>(mut list: Vec<A>) -> Vec<B> {
    list.clear();
    list.into_iter().filter_map(|_| None).collect()
}

/// The positions of the key and the value of some entries.
#[inline]
fn positions(
    entry: &[usize],
    entries: Range<usize>,
) -> impl ExactSizeIterator<Item = (usize, usize)> {
    let starts = entries.map(|index| index * layout::list_bits(entry[2]));
    starts.map(|start| (start + entry[0], start + entry[1]))
}

impl<M: Map, K: Codec<M::Key>, V: Codec<M::Value>> Codec<M> for Entries<K, V> {
    const BITS: usize = ListRef::BITS;
    const USES_HEAP: bool = true;
    const POSITIONS: &'static [usize] = &layout::positions::<3>(&[&[K::BITS, V::BITS]]);

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        let parts = [self.0.describe(shapes), self.1.describe(shapes)];
        let names = [("", &["key", "value"][..])];
        let element = shapes.add_variants(&names, &parts, <Self as Codec<M>>::POSITIONS);
        let form = ListForm::Map { is_hashed: M::ORDER == Order::Hashed };
        shapes.add(ListRef::BITS, Kind::List { element, form })
    }

    fn differs(&self, map: &M, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
        let list = reader.heap.list(ListRef::read(words, at));
        let (words, reader) = (&*list.words, &mut reader.for_elements());
        let mut pairs = positions(<Self as Codec<M>>::POSITIONS, 0..list.len).zip(map.entries());
        let is_same = list.len == map.entries().len()
            && pairs.all(|((key_at, value_at), (key, value))| {
                // A map that has not been touched still has the order in which it was stored.
                let value = match self.0.differs(key, words, key_at, reader) {
                    0 => Some(value),
                    _ if M::ORDER != Order::Hashed => None,
                    _ => {
                        reader.cache.has_seen_disorder = true;
                        self.0.inspect(words, key_at, reader, |key, _| Some(map.find(key)?.1))
                    }
                };
                value.is_some_and(|value| self.1.differs(value, words, value_at, reader) == 0)
            });
        (!is_same).into()
    }

    fn store(&self, map: &M, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        let (entry, is_hashed) = (<Self as Codec<M>>::POSITIONS, M::ORDER == Order::Hashed);
        // Storing a hash table that is only in another order would take far longer than this.
        let is_compared_first =
            is_hashed || Source::is_small(map.entries().len(), entry[2]) || !writer.finds_changes();
        if is_compared_first && self.differs(map, words, at, &mut writer.reader_for_change()) == 0 {
            return;
        }
        let mut room = writer.cache.map_rooms.pop().unwrap_or_default();
        let mut entries: Vec<(&M::Key, &M::Value)> = reuse(core::mem::take(&mut room.entries));
        if entries.capacity() < map.entries().len() {
            entries.hold(with_headroom(map.entries().len()));
        }
        entries.extend(map.entries());
        if writer.heap.is_ring() {
            // Stepping back needs these, and must not allocate.
            room.addresses.reserve(entries.capacity().saturating_sub(room.addresses.len()));
            room.is_kept.hold(entries.capacity());
        }
        let store = |entries: &[(&M::Key, &M::Value)],
                     words: &mut [u32],
                     writer: &mut Writer<'_>,
                     only_in_order| {
            let each = |new: Range<usize>, first: usize| {
                positions(entry, first..first + new.len()).zip(&entries[new])
            };
            let source = Source {
                len: entries.len(),
                bits: layout::list_bits(entry[2]),
                uses_heap: K::USES_HEAP || V::USES_HEAP,
                store: &|new, words, writer| {
                    for ((key_at, value_at), (key, value)) in each(new, 0) {
                        self.0.store(key, words, key_at, writer);
                        self.1.store(value, words, value_at, writer);
                    }
                },
                differs: Some(&|new, words, first, reader| {
                    mismatch_at(each(new, first).position(|((_, at), (_, value))| {
                        self.1.differs(value, words, at, reader) != 0
                    }))
                }),
                keys_differ: Some(&|new, words, first, reader| {
                    mismatch_at(each(new, first).position(|((at, _), (key, _))| {
                        self.0.differs(key, words, at, reader) != 0
                    }))
                }),
                bytes: None,
            };
            source.store((words, at), writer, only_in_order)
        };
        // A table that has grown or been built anew has its entries in any order.
        if (is_hashed && writer.purpose == Purpose::Compare)
            || !store(&entries, words, writer, is_hashed)
        {
            let reader = &mut writer.reader();
            let list = reader.heap.list(ListRef::read(words, at));
            entries.clear();
            self.find_stored(map, &list, &mut room, &mut reader.for_elements(), |found| {
                entries.push(found)
            });
            if entries.len() < map.entries().len() {
                entries.extend(
                    map.entries().filter(|(key, _)| !room.addresses.contains(&address(*key))),
                );
            }
            drop(list);
            store(&entries, words, writer, false);
        }
        room.entries = reuse(entries);
        writer.cache.map_rooms.push(room);
    }

    fn load(&self, map: &mut M, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
        let list = reader.heap.list(ListRef::read(words, at));
        let (words, reader) = (&*list.words, &mut reader.for_exact_elements());
        let entries = |first| positions(<Self as Codec<M>>::POSITIONS, first..list.len);
        let mut changed = false;
        // Returns how many entries come in the order of the list. Values that stay are loaded, and not built
        // anew, so that they keep the fields that a load leaves alone.
        let mut load_in_order = |map: &mut M, reader: &mut Reader<'_>| {
            let mut rest = entries(0);
            let is_whole = map.edit_all(|key, value| {
                let same = rest.next().filter(|it| self.0.differs(key, words, it.0, reader) == 0);
                same.map(|(_, at)| changed |= self.1.load(value, words, at, reader)).is_some()
            });
            (list.len - rest.len()).saturating_sub((!is_whole).into())
        };
        if list.len == map.entries().len() && load_in_order(map, reader) == list.len {
            return changed;
        }
        let has_other_keys = reader.may_write() && self.load_keys(map, &list, reader);
        let in_order = load_in_order(map, reader);
        for (position, (key_at, value_at)) in (in_order..).zip(entries(in_order)) {
            changed |= self.0.inspect(words, key_at, reader, |key, reader| {
                let has_moved = reader.may_write() && map.move_to(key, position);
                let loaded = map.edit(key, |value| self.1.load(value, words, value_at, reader));
                has_moved || loaded == Some(true)
            });
        }
        changed || has_other_keys
    }

    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> M {
        let (mut map, list) = (M::default(), reader.heap.list(ListRef::read(words, at)));
        let (words, reader) = (&*list.words, &mut reader.for_elements());
        for (key_at, value_at) in positions(<Self as Codec<M>>::POSITIONS, 0..list.len) {
            map.add(self.0.build(words, key_at, reader), self.1.build(words, value_at, reader));
        }
        map
    }

    fn visit(&self, map: &mut M, visit: &mut Visit<'_>) {
        map.edit_all(|_, value| {
            self.1.visit(value, visit);
            true
        });
        if visit.handles.is_some() {
            for (mut key, value) in map.take_all() {
                self.0.visit(&mut key, visit);
                map.add(key, value);
            }
        }
    }

    fn heap_bytes(&self, map: &M) -> usize {
        let entries = map.entries().take_while(|_| K::USES_HEAP || V::USES_HEAP);
        // Every kind of map is about two thirds full.
        map.entries().len() * 3 / 2 * size_of::<(M::Key, M::Value)>()
            + entries
                .map(|(key, value)| self.0.heap_bytes(key) + self.1.heap_bytes(value))
                .sum::<usize>()
    }
}

impl<K, V> Entries<K, V> {
    /// Calls `found` with the entries of `map` whose keys are in `list`, in the order of that, and
    /// leaves the addresses of those keys in `room`.
    fn find_stored<'a, M: Map>(
        &self,
        map: &'a M,
        list: &ListView<'_>,
        room: &mut MapRoom,
        reader: &mut Reader<'_>,
        mut found: impl FnMut((&'a M::Key, &'a M::Value)),
    ) where
        K: Codec<M::Key>,
        V: Codec<M::Value>,
    {
        room.addresses.clear();
        for (at, _) in positions(<Self as Codec<M>>::POSITIONS, 0..list.len) {
            let entry = self.0.inspect(&list.words, at, reader, |key, _| map.find(key));
            entry
                .filter(|(key, _)| room.addresses.insert(address(*key)))
                .into_iter()
                .for_each(&mut found);
        }
    }

    /// Removes the entries whose keys are not in `list`, and adds those that are only there. Tells whether there
    /// were any.
    fn load_keys<M: Map>(&self, map: &mut M, list: &ListView<'_>, reader: &mut Reader<'_>) -> bool
    where
        K: Codec<M::Key>,
        V: Codec<M::Value>,
    {
        let (level, mut room) = reader.cache.take_largest_map_room();
        self.match_keys(map, list, &mut room, reader);
        let (has_others, has_missing) = (room.is_kept.contains(&false), !room.entries.is_empty());
        if has_others {
            let mut is_kept = room.is_kept.iter();
            map.keep(|| is_kept.next() == Some(&true));
        }
        let words = &*list.words;
        for [key_at, value_at] in room.entries.drain(..) {
            map.add(self.0.build(words, key_at, reader), self.1.build(words, value_at, reader));
        }
        reader.cache.map_rooms[level] = room;
        has_others || has_missing
    }

    /// Leaves in `room` whether each entry of `map` is in `list`, and the positions of those that `map` lacks. It looks
    /// up a key only where the two are out of step.
    fn match_keys<M: Map>(
        &self,
        map: &M,
        list: &ListView<'_>,
        room: &mut MapRoom,
        reader: &mut Reader<'_>,
    ) where
        K: Codec<M::Key>,
        V: Codec<M::Value>,
    {
        /// How far ahead a key is sought if it may be behind. A file can have even a sorted map in another order.
        const NEAR: usize = 16;
        let mut reach = if M::ORDER == Order::Sorted { usize::MAX } else { NEAR };
        let MapRoom { entries: missing, addresses: elsewhere, is_kept } = room;
        elsewhere.clear();
        is_kept.clear();
        let (words, mut keys) = (&*list.words, map.entries().map(|(key, _)| key).peekable());
        for (at, value_at) in positions(<Self as Codec<M>>::POSITIONS, 0..list.len) {
            if keys.next_if(|key| self.0.differs(key, words, at, reader) == 0).is_some() {
                is_kept.push(true);
                continue;
            }
            let found = self.0.inspect(words, at, reader, |key, _| Some(address(map.find(key)?.0)));
            let Some(found) = found else {
                missing.push([at, value_at]);
                continue;
            };
            match keys.clone().take(reach).position(|key| address(key) == found) {
                Some(skipped) => {
                    is_kept.extend(keys.by_ref().take(skipped + 1).map(|key| address(key) == found))
                }
                None => {
                    elsewhere.insert(found);
                    reach = NEAR;
                }
            }
        }
        is_kept.resize(map.entries().len(), false);
        for ((key, _), is_kept) in map.entries().zip(is_kept).take_while(|_| !elsewhere.is_empty())
        {
            *is_kept = *is_kept || elsewhere.contains(&address(key));
        }
    }
}
