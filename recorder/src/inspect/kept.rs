//! What lets a panel keep its answers from one of its frames to the next.

use super::line::Frame;
use super::lines::StepId;
use super::log::{Cursor, Log};
use super::store::{Store, Use};
use super::value::{Entity, Value};

impl<'a> Frame<'a> {
    /// In one recording, two frames with the same step are the same, and so are all before them.
    pub(crate) const fn step(self) -> StepId {
        self.step
    }

    /// The entities that have got another name or type, or have come back from the dead, since the call that has left
    /// `seen`. `None` if that is too long ago.
    pub(crate) fn revised(self, seen: &mut usize) -> Option<&'a [Entity]> {
        let Store { revised, earlier_revisions, .. } = self.store;
        revised.get(
            core::mem::replace(seen, earlier_revisions + revised.len())
                .checked_sub(*earlier_revisions)?..,
        )
    }

    /// The scope of the timeline that has recorded an entity, such as `rapier2d`.
    pub(crate) fn scope_of(self, entity: Entity) -> Option<&'a str> {
        Some(self.store.group_name(self.member(entity).ok()?.group).split_once('/')?.0)
    }

    pub(crate) fn has(self, entity: Entity) -> bool {
        self.member(entity).is_ok_and(|it| it.exists(self.step))
    }

    /// The entities of the recording that first appear after a step, on any branch.
    pub(crate) fn entities_after(
        self,
        step: Option<StepId>,
    ) -> impl Iterator<Item = Entity> + use<'a> {
        let all = self.store.entities.all();
        all[all.partition_point(|it| Some(it.first_step()) <= step)..].iter().map(|it| it.id)
    }

    /// The names of the components that an entity has had in any frame.
    pub(crate) fn types_of(self, entity: Entity) -> impl Iterator<Item = &'a str> + use<'a> {
        let components =
            self.member(entity).into_iter().flat_map(move |it| self.store.components(it));
        components.map(|(table, _)| &*table.ty.name)
    }

    /// How many types of component any frame has had.
    pub(crate) fn used_type_count(self) -> usize {
        self.store.tables.iter().filter(|table| table.logs().len() > 0).count()
    }

    /// The name of each of those, and a value: one of this frame if it has any, and otherwise the oldest.
    pub(crate) fn samples(self) -> impl Iterator<Item = (&'a str, Value)> + use<'a> {
        self.store.tables.iter().filter_map(move |table| {
            let read =
                |log: &Log, step| self.read(table, log.at(step, &mut Cursor::default()).row()?, "");
            let oldest =
                || table.logs().find_map(|log| read(log, log.next_step(&Cursor::default())?));
            let value = table.logs().find_map(|log| read(log, self.step)).or_else(oldest)?;
            Some((&*table.ty.name, value))
        })
    }

    /// A number for the type of its first event.
    pub(crate) fn first_event_type(self) -> usize {
        let table = self.events().next().map_or(0, |(_, event)| event.table as usize);
        self.store.tables[..table].iter().filter(|it| it.usage == Use::Events).count()
    }

    /// Makes `kept` the value at a path that is not empty. It reads that only if it has to.
    pub(crate) fn refresh(
        self,
        (entity, path): (Entity, &str),
        (kept, spare): (&mut Kept, &mut Cursor),
    ) {
        if kept.steps.is_some_and(|[first, last]| first <= self.step && self.step <= last) {
            return;
        }
        let Some((table, log, rest)) =
            self.member(entity).ok().and_then(|it| self.component(it, path))
        else {
            return *kept = Kept::default();
        };
        let cursor = log.at(self.step, spare);
        if kept.steps.is_none_or(|[first, _]| first != cursor.step()) {
            kept.value = cursor.row().and_then(|row| self.read(table, row, rest));
        }
        let last = log.next_step(cursor).map_or(self.steps.of(self.steps.last), |next| next - 1);
        kept.steps = Some([cursor.step(), last]);
    }
}

impl Value {
    /// Its own part that has the name of part `index` of `other`.
    pub(crate) fn counterpart(&self, other: &Self, index: usize) -> Option<&Self> {
        match (self, other) {
            (Self::List(own), Self::List(_)) => own.get(index),
            (Self::Map(own), Self::Map(others)) => {
                let (key, _) = others.get(index)?;
                Some(&own[own.binary_search_by(|it| it.0.order(key)).ok()?].1)
            }
            _ => {
                let (name, _) = other.fields().get(index)?;
                self.fields().iter().find(|it| it.0 == *name).map(|it| &it.1)
            }
        }
    }
}

/// A value that has been read, for as long as it holds.
#[derive(Default)]
pub(crate) struct Kept {
    pub value: Option<Value>,
    /// The first step that has it, and the last that is known to.
    steps: Option<[StepId; 2]>,
}

impl Kept {
    /// The step in which its component last changed.
    pub fn since(&self) -> StepId {
        self.steps.map_or(0, |[first, _]| first)
    }
}
