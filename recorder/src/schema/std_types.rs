//! The types of `core`, `alloc` and `std` that the library knows.

#![allow(missing_docs)]

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, LinkedList, VecDeque};
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::num::Wrapping;
use core::time::Duration;
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use super::array::Array;
use super::composite::composite;
use super::map::{Entries, Map};
use super::options::Skip;
use super::parts::{field, no_fields, variant};
use super::pooled::{Pooled, Text};
use super::probe::{Copyable, Known, Probe};
use super::sequence::Elements;
use super::{Recordable, Schema, via};

macro_rules! recordable {
    ($([$($generics:tt)*] $T:ty => $schema:expr;)*) => {$(
        impl<$($generics)*> Recordable for $T {
            #[inline(always)]
            fn schema() -> impl Schema<Self> {
                $schema
            }
        }
    )*};
}

recordable! {
    [] () => Skip(|| ());
    [T: ?Sized + Send + Sync + 'static] PhantomData<T> => Skip(|| PhantomData);
    [] u128 => via(|n: &u128| [*n as u64, (n >> 64) as u64], |[low, high]| {
        u128::from(low) | u128::from(high) << 64
    });
    [] i128 => via(|n: &i128| n.cast_unsigned(), u128::cast_signed);
    [] Duration => via(|time: &Duration| (time.as_secs(), time.subsec_nanos()), |(seconds, nanos)| {
        Duration::new(seconds, nanos)
    });
    [N: Recordable + Copy] Wrapping<N> => via(|n: &Wrapping<N>| n.0, Wrapping);
    [] String => Pooled(Text(String::capacity));
    [] &'static str => Pooled(Text(|_: &Self| 0));
    [] Box<str> => Pooled(Text(|text: &Self| text.len()));
    [] Arc<str> => Pooled(Text(|text: &Self| text.len()));
    [] Cow<'static, str> => Pooled(Text(|text: &Self| match text {
        Cow::Borrowed(_) => 0,
        Cow::Owned(text) => text.capacity(),
    }));
    [E: Recordable, const N: usize] [E; N] => Probe::<Self>::new().one(Known::NEW);
    [E: Recordable] Option<E> => Probe::<Self>::new().one(Known::NEW);
    [A: Recordable, B: Recordable] Result<A, B> => Probe::<Self>::new().two(Known::NEW, Known::NEW);
}

impl<E, const N: usize> Probe<[E; N]> {
    #[inline(always)]
    pub fn one(self, element: impl Schema<E>) -> impl Schema<[E; N]> {
        Array(element)
    }
}

impl<E: 'static> Probe<Option<E>> {
    #[inline(always)]
    pub fn one(self, element: impl Schema<E>) -> impl Schema<Option<E>> {
        let some = variant(1, field("", Option::as_ref, Option::as_mut, element), Some);
        let variants = (variant(0, no_fields(), |()| None), some);
        composite(&["None", "Some"], |value: &Option<E>| value.is_some().into(), variants)
    }
}

impl<A: 'static, B: 'static> Probe<Result<A, B>> {
    #[inline(always)]
    pub fn two(self, ok: impl Schema<A>, error: impl Schema<B>) -> impl Schema<Result<A, B>> {
        let ok = field("", |r: &Result<A, B>| r.as_ref().ok(), |r| r.as_mut().ok(), ok);
        let error = field("", |r: &Result<A, B>| r.as_ref().err(), |r| r.as_mut().err(), error);
        let variants = (variant(0, ok, Ok), variant(1, error, Err));
        composite(&["Ok", "Err"], |value: &Result<A, B>| value.is_err().into(), variants)
    }
}

macro_rules! sequences {
    ($($C:ty),*) => {$(
        impl<E: Copyable> Probe<$C> {
            #[inline(always)]
            pub fn one(self, element: impl Schema<E>) -> impl Schema<$C> {
                Pooled(Elements(element))
            }
        }

        recordable! { [E: Recordable + Clone] $C => Probe::<Self>::new().one(Known::NEW); }
    )*};
}

sequences!(Vec<E>, VecDeque<E>, LinkedList<E>, Box<[E]>, Box<E>);

macro_rules! maps {
    ($([$($H:ident)?] $M:ty, $S:ty;)*) => {$(
        impl<K: 'static, V: 'static $(, $H)?> Probe<$M>
        where
            $M: Map<Key = K, Value = V> + Copyable,
        {
            #[inline(always)]
            pub fn two(self, key: impl Schema<K>, value: impl Schema<V>) -> impl Schema<$M> {
                Pooled(Entries(key, value))
            }
        }

        impl<K: Recordable, V: Recordable $(, $H)?> Recordable for $M
        where
            $M: Map<Key = K, Value = V> + Copyable,
        {
            fn schema() -> impl Schema<Self> {
                Probe::<Self>::new().two(Known::NEW, Known::NEW)
            }
        }

        impl<K: 'static $(, $H)?> Probe<$S>
        where
            $S: Map<Key = K, Value = ()> + Copyable,
        {
            #[inline(always)]
            pub fn one(self, key: impl Schema<K>) -> impl Schema<$S> {
                Pooled(Entries(key, Known::<()>::NEW))
            }
        }

        impl<K: Recordable $(, $H)?> Recordable for $S
        where
            $S: Map<Key = K, Value = ()> + Copyable,
        {
            fn schema() -> impl Schema<Self> {
                Probe::<Self>::new().one(Known::NEW)
            }
        }
    )*};
}

maps! { [] BTreeMap<K, V>, BTreeSet<K>; }
#[cfg(feature = "std")]
maps! { [H] HashMap<K, V, H>, HashSet<K, H>; }

/// Nests a list as pairs: `a, b, c` becomes `(a, (b, c))`.
macro_rules! nested {
    ($last:tt) => { $last };
    ($first:tt, $($rest:tt),+) => { ($first, nested!($($rest),+)) };
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $next:tt $($rest:tt)*) => {
        tuples!(@one $($done)* $next);
        tuples!([$($done)* $next] $($rest)*);
    };
    (@one $(($E:ident $element:ident $i:tt))+) => {
        impl<$($E: 'static),+> Probe<($($E,)+)> {
            #[inline(always)]
            pub fn one(self, elements: ($(impl Schema<$E>,)+)) -> impl Schema<($($E,)+)> {
                $(let $element =
                    field(stringify!($i), self.getter(|t| Some(&t.$i)), |t| Some(&mut t.$i), elements.$i);)+
                let only = variant(0, nested!($($element),+), |nested!($($element),+)| ($($element,)+));
                composite(&[""], |_| 0, only)
            }
        }

        recordable! {
            [$($E: Recordable),+] ($($E,)+) => Probe::<Self>::new().one(($(Known::<$E>::NEW,)+));
        }
    };
}

tuples!(
    [] (A a 0) (B b 1) (C c 2) (D d 3) (E e 4) (F f 5) (G g 6) (H h 7) (I i 8) (J j 9) (K k 10)
    (L l 11)
);

impl<T> Probe<T> {
    /// Tells a closure its argument type.
    #[inline(always)]
    const fn getter<F, G: Fn(&T) -> Option<&F>>(&self, get: G) -> G {
        get
    }
}
