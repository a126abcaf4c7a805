//! One procedure for every peer.

use std::time::Instant;

use crate::heap;
use crate::peers::{Entrant, Peer};
use crate::scene::{SCENES, Scene, WINDOW};

/// Long enough for a window to fill and its memory to settle.
pub const WARM_UP: u32 = 3 * WINDOW;
pub const SAMPLES: u32 = 101;
/// The frames before those of the timed steps back, whose values are checked. Checking between
/// the timed ones would empty the caches.
pub const CHECKED: u32 = 15;
pub const FRAMES: u32 = WARM_UP + CHECKED + SAMPLES;

pub struct Row {
    pub name: &'static str,
    pub ecs: &'static str,
    /// In the order of `SCENES`.
    pub figures: [Option<Figures>; SCENES.len()],
}

#[derive(Clone, Copy)]
pub struct Figures {
    pub record_ms: f64,
    pub step_back_ms: f64,
    pub megabytes: f64,
}

impl Row {
    pub fn measure(name: &'static str, ecs: &'static str, new: impl Fn(Scene) -> Entrant) -> Self {
        eprintln!("measuring {name} on {ecs}");
        Self { name, ecs, figures: SCENES.map(|scene| Some(run(&mut *new(scene)?))) }
    }

    pub fn is_ours(&self) -> bool {
        self.name.starts_with("recorder")
    }
}

pub fn run(peer: &mut dyn Peer) -> Figures {
    let (mut records, mut digests) = (Vec::new(), Vec::new());
    let (checked, mut bytes) = (WARM_UP..WARM_UP + CHECKED, 0);
    for frame in 0..=FRAMES {
        if frame > 0 {
            peer.world().advance(frame);
        }
        let before = heap::held();
        let time = milliseconds(|| peer.record(frame));
        bytes += heap::held() - before;
        records.extend((frame > checked.end).then_some(time));
        digests.extend(checked.contains(&frame).then(|| peer.world().digest()));
    }
    let steps = (checked.end..FRAMES).rev().map(|frame| milliseconds(|| peer.step_back(frame)));
    let step_back_ms = median(steps.collect());
    for (frame, digest) in checked.zip(digests).rev() {
        peer.step_back(frame);
        assert!(!peer.is_complete() || peer.world().digest() == digest, "frame {frame} is wrong");
    }
    Figures { record_ms: median(records), step_back_ms, megabytes: bytes as f64 / 1e6 }
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
