//! Relationships: `ChildOf`, and the game's own.
//!
//! The component on the source is recorded like any other, and Bevy's hooks keep the target's list.
//! `access` reaches that list, `known` has every relationship for those that cannot name its type,
//! and `order` records the order of the list.

mod access;
mod known;
mod order;

pub(super) use access::{Listed, Observed, RelationAccess};
pub(super) use known::{Cut, Relations, Undo};
pub(super) use order::Orders;
