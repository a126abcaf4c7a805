//! A budget gets back the memory of a crowd that no frame has kept.

use fastrand::Rng;
use hecs::{Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::{Error, PlaybackController};

use crate::peaks::{Kept, least_budget, tracking};

type Playback = PlaybackController<WorldRecorder>;

fn spawn(world: &mut World, count: u32) -> Vec<Entity> {
    world.spawn_batch((0..count).map(|it| ([it; 4],))).collect()
}

fn play(world: &mut World, playback: &mut Playback, frames: u32) -> Result<(), Error> {
    (0..frames).try_for_each(|_| {
        world.query_mut::<&mut [u32; 4]>().into_iter().take(100).for_each(|it| it[0] += it[1]);
        playback.update(world)
    })
}

fn refuse(world: &mut World, playback: &mut Playback, count: u32) {
    let crowd = spawn(world, count);
    assert!(matches!(playback.update(world), Err(Error::BudgetTooSmall { .. })));
    crowd.into_iter().for_each(|it| world.despawn(it).unwrap());
}

#[test]
fn a_refused_crowd_costs_no_frame_and_keeps_no_memory() {
    const BUDGET: usize = 400_000;
    let make = |it: u32| ([it; 4], Kept(Vec::new(), 0));
    // The third has several shards of cells before the crowd comes.
    let scenes = [(100, 3, BUDGET), (100, 700, BUDGET), (4_200, 3, 12 * BUDGET)];
    for ((size, frames, budget), rewinds) in
        scenes.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let mut world: World = (0..size).map(make).collect();
        let recorder = WorldRecorder::new().track::<[u32; 4]>().track::<Kept>();
        let mut playback = PlaybackController::new(recorder).with_budget(budget).unwrap();
        let sum =
            |world: &mut World| world.query_mut::<&[u32; 4]>().into_iter().map(|it| it[0]).sum();
        let mut sums = Vec::<u32>::new();
        let mut step = |world: &mut World, playback: &mut PlaybackController<WorldRecorder>| {
            world.query_mut::<&mut [u32; 4]>().into_iter().for_each(|it| it[0] += it[1] % 7);
            playback.update(world).map(|()| sums.push(sum(world)))
        };
        (0..frames).for_each(|_| step(&mut world, &mut playback).unwrap());
        let (range, used) = (playback.range().unwrap(), playback.memory_used());

        // Either their handles alone exceed the budget, or it has ample room for those.
        let (count, len) = if budget == BUDGET { (40_000, 0) } else { (6_000, 250) };
        let member = |it: u32| ([it; 4], Kept(vec![it; len], 0));
        let crowd: Vec<_> = world.spawn_batch((0..count).map(member)).collect();
        world.spawn(make(1));
        assert!(matches!(step(&mut world, &mut playback), Err(Error::BudgetTooSmall { .. })));
        assert!(playback.memory_used() < used * 9 / 8 + 50_000, "{}", playback.memory_report());
        if rewinds {
            playback.seek(&mut world, *range.end()).unwrap();
            playback.resume(&mut world).unwrap();
        } else {
            crowd.into_iter().for_each(|it| world.despawn(it).unwrap());
        }
        for _ in 0..70 {
            step(&mut world, &mut playback).unwrap();
            assert!(playback.memory_used() <= budget, "{}", playback.memory_report());
        }
        assert_eq!(playback.range(), Some(0..=range.end() + 70));
        for frame in (0..sums.len()).rev() {
            playback.seek(&mut world, frame as u64).unwrap();
            assert_eq!(sum(&mut world), sums[frame]);
        }
    }
}

#[test]
fn a_crowd_can_be_refused_in_any_frame_of_a_full_budget() {
    let mut world: World = (0..200).map(|it: u32| ([it; 4],)).collect();
    let (mut playback, mut rng) = (tracking::<[u32; 4]>(150_000).unwrap(), Rng::with_seed(1));
    let values = |world: &mut World| world.query_mut::<&[u32; 4]>().into_iter().copied().collect();
    let mut frames = Vec::<Vec<_>>::new();
    for frame in 0..80 {
        let moving = world.query_mut::<&mut [u32; 4]>().into_iter().take(rng.usize(..200));
        moving.for_each(|it| *it = [(); 4].map(|()| rng.u32(..)));
        if frame > 0 {
            refuse(&mut world, &mut playback, 10_000);
        }
        playback.update(&mut world).unwrap();
        frames.push(values(&mut world));
        if frame % 40 == 39 {
            let range = playback.range().unwrap();
            assert!((8..40).contains(&range.clone().count()), "{range:?}");
            for frame in range {
                playback.seek(&mut world, frame).unwrap();
                assert!(values(&mut world) == frames[frame as usize]);
            }
            playback.resume(&mut world).unwrap();
        }
    }
}

#[test]
fn a_world_that_only_just_fitted_fits_again_after_a_crowd_with_room_for_its_handles() {
    let start = |budget| {
        let (mut world, mut playback) = (World::new(), tracking::<[u32; 4]>(budget)?);
        spawn(&mut world, 2_000);
        play(&mut world, &mut playback, 3).map(|()| (world, playback))
    };
    let budget = least_budget(|budget| start(budget).is_ok()) * 9 / 8 + 12_000;
    for (crowd, listed) in [(400, 400), (2_000, 2_000), (3_200, 3_200), (30_000, 0)] {
        let budget = budget + 16 * listed;
        let (mut world, mut playback) = start(budget).unwrap();
        refuse(&mut world, &mut playback, crowd);
        play(&mut world, &mut playback, 70).unwrap();
        assert!(playback.memory_used() <= budget, "{crowd}: {}", playback.memory_report());
        assert!(listed > 0 || playback.range().unwrap().count() >= 70);
    }
}

#[test]
fn a_crowd_that_a_rollback_has_recorded_stops_no_game_and_the_next_rollback_frees_it() {
    const BUDGET: usize = 400_000;
    for is_taken_back in [false, true] {
        let (mut world, mut playback) = (World::new(), tracking::<[u32; 4]>(BUDGET).unwrap());
        spawn(&mut world, 100);
        play(&mut world, &mut playback, 50).unwrap();
        let mut crowd = Vec::new();
        let step = |world: &mut &mut World, _: &mut _, _| crowd = spawn(world, 30_000);
        playback.roll_back(&mut world, 48, step).unwrap();
        assert!(matches!(playback.update(&mut world), Err(Error::BudgetTooSmall { .. })));
        match is_taken_back {
            true => playback.roll_back(&mut world, 47, |_, _, _| ()).unwrap(),
            false => crowd.into_iter().for_each(|it| world.despawn(it).unwrap()),
        }
        play(&mut world, &mut playback, 10).unwrap();
        let is_whole = playback.range() == Some(0..=59) && playback.memory_used() <= BUDGET;
        assert!(is_whole || !is_taken_back, "{}", playback.memory_report());
    }
}

#[test]
fn a_budget_that_is_set_on_another_branch_holds_for_a_type_that_only_this_one_has() {
    const BUDGET: usize = 400_000;
    let (mut world, mut playback) = (World::new(), Playback::new(WorldRecorder::new()));
    playback.keep_branches().unwrap();
    spawn(&mut world, 5);
    play(&mut world, &mut playback, 3).unwrap();
    playback.recorder_mut().start_tracking::<[u32; 4]>();
    play(&mut world, &mut playback, 5).unwrap();
    playback.roll_back(&mut world, 5, |_, _, _| ()).unwrap();
    play(&mut world, &mut playback, 3).unwrap();
    let first = playback.branch();
    playback.seek(&mut world, 1).unwrap();
    playback.resume(&mut world).unwrap();
    playback.set_budget(BUDGET).unwrap();
    playback.switch(&mut world, first, 10).unwrap();
    playback.resume(&mut world).unwrap();

    refuse(&mut world, &mut playback, 30_000);
    play(&mut world, &mut playback, 1).unwrap();
    assert!(playback.memory_used() <= BUDGET && playback.range() == Some(0..=11));
}

#[test]
fn handles_repeat_under_a_budget_that_has_refused_no_crowd() {
    let (mut world, mut playback) = (World::new(), tracking::<[u32; 4]>(700_000).unwrap());
    playback.recorder_mut().start_tracking::<String>();
    spawn(&mut world, 10);
    play(&mut world, &mut playback, 3).unwrap();
    playback.seek(&mut world, 1).unwrap();
    spawn(&mut world, 30);
    playback.commit(&mut world).unwrap();
    // A level is generated with many entities that no frame has.
    spawn(&mut world, 3_000).into_iter().skip(1).for_each(|it| world.despawn(it).unwrap());
    playback.commit(&mut world).unwrap();
    let giant = world.spawn(("x".repeat(700_000),));
    assert!(matches!(playback.update(&mut world), Err(Error::BudgetTooSmall { .. })));
    world.despawn(giant).unwrap();
    playback.commit(&mut world).unwrap();
    let first = spawn(&mut world, 1);
    playback.commit(&mut world).unwrap();
    playback.seek(&mut world, 4).unwrap();
    playback.resume(&mut world).unwrap();
    assert_eq!(spawn(&mut world, 1), first);
}
