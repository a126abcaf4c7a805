//! The memory of a mirror and its history: making room, giving it back, and counting it.

use super::{Buffers, Mirror};
use crate::buffer::{Buffer, Room};
use crate::memory::Footprint;
use crate::world::adapter::Adapter;
use crate::world::history::History;
use crate::world::rooms::Rooms;

impl<A: Adapter> Mirror<A> {
    /// Makes room, here and in the history.
    pub fn hold(&mut self, history: &mut History<A::Entity>, world: &mut A::World, rooms: Rooms) {
        // The first frame has made every entity a changed one.
        self.tables.changed.since_record.shrink();
        self.tables.changed.since_restore.shrink();
        self.survey(history, world, rooms.has_changes());
        self.fit(history, rooms);
        self.must_not_allocate = true;
        if let (Room::For(entities), true) = (rooms.ids, rooms.has_changes()) {
            self.adapter.reserve(world, entities);
        } else {
            self.adapter.reserve(world, 0);
        }
    }

    /// An upper bound on what [`Self::hold`] allocates for each entity, beside its values.
    pub fn bytes_per_entity(&self) -> usize {
        const BOOKKEEPING: usize = 256;
        let handle = size_of::<A::Entity>();
        BOOKKEEPING + 12 * handle + self.tables.count() * (handle + 4) + self.links.len() * 24
    }

    /// Frees the room that is not in use, here and in the history.
    pub fn shrink(&mut self, history: &mut History<A::Entity>) {
        self.fit(history, Rooms::LEAST);
        self.adapter.shrink();
        history.columns_mut().iter_mut().for_each(|it| it.values_mut().fit_heap(Room::Least));
    }

    /// Frees what only a frame needed that has just been undone.
    pub fn free_undone(&mut self, history: &mut History<A::Entity>, least_ids: usize) {
        let has_unsettled = history.has_unsettled_ids() || history.has_unsettled_rows();
        if has_unsettled && !self.tables.has_gaps() {
            self.shorten(history, least_ids);
        }
    }

    /// See [`History::shorten`]. The tables are to have no gaps. The next census finds again those whose ids have gone.
    pub fn shorten(&mut self, history: &mut History<A::Entity>, least_ids: usize) {
        let known = history.lives().ids().len();
        if history.shorten(least_ids) {
            self.placement.clear();
        }
        let ids = history.lives().ids().len();
        if ids < known {
            self.census.forget_from(&mut self.tables, ids);
            self.directory.shorten(ids);
            self.links.iter_mut().for_each(|link| link.holders.shorten(ids));
        }
        self.buffers.allocator.clear();
        self.shrink(history);
    }

    pub fn fit(&mut self, history: &mut History<A::Entity>, rooms: Rooms) {
        history.fit(rooms, self.tables.count());
        self.placement.fit(rooms, history.columns_mut());
        self.tables.fit(rooms);
        self.census.fit(rooms.each);
        self.directory.fit(history.lives(), rooms);
        self.links.iter_mut().for_each(|link| link.holders.fit(rooms.ids));
        let Buffers { ids, exceptions, revivals, order, handles, allocator, .. } =
            &mut self.buffers;
        ids.fit(rooms.changed);
        exceptions.fit(rooms.changed);
        revivals.fit(rooms.changed);
        allocator.fit(rooms.changed.beyond(allocator.len() + 2));
        if A::ARRANGES {
            let room = if rooms.has_changes() { rooms.ids } else { rooms.changed };
            order.fit(room);
            handles.fit(room);
        }
    }

    /// The footprint of each column.
    pub fn column_footprints(
        &self,
        history: &History<A::Entity>,
    ) -> impl Iterator<Item = Footprint> {
        let living = self.tables.living_count();
        (0..self.links.len()).map(move |column| history.column_footprint(column, living))
    }

    /// The footprint of all else, here and in the history.
    pub fn entity_footprint(&self, history: &History<A::Entity>) -> Footprint {
        let Buffers {
            ids,
            types,
            gained,
            tables,
            exceptions,
            revivals,
            order,
            handles,
            allocator,
            news,
        } = &self.buffers;
        let buffers =
            ids.bytes() + exceptions.bytes() + revivals.bytes() + order.bytes() + handles.bytes();
        let (lives, living) = (history.lives(), self.tables.living_count());
        #[cfg(feature = "file")]
        let loaded = self.loaded.strangers.allocation_size();
        #[cfg(not(feature = "file"))]
        let loaded = 0;
        Footprint {
            fixed: self.links.bytes()
                + self.recorded_types.bytes()
                + self.unsteady.bytes()
                + types.bytes()
                + gained.bytes()
                + tables.bytes(),
            history: loaded,
            spare: buffers + news.bytes(),
        } + self.placement.footprint()
            + Footprint::fixed(self.marks.bytes())
            + self.links.iter().map(|link| link.holders.footprint()).sum()
            + allocator.fixed_footprint()
            + history.footprint(living)
            + self.tables.footprint(lives, living)
            + self.directory.footprint(lives, living)
            + self.census.footprint()
            + self.adapter.footprint()
    }
}
