//! The rules of time, over a full snapshot of every frame.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::cast::{Actor, Cast, Friends, Motor, Name, Pose};

/// By ghost, the poses that it loops through and the frame that it started in.
pub type Ghosts = BTreeMap<Name, (Rc<[Option<Pose>]>, u64)>;

pub struct Frame {
    pub cast: Cast,
    /// A value outside the world.
    pub party: Friends,
    pub teleports: BTreeSet<Name>,
    pub ghosts: Ghosts,
    pub tracks_medals: bool,
}

#[derive(Default)]
pub struct Model {
    pub frames: BTreeMap<u64, Frame>,
    /// Those that were immune when the recorder last saw them.
    pub immune: BTreeSet<Name>,
    pub events: Vec<(u64, u32)>,
    pub bookmark: Option<u64>,
}

/// Where the playhead is.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub frame: u64,
    pub fraction: f32,
    pub is_paused: bool,
}

impl Model {
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        Some(*self.frames.first_key_value()?.0..=*self.frames.last_key_value()?.0)
    }

    pub fn keep(&mut self, range: &RangeInclusive<u64>) {
        self.frames.retain(|frame, _| range.contains(frame));
        self.events.retain(|(frame, _)| range.contains(frame));
        self.bookmark.take_if(|frame| !range.contains(frame));
    }

    pub fn note_immunity(&mut self, cast: &Cast) {
        self.immune.retain(|name| !cast.contains_key(name));
        self.immune.extend(cast.iter().filter(|(_, it)| it.is_immune).map(|(name, _)| name));
    }

    pub fn is_member(&self, name: Name) -> bool {
        self.frames.values().rev().any(|frame| {
            let actor = frame.cast.get(&name);
            actor.is_some_and(|it| !it.is_immune && it.is_tracked(frame.tracks_medals))
        })
    }

    /// Asserts that showing `moment` turns the world `before` into `after`.
    pub fn assert_shown(&mut self, moment: Moment, before: &Cast, after: &Cast) {
        self.note_immunity(before);
        let frame = &self.frames[&moment.frame];
        let names: BTreeSet<_> =
            [before, after, &frame.cast].into_iter().flat_map(Cast::keys).collect();
        for &name in names {
            let (was, then, is) = (before.get(&name), frame.cast.get(&name), after.get(&name));
            let is_in_time = !self.immune.contains(&name)
                && !then.is_some_and(|it| it.is_immune)
                && (was.is_some_and(|it| it.is_tracked(frame.tracks_medals))
                    || self.is_member(name));
            let expected = match (then, is) {
                // One that has left time while paused gets back its momentum.
                _ if !is_in_time => was.map(|was| {
                    let motor = was.motor.and(is.and_then(|it| it.motor));
                    Actor { motor, ..was.clone() }
                }),
                (Some(then), Some(is)) => {
                    Some(self.restored(moment, (name, then), (was, is), after))
                }
                _ => then.cloned(),
            };
            assert_eq!(is, expected.as_ref(), "{name:?} at {moment:?}");
        }
    }

    fn restored(
        &self,
        moment: Moment,
        (name, then): (Name, &Actor),
        (was, is): (Option<&Actor>, &Actor),
        after: &Cast,
    ) -> Actor {
        let frame = &self.frames[&moment.frame];
        let next = self.frames.get(&(moment.frame + 1)).filter(|it| !it.teleports.contains(&name));
        let target = next.and_then(|it| it.cast.get(&name)).filter(|it| !it.is_immune);
        let blend = |pose: Pose| match target.and_then(|it| it.pose) {
            Some(to) => Pose { x: pose.x + (to.x - pose.x) * moment.fraction, ..pose },
            None => pose,
        };
        let keeps_handle = after.values().all(|it| it.handle.id() != then.handle.id());
        Actor {
            handle: was.map_or(if keeps_handle { then.handle } else { is.handle }, |it| it.handle),
            pose: then.pose.map(blend),
            friends: then.friends.as_ref().map(|it| frame.follow(it, is.friends.as_ref(), after)),
            motor: then.motor.map(|it| if moment.is_paused { Motor { speed: 0 } } else { it }),
            medal: if frame.tracks_medals { then.medal } else { was.unwrap_or(is).medal },
            ..then.clone()
        }
    }
}

impl Frame {
    /// The handles that `recorded` must have become in `cast`. One that leads to nobody may be
    /// anything, and is taken from `shown`.
    pub fn follow(&self, recorded: &Friends, shown: Option<&Friends>, cast: &Cast) -> Friends {
        let handles = recorded.0.iter().enumerate().map(|(index, &old)| {
            let name = self.cast.iter().find(|(_, it)| it.handle == old).map(|(name, _)| name);
            let today = name.and_then(|name| cast.get(name)).map(|it| it.handle);
            today.or(shown.and_then(|it| it.0.get(index).copied())).unwrap_or(old)
        });
        Friends(handles.collect())
    }
}
