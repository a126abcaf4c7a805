//! Which entity of one line is which of another.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap};

use super::entities::Member;
use super::line::Frame;
use super::log::Cursor;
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
        let are_in_line = || first.steps.has(second.step) || second.steps.has(first.step);
        match core::ptr::eq(first.store, second.store) && are_in_line() {
            true => Self { stores: [first.store; 2], partners: Default::default() },
            false => Self::of_lines(frames),
        }
    }

    /// For all entities of the lines of two frames. Those that a world gets in the same frame are paired in their order.
    /// If one side gets more, those with the same values go first, and then those with the same types.
    pub fn of_lines(frames: [Frame<'a>; 2]) -> Self {
        let mut pairs = Self { stores: frames.map(|it| it.store), partners: Default::default() };
        let start = frames[0].steps.first.max(frames[1].steps.first);
        let mut births = BTreeMap::<_, [Vec<_>; 2]>::new();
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
                births.entry((born, store.group_name(member.group))).or_default()[side]
                    .push(member);
            }
        }
        let hasher = DefaultHashBuilder::default();
        for ((born, _), mut sides) in births {
            let is_uneven =
                sides[0].len() != sides[1].len() && sides.iter().all(|it| !it.is_empty());
            for has_values in [true, false].into_iter().filter(|_| is_uneven) {
                pairs.add_alike(&mut sides, |side, member| {
                    let (Frame { store, steps, .. }, spare) =
                        (frames[side], &mut Cursor::default());
                    let hashes = store.components(member).filter_map(|(table, log)| {
                        let row = Some(log.at(steps.of(born), spare).row()?);
                        Some(hasher.hash_one((
                            &table.ty.name,
                            row.filter(|_| has_values && !table.ty.has_handles),
                        )))
                    });
                    hashes.fold(0, u64::wrapping_add)
                });
            }
            sides[0]
                .iter()
                .zip(&sides[1])
                .for_each(|(first, second)| pairs.add(first.id, second.id));
        }
        pairs
    }

    /// Pairs those with the same hash in their order, and leaves the others.
    fn add_alike(
        &mut self,
        [firsts, seconds]: &mut [Vec<&Member>; 2],
        hash: impl Fn(usize, &Member) -> u64,
    ) {
        let mut by_hash = HashMap::<_, Vec<_>>::new();
        seconds
            .iter()
            .rev()
            .for_each(|second| by_hash.entry(hash(1, second)).or_default().push(second.id));
        firsts.retain(|first| {
            let partner = by_hash.get_mut(&hash(0, first)).and_then(Vec::pop);
            partner.inspect(|&second| self.add(first.id, second)).is_none()
        });
        seconds.retain(|second| !self.partners[1].contains_key(&second.id));
    }

    fn add(&mut self, first: Entity, second: Entity) {
        self.partners[0].insert(first, second);
        self.partners[1].insert(second, first);
    }

    pub fn is_within_one(&self) -> bool {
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
