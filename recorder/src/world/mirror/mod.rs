//! One live world, kept in step with a history.
//!
//! The [`Mirror`] knows the entities, and has a `link` for each tracked type, which carries values
//! between the world's tables and that type's column. A link's `placement` keeps the column's rows
//! in the order of the tables.

mod link;
mod placement;
mod world;

pub(super) use world::{Goal, Mirror};
