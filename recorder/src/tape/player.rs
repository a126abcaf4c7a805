//! The sound of playback: the read head, its fades and its filter.

use alloc::vec::Vec;
use core::mem;

use super::error::TapeError;
use super::filter::LowPass;
use super::head::{Head, Target};
use super::reel::Reel;
use super::sample::{SILENCE, Sample, add, allocate, fade, mix, reconcile, scale};
use super::settings::Timing;

pub(super) struct Player {
    motion: Option<(Head, Target)>,
    tail: Tail,
    filter: LowPass,
    rewinding: bool,
    filtered: f32,
    /// The samples until a stopped player has died away.
    ringing: f64,
}

impl Player {
    pub fn new(timing: &Timing, longest_fade: f64) -> Result<Self, TapeError> {
        Ok(Self {
            motion: None,
            tail: Tail { samples: allocate(longest_fade, SILENCE)?, slot: 0 },
            filter: LowPass::new(timing.cutoff),
            rewinding: false,
            filtered: 0.0,
            ringing: 0.0,
        })
    }

    pub fn retune(&mut self, timing: &Timing) {
        self.filter = LowPass::new(timing.cutoff);
    }

    /// Heads for `seen`. A player that was stopped takes over from the live sound if there is any.
    pub fn steer(&mut self, seen: Target, seek: bool, live: bool, reel: &Reel, timing: &Timing) {
        self.rewinding = seen.speed < 0.0;
        if self.motion.is_none() && self.ringing <= 0.0 {
            self.filtered = f32::from(self.rewinding);
        }
        let (mut head, mut target) = (Head::new(reel.end as f64 - 2.0, f64::from(live)), seen);
        let mut jump = seek || !live;
        if let Some((old_head, old_target)) = self.motion {
            (head, jump) = (old_head, seek);
            if !seek && old_target.speed == seen.speed {
                target.place = reconcile(old_target.place, seen.place, seen.speed * timing.tick);
            }
        }
        head.set_speed(seen.speed, timing);
        if jump {
            self.tail.fade_out(head, reel, timing);
            head.jump(head.gap(target), timing);
        }
        self.motion = Some((head, target));
    }

    pub fn stop(&mut self, reel: &Reel, timing: &Timing) {
        if let Some((head, _)) = self.motion.take() {
            self.tail.fade_out(head, reel, timing);
            // Five cycles of the cutoff take the filter's ring below -190 dB.
            self.ringing = timing.fade + 5.0 / timing.cutoff;
        }
    }

    /// `end` is the place where recording will stop.
    #[inline]
    pub fn next(&mut self, reel: &Reel, end: f64, timing: &Timing) -> Sample {
        let mut sample = SILENCE;
        if let Some((head, target)) = &mut self.motion {
            let mut gap = head.gap(*target);
            if head.must_jump(gap, timing) {
                self.tail.fade_out(*head, reel, timing);
                head.jump(mem::take(&mut gap), timing);
            }
            // Looks ahead, to be silent by the time the tape runs out.
            let tape = reel.start as f64..end;
            let ahead = head.place + head.rate * timing.fade;
            let on_tape = tape.contains(&head.place) && tape.contains(&ahead);
            head.gain = fade(head.gain, on_tape, timing.fade_step);
            sample = scale(reel.read(head.place), head.gain);
            head.advance(gap, timing);
            target.place += target.speed;
        } else if self.ringing > 0.0 {
            self.ringing -= 1.0;
        } else {
            return SILENCE;
        }
        sample = add(sample, self.tail.next());
        self.filtered = fade(self.filtered, self.rewinding, timing.fade_step);
        mix(sample, self.filter.next(sample), self.filtered)
    }
}

/// A ring of fade-outs, rendered ahead because a resume records over what they would read.
struct Tail {
    samples: Vec<Sample>,
    slot: usize,
}

impl Tail {
    fn next(&mut self) -> Sample {
        let sample = mem::take(&mut self.samples[self.slot]);
        self.slot = if self.slot + 1 == self.samples.len() { 0 } else { self.slot + 1 };
        sample
    }

    fn fade_out(&mut self, mut head: Head, reel: &Reel, timing: &Timing) {
        let (later, sooner) = self.samples.split_at_mut(self.slot);
        for sample in sooner.iter_mut().chain(later).take(timing.fade as usize) {
            head.gain = fade(head.gain, false, timing.fade_step);
            if head.gain == 0.0 {
                break;
            }
            *sample = add(*sample, scale(reel.read(head.place), head.gain));
            head.advance(0.0, timing);
        }
    }
}
