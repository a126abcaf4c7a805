//! Recording and stepping back in a full window, against a plain copy.

mod support;

use fastrand::Rng;
use hecs::{Entity, EntityBuilder, World};
use support::{Motion, Playback, Pose, Times, WINDOW, copy_time, report, section, with_heap};

#[derive(Clone, Copy)]
struct Shape {
    entities: usize,
    /// One entity in this many changes per frame.
    changing: usize,
    /// Whether there are 50 archetypes, and 1% of the entities are replaced in each frame.
    churns: bool,
}

struct Scene {
    shape: Shape,
    world: World,
    entities: Vec<Entity>,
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
        let playback = support::playback().with_window(WINDOW as u64).unwrap();
        let (world, rng) = (World::new(), Rng::with_seed(1));
        let mut scene = Self { shape, world, entities: Vec::new(), playback, rng };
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
        let change = |(pose, motion): (&mut Pose, &mut Motion)| {
            pose.position.iter_mut().chain(&mut pose.rotation).for_each(|x| *x += 0.01);
            motion.linear.iter_mut().chain(&mut motion.angular).for_each(|x| *x += 0.02);
        };
        let Shape { entities, changing, churns } = self.shape;
        if changing == 1 {
            self.world.query_mut::<(&mut Pose, &mut Motion)>().into_iter().for_each(change);
        } else {
            for _ in 0..entities / changing {
                let entity = self.entities[self.rng.usize(..entities)];
                change(self.world.query_one_mut::<(&mut Pose, &mut Motion)>(entity).unwrap());
            }
        }
        for _ in 0..if churns { entities / 100 } else { 0 } {
            let index = self.rng.usize(..entities);
            self.playback.recorder_mut().despawn(&mut self.world, self.entities[index]).unwrap();
            self.entities[index] = self.spawn();
        }
    }

    fn update(&mut self) {
        self.playback.update(&mut self.world).unwrap();
    }

    fn record_time(&mut self) -> f64 {
        Times::of(3 * WINDOW, self, Self::simulate, Self::update).median()
    }

    fn copy_time(&mut self) -> f64 {
        let time = copy_time(self, |scene| &scene.world, Self::simulate);
        // Leave no huge frame in the window.
        self.record_time();
        time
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
    let dense = Shape { entities: 10_000, changing: 1, churns: false };
    let sparse = Shape { entities: 100_000, changing: 100, churns: false };
    for (title, shape, most) in [
        ("plain dense: 10,000 entities that all change", dense, 3.0),
        ("plain sparse: 100,000 entities of which 1% change", sparse, 2.0),
        (
            "churning dense: 50 archetypes, 1% replaced per frame",
            Shape { churns: true, ..dense },
            6.0,
        ),
        (
            "churning sparse: 50 archetypes, 1% replaced per frame",
            Shape { churns: true, ..sparse },
            4.0,
        ),
    ] {
        if !section(title) {
            continue;
        }
        let mut scene = Scene::new(shape);
        let (copy, record, back) =
            (scene.copy_time(), scene.record_time(), scene.playback_time(-1.0));
        println!("  copy: {copy:.3} ms");
        report(&format!("record: {record:.3} ms"), record / copy, "x copy", most);
        report(&format!("step back: {back:.3} ms"), back / copy, "x copy", most);
        for speed in [-0.25, -0.9, 0.9].into_iter().filter(|_| !shape.churns) {
            let blended = scene.playback_time(speed);
            report(&format!("blended at {speed}x: {blended:.3} ms"), blended / back, "x step", 3.0);
        }
    }

    if section("scaling: dense, from 10,000 entities to 100,000") {
        let [small, large] = [10_000, 100_000].map(|entities| {
            let (mut scene, heap) = with_heap(|| Scene::new(Shape { entities, ..dense }));
            [heap, scene.copy_time(), scene.record_time(), scene.playback_time(-1.0)]
        });
        let [heap, copy, record, back] = std::array::from_fn(|at| large[at] / small[at]);
        report("memory", heap, "x", 12.0);
        report(
            &format!("record grows {record:.1}x, copy {copy:.1}x"),
            record / copy,
            "x copy's",
            1.0,
        );
        report(&format!("step back grows {back:.1}x"), back / copy, "x copy's", 1.0);
    }
}
