//! The share of real time that the tape takes at 48 kHz stereo.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use recorder::tape::{Tape, TapeSettings};
use recorder::{FixedTimestep, PlaybackController, Recorder};

const SECONDS: u64 = 20;
const RUNS: usize = 9;
/// Five blocks of 160 stereo samples make one tick.
const BLOCK: usize = 320;

#[derive(Clone, Copy)]
enum Case {
    Live,
    Play(f64),
    Scrub,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("share of real time at 48 kHz stereo, median of {RUNS} runs of {SECONDS} s");
    for (name, case) in [
        ("recording", Case::Live),
        ("paused", Case::Play(0.0)),
        ("rewinding at -1x", Case::Play(-1.0)),
        ("rewinding at -2.5x", Case::Play(-2.5)),
        ("a seek in every tick", Case::Scrub),
    ] {
        let mut times = (0..RUNS).map(|_| measure(case)).collect::<Result<Vec<_>, _>>()?;
        times.sort();
        let percent = 100.0 * times[RUNS / 2].as_secs_f64() / SECONDS as f64;

        println!("{name:<22}{percent:>7.3}%");
    }
    Ok(())
}

/// Fills the tape, and then times `case`.
fn measure(case: Case) -> Result<Duration, Box<dyn Error>> {
    let (mut tape, mut remote) = Tape::new(TapeSettings::new(&FixedTimestep::new(60)?), 48_000, 2)?;
    let (mut playback, mut state) = (PlaybackController::new(Recorder::new()), 0_u32);
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: [f32; BLOCK] = std::array::from_fn(|_| rng.f32() - 0.5);
    let mut run = |case, seconds: u64| -> Result<Duration, Box<dyn Error>> {
        let start = Instant::now();
        for _ in 0..seconds * 60 {
            match case {
                Case::Live => {}
                Case::Play(speed) => playback.play(&mut state, speed)?,
                Case::Scrub => {
                    playback.seek(&mut state, rng.u64(100..3_500))?;
                    playback.set_speed(-1)?;
                }
            }
            playback.update(&mut state)?;
            remote.follow(&playback);
            for _ in 0..5 {
                let mut block = black_box(noise);
                tape.process(&mut block)?;
                black_box(&block);
            }
        }
        Ok(start.elapsed())
    };
    run(Case::Live, 60)?;
    run(case, SECONDS)
}
