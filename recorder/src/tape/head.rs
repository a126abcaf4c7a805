//! The motion of the read head.

use super::settings::Timing;

/// Where the playhead is on the tape, and the samples it moves per sample.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub place: f64,
    pub speed: f64,
}

/// The largest share of the speed by which the head hurries or lingers to close a small gap.
const MAX_TRIM: f64 = 0.04;

#[derive(Clone, Copy)]
pub(super) struct Head {
    pub place: f64,
    pub rate: f64,
    pub gain: f32,
    /// The rate that the ramp ends on, and the samples until it does.
    speed: f64,
    ramp_left: f64,
    /// The samples until the head may jump again.
    hold: f64,
}

impl Head {
    pub fn new(place: f64, rate: f64) -> Self {
        Self { place, rate, gain: 0.0, speed: rate, ramp_left: 0.0, hold: 0.0 }
    }

    /// Starts a ramp if `speed` is new.
    ///
    /// The playhead changes speed at once, so a ramp loses ground to it. Racing after it would be
    /// heard as a wrong pitch. The head jumps instead, halfway through, where a flip is at rest.
    pub fn set_speed(&mut self, speed: f64, timing: &Timing) {
        if speed != self.speed {
            if self.ramp_left == 0.0 {
                self.hold = timing.ramp / 2.0;
            }
            (self.speed, self.ramp_left) = (speed, timing.ramp);
        }
    }

    /// How far the head is from the place that would end its ramp on the target.
    pub fn gap(&self, target: Target) -> f64 {
        target.place - self.place - (self.rate - self.speed) * self.ramp_left / 2.0
    }

    /// Whether `gap` is too wide to trim away. In steady play it takes more, so that the jitter of
    /// a game's ticks does not make the tape stutter.
    pub fn must_jump(&self, gap: f64, timing: &Timing) -> bool {
        let ticks = if self.ramp_left > 0.0 { 0.25 } else { 1.0 };
        self.hold <= 0.0 && gap.abs() > ticks * timing.tick * self.speed.abs().max(1.0)
    }

    pub fn jump(&mut self, gap: f64, timing: &Timing) {
        (self.place, self.gain, self.hold) = (self.place + gap, 0.0, timing.fade);
    }

    #[inline]
    pub fn advance(&mut self, gap: f64, timing: &Timing) {
        if self.ramp_left > 0.0 {
            self.rate += (self.speed - self.rate) / self.ramp_left;
            self.ramp_left -= 1.0;
        }
        let limit = MAX_TRIM * self.rate.abs();
        self.place += self.rate + (gap * timing.trim).max(-limit).min(limit);
        self.hold -= 1.0;
    }
}
