//! `Recorder<T>` on its own.

use std::collections::BTreeMap;

use recorder::{Error, Recordable, Recorder, schema};

#[derive(Recordable, Clone, Debug, Default, PartialEq)]
struct Player {
    x: f64,
    lives: i8,
    name: String,
}

fn at(x: f64) -> Player {
    Player { x, ..Player::default() }
}

#[test]
fn random_use_matches_a_map_of_clones() {
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let window = (seed % 2 == 0).then_some(200);
        let mut history =
            window.map_or(Ok(Recorder::new()), |n| Recorder::new().with_window(n)).unwrap();
        let (mut model, mut player) = (BTreeMap::<u64, Player>::new(), Player::default());
        for _ in 0..4_000 {
            let newest = history.range().map_or(0, |range| *range.end());
            let expected = |model: &BTreeMap<u64, Player>, frame| {
                model.range(..=frame).next_back().unwrap().1.clone()
            };
            match (rng.u8(..200), history.range()) {
                (0, Some(range)) => {
                    let frame = newest.saturating_sub(rng.u64(..300)).max(*range.start());
                    history.truncate_after(frame);
                    model.retain(|&kept, _| kept <= frame);
                }
                (1, Some(range)) => history.discard_before(range.start() + rng.u64(..50)),
                (2..12, Some(range)) => {
                    let frame = rng.u64(range);
                    assert_eq!(history.get(frame).unwrap(), expected(&model, frame));
                    history.restore(frame, &mut player).unwrap();
                    assert_eq!(player, expected(&model, frame));
                    assert_eq!(history.differs(&player), player != expected(&model, newest));
                }
                _ => {
                    match rng.u8(..8) {
                        0 => player.name = "y".repeat(rng.usize(..4)),
                        1 => player.lives = rng.i8(..),
                        2 => {}
                        _ => player.x += rng.f64(),
                    }
                    let differs = model.last_key_value().is_none_or(|(_, last)| *last != player);
                    let frame = newest + rng.u64(..4);
                    assert_eq!(history.record(frame, &player), Ok(differs));
                    model.insert(frame, player.clone());
                    let range = history.range().unwrap();
                    assert!(window.is_none_or(|window| range.end() - range.start() < window));
                }
            }
        }
    }
}

#[test]
fn pop_goes_back_one_frame_at_a_time_and_stops_at_the_first() {
    let mut history = Recorder::new();
    let mut player = at(9.0);
    assert_eq!(history.pop(&mut player), None);
    assert_eq!(player, at(9.0));
    for x in [0.0, 1.0, 1.0, 2.0] {
        history.push(&at(x)).unwrap();
    }
    let popped: Vec<_> = (0..4).map(|_| (history.pop(&mut player), player.x)).collect();
    assert_eq!(popped, [(Some(2), 1.0), (Some(1), 1.0), (Some(0), 0.0), (None, 0.0)]);
    assert_eq!(history.range(), Some(0..=0));
}

#[test]
fn misuse_is_an_error_that_changes_nothing() {
    let (mut history, mut player) = (Recorder::new(), at(7.0));
    assert_eq!(history.restore(0, &mut player), Err(Error::NothingRecorded));
    history.record(10, &at(1.0)).unwrap();
    history.record(20, &at(2.0)).unwrap();

    assert_eq!(history.record(19, &at(3.0)), Err(Error::EarlierFrame { frame: 19, newest: 20 }));
    let error = history.restore(9, &mut player).unwrap_err();
    assert_eq!(error.to_string(), "frame 9 is outside the recorded range 10..=20");
    assert!(history.restore(21, &mut player).is_err());
    assert_eq!(history.reserve(), Err(Error::NoWindow));
    assert_eq!((player, history.range(), history.get(20)), (at(7.0), Some(10..=20), Ok(at(2.0))));

    assert_eq!(Recorder::<Player>::new().with_window(0).unwrap_err(), Error::EmptyWindow);
    let mut endless = Recorder::<Player>::new().with_window(u64::MAX).unwrap();
    assert_eq!(endless.reserve(), Err(Error::ReservationTooLarge));
}

#[test]
fn the_last_frame_number_can_be_recorded_but_not_passed() {
    for mut history in [Recorder::new(), Recorder::new().with_window(u64::MAX).unwrap()] {
        history.record(1, &1_u8).unwrap();
        history.record(u64::MAX, &2).unwrap();
        assert_eq!(history.push(&3), Err(Error::FrameLimit));
        assert_eq!((history.get(u64::MAX - 1), history.get(u64::MAX)), (Ok(1), Ok(2)));
        let mut value = 0;
        assert_eq!((history.pop(&mut value), value), (Some(u64::MAX - 1), 1));
    }
}

#[test]
fn a_foreign_type_that_is_only_clone_can_be_recorded() {
    let mut history = Recorder::with_schema(schema::always());
    let mut letters = "abc".chars();
    history.push(&letters).unwrap();
    letters.next();
    assert_eq!(history.push(&letters), Ok(true));
    history.restore(0, &mut letters).unwrap();
    assert_eq!(letters.as_str(), "abc");

    let same = |a: &std::str::Chars<'_>, b: &std::str::Chars<'_>| a.as_str() == b.as_str();
    let mut history = Recorder::with_schema(schema::opaque_by(same));
    assert_eq!([history.push(&letters), history.push(&letters)], [Ok(true), Ok(false)]);
}

#[test]
fn recorders_can_move_between_threads() {
    fn shareable<T: Send + Sync>(value: T) -> T {
        value
    }
    let recorders = (Recorder::<Player>::new(), recorder::hecs::WorldRecorder::new());
    let mut playback = shareable(recorder::PlaybackController::new(recorders));
    let update = move || playback.update((&mut at(0.0), &mut hecs::World::new()));
    assert_eq!(std::thread::spawn(update).join().unwrap(), Ok(()));
}
