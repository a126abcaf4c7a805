//! What does not fit in a row: the elements of lists, and values of opaque types.
//!
//! A row has a *reference* for each, which is its number in a pool of the [`Heap`]. So the logs of a
//! track see only words, and an old row needs only its old entries. A changed value is a new entry.
//! So is a small `list`, which shares the references of the elements that did not change. A large one
//! gets a new version instead: `hunks` finds what changed, an `edit` holds that, and `lists` keeps the
//! edits.
//!
//! `ledger` knows for which frames each entry is needed. [`SkippedFields`] is no history: it has
//! the last value of each skipped field. `difference` explains how two values differ.

mod checksum;
mod difference;
mod edit;
mod hunks;
mod ledger;
mod list;
mod lists;
mod pools;
mod prefix;
mod skipped;
mod words;

pub(crate) use difference::{Comparison, Difference};
pub(crate) use edit::MOST_BYTES;
pub(crate) use hunks::{Hunk, Matcher, Mismatch, Pair};
pub(crate) use ledger::Owner;
pub(crate) use list::{ListRef, ListView, as_bytes, edit_bytes, to_bytes};
pub(crate) use pools::{Draft, Heap, UNCOMPARED};
pub(crate) use skipped::{Site, SkippedFields};
