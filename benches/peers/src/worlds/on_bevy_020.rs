//! The scenes on Bevy 0.20.

#[allow(clippy::duplicate_mod, reason = "the scene is compiled for each ECS")]
#[path = "../../../support/game.rs"]
pub mod game;

use bevy_app::App;
use bevy_ecs as ecs;

bevy_stage!();
playing!();
