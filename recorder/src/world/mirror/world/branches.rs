//! Following a history that changes its branch.

use super::Mirror;
use crate::branch::BranchEdit;
use crate::world::adapter::Adapter;
use crate::world::history::History;

impl<A: Adapter> Mirror<A> {
    /// The world is not touched. An entity that only other branches have is not found by its handle,
    /// which many of them are likely to share.
    pub fn branch(&mut self, history: &mut History<A::Entity>, edit: BranchEdit) {
        match edit {
            BranchEdit::Keep { branch, frame } => {
                if frame != history.cursor() {
                    self.left.get_or_insert((branch, history.cursor()));
                }
                self.move_cursor(history, frame);
                let (mut unborn, living) =
                    (core::mem::take(&mut self.buffers.ids), self.tables.all_ids());
                unborn.clear();
                history.keep(branch, living, &mut |id| unborn.push(id));
                for &id in unborn.iter().filter(|&&id| history.lives().serial(id).is_some()) {
                    match self.tables[id].is_alive {
                        true => self.tables.changed.insert(id),
                        false => self.directory.unlist(id),
                    }
                }
                self.buffers.ids = unborn;
                let links = self.links.iter_mut().zip(history.columns());
                links.filter(|(_, column)| !column.is_active()).for_each(|(link, _)| link.clear());
            }
            BranchEdit::Rejoin { branch, .. } => {
                let mut reborn = core::mem::take(&mut self.buffers.ids);
                reborn.clear();
                history.rejoin(branch, &mut |id| reborn.push(id));
                for &id in reborn.iter().filter(|&&id| history.lives().serial(id).is_some()) {
                    self.directory.relist(id, self.tables[id].is_alive);
                }
                self.buffers.ids = reborn;
                if let Some((_, frame)) = self.left.take_if(|(left, _)| *left == branch) {
                    self.move_cursor(history, frame);
                }
            }
            BranchEdit::Drop { branch } => history.drop_future(branch),
        }
        #[cfg(feature = "file")]
        self.loaded.branch(edit);
        self.follow_range(history);
    }

    /// Moves the history to a whole frame, and leaves the world to the next restore.
    pub fn move_cursor(&mut self, history: &mut History<A::Entity>, frame: u64) {
        self.seek_entities(history, frame);
        self.seek_columns(history, 0.0);
    }
}
