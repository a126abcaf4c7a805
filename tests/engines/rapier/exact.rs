//! Exact mode.

use recorder::{Error, PlaybackController};

use super::adapter::ExactRecorder;
use super::engine::*;
use super::scenes::*;

/// Plays 150 frames, then rewinds several times, and requires the same frames again.
fn assert_future_repeats(
    mut world: PhysicsWorld,
    step: impl Fn(&mut PhysicsWorld, u64),
) -> PhysicsWorld {
    let mut playback = PlaybackController::new(ExactRecorder::new());
    let mut frames = Vec::new();
    for frame in 0..150 {
        step(&mut world, frame);
        playback.update(&mut world).unwrap();
        frames.push(with_handles(&world));
    }
    for (from, to) in [(100, 130), (40, 70), (55, 60), (3, 149)] {
        for frame in [from + 2, 0, from] {
            playback.seek(&mut world, frame).unwrap();
            assert_eq!(with_handles(&world), frames[frame as usize]);
        }
        playback.resume(&mut world).unwrap();
        for frame in from + 1..=to {
            step(&mut world, frame);
            playback.update(&mut world).unwrap();
            assert_eq!(with_handles(&world), frames[frame as usize], "frame {frame} from {from}");
        }
    }
    world
}

fn chains() -> PhysicsWorld {
    let mut world = pile(8);
    for (is_multibody, y) in [(false, 5.0), (true, 8.0)] {
        let mut last = world.insert_body(RigidBodyBuilder::fixed().translation(xy(-3.0, y)));
        for link in 1..5 {
            let next = add_box(&mut world, link as f32 * 1.2 - 3.0, y);
            if is_multibody {
                world.insert_multibody_joint(last, next, hinge()).unwrap();
            } else {
                world.insert_impulse_joint(last, next, hinge());
            }
            last = next;
        }
    }
    world
}

#[test]
fn a_pile_in_mid_contact_has_the_same_future() {
    let world = assert_future_repeats(pile(32), |world, _| world.step());
    assert!(
        world.narrow_phase.contact_pairs().filter(|it| it.has_any_active_contact()).count() > 25
    );
}

#[test]
fn joints_have_the_same_future() {
    assert_future_repeats(chains(), |world, _| world.step());
}

#[test]
fn insertions_and_removals_have_the_same_future_and_handles() {
    assert_future_repeats(pile(20), |world, frame| play(world, frame, remove_directly));
}

#[test]
fn continuous_collision_detection_has_the_same_future() {
    let world = assert_future_repeats(pile(8), |world, frame| {
        if frame == 50 {
            let wall = block(Vector::splat(20.0).with_x(0.05));
            world.insert(RigidBodyBuilder::fixed().translation(xy(15.0, 0.0)), wall);
        }
        if frame >= 50 && frame % 10 == 0 {
            let bullet = RigidBodyBuilder::dynamic().translation(xy(-9.0, frame as f32 / 40.0));
            world.insert(
                bullet.linvel(xy(300.0, 0.0)).ccd_enabled(true),
                ColliderBuilder::ball(0.1),
            );
        }
        world.step();
    });
    let bullets = world.bodies.iter().filter(|(_, body)| body.is_ccd_enabled());
    assert!(
        bullets.filter(|(_, body)| body.translation().x < 15.0).count() > 5,
        "the wall stops them"
    );
}

#[test]
fn sleeping_and_waking_have_the_same_future() {
    assert_future_repeats(pile(4), |world, frame| {
        if frame == 110 {
            assert_eq!(world.islands.num_active_bodies(), 0);
            add_box(world, 0.6, 1.8);
        }
        world.step();
    });
}

#[test]
fn loose_sets_have_the_same_future() {
    let mut world = pile(12);
    let mut playback = PlaybackController::new(ExactRecorder::for_sets());
    for frame in 0..60 {
        play(&mut world, frame, remove_directly);
        playback.update(sets(&mut world)).unwrap();
    }
    let first_time = with_handles(&world);
    playback.seek(sets(&mut world), 19).unwrap();
    playback.resume(sets(&mut world)).unwrap();
    (20..60).for_each(|frame| play(&mut world, frame, remove_directly));
    assert_eq!(with_handles(&world), first_time);
}

#[test]
fn the_window_and_the_budget_hold() {
    let mut world = pile(12);
    let mut playback = PlaybackController::new(ExactRecorder::new()).with_window(10).unwrap();
    run(&mut playback, &mut world, 30);
    assert_eq!(playback.range(), Some(20..=29));

    let budget = playback.memory_used();
    let mut playback = PlaybackController::new(ExactRecorder::new()).with_budget(budget).unwrap();
    for _ in 0..30 {
        run(&mut playback, &mut world, 1);
        assert!(playback.memory_used() <= budget);
    }
    assert!((7..=12).contains(&playback.range().unwrap().count()));

    let mut playback = PlaybackController::new(ExactRecorder::new()).with_budget(999).unwrap();
    assert!(matches!(playback.update(&mut world), Err(Error::BudgetTooSmall { .. })));
}

#[test]
fn the_footprint_is_close_to_what_is_allocated() {
    let mut apart = ground();
    (0..129).for_each(|at| _ = add_box(&mut apart, at as f32 * 3.0, 99.0));
    let ratios = [pile(63), pile(70), pile(10), chains(), apart].map(|mut world| {
        let mut playback = PlaybackController::new(ExactRecorder::new()).with_window(20).unwrap();
        run(&mut playback, &mut world, 100);
        let claimed = playback.memory_used() as f64;
        claimed / -allocation_counter::measure(move || drop(playback)).bytes_current as f64
    });
    assert!(ratios.iter().all(|ratio| (1.0..1.35).contains(ratio)), "{ratios:?}");
}

#[test]
fn the_determinism_check_passes_a_pile_and_names_what_differs() {
    let mut world = pile(12);
    let mut playback = PlaybackController::new(ExactRecorder::new());
    run(&mut playback, &mut world, 60);
    let before = with_handles(&world);
    assert_eq!(playback.check_determinism(&mut world, 30, |world, _, _| world.step()), Ok(None));

    let pushed = before[3].0;
    let divergence = playback.check_determinism(&mut world, 30, |world, _, _| {
        world.step();
        world.bodies[pushed].set_linvel(Vector::X, true);
    });
    let divergence = divergence.unwrap().unwrap();
    assert_eq!((divergence.frame, divergence.field.as_str()), (30, "linvel"));
    assert_eq!(divergence.entity, Some(format!("{pushed:?}")));
    assert_eq!(with_handles(&world), before);
}

#[test]
fn slow_motion_blends_all_but_a_teleport() {
    let mut world = PhysicsWorld::new();
    let [slider, jumper] = [0.0, -20.0].map(|x| add_box(&mut world, x, 0.0));
    let mut playback = PlaybackController::new(ExactRecorder::new());
    run(&mut playback, &mut world, 1);
    world.bodies[slider].set_translation(xy(8.0, 0.0), true);
    world.bodies[jumper].set_translation(xy(-40.0, 0.0), true);
    playback.recorder_mut().mark_teleport(&mut world, jumper).unwrap();
    run(&mut playback, &mut world, 1);

    playback.play(&mut world, -0.5).unwrap();
    playback.update(&mut world).unwrap();
    assert_eq!([4.0, -20.0].map(|x| body_under(&world, x)), [Some(slider), Some(jumper)]);
    playback.resume(&mut world).unwrap();
    assert_eq!(world.bodies[slider].translation().x, 0.0);
}
