//! Entities outside time.

use crate::game::{Game, X, games, tracking_x};
use hecs::Entity;
use recorder::components::{BodyType, RigidBody2};
use recorder::hecs::Immune;

fn end_immunity(game: &mut Game, entity: Entity) {
    game.world.remove_one::<Immune>(entity).unwrap();
}

#[test]
fn an_immune_entity_keeps_living_while_the_rest_rewinds() {
    for mut game in games(20, tracking_x) {
        let glowing = game.world.spawn((X(0.0), Immune));
        let mortal = game.walker(0..10);
        for _ in 0..5 {
            game.set(glowing, X(game.x(glowing) + 1.0));
            game.step(-1.5);
        }
        game.resume();
        assert_eq!((game.x(glowing), game.x(mortal)), (5.0, 1.0));
    }
}

#[test]
fn a_frame_at_which_an_entity_was_immune_leaves_it_as_it_is() {
    for mut game in games(20, tracking_x) {
        let key = game.walker(0..3);
        game.set(key, Immune);
        game.walk(key, 3..6);
        end_immunity(&mut game, key);
        game.walk(key, 6..9);
        for (frame, x) in [(4, 8.0), (2, 2.0), (3, 2.0), (6, 6.0), (5, 6.0)] {
            game.seek(frame);
            assert_eq!(game.x(key), x, "at frame {frame}");
        }
    }
}

#[test]
fn an_immune_entity_outlives_a_rewind_to_before_its_birth() {
    for mut game in games(20, tracking_x) {
        (0..3).for_each(|_| game.update());
        let key = game.walker(3..6);
        game.set(key, Immune);
        game.seek(0);
        game.resume();
        assert_eq!(game.x(key), 5.0);

        end_immunity(&mut game, key);
        game.walk(key, [11, 12]);
        game.seek(0);
        assert!(!game.world.contains(key));
        game.seek(1);
        assert_eq!(game.x(key), 11.0);
    }
}

#[test]
fn an_entity_that_is_despawned_while_immune_stays_gone() {
    for mut game in games(20, tracking_x) {
        let key = game.walker(0..3);
        game.set(key, Immune);
        game.update();
        game.playback.recorder_mut().despawn(&mut game.world, key).unwrap();
        game.update();
        for frame in [3, 0, 4] {
            game.seek(frame);
            assert!(game.world.is_empty(), "at frame {frame}");
        }
    }
}

#[test]
fn immunity_that_outlasts_the_window_is_still_respected() {
    for mut game in games(5, tracking_x) {
        let key = game.walker(0..3);
        game.set(key, Immune);
        game.walk(key, 3..20);
        end_immunity(&mut game, key);
        game.walk(key, 20..22);
        for (frame, x) in [(17, 21.0), (20, 20.0), (19, 20.0)] {
            game.seek(frame);
            assert_eq!(game.x(key), x, "at frame {frame}");
        }
    }
}

#[test]
fn a_resume_within_immunity_that_fills_the_window_does_not_forget_it() {
    for mut game in games(5, tracking_x) {
        let key = game.walker(0..3);
        game.set(key, Immune);
        game.walk(key, 3..20);
        end_immunity(&mut game, key);
        game.seek(18);
        game.resume();
        game.walk(key, [50]);
        game.seek(17);
        assert_eq!(game.x(key), 50.0);
    }
}

fn flying(speed: u8) -> RigidBody2 {
    RigidBody2 { linear_velocity: [speed.into(), 0.0], ..RigidBody2::default() }
}

/// Games paused on frame 4, with a body whose speed in each frame was that frame's number.
fn paused_bodies() -> [(Game, Entity); 2] {
    games(20, || tracking_x().track::<RigidBody2>()).map(|mut game| {
        let body = game.world.spawn(());
        for speed in 0..10 {
            game.set(body, flying(speed));
            game.update();
        }
        game.seek(4);
        (game, body)
    })
}

fn held() -> RigidBody2 {
    RigidBody2 { body_type: BodyType::Kinematic, ..RigidBody2::default() }
}

#[test]
fn a_body_made_immune_while_paused_gets_the_momentum_of_the_frame_it_left() {
    for (mut game, body) in paused_bodies() {
        assert_eq!(game.get::<RigidBody2>(body), held());
        game.set(body, Immune);
        game.step(-1.0);
        assert_eq!(game.get::<RigidBody2>(body), flying(4));
        game.set(body, flying(50));
        game.step(-1.0);
        game.resume();
        assert_eq!(game.get::<RigidBody2>(body), flying(50));
    }
}

#[test]
fn a_body_made_immune_just_before_a_resume_is_not_left_frozen() {
    for (mut game, body) in paused_bodies() {
        game.set(body, Immune);
        game.resume();
        assert_eq!(game.get::<RigidBody2>(body), flying(4));
    }
}

#[test]
fn a_body_that_loses_its_immunity_while_paused_is_held_and_resumes_as_recorded() {
    for (mut game, body) in paused_bodies() {
        game.set(body, Immune);
        game.step(-1.0);
        end_immunity(&mut game, body);
        game.step(-1.0);
        assert_eq!(game.get::<RigidBody2>(body), held());
        game.resume();
        assert_eq!(game.get::<RigidBody2>(body), flying(2));
    }
}

#[test]
fn a_pause_does_not_hold_an_immune_body() {
    for (mut game, body) in paused_bodies() {
        game.resume();
        game.set(body, Immune);
        game.seek(1);
        assert_eq!(game.get::<RigidBody2>(body), flying(4));
    }
}

#[test]
fn a_body_resumed_at_a_frame_when_it_was_immune_keeps_its_momentum() {
    for (mut game, body) in paused_bodies() {
        game.resume();
        game.set(body, Immune);
        game.update();
        end_immunity(&mut game, body);
        game.set(body, flying(60));
        game.update();
        game.seek(5);
        game.resume();
        assert_eq!(game.get::<RigidBody2>(body), flying(60));
    }
}

#[test]
fn an_entity_that_was_only_ever_immune_goes_once_it_is_mortal_before_its_birth() {
    for mut game in games(20, tracking_x) {
        game.update();
        let key = game.world.spawn((X(1.0), Immune));
        game.update();
        end_immunity(&mut game, key);
        game.seek(1);
        assert_eq!(game.x(key), 1.0);
        game.seek(0);
        assert!(!game.world.contains(key));
    }
}

#[test]
fn one_made_immune_and_despawned_in_the_same_tick_comes_back_as_recorded() {
    for mut game in games(9, tracking_x) {
        let key = game.walker([1]);
        game.world.insert(key, (X(2.0), Immune)).unwrap();
        game.playback.recorder_mut().despawn(&mut game.world, key).unwrap();
        game.update();
        game.seek(0);
        assert_eq!(game.x(key), 1.0);
    }
}

#[test]
fn immunity_at_a_resume_does_not_reach_back_into_earlier_frames() {
    for mut game in games(9, tracking_x) {
        let key = game.world.spawn(());
        game.update();
        game.walk(key, [1]);
        game.set(key, Immune);
        game.seek(0);
        game.resume();
        game.world.remove_one::<Immune>(key).unwrap();
        game.update();
        game.seek(0);
        assert!(!game.world.satisfies::<&X>(key));
    }
}

#[test]
fn a_seek_right_after_a_resume_removes_a_once_immune_entity_before_its_birth() {
    for mut game in games(9, tracking_x) {
        game.update();
        let key = game.world.spawn((X(0.0), Immune));
        game.update();
        game.world.remove_one::<Immune>(key).unwrap();
        game.update();
        game.seek(1);
        game.resume();
        game.seek(0);
        assert!(!game.world.contains(key));
    }
}

#[test]
fn entities_that_come_back_immune_come_back_in_their_order() {
    for order in [[0, 1], [1, 0]] {
        for mut game in games(20, tracking_x) {
            let pair = [1.0, 2.0].map(|x| game.world.spawn((X(x),)));
            game.playback.update(&mut game.world).unwrap();
            game.playback.pause(&mut game.world).unwrap();
            for entity in order.map(|index| pair[index]) {
                game.set(entity, Immune);
                game.playback.recorder_mut().despawn_later(entity);
            }
            game.resume();
            assert_eq!(game.world.query_mut::<Entity>().into_iter().collect::<Vec<_>>(), pair);
        }
    }
}
