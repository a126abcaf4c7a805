//! What the render world and the speakers get of a hidden entity.

use bevy::app::AppLabel;
use bevy::camera::visibility::VisibilityClass;
use bevy::ecs::schedule::ScheduleLabel;
use bevy::extract::sync_component::{SyncComponent, SyncComponentPlugin};
use bevy::extract::{Extract, ExtractPlugin, ExtractSchedule, MainEntity, SubEntity};
use bevy_kira_audio::AudioTrack;
use recorder::FixedTimestep;
use recorder::kira::TapeBuilder;
use recorder::tape::{Cue, TapeSettings};

use crate::headless::*;

#[derive(AppLabel, ScheduleLabel, SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Render;

/// What Bevy's renderer would keep of a light or a camera.
#[derive(Component)]
struct Retained;

impl SyncComponent<Render> for PointLight {
    type Target = Retained;
}

impl SyncComponent<Render> for Camera {
    type Target = ();
}

fn extract(
    lights: Extract<Query<&SubEntity<Render>, Changed<PointLight>>>,
    cameras: Extract<Query<(&SubEntity<Render>, &Camera)>>,
    mut commands: Commands,
) {
    lights.iter().for_each(|light| _ = commands.entity(light.id()).insert(Retained));
    for (entity, camera) in &cameras {
        commands.entity(entity.id()).remove::<Retained>().insert_if(Retained, || camera.is_active);
    }
}

/// The entities of the render world, and those of them that have an effect.
fn rendered(game: &mut Game) -> (usize, usize) {
    game.run(1);
    let world = game.app.sub_app_mut(Render).world_mut();
    (
        world.query::<&MainEntity>().iter(world).count(),
        world.query::<&Retained>().iter(world).count(),
    )
}

#[test]
fn a_hidden_light_or_camera_leaves_the_render_world_and_leaks_nothing() {
    let mut game = game_with(|app: &mut App| {
        let set = SystemSet::intern(&Render);
        let schedule = ScheduleLabel::intern(&Render);
        app.add_plugins((
            RewindPlugin::default(),
            ExtractPlugin::<Render>::new(|_, _| (), || Schedule::new(Render), schedule, set, set),
        ));
        app.add_plugins(SyncComponentPlugin::<PointLight, Render>::default());
        app.add_plugins(SyncComponentPlugin::<Camera, Render>::default());
        app.sub_app_mut(Render).add_systems(ExtractSchedule, extract).update_schedule =
            Some(schedule);
    });
    let car = game.spawn((
        Transform::default(),
        Visibility::default(),
        children![PointLight::default(), Camera::default()],
    ));
    assert_eq!(rendered(&mut game), (2, 2));
    game.despawn(car);
    assert_eq!([0; 2].map(|_| rendered(&mut game)), [(2, 0); 2]);
    assert_eq!(game.all::<Camera>(), []);

    game.seek(1);
    assert_eq!(rendered(&mut game), (2, 2));
    let lamp = game.children(car)[0];
    assert_eq!(game.get::<VisibilityClass>(lamp).unwrap().len(), 1);
    game.seek(3);
    game.control(Playback::clear);
    assert_eq!(rendered(&mut game), (0, 0));
}

#[test]
fn a_hidden_sound_is_paused_and_one_that_was_paused_stays_so() {
    let mut game = game();
    let sink = || AudioSink::new(rodio::Player::new().0);
    let [playing, paused] = [0; 2].map(|_| game.spawn(sink()));
    game.get::<AudioSink>(paused).unwrap().pause();
    let are_paused =
        |game: &Game| [playing, paused].map(|it| game.get::<AudioSink>(it).unwrap().is_paused());
    game.run(1);
    [playing, paused].into_iter().for_each(|it| game.despawn(it));
    assert_eq!(are_paused(&game), [true, true]);
    game.seek(1);
    assert_eq!(are_paused(&game), [false, true]);
}

#[test]
fn a_tape_goes_on_a_track_of_bevy_kira_audio() {
    let mut game = game();
    let tape = TapeBuilder::new(TapeSettings::new(&FixedTimestep::new(50).unwrap())).unwrap();
    let mut track = AudioTrack::new();
    game.world().spawn(track.add_effect(tape));
    game.run(60);
    game.seek(25);
    game.resume();
    game.run(1);
    assert_eq!(game.take::<Cue>().iter().map(|cue| cue.frame).collect::<Vec<_>>(), [26]);
}
