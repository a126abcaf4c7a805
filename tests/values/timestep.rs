//! Real time as ticks, and seconds as frames.

use std::time::Duration;

use recorder::{Error, FixedTimestep, PlaybackController, Recorder};

#[test]
fn uneven_real_time_gives_the_exact_number_of_ticks() {
    for (rate, ticks) in [(50.0, 30_000), (60.0, 36_000), (144.0, 86_400), (0.5, 300), (12.5, 7500)]
    {
        let (mut timestep, mut rng) =
            (FixedTimestep::new(rate).unwrap(), fastrand::Rng::with_seed(1));
        let (mut left, mut counted) = (Duration::from_secs(600), 0);
        while !left.is_zero() {
            let elapsed = Duration::from_nanos(rng.u64(..40_000_000)).min(left);
            counted += timestep.advance(elapsed);
            left -= elapsed;
        }
        assert_eq!((counted, timestep.overstep()), (ticks, 0.0), "at {rate} Hz");
    }
}

#[test]
fn time_short_of_a_tick_is_carried_over() {
    let mut timestep = FixedTimestep::new(50).unwrap();
    assert_eq!((timestep.rate(), timestep.delta()), (50.0, 0.02));
    assert_eq!((timestep.advance(Duration::from_millis(15)), timestep.overstep()), (0, 0.75));
    assert_eq!((timestep.advance(Duration::from_millis(15)), timestep.overstep()), (1, 0.5));
}

#[test]
fn catching_up_after_a_stall_is_bounded_and_leaves_no_debt() {
    let default = FixedTimestep::new(60).unwrap();
    let within = |millis| default.with_max_catch_up(Duration::from_millis(millis));
    for (mut timestep, ticks) in [(default, 15), (within(100), 6), (within(0), 1)] {
        assert_eq!(timestep.advance(Duration::MAX), ticks);
        assert_eq!(timestep.advance(Duration::ZERO), 0);
    }
}

#[test]
fn windows_and_seeks_are_given_in_seconds() -> Result<(), Error> {
    let timestep = FixedTimestep::new(50)?;
    let mut playback = PlaybackController::new(Recorder::new()).with_window(timestep.frames(2)?)?;
    (0..250).try_for_each(|mut frame| playback.update(&mut frame))?;
    assert_eq!(playback.range(), Some(150..=249));

    let mut shown = 0;
    playback.seek(&mut shown, timestep.frames(3.3)?)?;
    assert_eq!((shown, timestep.seconds(165)), (165, 3.3));
    Ok(())
}

#[test]
fn the_time_of_the_playhead_rewinds_with_its_fraction() -> Result<(), Error> {
    let timestep = FixedTimestep::new(4)?;
    let mut playback = PlaybackController::new(Recorder::new());
    assert_eq!(timestep.time(&playback), 0.0);
    (0..9).try_for_each(|_| playback.update(&mut 0))?;
    assert_eq!(timestep.time(&playback), 2.0);
    playback.play(&mut 0, -2.5)?;
    playback.update(&mut 0)?;
    assert_eq!(timestep.time(&playback), 1.375);
    playback.resume(&mut 0)?;
    assert_eq!(timestep.time(&playback), 1.25);
    Ok(())
}

#[test]
fn a_bad_rate_or_time_is_a_typed_error() {
    let timestep = FixedTimestep::new(60).unwrap();
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(FixedTimestep::new(bad), Err(Error::InvalidRate(_))), "{bad}");
        assert!(matches!(timestep.frames(bad), Err(Error::InvalidTime(_))), "{bad}");
    }
    assert_eq!(FixedTimestep::new(0), Err(Error::InvalidRate(0.0)));
    assert_eq!(timestep.frames(1e30), Err(Error::InvalidTime(1e30)));
}
