//! The baseline: every column cloned into a ring. It knows nothing of spawns or despawns.

use super::{Entrant, Peer};
use crate::scene::{Motion, Pose, Scene, WINDOW};
use crate::worlds::Play;
use crate::worlds::on_hecs::{ColumnRing, Playing, Ring, Stage, game};

struct PlainCopy {
    playing: Playing,
    rings: Vec<Box<dyn Ring>>,
    has_spawns: bool,
}

pub fn new(scene: Scene) -> Entrant {
    let (mut rings, frames) = (Vec::new(), WINDOW as usize);
    match scene {
        Scene::Game => game::each_type!(game, T => rings.push(ColumnRing::<T>::boxed(frames))),
        Scene::Bodies(_) => {
            rings = vec![ColumnRing::<Pose>::boxed(frames), ColumnRing::<Motion>::boxed(frames)];
        }
    }
    let (playing, has_spawns) =
        (Playing::new(scene, Stage::default()), matches!(scene, Scene::Game));
    Some(Box::new(PlainCopy { playing, rings, has_spawns }))
}

impl Peer for PlainCopy {
    fn world(&mut self) -> &mut dyn Play {
        &mut self.playing
    }

    fn record(&mut self, frame: u32) {
        self.rings.iter_mut().for_each(|ring| ring.save(&self.playing.stage.0, frame as usize));
    }

    fn step_back(&mut self, frame: u32) {
        self.rings.iter().for_each(|ring| ring.load(&self.playing.stage.0, frame as usize));
    }

    fn is_complete(&self) -> bool {
        !self.has_spawns
    }
}
