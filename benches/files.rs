//! The size of files, and the time that saving, streaming and loading take.

#[path = "support/boxes.rs"]
#[allow(dead_code, reason = "it has 3D boxes too")]
mod boxes;
#[path = "support/flat_scene.rs"]
mod flat_scene;
#[path = "support/game.rs"]
mod game;
#[path = "support/hecs_stage.rs"]
#[allow(dead_code, reason = "it has a baseline for updates too")]
mod hecs_stage;
mod support;

use std::time::Duration;

use flat_scene::{FlatScene, MINUTE, Motion2, Pose2};
use game::Game;
use hecs::{Entity, World};
use hecs_stage::Stage;
use support::{Playback, Times, milliseconds, print_figure, print_ratio, section, time};

/// The bytes of a file, and the times to save and to load it.
fn measure(playback: &mut Playback, controller: fn() -> Playback) -> [f64; 3] {
    let mut file = Vec::new();
    let save = time(|| (file.clear(), playback.save(&mut file).unwrap()).1);
    let load = time(|| _ = controller().load(&mut World::new(), &file[..]).unwrap());
    [file.len() as f64, save, load]
}

fn print_growth(what: &str, small: [f64; 3], large: [f64; 3]) {
    for (index, figure) in ["bytes", "saving", "loading"].into_iter().enumerate() {
        print_figure(&format!("{what}: {figure}"), large[index] / small[index], "times as much");
    }
}

/// The bytes and the time of pco, at its defaults, on each number of each busy body through time.
fn pco_alone(scene: &FlatScene) -> (f64, f64) {
    let (recorder, mut series) = (scene.playback.recorder(), Vec::new());
    for &body in &scene.busy {
        let poses = recorder.trail(body, ..).unwrap().map(|(_, Pose2([x, y], z))| [x, y, z]);
        let motions = recorder.trail(body, ..).unwrap().map(|(_, Motion2([x, y], z))| [x, y, z]);
        for values in [poses.collect::<Vec<_>>(), motions.collect()] {
            series.extend((0..3).map(|at| values.iter().map(|it| it[at]).collect::<Vec<_>>()));
        }
    }
    let compress =
        |it: &Vec<f32>| pco::standalone::simple_compress(it, &Default::default()).unwrap().len();
    let mut bytes = 0;
    let time = time(|| bytes = series.iter().map(compress).sum());
    (bytes as f64, time)
}

/// The times of the updates of a minute, each with what `after` does.
fn play(playback: &mut Playback, mut after: impl FnMut()) -> Times {
    let mut stage = Stage::default();
    let mut game = Game::new(&mut stage);
    let mut update = |stage: &mut Stage| (playback.update(&mut stage.0).unwrap(), after()).1;
    // The first frames have the whole world, and fill the buffers.
    Times::of(60, &mut stage, |stage| game.tick(stage), &mut update);
    Times::of(MINUTE - 60, &mut stage, |stage| game.tick(stage), update)
}

/// Each frame's entities and components through postcard, and then zstd at level 3.
#[cfg(feature = "snapshots")]
fn snapshot_bytes() -> f64 {
    let mut stage = Stage::default();
    let mut game = Game::new(&mut stage);
    let frames = (0..MINUTE).map(|_| {
        let mut bytes = Vec::new();
        game.tick(&mut stage);
        game::each_type!(game, T => {
            let column: Vec<_> = stage.0.query_mut::<(Entity, &T)>().into_iter().collect();
            bytes = postcard::to_extend(&column, bytes).unwrap();
        });
        zstd::bulk::compress(&bytes, 3).unwrap().len()
    });
    frames.sum::<usize>() as f64
}

fn streamed(has_thread: bool) -> Times {
    let mut playback = hecs_stage::controller();
    let mut stream = playback.stream(tempfile::tempfile().unwrap()).unwrap();
    if !has_thread {
        return play(&mut playback, || stream.write(Duration::from_secs(1) / 60).unwrap());
    }
    let thread = std::thread::spawn(|| stream.run().unwrap());
    let times = play(&mut playback, || ());
    playback.end_stream();
    thread.join().unwrap();
    times
}

fn main() {
    if section("hour: 23 busy 2D bodies among 1,000 resting entities") {
        let [mut short, mut hour] = [6, 60].map(|it| FlatScene::record(23, 1_000, it * MINUTE));
        let figures @ [bytes, save, load] = measure(&mut hour.playback, FlatScene::controller);
        let (pco_bytes, pco_time) = pco_alone(&hour);
        print_figure("on disk", bytes / 1e6, "MB");
        print_figure("pco alone", pco_bytes / 1e6, "MB");
        print_ratio("saving", save, pco_time, "pco alone");
        print_ratio("loading", load, hour.time, "recording");
        print_growth(
            "ten times the frames",
            measure(&mut short.playback, FlatScene::controller),
            figures,
        );
    }
    if section("bodies: 200 and 2,000 busy ones for half a minute") {
        let record = |bodies| FlatScene::record(bodies, 0, MINUTE / 2).playback;
        let [few, many] = [200, 2_000].map(|it| measure(&mut record(it), FlatScene::controller));
        print_growth("ten times the entities", few, many);
    }
    if section("game for a minute") {
        let mut playback = hecs_stage::controller();
        let recording = milliseconds(|| _ = play(&mut playback, || ()));
        let [bytes, save, load] = measure(&mut playback, hecs_stage::controller);
        print_figure("on disk", bytes / 1e6, "MB");
        print_figure("packed in memory", playback.memory_used() as f64 / 1e6, "MB");
        #[cfg(feature = "snapshots")]
        print_figure("a serde and zstd snapshot of each frame", snapshot_bytes() / 1e6, "MB");
        #[cfg(not(feature = "snapshots"))]
        println!("  The baseline of serde and zstd needs `--features snapshots`.");
        print_ratio("saving", save, recording, "playing");
        print_ratio("loading", load, recording, "playing");
    }
    if section("streaming the game") {
        let alone = || play(&mut hecs_stage::controller(), || ());
        let [first, second] = [(); 2].map(|()| [alone(), streamed(true), streamed(false)]);
        let runs: Vec<_> = first.into_iter().zip(second).map(|(a, b)| a.least(b)).collect();
        for (what, times) in ["no stream", "with a thread", "without a thread"].iter().zip(&runs) {
            print_ratio(&format!("{what}: a frame"), times.median(), runs[0].median(), "update");
            print_ratio(
                &format!("{what}: the slowest"),
                times.percentile(100),
                times.median(),
                "median",
            );
        }
    }
}
