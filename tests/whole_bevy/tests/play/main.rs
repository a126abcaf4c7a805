//! The plugin beside the `bevy` crate, its usual plugins, and the physics and audio crates.

#[allow(dead_code, unused_imports)]
#[path = "../../../engines/bevy/game.rs"]
mod game;
#[path = "../../../engines/bevy/warnings.rs"]
mod warnings;

mod animation;
mod copies;
mod headless;
mod hiding;
mod types;
