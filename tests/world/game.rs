//! What the tests of the time mechanics share.

#![allow(dead_code, reason = "each test binary uses a part")]

use hecs::{Component, Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recordable};

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct X(pub f32);

pub struct Game {
    pub world: World,
    pub playback: PlaybackController<WorldRecorder>,
}

/// A game whose history is a ring of `window` frames, and one that packs as many.
pub fn games(window: u64, recorder: impl Fn() -> WorldRecorder) -> [Game; 2] {
    let bounded = || PlaybackController::new(recorder()).with_window(window).unwrap();
    [bounded(), bounded().with_budget(1 << 30).unwrap()]
        .map(|playback| Game { world: World::new(), playback })
}

pub fn tracking_x() -> WorldRecorder {
    WorldRecorder::new().track::<X>()
}

impl Game {
    pub fn update(&mut self) {
        self.playback.update(&mut self.world).unwrap();
    }

    pub fn seek(&mut self, frame: u64) {
        self.playback.seek(&mut self.world, frame).unwrap();
    }

    pub fn resume(&mut self) {
        self.playback.resume(&mut self.world).unwrap();
    }

    /// One update at `speed`.
    pub fn step(&mut self, speed: f64) {
        self.playback.play(&mut self.world, speed).unwrap();
        self.update();
    }

    pub fn get<T: Component + Clone>(&self, entity: Entity) -> T {
        T::clone(&self.world.get::<&T>(entity).unwrap())
    }

    pub fn x(&self, entity: Entity) -> f32 {
        self.get::<X>(entity).0
    }

    pub fn set(&mut self, entity: Entity, component: impl Component) {
        self.world.insert_one(entity, component).unwrap();
    }

    /// Records one frame for each of `xs`.
    pub fn walk(&mut self, entity: Entity, xs: impl IntoIterator<Item = u16>) {
        for x in xs {
            self.set(entity, X(x.into()));
            self.update();
        }
    }

    /// Spawns an entity, and records one frame for each of `xs`.
    pub fn walker(&mut self, xs: impl IntoIterator<Item = u16>) -> Entity {
        let entity = self.world.spawn(());
        self.walk(entity, xs);
        entity
    }
}
