//! The playhead of a recording that has no game.

use super::shown::{Clock, Request};
use crate::branch::Branch;
use crate::inspect::Recording;

/// A file does not say how fast its game ran, and most run at this many frames in a second.
const RATE: f64 = 60.0;

pub(super) struct Player {
    branch: Branch,
    frame: u64,
    /// How far it has gone towards the next frame, in either direction.
    fraction: f64,
    speed: f64,
}

impl Player {
    /// It starts where the game was.
    pub fn new(recording: &Recording) -> Self {
        let summary = recording.summary();
        Self {
            branch: summary.branch(),
            frame: summary.playhead().unwrap_or(u64::MAX),
            fraction: 0.0,
            speed: 0.0,
        }
    }

    fn ends(&mut self, recording: &Recording) -> (u64, u64) {
        if recording.line_of(self.branch).is_err() {
            self.branch = recording.summary().branch();
        }
        recording
            .line_of(self.branch)
            .ok()
            .and_then(|it| it.range())
            .map_or((0, 0), |it| it.into_inner())
    }

    pub fn advance(&mut self, recording: &Recording, seconds: f32) -> Clock {
        let ((first, last), moved) =
            (self.ends(recording), self.fraction + self.speed * RATE * f64::from(seconds));
        (self.frame, self.fraction) =
            (self.frame.saturating_add_signed(moved as i64).clamp(first, last), moved.fract());
        if self.frame == if self.speed < 0.0 { first } else { last } {
            self.speed = 0.0;
        }
        Clock { branch: self.branch, frame: self.frame, speed: Some(self.speed), is_game: false }
    }

    pub fn obey(&mut self, recording: &Recording, request: Request) {
        match request {
            Request::Seek(branch, frame) => {
                *self = Self { branch, frame, fraction: 0.0, speed: 0.0 }
            }
            Request::Play(speed) => {
                // From the end that it would stop at, it starts over.
                self.frame = match self.ends(recording) {
                    (first, last) if speed > 0.0 && self.frame == last => first,
                    (first, last) if speed < 0.0 && self.frame == first => last,
                    _ => self.frame,
                };
                self.speed = speed;
            }
            Request::Resume => {}
        }
    }
}
