//! Each rapier mode's time and memory, beside the physics step of the same run.
//!
//! `cargo bench --features rapier3d --bench rapier`

mod support;

use std::time::{Duration, Instant};

use recorder::{PlaybackController, Timeline};
use support::section;

const FRAMES: u32 = 600;

/// Frames that are played before the clock starts.
const WARM_UP: u32 = 120;

/// An Exact history of every frame would take gigabytes.
const WINDOW: u32 = 60;

/// A busy scene fills this early on, and then takes no new memory from the system.
const BUDGET: usize = 6_000_000;

/// Median times per frame, and the memory for one second at 60 Hz.
struct Figures {
    step: Duration,
    record: Duration,
    rewind: Duration,
    bytes_per_second: f64,
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

fn measure<W: 'static, R: for<'a> Timeline<State<'a> = &'a mut W>>(
    mut playback: PlaybackController<R>,
    mut world: W,
    mut input: impl FnMut(&mut W),
    step: fn(&mut W),
) -> Figures {
    let mut frame = || {
        input(&mut world);
        (time(|| step(&mut world)), time(|| playback.update(&mut world).unwrap()))
    };
    (0..WARM_UP).for_each(|_| _ = frame());
    let (steps, records) = (0..FRAMES).map(|_| frame()).unzip();
    let kept = playback.range().unwrap().count();
    let bytes_per_second = playback.memory_used() as f64 * 60.0 / kept as f64;
    playback.play(&mut world, -1.0).unwrap();
    let rewinds = (1..kept).map(|_| time(|| playback.update(&mut world).unwrap())).collect();
    Figures {
        step: median(steps),
        record: median(records),
        rewind: median(rewinds),
        bytes_per_second,
    }
}

fn report(name: &str, figures: &Figures) {
    let Figures { step, record, rewind, bytes_per_second } = figures;
    let share = record.div_duration_f64(*step);
    let (percent, megabytes) = (share * 100.0, bytes_per_second / 1e6);
    println!(
        "{name:<26}{step:>10.1?}{record:>10.1?}{percent:>8.1}%{rewind:>10.1?}{megabytes:>9.2}"
    );
}

macro_rules! scenes {
    ($name:ident, $rapier:ident, $spin:expr) => {
        fn $name() {
            use recorder::$rapier::{ExactRecorder, MotionRecorder};
            use $rapier::prelude::*;

            // Boxes in columns of `height`, which stand `gap` apart on a line or a square.
            let scene = |boxes: usize, height: usize, gap: f32| {
                let cuboid = |half| ColliderBuilder::new(SharedShape::new(Cuboid::new(half)));
                let mut world = PhysicsWorld::new();
                let ground = RigidBodyBuilder::fixed().translation(-Vector::Y);
                world.insert(ground, cuboid(Vector::splat(4_000.0).with_y(1.0)));
                let side = if DIM == 2 { boxes } else { (boxes / height).isqrt() };
                for at in 0..boxes {
                    let (column, row) = (at / height, (at % height) as f32);
                    let x = (column % side) as f32 * gap + row * 0.2;
                    let at = [x, 0.4 + row * 0.85, (column / side) as f32 * gap];
                    let body = RigidBodyBuilder::dynamic().translation(Vector::from_slice(&at));
                    // A pile that sleeps would cost the step nothing.
                    world.insert(
                        body.can_sleep(height == 1),
                        cuboid(Vector::from_slice(&[0.5, 0.4, 0.3])),
                    );
                }
                world
            };
            // Kicks each box once in `period` frames, on average.
            let kicks = |period: u32| {
                let mut rng = fastrand::Rng::with_seed(1);
                move |world: &mut PhysicsWorld| {
                    let handles = world.bodies.iter().skip(1).map(|(handle, _)| handle);
                    for handle in handles.filter(|_| rng.u32(..period) == 0).collect::<Vec<_>>() {
                        let mut within = |most: f32| (rng.f32() * 2.0 - 1.0) * most;
                        let linvel = [within(3.0), 6.0 + within(3.0), within(3.0)];
                        world.bodies[handle].set_linvel(Vector::from_slice(&linvel), true);
                        world.bodies[handle].set_angvel($spin([4.0; 3].map(within)), true);
                    }
                }
            };
            for (name, (boxes, height, gap), period) in [
                ("busy", (1_000, 1, 3.0), 120),
                ("calm", (1_000, 1, 3.0), 3_000),
                ("pile", (500, 10, 1.05), u32::MAX),
            ] {
                if !section(&format!("{DIM}D {name}")) {
                    continue;
                }
                let motion = PlaybackController::new(MotionRecorder::new());
                let figures =
                    measure(motion, scene(boxes, height, gap), kicks(period), PhysicsWorld::step);
                report("  Motion", &figures);

                let full =
                    PlaybackController::new(MotionRecorder::new()).with_budget(BUDGET).unwrap();
                let figures =
                    measure(full, scene(boxes, height, gap), kicks(period), PhysicsWorld::step);
                report("  Motion, budget", &figures);

                let ring = PlaybackController::new(MotionRecorder::new());
                let ring = ring.with_window(WINDOW.into()).unwrap();
                let figures =
                    measure(ring, scene(boxes, height, gap), kicks(period), PhysicsWorld::step);
                report("  Motion, window", &figures);

                let exact = PlaybackController::new(ExactRecorder::new());
                let exact = exact.with_window(WINDOW.into()).unwrap();
                let figures =
                    measure(exact, scene(boxes, height, gap), kicks(period), PhysicsWorld::step);
                report("  Exact, window", &figures);
            }
        }
    };
}

scenes!(in_2d, rapier2d, |spin: [f32; 3]| spin[0]);
scenes!(in_3d, rapier3d, Vector::from_array);

fn main() {
    println!(
        "{:<26}{:>10}{:>10}{:>9}{:>10}{:>9}",
        "", "step", "record", "of step", "rewind", "MB/s"
    );
    in_2d();
    in_3d();
}
