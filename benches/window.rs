//! Recording and stepping back in a full window, against a plain copy.

mod support;

use fastrand::Rng;
use hecs::{Entity, EntityBuilder, World};
use support::{CopyRing, Motion, Playback, Pose, Times, WINDOW};
use support::{print_figure, print_ratio, section, with_heap};

/// The baseline and the recorder take this many turns, so that both meet the same noise.
const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
struct Shape {
    entities: usize,
    /// One entity in this many changes per frame.
    changing: usize,
    /// Whether only 4 of its 13 numbers do.
    is_partial: bool,
    /// Whether there are 50 archetypes, and 1% of the entities are replaced in each frame.
    churns: bool,
    /// Whether the game says what it changes.
    marks: bool,
}

/// Medians.
struct Figures {
    copy: f64,
    copy_back: f64,
    record: f64,
    step_back: f64,
}

struct Scene {
    shape: Shape,
    world: World,
    entities: Vec<Entity>,
    /// Those that are still to be marked.
    changed: Vec<Entity>,
    playback: Playback,
    rng: Rng,
}

/// Not tracked. Despawning through the recorder keeps it.
struct Tag<const BIT: u8>;

macro_rules! each_tag {
    ($bit:ident => $action:expr) => { each_tag!($bit => $action; 0 1 2 3 4 5) };
    ($bit:ident => $action:expr; $($n:literal)*) => { $({ const $bit: u8 = $n; $action; })* };
}

impl Scene {
    fn new(shape: Shape) -> Self {
        let mut recorder = support::recorder();
        if shape.marks {
            recorder = recorder.with_marked_changes::<Pose>().with_marked_changes::<Motion>();
            recorder = recorder.without_direct_despawns();
        }
        let playback = Playback::new(recorder).with_window(WINDOW as u64).unwrap();
        let (world, rng) = (World::new(), Rng::with_seed(1));
        let mut scene =
            Self { shape, world, entities: Vec::new(), changed: Vec::new(), playback, rng };
        scene.entities = (0..shape.entities).map(|_| scene.spawn()).collect();
        // Churn has to run for a while to scatter the entities.
        for _ in 0..if shape.churns { 3 * WINDOW } else { WINDOW + 1 } {
            scene.simulate();
            scene.update();
        }
        scene
    }

    fn spawn(&mut self) -> Entity {
        let mut builder = EntityBuilder::new();
        let tags = if self.shape.churns { self.rng.u8(..50) } else { 0 };
        each_tag!(BIT => (tags >> BIT & 1 == 1).then(|| builder.add(Tag::<BIT>)));
        let pose = Pose { position: [self.rng.f32(); 3], rotation: [0.5; 4] };
        self.world.spawn(builder.add(pose).add(Motion::default()).build())
    }

    fn simulate(&mut self) {
        let Shape { entities, changing, is_partial, churns, marks } = self.shape;
        let change = |(pose, motion): (&mut Pose, &mut Motion)| {
            if is_partial {
                pose.position.iter_mut().chain([&mut motion.linear[1]]).for_each(|x| *x += 0.01);
                return;
            }
            pose.position.iter_mut().chain(&mut pose.rotation).for_each(|x| *x += 0.01);
            motion.linear.iter_mut().chain(&mut motion.angular).for_each(|x| *x += 0.02);
        };

        if changing == 1 {
            self.world.query_mut::<(&mut Pose, &mut Motion)>().into_iter().for_each(change);
        } else {
            for _ in 0..entities / changing {
                let entity = self.entities[self.rng.usize(..entities)];
                change(self.world.query_one_mut::<(&mut Pose, &mut Motion)>(entity).unwrap());
                self.changed.extend(marks.then_some(entity));
            }
        }
        for _ in 0..if churns { entities / 100 } else { 0 } {
            let index = self.rng.usize(..entities);
            self.playback.recorder_mut().despawn(&mut self.world, self.entities[index]).unwrap();
            self.entities[index] = self.spawn();
        }
    }

    fn update(&mut self) {
        self.changed.drain(..).for_each(|it| self.playback.recorder_mut().mark_changed(it));
        self.playback.update(&mut self.world).unwrap();
    }

    fn measure(&mut self) -> Figures {
        let (mut ring, mut times) = (CopyRing::new(&self.world), <[Times; 4]>::default());
        for _ in 0..ROUNDS {
            times[0].add(Times::of(WINDOW, self, Self::simulate, |it| ring.save(&it.world)));
            times[1].add(Times::of(WINDOW, self, |_| (), |it| ring.step_back(&it.world)));
            // The first update has all that happened meanwhile, and has to leave the window.
            Times::of(WINDOW, self, Self::simulate, Self::update);
            times[2].add(Times::of(WINDOW, self, Self::simulate, Self::update));

            let newest = self.playback.frame();
            self.playback.play(&mut self.world, -1).unwrap();
            times[3].add(Times::of(WINDOW - 1, self, |_| (), Self::update));
            self.playback.seek(&mut self.world, newest).unwrap();
            self.playback.resume(&mut self.world).unwrap();
            // Some have come back under other handles.
            self.entities = self.world.iter().map(|it| it.entity()).collect();
        }
        let [copy, copy_back, record, step_back] = times.map(|it| it.median());
        Figures { copy, copy_back, record, step_back }
    }

    /// Plays through the window at `speed`, three times.
    fn playback_time(&mut self, speed: f64) -> f64 {
        let range = self.playback.range().unwrap();
        let (mut from, mut to) = (*range.end(), *range.start());
        if speed > 0.0 {
            (from, to) = (to, from);
        }
        self.playback.seek(&mut self.world, from).unwrap();
        self.playback.set_speed(speed).unwrap();
        let start_over = |scene: &mut Self| {
            if scene.playback.position() == to as f64 {
                scene.playback.seek(&mut scene.world, from).unwrap();
            }
        };
        Times::of(3 * WINDOW, self, start_over, Self::update).median()
    }
}

fn main() {
    let dense =
        Shape { entities: 10_000, changing: 1, is_partial: false, churns: false, marks: false };
    let sparse = Shape { entities: 100_000, changing: 100, ..dense };
    for (title, shape) in [
        ("plain dense: 10,000 entities that all change", dense),
        ("partly dense: 4 of the 13 numbers change", Shape { is_partial: true, ..dense }),
        ("plain sparse: 100,000 entities of which 1% change", sparse),
        ("marked sparse: the game says which", Shape { marks: true, ..sparse }),
        ("churning dense: 50 archetypes, 1% replaced per frame", Shape { churns: true, ..dense }),
        ("churning sparse: 50 archetypes, 1% replaced per frame", Shape { churns: true, ..sparse }),
    ] {
        if !section(title) {
            continue;
        }
        let mut scene = Scene::new(shape);
        let memory = scene.playback.memory_used() as f64;
        let Figures { copy, copy_back, record, step_back } = scene.measure();
        println!("  copy: {copy:.3} ms; copy back: {copy_back:.3} ms");
        print_ratio("record", record, copy, "copy");
        print_ratio("step back", step_back, copy_back, "copy back");
        print_figure("memory", memory / 1e6, "MB");
        for speed in [-0.25, -0.9, 0.9].into_iter().filter(|_| !shape.churns) {
            let blended = scene.playback_time(speed);
            print_ratio(&format!("blended at {speed}x"), blended, step_back, "step");
        }
    }

    if section("scaling: from 10,000 entities that all change to 100,000") {
        let [small, large] = [10_000, 100_000].map(|entities| {
            let (mut scene, heap) = with_heap(|| Scene::new(Shape { entities, ..dense }));
            let Figures { copy, copy_back, record, step_back } = scene.measure();
            [heap, copy, copy_back, record, step_back]
        });
        for (at, what) in ["memory", "copy", "copy back", "record", "step back"].iter().enumerate()
        {
            print_figure(what, large[at] / small[at], "times as much");
        }
    }
}
