//! What a game does between its last tick and a pause.

use super::game::*;

#[derive(Message, Recordable, Clone, Debug, PartialEq)]
struct Bought(u32);

/// Plays three frames, and then changes one entity, despawns one and spawns one.
fn shop(plugin: RewindPlugin) -> (Game, [Entity; 3]) {
    let mut game = Game::with(plugin);
    game.app.rewind_message::<Bought>().insert_resource(Score(9));
    let [hero, potion] = [1, 2].map(|health| game.spawn(Health(health)));
    game.run(3);
    game.set(hero, Health(5));
    game.despawn(potion);
    game.app.insert_resource(Score(4)).world_mut().write_message_batch([Bought(1), Bought(2)]);
    let sword = game.spawn(Health(3));
    (game, [hero, potion, sword])
}

fn state(game: &mut Game, entities: [Entity; 3]) -> ([Option<u32>; 3], u32) {
    let health = |it| game.get::<Health>(it).filter(|_| game.is_visible(it)).map(|it| it.0);
    (entities.map(health), game.world().resource::<Score>().0)
}

const BEFORE: ([Option<u32>; 3], u32) = ([Some(1), Some(2), None], 9);
const AFTER: ([Option<u32>; 3], u32) = ([Some(5), None, Some(3)], 4);

#[test]
fn a_pause_loses_nothing_however_long_it_lasts() {
    let plugins = [RewindPlugin::default(), RewindPlugin::default().with_window(2).unwrap()];
    for (plugin, ticks) in plugins.iter().flat_map(|it| [(it, 0), (it, 10)]) {
        let (mut game, entities) = shop(plugin.clone());
        for _ in 0..2 {
            game.pause();
            assert_eq!((game.run(ticks), state(&mut game, entities)), (3, AFTER));
            game.set(entities[0], Health(77));
            game.resume();
        }
        assert_eq!((game.run(1), state(&mut game, entities)), (4, AFTER));
        let bought: Vec<_> = game.playback().messages().collect();
        assert_eq!(bought, [(4, &Bought(1)), (4, &Bought(2))]);
        game.seek(3);
        assert_eq!((state(&mut game, entities), game.take::<PlaybackFailed>()), (BEFORE, vec![]));
    }
}

#[test]
fn a_seek_or_a_move_shows_the_recorded_frames_alone() {
    let moves: [fn(&mut Game); 2] = [
        |game| game.seek(3),
        |game| {
            [-1.0, 1.0].into_iter().for_each(|speed| {
                game.play(speed);
                game.run(2);
            });
        },
    ];
    for go_away_and_back in moves {
        let (mut game, entities) = shop(RewindPlugin::default());
        game.pause();
        go_away_and_back(&mut game);
        assert_eq!(state(&mut game, entities), BEFORE);
        game.resume();
        assert_eq!((game.run(1), state(&mut game, entities)), (4, BEFORE));
        assert_eq!(
            (game.playback().messages::<Bought>().count(), game.exists(entities[2])),
            (0, false)
        );
    }
}

#[test]
fn the_history_of_a_paused_game_ends_at_its_last_tick() {
    let (mut game, entities @ [hero, ..]) = shop(RewindPlugin::default());
    game.pause();
    let too_late = Error::OutOfRange { frame: 4, range: 0..=3 };
    assert_eq!(game.playback().get::<Health>(hero, 4), Err(too_late.clone()));
    assert_eq!(game.playback().get_resource::<Score>(4), Err(too_late.clone()));
    assert_eq!(game.playback().clip(&[hero], 1..5).err(), Some(too_late));
    assert_eq!(game.playback().trail::<Health>(hero, ..).unwrap().last(), Some((3, Health(1))));

    assert_eq!(Playback::check_determinism(game.world(), 2, |_, _| ()), Ok(None));
    assert_eq!(state(&mut game, entities), AFTER);
    game.resume();
    assert_eq!((game.run(1), state(&mut game, entities)), (4, AFTER));
}
