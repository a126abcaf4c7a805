//! What a [follower](crate::world::history::Follower) needs of its source, and of its own history.

use super::History;
use crate::bits::ones;
use crate::index::{EntityId, Slot};
use crate::track::Track;
use crate::world::history::column::Column;
use crate::world::history::cuts::Cuts;
use crate::world::history::slots::{Location, WORD_TYPES};

/// The source.
impl<E: Copy + Eq> History<E> {
    pub const fn cuts(&self) -> &Cuts {
        &self.cuts
    }

    pub const fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Those of owners and of presence.
    pub fn slot_tracks(&mut self) -> (&mut Track, &mut [Track]) {
        self.slots.tracks_mut()
    }

    pub fn teleports_to(&self, frame: u64) -> impl Iterator<Item = EntityId> {
        self.teleports.at(frame).copied()
    }
}

/// The follower's own. Its one frame is 0, and is never committed, so nothing is logged.
impl<E: Copy + Eq> History<E> {
    pub fn with_one_frame() -> Self {
        Self { range: Some(0..=0), ..Self::new() }
    }

    /// Takes the values as the source has them now. Every entity is to be [shown](Self::show) again.
    pub fn copy_columns(&mut self, source: &mut Self) {
        for column in &source.columns[self.columns.len()..] {
            self.columns.push(Column::new(column.ty().clone(), self.retention));
            self.slots.add_types(self.columns.len());
        }
        self.columns.iter_mut().zip(&mut source.columns).for_each(|(own, source)| own.copy(source));
    }

    /// Tells whether any column has become active.
    pub fn follow_columns(&mut self, source: &mut Self, moment: (u64, f32)) -> bool {
        let pairs = self.columns.iter_mut().zip(&mut source.columns);
        pairs.fold(false, |is_new, (own, source)| own.follow(source, moment) | is_new)
    }

    /// Gives an entity `types`, but not yet [their rows](Self::share_rows). Returns its slot, and whether
    /// it had other types.
    pub fn show(
        &mut self,
        (id, name): (EntityId, E),
        location: Location,
        types: impl Iterator<Item = u32>,
    ) -> (Slot, bool) {
        let slot = self.slots.slot(id).unwrap_or_else(|| self.slots.take(id, 0, 0));
        self.names.set(id, name);
        self.slots.set_owner(slot, id, location);
        (slot, self.show_types(slot, types))
    }

    #[inline]
    fn show_types(&mut self, slot: Slot, types: impl Iterator<Item = u32>) -> bool {
        let mut is_reshaped = false;
        for ((word, columns), new) in self.columns.chunks_mut(WORD_TYPES).enumerate().zip(types) {
            let old = self.slots.presence(slot, word);
            ones((old & !new).into()).for_each(|bit| columns[bit].share_row(slot, None));
            self.slots.set_presence(slot, word, new);
            is_reshaped |= old != new;
        }
        is_reshaped
    }

    /// Takes slots here, each with one of `source`, and gives them the rows of that for the types that they have.
    pub fn share_rows(&mut self, source: &Self, pairs: &[(Slot, Slot)]) {
        let columns = self.columns.chunks_mut(WORD_TYPES).zip(source.columns.chunks(WORD_TYPES));
        for (word, (columns, sources)) in columns.enumerate() {
            let types = |slot| self.slots.presence(slot, word);
            for bit in ones(pairs.iter().fold(0, |any, &(own, _)| any | types(own)).into()) {
                let (column, source) = (&mut columns[bit], &sources[bit]);
                for &(own, slot) in pairs.iter().filter(|(own, _)| types(*own) >> bit & 1 == 1) {
                    column.share_row(own, source.row(slot));
                }
            }
        }
    }

    /// Makes an entity absent. It stays a member until [`Self::forget_hidden`].
    pub fn hide(&mut self, id: EntityId) {
        let Some(slot) = self.slots.slot(id) else { return };
        self.show_types(slot, core::iter::repeat(0));
        self.record_absence(id);
    }

    pub fn forget_hidden(&mut self) {
        self.lives.discard_before(0, &mut self.expired);
    }

    pub fn show_teleport(&mut self, id: EntityId) {
        self.teleports.push(1, id);
    }

    pub fn forget_teleports(&mut self) {
        self.teleports.clear();
    }
}
