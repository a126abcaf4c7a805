//! What the benchmarks share: the components, the copy baseline, timing and printing.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::hint::black_box;
use std::time::Instant;

use hecs::World;
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recordable};

pub const WINDOW: usize = 120;

pub type Playback = PlaybackController<WorldRecorder>;

#[derive(Recordable, Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub position: [f32; 3],
    #[record(blend = quaternion)]
    pub rotation: [f32; 4],
}

#[derive(Recordable, Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub linear: [f32; 3],
    pub angular: [f32; 3],
}

pub fn playback() -> Playback {
    PlaybackController::new(WorldRecorder::new().track::<Pose>().track::<Motion>())
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// Times in milliseconds.
pub struct Times(Vec<f64>);

impl Times {
    /// Times `work` in each of `frames` frames, after `prepare`, which is not timed.
    pub fn of<S>(
        frames: usize,
        state: &mut S,
        mut prepare: impl FnMut(&mut S),
        mut work: impl FnMut(&mut S),
    ) -> Self {
        let time = |_| {
            prepare(state);
            milliseconds(|| work(state))
        };
        Self::new((0..frames).map(time).collect())
    }

    pub fn new(mut times: Vec<f64>) -> Self {
        times.sort_by(f64::total_cmp);
        Self(times)
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() - 1) * percent / 100]
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }
}

/// The baseline: the median time to copy both columns into a full ring, after `simulate`.
pub fn copy_time<S>(
    state: &mut S,
    world: fn(&S) -> &World,
    mut simulate: impl FnMut(&mut S),
) -> f64 {
    let len = world(state).len() as usize;
    let frame = (
        vec![Pose { position: [1.0; 3], rotation: [1.0; 4] }; len],
        vec![Motion { linear: [1.0; 3], angular: [1.0; 3] }; len],
    );
    let (mut ring, mut frames) = (vec![frame; WINDOW], (0..WINDOW).cycle());
    let copy = |state: &mut S| {
        let ((poses, motions), mut at) = (&mut ring[frames.next().unwrap()], 0);
        for archetype in world(state).archetypes() {
            if let (Some(pose), Some(motion)) =
                (archetype.get::<&Pose>(), archetype.get::<&Motion>())
            {
                poses[at..][..pose.len()].copy_from_slice(&pose);
                motions[at..][..motion.len()].copy_from_slice(&motion);
                at += pose.len();
            }
        }
        black_box((poses, motions));
    };
    Times::of(3 * WINDOW, state, &mut simulate, copy).median()
}

/// Runs `make`, and returns its result and the heap memory that it left allocated.
pub fn with_heap<T>(make: impl FnOnce() -> T) -> (T, f64) {
    let mut made = None;
    let counted = allocation_counter::measure(|| made = Some(make()));
    (made.unwrap(), counted.bytes_current as f64)
}

/// Prints a figure beside the most that it should be.
pub fn report(what: &str, figure: f64, unit: &str, most: f64) {
    let verdict = if figure <= most { "met" } else { "MISSED" };
    println!("  {what:<58}{figure:>8.2} {unit:<9} at most {most}: {verdict}");
}

/// Prints a time, and how many times that of a baseline it is.
pub fn print_ratio(what: &str, time: f64, baseline: f64, name: &str) {
    println!("  {what:<44}{time:>9.4} ms{:>8.2}x {name}", time / baseline);
}

/// Whether the command line asks for this section: it names none, or a part of `title`.
pub fn section(title: &str) -> bool {
    let mut filters = std::env::args().skip(1).filter(|word| !word.starts_with('-')).peekable();
    let is_wanted = filters.peek().is_none() || filters.any(|word| title.contains(&word));
    if is_wanted {
        println!("\n{title}");
    }
    is_wanted
}
