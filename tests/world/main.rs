//! The controller and the world recorder, mostly on hecs.

mod blending;
mod branches;
mod conformance;
mod controller;
mod crowds;
mod entities;
mod events;
mod game;
mod ghosts;
mod handles;
mod immunity;
mod marks;
mod mixed;
mod panics;
mod past;
mod random_play;
mod recall;
mod refusals;
mod rollback;
mod views;
