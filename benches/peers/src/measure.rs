//! One procedure for every peer.

use std::time::Instant;

use crate::heap;
use crate::peers::Peer;
use crate::scene::{SCENES, Scene, WINDOW};

/// Long enough for the window to fill and its memory to settle.
const WARM_UP: u32 = 2 * WINDOW;
pub const SAMPLES: u32 = 101;

pub struct Row {
    pub name: &'static str,
    pub ecs: &'static str,
    /// In the order of `SCENES`.
    pub figures: [Figures; 2],
}

pub struct Figures {
    pub record_ms: f64,
    pub step_back_ms: f64,
    pub megabytes: f64,
}

pub fn measure<P: Peer>() -> Row {
    eprintln!("measuring {} on {}", P::NAME, P::ECS);
    Row { name: P::NAME, ecs: P::ECS, figures: SCENES.map(run::<P>) }
}

fn run<P: Peer>(scene: Scene) -> Figures {
    let mut records = Vec::with_capacity((WARM_UP + SAMPLES) as usize);
    let mut peer = P::new(scene);
    let world_alone = heap::held();
    peer.record(0);
    let newest = WARM_UP + SAMPLES;
    for frame in 1..=newest {
        scene.changing(frame).for_each(|entity| peer.set(entity, scene.body(entity, frame)));
        records.push(milliseconds(|| peer.record(frame)));
    }
    let megabytes = (heap::held() - world_alone) as f64 / 1e6;

    let steps = (newest - SAMPLES..newest).rev().map(|frame| {
        let time = milliseconds(|| peer.step_back(frame));
        for (entity, body) in scene.bodies(frame).enumerate() {
            assert_eq!(peer.get(entity), body, "{}: entity {entity}, frame {frame}", P::NAME);
        }
        time
    });
    Figures {
        step_back_ms: median(steps.collect()),
        record_ms: median(records.split_off(WARM_UP as usize)),
        megabytes,
    }
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
