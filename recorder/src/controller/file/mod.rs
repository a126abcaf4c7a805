//! The controller's methods for files. `saving` and `streaming` take steps from its parts, and
//! `loading` has `staging` build a history beside the game's own.

#[cfg(feature = "inspect")]
mod inspecting;
mod loading;
mod saving;
mod staging;
mod streaming;
