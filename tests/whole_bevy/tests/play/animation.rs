//! An animated character.

use std::time::Duration;

use bevy::animation::{AnimatedBy, AnimationEvent, AnimationTargetId, animated_field};
use bevy::time::TimeUpdateStrategy;

use crate::headless::*;

#[derive(AnimationEvent, Clone)]
struct Step;

#[derive(Resource, Default)]
struct Steps(u32);

/// Walks along x in a loop, and from frame 50 fades over to a climb along y. Returns the bone.
fn character() -> (Game, Entity) {
    let mut game = game();
    game.app.rewind_component::<AnimationPlayer>().init_resource::<Steps>();
    game.app.add_observer(|_: On<Step>, mut steps: ResMut<Steps>| steps.0 += 1);
    let target = AnimationTargetId::from_name(&Name::new("bone"));
    let clips = [Vec3::X, Vec3::Y].map(|way| {
        let keys = AnimatableKeyframeCurve::new([(0.0, Vec3::ZERO), (0.9, way * 45.0)]).unwrap();
        let mut clip = AnimationClip::default();
        clip.add_curve_to_target(
            target,
            AnimatableCurve::new(animated_field!(Transform::translation), keys),
        );
        clip.add_event(0.41, Step);
        game.world().resource_mut::<Assets<AnimationClip>>().add(clip)
    });
    let (graph, nodes) = AnimationGraph::from_clips(clips);
    let graph = game.world().resource_mut::<Assets<AnimationGraph>>().add(graph);
    let direct =
        move |playback: Res<Playback>,
              mut it: Single<(&mut AnimationPlayer, &mut AnimationTransitions)>| {
            let (player, transitions) = &mut *it;
            match playback.frame() {
                0 => _ = transitions.play(player, nodes[0], Duration::ZERO).repeat(),
                50 => _ = transitions.play(player, nodes[1], Duration::from_millis(400)),
                _ => {}
            }
        };
    game.app.add_systems(FixedUpdate, direct.run_if(is_recording));
    let player = game.spawn((
        AnimationPlayer::default(),
        AnimationTransitions::new(),
        AnimationGraphHandle(graph),
    ));
    let bone = game.world().spawn((at(0.0), target, AnimatedBy(player), ChildOf(player))).id();
    (game, bone)
}

fn poses(game: &mut Game, bone: Entity, count: usize) -> Vec<Vec3> {
    (0..count).map(|_| (game.run(1), game.get::<Transform>(bone).unwrap().translation).1).collect()
}

#[test]
fn a_frame_shows_its_pose_and_play_resumes_in_the_middle_of_a_fade() {
    let (mut game, bone) = character();
    // Bevy animates after the tick, so frame n has the pose that was drawn in update n - 1.
    let drawn = poses(&mut game, bone, 80);
    assert!(drawn[58].x > 1.0 && drawn[58].y > 1.0);
    let steps = game.world().resource::<Steps>().0;
    for frame in [22, 20, 60] {
        game.seek(frame as u64);
        assert_eq!(poses(&mut game, bone, 3), [drawn[frame - 2]; 3]);
    }
    assert_eq!((steps, game.world().resource::<Steps>().0), (3, 3));
    game.resume();
    assert_eq!(poses(&mut game, bone, 20), drawn[59..79]);
}

#[test]
fn a_rewind_moves_the_pose_evenly_at_any_display_rate() {
    let (mut game, bone) = character();
    game.run(40);
    game.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(5)));
    game.play(-1.0);
    let shown = poses(&mut game, bone, 100);
    assert!(shown.windows(2).all(|pair| (pair[0].x - pair[1].x - 0.25).abs() < 1e-3), "{shown:?}");
}
