//! The contestants.

pub mod btrees;
pub mod copy;
pub mod ggrs;
pub mod lightyear;
pub mod ours;

use crate::worlds::Play;

/// A world at frame 0, and a way to keep its history. Only `record` and `step_back` are timed.
pub trait Peer {
    fn world(&mut self) -> &mut dyn Play;

    fn record(&mut self, frame: u32);

    /// Restores `frame`, which is the one before the frame shown.
    fn step_back(&mut self, frame: u32);

    /// Whether a step back brings back the whole frame.
    fn is_complete(&self) -> bool {
        true
    }
}

/// `None` if the peer cannot do the scene.
pub type Entrant = Option<Box<dyn Peer>>;
