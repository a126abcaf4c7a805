//! Work that must not grow with the size of the world or the length of its history.

mod support;

use fastrand::Rng;
use hecs::{Archetype, Entity, EntityBuilder, World};
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recordable, Recorder};
use support::{Motion, Playback, Pose, Times, milliseconds, print_figure, print_ratio, section};

#[derive(Recordable, Clone, Copy)]
struct Numbered<const TENS: u8, const ONES: u8>(f32);

/// What to do with one of 200 types.
struct Type {
    track: fn(&mut WorldRecorder),
    add: fn(&mut EntityBuilder),
    sum: fn(&Archetype) -> Option<f32>,
}

macro_rules! types {
    ($($tens:literal)*) => { [$(types!($tens; 0 1 2 3 4 5 6 7 8 9)),*] };
    ($tens:literal; $($ones:literal)*) => {[$(Type {
        track: WorldRecorder::start_tracking::<Numbered<$tens, $ones>>,
        add: |builder| _ = builder.add(Numbered::<$tens, $ones>(0.0)),
        sum: |table| Some(table.get::<&Numbered<$tens, $ones>>()?.iter().map(|it| it.0).sum()),
    }),*]};
}

fn many_archetypes(archetypes: u64) {
    let types = types!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    let (mut world, mut recorder) = (World::new(), WorldRecorder::new());
    types.iter().flatten().for_each(|it| (it.track)(&mut recorder));
    for entity in 0..10_000 {
        let (mut builder, mut rng) = (EntityBuilder::new(), Rng::with_seed(entity % archetypes));
        (0..5).for_each(|_| (types.as_flattened()[rng.usize(..200)].add)(&mut builder));
        world.spawn(builder.build());
    }
    let mut playback = Playback::new(recorder);
    let update = Times::of(200, &mut world, |_| (), |world| playback.update(world).unwrap());
    let all =
        world.archetypes().flat_map(|table| types.iter().flatten().map(move |it| (table, it.sum)));
    let columns: Vec<_> = all.filter(|(table, sum)| sum(table).is_some()).collect();
    let read =
        |sum: &mut f32| *sum += columns.iter().filter_map(|(table, sum)| sum(table)).sum::<f32>();
    let read = Times::of(200, &mut 0.0, |_| (), read);
    let what = format!("an update, in {archetypes} archetypes");
    print_ratio(&what, update.median(), read.median(), "reading its columns");
}

/// Records `frames` frames in each of which one entity in `changing` moves.
fn moving_world(
    (entities, changing): (usize, usize),
    frames: usize,
    playback: &mut Playback,
) -> (Vec<Entity>, Times) {
    let mut world = World::new();
    let all = world.spawn_batch((0..entities).map(|_| <(Pose, Motion)>::default())).collect();
    playback.update(&mut world).unwrap();
    let simulate = |world: &mut World| {
        let poses = world.query_mut::<&mut Pose>().into_iter();
        poses.step_by(changing).for_each(|pose| pose.position[0] += 0.1);
    };
    (all, Times::of(frames, &mut world, simulate, |world| playback.update(world).unwrap()))
}

fn long_churn() {
    let (mut world, mut playback) = (World::new(), Playback::new(support::recorder()));
    let mut living: std::collections::VecDeque<_> = (0..50).map(|_| world.spawn(())).collect();
    let mut simulate = |world: &mut World| {
        world.despawn(living.pop_front().unwrap()).unwrap();
        living.push_back(world.spawn(<(Pose, Motion)>::default()));
    };
    for tenth in 1..=10 {
        let times =
            Times::of(100_000, &mut world, &mut simulate, |it| playback.update(it).unwrap());
        if tenth == 1 || tenth == 10 {
            print_figure(
                &format!("the slowest update of tenth {tenth}"),
                times.percentile(100),
                "ms",
            );
        }
    }
    print_figure(
        "a seek to the start",
        milliseconds(|| playback.seek(&mut world, 0).unwrap()),
        "ms",
    );
}

fn far_seek() {
    #[derive(Recordable, Clone, Copy, Default)]
    struct Tile(u8, u8, bool);

    let (mut map, mut rng) = ([Tile::default(); 65_536], Rng::with_seed(1));
    let mut playback = PlaybackController::new(Recorder::new());
    for _ in 0..5_000 {
        (0..3).for_each(|_| map[rng.usize(..65_536)].0 += 1);
        playback.update(&mut map).unwrap();
    }
    let times =
        Times::of(200, &mut map, |_| (), |map| playback.seek(map, rng.u64(..5_000)).unwrap());
    print_figure("a seek to a random one of 5,000 turns", times.median(), "ms");
}

fn main() {
    let new = || Playback::new(support::recorder());
    if section("archetypes: 10,000 entities that have 5 of 200 types") {
        [200, 2_000].into_iter().for_each(many_archetypes);
    }
    if section("reading: `get` on a tenth of the entities, 30 frames ago") {
        for entities in [10_000, 100_000] {
            let mut playback = new();
            let (all, _) = moving_world((entities, 1), 60, &mut playback);
            let get = |&it| assert!(playback.recorder().get::<Pose>(it, 30).unwrap().is_some());
            let time = milliseconds(|| all.iter().step_by(10).for_each(get));
            print_figure(&format!("of {entities}"), time, "ms");
        }
    }
    if section("churn: a million frames, with a spawn and a despawn in each") {
        long_churn();
    }
    if section("crowd: a million entities of which 1% move, in a window of 20") {
        let (_, times) = moving_world((1_000_000, 100), 100, &mut new().with_window(20).unwrap());
        print_figure("an update, median", times.median(), "ms");
        print_figure("the slowest after the first", times.percentile(100), "ms");
    }
    if section("clip: 1,222 of 10,000 moving entities, for 180 frames") {
        let mut playback = new();
        let (all, _) = moving_world((10_000, 1), 180, &mut playback);
        let clip = || drop(playback.recorder().clip(&all[..1_222], 1..=180).unwrap());
        print_figure("to make it", milliseconds(clip), "ms");
    }
    if section("array: 3 of the tiles of a `[Tile; 65536]` change per turn") {
        far_seek();
    }
}
