//! Change detection, in both directions.

use recorder::PlaybackController;
use recorder::world::WorldRecorder;

use super::game::*;

#[test]
fn a_seek_marks_only_what_differs_as_changed() {
    type Any = Or<(
        Changed<Transform>,
        Changed<Team>,
        Changed<Stunned>,
        Changed<ChildOf>,
        Changed<Children>,
    )>;
    fn changed(changed: Query<Entity, Any>, score: Res<Score>) -> (Vec<Entity>, bool) {
        (changed.iter().collect(), score.is_changed())
    }

    let mut game = Game::new();
    game.world().insert_resource(Score(0));
    let parent = game.spawn(());
    let units = [0; 5].map(|_| game.spawn((at(0.0), Team(0), Stunned(0), ChildOf(parent))));
    game.run(1);
    game.set(units[1], at(1.0));
    game.set(units[2], Team(1));
    game.set(units[3], Stunned(1));
    game.run(2);
    game.world().insert_resource(Score(1));
    game.run(1);

    let system = game.world().register_system(changed);
    game.world().run_system(system).unwrap();
    for (frame, expected, score) in [(3, &[][..], true), (2, &[], false), (1, &units[1..4], false)]
    {
        game.seek(frame);
        assert_eq!(game.world().run_system(system).unwrap(), (expected.to_vec(), score));
    }
}

#[test]
fn writes_are_recorded_with_no_system_to_advance_the_tick() {
    let mut world = World::new();
    let recorder = WorldRecorder::<BevyAdapter>::new().track::<Health>();
    let mut playback = PlaybackController::new(recorder);
    let units: Vec<_> = (0..100).map(|_| world.spawn((Health(0), Rewind)).id()).collect();
    for (frame, &unit) in units.iter().enumerate() {
        world.get_mut::<Health>(unit).unwrap().0 = 1;
        if frame % 3 == 0 {
            world.entity_mut(unit).insert(Sprite("moved to another table"));
        }
        playback.update(&mut world).unwrap();
    }
    for frame in (0..100).rev() {
        playback.seek(&mut world, frame).unwrap();
        for (&unit, index) in units.iter().zip(0..) {
            assert_eq!(world.get(unit), Some(&Health(u32::from(index <= frame))));
        }
    }
}

#[test]
fn rows_whose_tick_is_old_are_not_read() {
    let mut game = Game::new();
    let unit = game.spawn(Health(1));
    game.run(1);
    game.world().get_mut::<Health>(unit).unwrap().bypass_change_detection().0 = 2;
    game.run(1);
    assert_eq!(game.playback().get(unit, 2), Ok(Some(Health(1))));
}

#[test]
fn the_first_frame_after_a_resume_reads_every_row() {
    let mut world = World::new();
    let mut playback =
        PlaybackController::new(WorldRecorder::<BevyAdapter>::new().track::<Health>());
    let unit = world.spawn((Health(1), Rewind)).id();
    (0..3).for_each(|_| playback.update(&mut world).unwrap());
    playback.seek(&mut world, 1).unwrap();
    playback.resume(&mut world).unwrap();
    world.get_mut::<Health>(unit).unwrap().bypass_change_detection().0 = 2;
    playback.update(&mut world).unwrap();
    assert_eq!(playback.recorder().get(unit, 2), Ok(Some(Health(2))));
}

#[test]
fn of_the_values_that_rest_only_those_that_follow_a_new_id_are_marked_as_changed() {
    let mut game = Game::new();
    let preys = [(); 3].map(|()| game.spawn(Health(1)));
    let hunters = [0, 1, 2, 0].map(|prey| game.spawn(Target(preys[prey])));
    let start = game.run(2);
    game.world().despawn(preys[1]);
    let middle = game.run(2);
    game.world().despawn(preys[0]);
    game.run(2);
    let mut changed = game.world().query_filtered::<Entity, Changed<Target>>();
    for (frame, followers) in
        [(middle, &[hunters[0], hunters[3]][..]), (start, &[hunters[1]]), (start - 1, &[])]
    {
        game.world().clear_trackers();
        game.seek(frame);
        assert_eq!(changed.iter(game.world()).collect::<Vec<_>>(), followers, "frame {frame}");
    }
    let targets = hunters.map(|hunter| game.get::<Target>(hunter).unwrap().0);
    assert!(targets.iter().all(|&prey| game.get(prey) == Some(&Health(1))));
    assert_eq!((targets[0], targets[2]), (targets[3], preys[2]));
}
