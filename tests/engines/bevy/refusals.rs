//! Misuse, and panics in the game's code.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use recorder::world::WorldRecorder;
use recorder::{Mode, PlaybackController};

use super::game::*;

#[test]
fn another_world_than_the_recorded_one_is_refused_until_a_clear() {
    let mut playback =
        PlaybackController::new(WorldRecorder::<BevyAdapter>::new().track::<Health>());
    let [mut recorded, mut other] = [World::new(), World::new()];
    recorded.spawn((Health(1), Rewind));
    let stranger = other.spawn((Health(2), Rewind)).id();
    playback.update(&mut recorded).unwrap();

    assert_eq!(playback.seek(&mut other, 0), Err(Error::WrongWorld));
    assert_eq!(playback.update(&mut other), Err(Error::WrongWorld));
    assert_eq!(playback.recorder_mut().despawn(&mut other, stranger), Err(Error::WrongWorld));
    assert_eq!((other.get(stranger), playback.is_playback()), (Some(&Health(2)), false));
    playback.clear();
    assert_eq!(playback.update(&mut other), Ok(()));
}

#[test]
fn after_a_panic_in_a_determinism_check_a_clear_recovers() {
    let mut game = Game::new();
    let player = game.spawn(Health(1));
    game.run(3);
    let step = |_: &mut World, _| resume_unwind(Box::new(()));
    let check = AssertUnwindSafe(|| Playback::check_determinism(game.world(), 2, step));
    assert!(catch_unwind(check).is_err());
    assert_eq!(game.playback().mode(), Mode::Interrupted);
    assert_eq!(
        game.control(|playback, commands| playback.seek(commands, 0)),
        Err(Error::Interrupted)
    );

    game.control(Playback::clear);
    game.run(1);
    game.set(player, Health(2));
    game.run(1);
    game.seek(0);
    assert_eq!(game.get(player), Some(&Health(1)));
}

#[test]
fn a_teleport_is_refused_while_paused() {
    let mut game = Game::new();
    let player = game.spawn(at(0.0));
    game.run(2);
    let mark =
        |playback: &mut Playback, commands: &mut Commands| playback.mark_teleport(commands, player);
    assert_eq!(game.control(mark), Ok(()));
    game.seek(0);
    assert_eq!(game.control(mark), Err(Error::InPlayback));
}

#[test]
fn the_determinism_report_lists_a_component_that_is_not_registered() {
    let mut game = Game::new();
    game.spawn((Health(1), Sprite("hero")));
    game.run(3);
    let report = Playback::determinism_report(game.world(), 2, |_, _| ()).unwrap();
    let [untracked] = &report.untracked[..] else { panic!("{report}") };
    assert!(untracked.is::<Sprite>());
}

#[test]
fn a_missing_plugin_is_reported_at_start_up() {
    take_warnings();
    let mut app = App::new();
    app.rewind_component::<Health>().update();
    assert_eq!(app.world().resource::<Messages<PlaybackFailed>>().len(), 1);
    App::new().add_plugins(RewindPlugin::default()).update();
    let [rewind, time] = &take_warnings()[..] else { panic!() };
    assert!(rewind.contains("add `RewindPlugin") && time.contains("add `TimePlugin`"));
}
