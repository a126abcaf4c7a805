//! Reading the position of many entities in one frame, as a map has to. Where that is in the same bits of every row, no
//! [`Value`] is built.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::entities::Place;
use super::line::Frame;
use super::lines::StepId;
use super::log::{Cursor, KeyGuess, Log};
use super::path;
use super::types::{self, Row, Type};
use super::value::{Entity, Value};
use crate::format::untyped::{Form, NodeId};
use crate::shape::{Number, layout};

pub(crate) type Point = [f32; 3];

const NAMES: [[&str; 3]; 3] = [["[0]", "[1]", "[2]"], ["0", "1", "2"], ["x", "y", "z"]];

/// The coordinates of a value that is two or three numbers, or has an `x` and a `y`.
pub(crate) fn point(value: &Value) -> Option<Point> {
    let value = value.inner();
    let names = NAMES[if value.part_count() <= 3 { 0.. } else { 2.. }]
        .iter()
        .find(|it| value.get(it[0]).is_some())?;
    let number =
        |it: &Value| it.as_f64().filter(|_| !matches!(it, Value::Bool(_))).map(|it| it as f32);
    let [x, y, z] = names.map(|name| value.get(name));
    Some([number(x?)?, number(y?)?, z.map_or(Some(0.0), number)?])
}

/// The kind, the size and the place of a coordinate, if there is one.
type Coordinate = Option<(Number, usize, usize)>;
type Layout = [Coordinate; 3];

#[inline(always)]
fn read_number(row: Row<'_>, coordinate: &Coordinate) -> f32 {
    match *coordinate {
        None => 0.0,
        Some((Number::Float, 32, at)) => f32::from_bits(row.0[at / layout::WORD]),
        Some((kind, bits, at)) => {
            let number = types::number(kind, bits, layout::read_long(row.0, at, bits));
            number.and_then(|it| it.as_f64()).map_or(f32::NAN, |it| it as f32)
        }
    }
}

/// The node and the place of a part that every value of a type has in its own words.
fn locate(
    ty: &Type,
    (mut node, mut at): (NodeId, usize),
    mut path: &str,
) -> Option<(NodeId, usize)> {
    while !path.is_empty() {
        (node, at, path) = match ty.description[node].form {
            Form::Array { element, len } => {
                let (index, rest) = path::split_index(path).filter(|it| it.0 < len)?;
                (element, at + layout::element(ty.description[element].bits, index), rest)
            }
            ref form => {
                let (field, rest) =
                    path::find_field(path, form.fields()?.iter().map(|it| (&*it.name, it)))?;
                (field.node, at + field.at, rest)
            }
        };
    }
    Some((node, at))
}

fn layout_of(ty: &Type, path: &str) -> Option<Layout> {
    let (mut node, mut at) = locate(ty, (0, 0), path)?;
    while let Some([only]) = ty.description[node].form.fields() {
        (node, at) = (only.node, at + only.at);
    }
    let parts = NAMES
        .iter()
        .map(|names| names.map(|it| locate(ty, (node, at), it)))
        .find(|it| it[0].is_some())?;
    let layout = parts.map(|part| match part.map(|(node, at)| (&ty.description[node], at))? {
        (node, at) if node.meaning.is_empty() => match node.form {
            Form::Number(kind) => Some((kind, node.bits, at)),
            _ => None,
        },
        _ => None,
    });
    (layout[1].is_some() && parts.map(|it| it.is_some()) == layout.map(|it| it.is_some()))
        .then_some(layout)
}

/// The position of one entity, for as long as it holds.
#[derive(Default)]
pub(crate) struct Spot {
    pub point: Option<Point>,
    place: Option<Place>,
    key: KeyGuess,
    /// The first step that has it, and the first after that which may not.
    steps: [StepId; 2],
}

impl Spot {
    /// The step in which its component last changed.
    pub const fn since(&self) -> StepId {
        self.steps[0]
    }
}

/// One path in one frame.
pub(crate) struct Probe<'a> {
    frame: Frame<'a>,
    /// Each table that the path can start with, the rest of that, and the layout if there is one.
    tables: Vec<(u32, &'a str, Option<Layout>)>,
    /// The step after the last of the line.
    end: StepId,
}

impl<'a> Probe<'a> {
    pub fn new(frame: Frame<'a>, path: &'a str) -> Self {
        let tables = (0..)
            .zip(&frame.store.tables)
            .filter(|(_, it)| it.has_components())
            .filter_map(|(number, table)| {
                let rest = path::after_field(path, &table.ty.name)?;
                Some((number, rest, layout_of(&table.ty, rest)))
            });
        Self { frame, tables: tables.collect(), end: frame.steps.of(frame.steps.last) + 1 }
    }

    fn place(&self, entity: Entity) -> Option<Place> {
        let mut places = self.frame.store.entities.get(entity)?.places.iter().copied();
        places.find(|place| self.tables.iter().any(|it| it.0 == place.table))
    }

    /// Whether an entity has ever had the component.
    pub fn fits(&self, entity: Entity) -> bool {
        self.place(entity).is_some()
    }

    #[inline]
    pub fn is_current(&self, spot: &Spot) -> bool {
        (spot.steps[0]..spot.steps[1]).contains(&self.frame.step)
    }

    /// Makes some spots current. Their logs are far apart, so it asks for the memory of all before it reads any.
    pub fn refresh(&self, spots: &mut [(Entity, &mut Spot)], spare: &mut Cursor) {
        let (store, step) = (self.frame.store, self.frame.step);
        for (entity, spot) in &mut *spots {
            spot.place = spot.place.or_else(|| self.place(*entity));
            spot.place.into_iter().for_each(|place| store.ask_for(place));
        }
        for is_first in [true, false] {
            for (entity, spot) in &mut *spots {
                match spot.place.and_then(|it| store.log(*entity, it)) {
                    Some(log) if is_first => log.ask_for_keys(step, spot.key),
                    Some(log) => log.ask_for_entries(step, &mut spot.key),
                    None => {}
                }
            }
        }
        for (entity, spot) in spots {
            let Some((place, log)) = spot.place.and_then(|it| Some((it, store.log(*entity, it)?)))
            else {
                **spot = Spot::default();
                continue;
            };
            let cursor = log.at_near(step, &mut spot.key, spare);
            spot.point = cursor.row().and_then(|row| self.read(place, row));
            spot.steps = [cursor.step(), log.next_step(cursor).unwrap_or(self.end)];
        }
    }

    /// It is `None` where it could not be drawn.
    #[inline]
    fn read(&self, place: Place, row: Row<'_>) -> Option<Point> {
        let point = match self.tables.iter().find(|it| it.0 == place.table)? {
            (_, _, Some([x, y, z])) => {
                [read_number(row, x), read_number(row, y), read_number(row, z)]
            }
            &(table, rest, None) => self.read_value(table, rest, row)?,
        };
        point.iter().all(|it| it.abs() < 1e30).then_some(point)
    }

    #[cold]
    fn read_value(&self, table: u32, path: &str, row: Row<'_>) -> Option<Point> {
        point(&self.frame.read(&self.frame.store.tables[table as usize], row, path)?)
    }

    /// Where an entity has been in some frames of the line, since it last had no position. A rest gives one point.
    pub fn trail(
        &self,
        (entity, spot): (Entity, &Spot),
        frames: RangeInclusive<u64>,
        spare: &mut Cursor,
    ) -> Vec<Point> {
        let (steps, mut points) = (self.frame.steps, Vec::with_capacity(frames.clone().count()));
        let found: Option<(Place, &Log)> =
            spot.place.and_then(|it| Some((it, self.frame.store.log(entity, it)?)));
        let Some((place, log)) = found else { return points };
        log.place(spare, steps.of(*frames.start()), &mut spot.key.clone());
        for frame in frames.clone() {
            if frame == *frames.start() || log.advance(spare, steps.of(frame)) {
                match spare.row().and_then(|row| self.read(place, row)) {
                    Some(point) => points.push(point),
                    None => points.clear(),
                }
            }
        }
        points
    }
}
