//! Which entity of one line is which of another.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::entities::Member;
use super::line::Frame;
use super::store::Store;
use super::value::Entity;

/// An entity on either side, or on both.
pub(super) type Pair<'a> = [Option<&'a Member>; 2];

pub(super) struct Pairs<'a> {
    stores: [&'a Store; 2],
    /// By side. Within one recording, an entity that is not here is its own partner.
    partners: [HashMap<Entity, Entity>; 2],
}

impl<'a> Pairs<'a> {
    /// For the entities of two frames. If one leads to the other, each is itself.
    pub fn of_frames(frames @ [first, second]: [Frame<'a>; 2]) -> Self {
        let are_in_line = first.steps.has(second.step) || second.steps.has(first.step);
        match core::ptr::eq(first.store, second.store) && are_in_line {
            true => Self { stores: [first.store; 2], partners: Default::default() },
            false => Self::of_lines(frames),
        }
    }

    /// For all entities of the lines of two frames. Those that a world gets in the same frame are paired in their order.
    /// If one side gets more, those with the same handle go first.
    pub fn of_lines(frames: [Frame<'a>; 2]) -> Self {
        let mut pairs = Self { stores: frames.map(|it| it.store), partners: Default::default() };
        let (start, mut births) =
            (frames[0].steps.first.max(frames[1].steps.first), BTreeMap::<_, [Vec<_>; 2]>::new());
        for (side, Frame { store, steps, .. }) in frames.into_iter().enumerate() {
            let is_shared = |member: &&Member| {
                pairs.is_within_one() && member.lifetime(frames[1 - side].steps).is_some()
            };
            for member in store.entities.all().iter().filter(|it| !is_shared(it)) {
                let Some((born, last)) = member.lifetime(steps).map(|it| it.into_inner()) else {
                    continue;
                };
                // One that has gone before the other side starts has no partner.
                let born = if last < start { born } else { born.max(start) };
                let same = births.entry((born, store.group_name(member.group))).or_default();
                same[side].push((member.id, member.handle(steps.of(born))));
            }
        }
        for [mut first, mut second] in births.into_values() {
            if first.len() != second.len() {
                let by_handle: HashMap<_, _> =
                    second.iter().filter_map(|&(id, handle)| Some((handle?, id))).collect();
                first.retain(|&(id, handle)| {
                    !handle.and_then(|it| by_handle.get(&it)).is_some_and(|&it| pairs.add([id, it]))
                });
                second.retain(|(id, _)| !pairs.partners[1].contains_key(id));
            }
            first
                .iter()
                .zip(&second)
                .for_each(|(first, second)| _ = pairs.add([first.0, second.0]));
        }
        pairs
    }

    /// Tells whether the second was still free.
    fn add(&mut self, [first, second]: [Entity; 2]) -> bool {
        self.partners[1].try_insert(second, first).is_ok()
            && self.partners[0].insert(first, second).is_none()
    }

    fn is_within_one(&self) -> bool {
        core::ptr::eq(self.stores[0], self.stores[1])
    }

    /// The members of the first side, and then those of the second. One that another index has is on no side.
    pub fn get(&self, index: usize) -> Option<Pair<'a>> {
        let [firsts, seconds] = self.stores.map(|it| it.entities.all());
        let Some(first) = firsts.get(index) else {
            let second = seconds.get(index - firsts.len()).filter(|_| !self.is_within_one())?;
            return Some([None, Some(second).filter(|it| !self.partners[1].contains_key(&it.id))]);
        };
        Some(match self.partners[0].get(&first.id) {
            Some(&partner) => [Some(first), self.stores[1].entities.get(partner)],
            None if !self.is_within_one() => [Some(first), None],
            None => [Some(first).filter(|it| !self.partners[1].contains_key(&it.id)); 2],
        })
    }

    /// What the first side calls an entity of `side`. Across recordings, both must have it.
    pub fn shared(&self, side: usize, entity: Entity) -> Option<Entity> {
        let partner =
            self.partners[side].get(&entity).map(|&it| if side == 0 { entity } else { it });
        partner.or(self.is_within_one().then_some(entity))
    }
}
