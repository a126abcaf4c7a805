//! Clips, and the ghosts that play them.

use crate::game::{Game, X, games, tracking_x};
use hecs::Entity;
use recorder::components::RigidBody2;
use recorder::hecs::Clip;
use recorder::world::Play;
use recorder::{Error, Recordable};

#[derive(Recordable, Clone, Debug, PartialEq)]
struct Follows(Entity, String);

fn cut(game: &Game, actors: &[Entity]) -> Clip {
    game.playback.recorder().clip(actors, ..).unwrap()
}

fn play(game: &mut Game, clip: &Clip, ghosts: &[Entity], how: Play) -> Result<(), Error> {
    game.playback.recorder_mut().play_clip(&mut game.world, clip, ghosts, how)
}

fn haunt(game: &mut Game, clip: &Clip, how: Play) -> Entity {
    let ghost = game.world.spawn(());
    play(game, clip, &[ghost], how).unwrap();
    ghost
}

/// Where the ghost is after each of the next updates.
fn watch<const N: usize>(game: &mut Game, ghost: Entity) -> [u16; N] {
    [(); N].map(|()| {
        game.update();
        game.x(ghost) as u16
    })
}

#[test]
fn a_clip_plays_once_looped_or_reversed_from_any_frame() {
    for mut game in games(20, tracking_x) {
        let actor = game.walker(0..8);
        let clip = game.playback.recorder().clip(&[actor], 2..5).unwrap();
        assert_eq!((clip.frames(), clip.actors()), (2..=4, &[actor][..]));
        for (how, xs, plays_on) in [
            (Play::once(), [2, 3, 4, 4, 4], false),
            (Play::looped(), [2, 3, 4, 2, 3], true),
            (Play::once().reversed(), [4, 3, 2, 2, 2], false),
            (Play::once().starting_at(3), [3, 4, 4, 4, 4], false),
            (Play::looped().reversed().starting_at(3), [3, 2, 4, 3, 2], true),
        ] {
            let ghost = haunt(&mut game, &clip, how);
            assert_eq!(watch(&mut game, ghost), xs, "{how:?}");
            assert_eq!(game.playback.recorder().is_playing_clip(ghost), plays_on);
        }
    }
}

#[test]
fn a_clip_of_the_future_outlives_truncation_eviction_and_clearing() {
    for mut game in games(5, tracking_x) {
        game.update();
        let unborn = game.walker(1..5);
        game.seek(0);
        let clip = game.playback.recorder().clip(&[unborn], 1..).unwrap();
        game.resume();
        for _level in 0..2 {
            let ghost = haunt(&mut game, &clip, Play::looped());
            (0..100).for_each(|_| assert_eq!(watch(&mut game, ghost), [1, 2, 3, 4]));
            game.playback.clear();
            assert!(!game.playback.recorder().is_playing_clip(ghost));
        }
    }
}

#[test]
fn ghosts_rewind_and_go_on_from_there() {
    for mut game in games(50, tracking_x) {
        let actor = game.walker(0..5);
        let clip = cut(&game, &[actor]);
        let ghost = haunt(&mut game, &clip, Play::once());
        assert_eq!(watch(&mut game, ghost), [0, 1, 2, 3, 4, 4]);
        game.playback.recorder_mut().despawn(&mut game.world, ghost).unwrap();
        game.update();
        game.step(-4.5);
        assert_eq!(game.x(ghost), 1.5);
        game.resume();
        assert_eq!(watch(&mut game, ghost), [2, 3]);

        game.seek(4);
        game.resume();
        assert!(!game.world.contains(ghost));
        let successor = game.walker([70]);
        assert_eq!(
            watch(&mut game, successor),
            [70, 70],
            "it has the ghost's handle, not its part"
        );
    }
}

#[test]
fn stopping_or_replacing_a_clip_is_undone_by_a_rewind() {
    for mut game in games(50, tracking_x) {
        let actor = game.walker(0..10);
        let clip = cut(&game, &[actor]);
        let ghost = haunt(&mut game, &clip, Play::once());
        assert_eq!(watch(&mut game, ghost), [0, 1]);
        play(&mut game, &clip, &[ghost], Play::once().reversed()).unwrap();
        assert_eq!(watch(&mut game, ghost), [9, 8]);
        game.playback.recorder_mut().stop_clip(&game.world, ghost).unwrap();
        assert_eq!(watch(&mut game, ghost), [8, 8]);
        for (frame, xs) in [(13, [7, 6]), (11, [2, 3])] {
            game.seek(frame);
            game.resume();
            assert_eq!(watch(&mut game, ghost), xs);
        }
    }
}

#[test]
fn a_ghost_gains_and_loses_components_as_its_actor_did_unless_they_are_left_out() {
    for mut game in games(20, || tracking_x().track::<String>()) {
        let actor = game.walker([0]);
        game.set(actor, String::from("shield"));
        game.update();
        game.world.remove_one::<String>(actor).unwrap();
        game.update();
        let clip = cut(&game, &[actor]);
        let clips = [clip.clone(), clip.clone().without::<String>(), clip.only::<String>()];
        let ghosts = clips.map(|clip| haunt(&mut game, &clip, Play::once()));
        for is_shielded in [false, true, false] {
            game.update();
            let shields = ghosts.map(|ghost| game.world.satisfies::<&String>(ghost));
            assert_eq!(shields, [is_shielded, false, is_shielded]);
            assert_eq!(ghosts.map(|ghost| game.world.satisfies::<&X>(ghost)), [true, true, false]);
        }
    }
}

#[test]
fn a_clip_cut_while_paused_has_the_recorded_momentum() {
    let [mut game, _] = games(20, || tracking_x().track::<RigidBody2>());
    let spinning = RigidBody2 { angular_velocity: 3.0, ..RigidBody2::default() };
    let actor = game.world.spawn((spinning,));
    game.update();
    game.seek(0);
    let clip = cut(&game, &[actor]);
    game.resume();
    let ghost = haunt(&mut game, &clip, Play::once());
    game.update();
    assert_eq!(game.get::<RigidBody2>(ghost), spinning);
}

/// Games with a leader, and a follower that holds its handle.
fn pairs() -> [(Game, [Entity; 2]); 2] {
    games(20, || tracking_x().track::<Follows>()).map(|mut game| {
        let leader = game.world.spawn((X(0.0),));
        let follower = game.world.spawn((Follows(leader, "closely".into()),));
        game.update();
        (game, [leader, follower])
    })
}

fn assert_ghost_follows_ghost(game: &mut Game, actors: [Entity; 2]) {
    let (clip, ghosts) = (cut(game, &actors), [(); 2].map(|()| game.world.spawn(())));
    play(game, &clip, &ghosts, Play::looped()).unwrap();
    for _ in 0..3 {
        game.update();
        assert_eq!(game.get::<Follows>(ghosts[1]), Follows(ghosts[0], "closely".into()));
    }
}

#[test]
fn handles_of_actors_become_those_of_their_ghosts() {
    for (mut game, actors) in pairs() {
        assert_ghost_follows_ghost(&mut game, actors);
    }
}

#[test]
fn handles_of_an_actor_that_came_back_under_another_become_those_of_its_ghost() {
    for (mut game, [leader, follower]) in pairs() {
        game.world.despawn(leader).unwrap();
        game.world.spawn(("in its slot",));
        game.seek(0);
        game.resume();
        let renamed = game.playback.recorder().current_handle(leader).unwrap();
        assert_ne!(renamed, leader);
        assert_ghost_follows_ghost(&mut game, [renamed, follower]);
        assert_ghost_follows_ghost(&mut game, [leader, follower]);
    }
}

#[test]
fn a_handle_of_a_ghost_that_is_long_gone_does_not_lead_to_a_stranger() {
    for (mut game, actors) in pairs() {
        let (clip, ghosts) = (cut(&game, &actors), [(); 2].map(|()| game.world.spawn(())));
        play(&mut game, &clip, &ghosts, Play::looped()).unwrap();
        game.update();
        game.world.despawn(ghosts[0]).unwrap();
        (0..30).for_each(|_| game.update());
        game.walker(0..3);
        assert_eq!(game.get::<Follows>(ghosts[1]).0, ghosts[0]);
    }
}

#[test]
fn bad_input_is_a_typed_error_and_starts_nothing() {
    let [mut game, _] = games(20, tracking_x);
    let nobody = Entity::DANGLING;
    assert_eq!(game.playback.recorder().clip(&[], ..).err(), Some(Error::NothingRecorded));
    let actor = game.walker(0..3);
    let recorder = game.playback.recorder();
    let outside = Error::OutOfRange { frame: 3, range: 0..=2 };
    assert_eq!(recorder.clip(&[nobody], ..).err(), Some(Error::UnknownEntity));
    assert_eq!(recorder.clip(&[actor], 1..1).err(), Some(Error::EmptySpan));
    assert_eq!(recorder.clip(&[actor], ..=3).err(), Some(outside.clone()));

    let (clip, once) = (cut(&game, &[actor]), Play::once());
    assert_eq!(
        play(&mut game, &clip, &[], once),
        Err(Error::CastMismatch { actors: 1, ghosts: 0 })
    );
    assert_eq!(play(&mut game, &clip, &[nobody], once), Err(Error::UnknownEntity));
    assert_eq!(play(&mut game, &clip, &[actor], once.starting_at(3)), Err(outside));
    assert_eq!(
        game.playback.recorder_mut().stop_clip(&game.world, nobody),
        Err(Error::UnknownEntity)
    );
    game.seek(1);
    assert_eq!(play(&mut game, &clip, &[actor], once), Err(Error::InPlayback));
    assert_eq!(game.playback.recorder_mut().stop_clip(&game.world, actor), Err(Error::InPlayback));
    assert!(!game.playback.recorder().is_playing_clip(actor));
}
