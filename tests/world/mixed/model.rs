//! The rules of time, over a full snapshot of every frame of every branch.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use recorder::Branch;

use super::cast::{Actor, Cast, Friends, Motor, Name, Pose};
use super::recalls::Recall;

/// By ghost, the poses that it loops through and the frame that it started in.
pub type Ghosts = BTreeMap<Name, (Rc<[Option<Pose>]>, u64)>;

pub struct Frame {
    pub cast: Cast,
    /// A value outside the world.
    pub party: Friends,
    pub teleports: BTreeSet<Name>,
    pub ghosts: Ghosts,
    pub recall: Option<Recall>,
    pub tracks_medals: bool,
    pub checksum: u64,
}

/// One branch, whole. Those that share a frame have the very same.
#[derive(Clone, Default)]
pub struct Line {
    pub frames: BTreeMap<u64, Rc<Frame>>,
    pub events: Vec<(u64, u32)>,
}

#[derive(Default)]
pub struct Model {
    pub line: Line,
    /// From the least recently visited.
    pub others: Vec<(Branch, Line)>,
    /// Those that were immune when the recorder last saw them.
    pub immune: BTreeSet<Name>,
    pub ever_immune: BTreeSet<Name>,
    /// A recall keeps these members for longer than their frames do.
    pub ever_recalled: BTreeSet<Name>,
    pub bookmark: Option<(u64, Rc<Frame>)>,
}

/// Where the playhead is.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub frame: u64,
    pub fraction: f32,
    pub is_paused: bool,
}

impl Line {
    pub fn last(&self) -> u64 {
        *self.frames.last_key_value().unwrap().0
    }

    pub fn has(&self, (number, frame): (&u64, &Rc<Frame>)) -> bool {
        self.frames.get(number).is_some_and(|own| Rc::ptr_eq(own, frame))
    }

    /// The last frame that both have.
    pub fn fork(&self, other: &Self) -> Option<u64> {
        other.frames.iter().rev().find(|&frame| self.has(frame)).map(|(number, _)| *number)
    }

    fn keep(&mut self, range: RangeInclusive<u64>) {
        self.frames.retain(|frame, _| range.contains(frame));
        self.events.retain(|(frame, _)| range.contains(frame));
    }

    fn has_tracked(&self, name: Name) -> bool {
        self.frames.values().rev().any(|frame| {
            let actor = frame.cast.get(&name);
            actor.is_some_and(|it| !it.is_immune && it.is_tracked(frame.tracks_medals))
        })
    }
}

impl Model {
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        Some(*self.line.frames.first_key_value()?.0..=self.line.last())
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        [&self.line].into_iter().chain(self.others.iter().map(|(_, line)| line))
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.line.keep(0..=frame);
        self.forget_lost_bookmark();
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.line.keep(frame..=u64::MAX);
        self.others.iter_mut().for_each(|(_, line)| line.keep(frame..=u64::MAX));
        self.others.retain(|(_, line)| line.fork(&self.line).is_some());
        self.forget_lost_bookmark();
    }

    pub fn set_bookmark(&mut self, frame: u64) {
        self.bookmark = Some((frame, self.line.frames[&frame].clone()));
    }

    pub fn bookmark_on(&self, line: &Line) -> Option<u64> {
        self.bookmark.as_ref().filter(|(number, frame)| line.has((number, frame))).map(|it| it.0)
    }

    pub fn bookmark_on_line(&self) -> Option<u64> {
        self.bookmark_on(&self.line)
    }

    pub fn forget_lost_bookmark(&mut self) {
        if self.lines().all(|line| self.bookmark_on(line).is_none()) {
            self.bookmark = None;
        }
    }

    pub fn note_immunity(&mut self, cast: &Cast) {
        self.immune.retain(|name| !cast.contains_key(name));
        self.immune.extend(cast.iter().filter(|(_, it)| it.is_immune).map(|(name, _)| name));
        self.ever_immune.extend(&self.immune);
    }

    pub fn is_member(&self, name: Name) -> bool {
        self.lines().any(|line| line.has_tracked(name))
    }

    pub fn is_member_on_line(&self, name: Name) -> bool {
        self.line.has_tracked(name)
    }

    /// Asserts that showing `moment` turns the world `before` into `after`.
    pub fn assert_shown(&mut self, moment: Moment, before: &Cast, after: &Cast) {
        self.note_immunity(before);
        let frame = &self.line.frames[&moment.frame];
        let names: BTreeSet<_> =
            [before, after, &frame.cast].into_iter().flat_map(Cast::keys).collect();
        for &name in names {
            let (was, then, is) = (before.get(&name), frame.cast.get(&name), after.get(&name));
            let is_in_time = !self.immune.contains(&name)
                && !then.is_some_and(|it| it.is_immune)
                && (was.is_some_and(|it| it.is_tracked(frame.tracks_medals))
                    || self.is_member(name));
            let expected = match (then, is) {
                _ if self.ever_recalled.contains(&name) && !self.is_member(name) => continue,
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
        let frame = &self.line.frames[&moment.frame];
        let next = self.line.frames.get(&(moment.frame + 1));
        let keeps_handle = after.values().all(|it| it.handle.id() != then.handle.id());
        Actor {
            handle: was.map_or(if keeps_handle { then.handle } else { is.handle }, |it| it.handle),
            pose: frame.pose_towards(next, name, moment.fraction),
            friends: then.friends.as_ref().map(|it| frame.follow(it, is.friends.as_ref(), after)),
            motor: then.motor.map(|it| if moment.is_paused { Motor { speed: 0 } } else { it }),
            medal: if frame.tracks_medals { then.medal } else { was.unwrap_or(is).medal },
            ..then.clone()
        }
    }
}

impl Frame {
    /// The pose of an actor at `fraction` of the way to the `next` frame.
    pub fn pose_towards(&self, next: Option<&Rc<Self>>, name: Name, fraction: f32) -> Option<Pose> {
        let next = next.filter(|it| !it.teleports.contains(&name));
        let target = next.and_then(|it| it.cast.get(&name)).filter(|it| !it.is_immune);
        let pose = self.cast[&name].pose?;
        let to = target.and_then(|it| it.pose).unwrap_or(pose);
        Some(Pose { x: pose.x + (to.x - pose.x) * fraction, ..pose })
    }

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
