//! Asking a history what changed. `tests/world/mixed` mixes that with every other feature, and the panel's
//! tests are with the viewer.

mod comparing;
mod files;
mod games;
mod values;

use hecs::{Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::inspect::Recording;
use recorder::{PlaybackController, Recordable};

#[derive(Recordable, Clone)]
struct Name(String);

#[derive(Recordable, Clone, Copy)]
struct Body {
    at: [f32; 2],
    health: u8,
}

#[derive(Recordable, Clone, Copy)]
struct Target(Option<Entity>);

#[derive(Recordable, Clone)]
struct Hit(u8);

struct Game {
    world: World,
    playback: PlaybackController<WorldRecorder>,
}

impl Game {
    fn new() -> Self {
        let recorder = WorldRecorder::new().track::<Name>().track::<Body>().track::<Target>();
        Self { world: World::new(), playback: PlaybackController::new(recorder) }
    }

    fn spawn(&mut self, name: &str) -> Entity {
        self.world.spawn((Name(name.into()), Body { at: [0.0; 2], health: 9 }))
    }

    fn body(&mut self, entity: Entity) -> &mut Body {
        self.world.query_one_mut::<&mut Body>(entity).unwrap()
    }

    /// Everybody walks.
    fn play(&mut self, frames: usize) {
        for _ in 0..frames {
            self.world.query_mut::<&mut Body>().into_iter().for_each(|body| body.at[0] += 1.0);
            self.playback.update(&mut self.world).unwrap();
        }
    }

    fn resume_from(&mut self, frame: u64) {
        self.playback.seek(&mut self.world, frame).unwrap();
        self.playback.resume(&mut self.world).unwrap();
    }

    fn file(&mut self) -> Vec<u8> {
        let mut file = Vec::new();
        self.playback.save(&mut file).unwrap();
        file
    }

    fn saved(&mut self) -> Recording {
        Recording::read(&self.file()[..]).unwrap()
    }
}

fn named(recording: &Recording, name: &str) -> recorder::inspect::Entity {
    recording.line().by_name(name).unwrap()
}
