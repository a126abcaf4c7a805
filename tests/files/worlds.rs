//! Loading entities into a game that is running.

use hecs::{Entity, World};
use recorder::file::{Error, Metadata};
use recorder::hecs::{Immune, WorldRecorder};
use recorder::world::Play;
use recorder::{PlaybackController, Recordable, Recorder};

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Height(pub f32);

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Target(pub Entity);

pub struct Sprite;

pub fn controller() -> PlaybackController<WorldRecorder> {
    PlaybackController::new(WorldRecorder::new().track::<Height>().track::<Target>())
}

pub fn saved(playback: &mut PlaybackController<WorldRecorder>) -> Vec<u8> {
    let mut file = Vec::new();
    playback.save(&mut file).unwrap();
    file
}

pub fn heights(world: &mut World) -> Vec<f32> {
    world.query_mut::<&Height>().into_iter().map(|it| it.0).collect()
}

/// A world of one entity, whose height is the frame.
fn climb(frames: u8) -> (World, Entity, PlaybackController<WorldRecorder>) {
    let (mut world, mut playback) = (World::new(), controller());
    let climber = world.spawn((Sprite,));
    for frame in 0..frames {
        world.insert_one(climber, Height(frame.into())).unwrap();
        playback.update(&mut world).unwrap();
    }
    (world, climber, playback)
}

#[test]
fn a_load_replaces_those_in_time_and_leaves_the_others_alone() {
    let file = saved(&mut climb(10).2);
    let (mut world, _, mut playback) = climb(3);
    let old = world.spawn((Height(0.5),));
    let (menu, ghost) = (world.spawn((Sprite,)), world.spawn((Height(-1.0), Immune)));
    playback.update(&mut world).unwrap();

    playback.load(&mut world, &file[..]).unwrap();
    assert!(!world.contains(old) && world.contains(menu));
    assert_eq!(*world.get::<&Height>(ghost).unwrap(), Height(-1.0));
    let bare: Vec<_> = playback.recorder_mut().take_bare().collect();
    assert_eq!((bare.len(), world.len()), (1, 3));
    assert_eq!(*world.get::<&Height>(bare[0]).unwrap(), Height(9.0));

    world.insert_one(bare[0], Sprite).unwrap();
    playback.seek(&mut world, 2).unwrap();
    assert_eq!(world.query_one_mut::<(&Height, &Sprite)>(bare[0]).unwrap().0, &Height(2.0));
}

#[test]
fn a_file_lacks_only_the_entities_that_died_immune() {
    for (dies_immune, streams) in [(false, false), (false, true), (true, false), (true, true)] {
        let (mut world, key, mut playback) = climb(1);
        let stream = playback.stream(Vec::new()).unwrap();
        world.insert_one(key, Immune).unwrap();
        playback.update(&mut world).unwrap();
        (!dies_immune).then(|| world.remove_one::<Immune>(key).unwrap());
        playback.update(&mut world).unwrap();
        world.despawn(key).unwrap();
        playback.update(&mut world).unwrap();
        playback.seek(&mut world, 1).unwrap();
        playback.resume(&mut world).unwrap();
        playback.update(&mut world).unwrap();
        let file = if streams { stream.finish().unwrap() } else { saved(&mut playback) };

        let (mut other_world, mut other) = (World::new(), controller());
        other.load(&mut other_world, &file[..]).unwrap();
        for (world, playback) in [(&mut world, &mut playback), (&mut other_world, &mut other)] {
            playback.seek(world, 0).unwrap();
            assert_eq!(heights(world).is_empty(), dies_immune, "{streams}");
        }
    }
}

#[test]
fn the_playhead_and_teleports_are_saved() {
    let (mut world, climber, mut playback) = climb(5);
    playback.recorder_mut().mark_teleport(&world, climber).unwrap();
    world.insert_one(climber, Height(100.0)).unwrap();
    playback.update(&mut world).unwrap();
    playback.play(&mut world, -1.5).unwrap();
    playback.update(&mut world).unwrap();
    let file = saved(&mut playback);
    assert_eq!((playback.position(), heights(&mut world)), (3.5, vec![3.5]));

    let (mut world, mut playback) = (World::new(), controller());
    playback.load(&mut world, &file[..]).unwrap();
    assert_eq!((playback.position(), heights(&mut world)), (3.5, vec![3.5]));
    playback.play(&mut world, 1.0).unwrap();
    playback.update(&mut world).unwrap();
    assert_eq!((playback.position(), heights(&mut world)), (4.5, vec![4.0]));
}

#[test]
fn a_handle_to_an_outsider_follows_its_name_or_leads_nowhere() {
    let (mut world, mut playback) = (World::new(), controller());
    let [camera, cursor] = [(); 2].map(|()| world.spawn((Sprite,)));
    playback.recorder_mut().name_outsider(camera, "camera");
    world.spawn((Height(1.0), Target(camera)));
    world.spawn((Height(2.0), Target(cursor)));
    playback.update(&mut world).unwrap();
    let file = saved(&mut playback);

    let (mut world, mut playback) = (World::new(), controller());
    let [_, _, camera] = [(); 3].map(|()| world.spawn((Sprite,)));
    playback.recorder_mut().name_outsider(camera, "camera");
    playback.load(&mut world, &file[..]).unwrap();
    playback.resume(&mut world).unwrap();
    let targets: Vec<_> = world.query_mut::<&Target>().into_iter().map(|it| it.0).collect();
    assert!(targets[0] == camera && !world.contains(targets[1]));
}

#[test]
fn no_later_spawn_gets_the_handle_of_an_outsider_of_the_file() {
    let (mut world, mut playback) = (World::new(), controller());
    let first = world.spawn((Sprite,));
    world.despawn(first).unwrap();
    let cursor = world.spawn((Sprite,));
    [first, cursor].into_iter().for_each(|it| _ = world.spawn((Target(it),)));
    playback.update(&mut world).unwrap();
    let file = saved(&mut playback);

    for (has_menu, is_paused) in [(false, false), (true, false), (false, true)] {
        let (mut world, mut playback) = (World::new(), controller());
        let menu = has_menu.then(|| world.spawn((Sprite,)));
        playback.load(&mut world, &file[..]).unwrap();
        (!is_paused).then(|| playback.resume(&mut world).unwrap());
        menu.into_iter().for_each(|it| world.despawn(it).unwrap());
        for _ in 0..3 {
            let spark = world.spawn(());
            // While it is paused, only the handles of the living are safe.
            let mut targets = world.query_mut::<&Target>().into_iter().skip(is_paused.into());
            assert!(targets.all(|it| it.0 != spark), "{has_menu}, {is_paused}");
            world.despawn(spark).unwrap();
        }
    }
}

#[test]
fn a_loaded_recall_follows_those_that_its_members_name() {
    let (mut world, mut playback) = (World::new(), controller());
    let [camera, cursor] = [(); 2].map(|()| world.spawn((Sprite,)));
    playback.recorder_mut().name_outsider(camera, "camera");
    let master = world.spawn((Height(7.0),));
    let members = [master, camera, cursor].map(|it| world.spawn((Target(it),)));
    playback.update(&mut world).unwrap();
    playback.recorder_mut().recall(&members, .., 0).unwrap();
    playback.update(&mut world).unwrap();
    let file = saved(&mut playback);

    // These take the handles of the cursor and of the master.
    let (mut world, mut playback) = (World::new(), controller());
    let [camera, _, _] = [(); 3].map(|()| world.spawn((Sprite,)));
    playback.recorder_mut().name_outsider(camera, "camera");
    playback.load(&mut world, &file[..]).unwrap();
    playback.resume(&mut world).unwrap();
    playback.update(&mut world).unwrap();
    let targets: Vec<_> = world.query_mut::<&Target>().into_iter().map(|it| it.0).collect();
    assert_eq!(world.get::<&Height>(targets[0]).as_deref(), Ok(&Height(7.0)));
    assert!(targets[1] == camera && !world.contains(targets[2]));
}

#[test]
fn a_resumed_game_has_the_handles_and_the_order_of_the_first() {
    let tick = |world: &mut World, frame: u8| {
        let first = world.query_mut::<(Entity, &Height)>().into_iter().next().map(|it| it.0);
        first
            .filter(|_| frame.is_multiple_of(3))
            .into_iter()
            .for_each(|it| world.despawn(it).unwrap());
        world.spawn((Height(frame.into()),));
        world
            .query_mut::<(Entity, &Height)>()
            .into_iter()
            .map(|it| (it.0, *it.1))
            .collect::<Vec<_>>()
    };
    let (mut world, mut playback) = (World::new(), controller());
    let frames =
        (0..40).map(|frame| (tick(&mut world, frame), playback.update(&mut world).unwrap()).0);
    let frames: Vec<_> = frames.collect();
    let file = saved(&mut playback);

    let (mut world, mut playback) = (World::new(), controller());
    playback.load(&mut world, &file[..]).unwrap();
    playback.seek(&mut world, 19).unwrap();
    playback.resume(&mut world).unwrap();
    (20..40).for_each(|frame| assert_eq!(tick(&mut world, frame), frames[usize::from(frame)]));
}

#[test]
fn a_clip_is_a_file_of_its_own() {
    let (mut world, climber, mut playback) = climb(20);
    let (mut file, game) = (Vec::new(), Metadata::new("Climb"));
    playback.recorder().clip(&[climber], 5..8).unwrap().save(&mut file, &game).unwrap();
    let error = playback.load(&mut world, &file[..]).unwrap_err();
    assert!(matches!(error, Error::WrongContent { is_clip: true, .. }));

    let (mut world, mut later) = (World::new(), controller());
    let error = later.recorder().load_clip(&saved(&mut playback)[..], &game).unwrap_err();
    assert!(matches!(error, Error::WrongContent { is_clip: false, .. }));
    let (clip, _) = later.recorder().load_clip(&file[..], &game).unwrap();
    let ghost = world.spawn((Sprite,));
    later.recorder_mut().play_clip(&mut world, &clip, &[ghost], Play::looped()).unwrap();
    let played = [(); 4].map(|()| (later.update(&mut world).unwrap(), heights(&mut world)[0]).1);
    assert_eq!(played, [5.0, 6.0, 7.0, 5.0]);
}

#[test]
fn types_that_only_one_side_has_are_reported() {
    let recorders = (WorldRecorder::new().track::<Height>().track::<u8>(), Recorder::new());
    let (mut world, mut playback) = (World::new(), PlaybackController::new(recorders));
    world.spawn((Height(1.0), 7_u8));
    playback.emit('!').unwrap();
    playback.update((&mut world, &mut true)).unwrap();
    let mut file = Vec::new();
    playback.save(&mut file).unwrap();

    let recorders = (Recorder::new(), WorldRecorder::new().track::<Height>().track::<Target>());
    let (mut world, mut title) = (World::new(), "new".to_string());
    let mut playback = PlaybackController::new(recorders);
    let report = playback.load((&mut title, &mut world), &file[..]).unwrap();
    assert_eq!(
        report.to_string(),
        "read frames 0..=0; dropped bool, char, u8; filled in String, Target"
    );
    assert_eq!((&*title, heights(&mut world)), ("new", vec![1.0]));
}

#[test]
fn a_large_file_is_loaded_within_a_small_window_or_budget() {
    let (mut world, mut playback) = (World::new(), controller());
    let rng = &mut fastrand::Rng::with_seed(1);
    (0..500).for_each(|_| _ = world.spawn((Height(0.0),)));
    for _ in 0..10_000 {
        world.query_mut::<&mut Height>().into_iter().for_each(|it| it.0 = rng.f32());
        playback.update(&mut world).unwrap();
    }
    let (file, newest) = (saved(&mut playback), heights(&mut world));
    assert!(file.len() > 14_000_000);

    for (mut playback, least) in [
        (controller().with_window(100).unwrap(), 100),
        (controller().with_budget(1 << 20).unwrap(), 200),
    ] {
        let mut world = World::new();
        let memory =
            allocation_counter::measure(|| _ = playback.load(&mut world, &file[..]).unwrap());
        let (first, last) = playback.range().unwrap().into_inner();
        assert!(last == 9_999 && (least..600).contains(&(last + 1 - first)), "from {first}");
        assert!(playback.memory_used() <= 1 << 20 && heights(&mut world) == newest);
        assert!(memory.bytes_max < 6 << 20, "{} bytes", memory.bytes_max);
    }
}
