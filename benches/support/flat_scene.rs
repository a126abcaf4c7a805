//! A recording of 2D boxes among entities that never change.

#![allow(dead_code, reason = "each benchmark uses a part")]

use hecs::{Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recordable};

use super::boxes::flat::Boxes;
use super::support::{Playback, milliseconds, with_heap};

pub const MINUTE: usize = 60 * 60;

#[derive(Recordable, Clone, Copy, Default, PartialEq, Debug)]
pub struct Pose2(pub [f32; 2], pub f32);

#[derive(Recordable, Clone, Copy, Default, PartialEq, Debug)]
pub struct Motion2(pub [f32; 2], pub f32);

pub struct FlatScene {
    pub world: World,
    pub playback: Playback,
    pub busy: Vec<Entity>,
    pub heap: f64,
    /// Of all updates, in milliseconds.
    pub time: f64,
}

impl FlatScene {
    pub fn controller() -> Playback {
        PlaybackController::new(WorldRecorder::new().track::<Pose2>().track::<Motion2>())
    }

    /// Records `busy` boxes, scattered among `resting` entities.
    pub fn record(busy: usize, resting: usize, frames: usize) -> Self {
        let (mut boxes, mut world) = (Boxes::new(busy), World::new());
        let spawn = |index| world.spawn((Pose2([index as f32, 1.0], 0.5), Motion2::default()));
        let all: Vec<Entity> = (0..busy + resting).map(spawn).collect();
        let busy: Vec<_> = all.iter().copied().step_by(all.len() / busy).take(busy).collect();
        let ((mut playback, mut heap), mut time) = (with_heap(Self::controller), 0.0);
        for _ in 0..frames {
            for (body, &entity) in boxes.step().zip(&busy) {
                let (pose, motion) =
                    world.query_one_mut::<(&mut Pose2, &mut Motion2)>(entity).unwrap();
                *pose = Pose2(body.translation().to_array(), body.rotation().angle());
                *motion = Motion2(body.linvel().to_array(), body.angvel());
            }
            heap += with_heap(|| time += milliseconds(|| playback.update(&mut world).unwrap())).1;
        }
        Self { world, playback, busy, heap, time }
    }
}
