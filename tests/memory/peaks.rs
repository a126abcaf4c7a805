//! What a large value has needed is not held against the small ones that come after it, or beside it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use fastrand::Rng;
use hecs::World;
use recorder::hecs::WorldRecorder;
use recorder::{Error, PlaybackController, Recordable, Recorder};

const SMALL: u32 = 6_000;

#[derive(Recordable, PartialEq)]
struct Measured(#[record(size = |it: &Vec<u32>| 40 * it.len())] Vec<u32>);

#[derive(Recordable, PartialEq)]
pub struct Kept(pub Vec<u32>, #[record(skip)] pub u8);

/// Calls `$check` with some ways to make a value of a size. The smaller is the start of the larger.
macro_rules! each_kind {
    ($check:ident) => {
        $check(|len| (0..len).collect::<Vec<_>>());
        $check(|len| Measured((0..len).collect()));
        $check(|len| Kept((0..len).collect(), 0));
        $check(|len| (0..len).map(|it| format!("{it:20}")).collect::<Vec<_>>());
        $check(|len| (0..len).map(Arc::new).collect::<Vec<_>>());
        $check(|len| (0..len).map(|it| (it, vec![it])).collect::<BTreeMap<_, _>>());
        $check(|len| (0..len).map(|it| (it, it)).collect::<HashMap<_, _>>());
    };
}

pub fn tracking<T: Recordable>(budget: usize) -> Result<PlaybackController<WorldRecorder>, Error> {
    PlaybackController::new(WorldRecorder::new().track::<T>()).with_budget(budget)
}

/// The least budget that `fits`, if the larger ones do too.
pub fn least_budget(mut fits: impl FnMut(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, 1 << 22);
    while high - low > 1 {
        let middle = usize::midpoint(low, high);
        (low, high) = if fits(middle) { (low, middle) } else { (middle, high) };
    }
    high
}

#[test]
fn after_a_refused_frame_the_state_that_fitted_fits_again() {
    fn check<T: Recordable + PartialEq>(make: fn(u32) -> T) {
        let mut world = World::new();
        let entity = world.spawn((make(SMALL),));
        let fits = |budget| tracking::<T>(budget).and_then(|mut it| it.update(&mut world)).is_ok();
        // Tables keep a step of growth, and a row that changes needs a log.
        let budget = least_budget(fits) * 9 / 8 + 12_000;
        for len in [2 * SMALL, 10 * SMALL] {
            let mut playback = tracking::<T>(budget).unwrap();
            let mut record = |len| {
                world.insert_one(entity, make(len)).unwrap();
                (playback.update(&mut world).is_ok(), playback.memory_used() <= budget)
            };
            let results = [SMALL, len, SMALL, SMALL].map(&mut record);
            let expected = [true, false, true, true].map(|is_recorded| (is_recorded, true));
            assert_eq!(results, expected, "{len} of {}", std::any::type_name::<T>());
            playback.seek(&mut world, playback.frame()).unwrap();
            assert!(*world.get::<&T>(entity).unwrap() == make(SMALL));
        }
    }
    each_kind!(check);
}

#[test]
fn a_refused_first_frame_keeps_no_memory() {
    const BUDGET: usize = 30_000;
    fn check<T: Recordable + PartialEq>(make: fn(u32) -> T) {
        let name = std::any::type_name::<T>();
        let (mut world, mut playback) = (World::new(), tracking::<T>(BUDGET).unwrap());
        world.spawn((make(10 * SMALL),));
        assert!(matches!(playback.update(&mut world), Err(Error::BudgetTooSmall { .. })));
        assert!(playback.memory_used() <= BUDGET, "{name}: {}", playback.memory_report());

        let mut playback = PlaybackController::new(Recorder::new()).with_budget(BUDGET).unwrap();
        assert!(playback.update(&mut make(10 * SMALL)).is_err());
        assert!(playback.memory_used() <= BUDGET, "{name}: {}", playback.memory_report());
        playback.update(&mut make(10)).unwrap();
        assert!(playback.recorder().get(0).unwrap() == make(10));
    }
    each_kind!(check);
}

#[test]
fn a_frame_in_which_all_changes_costs_a_budget_nothing_once_it_has_gone() {
    const BUDGET: usize = 800_000;
    let mut world: World = (0..1_000).map(|_| ([0_u32; 35],)).collect();
    let mut playback = tracking::<[u32; 35]>(BUDGET).unwrap();
    let mut play = |frames, words| {
        for _ in 0..frames {
            let all = world.query_mut::<&mut [u32; 35]>().into_iter();
            all.flat_map(|it| &mut it[..words]).for_each(|word| *word += 1);
            playback.update(&mut world).unwrap();
            assert!(playback.memory_used() <= BUDGET, "{}", playback.memory_report());
        }
        playback.range().unwrap()
    };
    let [before, peak, after] =
        [(40, 1), (1, 35), (40, 1)].map(|(frames, words)| play(frames, words));
    assert_eq!([before, peak, after], [0..=39, 40..=40, 40..=80]);
    playback.seek(&mut world, 40).unwrap();
    assert!(world.query_mut::<&[u32; 35]>().into_iter().all(|it| it[..2] == [41, 1]));
}

#[test]
fn lists_that_take_turns_to_be_large_share_the_memory_for_that() {
    let (mut lists, mut used) = (vec![vec![0_u32; 200]; 12], Vec::new());
    let mut playback = PlaybackController::new(Recorder::new()).with_window(10).unwrap();
    for turn in 0..lists.len() {
        let sizes = || std::iter::successors(Some(200), |len| Some(len * 3 / 2)).take(12);
        for len in sizes().chain(sizes().collect::<Vec<_>>().into_iter().rev()) {
            lists[turn].resize(len, 1);
            playback.update(&mut lists).unwrap();
        }
        used.push(playback.memory_used());
    }
    assert!(used[11] < used[2] * 11 / 10, "{used:?}");
}

#[test]
fn a_value_that_has_shrunk_fits_a_smaller_budget() {
    fn check<T: Recordable + PartialEq>(make: fn(u32) -> T) {
        for tenths in [9, 0] {
            let mut playback = PlaybackController::new(Recorder::new());
            let mut len = 5 * SMALL;
            while len > 100 {
                playback.update(&mut make(len)).unwrap();
                len = len * tenths / 10;
            }
            let mut value = make(100);
            playback.update(&mut value).unwrap();
            assert_eq!(playback.set_budget(40_000), Ok(()), "{}", std::any::type_name::<T>());
            (0..3).for_each(|_| playback.update(&mut value).unwrap());
            assert!(playback.recorder().get(playback.frame()).unwrap() == value);
            // Until then, a table of inner values keeps its length if its last is in use.
            playback.clear();
            playback.update(&mut value).unwrap();
            let used = playback.memory_used();
            assert!(used <= 40_000, "{used} for {}", std::any::type_name::<T>());
        }
    }
    each_kind!(check);
}

#[test]
fn a_commit_that_only_just_misses_the_budget_can_still_redo() {
    for seed in 0..12 {
        let fits = |budget| {
            let rng = &mut Rng::with_seed(seed);
            let mut entry = || (rng.u32(..400), vec![rng.f32(); rng.usize(..100)]);
            let mut map: BTreeMap<_, _> = (0..100).map(|_| entry()).collect();
            let mut playback = PlaybackController::new(Recorder::new());
            if playback.set_budget(budget).is_err()
                || (0..3).any(|_| playback.commit(&mut map).is_err())
                || playback.seek(&mut map, 1).is_err()
            {
                return false;
            }
            let range = playback.range();
            map.extend((0..30).map(|_| entry()));
            let fits = playback.commit(&mut map).is_ok();
            assert!(fits || (playback.is_playback() && playback.range() == range), "seed {seed}");
            fits
        };
        assert!((10_000..100_000).contains(&least_budget(fits)));
    }
}

#[test]
fn small_lists_do_not_take_the_memory_of_large_ones_in_a_window() {
    const WINDOW: usize = 20;
    // The large one is either written anew, or grows from nothing by edits, over and over.
    let turns: [fn(&mut Vec<u32>, u32); 2] = [
        |list, turn| *list = vec![turn; 4_000],
        |list, turn| list.resize(turn as usize % 40 * 100 + 8, turn),
    ];
    for large_turn in turns {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(1));
        let lists: Vec<_> = (0..50).map(|_| world.spawn((vec![0_u32; 8],))).collect();
        let mut playback = PlaybackController::new(WorldRecorder::new().track::<Vec<u32>>());
        playback.set_window(WINDOW as u64).unwrap();
        for turn in 0..4_000 {
            large_turn(&mut world.get::<&mut Vec<u32>>(lists[25]).unwrap(), turn);
            for &list in lists.iter().filter(|&&it| it != lists[25] && rng.bool()) {
                world.get::<&mut Vec<u32>>(list).unwrap().fill(turn);
            }
            playback.update(&mut world).unwrap();
        }
        let copies = WINDOW * 4 * (4_000 + 50 * 8);
        assert!(playback.memory_used() < copies * 3 / 2, "{}", playback.memory_report());
    }
}
