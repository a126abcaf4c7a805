//! Which branches there are, and where the frames of each are kept.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::branch::{Branch, BranchEdit};
use crate::memory::Footprint;

/// Passes an edit on to all that has frames.
pub(super) type Apply<'a> = &'a mut dyn FnMut(BranchEdit);

/// The timelines have the whole of the current branch as their line. Each other branch has set aside
/// the frames after some frame of its *parent*, which is whichever has that frame just now.
///
/// ```text
/// a is current   0 1 2 3 4 5        c is current   0 1 2 6 8 9
///                b:  '-6 7                         a:  '-3 4 5
///                c:    '-8 9                       b:    '-7
/// ```
///
/// Invariant: a branch forks later than its parent, unless that is the current one.
#[derive(Default)]
pub(super) struct Tree {
    current: Branch,
    others: BTreeMap<Branch, Node>,
    names: BTreeMap<Branch, String>,
    name_bytes: usize,
    /// The newest that there has been.
    newest: Branch,
    visits: u64,
    /// See [`Node::visit`]. A branch that is only passed through keeps its own.
    current_visit: u64,
    /// No branch forks before this frame.
    earliest_fork: u64,
    /// Counts the changes that a file has to hear of.
    version: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub parent: Branch,
    /// The last frame that it shares with that.
    pub fork: u64,
    pub last: u64,
    /// When the game last left it.
    visit: u64,
}

impl Tree {
    pub const fn current(&self) -> Branch {
        self.current
    }

    pub fn has_others(&self) -> bool {
        !self.others.is_empty()
    }

    /// A branch other than the current one.
    pub fn node(&self, branch: Branch) -> Option<Node> {
        self.others.get(&branch).copied()
    }

    pub fn has(&self, branch: Branch) -> bool {
        branch == self.current || self.others.contains_key(&branch)
    }

    pub fn name(&self, branch: Branch) -> Option<&str> {
        self.names.get(&branch).map(String::as_str)
    }

    pub fn set_name(&mut self, branch: Branch, name: Option<String>) {
        self.name_bytes += name.as_ref().map_or(0, String::capacity);
        let old = match name {
            Some(name) => self.names.insert(branch, name),
            None => self.names.remove(&branch),
        };
        self.name_bytes -= old.map_or(0, |old| old.capacity());
        self.version = self.version.wrapping_add(1);
    }

    /// Starts a new branch after `frame` of the current one, which ends at `last`.
    pub fn fork(&mut self, (frame, last): (u64, u64), apply: Apply<'_>) {
        self.fork_as(Branch(self.newest.0.saturating_add(1)), (frame, last), apply);
    }

    pub fn fork_as(&mut self, new: Branch, (frame, last): (u64, u64), apply: Apply<'_>) {
        let left = self.current;
        self.newest = self.newest.max(new);
        self.set_aside(Node { parent: new, fork: frame, last, visit: 0 }, apply);
        self.note_visit(left);
    }

    /// Undoes [`Self::fork`], which has left `left` after `frame`.
    pub fn undo_fork(&mut self, left: Branch, mut frame: u64, apply: Apply<'_>) {
        let new = self.current;
        self.enter(left, &mut frame, apply);
        self.drop_leaf(new, apply);
    }

    /// Makes the current branch `node`, and the parent of that current.
    fn set_aside(&mut self, node: Node, apply: Apply<'_>) {
        apply(BranchEdit::Keep { branch: self.current, frame: node.fork });
        let moved = self.others.values_mut().filter(|it| it.parent == self.current);
        moved.filter(|it| it.fork <= node.fork).for_each(|it| it.parent = node.parent);
        self.others.insert(core::mem::replace(&mut self.current, node.parent), node);
        self.earliest_fork = self.earliest_fork.min(node.fork);
    }

    /// Notes that the game has just left a branch.
    pub fn note_visit(&mut self, branch: Branch) {
        self.visits += 1;
        self.others.entry(branch).and_modify(|node| node.visit = self.visits);
        self.version = self.version.wrapping_add(1);
    }

    /// The branches to [enter](Self::enter) one after another, to reach `branch`.
    pub fn path(&self, branch: Branch) -> Vec<Branch> {
        let ancestors = core::iter::successors(Some(branch), |&it| Some(self.node(it)?.parent));
        let mut path: Vec<_> = ancestors.take_while(|&it| it != self.current).collect();
        path.reverse();
        path
    }

    /// Makes a child of the current branch current. `last` is the end of whichever is.
    pub fn enter(&mut self, child: Branch, last: &mut u64, apply: Apply<'_>) {
        let Some(node) = self.others.remove(&child) else { return };
        debug_assert_eq!(node.parent, self.current);
        let visit = core::mem::replace(&mut self.current_visit, node.visit);
        self.set_aside(Node { parent: child, last: *last, visit, ..node }, apply);
        apply(BranchEdit::Rejoin { branch: child, last: node.last });
        *last = node.last;
    }

    pub fn go_to(&mut self, branch: Branch, last: &mut u64, apply: Apply<'_>) {
        self.path(branch).into_iter().for_each(|child| self.enter(child, last, apply));
    }

    /// A way to [enter](Self::enter) every branch and come back, which tells the first visit of each.
    /// Those that the game has been on most recently come first.
    #[cfg(feature = "file")]
    pub fn tour(&self) -> Vec<(Branch, bool)> {
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for branch in self.by_visit() {
            children.entry(self.others[&branch].parent).or_default().push(branch);
        }
        let (mut tour, mut way) = (Vec::new(), alloc::vec![self.current]);
        while let Some(here) = way.last() {
            let next = children.get_mut(here).and_then(Vec::pop);
            match next {
                Some(child) => way.push(child),
                None => _ = way.pop(),
            }
            tour.extend(way.last().map(|&branch| (branch, next.is_some())));
        }
        tour
    }

    /// The other branches, from the one that the game left longest ago.
    #[cfg(feature = "file")]
    pub fn by_visit(&self) -> Vec<Branch> {
        let mut all: Vec<_> = self.others.keys().copied().collect();
        all.sort_by_key(|branch| self.others[branch].visit);
        all
    }

    /// The branch that keeps a frame of `branch` just now.
    #[cfg(feature = "file")]
    pub fn keeper(&self, mut branch: Branch, frame: u64) -> Branch {
        while let Some(node) = self.node(branch).filter(|node| frame <= node.fork) {
            branch = node.parent;
        }
        branch
    }

    #[cfg(feature = "file")]
    pub const fn version(&self) -> u32 {
        self.version
    }

    /// Drops a branch other than the current one, which ends at `last`. The frames that others share
    /// pass to the one that shares most.
    pub fn drop_one(&mut self, branch: Branch, mut last: u64, apply: Apply<'_>) {
        let (home, children) =
            (self.current, self.others.iter().filter(|it| it.1.parent == branch));
        if let Some((&heir, _)) = children.max_by_key(|(_, node)| node.fork) {
            self.go_to(heir, &mut last, apply);
        }
        self.drop_leaf(branch, apply);
        self.go_to(home, &mut last, apply);
    }

    fn drop_leaf(&mut self, branch: Branch, apply: Apply<'_>) {
        self.others.remove(&branch);
        self.set_name(branch, None);
        apply(BranchEdit::Drop { branch });
    }

    /// Drops those that leave the current branch at a frame that `is_lost`.
    pub fn drop_forks(&mut self, is_lost: impl Fn(u64) -> bool, apply: Apply<'_>) {
        if !self.others.values().any(|node| node.parent == self.current && is_lost(node.fork)) {
            return;
        }
        let mut all: Vec<_> = self.others.iter().map(|(&branch, &node)| (branch, node)).collect();
        all.sort_by_key(|(_, node)| node.fork);
        let mut lost = BTreeSet::new();
        all.retain(|&(branch, Node { parent, fork, .. })| {
            let goes = if parent == self.current { is_lost(fork) } else { lost.contains(&parent) };
            goes && lost.insert(branch)
        });
        all.into_iter().rev().for_each(|(branch, _)| self.drop_leaf(branch, apply));
    }

    /// Drops those that need a frame before `first`.
    #[inline]
    pub fn drop_before(&mut self, first: u64, apply: Apply<'_>) {
        if first > self.earliest_fork && self.has_others() {
            self.drop_forks(|fork| fork < first, apply);
            self.earliest_fork = self.others.values().map(|it| it.fork).min().unwrap_or(first);
        }
    }

    /// Drops the least recently visited, and tells whether there was one. The latest is spared, so that
    /// a rewind can be cancelled in a full budget.
    pub fn drop_least_visited(&mut self, last: u64, apply: Apply<'_>) -> bool {
        let least = self.others.iter().min_by_key(|(_, node)| node.visit).map(|(&it, _)| it);
        let least = least.filter(|_| self.others.len() > 1);
        least.inspect(|&branch| self.drop_one(branch, last, apply)).is_some()
    }

    /// For each branch but the oldest: the last frame that it shares with any older one, and the oldest
    /// that has that frame. Unlike parents, these do not depend on which is current.
    pub fn origins(&self) -> BTreeMap<Branch, (Branch, u64)> {
        let mut all: Vec<_> = self.others.iter().map(|(&branch, &node)| (branch, node)).collect();
        all.sort_by_key(|(_, node)| (Reverse(node.fork), node.parent));
        // By branch, the oldest of it and those that leave it after the frame at hand.
        let (mut oldest, mut origins) = (BTreeMap::new(), BTreeMap::new());
        for group in all.chunk_by(|(_, a), (_, b)| (a.fork, a.parent) == (b.fork, b.parent)) {
            let Node { parent, fork, .. } = group[0].1;
            let ways = group.iter().map(|(branch, _)| *branch).chain([parent]);
            let ways: Vec<_> = ways.map(|way| *oldest.get(&way).unwrap_or(&way)).collect();
            let first = ways.iter().copied().fold(parent, Branch::min);
            origins
                .extend(ways.into_iter().filter(|&it| it != first).map(|it| (it, (first, fork))));
            oldest.insert(parent, first);
        }
        origins
    }

    /// All, oldest first.
    pub fn all(&self) -> impl Iterator<Item = Branch> {
        let (older, newer) = (self.others.range(..self.current), self.others.range(self.current..));
        older.map(|it| *it.0).chain([self.current]).chain(newer.map(|it| *it.0))
    }

    /// Starts anew. Once there have been several, no later branch is mistaken for one of those.
    pub fn clear(&mut self) {
        let is_first = self.newest == Branch::default();
        self.restart_as(Branch(self.newest.0.saturating_add((!is_first).into())));
    }

    /// Takes on the branches of a file.
    #[cfg(feature = "file")]
    pub fn replace(&mut self, loaded: Self) {
        *self = Self { newest: self.newest.max(loaded.newest), ..loaded };
    }

    pub fn restart_as(&mut self, current: Branch) {
        let (newest, version) = (self.newest.max(current), self.version.wrapping_add(1));
        *self = Self { current, newest, version, ..Self::default() };
    }

    pub fn footprint(&self) -> Footprint {
        // The nodes of a map are about half full.
        let nodes = 2 * self.others.len() * size_of::<(Branch, Node)>();
        let names = 2 * self.names.len() * size_of::<(Branch, String)>() + self.name_bytes;
        Footprint::history(nodes + names)
    }
}
