//! What comes back from a plain `despawn`, with Bevy's own components and reflection.

use bevy::camera::visibility::VisibilityClass;

use crate::headless::*;

/// Neither `Clone` nor registered.
#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
struct Loot {
    coins: u32,
    #[entities]
    lamp: Entity,
}

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone)]
struct Secret(#[reflect(ignore)] u32);

#[derive(Component, Clone, Debug, PartialEq)]
#[require(Sprite, Rewind)]
struct Brick(u32);

#[test]
fn a_brick_comes_back_with_its_sprite_its_light_and_its_loot() {
    let mut game = game();
    game.app.rewind_component::<Transform>();
    let sprite = Sprite::from_color(Color::BLACK, Vec2::ONE);
    let brick = game.spawn((Brick(1), sprite.clone(), at(3.0), Secret(7)));
    let lamp =
        game.world().spawn((PointLight { range: 3.0, ..default() }, at(1.0), ChildOf(brick))).id();
    game.set(brick, Loot { coins: 5, lamp });
    game.run(2);
    game.world().despawn(brick);
    game.run(2);
    game.seek(1);
    game.run(1);

    let [brick] = game.all::<Sprite>()[..] else { panic!() };
    let [lamp] = game.children(brick)[..] else { panic!() };
    assert_eq!((game.get(brick), game.get(brick)), (Some(&sprite), Some(&Loot { coins: 5, lamp })));
    assert_eq!((game.get(brick), game.get(brick)), (Some(&Brick(1)), Some(&Secret(7))));
    assert_eq!(game.get::<PointLight>(lamp).unwrap().range, 3.0);
    assert_eq!(game.get::<GlobalTransform>(lamp).unwrap().translation().x, 4.0);
    assert!([brick, lamp].iter().all(|&it| game.get::<InheritedVisibility>(it).unwrap().get()));
    assert_eq!(game.get::<VisibilityClass>(lamp).unwrap().len(), 1);
    assert_eq!(take_warnings(), [""; 0]);
}
