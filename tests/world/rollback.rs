//! Simulating frames again, and the checksum that tells whether two games agree.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hecs::{Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::{Direction, Error, PlaybackController, Recordable};

use super::game::*;

#[test]
fn only_the_events_that_differ_are_reported() {
    for mut game in games(20, tracking_x) {
        let runner = game.walker([0]);
        for (x, event) in (1..).zip(["step", "jump", "land"]) {
            game.playback.emit(event).unwrap();
            game.walk(runner, [x]);
        }
        let events = [&[][..], &["step"], &["trip", "land"], &["land"]];
        let step = |world: &mut &mut World, playback: &mut PlaybackController<_>, frame: u64| {
            world.get::<&mut X>(runner).unwrap().0 -= 1.0;
            events[frame as usize].iter().for_each(|&event| playback.emit(event).unwrap());
        };
        game.playback.roll_back(&mut game.world, 0, step).unwrap();
        assert_eq!(
            (game.x(runner), game.playback.frame(), game.playback.is_playback()),
            (-3.0, 3, false)
        );
        let crossed: Vec<_> =
            game.playback.take_crossed().map(|it| (it.frame, it.event, it.direction)).collect();
        let (cancelled, new) = (Direction::Backward, Direction::Forward);
        assert_eq!(crossed, [(2, "jump", cancelled), (2, "trip", new), (2, "land", new)]);
    }
}

#[test]
fn an_entity_that_a_rollback_unspawns_is_dropped_at_once_and_one_that_it_revives_is_whole() {
    for mut game in games(20, tracking_x) {
        let [old, young] = [(); 2].map(|()| std::sync::Arc::new(()));
        let elder = game.world.spawn((X(1.0), old.clone()));
        game.walker(0..2);
        game.playback.recorder_mut().despawn(&mut game.world, elder).unwrap();
        game.world.spawn((X(2.0), young.clone()));
        game.update();
        game.playback.roll_back(&mut game.world, 1, |_, _, _| ()).unwrap();
        assert_eq!([&old, &young].map(std::sync::Arc::strong_count), [2, 1]);
        assert!(game.world.satisfies::<&std::sync::Arc<()>>(elder));
    }
}

#[test]
fn misuse_is_a_typed_error_that_changes_nothing() {
    for mut game in games(5, tracking_x) {
        let never = |_: &mut &mut World, _: &mut PlaybackController<_>, _| unreachable!();
        assert_eq!(game.playback.roll_back(&mut game.world, 0, never), Err(Error::NothingRecorded));
        assert_eq!(game.playback.checksum(), Err(Error::NothingRecorded));
        let runner = game.walker(0..10);
        let Game { playback, world } = &mut game;
        for frame in [4, 10] {
            assert_eq!(
                playback.roll_back(world, frame, never),
                Err(Error::OutOfRange { frame, range: 5..=9 })
            );
        }
        let meddle = |world: &mut &mut World,
                      playback: &mut PlaybackController<WorldRecorder>,
                      _| {
            let nested = playback.roll_back(world, 6, never);
            for result in
                [nested, playback.update(world), playback.seek(world, 6), playback.commit(world)]
            {
                assert_eq!(result, Err(Error::Repeating));
            }
            playback.clear();
        };
        playback.roll_back(world, 7, meddle).unwrap();
        playback.pause(world).unwrap();
        assert_eq!(playback.roll_back(world, 7, never), Err(Error::InPlayback));
        assert_eq!((game.playback.range(), game.x(runner)), (Some(5..=9), 7.0));
    }
}

#[test]
fn a_panic_in_the_step_interrupts_the_controller_until_it_is_cleared() {
    let [mut game, _] = games(5, tracking_x);
    let runner = game.walker(0..5);
    let roll_back = || game.playback.roll_back(&mut game.world, 2, |_, _, _| panic!("in the game"));
    assert!(catch_unwind(AssertUnwindSafe(roll_back)).is_err());
    assert_eq!(game.playback.update(&mut game.world), Err(Error::Interrupted));
    game.playback.clear();
    game.walk(runner, [1, 2]);
    assert_eq!(game.playback.range(), Some(0..=1));
}

#[derive(Recordable, Clone)]
struct Unit {
    name: String,
    stock: HashMap<u8, Vec<u16>>,
    leader: Option<Entity>,
    steps: usize,
}

fn units() -> Vec<(X, Unit)> {
    let unit = |n: u8| Unit {
        name: format!("unit {n}"),
        stock: (0..20).map(|kind| (kind, vec![n.into(); kind.into()])).collect(),
        leader: None,
        steps: n.into(),
    };
    (0..3).map(|n| (X(n.into()), unit(n))).collect()
}

/// Those of a ring and of a packed history, which must agree.
fn checksum(units: Vec<(X, Unit)>, untracked: usize) -> u64 {
    let [ring, packed] = games(5, || tracking_x().track::<Unit>()).map(|mut game| {
        (0..untracked).for_each(|_| _ = game.world.spawn(()));
        let leader = game.walker(0..1 + 9 * untracked as u16);
        game.set(leader, X(0.5));
        for (x, unit) in units.clone() {
            game.world.spawn((x, Unit { leader: Some(leader), ..unit }));
        }
        game.update();
        game.playback.checksum().unwrap()
    });
    assert_eq!(ring, packed);
    ring
}

#[test]
fn the_checksum_is_that_of_every_other_process_whatever_its_orders_and_handles() {
    // Each run of this test has hash tables with other seeds.
    const EXPECTED: u64 = 5_399_321_793_176_816_475;
    assert_eq!(checksum(units(), 0), EXPECTED);
    assert_eq!(checksum(units().into_iter().rev().collect(), 3), EXPECTED);
}

#[test]
fn the_checksum_tells_apart_games_that_differ_in_any_value() {
    type Edit = fn(&mut Vec<(X, Unit)>);
    let edits: [Edit; 8] = [
        |_| (),
        |units| units[0].0 = X(-0.0),
        |units| units[1].1.name.push('\0'),
        |units| units[1].1.steps += 1,
        |units| units[2].1.stock.get_mut(&19).unwrap()[18] += 1,
        |units| drop(units[2].1.stock.remove(&0)),
        |units| (units[0].0, units[1].0) = (units[1].0, units[0].0),
        |units| units.extend([units[0].clone(), units[0].clone()]),
    ];
    let checksums = edits.map(|edit| {
        let mut units = units();
        edit(&mut units);
        checksum(units, 0)
    });
    assert_eq!(std::collections::BTreeSet::from(checksums).len(), edits.len());
}
