//! The playhead between ticks, and under a stopped clock.

use std::time::Duration;

use bevy_time::{Fixed, Time, TimeUpdateStrategy, Virtual};
use recorder::FixedTimestep;
use recorder::tape::{Cue, Tape, TapeSettings};

use super::game::*;

fn runner(plugin: RewindPlugin) -> (Game, Entity) {
    let mut game = Game::with(plugin);
    game.app.add_systems(FixedUpdate, walk).insert_resource(Time::<Fixed>::from_hz(64.0));
    let runner = game.spawn(at(0.0));
    game.run(200);
    (game, runner)
}

fn show_at(game: &mut Game, rate: u32) {
    game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / rate));
}

#[test]
fn a_rewind_moves_evenly_in_every_display_frame_and_no_faster_for_it() {
    for rate in [144, 64, 60, 25] {
        let (mut game, runner) = runner(RewindPlugin::default());
        show_at(&mut game, rate);
        game.play(-1.0);
        for shown in 1..=2 * rate {
            game.run(1);
            let expected = 200.0 - 64.0 * shown as f32 / rate as f32;
            assert!((game.x(runner) - expected).abs() < 1e-3, "{rate} Hz, frame {shown}");
        }
    }
}

#[test]
fn without_blending_the_playhead_moves_in_whole_ticks() {
    let (mut game, _) = runner(RewindPlugin::default().with_blending(false));
    show_at(&mut game, 160);
    game.play(-1.0);
    assert_eq!([0; 5].map(|_| game.run(1)), [200, 200, 199, 199, 198]);
    assert_eq!(game.playback().position(), 198.0);
}

#[test]
fn a_rewind_follows_real_time_while_the_virtual_clock_is_paused() {
    let (mut game, runner) = runner(RewindPlugin::default());
    game.world().resource_mut::<Time<Virtual>>().pause();
    assert_eq!(game.run(5), 200);
    show_at(&mut game, 16);
    game.play(-1.0);
    assert_eq!((game.run(10), game.x(runner)), (160, 160.0));

    game.resume();
    assert_eq!(game.run(5), 160);
    game.world().resource_mut::<Time<Virtual>>().unpause();
    assert_eq!((game.run(1), game.x(runner)), (164, 164.0));
}

#[test]
fn a_key_that_is_held_with_nothing_to_rewind_does_nothing_and_its_release_ends_no_other_pause() {
    let hold = |game: &mut Game, is_held| {
        game.control(|playback, commands| playback.rewind_while(commands, is_held));
        game.run(1)
    };
    let mut game = Game::new();
    assert_eq!([true, false, false, true, false].map(|it| hold(&mut game, it)), [1, 2, 3, 2, 3]);
    game.control(Playback::clear);
    assert_eq!([true, false].map(|it| hold(&mut game, it)), [1, 2]);
    game.pause();
    assert_eq!((hold(&mut game, false), game.take::<PlaybackFailed>()), (2, vec![]));
}

#[test]
fn a_tape_follows_the_plugin_and_cues_the_music() {
    let settings = TapeSettings::new(&FixedTimestep::new(50).unwrap());
    let (mut tape, remote) = Tape::new(settings, 8_000, 1).unwrap();
    let mut game = Game::new();
    game.world().spawn(remote);
    let mut hear = |game: &mut Game, level: f32| {
        game.run(1);
        let mut block = [level; 160];
        tape.process(&mut block).unwrap();
        block[159]
    };
    (1..=100).for_each(|tick| _ = hear(&mut game, tick as f32 / 100.0));
    game.play(-1.0);
    let heard = (0..50).map(|_| hear(&mut game, 0.0)).last().unwrap();
    assert!((heard - 0.5).abs() < 0.05, "{heard}");

    game.world().resource_mut::<Time<Virtual>>().pause();
    game.resume();
    game.run(2);
    assert_eq!(game.take::<Cue>().iter().map(|cue| cue.seconds).collect::<Vec<_>>(), [1.0]);
}
