//! The tape, judged by the samples it renders. The rig checks every block for allocations.

use std::time::Duration;

use crate::rig::{Rig, settings};
use crate::signals::{is_silent, largest_step, level, pitch, sine, sweep};
use recorder::tape::{Tape, TapeError, TapeSettings};
use recorder::{FixedTimestep, PlaybackController, Recorder};

/// Sample rate, channels and block size.
const FORMATS: [(u32, u16, usize); 5] =
    [(48_000, 2, 800), (44_100, 2, 128), (8_000, 1, 1), (22_050, 1, 1_024), (96_000, 2, 4_096)];

/// A signal whose value is the frame that it belongs to.
fn frames(time: f64) -> f32 {
    (time * 60.0) as f32
}

/// Plays one more tick, and checks the frame heard in the middle of it.
#[track_caller]
fn assert_on_playhead(rig: &mut Rig, audio_clock: f64) {
    let tick = rig.play(rig.playback.speed(), 1);
    let heard = f64::from(tick[tick.len() / 2]) / audio_clock;
    let playhead = rig.playback.position();
    assert!((heard - playhead).abs() < 1.0, "heard frame {heard} at {playhead}");
}

#[test]
fn live_sound_passes_unchanged() {
    let mut rig = Rig::new(|_| 0.123);
    assert!(rig.live(10).iter().all(|&value| value == 0.123));
}

#[test]
fn a_rising_sweep_comes_back_falling() {
    for format in FORMATS {
        let mut rig = Rig::with(settings(), format, sweep);
        rig.live(120);
        rig.play(-1.0, 15);
        for expected in [425.0, 375.0, 325.0, 275.0] {
            let heard = pitch(rig.play(-1.0, 15), format.0);
            assert!((heard - expected).abs() < 12.0, "{heard} Hz for {expected} in {format:?}");
        }
    }
}

#[test]
fn the_rate_ramps_from_one_to_the_speed() {
    let mut rig = Rig::new(frames);
    rig.live(120);
    let heard = rig.play(-1.0, 12);
    for (ms, expected) in [(20, 0.6), (40, 0.2), (70, -0.4), (90, -0.8), (150, -1.0)] {
        let rate = (heard[ms * 48 + 48] - heard[ms * 48 - 48]) * 800.0 / 96.0;
        assert!((rate - expected).abs() < 0.05, "rate {rate} after {ms} ms");
    }
}

#[test]
fn slow_motion_is_interpolated() {
    let mut rig = Rig::new(|time| sine(400.0, time));
    rig.live(60);
    let source = largest_step(&rig.heard);
    rig.play(-0.25, 10);
    let heard = rig.play(-0.25, 30);
    assert!((pitch(heard, 48_000) - 100.0).abs() < 1.0);
    assert!(largest_step(heard) < source * 0.26);
}

#[test]
fn the_filter_meets_its_response_and_only_in_reverse() {
    let gain = |settings, format, hertz, speed| {
        let mut rig = Rig::with(settings, format, move |time| sine(hertz, time));
        rig.live(80);
        rig.seek(40);
        rig.play(speed, 15);
        level(rig.play(speed, 15))
    };
    for format in FORMATS {
        assert!(gain(settings(), format, 760.0, -1.0) > -3.0, "{format:?}");
        assert!(gain(settings(), format, 840.0, -1.0) < -3.0, "{format:?}");
        assert!(gain(settings(), format, 3_200.0, -1.0) < -20.0, "{format:?}");
    }
    assert!(gain(settings(), FORMATS[0], 3_200.0, 1.0).abs() < 0.1);
    assert!((gain(settings().with_cutoff(2_000), FORMATS[0], 2_000.0, -1.0) + 3.0).abs() < 0.1);
}

#[test]
fn no_transition_clicks() {
    for seed in 0..30 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (format, hertz) = (FORMATS[seed as usize % 5], [61.0, 223.0, 997.0][seed as usize % 3]);
        let top = if seed < 20 { 1.0 } else { 4.0 };
        let short = settings().with_length(Duration::from_secs(1));
        let mut rig = Rig::with(short, format, move |time| sine(hertz, time));
        let limit = 1.5 * top as f32 * largest_step(rig.live(90));
        for _ in 0..50 {
            let ticks = rng.u32(1..12);
            match rng.u32(..8) {
                0 | 1 => _ = rig.live(ticks * 3),
                2 => _ = rig.play(0.0, ticks),
                3 => rig.seek(rng.u64(rig.playback.range().unwrap())),
                _ => _ = rig.play(top * rng.choice([-1.0, -1.0, -0.3, 0.5, 1.0]).unwrap(), ticks),
            }
        }
        let step = largest_step(&rig.heard);
        assert!(step <= limit, "seed {seed}: a step of {step}, above {limit}");
    }
}

#[test]
fn the_tape_is_on_the_playhead_once_the_ramp_has_settled() {
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut rig = Rig::with(settings(), FORMATS[seed as usize % 3], frames);
        rig.live(400);
        for _ in 0..20 {
            // Leaves room to play either way.
            let newest = *rig.playback.range().unwrap().end();
            if rig.playback.frame() < 100 || (rig.playback.is_playback() && rng.u32(..4) == 0) {
                rig.seek(rng.u64(100..newest));
            }
            for _ in 0..rng.u32(..3) {
                rig.play(rng.choice([-2.0, 0.0, 1.0]).unwrap(), rng.u32(1..5));
            }
            let choices = if rig.playback.frame() + 40 < newest { 6 } else { 4 };
            rig.play([-1.0, -0.25, -2.0, -4.0, 1.0, 2.0][rng.usize(..choices)], 7);
            (0..5).for_each(|_| assert_on_playhead(&mut rig, 1.0));
            if rng.u32(..3) == 0 {
                rig.live(80);
            }
        }
    }
}

#[test]
fn it_keeps_up_when_blocks_span_several_ticks() {
    let mut rig = Rig::with(settings(), (48_000, 2, 4_096), frames);
    rig.live(300);
    rig.play(-1.0, 20);
    for _ in 0..150 {
        if let Some(&first) = rig.play(-1.0, 1).first() {
            assert!((f64::from(first) - rig.playback.position()).abs() < 1.0, "{first}");
        }
    }
}

#[test]
fn uneven_ticks_do_not_make_it_stutter() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut rig = Rig::with(settings(), (48_000, 2, 512), frames);
    let mut late = 0.0;
    for tick in 0..500 {
        // Each tick comes up to half a tick late.
        let before = std::mem::replace(&mut late, rng.f64() / 2.0);
        rig.audio_clock = 1.0 + late - before;
        if tick < 300 {
            rig.live(1);
        } else {
            rig.play(-1.0, 1);
        }
    }
    for span in rig.heard[310 * 800..].chunks_exact(201) {
        let rate = (span[200] - span[0]) * 4.0;
        assert!((rate + 1.0).abs() < 0.05, "rate {rate}");
    }
}

#[test]
fn it_follows_drifting_clocks() {
    for audio_clock in [0.995, 1.005] {
        let mut rig = Rig::with(settings(), (8_000, 1, 16), frames);
        rig.audio_clock = audio_clock;
        rig.live(1_100);
        rig.play(-1.0, 7);
        (0..1_000).for_each(|_| assert_on_playhead(&mut rig, audio_clock));
    }
}

#[test]
fn it_follows_a_controller_with_a_ramp_and_a_window() {
    let mut rig = Rig::new(frames);
    rig.playback = PlaybackController::new(Recorder::new()).with_ramp(20).with_window(90).unwrap();
    rig.live(200);
    rig.play(-1.0, 27);
    assert_on_playhead(&mut rig, 1.0);
    rig.play(-1.0, 80);
    assert!(is_silent(rig.play(-1.0, 5)), "the evicted frames are still on the tape");
}

#[test]
fn a_stalled_game_neither_shifts_the_tape_nor_lets_it_run_on() {
    let mut rig = Rig::new(frames);
    rig.live(200);
    rig.render(100);
    rig.live(20);
    rig.play(-1.0, 30);
    assert_on_playhead(&mut rig, 1.0);
    rig.render(40);
    assert!(is_silent(rig.render(5)));
    rig.play(-1.0, 7);
    assert_on_playhead(&mut rig, 1.0);
}

#[test]
fn frames_that_passed_while_the_audio_was_suspended_are_silent() {
    let mut rig = Rig::new(|_| 0.5);
    for audio_clock in [1.0, 0.0, 1.0] {
        rig.audio_clock = audio_clock;
        rig.live(60);
    }
    rig.play(-1.0, 70);
    assert!(is_silent(rig.play(-1.0, 40)));
    assert!((rig.play(-1.0, 30).last().unwrap() - 0.5).abs() < 1e-3);
}

#[test]
fn pause_and_resume_fade_for_the_set_time() {
    for (settings, len) in
        [(settings(), 480), (settings().with_fade(Duration::from_millis(50)), 2_400)]
    {
        let mut rig = Rig::with(settings, FORMATS[0], |_| 1.0);
        rig.live(30);
        let pause = rig.play(0.0, 30);
        assert!((pause[len / 2] - 0.5).abs() < 0.01 && is_silent(&pause[len + 1..]));
        let resume = rig.live(5);
        assert!((resume[len / 2] - 0.5).abs() < 0.01 && resume[len + 1] == 1.0);
    }
}

#[test]
fn running_off_the_tape_is_silent() {
    let short = settings().with_length(Duration::from_secs(1));
    let mut rig = Rig::with(short, FORMATS[0], |time| sine(100.0, time));
    rig.live(180);
    rig.play(-1.0, 54);
    assert!(level(rig.play(-1.0, 6)) > -0.5, "the tape is shorter than its length");
    rig.play(-1.0, 6);
    assert!(is_silent(rig.play(-1.0, 60)));
    assert!(level(rig.play(2.0, 65)) > -6.0);
    assert!(is_silent(rig.play(2.0, 10)));
}

#[test]
fn resume_discards_the_future_and_cues_the_music() {
    let mut rig = Rig::new(|_| 0.25);
    rig.live(120);
    rig.play(-1.0, 60);
    rig.music = Box::new(|_| -0.25);
    rig.live(60);
    assert_eq!(
        rig.cues.iter().map(|cue| (cue.frame, cue.seconds)).collect::<Vec<_>>(),
        [(60, 1.0)]
    );
    assert!(rig.play(-1.0, 57).iter().all(|&value| value < -0.2));
    rig.play(-1.0, 5);
    assert!(rig.play(-1.0, 40).iter().all(|&value| value > 0.2));
}

#[test]
fn two_resumes_between_blocks_cut_at_the_earlier() {
    let mut rig = Rig::new(|_| 0.25);
    rig.live(120);
    rig.audio_clock = 0.0;
    rig.seek(20);
    rig.live(60);
    rig.play(-1.0, 2);
    rig.live(1);
    (rig.audio_clock, rig.music) = (1.0, Box::new(|_| -0.25));
    rig.live(30);
    rig.play(-1.0, 35);
    assert!(is_silent(rig.play(-1.0, 40)));
}

#[test]
fn clear_starts_a_new_tape() {
    let mut rig = Rig::new(|_| 500.0);
    rig.live(120);
    rig.playback.clear();
    rig.music = Box::new(frames);
    rig.live(60);
    assert_eq!(rig.cues[0].seconds, 0.0);
    rig.play(-1.0, 7);
    assert_on_playhead(&mut rig, 1.0);
    assert!(rig.play(-1.0, 70).iter().all(|&value| value < 60.0));
}

#[test]
fn one_bad_sample_does_not_poison_the_filter() {
    for bad in [f32::NAN, f32::INFINITY, f32::MAX] {
        let is_bad = |time: f64| (time * 48_000.0).round() == 72_000.0;
        let mut rig = Rig::new(move |time| if is_bad(time) { bad } else { sine(100.0, time) });
        rig.live(120);
        rig.play(-1.0, 45);
        assert!(level(rig.play(-1.0, 30)).abs() < 0.1);
        assert!(rig.heard.iter().all(|value| value.is_finite()));
    }
}

#[test]
fn extreme_speeds_and_settings_stay_in_range() {
    let instant = settings().with_fade(Duration::ZERO).with_ramp(Duration::ZERO);
    for settings in [settings(), instant, instant.with_length(Duration::from_nanos(1))] {
        let mut rig = Rig::with(settings, FORMATS[1], sweep);
        for speed in [-1.0, -1e-300, f64::MIN, f64::MAX, -200.0] {
            rig.live(30);
            assert!(rig.play(speed, 10).iter().all(|value| value.abs() < 0.6));
        }
    }
}

#[test]
fn bad_input_is_refused() {
    let refusal = |settings, rate, channels| Tape::new(settings, rate, channels).unwrap_err();
    let (good, long) = (settings(), Duration::MAX);
    assert_eq!(refusal(good, 0, 2), TapeError::InvalidSampleRate(0));
    let (mut tape, _) = Tape::new(good, 48_000, 2).unwrap();
    assert_eq!(tape.set_sample_rate(0), Err(TapeError::InvalidSampleRate(0)));
    assert_eq!(refusal(good, 48_000, 6), TapeError::InvalidChannels(6));
    assert!(matches!(refusal(good.with_cutoff(f64::NAN), 48_000, 2), TapeError::InvalidCutoff(_)));
    for (settings, error) in [
        (good.with_cutoff(24_000), TapeError::InvalidCutoff(24_000.0)),
        (good.with_fade(long), TapeError::InvalidFade(long)),
        (good.with_ramp(long), TapeError::InvalidRamp(long)),
        (good.with_length(long), TapeError::InvalidLength(long)),
        (good.with_length(Duration::ZERO), TapeError::InvalidLength(Duration::ZERO)),
        (TapeSettings::new(&FixedTimestep::new(1e9).unwrap()), TapeError::InvalidTickRate(1e9)),
    ] {
        assert_eq!(refusal(settings, 48_000, 2), error);
    }
    let (mut tape, _) = Tape::new(good, 48_000, 2).unwrap();
    assert_eq!(tape.process(&mut [0.0; 3]), Err(TapeError::UnevenBlock(3)));
    assert_eq!(tape.process(&mut []), Ok(()));
}

#[test]
fn the_game_controls_it_from_another_thread() {
    let (mut tape, mut remote) = Tape::new(settings(), 48_000, 1).unwrap();
    let game = std::thread::spawn(move || {
        let mut playback = PlaybackController::new(Recorder::new());
        playback.update(&mut 0_u32).unwrap();
        playback.pause(&mut 0).unwrap();
        remote.follow(&playback);
    });
    game.join().unwrap();
    let mut block = [1.0; 1_000];
    std::thread::scope(|scope| _ = scope.spawn(|| tape.process(&mut block).unwrap()));
    assert!(is_silent(&block[500..]));
}
