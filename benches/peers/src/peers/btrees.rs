//! The obvious design: a `BTreeMap` from frame to value for each entity and field.

use std::collections::BTreeMap;

use super::{Entrant, Peer};
use crate::scene::{Motion, Pose, Scene, WINDOW};
use crate::worlds::Play;
use crate::worlds::on_hecs::{Playing, Stage};

struct BTrees {
    playing: Playing,
    /// In query order, which spares a lookup.
    histories: Vec<History>,
}

#[derive(Default)]
struct History {
    position: Field<3>,
    rotation: Field<4>,
    linear: Field<3>,
    angular: Field<3>,
}

#[derive(Default)]
struct Field<const N: usize>(BTreeMap<u32, [f32; N]>);

impl<const N: usize> Field<N> {
    fn record(&mut self, frame: u32, value: [f32; N]) {
        if self.0.last_key_value().is_none_or(|(_, last)| *last != value) {
            self.0.insert(frame, value);
            // The oldest value is in force until the second oldest.
            while self.0.keys().nth(1).is_some_and(|second| second + WINDOW <= frame + 1) {
                self.0.pop_first();
            }
        }
    }

    fn at(&self, frame: u32) -> [f32; N] {
        *self.0.range(..=frame).next_back().unwrap().1
    }
}

pub fn new(scene: Scene) -> Entrant {
    matches!(scene, Scene::Bodies(_)).then_some(())?;
    Some(Box::new(BTrees { playing: Playing::new(scene, Stage::default()), histories: Vec::new() }))
}

impl Peer for BTrees {
    fn world(&mut self) -> &mut dyn Play {
        &mut self.playing
    }

    fn record(&mut self, frame: u32) {
        self.histories.resize_with(self.playing.stage.0.len() as usize, History::default);
        let bodies = self.playing.stage.0.query_mut::<(&Pose, &Motion)>();
        for ((pose, motion), history) in bodies.into_iter().zip(&mut self.histories) {
            history.position.record(frame, pose.position);
            history.rotation.record(frame, pose.rotation);
            history.linear.record(frame, motion.linear);
            history.angular.record(frame, motion.angular);
        }
    }

    fn step_back(&mut self, frame: u32) {
        let bodies = self.playing.stage.0.query_mut::<(&mut Pose, &mut Motion)>();
        for ((pose, motion), it) in bodies.into_iter().zip(&self.histories) {
            *pose = Pose { position: it.position.at(frame), rotation: it.rotation.at(frame) };
            *motion = Motion { linear: it.linear.at(frame), angular: it.angular.at(frame) };
        }
    }
}
