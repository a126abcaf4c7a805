//! A collection costs what changed in it, and comes back exactly.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use fastrand::Rng;
use indexmap::IndexMap;
use recorder::{PlaybackController, Recordable, Recorder};
use smallvec::SmallVec;

const TURNS: u64 = 300;
const WINDOW: u64 = 40;

#[derive(Recordable, Clone, Copy, PartialEq, Default)]
struct Tile {
    is_wall: bool,
    wear: u8,
}

fn line(rng: &mut Rng) -> String {
    format!("the goblin misses you by {:03} inches", rng.u16(..1000))
}

/// Plays `turn` on a packed history and in a window, and checks every way of getting a frame back.
/// `same` compares two values. Returns the most bytes that a turn adds, on average.
fn bytes_per_turn_by<T: Recordable + Clone>(
    start: T,
    mut turn: impl FnMut(&mut T, &mut Rng),
    same: impl Fn(&T, &T) -> bool,
) -> i64 {
    let per_turn = [None, Some(4 * TURNS), Some(WINDOW)].map(|window| {
        let (mut value, rng) = (start.clone(), &mut Rng::with_seed(1));
        let (mut playback, mut frames) =
            (PlaybackController::new(Recorder::new()), BTreeMap::new());
        window.into_iter().for_each(|frames| playback.set_window(frames).unwrap());
        playback.update(&mut value).unwrap();
        let mut grown = 0;
        for number in 1..=TURNS {
            turn(&mut value, rng);
            let added = allocation_counter::measure(|| playback.update(&mut value).unwrap());
            // The first changes set up working memory, in proportion to the collection.
            grown += if number > 20 { added.bytes_current } else { 0 };
            if number % 3 == 0 {
                frames.insert(playback.frame(), value.clone());
            }
            if number % 50 == 0 {
                frames.retain(|frame, _| playback.range().unwrap().contains(frame));
                for _ in 0..4 {
                    let (&frame, expected) = frames.iter().nth(rng.usize(..frames.len())).unwrap();
                    assert!(
                        same(&playback.recorder().get(frame).unwrap(), expected),
                        "get {frame}"
                    );
                    playback.seek(&mut value, frame).unwrap();
                    assert!(same(&value, expected), "frame {frame}");
                }
                let (&frame, expected) = frames.iter().nth_back(3).unwrap();
                playback.seek(&mut value, frame).unwrap();
                playback.resume(&mut value).unwrap();
                assert!(same(&value, expected) && !playback.recorder().differs(&value));
                frames.split_off(&(frame + 1));
            }
        }
        grown / TURNS as i64
    });
    per_turn[0].max(per_turn[1])
}

#[track_caller]
fn assert_cheap<T: Recordable + Clone + PartialEq>(start: T, turn: impl FnMut(&mut T, &mut Rng)) {
    let bytes = bytes_per_turn_by(start, turn, T::eq);
    assert!(bytes <= 400, "{bytes} bytes per turn");
}

#[test]
fn edits_in_place_cost_what_they_touch() {
    const LEN: usize = 20_000;
    assert_cheap(vec![Tile::default(); LEN], |map, rng| {
        (0..3).for_each(|_| map[rng.usize(..LEN)].wear += 1)
    });
    assert_cheap(vec![false; LEN].into_boxed_slice(), |fog, rng| fog[rng.usize(..LEN)] ^= true);
    assert_cheap(Box::new([0_u8; LEN]), |fog, rng| fog[rng.usize(..LEN)] ^= 1);
    assert_cheap(Box::new([[Tile::default(); 100]; 100]), |map, rng| {
        map[rng.usize(..100)][rng.usize(..100)].is_wall ^= true
    });
    assert_cheap([Tile::default(); LEN], |map, rng| map[rng.usize(..LEN)].wear += 1);
    assert_cheap(SmallVec::<[u64; 2]>::from_elem(0, 2_000), |it, rng| {
        it[rng.usize(..2_000)] = rng.u64(..)
    });
}

#[test]
fn elements_can_come_and_go_anywhere() {
    let mut rng = Rng::with_seed(2);
    assert_cheap(Vec::new(), |log, rng| log.push(line(rng)));
    assert_cheap(Vec::from_iter((0..5_000).map(|_| rng.u8(..))), |list, rng| {
        list.insert(rng.usize(..list.len()), rng.u8(..));
        list.remove(rng.usize(..list.len()));
        list.swap_remove(rng.usize(..list.len()));
    });
    assert_cheap(
        "é".repeat(2_000) + &String::from_iter((0..200).map(|_| line(&mut rng))),
        |text, rng| {
            text.insert(2 * rng.usize(..1_000), 'ß');
            text.remove(rng.usize(5_000..text.len()));
            text.push('.');
        },
    );
    assert_cheap(Vec::from_iter((0..500).map(|_| line(&mut rng))), |lines, rng| {
        lines.remove(rng.usize(..lines.len()));
        lines.insert(rng.usize(..lines.len()), line(rng));
    });
}

#[test]
fn a_queue_costs_its_ends() {
    let mut rng = Rng::with_seed(3);
    assert_cheap(VecDeque::from_iter((0..5_000).map(|_| rng.bool())), |queue, rng| {
        queue.drain(..rng.usize(..30));
        queue.extend((0..rng.usize(..30)).map(|_| rng.bool()));
    });
    assert_cheap(VecDeque::from_iter(0..5_000_u32), |queue, rng| {
        queue.drain(..3);
        queue[0] ^= 1 << 20;
        queue.extend([(); 3].map(|()| rng.u32(..)));
    });
    assert_cheap(VecDeque::from_iter((0..12).map(|_| line(&mut rng))), |last, rng| {
        last.push_front(line(rng));
        last.pop_back();
    });
}

#[test]
fn a_map_or_set_costs_the_keys_that_came_went_or_changed() {
    macro_rules! each_map {
        ($($Map:ident $remove:ident),*) => {$(
            let start: $Map<u32, [i32; 2]> = (0..2_000).map(|key| (key, [0; 2])).collect();
            let turn = |map: &mut $Map<u32, [i32; 2]>, rng: &mut Rng| {
                (0..2).for_each(|_| map.entry(rng.u32(..3_000)).or_default()[0] += 1);
                map.$remove(&rng.u32(..3_000));
            };
            let is_hashed = stringify!($Map) == "HashMap";
            let bytes = bytes_per_turn_by(start, turn, |a, b| a == b && (is_hashed || a.iter().eq(b)));
            assert!(bytes <= 400, "{}: {bytes}", stringify!($Map));
        )*};
    }
    each_map!(HashMap remove, BTreeMap remove, IndexMap shift_remove, IndexMap swap_remove);
    assert_cheap(BTreeSet::from_iter(0..3_000_u16), |set, rng| _ = set.insert(rng.u16(..)));
    // It is built anew in every turn, with another hasher.
    assert_cheap(HashSet::<(i16, i16)>::from_iter((0..500).map(|x| (x, 0))), |seen, rng| {
        *seen = seen.iter().copied().skip(1).chain([(rng.i16(..), 1)]).collect();
    });
}

#[test]
fn a_heap_comes_back_in_its_own_order() {
    let start = BinaryHeap::from_iter((0..3_000_u32).map(|turn| Reverse((turn / 7, turn as u16))));
    let turn = |heap: &mut BinaryHeap<Reverse<(u32, u16)>>, rng: &mut Rng| {
        let Reverse((due, actor)) = heap.pop().unwrap();
        heap.push(Reverse((due + rng.u32(..500), actor)));
    };
    assert!(bytes_per_turn_by(start, turn, |a, b| a.as_slice() == b.as_slice()) <= 400);
}

#[test]
fn collections_in_collections_cost_what_changed_in_the_innermost() {
    #[derive(Recordable, Clone, PartialEq)]
    struct Level {
        name: String,
        rows: Vec<Vec<Tile>>,
        chunks: HashMap<String, Vec<u32>>,
    }

    let chunks = (0..6).map(|number| (format!("chunk {number}"), vec![0; 2_000])).collect();
    let level = Level { name: "cave".into(), rows: vec![vec![Tile::default(); 300]; 100], chunks };
    assert_cheap(Box::new(level), |level, rng| {
        match rng.u8(..20) {
            0 => _ = level.chunks.insert(format!("new {}", rng.u32(..)), Vec::new()),
            1 => _ = level.rows.remove(rng.usize(..level.rows.len())),
            2..10 => {
                level.chunks.get_mut(&format!("chunk {}", rng.u8(..6))).unwrap()
                    [rng.usize(..2_000)] += 1
            }
            _ => level.rows[rng.usize(..50)][rng.usize(..300)].wear += 1,
        };
    });
}

#[test]
fn any_mix_of_small_and_sweeping_changes_comes_back() {
    fn stir<E>(list: &mut Vec<E>, rng: &mut Rng, new: &dyn Fn(&mut Rng) -> E) {
        let most = [2, 5, 400][rng.usize(..3)];
        let start = rng.usize(..=list.len());
        let span = start..list.len().min(start + rng.usize(..most));
        match rng.u8(..12) {
            0 => rng.shuffle(list),
            1 => list.rotate_left(start),
            2 => list[span].reverse(),
            3 if rng.bool() => list.clear(),
            _ => _ = list.splice(span, Vec::from_iter((0..rng.usize(..most)).map(|_| new(rng)))),
        }
    }

    type Mix = (Vec<u8>, Vec<Option<u16>>, Vec<(u8, Option<String>)>, Vec<Vec<u64>>);
    let turn = |mix: &mut Mix, rng: &mut Rng| {
        for _ in 0..rng.u8(..4) {
            stir(&mut mix.0, rng, &|rng| rng.u8(..2));
            stir(&mut mix.1, rng, &|rng| rng.bool().then(|| rng.u16(..)));
            stir(&mut mix.2, rng, &|rng| (rng.u8(..3), rng.bool().then(|| line(rng))));
            match rng.choice(&mut mix.3).filter(|_| rng.bool()) {
                Some(inner) => stir(inner, rng, &|rng| rng.u64(..9)),
                None => stir(&mut mix.3, rng, &|rng| vec![3; rng.usize(..60)]),
            }
        }
    };
    bytes_per_turn_by(Mix::default(), turn, Mix::eq);
}

#[test]
fn a_text_among_numbers_that_change_is_kept_while_a_frame_has_it_and_no_longer() {
    type Unit = ([u32; 4], (u8, String), Option<String>, [u32; 4]);
    let turn = |units: &mut Vec<Unit>, rng: &mut Rng| {
        for (before, (_, name), title, after) in units {
            match rng.u8(..12) {
                0 => *name = line(rng),
                1 => *title = rng.bool().then(|| line(rng)),
                2 => (after[3], *name) = (rng.u32(..), line(rng)),
                3..6 => before[rng.usize(..4)] = rng.u32(..),
                6..9 => after[rng.usize(..4)] = rng.u32(..),
                _ => {}
            }
        }
    };
    let (mut units, rng) = (vec![Unit::default(); 50], &mut Rng::with_seed(1));
    bytes_per_turn_by(units.clone(), turn, Vec::eq);

    let mut playback = PlaybackController::new(Recorder::new()).with_window(WINDOW).unwrap();
    let [early, late] = [5 * WINDOW, 40 * WINDOW].map(|turns| {
        (0..turns).for_each(|_| (turn(&mut units, rng), playback.update(&mut units).unwrap()).1);
        playback.memory_used()
    });
    assert!(late < early * 9 / 8, "{late} against {early}");
}

#[test]
fn edits_that_were_rolled_back_cost_nothing() {
    let memory_with = |depth| {
        let (mut playback, mut map) =
            (PlaybackController::new(Recorder::new()), vec![0_u8; 50_000]);
        let step = |map: &mut Vec<u8>, frame: u64| map[frame as usize * 997 % 50_000] += 1;
        for frame in 0..2_000_u64 {
            step(&mut map, frame);
            playback.update(&mut map).unwrap();
            let start = frame.saturating_sub(depth);
            playback.roll_back(&mut map, start, |map, _, frame| step(map, frame)).unwrap();
        }
        playback.memory_used()
    };
    let [plain, rolled_back] = [0, 30].map(memory_with);
    assert!(rolled_back < plain + 10_000, "{rolled_back} against {plain}");
}

#[test]
fn a_full_window_edits_and_steps_back_without_allocating() {
    let map: HashMap<u32, u32> = (0..2_000).map(|key| (key, 0)).collect();
    let mut value =
        (vec![Tile::default(); 9_000], VecDeque::from_iter(0..900_u32), map, vec![1_u8, 2]);
    let (mut playback, mut rng) = (PlaybackController::new(Recorder::new()), Rng::with_seed(1));
    playback.set_window(WINDOW).unwrap();
    let mut allocations = 0;
    for turn in 0..10 * WINDOW {
        (0..rng.u8(1..4)).for_each(|_| value.0[rng.usize(..9_000)].wear += 1);
        value.1.rotate_left(2);
        value.2.remove(&rng.u32(..2_500));
        *value.2.entry(rng.u32(..2_500)).or_default() += 1;
        value.3[0] = turn as u8;
        let counted = allocation_counter::measure(|| playback.update(&mut value).unwrap());
        allocations += if turn >= WINDOW { counted.count_total } else { 0 };
    }
    assert_eq!(allocations, 0);
    playback.play(&mut value, -1).unwrap();
    let mut rewind = |steps| (0..steps).for_each(|_| playback.update(&mut value).unwrap());
    assert_eq!(allocation_counter::measure(|| rewind(WINDOW)).count_total, 0);
}

#[test]
fn a_large_map_in_a_small_one_steps_back_without_allocating() {
    let inner: HashMap<u32, u32> = (0..2_000).map(|key| (key, 0)).collect();
    let mut value = BTreeMap::from([(0_u8, inner)]);
    let mut playback = PlaybackController::new(Recorder::new()).with_window(WINDOW).unwrap();
    for key in 0..3 * WINDOW as u32 {
        value.entry(0).or_default().remove(&key);
        value.entry(0).or_default().insert(2_000 + key, 1);
        playback.update(&mut value).unwrap();
    }
    playback.play(&mut value, -1).unwrap();
    let mut rewind = |steps| (0..steps).for_each(|_| playback.update(&mut value).unwrap());
    assert_eq!(allocation_counter::measure(|| rewind(WINDOW)).count_total, 0);
}

#[test]
fn maps_come_back_whatever_runs_of_keys_came_went_or_moved() {
    macro_rules! each_map {
        ($($Map:ident),*) => {$(
            let turn = |map: &mut $Map<String, u32>, rng: &mut Rng| {
                let (first, len) = (rng.u32(..300), [1, 3, 40, 300][rng.usize(..4)]);
                let keys = Vec::from_iter((first..first + len).map(|it| format!("{it:03}")));
                if rng.bool() {
                    map.retain(|key, _| !keys.contains(key));
                }
                if rng.bool() {
                    map.extend(keys.into_iter().rev().map(|key| (key, rng.u32(..2))));
                }
            };
            let is_hashed = stringify!($Map) == "HashMap";
            bytes_per_turn_by($Map::new(), turn, |a, b| a == b && (is_hashed || a.iter().eq(b)));
        )*};
    }
    each_map!(HashMap, BTreeMap, IndexMap);
}

#[test]
fn what_arcs_share_counts_once_and_keeps_a_budget() {
    struct Mesh;

    #[derive(Recordable)]
    struct Model {
        pixels: Arc<Vec<u8>>,
        mesh: Arc<Mesh>,
        names: IndexMap<u32, String>,
    }

    const BUDGET: usize = 1_000_000;
    let (pixels, mesh) = (Arc::new(vec![0; 100_000]), Arc::new(Mesh));
    let model = |_| Model { pixels: pixels.clone(), mesh: mesh.clone(), names: IndexMap::new() };
    let mut models: Vec<_> = (0..100).map(model).collect();
    let mut playback = PlaybackController::new(Recorder::new()).with_budget(BUDGET).unwrap();
    playback.update(&mut models).unwrap();
    assert!((100_000..130_000).contains(&playback.memory_used()), "{}", playback.memory_report());
    assert!(!playback.recorder().differs(&models));

    let play = || {
        for turn in 1..100 {
            models[0].pixels = Arc::new(vec![turn as u8; 100_000]);
            models[1].names =
                (0..200).map(|key| (key, format!("{key} in turn {turn:20}"))).collect();
            playback.update(&mut models).unwrap();
        }
    };
    let held = allocation_counter::measure(play).bytes_current as usize;
    assert!((BUDGET / 2..BUDGET).contains(&held), "{held}");
    playback.seek(&mut models, 96).unwrap();
    assert!(models[0].pixels[0] == 96 && Arc::ptr_eq(&models[5].pixels, &pixels));
    assert!(Arc::ptr_eq(&models[0].mesh, &mesh));
}

#[test]
fn a_skipped_field_in_each_element_costs_nothing_while_it_rests() {
    #[derive(Recordable, Clone, Debug, PartialEq)]
    struct Item(u32, #[record(skip)] u32);

    let items: Vec<_> = (0..2_000).map(|sprite| Item(0, sprite)).collect();
    assert_cheap(items.clone(), |items, rng| items[rng.usize(..2_000)].0 += 1);

    // Only the skipped field tells which of these has gone.
    let mut history = Recorder::new();
    history.push(&items).unwrap();
    history.push(&items[1..].to_vec()).unwrap();
    assert_eq!([0, 1].map(|frame| history.get(frame).unwrap()), [&items[..], &items[1..]]);
}

#[test]
fn a_list_that_outgrows_being_copied_keeps_the_budget() {
    let mut playback = PlaybackController::new(Recorder::new()).with_budget(100_000).unwrap();
    let mut list = Vec::<u32>::new();
    for turn in 0..3_000 {
        list.extend((turn % 10 == 0).then_some(0));
        list[0] += 1;
        playback.update(&mut list).unwrap();
        assert!(playback.memory_used() <= 100_000, "turn {turn}");
    }
    assert!(playback.range().unwrap().count() > 300);
}

#[test]
fn a_new_arc_is_compared_as_exactly_as_its_contents_can_be() {
    #[derive(Recordable, PartialEq)]
    struct Noisy(f32, #[record(always)] u8);

    #[derive(Recordable)]
    struct Path(Arc<Vec<f32>>);

    #[derive(Recordable)]
    struct Holder(Arc<Noisy>);

    let mut history = Recorder::new();
    [0.0, -0.0].into_iter().for_each(|x| _ = history.push(&Holder(Arc::new(Noisy(x, 1)))).unwrap());
    assert!(history.get(1).unwrap().0.0.is_sign_negative());

    let path = |x| Path(Arc::new(vec![x; 100]));
    let mut playback = PlaybackController::new(Recorder::new()).with_window(4).unwrap();
    [0.0, -0.0].into_iter().for_each(|x| playback.update(&mut path(x)).unwrap());
    let mut value = path(-0.0);
    for (frame, x) in [(0, 0.0_f32), (1, -0.0)] {
        playback.seek(&mut value, frame).unwrap();
        assert_eq!(value.0[0].to_bits(), x.to_bits());
    }

    playback.resume(&mut value).unwrap();
    let mut equal = path(-0.0);
    assert!(!playback.recorder().differs(&equal));
    let mut play = || (0..8).for_each(|_| playback.update(&mut equal).unwrap());
    play();
    assert_eq!(allocation_counter::measure(play).count_total, 0);

    playback.update(&mut path(f32::NAN)).unwrap();
    let mut value = path(f32::NAN);
    playback.update(&mut value).unwrap();
    let repeated = playback.check_determinism(&mut value, 1, |it, _, _| **it = path(f32::NAN));
    assert_eq!(repeated.unwrap().map(|it| it.to_string()), None);
}

#[test]
fn a_check_compares_all_of_a_new_arc_as_it_would_outside_one() {
    #[derive(Recordable, PartialEq)]
    struct Inner(f32, #[record(always)] u8, Arc<f32>);

    #[derive(Recordable)]
    struct Outer(Arc<Inner>);

    let outer = |(x, always, y)| Outer(Arc::new(Inner(x, always, Arc::new(y))));
    let diverges = |recorded, repeated| {
        let (mut playback, mut value) = (PlaybackController::new(Recorder::new()), outer(recorded));
        (0..2).for_each(|_| playback.update(&mut value).unwrap());
        let check = playback.check_determinism(&mut value, 1, |it, _, _| **it = outer(repeated));
        check.unwrap().is_some()
    };
    for recorded @ (x, _, y) in [(f32::NAN, 1, 0.0), (0.0, 1, f32::NAN), (0.0, 1, 0.0)] {
        assert!(!diverges(recorded, recorded), "{recorded:?}");
        for repeated in [(-x, 1, y), (x, 2, y), (x, 1, -y)] {
            assert!(diverges(recorded, repeated), "{recorded:?}, {repeated:?}");
        }
    }
}
