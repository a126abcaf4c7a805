//! What a history is told of branches, and where it keeps their frames.

use alloc::vec::Vec;
use core::fmt;

use crate::memory::Footprint;

/// One line of frames in a controller [with branches](crate::PlaybackController::with_branches). It
/// stays the same through switches and files. Older ones compare as less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Branch(pub(crate) u64);

/// Writes its number, which no other branch of the history has had.
impl fmt::Display for Branch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What [`branches`](crate::PlaybackController::branches) tells of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BranchInfo<'a> {
    /// The branch.
    pub id: Branch,
    /// What the game has [named](crate::PlaybackController::name_branch) it.
    pub name: Option<&'a str>,
    /// The older branch that it grows from, and the last frame that they share. `None` for the oldest.
    pub fork: Option<(Branch, u64)>,
    /// Its last frame. All start with the first of the [range](crate::PlaybackController::range).
    pub last: u64,
}

/// What a controller asks of a [`Timeline`](crate::Timeline::branch) to have several futures.
///
/// A timeline still has one line of frames. It only sets the end of that aside, and takes it back
/// later.
///
/// ```text
///                        Keep: a, after 2         Keep: b, after 2         Rejoin: a
/// the line   0 1 2 3 4   0 1 2 5 6 (played on)    0 1 2                    0 1 2 3 4
/// set aside              a: 3 4                   a: 3 4   b: 5 6          b: 5 6
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchEdit {
    /// Sets the frames after `frame` aside. There may be none, and the state may show any frame.
    Keep {
        /// Nothing is set aside under it yet.
        branch: Branch,
        /// The newest frame from now on.
        frame: u64,
    },
    /// Puts frames back. The line is as it was when they were set aside.
    Rejoin {
        /// After a load, the timeline may have nothing under it.
        branch: Branch,
        /// The newest frame from now on.
        last: u64,
    },
    /// Forgets frames that were set aside. The branches that grew from those have gone before.
    Drop {
        /// The timeline may have nothing under it.
        branch: Branch,
    },
}

impl BranchEdit {
    /// It changes nothing, and so finds out whether a timeline can branch.
    pub(crate) const PROBE: Self = Self::Drop { branch: Branch(u64::MAX) };
}

/// What one part of a history has set aside, by branch.
#[derive(Clone, Debug)]
pub(crate) struct Shelf<T> {
    /// In the order of the branches, each with the heap memory behind it. A map would be compiled into
    /// every game a dozen times over, which takes a tenth of its release build.
    items: Vec<(Branch, T, usize)>,
    bytes: usize,
}

impl<T> Shelf<T> {
    pub const fn new() -> Self {
        Self { items: Vec::new(), bytes: 0 }
    }

    fn find(&self, branch: Branch) -> Result<usize, usize> {
        self.items.binary_search_by_key(&branch, |it| it.0)
    }

    pub fn put(&mut self, branch: Branch, item: T, bytes: usize) {
        let found = self.find(branch);
        debug_assert!(found.is_err());
        self.items.insert(found.unwrap_or_else(|next| next), (branch, item, bytes));
        self.bytes += bytes;
    }

    pub fn take(&mut self, branch: Branch) -> Option<T> {
        let (_, item, bytes) = self.items.remove(self.find(branch).ok()?);
        self.bytes -= bytes;
        if self.items.len() <= self.items.capacity() / 4 {
            self.items.shrink_to(2 * self.items.len());
        }
        Some(item)
    }

    pub const fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    #[cfg(feature = "file")]
    pub fn iter(&self) -> impl Iterator<Item = (Branch, &T)> {
        self.items.iter().map(|(branch, item, _)| (*branch, item))
    }

    /// Calls `change` with each item, and the memory behind it.
    pub fn change_all(&mut self, mut change: impl FnMut(&mut T, &mut usize)) {
        self.items.iter_mut().for_each(|(_, item, bytes)| change(item, bytes));
        self.bytes = self.items.iter().map(|(.., bytes)| bytes).sum();
    }

    pub fn clear(&mut self) {
        *self = Self::new();
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::history(self.items.capacity() * size_of::<(Branch, T, usize)>() + self.bytes)
    }
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self::new()
    }
}
