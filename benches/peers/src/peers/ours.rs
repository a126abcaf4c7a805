//! This library. On Bevy, its times include running the whole fixed schedule.

use std::mem::{swap, take};

use bevy_app::{App, FixedMain};
use bevy_ecs::prelude::*;
use recorder::PlaybackController;
use recorder::bevy::{Playback, Rewind, RewindAppExt, RewindPlugin};
use recorder::hecs::WorldRecorder;

use super::{Entrant, Peer, Simulate};
use crate::scene::{Motion, Pose, Scene, WINDOW};
use crate::worlds::{Play, on_bevy_020, on_hecs};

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

/// The second world changes places with that of the game, to lend it out.
struct OnBevy(on_bevy_020::Playing, World);

pub fn on_bevy(scene: Scene, mode: Mode) -> Entrant {
    use on_bevy_020::game;
    let (mut app, plugin) = (App::new(), RewindPlugin::default());
    app.add_plugins(match mode {
        Mode::Packed => plugin,
        _ => plugin.with_window(WINDOW.into()).unwrap(),
    });
    match scene {
        Scene::Game => game::each_type!(game, T => _ = app.rewind_component::<T>()),
        Scene::Bodies(_) => _ = app.rewind_component::<Pose>().rewind_component::<Motion>(),
    }
    app.register_required_components::<Pose, Rewind>();
    app.register_required_components::<game::Position, Rewind>();
    Some(Box::new(OnBevy(on_bevy_020::Playing::new(scene, on_bevy_020::Stage(app)), World::new())))
}

fn rewind(mut playback: ResMut<Playback>, mut commands: Commands) {
    playback.play(&mut commands, -1).unwrap();
}

impl Peer for OnBevy {
    fn world(&mut self) -> &mut dyn Play {
        &mut self.0
    }

    fn record(&mut self, _: u32) {
        self.0.stage.0.world_mut().run_schedule(FixedMain);
    }

    fn step_back(&mut self, _: u32) {
        self.0.stage.0.world_mut().run_system_cached(rewind).unwrap();
        self.0.stage.0.world_mut().run_schedule(FixedMain);
    }

    fn roll_back(&mut self, frame: u32, _: u32, simulate: Simulate<'_>) {
        let Self(playing, world) = self;
        swap(playing.stage.0.world_mut(), world);
        // The plugin's frame 0 is the world before the first tick, so its numbers are one ahead.
        let rolled_back = Playback::roll_back(world, u64::from(frame) + 1, |world, next| {
            swap(playing.stage.0.world_mut(), world);
            simulate(playing, next as u32 - 1);
            swap(playing.stage.0.world_mut(), world);
        });
        rolled_back.unwrap();
        swap(playing.stage.0.world_mut(), world);
    }
}
