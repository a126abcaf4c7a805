//! A ball falls, shatters, and is recalled: it comes together and flies back up, while another falls on.

use rapier2d::prelude::*;
use recorder::rapier2d::MotionRecorder;
use recorder::{Error, PlaybackController};

fn ball(physics: &mut PhysicsWorld, at: Vector, radius: f32) -> RigidBodyHandle {
    physics.insert(RigidBodyBuilder::dynamic().translation(at), ColliderBuilder::ball(radius)).0
}

fn main() -> Result<(), Error> {
    let (mut physics, mut playback) =
        (PhysicsWorld::new(), PlaybackController::new(MotionRecorder::new()));
    let [vase, bystander] = [0.0, 10.0].map(|x| ball(&mut physics, Vector::new(x, 20.0), 0.5));
    let run = |physics: &mut PhysicsWorld, playback: &mut PlaybackController<_>, frames| {
        (0..frames).try_for_each(|_| {
            physics.step();
            playback.update(&mut *physics)
        })
    };
    let motion = |physics: &PhysicsWorld, body| {
        let body: &RigidBody = &physics.bodies[body];
        (body.translation().y, body.linvel().y)
    };

    run(&mut physics, &mut playback, 30)?;
    let (early_frame, early) = (playback.frame(), motion(&physics, vase));
    run(&mut physics, &mut playback, 60)?;
    let place = physics.bodies[vase].translation();
    playback.recorder_mut().remove_body(&mut physics, vase)?;
    let shards = [-0.3, 0.3].map(|x| ball(&mut physics, place + Vector::X * x, 0.2));
    run(&mut physics, &mut playback, 20)?;
    let (broken_frame, before) = (playback.frame(), motion(&physics, bystander));

    // The span is 80 frames long, and takes 40 at twice the speed.
    let group = [vase, shards[0], shards[1]];
    playback.recorder_mut().recall(&mut physics, &group, early_frame.., -2)?;
    run(&mut physics, &mut playback, 40)?;
    assert_eq!(group.map(|it| physics.bodies[it].is_enabled()), [true, false, false]);
    assert!(motion(&physics, bystander).0 < before.0);

    // It has been let go with the momentum that it had then.
    assert!(motion(&physics, vase) == early && !playback.recorder().is_recalled(vase));
    run(&mut physics, &mut playback, 1)?;
    assert!(motion(&physics, vase).1 < early.1);
    println!(
        "the vase is whole again at a height of {:.1}, and falls at {:.1} m/s",
        early.0, -early.1
    );

    // The recall is part of the history, so a rewind undoes it.
    playback.seek(&mut physics, broken_frame)?;
    assert_eq!(group.map(|it| physics.bodies[it].is_enabled()), [false, true, true]);
    Ok(())
}
