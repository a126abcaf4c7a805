//! The two public traits.

use alloc::string::String;
use core::any::Any;

use super::attributes::{
    Blended, Cloned, Compared, Hooked, Measured, ResumeOnly, Stepped, WithHandles,
};
use super::codec::Codec;
use super::context::{Hook, Writer};
use super::map_types::HashTable;
use super::opaque::{Opaque, Sameness};
use super::saving::{self, Named, Proxy, SaveRule};
use super::tolerant::Tolerant;
use crate::handles::Handles;

/// A type whose history can be recorded. Usually [derived](macro@crate::Recordable).
///
/// To implement it by hand, build a schema from the functions of [`schema`](crate::schema):
///
/// ```
/// use recorder::schema::{self, Schema};
/// use recorder::{Recordable, Recorder};
///
/// struct Heading(f32);
///
/// impl Recordable for Heading {
///     fn schema() -> impl Schema<Self> {
///         schema::via(|heading: &Self| heading.0, Heading)
///             .compare(|a, b| (a.0 - b.0) % 360.0 == 0.0)
///     }
/// }
///
/// let mut history = Recorder::new();
/// assert!(history.record(0, &Heading(10.0))?);
/// assert!(!history.record(1, &Heading(370.0))?);
/// # Ok::<(), recorder::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Recordable`",
    note = "add `#[derive(Recordable)]` to it",
    note = "for a type from another crate, pass a schema such as `recorder::schema::opaque()` to \
            `track_with` or `Recorder::with_schema`, or on Bevy to `rewind_component_with` or \
            `rewind_resource_with`",
    note = "the types of glam and Bevy need a feature, such as `glam-033` or `bevy-default-020`"
)]
pub trait Recordable: Sized + Send + Sync + 'static {
    /// How the type is recorded. It must be the same in every call, and cheap to make.
    fn schema() -> impl Schema<Self>;
}

/// How to record a `T`. Start from a function of [this module](crate::schema), and adjust it with these
/// methods, each of which is also an attribute of the derive. Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schema for `{T}`",
    note = "make one with a function of `recorder::schema`, such as `opaque()` or `via(..)`"
)]
pub trait Schema<T>: Codec<T> + Sized {
    /// Records a value only if `same(last_stored, value)` is false.
    #[inline]
    fn compare(self, same: impl Fn(&T, &T) -> bool + Send + Sync + 'static) -> impl Schema<T> {
        Compared(self, same)
    }

    /// Records a value only if one of its numbers is further than `tolerance` from the last value
    /// stored. So slow drift is still recorded, and playback is never off by more.
    #[inline]
    fn tolerance(self, tolerance: impl Into<f64>) -> impl Schema<T>
    where
        T: Tolerant,
    {
        let tolerance = tolerance.into();
        self.compare(move |stored, value| stored.is_within(value, tolerance))
    }

    /// Shows `between(from, to, fraction)` between two frames that differ. See [`blend`](mod@crate::schema::blend).
    #[inline]
    fn blend(self, between: impl Fn(&T, &T, f32) -> T + Send + Sync + 'static) -> impl Schema<T> {
        Blended(self, between)
    }

    /// Shows the earlier value between two frames.
    #[inline]
    fn step(self) -> impl Schema<T> {
        Stepped(self)
    }

    /// Leaves the value alone during playback, and restores it on resume.
    #[inline]
    fn resume_only(self) -> impl Schema<T> {
        ResumeOnly(self)
    }

    /// Keeps a clone of a `HashMap` or `HashSet` for each frame in which it changes, so that it comes
    /// back iterating in the same order. Otherwise it comes back equal, in any order, and costs only
    /// the entries that changed. No file can keep that order.
    #[inline]
    fn keep_order(self) -> impl Schema<T>
    where
        T: HashTable,
    {
        Cloned(Opaque::new(T::is_same_table, Sameness::Measured, None), self)
    }

    /// Counts `heap_bytes(value)` towards the budget for each copy of an opaque value.
    #[inline]
    fn size(self, heap_bytes: impl Fn(&T) -> usize + Send + Sync + 'static) -> impl Schema<T> {
        Measured(self, heap_bytes)
    }

    /// Finds the entity handles in an opaque value by calling `visit`. See [`Handles`].
    #[inline]
    fn handles(
        self,
        visit: impl Fn(&mut T, &Handles<'_>) + Send + Sync + 'static,
    ) -> impl Schema<T> {
        WithHandles(self, visit)
    }

    /// Calls `hook` once when live play stops, and on a value that is revived during playback.
    /// A seek overwrites what it does to a field, unless that is [`resume_only`](Self::resume_only)
    /// or skipped.
    #[inline]
    fn on_pause(self, hook: impl Fn(&mut T) + Send + Sync + 'static) -> impl Schema<T> {
        Hooked(self, Hook::Pause, hook)
    }

    /// Calls `hook` once when live play starts again, after every field has been restored.
    #[inline]
    fn on_resume(self, hook: impl Fn(&mut T) + Send + Sync + 'static) -> impl Schema<T> {
        Hooked(self, Hook::Resume, hook)
    }

    /// Calls the type `name` in files. The default is its name in Rust, without any module.
    #[inline]
    fn name(self, name: &'static str) -> impl Schema<T> {
        saving::named(self, Named::Type, name)
    }

    /// Also loads the type from files that call it `alias`.
    #[inline]
    fn alias(self, alias: &'static str) -> impl Schema<T> {
        saving::aliased(self, Named::Type, alias)
    }

    /// Says in files what the numbers of a [`via`](super::via) stand for, such as `"duration"`. They then
    /// load only as a type with the same meaning, so that a patch cannot take a handle for a score. That
    /// of an entity's handle ends in `handle`. An opaque type or a box has none.
    #[inline]
    fn meaning(self, meaning: &'static str) -> impl Schema<T> {
        saving::ruled(self, move |_| Some(SaveRule::Meaning(meaning)))
    }

    /// Saves an opaque value as the `Recordable` that `into` makes of it, and loads it with `from`.
    /// Either can give a reason why it cannot. `from` also gets the context of the load, which is
    /// `()` unless a timeline has provided one. A type that is not opaque needs none of this.
    #[inline]
    fn saved_as<P: Recordable>(
        self,
        into: fn(&T) -> Result<P, String>,
        from: fn(P, &dyn Any) -> Result<T, String>,
    ) -> impl Schema<T>
    where
        T: Send + Sync + 'static,
    {
        saving::ruled(self, move |shapes| {
            let export = move |value: &T, words: &mut [u32], writer: &mut Writer<'_>| {
                P::schema().store(&into(value)?, words, 0, writer);
                Ok(())
            };
            Some(SaveRule::Proxy(Proxy::new(shapes, (P::schema(), export), from)))
        })
    }

    /// Saves an opaque value through serde. The derive does this by itself for its fields.
    #[cfg(feature = "serde")]
    #[inline]
    fn saved_with_serde(self) -> impl Schema<T>
    where
        T: serde::Serialize + serde::de::DeserializeOwned + Send + Sync + 'static,
    {
        saving::ruled(self, <T as saving::HasSerde>::rule::<T>)
    }
}

#[diagnostic::do_not_recommend]
impl<T, S: Codec<T>> Schema<T> for S {}
