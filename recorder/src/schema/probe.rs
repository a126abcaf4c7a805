//! How the derive picks the codec of a field.
//!
//! It calls a method on the [`probe`] of the field's type. Each level of probe dereferences to the
//! next, so method lookup takes the first level whose bounds the type meets:
//!
//! | level | for |
//! |---|---|
//! | 0 | std's containers, and what an attribute asks for |
//! | 1 | `Recordable` types |
//! | 2, 3 | opaque types that serde saves, with `Debug` and without |
//! | 4, 5 | other opaque types, likewise |
//! | 6 | mistakes |
//!
//! A method of the last level asks for the missing trait, and returns a codec that asks for
//! nothing. So a mistake is reported once, and not by everything that uses the result.

#![allow(missing_docs, clippy::unused_self)]

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt::Debug;
use core::marker::PhantomData;
use core::ops::Deref;
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use super::array::Array;
use super::attributes::Cached;
use super::blend::{self, Float};
use super::codec::Codec;
use super::context::Writer;
use super::known::Known;
use super::map::Entries;
use super::map_types::Map;
use super::opaque::{Opaque, Print, Sameness, print};
use super::recordable::{Recordable, Schema};
use super::saving::{HasSerde, Maker, Named, Proxy, SaveRule, migrated, missing, ruled};
use super::sequence::Elements;
use super::shared::{Contents, Equality, KnownContents, known_shared, shared};
use super::skipped::{Kept, Made};
use super::tolerant::Tolerant;
use super::variants::{Parts, Reversed, for_tuples};
use crate::handles::Handles;

pub struct Probe<T, const LEVEL: u8>(PhantomData<fn() -> T>);

#[inline]
#[must_use]
pub const fn probe<T>() -> Probe<T, 0> {
    Probe(PhantomData)
}

macro_rules! levels {
    ($($level:literal)*) => {$(
        impl<T> Deref for Probe<T, $level> {
            type Target = Probe<T, { $level + 1 }>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &Probe(PhantomData)
            }
        }
    )*};
}

levels!(0 1 2 3 4 5);

macro_rules! containers {
    ($(
        [$($generics:tt)*] $C:ty $(where Map<$K:ty, $V:ty>)?:
        $method:ident($($part:ident),*) -> $Codec:ty = $codec:expr;
    )*) => {$(
        impl<$($generics)*> Probe<$C, 0> $(where $C: Map<Key = $K, Value = $V>)? {
            #[inline]
            #[allow(non_snake_case)]
            pub const fn $method<$($part),*>(&self, $($part: $part),*) -> $Codec {
                $codec
            }
        }
    )*};
}

containers! {
    [E, const N: usize] [E; N]: one(S) -> Array<S> = Array(S);
    [E] Option<E>: one(S) -> Parts<(S,)> = Parts((S,));
    [A, B] Result<A, B>: two(S, R) -> Parts<(S, R)> = Parts((S, R));
    [E] Vec<E>: one(S) -> Elements<S> = Elements(S);
    [E] VecDeque<E>: one(S) -> Elements<S> = Elements(S);
    [E] LinkedList<E>: one(S) -> Elements<S> = Elements(S);
    [E: Ord] BinaryHeap<E>: one(S) -> Elements<S> = Elements(S);
    [E] Reverse<E>: one(S) -> Reversed<S> = Reversed(S);
    [E] Box<[E]>: one(S) -> Elements<S> = Elements(S);
    [E] Box<E>: one(S) -> Elements<S> = Elements(S);
    [K, V] BTreeMap<K, V> where Map<K, V>: two(S, R) -> Entries<S, R> = Entries(S, R);
    [K] BTreeSet<K> where Map<K, ()>: one(S) -> Entries<S, Known<()>> = Entries(S, Known::NEW);
}

#[cfg(feature = "std")]
containers! {
    [K, V, H] HashMap<K, V, H> where Map<K, V>: two(S, R) -> Entries<S, R> = Entries(S, R);
    [K, H] HashSet<K, H> where Map<K, ()>: one(S) -> Entries<S, Known<()>> = Entries(S, Known::NEW);
}

#[cfg(feature = "indexmap-2")]
containers! {
    [K, V, H] indexmap::IndexMap<K, V, H> where Map<K, V>: two(S, R) -> Entries<S, R> = Entries(S, R);
    [K, H] indexmap::IndexSet<K, H> where Map<K, ()>: one(S) -> Entries<S, Known<()>> = Entries(S, Known::NEW);
}

#[cfg(feature = "smallvec-1")]
containers! {
    [A: smallvec::Array] smallvec::SmallVec<A>: one(S) -> Elements<S> = Elements(S);
}

macro_rules! arcs {
    ($($level:literal, [$($bound:tt)*], $schema:expr;)*) => {$(
        impl<T: $($bound)*> Probe<Arc<T>, $level> {
            #[inline]
            pub fn shared(&self, equality: Equality<Arc<T>>, print: Print) -> impl Schema<Arc<T>> + use<T> {
                $schema(equality, print)
            }
        }
    )*};
}

arcs! {
    0, [?Sized + KnownContents], known_shared;
    1, [HasSerde], |equality, print| ruled(shared(Contents::UNKNOWN, equality, print), T::rule::<Arc<T>>);
    2, [?Sized + Send + Sync + 'static], |equality, print| shared(Contents::UNKNOWN, equality, print);
}

impl Probe<Arc<str>, 0> {
    #[inline]
    pub fn shared(&self, _: Equality<Arc<str>>, _: Print) -> impl Schema<Arc<str>> + use<> {
        <Arc<str>>::schema()
    }
}

macro_rules! tuple {
    ($(($E:ident $S:ident $i:tt))+) => {
        containers! { [$($E),+] ($($E,)+): one(S) -> Parts<S> = Parts(S); }
    };
}

for_tuples!(tuple);

/// `leaf` is for a field, and `element` for what a collection holds. `one` and `two` get the codecs
/// of a container's parts, and end up here for a type that is only named like one of std's.
macro_rules! whole_values {
    ($level:literal, [$($bound:tt)*], $leaf:expr, $element:expr) => {
        impl<T: $($bound)*> Probe<T, $level> {
            #[inline]
            pub fn leaf(&self) -> impl Schema<T> + use<T> {
                $leaf
            }

            #[inline]
            pub fn element(&self) -> impl Schema<T> + use<T> {
                $element
            }

            #[inline]
            pub fn one<S>(&self, _: S) -> impl Schema<T> + use<T, S> {
                $element
            }

            #[inline]
            pub fn two<S, R>(&self, _: S, _: R) -> impl Schema<T> + use<T, S, R> {
                $element
            }
        }
    };
    ($level:literal, [$($bound:tt)*], $codec:expr) => {
        whole_values!($level, [$($bound)*], $codec, $codec);
    };
}

whole_values!(1, [Recordable], T::schema(), Known::NEW);
whole_values!(2, [Field + HasSerde + Debug], ruled(opaque(print::<T>()), T::rule::<T>));
whole_values!(3, [Field + HasSerde], ruled(opaque(None), T::rule::<T>));
whole_values!(4, [Field + Debug], opaque(print::<T>()));
whole_values!(5, [Field], opaque(None));

#[inline]
fn opaque<T: Field>(print: Print) -> impl Schema<T> {
    Opaque::new(T::eq, Sameness::Equality, print)
}

/// These two are for a type that is only named like an `Arc`.
impl<T: Recordable> Probe<T, 3> {
    pub fn shared(&self, _: Equality<T>, _: Print) -> impl Schema<T> + use<T> {
        T::schema()
    }
}

impl<T: Field> Probe<T, 4> {
    pub fn shared(&self, _: Equality<T>, print: Print) -> impl Schema<T> + use<T> {
        opaque(print)
    }
}

/// `saved` is for a field that an attribute keeps as a clone.
impl<T: Recordable> Probe<T, 0> {
    #[inline]
    pub fn saved<S: Schema<T>>(&self, schema: S) -> impl Schema<T> + use<T, S> {
        ruled(schema, |shapes| {
            let export = |value: &T, words: &mut [u32], writer: &mut Writer<'_>| {
                T::schema().store(value, words, 0, writer);
                Ok(())
            };
            let proxy = Proxy::new(shapes, (Known::NEW, export), |value: T, _| Ok(value));
            Some(SaveRule::Proxy(proxy))
        })
    }
}

impl<T: HasSerde> Probe<T, 1> {
    #[inline]
    pub fn saved<S: Schema<T>>(&self, schema: S) -> impl Schema<T> + use<T, S> {
        ruled(schema, T::rule::<T>)
    }
}

impl<T> Probe<T, 2> {
    #[inline]
    pub const fn saved<S>(&self, schema: S) -> S {
        schema
    }
}

impl<T: Recordable> Probe<T, 1> {
    #[inline]
    pub fn compared<F: Comparison<T>>(&self, same: F) -> impl Schema<T> + use<T, F> {
        Cached(Known::NEW).compare(same)
    }
}

macro_rules! clones {
    ($level:literal, [$($bound:tt)*], $print:expr) => {
        impl<T: $($bound)*> Probe<T, $level> {
            #[inline]
            pub fn compared<F: Comparison<T>>(&self, same: F) -> impl Schema<T> + use<T, F> {
                Opaque::new(same, Sameness::Custom, $print)
            }

            #[inline]
            pub fn always(&self, same: Equality<T>) -> impl Schema<T> + use<T> {
                Opaque::new(same.unwrap_or(|_, _| false), Sameness::OnlyInChecks, $print)
            }
        }
    };
}

clones!(2, [Copyable + Debug], print::<T>());
clones!(3, [Copyable], None);

impl<T: PartialEq> Probe<T, 0> {
    pub fn equality(&self) -> Equality<T> {
        Some(T::eq)
    }
}

impl<T: Debug + 'static> Probe<T, 0> {
    pub fn printer(&self) -> Print {
        print::<T>()
    }
}

/// A file has nothing of a skipped field, and a load makes a default one if it can.
impl<T: Copyable + Default> Probe<T, 0> {
    #[inline]
    pub fn kept(&self, field: usize, equality: Equality<T>) -> impl Schema<T> + use<T> {
        missing(move || Kept { field, equality }, T::default)
    }
}

impl<T: Copyable> Probe<T, 1> {
    #[inline]
    pub fn kept(&self, field: usize, equality: Equality<T>) -> impl Schema<T> + use<T> {
        Kept { field, equality }
    }
}

impl<T: Tolerant> Probe<T, 0> {
    #[inline]
    pub fn tolerance<S: Schema<T>>(&self, schema: S, limit: f64) -> impl Schema<T> + use<T, S> {
        schema.tolerance(limit)
    }
}

impl<T: Float> Probe<T, 0> {
    #[inline]
    pub fn angle<S: Schema<T>>(&self, schema: S) -> impl Schema<T> + use<T, S>
    where
        T: 'static,
    {
        schema.blend(blend::angle)
    }

    #[inline]
    pub fn degrees<S: Schema<T>>(&self, schema: S) -> impl Schema<T> + use<T, S>
    where
        T: 'static,
    {
        schema.blend(blend::degrees)
    }
}

impl<F: Float + 'static> Probe<[F; 4], 0> {
    #[inline]
    pub fn quaternion<S: Schema<[F; 4]>>(&self, schema: S) -> impl Schema<[F; 4]> + use<F, S> {
        schema.blend(blend::quaternion)
    }
}

/// The derive names a function of the game's inside a closure that passes it to a `call_` method.
/// A wrong signature is then an error in that closure alone.
impl<T> Probe<T, 0> {
    #[inline]
    pub fn made<F: Fn() -> T + Send + Sync + 'static>(
        &self,
        make: F,
    ) -> impl Schema<T> + use<T, F> {
        Made(make)
    }

    #[inline]
    pub fn migrated<S: Schema<T>, M: Maker<S>, Old: Recordable, F>(
        &self,
        schema: M,
        what: Named,
        migrate: F,
    ) -> impl Schema<T> + use<T, S, M, Old, F>
    where
        F: Fn(Old) -> T + Copy + Send + Sync + 'static,
    {
        migrated((schema, || Known::<Old>::NEW), what, migrate)
    }

    #[inline]
    pub const fn with<S>(&self, schema: S) -> Given<T, S> {
        Given(schema, PhantomData)
    }

    #[inline]
    pub fn limit(&self, tolerance: impl Into<f64>) -> f64 {
        tolerance.into()
    }

    #[inline]
    pub fn call_compare(&self, same: impl Fn(&T, &T) -> bool, a: &T, b: &T) -> bool {
        same(a, b)
    }

    #[inline]
    pub fn call_blend(&self, blend: impl Fn(&T, &T, f32) -> T, a: &T, b: &T, fraction: f32) -> T {
        blend(a, b, fraction)
    }

    #[inline]
    pub fn call_size(&self, size: impl Fn(&T) -> usize, value: &T) -> usize {
        size(value)
    }

    #[inline]
    pub fn call_handles(&self, visit: impl Fn(&mut T, &Handles<'_>), it: &mut T, to: &Handles<'_>) {
        visit(it, to);
    }

    #[inline]
    pub fn call_hook(&self, hook: impl Fn(&mut T), value: &mut T) {
        hook(value);
    }
}

/// What `with = ..` names. If that is no schema, `schema` is the method of [`Mistaken`].
pub struct Given<T, S>(S, PhantomData<fn() -> T>);

impl<T, S: Schema<T>> Given<T, S> {
    #[inline]
    pub fn schema(self) -> S {
        self.0
    }
}

impl<T, S> Deref for Given<T, S> {
    type Target = Mistaken<T, S>;

    fn deref(&self) -> &Self::Target {
        &Mistaken(PhantomData)
    }
}

pub struct Mistaken<T, S>(PhantomData<fn() -> (T, S)>);

impl<T, S> Mistaken<T, S> {
    pub fn schema(&self) -> Made<fn() -> T>
    where
        S: Schema<T>,
    {
        unreachable!("a schema has a method of this name itself")
    }
}

pub trait Comparison<T>: Fn(&T, &T) -> bool + Send + Sync + 'static {}

impl<T, F: Fn(&T, &T) -> bool + Send + Sync + 'static> Comparison<T> for F {}

macro_rules! mistakes {
    ($($method:ident<$($P:ident),*>($($argument:ty),*) asks $trait:path;)*) => {
        impl<T> Probe<T, 6> {$(
            pub fn $method<$($P),*>(&self, $(_: $argument),*) -> Made<fn() -> T>
            where
                T: $trait,
            {
                unreachable!("a type that has this trait stops at an earlier level")
            }
        )*}
    };
}

mistakes! {
    leaf<>() asks Field;
    element<>() asks Field;
    one<S>(S) asks Field;
    two<S, R>(S, R) asks Field;
    compared<>(impl Fn(&T, &T) -> bool) asks Copyable;
    always<>(Equality<T>) asks Copyable;
    shared<>(Equality<T>, Print) asks Field;
    kept<>(usize, Equality<T>) asks Copyable;
    tolerance<S>(S, f64) asks Tolerant;
    angle<S>(S) asks Angle;
    degrees<S>(S) asks Angle;
    quaternion<S>(S) asks Quaternion;
}

impl<T> Probe<T, 6> {
    pub fn equality(&self) -> Equality<T> {
        None
    }

    pub fn printer(&self) -> Print {
        None
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be recorded",
    label = "a field must be `Recordable`, or `Clone + PartialEq + Send + Sync`",
    note = "add `#[derive(Recordable)]` to this type, or `#[record(skip, default)]` to the field",
    note = "a type that is only `Clone` needs `#[record(compare = ..)]` or `#[record(always)]`",
    note = "a type that is not `Send + Sync`, such as an `Rc`, cannot be recorded in any way"
)]
pub trait Field: Clone + PartialEq + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + PartialEq + Send + Sync + 'static> Field for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied into a history",
    label = "this field must be `Clone + Send + Sync`",
    note = "use `#[record(skip, default)]` or `#[record(skip, default = ..)]` to make a new one \
            when its owner is revived"
)]
pub trait Copyable: Clone + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Send + Sync + 'static> Copyable for T {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be blended as an angle",
    label = "an angle must be an `f32` or `f64`",
    note = "remove `blend`, or name a function of your own: `blend = path`"
)]
pub trait Angle {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be blended as a quaternion",
    label = "a quaternion must be an `[f32; 4]` or `[f64; 4]`",
    note = "glam's quaternions need no `blend`, only the feature of `recorder` for their version"
)]
pub trait Quaternion {}
