//! Simulates 1,000 rapier bodies in a hecs world for ten seconds, rewinds to the start while
//! checking every frame bit for bit, and resumes from the middle.

use std::error::Error;
use std::time::{Duration, Instant};

use hecs::{Entity, World};
use rapier2d::prelude::*;
use recorder::components::{Animation, Animator, Light};
use recorder::hecs::WorldRecorder;
use recorder::rapier2d::MotionRecorder;
use recorder::{PlaybackController, Recordable, Recorder};

const BODIES: usize = 1_000;
const FRAMES: u64 = 600;

#[derive(Recordable)]
struct Crate {
    /// Follows the body if it comes back under a new handle.
    body: RigidBodyHandle,
}

type Playback = PlaybackController<(MotionRecorder, WorldRecorder, Recorder<u64>)>;

struct Game {
    physics: PhysicsWorld,
    world: World,
    seed: u64,
}

impl Game {
    fn new() -> Self {
        let mut game = Self { physics: PhysicsWorld::new(), world: World::new(), seed: 1 };
        game.physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(400.0, 0.5));
        for at in 0..BODIES {
            game.spawn(Vector::new((at % 100) as f32 * 3.0 - 150.0, 1.0 + (at / 100) as f32));
        }
        game.world.spawn((Light::default(), <Animator>::new([Animation::looping("idle", 1.5)])));
        game
    }

    fn state(&mut self) -> (&mut PhysicsWorld, &mut World, &mut u64) {
        (&mut self.physics, &mut self.world, &mut self.seed)
    }

    fn spawn(&mut self, at: Vector) {
        let body = RigidBodyBuilder::dynamic().translation(at);
        let (body, _) = self.physics.insert(body, ColliderBuilder::cuboid(0.5, 0.4));
        self.world.spawn((Crate { body },));
    }

    fn step(&mut self, playback: &mut Playback) -> Result<(), recorder::Error> {
        let frame = playback.frame() + 1;
        let mut rng = fastrand::Rng::with_seed(self.seed);
        for it in self.world.query_mut::<&Crate>() {
            if rng.u32(..600) == 0 {
                let kick = Vector::new(rng.f32() * 6.0 - 3.0, 3.0 + rng.f32() * 6.0);
                self.physics.bodies[it.body].set_linvel(kick, true);
            }
        }
        if frame.is_multiple_of(5) {
            let crates = self.world.query_mut::<(Entity, &Crate)>().into_iter();
            if let Some((entity, body)) =
                crates.map(|(e, it)| (e, it.body)).nth(rng.usize(..BODIES))
            {
                // Both ways of removing a body rewind. The first also keeps its handle.
                if rng.bool() {
                    playback.recorder_mut().0.remove_body(&mut self.physics, body)?;
                } else {
                    self.physics.remove_body(body);
                }
                playback.recorder_mut().1.despawn(&mut self.world, entity)?;
                self.spawn(Vector::new(rng.f32() * 300.0 - 150.0, 15.0));
            }
        }
        for (light, animator) in self.world.query_mut::<(&mut Light, &mut Animator)>() {
            light.intensity = 0.8 + 0.2 * rng.f32();
            if frame.is_multiple_of(90) {
                let state = if rng.bool() { "idle" } else { "sway" };
                animator.layers[0].cross_fade(Animation::looping(state, 1.5), 0.5);
            }
            animator.advance(1.0 / 60.0);
        }
        self.seed = rng.get_seed();
        self.physics.step();
        Ok(())
    }

    fn snapshot(&self) -> Snapshot {
        let mut crates = Vec::new();
        for (entity, it) in &mut self.world.query::<(Entity, &Crate)>() {
            let bits = self.physics.bodies.get(it.body).map(|body| {
                let (at, turn, speed) = (body.translation(), body.rotation(), body.linvel());
                let numbers = [at.x, at.y, turn.re, turn.im, speed.x, speed.y, body.angvel()];
                (numbers.map(f32::to_bits), body.is_sleeping(), body.colliders().len())
            });
            crates.push((entity, bits));
        }
        crates.sort_unstable();
        let mut lamps = self.world.query::<(&Light, &Animator)>();
        Snapshot {
            crates,
            bodies: self.physics.bodies.iter().filter(|(_, body)| body.is_enabled()).count(),
            // `Debug` prints a float with every digit that tells it from its neighbours.
            lamps: format!("{:?}", lamps.iter().collect::<Vec<_>>()),
            seed: self.seed,
        }
    }
}

type BodyBits = ([u32; 7], bool, usize);

/// A copy of the game that owes nothing to the library.
#[derive(PartialEq)]
struct Snapshot {
    crates: Vec<(Entity, Option<BodyBits>)>,
    bodies: usize,
    lamps: String,
    seed: u64,
}

/// Simulates up to the last frame, and returns the mean time that recording a frame took.
fn play(
    game: &mut Game,
    playback: &mut Playback,
    snapshots: &mut Vec<Snapshot>,
) -> Result<Duration, Box<dyn Error>> {
    let (frames, mut time) = (FRAMES - playback.frame(), Duration::ZERO);
    for _ in 0..frames {
        game.step(playback)?;
        let start = Instant::now();
        playback.update(game.state())?;
        time += start.elapsed();
        snapshots.push(game.snapshot());
    }
    Ok(time / frames as u32)
}

fn check(game: &Game, playback: &Playback, snapshots: &[Snapshot]) -> Result<(), String> {
    let frame = playback.frame();
    let is_same = game.snapshot() == snapshots[frame as usize];
    is_same.then_some(()).ok_or(format!("frame {frame} differs from its snapshot"))
}

/// Rewinds to the start, and returns the mean time that showing a frame took.
fn rewind(
    game: &mut Game,
    playback: &mut Playback,
    snapshots: &[Snapshot],
    checked: &mut u32,
) -> Result<Duration, Box<dyn Error>> {
    let mut time = Duration::ZERO;
    playback.play(game.state(), -1.0)?;
    while playback.frame() > 0 {
        let start = Instant::now();
        playback.update(game.state())?;
        time += start.elapsed();
        check(game, playback, snapshots)?;
        *checked += 1;
    }
    Ok(time / FRAMES as u32)
}

fn main() -> Result<(), Box<dyn Error>> {
    let entities = WorldRecorder::new().track::<Crate>().track::<Light>().track::<Animator>();
    let mut playback = PlaybackController::new((MotionRecorder::new(), entities, Recorder::new()));
    let mut game = Game::new();
    playback.update(game.state())?;
    let (mut snapshots, mut checked) = (vec![game.snapshot()], 0);

    let record_time = play(&mut game, &mut playback, &mut snapshots)?;
    let memory = playback.memory_used();
    let rewind_time = rewind(&mut game, &mut playback, &snapshots, &mut checked)?;

    playback.seek(game.state(), FRAMES / 2)?;
    playback.resume(game.state())?;
    check(&game, &playback, &snapshots)?;
    snapshots.truncate(FRAMES as usize / 2 + 1);
    play(&mut game, &mut playback, &mut snapshots)?;
    rewind(&mut game, &mut playback, &snapshots, &mut checked)?;

    println!(
        "{BODIES} bodies for {FRAMES} frames, rewound, resumed from the middle and rewound again"
    );
    println!("frames checked:  {checked}, all exact");
    println!("time per frame:  {record_time:.0?} to record, {rewind_time:.0?} to rewind");
    println!("memory used:     {:.1} MB", memory as f64 / 1e6);
    Ok(())
}
