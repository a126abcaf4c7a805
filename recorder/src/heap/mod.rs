//! What does not fit in a row: the elements of lists, and values of opaque types.
//!
//! A row has a *reference* for each, which is its number in a pool of the [`Heap`]. An entry never
//! changes. A changed list is a new entry, which shares the references of the elements that did
//! not change. So the logs of a track see only words, and an old row needs only its old entries.
//!
//! `ledger` knows for which frames each entry is needed. [`SkippedFields`] is no history: it has
//! the last value of each skipped field. `difference` explains how two values differ.

mod difference;
mod ledger;
mod pools;
mod skipped;

pub(crate) use difference::{Comparison, Difference, UNCOMPARED};
pub(crate) use ledger::Owner;
pub(crate) use pools::{Heap, List};
pub(crate) use skipped::{Site, SkippedFields};
