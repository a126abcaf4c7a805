//! One entity going through its own past, while the game records on.

use std::rc::Rc;

use super::Game;
use super::cast::{Cast, Name, look_at};
use super::model::Frame;

#[derive(Clone)]
pub struct Recall {
    pub name: Name,
    past: Vec<Rc<Frame>>,
    /// Where in `past` it is.
    position: f64,
    speed: f64,
}

impl Game {
    /// Starts, steers or ends the one recall.
    pub fn steer_recall(&mut self) {
        let speed = f64::from(self.rng.i8(-8..=3)) / 4.0;
        if let Some(recall) = &mut self.recall {
            // The handle of one that is gone may mean another.
            let Some(handle) = look_at(&self.world).get(&recall.name).map(|it| it.handle) else {
                return;
            };
            let recorder = &mut self.playback.recorder_mut().0;
            // The recorder may not have seen a toggle yet.
            if !self.toggled.contains(&recall.name) {
                assert_eq!(recorder.is_recalled(handle), !self.model.immune.contains(&recall.name));
            }
            if self.rng.bool() {
                recall.speed = speed;
                if recall.position < 0.0 && speed > 0.0 {
                    recall.position = -speed;
                }
                return recorder.set_recall_speed(handle, speed).unwrap();
            }
            recorder.end_recall(handle).unwrap();
            return self.recall = None;
        }
        let (a, b) = (self.some_frame(), self.some_frame());
        let Some((name, entity)) = self.pick().filter(|it| self.model.is_member_on_line(it.0))
        else {
            return;
        };
        let span = a.min(b)..=a.max(b);
        self.playback.recorder_mut().0.recall(&[entity], span.clone(), speed).unwrap();
        let past: Vec<_> = self.model.line.frames.range(span).map(|(_, it)| it.clone()).collect();
        let position = if speed > 0.0 { -speed } else { (past.len() - 1) as f64 };
        self.ghosts.remove(&name);
        self.model.ever_recalled.insert(name);
        self.recall = Some(Recall { name, past, position, speed });
    }

    /// Moves the recall on by a frame, and checks that `cast` is where it is.
    pub fn check_recall(&mut self, cast: &Cast) {
        let Some(Recall { name, past, position, speed }) = &mut self.recall else { return };
        let (name, before, last) = (*name, position.max(0.0) as usize, (past.len() - 1) as f64);
        *position = (*position + *speed).clamp(0.0, last);
        let (index, is) = (*position as usize, cast.get(&name));
        let then = past[index].cast.get(&name);
        // The recorder has looked whether it is immune, if it was there.
        if is.is_some_and(|it| !it.is_immune) || (is.is_none() && self.toggled.contains(&name)) {
            self.model.immune.remove(&name);
        }
        let is_left_alone =
            self.model.immune.contains(&name) || then.is_some_and(|it| it.is_immune);
        if !is_left_alone && !is.is_some_and(|it| it.is_immune) && self.model.is_member(name) {
            assert_eq!(is.is_some(), then.is_some(), "the recalled {name:?} exists");
            for (is, then) in is.into_iter().zip(then) {
                let pose =
                    past[index].pose_towards(past.get(index + 1), name, position.fract() as f32);
                assert_eq!((is.pose, &is.pack), (pose, &then.pack), "the recalled {name:?}");
                let friends = then.friends.as_ref();
                let friends = friends.map(|it| past[index].follow(it, is.friends.as_ref(), cast));
                assert_eq!(
                    (is.motor, is.has_name, &is.friends),
                    (then.motor, then.has_name, &friends),
                    "the recalled {name:?}"
                );
            }
        }
        let crossed = &past[before.min(index) + 1..before.max(index) + 1];
        if !is_left_alone && crossed.iter().any(|it| it.teleports.contains(&name)) {
            self.teleports.insert(name);
        }
        if *speed != 0.0 && *position == if *speed < 0.0 { 0.0 } else { last } {
            self.recall = None;
        }
    }
}
