//! Requests from systems, their errors, and the plugin's settings.

use std::time::Duration;

use recorder::Load;

use super::game::*;

#[test]
fn bad_requests_return_their_error_and_change_nothing() {
    let mut game = Game::new();
    assert_eq!(game.control(Playback::pause), Err(Error::NothingRecorded));
    game.run(5);
    game.control(|playback, commands| {
        assert_eq!(playback.seek(commands, 6), Err(Error::OutOfRange { frame: 6, range: 0..=5 }));
        assert_eq!(playback.play(commands, f64::INFINITY), Err(Error::InvalidSpeed(f64::INFINITY)));
        assert_eq!(playback.seek_seconds(commands, -1), Err(Error::InvalidTime(-1.0)));
        assert_eq!(playback.seek_bookmark(commands, "x"), Err(Error::UnknownBookmark("x".into())));
    });
    assert_eq!((game.run(1), game.take::<PlaybackFailed>()), (6, vec![]));
    assert_eq!(Playback::reserve(game.world(), Load::new(1)), Err(Error::NoWindow));
    assert_eq!(RewindPlugin::default().with_window(0).err(), Some(Error::EmptyWindow));
    assert!(matches!(RewindPlugin::default().with_budget(0), Err(Error::BudgetTooSmall { .. })));
}

#[test]
fn a_request_is_checked_against_those_queued_before_it() {
    let mut game = Game::new();
    game.run(5);
    let newcomer = game.control(|playback, commands| {
        playback.seek(commands, 2).unwrap();
        playback.resume(commands);
        assert_eq!(playback.seek(commands, 4), Err(Error::OutOfRange { frame: 4, range: 0..=2 }));
        commands.spawn((Health(1), Rewind)).id()
    });
    assert_eq!((game.run(1), game.all::<Health>()), (3, vec![newcomer]));
}

#[test]
fn gameplay_stops_while_paused_and_a_tick_that_resumes_is_no_frame() {
    fn retry(mut playback: ResMut<Playback>, mut commands: Commands, mut done: Local<bool>) {
        if playback.frame() == 6 && !std::mem::replace(&mut *done, true) {
            playback.seek(&mut commands, 2).unwrap();
            playback.resume(&mut commands);
        }
    }
    let count = |mut score: ResMut<Score>| score.0 += 1;
    let mut game = Game::new();
    game.app.insert_resource(Score(0));
    game.app.add_systems(FixedUpdate, (walk, retry, count.run_if(is_recording)).chain());
    let runner = game.spawn(at(0.0));
    assert_eq!((game.run(7), game.run(2)), (2, 4));
    assert_eq!((game.x(runner), game.world().resource::<Score>().0), (4.0, 4));

    game.seek(1);
    assert_eq!((game.run(100), game.x(runner)), (1, 1.0));
    game.resume();
    assert_eq!((game.run(1), game.x(runner), game.world().resource::<Score>().0), (2, 2.0, 2));
}

#[test]
fn an_observer_can_make_a_request_during_a_restore() {
    let mut game = Game::new();
    let unit = game.spawn(Team(1));
    game.run(2);
    game.world().entity_mut(unit).remove::<Team>();
    game.run(3);
    game.app.add_observer(|_: On<Add<Team>>, mut it: ResMut<Playback>, mut commands: Commands| {
        it.pause(&mut commands).unwrap();
    });
    game.play(-1.0);
    assert_eq!((game.run(10), game.playback().speed()), (2, 0.0));
}

#[test]
fn windows_and_seeks_can_be_given_in_seconds() {
    let mut game = Game::with(RewindPlugin::default().with_duration(Duration::from_secs(1)));
    Playback::reserve(game.world(), Load::new(10)).unwrap();
    game.run(100);
    assert_eq!((game.playback().range(), game.playback().seconds()), (Some(50..=100), 2.0));
    game.control(|playback, commands| playback.seek_seconds(commands, 1.5)).unwrap();
    assert_eq!(game.playback().frame(), 75);
}

#[test]
fn a_bookmark_is_a_place_to_seek_to() {
    let mut game = Game::new();
    game.run(3);
    game.control(|playback, commands| playback.bookmark(commands, "door")).unwrap();
    game.run(3);
    game.control(|playback, commands| playback.seek_bookmark(commands, "door")).unwrap();
    assert_eq!((game.run(1), game.playback().bookmarks().next()), (3, Some(("door", 3))));
    game.control(|playback, commands| playback.remove_bookmark(commands, "door")).unwrap();
    assert_eq!(game.playback().bookmarks().next(), None);
}

#[test]
fn a_frame_that_exceeds_the_budget_is_reported_by_a_message() {
    let mut game = Game::with(RewindPlugin::default().with_budget(100_000).unwrap());
    game.run(1);
    assert_eq!(game.take::<PlaybackFailed>(), []);
    assert_eq!(game.playback().memory_report().total(), game.playback().memory_used());
    game.world().spawn_batch((0..5_000).map(|_| (at(0.0), Rewind)));
    assert_eq!(game.run(1), 1);
    let failure = game.take::<PlaybackFailed>().remove(0);
    assert!(matches!(failure.error, Error::BudgetTooSmall { budget: 100_000, .. }));
}

#[test]
fn observers_can_tell_every_restore_from_live_play() {
    #[derive(Resource, Default)]
    struct Seen(Vec<(bool, bool)>);

    let mut game = Game::new();
    game.app.init_resource::<Seen>();
    game.app.add_observer(|_: On<Remove<Health>>, it: Res<Playback>, mut seen: ResMut<Seen>| {
        seen.0.push((it.is_playback(), it.is_restoring()));
    });
    let hero = game.spawn(());
    game.run(2);
    game.set(hero, Health(1));
    game.spawn(Health(2));
    game.run(2);
    game.control(|playback, commands| {
        playback.seek(commands, 1).unwrap();
        playback.resume(commands);
    });
    let killed = game.spawn(Health(3));
    game.world().despawn(killed);
    assert_eq!(game.world().resource::<Seen>().0, [(true, true), (true, true), (false, false)]);
}

#[test]
fn a_crowd_that_came_after_the_last_tick_outlasts_a_pause_under_a_budget() {
    let mut game = Game::with(RewindPlugin::default().with_budget(4_000_000).unwrap());
    game.spawn(Health(0));
    let frame = game.run(20);
    game.world().spawn_batch((1..2_000).map(|it| (Health(it), Rewind)));
    game.control(Playback::pause).unwrap();
    let count = |game: &mut Game, frame| {
        game.control(|playback, commands| playback.seek(commands, frame)).unwrap();
        game.all::<Health>().len()
    };
    game.resume();
    assert_eq!(game.run(5), frame + 5);
    assert_eq!([frame + 1, 3, frame + 5].map(|it| count(&mut game, it)), [2_000, 1, 2_000]);
}

#[test]
fn a_rewind_after_a_refused_crowd_gives_the_budget_its_memory_back() {
    const BUDGET: usize = 600_000;
    let mut game = Game::with(RewindPlugin::default().with_budget(BUDGET).unwrap());
    game.spawn(Health(0));
    let frame = game.run(20);
    game.world().spawn_batch((0..20_000).map(|it| (Health(it), Rewind)));
    assert_eq!(game.run(1), frame);
    game.play(-1.0);
    game.run(5);
    game.resume();
    let frame = game.playback().frame();
    assert_eq!((game.run(10), game.all::<Health>().len()), (frame + 10, 1));
    assert!(game.playback().memory_used() <= BUDGET, "{}", game.playback().memory_report());
}
