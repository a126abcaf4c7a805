//! Bringing back an entity after a plain `despawn`, which nothing can prevent.
//!
//! An observer (`watch`) sees it go. It may read the world but not change it, and so cannot use
//! Bevy's cloner. `plan` has the other ways to copy each type: by a function that knows the type, by
//! reflection (`reflected`), or from a clone that was made in advance (`twins`, and `stale` for
//! when). `store` keeps the copies until a revival.

mod plan;
#[cfg(feature = "bevy-reflect-020")]
mod reflected;
mod stale;
mod store;
mod twins;
mod value;
mod watch;

pub(super) use store::Copies;
pub(super) use value::value_of;
pub(super) use watch::Copier;
