//! The rows of a file's tables, kept by entity. A file and a running game feed it alike.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::entities::{Entities, GroupId, Member, Place};
use super::lines::{StepId, Steps};
use super::log::Log;
use super::types::{Row, Type};
use super::value::{Entity, Value};
use crate::format::Role;
use crate::format::untyped::Declaration;
use crate::prefetch::Span;

/// A longer name is no use in a list.
const NAME_CHARS: usize = 100;

/// What the rows of a table are to a recording.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Components,
    /// Components of the only entity of their group.
    Values,
    /// The handles of the entities of a world, tracked or not.
    Entities,
    /// The handles of the actors of a clip.
    Cast,
    Events,
    /// The controller's own, which the summary reads.
    Notes,
    None,
}

pub(super) struct Table {
    pub ty: Type,
    pub usage: Use,
    group: GroupId,
    /// The path of what names an entity.
    name_path: Option<&'static str>,
    slots: Vec<Slot>,
    free: Vec<u32>,
    /// A history or a file finds a row by its *source*. This has the slot of each, or without components its key.
    by_source: Vec<Option<u32>>,
}

/// The row of one entity in one table.
struct Slot {
    entity: Entity,
    /// `None` while the entity has no row.
    source: Option<u32>,
    log: Log,
}

pub(super) struct Event {
    pub step: StepId,
    pub table: u32,
    /// It gives the order within a frame.
    key: u32,
    words: Box<[u32]>,
    tail: Box<[u8]>,
}

impl Event {
    pub fn row(&self) -> Row<'_> {
        (&self.words, &self.tail)
    }
}

struct Group {
    name: Arc<str>,
    has_handles: bool,
}

impl Group {
    fn is_resources(&self) -> bool {
        self.name.starts_with("resources/")
    }

    /// Whether handles of this meaning can lead to its entities.
    fn takes(&self, meaning: &str) -> bool {
        let is_rapier = self.name.starts_with("rapier");
        self.has_handles && !self.is_resources() && is_rapier == meaning.starts_with("rapier")
    }
}

#[derive(Default)]
pub(super) struct Store {
    pub tables: Vec<Table>,
    pub entities: Entities,
    /// In the order of their steps.
    pub events: VecDeque<Event>,
    groups: Vec<Group>,
    group_ids: HashMap<Arc<str>, GroupId>,
    /// How many tables have had a name. Those of a running game need not differ.
    namesakes: HashMap<(GroupId, String), usize>,
    /// Each entity that has got another name or type after its first step, or has come back from the dead.
    pub revised: Vec<Entity>,
    /// How many earlier ones are no longer listed.
    pub earlier_revisions: usize,
}

impl Store {
    pub fn declare(&mut self, declaration: &Declaration) {
        let Declaration { group, role, name, description } = declaration;
        let group = *self.group_ids.entry(Arc::from(&**group)).or_insert_with_key(|name| {
            self.groups.push(Group { name: name.clone(), has_handles: false });
            self.groups.len() as GroupId - 1
        });
        let usage = match (role, &**name) {
            (Role::Component, _) => Use::Components,
            (Role::Value, _) => Use::Values,
            (Role::Event, _) => Use::Events,
            _ if declaration.is_note() => Use::Notes,
            (Role::Own, "entities") => Use::Entities,
            (Role::Own, "cast") => Use::Cast,
            (Role::Own, _) => Use::None,
        };
        self.groups[group as usize].has_handles |= matches!(usage, Use::Entities | Use::Cast);
        let count = self.namesakes.entry((group, name.clone())).or_default();
        *count += usize::from(*role != Role::Own);
        let name = if *count > 1 && *role != Role::Own { &format!("{name}#{count}") } else { name };
        let ty = Type::new(Arc::from(&**name), description.clone());
        let name_path =
            if name == "Name" { Some("") } else { Some("name").filter(|it| ty.has_part(it)) };
        let (slots, free, by_source) = Default::default();
        let name_path = name_path.filter(|_| usage == Use::Components && !self.is_resources(group));
        self.tables.push(Table { ty, usage, group, name_path, slots, free, by_source });
    }

    fn is_resources(&self, group: GroupId) -> bool {
        self.groups[group as usize].is_resources()
    }

    pub fn group_name(&self, group: GroupId) -> &str {
        &self.groups[group as usize].name
    }

    fn slot_of(&self, table: u32, key: u32) -> Option<(Entity, u32)> {
        let member =
            self.entities.get(self.entities.of_key(self.tables[table as usize].group, key)?)?;
        let position = member.places.binary_search_by_key(&table, |it| it.table).ok()?;
        Some((member.id, member.places[position].slot))
    }

    /// The key of a row of components as that of an entity.
    fn entity_key(&self, table: u32, key: u32) -> u32 {
        if self.tables[table as usize].usage == Use::Values { 0 } else { key }
    }

    pub fn remove(&mut self, step: StepId, number: u32, key: u32) {
        let found = self.slot_of(number, self.entity_key(number, key));
        let table = &mut self.tables[number as usize];
        if table.usage == Use::Entities {
            self.entities.forget_handle((table.group, key), step);
        } else if let Some((entity, slot)) = found.filter(|&(_, slot)| table.unbind(slot)) {
            table.slots[slot as usize].log.remove(step);
            self.entities.get_mut(entity).into_iter().for_each(|it| it.count_row(step, false));
        }
    }

    /// Says that the row of `key` is the one from `source`, which is then to be [written](Self::write).
    pub fn bind(&mut self, step: StepId, number: u32, (key, source): (u32, u32)) {
        let target = match self.tables[number as usize].has_components() {
            true => self.bind_slot(step, number, (self.entity_key(number, key), source)),
            false => key,
        };
        let by_source = &mut self.tables[number as usize].by_source;
        by_source.resize(by_source.len().max(source as usize + 1), None);
        by_source[source as usize] = Some(target);
    }

    fn bind_slot(&mut self, step: StepId, table: u32, (key, source): (u32, u32)) -> u32 {
        let (entity, slot) =
            self.slot_of(table, key).unwrap_or_else(|| self.add_slot(step, table, key));
        let table = &mut self.tables[table as usize];
        if !table.unbind(slot)
            && let Some(member) = self.entities.get_mut(entity)
        {
            self.revised.extend(
                Some(entity).filter(|_| member.first_step() < step && !member.exists(step)),
            );
            member.count_row(step, true);
        }
        table.slots[slot as usize].source = Some(source);
        slot
    }

    fn add_slot(&mut self, step: StepId, number: u32, key: u32) -> (Entity, u32) {
        let Table { group, usage, .. } = self.tables[number as usize];
        let entity = self.entities.add(group, key, step);
        let name = match usage {
            Use::Values => Some(self.group_name(group).into()),
            _ => self.is_resources(group).then(|| "resources".into()),
        };
        let (table, new) =
            (&mut self.tables[number as usize], Slot { entity, source: None, log: Log::default() });
        let slot = table.free.pop().unwrap_or(table.slots.len() as u32);
        match table.slots.get_mut(slot as usize) {
            Some(free) => *free = new,
            None => table.slots.push(new),
        }
        if let Some(member) = self.entities.get_mut(entity) {
            let place = Place { table: number, slot };
            member.places.insert(member.places.partition_point(|&it| it < place), place);
            member.name = name.or(member.name.take());
            self.revised.extend(Some(entity).filter(|_| member.first_step() < step));
        }
        (entity, slot)
    }

    /// Without a tail, that stays as it is. Only a step that `adds_frame` has events.
    pub fn write(
        &mut self,
        (step, adds_frame): (StepId, bool),
        (number, source): (u32, u32),
        words: &[u32],
        tail: Option<&[u8]>,
    ) {
        let (table, row) = (&mut self.tables[number as usize], (words, tail.unwrap_or_default()));
        let read = |path| table.ty.read(row, path, &|_, bits| Value::Handle(bits));
        let Some(target) = table.by_source.get(source as usize).copied().flatten() else { return };
        match table.usage {
            Use::Components | Use::Values => {
                let Slot { entity, ref mut log, .. } = table.slots[target as usize];
                log.write(step, words, tail);
                // A name is in the tail, unless it is a variant.
                let is_named = tail.is_some() || !table.ty.description.has_tails();
                if let Some(name) = table.name_path.filter(|_| is_named).and_then(read) {
                    self.rename(entity, &name, step);
                }
            }
            Use::Entities => {
                if let Some(Value::Integer(handle)) = read("handle") {
                    self.entities.set_handle((table.group, target), handle as u64, step);
                }
            }
            Use::Cast => {
                for (_, name) in read("names").iter().flat_map(Value::parts) {
                    if let [(_, Value::Integer(handle)), (_, Value::Integer(key))] = *name.fields()
                    {
                        let actor = self.entities.add(table.group, key as u32, step);
                        self.entities.add_holder((table.group, handle as u64), actor);
                    }
                }
            }
            Use::Events if adds_frame => {
                let (words, tail) = (words.into(), row.1.into());
                self.events.push_back(Event { step, table: number, key: target, words, tail });
            }
            Use::Events | Use::Notes | Use::None => {}
        }
    }

    /// Called at the end of each step.
    pub fn sort_events(&mut self, step: StepId) {
        if self.events.back().is_some_and(|last| last.step == step) {
            let first = self.events.partition_point(|it| it.step < step);
            let mut new: Vec<_> = self.events.drain(first..).collect();
            new.sort_by_key(|it| (it.table, it.key));
            self.events.extend(new);
        }
    }

    fn rename(&mut self, entity: Entity, value: &Value, step: StepId) {
        let name = match value.inner() {
            Value::Text(text) if !text.is_empty() => &**text,
            Value::Variant(name, fields) if fields.is_empty() && &**name != "None" => name,
            _ => return,
        };
        let name = &name[..name.char_indices().nth(NAME_CHARS).map_or(name.len(), |(at, _)| at)];
        if let Some(member) =
            self.entities.get_mut(entity).filter(|it| it.name.as_deref() != Some(name))
        {
            member.name = Some(name.into());
            self.revised.extend(Some(entity).filter(|_| member.first_step() < step));
        }
    }

    /// The components that a member has ever had.
    pub fn components<'a>(
        &'a self,
        member: &'a Member,
    ) -> impl Iterator<Item = (&'a Table, &'a Log)> {
        member.places.iter().map(|place| {
            let table = &self.tables[place.table as usize];
            (table, &table.slots[place.slot as usize].log)
        })
    }

    /// The log at a place, if that is still the entity's.
    #[cfg(feature = "egui-036")]
    pub fn log(&self, entity: Entity, place: Place) -> Option<&Log> {
        let slot = &self.tables[place.table as usize].slots[place.slot as usize];
        (slot.entity == entity).then_some(&slot.log)
    }

    pub fn ask_for(&self, place: Place) {
        Span::new(&self.tables[place.table as usize].slots, 1).ask(place.slot as usize, 1);
    }

    /// Asks for the memory that writing some rows will need.
    pub fn ask_for_writing(&self, number: u32, sources: &[u32]) {
        let table = &self.tables[number as usize];
        let sources = sources.iter().filter(|_| table.has_components());
        let slots = sources.filter_map(|&source| *table.by_source.get(source as usize)?);
        slots.clone().for_each(|slot| self.ask_for(Place { table: number, slot }));
        slots.for_each(|slot| table.slots[slot as usize].log.ask_for_end());
    }

    /// Where a handle of some meaning in `from` leads at a step: into its own world if that can be, or else the first.
    pub fn holder(
        &self,
        from: Option<&Table>,
        (meaning, bits): (&str, u64),
        (step, steps): (StepId, Steps<'_>),
    ) -> Option<Entity> {
        let mut groups = from.map(|it| it.group).into_iter().chain(0..self.groups.len() as GroupId);
        let group = groups.find(|&it| self.groups[it as usize].takes(meaning))?;
        self.entities.holder((group, bits), step, steps)
    }

    /// Frees what only earlier steps need.
    pub fn discard_before(&mut self, step: StepId) {
        self.entities.discard_before(step, |place| {
            let table = &mut self.tables[place.table as usize];
            table.slots[place.slot as usize].log = Log::default();
            table.free.push(place.slot);
        });
        let slots = self.tables.iter_mut().flat_map(|table| &mut table.slots);
        slots.for_each(|slot| slot.log.discard_before(step));
        self.events.drain(..self.events.partition_point(|it| it.step < step));
        self.earlier_revisions += self.revised.drain(..self.revised.len() / 2).len();
    }
}

impl Table {
    pub const fn has_components(&self) -> bool {
        matches!(self.usage, Use::Components | Use::Values)
    }

    /// Those of all entities that have had a row.
    #[cfg(feature = "egui-036")]
    pub fn logs(&self) -> impl ExactSizeIterator<Item = &Log> {
        self.slots.iter().map(|slot| &slot.log)
    }

    /// Tells whether the slot had a row.
    fn unbind(&mut self, slot: u32) -> bool {
        let Some(source) = self.slots[slot as usize].source.take() else { return false };
        self.by_source[source as usize].take_if(|bound| *bound == slot);
        true
    }
}
