//! The snapshots of bevy_ggrs, with its cheapest strategy, and no session or checksums.

use bevy_019::prelude::*;
use bevy_ggrs::{
    GgrsComponentSnapshots, GgrsResourceSnapshots, LoadWorld, Rollback, RollbackApp,
    RollbackFrameCount, RollbackOrdered, SaveWorld, SnapshotPlugin,
};

use super::{Peer, bevy_access};
use crate::scene::{Motion, Pose, Scene, WINDOW};

pub struct Ggrs {
    app: App,
    ids: Vec<Entity>,
}

impl Peer for Ggrs {
    const NAME: &str = "bevy_ggrs 0.22";
    const ECS: &str = "Bevy 0.19";

    bevy_access!();

    fn new(scene: Scene) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, SnapshotPlugin))
            .rollback_component_with_copy::<Pose>()
            .rollback_component_with_copy::<Motion>();
        let (world, depth) = (app.world_mut(), WINDOW as usize);
        world.resource_mut::<GgrsComponentSnapshots<Pose>>().set_depth(depth);
        world.resource_mut::<GgrsComponentSnapshots<Motion>>().set_depth(depth);
        world.resource_mut::<GgrsComponentSnapshots<Entity>>().set_depth(depth);
        world.resource_mut::<GgrsComponentSnapshots<ChildOf>>().set_depth(depth);
        world.resource_mut::<GgrsResourceSnapshots<RollbackOrdered>>().set_depth(depth);
        let ids = scene.bodies(0).map(|body| world.spawn((body, Rollback)).id()).collect();
        world.flush();
        Self { app, ids }
    }

    fn record(&mut self, frame: u32) {
        self.app.insert_resource(RollbackFrameCount(frame as i32));
        self.app.world_mut().run_schedule(SaveWorld);
    }

    fn step_back(&mut self, frame: u32) {
        self.app.insert_resource(RollbackFrameCount(frame as i32));
        self.app.world_mut().run_schedule(LoadWorld);
    }
}
