//! Hold-to-rewind in a headless Bevy app: a bullet breaks a vase, and a rewind mends it.
//!
//! `cargo run --example bevy --features bevy`

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use recorder::bevy::{
    Playback, Rewind, RewindAppExt, RewindCommandsExt, RewindPlugin, is_recording,
};
use recorder::{Crossing, Recordable};

#[derive(Component, Recordable)]
struct Speed(f32);

/// Stands for a sprite: not registered, and not even `Clone`.
#[derive(Component)]
struct Vase;

#[derive(Resource, Recordable, Default)]
struct Score(u32);

#[derive(Message, Recordable, Clone)]
struct Shattered;

/// Stands for the keyboard.
#[derive(Resource, Default)]
struct RewindKey {
    is_held: bool,
}

fn setup(mut commands: Commands) {
    commands.spawn((Transform::default(), Speed(10.0), Rewind));
    commands.spawn((Transform::from_xyz(5.0, 0.0, 0.0), Vase, Rewind));
}

fn fly(mut bullets: Query<(&mut Transform, &Speed)>, time: Res<Time>) {
    for (mut transform, speed) in &mut bullets {
        transform.translation.x += speed.0 * time.delta_secs();
    }
}

fn shatter(
    bullet: Single<&Transform, With<Speed>>,
    vases: Query<(Entity, &Transform), With<Vase>>,
    mut score: ResMut<Score>,
    mut shattered: MessageWriter<Shattered>,
    mut commands: Commands,
) {
    for (vase, place) in &vases {
        if place.translation.distance(bullet.translation) < 0.5 {
            commands.entity(vase).despawn_rewindable();
            shattered.write(Shattered);
            score.0 += 1;
        }
    }
}

fn rewind(key: Res<RewindKey>, mut playback: ResMut<Playback>, mut commands: Commands) -> Result {
    if key.is_held && playback.range().is_some() {
        playback.play(&mut commands, -2.0)?;
    } else {
        playback.resume(&mut commands);
    }
    Ok(())
}

fn play_sounds(mut crossings: MessageReader<Crossing<Shattered>>) {
    for crossing in crossings.read() {
        println!("frame {}: the sound of glass, {:?}", crossing.frame, crossing.direction);
    }
}

/// Runs some ticks, and returns the number of vases and the score.
fn run(app: &mut App, ticks: u32, is_held: bool) -> (usize, u32) {
    app.insert_resource(RewindKey { is_held });
    (0..ticks).for_each(|_| app.update());
    let world = app.world_mut();
    let (vases, score) = (world.query::<&Vase>().iter(world).count(), world.resource::<Score>().0);
    println!("{:.2} s: {vases} vase, score {score}", world.resource::<Playback>().seconds());
    (vases, score)
}

fn main() {
    let mut app = App::new();
    app.add_plugins((TimePlugin, TransformPlugin))
        .insert_resource(Time::<Fixed>::from_hz(50.0))
        // One tick per update, so that the example need not wait.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .init_resource::<Score>()
        .add_plugins(RewindPlugin::default().with_duration(Duration::from_secs(10)))
        .rewind_component::<Transform>()
        .rewind_component::<Speed>()
        .rewind_resource::<Score>()
        .rewind_message::<Shattered>()
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, (fly, shatter).chain().run_if(is_recording))
        .add_systems(Update, (rewind, play_sounds));

    assert_eq!(run(&mut app, 50, false), (0, 1));
    assert_eq!(run(&mut app, 21, true), (1, 0));
    assert_eq!(run(&mut app, 50, false), (0, 1));
}
