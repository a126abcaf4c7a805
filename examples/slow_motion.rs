//! Replays a throw at a quarter of its speed, with the moments between frames blended.

use std::time::Duration;

use recorder::components::Transform2;
use recorder::hecs::WorldRecorder;
use recorder::{Error, FixedTimestep, PlaybackController};

fn main() -> Result<(), Error> {
    let mut timestep = FixedTimestep::new(50)?;
    let recorder = WorldRecorder::new().track::<Transform2>();
    let mut playback = PlaybackController::new(recorder).with_window(timestep.frames(10)?)?;
    let mut world = hecs::World::new();
    let ball = world.spawn((Transform2::default(),));
    playback.update(&mut world)?;

    // Two seconds on a display that draws 40 times per second.
    for _ in 0..80 {
        for _ in 0..timestep.advance(Duration::from_millis(25)) {
            world.get::<&mut Transform2>(ball).unwrap().translation[0] += 1.0;
            playback.update(&mut world)?;
        }
    }

    playback.seek(&mut world, timestep.frames(1)?)?;
    playback.set_speed(0.25)?;
    for expected in [50.25, 50.5, 50.75, 51.0] {
        playback.update(&mut world)?;
        let [x, _] = world.get::<&Transform2>(ball).unwrap().translation;
        println!("{:.3} s: x = {x}", timestep.time(&playback));
        assert_eq!(x, expected);
    }
    Ok(())
}
