//! The Bevy plugin and adapter, against a real `App`.

mod branches;
mod changes;
mod clocks;
mod continuing;
mod control;
mod copies;
mod entities;
mod files;
mod game;
mod gameplay;
mod hiding;
mod hierarchy;
#[cfg(feature = "egui")]
mod inspecting;
mod mechanics;
mod observers;
mod pausing;
mod random_play;
mod refusals;
mod relationships;
mod setting_up;
mod states;
mod timelines;
mod warnings;
