//! Slow motion, messages, immunity, the past, ghosts and the determinism check.

use recorder::world::Play;
use recorder::{Crossing, Direction};

use super::game::*;

#[derive(Message, Recordable, Clone, Debug, PartialEq)]
struct Hit(Entity);

#[test]
fn slow_motion_does_not_creep_during_a_rest_and_ends_exactly() {
    let mut game = Game::new();
    let rock = game.spawn(at(0.1));
    game.run(100);
    game.set(rock, at(0.7));
    game.run(1);
    game.seek(0);
    game.play(0.25);
    for _ in 0..400 {
        game.run(1);
        assert_eq!(game.x(rock), 0.1);
    }
    game.run(2);
    assert!((game.x(rock) - 0.4).abs() < 1e-6);
    game.run(2);
    assert_eq!(game.x(rock), 0.7);
}

#[test]
fn rotations_blend_the_short_way_and_teleports_not_at_all() {
    let turned = |degrees: f32| {
        let mut transform = at(0.0);
        transform.rotate_z(degrees.to_radians());
        transform
    };
    let mut game = Game::new();
    let (dial, wizard) = (game.spawn(turned(179.0)), game.spawn(at(0.0)));
    game.run(1);
    game.set(dial, turned(-179.0));
    game.control(|_, commands| _ = commands.entity(wizard).insert(at(100.0)).mark_teleport());
    game.run(1);
    game.play(-0.5);
    game.run(1);
    assert!(game.get::<Transform>(dial).unwrap().right().x < -0.9999);
    assert_eq!(game.x(wizard), 0.0);
}

#[test]
fn resuming_between_frames_continues_from_the_recorded_one() {
    for (is_blending, shown) in [(true, 10.5), (false, 10.0)] {
        let mut game = Game::with(RewindPlugin::default().with_blending(is_blending).with_ramp(2));
        game.app.add_systems(FixedUpdate, walk);
        let runner = game.spawn(at(0.0));
        game.run(12);
        game.play(-1.0);
        game.run(2);
        assert_eq!((game.playback().position(), game.x(runner)), (10.5, shown));
        game.resume();
        assert_eq!((game.run(1), game.x(runner)), (11, 11.0));
    }
}

#[test]
fn each_crossing_of_a_message_is_announced_in_order() {
    fn crossed(game: &mut Game) -> Vec<(u64, Entity, Direction)> {
        let crossings = game.take::<Crossing<Hit>>().into_iter();
        crossings.map(|it| (it.frame, it.event.0, it.direction)).collect()
    }
    let mut game = Game::new();
    game.app.rewind_message::<Hit>().rewind_message::<Hit>();
    let [a, b] = [1, 2].map(|health| game.spawn(Health(health)));
    for victim in [a, b] {
        game.run(1);
        game.world().write_message(Hit(victim));
        game.run(1);
    }
    assert_eq!(crossed(&mut game), []);
    game.seek(0);
    assert_eq!(crossed(&mut game), [(4, b, Direction::Backward), (2, a, Direction::Backward)]);
    game.play(3.0);
    game.run(1);
    assert_eq!(crossed(&mut game), [(2, a, Direction::Forward)]);

    game.world().write_message(Hit(b));
    game.resume();
    game.run(2);
    assert_eq!(game.playback().messages().collect::<Vec<_>>(), [(2, &Hit(a))]);
}

#[test]
fn an_immune_entity_lives_on_while_the_rest_rewinds() {
    let mut game = Game::new();
    game.app.add_systems(FixedUpdate, walk);
    let (mortal, glowing) = (game.spawn(at(0.0)), game.spawn(at(0.0)));
    game.run(5);
    game.set(glowing, Immune);
    game.run(5);
    game.play(-1.0);
    game.run(2);
    assert_eq!((game.x(mortal), game.x(glowing)), (8.0, 12.0));

    game.world().entity_mut(glowing).remove::<Immune>();
    game.seek(7);
    assert_eq!(game.x(glowing), 12.0, "it was immune in that frame");
    game.seek(3);
    assert_eq!(game.x(glowing), 3.0);
}

#[test]
fn the_past_is_read_without_seeking() {
    let mut game = Game::new();
    game.app.add_systems(FixedUpdate, walk);
    let runner = game.spawn(at(0.0));
    game.run(10);
    let playback = game.playback();
    assert_eq!(playback.get(runner, 4), Ok(Some(at(4.0))));
    let trail: Vec<_> = playback.trail(runner, 9..).unwrap().collect();
    assert_eq!(trail, [(9, at(9.0)), (10, at(10.0))]);
    assert!(matches!(playback.get::<Sprite>(runner, 4), Err(Error::NotTracked(_))));
    assert_eq!(playback.get::<Health>(Entity::PLACEHOLDER, 4), Err(Error::UnknownEntity));
}

#[test]
fn a_ghost_plays_the_discarded_future_and_rewinds() {
    let mut game = Game::new();
    let player = game.spawn(());
    for x in 1..=10 {
        game.set(player, at(x as f32));
        game.run(1);
    }
    let ghost = game.control(|playback, commands| {
        playback.seek(commands, 4).unwrap();
        let future = playback.clip(&[player], 5..).unwrap();
        assert_eq!(playback.stop_clip(commands, player), Err(Error::InPlayback));
        playback.resume(commands);
        let mismatch = playback.play_clip(commands, &future, &[], Play::once());
        assert_eq!(mismatch, Err(Error::CastMismatch { actors: 1, ghosts: 0 }));
        let ghost = commands.spawn(Sprite("ghost")).id();
        playback.play_clip(commands, &future, &[ghost], Play::once()).unwrap();
        ghost
    });
    game.run(3);
    assert_eq!((game.x(player), game.x(ghost)), (4.0, 7.0));
    game.seek(5);
    game.resume();
    game.run(1);
    assert_eq!((game.x(ghost), game.playback().is_playing_clip(ghost)), (6.0, true));
    game.control(|playback, commands| playback.stop_clip(commands, ghost)).unwrap();
    game.run(2);
    assert_eq!(game.x(ghost), 6.0);
}

#[derive(Component)]
struct Wind(f32);

/// Spawns and despawns families, writes messages and uses `Time`.
fn battle() -> Game {
    fn fight(
        mut commands: Commands,
        mut units: Query<(Entity, &mut Health, &mut Transform, Option<&mut Wind>)>,
        mut hits: MessageWriter<Hit>,
        mut score: ResMut<Score>,
        time: Res<bevy_time::Time>,
    ) {
        for (unit, mut health, mut transform, wind) in &mut units {
            score.0 = score.0.wrapping_mul(31).wrapping_add(health.0);
            health.0 -= 1;
            transform.translation.x += time.delta_secs();
            if let Some(mut wind) = wind {
                wind.0 += 1.0;
                transform.translation.y += wind.0;
            }
            if health.0 == 0 {
                hits.write(Hit(unit));
                commands.entity(unit).despawn_rewindable();
            }
        }
        commands.spawn((Health(3 + score.0 % 5), at(0.0), Rewind, children![(Team(1), Rewind)]));
    }
    let mut game = Game::new();
    game.app.insert_resource(Score(1)).rewind_message::<Hit>();
    game.app.add_systems(FixedUpdate, fight.run_if(is_recording));
    game
}

fn check(game: &mut Game) -> Option<recorder::Divergence> {
    let step = |world: &mut World, _| world.run_schedule(bevy_app::FixedMain);
    Playback::check_determinism(game.world(), 20, step).unwrap()
}

#[test]
fn the_determinism_check_passes_a_sound_game_and_leaves_it_as_it_was() {
    let (mut game, mut twin) = (battle(), battle());
    let state = |game: &mut Game| {
        let counts = (game.all::<Team>().len(), game.playback().messages::<Hit>().count());
        (game.playback().range(), game.world().resource::<Score>().0, counts)
    };
    game.run(40);
    let units = game.all::<Health>();
    assert_eq!(check(&mut game), None);
    assert_eq!(game.all::<Health>(), units);
    game.run(10);
    twin.run(50);
    assert_eq!(state(&mut game), state(&mut twin));
}

#[test]
fn the_determinism_check_points_at_what_an_unregistered_component_changed() {
    let mut game = battle();
    let kite = game.spawn((Health(1_000), at(0.0), Wind(0.0)));
    game.run(40);
    let found = check(&mut game).unwrap();
    assert_eq!((found.frame, found.entity), (21, Some(format!("{kite:?}"))));
    assert_eq!((found.component.ends_with("Transform"), &*found.field), (true, "translation[1]"));
}
