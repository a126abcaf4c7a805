//! The contestants.

pub mod btrees;
pub mod copy;
pub mod ggrs;
pub mod lightyear;
pub mod ours;
pub mod ours_on_bevy;

use crate::worlds::Play;

/// A world at frame 0, and a way to keep its history.
pub trait Peer {
    fn world(&mut self) -> &mut dyn Play;

    fn record(&mut self, frame: u32);

    /// Restores `frame`, which is the one before the frame shown.
    fn step_back(&mut self, frame: u32);

    /// Restores `frame`, and then simulates and records each up to `present`.
    fn roll_back(&mut self, frame: u32, present: u32, simulate: Simulate<'_>) {
        self.step_back(frame);
        for next in frame + 1..=present {
            simulate(self.world(), next);
            self.record(next);
        }
    }

    /// Whether a step back brings back the whole frame.
    fn is_complete(&self) -> bool {
        true
    }
}

pub type Simulate<'a> = &'a mut dyn FnMut(&mut dyn Play, u32);

/// `None` if the peer cannot do the scene.
pub type Entrant = Option<Box<dyn Peer>>;
