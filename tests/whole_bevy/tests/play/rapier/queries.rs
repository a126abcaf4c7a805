//! What spatial queries find in playback.

use bevy::ecs::system::RunSystemOnce;

use super::parts::{self, *};

fn physics() -> Game {
    parts::physics(false, RewindPlugin::default())
}

fn hits(game: &mut Game, (x, y): (f32, f32), filter: fn() -> QueryFilter<'static>) -> u32 {
    let find = move |context: ReadRapierContext| {
        let mut hits = 0;
        context.single().unwrap().intersect_point(xy(x, y), filter(), |_, _| {
            hits += 1;
            true
        });
        hits
    };
    game.world().run_system_once(find).unwrap()
}

#[test]
fn spatial_queries_follow_each_change_to_a_collider_in_both_directions() {
    let hits =
        |game: &mut Game| hits(game, (2.4, 9.0), || QueryFilter::default().exclude_sensors());
    let changes: [(bool, fn(&mut EntityWorldMut)); 6] = [
        (false, |it| _ = it.insert(place(-2.0, 0.0))),
        (false, |it| _ = it.insert(place(2.0, 0.0).with_scale(Vec3::splat(0.5)))),
        (false, |it| _ = it.insert(ball(0.1))),
        (false, |it| _ = it.insert(Sensor)),
        (false, |it| _ = it.insert(ColliderDisabled)),
        (true, |it| _ = it.insert(RigidBodyDisabled)),
    ];
    for (index, (is_of_body, change)) in changes.into_iter().enumerate() {
        for resumed in [3, 8] {
            let mut game = physics();
            let body = game.spawn((RigidBody::KinematicVelocityBased, place(0.0, 9.0)));
            let part = game.spawn((ball(0.5), place(2.0, 0.0), ChildOf(body)));
            game.run(5);
            change(&mut game.world().entity_mut(if is_of_body { body } else { part }));
            game.run(5);
            for frame in [3, 8, 3, resumed] {
                game.seek(frame);
                assert_eq!(hits(&mut game), u32::from(frame == 3), "{index}, frame {frame}");
            }
            game.resume();
            for _ in 0..3 {
                assert_eq!(hits(&mut game), u32::from(resumed == 3), "{index}, from {resumed}");
                game.run(1);
            }
        }
    }
}

#[test]
fn a_turned_part_of_a_mirrored_or_stretched_body_is_where_it_was_in_play() {
    let grid = (-5..5).flat_map(|x| (-5..5).map(move |y| (x as f32 * 0.7, 9.0 + y as f32 * 0.7)));
    for stretch in [-1.0, 3.0] {
        let mut game = physics();
        let body = game
            .spawn((RigidBody::Fixed, place(0.0, 9.0).with_scale(Vec3::new(stretch, 1.0, 1.0))));
        let turned = Transform::from_rotation(Quat::from_rotation_z(0.8));
        let unscaled = ColliderScale::Absolute(Vect::ONE);
        game.spawn((block(6.0, 0.5), unscaled, turned, ChildOf(body)));
        let look =
            |game: &mut Game| grid.clone().map(|at| hits(game, at, default)).collect::<Vec<_>>();
        game.run(10);
        let live = look(&mut game);
        game.seek(5);
        assert!(live.contains(&1) && look(&mut game) == live, "{stretch}");
    }
}

#[test]
fn a_part_without_rewind_has_the_size_of_its_body() {
    let mut game = physics();
    let body = game.spawn((RigidBody::Fixed, place(0.0, 9.0)));
    game.world().spawn((block(1.0, 1.0), place(0.0, 0.0), ChildOf(body)));
    game.run(5);
    game.world().get_mut::<Transform>(body).unwrap().scale = Vec3::splat(2.0);
    game.run(5);
    for frame in [3, 8] {
        game.seek(frame);
        assert_eq!(hits(&mut game, (0.8, 9.0), default), u32::from(frame == 8));
    }
}

#[test]
fn a_body_has_the_type_of_its_frame_also_while_others_move_on() {
    for has_mover in [false, true] {
        let mut game = physics();
        let body = game.spawn((RigidBody::Dynamic, GravityScale(0.0), ball(0.5), place(0.0, 9.0)));
        has_mover.then(|| game.world().spawn((RigidBody::Dynamic, ball(0.5), place(5.0, 9.0))));
        game.run(5);
        game.world().entity_mut(body).insert(RigidBody::Fixed);
        game.run(5);
        for frame in [3, 8, 3] {
            game.seek(frame);
            game.run(2);
            assert_eq!(
                hits(&mut game, (0.0, 9.0), QueryFilter::only_dynamic),
                u32::from(frame == 3)
            );
        }
    }
}

#[test]
fn a_disabled_collider_is_not_even_the_nearest() {
    let mut game = physics();
    let sensor = game.spawn((ball(0.5), Sensor, ColliderDisabled, place(0.0, 9.0)));
    game.run(5);
    game.world().entity_mut(sensor).remove::<ColliderDisabled>();
    game.run(5);
    for frame in [3, 8] {
        game.seek(frame);
        let nearest = |context: ReadRapierContext| {
            let filter = QueryFilter::default().exclude_solids();
            context.single().unwrap().project_point(xy(1.0, 0.0), f32::MAX, true, filter)
        };
        let found = game.world().run_system_once(nearest).unwrap().map(|it| it.0);
        assert_eq!(found, (frame == 8).then_some(sensor));
    }
}

#[test]
fn a_sensor_outside_time_that_has_blinked_just_before_a_seek_stays_one() {
    let mut game = physics();
    let gate = game.world().spawn((ball(0.5), Sensor, place(0.0, 9.0))).id();
    let start = game.run(5);
    let blink =
        move |playback: Res<Playback>, mut commands: Commands| match playback.frame() == start {
            true => _ = commands.entity(gate).remove::<Sensor>(),
            false => _ = commands.entity(gate).insert_if_new(Sensor),
        };
    let seek = move |mut playback: ResMut<Playback>, mut commands: Commands| {
        if playback.frame() == start + 2 {
            playback.seek(&mut commands, 3).unwrap();
        }
    };
    game.app.add_systems(FixedPreUpdate, blink).add_systems(Update, seek);
    game.run(4);
    assert!(game.playback().is_playback());
    assert_eq!(hits(&mut game, (0.0, 9.0), || QueryFilter::default().exclude_solids()), 1);
}

#[test]
fn a_long_playback_takes_no_more_memory_than_a_short_one() {
    let mut game = physics();
    for x in 0..50 {
        let rising = (RigidBody::KinematicVelocityBased, Velocity::linear(xy(0.0, 20.0)));
        game.spawn((rising, ball(0.5), place(2.0 * x as f32, 9.0)));
    }
    game.run(20);
    let mut seek = |count: u64| {
        game.run(1);
        allocation_counter::measure(|| game.seek(2 + count % 16)).bytes_current
    };
    let [_, grown] = [130, 520].map(|seeks| (0..seeks).map(&mut seek).sum::<i64>());
    assert!(grown < 30_000, "{grown}");
}

#[test]
fn spatial_queries_find_what_a_parent_in_time_carries() {
    for is_body in [false, true] {
        let mut game = physics();
        let door = game.spawn(place(0.0, 9.0));
        let leaf = game.world().spawn((ball(0.5), place(0.0, 0.0), ChildOf(door))).id();
        is_body.then(|| game.set(leaf, RigidBody::Fixed));
        game.run(5);
        game.set(door, place(5.0, 9.0));
        game.run(5);
        for frame in [3, 8, 3] {
            game.seek(frame);
            let found = [0.0, 5.0].map(|x| hits(&mut game, (x, 9.0), default) == 1);
            assert_eq!(found, [frame == 3, frame == 8], "{is_body} {frame}");
        }
    }
}

#[test]
fn filters_go_by_the_groups_and_the_body_that_a_collider_had() {
    const FIRST: CollisionGroups = CollisionGroups::new(Group::GROUP_1, Group::GROUP_1);
    let changes: [fn(&mut EntityWorldMut); 2] = [
        |it| _ = it.insert(CollisionGroups::new(Group::GROUP_2, Group::ALL)),
        |it| _ = it.remove::<RigidBody>(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut game = physics();
        game.app.rewind_component_with::<CollisionGroups>(recorder::schema::opaque());
        let arrow = game.spawn((RigidBody::Dynamic, GravityScale(0.0), ball(0.5), place(0.0, 9.0)));
        game.run(5);
        change(&mut game.world().entity_mut(arrow));
        game.run(5);
        for frame in [3, 8, 3] {
            game.seek(frame);
            let found = hits(&mut game, (0.0, 9.0), || QueryFilter::only_dynamic().groups(FIRST));
            assert_eq!(found, u32::from(frame == 3), "{index}, frame {frame}");
        }
    }
}
