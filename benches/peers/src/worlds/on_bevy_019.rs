//! The scenes on Bevy 0.19.

#[allow(clippy::duplicate_mod, reason = "the scene is compiled for each ECS")]
#[path = "../../../support/game.rs"]
pub mod game;

use bevy_019::app::App;
use bevy_019::ecs;

bevy_stage!();
playing!();
