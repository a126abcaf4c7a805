//! What each plugin promises.

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::time::TimeUpdateStrategy;
use recorder::Error;

use super::adapter::{ExactPlugin, MotionPlugin};
use super::scenes::*;

fn poses(game: &Game, bodies: &[Entity]) -> Vec<Transform> {
    bodies.iter().map(|&it| *game.get(it).unwrap()).collect()
}

#[test]
fn a_pile_repeats_exactly_through_sleep_and_passes_the_determinism_check() {
    let [_, mut game] = both();
    let boxes = pile(&mut game, 16);
    let first_time: Vec<_> = (0..250).map(|_| (game.run(1), poses(&game, &boxes)).1).collect();
    assert!(game.all::<Sleeping>().len() > 8);
    for frame in [240, 200, 90, 30, 0] {
        game.seek(frame as u64);
        game.resume();
        for expected in &first_time[frame..] {
            assert_eq!(&(game.run(1), poses(&game, &boxes)).1, expected, "from {frame}");
        }
    }
    let step = |world: &mut World, _| world.run_schedule(FixedPostUpdate);
    assert_eq!(Playback::check_determinism(game.world(), 200, step), Ok(None));
}

#[test]
fn a_flight_goes_on_a_sleeping_stack_sleeps_on_and_a_hidden_box_carries_nothing() {
    for mut game in both() {
        let stack = [0.5, 1.5].map(|y| game.spawn(crate_at(0.0, y)));
        let bird = game.spawn((crate_at(5.0, 200.0), LinearVelocity(xy(3.0, 1.0))));
        game.run(150);
        let (flown, asleep) = (poses(&game, &[bird]), poses(&game, &stack));
        game.despawn(stack[0]);
        game.run(60);
        assert!(height(&game, stack[1]) < 0.6);

        game.seek(120);
        game.resume();
        assert_eq!(game.all::<Sleeping>().len(), 2);
        game.run(30);
        assert_eq!((poses(&game, &[bird]), poses(&game, &stack)), (flown, asleep));
        game.despawn(stack[0]);
        game.run(60);
        assert!(height(&game, stack[1]) < 0.6);
    }
}

#[test]
fn spatial_queries_find_what_the_frame_has_where_it_was() {
    let found = |game: &mut Game, y: f32| {
        let find =
            move |query: SpatialQuery| query.point_intersections(xy(2.0, y), &default()).len();
        game.world().run_system_once(find).unwrap()
    };
    for (mut game, is_plain) in both().into_iter().zip([true, false]) {
        let body = game.spawn((
            RigidBody::Dynamic,
            ball(0.3),
            place(0.0, 20.0),
            children![(ball(0.3), at(2.0))],
        ));
        let heights: Vec<_> = (0..80).map(|_| (game.run(1), height(&game, body)).1).collect();
        if is_plain {
            _ = game.world().despawn(body)
        } else {
            game.despawn(body)
        }
        game.run(1);
        for frame in [70, 30, 81, 60] {
            game.seek(frame as u64);
            let hits = [30, 60, 70, 80].map(|it| found(&mut game, heights[it - 1]) == 1);
            assert_eq!(hits, [30, 60, 70, 80].map(|it| it == frame));
        }
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_coin_is_entered_and_left_once_from_any_frame() {
    #[derive(Resource, Recordable, Clone, Debug, Default, PartialEq)]
    struct Log(Vec<(u64, u8)>);

    for mut game in both() {
        let read = |(mut starts, mut ends): (
            MessageReader<CollisionStart>,
            MessageReader<CollisionEnd>,
        ),
                    inside: Single<&CollidingEntities>,
                    (playback, mut log): (Res<Playback>, ResMut<Log>)| {
            let kinds = starts
                .read()
                .map(|_| 0)
                .chain(ends.read().map(|_| 1))
                .chain(inside.iter().map(|_| 2));
            log.0.extend(kinds.map(|kind| (playback.frame(), kind)));
        };
        game.app
            .init_resource::<Log>()
            .rewind_resource::<Log>()
            .add_systems(FixedUpdate, read.run_if(is_recording));
        game.app.add_observer(|_: On<CollisionStart>, it: Res<Playback>, mut log: ResMut<Log>| {
            log.0.push((it.frame(), 3))
        });
        game.app.add_observer(|_: On<CollisionEnd>, it: Res<Playback>, mut log: ResMut<Log>| {
            log.0.push((it.frame(), 4))
        });
        game.world().spawn((
            Sensor,
            block(1.0, 1.0),
            place(0.0, 18.0),
            CollisionEventsEnabled,
            CollidingEntities::default(),
        ));
        game.spawn((RigidBody::Dynamic, ball(0.2), place(0.0, 20.0)));
        game.run(45);
        let first_time = game.world().resource::<Log>().clone();
        assert!(
            [0, 1, 3, 4]
                .iter()
                .all(|kind| first_time.0.iter().filter(|it| it.1 == *kind).count() == 1)
        );
        for frame in (20..45).rev() {
            game.seek(frame);
            game.resume();
            game.run(45 - frame as u32);
            assert_eq!(game.world().resource::<Log>(), &first_time, "from {frame}");
        }
    }
}

#[test]
fn an_immune_box_falls_and_rides_a_platform_that_rewinds() {
    let [mut game, mut exact] = both();
    let lift = game.spawn((
        RigidBody::Dynamic,
        block(4.0, 1.0),
        place(0.0, 5.0),
        GravityScale(0.0),
        LinearVelocity(xy(0.0, -1.0)),
    ));
    game.run(150);
    let rider = game.world().spawn((crate_at(0.0, 3.2), Immune, CollisionEventsEnabled)).id();
    game.play(-1.0);
    let starts: usize =
        (0..100).map(|_| (game.run(1), game.take::<CollisionStart>().len()).1).sum();
    assert!((height(&game, lift) - 4.0).abs() < 1e-3 && (height(&game, rider) - 5.0).abs() < 0.05);
    game.resume();
    game.run(1);
    assert_eq!((starts, game.take::<CollisionStart>()), (1, vec![]));

    exact.world().spawn(crate_at(0.0, 3.0));
    exact.run(1);
    assert_eq!(exact.take::<PlaybackFailed>()[0].error, Error::ImmunityUnsupported);
}

#[test]
fn an_interpolated_body_rewinds_evenly_and_a_pause_does_not_move_it() {
    for mut game in both() {
        let moving =
            (RigidBody::Kinematic, ball(0.1), place(0.0, 5.0), LinearVelocity(xy(50.0, 0.0)));
        let body = game.spawn((moving, TransformInterpolation));
        game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(5)));
        game.run(162);
        game.pause();
        game.resume();
        game.run(2);
        assert!((game.get::<Position>(body).unwrap().x - 41.0).abs() < 1e-3);

        game.play(-1.0);
        let shown: Vec<_> = (0..40).map(|_| (game.run(1), game.x(body)).1).collect();
        assert!(shown.windows(2).all(|it| (it[0] - it[1] - 0.25).abs() < 1e-3), "{shown:?}");
    }
}

#[test]
fn a_budget_counts_the_copies_of_exact_mode() {
    let mut game = physics(true, RewindPlugin::default());
    pile(&mut game, 60);
    game.run(60);
    let used = game.playback().memory_used();
    let clear = || game.control(Playback::clear);
    let freed = -allocation_counter::measure(clear).bytes_current as usize;
    let counted = used - game.playback().memory_used();
    assert!((freed..freed * 3 / 2).contains(&counted), "{counted} for {freed}");
}

#[test]
fn a_wrong_set_up_is_reported_at_start_up_with_its_fix() {
    let rewind = RewindPlugin::default;
    for (mut game, fix) in [
        (bare_game((rewind(), MotionPlugin::default())), "add `PhysicsPlugins` before"),
        (
            bare_game((rewind(), MotionPlugin::default(), PhysicsPlugins::default())),
            "add `PhysicsPlugins` before",
        ),
        (
            bare_game((rewind(), PhysicsPlugins::new(PostUpdate), ExactPlugin::default())),
            "`FixedPostUpdate`",
        ),
        (bare_game((PhysicsPlugins::default(), MotionPlugin::default())), "add `RewindPlugin"),
        (
            bare_game((
                rewind(),
                PhysicsPlugins::default(),
                MotionPlugin::default(),
                ExactPlugin::default(),
            )),
            "keep one",
        ),
    ] {
        let [failure] = &game.take::<PlaybackFailed>()[..] else { panic!("{fix}") };
        assert!(failure.error.to_string().contains(fix), "{}", failure.error);
        game.app.update();
    }
    let without_transforms = PhysicsPlugins::default().build().disable::<PhysicsTransformPlugin>();
    let mut game = bare_game((without_transforms, rewind(), MotionPlugin::default()));
    assert!(game.take::<PlaybackFailed>().is_empty());
}

#[test]
fn a_missing_plugin_is_named_at_start_up() {
    bare_game((PhysicsPlugins::default(), RewindPlugin::default()));
    assert!(matches!(&take_warnings()[..], [warning] if warning.contains("::MotionPlugin`")));
}

#[test]
fn a_hidden_body_does_not_crash_a_wrong_set_up() {
    let rewind = RewindPlugin::default();
    let mut game = bare_game((rewind, MotionPlugin::default(), PhysicsPlugins::default()));
    for _ in 0..2 {
        let frame = game.run(5);
        pile(&mut game, 4);
        game.run(5);
        game.seek(frame);
        game.resume();
    }
    game.run(5);
    assert_eq!(game.all::<RigidBody>(), []);
}

#[test]
fn the_determinism_check_tells_a_repeated_collider_from_another() {
    let [_, mut game] = both();
    let spawn = |world: &mut World, radius| {
        let parts = vec![(xy(1.0, 0.0), Rotation::IDENTITY, ball(radius))];
        for (x, shape) in [(0.0, block(1.0, 1.0)), (5.0, Collider::compound(parts))] {
            world.spawn((RigidBody::Static, shape, place(x, 9.0), Rewind));
        }
    };
    let last = game.run(5);
    spawn(game.world(), 0.5);
    game.run(3);
    for (radius, differing) in [(0.5, None), (0.6, Some(true))] {
        let step = |world: &mut World, frame| {
            (frame == last + 1).then(|| spawn(world, radius));
            world.run_schedule(FixedPostUpdate);
        };
        let found = Playback::check_determinism(game.world(), 5, step).unwrap();
        assert_eq!(
            found.as_ref().map(|it| it.component.ends_with("Collider")),
            differing,
            "{found:?}"
        );
    }
}

#[test]
fn a_resume_puts_back_the_physics_clock_unless_time_has_not_moved() {
    for mut game in both() {
        let falling = game.spawn(crate_at(0.0, 50.0));
        let frame = game.run(10);
        game.world().resource_mut::<Time<Physics>>().pause();
        game.run(10);
        let stopped = height(&game, falling);
        game.seek(frame - 5);
        game.resume();
        game.run(10);
        assert!(height(&game, falling) < stopped);

        game.world().resource_mut::<Time<Physics>>().pause();
        game.pause();
        game.world().resource_mut::<Time<Physics>>().unpause();
        game.resume();
        assert!(!game.world().resource::<Time<Physics>>().is_paused());
    }
}

#[test]
fn a_recalled_body_is_let_go_with_its_momentum() {
    for mut game in both() {
        let [stone, other] = [0.0, 5.0].map(|x| game.spawn(crate_at(x, 20.0)));
        let start = game.run(30);
        let flight = [(); 5].map(|()| (game.run(1), height(&game, stone)).1);
        game.run(150);
        game.control(|it, commands| it.recall(commands, &[stone], start.., -5)).unwrap();
        game.run(31);
        assert!(!game.playback().is_recalled(stone) && height(&game, other) < 0.6);
        for expected in flight {
            game.run(1);
            assert!((height(&game, stone) - expected).abs() < 1e-3);
        }
    }
}

#[test]
fn in_exact_mode_a_rollback_with_the_same_inputs_changes_nothing() {
    let [mut game, mut twin] = [(); 2].map(|()| physics(true, RewindPlugin::default()));
    let checksum_after = |game: &mut Game, frames| {
        game.run(frames);
        game.world().resource_mut::<Playback>().checksum().unwrap()
    };
    for game in [&mut game, &mut twin] {
        pile(game, 16);
        game.run(10);
    }
    for _ in 0..10 {
        let frame = game.playback().frame() - 6;
        Playback::roll_back(game.world(), frame, |world, _| world.run_schedule(FixedPostUpdate))
            .unwrap();
        assert_eq!(checksum_after(&mut game, 3), checksum_after(&mut twin, 3));
    }
}

#[test]
fn a_recalled_body_carries_its_rider() {
    let mut game = physics(false, RewindPlugin::default());
    let lift = game.spawn(crate_at(0.0, 12.0));
    let start = game.run(30);
    game.run(50);
    let rider = game.spawn(crate_at(0.0, 1.5));
    game.run(10);
    game.control(|it, commands| it.recall(commands, &[lift], start.., -0.25)).unwrap();
    game.run(240);
    assert!(height(&game, lift) > 10.0 && height(&game, rider) > height(&game, lift) + 0.5);
}
