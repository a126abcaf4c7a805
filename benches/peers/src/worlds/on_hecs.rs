//! The scenes on hecs.

#[path = "../../../support/game.rs"]
pub mod game;
#[path = "../../../support/hecs_stage.rs"]
mod stage;

use hecs::{Component, Entity};
pub use stage::{ColumnRing, Ring, Stage, controller};

playing!();

impl Stage {
    fn each<T: Component>(&mut self, visit: impl FnMut(&T)) {
        self.0.query_mut::<&T>().into_iter().for_each(visit);
    }
}
