//! Keeping despawned entities. Bevy cannot revive an id, so they stay in the world, disabled.
//!
//! `Disabled` hides an entity only from queries. So hiding also cuts its relationships (`links`),
//! and applies the `rules` of the component types that have an effect of their own. What it takes
//! to undo both is in the entity's `marker`.

mod family;
mod kept;
mod links;
mod marker;
mod rules;
#[cfg(feature = "file")]
mod sparing;

pub(super) use family::Family;
pub(super) use kept::HiddenEntities;
pub use marker::Hidden;
pub(super) use marker::keep_hidden_disabled;
#[cfg(feature = "bevy-camera-020")]
pub(super) use marker::{disable, expose};
pub(super) use rules::Rules;
#[cfg(feature = "file")]
pub(super) use sparing::spare;
