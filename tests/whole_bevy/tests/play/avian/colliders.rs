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
