//! Races a ghost of the attempt that a rewind has just undone.

use recorder::hecs::WorldRecorder;
use recorder::world::Play;
use recorder::{Error, PlaybackController, Recordable};

#[derive(Recordable)]
struct Distance(u32);

fn main() -> Result<(), Error> {
    let mut playback = PlaybackController::new(WorldRecorder::new().track::<Distance>());
    let mut world = hecs::World::new();
    let runner = world.spawn((Distance(0),));
    playback.update(&mut world)?;
    let run = |world: &mut hecs::World, playback: &mut PlaybackController<_>, pace| {
        (0..10).try_for_each(|_| {
            world.get::<&mut Distance>(runner).unwrap().0 += pace;
            playback.update(&mut *world)
        })
    };
    run(&mut world, &mut playback, 2)?;

    // The clip has to be cut before the resume discards its frames.
    playback.seek(&mut world, 0)?;
    let attempt = playback.recorder().clip(&[runner], 1..)?;
    playback.resume(&mut world)?;
    let ghost = world.spawn(());
    playback.recorder_mut().play_clip(&mut world, &attempt, &[ghost], Play::once())?;
    run(&mut world, &mut playback, 3)?;

    let trail = playback.recorder().trail::<Distance>(ghost, 8..)?;
    let trail: Vec<_> = trail.map(|(_, distance)| distance.0).collect();
    let distance = world.get::<&Distance>(runner).unwrap().0;
    println!("the runner reached {distance}; the ghost's last steps were {trail:?}");
    assert_eq!((distance, trail), (30, vec![16, 18, 20]));
    Ok(())
}
