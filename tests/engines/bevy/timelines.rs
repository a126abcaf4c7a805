//! Further timelines, and settings that change during play.

use std::time::Duration;

use recorder::Recorder;
use recorder::hecs::WorldRecorder;

use super::game::*;

#[derive(Resource, Default)]
struct Crowd(hecs::World);

#[derive(Component, Recordable)]
struct Leader(hecs::Entity);

fn with_crowd(game: &mut Game) {
    game.app.init_resource::<Crowd>().rewind_component::<Leader>();
    game.app.rewind_timeline(WorldRecorder::new().track::<u32>(), |world| {
        Some(&mut world.get_resource_mut::<Crowd>()?.into_inner().0)
    });
}

fn crowd(game: &mut Game) -> &mut hecs::World {
    &mut game.world().resource_mut::<Crowd>().into_inner().0
}

#[test]
fn a_hecs_world_rewinds_with_the_app_and_components_follow_its_handles() {
    let mut game = Game::new();
    with_crowd(&mut game);
    let first = crowd(&mut game).spawn((7_u32,));
    let banner = game.spawn(Leader(first));
    game.run(2);
    crowd(&mut game).despawn(first).unwrap();
    // Something outside time takes its slot.
    crowd(&mut game).spawn(("bystander",));
    game.run(2);

    game.seek(1);
    let leader = game.get::<Leader>(banner).unwrap().0;
    assert_ne!(leader, first);
    assert_eq!(*crowd(&mut game).get::<&u32>(leader).unwrap(), 7);
    let used = game.playback().timeline::<WorldRecorder>().map(recorder::Timeline::footprint);
    assert!(used.unwrap().total() > 0);
    assert_eq!(game.playback().memory_report().total(), game.playback().memory_used());
}

#[test]
fn time_stands_still_while_a_timeline_has_no_state() {
    let mut game = Game::new();
    with_crowd(&mut game);
    game.run(2);
    let crowd = game.world().remove_resource::<Crowd>().unwrap();
    game.seek(1);
    assert_eq!((game.take::<PlaybackFailed>().len(), game.run(1)), (1, 2));
    game.app.insert_resource(crowd);
    assert_eq!(game.run(1), 3);
}

#[test]
fn a_timeline_that_is_added_late_shows_its_first_frame_for_earlier_ones() {
    #[derive(Resource)]
    struct Line(u32);
    let add = |game: &mut Game| {
        game.app.rewind_timeline(Recorder::<u32>::new(), |world| {
            Some(&mut world.get_resource_mut::<Line>()?.into_inner().0)
        });
    };
    let mut game = Game::new();
    game.run(3);
    add(&mut game);
    [4, 5].into_iter().for_each(|line| game.app.insert_resource(Line(line)).update());
    game.seek(1);
    game.resume();
    assert_eq!((game.run(1), game.world().resource::<Line>().0), (2, 4));
    assert_eq!(game.take::<PlaybackFailed>(), []);

    add(&mut game);
    assert!(game.take::<PlaybackFailed>()[0].error.to_string().contains("of that type"));
}

#[test]
fn the_window_and_the_budget_change_during_play() {
    let mut game = Game::new();
    game.app.add_systems(FixedUpdate, |mut all: Query<&mut Health>| {
        all.iter_mut().for_each(|mut it| it.0 = it.0.wrapping_mul(747_796_405).wrapping_add(1));
    });
    (0..200).for_each(|seed| _ = game.spawn(Health(seed)));
    game.run(500);
    let budget = game.playback().memory_used() / 2;
    game.control(|playback, _| playback.set_budget(budget)).unwrap();
    game.run(1);
    assert!(game.playback().memory_used() <= budget);

    game.control(|playback, _| playback.set_duration(Duration::from_secs(1)));
    assert_eq!((game.run(1), game.playback().range()), (502, Some(452..=502)));
    assert_eq!(game.control(|playback, _| playback.set_window(0)), Err(Error::EmptyWindow));
    game.control(|playback, _| playback.set_window(3)).unwrap();
    assert_eq!((game.run(1), game.playback().range()), (503, Some(501..=503)));
}
