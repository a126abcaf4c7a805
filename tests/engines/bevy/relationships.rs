//! The game's own relationships, registered in either way.

use super::game::*;

#[derive(Component, Recordable, Clone, Debug, PartialEq)]
#[relationship(relationship_target = Inventory)]
pub struct ItemOf(pub Entity);

#[derive(Component)]
#[relationship_target(relationship = ItemOf, linked_spawn)]
pub struct Inventory(Vec<Entity>);

#[derive(Component, Recordable, Clone, Debug, PartialEq)]
#[relationship(relationship_target = Driver)]
struct Drives(Entity);

#[derive(Component)]
#[relationship_target(relationship = Drives)]
struct Driver(Entity);

fn games() -> [Game; 2] {
    let [mut typed, mut plain] = [Game::new(), Game::new()];
    typed.app.rewind_relationship::<ItemOf>().rewind_relationship::<Drives>();
    plain.app.rewind_component::<ItemOf>().rewind_component::<Drives>();
    [typed, plain]
}

pub fn items(game: &Game, owner: Entity) -> Vec<Entity> {
    game.get::<Inventory>(owner).map_or(Vec::new(), |it| it.0.clone())
}

#[test]
fn a_dropped_or_despawned_item_returns_to_its_place() {
    for mut game in games() {
        let hero = game.spawn(());
        let [a, b, c] = [0; 3].map(|_| game.spawn(ItemOf(hero)));
        game.run(1);
        game.world().entity_mut(a).remove::<ItemOf>();
        game.run(1);
        game.despawn(b);
        game.set(a, ItemOf(hero));
        assert_eq!(items(&game, hero), [c, a]);
        game.run(1);
        for (frame, expected) in [(1, &[a, b, c][..]), (3, &[c, a]), (2, &[b, c]), (1, &[a, b, c])]
        {
            game.seek(frame);
            assert_eq!(items(&game, hero), expected);
        }
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_list_that_the_game_has_rearranged_comes_back_so() {
    let [mut game, _] = games();
    let hero = game.spawn(());
    let [a, b] = [0; 2].map(|_| game.spawn(ItemOf(hero)));
    game.run(1);
    game.world().entity_mut(hero).insert_related::<ItemOf>(0, &[b]);
    game.run(1);
    game.seek(1);
    assert_eq!(items(&game, hero), [a, b]);
    game.seek(2);
    assert_eq!(items(&game, hero), [b, a]);
}

#[test]
fn drivers_who_have_swapped_or_moved_up_are_all_seated_again() {
    for (mut game, count) in
        games().into_iter().flat_map(|it| [(it, 2)]).chain(games().map(|it| (it, 30)))
    {
        let cars: Vec<_> = (0..count).map(|_| game.spawn(())).collect();
        let drivers: Vec<_> = cars.iter().map(|&car| game.spawn(Drives(car))).collect();
        let seat = |game: &mut Game, seats: Vec<Option<Entity>>| {
            drivers.iter().for_each(|&it| _ = game.world().entity_mut(it).remove::<Drives>());
            let seated = drivers.iter().zip(&seats).filter_map(|(&it, car)| Some((it, (*car)?)));
            seated.for_each(|(driver, car)| game.set(driver, Drives(car)));
            (game.run(1), seats)
        };
        let frames = [
            seat(&mut game, cars.iter().copied().map(Some).collect()),
            seat(&mut game, (1..=count).map(|next| Some(cars[next % count])).collect()),
            seat(&mut game, (1..=count).map(|next| cars.get(next).copied()).collect()),
        ];
        for (frame, seats) in [0, 1, 0, 2, 0, 2, 1].map(|index| &frames[index]) {
            game.seek(*frame);
            for (&driver, &car) in drivers.iter().zip(seats) {
                assert_eq!(game.get::<Drives>(driver).map(|it| it.0), car, "frame {frame}");
                assert!(car.is_none_or(|car| game.get::<Driver>(car).unwrap().0 == driver));
            }
        }
    }
}

#[test]
fn linked_items_leave_and_return_with_their_owner_and_a_hidden_car_has_no_driver() {
    for mut game in games() {
        let [hero, car] = [0; 2].map(|_| game.spawn(()));
        let sword = game.spawn((Sprite("sword"), ItemOf(hero)));
        let charm = game.world().spawn((Sprite("charm"), ItemOf(hero), ChildOf(hero))).id();
        let autopilot = game.world().spawn(Drives(car)).id();
        game.run(1);
        game.despawn(hero);
        game.despawn(car);
        game.run(1);
        assert_eq!((game.all::<Sprite>(), game.all::<Drives>()), (vec![], vec![]));

        game.seek(1);
        assert_eq!((items(&game, hero), game.all::<Sprite>().len()), (vec![sword, charm], 2));
        assert_eq!(game.get(autopilot), Some(&Drives(car)));
        game.seek(2);
        game.control(Playback::clear);
        assert_eq!(
            [hero, sword, charm, autopilot].map(|it| game.exists(it)),
            [false, false, false, true]
        );
    }
}

#[test]
fn a_link_between_two_hidden_families_waits_for_both() {
    let [mut game, _] = games();
    let [tank, trailer] = [0; 2].map(|_| game.spawn(()));
    let crew = game.world().spawn((ChildOf(tank), Drives(trailer))).id();
    game.run(1);
    game.despawn(trailer);
    game.despawn(tank);
    game.run(1);
    game.seek(1);
    assert_eq!(game.get(crew), Some(&Drives(trailer)));
}

#[test]
fn a_relationship_that_is_not_registered_is_named_once() {
    let mut game = Game::new();
    let hero = game.spawn(());
    let sword = game.spawn(ItemOf(hero));
    game.run(1);
    [sword, hero].into_iter().for_each(|it| game.despawn(it));
    let [warning] = &take_warnings()[..] else { panic!() };
    assert!(warning.contains("rewind_relationship::<ItemOf>()"), "{warning}");
}
