//! What rewinding does to the things in a room.

use platformer::components::{Ghost, Pane, Shard};
use platformer::rooms::{self, ROOMS};
use platformer::{COLUMNS, Game, Input, ROWS, Rng, Time};
use recorder::components::Light;

use crate::pilot::{IDLE, PAUSE, Pilot, REWIND, RIGHT, count, feet, last_platform};

#[test]
fn glass_shatters_comes_back_and_shatters_again() {
    let mut pilot = Pilot::new(rooms::the_drop());
    for _ in 0..2 {
        pilot.run_to(8.0);
        assert_eq!(count::<Pane>(&pilot.game), 1);
        assert!(count::<Shard>(&pilot.game) >= 20);

        pilot.rewind_to(0);
        assert_eq!((count::<Pane>(&pilot.game), count::<Shard>(&pilot.game)), (2, 0));
    }
}

#[test]
fn dying_freezes_time_until_a_rewind() {
    let mut pilot = Pilot::new(rooms::the_ferry());
    pilot.hold_until(RIGHT, Game::is_player_dead);
    let death = pilot.game.playback().frame();
    pilot.hold(RIGHT, 30);
    assert_eq!(pilot.game.playback().frame(), death);

    pilot.rewind_to(5);
    pilot.hold(IDLE, 10);
    assert!(!pilot.game.is_player_dead());
    assert_eq!(pilot.game.playback().frame(), 15);
}

#[test]
fn a_jump_keeps_its_momentum_on_resume() {
    let mut pilot = Pilot::new(rooms::the_drop());
    pilot.run_to(3.0);
    pilot.leap_to(3.5);
    let in_the_air = pilot.game.playback().frame();
    let before = feet(&pilot.game);
    pilot.hold(IDLE, 5);
    let first_time = feet(&pilot.game);
    assert!(first_time[0] > before[0] + 0.3 && first_time[1] > before[1] + 0.3);

    pilot.hold(IDLE, 40);
    pilot.rewind_to(in_the_air);
    pilot.hold(IDLE, 5);
    assert_eq!(feet(&pilot.game), first_time);
}

#[test]
fn the_light_flickers_the_same_way_again_and_the_music_goes_back() {
    let mut pilot = Pilot::new(rooms::the_drop());
    let watch = |pilot: &mut Pilot| -> Vec<f32> {
        let brightness = |_| {
            pilot.hold(IDLE, 1);
            pilot
                .game
                .world()
                .query::<&Light>()
                .iter()
                .map(|light| light.intensity)
                .fold(9.0, f32::min)
        };
        (0..600).map(brightness).collect()
    };
    let first_time = watch(&mut pilot);
    assert!(first_time.iter().any(|&dimmest| dimmest != first_time[0]));
    pilot.rewind_to(0);
    assert_eq!(watch(&mut pilot), first_time);

    pilot.rewind_to(119);
    pilot.hold(IDLE, 1);
    let music = pilot.game.music().unwrap();
    assert!(music.playing && (music.position - 2.0).abs() < 1e-3, "{music:?}");
}

#[test]
fn the_ferry_sails_on_while_time_is_paused() {
    let mut pilot = Pilot::new(rooms::Room { start: [2.0, 9.0], ..rooms::the_ferry() });
    pilot.hold(IDLE, 2);
    let moored = last_platform(&pilot.game);
    pilot.hold(PAUSE, 120);
    assert!(last_platform(&pilot.game)[0] < moored[0] - 3.0);
}

#[test]
fn a_new_ghost_replaces_the_one_on_its_switch() {
    let mut pilot = Pilot::new(rooms::the_crowd());
    pilot.run_to(2.8);
    for _ in 0..5 {
        pilot.hold(IDLE, 20);
        pilot.hold(REWIND, 5);
        pilot.hold(IDLE, 1);
        assert_eq!(count::<Ghost>(&pilot.game), 1);
    }
}

#[test]
fn random_play_never_fails_or_leaves_the_room() {
    for (room, seed) in ROOMS.into_iter().zip(0..) {
        let (mut pilot, mut rng) = (Pilot::new(room()), Rng::new(seed));
        for _ in 0..80 {
            let time = match rng.between(0.0, 10.0) as u8 {
                0 | 1 => Time::Play(rng.between(-3.0, 2.0).into()),
                2 => Time::Seek(rng.between(0.0, pilot.game.playback().frame() as f32) as u64),
                _ => Time::Live,
            };
            let input = Input {
                run: rng.between(-1.9, 2.0) as i8,
                jump: rng.between(0.0, 2.0) < 1.0,
                time,
            };
            pilot.hold(input, rng.between(1.0, 50.0) as usize);

            let [x, y] = feet(&pilot.game);
            assert!(
                (1.0..COLUMNS as f32).contains(&x) && (0.9..ROWS as f32).contains(&y),
                "at {x}, {y}"
            );
            assert!(count::<Ghost>(&pilot.game) <= 3);
        }
    }
}

#[test]
fn a_jump_that_play_resumes_in_follows_its_afterimages_until_the_player_takes_over() {
    let mut pilot = Pilot::new(rooms::the_drop());
    pilot.run_to(2.5);
    let (leap, mut path) = (Input { jump: true, ..RIGHT }, Vec::new());
    pilot.hold(leap, 3);
    let rising = pilot.game.playback().frame();
    for _ in 0..15 {
        pilot.hold(leap, 1);
        path.push(feet(&pilot.game));
    }
    pilot.rewind_to(rising);
    for place in &path {
        pilot.hold(IDLE, 1);
        assert_eq!(feet(&pilot.game), *place);
    }

    pilot.rewind_to(rising);
    pilot.hold(Input { run: -1, ..IDLE }, 15);
    let [x, y] = feet(&pilot.game);
    assert!(x < path[14][0] - 1.0 && y == path[14][1], "at {x}, {y}");
}

#[test]
fn a_ghost_that_is_rewound_away_is_announced_until_it_returns() {
    let mut pilot = Pilot::new(rooms::the_crowd());
    pilot.run_to(2.8);
    pilot.hold(IDLE, 40);
    pilot.hold(REWIND, 5);
    pilot.hold(IDLE, 1);
    let start = pilot.game.playback().frame();
    assert_eq!((count::<Ghost>(&pilot.game), pilot.game.coming_ghosts().count()), (1, 0));

    // Off its switch, this future leaves no other ghost.
    pilot.run_to(5.0);
    pilot.rewind_to(start - 20);
    pilot.hold(IDLE, 19);
    let coming: Vec<_> = pilot.game.coming_ghosts().map(|(_, frame)| frame).collect();
    assert_eq!((count::<Ghost>(&pilot.game), coming), (0, vec![start]));
    pilot.hold(IDLE, 1);
    assert_eq!((count::<Ghost>(&pilot.game), pilot.game.coming_ghosts().count()), (1, 0));
}
