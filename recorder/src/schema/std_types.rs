//! The types of `core`, `alloc` and `std` that are `Recordable` beside the numbers, and the
//! collections of other crates.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt::Debug;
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
use super::opaque::{Opaque, Sameness, print};
use super::recordable::{Recordable, Schema};
use super::sequence::Elements;
use super::shared::{self, Contents, shared};
use super::skipped::Made;
use super::text::Text;
use super::variants::{Parts, Reversed, for_tuples};
use super::via::via;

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

/// Text that may be shared, and so is cloned instead of copied.
fn shared_text<T: Clone + PartialEq + Debug + Send + Sync + 'static>() -> impl Schema<T> {
    Opaque::new(T::eq, Sameness::Measured, print::<T>())
}

recordable! {
    [] () => Made(|| ());
    [T: ?Sized + Send + Sync + 'static] PhantomData<T> => Made(|| PhantomData);
    [] u128 => via(|n: &u128| [*n as u64, (n >> 64) as u64], |[low, high]| {
        u128::from(low) | u128::from(high) << 64
    });
    [] i128 => via(|n: &i128| n.cast_unsigned(), u128::cast_signed);
    [] Duration => via(|time: &Duration| (time.as_secs(), time.subsec_nanos()), |(seconds, nanos)| {
        Duration::new(seconds, nanos)
    });
    [N: Recordable + Copy] Wrapping<N> => via(|n: &Wrapping<N>| n.0, Wrapping);
    [] String => Text;
    [] Box<str> => Text;
    [] &'static str => shared_text();
    [] Arc<str> => shared::shared_text();
    [T: Recordable] Arc<T> => shared(Contents::KNOWN, None, None);
    [E: Recordable] Arc<[E]> => shared(Contents::KNOWN, None, None);
    [T: Recordable] Reverse<T> => Reversed(T::schema());
    [] Cow<'static, str> => shared_text().size(|text: &Self| match text {
        Cow::Borrowed(_) => 0,
        Cow::Owned(text) => text.len(),
    });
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
