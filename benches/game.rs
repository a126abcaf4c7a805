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
use recorder::PlaybackController;
use recorder::hecs::WorldRecorder;
use support::{Times, WINDOW, milliseconds, print_ratio, section, with_heap};

/// Long enough for the bullets to reach their number, and for the rings to stop growing.
const WARM_UP: usize = 4 * WINDOW;
const TIMED_FRAMES: usize = 10 * WINDOW;
const REWINDS: usize = 5;

#[derive(Default)]
struct Samples {
    clone: Vec<f64>,
    record: Vec<f64>,
    step_back: Vec<f64>,
    resume: Vec<f64>,
}

/// Returns the times, and the heap memory that the history holds at the end of recording.
fn run(window: Option<u64>) -> (Samples, f64) {
    let (mut stage, mut samples) = (Stage::default(), Samples::default());
    let (mut game, mut recorder, mut rings) = (Game::new(&mut stage), WorldRecorder::new(), vec![]);
    game::each_type!(game, T => recorder.start_tracking::<T>());
    game::each_type!(game, T => rings.push(ColumnRing::<T>::boxed(WINDOW)));
    let (mut playback, mut heap) = (PlaybackController::new(recorder), 0.0);
    window.into_iter().for_each(|frames| playback.set_window(frames).unwrap());

    for frame in 0..WARM_UP + TIMED_FRAMES {
        game.tick(&mut stage);
        // They take turns to go first, as the second finds the world in the cache.
        for is_ours in [frame % 2 == 0, frame % 2 == 1] {
            if is_ours {
                let (time, grown) =
                    with_heap(|| milliseconds(|| playback.update(&mut stage.0).unwrap()));
                heap += grown;
                samples.record.extend((frame >= WARM_UP).then_some(time));
            } else {
                let time =
                    milliseconds(|| rings.iter_mut().for_each(|it| it.save(&stage.0, frame)));
                samples.clone.extend((frame >= WARM_UP).then_some(time));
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
        let step_back = |_| milliseconds(|| playback.update(&mut stage.0).unwrap());
        samples.step_back.extend((1..WINDOW).map(step_back));
        samples.resume.push(milliseconds(|| playback.resume(&mut stage.0).unwrap()));
        game = start;
    }
    (samples, heap)
}

fn main() {
    for (title, window) in [("game, window", Some(WINDOW as u64)), ("game, packed", None)] {
        if !section(title) {
            continue;
        }
        let (Samples { clone, record, step_back, resume }, heap) = run(window);
        let [clone, record, step_back, resume] = [clone, record, step_back, resume].map(Times::new);
        println!("  clone: {:.3} ms; history: {:.1} MB", clone.median(), heap / 1e6);
        for (what, times) in [("record", &record), ("step back", &step_back), ("resume", &resume)] {
            print_ratio(what, times.median(), clone.median(), "clone");
        }
    }
}
