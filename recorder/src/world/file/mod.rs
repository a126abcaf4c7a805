//! The entities of a history and their components, to and from the tables of a file.

mod loader;
mod saver;
mod tables;

pub(super) use loader::HistoryLoader;
pub(super) use saver::HistorySaver;
pub(super) use tables::{read_handle, saved_handles};
