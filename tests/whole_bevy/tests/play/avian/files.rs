//! Saving a physics world with its past.

use super::scenes::*;

#[test]
fn bodies_and_joints_are_loaded_and_play_on() {
    let [mut first, mut exact] = both();
    let refusal = exact.world().resource_mut::<Playback>().check_saveable().unwrap_err();
    assert!(refusal.to_string().contains("use `MotionPlugin`"));

    let boxes = pile(&mut first, 8);
    let hook = first.spawn((RigidBody::Static, place(20.0, 10.0)));
    let bob = first.spawn((RigidBody::Dynamic, ball(0.3), place(22.0, 10.0), Sensor, Mass(1.0)));
    first.world().spawn(DistanceJoint::new(hook, bob).with_limits(2.0, 2.0));
    let poses = |game: &mut Game| {
        let bodies = game
            .world()
            .query_filtered::<&Transform, With<Rewind>>()
            .iter(game.app.world())
            .copied()
            .collect::<Vec<_>>();
        let mut bits: Vec<_> =
            bodies.iter().map(|it| it.translation.to_array().map(f32::to_bits)).collect();
        bits.sort_unstable();
        bits
    };
    first.run(40);
    let early = poses(&mut first);
    first.despawn(boxes[7]);
    first.run(40);
    let mut file = Vec::new();
    first.world().resource_mut::<Playback>().save(&mut file).unwrap();

    for (file, is_of_today) in [(&file[..], true), (super::SAMPLE, false)] {
        let mut game = physics(false, RewindPlugin::default());
        game.app.add_observer(
            |bare: On<CameBackBare>, bobs: Query<(), With<Sensor>>, mut commands: Commands| {
                if bobs.contains(bare.entity) {
                    commands.entity(bare.entity).insert(Mass(1.0));
                }
            },
        );
        pile(&mut game, 3);
        game.run(30);
        Playback::load(game.world(), file).unwrap();
        game.run(2);
        let last = poses(&mut game);
        game.seek(40);
        // Another machine's physics can differ in the last bits.
        assert!(!is_of_today || (last == poses(&mut first) && poses(&mut game) == early));
        game.resume();
        game.run(150);
        let bob = game.all::<Sensor>()[0];
        let swing = game.get::<Transform>(bob).unwrap().translation - Vec3::new(20.0, 10.0, 0.0);
        assert!((swing.length() - 2.0).abs() < 0.05, "{swing}");
        let heights =
            game.all::<Collider>().into_iter().filter(|&it| game.get::<Rewind>(it).is_some());
        assert_eq!(heights.filter(|&it| (0.4..2.0).contains(&height(&game, it))).count(), 8);
        assert_eq!(take_warnings(), [""; 0]);
    }
}
