//! The Bevy plugin and adapter, against a real `App`.

mod changes;
mod clocks;
mod control;
mod entities;
mod game;
mod hierarchy;
mod mechanics;
mod pausing;
mod random_play;
mod refusals;
mod timelines;
mod warnings;
