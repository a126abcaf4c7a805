//! What other plugins see of an entity that is kept for a rewind.

use std::sync::Arc;

use super::game::*;

#[derive(Component)]
struct Lamp(#[expect(dead_code, reason = "only counted")] Arc<()>);

#[test]
fn a_component_that_is_removed_while_hidden_comes_back_or_is_dropped() {
    let mut game = Game::new();
    game.app.remove_while_hidden::<Lamp>();
    let (car, bulb) = (game.spawn(()), Arc::new(()));
    let lamp = game.world().spawn((Lamp(bulb.clone()), ChildOf(car))).id();
    game.run(1);
    game.despawn(car);
    game.run(1);
    assert!(game.get::<Lamp>(lamp).is_none() && game.get::<Hidden>(lamp).is_some());
    game.seek(1);
    assert_eq!(game.all::<Lamp>(), [lamp]);
    game.seek(2);
    game.control(Playback::clear);
    assert_eq!(Arc::strong_count(&bulb), 1);
}

#[test]
fn an_observer_that_cleans_up_can_see_the_entity_and_that_it_was_hidden() {
    #[derive(Resource, Default)]
    struct Seen(Vec<(&'static str, bool)>);

    let mut game = Game::with(RewindPlugin::default().with_window(2).unwrap());
    game.app.init_resource::<Seen>().add_observer(
        |it: On<Remove<Sprite>>, all: Query<(&Sprite, Has<Hidden>)>, mut seen: ResMut<Seen>| {
            seen.0
                .push(all.get(it.entity).map(|(sprite, is_hidden)| (sprite.0, is_hidden)).unwrap());
        },
    );
    let ship = game.spawn((Sprite("ship"), children![Sprite("sail")]));
    game.run(1);
    game.despawn(ship);
    game.run(3);
    assert_eq!(game.world().resource::<Seen>().0, [("ship", true), ("sail", true)]);
}

#[test]
fn a_hidden_entity_stays_gone_when_the_game_enables_it_and_returns_as_the_game_left_it() {
    let mut game = Game::new();
    let [woken, put_to_sleep] = [1, 2].map(|health| game.spawn(Health(health)));
    game.set(woken, Disabled);
    game.run(1);
    [woken, put_to_sleep].into_iter().for_each(|it| game.despawn(it));
    game.world().entity_mut(woken).remove::<Disabled>();
    game.set(put_to_sleep, Disabled);
    game.run(1);
    assert_eq!(game.all::<Health>(), []);
    game.seek(1);
    assert_eq!(game.all::<Health>(), [woken]);
}
