//! The scenes, and the two components of those that are only bodies.

use recorder::Recordable;

pub const WINDOW: u32 = 120;

pub const SCENES: [Scene; 3] = [
    Scene::Bodies(Bodies { name: "dense", entities: 10_000, period: 1 }),
    Scene::Bodies(Bodies { name: "sparse", entities: 100_000, period: 100 }),
    Scene::Game,
];

#[derive(Clone, Copy)]
pub enum Scene {
    Bodies(Bodies),
    /// The one of `cargo bench --bench game`.
    Game,
}

impl Scene {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bodies(bodies) => bodies.name,
            Self::Game => "game",
        }
    }

    pub fn description(self) -> String {
        let Self::Bodies(Bodies { entities, period, .. }) = self else {
            return "20,000 entities, 12 types, 50 spawns and despawns per frame".into();
        };
        format!("{},000 entities, {}% change per frame", entities / 1_000, 100 / period)
    }
}

#[derive(Recordable, Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub position: [f32; 3],
    pub rotation: [f32; 4],
}

#[derive(Recordable, Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub linear: [f32; 3],
    pub angular: [f32; 3],
}

pub type Body = (Pose, Motion);

/// A scene in which each value follows from its entity and frame.
#[derive(Clone, Copy)]
pub struct Bodies {
    pub name: &'static str,
    pub entities: usize,
    /// Each entity changes once in this many frames.
    pub period: u32,
}

impl Bodies {
    /// Counts the entity's changes. A hash scatters the entities that change in one frame.
    fn version(self, entity: usize, frame: u32) -> u32 {
        let mixed = (entity as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32;
        (frame + hash as u32 % self.period) / self.period
    }

    /// Each number swings at a rate of its own, so that a packed history cannot simply predict it.
    pub fn body(self, entity: usize, frame: u32) -> Body {
        let time = (entity % 1_000) as f32 + self.version(entity, frame) as f32 / 60.0;
        let lane = |lane: u8| 10.0 * (time * (1.0 + 0.11 * f32::from(lane))).sin();
        (
            Pose { position: [0, 1, 2].map(lane), rotation: [3, 4, 5, 6].map(lane) },
            Motion { linear: [7, 8, 9].map(lane), angular: [10, 11, 12].map(lane) },
        )
    }

    /// The entities that differ from the frame before.
    pub fn changing(self, frame: u32) -> impl Iterator<Item = usize> {
        (0..self.entities).filter(move |&it| self.version(it, frame) != self.version(it, frame - 1))
    }
}
