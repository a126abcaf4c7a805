//! The questions that can be asked of a branch, and of one of its frames.

use alloc::sync::Arc;
use core::fmt;
use core::ops::{RangeBounds, RangeInclusive};

use super::entities::Member;
use super::lines::{StepId, Steps};
use super::log::{Cursor, Log};
use super::path;
use super::store::{Event, Store, Table};
use super::types::Row;
use super::value::{Entity, Value};
use super::walk::Walk;
use crate::container::span_within;
use crate::error::Error;

/// The frames of one branch of a [`Recording`](super::Recording), from the first that it has.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub(super) store: &'a Store,
    /// `None` if nothing is recorded.
    pub(super) steps: Option<Steps<'a>>,
}

/// One frame of a [`Line`].
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub(super) store: &'a Store,
    pub(super) steps: Steps<'a>,
    pub(super) step: StepId,
    number: u64,
}

impl<'a> Line<'a> {
    /// The numbers of its frames. `None` for a game that has recorded nothing yet.
    #[must_use]
    pub fn range(self) -> Option<RangeInclusive<u64>> {
        self.steps.map(|steps| steps.first..=steps.last)
    }

    /// One of its frames.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] and [`Error::NothingRecorded`].
    pub fn frame(self, number: u64) -> Result<Frame<'a>, Error> {
        Error::check_frame(number, self.range())?;
        Ok(Frame::new(self.store, self.steps.ok_or(Error::NothingRecorded)?, number))
    }

    /// The entities that any of its frames has, as they first appear.
    pub fn entities(self) -> impl Iterator<Item = Entity> + use<'a> {
        let members = self.store.entities.all().iter();
        members
            .filter(move |it| self.steps.and_then(|steps| it.lifetime(steps)).is_some())
            .map(|it| it.id)
    }

    /// The first of its entities that has this [name](super::Recording::name).
    #[must_use]
    pub fn by_name(self, name: &str) -> Option<Entity> {
        let mut named =
            self.store.entities.all().iter().filter(|it| it.name.as_deref() == Some(name));
        named.find(|it| self.lifetime(it.id).is_some()).map(|it| it.id)
    }

    /// The first and the last frame that have an entity, if any does. Immunity or a recall can leave a gap between them.
    #[must_use]
    pub fn lifetime(self, entity: Entity) -> Option<RangeInclusive<u64>> {
        self.store.entities.get(entity)?.lifetime(self.steps?)
    }

    /// The value at a [path](super#paths) in the first of `frames`, and then in each in which it changes. It is
    /// `None` while there is no such entity, component or part.
    ///
    /// ```
    /// use recorder::inspect::Value;
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let mut playback = PlaybackController::new(Recorder::new());
    /// [5_u8, 5, 7, 7, 2].iter_mut().try_for_each(|lives| playback.update(lives))?;
    ///
    /// let line = playback.inspect()?.line();
    /// let entity = line.entities().next().unwrap();
    /// let lives = line.series(entity, "u8", 1..)?.map(|(frame, it)| (frame, it.unwrap()));
    /// assert!(lives.eq([(1, 5), (2, 7), (4, 2)].map(|(frame, it)| (frame, Value::Integer(it)))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownEntity`], [`Error::UnknownField`], [`Error::OutOfRange`], [`Error::EmptySpan`] and
    /// [`Error::NothingRecorded`].
    pub fn series<'p, R: RangeBounds<u64>>(
        self,
        entity: Entity,
        path: &'p str,
        frames: R,
    ) -> Result<impl Iterator<Item = (u64, Option<Value>)> + use<'a, 'p, R>, Error> {
        let (first, last) = span_within(self.range(), &frames)?;
        let start = self.frame(first)?;
        let member = start.member(entity)?;
        let component = start.component(member, path);
        if !component.is_some_and(|(table, _, rest)| table.ty.has_part(rest)) {
            start.check_path(path)?;
        }
        let mut walk = match component {
            None if path.is_empty() => {
                Walk::new(member, self.store.components(member), start.steps)
            }
            _ => Walk::new(
                member,
                component.map(|(table, log, _)| (table, log)).into_iter(),
                start.steps,
            ),
        };
        let (mut next, mut given) = (Some(first), None);
        Ok(core::iter::from_fn(move || {
            loop {
                let frame = Frame::new(self.store, start.steps, next.filter(|&it| it <= last)?);
                walk.go_to(frame.number);
                next = walk.next_frame();
                let mut rows =
                    walk.components.iter().filter_map(|it| Some((it.table, it.cursor.row()?)));
                let value = match component {
                    Some((.., rest)) => {
                        rows.next().and_then(|(table, row)| frame.read(table, row, rest))
                    }
                    None => {
                        let components = rows.filter_map(|(table, row)| frame.named(table, row));
                        (path.is_empty() && member.exists(frame.step))
                            .then(|| Value::Struct(components.collect()))
                    }
                };
                if given.as_ref() != Some(&value) {
                    given = Some(value.clone());
                    return Some((frame.number, value));
                }
            }
        }))
    }

    /// The last frame up to and with `frame` in which the value at a [path](super#paths) differs from that in the frame
    /// before. To come or go is a change, but to be in the first frame is not.
    ///
    /// # Errors
    /// Those of [`series`](Self::series).
    pub fn last_change(self, entity: Entity, path: &str, frame: u64) -> Result<Option<u64>, Error> {
        // A log is read forward, so this looks at ever longer spans.
        let (first, mut last, mut len) = (self.frame(frame)?.steps.first, frame, 16_u64);
        loop {
            let start = last.saturating_sub(len).max(first);
            match self.series(entity, path, start..=last)?.skip(1).last() {
                None if start > first => (last, len) = (start, len.saturating_mul(4)),
                change => return Ok(change.map(|(frame, _)| frame)),
            }
        }
    }

    /// The first frame after `frame` in which it differs, likewise.
    ///
    /// # Errors
    /// Those of [`series`](Self::series).
    pub fn next_change(self, entity: Entity, path: &str, frame: u64) -> Result<Option<u64>, Error> {
        Ok(self.series(entity, path, frame..)?.nth(1).map(|(frame, _)| frame))
    }

    /// The events of some frames, each with its frame and the name of its type. Within a frame they are by type, and then in their order.
    ///
    /// # Errors
    /// [`Error::OutOfRange`], [`Error::EmptySpan`] and [`Error::NothingRecorded`].
    pub fn events<R: RangeBounds<u64>>(
        self,
        frames: R,
    ) -> Result<impl Iterator<Item = (u64, &'a str, Value)> + use<'a, R>, Error> {
        let (first, last) = span_within(self.range(), &frames)?;
        let next = move |frame: &Frame<'a>| self.next_with_events(frame.number.checked_add(1)?);
        let frames = core::iter::successors(self.next_with_events(first), next);
        Ok(frames.take_while(move |it| it.number <= last).flat_map(|frame| {
            frame.events().filter_map(move |(table, event)| {
                Some((frame.number, &*table.ty.name, frame.read(table, event.row(), "")?))
            })
        }))
    }

    /// The first frame from `frame` on that has an event.
    pub(crate) fn next_with_events(self, mut frame: u64) -> Option<Frame<'a>> {
        let (events, steps) = (&self.store.events, self.steps.filter(|it| frame <= it.last)?);
        loop {
            let from = steps.of(frame.max(steps.first));
            let step = events.get(events.partition_point(|it| it.step < from))?.step;
            frame = steps.frame_from(step)?;
            if steps.of(frame) == step {
                return Some(Frame::new(self.store, steps, frame));
            }
        }
    }
}

impl<'a> Frame<'a> {
    pub(super) fn new(store: &'a Store, steps: Steps<'a>, number: u64) -> Self {
        Self { store, steps, step: steps.of(number), number }
    }

    /// Which frame it is.
    #[must_use]
    pub const fn number(self) -> u64 {
        self.number
    }

    /// The entities that have a recorded component in it, as they first appeared. One that is immune to time has none.
    pub fn entities(self) -> impl Iterator<Item = Entity> + use<'a> {
        let members =
            self.store.entities.all().iter().take_while(move |it| it.first_step() <= self.step);
        members.filter(move |it| it.exists(self.step)).map(|it| it.id)
    }

    /// The entity that had a handle of the game's in this frame. hecs and Bevy give those bits with `to_bits`.
    #[must_use]
    pub fn by_handle(self, handle: impl Into<u64>) -> Option<Entity> {
        let holder = self.store.holder(None, ("", handle.into()), (self.step, self.steps))?;
        self.store.entities.get(holder).filter(|it| it.exists(self.step)).map(|it| it.id)
    }

    /// The bits of the handle that an entity has in this frame, if it has one.
    #[must_use]
    pub fn handle_of(self, entity: Entity) -> Option<u64> {
        self.store.entities.get(entity)?.handle(self.step)
    }

    /// The value at a [path](super#paths). `None` if this frame has no such entity, component or part.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] if the recording has no such entity, and [`Error::UnknownField`] if none of its types can have that part.
    pub fn get(self, entity: Entity, path: &str) -> Result<Option<Value>, Error> {
        let (member, spare) = (self.member(entity)?, &mut Cursor::default());
        if path.is_empty() {
            let components = self
                .store
                .components(member)
                .filter_map(|(table, log)| self.named(table, log.at(self.step, spare).row()?));
            return Ok(member.exists(self.step).then(|| Value::Struct(components.collect())));
        }
        let read = |(table, log, rest): (_, &Log, _)| {
            self.read(table, log.at(self.step, spare).row()?, rest)
        };
        let value = self.component(member, path).and_then(read);
        if value.is_some() { Ok(value) } else { self.check_path(path).map(|()| None) }
    }

    pub(super) fn member(self, entity: Entity) -> Result<&'a Member, Error> {
        self.store.entities.get(entity).ok_or(Error::UnknownEntity)
    }

    /// The component that `path` starts with, and the rest of that.
    pub(super) fn component<'p>(
        self,
        member: &'a Member,
        path: &'p str,
    ) -> Option<(&'a Table, &'a Log, &'p str)> {
        let components = self.store.components(member).map(|it| (&*it.0.ty.name, it));
        path::find_field(path, components).map(|((table, log), rest)| (table, log, rest))
    }

    fn check_path(self, path: &str) -> Result<(), Error> {
        let mut types = self.store.tables.iter().filter(|it| it.has_components()).map(|it| &it.ty);
        let is_known = path.is_empty()
            || types
                .any(|ty| path::after_field(path, &ty.name).is_some_and(|rest| ty.has_part(rest)));
        if is_known { Ok(()) } else { Err(Error::UnknownField(path.into())) }
    }

    pub(super) fn holder(self, table: &Table, meaning: &str, bits: u64) -> Option<Entity> {
        self.store.holder(Some(table), (meaning, bits), (self.step, self.steps))
    }

    pub(super) fn read(self, table: &Table, row: Row<'_>, path: &str) -> Option<Value> {
        let resolve = |meaning: &str, bits| {
            self.holder(table, meaning, bits).map_or(Value::Handle(bits), Value::Entity)
        };
        table.ty.read(row, path, &resolve)
    }

    /// A component, as a field of its entity.
    fn named(self, table: &Table, row: Row<'_>) -> Option<(Arc<str>, Value)> {
        Some((table.ty.name.clone(), self.read(table, row, "")?))
    }

    pub(super) fn events(self) -> impl Iterator<Item = (&'a Table, &'a Event)> + use<'a> {
        let Store { events, tables, .. } = self.store;
        let own = events.range(events.partition_point(|it| it.step < self.step)..);
        own.take_while(move |it| it.step == self.step).map(|it| (&tables[it.table as usize], it))
    }
}

impl fmt::Debug for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Line").field(&self.range()).finish()
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Frame").field(&self.number).finish()
    }
}
