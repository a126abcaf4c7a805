//! The snapshots of bevy_ggrs, with its cheapest strategies, and no session or checksums.

use bevy_019::prelude::*;
use bevy_ggrs::{
    GgrsComponentSnapshots, GgrsResourceSnapshots, LoadWorld, Rollback, RollbackApp,
    RollbackFrameCount, RollbackOrdered, SaveWorld, SnapshotPlugin,
};

use super::{Entrant, Peer};
use crate::scene::{Motion, Pose, Scene, WINDOW};
use crate::worlds::Play;
use crate::worlds::on_bevy_019::{Playing, Stage, game};

struct Ggrs(Playing);

fn set_depth<T: Send + Sync + 'static>(app: &mut App) {
    app.world_mut().resource_mut::<GgrsComponentSnapshots<T>>().set_depth(WINDOW as usize);
}

pub fn new(scene: Scene) -> Entrant {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SnapshotPlugin));
    if let Scene::Game = scene {
        game::each_type!(game, T => set_depth::<T>(app.rollback_component_with_clone::<T>()));
    } else {
        set_depth::<Pose>(app.rollback_component_with_copy::<Pose>());
        set_depth::<Motion>(app.rollback_component_with_copy::<Motion>());
    }
    set_depth::<Entity>(&mut app);
    set_depth::<ChildOf>(&mut app);
    let world = app.world_mut();
    world.resource_mut::<GgrsResourceSnapshots<RollbackOrdered>>().set_depth(WINDOW as usize);
    world.register_required_components_with::<Pose, _>(|| Rollback);
    world.register_required_components_with::<game::Position, _>(|| Rollback);
    Some(Box::new(Ggrs(Playing::new(scene, Stage(app)))))
}

impl Peer for Ggrs {
    fn world(&mut self) -> &mut dyn Play {
        &mut self.0
    }

    fn record(&mut self, frame: u32) {
        let app = self.0.stage.0.insert_resource(RollbackFrameCount(frame as i32));
        app.world_mut().run_schedule(SaveWorld);
    }

    fn step_back(&mut self, frame: u32) {
        let app = self.0.stage.0.insert_resource(RollbackFrameCount(frame as i32));
        app.world_mut().run_schedule(LoadWorld);
    }
}
