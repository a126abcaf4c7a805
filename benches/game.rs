//! A scene shaped like a game, against cloning each of its tracked columns into a ring.
//!
//! `cargo bench --bench game --profile game-debug` measures a debug build.

#[path = "support/game.rs"]
mod game;
#[path = "support/hecs_stage.rs"]
mod hecs_stage;
mod support;

use game::Game;
use hecs::Entity;
use hecs_stage::{ColumnRing, Stage};
use support::{Times, WINDOW, milliseconds, print_figure, print_ratio, section, with_heap};

/// Long enough for the bullets to reach their number, and for the rings to stop growing.
const WARM_UP: usize = 4 * WINDOW;
const TIMED_FRAMES: usize = 10 * WINDOW;
const REWINDS: usize = 5;

#[derive(Default)]
struct Samples {
    clone: Times,
    clone_back: Times,
    record: Times,
    step_back: Times,
    resume: Times,
}

/// Returns the times, and the heap memory that the history holds at the end of recording.
fn run(window: Option<u64>) -> (Samples, f64) {
    let (mut stage, mut samples) = (Stage::default(), Samples::default());
    let (mut game, mut rings) = (Game::new(&mut stage), vec![]);
    game::each_type!(game, T => rings.push(ColumnRing::<T>::boxed(WINDOW)));
    let (mut playback, mut heap) = (hecs_stage::controller(), 0.0);
    window.into_iter().for_each(|frames| playback.set_window(frames).unwrap());

    for frame in 0..WARM_UP + TIMED_FRAMES {
        game.tick(&mut stage);
        // They take turns to go first, as the second finds the world in the cache.
        for is_ours in [frame % 2 == 0, frame % 2 == 1] {
            if is_ours {
                let (time, grown) =
                    with_heap(|| milliseconds(|| playback.update(&mut stage.0).unwrap()));
                heap += grown;
                (frame >= WARM_UP).then(|| samples.record.push(time));
            } else {
                let time =
                    milliseconds(|| rings.iter_mut().for_each(|it| it.save(&stage.0, frame)));
                (frame >= WARM_UP).then(|| samples.clone.push(time));
            }
        }
    }
    for _ in 0..REWINDS {
        // The scene's own lists of entities have to go back too.
        let start = game.clone();
        for _ in 1..WINDOW {
            game.tick(&mut stage);
            playback.update(&mut stage.0).unwrap();
        }
        playback.play(&mut stage.0, -1).unwrap();
        let step_back = |stage: &mut Stage| playback.update(&mut stage.0).unwrap();
        samples.step_back.add(Times::of(WINDOW - 1, &mut stage, |_| (), step_back));
        samples.resume.push(milliseconds(|| playback.resume(&mut stage.0).unwrap()));
        game = start;
    }
    // This mixes up the world, as it knows nothing of spawns.
    for frame in (0..REWINDS * WINDOW).rev() {
        samples
            .clone_back
            .push(milliseconds(|| rings.iter().for_each(|it| it.load(&stage.0, frame))));
    }
    (samples, heap)
}

fn main() {
    for (title, window) in [("game, window", Some(WINDOW as u64)), ("game, packed", None)] {
        if !section(title) {
            continue;
        }
        let (Samples { clone, clone_back, record, step_back, resume }, heap) = run(window);
        let [clone, clone_back] = [clone, clone_back].map(|times| times.median());
        println!("  clone: {clone:.3} ms; clone back: {clone_back:.3} ms");
        print_ratio("record", record.median(), clone, "clone");
        print_ratio("step back", step_back.median(), clone, "clone");
        print_ratio("step back", step_back.median(), clone_back, "clone back");
        print_ratio("resume", resume.median(), clone, "clone");
        print_figure("history", heap / 1e6, "MB");
        let again = run(window).0;
        for (what, times) in [
            ("the slowest record of two runs", record.least(again.record)),
            ("the slowest step back of two runs", step_back.least(again.step_back)),
        ] {
            print_ratio(what, times.percentile(100), times.median(), "median");
        }
    }
}
