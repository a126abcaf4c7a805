//! The history that a load builds, with its branches.

use alloc::vec::Vec;

use super::saving::Loaders;
use crate::branch::Branch;
use crate::controller::PlaybackController;
use crate::controller::capture::SavedBranch;
use crate::controller::tree::{Apply, Tree};
use crate::format::{Input, Line, Result, Sink};
use crate::memory::Footprint;
use crate::retention::{Evictable, Retention};
use crate::timeline::Timeline;

pub(super) struct Staged<'a, R> {
    controller: &'a mut PlaybackController<R>,
    pub loaders: Loaders,
    pub tree: Tree,
    /// Those of the current branch.
    pub frames: Option<(u64, u64)>,
    /// The branch of the last step that was not aside.
    home: Branch,
}

impl<'a, R: Timeline> Staged<'a, R> {
    pub fn new(controller: &'a mut PlaybackController<R>, loaders: Loaders) -> Self {
        Self { controller, loaders, tree: Tree::default(), frames: None, home: Branch::default() }
    }

    /// Whether frames from `first` on have been given up for branches that are gone, and would fit now.
    pub fn starts_late(&self, first: u64) -> bool {
        let Retention { window, budget } = self.controller.retention;
        let roomy = Retention { window, budget: budget.map(|it| it / 4 * 3) };
        let has_room = |(own, last)| own > first && self.holds(roomy, last - own + 1);
        !self.tree.has_others() && self.frames.is_some_and(has_room)
    }

    fn edit_tree<T>(
        &mut self,
        work: impl FnOnce(&mut Tree, &mut u64, Apply<'_>) -> T,
    ) -> Option<T> {
        let (_, last) = self.frames.as_mut()?;
        Some(work(&mut self.tree, last, &mut |edit| {
            self.loaders.iter_mut().for_each(|loader| loader.branch(edit));
        }))
    }

    fn go_to(&mut self, branch: Branch) {
        self.edit_tree(|tree, last, apply| tree.go_to(branch, last, apply));
    }

    fn drop_branch(&mut self, branch: Branch) {
        self.edit_tree(|tree, last, apply| tree.drop_one(branch, *last, apply));
    }

    /// Makes the history end where a step goes on. Tells whether the step then adds a frame.
    fn make_way(&mut self, frame: u64, Line { branch, source, is_aside }: Line) -> Result<bool> {
        if self.tree.has(source) {
            self.go_to(source);
        }
        let is_kept = |&(first, last): &(u64, u64)| {
            source == self.tree.current()
                && (first..=last + u64::from(branch == source)).contains(&frame)
        };
        // A frame that branches may grow from has to stay the very same.
        let is_shared = self.tree.has_others() || branch != source;
        match self.frames.filter(is_kept) {
            Some((_, last)) if frame > last => return Ok(true),
            Some((first, last)) if is_shared => {
                self.edit_tree(|tree, _, apply| match branch == source {
                    true => tree.drop_forks(|fork| fork > frame, apply),
                    false => tree.fork_as(branch, (frame, last), apply),
                });
                self.loaders.iter_mut().for_each(|loader| loader.truncate_after(frame));
                self.frames = Some((first, frame));
                return Ok(false);
            }
            Some((first, _)) if frame > first => {
                self.loaders.iter_mut().for_each(|loader| loader.truncate_after(frame - 1));
            }
            _ if is_aside => return Ok(false),
            Some(_) | None => {
                self.frames.map_or(Ok(()), |_| self.restart())?;
                self.tree.restart_as(branch);
            }
        }
        Ok(true)
    }

    /// Goes to the branch that the game was on, and drops those that it no longer had or has no use for.
    /// `saved` is from the least recently visited, and empty if there was only one.
    pub fn settle(&mut self, saved: &[SavedBranch]) {
        let listed: Vec<_> = saved.iter().map(|it| Branch(it.number)).collect();
        let current = listed.last().copied().filter(|&it| self.tree.has(it));
        self.go_to(current.unwrap_or(self.home));
        let mut wanted = if self.controller.keeps_branches { listed.clone() } else { Vec::new() };
        wanted.sort_unstable();
        for branch in self.tree.by_visit() {
            if wanted.binary_search(&branch).is_err() {
                self.drop_branch(branch);
            }
        }
        for (branch, saved) in listed.into_iter().zip(saved) {
            if self.tree.has(branch) {
                self.tree.note_visit(branch);
                self.tree.set_name(branch, saved.name.clone());
            }
        }
    }
}

impl<R: Timeline> Sink for Staged<'_, R> {
    fn restart(&mut self) -> Result {
        self.loaders.clear();
        (self.loaders, self.frames) = (self.controller.loaders()?.2, None);
        Ok(())
    }

    fn read(&mut self, input: &mut Input) -> Result<bool> {
        let (frame, line, retention) = (input.frame, input.line, self.controller.retention);
        // The game of a stream can switch to any branch later.
        if line.is_aside && !self.controller.keeps_branches && !input.is_stream {
            return Ok(false);
        }
        let adds_frame = self.make_way(frame, line)?;
        self.home = if line.is_aside { self.home } else { line.branch };
        if !adds_frame {
            return Ok(false);
        }
        let first = self.frames.map_or(frame, |(first, _)| first);
        (input.first, self.frames) = (first, Some((first, frame)));
        self.loaders.iter_mut().try_for_each(|loader| loader.read(input))?;
        if !line.is_aside {
            retention.budget.map_or(Ok(()), |budget| self.fits(budget))?;
            self.frames = Some((self.evict(retention, first, frame), frame));
        } else if line.branch != self.home && !self.holds(retention, frame - first) {
            // No frame of the game's own branch is given up for another.
            self.go_to(self.home);
            self.drop_branch(line.branch);
        }
        Ok(true)
    }
}

impl<R> Staged<'_, R> {
    /// Whether all fits, if the last frame is `len` after the first.
    fn holds(&self, retention: Retention, len: u64) -> bool {
        retention.window.is_none_or(|window| len < window)
            && retention.budget.is_none_or(|budget| self.footprint().total() <= budget)
    }
}

impl<R> Evictable for Staged<'_, R> {
    fn footprint(&self) -> Footprint {
        self.loaders.iter().map(|loader| loader.footprint()).sum::<Footprint>()
            + self.tree.footprint()
    }

    fn give_up_branch(&mut self, last: u64) -> bool {
        let apply = &mut |edit| self.loaders.iter_mut().for_each(|loader| loader.branch(edit));
        self.tree.drop_least_visited(last, apply)
    }

    fn discard_before(&mut self, frame: u64) {
        let apply = &mut |edit| self.loaders.iter_mut().for_each(|loader| loader.branch(edit));
        self.tree.drop_before(frame, apply);
        self.loaders.iter_mut().for_each(|loader| loader.discard_before(frame));
    }
}
