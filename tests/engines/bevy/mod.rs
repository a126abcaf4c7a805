//! The Bevy plugin and adapter, against a real `App`.

mod changes;
mod control;
mod entities;
mod game;
mod hierarchy;
mod mechanics;
mod random_play;
mod refusals;
