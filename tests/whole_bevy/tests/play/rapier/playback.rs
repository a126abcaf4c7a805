//! What the plugin for bevy_rapier promises.

use bevy::ecs::system::RunSystemOnce;

use super::adapter::MotionPlugin;
use super::parts::{self, *};

fn physics() -> Game {
    parts::physics(false, RewindPlugin::default().with_branches())
}

fn crate_at(x: f32, y: f32) -> impl Bundle {
    (RigidBody::Dynamic, block(1.0, 1.0), place(x, y))
}

fn height(game: &Game, body: Entity) -> f32 {
    game.get::<Transform>(game.playback().current_entity(body).unwrap_or(body))
        .unwrap()
        .translation
        .y
}

fn remove(game: &mut Game, entity: Entity, is_plain: bool) {
    let entity = game.playback().current_entity(entity).unwrap();
    if is_plain { _ = game.world().despawn(entity) } else { game.despawn(entity) }
}

#[test]
fn a_flight_goes_on_and_a_box_that_is_gone_carries_nothing_until_it_is_back() {
    for is_plain in [false, true] {
        let mut game = physics();
        let [lower, upper] = [0.5, 1.5].map(|y| game.spawn(crate_at(0.0, y)));
        let bird = game.spawn(crate_at(5.0, 200.0));
        game.run(150);
        let flown = height(&game, bird);
        for _ in 0..2 {
            remove(&mut game, lower, is_plain);
            game.run(60);
            assert!(height(&game, upper) < 0.6);
            game.seek(120);
            game.resume();
            game.run(30);
            assert!((height(&game, bird) - flown).abs() < 1e-3 && height(&game, upper) > 1.45);
        }
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_joint_comes_and_goes_and_spatial_queries_follow_the_frame() {
    let is_at = |game: &mut Game, y: f32| {
        let find = move |context: ReadRapierContext| {
            let mut is_found = false;
            context.single().unwrap().intersect_point(xy(0.0, y), default(), |_, _| {
                std::mem::replace(&mut is_found, true)
            });
            is_found
        };
        game.world().run_system_once(find).unwrap()
    };
    for is_plain in [false, true] {
        let mut game = physics();
        let hook = game.spawn((RigidBody::Fixed, place(0.0, 20.0)));
        let lamp =
            game.spawn((crate_at(0.0, 18.0), ImpulseJoint::new(hook, RopeJointBuilder::new(2.0))));
        game.run(20);
        remove(&mut game, hook, is_plain);
        game.run(50);
        let fallen = height(&game, lamp);
        for (frame, expected) in [(10, [true, false]), (70, [false, true]), (15, [true, false])] {
            game.seek(frame);
            assert_eq!([18.0, fallen].map(|y| is_at(&mut game, y)), expected);
        }
        game.resume();
        game.run(50);
        assert!(fallen < 14.0 && height(&game, lamp) > 17.9);
    }
}

#[test]
fn a_joint_holds_again_from_before_it_was_disabled() {
    let mut game = physics();
    let hook = game.spawn((RigidBody::Fixed, place(0.0, 20.0)));
    let lamp =
        game.spawn((crate_at(0.0, 18.0), ImpulseJoint::new(hook, RopeJointBuilder::new(2.0))));
    game.run(5);
    game.world().entity_mut(lamp).insert(ImpulseJointDisabled);
    game.run(5);
    for frame in [8, 3] {
        game.seek(frame);
        game.resume();
        game.run(30);
        assert_eq!(height(&game, lamp) > 17.9, frame == 3);
    }
}

#[test]
fn each_coin_is_reported_once_from_any_frame_even_if_that_removes_it() {
    #[derive(Resource, Recordable, Clone, Debug, Default, PartialEq)]
    struct Log(Vec<(u64, u32)>);

    let collect = |mut events: MessageReader<CollisionEvent>,
                   (inside, coins): (Single<&CollidingEntities>, Query<&Health>),
                   (playback, mut log): (Res<Playback>, ResMut<Log>),
                   mut commands: Commands| {
        for event in events.read() {
            log.0.push((playback.frame(), u32::from(matches!(event, CollisionEvent::Stopped(..)))));
            if let CollisionEvent::Started(a, b, _) = *event {
                [a, b]
                    .into_iter()
                    .filter(|&it| coins.contains(it))
                    .for_each(|it| commands.entity(it).despawn_rewindable());
            }
        }
        log.0.extend(inside.iter().map(|_| (playback.frame(), 2)));
    };
    let mut game = physics();
    game.app.init_resource::<Log>().rewind_resource::<Log>();
    game.app.add_systems(FixedPostUpdate, collect.run_if(is_recording));
    game.world().spawn((Sensor, block(1.0, 1.0), place(0.0, 18.0)));
    game.spawn((Sensor, block(1.0, 1.0), place(0.0, 14.0), Health(1)));
    game.spawn((crate_at(0.0, 20.0), ActiveEvents::COLLISION_EVENTS, CollidingEntities::default()));
    game.run(60);
    let first_time = game.world().resource::<Log>().clone();
    assert_eq!([0, 1].map(|kind| first_time.0.iter().filter(|it| it.1 == kind).count()), [2, 2]);
    for frame in (15..60).rev() {
        game.seek(frame);
        game.resume();
        game.run(60 - frame as u32);
        assert_eq!(game.world().resource::<Log>(), &first_time, "from {frame}");
    }
}

#[test]
fn an_immune_box_falls_and_rides_a_platform_that_rewinds() {
    let mut game = physics();
    let lift = game.spawn((
        RigidBody::Dynamic,
        block(4.0, 1.0),
        place(0.0, 5.0),
        GravityScale(0.0),
        Velocity::linear(xy(0.0, -1.0)),
    ));
    game.run(150);
    let rider =
        game.world().spawn((crate_at(0.0, 3.2), Immune, ActiveEvents::COLLISION_EVENTS)).id();
    game.play(-1.0);
    let events: usize =
        (0..100).map(|_| (game.run(1), game.take::<CollisionEvent>().len()).1).sum();
    assert!((height(&game, lift) - 4.0).abs() < 1e-3 && (height(&game, rider) - 5.0).abs() < 0.05);
    game.resume();
    game.run(1);
    assert_eq!((events, game.take::<CollisionEvent>()), (1, vec![]));
}

#[test]
fn a_wrong_set_up_is_reported_at_start_up_with_its_fix() {
    let ours = || (RewindPlugin::default(), MotionPlugin::default());
    let ordered =
        |app: &mut App| _ = app.add_systems(FixedUpdate, (|| ()).after(PhysicsSet::StepSimulation));
    for (mut game, fix) in [
        (bare_game((rapier(), ordered, ours())), "`in_fixed_schedule()`"),
        (bare_game((ours(), rapier().in_fixed_schedule())), "add `RapierPhysicsPlugin` before"),
        (bare_game((rapier(), ours())), "`in_fixed_schedule()`"),
        (bare_game((rapier().in_fixed_schedule(), ours())), "`TimestepMode::Fixed`"),
    ] {
        let [failure] = &game.take::<PlaybackFailed>()[..] else { panic!("{fix}") };
        assert!(failure.error.to_string().contains(fix), "{}", failure.error);
    }
}

#[test]
fn a_missing_plugin_is_named_at_start_up() {
    bare_game((rapier(), RewindPlugin::default()));
    assert!(take_warnings().iter().any(|warning| warning.contains("::MotionPlugin`")));
}

#[test]
fn a_resume_from_before_the_pipeline_was_stopped_starts_it() {
    let mut game = physics();
    let falling = game.spawn(crate_at(0.0, 50.0));
    let frame = game.run(10);
    let stop = |mut it: Single<&mut RapierConfiguration>| it.physics_pipeline_active = false;
    game.world().run_system_once(stop).unwrap();
    game.run(10);
    let stopped = height(&game, falling);
    game.seek(frame - 5);
    game.resume();
    game.run(10);
    assert!(height(&game, falling) < stopped);
}

#[test]
fn bodies_and_joints_are_loaded_and_play_on() {
    let mut first = physics();
    first.spawn(crate_at(0.0, 3.0));
    let hook = first.spawn((RigidBody::Fixed, place(20.0, 10.0)));
    let bob =
        first.spawn((crate_at(22.0, 10.0), ImpulseJoint::new(hook, RopeJointBuilder::new(2.0))));
    first.run(20);
    let mut file = Vec::new();
    first.world().resource_mut::<Playback>().save(&mut file).unwrap();

    for (file, tolerance) in [(&file[..], 0.0), (super::SAMPLE, 0.01)] {
        let mut game = physics();
        game.spawn(crate_at(0.0, 0.5));
        game.run(5);
        Playback::load(game.world(), file).unwrap();
        let loaded = game.all::<ImpulseJoint>()[0];
        let [loaded, saved] = [game.get::<Transform>(loaded), first.get(bob)].map(Option::unwrap);
        assert!(loaded.translation.distance(saved.translation) <= tolerance);
        game.resume();
        game.run(150);
        let mut heights: Vec<_> = game
            .all::<RigidBody>()
            .iter()
            .map(|&it| game.get::<Transform>(it).unwrap().translation.y)
            .collect();
        heights.sort_by(f32::total_cmp);
        assert!(
            heights.len() == 3 && (heights[0] - 0.5).abs() < 0.05 && heights[1] > 7.9,
            "{heights:?}"
        );
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_flight_goes_on_after_a_recall_and_after_a_cancelled_rewind() {
    let mut game = physics();
    let stone = game.spawn(crate_at(0.0, 20.0));
    let start = game.run(30);
    let flight = [(); 9].map(|()| (game.run(1), height(&game, stone)).1);
    game.run(146);
    game.control(|it, commands| it.recall(commands, &[stone], start.., -5)).unwrap();
    game.run(31);
    for (index, expected) in flight.into_iter().enumerate() {
        if index == 5 {
            game.seek(100);
            game.resume();
            remove(&mut game, stone, true);
            game.run(5);
            game.control(Playback::cancel_rewind);
        }
        game.run(1);
        assert!((height(&game, stone) - expected).abs() < 1e-3, "{index}");
    }
}

#[test]
fn a_recalled_body_carries_its_rider() {
    let mut game = physics();
    let lift = game.spawn(crate_at(0.0, 12.0));
    let start = game.run(30);
    game.run(50);
    let rider = game.spawn(crate_at(0.0, 1.5));
    game.run(10);
    game.control(|it, commands| it.recall(commands, &[lift], start.., -0.25)).unwrap();
    game.run(240);
    assert!(height(&game, lift) > 10.0 && height(&game, rider) > height(&game, lift) + 0.5);
}

#[test]
fn a_switch_to_the_end_of_a_branch_is_not_taken_for_a_mere_pause() {
    let mut game = physics();
    let stone = game.spawn(crate_at(0.0, 20.0));
    game.run(20);
    let (first, fallen) = (game.playback().branch().unwrap(), height(&game, stone));
    game.seek(5);
    game.resume();
    game.set(stone, RigidBody::Fixed);
    game.run(15);
    game.control(|it, commands| it.switch(commands, first, 20)).unwrap();
    game.resume();
    game.run(1);
    assert!((fallen - 0.1..fallen - 0.07).contains(&height(&game, stone)));
}

/// The least height of a body in the next ticks.
fn lowest(game: &mut Game, body: Entity) -> f32 {
    let heights =
        (0..60).map(|_| (game.run(1), game.get::<Transform>(body).unwrap().translation.y).1);
    heights.fold(f32::MAX, f32::min)
}

#[test]
fn sleepers_stay_where_they_are_through_a_resume() {
    for is_in_time in [true, false] {
        let mut game = physics();
        game.spawn((RigidBody::Fixed, block(3.0, 1.0), place(0.0, 3.0)));
        let stack =
            [4.0, 5.0].map(|y| game.world().spawn((crate_at(0.0, y), Sleeping::default())).id());
        stack.iter().filter(|_| is_in_time).for_each(|&it| game.set(it, Rewind));
        let frame = game.run(250);
        let is_asleep = |game: &Game| game.get::<Sleeping>(stack[1]).unwrap().sleeping;
        let height = lowest(&mut game, stack[1]);
        assert!(is_asleep(&game));
        game.seek(frame);
        game.resume();
        let sunk = height - lowest(&mut game, stack[1]);
        assert!(sunk < 0.005 && is_asleep(&game), "{is_in_time}: {sunk}, {}", is_asleep(&game));
    }
}

#[test]
fn a_level_keeps_its_contact_skin_through_a_long_rewind() {
    let mut game = physics();
    game.world().spawn((block(9.0, 2.0), ContactSkin(0.3), place(0.0, 3.0)));
    game.run(100);
    game.play(-1.0);
    game.run(80);
    game.resume();
    let body = game.spawn(crate_at(0.0, 5.0));
    assert!(lowest(&mut game, body) > 4.75);
}

#[test]
fn a_body_that_was_spawned_asleep_hangs_on_through_a_resume() {
    let mut game = physics();
    let asleep = Sleeping { sleeping: true, ..default() };
    let icicles = [0.0, 5.0].map(|x| game.world().spawn((crate_at(x, 9.0), asleep)).id());
    game.set(icicles[0], Rewind);
    game.run(20);
    game.seek(10);
    game.resume();
    assert_eq!(icicles.map(|it| lowest(&mut game, it)), [9.0; 2]);
}

#[test]
fn a_sleeper_falls_if_its_support_goes_in_the_first_tick_after_a_resume() {
    let mut game = physics();
    let shelf = game.spawn((RigidBody::Fixed, block(3.0, 1.0), place(0.0, 3.0)));
    let sleeper = game.spawn(crate_at(0.0, 4.0));
    let frame = game.run(150);
    game.seek(frame - 1);
    game.resume();
    assert!(game.get::<Sleeping>(sleeper).unwrap().sleeping);
    game.despawn(shelf);
    assert!(lowest(&mut game, sleeper) < 1.0);
}

#[test]
fn a_sleeper_falls_after_a_resume_from_the_frame_in_which_its_support_went() {
    let mut game = physics();
    let shelf = game.spawn((RigidBody::Fixed, block(3.0, 1.0), place(0.0, 3.0)));
    let sleeper = game.spawn(crate_at(0.0, 4.0));
    let frame = game.run(150) + 1;
    let take = move |mut commands: Commands| commands.entity(shelf).despawn_rewindable();
    let after_the_step = take.run_if(run_once).after(PhysicsSet::Writeback);
    game.app.add_systems(FixedUpdate, after_the_step);
    game.run(5);
    game.seek(frame);
    game.resume();
    assert!(game.get::<Sleeping>(sleeper).unwrap().sleeping && !game.is_visible(shelf));
    assert!(lowest(&mut game, sleeper) < 1.0);
}
