//! How the derive picks the schema of a field.
//!
//! It calls a method on a `Probe` of the field's type. Method lookup then takes the first that
//! applies: an inherent one for a std container, then the traits here in their order, which
//! their receivers (`self`, `&self`, `&mut self`) decide.

#![allow(missing_docs)]

use core::fmt::Debug;
use core::marker::PhantomData;

use super::pooled::{Opaque, Pooled, by_debug, unprintable};
use super::{Codec, Recordable, Schema, delegate};

pub struct Probe<T>(PhantomData<fn() -> T>);

impl<T> Probe<T> {
    #[inline(always)]
    #[must_use]
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(PhantomData)
    }
}

/// The schema of a `Recordable` type. It holds none, so that types can be recursive.
pub struct Known<T>(PhantomData<fn() -> T>);

impl<T: Recordable> Known<T> {
    pub const NEW: Self = Self(PhantomData);

    #[inline(always)]
    fn inner(&self) -> impl Schema<T> {
        T::schema()
    }
}

impl<T: Recordable> Codec<T> for Known<T> {
    delegate!(all);
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be recorded",
    label = "a field must be `Recordable`, or `Clone + PartialEq + Send + Sync`",
    note = "add `#[derive(Recordable)]` to this type, or `#[record(skip, default)]` to the field",
    note = "a type that is only `Clone` needs `#[record(compare = ..)]` or `#[record(always)]`"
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

/// `one` and `two` take the schemas of a container's elements. They end up here for a type that
/// is only named like one of std's.
macro_rules! probe_trait {
    (
        $name:ident by $Receiver:ty where T: $($bound:ident)?,
        $($any_bound:ident)? => $any:expr,
        $($compared_bound:ident)? => |$same:ident| $compared:expr
    ) => {
        pub trait $name<T: 'static $(+ $bound)?>: Sized {
            #[inline(always)]
            fn leaf(self: $Receiver) -> impl Schema<T> + use<Self, T> where $(T: $any_bound)? {
                $any
            }

            #[inline(always)]
            fn one<E>(self: $Receiver, _: E) -> impl Schema<T> + use<Self, T, E>
            where
                $(T: $any_bound)?
            {
                $any
            }

            #[inline(always)]
            fn two<K, V>(self: $Receiver, _: K, _: V) -> impl Schema<T> + use<Self, T, K, V>
            where
                $(T: $any_bound)?
            {
                $any
            }

            #[inline(always)]
            fn compared<F>(self: $Receiver, $same: F) -> impl Schema<T> + use<Self, T, F>
            where
                F: Fn(&T, &T) -> bool + Send + Sync + 'static,
                $(T: $compared_bound)?
            {
                $compared
            }
        }

        impl<T: 'static $(+ $bound)?> $name<T> for Probe<T> {}
    };
}

probe_trait! {
    ProbeRecordable by Self where T: Recordable,
    => Known::NEW,
    => |same| Known::NEW.compare(same)
}

probe_trait! {
    ProbeDebug by &Self where T: Debug,
    Field => Pooled(Opaque { same: T::eq, explain: by_debug() }),
    Copyable => |same| Pooled(Opaque { same, explain: by_debug() })
}

probe_trait! {
    ProbeAny by &mut Self where T:,
    Field => Pooled(Opaque { same: T::eq, explain: unprintable() }),
    Copyable => |same| Pooled(Opaque { same, explain: unprintable() })
}

impl<T> Probe<T> {
    #[inline(always)]
    pub fn skip(self, make: impl Fn() -> T + Send + Sync + 'static) -> impl Schema<T> {
        super::options::Skip(make)
    }

    #[inline(always)]
    pub fn skip_and_keep(self) -> impl Schema<T>
    where
        T: Copyable,
    {
        super::options::SkipAndKeep
    }

    #[inline(always)]
    pub fn always(self) -> impl Schema<T>
    where
        T: Copyable,
    {
        super::always()
    }

    /// Pins the type of a schema, so that a wrong one is reported at the attribute.
    #[inline(always)]
    pub fn with<S: Schema<T>>(self, schema: S) -> impl Schema<T> {
        schema
    }
}
