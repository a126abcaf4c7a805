//! The playhead and its speed.

use core::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Clock {
    pub frame: u64,
    /// At least 0, and less than 1.
    pub fraction: f64,
    pub speed: f64,
    target: f64,
    /// The updates that a change of speed takes, and those left of the current change.
    pub ramp: u32,
    ramp_left: f64,
}

impl Clock {
    pub fn place(&mut self, frame: u64) {
        (self.frame, self.fraction) = (frame, 0.0);
    }

    pub fn stop(&mut self) {
        (self.speed, self.target, self.ramp_left) = (0.0, 0.0, 0.0);
    }

    pub fn set_speed(&mut self, speed: f64) {
        // A held key sets the same speed in every frame, which must not restart the ramp.
        if speed != self.target {
            (self.target, self.ramp_left) = (speed, self.ramp.into());
        }
        if self.ramp_left == 0.0 {
            self.speed = speed;
        }
    }

    pub fn advance(&mut self, range: &RangeInclusive<u64>, updates: f64) {
        if self.ramp_left > 0.0 {
            let share = (updates / self.ramp_left).min(1.0);
            self.speed = self.speed * (1.0 - share) + self.target * share;
            self.ramp_left = (self.ramp_left - updates).max(0.0);
        }
        let step = self.speed * updates;
        let mut moved = self.fraction + step;
        // Ten steps of 0.1 must land on a whole frame, not a rounding error before it.
        let nearest = libm::round(moved);
        if (moved - nearest).abs() < (step.abs() * 1e-3).min(1e-6) {
            moved = nearest;
        }
        let whole = libm::floor(moved);
        let frame = i128::from(self.frame).saturating_add(whole as i128);
        if frame < i128::from(*range.start()) {
            self.place(*range.start());
        } else if frame >= i128::from(*range.end()) {
            self.place(*range.end());
        } else {
            (self.frame, self.fraction) = (frame as u64, (moved - whole).min(1.0f64.next_down()));
        }
    }
}
