//! The rules of time, and bad input, on the controller.

use hecs::World;
use recorder::hecs::WorldRecorder;
use recorder::{Error, Load, PlaybackController, Recorder};

type Counter = PlaybackController<Recorder<u64>>;

/// Records frames whose value is their number.
fn count(mut playback: Counter, frames: u64) -> (Counter, u64) {
    for mut frame in 0..frames {
        playback.update(&mut frame).unwrap();
    }
    (playback, frames - 1)
}

fn counter() -> Counter {
    PlaybackController::new(Recorder::new())
}

#[test]
fn the_playhead_moves_by_the_speed_and_stops_at_both_ends() {
    let (mut playback, mut value) = count(counter(), 10);
    playback.set_speed(5).unwrap();
    playback.pause(&mut value).unwrap();
    assert_eq!(playback.speed(), 0.0);

    let mut play = |speed: f64, updates| {
        playback.set_speed(speed).unwrap();
        let step = |_| playback.update(&mut value).map(|()| (playback.frame(), value)).unwrap();
        let shown: Vec<_> = (0..updates).map(step).collect();
        assert!(shown.iter().all(|(frame, value)| frame == value));
        shown.into_iter().map(|(frame, _)| frame).collect::<Vec<_>>()
    };
    assert_eq!(play(-4.0, 4), [5, 1, 0, 0]);
    assert_eq!(play(0.4, 5), [0, 0, 1, 1, 2]);
    assert_eq!(play(-0.5, 3), [1, 1, 0]);
    assert_eq!(play(f64::MAX, 2), [9, 9]);
    assert_eq!(play(-0.1, 10).last(), Some(&8));
    assert_eq!(play(f64::MIN, 1), [0]);
    assert_eq!(playback.range(), Some(0..=9));
}

#[test]
fn a_window_keeps_exactly_its_frames() {
    let (mut playback, mut value) = count(counter().with_window(4).unwrap(), 10);
    assert_eq!(playback.range(), Some(6..=9));
    playback.seek(&mut value, 6).unwrap();
    playback.resume(&mut value).unwrap();
    assert_eq!((playback.range(), value), (Some(6..=6), 6));
    (0..4).for_each(|_| playback.update(&mut value).unwrap());
    assert_eq!(playback.range(), Some(7..=10));
}

#[test]
fn resume_undoes_what_the_game_did_while_paused() {
    let (mut playback, mut value) = count(counter(), 10);
    playback.seek(&mut value, 3).unwrap();
    value = 99;
    playback.resume(&mut value).unwrap();
    assert_eq!(value, 3);

    value = 99;
    playback.resume(&mut value).unwrap();
    assert_eq!(value, 99, "resuming live play does nothing");
}

#[test]
fn a_world_a_score_and_a_random_generator_stay_in_step() {
    let (mut world, mut score, mut rng) = (World::new(), 0_u32, fastrand::Rng::with_seed(1));
    let generator = Recorder::with_schema(recorder::schema::opaque());
    let mut playback =
        PlaybackController::new((WorldRecorder::new().track::<u8>(), Recorder::new(), generator));
    let mut runs = Vec::new();
    playback.update((&mut world, &mut score, &mut rng)).unwrap();
    for _ in 0..2 {
        for _ in 0..20 {
            score += world.spawn((rng.u8(..),)).id() + rng.u32(..100);
            playback.update((&mut world, &mut score, &mut rng)).unwrap();
        }
        runs.push((world.query_mut::<&u8>().into_iter().copied().collect::<Vec<_>>(), score));
        playback.seek((&mut world, &mut score, &mut rng), 0).unwrap();
        playback.resume((&mut world, &mut score, &mut rng)).unwrap();
        assert_eq!((world.len(), score), (0, 0));
    }
    assert_eq!(runs[0], runs[1]);
}

#[test]
fn bad_input_names_its_cause_and_changes_nothing() {
    let (mut empty, mut value) = (counter(), 5);
    assert_eq!(empty.seek(&mut value, 0), Err(Error::NothingRecorded));
    assert_eq!(empty.pause(&mut value), Err(Error::NothingRecorded));
    assert_eq!((empty.is_playback(), empty.range(), value), (false, None, 5));
    assert_eq!(empty.reserve(&mut value, Load::new(1)), Err(Error::NoWindow));
    assert_eq!(counter().with_window(0).unwrap_err(), Error::EmptyWindow);

    let (mut playback, mut value) = count(counter().with_window(5).unwrap(), 10);
    for frame in [4, 10] {
        let error = playback.seek(&mut value, frame).unwrap_err();
        assert_eq!(error, Error::OutOfRange { frame, range: 5..=9 });
        assert!(error.to_string().contains("5..=9"));
    }
    for speed in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert!(matches!(playback.set_speed(speed), Err(Error::InvalidSpeed(_))));
        assert!(matches!(playback.play(&mut value, speed), Err(Error::InvalidSpeed(_))));
    }
    assert_eq!(
        playback.reserve(&mut value, Load::new(usize::MAX)),
        Err(Error::ReservationTooLarge)
    );
    assert_eq!(
        (playback.is_playback(), playback.speed(), playback.frame(), value),
        (false, 0.0, 9, 9)
    );
}

#[test]
fn the_frame_counter_stops_at_its_limit() {
    let mut world = World::new();
    let entity = world.spawn((1_u8,));
    let recorder = WorldRecorder::new().track::<u8>();
    let mut playback = PlaybackController::new(recorder).starting_at(u64::MAX - 2);
    playback.update(&mut world).unwrap();
    world.despawn(entity).unwrap();
    playback.update(&mut world).unwrap();

    assert_eq!(playback.update(&mut world), Err(Error::FrameLimit));
    assert_eq!(playback.range(), Some(u64::MAX - 2..=u64::MAX - 1));
    playback.play(&mut world, -1).unwrap();
    playback.update(&mut world).unwrap();
    assert!(world.contains(entity));
}

#[test]
fn tracking_twice_is_tracking_once() {
    let mut world = World::new();
    world.spawn((1_u8,));
    let [once, twice] =
        [WorldRecorder::new().track::<u8>(), WorldRecorder::new().track::<u8>().track::<u8>()].map(
            |recorder| {
                let mut playback = PlaybackController::new(recorder);
                playback.update(&mut world).unwrap();
                playback.memory_report()
            },
        );
    assert_eq!(once, twice);
}

#[test]
fn a_type_tracked_late_is_left_alone_in_earlier_frames() {
    let mut world = World::new();
    let old = world.spawn((0_u8, 0_i32));
    let mut playback = PlaybackController::new(WorldRecorder::new().track::<u8>());
    let mut young = old;
    for frame in 0..6_u8 {
        match frame {
            1 => young = world.spawn((1_u8, 77_i32)),
            3 => playback.recorder_mut().start_tracking::<i32>(),
            _ => {}
        }
        world.insert(old, (frame, i32::from(frame))).unwrap();
        playback.update(&mut world).unwrap();
    }
    let mut seek = |world: &mut World, frame| {
        playback.seek(world, frame).unwrap();
        world.query_one_mut::<(&u8, &i32)>(old).map(|(a, b)| (*a, *b)).unwrap()
    };
    assert_eq!([4, 0, 2, 5].map(|frame| seek(&mut world, frame)), [(4, 4), (0, 4), (2, 4), (5, 5)]);
    assert_eq!([0, 1].map(|frame| seek(&mut world, frame)), [(0, 5), (1, 5)]);
    assert_eq!(*world.get::<&i32>(young).unwrap(), 77, "it came back whole");

    // Resuming before the type was tracked starts its history again.
    playback.resume(&mut world).unwrap();
    playback.update(&mut world).unwrap();
    assert_eq!(playback.recorder().get::<i32>(old, 2), Ok(Some(5)));
    assert!(matches!(playback.recorder().get::<i32>(old, 1), Err(Error::NotRecorded { .. })));
}

#[test]
fn bounds_can_change_during_play() {
    let (mut playback, mut value) = count(counter().with_window(50_000).unwrap(), 20_000);
    assert!(matches!(playback.set_budget(10), Err(Error::BudgetTooSmall { .. })));
    playback.set_window(15_000).unwrap();
    playback.update(&mut value).unwrap();
    assert_eq!(playback.range(), Some(5_001..=20_000));

    let held = playback.memory_used();
    playback.set_budget(200_000).unwrap();
    playback.update(&mut value).unwrap();
    let first = *playback.range().unwrap().start();
    assert!((5_003..20_000).contains(&first) && playback.memory_used() < held, "{first}");
    playback.seek(&mut value, first).unwrap();
    assert_eq!(value, first);
}

#[test]
fn a_recorder_that_was_edited_behind_the_controller_is_refused() {
    let (mut playback, mut value) = count(counter(), 10);
    playback.recorder_mut().truncate_after(3);
    assert!(matches!(playback.seek(&mut value, 7), Err(Error::Refused(_))));
    playback.clear();
    assert_eq!((playback.update(&mut value), value), (Ok(()), 9));
}

#[test]
fn sixteen_recorders_stay_in_step_and_are_reported_largest_first() {
    macro_rules! game {
        ($($name:ident $len:literal)*) => {
            $(let mut $name = [0_u32; 100 * $len];)*
            let mut playback = PlaybackController::new(($(Recorder::<[u32; 100 * $len]>::new(),)*));
            playback.update(($(&mut $name,)*)).unwrap();
            $($name[0] = 1;)*
            playback.update(($(&mut $name,)*)).unwrap();
            playback.seek(($(&mut $name,)*), 0).unwrap();
            assert_eq!([$($name[0]),*], [0; 16]);
            let parts = playback.memory_report().parts;
            assert!(parts.len() == 16 && parts.is_sorted_by(|a, b| a.bytes > b.bytes));
        };
    }
    game!(a 3 b 1 c 4 d 15 e 9 f 2 g 6 h 5 i 8 j 7 k 16 l 10 m 14 n 11 o 13 p 12);
}

#[test]
fn starting_over_while_paused_runs_the_resume_hooks() {
    use recorder::components::RigidBody2;

    let mut body = RigidBody2 { linear_velocity: [1.0, 2.0], ..RigidBody2::default() };
    let mut playback = PlaybackController::new(Recorder::new());
    playback.update(&mut body).unwrap();
    playback.pause(&mut body).unwrap();
    assert_eq!(body.linear_velocity, [0.0; 2]);
    playback.resume_and_clear(&mut body).unwrap();
    assert_eq!((body.linear_velocity, playback.range()), ([1.0, 2.0], None));
}
