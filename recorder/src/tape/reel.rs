//! The recorded samples.

use alloc::vec::Vec;

use super::error::TapeError;
use super::sample::{SILENCE, Sample, allocate, fade, mix};

/// A ring that holds the places `start..end`, with no click anywhere in between.
pub(super) struct Reel {
    samples: Vec<Sample>,
    pub start: i64,
    pub end: i64,
    /// Where `end` is in `samples`, kept to save a division per sample.
    slot: usize,
    seam: Seam,
}

/// Fades discarded sound into its replacement, so that a later rewind crosses the cut smoothly.
#[derive(Default)]
struct Seam {
    old_share: f32,
    old_end: i64,
    old: Sample,
}

impl Reel {
    pub fn new(capacity: f64) -> Result<Self, TapeError> {
        let samples = allocate(capacity, SILENCE)?;
        Ok(Self { samples, start: 0, end: 0, slot: 0, seam: Seam::default() })
    }

    pub fn capacity(&self) -> f64 {
        self.samples.len() as f64
    }

    pub fn erase(&mut self) {
        (self.start, self.seam) = (self.end, Seam::default());
    }

    #[inline]
    pub fn push(&mut self, mut sample: Sample, fade_step: f32) {
        let seam = &mut self.seam;
        if seam.old_share > 0.0 {
            if self.end < seam.old_end {
                seam.old = self.samples[self.slot];
            }
            sample = mix(sample, seam.old, seam.old_share);
            seam.old_share = fade(seam.old_share, false, fade_step);
        }
        self.samples[self.slot] = sample;
        self.slot = if self.slot + 1 == self.samples.len() { 0 } else { self.slot + 1 };
        self.end += 1;
        self.start = self.start.max(self.end - self.samples.len() as i64);
    }

    /// Discards everything from `place` on.
    pub fn cut(&mut self, place: i64) {
        if place <= self.start || self.start == self.end {
            return self.erase();
        }
        let place = place.min(self.end);
        self.seam = Seam { old_share: 1.0, old_end: self.end, old: self.get(place - 1) };
        (self.slot, self.end) = (self.slot_of(place), place);
    }

    /// The sound at `place`, on a Catmull-Rom spline. Past an end it holds that end's value, which
    /// a fade can take to silence without a click.
    #[inline]
    pub fn read(&self, place: f64) -> Sample {
        if self.start == self.end {
            return SILENCE;
        }
        let place = place.max(self.start as f64).min(self.end as f64);
        let whole = place as i64;
        let t = (place - whole as f64) as f32;
        let [a, b, c, d] = self.around(whole);
        let spline = |a: f32, b: f32, c: f32, d: f32| {
            let cubic = 3.0 * (b - c) + d - a;
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * cubic))
        };
        [spline(a[0], b[0], c[0], d[0]), spline(a[1], b[1], c[1], d[1])]
    }

    /// The samples from one before `place` to two after it.
    fn around(&self, place: i64) -> [Sample; 4] {
        if place > self.start
            && place + 2 < self.end
            && let Some(points) = self.samples[self.slot_of(place - 1)..].first_chunk()
        {
            return *points;
        }
        [self.get(place - 1), self.get(place), self.get(place + 1), self.get(place + 2)]
    }

    fn get(&self, place: i64) -> Sample {
        self.samples[self.slot_of(place.min(self.end - 1).max(self.start))]
    }

    fn slot_of(&self, place: i64) -> usize {
        let back = (self.end - place) as usize;
        if back <= self.slot { self.slot - back } else { self.slot + self.samples.len() - back }
    }
}
