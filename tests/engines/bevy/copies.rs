//! What comes back from a plain `despawn`.

use std::sync::Arc;

use super::game::*;
use super::relationships::{ItemOf, items};

#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, Rewind)]
struct Brick;

#[derive(Component, Clone, Debug, PartialEq)]
struct Coins(u32);

#[derive(Component, Clone)]
struct Texture(#[expect(dead_code, reason = "only counted")] Arc<()>);

#[derive(Component, Clone, Debug, PartialEq)]
struct LooksAt(#[entities] Entity);

#[derive(Resource, Default)]
struct Count(u32);

fn copying(plugin: RewindPlugin) -> Game {
    let mut game = Game::with(plugin.with_despawn_copies());
    game.app.init_resource::<Count>();
    game.app.add_observer(|_: On<CameBackBare>, mut count: ResMut<Count>| count.0 += 1);
    game
}

fn now(game: &Game, entity: Entity) -> Entity {
    game.playback().current_entity(entity).unwrap()
}

#[test]
fn an_entity_comes_back_with_all_that_can_be_cloned_again_and_again() {
    let mut game = copying(RewindPlugin::default());
    let brick = game.spawn((Brick, Coins(1), Name::new("brick"), Health(1)));
    game.run(1);
    for coins in 2..5 {
        let entity = now(&game, brick);
        game.set(entity, Coins(coins));
        game.run(1);
        game.world().despawn(entity);
        game.run(1);
        assert_eq!(game.all::<Brick>(), []);
        game.seek(1);
        game.resume();
        let entity = now(&game, brick);
        assert_eq!((game.all::<Brick>(), game.get(entity)), (vec![entity], Some(&Coins(coins))));
        assert_eq!(game.get::<Name>(entity).unwrap().as_str(), "brick");
    }
    assert_eq!((take_warnings(), game.world().resource::<Count>().0), (vec![], 0));
}

#[test]
fn descendants_come_back_in_order_and_every_reference_to_them_follows() {
    let mut game = copying(RewindPlugin::default());
    game.app.rewind_relationship::<ItemOf>();
    let tank = game.spawn(at(1.0));
    let [hull, turret] = [2.0, 3.0].map(|x| game.world().spawn((at(x), ChildOf(tank))).id());
    let flag = game.spawn(ChildOf(hull));
    game.world().spawn((Coins(5), ItemOf(tank)));
    game.set(turret, LooksAt(tank));
    game.set(tank, Target(turret));
    for _ in 0..2 {
        game.run(1);
        let entity = now(&game, tank);
        game.world().despawn(entity);
        game.run(1);
        game.seek(1);
        game.resume();

        let tank = now(&game, tank);
        let [hull, turret] = game.children(tank)[..] else { panic!() };
        assert_eq!([hull, turret].map(|it| game.x(it)), [2.0, 3.0]);
        assert_eq!(
            (game.get(tank), game.get(turret)),
            (Some(&Target(turret)), Some(&LooksAt(tank)))
        );
        assert_eq!(game.children(hull), [now(&game, flag)]);
        assert_eq!(game.get(items(&game, tank)[0]), Some(&Coins(5)));
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn what_cannot_come_back_is_named_once_with_or_without_copies() {
    let copies = (copying(RewindPlugin::default()), &["Sprite`"][..]);
    for (mut game, names) in [copies, (Game::new(), &["Children`", "Coins`", "Sprite`"])] {
        for _ in 0..2 {
            let brick = game.spawn((at(0.0), Coins(1), Sprite("brick"), children![()]));
            game.run(1);
            game.world().despawn(brick);
        }
        let unrecorded = game.spawn(Brick);
        game.despawn(unrecorded);
        let warnings = take_warnings();
        assert_eq!(warnings.len(), names.len(), "{warnings:?}");
        assert!(names.iter().all(|name| warnings.iter().any(|it| it.contains(name))));
    }
}

#[test]
fn the_game_notices_no_copy_and_a_type_that_it_observes_has_to_be_named() {
    for is_named in [false, true] {
        let mut game = copying(RewindPlugin::default());
        game.app.insert_resource(Score(0));
        game.app.add_observer(|_: On<Add<Coins>>, mut score: ResMut<Score>| score.0 += 1);
        if is_named {
            game.app.copy_on_despawn::<Coins>();
        }
        let brick = game.spawn(Coins(1));
        game.run(2);
        game.world().despawn(brick);
        assert_eq!(game.world().resource::<Score>().0, 1);
        game.seek(1);
        assert_eq!(game.get::<Coins>(now(&game, brick)).is_some(), is_named);
        let unless_named = usize::from(!is_named);
        assert_eq!(take_warnings().len(), unless_named);
        assert_eq!(game.world().resource::<Count>().0 as usize, unless_named);
    }
}

#[test]
fn copies_go_with_the_frames_that_could_ask_for_them() {
    let mut game = copying(RewindPlugin::default().with_window(5).unwrap());
    let texture = Arc::new(());
    let play = |game: &mut Game| {
        for round in 0..200 {
            let part = (Texture(texture.clone()), Coins(round));
            let brick = game.spawn((part.clone(), Brick, children![part]));
            game.run(1);
            if round % 3 == 0 {
                game.despawn(brick)
            } else {
                _ = game.world().despawn(brick)
            }
            if round % 7 == 0 {
                game.seek(game.playback().frame() - 1);
                game.resume();
            }
        }
        game.all::<Brick>().into_iter().for_each(|brick| _ = game.world().despawn(brick));
        game.run(6);
        assert_eq!(Arc::strong_count(&texture), 1);
        game.world().iter_entities().count()
    };
    let entities = play(&mut game);
    assert!(play(&mut game) <= entities + 4);
}

#[derive(EntityEvent)]
struct Touched(Entity);

fn count_touch(_: On<Touched>, mut count: ResMut<Count>) {
    count.0 += 1;
}

fn touches(game: &mut Game, entity: Entity) -> u32 {
    game.world().trigger(Touched(entity));
    std::mem::take(&mut game.world().resource_mut::<Count>().0)
}

#[test]
fn observers_come_back_with_their_entity_and_go_with_its_last_frame() {
    let mut game = copying(RewindPlugin::default().with_window(10).unwrap());
    let others = game.all::<Observer>().len();
    let coin = game.spawn(at(0.0));
    game.world().spawn(ChildOf(coin)).observe(count_touch);
    game.run(1);
    for observers in 1..4 {
        let entity = now(&game, coin);
        game.world().entity_mut(entity).observe(count_touch);
        let frame = game.run(2);
        game.world().despawn(entity);
        game.run(2);
        game.seek(frame);
        game.resume();
        let entity = now(&game, coin);
        let child = game.children(entity)[0];
        assert_eq!((touches(&mut game, entity), touches(&mut game, child)), (observers, 1));
    }
    let entity = now(&game, coin);
    game.world().despawn(entity);
    game.run(12);
    assert_eq!((game.all::<Observer>().len(), take_warnings()), (others, vec![]));
}

#[test]
fn an_observer_that_is_attached_again_on_revival_is_not_doubled() {
    let mut game = copying(RewindPlugin::default());
    game.app.add_observer(|added: On<Add<Health>>, mut commands: Commands| {
        commands.entity(added.entity).observe(count_touch);
    });
    let coin = game.spawn(Health(1));
    let frame = game.run(2);
    game.world().despawn(coin);
    game.run(2);
    game.seek(frame);
    game.resume();
    let entity = now(&game, coin);
    assert_eq!(touches(&mut game, entity), 1);
}

#[test]
fn without_copies_the_loss_of_observers_is_named() {
    let mut game = Game::new();
    let coin = game.spawn(at(0.0));
    game.world().entity_mut(coin).observe(count_touch);
    game.run(1);
    game.world().despawn(coin);
    assert!(matches!(&take_warnings()[..], [warning] if warning.contains("ObservedBy")));
}

#[test]
fn a_source_is_copied_though_the_list_of_its_target_is_left_out() {
    let mut game = copying(RewindPlugin::default());
    game.app.rewind_relationship::<ItemOf>().skip_on_despawn::<Children>();
    let tank = game.spawn(children![()]);
    game.world().spawn(ItemOf(tank));
    game.run(2);
    game.world().spawn((Coins(5), ChildOf(tank)));
    let frame = game.run(1);
    game.world().despawn(tank);
    game.run(1);
    game.seek(frame);
    assert_eq!(game.get(game.children(now(&game, tank))[1]), Some(&Coins(5)));
}

#[test]
fn a_copy_is_as_the_last_frame_had_it_however_the_family_has_changed() {
    type Edit = fn(&mut World, [Entity; 4]);
    let edits: [(&str, Edit); 7] = [
        ("changed", |world, [_, _, grandchild, _]| {
            world.get_mut::<Coins>(grandchild).unwrap().0 = 7
        }),
        ("added", |world, [_, child, ..]| _ = world.entity_mut(child).insert(Coins(7))),
        ("spawned", |world, [_, child, ..]| _ = world.spawn((Coins(7), ChildOf(child)))),
        ("adopted", |world, [_, child, _, other]| {
            _ = world.entity_mut(other).insert(ChildOf(child))
        }),
        ("adopted by a leaf", |world, [_, _, grandchild, other]| {
            world.entity_mut(other).insert(ChildOf(grandchild));
        }),
        ("unmarked", |world, [root, .., other]| {
            world.entity_mut(other).insert((Immune, ChildOf(root)));
            world.run_schedule(bevy_app::FixedMain);
            world.entity_mut(other).remove::<Immune>();
        }),
        ("changed while immune", |world, [root, _, grandchild, _]| {
            world.entity_mut(root).insert(Immune);
            world.get_mut::<Coins>(grandchild).unwrap().0 = 7;
            (0..2).for_each(|_| world.run_schedule(bevy_app::FixedMain));
            world.entity_mut(root).remove::<Immune>();
        }),
    ];
    for (name, edit) in edits {
        let mut game = copying(RewindPlugin::default());
        let root = game.spawn(Health(1));
        let child = game.world().spawn(ChildOf(root)).id();
        let grandchild = game.world().spawn((Coins(1), ChildOf(child))).id();
        let stranger = game.world().spawn_empty().id();
        let other = game.world().spawn((Coins(7), ChildOf(stranger))).id();
        game.run(3);
        edit(game.world(), [root, child, grandchild, other]);
        let frame = game.run(1);
        let purses = |game: &mut Game| {
            let holders = game.all::<Coins>().into_iter();
            let mut coins: Vec<_> = holders.map(|it| game.get::<Coins>(it).unwrap().0).collect();
            coins.sort_unstable();
            coins
        };
        let before = purses(&mut game);
        game.world().despawn(root);
        game.run(1);
        assert_ne!(purses(&mut game), before, "{name}");
        game.seek(frame);
        assert_eq!(purses(&mut game), before, "{name}");
    }
}
