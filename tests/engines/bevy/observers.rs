//! The game's observers, which a restore or a check triggers too.

use super::game::*;

#[test]
fn an_observer_of_a_resume_cannot_despawn_what_the_frame_has() {
    let mut game = Game::new();
    let unit = game.spawn(());
    game.app.add_observer(|it: On<Remove<Health>>, mut commands: Commands| {
        commands.entity(it.entity).despawn_rewindable();
    });
    let frame = game.run(1);
    game.set(unit, Health(1));
    game.run(1);
    game.seek(frame);
    game.set(unit, Health(2));
    game.resume();
    game.run(1);
    assert_eq!((game.is_visible(unit), game.get::<Health>(unit)), (true, None));
}

#[test]
fn a_check_hides_those_that_it_has_spawned_again_as_live_play_did() {
    let mut game = Game::new();
    let count =
        |it: On<Remove<Health>>, hidden: Query<(), With<Hidden>>, mut score: ResMut<Score>| {
            score.0 += u32::from(!hidden.contains(it.entity));
        };
    let play =
        |playback: Res<Playback>, all: Query<Entity, With<Health>>, mut commands: Commands| {
            all.iter().for_each(|unit| commands.entity(unit).despawn_rewindable());
            commands.spawn((Health(playback.frame() as u32), Rewind));
            // No frame has this one, so it does count.
            commands.spawn((Health(0), Rewind)).despawn_rewindable();
        };
    game.app.insert_resource(Score(0)).add_observer(count);
    game.app.add_systems(FixedUpdate, play.run_if(is_recording));
    game.run(5);
    let step = |world: &mut World, _| world.run_schedule(FixedUpdate);
    assert_eq!(Playback::check_determinism(game.world(), 4, step), Ok(None));
    assert_eq!(game.world().resource::<Score>().0, 5);
}

#[test]
fn what_observers_do_when_a_seek_writes_an_immutable_value_is_undone() {
    let mut game = Game::new();
    let unit = game.spawn((Health(0), Team(0)));
    game.app.add_observer(
        |it: On<Insert<Team>>, mut all: Query<&mut Health>, mut commands: Commands| {
            all.get_mut(it.entity).unwrap().0 += 1;
            commands.spawn((Stunned(0), Rewind));
        },
    );
    let frame = game.run(1);
    game.set(unit, Team(1));
    game.run(1);
    game.seek(frame);
    assert_eq!((game.get(unit), game.get(unit)), (Some(&Health(0)), Some(&Team(0))));
    assert_eq!(game.all::<Stunned>(), []);
}
