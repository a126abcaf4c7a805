//! The types of `core`, `alloc` and `std` that are `Recordable` beside the numbers, and the
//! collections of other crates.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::marker::PhantomData;
use core::num::Wrapping;
use core::time::Duration;
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use super::array::Array;
use super::attributes::Cached;
use super::known::Known;
use super::map::Entries;
use super::map_types::Map;
use super::recordable::{Recordable, Schema};
use super::saving::{Named, migrated};
use super::sequence::Elements;
use super::shared::known_shared;
use super::skipped::Made;
use super::text::Text;
use super::variants::{Parts, Reversed, for_tuples};
use super::via::via;

#[inline]
fn unsigned_halves() -> impl Schema<u128> {
    via(
        |n: &u128| [*n as u64, (n >> 64) as u64],
        |[low, high]| u128::from(low) | u128::from(high) << 64,
    )
    .meaning("u128")
}

#[inline]
fn signed_halves() -> impl Schema<i128> {
    via(
        |n: &i128| (*n as u64, (n >> 64) as i64),
        |(low, high)| i128::from(low) | i128::from(high) << 64,
    )
    .meaning("i128")
}

#[inline]
fn signed_halves_or_i64() -> impl Schema<i128> {
    migrated((signed_halves, i64::schema), Named::Type, i128::from)
}

macro_rules! recordable {
    ($([$($generics:tt)*] $T:ty $(where Map<$K:ty, $V:ty>)? => $schema:expr;)*) => {$(
        impl<$($generics)*> Recordable for $T
        $(where Self: Map<Key = $K, Value = $V> + Send + Sync + 'static)?
        {
            #[inline]
            fn schema() -> impl Schema<Self> {
                $schema
            }
        }
    )*};
}

recordable! {
    [] () => Made(|| ());
    [T: ?Sized + Send + Sync + 'static] PhantomData<T> => Made(|| PhantomData);
    [] u128 => migrated((unsigned_halves, u64::schema), Named::Type, u128::from);
    [] i128 => migrated((signed_halves_or_i64, u64::schema), Named::Type, i128::from);
    [] Duration => via(|time: &Duration| (time.as_secs(), time.subsec_nanos()), |(seconds, nanos): (u64, u32)| {
        Duration::from_secs(seconds).saturating_add(Duration::from_nanos(nanos.into()))
    }).meaning("duration");
    [N: Recordable + Copy] Wrapping<N> => via(|n: &Wrapping<N>| n.0, Wrapping);
    [] String => Text;
    [] Box<str> => Text;
    [T: Recordable] Arc<T> => known_shared(None, None);
    [E: Recordable] Arc<[E]> => known_shared(None, None);
    [T: Recordable] Reverse<T> => Reversed(T::schema());
    [E: Recordable, const N: usize] [E; N] => Array(E::schema());
    [E: Recordable] Option<E> => Parts((E::schema(),));
    [A: Recordable, B: Recordable] Result<A, B> => Parts((A::schema(), B::schema()));
    [E: Recordable] Vec<E> => Cached(Elements(Known::NEW));
    [E: Recordable] VecDeque<E> => Cached(Elements(Known::NEW));
    [E: Recordable] LinkedList<E> => Cached(Elements(Known::NEW));
    [E: Recordable + Ord] BinaryHeap<E> => Cached(Elements(Known::NEW));
    [E: Recordable] Box<[E]> => Cached(Elements(Known::NEW));
    [E: Recordable] Box<E> => Cached(Elements(Known::NEW));
    [K: Recordable, V: Recordable] BTreeMap<K, V> where Map<K, V> => entries();
    [K: Recordable] BTreeSet<K> where Map<K, ()> => entries();
}

#[cfg(feature = "std")]
recordable! {
    [K: Recordable, V: Recordable, H] HashMap<K, V, H> where Map<K, V> => entries();
    [K: Recordable, H] HashSet<K, H> where Map<K, ()> => entries();
}

#[cfg(feature = "indexmap-2")]
recordable! {
    [K: Recordable, V: Recordable, H] indexmap::IndexMap<K, V, H> where Map<K, V> => entries();
    [K: Recordable, H] indexmap::IndexSet<K, H> where Map<K, ()> => entries();
}

#[cfg(feature = "smallvec-1")]
recordable! {
    [A: smallvec::Array<Item: Recordable> + Sync + 'static] smallvec::SmallVec<A> => Cached(Elements(Known::NEW));
}

fn entries<M: Map<Key: Recordable, Value: Recordable> + Send + Sync + 'static>() -> impl Schema<M> {
    Cached(Entries(Known::NEW, Known::NEW))
}

macro_rules! tuple {
    ($(($E:ident $S:ident $i:tt))+) => {
        recordable! { [$($E: Recordable),+] ($($E,)+) => Parts(($($E::schema(),)+)); }
    };
}

for_tuples!(tuple);
