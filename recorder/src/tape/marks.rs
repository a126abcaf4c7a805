//! Where each game frame is on the tape.
//!
//! Multiplying by the length of a tick would not do: the two clocks drift, games stall, and a
//! browser suspends its audio.

use alloc::vec::Vec;

use super::error::TapeError;
use super::sample::{allocate, reconcile};
use super::settings::Timing;

pub(super) struct Marks {
    /// A ring indexed by frame. A frame that passed without sound has no place.
    places: Vec<Option<f64>>,
    /// The oldest and newest frame in the ring.
    frames: Option<(u64, u64)>,
}

impl Marks {
    pub fn new(frames: f64) -> Result<Self, TapeError> {
        Ok(Self { places: allocate(frames, None)?, frames: None })
    }

    pub fn clear(&mut self) {
        self.frames = None;
    }

    pub fn get(&self, frame: u64) -> Option<f64> {
        let (oldest, newest) = self.frames?;
        self.places[self.slot(frame)].filter(|_| (oldest..=newest).contains(&frame))
    }

    /// Notes that `frame` began at most `age` samples before the place `now`, and spreads out the
    /// frames since the last call.
    pub fn stamp(&mut self, frame: u64, now: f64, age: f64, timing: &Timing) {
        let Some((oldest, newest)) = self.frames else {
            self.set(frame, Some(now));
            self.frames = Some((frame, frame));
            return;
        };
        if frame <= newest {
            return;
        }
        let (from, count) = (self.get(newest).unwrap_or(now), (frame - newest) as f64);
        let predicted = from + count * timing.tick;
        let place = reconcile(predicted, now, -age);
        let audio_ran = predicted - now < timing.second / 4.0;
        let oldest = oldest.max(frame.saturating_sub(self.places.len() as u64 - 1));
        for between in oldest.max(newest + 1)..frame {
            let share = (between - newest) as f64 / count;
            self.set(between, audio_ran.then_some(from + (place - from) * share));
        }
        self.set(frame, Some(place));
        self.frames = Some((oldest, frame));
    }

    /// Forgets the frames after `frame`, and returns the place where it begins.
    pub fn cut(&mut self, frame: u64, timing: &Timing) -> Option<f64> {
        let (oldest, newest) = self.frames?;
        // The last frame with a place: `frame` may be silent, or not have been reported.
        let kept = (oldest..=frame.min(newest)).rev().find_map(|f| Some((f, self.get(f)?)));
        self.frames = kept.map(|(kept, _)| (oldest, kept));
        kept.map(|(kept, place)| place + (frame - kept) as f64 * timing.tick)
    }

    fn set(&mut self, frame: u64, place: Option<f64>) {
        let slot = self.slot(frame);
        self.places[slot] = place;
    }

    fn slot(&self, frame: u64) -> usize {
        (frame % self.places.len() as u64) as usize
    }
}
