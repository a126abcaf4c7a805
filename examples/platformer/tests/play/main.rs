//! Scripted play, without a window.

mod pilot;
mod solutions;
mod time;
