//! The tape as an effect, rendered offline by kira's own mixer.

use crate::signals::{is_silent, largest_step, level, pitch, sine, sweep};
use kira::backend::{Backend, Renderer};
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle, StaticSoundSettings};
use kira::{AudioManager, AudioManagerSettings, Frame};
use recorder::kira::TapeBuilder;
use recorder::tape::{Remote, TapeError, TapeSettings};
use recorder::{FixedTimestep, PlaybackController, Recorder};

/// Keeps the renderer, where kira's mock backend would discard the samples.
struct Offline(Option<Renderer>);

impl Backend for Offline {
    type Settings = u32;
    type Error = ();

    fn setup(sample_rate: u32, _: usize) -> Result<(Self, u32), ()> {
        Ok((Self(None), sample_rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), ()> {
        self.0 = Some(renderer);
        Ok(())
    }
}

fn settings() -> TapeSettings {
    TapeSettings::new(&FixedTimestep::new(60).unwrap())
        .with_length(std::time::Duration::from_secs(3))
}

struct Game {
    audio: AudioManager<Offline>,
    music: StaticSoundHandle,
    remote: Remote,
    playback: PlaybackController<Recorder<u32>>,
    sample_rate: u32,
}

impl Game {
    fn new(sample_rate: u32, signal: impl Fn(f64) -> f32) -> Self {
        let mut manager =
            AudioManagerSettings { backend_settings: sample_rate, ..Default::default() };
        let remote = manager.main_track_builder.add_effect(TapeBuilder::new(settings()).unwrap());
        let mut audio = AudioManager::new(manager).unwrap();
        let frames = (0..5 * sample_rate)
            .map(|i| Frame::from_mono(signal(f64::from(i) / f64::from(sample_rate))))
            .collect();
        let settings = StaticSoundSettings::new();
        let music =
            audio.play(StaticSoundData { sample_rate, frames, settings, slice: None }).unwrap();
        Self {
            audio,
            music,
            remote,
            playback: PlaybackController::new(Recorder::new()),
            sample_rate,
        }
    }

    /// Plays back at `speed`, or live without one, and returns the left channel.
    fn run(&mut self, speed: Option<f64>, ticks: u32) -> Vec<f32> {
        match speed {
            Some(speed) => self.playback.play(&mut 0, speed).unwrap(),
            None => self.playback.resume(&mut 0).unwrap(),
        }
        let (mut heard, mut block) = (Vec::new(), vec![0.0; self.sample_rate as usize / 30]);
        for _ in 0..ticks {
            self.playback.update(&mut 0).unwrap();
            if let Some(cue) = self.remote.follow(&self.playback) {
                self.music.seek_to(cue.seconds);
            }
            let renderer = self.audio.backend_mut().0.as_mut().unwrap();
            renderer.on_start_processing();
            let allocations = allocation_counter::measure(|| renderer.process(&mut block, 2));
            assert_eq!(allocations.count_total, 0);
            heard.extend(block.iter().step_by(2));
        }
        heard
    }
}

#[test]
fn a_rising_sweep_comes_back_falling_and_then_continues() {
    for sample_rate in [44_100, 96_000] {
        let mut game = Game::new(sample_rate, sweep);
        game.run(None, 120);
        game.run(Some(-1.0), 15);
        let back = Some(-1.0);
        for (speed, expected) in [(back, 425.0), (back, 375.0), (None, 375.0), (None, 425.0)] {
            let heard = pitch(&game.run(speed, 15), sample_rate);
            assert!((heard - expected).abs() < 10.0, "{heard} Hz for {expected}");
        }
    }
}

#[test]
fn the_filter_meets_its_response() {
    let gain = |hertz| {
        let mut game = Game::new(44_100, |time| sine(hertz, time));
        game.run(None, 60);
        game.run(Some(-1.0), 15);
        level(&game.run(Some(-1.0), 15))
    };
    assert!(gain(760.0) > -3.0 && gain(840.0) < -3.0);
    assert!(gain(3_200.0) < -20.0);
}

#[test]
fn no_transition_clicks_and_a_pause_is_silent() {
    let mut game = Game::new(48_000, |time| sine(223.0, time));
    let mut heard = game.run(None, 90);
    let limit = 1.5 * largest_step(&heard);
    for speed in [Some(-1.0), Some(-0.5), Some(1.0), None, Some(-1.0), Some(0.0)] {
        heard.extend(game.run(speed, 13));
    }
    assert!(largest_step(&heard) <= limit);
    assert!(is_silent(&game.run(Some(0.0), 10)));
}

#[test]
fn the_tape_stays_on_the_playhead() {
    let mut game = Game::new(48_000, |time| (time / 5.0) as f32);
    for speed in [-1.0, -2.0, -0.5] {
        game.run(None, 60);
        game.run(Some(speed), 7);
        let frame = f64::from(game.run(Some(speed), 1)[400]) * 300.0;
        assert!((frame - game.playback.position()).abs() < 1.0, "heard frame {frame}");
    }
}

#[test]
fn a_new_sample_rate_erases_the_tape_without_allocating() {
    let mut game = Game::new(48_000, |time| sine(200.0, time));
    game.run(None, 60);
    game.sample_rate = 96_000;
    let renderer = game.audio.backend_mut().0.as_mut().unwrap();
    let allocations = allocation_counter::measure(|| renderer.on_change_sample_rate(96_000));
    assert_eq!(allocations.count_total, 0);
    game.run(None, 60);
    game.run(Some(-1.0), 15);
    assert!((pitch(&game.run(Some(-1.0), 30), 96_000) - 200.0).abs() < 1.0);
    game.run(Some(-1.0), 20);
    assert!(is_silent(&game.run(Some(-1.0), 20)));
}

#[test]
fn bad_settings_are_refused() {
    let error = TapeBuilder::new(settings().with_cutoff(0)).unwrap_err();
    assert_eq!(error, TapeError::InvalidCutoff(0.0));
}
