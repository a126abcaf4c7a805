//! Worlds to rewind.

use super::adapter::{ExactPlugin, MotionPlugin};
pub use super::engine::prelude::*;
pub use super::{ball, block, xy};
pub use crate::headless::*;

/// With ground whose top is at height 0.
pub fn physics(is_exact: bool, plugin: RewindPlugin) -> Game {
    let mut game = bare_game(move |app: &mut App| {
        app.add_plugins((PhysicsPlugins::default(), plugin.clone().with_despawn_copies()));
        match is_exact {
            true => app.add_plugins(ExactPlugin::default()),
            false => app.add_plugins(MotionPlugin::default()),
        };
    });
    game.world().spawn((RigidBody::Static, block(100.0, 2.0), place(0.0, -1.0), Health(0)));
    game
}

pub fn both() -> [Game; 2] {
    [false, true].map(|is_exact| physics(is_exact, RewindPlugin::default()))
}

pub fn place(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

pub fn crate_at(x: f32, y: f32) -> impl Bundle {
    (RigidBody::Dynamic, block(1.0, 1.0), place(x, y))
}

/// Leaning stacks that fall into each other.
pub fn pile(game: &mut Game, boxes: usize) -> Vec<Entity> {
    let spot = |at: usize| {
        ((at % 4) as f32 * 1.05 + (at / 4) as f32 * 0.35, 0.55 + (at / 4) as f32 * 1.05)
    };
    (0..boxes).map(spot).map(|(x, y)| game.spawn(crate_at(x, y))).collect()
}

pub fn height(game: &Game, body: Entity) -> f32 {
    game.get::<Transform>(body).unwrap().translation.y
}
