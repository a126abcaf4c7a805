//! An app with the plugins that a game has, but for its window and renderer.

use bevy::app::Plugins;
use bevy::camera::CameraPlugin;
use bevy::light::LightPlugin;
use bevy::mesh::MeshPlugin;
pub use bevy::prelude::*;
use bevy::sprite::SpritePlugin;
use bevy::state::app::StatesPlugin;
use bevy::time::TimeUpdateStrategy;
pub use recorder::Recordable;
pub use recorder::bevy::*;

pub use crate::game::{Game, Health, at, take_warnings};

/// With one fixed tick in each update, and nothing that draws.
pub fn bare_game<M>(plugins: impl Plugins<M>) -> Game {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, StatesPlugin))
        .insert_resource(Time::<Fixed>::from_hz(50.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    take_warnings();
    app.add_plugins(plugins);
    app.finish();
    app.cleanup();
    // The first update only starts the clock.
    app.update();
    Game { app }
}

pub fn game_with<M>(plugins: impl Plugins<M>) -> Game {
    let assets = (AssetPlugin::default(), ImagePlugin::default(), MeshPlugin);
    bare_game((assets, CameraPlugin, LightPlugin, AnimationPlugin, SpritePlugin, plugins))
}

pub fn game() -> Game {
    game_with(RewindPlugin::default().with_despawn_copies())
}
