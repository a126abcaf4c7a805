//! This library on hecs.

use recorder::PlaybackController;
use recorder::hecs::WorldRecorder;

use super::{HecsWorld, Peer, hecs_access};
use crate::scene::{Motion, Pose, Scene, WINDOW};

pub struct OnHecs {
    scene: HecsWorld,
    playback: PlaybackController<WorldRecorder>,
}

impl Peer for OnHecs {
    const NAME: &str = "recorder";
    const ECS: &str = "hecs 0.11";

    hecs_access!();

    fn new(scene: Scene) -> Self {
        let recorder = WorldRecorder::new().track::<Pose>().track::<Motion>();
        let playback = PlaybackController::new(recorder).with_window(WINDOW.into()).unwrap();
        Self { scene: HecsWorld::new(scene), playback }
    }

    fn record(&mut self, _: u32) {
        self.playback.update(&mut self.scene.world).unwrap();
    }

    fn step_back(&mut self, frame: u32) {
        self.playback.seek(&mut self.scene.world, frame.into()).unwrap();
    }
}
