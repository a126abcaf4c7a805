//! Packing, the budget and the memory report, against what the allocator sees.

use std::collections::{BTreeMap, HashMap};

use hecs::World;
use recorder::components::Transform2;
use recorder::hecs::WorldRecorder;
use recorder::{Error, PlaybackController, Recordable, Recorder, Timeline};

/// A controller, and the heap memory that its calls have left allocated.
struct Counted<R> {
    playback: PlaybackController<R>,
    heap: i64,
}

impl<R: Timeline> Counted<R> {
    fn new(make: impl FnOnce() -> PlaybackController<R>) -> Self {
        let mut playback = None;
        let heap = allocation_counter::measure(|| playback = Some(make())).bytes_current;
        Self { playback: playback.unwrap(), heap }
    }

    fn update(&mut self, state: R::State<'_>) {
        self.heap +=
            allocation_counter::measure(|| self.playback.update(state).unwrap()).bytes_current;
    }

    fn assert_report_is_true(&self) {
        let report = self.playback.memory_report();
        assert_eq!(report.total(), self.playback.memory_used());
        assert_near(report.total(), self.heap as usize);
    }
}

#[track_caller]
fn assert_near(bytes: usize, expected: usize) {
    assert!(bytes.abs_diff(expected) <= expected / 10, "{bytes} is not within 10% of {expected}");
}

fn tracking<T: Recordable>() -> PlaybackController<WorldRecorder> {
    PlaybackController::new(WorldRecorder::new().track::<T>())
}

#[test]
fn every_bit_pattern_survives_packing() {
    let edges = [0, 1, 0x8000_0000, 0x007f_ffff, 0x7f80_0000, 0x7fc0_1234, 0xffa0_0001, u32::MAX];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut words = [0_u32; 9];
    let next = |_| {
        for (word, lane) in words.iter_mut().zip(0..) {
            *word = match (lane + rng.u8(..2)) % 4 {
                0 => rng.choice(edges).unwrap(),
                1 => rng.u32(..),
                2 => word.wrapping_add(rng.u32(..) >> rng.u32(..32)),
                _ => *word,
            };
        }
        words
    };
    let frames: Vec<_> = (0..3_000).map(next).collect();

    let mut history = Recorder::new();
    frames.iter().for_each(|words| drop(history.push(&words.map(f32::from_bits))));
    let mut floats = [0.0; 9];
    let scattered = (0..500).map(|_| rng.usize(..frames.len()));
    for frame in (0..frames.len()).rev().chain(0..frames.len()).chain(scattered) {
        history.restore(frame as u64, &mut floats).unwrap();
        assert_eq!(floats.map(f32::to_bits), frames[frame]);
    }
}

#[test]
fn noise_grows_by_a_few_percent_and_smooth_motion_shrinks() {
    const ENTITIES: usize = 200;
    const FRAMES: usize = 2_000;
    let bytes_per_raw_byte = |next: &mut dyn FnMut(usize) -> f32| {
        let mut world: World = (0..ENTITIES).map(|_| ([0.0_f32; 4],)).collect();
        let mut counted = Counted::new(tracking::<[f32; 4]>);
        for frame in 0..FRAMES {
            world.query_mut::<&mut [f32; 4]>().into_iter().flatten().for_each(|x| *x = next(frame));
            counted.update(&mut world);
        }
        counted.assert_report_is_true();
        counted.heap as f64 / (ENTITIES * FRAMES * 16) as f64
    };
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = bytes_per_raw_byte(&mut |_| f32::from_bits(rng.u32(..)));
    assert!((1.0..1.05).contains(&noise), "{noise}");
    let fall = bytes_per_raw_byte(&mut |frame| 9_000.0 - 4.9 * (frame as f32 / 60.0).powi(2));
    assert!(fall < 0.25, "{fall}");
}

#[test]
fn frames_in_which_nothing_changes_cost_nothing() {
    for playback in
        [tracking::<Transform2>(), tracking::<Transform2>().with_window(1 << 40).unwrap()]
    {
        let mut world: World = (0..100).map(|_| (Transform2::default(),)).collect();
        let mut counted = Counted::new(|| playback);
        counted.update(&mut world);
        let first = counted.heap;
        (0..2_000).for_each(|_| counted.update(&mut world));
        assert_eq!(counted.heap, first);
    }
}

#[test]
fn a_field_that_rests_costs_almost_nothing_beside_one_that_moves() {
    let with_window = || PlaybackController::new(Recorder::new()).with_window(9_999).unwrap();
    for mut counted in
        [Counted::new(|| PlaybackController::new(Recorder::new())), Counted::new(with_window)]
    {
        let mut value = (0_u32, [1.5_f32; 100], "name".repeat(100));
        for frame in 0..5_000 {
            value.0 = frame;
            counted.update(&mut value);
        }
        assert!(counted.heap < 5_000 * 64, "{}", counted.heap);
    }
}

#[test]
fn untracked_churn_does_not_fill_the_history() {
    let mut world: World = [(Transform2::default(),)].into_iter().collect();
    let mut counted = Counted::new(tracking::<Transform2>);
    let (mut sparks, mut heaps) = (Vec::new(), Vec::new());
    for _ in 0..1_000 {
        sparks.drain(..).for_each(|spark| world.despawn(spark).unwrap());
        sparks.extend((0..20).map(|_| world.spawn(("spark",))));
        counted.update(&mut world);
        heaps.push(counted.heap);
    }
    // The table of handles may double once more, depending on its random seed.
    assert!(heaps[999] - heaps[100] < 4_096, "{} to {}", heaps[100], heaps[999]);
}

#[test]
fn a_budget_is_never_exceeded_and_the_oldest_frames_go_first() {
    #[derive(Recordable, Clone, Debug, PartialEq)]
    struct Unit([u32; 4], String);

    for (budget, churns) in [(300_000, false), (1_000_000, false), (1_000_000, true)] {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut world: World = (0..200).map(|_| (Unit([0; 4], String::new()),)).collect();
        let mut counted = Counted::new(|| tracking::<Unit>().with_budget(budget).unwrap());
        let (mut entities, mut seen): (Vec<_>, _) =
            (world.iter().map(|it| it.entity()).collect(), Vec::new());
        for _ in 0..1_500 {
            for unit in world.query_mut::<&mut Unit>() {
                unit.0 = unit.0.map(|_| rng.u32(..1 << 20));
            }
            world.get::<&mut Unit>(entities[0]).unwrap().1 = "x".repeat(rng.usize(..200));
            if churns {
                let replaced = &mut entities[rng.usize(1..200)];
                world.despawn(*replaced).unwrap();
                *replaced = world.spawn((Unit([0; 4], String::new()),));
            }
            counted.update(&mut world);
            seen.push(Unit::clone(&world.get::<&Unit>(entities[0]).unwrap()));
            assert!(counted.heap as usize <= budget, "{} of {budget}", counted.heap);
        }
        counted.assert_report_is_true();
        assert_near(counted.heap as usize, budget);

        let (first, last) = counted.playback.range().unwrap().into_inner();
        assert!(first > 0 && last - first > 20 && last == 1_499, "{first}..={last}");
        counted.playback.seek(&mut world, first).unwrap();
        assert_eq!(*world.get::<&Unit>(entities[0]).unwrap(), seen[first as usize]);
    }
}

#[test]
fn heavy_churn_does_not_outgrow_a_budget_that_holds_a_few_frames() {
    let mut world = World::new();
    let mut playback = tracking::<Transform2>().with_budget(400_000).unwrap();
    let mut sparks = std::collections::VecDeque::new();
    for frame in 0..600 {
        sparks.extend((0..30).map(|_| world.spawn((Transform2::at([frame as f32; 2]),))));
        let expired = sparks.len().saturating_sub(150);
        sparks.drain(..expired).for_each(|spark| world.despawn(spark).unwrap());
        playback.update(&mut world).unwrap();
    }
    let first = *playback.range().unwrap().start();
    playback.seek(&mut world, first).unwrap();
    let newest = world.query_mut::<&Transform2>().into_iter().map(|it| it.translation[0] as u64);
    assert_eq!(newest.max(), Some(first));
    assert!(first < 599 && world.len() == 150, "{first}");
}

#[test]
fn a_budget_too_small_for_one_frame_is_an_error_that_loses_nothing() {
    assert!(matches!(tracking::<u8>().with_budget(0), Err(Error::BudgetTooSmall { .. })));

    let mut world = World::new();
    let mut playback = tracking::<String>().with_budget(100_000).unwrap();
    let large = world.spawn(("x".repeat(200_000),));
    let error = playback.update(&mut world).unwrap_err();
    assert!(
        matches!(error, Error::BudgetTooSmall { budget: 100_000, needed: 200_000.. }),
        "{error}"
    );
    assert_eq!(playback.range(), None);

    world.despawn(large).unwrap();
    let small = world.spawn((String::from("small"),));
    (0..3).for_each(|_| playback.update(&mut world).unwrap());
    world.despawn(small).unwrap();
    let large = world.spawn(("x".repeat(200_000),));
    assert!(playback.update(&mut world).is_err());
    assert_eq!((playback.range(), world.contains(large)), (Some(0..=2), true));

    world.insert_one(large, String::from("fits")).unwrap();
    playback.update(&mut world).unwrap();
    for (frame, text) in [(0, "small"), (3, "fits")] {
        playback.seek(&mut world, frame).unwrap();
        assert_eq!(world.query_mut::<&String>().into_iter().collect::<Vec<_>>(), [text]);
    }
}

#[test]
fn the_report_gives_each_field_its_share_and_flags_opaque_ones() {
    #[derive(Clone, Default, PartialEq)]
    struct Blob(Vec<u8>);
    #[derive(Recordable, Default)]
    struct Bag {
        noise: [[u32; 32]; 2],
        text: String,
        names: Vec<String>,
        tree: BTreeMap<u32, u64>,
        table: HashMap<u32, String>,
        #[record(size = |blob: &Blob| blob.0.len())]
        blob: Blob,
    }
    type Change = fn(&mut Bag, u32);
    let changes: [(&str, Change); 6] = [
        ("noise", |bag, n| {
            bag.noise = [(); 2].map({
                let mut rng = fastrand::Rng::with_seed(n.into());
                move |()| [(); 32].map(|()| rng.u32(..))
            })
        }),
        ("text", |bag, n| bag.text = n.to_string().repeat(100)),
        ("names", |bag, n| bag.names = vec![n.to_string().repeat(10); 10]),
        ("tree", |bag, n| {
            bag.tree = {
                let mut tree = BTreeMap::new();
                tree.extend((n..n + 100).map(|key| (key * 7919 % 1009, 1)));
                tree
            }
        }),
        ("table", |bag, n| bag.table = (n..n + 20).map(|key| (key, key.to_string())).collect()),
        ("blob", |bag, n| bag.blob = Blob(n.to_le_bytes().repeat(100))),
    ];
    let record = |changes: &[(&str, Change)]| {
        let (mut counted, mut bag) =
            (Counted::new(|| PlaybackController::new(Recorder::new())), Bag::default());
        for frame in 0..2_000 {
            changes.iter().for_each(|(_, change)| change(&mut bag, frame));
            counted.update(&mut bag);
        }
        counted
    };

    let all = record(&changes);
    all.assert_report_is_true();
    let report = all.playback.memory_report();
    for (name, change) in changes {
        let field = report.part::<Bag>().unwrap().field(name).unwrap();
        println!("{name}");
        assert_near(field.bytes, record(&[(name, change)]).heap as usize);
        assert_eq!(field.opaque, name == "blob");
    }
    assert!(report.to_string().contains(".blob (opaque)"), "{report}");
}
