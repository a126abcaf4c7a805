//! Loading what serde has written, into a type that is opaque or has since become known.

use alloc::format;
use alloc::vec::Vec;

use ciborium::Value as Cbor;

use super::file_type::{Way, lacks_default, path_of};
use super::numbers::Value;
use super::planner::{is_option, lacks_field, lacks_variant};
use super::target::{Place, Target, Writes};
use super::to_cbor::{parse, print};
use crate::format::error::{Error, Result};
use crate::format::limits;
use crate::index::ShapeId;
use crate::shape::{Kind, ListForm, Number, Variant, layout};

pub(super) fn write_bytes(
    target: &mut Target<'_>,
    cbor: &[u8],
    shape: ShapeId,
    to: Place<'_>,
) -> Result {
    if let Kind::Opaque(opaque) = target.shapes.kind(shape)
        && let Way::Serde(serde) = target.shapes.way(shape, opaque)?
    {
        let refusal =
            |reason| Error::incompatible(format!("serde refuses what was saved: {reason}"));
        return (serde.decode)(cbor, to, &mut target.writer).map_err(refusal);
    }
    write(target, &parse(cbor)?, shape, to, 0)
}

fn mismatch() -> Error {
    Error::incompatible("serde has saved it in another form; add `migrate = ..`")
}

fn write(
    target: &mut Target<'_>,
    value: &Cbor,
    shape: ShapeId,
    to: Place<'_>,
    depth: usize,
) -> Result {
    let (shapes, depth) = (target.shapes, limits::DEPTH.check(depth)? + 1);
    match (shapes.kind(shape), value) {
        (&Kind::Number(number), _) => {
            let value = match *value {
                Cbor::Bool(it) => Value::Bool(it),
                Cbor::Integer(it) => Value::Integer(it.into()),
                Cbor::Float(it) => Value::Float(it),
                Cbor::Text(ref it) if number == Number::Char => {
                    Value::Char(it.parse().map_err(|_| mismatch())?)
                }
                _ => return Err(mismatch()),
            };
            value.write((number, shapes.bits(shape)), to)
        }
        (Kind::Variants(variants), _) => {
            let (name, fields) = match value {
                _ if variants[0].name.is_empty() => ("", value),
                _ if is_option(variants) => (if value.is_null() { "None" } else { "Some" }, value),
                Cbor::Text(name) => (name.as_str(), &Cbor::Null),
                Cbor::Map(entry) if entry.len() == 1 => {
                    (entry[0].0.as_text().ok_or_else(mismatch)?, &entry[0].1)
                }
                _ => return Err(mismatch()),
            };
            let named = shapes.variants(shape, variants);
            let tag = named.iter().position(|(_, names)| names[0] == name);
            let tag = tag.or_else(|| named.iter().position(|(_, names)| names.contains(&name)));
            let (tag, (words, at)) = (tag.ok_or_else(|| lacks_variant(name))?, to);
            layout::copy((&[tag as u32], 0), (words, at), layout::tag_bits(variants.len()));
            write_fields(target, fields, &variants[tag], (words, at), depth)
        }
        (Kind::Opaque(opaque), _) => match shapes.way(shape, opaque)? {
            Way::Serde(_) => write_bytes(target, &print(value)?, shape, to),
            Way::Proxy(proxy) => target.convert(&proxy.import, to, |target, to| {
                write(target, value, proxy.import.from, to, depth)
            }),
        },
        (Kind::Skipped(_), _) => Ok(()),
        (Kind::List { form: ListForm::Text, .. }, _) => {
            target.write_text(value.as_text().ok_or_else(mismatch)?, to)
        }
        (&Kind::List { element, form: ListForm::Boxed }, _) => {
            target.write_elements((shape, 1), to, |target, _, to| {
                write(target, value, element, to, depth)
            })
        }
        (&(Kind::Array { element, .. } | Kind::List { element, .. }), _) => {
            let is_map =
                matches!(shapes.kind(shape), Kind::List { form: ListForm::Map { .. }, .. });
            let entry = |parts: &[&Cbor]| {
                Cbor::Map(
                    ["key", "value"]
                        .iter()
                        .zip(parts)
                        .map(|(&name, &it)| (name.into(), it.clone()))
                        .collect(),
                )
            };
            let elements: Vec<_> = match value {
                Cbor::Map(entries) if is_map => {
                    entries.iter().map(|(key, value)| entry(&[key, value])).collect()
                }
                Cbor::Array(keys) if is_map => keys.iter().map(|key| entry(&[key])).collect(),
                Cbor::Array(elements) => elements.clone(),
                Cbor::Bytes(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
                _ => return Err(mismatch()),
            };
            target.write_elements((shape, elements.len()), to, |target, index, to| {
                write(target, &elements[index], element, to, depth)
            })
        }
        (Kind::Ruled(..), _) => Err(mismatch()),
    }
}

fn write_fields(
    target: &mut Target<'_>,
    value: &Cbor,
    variant: &Variant,
    (words, at): Place<'_>,
    depth: usize,
) -> Result {
    let (shapes, fields) = (target.shapes, target.shapes.fields(variant));
    for field in shapes.kept(variant) {
        if !target.fill(field.shape, (words, at + field.at)) {
            return Err(lacks_default().within(&path_of(variant, field)));
        }
    }
    for (field, names) in &fields {
        let saved = match value {
            _ if fields.len() == 1 && names[0] == "0" => Some(value),
            Cbor::Array(all) if names[0].parse::<usize>().is_ok() => {
                names[0].parse().ok().and_then(|it: usize| all.get(it))
            }
            Cbor::Map(all) => names
                .iter()
                .find_map(|&name| Some(&all.iter().find(|it| it.0.as_text() == Some(name))?.1)),
            Cbor::Null => None,
            _ => return Err(mismatch()),
        };
        let done = match saved {
            Some(saved) => write(target, saved, field.shape, (words, at + field.at), depth),
            None if target.fill(field.shape, (words, at + field.at)) => Ok(()),
            None => Err(lacks_field()),
        };
        done.map_err(|error| error.within(&path_of(variant, field)))?;
    }
    Ok(())
}
