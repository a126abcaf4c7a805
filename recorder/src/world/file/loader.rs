//! Recording a history from the tables of a file, as a mirror would from a world.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::tables::{
    SavedAllocator, SavedEntity, SavedOutsiders, SavedSince, SavedUnrecorded, WorldTables,
    read_handle,
};
use crate::branch::BranchEdit;
use crate::container::FrameRecordContainer;
use crate::format::{Catalog, Error, Input, Result, Rows, ensure};
use crate::index::{EntityId, Row};
use crate::memory::Footprint;
use crate::world::adapter::SavedHandles;
use crate::world::by_id::ById;
use crate::world::history::{AllocatorState, History, Location, WORD_TYPES};
use crate::world::id_set::IdSet;
use crate::world::loaded::Outsiders;

/// Set in the table of each loaded location. It is then no table of the world, and only a resume
/// puts entities in its order.
const LOADED_TABLE: u32 = 1 << 31;

/// Slots are passed on within a batch, and within this many kinds of those.
const MOST_BATCHES: u32 = 4096;

/// Invariant: an id is in use while its entity is a member, or has a row in the file.
pub struct HistoryLoader<E> {
    pub history: History<E>,
    pub outsiders: FrameRecordContainer<Outsiders<E>>,
    tables: WorldTables,
    handles: SavedHandles<E>,
    ids: HashMap<u32, EntityId>,
    entries: ById<Entry>,
    /// By the rows of the table of entities: their ids, and the words of their types.
    by_row: Vec<EntityId>,
    types: Vec<u32>,
    /// By column, the entity of each row of its table.
    owners: Vec<Vec<EntityId>>,
    unrecorded: SavedUnrecorded,
    /// The entities that the next frame has to record.
    changed: IdSet,
    /// Only kept for its memory.
    pairs: Vec<(u32, Row)>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u32,
    /// In the table of entities.
    row: Option<u32>,
    is_immune: bool,
    /// Whether a step that is no aside has had it. Only those then tell how the game last saw it.
    was_played: bool,
}

const NO_OWNER: &str = "a component belongs to no entity in time";

impl<E: Copy + Eq> HistoryLoader<E> {
    pub fn new(catalog: &mut Catalog, like: &History<E>, handles: SavedHandles<E>) -> Result<Self> {
        Ok(Self {
            history: like.empty_twin(catalog.retention),
            outsiders: FrameRecordContainer::new(),
            tables: WorldTables::new(catalog, like.columns())?,
            handles,
            ids: HashMap::new(),
            entries: ById::new(),
            by_row: Vec::new(),
            types: Vec::new(),
            owners: alloc::vec![Vec::new(); like.columns().len()],
            unrecorded: Vec::new(),
            changed: IdSet::default(),
            pairs: Vec::new(),
        })
    }

    pub fn group(&self) -> &str {
        &self.tables.group
    }

    /// The entity of a key, if the history still has it.
    pub fn id(&self, key: u32) -> Option<EntityId> {
        self.ids.get(&key).copied()
    }

    /// The entities by the name that each last had, in the order of their births. Branches can share a name.
    pub fn by_name(&self) -> HashMap<E, Vec<EntityId>>
    where
        E: core::hash::Hash,
    {
        let (lives, mut by_name) = (self.history.lives(), HashMap::<_, Vec<_>>::new());
        let mut ids: Vec<_> = self.ids.values().copied().collect();
        ids.sort_unstable_by_key(|&id| (lives.born(id), lives.serial(id)));
        ids.into_iter()
            .for_each(|id| by_name.entry(self.history.names().get(id)).or_default().push(id));
        by_name
    }

    /// Takes what tells whether each entity was last seen immune.
    pub fn take_immunity(&mut self) -> impl Fn(EntityId) -> bool + use<E> {
        let entries = core::mem::replace(&mut self.entries, ById::new());
        move |id| entries[id].is_immune
    }

    pub fn read(&mut self, input: &mut Input) -> Result {
        if let Some(unrecorded) = input.changed(self.tables.unrecorded)? {
            self.unrecorded = unrecorded;
        }
        let tables = &input.tables;
        let is_first = self.history.range().is_none();
        self.go_to_end();
        self.history.begin_some(input.frame, |column| {
            let number = tables.number(self.tables.columns[column]);
            number.is_some_and(|number| !self.unrecorded.contains(&(number as u32)))
        });
        if is_first {
            self.read_since(input)?;
        }
        if input.is_whole {
            (0..self.by_row.len() as u32).for_each(|row| self.unlist(row));
        }
        if let Some(entities) = input.tables.get(self.tables.entities) {
            self.follow_rows(input, entities)?;
        }
        self.record_entities(input)?;
        self.record_values(input)?;
        for &row in input.tables.get(self.tables.teleports).iter().flat_map(|it| &it.file.came) {
            let key = input.tables.get(self.tables.teleports).map(|it| it.file.key(row));
            key.and_then(|key| self.id(key))
                .into_iter()
                .for_each(|id| self.history.record_teleport(id));
        }
        if let Some(rows) = input.tables.get(self.tables.mortal) {
            for id in rows.file.came.iter().filter_map(|&row| self.ids.get(&rows.file.key(row))) {
                self.entries[*id].is_immune = false;
            }
        }
        if let Some(saved) = input.changed::<SavedOutsiders>(self.tables.outsiders)? {
            let outsiders =
                saved.into_iter().map(|(name, bits)| Ok((name, read_handle(&self.handles, bits)?)));
            self.outsiders.set(input.frame, outsiders.collect::<Result<_>>()?);
        }
        self.history.commit(match &input.changed::<SavedAllocator>(self.tables.allocator)? {
            Some(Some(state)) => AllocatorState::Saved(state),
            Some(None) => AllocatorState::Unknown,
            None => AllocatorState::Unchanged,
        });
        Ok(())
    }

    fn read_since(&mut self, input: &mut Input) -> Result {
        let late: SavedSince = input.only(self.tables.since)?.unwrap_or_default();
        for (column, &table) in self.history.columns_mut().iter_mut().zip(&self.tables.columns) {
            let own = late.iter().find(|it| Some(it.0 as usize) == input.tables.number(table));
            column.cover_from(own.map_or(0, |it| it.1));
        }
        Ok(())
    }

    const fn words(&self) -> usize {
        self.owners.len().div_ceil(WORD_TYPES)
    }

    fn types(&mut self, row: u32) -> &mut [u32] {
        let words = self.words();
        &mut self.types[row as usize * words..][..words]
    }

    fn unlist(&mut self, row: u32) {
        let id = self.by_row[row as usize];
        if self.entries.get(id).is_some_and(|entry| entry.row == Some(row)) {
            self.entries[id].row = None;
            self.types(row).fill(0);
            self.changed.insert(id);
        }
    }

    /// Gives an entity a type, or takes that from it.
    fn set_type(&mut self, id: EntityId, column: usize, has: bool) -> Result {
        let row = self.entries[id].row.ok_or(Error::Corrupt(NO_OWNER))?;
        let (word, bit) = (&mut self.types(row)[column / WORD_TYPES], 1 << (column % WORD_TYPES));
        ensure((*word & bit != 0) != has, "an entity has a component twice")?;
        *word ^= bit;
        self.changed.insert(id);
        Ok(())
    }

    /// Finds out who has come and gone, and with which types.
    fn follow_rows(&mut self, input: &Input, entities: Rows<'_>) -> Result {
        let columns = |this: &Self, column: usize| input.tables.get(this.tables.columns[column]);
        for column in 0..self.owners.len() {
            for &(row, _) in columns(self, column).iter().flat_map(|rows| &rows.file.went) {
                self.set_type(self.owners[column][row as usize], column, false)?;
            }
        }
        for &(row, _) in &entities.file.went {
            ensure(self.types(row).iter().all(|&word| word == 0), NO_OWNER)?;
            self.unlist(row);
        }
        for &row in &entities.file.came {
            let key = entities.file.key(row);
            let id = *self.ids.entry(key).or_insert_with(|| {
                let id = self.history.lives_mut().add();
                self.entries.set(id, Entry { key, ..Entry::default() }, Entry::default());
                id
            });
            ensure(self.entries[id].row.replace(row).is_none(), "two entities have one key")?;
            self.by_row.resize(self.by_row.len().max(row as usize + 1), id);
            self.types.resize(self.by_row.len() * self.words(), 0);
            self.by_row[row as usize] = id;
        }
        entities.written().for_each(|row| self.changed.insert(self.by_row[row as usize]));
        for column in 0..self.owners.len() {
            let Some(rows) = columns(self, column) else { continue };
            for &row in &rows.file.came {
                let id = self.id(rows.file.key(row)).ok_or(Error::Corrupt(NO_OWNER))?;
                ensure(self.history.columns()[column].is_active(), NO_OWNER)?;
                self.set_type(id, column, true)?;
                let owners = &mut self.owners[column];
                owners.resize(owners.len().max(row as usize + 1), id);
                owners[row as usize] = id;
            }
        }
        Ok(())
    }

    fn record_entities(&mut self, Input { tables, importer, line, .. }: &mut Input) -> Result {
        let words = self.words();
        for &id in self.changed.as_slice() {
            let Some((row, entities)) = self.entries[id].row.zip(tables.get(self.tables.entities))
            else {
                continue;
            };
            let SavedEntity { handle, is_immune, batch, position } = entities.get(row, importer)?;
            let (handle, types) =
                (read_handle(&self.handles, handle)?, &self.types[row as usize * words..][..words]);
            ensure(!is_immune || types.iter().all(|&word| word == 0), NO_OWNER)?;
            let location = Location { table: batch | LOADED_TABLE, position };
            self.history.record_entity(
                (id, handle),
                is_immune,
                types,
                (batch % MOST_BATCHES, Some(location)),
            );
            self.history.record_name(id, handle);
            let entry = &mut self.entries[id];
            if !line.is_aside || !entry.was_played {
                (entry.is_immune, entry.was_played) = (is_immune, !line.is_aside);
            }
        }
        for index in 0..self.changed.as_slice().len() {
            let id = self.changed.as_slice()[index];
            if self.entries[id].row.is_none() && self.history.lives().serial(id).is_some() {
                self.history.record_absence(id);
                self.release_if_unused(id);
            }
        }
        self.changed.clear();
        Ok(())
    }

    fn record_values(&mut self, Input { tables, importer, .. }: &mut Input) -> Result {
        for (column, owners) in self.owners.iter().enumerate() {
            let Some(rows) = tables.get(self.tables.columns[column]) else { continue };
            self.pairs.clear();
            for row in rows.written() {
                let slot = owners.get(row as usize).and_then(|&id| self.history.slot(id));
                self.pairs.push((
                    row,
                    self.history.present_row(slot, column).ok_or(Error::Corrupt(NO_OWNER))?,
                ));
            }
            self.history.columns_mut()[column].values_mut().load(rows, &self.pairs, importer)?;
        }
        Ok(())
    }

    fn release_if_unused(&mut self, id: EntityId) {
        let (Entry { key, row, .. }, lives) = (self.entries[id], self.history.lives_mut());
        if row.is_none() && !lives.is_member(id) && lives.serial(id).is_some() {
            lives.release(id);
            self.ids.remove(&key);
        }
    }

    fn release_expired(&mut self) {
        while let Some(id) = self.history.pop_expired() {
            self.release_if_unused(id);
        }
    }

    pub fn truncate_after(&mut self, frame: u64) {
        let Self { history, changed, entries, .. } = self;
        history.seek_all(frame, &mut |id| changed.insert(id));
        let living = self.by_row.iter().copied().filter(|&id| entries[id].row.is_some());
        history.truncate(true, living, &mut |id| changed.insert(id));
        self.outsiders.truncate_after(frame);
        self.release_expired();
    }

    /// Moves the cursor to the newest frame, which a change of branch leaves it before.
    pub fn go_to_end(&mut self) {
        if let Some(last) =
            self.history.range().map(|it| *it.end()).filter(|&it| it != self.history.cursor())
        {
            self.history.seek_all(last, &mut |id| self.changed.insert(id));
        }
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        let Self { history, changed, .. } = self;
        match edit {
            BranchEdit::Keep { branch, frame } => {
                history.seek_all(frame, &mut |id| changed.insert(id));
                history.keep(branch, self.by_row.iter().copied(), &mut |_| ());
            }
            BranchEdit::Rejoin { branch, .. } => history.rejoin(branch, &mut |_| ()),
            BranchEdit::Drop { branch } => history.drop_future(branch),
        }
        self.outsiders.branch(edit);
        self.release_expired();
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.history.discard_before(frame);
        self.outsiders.discard_before(frame);
        self.release_expired();
    }

    pub fn footprint(&self) -> Footprint {
        let (history, living) = (&self.history, self.by_row.len());
        let columns = (0..self.owners.len()).map(|column| history.column_footprint(column, living));
        let own =
            history.lives().apportion(self.entries.bytes() + self.ids.allocation_size(), living);
        columns.sum::<Footprint>() + history.footprint(living) + own
    }
}
