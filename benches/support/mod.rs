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

pub fn recorder() -> WorldRecorder {
    WorldRecorder::new().track::<Pose>().track::<Motion>()
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The median of three runs.
pub fn time(mut work: impl FnMut()) -> f64 {
    Times::of(3, &mut (), |()| (), |()| work()).median()
}

/// Times in milliseconds.
#[derive(Default)]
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
        Self((0..frames).map(time).collect())
    }

    pub fn push(&mut self, time: f64) {
        self.0.push(time);
    }

    pub fn add(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// Keeps the lesser time of each frame of two runs of the same frames. That leaves the frames
    /// that are slow by their own work, and not those in which the machine was busy.
    pub fn least(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(time, other)| *time = time.min(other));
        self
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        let mut times = self.0.clone();
        times.sort_by(f64::total_cmp);
        times[(times.len() - 1) * percent / 100]
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }
}

/// The baseline: both columns of every archetype, copied to and from a ring.
pub struct CopyRing {
    frames: Vec<(Vec<Pose>, Vec<Motion>)>,
    next: usize,
}

impl CopyRing {
    pub fn new(world: &World) -> Self {
        let (pose, motion) = (
            Pose { position: [1.0; 3], rotation: [1.0; 4] },
            Motion { linear: [1.0; 3], angular: [1.0; 3] },
        );
        let len = world.len() as usize;
        Self { frames: vec![(vec![pose; len], vec![motion; len]); WINDOW], next: 0 }
    }

    pub fn save(&mut self, world: &World) {
        self.each_table(world, |saved, live| {
            saved.0.copy_from_slice(live.0);
            saved.1.copy_from_slice(live.1);
        });
        self.next = (self.next + 1) % WINDOW;
    }

    pub fn step_back(&mut self, world: &World) {
        self.next = (self.next + WINDOW - 1) % WINDOW;
        self.each_table(world, |saved, live| {
            live.0.copy_from_slice(saved.0);
            live.1.copy_from_slice(saved.1);
        });
    }

    fn each_table(&mut self, world: &World, copy: impl Fn(Columns<'_>, Columns<'_>)) {
        let ((poses, motions), mut start) = (&mut self.frames[self.next], 0);
        for table in world.archetypes() {
            if let Some((mut pose, mut motion)) =
                table.get::<&mut Pose>().zip(table.get::<&mut Motion>())
            {
                let rows = start..start + pose.len();
                start = rows.end;
                copy((&mut poses[rows.clone()], &mut motions[rows]), (&mut pose, &mut motion));
            }
        }
        black_box((poses, motions));
    }
}

type Columns<'a> = (&'a mut [Pose], &'a mut [Motion]);

/// Runs `make`, and returns its result and the heap memory that it left allocated.
pub fn with_heap<T>(make: impl FnOnce() -> T) -> (T, f64) {
    let mut made = None;
    let counted = allocation_counter::measure(|| made = Some(make()));
    (made.unwrap(), counted.bytes_current as f64)
}

pub fn print_figure(what: &str, figure: f64, unit: &str) {
    println!("  {what:<56}{figure:>8.2} {unit}");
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
