//! Saving an app's history, and loading it into another.

use std::io::Cursor;

use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use recorder::file::Error;

use super::game::*;

#[path = "../../files/forged/seal.rs"]
pub(super) mod seal;

fn save(game: &mut Game) -> Vec<u8> {
    let mut file = Vec::new();
    game.world().resource_mut::<Playback>().save(&mut file).unwrap();
    file
}

const HIERARCHY: &[u8] = include_bytes!("../../files/format_1/bevy_hierarchy.rec");
const MESSAGES: &[u8] = include_bytes!("../../files/format_1/bevy_messages.rec");
const STATES: &[u8] = include_bytes!("../../files/format_1/bevy_states.rec");

fn named(game: &mut Game, name: &str) -> Option<Entity> {
    let mut all = game.world().query::<(Entity, &Name)>();
    all.iter(game.world()).find(|it| it.1.as_str() == name).map(|it| it.0)
}

#[derive(Resource, Recordable, Debug, PartialEq)]
struct Leader(Entity);

/// With a level that is outside time, after `strangers` other such entities.
fn game(strangers: usize) -> (Game, Entity) {
    let mut game = Game::new();
    game.app.rewind_component::<Name>().rewind_resource::<Leader>().add_systems(FixedUpdate, walk);
    game.app.add_observer(|bare: On<CameBackBare>, mut commands: Commands| {
        commands.entity(bare.entity).insert(Sprite("dressed"));
    });
    (0..strangers).for_each(|_| _ = game.world().spawn(Sprite("menu")));
    let level = game.world().spawn(Transform::IDENTITY).id();
    game.world().resource_mut::<Playback>().name_outsider(level, "level").unwrap();
    (game, level)
}

#[test]
fn entities_resources_and_the_hierarchy_come_into_a_running_game() {
    let (mut first, level) = game(0);
    let hero = first.spawn((Name::new("hero"), at(0.0), Team(1), ChildOf(level)));
    let [hat, pet] =
        ["hat", "pet"].map(|it| first.spawn((Name::new(it), Target(hero), ChildOf(hero))));
    first.world().insert_resource(Score(1));
    first.run(5);
    first.world().entity_mut(hero).insert_children(0, &[pet]).insert(Stunned(2));
    first.world().insert_resource(Leader(hero));
    first.run(5);
    first.despawn(hat);
    first.world().remove_resource::<Score>();
    first.run(5);
    let file = save(&mut first);

    for file in [&file[..], HIERARCHY] {
        let (mut game, level) = game(3);
        let old = game.spawn(Health(9));
        game.world().insert_resource(Score(77));
        game.run(3);
        game.pause();
        let report = Playback::load(game.world(), file).unwrap();
        assert_eq!(
            (report.to_string(), game.playback().frame()),
            ("read frames 0..=15".into(), 15)
        );
        let [hero, pet] = ["hero", "pet"].map(|it| named(&mut game, it).unwrap());
        assert_eq!((game.children(level), game.children(hero)), (vec![hero], vec![pet]));
        assert_eq!(
            (game.x(hero), game.get(hero), game.get(pet)),
            (15.0, Some(&Stunned(2)), Some(&Target(hero)))
        );
        assert_eq!(game.world().get_resource(), Some(&Leader(hero)));
        assert!(!game.exists(old) && !game.world().contains_resource::<Score>());
        assert_eq!((game.all::<Sprite>().len(), game.get(pet)), (5, Some(&Sprite("dressed"))));

        game.seek(7);
        let hat = named(&mut game, "hat").unwrap();
        assert_eq!(
            (game.children(hero), game.world().get_resource()),
            (vec![pet, hat], Some(&Score(1)))
        );
        game.seek(2);
        game.resume();
        assert_eq!((game.run(2), game.x(hero), game.children(hero)), (4, 4.0, vec![hat, pet]));
        assert!(!game.world().contains_resource::<Leader>());
        assert_eq!(take_warnings(), [""; 0]);

        let file = save(&mut game);
        assert_eq!(Playback::load(first.world(), &file[..]).unwrap().frames, 0..=4);
        assert_eq!(first.all::<Name>().len(), 3);
    }
}

#[test]
fn a_child_of_an_entity_that_no_file_has_is_loaded_without_a_parent() {
    let (mut first, level) = game(0);
    let unnamed = first.world().spawn_empty().id();
    let hero = first.spawn((Name::new("hero"), at(0.0), ChildOf(unnamed)));
    for parent in [level, unnamed] {
        first.run(2);
        first.set(hero, ChildOf(parent));
    }
    first.run(2);

    let (mut game, level) = game(1);
    Playback::load(game.world(), &save(&mut first)[..]).unwrap();
    let hero = named(&mut game, "hero").unwrap();
    for (frame, parent) in [(6, None), (3, Some(ChildOf(level))), (2, None), (1, None)] {
        game.seek(frame);
        assert_eq!((game.get(hero), game.x(hero)), (parent.as_ref(), frame as f32));
    }
    game.resume();
    assert_eq!((game.run(1), game.get::<ChildOf>(hero)), (2, None));
    assert!(matches!(&take_warnings()[..], [warning] if warning.contains("`name_outsider`")));
}

#[test]
fn a_stream_follows_pauses_and_rewinds() {
    let (mut first, _) = game(0);
    let hero = first.spawn((Name::new("hero"), at(0.0)));
    let stream = first.world().resource_mut::<Playback>().stream(Vec::new()).unwrap();
    first.run(5);
    first.set(hero, Health(1));
    first.pause();
    first.resume();
    first.run(5);
    first.spawn(Name::new("never"));
    first.pause();
    first.seek(7);
    first.resume();
    first.run(1);
    first.set(hero, Health(2));
    first.pause();
    assert_eq!(first.world().resource_mut::<Playback>().save_span(Vec::new(), 3..).ok(), Some(()));
    assert_eq!(first.get(hero), Some(&Health(2)));

    let (mut game, _) = game(1);
    Playback::recover(game.world(), Cursor::new(stream.finish().unwrap())).unwrap();
    let hero = named(&mut game, "hero").unwrap();
    for frame in (0..=8).rev() {
        assert_eq!((game.playback().frame(), game.all::<Name>().len()), (frame, 1));
        assert_eq!(
            (game.x(hero), game.get(hero)),
            (frame as f32, (frame > 5).then_some(&Health(1)))
        );
        game.seek(frame.saturating_sub(1));
    }
}

#[test]
fn a_refused_file_leaves_the_game_running() {
    let (mut game, _) = game(0);
    let hero = game.spawn(at(0.0));
    game.run(3);
    let file = save(&mut game);
    assert!(matches!(Playback::load(game.world(), &file[..file.len() - 1]), Err(Error::CutShort)));
    assert_eq!((game.run(2), game.x(hero)), (5, 5.0));
}

#[test]
fn a_message_in_flight_is_read_after_a_load() {
    #[derive(Message, Recordable, Clone, Debug, PartialEq)]
    struct Hit(Entity);

    fn take_hits(mut hits: MessageReader<Hit>, mut all: Query<&mut Health>) {
        hits.read().for_each(|hit| all.get_mut(hit.0).unwrap().0 -= 1);
    }
    fn strike(mut hits: MessageWriter<Hit>, all: Query<Entity, With<Health>>) {
        hits.write_batch(all.iter().map(Hit));
    }
    let [mut first, mut second, mut third] = [0, 2, 1].map(|strangers| {
        let (mut game, _) = game(strangers);
        game.app
            .rewind_message::<Hit>()
            .add_systems(FixedUpdate, (take_hits, strike).chain().run_if(is_recording));
        game
    });
    first.spawn((Name::new("hero"), Health(100)));
    first.run(10);
    let file = save(&mut first);
    for (game, file) in [(&mut second, &file[..]), (&mut third, MESSAGES)] {
        Playback::load(game.world(), file).unwrap();
        assert_eq!(game.playback().messages::<Hit>().count(), 10);
        game.resume();
    }
    for game in [&mut first, &mut second, &mut third] {
        let (frame, hero) = (game.run(3), named(game, "hero").unwrap());
        assert_eq!((frame, game.get(hero)), (13, Some(&Health(88))));
    }
}

#[derive(States, Recordable, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Playing,
    Dead,
}

#[derive(SubStates, Recordable, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[source(Screen = Screen::Playing)]
enum Wave {
    #[default]
    First,
    Boss,
}

#[derive(Recordable, Clone, Debug, PartialEq, Eq, Hash)]
struct Alive;

impl ComputedStates for Alive {
    type SourceStates = Screen;

    fn compute(screen: Screen) -> Option<Self> {
        (screen == Screen::Playing).then_some(Self)
    }
}

#[test]
fn states_are_saved_with_their_past_and_their_next() {
    fn look(game: &mut Game) -> (Screen, Option<Wave>, Option<Wave>, bool) {
        let world = game.world();
        let wave = world.get_resource::<State<Wave>>().map(|it| **it);
        let previous = world.get_resource::<PreviousState<Wave>>().map(|it| **it);
        (
            **world.resource::<State<Screen>>(),
            wave,
            previous,
            world.contains_resource::<State<Alive>>(),
        )
    }
    let script = |playback: Res<Playback>,
                  mut screen: ResMut<NextState<Screen>>,
                  mut wave: ResMut<NextState<Wave>>| {
        match playback.frame() {
            2 => wave.set(Wave::Boss),
            5 => screen.set(Screen::Dead),
            _ => {}
        }
    };
    let [mut first, mut second] = [(); 2].map(|()| {
        let (mut game, _) = game(0);
        game.app.add_plugins(StatesPlugin).init_state::<Screen>().rewind_saved_state::<Screen>();
        game.app.add_sub_state::<Wave>().rewind_saved_state::<Wave>();
        game.app.add_computed_state::<Alive>().rewind_saved_computed_state::<Alive>();
        game.app.add_systems(FixedUpdate, script.run_if(is_recording));
        game
    });
    let frames: Vec<_> = (0..9).map(|_| (first.run(1), look(&mut first))).collect();
    assert_eq!(frames[8].1, (Screen::Dead, None, Some(Wave::Boss), false));
    second.run(1);
    let file = save(&mut first);
    for file in [&file[..], STATES] {
        Playback::load(second.world(), file).unwrap();
        for &(frame, expected) in frames.iter().rev() {
            second.seek(frame);
            assert_eq!(look(&mut second), expected, "in {frame}");
        }
        second.seek(6);
        second.resume();
        assert_eq!((second.run(1), look(&mut second)), frames[6]);
        assert!(second.world().contains_resource::<PreviousState<Alive>>());
        second.seek(3);
        assert!(!second.world().contains_resource::<PreviousState<Alive>>());
    }
}

#[test]
fn a_state_that_cannot_be_saved_is_named_with_the_fix() {
    let (mut game, _) = game(0);
    game.app.add_plugins(StatesPlugin).init_state::<Screen>().rewind_state::<Screen>();
    let error = game.world().resource_mut::<Playback>().check_saveable().unwrap_err().to_string();
    assert!(error.contains("Screen`: derive `Recordable` for it, and use `rewind_saved_state`"));
}

#[test]
fn a_forged_file_is_refused_or_works() {
    let mut random = fastrand::Rng::with_seed(1);
    let accepted = (0..300).filter(|_| {
        let (mut file, (mut game, _)) = (HIERARCHY.to_vec(), game(1));
        for _ in 0..random.u8(1..3) {
            file[random.usize(..HIERARCHY.len())] ^= 1 << random.u8(..8);
        }
        let Ok(report) = Playback::load(game.world(), &seal::seal(&file)[..]) else { return false };
        for frame in [*report.frames.start(), random.u64(report.frames)] {
            game.seek(frame);
        }
        game.resume();
        game.run(2);
        save(&mut game).len() > 100
    });
    assert!(accepted.count() > 10);
    take_warnings();
}
