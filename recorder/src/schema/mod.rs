//! How a type is compared, copied, blended and packed.
//!
//! `#[derive(Recordable)]` writes a type's [`Schema`]. Come here to write one by hand, or to
//! record a type from another crate:
//!
//! ```
//! use core::net::Ipv4Addr;
//! use recorder::{Recorder, schema};
//!
//! let schema = schema::via(Ipv4Addr::octets, Ipv4Addr::from);
//! let mut history = Recorder::with_schema(schema);
//! history.record(0, &Ipv4Addr::LOCALHOST)?;
//! history.record(1, &Ipv4Addr::BROADCAST)?;
//! assert_eq!(history.get(0)?, Ipv4Addr::LOCALHOST);
//! # Ok::<(), recorder::Error>(())
//! ```

mod array;
pub mod blend;
mod codec;
mod composite;
mod generic;
#[cfg(any(feature = "glam-027", feature = "glam-033", feature = "glam-034"))]
mod glam;
mod map;
mod number;
mod options;
mod parts;
mod pool;
mod pooled;
mod probe;
mod sequence;
mod std_types;
mod stores;
mod tolerant;
mod via;

pub(crate) use codec::{Codec, Difference, Feature, Hook, Mode, Next, Sink, Source};
use codec::{delegate, swap_if};
use options::{Blended, Compared, Hooked, Measured, ResumeOnly, Stepped, Visited};
use pooled::{Opaque, Pooled};
pub(crate) use probe::Known;
pub(crate) use stores::{Layout, Stores};
pub use tolerant::Tolerant;

use crate::Handles;

/// What the derive's output uses.
pub(crate) mod derive_support {
    pub use super::composite::composite;
    pub use super::generic::generic;
    pub use super::parts::{field, no_fields, variant};
    pub use super::probe::{Copyable, Field, Probe, ProbeAny, ProbeDebug, ProbeRecordable};
}

/// A type whose history can be recorded. Usually [derived](macro@crate::Recordable).
///
/// To implement it by hand, build a schema from the functions of [`schema`](self):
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
            `track_with` or `Recorder::with_schema`"
)]
pub trait Recordable: Sized + Send + Sync + 'static {
    /// How the type is recorded. It must be the same in every call, and cheap to make.
    fn schema() -> impl Schema<Self>;
}

/// How to record a `T`. Start from a function of [this module](self), and adjust it with these
/// methods, each of which is also an attribute of the derive. Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schema for `{T}`",
    note = "make one with a function of `recorder::schema`, such as `opaque()` or `via(..)`"
)]
pub trait Schema<T>: Codec<T> + Sized {
    /// Records a value only if `same(last_stored, value)` is false.
    #[inline(always)]
    fn compare(self, same: impl Fn(&T, &T) -> bool + Send + Sync + 'static) -> impl Schema<T> {
        Compared(self, same)
    }

    /// Records a value only if one of its numbers is further than `tolerance` from the last value
    /// stored. So slow drift is still recorded, and playback is never off by more.
    #[inline(always)]
    fn tolerance(self, tolerance: impl Into<f64>) -> impl Schema<T>
    where
        T: Tolerant,
    {
        let tolerance = tolerance.into();
        self.compare(move |stored, value| stored.is_within(value, tolerance))
    }

    /// Shows `between(from, to, fraction)` between two frames that differ. See [`mod@blend`].
    #[inline(always)]
    fn blend(self, between: impl Fn(&T, &T, f32) -> T + Send + Sync + 'static) -> impl Schema<T> {
        Blended(self, between)
    }

    /// Shows the earlier value between two frames.
    #[inline(always)]
    fn step(self) -> impl Schema<T> {
        Stepped(self, ())
    }

    /// Leaves the value alone during playback, and restores it on resume.
    #[inline(always)]
    fn resume_only(self) -> impl Schema<T> {
        ResumeOnly(self, ())
    }

    /// Counts `heap_bytes(value)` towards the budget for each copy of an opaque value.
    #[inline(always)]
    fn size(self, heap_bytes: impl Fn(&T) -> usize + Send + Sync + 'static) -> impl Schema<T> {
        Measured(self, heap_bytes)
    }

    /// Finds the entity handles in an opaque value by calling `visit`. See [`Handles`].
    #[inline(always)]
    fn handles(
        self,
        visit: impl Fn(&mut T, &Handles<'_>) + Send + Sync + 'static,
    ) -> impl Schema<T> {
        Visited(self, visit)
    }

    /// Calls `hook` once when live play stops, and on a value that is revived during playback.
    /// A seek overwrites what it does to a field, unless that is [`resume_only`](Self::resume_only)
    /// or skipped.
    #[inline(always)]
    fn on_pause(self, hook: impl Fn(&mut T) + Send + Sync + 'static) -> impl Schema<T> {
        Hooked(self, (Hook::Pause, hook))
    }

    /// Calls `hook` once when live play starts again, after every field has been restored.
    #[inline(always)]
    fn on_resume(self, hook: impl Fn(&mut T) + Send + Sync + 'static) -> impl Schema<T> {
        Hooked(self, (Hook::Resume, hook))
    }
}

#[diagnostic::do_not_recommend]
impl<T, S: Codec<T>> Schema<T> for S {}

/// Records a value as the `Recordable` that `into` makes of it, and restores it with `from`. It is
/// packed and blended as that type is, so prefer this for a type made of numbers.
#[inline(always)]
pub fn via<T, P: Recordable>(
    into: impl Fn(&T) -> P + Send + Sync + 'static,
    from: impl Fn(P) -> T + Send + Sync + 'static,
) -> impl Schema<T> {
    via::Via::new(Known::<P>::NEW, into, from)
}

/// Stores a clone whenever `PartialEq` says that the value has changed.
#[must_use]
pub fn opaque<T: Clone + PartialEq + Send + Sync + 'static>() -> impl Schema<T> {
    opaque_by(T::eq)
}

/// Stores a clone whenever `same(last_stored, value)` is false. For a type without `PartialEq`.
pub fn opaque_by<T: Clone + Send + Sync + 'static>(
    same: impl Fn(&T, &T) -> bool + Send + Sync + 'static,
) -> impl Schema<T> {
    Pooled(Opaque { same, explain: pooled::unprintable() })
}

/// Stores a clone in every frame, and writes it in every restore. For a type that is only `Clone`.
#[must_use]
pub fn always<T: Clone + Send + Sync + 'static>() -> impl Schema<T> {
    opaque_by(|_, _| false)
}
