//! How two frames differ, and where two lines first do.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;

use super::line::{Frame, Line};
use super::log::{Cursor, are_equal};
use super::pairs::{Pair, Pairs};
use super::path;
use super::store::Table;
use super::types::Row;
use super::value::{Entity, Value};
use super::walk::Walk;
use crate::error::Error;

/// One part that differs between two frames. `Display` writes it as `#3 Body.speed: 1.0 -> 2.5`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity in each of the two, if it is there. For an event, both are `None`.
    pub entities: [Option<Entity>; 2],
    /// The [path](super#paths) of the part, which is empty if only one has the entity. For an event it starts with the type,
    /// and its position among those of the frame.
    pub path: String,
    /// The part in each of the two, if it is there. An element that only one list has is `None` in the other, where a later one may
    /// have its index. A handle in either is the entity as the first side has it.
    pub values: [Option<Value>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.entities {
            [Some(entity), _] | [_, Some(entity)] => write!(f, "{entity}")?,
            [None, None] => f.write_str("event")?,
        }
        let [first, second] = self.values.each_ref().map(|it| match it {
            Some(value) => value as &dyn fmt::Display,
            None => &"absent",
        });
        write!(
            f,
            "{}{}: {first} -> {second}",
            if self.path.is_empty() { "" } else { " " },
            self.path
        )
    }
}

impl<'a> Frame<'a> {
    /// The smallest parts that differ between this frame and any other, by entity. Two with the same number are
    /// also compared in their events.
    ///
    /// Across two recordings, types and fields match by name. There and after a fork, entities that appear in the same frame match
    /// in their order. Across recordings, all handles that lead to no entity of both count as equal.
    pub fn diff(self, other: Self) -> impl Iterator<Item = Difference> + use<'a> {
        let pairs = Pairs::of_frames([self, other]);
        let comparison = Comparison { frames: [self, other], pairs: &pairs };
        let events =
            if self.number() == other.number() { comparison.of_events() } else { Vec::new() };
        let (mut spares, mut indices) = (Default::default(), 0..);
        let of_next = move || {
            let pair = pairs.get(indices.next()?)?;
            Some(Comparison { frames: [self, other], pairs: &pairs }.of_entity(pair, &mut spares))
        };
        core::iter::from_fn(of_next).flatten().chain(events)
    }
}

impl<'a> Line<'a> {
    /// The first frame in which this line and another differ, among those that both have, and the first of its
    /// [differences](Frame::diff). The other may be a branch, or be of another recording.
    ///
    /// ```
    /// use recorder::{PlaybackController, Recorder};
    ///
    /// let [mut a, mut b] = [(); 2].map(|()| PlaybackController::new(Recorder::new()));
    /// (0..50_i32).try_for_each(|mut x| a.update(&mut x))?;
    /// (0..50_i32).try_for_each(|x| b.update(&mut x.min(30)))?;
    ///
    /// let (frame, difference) = a.inspect()?.line().first_difference(b.inspect()?.line())?.unwrap();
    /// assert_eq!((frame, &*difference.to_string()), (31, "#0 i32: 31 -> 30"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if they have no frame in common, and [`Error::NothingRecorded`].
    pub fn first_difference(self, other: Self) -> Result<Option<(u64, Difference)>, Error> {
        let (own, others) = self.steps.zip(other.steps).ok_or(Error::NothingRecorded)?;
        let frames_at = |frame| Ok::<_, Error>([self.frame(frame)?, other.frame(frame)?]);
        let (first, mut last) = (own.first.max(others.first), own.last.min(others.last));
        let (pairs, mut found) = (&Pairs::of_lines(frames_at(first)?), None);
        // Each entity is followed only up to the earliest difference so far.
        for pair in (0..).map_while(|index| pairs.get(index)) {
            let mut walks = [(pair[0], self.store, own), (pair[1], other.store, others)].map(
                |(member, store, steps)| {
                    member.map(|it| Walk::new(it, store.components(it), steps))
                },
            );
            let (mut next, alike) = (Some(first), alike_components(&walks));
            while let Some(frame) = next.filter(|&it| it < last || (it == last && found.is_none()))
            {
                walks.iter_mut().flatten().for_each(|walk| walk.go_to(frame));
                if !alike.as_ref().is_some_and(|alike| have_moved_alike(&walks, alike))
                    && let comparison = (Comparison { frames: frames_at(frame)?, pairs })
                    && let Some(difference) = comparison.of_walks(&walks).into_iter().next()
                {
                    (last, found) = (frame, Some(difference));
                }
                next = walks.iter().flatten().filter_map(Walk::next_frame).min();
            }
        }
        let with_events = |from| {
            [self, other].iter().filter_map(|it| Some(it.next_with_events(from)?.number())).min()
        };
        let mut next = with_events(first);
        while let Some(frame) = next.filter(|&it| it < last || (it == last && found.is_none())) {
            let differences = Comparison { frames: frames_at(frame)?, pairs }.of_events();
            if let Some(difference) = differences.into_iter().next() {
                return Ok(Some((frame, difference)));
            }
            next = frame.checked_add(1).and_then(with_events);
        }
        Ok(found.map(|difference| (last, difference)))
    }
}

/// Whether equal bits in two tables are equal values.
fn are_alike(table: &Table, other: &Table) -> bool {
    let (ty, other_ty) = (&table.ty, &other.ty);
    core::ptr::eq(table, other)
        || (!ty.has_handles && ty.name == other_ty.name && ty.description == other_ty.description)
}

fn is_same(row: Row<'_>, other: Row<'_>) -> bool {
    are_equal(row.0, other.0) && are_equal(row.1, other.1)
}

/// Whether each component of two walks is [alike](are_alike), if they have as many.
fn alike_components(walks: &[Option<Walk<'_>>; 2]) -> Option<Vec<bool>> {
    let [Some(first), Some(second)] = walks else { return None };
    let both = first.components.iter().zip(&second.components);
    (first.components.len() == second.components.len())
        .then(|| both.map(|(a, b)| are_alike(a.table, b.table)).collect())
}

/// Whether the bits alone show that the last move has made no difference.
fn have_moved_alike(walks: &[Option<Walk<'_>>; 2], alike: &[bool]) -> bool {
    let [Some(first), Some(second)] = walks else { return false };
    first.components.iter().zip(&second.components).zip(alike).all(|((a, b), &are_alike)| {
        !(a.has_moved || b.has_moved)
            || (are_alike && a.cursor.row().zip(b.cursor.row()).is_some_and(|(a, b)| is_same(a, b)))
    })
}

/// The components that one side has of an entity.
type Rows<'a> = Vec<(&'a Table, Row<'a>)>;

#[derive(Clone, Copy)]
struct Comparison<'a> {
    frames: [Frame<'a>; 2],
    pairs: &'a Pairs<'a>,
}

impl Comparison<'_> {
    /// `spares` are only kept for their memory.
    fn of_entity(self, pair: Pair<'_>, spares: &mut [Vec<Cursor>; 2]) -> Vec<Difference> {
        let members = [0, 1].map(|side| pair[side].filter(|it| it.exists(self.frames[side].step)));
        let earlier = self.frames[0].step.min(self.frames[1].step);
        let is_still = |member| {
            self.frames[0].store.components(member).all(|(_, log)| log.last_step() <= earlier)
        };
        match members {
            [None, None] => return Vec::new(),
            [Some(member), Some(other)] if core::ptr::eq(member, other) && is_still(member) => {
                return Vec::new();
            }
            _ => {}
        }
        let [first, second] = spares;
        let sides = [(0, first), (1, second)].map(|(side, spares)| {
            let (Frame { store, step, .. }, member) = (self.frames[side], members[side]?);
            spares.resize_with(spares.len().max(member.places.len()), Cursor::default);
            let components = store.components(member).zip(spares);
            let rows = components
                .filter_map(|((table, log), spare)| Some((table, log.at(step, spare).row()?)));
            Some((member.id, rows.collect()))
        });
        self.of_rows(sides)
    }

    fn of_walks(self, walks: &[Option<Walk<'_>>; 2]) -> Vec<Difference> {
        self.of_rows(walks.each_ref().map(|walk| {
            let walk = walk.as_ref().filter(|it| it.member.exists(it.step))?;
            let rows = walk.components.iter().filter_map(|it| Some((it.table, it.cursor.row()?)));
            Some((walk.member.id, rows.collect()))
        }))
    }

    fn of_rows(self, mut sides: [Option<(Entity, Rows<'_>)>; 2]) -> Vec<Difference> {
        let entities = sides.each_ref().map(|side| side.as_ref().map(|it| it.0));
        if let [Some((_, first)), Some((_, second))] = &mut sides {
            first.retain(|&own| {
                let position = second
                    .iter()
                    .position(|&other| is_same(own.1, other.1) && are_alike(own.0, other.0));
                position.map(|position| second.remove(position)).is_none()
            });
        }
        let [first, second] = [0, 1].map(|side| {
            let rows = sides[side].as_ref()?.1.iter();
            let component = |&(table, row): &(&Table, _)| {
                Some((table.ty.name.clone(), self.read(side, table, row)?))
            };
            Some(Value::Struct(rows.filter_map(component).collect()))
        });
        differences(entities, [first.as_ref(), second.as_ref()])
    }

    fn of_events(self) -> Vec<Difference> {
        let mut sides = [0, 1].map(|side| {
            let events: Vec<_> = self.frames[side].events().collect();
            let of_type = |same: &[(&Table, &super::store::Event)]| {
                let values =
                    same.iter().filter_map(|(table, event)| self.read(side, table, event.row()));
                (same[0].0.ty.name.clone(), Value::List(values.collect()))
            };
            events.chunk_by(|a, b| a.1.table == b.1.table).map(of_type).collect::<Vec<_>>()
        });
        for (own, other) in [(0, 1), (1, 0)] {
            let lacking =
                sides[other].iter().filter(|(name, _)| sides[own].iter().all(|it| it.0 != *name));
            let lacking: Vec<_> =
                lacking.map(|(name, _)| (name.clone(), Value::List(Vec::new()))).collect();
            sides[own].extend(lacking);
        }
        differences([None; 2], sides.map(Value::Struct).each_ref().map(Some))
    }

    fn read(self, side: usize, table: &Table, row: Row<'_>) -> Option<Value> {
        table.ty.read(row, "", &|meaning, bits| {
            let holder = self.frames[side].holder(table, meaning, bits);
            match holder.and_then(|it| self.pairs.shared(side, it)) {
                Some(entity) => Value::Entity(entity),
                None if self.pairs.is_within_one() => Value::Handle(bits),
                // Its bits mean nothing to another run.
                None => Value::Opaque("handle".into()),
            }
        })
    }
}

fn differences(entities: [Option<Entity>; 2], values: [Option<&Value>; 2]) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(&|| String::new(), values, &mut |path, values| {
        found.push(Difference { entities, path, values: values.map(Option::<&Value>::cloned) });
    });
    found
}

type Note<'a> = &'a mut dyn FnMut(String, [Option<&Value>; 2]);

/// Calls `note` with each smallest part that differs. Most do not, so the path is made only when it is needed.
fn compare(path: &dyn Fn() -> String, values: [Option<&Value>; 2], note: Note<'_>) {
    let mut part = |name: &dyn fmt::Display, values: [Option<&Value>; 2]| {
        compare(&|| path::join(&path(), &format!("{name}")), values, note);
    };
    match values {
        [first, second] if first == second => {}
        [Some(first), Some(second)] if have_same_variant(first, second) => {
            let (first, second) = (first.fields(), second.fields());
            let find = |fields: &[(alloc::sync::Arc<str>, Value)], name| {
                fields.iter().position(|it| it.0 == name)
            };
            for (name, value) in first {
                part(name, [Some(value), find(second, name.clone()).map(|it| &second[it].1)]);
            }
            let new = second.iter().filter(|it| find(first, it.0.clone()).is_none());
            new.for_each(|(name, value)| part(name, [None, Some(value)]));
        }
        [Some(Value::List(first)), Some(Value::List(second))] => {
            // So an element that is put in or taken out is one difference, and not all that follow it.
            let start = first.iter().zip(second).take_while(|(a, b)| a == b).count();
            let ends = first[start..].iter().rev().zip(second[start..].iter().rev());
            let end = ends.take_while(|(a, b)| a == b).count();
            let sides = [first, second].map(|it| &it[..it.len() - end]);
            for index in start..sides[0].len().max(sides[1].len()) {
                part(&format_args!("[{index}]"), sides.map(|it| it.get(index)));
            }
        }
        [Some(Value::Map(first)), Some(Value::Map(second))] => {
            let [mut first, mut second] = [first, second].map(|it| it.iter().peekable());
            loop {
                let order = match (first.peek(), second.peek()) {
                    (Some(a), Some(b)) => a.0.order(&b.0),
                    _ => Ordering::Equal,
                };
                let entries = [first.next_if(|_| order.is_le()), second.next_if(|_| order.is_ge())];
                let Some((key, _)) = entries[0].or(entries[1]) else { break };
                part(&format_args!("[{key}]"), entries.map(|it| it.map(|(_, value)| value)));
            }
        }
        _ => note(path(), values),
    }
}

fn have_same_variant(first: &Value, second: &Value) -> bool {
    match (first, second) {
        (Value::Struct(_), Value::Struct(_)) => true,
        (Value::Variant(first, _), Value::Variant(second, _)) => first == second,
        _ => false,
    }
}
