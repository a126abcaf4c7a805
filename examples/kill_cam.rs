//! Judges a shot by where its target was, and replays the kill in slow motion while the game goes on.

use hecs::World;
use recorder::hecs::{View, WorldRecorder};
use recorder::{Error, PlaybackController, Recordable};

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
struct Position(f32);

#[derive(Recordable)]
struct Team(u8);

/// Only the replay has these.
struct Sprite(char);

fn tick(world: &mut World, playback: &mut PlaybackController<WorldRecorder>) -> Result<(), Error> {
    world.query_mut::<&mut Position>().into_iter().for_each(|it| it.0 += 1.0);
    playback.update(world)
}

fn main() -> Result<(), Error> {
    let recorder = WorldRecorder::new().track::<Position>().track::<Team>();
    let (mut world, mut playback) =
        (World::new(), PlaybackController::new(recorder).with_window(300)?);
    let [hunter, runner] =
        [(0.0, 0), (6.0, 1)].map(|(x, team)| world.spawn((Position(x), Team(team))));
    (0..10).try_for_each(|_| tick(&mut world, &mut playback))?;

    // Lag compensation: the shot was aimed at what the hunter saw three frames ago.
    let (mut view, mut replay) = (View::new(), World::new());
    let (seen, aim) = (playback.frame() as f64 - 3.0, Position(13.0));
    playback.recorder_mut().show(&mut view, &mut replay, seen)?;
    let hit = replay.query_mut::<(hecs::Entity, &Position)>().into_iter().find(|it| *it.1 == aim);
    let victim = hit.and_then(|(double, _)| playback.recorder().original_of(&view, double));
    assert_eq!(victim, Some(runner));
    world.despawn(runner).unwrap();

    // The kill-cam, at half speed.
    for frame in 0..=8 {
        tick(&mut world, &mut playback)?;
        let position = seen - 4.0 + 0.5 * f64::from(frame);
        playback.recorder_mut().show(&mut view, &mut replay, position)?;
        for double in view.take_bare() {
            let team = replay.get::<&Team>(double).unwrap().0;
            replay.insert_one(double, Sprite(['H', 'R'][usize::from(team)])).unwrap();
        }
        let mut line = ['.'; 30];
        for (at, sprite) in replay.query_mut::<(&Position, &Sprite)>() {
            line[(2.0 * at.0) as usize] = sprite.0;
        }
        println!("{position:4.1} {}", String::from_iter(line));

        let double = playback.recorder().double_of(&view, runner).unwrap();
        assert_eq!(replay.get::<&Position>(double).unwrap().0, position as f32 + 7.0);
    }
    assert!(!world.contains(runner) && world.get::<&Position>(hunter).unwrap().0 == 19.0);
    Ok(())
}
