//! A jump that play resumes in goes on as it went, so that it follows the afterimages.

use std::collections::VecDeque;

use recorder::Error;

use super::components::Player;
use super::scene::Scene;
use super::{Input, Playback};

/// The keys of the abandoned future up to its landing. Each counts until the player uses that key.
#[derive(Default)]
pub struct Flight {
    runs: VecDeque<i8>,
    jumps: VecDeque<bool>,
}

impl Flight {
    /// Reads the future that a resume is about to discard.
    pub fn of_future(scene: &Scene, playback: &Playback) -> Result<Self, Error> {
        let players = playback.recorder().0.trail::<Player>(scene.player, playback.frame()..)?;
        let in_the_air = players.map(|(_, player)| player).take_while(|player| player.airborne > 0);
        let (runs, jumps) =
            in_the_air.skip(1).map(|player| (player.held_run, player.held_jump)).unzip();
        Ok(Self { runs, jumps })
    }

    pub fn steer(&mut self, input: Input) -> Input {
        if input.run != 0 {
            self.runs.clear();
        }
        if input.jump {
            self.jumps.clear();
        }
        Input {
            run: self.runs.pop_front().unwrap_or(input.run),
            jump: self.jumps.pop_front().unwrap_or(input.jump),
            ..input
        }
    }
}
