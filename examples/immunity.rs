//! A glowing platform keeps moving while the player rewinds.

use recorder::hecs::{Immune, WorldRecorder};
use recorder::{Error, PlaybackController, Recordable};

#[derive(Recordable)]
struct Height(i32);

fn main() -> Result<(), Error> {
    let mut playback = PlaybackController::new(WorldRecorder::new().track::<Height>());
    let mut world = hecs::World::new();
    let player = world.spawn((Height(0),));
    let platform = world.spawn((Height(0), Immune));
    playback.update(&mut world)?;

    for tick in 0..20 {
        if tick == 10 {
            playback.play(&mut world, -1)?;
        }
        for (height, immune) in world.query_mut::<(&mut Height, Option<&Immune>)>() {
            if immune.is_some() || !playback.is_playback() {
                height.0 += 1;
            }
        }
        playback.update(&mut world)?;
    }

    let heights = [player, platform].map(|entity| world.get::<&Height>(entity).unwrap().0);
    println!("the player is back at {}, and the platform went on to {}", heights[0], heights[1]);
    assert_eq!(heights, [0, 20]);
    Ok(())
}
