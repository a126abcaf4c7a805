//! Playback at any speed, and what it shows between frames.

use std::fmt::Debug;

use crate::game::{Game, X, games, tracking_x};
use recorder::components::{
    Animation, Animator, AudioSource, Light, Material, RigidBody2, Transform2, Transform3,
};
use recorder::hecs::{Immune, WorldRecorder};
use recorder::{Error, PlaybackController, Recordable};

/// What is shown at `fraction` of the way, whichever way it is reached and however it is stored.
fn between<T: Recordable + Clone + PartialEq + Debug>(from: T, to: T, fraction: f64) -> T {
    let [ring, packed] = games(10, || WorldRecorder::new().track::<T>()).map(|mut game| {
        let entity = game.world.spawn((from.clone(),));
        game.update();
        game.set(entity, to.clone());
        game.update();
        game.step(fraction - 1.0);
        let backward = game.get::<T>(entity);
        game.seek(0);
        game.step(fraction);
        assert_eq!(game.get::<T>(entity), backward);
        backward
    });
    assert_eq!(ring, packed);
    ring
}

#[test]
fn fractions_accumulate_in_both_directions_and_stop_at_the_ends() {
    for mut game in games(10, tracking_x) {
        let walker = game.walker([0, 8, 16]);
        let speeds = [(-0.25, 1, 14.0), (-1.5, 0, 2.0), (-1.5, 0, 0.0), (1.25, 1, 10.0)];
        for (speed, frame, x) in speeds.into_iter().chain([(f64::MAX, 2, 16.0)]) {
            game.step(speed);
            assert_eq!((game.playback.frame(), game.x(walker)), (frame, x));
        }
    }
}

#[test]
fn a_speed_that_is_not_finite_is_refused_and_does_not_pause() {
    let [mut game, _] = games(10, tracking_x);
    game.walker(0..3);
    for speed in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert!(matches!(game.playback.set_speed(speed), Err(Error::InvalidSpeed(_))));
        assert!(matches!(game.playback.play(&mut game.world, speed), Err(Error::InvalidSpeed(_))));
    }
    assert!(!game.playback.is_playback());
}

#[test]
fn a_ramp_changes_the_speed_evenly_while_a_key_is_held() {
    let [game, _] = games(100, tracking_x);
    let mut game = Game { playback: game.playback.with_ramp(4), ..game };
    game.walker(0..100);
    for (target, speeds) in [(-2.0, [-0.5, -1.0, -1.5, -2.0, -2.0]), (2.0, [-1., 0., 1., 2., 2.])] {
        for speed in speeds {
            game.step(target);
            assert!((game.playback.speed() - speed).abs() < 1e-9, "{:?}", game.playback);
        }
    }
    game.playback.pause(&mut game.world).unwrap();
    assert_eq!(game.playback.speed(), 0.0, "a pause is not ramped");
}

#[test]
fn with_blending_off_the_earlier_frame_is_shown() {
    let [game, _] = games(10, tracking_x);
    let mut game = Game { playback: game.playback.with_blending(false), ..game };
    let walker = game.walker([0, 8]);
    game.step(-0.25);
    assert_eq!((game.playback.position(), game.x(walker)), (0.75, 0.0));
}

#[test]
fn floats_blend_and_the_rest_steps_unless_an_attribute_says_otherwise() {
    #[derive(Recordable, Clone, Debug, PartialEq)]
    struct Mixed(
        [f64; 2],
        (u32, bool, String),
        #[record(blend = step)] f32,
        #[record(blend = degrees)] f32,
        #[record(blend = count)] u32,
    );
    fn count(from: &u32, to: &u32, fraction: f32) -> u32 {
        from + ((to - from) as f32 * fraction) as u32
    }
    let from = Mixed([0.0, 8.0], (0, false, "a".into()), 0.0, 179.0, 0);
    let to = Mixed([8.0, 0.0], (8, true, "b".into()), 8.0, -179.0, 8);
    assert_eq!(between(from, to, 0.25), Mixed([2.0, 6.0], (0, false, "a".into()), 0.0, 179.5, 2));
}

#[test]
fn an_object_does_not_creep_during_its_rest_and_arrives_exactly() {
    for mut game in games(200, tracking_x) {
        let object = game.world.spawn((X(0.1),));
        (0..100).for_each(|_| game.update());
        game.set(object, X(0.7));
        game.update();
        game.seek(0);
        for _ in 0..4 * 99 {
            game.step(0.25);
            assert_eq!(game.x(object), 0.1);
        }
        game.step(0.25);
        assert!((game.x(object) - 0.25).abs() < 1e-6);
        (0..3).for_each(|_| game.step(0.25));
        assert_eq!(game.x(object), 0.7);
    }
}

#[test]
fn whole_frames_stay_exact_and_blends_stay_right_across_packed_blocks() {
    for mut game in games(1200, tracking_x) {
        let walker = game.walker(0..1500);
        for speed in [-0.5, 0.5] {
            for _ in 0..2400 {
                game.step(speed);
                assert_eq!(f64::from(game.x(walker)), game.playback.position());
            }
        }
        (0..10).for_each(|_| game.step(-0.1));
        assert_eq!((game.playback.position(), game.x(walker)), (1498.0, 1498.0));
    }
}

#[test]
fn angles_and_quaternions_take_the_short_way() {
    let facing =
        |degrees: f32| Transform2 { rotation: degrees.to_radians(), ..Transform2::default() };
    let halfway = between(facing(179.0), facing(-179.0), 0.5).rotation.to_degrees();
    assert!((halfway - 180.0).abs() < 1e-3, "{halfway}");

    let turned = |rotation| Transform3 { rotation, ..Transform3::default() };
    let [_, _, z, w] =
        between(turned([0., 0., 0.6, 0.8]), turned([0., 0., -0.6, -0.8]), 0.5).rotation;
    assert!((z - 0.6).abs() < 1e-6 && (w - 0.8).abs() < 1e-6, "{z} {w}");
}

#[test]
fn a_teleport_is_not_blended_but_its_neighbours_are() {
    for mut game in games(10, tracking_x) {
        let [jumper, runner] = [(); 2].map(|()| game.world.spawn(()));
        for x in [0.0, 2.0, 100.0, 102.0] {
            [jumper, runner].into_iter().for_each(|entity| game.set(entity, X(x)));
            if x == 100.0 {
                game.playback.recorder_mut().mark_teleport(&game.world, jumper).unwrap();
            }
            game.update();
        }
        for (speed, xs) in [(-0.5, [101.0; 2]), (-1.0, [2.0, 51.0]), (-1.0, [1.0; 2])] {
            game.step(speed);
            assert_eq!([game.x(jumper), game.x(runner)], xs);
        }

        game.seek(1);
        game.resume();
        game.walk(jumper, [4]);
        game.step(-0.5);
        assert_eq!(game.x(jumper), 3.0, "the mark went with the discarded future");
    }
}

#[test]
fn a_teleport_needs_live_play_and_a_living_entity() {
    let [mut game, _] = games(10, tracking_x);
    let walker = game.walker(0..2);
    game.seek(0);
    let mut mark = |entity| game.playback.recorder_mut().mark_teleport(&game.world, entity);
    assert_eq!(mark(walker), Err(Error::InPlayback));
    assert_eq!(mark(hecs::Entity::DANGLING), Err(Error::UnknownEntity));
}

#[test]
fn nothing_blends_towards_a_frame_that_lacks_it() {
    for mut game in games(10, tracking_x) {
        let [dying, stripped, glowing] = [(); 3].map(|()| game.world.spawn((X(5.0),)));
        game.update();
        game.world.despawn(dying).unwrap();
        game.world.remove_one::<X>(stripped).unwrap();
        game.world.insert(glowing, (X(50.0), Immune)).unwrap();
        let newcomer = game.walker([70]);
        game.world.remove_one::<Immune>(glowing).unwrap();
        game.step(-0.5);
        assert_eq!([dying, stripped, glowing].map(|entity| game.x(entity)), [5.0; 3]);
        assert!(!game.world.contains(newcomer));
    }
}

#[test]
fn a_resume_between_frames_continues_from_the_earlier_one() {
    for mut game in games(50, tracking_x) {
        let walker = game.walker(0..20);
        game.step(-8.5);
        assert_eq!(game.x(walker), 10.5);
        game.resume();
        assert_eq!((game.playback.position(), game.x(walker)), (10.0, 10.0));
        assert_eq!(game.playback.range(), Some(0..=10));
    }
}

#[test]
fn an_animation_blends_through_its_loop_point_but_not_into_another_state() {
    let at = |state, time| {
        let mut animator: Animator = Animator::new([Animation::looping(state, 1.0)]);
        animator.advance(time);
        animator
    };
    assert_eq!(between(at("run", 0.875), at("run", 0.125), 0.25), at("run", 0.9375));
    assert_eq!(between(at("run", 0.875), at("run", 0.125), 0.75), at("run", 0.0625));
    assert_eq!(between(at("run", 0.875), at("jump", 0.125), 0.75), at("run", 0.875));
}

#[test]
fn a_cross_fade_blends_as_it_played_up_to_its_end() {
    for speed in [1.0, -1.0] {
        let after = |seconds| {
            let mut animator: Animator = Animator::new([Animation::looping("idle", 2.0)]);
            animator.layers[0].cross_fade(Animation::looping("run", 4.0), 1.0);
            animator.speed = speed;
            animator.advance(seconds);
            animator
        };
        assert_eq!(between(after(0.25), after(0.75), 0.5), after(0.5));
        assert_eq!(between(after(0.5), after(1.0), 0.5), after(0.75));
    }
}

#[test]
fn lights_materials_and_sounds_blend_and_bodies_hold_still() {
    let light = |intensity, enabled| Light { intensity, enabled, ..Light::default() };
    assert_eq!(between(light(0.0, true), light(4.0, false), 0.25), light(1.0, true));
    let grey = |level| Material { color: [level; 4], ..Material::default() };
    assert_eq!(between(grey(0.0), grey(1.0), 0.25), grey(0.25));

    let sound = |clip, position| AudioSource { position, ..AudioSource::new(clip) };
    assert_eq!(between(sound("a", 1.0), sound("a", 2.0), 0.5).position, 1.5);
    assert_eq!(between(sound("a", 9.0), sound("a", 0.0), 0.5).position, 9.0, "a restart");
    assert_eq!(between(sound("a", 1.0), sound("b", 2.0), 0.5).position, 1.0);

    let spinning = |angular_velocity| RigidBody2 { angular_velocity, ..RigidBody2::default() };
    assert_eq!(between(spinning(1.0), spinning(2.0), 0.5).angular_velocity, 0.0);
}

#[test]
fn a_blend_of_the_games_own_is_not_given_a_value_that_the_next_frame_has_lost() {
    #[derive(Recordable, Clone, Debug, PartialEq)]
    #[record(blend = |_: &Self, to: &Self, _| to.clone())]
    struct Caption(f32, std::sync::Arc<str>);

    for mut game in games(9, || WorldRecorder::new().track::<Caption>()) {
        let sign = game.world.spawn((Caption(1.0, "hello".into()),));
        game.update();
        game.world.remove_one::<Caption>(sign).unwrap();
        game.update();
        game.step(-0.5);
        assert_eq!(game.get::<Caption>(sign), Caption(1.0, "hello".into()));
    }
}

#[test]
fn a_busy_crowd_with_a_blend_of_its_own_is_right_in_frames_and_between_them() {
    #[derive(Recordable, Clone, Copy, Debug, PartialEq)]
    struct Walker {
        x: f32,
        #[record(blend = degrees)]
        heading: f32,
        #[record(resume_only)]
        speed: f32,
    }
    let walker = |index: usize, time: f32, speed| Walker {
        x: index as f32 + time,
        heading: 8.0 * time,
        speed,
    };
    let mut world: hecs::World = (0..1_000).map(|index| (walker(index, 0.0, 0.0),)).collect();
    let mut playback = PlaybackController::new(WorldRecorder::new().track::<Walker>());
    for time in (0..=4_u8).map(f32::from) {
        for (index, it) in world.query_mut::<&mut Walker>().into_iter().enumerate() {
            *it = walker(index, time, time);
        }
        playback.update(&mut world).unwrap();
    }

    playback.play(&mut world, -0.5).unwrap();
    for time in (2..8_u8).rev().map(|halves| f32::from(halves) / 2.0) {
        playback.update(&mut world).unwrap();
        for (index, it) in world.query_mut::<&Walker>().into_iter().enumerate() {
            assert_eq!(*it, walker(index, time, 4.0));
        }
    }
    playback.resume(&mut world).unwrap();
    assert!(world.query_mut::<&Walker>().into_iter().all(|it| it.speed == 1.0));
}

#[test]
fn parts_of_an_update_add_up_to_it_and_take_their_share_of_a_ramp() {
    let mut playback = PlaybackController::new(recorder::Recorder::new()).with_ramp(2);
    (0..=20).try_for_each(|x| playback.update(&mut (x as f32))).unwrap();
    let mut x = 99.0;
    playback.advance(&mut x, 0.5).unwrap();
    playback.pause(&mut x).unwrap();
    playback.advance(&mut x, 0.5).unwrap();
    assert_eq!(x, 99.0, "the playhead has not moved");

    playback.play(&mut x, -4).unwrap();
    let speeds = [0.5, 0.5, 1.5].map(|updates| {
        playback.advance(&mut x, updates).unwrap();
        playback.speed()
    });
    assert_eq!((speeds, x), ([-1.0, -2.0, -4.0], 12.5));

    playback.seek(&mut x, 12).unwrap();
    (0..3).for_each(|_| playback.advance(&mut x, 1.0 / 3.0).unwrap());
    assert_eq!(playback.position(), 8.0);
    for updates in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(playback.advance(&mut x, updates), Err(Error::InvalidTime(_))));
    }
    playback.advance(&mut x, f64::MAX).unwrap();
    assert_eq!(x, 0.0);
}
