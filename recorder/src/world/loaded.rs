//! What the handles in loaded frames mean, where they are not those of the history's own entities.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use hashbrown::HashSet;

use crate::branch::{BranchEdit, Shelf};
use crate::container::FrameRecordContainer;

/// Entities outside time, each with the name that the game has given it.
pub(super) type Outsiders<E> = Vec<(String, E)>;

/// A loaded frame has the handles of another world. One that names no entity of that frame may be a
/// stranger's here.
pub struct Loaded<E> {
    /// The last frame that is from a file.
    pub last: Option<u64>,
    /// That of each branch that has been left since the load. The others are all from the file.
    lasts: Shelf<Option<u64>>,
    /// Whether the file has the state of the handle allocator. A resume then keeps the world from
    /// issuing the handles of the dead again.
    pub has_allocator: bool,
    /// The entities of the file's last frame that are no members. This world can issue their handles.
    pub strangers: HashSet<E>,
    /// Those of the loaded frames.
    pub saved_outsiders: FrameRecordContainer<Outsiders<E>>,
    /// Those of this world.
    pub outsiders: Outsiders<E>,
}

impl<E> Default for Loaded<E> {
    fn default() -> Self {
        let (lasts, strangers, saved_outsiders, outsiders) = Default::default();
        Self { last: None, lasts, has_allocator: false, strangers, saved_outsiders, outsiders }
    }
}

impl<E> Loaded<E> {
    pub fn has(&self, frame: u64) -> bool {
        Some(frame) <= self.last
    }

    /// The outsiders that the values of a frame refer to.
    pub fn outsiders_in(&self, frame: u64) -> &[(String, E)] {
        match self.has(frame) {
            true => self.saved_outsiders.get(frame).map_or(&[], Vec::as_slice),
            false => &self.outsiders,
        }
    }

    /// [`Self::follow_range`] is to come after it.
    pub fn branch(&mut self, edit: BranchEdit) {
        self.saved_outsiders.branch(edit);
        match edit {
            BranchEdit::Keep { branch, .. } if self.last.is_some() => {
                self.lasts.put(branch, self.last, 0)
            }
            BranchEdit::Rejoin { branch, last } if self.last.is_some() => {
                self.last = self.lasts.take(branch).unwrap_or(Some(last));
            }
            BranchEdit::Drop { branch } => _ = self.lasts.take(branch),
            _ => {}
        }
    }

    pub fn clear(&mut self) {
        self.last = None;
        self.lasts.clear();
        self.strangers = HashSet::new();
        self.saved_outsiders.clear();
    }

    #[inline]
    pub fn follow_range(&mut self, range: Option<RangeInclusive<u64>>) {
        let Some(last) = self.last else { return };
        self.last =
            range.filter(|range| *range.start() <= last).map(|range| last.min(*range.end()));
        if self.last.is_none() {
            self.clear();
        }
    }
}
