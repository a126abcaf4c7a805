//! A duel in which the other player's input comes late, and proves a prediction wrong.

use hecs::{Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::{Direction, Error, PlaybackController, Recordable};

#[derive(Recordable)]
struct Fighter {
    is_blocking: bool,
    health: u8,
}

/// The frames until it strikes.
#[derive(Recordable)]
struct Arrow(u8);

#[derive(Recordable, Clone, Debug, PartialEq)]
enum Sound {
    Twang,
    Ouch,
    Clang,
}

type Playback = PlaybackController<WorldRecorder>;

/// We shoot in frame 3. The other player raises a shield in the frame of `block`.
fn simulate(
    world: &mut World,
    playback: &mut Playback,
    frame: u64,
    block: Option<u64>,
) -> Result<(), Error> {
    let arrows = world.query_mut::<(Entity, &mut Arrow)>().into_iter();
    let striking = arrows.filter_map(|(entity, arrow)| {
        arrow.0 -= 1;
        (arrow.0 == 0).then_some(entity)
    });
    let striking = striking.last();
    for fighter in world.query_mut::<&mut Fighter>() {
        fighter.is_blocking |= block == Some(frame);
        if striking.is_some() {
            fighter.health -= u8::from(!fighter.is_blocking);
            playback.emit(if fighter.is_blocking { Sound::Clang } else { Sound::Ouch })?;
        }
    }
    striking.into_iter().for_each(|arrow| world.despawn(arrow).unwrap());
    if frame == 3 {
        world.spawn((Arrow(4),));
        playback.emit(Sound::Twang)?;
    }
    Ok(())
}

fn play(block: Option<u64>) -> Result<(World, Playback), Error> {
    let recorder = WorldRecorder::new().track::<Fighter>().track::<Arrow>();
    let (mut world, mut playback) = (World::new(), Playback::new(recorder).with_window(10)?);
    world.spawn((Fighter { is_blocking: false, health: 3 },));
    for frame in 0..10 {
        simulate(&mut world, &mut playback, frame, block)?;
        playback.update(&mut world)?;
    }
    Ok((world, playback))
}

fn main() -> Result<(), Error> {
    // We predict that nothing is pressed. The other machine knows better.
    let (mut world, mut playback) = play(None)?;
    let truth = play(Some(2))?.1.checksum()?;
    assert_ne!(playback.checksum()?, truth);

    playback.roll_back(&mut world, 1, |world, playback, frame| {
        simulate(world, playback, frame, Some(2)).expect("a rollback takes events");
    })?;
    assert_eq!((playback.frame(), playback.checksum()?), (9, truth));

    // The twang has been heard already, and is right.
    let news: Vec<_> =
        playback.take_crossed::<Sound>().map(|it| (it.event, it.direction)).collect();
    for (sound, direction) in &news {
        println!("{} {sound:?}", if *direction == Direction::Backward { "stop" } else { "play" });
    }
    assert_eq!(news, [(Sound::Ouch, Direction::Backward), (Sound::Clang, Direction::Forward)]);
    Ok(())
}
