//! Finding entity handles inside recorded values, for any ECS.

use core::any::{Any, TypeId};
use core::fmt;

/// Maps the handles that a frame recorded to those that their entities have now.
///
/// Implement it for a [`Timeline`](crate::Timeline) that has handle types of its own, and return
/// it from [`handles`](crate::Timeline::handles) through [`Handles::new`].
pub trait HandleMap {
    /// Whether [`map`](Self::map) can change a value of this type.
    fn maps(&self, handle_type: TypeId) -> bool;

    /// Updates `value` if it is a handle whose entity has a new one.
    fn map(&self, value: &mut dyn Any);
}

/// Updates entity handles whose entity came back under a new one.
///
/// A function named by `#[record(handles = ..)]` gets one, and shows it every handle inside a
/// type that the library cannot see into.
///
/// ```
/// use recorder::{Handles, Recordable};
///
/// #[derive(Clone, PartialEq)]
/// struct Route {
///     stops: Vec<hecs::Entity>,
/// }
///
/// fn stops(route: &mut Route, handles: &Handles<'_>) {
///     route.stops.iter_mut().for_each(|stop| handles.visit(stop));
/// }
///
/// #[derive(Recordable)]
/// struct Courier {
///     #[record(handles = stops)]
///     route: Route,
/// }
/// ```
#[derive(Clone, Copy, Default)]
pub struct Handles<'a> {
    map: Option<&'a dyn HandleMap>,
    rest: Option<&'a Handles<'a>>,
    /// Whether `rest` is kept from the types of `map`.
    is_exclusive: bool,
}

impl<'a> Handles<'a> {
    /// The handles that `map` changes. Where none has changed, the default is cheaper.
    #[must_use]
    pub fn new(map: &'a dyn HandleMap) -> Self {
        Self { map: Some(map), rest: None, is_exclusive: false }
    }

    /// Replaces `handle` if its entity has a new one. Leaves values of other types alone.
    pub fn visit(&self, handle: &mut impl Any) {
        self.visit_any(handle);
    }

    pub(crate) fn visit_any(&self, handle: &mut dyn Any) {
        for link in core::iter::successors(Some(self), |link| link.rest) {
            let Some(map) = link.map else { continue };
            map.map(handle);
            if link.is_exclusive && map.maps(Any::type_id(handle)) {
                return;
            }
        }
    }

    /// The first map of `self`, followed by those of `rest`.
    pub(crate) const fn before(self, rest: &'a Handles<'a>) -> Self {
        Self { rest: Some(rest), ..self }
    }

    /// The handles of a world's own type by `own`, and all others by `rest`. Another world's
    /// handles have the same type and values, and must not be taken for these.
    pub(crate) const fn own_before(own: &'a dyn HandleMap, rest: &'a Handles<'a>) -> Self {
        Self { map: Some(own), rest: Some(rest), is_exclusive: true }
    }

    /// Whether no handle has changed.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.maps().next().is_none()
    }

    pub(crate) fn maps_type(&self, handle_type: TypeId) -> bool {
        self.maps().any(|map| map.maps(handle_type))
    }

    fn maps(&self) -> impl Iterator<Item = &dyn HandleMap> {
        core::iter::successors(Some(self), |link| link.rest).filter_map(|link| link.map)
    }
}

impl fmt::Debug for Handles<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handles").finish_non_exhaustive()
    }
}
