//! This library's Bevy plugin. Its times include running the whole fixed schedule.

use bevy_app::{App, FixedMain};
use bevy_ecs::prelude::*;
use recorder::bevy::{Playback, Rewind, RewindAppExt, RewindPlugin};

use super::{Peer, bevy_access};
use crate::scene::{Motion, Pose, Scene, WINDOW};

pub struct OnBevy {
    app: App,
    ids: Vec<Entity>,
}

fn rewind(mut playback: ResMut<Playback>, mut commands: Commands) {
    playback.play(&mut commands, -1).unwrap();
}

impl Peer for OnBevy {
    const NAME: &str = "recorder";
    const ECS: &str = "Bevy 0.20";

    bevy_access!();

    fn new(scene: Scene) -> Self {
        let mut app = App::new();
        app.add_plugins(RewindPlugin::default().with_window(WINDOW.into()).unwrap())
            .rewind_component::<Pose>()
            .rewind_component::<Motion>();
        let ids = scene.bodies(0).map(|body| app.world_mut().spawn((body, Rewind)).id()).collect();
        Self { app, ids }
    }

    fn record(&mut self, _: u32) {
        self.app.world_mut().run_schedule(FixedMain);
    }

    fn step_back(&mut self, _: u32) {
        self.app.world_mut().run_system_cached(rewind).unwrap();
        self.app.world_mut().run_schedule(FixedMain);
    }
}
