//! Each room can be solved, and the same inputs fail without its time mechanic.

use platformer::components::{Ghost, Key};
use platformer::rooms::{self, Prop, Room};
use platformer::{Game, Input, Time};

use crate::pilot::{IDLE, JUMP, Pilot, RIGHT, count, feet, first_platform, last_platform};

fn escapes(room: Room, inputs: impl IntoIterator<Item = Input>) -> bool {
    let mut game = Game::new(room).unwrap();
    inputs.into_iter().for_each(|input| game.tick(input).unwrap());
    game.has_escaped()
}

pub fn solve_the_drop() -> Vec<Input> {
    let mut pilot = Pilot::new(rooms::the_drop());
    pilot.run_to(10.3);
    pilot.hold_until(IDLE, |game| first_platform(game)[0] > 16.0);
    pilot.hold_until(IDLE, |game| first_platform(game)[0] < 12.7);
    pilot.run_to(12.6);
    pilot.hold_until(IDLE, |game| first_platform(game)[0] > 16.3);
    pilot.run_to(18.2);
    pilot.await_crash(19.5);
    pilot.run_to(22.6);
    pilot.hold(IDLE, 15);

    let on_the_glass = pilot.game.playback().frame();
    pilot.hold_until(JUMP, |game| game.world().query::<&Key>().iter().all(|key| key.is_taken));
    pilot.rewind_to(on_the_glass);
    pilot.hold_until(RIGHT, Game::has_escaped);
    pilot.inputs
}

pub fn solve_the_ferry() -> Vec<Input> {
    let mut pilot = Pilot::new(rooms::the_ferry());
    pilot.run_to(9.0);
    pilot.hold_until(IDLE, |game| first_platform(game)[1] > 8.0);
    pilot.hold_until(IDLE, |game| first_platform(game)[1] < 2.9);
    pilot.run_to(6.8);
    pilot.hold_until(IDLE, |game| feet(game)[1] > 8.95);
    pilot.run_to(2.0);

    pilot.rewind_to(0);
    pilot.run_to(13.0);
    pilot.hold_until(IDLE, |game| last_platform(game)[0] < 15.7);
    pilot.run_to(15.6);
    pilot.hold_until(IDLE, |game| last_platform(game)[0] > 23.3);
    pilot.hold_until(RIGHT, Game::has_escaped);
    pilot.inputs
}

/// From the start of the third room to the far side of its pit.
fn cross_the_pit(pilot: &mut Pilot) {
    pilot.run_to(11.5);
    pilot.leap_to(15.8);
    pilot.await_crash(17.5);
    pilot.run_to(19.0);
}

pub fn solve_the_crowd() -> Vec<Input> {
    let mut pilot = Pilot::new(rooms::the_crowd());
    pilot.run_to(2.8);
    pilot.hold(IDLE, 10);
    pilot.rewind_to(0);

    pilot.run_to(12.5);
    pilot.hold(IDLE, 40);
    pilot.rewind_to(0);

    cross_the_pit(&mut pilot);
    pilot.hold_until(IDLE, |game| last_platform(game)[1] > 8.0);
    pilot.hold_until(IDLE, |game| last_platform(game)[1] < 3.9);
    pilot.run_to(21.5);
    pilot.hold_until(IDLE, |game| feet(game)[1] > 8.8);
    pilot.run_to(22.5);
    pilot.leap_to(23.2);
    pilot.await_crash(26.2);
    pilot.run_to(29.2);
    pilot.hold(IDLE, 10);
    pilot.rewind_to(0);

    cross_the_pit(&mut pilot);
    pilot.hold_until(IDLE, |game| last_platform(game)[1] > 8.0);
    pilot.run_to(19.6);
    pilot.leap_to(23.5);
    pilot.hold_until(RIGHT, Game::has_escaped);
    assert_eq!(count::<Ghost>(&pilot.game), 3);
    pilot.inputs
}

#[test]
fn the_drop_needs_a_rewind() {
    let inputs = solve_the_drop();
    assert!(escapes(rooms::the_drop(), inputs.clone()));

    let without_rewind = inputs.into_iter().map(|input| Input { time: Time::Live, ..input });
    assert!(!escapes(rooms::the_drop(), without_rewind));
}

#[test]
fn the_ferry_needs_immunity() {
    let inputs = solve_the_ferry();
    assert!(escapes(rooms::the_ferry(), inputs.clone()));

    let mut room = rooms::the_ferry();
    for (_, prop) in &mut room.props {
        if let Prop::Platform { immune, .. } = prop {
            *immune = false;
        }
    }
    assert!(!escapes(room, inputs));
}

#[test]
fn the_crowd_needs_ghosts() {
    let inputs = solve_the_crowd();
    assert!(escapes(rooms::the_crowd(), inputs.clone()));
    assert!(!escapes(Room { leaves_ghosts: false, ..rooms::the_crowd() }, inputs));
}
