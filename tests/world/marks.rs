//! A game that says what it changes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hecs::{Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recordable, schema};

use crate::game::X;

struct Scenery;

#[test]
#[cfg(debug_assertions)]
fn a_debug_build_refuses_a_change_that_was_not_marked_and_loses_nothing() {
    #[derive(Recordable)]
    struct Door {
        is_open: bool,
    }

    let tracking = || WorldRecorder::new().track::<Door>();
    for recorder in
        [tracking().with_marked_changes::<Door>(), tracking().with_still_marker::<Scenery>()]
    {
        let mut world = World::new();
        let door = world.spawn((Door { is_open: false }, Scenery));
        let mut playback = PlaybackController::new(recorder);
        playback.update(&mut world).unwrap();

        world.get::<&mut Door>(door).unwrap().is_open = true;
        let error = playback.update(&mut world).unwrap_err();
        assert!(error.to_string().contains(&format!("Door.is_open` of entity {door:?} changed")));
        assert_eq!(playback.seek(&mut world, 0), Err(error));
        assert_eq!((playback.range(), playback.is_playback()), (Some(0..=0), false));

        playback.recorder_mut().mark_changed(door);
        playback.update(&mut world).unwrap();
        assert!(playback.recorder().get::<Door>(door, 1).unwrap().unwrap().is_open);
    }
}

#[test]
fn an_entity_that_stops_being_still_needs_no_mark() {
    let mut world = World::new();
    let boulder = world.spawn((X(0.0), Scenery));
    let recorder = WorldRecorder::new().track::<X>().with_still_marker::<Scenery>();
    let mut playback = PlaybackController::new(recorder);
    playback.update(&mut world).unwrap();
    world.remove_one::<Scenery>(boulder).unwrap();
    for x in [1.0, 2.0] {
        world.get::<&mut X>(boulder).unwrap().0 = x;
        playback.update(&mut world).unwrap();
    }
    playback.play(&mut world, -0.5).unwrap();
    for x in [1.5, 1.0, 0.5, 0.0] {
        playback.update(&mut world).unwrap();
        assert_eq!(world.get::<&X>(boulder).unwrap().0, x);
    }
}

#[test]
fn what_is_not_marked_is_neither_read_nor_written() {
    static LOOKS: AtomicUsize = AtomicUsize::new(0);
    let counted = |x: &X| {
        LOOKS.fetch_add(1, Relaxed);
        x.0
    };
    let mut world = World::new();
    let all: Vec<Entity> = world.spawn_batch((0..1_000).map(|_| (X(0.0),))).collect();
    let recorder = WorldRecorder::new().track_with(schema::via(counted, X));
    let mut playback = PlaybackController::new(recorder.with_marked_changes::<X>());
    playback.update(&mut world).unwrap();

    // The check of a debug build looks at each of the others once per call.
    let checked = if cfg!(debug_assertions) { all.len() } else { 0 };
    LOOKS.store(0, Relaxed);
    world.get::<&mut X>(all[500]).unwrap().0 = 1.0;
    playback.recorder_mut().mark_changed(all[500]);
    playback.update(&mut world).unwrap();
    assert!(LOOKS.swap(0, Relaxed) < checked + 5);
    playback.seek(&mut world, 0).unwrap();
    assert!(LOOKS.swap(0, Relaxed) < checked + 5);
    assert_eq!(world.get::<&X>(all[500]).unwrap().0, 0.0);
}

#[test]
fn without_direct_despawns_a_newcomer_with_the_index_and_the_place_of_another_is_seen() {
    let mut world = World::new();
    let all: Vec<Entity> = world.spawn_batch((0..100).map(|_| (X(0.0),))).collect();
    let recorder = WorldRecorder::new().track::<X>().with_marked_changes::<X>();
    let mut playback = PlaybackController::new(recorder.without_direct_despawns());
    playback.update(&mut world).unwrap();

    // This leaves the archetype with the same indices in the same order.
    let [middle, last] = [all[40], all[99]];
    playback.recorder_mut().despawn(&mut world, middle).unwrap();
    let newcomer = world.spawn((X(1.0),));
    world.insert_one(last, Scenery).unwrap();
    world.remove_one::<Scenery>(last).unwrap();
    assert_eq!(newcomer.id(), middle.id());
    playback.update(&mut world).unwrap();
    assert_eq!(playback.recorder().get(newcomer, 1), Ok(Some(X(1.0))));

    playback.seek(&mut world, 0).unwrap();
    assert!(world.contains(middle) && !world.contains(newcomer));
}

#[test]
#[cfg(debug_assertions)]
fn a_debug_build_refuses_a_direct_despawn_until_it_is_told_of_it() {
    let mut world = World::new();
    let victim = world.spawn((X(0.0),));
    let mut playback =
        PlaybackController::new(WorldRecorder::new().track::<X>().without_direct_despawns());
    playback.update(&mut world).unwrap();
    world.despawn(victim).unwrap();
    let newcomer = world.spawn((X(1.0),));
    let error = playback.update(&mut world).unwrap_err();
    assert!(error.to_string().starts_with(&format!("entity {victim:?} was despawned directly")));

    playback.recorder_mut().despawn_later(victim);
    playback.update(&mut world).unwrap();
    assert_eq!(playback.recorder().get(newcomer, 1), Ok(Some(X(1.0))));
    assert_eq!(playback.recorder().get::<X>(victim, 1), Ok(None));
}
