//! The music and the effects, computed at start-up.

use std::f32::consts::TAU;

use kira::Frame;
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use platformer::{EventKind, Rng};

const SAMPLE_RATE: u32 = 22_050;
const RATE: f32 = SAMPLE_RATE as f32;

/// A mono buffer to add notes to. They wrap around its end, so that music loops without a seam.
struct Track(Vec<f32>);

impl Track {
    fn new(seconds: f32) -> Self {
        Self(vec![0.0; (seconds * RATE) as usize])
    }

    /// A sharp attack and a long decay: backward, that is unmistakable.
    fn strike(&mut self, start: f32, seconds: f32, gain: f32, mut wave: impl FnMut(f32) -> f32) {
        let (first, len) = ((start * RATE) as usize, self.0.len());
        for index in 0..(seconds * RATE) as usize {
            let time = index as f32 / RATE;
            let envelope = (time / 0.004).min(1.0) * (1.0 - time / seconds).powi(3);
            self.0[(first + index) % len] += gain * envelope * wave(time);
        }
    }

    fn bell(&mut self, start: f32, seconds: f32, gain: f32, midi_note: i32) {
        let turn = TAU * 440.0 * ((midi_note - 69) as f32 / 12.0).exp2();
        self.strike(start, seconds, gain, |time| {
            (turn * time + 1.2 * (1.0 - time / seconds) * (2.0 * turn * time).sin()).sin()
        });
    }

    fn sweep(&mut self, seconds: f32, gain: f32, from_hertz: f32, to_hertz: f32) {
        let slope = (to_hertz - from_hertz) / seconds / 2.0;
        self.strike(0.0, seconds, gain, |time| (TAU * time * (from_hertz + slope * time)).sin());
    }

    fn noise(&mut self, start: f32, seconds: f32, gain: f32) {
        let mut rng = Rng::new(1);
        self.strike(start, seconds, gain, |_| rng.between(-1.0, 1.0));
    }

    fn arpeggio(&mut self, gap: f32, midi_notes: &[i32]) {
        for (index, &note) in midi_notes.iter().enumerate() {
            self.bell(gap * index as f32, 0.6, 0.13, note);
        }
    }

    fn finish(self) -> StaticSoundData {
        StaticSoundData {
            sample_rate: SAMPLE_RATE,
            frames: self.0.into_iter().map(Frame::from_mono).collect(),
            settings: StaticSoundSettings::default(),
            slice: None,
        }
    }
}

/// Eight bars of a music-box waltz in A minor.
pub fn music() -> StaticSoundData {
    const BEAT: f32 = 0.6;
    const REST: i32 = 0;
    const BARS: [([i32; 3], [i32; 3]); 8] = [
        ([57, 60, 64], [76, REST, 72]),
        ([53, 57, 60], [69, 72, 77]),
        ([48, 55, 64], [76, REST, 79]),
        ([55, 59, 62], [74, REST, REST]),
        ([50, 57, 65], [77, 76, 74]),
        ([57, 60, 64], [72, REST, 76]),
        ([53, 57, 62], [74, 72, 69]),
        ([52, 56, 59], [71, REST, 68]),
    ];
    let mut track = Track::new(3.0 * BEAT * BARS.len() as f32);
    for (bar, (chord, melody)) in BARS.into_iter().enumerate() {
        let at = |beat: f32| (3.0 * bar as f32 + beat) * BEAT;
        track.bell(at(0.0), 2.4, 0.13, chord[0] - 12);
        for (half_beat, voice) in [0, 1, 2, 1, 2, 1].into_iter().enumerate() {
            track.bell(at(half_beat as f32 / 2.0), 0.7, 0.05, chord[voice]);
        }
        for (beat, note) in melody.into_iter().enumerate().filter(|&(_, note)| note != REST) {
            track.bell(at(beat as f32), 1.6, 0.08, note);
        }
    }
    track.finish()
}

/// The sound of an event.
pub fn effect(kind: EventKind) -> StaticSoundData {
    let mut track = Track::new(1.2);
    match kind {
        EventKind::Jump => track.sweep(0.18, 0.2, 240.0, 700.0),
        EventKind::Land => track.sweep(0.1, 0.25, 150.0, 50.0),
        EventKind::Shatter => {
            // The thud is what gets through the tape's low-pass filter on the way back.
            track.sweep(0.6, 0.25, 420.0, 90.0);
            track.noise(0.0, 0.45, 0.2);
            let mut rng = Rng::new(2);
            for _ in 0..28 {
                let start = rng.between(0.0, 0.9).powi(2);
                track.bell(start, 0.25, 0.05, rng.between(84.0, 101.0) as i32);
            }
        }
        EventKind::Crash => {
            track.noise(0.0, 0.1, 0.03);
            track.bell(0.0, 0.2, 0.02, 93);
        }
        EventKind::Death => {
            track.noise(0.0, 0.2, 0.2);
            track.sweep(0.5, 0.35, 380.0, 60.0);
        }
        EventKind::Pickup => track.arpeggio(0.07, &[81, 85, 88, 93]),
        EventKind::Click => {
            track.noise(0.0, 0.03, 0.15);
            track.bell(0.03, 0.35, 0.2, 57);
        }
        EventKind::Haunt => track.arpeggio(0.1, &[76, 71, 64]),
        EventKind::Escape => track.arpeggio(0.09, &[69, 73, 76, 81, 85]),
    }
    track.finish()
}
