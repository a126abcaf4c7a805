//! Saving a history, and loading it again after a restart or a patch.
//!
//! | to | call |
//! |---|---|
//! | write a history | [`save`](crate::PlaybackController::save), or [`save_to_path`](crate::PlaybackController::save_to_path) |
//! | read it into a running game | [`load`](crate::PlaybackController::load) |
//! | save as the game is played | [`stream`](crate::PlaybackController::stream), and after a crash [`recover`](crate::PlaybackController::recover) |
//! | list saves in a menu | [`Metadata::read`] |
//! | keep a ghost | [`Clip::save`](crate::world::Clip::save) |
//! | find out early what cannot be saved | [`check_saveable`](crate::PlaybackController::check_saveable) |
//!
//! The manual has the rest in `docs/files.md`, and the format in `docs/format.md`.

pub use crate::format::{Error, Metadata, Parts, Report};
pub use crate::stream::Stream;
