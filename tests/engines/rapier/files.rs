//! Saving a physics world with its past.

use recorder::file::Error;
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recordable};

use super::adapter::{ExactRecorder, MotionRecorder};
use super::engine::*;
use super::scenes::*;

#[test]
fn every_frame_of_a_busy_world_is_loaded_over_another() {
    let (mut world, mut playback) = (pile(12), PlaybackController::new(MotionRecorder::new()));
    let stream = playback.stream(Vec::new()).unwrap();
    let frames = (0..150).map(|frame| {
        play(&mut world, frame, |world, body| match frame % 2 {
            0 => remove_directly(world, body),
            _ => playback.recorder_mut().remove_body(world, body).unwrap(),
        });
        playback.update(&mut world).unwrap();
        bodies(&world)
    });
    let (frames, mut saved): (Vec<_>, _) = (frames.collect(), Vec::new());
    playback.save(&mut saved).unwrap();

    for file in [saved, stream.finish().unwrap()] {
        let (mut world, mut playback) = (pile(3), PlaybackController::new(MotionRecorder::new()));
        run(&mut playback, &mut world, 5);
        playback.load(&mut world, &file[..]).unwrap();
        assert_eq!(bodies(&world), frames[149]);
        for frame in [0, 148, 70, 71, 20, 100] {
            playback.seek(&mut world, frame).unwrap();
            assert_eq!(bodies(&world), frames[frame as usize], "in {frame}");
        }
        assert!(body_under(&world, -30.0).is_some_and(|it| world.bodies[it].is_fixed()));
        playback.resume(&mut world).unwrap();
        for frame in 101..200 {
            play(&mut world, frame, remove_directly);
            playback.update(&mut world).unwrap();
        }
        let boxes = world.bodies.iter().filter(|(_, it)| it.is_dynamic() && it.is_enabled());
        assert!(boxes.map(|(_, it)| it.translation().y).all(|height| height > 0.3));
        playback.seek(&mut world, 50).unwrap();
        assert_eq!(bodies(&world), frames[50]);
    }
}

#[derive(Recordable, Clone, Copy)]
struct Bob {
    body: RigidBodyHandle,
    colliders: [ColliderHandle; 2],
    joint: ImpulseJointHandle,
}

#[test]
fn a_pendulum_keeps_its_settings_its_handles_and_its_swing() {
    let controller =
        || PlaybackController::new((WorldRecorder::new().track::<Bob>(), MotionRecorder::new()));
    let (mut entities, mut world, mut playback) =
        (hecs::World::new(), PhysicsWorld::new(), controller());
    let anchor = world.insert_body(RigidBodyBuilder::fixed());
    let body =
        RigidBodyBuilder::dynamic().translation(xy(1.5, 0.0)).user_data(7).linear_damping(0.1);
    let (body, collider) = world.insert(body, ColliderBuilder::ball(0.3).friction(0.9));
    let joint = world.insert_impulse_joint(anchor, body, rope());
    entities.spawn((Bob { body, colliders: [collider, ColliderHandle::invalid()], joint },));
    for _ in 0..30 {
        world.step();
        playback.update((&mut entities, &mut world)).unwrap();
    }
    let mut file = Vec::new();
    playback.save(&mut file).unwrap();
    (0..30).for_each(|_| world.step());
    let (mass, swung) = (world.bodies[body].mass(), world.bodies[body].translation());

    // Each load gives new handles, which the next file has from there on.
    let mut files = [file, super::SAMPLE.into()];
    for (turn, strangers) in [2, 2, 5, 5, 1, 1].into_iter().enumerate() {
        let file = &mut files[turn % 2];
        let (mut entities, mut world, mut playback) =
            (hecs::World::new(), pile(strangers), controller());
        playback.load((&mut entities, &mut world), &file[..]).unwrap();
        playback.resume((&mut entities, &mut world)).unwrap();
        playback.update((&mut entities, &mut world)).unwrap();
        file.clear();
        playback.save(file).unwrap();

        (0..30).for_each(|_| world.step());
        let bob = *entities.query_mut::<&Bob>().into_iter().next().unwrap();
        let (body, collider) = (&world.bodies[bob.body], &world.colliders[bob.colliders[0]]);
        assert_eq!((body.user_data, body.mass(), collider.friction()), (7, mass, 0.9));
        assert_eq!(
            (collider.parent(), bob.colliders[1]),
            (Some(bob.body), ColliderHandle::invalid())
        );
        assert_eq!(
            (world.impulse_joints.get(bob.joint).unwrap().body2(), world.bodies.len()),
            (bob.body, 2)
        );
        assert!(body.translation().distance(swung) < 1e-3);
    }
}

#[test]
fn exact_mode_says_what_to_use_instead() {
    let error = PlaybackController::new(ExactRecorder::new()).check_saveable().unwrap_err();
    assert!(
        matches!(&error, Error::Unsaveable { reason, .. } if reason.contains("`MotionRecorder`"))
    );
}
