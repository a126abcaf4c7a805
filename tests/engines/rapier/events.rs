//! What the steps after a resume report.

use std::collections::BTreeSet;

use std::sync::mpsc::channel;

use recorder::{PlaybackController, Timeline};

use super::adapter::{ExactRecorder, MotionRecorder};
use super::engine::*;
use super::scenes::{add_box, block, ground, xy};

/// Ignores the colliders whose data is 1, and makes those with 2 one-way platforms.
struct Rules;

impl PhysicsHooks for Rules {
    fn filter_intersection_pair(&self, pair: &PairFilterContext) -> bool {
        [pair.collider1, pair.collider2].iter().all(|&it| pair.colliders[it].user_data != 1)
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        let up = if pair.colliders[pair.collider1].user_data == 2 { Vector::Y } else { -Vector::Y };
        pair.update_as_oneway_platform(up, 0.1);
    }
}

/// Whether each event of a step is a start, and the indices of its colliders.
fn step(world: &mut PhysicsWorld) -> Vec<(bool, [u32; 2])> {
    let ((sender, events), forces, tears) = (channel(), channel(), channel());
    world.step_with_events(&Rules, &ChannelEventCollector::new(sender, forces.0, tears.0));
    let sorted = |event: CollisionEvent| {
        let [a, b] = [event.collider1(), event.collider2()].map(|it| it.into_raw_parts().0);
        (event.started(), [a.min(b), a.max(b)])
    };
    let mut events: Vec<_> = events.try_iter().map(sorted).collect();
    events.sort_unstable();
    events
}

/// Plays 100 frames, and then plays on from each of them. Returns the number of events.
fn repeats_its_events(mut world: PhysicsWorld, act: impl Fn(&mut PhysicsWorld, u64)) -> usize {
    let mut playback = PlaybackController::new(MotionRecorder::new());
    playback.update(&mut world).unwrap();
    let play = |playback: &mut PlaybackController<MotionRecorder>, world: &mut PhysicsWorld| {
        let frames = playback.frame()..100;
        let frame = |frame| {
            act(world, frame);
            (step(world), playback.update(world).unwrap()).0
        };
        frames.map(frame).collect::<Vec<_>>()
    };
    let first_time = play(&mut playback, &mut world);
    for frame in (0..100).rev() {
        playback.seek(&mut world, frame).unwrap();
        let shown: Vec<_> = world.colliders.iter().map(|it| *it.1.position()).collect();
        playback.resume(&mut world).unwrap();
        assert!(world.colliders.iter().map(|it| *it.1.position()).eq(shown));
        assert_eq!(play(&mut playback, &mut world), first_time[frame as usize..], "from {frame}");
    }
    first_time.iter().map(Vec::len).sum()
}

fn with_sensor() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    let sensor = block(xy(0.5, 50.0) + Vector::splat(0.5))
        .sensor(true)
        .active_events(ActiveEvents::COLLISION_EVENTS);
    world.colliders.insert(sensor);
    world
}

fn add_ball(world: &mut PhysicsWorld, at: Vector, collider: ColliderBuilder) -> RigidBodyHandle {
    world.insert(RigidBodyBuilder::dynamic().translation(at).linvel(xy(6.0, 0.0)), collider).0
}

#[test]
fn each_ball_enters_and_leaves_a_sensor_once_unless_a_hook_hides_it() {
    let mut world = with_sensor();
    for index in 0..8 {
        let ball = ColliderBuilder::ball(0.2).user_data(u128::from(index % 4 == 0));
        let hooks = if index % 2 == 0 {
            ActiveHooks::FILTER_INTERSECTION_PAIR
        } else {
            ActiveHooks::empty()
        };
        add_ball(
            &mut world,
            xy(-2.03 - index as f32 * 0.21, index as f32),
            ball.active_hooks(hooks),
        );
    }
    assert_eq!(repeats_its_events(world, |_, _| ()), 12);
}

#[test]
fn a_ball_that_is_teleported_into_a_sensor_is_reported_once() {
    let mut world = with_sensor();
    let ball = add_ball(&mut world, xy(20.0, 0.0), ColliderBuilder::ball(0.2));
    let teleport = move |world: &mut PhysicsWorld, frame| match frame {
        10 => world.bodies[ball].set_translation(xy(0.03, 0.0), true),
        // It is out again by the end of the step.
        50 => world.bodies[ball].set_translation(xy(1.15, 0.0), true),
        _ => {}
    };
    assert_eq!(repeats_its_events(world, teleport), 4);
}

#[test]
fn an_overlap_that_no_kept_pose_has_still_stops_once() {
    for (has_body, is_sensor_observed) in [(false, true), (true, true), (false, false)] {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::ZERO;
        let events = |is_observed| match is_observed {
            true => ActiveEvents::COLLISION_EVENTS,
            false => ActiveEvents::empty(),
        };
        let coin = block(Vector::splat(0.5)).sensor(true).translation(xy(0.1, 0.0));
        let holder = world.insert_body(RigidBodyBuilder::dynamic());
        let coin = world.insert_collider(
            coin.active_events(events(is_sensor_observed)),
            has_body.then_some(holder),
        );
        let ball = ColliderBuilder::ball(0.2).active_events(events(!is_sensor_observed));
        let ball = add_ball(&mut world, xy(20.0, 0.0), ball);
        for y in [0.0, 3.0] {
            let bystander = RigidBodyBuilder::dynamic().translation(xy(0.0, y));
            world.insert(bystander, ColliderBuilder::ball(0.2));
        }
        let state = |world: &PhysicsWorld| {
            let overlaps = world.narrow_phase.intersection_pairs().filter(|it| it.2).count();
            let body = &world.bodies[holder];
            (overlaps, world.colliders[coin].compute_aabb(), body.mass(), *body.position())
        };

        let mut playback = PlaybackController::new(MotionRecorder::new());
        step(&mut world);
        playback.update(&mut world).unwrap();
        // It is put in the coin, and taken out again before the frame is recorded.
        world.bodies[ball].set_translation(xy(0.5, 0.0), true);
        assert_eq!(step(&mut world), [(true, [0, 1])]);
        world.bodies[ball].set_translation(xy(9.0, 0.0), true);
        playback.update(&mut world).unwrap();
        let recorded = state(&world);
        for _ in 0..2 {
            assert_eq!(step(&mut world), [(false, [0, 1])]);
            playback.update(&mut world).unwrap();
            playback.seek(&mut world, 1).unwrap();
            playback.resume(&mut world).unwrap();
            assert_eq!(state(&world), recorded);
        }
    }
}

#[test]
fn a_move_after_the_step_is_reported_by_the_next_one_after_a_resume_too() {
    let cube = || block(Vector::splat(0.5)).active_events(ActiveEvents::COLLISION_EVENTS);
    let (fixed, dynamic) = (RigidBodyBuilder::fixed, RigidBodyBuilder::dynamic);
    // The mover, whether it is a sensor, and where it is at first, in the frame's step and after that.
    let scenes = [
        (dynamic(), false, [9.0, 0.9, 9.0]),
        (fixed(), false, [0.999, 0.999, 9.0]),
        (fixed(), false, [9.0, 0.9, 9.0]),
        (fixed(), true, [9.0, 9.0, 0.3]),
        (fixed(), false, [9.0, 9.0, 0.9]),
    ];
    for ((mover, is_sensor, places), frames) in scenes.iter().flat_map(|it| [(it, 3), (it, 200)]) {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::ZERO;
        world.insert(dynamic(), cube());
        let mover = mover.clone().translation(xy(places[0], 0.0));
        let (mover, _) = world.insert(mover, cube().sensor(*is_sensor));
        let mut playback = PlaybackController::new(MotionRecorder::new());
        (0..frames).for_each(|_| (step(&mut world), playback.update(&mut world).unwrap()).1);
        world.bodies[mover].set_translation(xy(places[1], 0.0), true);
        step(&mut world);
        world.bodies[mover].set_translation(xy(places[2], 0.0), true);
        playback.update(&mut world).unwrap();

        let expected = [(places[2] < 1.0, [0, 1])];
        for _ in 0..2 {
            assert_eq!(step(&mut world), expected, "{places:?} after {frames} frames");
            playback.update(&mut world).unwrap();
            playback.seek(&mut world, frames).unwrap();
            playback.resume(&mut world).unwrap();
            assert_eq!(world.bodies[mover].translation(), xy(places[2], 0.0));
        }
    }
}

#[test]
fn a_ball_that_met_a_wall_and_a_sensor_far_from_where_all_are_kept_leaves_both() {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    let ball = ColliderBuilder::ball(0.5).active_events(ActiveEvents::COLLISION_EVENTS);
    let ball = add_ball(&mut world, xy(20.0, 0.0), ball);
    world.colliders.insert(block(Vector::splat(0.5)));
    let zone = RigidBodyBuilder::fixed().translation(xy(23.0, 0.0));
    let (zone, _) = world.insert(zone, ColliderBuilder::ball(0.2).sensor(true));
    let mut playback = PlaybackController::new(MotionRecorder::new());
    for places in [[0.9, 1.2], [20.0, 23.0]] {
        step(&mut world);
        (places[0] < 1.0).then(|| playback.update(&mut world).unwrap());
        for (body, x) in [ball, zone].into_iter().zip(places) {
            world.bodies[body].set_translation(xy(x, 0.0), true);
        }
    }
    playback.update(&mut world).unwrap();
    for _ in 0..2 {
        let mut events = step(&mut world);
        events.sort_unstable();
        assert_eq!(events, [(false, [0, 1]), (false, [0, 2])]);
        playback.update(&mut world).unwrap();
        playback.seek(&mut world, 1).unwrap();
        playback.resume(&mut world).unwrap();
    }
}

#[test]
fn a_jump_through_a_one_way_platform_ends_on_it_from_any_frame() {
    let mut world = PhysicsWorld::new();
    let platform = block(Vector::splat(0.1) + xy(3.0, 0.0))
        .user_data(2)
        .active_events(ActiveEvents::COLLISION_EVENTS);
    world.colliders.insert(platform.active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS));
    let jumper = RigidBodyBuilder::dynamic().translation(xy(0.0, -1.0)).linvel(xy(0.0, 6.5));
    let jumper = world.insert(jumper, ColliderBuilder::ball(0.3)).0;
    let stands = move |world: &mut PhysicsWorld, frame| {
        assert!(frame < 90 || (world.bodies[jumper].translation().y - 0.4).abs() < 0.02);
    };
    assert_eq!(repeats_its_events(world, stands), 1);
}

#[test]
fn bodies_rest_on_the_ground_after_a_resume_from_a_step_in_no_time() {
    fn check(recorder: impl for<'a> Timeline<State<'a> = &'a mut PhysicsWorld>) {
        let (mut world, mut playback) = (ground(), PlaybackController::new(recorder));
        let boxes: Vec<_> =
            (0..20).map(|at| add_box(&mut world, at as f32 * 2.0 - 20.0, 3.0)).collect();
        let dt = std::mem::take(&mut world.integration_parameters.dt);
        // rapier takes its tree away for tuning once enough has moved.
        let is_tree_away = (0..100).any(|round| {
            for &body in &boxes {
                let x = world.bodies[body].translation().x;
                world.bodies[body].set_translation(xy(x, 3.0 + (round % 2) as f32), true);
            }
            world.step();
            world.query_pipeline().bvh.is_empty()
        });
        assert!(is_tree_away);
        playback.update(&mut world).unwrap();
        for _ in 0..2 {
            world.integration_parameters.dt = dt;
            for _ in 0..120 {
                world.step();
                playback.update(&mut world).unwrap();
            }
            assert!(boxes.iter().all(|&it| (world.bodies[it].translation().y - 0.5).abs() < 0.02));
            playback.seek(&mut world, 0).unwrap();
            playback.resume(&mut world).unwrap();
        }
    }
    check(ExactRecorder::new());
    check(MotionRecorder::new());
}

#[test]
fn a_resume_has_the_contacts_that_rapier_had_only_carried_along() {
    let touches = |world: &PhysicsWorld| {
        let pairs = world.narrow_phase.contact_pairs().filter(|it| it.has_any_active_contact());
        let ids = |it: &ContactPair| [it.collider1, it.collider2].map(|it| it.into_raw_parts().0);
        pairs.map(|it| ids(it).map(|id| 1 << id).iter().sum()).collect::<BTreeSet<u32>>()
    };
    let heights = |world: &PhysicsWorld| -> Vec<_> {
        world.bodies.iter().map(|(_, body)| body.translation().y).collect()
    };
    for seed in 0..4 {
        let (mut world, mut rng) = (ground(), fastrand::Rng::with_seed(seed));
        for level in 1..8 {
            let body =
                RigidBodyBuilder::dynamic().angvel(AngVector::default() + (8.0 * rng.f32() - 4.0));
            let collider = block(xy(0.1, 0.0) + Vector::splat(0.3)).restitution(0.3);
            world.insert(
                body.translation(xy(rng.f32(), level as f32)),
                collider.active_events(ActiveEvents::COLLISION_EVENTS),
            );
        }
        let mut playback = PlaybackController::new(MotionRecorder::new());
        let mut record = |_| {
            world.step();
            playback.update(&mut world).unwrap();
            (touches(&world), heights(&world))
        };
        let frames: Vec<_> = (0..120).map(&mut record).collect();
        for frame in (0..119).rev() {
            playback.seek(&mut world, frame as u64).unwrap();
            playback.resume(&mut world).unwrap();
            assert_eq!(touches(&world), frames[frame].0, "seed {seed}, frame {frame}");
            // What it took to find those must not push the bodies apart.
            world.step();
            let is_near = |(a, b): (&f32, &f32)| (a - b).abs() < 0.04;
            assert!(
                heights(&world).iter().zip(&frames[frame + 1].1).all(is_near),
                "seed {seed}, frame {frame}"
            );
            assert!(world.colliders.iter().all(|(_, it)| it.contact_skin() == 0.0));
        }
    }
}

#[test]
fn boxes_that_drift_apart_from_corner_to_corner_stop_touching_once() {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::ZERO;
    let cube = || block(Vector::splat(0.5)).active_events(ActiveEvents::COLLISION_EVENTS);
    world.colliders.insert(cube());
    world.insert(
        RigidBodyBuilder::dynamic().translation(xy(0.998, 1.005)).linvel(xy(0.3, 0.3)),
        cube(),
    );
    let mut playback = PlaybackController::new(MotionRecorder::new());
    let mut play = |world: &mut PhysicsWorld, from: Option<u64>| {
        from.into_iter().for_each(|frame| playback.seek(world, frame).unwrap());
        playback.resume(world).unwrap();
        (0..20).map(|_| (step(world), playback.update(world).unwrap()).0).collect::<Vec<_>>()
    };
    let stop = play(&mut world, None).iter().position(|it| it == &[(false, [0, 1])]).unwrap();
    assert!(stop > 3, "rapier is to carry the contact along");
    for frame in (0..stop as u64).rev() {
        assert_eq!(play(&mut world, Some(frame)).concat(), [(false, [0, 1])], "from {frame}");
    }
}

#[test]
fn scene_queries_work_when_a_seek_ends_on_a_step_that_tunes_the_tree() {
    for frame in 0..6 {
        let mut world = PhysicsWorld::new();
        world.insert(RigidBodyBuilder::fixed(), block(xy(49.7, 0.0) + Vector::splat(0.3)));
        let mut playback = PlaybackController::new(MotionRecorder::new());
        // With the two of the seek, that makes eight steps.
        for x in [None, Some(2.0), Some(4.0), Some(1.0), Some(2.0), None] {
            if let Some(x) = x {
                let body = RigidBodyBuilder::dynamic().translation(xy(x, 2.0));
                world.insert(body, ColliderBuilder::ball(0.4));
            }
            world.step();
            playback.update(&mut world).unwrap();
        }
        playback.seek(&mut world, frame).unwrap();
        assert_eq!(
            world.query_pipeline().intersect_point(xy(20.0, 0.0)).count(),
            1,
            "frame {frame}"
        );
    }
}

#[test]
fn what_the_game_does_after_the_step_reaches_a_sleeper_from_the_oldest_frame_too() {
    fn cube() -> ColliderBuilder {
        block(Vector::splat(0.5)).active_events(ActiveEvents::COLLISION_EVENTS)
    }
    fn at(x: f32) -> RigidBodyBuilder {
        RigidBodyBuilder::fixed().translation(xy(x, 0.0))
    }
    type Act = fn(&mut PhysicsWorld, RigidBodyHandle);
    // The other body, whether it is a sensor, and what is done.
    let scenes: [(_, _, Act); 4] = [
        (at(9.0), true, |world, _| _ = world.insert(at(0.3), cube().sensor(true))),
        (at(0.3).enabled(false), true, |world, it| world.bodies[it].set_enabled(true)),
        (at(9.0), true, |world, it| world.bodies[it].set_translation(xy(0.3, 0.0), true)),
        (at(0.999), false, |world, it| world.bodies[it].set_translation(xy(9.0, 0.0), true)),
    ];
    for (index, (other, is_sensor, act)) in scenes.into_iter().enumerate() {
        for window in [2, 9] {
            let mut world = PhysicsWorld::new();
            world.gravity = Vector::ZERO;
            world.insert(RigidBodyBuilder::dynamic(), cube());
            let (other, _) = world.insert(other.clone(), cube().sensor(is_sensor));
            let mut playback = PlaybackController::new(MotionRecorder::new());
            playback.set_window(window).unwrap();
            (0..200).for_each(|_| (step(&mut world), playback.update(&mut world).unwrap()).1);
            step(&mut world);
            act(&mut world, other);
            playback.update(&mut world).unwrap();
            let [live, resumed] = [(); 2].map(|()| {
                let events = step(&mut world);
                playback.update(&mut world).unwrap();
                playback.seek(&mut world, 200).unwrap();
                playback.resume(&mut world).unwrap();
                events
            });
            assert_eq!((live.len(), resumed), (1, live), "{index} in {window} frames");
        }
    }
}

#[test]
fn a_landing_in_the_oldest_frame_wakes_nothing_else_on_the_ground() {
    let observed = |size| block(size).active_events(ActiveEvents::COLLISION_EVENTS);
    let mut world = PhysicsWorld::new();
    world.insert(RigidBodyBuilder::fixed(), observed(xy(30.0, 0.0) + Vector::splat(0.5)));
    let [sleeper, _] = [xy(-20.0, 1.0), xy(20.0, 60.0)].map(|at| {
        world.insert(RigidBodyBuilder::dynamic().translation(at), observed(Vector::splat(0.5))).0
    });
    let mut playback = PlaybackController::new(MotionRecorder::new());
    (0..190).for_each(|_| _ = step(&mut world));
    let mut events = 0;
    for _ in 0..40 {
        playback.clear();
        playback.update(&mut world).unwrap();
        step(&mut world);
        playback.update(&mut world).unwrap();
        let oldest = *playback.range().unwrap().start();
        playback.seek(&mut world, oldest).unwrap();
        playback.resume(&mut world).unwrap();
        events += step(&mut world).len();
        assert!(world.bodies[sleeper].is_sleeping());
    }
    assert!(events > 0, "it has not landed");
}
