//! Giving a crowd of new doubles their components type by type, where the adapter allows.

use alloc::vec::Vec;
use core::ops::Range;

use super::Mirror;
use crate::bits::ones;
use crate::index::EntityId;
use crate::schema::{Fields, Hook};
use crate::timeline::Playhead;
use crate::values::Moment;
use crate::world::adapter::Adapter;
use crate::world::component::{Live, NewValue, Recipients};
use crate::world::history::{CROWD, History, WORD_TYPES};

impl<A: Adapter> Mirror<A> {
    /// Whether an entity is a double that has only just been spawned, with nothing. No census has found it.
    #[inline]
    pub(super) fn is_empty_double(&self, id: EntityId) -> bool {
        let entry = self.tables[id];
        self.is_second && !A::CASCADES && entry.is_alive && entry.location().is_none()
    }

    /// The changed entities right after the one at `model`, as long as they are empty doubles of its types.
    pub(super) fn alike_after(&self, history: &History<A::Entity>, model: usize) -> Range<usize> {
        let (own, words) =
            (history.slot(self.changed()[model]), self.links.len().div_ceil(WORD_TYPES));
        let is_alike = |&&id: &&EntityId| {
            let slot = history.slot(id);
            self.is_empty_double(id)
                && (0..words).all(|it| history.presence(slot, it) == history.presence(own, it))
        };
        model + 1..model + 1 + self.changed()[model + 1..].iter().take_while(is_alike).count()
    }

    /// Gives some [alike](Self::alike_after) their components, and tells whether it has.
    pub(super) fn insert_batch(
        &mut self,
        history: &mut History<A::Entity>,
        world: &mut A::World,
        alike: Range<usize>,
        Playhead { frame, handles: others, .. }: Playhead<'_>,
    ) -> bool {
        if alike.len() < CROWD {
            return false;
        }
        let ids = self.changed()[alike].to_vec();
        let entities: Vec<_> = ids.iter().map(|&id| self.handle(id)).collect();
        if !self.adapter.begin_batch(world, &entities) {
            return false;
        }
        if super::resume::has_hooks(history) {
            ids.iter().for_each(|&id| self.tables[id].is_paused = true);
        }
        let slots: Vec<_> = ids.iter().filter_map(|&id| history.slot(id)).collect();
        let (handles, mut rows) = (self.directory.mapping().before(&others), Vec::new());
        let moment = Moment { frame, fraction: 0.0, handles: &handles, fields: Fields::Shown };
        let mut live = Live { adapter: &mut self.adapter, world };
        for (word, links) in self.links.chunks_mut(WORD_TYPES).enumerate() {
            for bit in ones(history.presence(slots.first().copied(), word).into()) {
                let (link, column) =
                    (&mut links[bit], &mut history.columns_mut()[word * WORD_TYPES + bit]);
                if !column.is_active() {
                    continue;
                }
                rows.clear();
                rows.extend(slots.iter().filter_map(|&slot| column.row(slot)));
                debug_assert_eq!(rows.len(), entities.len());
                let hook = column.ty().has_hooks.then_some(Hook::Pause);
                column.values_mut().build_all(moment, &rows, &mut |words, reader, handles| {
                    let new = NewValue { words, reader, handles, hook };
                    link.component.insert(&mut live, Recipients::Batch(&entities), new);
                });
            }
        }
        true
    }
}
