//! Which step each frame of each branch is.
//!
//! A recording only ever adds steps, also for a resume. So a branch is some runs of them:
//!
//! ```text
//! step       0  1  2  3  4  5  6  7
//! branch 0   0  1  2  3  4             one run
//! branch 1   0  1  2        3  4  5    that run up to frame 2, and then one from step 5
//! ```
//!
//! Invariant: along a branch, the steps ascend.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
use core::ops::RangeInclusive;
use std::sync::OnceLock;

use crate::branch::Branch;
use crate::format::{Error, Line, Result};

/// Counts the steps that have added a frame. What any other step changes counts for the next that does.
pub(crate) type StepId = u64;

/// The start of consecutive frames that are consecutive steps. It ends where the next of its branch starts.
#[derive(Clone, Copy)]
struct Run {
    frame: u64,
    step: StepId,
}

/// Counts all runs that there have been.
type RunId = usize;

struct End {
    run: RunId,
    frame: u64,
    /// All its runs. Only a branch that is looked at pays for them.
    runs: OnceLock<Vec<Run>>,
}

#[derive(Default)]
pub(super) struct Lines {
    /// Each with the one before it, which is the same on all branches.
    runs: VecDeque<(Run, Option<RunId>)>,
    first_run: RunId,
    ends: BTreeMap<Branch, End>,
    /// All branches start with it.
    first_frame: u64,
    next_step: StepId,
    has_forked: bool,
}

impl Lines {
    pub const fn next_step(&self) -> StepId {
        self.next_step
    }

    /// Follows a step, as the format says. Tells whether that adds a frame.
    pub fn add(&mut self, frame: u64, Line { branch, source, .. }: Line) -> Result<bool> {
        let Some(&End { run, frame: last, .. }) = self.ends.get(&source) else {
            return match self.ends.is_empty() {
                true => Ok(self.restart(frame, branch)),
                false => Err(Error::Corrupt("frames are missing")),
            };
        };
        self.has_forked |= branch != source;
        if frame < self.first_frame || (frame == self.first_frame && !self.has_forked) {
            return Ok(self.restart(frame, branch));
        } else if branch != source {
            self.ends.insert(branch, End { run, frame: last, runs: OnceLock::new() });
        }
        let is_repeated = self.has_forked && frame <= last;
        self.cut(branch, if is_repeated { frame } else { frame - 1 });
        if !is_repeated {
            self.push(branch, frame);
        }
        Ok(!is_repeated)
    }

    fn restart(&mut self, frame: u64, branch: Branch) -> bool {
        let (step, first_run) = (self.next_step, self.first_run + self.runs.len());
        let runs = [(Run { frame, step }, None)].into();
        let ends = [(branch, End { run: first_run, frame, runs: OnceLock::new() })].into();
        *self = Self { runs, first_run, ends, first_frame: frame, next_step: step + 1, ..*self };
        true
    }

    /// Makes `frame` the last of a branch that has it.
    fn cut(&mut self, branch: Branch, frame: u64) {
        let Some(end) = self.ends.get_mut(&branch).filter(|end| frame < end.frame) else { return };
        while let Some(&(run, Some(before))) = self.runs.get(end.run.wrapping_sub(self.first_run))
            && run.frame > frame
        {
            end.run = before;
            end.runs.get_mut().map(Vec::pop);
        }
        end.frame = frame;
    }

    fn push(&mut self, branch: Branch, frame: u64) {
        let Some(end) = self.ends.get_mut(&branch) else { return };
        let new = Run { frame, step: self.next_step };
        let last = self.runs.get(end.run.wrapping_sub(self.first_run));
        if last.is_none_or(|(run, _)| run.step + (frame - run.frame) != new.step) {
            self.runs.push_back((new, Some(end.run)));
            end.run = self.first_run + self.runs.len() - 1;
            end.runs.get_mut().into_iter().for_each(|runs| runs.push(new));
        }
        (end.frame, self.next_step) = (frame, new.step + 1);
    }

    /// The runs of a branch, from its last, each with its last frame.
    fn runs_back(&self, end: &End) -> impl Iterator<Item = (RunId, Run, u64)> {
        let mut next = Some((end.run, end.frame));
        core::iter::from_fn(move || {
            let (id, last) = next?;
            let &(run, before) = self.runs.get(id.checked_sub(self.first_run)?)?;
            next = before.zip(run.frame.checked_sub(1));
            Some((id, run, last))
        })
    }

    pub fn range(&self, branch: Branch) -> Option<RangeInclusive<u64>> {
        Some(self.first_frame..=self.ends.get(&branch)?.frame).filter(|range| !range.is_empty())
    }

    pub fn steps(&self, branch: Branch) -> Option<Steps<'_>> {
        let ((first, last), end) = (self.range(branch)?.into_inner(), self.ends.get(&branch)?);
        let runs = end.runs.get_or_init(|| {
            let mut runs: Vec<_> = self.runs_back(end).map(|(_, run, _)| run).collect();
            runs.reverse();
            runs
        });
        runs.first().filter(|run| run.frame <= first).map(|_| Steps { runs, first, last })
    }

    /// For each of some ascending branches: the last frame that it shares with an earlier one, and the
    /// first of those that has that frame.
    pub fn forks(&self, branches: &[Branch]) -> Vec<Option<(Branch, u64)>> {
        // By run, the branches that go further in it than all before them, and how far.
        let mut claims = BTreeMap::<RunId, Vec<(Branch, u64)>>::new();
        let fork_of = |&branch: &Branch| {
            let end = self.ends.get(&branch).filter(|_| branches.len() > 1)?;
            self.runs_back(end).find_map(|(run, _, last)| {
                let claims = claims.entry(run).or_default();
                let shared = claims.last().map(|&(_, furthest)| furthest.min(last));
                if shared < Some(last) {
                    claims.push((branch, last));
                }
                Some((claims[claims.partition_point(|it| Some(it.1) < shared)].0, shared?))
            })
        };
        branches.iter().map(fork_of).collect()
    }

    /// Forgets earlier frames. `current` has this one.
    pub fn discard_before(&mut self, frame: u64, current: Branch) {
        let is_held = self.range(current).is_some_and(|range| range.contains(&frame));
        self.first_frame = if is_held { frame } else { self.first_frame };
    }

    /// Frees what only discarded frames and dropped branches need.
    pub fn compact(&mut self, current: Branch, is_kept: impl Fn(Branch) -> bool) {
        self.ends.retain(|&branch, _| branch == current || is_kept(branch));
        let Some(end) = self.ends.get(&current) else { return };
        let oldest = self.runs_back(end).find(|(_, run, _)| run.frame <= self.first_frame);
        let Some((oldest, ..)) = oldest else { return };
        self.runs.drain(..oldest - core::mem::replace(&mut self.first_run, oldest));
        self.ends.values_mut().for_each(|end| end.runs = OnceLock::new());
    }
}

/// The frames of one branch. There is at least one.
#[derive(Clone, Copy)]
pub(super) struct Steps<'a> {
    runs: &'a [Run],
    pub first: u64,
    pub last: u64,
}

impl Steps<'_> {
    /// The step of one of its frames.
    pub fn of(self, frame: u64) -> StepId {
        debug_assert!((self.first..=self.last).contains(&frame));
        let run = self.runs[self.runs.partition_point(|run| run.frame <= frame) - 1];
        run.step + (frame - run.frame)
    }

    /// The first frame that shows what `step` has done.
    pub fn frame_from(self, step: StepId) -> Option<u64> {
        let later = self.runs.partition_point(|run| run.step <= step);
        let within = self.runs[..later].last().map(|run| run.frame.saturating_add(step - run.step));
        let frame = within.into_iter().chain(self.runs.get(later).map(|run| run.frame)).min()?;
        Some(frame.max(self.first)).filter(|&frame| frame <= self.last)
    }

    /// Whether `step` is one of its frames.
    pub fn has(self, step: StepId) -> bool {
        self.frame_from(step).is_some_and(|frame| self.of(frame) == step)
    }
}
