//! Rewinds a collapsing pile in Exact mode, and shows that it collapses the same way again.

use rapier2d::prelude::*;
use recorder::PlaybackController;
use recorder::rapier2d::ExactRecorder;

fn poses(physics: &PhysicsWorld) -> Vec<[u32; 4]> {
    let poses = physics.bodies.iter().map(|(_, body)| (body.translation(), body.rotation()));
    poses.map(|(at, turn)| [at.x, at.y, turn.re, turn.im].map(f32::to_bits)).collect()
}

fn main() -> Result<(), recorder::Error> {
    let mut physics = PhysicsWorld::new();
    physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(50.0, 0.5));
    for at in 0..100 {
        let (column, row) = ((at % 5) as f32, (at / 5) as f32);
        let body =
            RigidBodyBuilder::dynamic().translation(Vector::new(column + row * 0.3, 1.0 + row));
        physics.insert(body, ColliderBuilder::cuboid(0.48, 0.48));
    }

    let mut playback = PlaybackController::new(ExactRecorder::new()).with_window(150)?;
    for _ in 0..=200 {
        physics.step();
        playback.update(&mut physics)?;
    }
    let first_time = poses(&physics);

    playback.seek(&mut physics, 80)?;
    assert_ne!(poses(&physics), first_time);
    playback.resume(&mut physics)?;
    while playback.frame() < 200 {
        physics.step();
        playback.update(&mut physics)?;
    }
    assert_eq!(poses(&physics), first_time);

    let megabytes = playback.memory_used() as f64 / 1e6;
    println!("the last 120 frames repeated to the bit; the window holds {megabytes:.1} MB");
    Ok(())
}
