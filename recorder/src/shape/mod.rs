//! What a type looks like, as plain data.
//!
//! A value is stored as a *row* of 32-bit words. Its [`Shapes`] say which bits of the row each of
//! its parts has, and `layout` has the rule that put them there. Whatever needs no value of the
//! type itself walks a shape and some words, and so is compiled once for all types.

mod blending;
mod fields;
pub(crate) mod layout;
mod shapes;

pub(crate) use blending::Blender;
pub(crate) use fields::FieldShares;
#[cfg(feature = "file")]
pub(crate) use shapes::Field;
pub use shapes::Shapes;
pub(crate) use shapes::{Kind, ListForm, Number, Opaque, Reference, Rule, Variant};
