//! Letting gameplay see after a resume what it saw the first time.
//!
//! A system remembers things that are not in the world: when it last ran, and which messages it has
//! read. `watchers` finds the systems that stop for playback, and reaches that memory. Each of these
//! is then a timeline:
//!
//! - `changes`: what is `Added` or `Changed` for which system. `survey` finds it, `unseen` holds it,
//!   `news` lists it for a resume, and `stamps` writes it back.
//! - `unread`: the messages that each is yet to read, among them `removals`.
//! - `delayed`: the delayed commands.

mod changes;
mod delayed;
mod entity_list;
mod entity_sets;
mod names;
mod news;
mod removals;
mod scans;
mod stamps;
mod survey;
mod unread;
mod unseen;
mod watchers;

pub(super) use changes::Changes;
pub(super) use delayed::Delayed;
pub use removals::Removed;
pub(super) use removals::announce_removals;
pub(super) use scans::Scans;
pub(super) use unread::Unread;
