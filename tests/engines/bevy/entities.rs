//! Spawns, despawns, components and resources.

use super::game::*;

#[test]
fn an_entity_despawned_by_the_command_returns_whole() {
    let mut game = Game::new();
    let vase = game.spawn((Health(3), Sprite("vase")));
    game.run(1);
    game.despawn(vase);
    game.despawn(vase);
    game.run(1);
    assert_eq!(game.all::<Sprite>(), []);

    game.seek(1);
    assert_eq!(game.all::<Sprite>(), [vase]);
    assert_eq!(game.get(vase), Some(&Health(3)));
    game.seek(2);
    assert_eq!(game.all::<Sprite>(), []);
}

#[test]
fn a_spawn_is_undone_and_redone_even_with_no_registered_component() {
    let mut game = Game::new();
    game.run(1);
    let spark = game.spawn(Sprite("spark"));
    game.run(1);
    game.seek(1);
    assert!(!game.is_visible(spark));
    game.seek(2);
    assert_eq!(game.all::<Sprite>(), [spark]);
    game.seek(0);
    game.resume();
    assert!(!game.exists(spark), "no frame reaches it any more");
}

#[test]
fn a_kept_entity_is_despawned_once_the_window_or_a_clear_passes_it() {
    let mut game = Game::with(RewindPlugin::default().with_window(5).unwrap());
    let [early, late] = [1, 2].map(|health| game.spawn(Health(health)));
    game.run(1);
    game.despawn(early);
    game.run(4);
    assert!(game.exists(early));
    game.despawn(late);
    game.run(1);
    assert_eq!((game.exists(early), game.exists(late)), (false, true));
    game.control(Playback::clear);
    assert_eq!((game.exists(late), game.playback().range()), (false, None));
    assert_eq!(game.run(1), 1);
}

#[test]
fn a_plain_despawn_returns_under_a_new_id_that_fields_follow() {
    #[derive(Resource, Recordable)]
    struct Selection(Vec<Entity>);

    let mut game = Game::new();
    let prey = game.spawn((Health(7), Sprite("prey")));
    let hunter = game.spawn(Target(prey));
    game.app.insert_resource(Selection(vec![prey])).rewind_resource::<Selection>();
    game.run(1);
    for _ in 0..2 {
        let current = game.playback().current_entity(prey).unwrap();
        game.world().despawn(current);
        game.run(2);
        game.seek(1);
        let revived = game.playback().current_entity(prey).unwrap();
        assert_ne!(revived, current);
        assert_eq!((game.get(revived), game.get::<Sprite>(revived)), (Some(&Health(7)), None));
        assert_eq!(game.get(hunter), Some(&Target(revived)));
        assert_eq!(game.world().resource::<Selection>().0, [revived]);
        game.resume();
        game.run(1);
    }
}

#[test]
fn unmarked_entities_are_never_touched() {
    let mut game = Game::new();
    let camera = game.world().spawn(at(0.0)).id();
    game.run(1);
    game.set(camera, at(5.0));
    let menu = game.world().spawn(Health(1)).id();
    game.run(1);
    game.seek(0);
    assert_eq!((game.x(camera), game.all::<Health>()), (5.0, vec![menu]));
}

#[test]
fn every_kind_of_component_is_inserted_changed_and_removed() {
    let mut game = Game::new();
    let unit = game.spawn(Sprite("unit"));
    game.run(1);
    for value in [1, 2] {
        game.set(unit, (Health(value), Team(value), Stunned(value)));
        game.run(1);
    }
    game.world().entity_mut(unit).remove::<(Health, Team, Stunned)>();
    game.run(1);
    for (frame, value) in [(2, Some(1)), (3, Some(2)), (1, None), (3, Some(2)), (4, None)] {
        game.seek(frame);
        assert_eq!(game.get(unit).copied(), value.map(Health));
        assert_eq!(game.get(unit).copied(), value.map(Team));
        assert_eq!(game.get(unit).copied(), value.map(Stunned));
        assert_eq!(game.get(unit), Some(&Sprite("unit")));
    }
}

#[test]
fn a_resource_is_inserted_changed_and_removed() {
    let mut game = Game::new();
    game.run(1);
    game.world().insert_resource(Score(1));
    game.run(1);
    game.world().resource_mut::<Score>().0 = 2;
    game.run(1);
    game.world().remove_resource::<Score>();
    game.run(1);
    for (frame, score) in [(2, Some(1)), (3, Some(2)), (1, None), (3, Some(2)), (4, None)] {
        assert_eq!(game.playback().get_resource(frame), Ok(score.map(Score)));
        game.seek(frame);
        assert_eq!(game.world().get_resource(), score.map(Score).as_ref());
    }
}

#[test]
fn foreign_types_are_recorded_through_a_schema() {
    #[derive(Resource, Clone, PartialEq)]
    struct Weather(&'static str);

    let mut game = Game::new();
    game.app.rewind_component_with::<Name>(recorder::schema::opaque());
    game.app.rewind_resource_with::<Weather>(recorder::schema::opaque());
    let frog = game.spawn(());
    for (name, weather) in [("frog", "rain"), ("prince", "sun")] {
        game.set(frog, Name::new(name));
        game.world().insert_resource(Weather(weather));
        game.run(1);
    }
    game.seek(1);
    assert_eq!(game.get::<Name>(frog).unwrap().as_str(), "frog");
    assert_eq!(game.world().resource::<Weather>().0, "rain");
}

#[test]
fn an_entity_that_the_game_disabled_is_recorded_and_stays_disabled() {
    let mut game = Game::new();
    let sleeper = game.spawn((Health(1), Disabled));
    game.run(1);
    game.set(sleeper, Health(2));
    game.run(1);
    game.despawn(sleeper);
    game.run(1);
    game.seek(1);
    assert_eq!((game.get(sleeper), game.is_visible(sleeper)), (Some(&Health(1)), false));
}

#[test]
fn what_required_components_and_observers_add_to_a_restore_is_undone() {
    #[derive(Component, Recordable)]
    #[require(Health(100))]
    struct Boss;

    let mut game = Game::new();
    game.app.rewind_component::<Boss>().add_observer(
        |_: On<Add<Boss>>, _: Res<Playback>, mut commands: Commands| {
            commands.spawn((Team(0), Rewind));
        },
    );
    let boss = game.spawn(Boss);
    game.world().entity_mut(boss).remove::<Health>();
    game.run(1);
    let minions = game.all::<Team>();
    game.world().entity_mut(boss).remove::<Boss>();
    game.run(1);
    game.seek(1);
    assert_eq!((game.all::<Boss>(), game.all::<Health>()), (vec![boss], vec![]));
    assert_eq!((minions.len(), game.all::<Team>()), (1, minions));
}

#[test]
fn query_order_on_resume_is_that_of_the_frame() {
    let mut game = Game::new();
    let units: Vec<_> = (0..20).map(|health| game.spawn(Health(health))).collect();
    game.run(1);
    [3, 11, 0].into_iter().for_each(|index| game.despawn(units[index]));
    game.set(units[7], Team(1));
    game.run(1);
    game.seek(1);
    game.resume();
    assert_eq!(game.all::<Health>(), units);
}

#[test]
fn the_game_is_told_of_an_entity_that_came_back_bare_and_can_dress_it() {
    let mut game = Game::new();
    game.app.add_observer(|bare: On<CameBackBare>, all: Query<&Health>, mut commands: Commands| {
        assert_eq!(all.get(bare.entity), Ok(&Health(1)));
        commands.entity(bare.entity).insert(Sprite("new"));
    });
    let [lost, kept] = [1, 2].map(|health| game.spawn((Health(health), Sprite("old"))));
    game.run(1);
    game.world().despawn(lost);
    game.despawn(kept);
    game.run(1);
    game.seek(1);
    let lost = game.playback().current_entity(lost).unwrap();
    assert_eq!([lost, kept].map(|it| game.get::<Sprite>(it).unwrap().0), ["new", "old"]);
}

#[test]
fn a_resource_that_a_restore_has_put_back_in_vain_comes_back_in_the_next_step() {
    #[derive(Resource, Recordable)]
    struct Rival(u32);

    let mut game = Game::new();
    game.app.rewind_resource::<Rival>().insert_resource(Rival(1)).insert_resource(Score(1));
    game.run(3);
    game.world().remove_resource::<Score>();
    game.world().remove_resource::<Rival>();
    game.run(1);
    game.app.add_observer(|_: On<Add<Rival>>, mut commands: Commands| {
        commands.remove_resource::<Score>()
    });
    game.seek(3);
    assert_eq!(game.world().get_resource::<Score>(), None);
    game.seek(2);
    assert_eq!(game.world().get_resource(), Some(&Score(1)));
}
