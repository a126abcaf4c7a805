//! Finds the component that a game forgot to track.

use hecs::World;
use recorder::hecs::WorldRecorder;
use recorder::{Divergence, Error, PlaybackController, Recordable};

#[derive(Recordable)]
struct Position {
    y: i32,
}

#[derive(Recordable)]
struct Velocity(i32);

fn fall(world: &mut World) {
    for (position, velocity) in world.query_mut::<(&mut Position, &mut Velocity)>() {
        velocity.0 -= 1;
        position.y += velocity.0;
    }
}

fn check(recorder: WorldRecorder) -> Result<Option<Divergence>, Error> {
    let (mut world, mut playback) = (World::new(), PlaybackController::new(recorder));
    world.spawn((Position { y: 1000 }, Velocity(0)));
    for _ in 0..30 {
        fall(&mut world);
        playback.update(&mut world)?;
    }
    playback.check_determinism(&mut world, 10, |world, _playback, _frame| fall(world))
}

fn main() -> Result<(), Error> {
    let divergence = check(WorldRecorder::new().track::<Position>())?.unwrap();
    println!("without `Velocity`: {divergence}");
    assert_eq!((divergence.frame, &*divergence.field), (20, "y"));

    assert_eq!(check(WorldRecorder::new().track::<Position>().track::<Velocity>())?, None);
    println!("with it, the game repeats");
    Ok(())
}
