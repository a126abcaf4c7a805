//! What a [follower](crate::world::history::Follower) needs of its source, and of its own history.

use super::History;
use crate::bits::ones;
use crate::index::{EntityId, Slot};
use crate::track::Track;
use crate::world::history::column::Column;
use crate::world::history::lives::State;
use crate::world::history::slots::{Location, WORD_TYPES};

/// The source.
impl<E: Copy + Eq> History<E> {
    /// It changes whenever frames that were recorded are replaced.
    pub const fn cuts(&self) -> u32 {
        self.cuts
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
    pub fn copy_columns(&mut self, source: &Self) {
        for column in &source.columns[self.columns.len()..] {
            self.columns.push(Column::new(column.ty().clone(), self.retention));
            self.slots.add_types(self.columns.len());
        }
        self.columns.iter_mut().zip(&source.columns).for_each(|(own, source)| own.copy(source));
    }

    /// Tells whether any column has become active.
    pub fn follow_columns(&mut self, source: &mut Self, moment: (u64, f32)) -> bool {
        let pairs = self.columns.iter_mut().zip(&mut source.columns);
        pairs.fold(false, |is_new, (own, source)| own.follow(source, moment) | is_new)
    }

    /// Gives an entity `types`, with the rows of a slot of the source. Those that it had are only looked up
    /// again if they `may_have_moved`. Tells whether it had other types.
    pub fn show(
        &mut self,
        (id, name): (EntityId, E),
        location: Location,
        types: impl Iterator<Item = u32>,
        (source, source_slot, may_have_moved): (&Self, Slot, bool),
    ) -> bool {
        let slot = self.slots.slot(id).unwrap_or_else(|| {
            self.lives.record(id, State::Tracked, 0, 0);
            self.slots.take(id, 0, 0)
        });
        self.names.set(id, name);
        self.slots.set_owner(slot, id, location);
        let mut is_reshaped = false;
        for (word, new) in types.enumerate() {
            let old = self.slots.presence(slot, word);
            for bit in ones(if may_have_moved { old | new } else { old ^ new }.into()) {
                let column = word * WORD_TYPES + bit;
                let row = source.columns[column].row(source_slot).filter(|_| new >> bit & 1 == 1);
                self.columns[column].share_row(slot, row);
            }
            self.slots.set_presence(slot, word, new);
            is_reshaped |= old != new;
        }
        is_reshaped
    }

    /// Makes an entity absent. It stays a member until [`Self::forget_hidden`].
    pub fn hide(&mut self, id: EntityId) {
        let Some(slot) = self.slots.slot(id) else { return };
        for (word, columns) in self.columns.chunks_mut(WORD_TYPES).enumerate() {
            ones(self.slots.presence(slot, word).into())
                .for_each(|bit| columns[bit].share_row(slot, None));
            self.slots.set_presence(slot, word, 0);
        }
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
