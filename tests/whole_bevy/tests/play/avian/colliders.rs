//! The places, sizes and masses of colliders.

use bevy::ecs::system::RunSystemOnce;

use super::scenes::*;

fn is_hit(game: &mut Game, x: f32) -> bool {
    let find = move |query: SpatialQuery| query.point_intersections(xy(x, 9.0), &default());
    !game.world().run_system_once(find).unwrap().is_empty()
}

fn double(game: &mut Game, entity: Entity) {
    game.world().get_mut::<Transform>(entity).unwrap().scale = Vec3::splat(2.0);
}

#[test]
fn spatial_queries_find_a_collider_at_the_size_that_it_had() {
    for (has_body, has_parent) in [(true, false), (true, true), (false, false)] {
        for mut game in both() {
            let level = game.world().spawn(place(0.0, 0.0)).id();
            let (shape, body) = ((block(1.0, 1.0), place(0.0, 9.0)), RigidBody::Kinematic);
            let grower = match (has_body, has_parent) {
                (true, true) => game.spawn((shape, body, ChildOf(level))),
                (true, false) => game.spawn((shape, body)),
                (false, _) => game.spawn(shape),
            };
            game.run(5);
            double(&mut game, grower);
            game.run(5);
            for frame in [3, 8, 3] {
                game.seek(frame);
                assert_eq!(is_hit(&mut game, 0.8), frame == 8, "{has_body} {has_parent} {frame}");
            }
            game.resume();
            assert!(!is_hit(&mut game, 0.8));
        }
    }
}

#[test]
fn a_level_that_is_scaled_stays_where_it_is() {
    for mut game in both() {
        let level = game.world().spawn(place(0.0, 9.0).with_scale(Vec3::splat(2.0))).id();
        let wall = game.world().spawn((RigidBody::Static, place(0.0, 0.0), ChildOf(level))).id();
        game.world().spawn((block(1.0, 1.0), place(3.0, 0.0), ChildOf(wall)));
        let steps: [fn(&mut Game); 3] = [|it| _ = it.run(10), |it| it.seek(5), |it| it.resume()];
        for step in steps {
            step(&mut game);
            assert_eq!([6.8, 3.0].map(|x| is_hit(&mut game, x)), [true, false]);
        }
    }
}

#[test]
fn a_body_has_the_mass_of_the_colliders_that_it_has_in_a_frame() {
    for mut game in both() {
        let bodies =
            [0.0, 5.0].map(|x| game.spawn((RigidBody::Dynamic, block(1.0, 1.0), place(x, 9.0))));
        let item = game.spawn((block(1.0, 1.0), at(1.0), ChildOf(bodies[0])));
        let masses = |game: &mut Game, frames| {
            game.run(frames);
            bodies.map(|it| game.get::<ComputedMass>(it).unwrap().value())
        };
        assert_eq!(masses(&mut game, 5), [2.0, 1.0]);
        game.world().entity_mut(item).insert(ChildOf(bodies[1]));
        assert_eq!(masses(&mut game, 5), [1.0, 2.0]);
        for (frame, expected) in [(8, [1.0, 2.0]), (3, [2.0, 1.0])] {
            game.seek(frame);
            game.resume();
            assert_eq!(masses(&mut game, 1), expected, "frame {frame}");
        }
    }
}

#[test]
fn an_impulse_right_after_a_resume_meets_the_mass_of_the_frame() {
    for grows in [false, true] {
        for mut game in both() {
            let [pushed, other] = [0.0, 5.0]
                .map(|x| game.spawn((RigidBody::Dynamic, block(1.0, 1.0), place(x, 9.0))));
            let item = game.spawn((block(1.0, 1.0), place(0.0, 0.0), ChildOf(pushed)));
            game.run(5);
            match grows {
                true => double(&mut game, pushed),
                false => _ = game.world().entity_mut(item).insert(ChildOf(other)),
            }
            game.run(5);
            game.seek(3);
            game.resume();
            let push = move |mut all: Query<Forces>| {
                all.get_mut(pushed).unwrap().apply_linear_impulse(xy(2.0, 0.0));
            };
            game.world().run_system_once(push).unwrap();
            assert_eq!(game.get::<LinearVelocity>(pushed).unwrap().x, 1.0);
        }
    }
}

#[test]
fn a_part_belongs_in_each_frame_to_the_body_that_it_had() {
    type Change = fn(&mut EntityWorldMut, Entity);
    let stay: Change = |_, _| ();
    let free: Change = |it, _| _ = it.remove_parent_in_place().insert(RigidBody::Dynamic);
    let dropped: Change = |it, _| _ = it.remove::<ChildOf>();
    let own_body: Change = |it, _| _ = it.insert(RigidBody::Kinematic);
    let by_hand: Change = |it, body| _ = it.remove::<ChildOf>().insert(ColliderOf { body });
    let loose: Change = |it, _| _ = it.insert(RigidBody::Kinematic).remove::<RigidBody>();
    let let_go: Change = |it, _| _ = it.insert(RigidBody::Kinematic).remove_parent_in_place();
    let carried: Change = |it, ship| _ = it.remove::<RigidBody>().insert(ChildOf(ship));
    // With the mass of the ship after each. avian adds that of all below a body, other bodies too.
    let scenes =
        [(free, 1.0), (dropped, 1.0), (own_body, 2.0), (by_hand, 1.0), (loose, 1.0), (let_go, 1.0)]
            .map(|apart| [[(stay, 2.0), apart], [apart, (carried, 2.0)]]);
    for (index, changes) in scenes.as_flattened().iter().enumerate() {
        for mut game in both() {
            game.world().insert_resource(Gravity::ZERO);
            let ship = game.spawn((RigidBody::Dynamic, block(1.0, 1.0), place(0.0, 9.0)));
            let part = game.spawn((block(1.0, 1.0), place(2.0, 0.0), ChildOf(ship)));
            let look = |game: &Game| {
                let owner = game.get::<ColliderOf>(part).map(|it| it.body);
                (owner, game.get::<ComputedMass>(ship).unwrap().value())
            };
            let live = changes.map(|(change, mass)| {
                game.run(2);
                change(&mut game.world().entity_mut(part), ship);
                let frame = game.run(3);
                assert_eq!(look(&game).1, mass, "{index}");
                game.run(2);
                (frame, look(&game))
            });
            for (frame, expected) in live.into_iter().rev() {
                game.seek(1);
                game.seek(frame);
                game.resume();
                assert_eq!(look(&game), expected, "{index}, frame {frame}");
                game.run(2);
                assert_eq!(look(&game), expected, "{index}, after {frame}");
            }
        }
    }
}

#[test]
fn a_resume_takes_back_a_sensor_and_a_registered_mass() {
    let changes: [fn(&mut Game, [Entity; 2]); 2] =
        [|game, [_, part]| game.set(part, Sensor), |game, [body, _]| game.set(body, Mass(9.0))];
    for change in changes {
        for mut game in both() {
            game.app.rewind_component_with::<Mass>(recorder::schema::opaque());
            let body = game.spawn((RigidBody::Dynamic, block(1.0, 1.0), place(0.0, 9.0)));
            let part = game.spawn((block(1.0, 1.0), place(2.0, 0.0), ChildOf(body)));
            game.run(5);
            change(&mut game, [body, part]);
            game.run(5);
            game.seek(3);
            game.resume();
            for _ in 0..3 {
                assert_eq!(game.get::<ComputedMass>(body).unwrap().value(), 2.0);
                game.run(1);
            }
        }
    }
}

#[test]
fn spatial_queries_find_what_a_parent_in_time_carries() {
    for is_body in [false, true] {
        for mut game in both() {
            let door = game.spawn(place(0.0, 9.0));
            let leaf = game.world().spawn((block(1.0, 1.0), place(0.0, 0.0), ChildOf(door))).id();
            is_body.then(|| game.set(leaf, RigidBody::Static));
            game.run(5);
            game.set(door, place(5.0, 9.0));
            game.run(5);
            let hits = |game: &mut Game| [0.0, 5.0].map(|x| is_hit(game, x));
            for frame in [3, 8, 3] {
                game.seek(frame);
                assert_eq!(hits(&mut game), [frame == 3, frame == 8], "{is_body} {frame}");
            }
            game.resume();
            game.run(3);
            assert_eq!(hits(&mut game), [true, false], "{is_body}");
            assert_eq!(game.get::<Transform>(leaf), Some(&place(0.0, 0.0)));
        }
    }
}

#[test]
fn a_part_that_touches_others_can_change_its_body_in_play_and_beside_an_immune_one() {
    let mut game = physics(false, RewindPlugin::default());
    let ship = game.spawn(crate_at(0.0, 0.5));
    let part = game.spawn((block(1.0, 1.0), place(1.2, 0.5)));
    game.spawn((crate_at(1.3, 1.5), Immune, SleepingDisabled));
    game.run(20);
    for _ in 0..2 {
        game.set(part, (ChildOf(ship), place(1.2, 0.0)));
        game.run(5);
        game.world().entity_mut(part).remove_parent_in_place();
        game.run(5);
    }
    for speed in [-1.0, 1.0, -1.0] {
        game.play(speed);
        game.run(30);
        assert_eq!(game.get::<ColliderOf>(part).is_some(), speed > 0.0);
    }
    game.resume();
    game.run(20);
    assert_eq!(game.get::<ColliderOf>(part), None);
}

#[test]
fn a_recalled_part_whose_former_body_was_despawned_has_no_parent() {
    for mut game in both() {
        let ships = [0.0, 9.0].map(|x| game.spawn((RigidBody::Static, place(x, 9.0))));
        let arm = game.spawn((block(1.0, 1.0), place(2.0, 0.0), ChildOf(ships[0])));
        game.run(5);
        game.set(arm, ChildOf(ships[1]));
        game.run(3);
        game.world().despawn(ships[0]);
        game.run(3);
        game.control(|playback, commands| playback.recall(commands, &[arm], 2.., -1)).unwrap();
        game.run(12);
        assert_eq!(game.get::<ChildOf>(arm), None);
    }
}
