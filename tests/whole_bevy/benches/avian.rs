//! What each avian plugin adds to a step of 1,000 busy bodies.

use std::time::{Duration, Instant};

use bevy::app::FixedMain;
use bevy::prelude::*;
use recorder::bevy::{Playback, Rewind, RewindPlugin, RewindSystems};

const BODIES: usize = 1_000;
const TICKS: usize = 600;

/// The time of the tick's physics, and of its recording.
#[derive(Resource, Default)]
struct Laps {
    start: Option<Instant>,
    all: [Vec<Duration>; 2],
}

fn start(mut laps: ResMut<Laps>) {
    laps.start = Some(Instant::now());
}

fn stop<const LAP: usize>(mut laps: ResMut<Laps>) {
    let lap = laps.start.take().map(|start| start.elapsed());
    laps.all[LAP].extend(lap);
}

fn median(mut laps: Vec<Duration>) -> f64 {
    let busy = &mut laps[TICKS / 3..];
    busy.sort_unstable();
    busy[busy.len() / 2].as_secs_f64() * 1e6
}

macro_rules! measure {
    ($avian:ident, $Plugin:ident, $rewind:expr, $block:expr, $spot:expr) => {{
        use $avian::prelude::*;
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default(), $rewind))
            .add_plugins(recorder::$avian::$Plugin::default())
            .init_resource::<Laps>()
            .add_systems(
                FixedPostUpdate,
                (start.before(PhysicsSystems::First), stop::<0>.after(PhysicsSystems::Last)),
            )
            .add_systems(
                FixedLast,
                (start.before(RewindSystems::Update), stop::<1>.after(RewindSystems::Update)),
            );
        app.finish();
        let world = app.world_mut();
        world.spawn((RigidBody::Static, $block(400.0), Transform::from_xyz(0.0, -200.0, 0.0)));
        for at in (0..BODIES).map($spot) {
            world.spawn((
                RigidBody::Dynamic,
                $block(1.0),
                Transform::from_translation(at),
                SleepingDisabled,
                Rewind,
            ));
        }
        world.resource_mut::<Time>().advance_by(Duration::from_secs(1) / 64);
        (0..TICKS).for_each(|_| world.run_schedule(FixedMain));

        let [step, record] = std::mem::take(&mut world.resource_mut::<Laps>().all).map(median);
        let playback = world.resource::<Playback>();
        let frames = playback.range().map_or(1, Iterator::count);
        println!(
            "{} {}: step {step:.0} us, record {record:.0} us, {:.1}% of a step, {} kB a frame",
            stringify!($avian),
            stringify!($Plugin),
            100.0 * record / step,
            playback.memory_used() / frames / 1_000,
        );
    }};
}

/// Leaning stacks that fall into each other, in one row or in ten.
fn spot(index: usize, rows: usize) -> Vec3 {
    let (stack, level) = (index / 10, (index % 10) as f32);
    Vec3::new(
        (stack / rows) as f32 * 1.3 + level * 0.3,
        0.6 + level * 1.1,
        (stack % rows) as f32 * 1.3,
    )
}

fn main() -> Result {
    let (packed, window) = (RewindPlugin::default, || RewindPlugin::default().with_window(60));
    let square = |side| avian2d::prelude::Collider::rectangle(side, side);
    let cube = |side| avian3d::prelude::Collider::cuboid(side, side, side);
    measure!(avian2d, MotionPlugin, packed(), square, |it| spot(it, 1));
    measure!(avian2d, ExactPlugin, window()?, square, |it| spot(it, 1));
    measure!(avian3d, MotionPlugin, packed(), cube, |it| spot(it, 10));
    measure!(avian3d, ExactPlugin, window()?, cube, |it| spot(it, 10));
    Ok(())
}
