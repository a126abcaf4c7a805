//! Setting the later frames of a history aside, and taking them back.

use alloc::vec::Vec;

use super::{Future, History};
use crate::branch::{Branch, BranchEdit};
use crate::buffer::Buffer;
use crate::index::EntityId;
use crate::settled::Settled;
use crate::world::history::column::Column;

impl<E> Future<E> {
    pub(super) fn bytes(&self) -> usize {
        let columns = self.columns.iter().map(|(_, it)| it.values().footprint(0, 0).total());
        self.births.bytes() + self.columns.bytes() + columns.sum::<usize>()
    }
}

impl<E: Copy + Eq> History<E> {
    /// Sets aside the frames after the cursor. The arguments are as for [`Self::truncate`].
    pub fn keep(
        &mut self,
        branch: Branch,
        living: impl Iterator<Item = EntityId>,
        unborn: &mut dyn FnMut(EntityId),
    ) {
        let ((first, last), frame) = (self.frame_being_recorded(), self.cursor);
        let mut future = Future { last, births: Vec::new(), columns: Vec::new() };
        self.lives.keep(branch, living, &mut |id| {
            future.births.push((id, self.names.get(id)));
            unborn(super::note(&mut self.watch, id));
        });
        future.births.shrink_to_fit();
        for (index, column) in self.columns.iter_mut().enumerate() {
            if !column.covers(frame) && column.covers(last) {
                let empty = Column::new(column.ty().clone(), self.retention);
                future.columns.push((index, core::mem::replace(column, empty)));
            }
        }
        self.edit_parts(BranchEdit::Keep { branch, frame });
        self.range = Some(first..=frame);
        self.cuts.add_whole();
        let bytes = future.bytes();
        self.futures.put(branch, future, bytes);
    }

    /// Undoes [`Self::keep`], and calls `reborn` with each entity that is born in those frames.
    pub fn rejoin(&mut self, branch: Branch, reborn: &mut dyn FnMut(EntityId)) {
        let Some(Future { last, births, columns }) = self.futures.take(branch) else { return };
        debug_assert_eq!(self.frame_being_recorded().1, self.cursor);
        self.lives.rejoin(branch);
        for (id, name) in births {
            self.names.set(id, name);
            reborn(id);
        }
        self.edit_parts(BranchEdit::Rejoin { branch, last });
        columns.into_iter().for_each(|(index, column)| self.columns[index] = column);
        self.range = self.range().map(|range| *range.start()..=last);
    }

    pub fn drop_future(&mut self, branch: Branch) {
        let edit = BranchEdit::Drop { branch };
        self.futures.take(branch);
        self.lives.drop_future(branch, &mut self.expired);
        self.edit_parts(edit);
        // It may have grown from one that has a whole column.
        self.futures.change_all(|future, bytes| {
            future.columns.iter_mut().for_each(|(_, column)| column.values_mut().branch(edit));
            *bytes = future.bytes();
        });
    }

    fn edit_parts(&mut self, edit: BranchEdit) {
        if !matches!(edit, BranchEdit::Drop { .. }) {
            self.settled_ids = Settled::at(self.lives.ids().len());
        }
        self.columns.iter_mut().for_each(|column| column.values_mut().branch(edit));
        self.names.branch(edit);
        self.slots.branch(edit);
        self.allocator.branch(edit);
        self.teleports.branch(edit);
    }
}
