//! Bodies that are outside time.

use recorder::{Error, PlaybackController};

use super::adapter::ExactRecorder;
use super::engine::*;
use super::motion::start;
use super::scenes::*;

#[test]
fn a_rewinding_body_lifts_an_immune_one_and_stays_exact() {
    let mut world = ground();
    let lift = add_box(&mut world, 0.0, 3.0);
    let mut playback = start(&mut world);
    world.bodies[lift].set_gravity_scale(0.0, true);
    world.bodies[lift].set_linvel(xy(0.0, -1.0), true);
    let mut frames = vec![];
    for _ in 0..120 {
        run(&mut playback, &mut world, 1);
        frames.push(body(&world, lift));
    }
    let rider = add_box(&mut world, 0.0, 2.3);
    playback.recorder_mut().set_immune(&mut world, rider, true).unwrap();

    playback.play(&mut world, -1.0).unwrap();
    for recorded in frames.iter().rev().skip(1) {
        playback.update(&mut world).unwrap();
        playback.recorder_mut().step_immune(&mut world, &(), &()).unwrap();
        assert_eq!(&body(&world, lift), recorded);
    }
    let rider = &world.bodies[rider];
    assert!((rider.translation().y - 4.0).abs() < 0.1, "it is at {}", rider.translation());
    assert!((rider.linvel().y - 1.0).abs() < 0.1, "it moves at {}", rider.linvel());
}

#[test]
fn an_immune_body_falls_when_its_support_is_rewound_away() {
    let mut world = ground();
    let mut playback = start(&mut world);
    let [_, top] = [0.5, 1.5].map(|y| add_box(&mut world, 0.0, y));
    playback.recorder_mut().set_immune(&mut world, top, true).unwrap();
    run(&mut playback, &mut world, 100);
    assert!(world.bodies[top].is_sleeping());

    playback.seek(&mut world, 0).unwrap();
    for _ in 0..60 {
        playback.update(&mut world).unwrap();
        playback.recorder_mut().step_immune(&mut world, &(), &()).unwrap();
    }
    assert!((world.bodies[top].translation().y - 0.5).abs() < 0.05);
}

#[test]
fn frames_in_which_a_body_was_immune_leave_it_alone() {
    let mut world = PhysicsWorld::new();
    let falling = add_box(&mut world, 0.0, 0.0);
    let mut playback = start(&mut world);
    let at_first = body(&world, falling);
    for is_immune in [true, false] {
        playback.recorder_mut().set_immune(&mut world, falling, is_immune).unwrap();
        run(&mut playback, &mut world, 10);
    }
    let refused = playback.recorder_mut().step_immune(&mut world, &(), &());
    assert!(matches!(refused, Err(Error::Refused(_))));

    let at_last = body(&world, falling);
    playback.seek(&mut world, 5).unwrap();
    assert_eq!(body(&world, falling), at_last);
    playback.seek(&mut world, 0).unwrap();
    assert_eq!(body(&world, falling), at_first);
}

#[test]
fn exact_mode_refuses_immunity() {
    let mut world = PhysicsWorld::new();
    let body = add_box(&mut world, 0.0, 0.0);
    let mut playback = PlaybackController::new(ExactRecorder::new());
    let refused = playback.recorder_mut().set_immune(&mut world, body, true);
    assert_eq!(refused, Err(Error::ImmunityUnsupported));
}

#[test]
fn immunity_outlives_a_clear_but_does_not_pass_to_a_new_level() {
    for is_new_level in [false, true] {
        let mut world = ground();
        let key = add_box(&mut world, 0.0, 9.0);
        let mut playback = start(&mut world);
        playback.recorder_mut().set_immune(&mut world, key, true).unwrap();
        run(&mut playback, &mut world, 1);

        playback.clear();
        if is_new_level {
            world = ground();
            assert_eq!(add_box(&mut world, 0.0, 9.0), key);
        }
        run(&mut playback, &mut world, 9);
        let fallen = body(&world, key);
        playback.seek(&mut world, 0).unwrap();
        assert_eq!(body(&world, key) != fallen, is_new_level);
    }
}
