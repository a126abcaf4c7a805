//! Parents, children and their order.

use super::game::*;

#[test]
fn a_despawned_family_returns_whole_and_in_order() {
    let mut game = Game::new();
    let level = game.world().spawn_empty().id();
    let ships = [0, 1, 2].map(|_| game.spawn(ChildOf(level)));
    let gun = game.spawn((Sprite("gun"), ChildOf(ships[1])));
    let hull = game.world().spawn((Sprite("hull"), ChildOf(ships[1]))).id();
    let flag = game.spawn((Sprite("flag"), ChildOf(hull)));
    game.run(1);
    game.despawn(ships[1]);
    game.run(1);
    assert_eq!((game.all::<Sprite>(), game.children(level)), (vec![], vec![ships[0], ships[2]]));

    game.seek(1);
    assert_eq!(game.all::<Sprite>().len(), 3);
    assert_eq!(game.children(level), ships);
    assert_eq!((game.children(ships[1]), game.children(hull)), (vec![gun, hull], vec![flag]));

    game.seek(2);
    game.control(Playback::clear);
    assert!([ships[1], gun, hull, flag].iter().all(|&entity| !game.exists(entity)));
}

#[test]
fn a_plainly_despawned_family_returns_in_order() {
    let mut game = Game::new();
    let parent = game.spawn(());
    let children = [0, 1, 2].map(|_| game.spawn(ChildOf(parent)));
    game.world().get_mut::<Children>(parent).unwrap().swap(0, 2);
    game.run(1);
    game.world().despawn(parent);
    game.run(1);
    game.seek(1);
    let now = |entity| game.playback().current_entity(entity).unwrap();
    assert_eq!(game.children(now(parent)), [2, 1, 0].map(|index| now(children[index])));
}

#[test]
fn a_child_outlives_a_parent_that_is_rewound_away() {
    let mut game = Game::new();
    let rider = game.spawn(Health(1));
    let camera = game.world().spawn(Immune).id();
    game.run(1);
    let horse = game.spawn(Health(2));
    game.world().entity_mut(horse).add_children(&[rider, camera]);
    game.run(1);
    game.seek(1);
    game.resume();
    assert!(!game.exists(horse) && game.is_visible(rider) && game.is_visible(camera));
    assert_eq!(game.get::<ChildOf>(rider), None);
}

#[test]
fn global_transforms_follow_moves_reparenting_and_revival() {
    let mut game = Game::new();
    let [left, right] = [10.0, 20.0].map(|x| game.spawn(at(x)));
    let child = game.spawn((at(1.0), ChildOf(left)));
    game.run(1);
    game.set(left, at(30.0));
    game.run(1);
    game.set(child, ChildOf(right));
    game.run(1);
    game.despawn(right);
    game.run(1);
    for (frame, x) in [(1, 11.0), (3, 21.0), (2, 31.0), (1, 11.0)] {
        game.seek(frame);
        game.run(1);
        assert_eq!(game.get::<GlobalTransform>(child).unwrap().translation().x, x);
    }
}

#[test]
fn a_transform_is_not_blended_from_one_parent_to_another() {
    let mut game = Game::new();
    let [hand, bag] = [100.0, 200.0].map(|x| game.spawn(at(x)));
    let item = game.spawn(at(0.0));
    game.run(1);
    let parents = [Some(hand), Some(hand), Some(bag), None, None];
    for (parent, x) in parents.into_iter().zip([2.0, 4.0, 6.0, 8.0, 10.0]) {
        game.world().entity_mut(item).insert(at(x)).remove::<ChildOf>();
        parent.into_iter().for_each(|parent| game.set(item, ChildOf(parent)));
        game.run(1);
    }
    for (frame, x) in (1..).zip([0.0, 3.0, 4.0, 6.0, 9.0]) {
        game.seek(frame);
        game.play(0.5);
        game.run(1);
        assert_eq!(game.x(item), x, "after {frame}");
    }
}

#[test]
fn a_transform_is_not_blended_to_a_parent_that_is_committed_in_a_pause() {
    let mut game = Game::new();
    let [hand, item] = [100.0; 2].map(|x| game.spawn(at(x)));
    let start = game.run(2);
    game.pause();
    game.control(|playback, commands| {
        commands.entity(item).insert((at(0.0), ChildOf(hand)));
        playback.commit(commands);
        playback.pause(commands).unwrap();
    });
    game.seek(start);
    game.play(0.5);
    game.run(1);
    assert_eq!(game.x(item), 100.0);
}
