//! The scenes. A value follows from its entity and frame, so any restore can be checked.

use recorder::Recordable;

pub const WINDOW: u32 = 120;

pub const SCENES: [Scene; 2] = [
    Scene { name: "dense", entities: 10_000, period: 1 },
    Scene { name: "sparse", entities: 100_000, period: 100 },
];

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

// Bevy's derive cannot serve two versions in one package.
macro_rules! component {
    ($($ecs:ident)::+, $T:ty) => {
        impl $($ecs)::+::component::Component for $T {
            const STORAGE_TYPE: $($ecs)::+::component::StorageType =
                $($ecs)::+::component::StorageType::Table;
            type Mutability = $($ecs)::+::component::Mutable;
        }
    };
}
pub(crate) use component;

component!(bevy_ecs, Pose);
component!(bevy_ecs, Motion);
component!(bevy_019::ecs, Pose);
component!(bevy_019::ecs, Motion);

#[derive(Clone, Copy)]
pub struct Scene {
    pub name: &'static str,
    pub entities: usize,
    /// Each entity changes once in this many frames.
    pub period: u32,
}

impl Scene {
    /// Counts the entity's changes. A hash scatters the entities that change in one frame.
    fn version(self, entity: usize, frame: u32) -> u32 {
        let mixed = (entity as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32;
        (frame + hash as u32 % self.period) / self.period
    }

    pub fn body(self, entity: usize, frame: u32) -> Body {
        let base = (entity % 1_000) as f32 + 0.37 * self.version(entity, frame) as f32;
        let lane = |lane: u8| base * (1.0 + 0.11 * f32::from(lane));
        (
            Pose { position: [0, 1, 2].map(lane), rotation: [3, 4, 5, 6].map(lane) },
            Motion { linear: [7, 8, 9].map(lane), angular: [10, 11, 12].map(lane) },
        )
    }

    pub fn bodies(self, frame: u32) -> impl Iterator<Item = Body> {
        (0..self.entities).map(move |entity| self.body(entity, frame))
    }

    /// The entities that differ from the frame before.
    pub fn changing(self, frame: u32) -> impl Iterator<Item = usize> {
        (0..self.entities).filter(move |&it| self.version(it, frame) != self.version(it, frame - 1))
    }

    pub fn description(self) -> String {
        let (thousands, percent) = (self.entities / 1_000, 100 / self.period);
        format!("{thousands},000 entities, {percent}% change per frame")
    }
}
