//! Glowing marbles roll down ramps, and the game is over when one falls off the last. Hold R to
//! rewind, from the game-over screen too. F1 opens the debugger.
//!
//! The lines that end in `// rewind` are all that it takes.

mod debugger;

use avian2d::prelude::*;
use bevy::animation::{AnimatedBy, AnimationTargetId, animated_field};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::render_resource::Extent3d;
use recorder::Recordable;
use recorder::avian2d::MotionPlugin;
use recorder::bevy::{Playback, Rewind, RewindAppExt, RewindPlugin, RewindStateExt, is_recording};

#[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Playing,
    GameOver,
}

#[derive(Resource, Recordable)] // rewind
struct Dropper {
    timer: Timer,
    dropped: u32,
}

#[derive(Resource)]
struct Disc(Handle<Image>);

#[derive(Component, Clone)]
struct Marble;

#[derive(Component, Clone)]
struct Coin;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), debugger::plugin))
        .add_plugins((RewindPlugin::default().with_despawn_copies(), MotionPlugin::default())) // rewind
        .init_state::<Screen>()
        .rewind_state::<Screen>() // rewind
        .rewind_resource::<Dropper>() // rewind
        .rewind_component::<AnimationPlayer>() // rewind
        .insert_resource(Dropper {
            timer: Timer::from_seconds(0.7, TimerMode::Repeating),
            dropped: 0,
        })
        .add_systems(Startup, (draw_disc, spawn_room, spawn_level, spawn_flag))
        .add_systems(PreUpdate, rewind.after(bevy::input::InputSystems)) // rewind
        .add_systems(
            FixedUpdate,
            (drop_marbles, lose).run_if(in_state(Screen::Playing)).run_if(is_recording),
        ) // rewind
        .add_systems(OnEnter(Screen::GameOver), show_game_over)
        .add_observer(collect_coin)
        .run()
}

fn rewind(keys: Res<ButtonInput<KeyCode>>, mut playback: ResMut<Playback>, mut commands: Commands) {
    playback.rewind_while(&mut commands, keys.pressed(KeyCode::KeyR)); // rewind
}

/// A wall for the marbles to light, behind the sprites. Both cameras show 16 by 9 metres.
fn spawn_room(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let scaling_mode = bevy::camera::ScalingMode::AutoMin { min_width: 16.0, min_height: 9.0 };
    let wall = StandardMaterial {
        base_color: Color::srgb(0.45, 0.47, 0.55),
        perceptual_roughness: 1.0,
        ..default()
    };
    commands.spawn((
        Mesh3d(meshes.add(Rectangle::new(40.0, 40.0))),
        MeshMaterial3d(materials.add(wall)),
        Transform::from_xyz(0.0, 0.0, -1.0),
    ));
    commands.spawn((
        Camera3d::default(),
        Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_3d()
        }),
        Transform::from_xyz(0.0, 0.0, 10.0),
        (Msaa::Off, Tonemapping::None),
    ));
    commands.spawn((
        (Camera2d, bevy_egui::PrimaryEguiContext),
        Camera { order: 1, clear_color: ClearColorConfig::None, ..default() },
        Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_2d()
        }),
        (Msaa::Off, Tonemapping::None),
    ));
    commands.spawn((
        Text::new("Hold R to rewind. F1 opens the debugger."),
        Node { left: px(16), top: px(12), ..default() },
    ));
}

fn draw_disc(mut commands: Commands, mut images: ResMut<Assets<Image>>) -> Result {
    let mut image = Image::default();
    image.resize(Extent3d { width: 64, height: 64, depth_or_array_layers: 1 });
    for (x, y) in (0..64 * 64).map(|at| (at % 64, at / 64)) {
        let inside = 31.0 - UVec2::new(x, y).as_vec2().distance(Vec2::splat(31.5));
        image.set_color_at(x, y, Color::WHITE.with_alpha(inside.clamp(0.0, 1.0)))?;
    }
    commands.insert_resource(Disc(images.add(image)));
    Ok(())
}

fn spawn_level(mut commands: Commands) {
    for (x, y, tilt) in [(-3.0, 1.8, -0.22), (2.5, -0.4, 0.2), (-2.0, -2.8, -0.12)] {
        commands.spawn((
            RigidBody::Static,
            Collider::rectangle(8.0, 0.3),
            Sprite::from_color(Color::srgb(0.75, 0.78, 0.85), Vec2::new(8.0, 0.3)),
            Transform::from_xyz(x, y, 0.0).with_rotation(Quat::from_rotation_z(tilt)),
        ));
    }
    for (x, y) in [(-3.0, 2.4), (-1.0, 1.95), (2.5, 0.2), (0.0, -0.3), (-2.0, -2.2)] {
        commands.spawn((
            (Coin, Sensor, Collider::circle(0.2), CollisionEventsEnabled),
            Sprite::from_color(Color::srgb(1.0, 0.8, 0.1), Vec2::splat(0.3)),
            Transform::from_xyz(x, y, 0.0).with_rotation(Quat::from_rotation_z(0.785)),
            Rewind, // rewind
        ));
    }
}

/// It climbs its pole in ten seconds.
fn spawn_flag(
    mut commands: Commands,
    mut clips: ResMut<Assets<AnimationClip>>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
) -> Result {
    let target = AnimationTargetId::from_name(&Name::new("flag"));
    let climb = AnimatableKeyframeCurve::new([
        (0.0, Vec3::new(0.4, -2.7, 0.0)),
        (10.0, Vec3::new(0.4, 2.7, 0.0)),
    ])?;
    let mut clip = AnimationClip::default();
    clip.add_curve_to_target(
        target,
        AnimatableCurve::new(animated_field!(Transform::translation), climb),
    );
    let (graph, node) = AnimationGraph::from_clip(clips.add(clip));
    let mut player = AnimationPlayer::default();
    player.play(node);

    let pole = (
        Sprite::from_color(Color::WHITE, Vec2::new(0.06, 6.0)),
        Transform::from_xyz(7.0, 0.0, 0.0),
    );
    let pole = commands.spawn((pole, player, AnimationGraphHandle(graphs.add(graph)), Rewind)).id(); // rewind
    let cloth = Sprite::from_color(Color::srgb(0.9, 0.25, 0.3), Vec2::new(0.75, 0.5));
    commands.spawn((cloth, target, AnimatedBy(pole), ChildOf(pole)));
    Ok(())
}

fn drop_marbles(
    time: Res<Time>,
    disc: Res<Disc>,
    mut dropper: ResMut<Dropper>,
    mut commands: Commands,
) {
    if dropper.timer.tick(time.delta()).just_finished() {
        dropper.dropped += 1;
        let color = Color::hsl(dropper.dropped as f32 * 67.0 % 360.0, 0.9, 0.6);
        commands.spawn((
            (Marble, RigidBody::Dynamic, Collider::circle(0.3), LinearVelocity(Vec2::X * 2.0)),
            (
                Sprite { image: disc.0.clone(), ..Sprite::from_color(color, Vec2::splat(0.6)) },
                Transform::from_xyz(-6.0, 4.0, 0.0),
            ),
            children![PointLight { color, intensity: 60_000.0, range: 5.0, ..default() }],
            // What is scoped to a rewound state needs no `Rewind`.
            DespawnOnExit(Screen::Playing),
        ));
    }
}

fn collect_coin(
    touch: On<CollisionStart>,
    coins: Query<(), With<Coin>>,
    marbles: Query<(), With<Marble>>,
    mut commands: Commands,
) {
    if coins.contains(touch.collider1) && marbles.contains(touch.collider2) {
        commands.entity(touch.collider1).try_despawn();
    }
}

fn lose(marbles: Query<&Position, With<Marble>>, mut next: ResMut<NextState<Screen>>) {
    if marbles.iter().any(|at| at.y < -5.0) {
        next.set(Screen::GameOver);
    }
}

fn show_game_over(mut commands: Commands, mut time: ResMut<Time<Virtual>>) {
    time.pause();
    commands.spawn((
        Node {
            width: percent(100),
            height: percent(100),
            align_items: AlignItems::Center,
            justify_content: JustifyContent::Center,
            ..default()
        },
        BackgroundColor(Color::BLACK.with_alpha(0.6)),
        children![(Text::new("Game over"), TextFont::from_font_size(72.0))],
        DespawnOnExit(Screen::GameOver),
    ));
}
