//! Leaving futures behind, and going back to them.

use std::rc::Rc;

use recorder::{Branch, Error};

use super::Game;
use super::cast::{Actor, Cast, look_at};
use super::model::Line;

impl Game {
    /// Does to the model what a resume has done to the controller, which was on `left` before.
    pub fn leave_future(&mut self, left: Branch, frame: u64) {
        let has_future = self.model.line.frames.contains_key(&(frame + 1));
        assert_eq!(self.playback.branch() != left, has_future && self.keeps_branches);
        if self.playback.branch() != left {
            self.model.others.push((left, self.model.line.clone()));
        }
        if self.playback.branch() != self.played_on {
            self.rewound_from =
                Some(std::mem::replace(&mut self.played_on, self.playback.branch()));
        }
        self.model.truncate_after(frame);
        let shown = &self.model.line.frames[&frame];
        (self.ghosts, self.recall) = (shown.ghosts.clone(), shown.recall.clone());
    }

    /// Follows the branches that a budget has dropped, and checks the rest.
    pub fn check_branches(&mut self) {
        let listed: Vec<_> = self.playback.branches().collect();
        while self.budget.is_some() && self.model.others.len() >= listed.len() {
            self.model.others.remove(0);
        }
        self.model.forget_lost_bookmark();
        let mut lines: Vec<_> = self.model.others.iter().map(|(id, line)| (*id, line)).collect();
        lines.push((self.playback.branch(), &self.model.line));
        lines.sort_by_key(|(id, _)| *id);
        let expected = lines.iter().enumerate().map(|(index, &(id, line))| {
            let forks = lines[..index]
                .iter()
                .rev()
                .map(|(older, other)| (*older, line.fork(other).unwrap()));
            (id, forks.max_by_key(|(_, frame)| *frame), line.last())
        });
        let listed = listed.iter().map(|it| (it.id, it.fork, it.last));
        assert_eq!(listed.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    }

    /// Checks a call that shows a frame of `branch`.
    pub fn travel_to(&mut self, branch: Branch, call: impl FnOnce(&mut Self) -> Result<(), Error>) {
        let index = self.model.others.iter().position(|(id, _)| *id == branch);
        let left = index.map(|index| {
            let (_, line) = self.model.others.remove(index);
            let left = std::mem::replace(&mut self.model.line, line);
            self.model.others.push((self.playback.branch(), left.clone()));
            left
        });
        self.travel_from(left.as_ref(), call);
        assert_eq!((self.playback.branch(), self.playback.range()), (branch, self.model.range()));
    }

    fn some_other(&mut self) -> Option<(Branch, Line)> {
        self.rng.choice(&self.model.others).cloned()
    }

    pub fn switch(&mut self) {
        let Some((branch, line)) = self.some_other() else { return };
        let (first, fork) =
            (*line.frames.first_key_value().unwrap().0, line.fork(&self.model.line).unwrap());
        let start = [first, fork, fork, line.last()][self.rng.usize(..4)];
        let frame = self.rng.u64(start..=line.last());
        self.travel_to(branch, |game| call!(game.switch(branch, frame)));
        self.check_branches();
    }

    pub fn cancel_rewind(&mut self) {
        let current = self.playback.branch();
        let has = |branch: &Branch| {
            *branch == current || self.model.others.iter().any(|(id, _)| id == branch)
        };
        let is_rewinding =
            self.playback.frame() < self.model.line.last() || current != self.played_on;
        let branch = if is_rewinding { Some(self.played_on) } else { self.rewound_from };
        let Some(branch) = branch.filter(has) else {
            return assert_eq!(
                self.playback.cancel_rewind((&mut self.world, &mut self.party)),
                Err(Error::NothingToCancel)
            );
        };
        self.travel_to(branch, |game| call!(game.cancel_rewind()));
        self.leave_future(branch, self.model.line.last());
        self.rewound_from = None;
        assert_eq!(self.playback.frame(), self.model.line.last());
    }

    pub fn drop_branch(&mut self) {
        let Some((branch, _)) = self.some_other() else { return };
        self.mark_changes();
        let before = look_at(&self.world);
        self.playback.drop_branch(branch).unwrap();
        assert_eq!(self.playback.drop_branch(branch), Err(Error::UnknownBranch));
        assert_eq!(look_at(&self.world), before);
        self.model.others.retain(|(id, _)| *id != branch);
        self.check_branches();
    }

    /// Takes a paused world as it is.
    pub fn commit(&mut self) {
        let (before, party) = (look_at(&self.world), self.party.clone());
        let (left, frame, number) =
            (self.playback.branch(), self.playback.frame(), self.new_name().0);
        let shown = Rc::clone(&self.model.line.frames[&frame]);
        let mut forked = None;
        let committed = call!(self.commit_with(|(world, _), playback| {
            forked = Some((look_at(world), playback.branch()));
            playback.emit(number)
        }));
        let (resumed, branch) = forked.unwrap();
        let without_motors = |cast: &Cast| -> Vec<_> {
            cast.values().map(|it| Actor { motor: None, ..it.clone() }).collect()
        };
        assert_eq!((without_motors(&resumed), &self.party), (without_motors(&before), &party));
        for (name, then) in shown.cast.iter().filter(|(_, it)| !it.is_immune && it.motor.is_some())
        {
            let motor = resumed.get(name).filter(|it| !it.is_immune).and_then(|it| it.motor);
            let is_sure = !self.toggled.contains(name) && !self.model.immune.contains(name);
            assert!(!is_sure || motor.is_none() || motor == then.motor, "the motor of {name:?}");
        }
        assert_eq!(self.playback.branch(), branch);
        self.leave_future(left, frame);
        self.model.line.events.push((frame + 1, number));
        self.teleports.clear();
        self.follow_update(committed);
    }
}
