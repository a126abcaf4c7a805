//! Clips and recalls in a game that has loaded a file.

use hecs::{Entity, World};
use recorder::PlaybackController;
use recorder::hecs::{Immune, WorldRecorder};
use recorder::world::Play;

use crate::worlds::{Height, Sprite, Target, controller, saved};

/// A world with a named camera, after some other entities outside time.
fn game(strangers: usize) -> (World, PlaybackController<WorldRecorder>, Entity) {
    let (mut world, mut playback) = (World::new(), controller());
    (0..strangers).for_each(|_| _ = world.spawn((Sprite,)));
    let camera = world.spawn((Sprite,));
    playback.recorder_mut().name_outsider(camera, "camera");
    (world, playback, camera)
}

fn with_height(world: &mut World, height: f32) -> Entity {
    world.query_mut::<(Entity, &Height)>().into_iter().find(|it| it.1.0 == height).unwrap().0
}

/// That of the entity with this height, if it leads anywhere.
fn target(world: &mut World, height: f32) -> Option<Entity> {
    let entity = with_height(world, height);
    Some(world.get::<&Target>(entity).unwrap().0).filter(|&it| world.contains(it))
}

#[test]
fn a_ghost_keeps_its_targets_through_one_load_after_another() {
    let (mut world, mut playback, camera) = game(4);
    let (orc, cursor) = (world.spawn((Height(9.0),)), world.spawn((Sprite,)));
    let actors = [orc, camera, cursor].map(|it| world.spawn((Target(it),)));
    playback.update(&mut world).unwrap();
    let clip = playback.recorder().clip(&actors, ..).unwrap();
    let ghosts = [0.0, 1.0, 2.0].map(|it| world.spawn((Height(it),)));
    playback.recorder_mut().play_clip(&mut world, &clip, &ghosts, Play::looped()).unwrap();
    playback.update(&mut world).unwrap();

    for (strangers, frames) in [(0, 9), (5, 0), (6, 9), (2, 9)] {
        let file = saved(&mut playback);
        let (mut world, camera);
        (world, playback, camera) = game(strangers);
        playback.load(&mut world, &file[..]).unwrap();
        playback.resume(&mut world).unwrap();
        for _ in 0..frames {
            // Some of these get handles that meant others in the file.
            world.spawn((Height(-1.0),));
            playback.update(&mut world).unwrap();
            let expected = [Some(with_height(&mut world, 9.0)), Some(camera), None];
            assert_eq!([0.0, 1.0, 2.0].map(|it| target(&mut world, it)), expected, "{strangers}");
        }
    }
}

#[test]
fn a_clip_of_loaded_frames_has_the_handles_of_this_world() {
    let (mut world, mut playback, camera) = game(0);
    let (orc, cursor) = (world.spawn((Height(9.0),)), world.spawn((Sprite,)));
    let knight = world.spawn((Height(1.0),));
    for target in [orc, camera, cursor, knight] {
        world.insert_one(knight, Target(target)).unwrap();
        playback.update(&mut world).unwrap();
    }
    let file = saved(&mut playback);

    for (strangers, is_cut_at_once) in [(1, false), (1, true), (3, false), (3, true)] {
        let (mut world, mut playback, camera) = game(strangers);
        playback.load(&mut world, &file[..]).unwrap();
        let [orc, knight] = [9.0, 1.0].map(|it| with_height(&mut world, it));
        playback.resume(&mut world).unwrap();
        (!is_cut_at_once).then(|| playback.update(&mut world).unwrap());
        let clip = playback.recorder().clip(&[knight], ..).unwrap().only::<Target>();
        let ghost = world.spawn((Height(2.0),));
        playback.recorder_mut().play_clip(&mut world, &clip, &[ghost], Play::once()).unwrap();
        for expected in [Some(orc), Some(camera), None, Some(ghost), Some(ghost)] {
            playback.update(&mut world).unwrap();
            assert_eq!(target(&mut world, 2.0), expected, "{strangers}, {is_cut_at_once}");
        }
    }
}

/// Has an entity of height 0 do over and over what `actor` did in the newest frame.
fn haunt(world: &mut World, playback: &mut PlaybackController<WorldRecorder>, actor: Entity) {
    let clip = playback.recorder().clip(&[actor], playback.frame()..).unwrap().only::<Target>();
    let ghost = world.spawn((Height(0.0),));
    playback.recorder_mut().play_clip(world, &clip, &[ghost], Play::looped()).unwrap();
    playback.update(world).unwrap();
}

#[test]
fn a_ghost_of_another_branch_has_the_target_that_had_the_handle_there() {
    let (mut world, mut playback) = (World::new(), controller().with_branches().unwrap());
    let (knight, haunted) = (world.spawn((Height(1.0),)), playback.branch());
    playback.update(&mut world).unwrap();
    let orc = world.spawn((Height(9.0),));
    world.insert_one(knight, Target(orc)).unwrap();
    playback.update(&mut world).unwrap();
    haunt(&mut world, &mut playback, knight);
    playback.seek(&mut world, 0).unwrap();
    playback.resume(&mut world).unwrap();
    assert_eq!(world.spawn((Height(-1.0),)), orc);
    playback.update(&mut world).unwrap();

    let (file, (mut world, mut playback, _)) = (saved(&mut playback), game(2));
    playback.keep_branches().unwrap();
    playback.load(&mut world, &file[..]).unwrap();
    playback.switch(&mut world, haunted, 2).unwrap();
    playback.resume(&mut world).unwrap();
    playback.update(&mut world).unwrap();
    assert_eq!(target(&mut world, 0.0), Some(with_height(&mut world, 9.0)));
}

#[test]
fn a_ghost_follows_a_named_entity_that_has_left_time() {
    let (mut world, mut playback, camera) = game(0);
    let knight = world.spawn((Target(camera),));
    world.insert_one(camera, Height(5.0)).unwrap();
    playback.update(&mut world).unwrap();
    world.insert_one(camera, Immune).unwrap();
    haunt(&mut world, &mut playback, knight);

    let (file, (mut world, mut playback, camera)) = (saved(&mut playback), game(4));
    playback.load(&mut world, &file[..]).unwrap();
    playback.resume(&mut world).unwrap();
    playback.update(&mut world).unwrap();
    assert_eq!(target(&mut world, 0.0), Some(camera));
}

#[test]
fn a_recall_right_after_a_load_finds_the_camera_whatever_its_handles_were() {
    for layout in 0..27 {
        let (mut world, mut playback, mut camera) = game(layout % 3);
        world.spawn((Height(1.0), Target(camera)));
        for strangers in [layout / 3 % 3, layout / 9] {
            playback.update(&mut world).unwrap();
            let file = saved(&mut playback);
            (world, playback, camera) = game(strangers);
            playback.load(&mut world, &file[..]).unwrap();
            playback.resume(&mut world).unwrap();
        }
        let knight = with_height(&mut world, 1.0);
        playback.recorder_mut().recall(&[knight], .., -1).unwrap();
        playback.update(&mut world).unwrap();
        assert_eq!(target(&mut world, 1.0), Some(camera), "{layout}");
    }
}

#[test]
fn a_ghost_without_a_component_makes_way_for_that_of_the_file() {
    let (mut world, mut playback, _) = game(0);
    let lamp = world.spawn(());
    playback.update(&mut world).unwrap();
    world.insert_one(lamp, Height(1.0)).unwrap();
    playback.update(&mut world).unwrap();
    let (clip, ghost) = (playback.recorder().clip(&[lamp], ..).unwrap(), world.spawn(()));
    playback.recorder_mut().play_clip(&mut world, &clip, &[ghost], Play::looped()).unwrap();
    (0..3).for_each(|_| playback.update(&mut world).unwrap());
    assert!(!world.satisfies::<&Height>(ghost));
    let file = saved(&mut playback);
    for _ in 0..3 {
        playback.load(&mut world, &file[..]).unwrap();
        assert_eq!(world.len(), 3);
    }

    let mut bare =
        world.query_mut::<Entity>().without::<&Sprite>().without::<&Height>().into_iter();
    let ghost = bare.next().unwrap();
    world.insert_one(ghost, Immune).unwrap();
    playback.load(&mut world, &file[..]).unwrap();
    assert!(world.satisfies::<&Immune>(ghost));
}

#[test]
fn a_recall_of_frames_before_the_file_takes_away_what_those_are_known_to_lack() {
    for is_tracked_late in [false, true] {
        let recorder = WorldRecorder::new().track::<Height>();
        let recorder = if is_tracked_late { recorder } else { recorder.track::<Target>() };
        let mut playback = PlaybackController::new(recorder).with_window(3).unwrap();
        let mut world = World::new();
        let knight = world.spawn((Height(1.0),));
        playback.update(&mut world).unwrap();
        playback.recorder_mut().recall(&[knight], .., 0).unwrap();
        playback.recorder_mut().start_tracking::<Target>();
        (0..5).for_each(|_| playback.update(&mut world).unwrap());

        let (file, mut playback) = (saved(&mut playback), controller());
        playback.load(&mut world, &file[..]).unwrap();
        playback.resume(&mut world).unwrap();
        let knight = with_height(&mut world, 1.0);
        world.insert_one(knight, Target(knight)).unwrap();
        playback.update(&mut world).unwrap();
        assert_eq!(world.satisfies::<&Target>(knight), is_tracked_late);
    }
}
