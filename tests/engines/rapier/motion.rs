//! Motion mode: what a body does.

use recorder::{Error, PlaybackController, Timeline};

use super::adapter::MotionRecorder;
use super::engine::*;
use super::scenes::*;
use super::spin;

pub fn start(world: &mut PhysicsWorld) -> PlaybackController<MotionRecorder> {
    let mut playback = PlaybackController::new(MotionRecorder::new());
    playback.update(world).unwrap();
    playback
}

#[test]
fn random_play_is_shown_exactly_through_rewinds_and_resumes() {
    for seed in 0..3 {
        let (mut world, mut rng) = (pile(16), fastrand::Rng::with_seed(seed));
        let playback = PlaybackController::new(MotionRecorder::new());
        let mut playback = if seed == 0 { playback.with_window(50).unwrap() } else { playback };
        playback.update(&mut world).unwrap();
        let mut frames = vec![bodies(&world)];
        for _ in 0..5 {
            for _ in 0..60 {
                play(&mut world, rng.u64(..), |world, body| match rng.bool() {
                    true => playback.recorder_mut().remove_body(world, body).unwrap(),
                    false => remove_directly(world, body),
                });
                playback.update(&mut world).unwrap();
                frames.push(bodies(&world));
            }
            for _ in 0..15 {
                let frame = rng.u64(playback.range().unwrap());
                playback.seek(&mut world, frame).unwrap();
                assert_eq!(bodies(&world), frames[frame as usize], "seed {seed}, frame {frame}");
            }
            playback.resume(&mut world).unwrap();
            frames.truncate(playback.frame() as usize + 1);
            assert_eq!(Some(&bodies(&world)), frames.last());
        }
    }
}

#[test]
fn loose_sets_rewind_too() {
    let mut world = pile(8);
    let mut playback = PlaybackController::new(MotionRecorder::for_sets());
    let mut frames = Vec::new();
    for frame in 0..40 {
        play(&mut world, frame, |world, body| {
            playback.recorder_mut().remove_body(sets(world), body).unwrap();
        });
        playback.update(sets(&mut world)).unwrap();
        frames.push(bodies(&world));
    }
    for frame in (0..40).rev() {
        playback.seek(sets(&mut world), frame).unwrap();
        assert_eq!(bodies(&world), frames[frame as usize]);
    }
}

#[test]
fn holding_a_frame_keeps_the_momentum() {
    let mut world = PhysicsWorld::new();
    let thrown = add_box(&mut world, 0.0, 0.0);
    world.bodies[thrown].set_linvel(xy(3.0, 9.0), true);
    let mut playback = start(&mut world);
    run(&mut playback, &mut world, 40);
    let first_time = body(&world, thrown);

    playback.seek(&mut world, 10).unwrap();
    (0..100).for_each(|_| playback.update(&mut world).unwrap());
    playback.resume(&mut world).unwrap();
    run(&mut playback, &mut world, 30);
    assert_eq!(body(&world, thrown), first_time);
}

#[test]
fn body_types_and_the_velocity_of_a_kinematic_body_come_back() {
    let mut world = PhysicsWorld::new();
    let platform = world.insert_body(RigidBodyBuilder::kinematic_position_based());
    let falling = add_box(&mut world, 9.0, 0.0);
    let mut playback = start(&mut world);
    let mut frames = vec![bodies(&world)];
    for frame in 1..20 {
        world.bodies[platform]
            .set_next_kinematic_translation(xy((frame * frame) as f32 / 99.0, 0.0));
        if frame == 10 {
            world.bodies[platform].set_body_type(RigidBodyType::Dynamic, true);
            world.bodies[falling].set_body_type(RigidBodyType::Fixed, true);
        }
        run(&mut playback, &mut world, 1);
        frames.push(bodies(&world));
    }
    for frame in [3, 19, 9, 10, 5] {
        playback.seek(&mut world, frame).unwrap();
        assert_eq!(bodies(&world), frames[frame as usize]);
    }
    playback.resume(&mut world).unwrap();
    let height = world.bodies[falling].translation().y;
    run(&mut playback, &mut world, 5);
    assert!(world.bodies[platform].is_kinematic());
    assert!(world.bodies[falling].translation().y < height);
}

#[test]
fn the_sign_of_a_zero_comes_back() {
    let mut world = PhysicsWorld::new();
    let negative = RigidBodyBuilder::dynamic().translation(-Vector::ZERO).linvel(-Vector::ZERO);
    let handle = world.insert_body(negative.angvel(spin(-0.0)));
    let mut playback = start(&mut world);
    let recorded = body(&world, handle);
    world.bodies[handle].copy_from(&RigidBodyBuilder::dynamic().build());
    assert_ne!(body(&world, handle), recorded);
    playback.seek(&mut world, 0).unwrap();
    assert_eq!(body(&world, handle), recorded);
}

#[test]
fn sleeping_bodies_cost_no_memory_and_sleep_on_after_a_resume() {
    let mut world = ground();
    let stacks = [0.0, -9.0, -18.0].map(|x| [0.5, 1.5, 2.5].map(|y| add_box(&mut world, x, y)));
    let stack = stacks[0];
    let mut playback = start(&mut world);
    run(&mut playback, &mut world, 200);
    assert!(stack.iter().all(|&it| world.bodies[it].is_sleeping()));
    let (asleep, memory) = (bodies(&world), playback.memory_used());
    run(&mut playback, &mut world, 1_000);
    assert_eq!(playback.memory_used(), memory);

    stacks.iter().for_each(|stack| world.bodies[stack[1]].set_linvel(xy(9.0, 3.0), true));
    run(&mut playback, &mut world, 20);
    playback.seek(&mut world, 300).unwrap();
    playback.resume(&mut world).unwrap();
    run(&mut playback, &mut world, 10);
    assert_eq!(bodies(&world), asleep);

    world.bodies[stack[0]].set_linvel(xy(0.0, 9.0), true);
    run(&mut playback, &mut world, 5);
    assert!(world.bodies[stack[2]].translation().y > 2.55, "the stack wakes as one");
}

#[test]
fn a_sleeper_stays_asleep_when_rewound_to_before_it_was_hit() {
    let mut world = ground();
    let sleeper = add_box(&mut world, 0.0, 0.5);
    add_box(&mut world, 0.2, 30.0);
    let mut playback = start(&mut world);
    run(&mut playback, &mut world, 100);
    let asleep = body(&world, sleeper);
    assert!(world.bodies[sleeper].is_sleeping());
    run(&mut playback, &mut world, 55);
    assert!(!world.bodies[sleeper].is_sleeping());

    playback.seek(&mut world, 100).unwrap();
    playback.resume(&mut world).unwrap();
    run(&mut playback, &mut world, 10);
    assert_eq!(body(&world, sleeper), asleep);
}

#[test]
fn scene_queries_follow_playback() {
    let mut world = PhysicsWorld::new();
    let mover = add_box(&mut world, 0.0, 0.0);
    world.bodies[mover].set_linvel(xy(30.0, 0.0), true);
    let mut playback = start(&mut world);
    run(&mut playback, &mut world, 20);
    let late = add_box(&mut world, -5.0, 0.0);
    run(&mut playback, &mut world, 20);

    playback.seek(&mut world, 10).unwrap();
    assert_eq!([5.0, 20.0, -5.0].map(|x| body_under(&world, x)), [Some(mover), None, None]);
    playback.seek(&mut world, 40).unwrap();
    assert_eq!([5.0, 20.0, -5.0].map(|x| body_under(&world, x)), [None, Some(mover), Some(late)]);
}

#[test]
fn slow_motion_blends_all_but_a_teleport() {
    let mut world = PhysicsWorld::new();
    let [slider, jumper] = [0.0, 5.0].map(|y| add_box(&mut world, 0.0, y));
    world.bodies[slider].set_rotation(rotation_from_angle(spin(3.1)), true);
    let mut playback = start(&mut world);
    world.bodies[slider].set_position(Pose::new(xy(2.0, 0.0), spin(-3.1)), true);
    world.bodies[jumper].set_translation(xy(2.0, 5.0), true);
    playback.recorder_mut().mark_teleport(&mut world, jumper).unwrap();
    playback.update(&mut world).unwrap();

    playback.play(&mut world, -0.5).unwrap();
    playback.update(&mut world).unwrap();
    assert_eq!([slider, jumper].map(|it| world.bodies[it].translation().x), [1.0, 0.0]);
    assert!((*world.bodies[slider].rotation() * Vector::X).x < -0.999, "the short way round");
    let trail = playback.recorder().trail(slider, ..).unwrap();
    assert_eq!(trail.map(|(_, pose)| pose.translation.x).collect::<Vec<_>>(), [0.0, 2.0]);
}

#[test]
fn the_budget_holds_and_the_footprint_is_honest() {
    const BUDGET: usize = 150_000;
    let mut world = pile(16);
    let mut playback = PlaybackController::new(MotionRecorder::new()).with_budget(BUDGET).unwrap();
    for frame in 0..600 {
        play(&mut world, frame, remove_directly);
        playback.update(&mut world).unwrap();
        // The world keeps growing, and its tables hold spare room that no eviction frees.
        let footprint = playback.recorder().footprint();
        assert!(footprint.fixed + footprint.history <= BUDGET && footprint.spare < BUDGET / 10);
    }
    assert!(*playback.range().unwrap().start() > 0);
    let claimed = playback.memory_used() as f64;
    let freed = -allocation_counter::measure(move || drop(playback)).bytes_current as f64;
    assert!((0.9..1.1).contains(&(claimed / freed)), "claimed {claimed}, freed {freed}");
}

#[test]
fn the_determinism_check_names_the_body_that_was_pushed() {
    let mut world = PhysicsWorld::new();
    let [_, pushed] = [0.0, 5.0].map(|x| add_box(&mut world, x, 0.0));
    let mut playback = start(&mut world);
    let step = |world: &mut PhysicsWorld, frame| {
        if frame == 15 {
            add_box(world, 20.0, 0.0);
        }
        world.step();
    };
    for frame in 1..=20 {
        step(&mut world, frame);
        playback.update(&mut world).unwrap();
    }
    let before = with_handles(&world);
    let sound = playback.check_determinism(&mut world, 10, |world, _, frame| step(world, frame));
    assert_eq!(sound, Ok(None));
    let unsound = playback.check_determinism(&mut world, 10, |world, _, frame| {
        world.bodies[pushed].set_linvel(Vector::X, true);
        step(world, frame);
    });
    let divergence = unsound.unwrap().unwrap();
    assert_eq!((divergence.frame, divergence.entity), (11, Some(format!("{pushed:?}"))));
    assert_eq!(with_handles(&world), before);
}

#[test]
fn multibody_joints_are_refused() {
    let mut world = PhysicsWorld::new();
    let [first, second] = [0.0, 1.2].map(|x| add_box(&mut world, x, 0.0));
    let mut playback = start(&mut world);
    world.insert_multibody_joint(first, second, hinge()).unwrap();
    assert!(matches!(playback.update(&mut world), Err(Error::Refused(_))));
    assert_eq!(playback.range(), Some(0..=0));
}

#[test]
fn rapiers_vectors_are_numbers_in_a_component() {
    #[derive(recorder::Recordable)]
    struct Aim(Vector);

    let mut playback = PlaybackController::new(recorder::Recorder::new());
    let mut aim = Aim(Vector::ZERO);
    playback.update(&mut aim).unwrap();
    aim.0 = xy(4.0, 0.0);
    playback.update(&mut aim).unwrap();
    // An opaque value would not blend.
    playback.play(&mut aim, -0.25).unwrap();
    playback.update(&mut aim).unwrap();
    assert_eq!(aim.0, xy(3.0, 0.0));
}
