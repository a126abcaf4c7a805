//! The size and speed of a history with no window, on real rapier motion.

#[path = "support/boxes.rs"]
mod boxes;
#[path = "support/flat_scene.rs"]
mod flat_scene;
mod support;

use flat_scene::{FlatScene, MINUTE};
use support::{Times, print_figure, section};

impl FlatScene {
    fn seek_times(&mut self) -> Times {
        let mut rng = fastrand::Rng::with_seed(1);
        let seek = |scene: &mut Self| {
            let frame = rng.u64(scene.playback.range().unwrap());
            scene.playback.seek(&mut scene.world, frame).unwrap();
        };
        Times::of(4_000, self, |_| (), seek)
    }
}

fn main() {
    if section("size of 2D busy: 1,000 bodies for two minutes") {
        let heap = FlatScene::record(1_000, 0, 2 * MINUTE).heap;
        print_figure(
            "heap held per body and frame, of 24",
            heap / (2_000 * MINUTE) as f64,
            "bytes",
        );
    }
    if section("hour: 23 busy 2D bodies among 1,000 resting entities") {
        let [mut short, mut hour] =
            [6, 60].map(|minutes| FlatScene::record(23, 1_000, minutes * MINUTE));
        print_figure("heap held", hour.heap / 1e6, "MB");
        print_figure("against six minutes", hour.heap / short.heap, "times as much");
        let (short, hour) = (short.seek_times(), hour.seek_times());
        print_figure("seek to a random frame, median", hour.median(), "ms");
        print_figure("seek to a random frame, 99th percentile", hour.percentile(99), "ms");
        print_figure("median against six minutes", hour.median() / short.median(), "times as much");
    }
    #[cfg(feature = "rapier3d")]
    solid::run();
    #[cfg(not(feature = "rapier3d"))]
    println!("\nThe 3D scenes need `cargo bench --features rapier3d`.");
}

#[cfg(feature = "rapier3d")]
mod solid {
    use hecs::World;

    use super::MINUTE;
    use super::boxes::solid::Boxes;
    use super::support::{self, CopyRing, Motion, Playback, Pose, Times, WINDOW};
    use super::support::{print_figure, print_ratio, section, with_heap};

    const BODIES: usize = 1_000;
    const ROUNDS: usize = 12;
    const TIMED_FRAMES: usize = ROUNDS * WINDOW;

    /// Replays simulated motion. Each further thousand entities replays a later part of it.
    struct Scene<'a> {
        motion: &'a [Vec<(Pose, Motion)>],
        frame: usize,
        world: World,
        playback: Playback,
    }

    impl<'a> Scene<'a> {
        fn new(motion: &'a [Vec<(Pose, Motion)>], entities: usize) -> Self {
            let world = (0..entities).map(|_| (Pose::default(), Motion::default())).collect();
            Self { motion, frame: 0, world, playback: Playback::new(support::recorder()) }
        }

        fn simulate(&mut self) {
            let parts =
                (self.frame..).step_by(500).flat_map(|at| &self.motion[at % self.motion.len()]);
            let query = self.world.query_mut::<(&mut Pose, &mut Motion)>();
            query.into_iter().zip(parts).for_each(|(to, from)| (*to.0, *to.1) = *from);
            self.frame += 1;
        }

        fn update(&mut self) {
            self.playback.update(&mut self.world).unwrap();
        }

        /// The times of a copy, a copy back, a record and a step back, which take turns.
        fn measure(motion: &'a [Vec<(Pose, Motion)>]) -> (Self, [Times; 4]) {
            let [mut scene, mut copied] = [(); 2].map(|()| Self::new(motion, 10 * BODIES));
            let (mut ring, mut times) = (CopyRing::new(&copied.world), <[Times; 4]>::default());
            scene.heap_after(1);
            for _ in 0..ROUNDS {
                times[0]
                    .add(Times::of(WINDOW, &mut copied, Self::simulate, |it| ring.save(&it.world)));
                times[2].add(Times::of(WINDOW, &mut scene, Self::simulate, Self::update));
            }
            // The first step back follows a recorded frame, as it does in a game.
            scene.playback.play(&mut scene.world, -1).unwrap();
            for _ in 0..ROUNDS {
                times[3].add(Times::of(WINDOW, &mut scene, |_| (), Self::update));
                times[1].add(Times::of(
                    WINDOW,
                    &mut copied,
                    |_| (),
                    |it| ring.step_back(&it.world),
                ));
            }
            (scene, times)
        }

        fn heap_after(&mut self, frames: usize) -> f64 {
            with_heap(|| (0..frames).for_each(|_| (self.simulate(), self.update()).1)).1
        }
    }

    pub fn run() {
        if !section("3D busy: size of 1,000 bodies for two minutes, and speed of 10,000") {
            return;
        }
        let mut boxes = Boxes::new(BODIES);
        let read = |body: &rapier3d::prelude::RigidBody| {
            let pose =
                Pose { position: body.translation().into(), rotation: body.rotation().to_array() };
            (pose, Motion { linear: body.linvel().into(), angular: body.angvel().into() })
        };
        let motion: Vec<Vec<_>> =
            (0..2 * MINUTE).map(|_| boxes.step().map(read).collect()).collect();

        let heap = Scene::new(&motion, BODIES).heap_after(2 * MINUTE);
        print_figure(
            "heap held per body and frame, of 52",
            heap / (2 * MINUTE * BODIES) as f64,
            "bytes",
        );
        let [few, many] =
            [BODIES, 10 * BODIES].map(|n| Scene::new(&motion, n).heap_after(TIMED_FRAMES));
        print_figure("memory of ten times the bodies", many / few, "times as much");

        let (mut scene, [copy, copy_back, record, backward]) = Scene::measure(&motion);
        println!("  copy: {:.3} ms; copy back: {:.3} ms", copy.median(), copy_back.median());
        print_ratio("record", record.median(), copy.median(), "copy");
        print_ratio("step back", backward.median(), copy_back.median(), "copy back");
        let [_, _, record_again, backward_again] = Scene::measure(&motion).1;
        let step = backward.median();
        for (what, times) in
            [("record", record.least(record_again)), ("step back", backward.least(backward_again))]
        {
            let what = format!("the slowest {what} of two runs");
            print_ratio(&what, times.percentile(100), times.median(), "median");
        }
        let [record, record_again] = [(); 2].map(|()| {
            let mut full = Scene::new(&motion, 10 * BODIES);
            full.playback.set_budget(150_000_000).unwrap();
            full.heap_after(TIMED_FRAMES);
            Times::of(TIMED_FRAMES, &mut full, Scene::simulate, Scene::update)
        });
        print_ratio(
            "record, with no new memory: a full budget",
            record.median(),
            copy.median(),
            "copy",
        );
        let record = record.least(record_again);
        print_ratio(
            "the slowest of those, of two runs",
            record.percentile(100),
            record.median(),
            "median",
        );

        let entity = scene.world.iter().nth(5 * BODIES).unwrap().entity();
        let read = |scene: &mut Scene| {
            let trail = scene.playback.recorder().trail::<Pose>(entity, ..).unwrap();
            assert_eq!(trail.count(), TIMED_FRAMES + 1);
        };
        let trail = Times::of(5, &mut scene, |_| (), read).median() / TIMED_FRAMES as f64;
        print_figure("one body's trail, per frame", 100.0 * trail / step, "% of a step");
        scene.playback.set_speed(0.9).unwrap();
        let blended = Times::of(TIMED_FRAMES - 1, &mut scene, |_| (), Scene::update).median();
        print_ratio("blended at 0.9x", blended, step, "step");
    }
}
