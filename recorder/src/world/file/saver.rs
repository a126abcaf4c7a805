//! Writing what has changed in a history since the last frame that a file has.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::tables::{
    SavedAllocator, SavedEntity, SavedOutsiders, SavedSince, SavedUnrecorded, WorldTables,
};
use crate::bits::ones;
use crate::format::{Catalog, KEYS, Output, Result, Walk};
use crate::heap::Heap;
use crate::index::EntityId;
use crate::world::adapter::Adapter;
use crate::world::by_id::ById;
use crate::world::history::{History, Serial, State, WORD_TYPES, Watches};
use crate::world::mirror::Mirror;

pub struct HistorySaver<E> {
    tables: WorldTables,
    /// Only an inspector takes a world whose handles are no numbers. It then gets no table of them.
    to_bits: Option<fn(E) -> u64>,
    known: ById<Known>,
    /// For each word of presence, the types that the file has of each entity.
    types: Vec<ById<u32>>,
    next_key: u32,
    /// By the tables of the world, whose own numbers mean nothing to another.
    batches: HashMap<u32, u32>,
    outsiders: SavedOutsiders,
    unrecorded: SavedUnrecorded,
    has_begun: bool,
    walk: Option<PastWalk>,
    /// Only kept for their memory.
    changed: Vec<EntityId>,
    allocator: Vec<u64>,
}

/// The last entity with some id that the file has had.
#[derive(Clone, Copy, Default)]
struct Known {
    serial: Option<Serial>,
    key: u32,
    is_present: bool,
    is_immune: bool,
}

struct PastWalk {
    /// Where the cursor was, and what the history was noting its changes in.
    left: u64,
    watches: Watches,
    /// The births of those that are no members, which a seek passes over. The next is last.
    births: Vec<(u64, EntityId)>,
}

impl<E: Copy + Eq> HistorySaver<E> {
    pub fn new(
        catalog: &mut Catalog,
        history: &History<E>,
        to_bits: Option<fn(E) -> u64>,
    ) -> Result<Self> {
        Ok(Self {
            tables: WorldTables::new(catalog, history.columns())?,
            to_bits,
            known: ById::new(),
            types: Vec::new(),
            next_key: 0,
            batches: HashMap::new(),
            outsiders: Vec::new(),
            unrecorded: Vec::new(),
            has_begun: false,
            walk: None,
            changed: Vec::new(),
            allocator: Vec::new(),
        })
    }

    pub fn group(&self) -> &str {
        &self.tables.group
    }

    /// The key of an entity that the file has had.
    pub fn key(&self, id: EntityId, serial: Option<Serial>) -> Option<u32> {
        self.known
            .get(id)
            .filter(|known| serial.is_some() && known.serial == serial)
            .map(|it| it.key)
    }

    pub fn save<A: Adapter<Entity = E>>(
        &mut self,
        (history, mirror): (&mut History<E>, &Mirror<A>),
        output: &mut Output,
        (frame, walk): (u64, Walk),
    ) -> Result {
        // A timeline that was added to a game late has no earlier frames.
        if !history.range().is_some_and(|range| range.contains(&frame)) {
            return Ok(());
        } else if walk == Walk::Live {
            debug_assert_eq!(history.cursor(), frame);
            return self.save_frame(history, mirror, output);
        }
        let mut walk = self.walk.take().unwrap_or_else(|| {
            let lives = history.lives();
            let others = lives.ids().filter(|&id| !lives.is_member(id));
            let mut births: Vec<_> = others.filter_map(|id| Some((lives.born(id)?, id))).collect();
            births.sort_unstable_by(|a, b| b.cmp(a));
            let mut watches = Watches::default();
            history.swap_watches(&mut watches);
            PastWalk { left: history.cursor(), watches, births }
        });
        history.seek_all(frame, &mut |_| ());
        while let Some((_, id)) = walk.births.pop_if(|(born, _)| *born <= frame) {
            self.changed.push(id);
        }
        self.walk = Some(walk);
        self.save_frame(history, mirror, output)
    }

    /// See [`Part::end_walk`](crate::format::Part::end_walk).
    pub fn end_walk(&mut self, history: &mut History<E>, goes_live: bool) {
        let Some(PastWalk { left, mut watches, .. }) = self.walk.take() else { return };
        history.seek_all(left, &mut |_| ());
        history.columns_mut().iter_mut().for_each(|column| column.values_mut().reach_lists());
        match goes_live {
            true => history.add_watches(watches),
            false => history.swap_watches(&mut watches),
        }
    }

    fn save_frame<A: Adapter<Entity = E>>(
        &mut self,
        history: &mut History<E>,
        mirror: &Mirror<A>,
        output: &mut Output,
    ) -> Result {
        let (frame, is_first) = (history.cursor(), !core::mem::replace(&mut self.has_begun, true));
        self.tables.follow(&mut output.catalog, history.columns())?;
        self.types.resize_with(history.columns().len().div_ceil(WORD_TYPES), ById::new);
        let mut changed = core::mem::take(&mut self.changed);
        history.take_changed(&mut changed, output.shares_watches);
        if is_first {
            if self.to_bits.is_some() {
                output.declare(self.tables.entities);
            }
            changed.extend(history.lives().ids());
        }
        // A budget can have taken back the last ids.
        let ids = history.lives().ids().len();
        changed.extend((ids..self.known.len()).map(EntityId::new));
        // In this order the keys ascend, and entities that were spawned together stay together.
        changed.sort_unstable_by_key(|&id| (history.lives().serial(id), id));
        changed.dedup();
        let mortal = changed.iter().filter_map(|&id| {
            let known = self.known.get(id).filter(|it| it.is_present && it.is_immune)?;
            let is_gone =
                known.serial == history.lives().serial(id) && history.state(id) == State::Absent;
            (is_gone && !mirror.entry(id).is_immune).then_some((known.key, &()))
        });
        let mut mortal: Vec<_> = mortal.collect();
        mortal.sort_unstable();
        output.set_passing(self.tables.mortal, mortal.into_iter())?;
        changed.drain(..).try_for_each(|id| self.save_entity(history, output, id))?;
        self.known.truncate(ids);
        self.changed = changed;

        let columns = history.columns_mut().iter_mut().zip(&self.tables.columns);
        for (column, &table) in columns.filter(|(column, _)| column.covers(frame)) {
            column.values_mut().save(table, output)?;
        }
        let columns = history.columns().iter().zip(&self.tables.columns);
        let late = columns.clone().filter(|_| is_first).filter_map(|(column, &table)| {
            let since = column.since().filter(|since| (1..=frame).contains(since))?;
            Some((output.number(table)? as u32, since))
        });
        let late: SavedSince = late.collect();
        if !late.is_empty() {
            output.set(self.tables.since, (0, 0), &late)?;
        }
        let unrecorded = columns.filter(|(column, _)| !column.covers(frame));
        let unrecorded = unrecorded.filter_map(|(_, &table)| Some(output.number(table)? as u32));
        if !unrecorded.clone().eq(self.unrecorded.iter().copied()) {
            self.unrecorded = unrecorded.collect();
            output.set(self.tables.unrecorded, (0, 0), &self.unrecorded)?;
        }
        let present = |id| self.known.get(id).filter(|known| known.is_present);
        let mut jumping: Vec<_> =
            history.newest_teleports().filter_map(present).map(|it| (it.key, &())).collect();
        jumping.sort_unstable();
        jumping.dedup();
        output.set_passing(self.tables.teleports, jumping.into_iter())?;

        if (history.take_allocator_change(output.shares_watches) || is_first)
            && !output.catalog.is_lenient
        {
            let is_saved = history.read_allocator(&mut self.allocator);
            let state: SavedAllocator = is_saved.then(|| core::mem::take(&mut self.allocator));
            output.set(self.tables.allocator, (0, 0), &state)?;
            self.allocator = state.unwrap_or_default();
        }
        let Some(to_bits) = self.to_bits else { return Ok(()) };
        let outsiders =
            mirror.loaded.outsiders_in(frame).iter().map(|(name, it)| (name, to_bits(*it)));
        if !outsiders.clone().eq(self.outsiders.iter().map(|(name, bits)| (name, *bits))) {
            self.outsiders = outsiders.map(|(name, bits)| (name.clone(), bits)).collect();
            output.set(self.tables.outsiders, (0, 0), &self.outsiders)?;
        }
        Ok(())
    }

    fn save_entity(
        &mut self,
        history: &mut History<E>,
        output: &mut Output,
        id: EntityId,
    ) -> Result {
        let mut known = self.known.get(id).copied().unwrap_or_default();
        let serial = history.lives().serial(id).filter(|_| history.state(id) != State::Absent);
        if known.is_present && known.serial != serial {
            self.save_types(history, output, (id, known.key), false)?;
            if self.to_bits.is_some() {
                output.remove(self.tables.entities, known.key);
            }
        }
        known.is_present = serial.is_some();
        if known.is_present {
            if known.serial != serial {
                (known.serial, known.key) = (serial, KEYS.check(self.next_key)? as u32);
                self.next_key += 1;
            }
            known.is_immune = history.state(id) == State::Immune;
            self.save_handle(history, output, (id, known.key))?;
            self.save_types(history, output, (id, known.key), true)?;
        }
        self.known.set(id, known, Known::default());
        Ok(())
    }

    fn save_handle(
        &mut self,
        history: &History<E>,
        output: &mut Output,
        (id, key): (EntityId, u32),
    ) -> Result {
        let Some(to_bits) = self.to_bits else { return Ok(()) };
        let (location, batches) =
            (history.location(id).unwrap_or_default(), self.batches.len() as u32);
        let entity = SavedEntity {
            handle: to_bits(history.names().get(id)),
            is_immune: history.state(id) == State::Immune,
            batch: *self.batches.entry(location.table).or_insert(batches),
            position: location.position,
        };
        output.set(self.tables.entities, (key, id.0), &entity)
    }

    /// Any of its rows may be another now, so each is bound anew.
    fn save_types(
        &mut self,
        history: &mut History<E>,
        output: &mut Output,
        (id, key): (EntityId, u32),
        is_present: bool,
    ) -> Result {
        let slot = history.slot(id).filter(|_| is_present);
        for (word, types) in self.types.iter_mut().enumerate() {
            let (old, new) = (types.get(id).copied().unwrap_or(0), history.presence(slot, word));
            types.set(id, new, 0);
            for column in ones((old | new).into()).map(|bit| word * WORD_TYPES + bit) {
                let (table, row) = (self.tables.columns[column], history.present_row(slot, column));
                let values = history.columns_mut()[column].values_mut();
                match row {
                    None => output.remove(table, key),
                    Some(row) if values.ty().width > 0 => values.bind((table, output), key, row),
                    Some(_) => {
                        output.bind(table, key, id.0);
                        output.write(table, id.0, &[], &Heap::new())?;
                    }
                }
            }
        }
        Ok(())
    }
}
