//! Playing on from a file.

use std::time::Duration;

use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use bevy_state::state_scoped::DisableOnEnter;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use recorder::world::Play;

use super::game::*;

const CHANGES: &[u8] = include_bytes!("../../files/format_1/bevy_changes.rec");

/// What gameplay has seen: the frame, who saw it, and of which unit.
#[derive(Resource, Default)]
struct Seen(Vec<(u64, &'static str, u32)>);

#[derive(Message, Recordable, Clone)]
struct Born(u32);

#[derive(Resource)]
pub struct InMenu;

fn see<F: bevy_ecs::query::QueryFilter>(
    who: &'static str,
) -> impl FnMut(Query<&Team, F>, Res<Playback>, ResMut<Seen>) {
    move |units, playback, mut seen| {
        let mut teams: Vec<_> = units.iter().map(|it| it.0).collect();
        teams.sort_unstable();
        seen.0.extend(teams.into_iter().map(|team| (playback.frame(), who, team)));
    }
}

fn see_others(
    score: Res<Score>,
    mut born: MessageReader<Born>,
    playback: Res<Playback>,
    mut seen: ResMut<Seen>,
) {
    seen.0.extend(score.is_changed().then_some((playback.frame(), "score", score.0)));
    seen.0.extend(born.read().map(|it| (playback.frame(), "born", it.0)));
}

fn script(
    (playback, mut score, mut born): (Res<Playback>, ResMut<Score>, MessageWriter<Born>),
    units: Query<(Entity, &Team, &mut Health)>,
    mut commands: Commands,
) {
    let frame = playback.frame() as u32;
    // In some frames, enough of a table to be stored as a mask.
    for (unit, team, mut health) in units {
        if team.0 % 7 == frame % 7 || (frame % 4 == 1 && team.0 % 2 == 0) {
            health.0 += 1;
        } else if team.0 == frame {
            commands.entity(unit).despawn();
        }
    }
    if frame.is_multiple_of(3) {
        commands.spawn((Team(1000 + frame), Health(0), Rewind));
        born.write(Born(frame));
        score.0 += 1;
    }
}

/// It has not run yet.
fn game(strangers: usize) -> Game {
    let mut app = App::new();
    (0..strangers).for_each(|_| _ = app.world_mut().spawn_empty());
    app.add_plugins((TimePlugin, RewindPlugin::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    // The order of registration is no part of a file.
    if strangers > 0 {
        app.rewind_component::<Team>();
    }
    app.rewind_component::<Health>().rewind_component::<Team>().rewind_resource::<Score>();
    app.rewind_unread::<Born>().insert_resource(Score(0)).init_resource::<Seen>();
    let (before, after) = (
        (see::<Added<Health>>("added"), see::<Changed<Health>>("changed"), see_others),
        see::<Added<Team>>("added in the same tick"),
    );
    let gameplay = (before.chain(), script, after).chain();
    app.add_systems(
        FixedUpdate,
        gameplay.run_if(is_recording).run_if(not(resource_exists::<InMenu>)),
    );
    Game { app }
}

pub fn save(game: &mut Game) -> Vec<u8> {
    let mut file = Vec::new();
    game.world().resource_mut::<Playback>().save(&mut file).unwrap();
    file
}

fn played() -> (Game, Vec<u8>) {
    let mut first = game(0);
    (0..200).for_each(|team| _ = first.spawn((Team(team), Health(0))));
    while first.run(1) < 12 {}
    let file = save(&mut first);
    (first, file)
}

fn play_to(game: &mut Game, frame: u64) -> Vec<(u64, &'static str, u32)> {
    while game.run(1) < frame {}
    std::mem::take(&mut game.world().resource_mut::<Seen>().0)
}

#[test]
fn gameplay_sees_in_a_loaded_frame_what_it_saw_the_first_time() {
    let (mut first, file) = played();
    let all = play_to(&mut first, 16);
    let since = |frame| all.iter().copied().filter(|it| it.0 >= frame).collect::<Vec<_>>();
    for frame in 0..=12 {
        let (mut starting, mut running, copy) = (game(3), game(5), file.clone());
        starting.app.add_systems(Startup, move |world: &mut World| {
            _ = Playback::load(world, &copy[..]).unwrap()
        });
        starting.app.add_systems(
            PostStartup,
            move |mut playback: ResMut<Playback>, mut commands: Commands| {
                playback.seek(&mut commands, frame).unwrap();
                playback.resume(&mut commands);
            },
        );
        assert_eq!(play_to(&mut starting, 16), since(frame), "at start-up, from {frame}");

        play_to(&mut running, 4);
        // The second file has frames of two runs.
        for (file, frame) in [(CHANGES.to_vec(), frame), (save(&mut starting), frame / 2 + 6)] {
            Playback::load(running.world(), &file[..]).unwrap();
            for frame in [frame, frame.saturating_sub(1), 14] {
                running.seek(frame);
                running.resume();
                assert_eq!(play_to(&mut running, 16), since(frame), "from {frame}");
            }
        }
    }
}

#[test]
fn a_game_that_was_saved_from_a_menu_is_not_set_up_again() {
    let ((mut first, _), mut second) = (played(), game(1));
    first.world().insert_resource(InMenu);
    first.run(30);
    second.world().insert_resource(InMenu);
    second.run(3);
    Playback::load(second.world(), &save(&mut first)[..]).unwrap();
    second.resume();
    second.world().remove_resource::<InMenu>();
    let seen = play_to(&mut second, 43);
    assert_eq!(seen, [(42, "added in the same tick", 1042)]);
}

#[test]
fn forged_changes_are_refused_or_do_no_harm() {
    let mut random = fastrand::Rng::with_seed(2);
    let accepted = (0..300).filter(|_| {
        let (mut file, mut game) = (CHANGES.to_vec(), game(1));
        let at = random.usize(..file.len());
        file[at] ^= 1 << random.u8(..8);
        let Ok(report) = Playback::load(game.world(), &super::files::seal::seal(&file)[..]) else {
            return false;
        };
        game.seek(random.u64(report.frames));
        game.resume();
        !game.playback().is_playback()
    });
    assert!(accepted.count() > 10);
    take_warnings();
}

#[test]
fn a_resume_follows_a_load_that_is_queued_before_it() {
    let mut game = game(1);
    game.run(3);
    game.control(|playback, commands| {
        commands.queue(|world: &mut World| _ = Playback::load(world, CHANGES).unwrap());
        playback.resume(commands);
    });
    assert_eq!((game.run(2), game.playback().is_playback()), (14, false));
}

#[test]
fn a_load_before_the_rate_is_set_does_not_settle_the_window() {
    let mut app = App::new();
    app.add_plugins((TimePlugin, RewindPlugin::default().with_duration(Duration::from_secs(1))));
    assert!(Playback::load(app.world_mut(), &b"no file"[..]).is_err());
    app.insert_resource(Time::<Fixed>::from_hz(10.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let mut game = Game { app };
    assert_eq!((game.run(31), game.playback().range()), (30, Some(20..=30)));
}

#[derive(States, Recordable, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Playing,
    Menu,
}

fn with_screens() -> Game {
    let mut game = Game::new();
    game.app.add_plugins(StatesPlugin).init_state::<Screen>().rewind_saved_state::<Screen>();
    game
}

#[test]
fn a_state_that_is_set_through_commands_after_a_load_and_a_resume_is_entered() {
    let mut game = with_screens();
    game.run(3);
    let file = save(&mut game);
    game.control(move |playback, commands| {
        commands.queue(move |world: &mut World| _ = Playback::load(world, &file[..]).unwrap());
        playback.resume(commands);
        commands.set_state(Screen::Menu);
    });
    game.run(2);
    assert_eq!(*game.world().resource::<State<Screen>>(), Screen::Menu);
}

#[test]
fn a_ghost_keeps_its_own_scope() {
    let mut game = with_screens();
    let actor = game.spawn((Health(1), DespawnOnExit(Screen::Playing)));
    game.run(5);
    let clip = game.playback().clip(&[actor], 2..).unwrap();
    let ghost = game.spawn(DespawnOnExit(Screen::Menu));
    game.control(|it, commands| it.play_clip(commands, &clip, &[ghost], Play::once())).unwrap();
    game.run(2);
    let scope = game.get::<DespawnOnExit<Screen>>(ghost).unwrap().0;
    assert_eq!((game.get(ghost), scope), (Some(&Health(1)), Screen::Menu));
}

#[test]
fn a_loaded_entity_keeps_its_scope() {
    let (mut first, mut second) = (with_screens(), with_screens());
    first.world().spawn((Health(1), DespawnOnExit(Screen::Playing)));
    first.world().spawn((Health(2), DisableOnEnter(Screen::Menu)));
    first.spawn(Health(3));
    first.run(2);
    second.run(1);
    Playback::load(second.world(), &save(&mut first)[..]).unwrap();
    for _ in 0..2 {
        second.seek(2);
        second.resume();
        assert_eq!(second.all::<Health>().len(), 3);
        second.world().resource_mut::<NextState<Screen>>().set(Screen::Menu);
        second.run(2);
        let [left] = second.all::<Health>()[..] else { panic!("a scope was lost") };
        assert_eq!(second.get(left), Some(&Health(3)));
    }
}

#[test]
fn a_named_outsider_outlives_the_parent_that_a_load_replaces() {
    let befores: [fn(&mut Game, Entity); 3] =
        [|_, _| (), |game, hero| game.despawn(hero), |game, _| game.seek(0)];
    for (case, before) in befores.into_iter().enumerate() {
        let mut game = Game::new();
        game.run(1);
        let hero = game.spawn(Health(1));
        let arm = game.world().spawn(ChildOf(hero)).id();
        let camera = game.world().spawn(ChildOf(arm)).id();
        let lens = game.world().spawn(ChildOf(camera)).id();
        game.set(hero, Target(camera));
        for (outsider, name) in [(camera, "camera"), (lens, "lens")] {
            game.world().resource_mut::<Playback>().name_outsider(outsider, name).unwrap();
        }
        game.run(2);
        let file = save(&mut game);
        before(&mut game, hero);
        Playback::load(game.world(), &file[..]).unwrap();
        let hero = game.all::<Health>()[0];
        assert_eq!((game.get(hero), game.children(camera)), (Some(&Target(camera)), vec![lens]));
        assert!(game.is_visible(camera) && game.is_visible(lens) && !game.exists(arm), "{case}");
    }
}
