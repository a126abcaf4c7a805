//! Reading the history without seeking.

use std::ops::RangeBounds;

use crate::game::{Game, X, games, tracking_x};
use hecs::Entity;
use recorder::Error;
use recorder::hecs::Immune;

fn trail(game: &Game, entity: Entity, frames: impl RangeBounds<u64>) -> Result<Vec<u64>, Error> {
    let trail = game.playback.recorder().trail::<X>(entity, frames)?;
    Ok(trail.inspect(|(frame, x)| assert_eq!(x.0, *frame as f32)).map(|it| it.0).collect())
}

#[test]
fn any_frame_is_read_from_any_playhead_without_touching_the_game() {
    for mut game in games(1200, tracking_x) {
        let walker = game.walker(0..1500);
        for speed in [None, Some(-0.5), Some(-700.0), Some(-700.0)] {
            speed.into_iter().for_each(|speed| game.step(speed));
            let before = (game.x(walker), game.playback.position(), game.playback.is_playback());
            for frame in (300..1500).step_by(109) {
                assert_eq!(game.playback.recorder().get(walker, frame), Ok(Some(X(frame as f32))));
            }
            assert_eq!(trail(&game, walker, ..), Ok((300..1500).collect()));
            assert_eq!((game.x(walker), game.playback.position(), speed.is_some()), before);
        }
    }
}

#[test]
fn a_trail_takes_any_kind_of_range_and_runs_both_ways() {
    let [mut game, _] = games(10, tracking_x);
    let walker = game.walker(0..5);
    assert_eq!(trail(&game, walker, 1..3), Ok(vec![1, 2]));
    assert_eq!(trail(&game, walker, ..=1), Ok(vec![0, 1]));
    assert_eq!(trail(&game, walker, 3..), Ok(vec![3, 4]));
    let newest = game.playback.recorder().trail::<X>(walker, ..).unwrap().next_back();
    assert_eq!(newest, Some((4, X(4.0))));
}

#[test]
fn a_trail_skips_the_frames_without_the_component() {
    for mut game in games(20, tracking_x) {
        game.update();
        let walker = game.walker([1, 2]);
        game.world.remove_one::<X>(walker).unwrap();
        game.update();
        game.set(walker, Immune);
        game.walk(walker, [4]);
        game.world.remove_one::<Immune>(walker).unwrap();
        game.walk(walker, [5]);
        game.world.despawn(walker).unwrap();
        game.update();
        assert_eq!(trail(&game, walker, ..), Ok(vec![1, 2, 5]));
        assert_eq!(game.playback.recorder().get::<X>(walker, 4), Ok(None));
    }
}

#[test]
fn a_value_set_before_the_window_is_still_read() {
    for mut game in games(10, tracking_x) {
        let rock = game.walker([7]);
        (0..1000).for_each(|_| game.update());
        assert_eq!(game.playback.recorder().get(rock, 991), Ok(Some(X(7.0))));
    }
}

#[test]
fn the_future_is_read_until_a_resume_replaces_it() {
    for mut game in games(20, tracking_x) {
        let walker = game.walker(0..5);
        let unborn = game.walker(5..7);
        game.seek(2);
        assert_eq!(trail(&game, unborn, ..), Ok(vec![5, 6]));
        game.resume();
        game.walk(walker, [30]);
        assert_eq!(trail(&game, unborn, ..), Err(Error::UnknownEntity));
        assert_eq!(game.playback.recorder().get(walker, 3), Ok(Some(X(30.0))));
    }
}

#[test]
fn frames_from_before_a_type_was_tracked_are_not_recorded_rather_than_absent() {
    let [mut game, _] = games(10, tracking_x);
    let entity = game.world.spawn((X(0.0), 9_u8));
    game.update();
    assert_eq!(game.playback.recorder().get::<u8>(entity, 0), Err(Error::NotTracked("u8")));
    game.playback.recorder_mut().start_tracking::<u8>();
    game.update();
    let (recorder, error) =
        (game.playback.recorder(), Error::NotRecorded { component: "u8", frame: 0 });
    assert_eq!(recorder.get::<u8>(entity, 0), Err(error));
    assert!(recorder.trail::<u8>(entity, ..).unwrap().eq([(1, 9)]));
}

#[test]
fn a_bad_span_or_entity_is_a_typed_error() {
    let [mut game, _] = games(3, tracking_x);
    assert_eq!(trail(&game, Entity::DANGLING, ..), Err(Error::NothingRecorded));
    let walker = game.walker(0..5);
    let outside = |frame| Err(Error::OutOfRange { frame, range: 2..=4 });
    assert_eq!(trail(&game, Entity::DANGLING, ..), Err(Error::UnknownEntity));
    assert_eq!(trail(&game, walker, 3..3), Err(Error::EmptySpan));
    assert_eq!(trail(&game, walker, ..0), Err(Error::EmptySpan));
    assert_eq!(trail(&game, walker, 1..), outside(1));
    assert_eq!(trail(&game, walker, 5..), outside(5));
    assert_eq!(trail(&game, walker, 2..=u64::MAX), outside(u64::MAX));
}
