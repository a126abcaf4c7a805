//! The schemas that keep whole clones.

use super::opaque::{Opaque, Sameness};
use super::recordable::Schema;

/// Stores a clone whenever `PartialEq` says that the value has changed.
#[must_use]
pub fn opaque<T: Clone + PartialEq + Send + Sync + 'static>() -> impl Schema<T> {
    Opaque::new(T::eq, Sameness::Equality, None)
}

/// Stores a clone whenever `same(last_stored, value)` is false. For a type without `PartialEq`.
pub fn opaque_by<T: Clone + Send + Sync + 'static>(
    same: impl Fn(&T, &T) -> bool + Send + Sync + 'static,
) -> impl Schema<T> {
    Opaque::new(same, Sameness::Custom, None)
}

/// Stores a clone in every frame, and writes it in every restore. For a type that is only `Clone`.
///
/// The determinism check cannot compare such a value, and says so.
#[must_use]
pub fn always<T: Clone + Send + Sync + 'static>() -> impl Schema<T> {
    Opaque::new(|_: &T, _: &T| false, Sameness::OnlyInChecks, None)
}
