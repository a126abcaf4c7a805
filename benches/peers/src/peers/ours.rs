//! This library on hecs.

use std::mem::{swap, take};

use recorder::PlaybackController;
use recorder::hecs::WorldRecorder;

use super::{Entrant, Peer, Simulate};
use crate::scene::{Motion, Pose, Scene, WINDOW};
use crate::worlds::{Play, on_hecs};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Window,
    /// A window, in a game that marks what it changes.
    Marked,
    Packed,
}

struct OnHecs {
    playing: on_hecs::Playing,
    playback: PlaybackController<WorldRecorder>,
    mode: Mode,
}

pub fn on_hecs(scene: Scene, mode: Mode) -> Entrant {
    let mut recorder = WorldRecorder::new().track::<Pose>().track::<Motion>();
    if mode == Mode::Marked {
        // Marks are for a world that mostly rests.
        matches!(scene, Scene::Bodies(bodies) if bodies.period > 1).then_some(())?;
        recorder = recorder.with_marked_changes::<Pose>().with_marked_changes::<Motion>();
        recorder = recorder.without_direct_despawns();
    }
    let mut playback = match scene {
        Scene::Game => on_hecs::controller(),
        Scene::Bodies(_) => PlaybackController::new(recorder),
    };
    if mode != Mode::Packed {
        playback.set_window(WINDOW.into()).unwrap();
    }
    let playing = on_hecs::Playing::new(scene, on_hecs::Stage::default());
    Some(Box::new(OnHecs { playing, playback, mode }))
}

impl Peer for OnHecs {
    fn world(&mut self) -> &mut dyn Play {
        &mut self.playing
    }

    fn record(&mut self, _: u32) {
        if self.mode == Mode::Marked {
            let recorder = self.playback.recorder_mut();
            self.playing.changed.iter().for_each(|&entity| recorder.mark_changed(entity));
        }
        self.playback.update(&mut self.playing.stage.0).unwrap();
    }

    fn step_back(&mut self, frame: u32) {
        self.playback.seek(&mut self.playing.stage.0, frame.into()).unwrap();
    }

    fn roll_back(&mut self, frame: u32, _: u32, simulate: Simulate<'_>) {
        let (mut world, playing) = (take(&mut self.playing.stage.0), &mut self.playing);
        let rolled_back = self.playback.roll_back(&mut world, frame.into(), |world, _, next| {
            swap(&mut playing.stage.0, world);
            simulate(playing, next as u32);
            swap(&mut playing.stage.0, world);
        });
        rolled_back.unwrap();
        playing.stage.0 = world;
    }
}
