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

// A schema is a tree of codecs, one for each part of a type. `codec` has the trait, and `context`
// what its methods are given. The derive writes the codec of a struct or enum, and `probe` picks
// those of its fields. `slices` is how the rest of the library uses one without knowing its type.

mod array;
mod attributes;
pub mod blend;
mod clones;
mod codec;
mod context;
mod generic;
#[cfg(any(feature = "glam-027", feature = "glam-033", feature = "glam-034"))]
mod glam;
mod known;
mod lists;
mod map;
mod map_types;
mod narrow;
mod number;
mod opaque;
mod probe;
mod recordable;
mod saving;
mod scratch;
mod sequence;
mod shared;
mod shared_text;
mod skipped;
mod slices;
mod std_types;
mod text;
mod tolerant;
mod variants;
mod via;

pub use clones::{always, opaque, opaque_by};
pub(crate) use codec::Codec;
pub(crate) use context::{Between, Cache, Fields, Hook, Purpose, Reader, Visit, Writer};
pub use recordable::{Recordable, Schema};
#[cfg(feature = "serde")]
pub(crate) use saving::Serde;
#[cfg(feature = "file")]
pub(crate) use saving::{Conversion, Filler, Named, Proxy, SaveRule};
pub(crate) use scratch::Scratch;
pub(crate) use slices::{Converter, Lender, Slice, SliceMut, Typed, TypedSchema};
pub use tolerant::Tolerant;
pub use via::via;

/// What the derive's output uses.
pub(crate) mod derive_support {
    pub use crate::index::ShapeId;
    pub use crate::schema::codec::Codec;
    pub use crate::schema::context::{Reader, Visit, Writer};
    pub use crate::schema::generic::generic;
    pub use crate::schema::probe::probe;
    pub use crate::schema::saving::{Named, aliased, missing, named};
    pub use crate::shape::Shapes;
    pub use crate::shape::layout::{positions, read, write};
}
