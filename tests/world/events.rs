//! One-off events, and bookmarks.

use crate::game::{Game, games, tracking_x};
use hecs::Entity;
use recorder::Direction::{self, Backward, Forward};
use recorder::{Error, PlaybackController, Recordable, Recorder};

#[derive(Recordable, Clone, Debug, PartialEq)]
struct Hit(u64);

#[derive(Recordable, Clone)]
struct Said(String);

/// Records `frames` frames, with a hit that holds its frame for each time that is in `hits`.
fn record(game: &mut Game, frames: u64, hits: &[u64]) {
    let first = game.playback.range().map_or(0, |range| range.end() + 1);
    for frame in first..first + frames {
        hits.iter()
            .filter(|&&at| at == frame)
            .for_each(|_| game.playback.emit(Hit(frame)).unwrap());
        game.update();
    }
}

fn crossed(game: &mut Game) -> Vec<(u64, Direction)> {
    let notices =
        game.playback.take_crossed::<Hit>().inspect(|it| assert_eq!(it.frame, it.event.0));
    notices.map(|notice| (notice.frame, notice.direction)).collect()
}

fn kept(game: &Game) -> Vec<u64> {
    game.playback.events::<Hit>().map(|(frame, _)| frame).collect()
}

#[test]
fn each_crossing_gives_one_notice_in_order_at_any_speed() {
    for mut game in games(20, tracking_x) {
        record(&mut game, 10, &[1, 4, 4, 9]);
        assert_eq!(crossed(&mut game), [], "live play crosses nothing");
        for speed in [0.1, 0.25, 1.0, 2.7, 100.0] {
            (0..100).for_each(|_| game.step(-speed));
            assert_eq!(crossed(&mut game), [9, 4, 4, 1].map(|frame| (frame, Backward)));
            (0..100).for_each(|_| game.step(speed));
            assert_eq!(crossed(&mut game), [1, 4, 4, 9].map(|frame| (frame, Forward)));
        }
    }
}

#[test]
fn seeks_cross_events_and_notices_wait_to_be_taken() {
    let [mut game, _] = games(20, tracking_x);
    record(&mut game, 10, &[3, 6]);
    [6, 6, 5, 7, 3].into_iter().for_each(|frame| game.seek(frame));
    game.resume();
    assert_eq!(crossed(&mut game), [(6, Backward), (6, Forward), (6, Backward)]);
    assert_eq!(crossed(&mut game), []);
}

#[test]
fn events_of_one_frame_are_undone_last_first_and_types_stay_apart() {
    let [mut game, _] = games(20, tracking_x);
    game.update();
    ["a", "b"].into_iter().for_each(|word| game.playback.emit(Said(word.into())).unwrap());
    record(&mut game, 1, &[1]);
    game.seek(0);
    game.seek(1);
    let words: String = game.playback.take_crossed::<Said>().map(|notice| notice.event.0).collect();
    assert_eq!(words, "baab");
    assert_eq!(crossed(&mut game), [(1, Backward), (1, Forward)]);
    assert_eq!(game.playback.take_crossed::<u8>().count(), 0);
}

#[test]
fn events_are_truncated_evicted_and_cleared() {
    for mut game in games(10, tracking_x) {
        record(&mut game, 15, &[4, 5, 10, 11]);
        assert_eq!(kept(&game), [5, 10, 11]);
        // Its frame is never recorded.
        game.playback.emit(Hit(15)).unwrap();
        game.step(-3.5);
        game.resume();
        record(&mut game, 5, &[12]);
        assert_eq!(kept(&game), [10, 12]);
        game.playback.clear();
        assert_eq!((kept(&game), crossed(&mut game)), (vec![], vec![]));
    }
}

#[test]
fn events_count_in_the_budget() -> Result<(), Error> {
    let mut playback = PlaybackController::new(Recorder::new()).with_budget(100_000)?;
    for _ in 0..500 {
        playback.emit(Said("x".repeat(1000)))?;
        playback.update(&mut 0_u8)?;
        assert!(playback.memory_used() <= 100_000);
    }
    let frames = playback.range().unwrap().count();
    assert!((50..100).contains(&frames), "{frames}");
    assert_eq!(playback.events::<Said>().count(), frames);
    assert!(playback.memory_report().part::<Said>().unwrap().bytes >= 1000 * frames);
    Ok(())
}

#[test]
fn a_handle_in_a_notice_follows_an_entity_that_came_back_under_another() {
    #[derive(Recordable, Clone)]
    struct Died(Entity);

    let [mut game, _] = games(10, tracking_x);
    let victim = game.walker([7]);
    game.world.despawn(victim).unwrap();
    game.world.spawn(("in its slot",));
    game.playback.emit(Died(victim)).unwrap();
    game.update();
    game.seek(0);
    let Died(revived) = game.playback.take_crossed().next().unwrap().event;
    assert_ne!(revived, victim);
    assert_eq!(game.x(revived), 7.0);
}

#[test]
fn emitting_while_paused_is_refused() {
    let [mut game, _] = games(10, tracking_x);
    game.update();
    game.seek(0);
    assert_eq!(game.playback.emit(Hit(0)), Err(Error::InPlayback));
    assert_eq!(kept(&game), []);
}

#[test]
fn a_bookmark_is_a_place_to_seek_to_and_can_be_moved_or_removed() -> Result<(), Error> {
    let [mut game, _] = games(10, tracking_x);
    let walker = game.walker(0..3);
    game.playback.bookmark("door")?;
    game.walk(walker, 3..6);
    game.playback.bookmark("boss")?;
    game.playback.seek_bookmark(&mut game.world, "door")?;
    assert_eq!(game.x(walker), 2.0);
    game.seek(1);
    game.playback.bookmark("boss")?;
    assert!(game.playback.bookmarks().eq([("boss", 1), ("door", 2)]));
    assert_eq!(game.playback.remove_bookmark("boss"), Ok(1));
    assert!(game.playback.bookmarks().eq([("door", 2)]));
    Ok(())
}

#[test]
fn a_bookmark_goes_with_its_frame() {
    for mut game in games(3, tracking_x) {
        for name in ["evicted", "first", "resumed", "truncated"] {
            game.update();
            game.playback.bookmark(name).unwrap();
        }
        game.seek(2);
        game.resume();
        assert!(game.playback.bookmarks().eq([("first", 1), ("resumed", 2)]));
    }
}

#[test]
fn an_unknown_bookmark_is_a_typed_error_and_does_not_pause() {
    let [mut game, _] = games(3, tracking_x);
    assert_eq!(game.playback.bookmark("early"), Err(Error::NothingRecorded));
    game.update();
    let unknown = Error::UnknownBookmark("early".into());
    assert_eq!(game.playback.seek_bookmark(&mut game.world, "early"), Err(unknown.clone()));
    assert_eq!(game.playback.remove_bookmark("early"), Err(unknown));
    assert!(!game.playback.is_playback());
}
