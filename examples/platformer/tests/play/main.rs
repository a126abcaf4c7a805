//! Scripted play, without a window.

mod pilot;
mod saves;
mod solutions;
mod time;
