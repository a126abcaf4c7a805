//! Relationships: `ChildOf`, and the game's own.
//!
//! The component on the source is recorded like any other, and Bevy's hooks keep the target's list.
//! `access` reaches that list, `known` has every relationship for those that cannot name its type,
//! `order` records the order of the list, and `new_parents` stops a blend from one parent to another.

mod access;
mod known;
mod new_parents;
mod order;

pub(super) use access::{Listed, Observed, RelationAccess};
pub(super) use known::{Cut, Relations, Undo};
pub(super) use new_parents::NewParents;
pub(super) use order::Orders;
