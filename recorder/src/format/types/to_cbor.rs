//! A value of a file as serde would have written it, for a type that has become opaque.

use alloc::borrow::Cow;
use alloc::string::ToString;
use alloc::vec::Vec;

use ciborium::Value as Cbor;

use super::description::{Description, Field, Form, NodeId, stride};
use super::numbers::Value;
use super::unpacked::{Unpacked, variant_of};
use crate::format::error::{Error, Result};
use crate::format::limits;
use crate::shape::layout;

pub(super) struct Source<'a> {
    pub description: &'a Description,
    pub words: &'a [u32],
    pub unpacked: &'a Unpacked,
    /// The row and the tail.
    pub saved: (&'a [u32], &'a [u8]),
    /// The parts that the value may still have.
    pub fuel: usize,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Cbor> {
    ciborium::from_reader(bytes).map_err(|_| Error::Corrupt("a value is not CBOR"))
}

pub(super) fn print(value: &Cbor) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(|it| Error::incompatible(it.to_string()))?;
    Ok(bytes)
}

impl<'a> Source<'a> {
    pub fn bytes(&mut self, node: NodeId, at: usize) -> Result<Cow<'a, [u8]>> {
        match self.description[node].form {
            Form::Cbor => Ok(self.unpacked.bytes(at, self.saved).into()),
            _ => Ok(print(&self.value(node, at, 0)?)?.into()),
        }
    }

    fn value(&mut self, node: NodeId, at: usize, depth: usize) -> Result<Cbor> {
        let (description, depth) = (self.description, limits::DEPTH.check(depth)? + 1);
        self.fuel = self.fuel.checked_sub(1).ok_or(limits::ELEMENTS.exceeded())?;
        Ok(match description[node].form {
            Form::Number(number) => {
                match Value::read((number, description[node].bits), (self.words, at))? {
                    Value::Bool(it) => it.into(),
                    Value::Char(it) => it.into(),
                    Value::Integer(it) => it.into(),
                    Value::Float(it) => it.into(),
                }
            }
            Form::Variants(ref variants) => {
                let variant = variant_of(variants, (self.words, at))?.1;
                let is_option = variants.iter().map(|it| &it.name).eq(["None", "Some"]);
                match self.fields(&variant.fields, at, depth)? {
                    fields if variant.name.is_empty() || is_option => fields,
                    _ if variant.fields.is_empty() => variant.name.as_str().into(),
                    fields => Cbor::Map(alloc::vec![(variant.name.as_str().into(), fields)]),
                }
            }
            Form::Array { element, len } => {
                let places = (0..len).map(|it| at + layout::element(description[element].bits, it));
                Cbor::Array(places.map(|at| self.value(element, at, depth)).collect::<Result<_>>()?)
            }
            Form::List { element, is_map } => {
                let (contents, start) = self.unpacked.contents(at);
                let places =
                    (0..contents.len).map(|it| start + it * stride(description[element].bits));
                let mut part = |it: &Field, at| self.value(it.node, at + it.at, depth);
                match description[element].form.fields().filter(|_| is_map) {
                    Some([key]) => {
                        Cbor::Array(places.map(|at| part(key, at)).collect::<Result<_>>()?)
                    }
                    Some([key, value]) => Cbor::Map(
                        places
                            .map(|at| Ok((part(key, at)?, part(value, at)?)))
                            .collect::<Result<_>>()?,
                    ),
                    _ => Cbor::Array(
                        places.map(|at| self.value(element, at, depth)).collect::<Result<_>>()?,
                    ),
                }
            }
            Form::Boxed(inner) => self.value(inner, self.unpacked.contents(at).1, depth)?,
            Form::Text => {
                let text = str::from_utf8(self.unpacked.bytes(at, self.saved));
                text.map_err(|_| Error::Corrupt("a text is not UTF-8"))?.into()
            }
            Form::Cbor => parse(self.unpacked.bytes(at, self.saved))?,
        })
    }

    fn fields(&mut self, fields: &[Field], at: usize, depth: usize) -> Result<Cbor> {
        let values = fields.iter().map(|it| self.value(it.node, at + it.at, depth));
        let mut values = values.collect::<Result<Vec<_>>>()?;
        Ok(match fields {
            [] => Cbor::Null,
            [only] if only.name == "0" => values.remove(0),
            [first, ..] if first.name == "0" => Cbor::Array(values),
            _ => Cbor::Map(fields.iter().map(|it| it.name.as_str().into()).zip(values).collect()),
        })
    }
}
