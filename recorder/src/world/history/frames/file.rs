//! What saving and loading need of a history, beyond what recording does.

use alloc::vec::Vec;
use core::mem::swap;

use super::History;
use crate::index::EntityId;
use crate::retention::Retention;
use crate::track::RowSet;
use crate::world::history::column::Column;
use crate::world::id_set::IdSet;

/// What a history notes its changes in, for one file. The default notes nothing.
#[derive(Default)]
pub struct Watches {
    entities: Option<IdSet>,
    allocator: Option<RowSet>,
    columns: Vec<Option<RowSet>>,
}

impl<E: Copy + Eq> History<E> {
    /// An empty history of the same types.
    pub fn empty_twin(&self, retention: Retention) -> Self {
        let mut twin = Self::new();
        // A view of this one is not to mistake the twin for it.
        (twin.lives, twin.cuts) = (self.lives.successor(), self.cuts);
        twin.cuts.add_whole();
        twin.configure(retention);
        twin.columns.extend(self.columns.iter().map(|it| Column::new(it.ty().clone(), retention)));
        (1..=twin.columns.len()).for_each(|types| twin.slots.add_types(types));
        twin
    }

    pub fn swap_watches(&mut self, watches: &mut Watches) {
        swap(&mut self.watch, &mut watches.entities);
        swap(&mut self.allocator.watch, &mut watches.allocator);
        watches.columns.resize_with(self.columns.len(), || None);
        let columns = self.columns.iter_mut().map(|column| column.values_mut().watch());
        columns.zip(&mut watches.columns).for_each(|(own, other)| swap(own, other));
    }

    /// Goes on watching for those that `watches` were for too.
    pub fn add_watches(&mut self, watches: Watches) {
        if let Some(other) = watches.entities {
            let own = self.watch.get_or_insert_default();
            other.as_slice().iter().for_each(|&id| own.insert(id));
        }
        RowSet::merge(&mut self.allocator.watch, watches.allocator);
        let columns = self.columns.iter_mut().map(|column| column.values_mut().watch());
        columns.zip(watches.columns).for_each(|(own, other)| RowSet::merge(own, other));
    }

    /// Adds to `ids` the entities that the watch has seen change, and starts to watch if it has not. A watch that
    /// `is_shared` goes on listing them.
    pub fn take_changed(&mut self, ids: &mut Vec<EntityId>, is_shared: bool) {
        let watch = self.watch.get_or_insert_default();
        ids.extend_from_slice(watch.as_slice());
        if !is_shared {
            watch.clear();
        }
    }

    /// Likewise, whether the allocator at the cursor may differ from that of the last call.
    pub fn take_allocator_change(&mut self, is_shared: bool) -> bool {
        self.allocator.seek(self.cursor);
        let has_changed = self.allocator.watch.as_ref().is_none_or(|watch| !watch.is_empty());
        if has_changed && !is_shared {
            self.allocator.watch.get_or_insert_with(RowSet::new).clear();
        }
        has_changed
    }

    /// Moves all but the allocator to a frame. `changed` is as for [`Self::seek_entities`].
    pub fn seek_all(&mut self, frame: u64, changed: &mut dyn FnMut(EntityId)) {
        self.seek_entities(frame, changed, &mut |_| ());
        self.columns.iter_mut().for_each(|column| _ = column.seek(frame, 0.0));
    }

    /// Like [`Self::begin`], for only the columns that a file has by then.
    pub fn begin_some(&mut self, frame: u64, has_column: impl Fn(usize) -> bool) {
        self.begin_entities(frame);
        let columns = self.columns.iter_mut().enumerate().filter(|(index, _)| has_column(*index));
        columns.for_each(|(_, column)| _ = column.begin(frame));
    }
}
