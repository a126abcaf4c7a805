//! States, and what is scoped to them.

use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use bevy_state::state_scoped::{DisableOnEnter, EnableOnExit};
use bevy_time::{Time, Virtual};

use super::game::*;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Playing,
    Menu,
    Dead,
}

#[derive(SubStates, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[source(Screen = Screen::Playing)]
enum Wave {
    #[default]
    First,
    Boss,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Alive;

impl ComputedStates for Alive {
    type SourceStates = Screen;

    fn compute(screen: Screen) -> Option<Self> {
        (screen != Screen::Dead).then_some(Self)
    }
}

#[derive(Resource, Default)]
struct Entered(Vec<Screen>);

fn game() -> Game {
    let mut game = Game::new();
    game.app.add_plugins(StatesPlugin).rewind_state::<Screen>().init_state::<Screen>();
    game.app.add_sub_state::<Wave>().rewind_state::<Wave>().init_resource::<Entered>();
    game.app.add_computed_state::<Alive>().rewind_computed_state::<Alive>();
    for screen in [Screen::Menu, Screen::Dead] {
        game.app.add_systems(
            OnEnter(screen),
            move |mut entered: ResMut<Entered>, mut commands: Commands| {
                entered.0.push(screen);
                commands.spawn((Sprite("banner"), DespawnOnExit(screen)));
            },
        );
    }
    game
}

fn go_to<S: bevy_state::state::FreelyMutableState>(game: &mut Game, state: S) {
    game.world().resource_mut::<NextState<S>>().set(state);
}

fn state<S: States>(game: &mut Game) -> Option<S> {
    game.world().get_resource::<State<S>>().map(|it| it.get().clone())
}

#[test]
fn a_rewind_from_the_game_over_screen_brings_back_the_level_and_runs_no_transition() {
    let mut game = game();
    let die = |playback: Res<Playback>, mut next: ResMut<NextState<Screen>>| {
        if playback.frame() == 5 {
            next.set(Screen::Dead);
        }
    };
    game.app.add_systems(FixedUpdate, die.run_if(is_recording));
    game.app.add_systems(OnEnter(Screen::Dead), |mut time: ResMut<Time<Virtual>>| time.pause());
    let enemies =
        [1, 2, 3].map(|it| game.world().spawn((Health(it), Team(1), DespawnOnExit(Alive))).id());
    go_to(&mut game, Wave::Boss);
    for (deaths, back) in [(1, 4), (2, 1), (3, 3)] {
        game.run(10);
        assert_eq!((state(&mut game), state::<Wave>(&mut game)), (Some(Screen::Dead), None));
        assert_eq!((game.all::<Health>().len(), game.all::<Sprite>().len()), (0, 1));
        assert_eq!(game.world().resource::<Entered>().0.len(), deaths);

        game.play(-1.0);
        game.run(back);
        game.resume();
        if back > 1 {
            let states = (state(&mut game), state(&mut game), state(&mut game));
            assert_eq!(states, (Some(Screen::Playing), Some(Wave::Boss), Some(Alive)));
        }
        assert_eq!((game.all::<Health>(), game.all::<Sprite>()), (enemies.to_vec(), vec![]));
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn a_menu_that_pauses_opens_and_closes_wherever_it_asks_for_that() {
    for is_in_transitions in [false, true] {
        let mut game = game();
        if is_in_transitions {
            let pause =
                |mut it: ResMut<Playback>, mut commands: Commands| it.pause(&mut commands).unwrap();
            let resume =
                |mut it: ResMut<Playback>, mut commands: Commands| it.resume(&mut commands);
            game.app
                .add_systems(OnEnter(Screen::Menu), pause)
                .add_systems(OnExit(Screen::Menu), resume);
        }
        game.run(3);
        go_to(&mut game, Screen::Menu);
        if !is_in_transitions {
            game.pause();
        }
        assert_eq!(
            (game.run(5), state(&mut game), game.all::<Sprite>().len()),
            (3, Some(Screen::Menu), 1)
        );
        go_to(&mut game, Screen::Playing);
        if !is_in_transitions {
            game.resume();
        }
        assert_eq!(
            (game.run(5), state(&mut game), game.all::<Sprite>()),
            (8, Some(Screen::Playing), vec![])
        );
        assert_eq!(
            (&game.world().resource::<Entered>().0[..], take_warnings()),
            (&[Screen::Menu][..], vec![])
        );
    }
}

#[test]
fn a_state_cannot_be_set_during_a_rewind_but_along_with_its_end() {
    let mut game = game();
    game.run(5);
    game.seek(2);
    go_to(&mut game, Screen::Dead);
    assert_eq!(
        (game.run(2), state(&mut game), take_warnings().len()),
        (2, Some(Screen::Playing), 1)
    );
    go_to(&mut game, Screen::Menu);
    game.control(Playback::clear);
    assert_eq!((game.run(1), state(&mut game)), (1, Some(Screen::Menu)));
}

#[test]
fn a_menu_does_not_wake_the_dead_and_a_rewind_undoes_what_it_disabled() {
    let mut game = game();
    let scope = (DisableOnEnter(Screen::Menu), EnableOnExit(Screen::Menu));
    let [dead, living] =
        [1, 2].map(|it| game.spawn((Health(it), scope.clone(), children![Team(it)])));
    game.run(1);
    game.despawn(dead);
    for screen in [Screen::Menu, Screen::Playing] {
        go_to(&mut game, screen);
        game.run(1);
    }
    assert_eq!(game.all::<Health>(), [living]);
    for (frame, count) in [(2, 0), (1, 2), (2, 0), (3, 1)] {
        game.seek(frame);
        assert_eq!(
            (game.all::<Health>().len(), game.all::<Team>().len()),
            (count, count),
            "{frame}"
        );
    }
}

#[test]
fn a_state_that_the_app_lacks_is_reported_at_start_up() {
    let mut app = App::new();
    app.add_plugins((StatesPlugin, RewindPlugin::default())).rewind_state::<Screen>().update();
    let failure = app.world_mut().resource_mut::<Messages<PlaybackFailed>>().drain().next();
    assert!(failure.unwrap().error.to_string().contains("init_state"));
}

#[test]
fn a_state_that_an_observer_of_a_restore_sets_is_not_entered() {
    for is_rollback in [false, true] {
        let mut game = game();
        game.app.add_observer(|_: On<Remove<Health>>, mut next: ResMut<NextState<Screen>>| {
            next.set(Screen::Dead);
        });
        let unit = game.spawn(());
        let frame = game.run(2);
        game.set(unit, Health(1));
        game.run(2);
        if is_rollback {
            Playback::roll_back(game.world(), frame, |_, _| ()).unwrap();
        } else {
            game.seek(frame);
            game.resume();
        }
        game.run(2);
        assert_eq!(game.get::<Health>(unit), None);
        assert_eq!(game.world().resource::<Entered>().0, []);
    }
}

#[test]
fn the_clock_stays_paused_in_a_frame_of_the_state_that_paused_it() {
    let mut game = game();
    game.app.add_systems(OnEnter(Screen::Dead), |mut time: ResMut<Time<Virtual>>| time.pause());
    game.run(3);
    go_to(&mut game, Screen::Dead);
    let last = game.run(3);
    for (frame, screen) in [(last, Screen::Dead), (1, Screen::Playing)] {
        game.seek(frame);
        game.resume();
        let is_paused = game.world().resource::<Time<Virtual>>().is_paused();
        assert_eq!((state(&mut game), is_paused), (Some(screen), screen == Screen::Dead));
    }
}

#[test]
fn the_clock_stays_paused_when_a_clear_has_numbered_the_frames_anew() {
    let mut game = game();
    game.app.add_systems(OnEnter(Screen::Dead), |mut time: ResMut<Time<Virtual>>| time.pause());
    game.run(10);
    go_to(&mut game, Screen::Dead);
    game.run(3);
    game.control(|playback, commands| playback.clear(commands));
    (0..2).for_each(|_| game.control(|playback, commands| playback.commit(commands)));
    game.seek(0);
    game.resume();
    assert!(game.world().resource::<Time<Virtual>>().is_paused());
}

#[test]
fn a_resume_in_an_earlier_visit_of_the_state_restarts_the_clock() {
    let mut game = game();
    game.app.add_systems(OnExit(Screen::Menu), |mut time: ResMut<Time<Virtual>>| time.pause());
    for screen in [Screen::Menu, Screen::Playing] {
        game.run(3);
        go_to(&mut game, screen);
    }
    game.run(3);
    game.seek(2);
    game.resume();
    assert_eq!(game.run(3), 5);
}
