//! Branches, rollbacks and recalls of rigid bodies.

use recorder::{Error, PlaybackController, Timeline};

use super::adapter::{ExactRecorder, MotionRecorder};
use super::engine::*;
use super::motion::start;
use super::scenes::*;

/// Plays a tree of games, and then goes to frames of each.
fn check_branches<R>(recorder: R, remove: impl Fn(&mut R, &mut PhysicsWorld, RigidBodyHandle))
where
    R: for<'a> Timeline<State<'a> = &'a mut PhysicsWorld>,
{
    let (mut world, mut playback) =
        (pile(12), PlaybackController::new(recorder).with_branches().unwrap());
    let (mut rng, mut line, mut lines) = (fastrand::Rng::with_seed(1), Vec::new(), Vec::new());
    for _ in 0..8 {
        for _ in 0..40 {
            play(&mut world, rng.u64(..), |world, body| {
                remove(playback.recorder_mut(), world, body)
            });
            playback.update(&mut world).unwrap();
            line.push((format!("{:?}", bodies(&world)), playback.checksum()));
        }
        lines.push((playback.branch(), line));
        for _ in 0..4 {
            let (branch, frames) = &lines[rng.usize(..lines.len())];
            let frame = rng.usize(..frames.len() - 1);
            playback.switch(&mut world, *branch, frame as u64).unwrap();
            assert_eq!((format!("{:?}", bodies(&world)), playback.checksum()), frames[frame]);
        }
        let (_, frames) = lines.iter().find(|it| it.0 == playback.branch()).unwrap();
        line = frames[..=playback.frame() as usize].to_vec();
        playback.resume(&mut world).unwrap();
        if lines.len() > 3 {
            playback.drop_branch(lines.remove(rng.usize(..3)).0).unwrap();
        }
    }
}

#[test]
fn each_branch_has_its_own_bodies_colliders_and_joints() {
    check_branches(ExactRecorder::new(), |_, world, body| remove_directly(world, body));
    check_branches(MotionRecorder::new(), |_, world, body| remove_directly(world, body));
    check_branches(MotionRecorder::new(), |it, world, body| it.remove_body(world, body).unwrap());
}

#[test]
fn a_branch_comes_back_from_a_file() {
    let new = || PlaybackController::new(MotionRecorder::new()).with_branches().unwrap();
    let (mut world, mut playback, mut ends) = (pile(12), new(), Vec::new());
    for take in 0..3 {
        for frame in 0..50 {
            play(&mut world, 100 * take + frame, remove_directly);
            playback.update(&mut world).unwrap();
        }
        ends.push((playback.branch(), playback.frame(), bodies(&world)));
        playback.seek(&mut world, 20 + 10 * take).unwrap();
        playback.resume(&mut world).unwrap();
    }
    let (mut file, mut world, mut loaded) = (Vec::new(), pile(2), new());
    playback.save(&mut file).unwrap();
    loaded.load(&mut world, &file[..]).unwrap();
    for (branch, frame, expected) in ends {
        loaded.switch(&mut world, branch, frame).unwrap();
        assert_eq!(bodies(&world), expected);
    }
}

#[test]
fn a_recalled_body_pushes_what_is_in_its_way_and_keeps_its_momentum() {
    let mut world = ground();
    let lift = add_box(&mut world, 0.0, 12.0);
    let mut playback = start(&mut world);
    run(&mut playback, &mut world, 30);
    let falling = body(&world, lift);
    run(&mut playback, &mut world, 100);
    let rider = add_box(&mut world, 0.0, 1.5);
    run(&mut playback, &mut world, 10);

    playback.recorder_mut().recall(&mut world, &[lift], 30.., -0.25).unwrap();
    while playback.recorder().is_recalled(lift) {
        run(&mut playback, &mut world, 1);
    }
    assert_eq!(body(&world, lift), falling);
    let gap = world.bodies[rider].translation() - world.bodies[lift].translation();
    assert!(gap.y > 0.9 && world.bodies[lift].is_dynamic(), "{gap}");
    assert_eq!(playback.recorder_mut().end_recall(&mut world, lift), Err(Error::NotRecalled));
}

#[test]
fn a_body_that_is_let_go_early_has_the_momentum_of_that_moment() {
    let mut world = PhysicsWorld::new();
    let stone = add_box(&mut world, 0.0, 0.0);
    let mut playback = start(&mut world);
    let mut flight = Vec::new();
    for _ in 0..20 {
        run(&mut playback, &mut world, 1);
        flight.push(body(&world, stone));
    }
    playback.recorder_mut().recall(&mut world, &[stone], .., -2).unwrap();
    run(&mut playback, &mut world, 4);
    assert!(world.bodies[stone].linvel().y > 0.0);
    playback.recorder_mut().end_recall(&mut world, stone).unwrap();
    for expected in &flight[11..] {
        assert_eq!(&body(&world, stone), expected);
        run(&mut playback, &mut world, 1);
    }
}

#[test]
fn clearing_lets_go_of_a_recalled_body_but_not_of_its_handle_in_a_new_world() {
    for is_new_world in [false, true] {
        let mut world = PhysicsWorld::new();
        let stone = add_box(&mut world, 0.0, 0.0);
        world.bodies[stone].set_gravity_scale(0.5, true);
        let mut playback = start(&mut world);
        run(&mut playback, &mut world, 20);
        playback.recorder_mut().recall(&mut world, &[stone], .., -1).unwrap();
        run(&mut playback, &mut world, 4);
        playback.clear();
        if is_new_world {
            world = PhysicsWorld::new();
            assert_eq!(world.bodies.insert(RigidBodyBuilder::kinematic_velocity_based()), stone);
        }
        run(&mut playback, &mut world, 1);
        let it = &world.bodies[stone];
        let expected = if is_new_world { (false, false, 1.0) } else { (true, true, 0.5) };
        assert_eq!((it.is_dynamic(), it.linvel().y < 0.0, it.gravity_scale()), expected);
    }
}

#[test]
fn a_recall_brings_back_a_body_that_was_removed_either_way() {
    for is_direct in [false, true] {
        let mut world = ground();
        let [stone, _] = [0.0, 5.0].map(|x| add_box(&mut world, x, 0.5));
        let mut playback = start(&mut world);
        run(&mut playback, &mut world, 10);
        match is_direct {
            true => remove_directly(&mut world, stone),
            false => playback.recorder_mut().remove_body(&mut world, stone).unwrap(),
        }
        run(&mut playback, &mut world, 10);
        playback.recorder_mut().recall(&mut world, &[stone], 5.., -1).unwrap();
        run(&mut playback, &mut world, 60);
        let stone = playback.recorder().current_handle(stone).unwrap();
        assert_eq!(body_under(&world, 0.0), Some(stone));
        assert!((world.bodies[stone].translation().y - 0.5).abs() < 0.01);

        let end = playback.frame();
        for (frame, is_there) in [(15, false), (end, true), (3, true)] {
            playback.seek(&mut world, frame).unwrap();
            assert_eq!(
                body_under(&world, 0.0).is_some_and(|it| world.bodies[it].is_dynamic()),
                is_there
            );
        }
    }
}
