//! Motion mode: bodies, colliders and joints that come and go.

use recorder::hecs::WorldRecorder;
use recorder::{Error, PlaybackController, Recordable};

use super::adapter::MotionRecorder;
use super::engine::*;
use super::motion::start;
use super::scenes::*;

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
struct Bob {
    body: RigidBodyHandle,
    collider: Option<ColliderHandle>,
    joint: ImpulseJointHandle,
}

fn pendulum() -> (PhysicsWorld, Bob) {
    let mut world = PhysicsWorld::new();
    let anchor = world.insert_body(RigidBodyBuilder::fixed());
    let body = RigidBodyBuilder::dynamic().translation(xy(1.5, 0.0)).user_data(7);
    let (body, collider) = world.insert(body, ColliderBuilder::ball(0.3).friction(0.9));
    let joint = world.insert_impulse_joint(anchor, body, rope());
    (world, Bob { body, collider: Some(collider), joint })
}

fn assert_whole(world: &mut PhysicsWorld, bob: Bob) {
    (0..120).for_each(|_| world.step());
    let (body, collider) = (&world.bodies[bob.body], &world.colliders[bob.collider.unwrap()]);
    assert_eq!((body.user_data, body.soft_ccd_prediction()), (7, 0.0));
    assert_eq!((collider.parent(), collider.friction()), (Some(bob.body), 0.9));
    assert!(body.is_enabled() && collider.is_enabled());
    assert_eq!(world.impulse_joints.get(bob.joint).unwrap().body2(), bob.body);
    assert!(body.is_moving() && body.translation().length() < 2.0, "it swings on its joint");
}

#[test]
fn a_body_removed_through_the_recorder_keeps_its_handles() {
    let (mut world, bob) = pendulum();
    let mut playback = start(&mut world);
    run(&mut playback, &mut world, 5);
    playback.recorder_mut().remove_body(&mut world, bob.body).unwrap();
    let again = playback.recorder_mut().remove_body(&mut world, bob.body);
    assert_eq!(again, Err(Error::UnknownEntity));
    run(&mut playback, &mut world, 5);
    assert_eq!(playback.recorder().current_handle(bob.body), None);

    playback.seek(&mut world, 3).unwrap();
    playback.resume(&mut world).unwrap();
    assert_whole(&mut world, bob);
}

#[test]
fn handles_in_components_follow_a_body_that_was_removed_directly() {
    let ((mut world, bob), mut ecs) = (pendulum(), hecs::World::new());
    let entity = ecs.spawn((bob,));
    // The ECS comes first, which is the harder order.
    let recorders = (WorldRecorder::new().track::<Bob>(), MotionRecorder::new());
    let mut playback = PlaybackController::new(recorders);
    let mut now = bob;
    for round in 0..3 {
        playback.update((&mut ecs, &mut world)).unwrap();
        world.remove_body(now.body);
        let squatter = add_box(&mut world, 50.0, 0.0);
        world.step();
        playback.update((&mut ecs, &mut world)).unwrap();

        playback.seek((&mut ecs, &mut world), if round == 2 { 0 } else { round }).unwrap();
        playback.resume((&mut ecs, &mut world)).unwrap();
        now = *ecs.get::<&Bob>(entity).unwrap();
        assert_ne!(now.body, bob.body);
        assert_eq!(playback.recorder().1.current_handle(bob.body), Some(now.body));
        assert!(!world.bodies[squatter].is_enabled());
    }
    assert_whole(&mut world, now);
}

#[test]
fn a_collider_that_outlived_its_body_is_attached_again() {
    let (mut world, bob) = pendulum();
    let mut playback = start(&mut world);
    world.remove_body_with_colliders(bob.body, false);
    run(&mut playback, &mut world, 2);
    playback.seek(&mut world, 0).unwrap();
    let body = playback.recorder().current_handle(bob.body).unwrap();
    let joint = playback.recorder().current_handle(bob.joint).unwrap();
    assert_whole(&mut world, Bob { body, joint, ..bob });
}

#[test]
fn a_joint_from_the_abandoned_future_lets_go() {
    let mut world = PhysicsWorld::new();
    let anchor = world.insert_body(RigidBodyBuilder::fixed());
    let falling = add_box(&mut world, 1.2, 0.0);
    let mut playback = start(&mut world);
    world.insert_impulse_joint(anchor, falling, hinge());
    run(&mut playback, &mut world, 10);
    playback.seek(&mut world, 0).unwrap();
    playback.resume(&mut world).unwrap();
    run(&mut playback, &mut world, 60);
    assert!(world.impulse_joints.is_empty());
    assert!(world.bodies[falling].translation().y < -4.8);
}

#[test]
fn what_no_frame_can_reach_is_dropped() {
    let mut world = ground();
    let mut playback = PlaybackController::new(MotionRecorder::new()).with_window(10).unwrap();
    let mut memory = Vec::new();
    for round in 0..200 {
        let body = add_box(&mut world, 0.0, 5.0);
        run(&mut playback, &mut world, 2);
        match round % 2 {
            0 => playback.recorder_mut().remove_body(&mut world, body).unwrap(),
            _ => remove_directly(&mut world, body),
        }
        memory.push(playback.memory_used());
    }
    assert!(memory[199] < memory[99] + 2_000, "{} grew to {}", memory[99], memory[199]);
    run(&mut playback, &mut world, 12);
    assert_eq!((world.bodies.len(), world.colliders.len()), (1, 1));
}

#[test]
fn a_new_level_with_the_same_handles_is_unharmed() {
    let (mut world, bob) = pendulum();
    let mut playback = start(&mut world);
    playback.recorder_mut().remove_body(&mut world, bob.body).unwrap();
    playback.clear();

    let (mut world, bob) = pendulum();
    world.bodies[bob.body].set_enabled(false);
    run(&mut playback, &mut world, 2);
    world.bodies[bob.body].set_enabled(true);
    run(&mut playback, &mut world, 2);
    playback.seek(&mut world, 0).unwrap();
    assert!(!world.bodies[bob.body].is_enabled());
    playback.seek(&mut world, 3).unwrap();
    assert_whole(&mut world, bob);
}
