//! Large collections in which little changes: the history of a turn, and the time to find it.

mod support;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hint::black_box;

use fastrand::Rng;
use recorder::{PlaybackController, Recordable, Recorder};
use support::{Times, milliseconds, print_figure, print_ratio, section, with_heap};

const TURNS: usize = 2_000;
const TILES: usize = 256 * 256;

#[derive(Recordable, Clone, Copy, Default, PartialEq)]
enum Ground {
    #[default]
    Floor,
    Wall,
}

#[derive(Recordable, Clone, Copy, Default, PartialEq)]
struct Tile {
    ground: Ground,
    wear: u8,
    is_seen: bool,
}

fn run<T: Recordable + Clone + PartialEq>(title: &str, mut value: T, turn: fn(&mut T, &mut Rng)) {
    if !section(title) {
        return;
    }
    let (mut playback, mut rng) = (PlaybackController::new(Recorder::new()), Rng::with_seed(1));
    let (mut twin, mut heap) = (value.clone(), 0.0);
    let [mut record, mut compare] = <[Times; 2]>::default();
    playback.update(&mut value).unwrap();
    for _ in 0..TURNS {
        turn(&mut twin, &mut rng.clone());
        turn(&mut value, &mut rng);
        // The two are equal, so that `==` has to read all of them.
        compare.push(milliseconds(|| assert!(black_box(&value) == black_box(&twin))));
        let (time, grown) = with_heap(|| milliseconds(|| playback.update(&mut value).unwrap()));
        record.push(time);
        heap += grown;
    }
    playback.play(&mut value, -1).unwrap();
    let step_back = Times::of(TURNS, &mut value, |_| (), |it| playback.update(it).unwrap());
    print_figure("history per turn", heap / TURNS as f64, "bytes");
    print_ratio("record", record.median(), compare.median(), "`==`");
    print_ratio("step back", step_back.median(), compare.median(), "`==`");
}

fn message(rng: &mut Rng) -> String {
    format!("the goblin hits you for {} damage", rng.u32(..1_000))
}

fn main() {
    run("tile map: 3 of 65,536 tiles change", vec![Tile::default(); TILES], |map, rng| {
        (0..3).for_each(|_| map[rng.usize(..TILES)].wear += 1);
    });
    run("boxed array: 1 of 65,536 bytes changes", Box::new([0_u8; TILES]), |fog, rng| {
        fog[rng.usize(..TILES)] ^= 1;
    });
    run("log: a line is added", Vec::new(), |log, rng| log.push(message(rng)));
    run(
        "queue: 1 of 10,000 leaves, and one joins",
        VecDeque::from_iter(0..10_000),
        |queue, rng| {
            queue.pop_front();
            queue.push_back(rng.u32(..));
        },
    );
    run("list: 1 of 10,000 moves", Vec::from_iter(0..10_000_u32), |list, rng| {
        let moved = list.remove(rng.usize(..list.len()));
        list.insert(rng.usize(..list.len()), moved);
    });
    let entries = || (0..5_000_u32).map(|key| (key, [0_i32; 2]));
    run(
        "hash map: 1 of about 5,000 changes or is added",
        HashMap::<_, _>::from_iter(entries()),
        |map, rng| {
            map.entry(rng.u32(..6_000)).or_default()[0] += 1;
        },
    );
    run("B-tree map: likewise", BTreeMap::from_iter(entries()), |map, rng| {
        map.entry(rng.u32(..6_000)).or_default()[0] += 1;
    });
    run(
        "hash map: 1 of 5,000 goes, and one comes",
        HashMap::<_, _>::from_iter(entries()),
        |map, rng| {
            let gone =
                (rng.u32(..5_000)..).step_by(5_000).find(|key| map.contains_key(key)).unwrap();
            map.remove(&gone);
            map.insert(gone + 5_000, [1, 1]);
        },
    );
    run("B-tree map: 1 goes, and one comes", BTreeMap::from_iter(entries()), |map, rng| {
        let gone = (rng.u32(..5_000)..).step_by(5_000).find(|key| map.contains_key(key)).unwrap();
        map.remove(&gone);
        map.insert(gone + 5_000, [1, 1]);
    });
}
