//! What a long game must not let grow.

use hecs::{Component, Entity, World};
use recorder::hecs::{View, WorldRecorder};
use recorder::world::Play;
use recorder::{Load, PlaybackController, Recorder};

type Playback = PlaybackController<WorldRecorder>;

const BUDGET: usize = 400_000;

fn tracking_u32() -> Playback {
    PlaybackController::new(WorldRecorder::new().track::<u32>())
}

/// The bytes that `game` leaves allocated, with what it returns.
fn heap_of<T>(game: impl FnOnce() -> T) -> usize {
    let mut kept = None;
    allocation_counter::measure(|| kept = Some(game())).bytes_current as usize
}

#[test]
fn coming_back_under_new_handles_uses_up_neither_ids_nor_memory() {
    let [short, long] = [3000, 9000].map(|rewinds| {
        heap_of(|| {
            let (mut world, mut playback) = (World::new(), tracking_u32().with_window(9).unwrap());
            let mut boss = world.spawn((0_u32,));
            for _ in 0..rewinds {
                playback.update(&mut world).unwrap();
                world.despawn(boss).unwrap();
                let smoke = world.spawn(("smoke",));
                playback.seek(&mut world, playback.frame()).unwrap();
                playback.resume(&mut world).unwrap();
                boss = playback.recorder().current_handle(boss).unwrap();
                world.despawn(smoke).unwrap();
            }
            assert!(world.freelist().len() < 5);
            (world, playback)
        })
    });
    assert!(long <= short + short / 10, "{short} bytes, and then {long}");
}

#[test]
fn notices_that_nobody_takes_are_dropped_and_counted() {
    for budget in [None, Some(BUDGET)] {
        let mut playback = PlaybackController::new(Recorder::new()).with_window(100).unwrap();
        budget.into_iter().for_each(|bytes| playback.set_budget(bytes).unwrap());
        for round in 0..2000_u32 {
            for _ in 0..if round == 0 { 100 } else { 50 } {
                playback.emit(round).unwrap();
                playback.update(&mut 0).unwrap();
            }
            assert_eq!(playback.range().unwrap().count(), 100);
            playback.seek(&mut 0, playback.frame() - 50).unwrap();
            playback.resume(&mut 0).unwrap();
        }
        assert!(playback.memory_used() <= budget.unwrap_or(2_000_000));
        let waiting: Vec<_> = playback.take_crossed::<u32>().map(|it| it.event).collect();
        assert!(waiting.ends_with(&[1999; 50]) && waiting.len() < 70_000);
        assert_eq!(waiting.len() as u64 + playback.missed_crossings::<u32>(), 100_000);
    }
}

#[test]
fn a_budget_holds_whatever_was_reserved_before_or_after_it() {
    for is_budget_first in [false, true] {
        let mut world = World::new();
        let walker = world.spawn((0_u32,));
        let mut playback = tracking_u32().with_window(500).unwrap();
        if is_budget_first {
            playback.set_budget(BUDGET).unwrap();
        }
        playback.reserve(&mut world, Load::new(3000)).unwrap();
        playback.reserve_events::<u64>(100_000);
        playback.set_budget(BUDGET).unwrap();
        for x in 0..600_u32 {
            world.insert_one(walker, x).unwrap();
            playback.update(&mut world).unwrap();
            assert!(playback.memory_used() <= BUDGET, "{}", playback.memory_report());
        }
        assert_eq!(playback.range(), Some(100..=599));
    }
}

#[test]
fn clips_that_have_ended_count_in_the_budget() {
    let heap = heap_of(|| {
        let (mut world, mut playback) = (World::new(), tracking_u32().with_budget(BUDGET).unwrap());
        let [actor, ghost] = [1_u32, 2].map(|x| world.spawn((x,)));
        for frame in 0..3000 {
            playback.update(&mut world).unwrap();
            let clip = playback.recorder().clip(&[actor], frame..).unwrap();
            playback.recorder_mut().play_clip(&mut world, &clip, &[ghost], Play::once()).unwrap();
        }
        (0..2).for_each(|_| playback.update(&mut world).unwrap());
        playback
    });
    assert!((BUDGET / 2..=BUDGET).contains(&heap), "{heap}");
}

#[test]
fn a_crowd_takes_its_memory_along_to_each_new_archetype() {
    fn add(world: &mut World, playback: &mut Playback, marker: impl Component + Copy) -> usize {
        let crowd: Vec<_> = world.query_mut::<Entity>().into_iter().collect();
        crowd.into_iter().for_each(|it| world.insert_one(it, marker).unwrap());
        (0..3).for_each(|_| playback.update(world).unwrap());
        playback.memory_used()
    }
    let (mut world, mut playback) = (World::new(), tracking_u32().with_window(2).unwrap());
    world.spawn_batch((0..5000_u32).map(|x| (x,)));
    macro_rules! sizes {
        ($($len:literal)*) => { [$(add(&mut world, &mut playback, [(); $len])),*] };
    }
    let sizes = sizes!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    assert!(sizes[15] < sizes[1] + sizes[1] / 4, "{sizes:?}");
}

#[test]
fn a_small_world_keeps_seconds_in_a_small_budget_and_loses_them_gradually() {
    let recorder = WorldRecorder::new().track::<[f32; 2]>().track::<f32>().track::<u32>();
    let mut playback =
        PlaybackController::new(recorder.track::<String>()).with_budget(120_000).unwrap();
    let mut world: World =
        (0..14).map(|it| ([0.0_f32; 2], 0.0_f32, 0_u32, format!("no. {it}"))).collect();
    let (mut rng, mut kept) = (fastrand::Rng::with_seed(1), 0);
    for frame in 0..3_000 {
        for (position, heading, steps) in world.query_mut::<(&mut [f32; 2], &mut f32, &mut u32)>() {
            (*position, *heading, *steps) = (position.map(|it| it + rng.f32()), rng.f32(), frame);
        }
        playback.update(&mut world).unwrap();
        let before = std::mem::replace(&mut kept, playback.range().unwrap().count());
        assert!(kept >= before - before / 4 && (frame < 300 || kept >= 240), "{before}, {kept}");
    }
}

#[test]
fn the_dead_leave_their_rows_to_those_who_come_after() {
    let bytes_per_bullet = |width_is_large: bool| {
        let (mut world, mut playback) = (World::new(), tracking_u32());
        playback.recorder_mut().start_tracking::<[u32; 30]>();
        let mut flying = std::collections::VecDeque::new();
        for _ in 0..5_000 {
            flying.push_back(if width_is_large {
                world.spawn(([7_u32; 30],))
            } else {
                world.spawn((7_u32,))
            });
            if flying.len() > 10 {
                world.despawn(flying.pop_front().unwrap()).unwrap();
            }
            playback.update(&mut world).unwrap();
        }
        playback.memory_used() / 5_000
    };
    assert!(bytes_per_bullet(true) <= bytes_per_bullet(false) + 10);
}

#[test]
fn the_steps_of_a_view_of_a_growing_world_allocate_for_the_newcomers_alone() {
    let (mut world, mut playback) = (World::new(), tracking_u32());
    for newcomers in [20_000].into_iter().chain([140; 20]) {
        (0..newcomers).for_each(|_| _ = world.spawn((0_u32,)));
        playback.update(&mut world).unwrap();
    }
    let (mut view, mut replay) = (View::new(), World::new());
    let mut show = |at| playback.recorder_mut().show(&mut view, &mut replay, at).unwrap();
    let start = allocation_counter::measure(|| show(0.0)).bytes_total;
    let steps = allocation_counter::measure(|| (1..=20).for_each(|at| show(at.into()))).bytes_total;
    assert!(steps < start, "{steps} bytes against {start}");
}
