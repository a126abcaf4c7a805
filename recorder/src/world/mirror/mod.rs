//! One live world, kept in step with a history.
//!
//! The [`Mirror`] knows the entities. Its `placement` knows which types each table holds, and keeps
//! their rows in the order of the table. It has a `link` for each tracked type, which carries values
//! between a table and that type's column, and knows its `holders` where a table does not.

mod holders;
mod link;
mod placement;
mod world;

pub(super) use world::{Goal, Marker, Mirror};
