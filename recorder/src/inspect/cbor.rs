//! The tree of a field that was saved through serde.

use alloc::vec::Vec;

use ciborium::Value as Item;

use super::value::Value;

pub(super) fn read(bytes: &[u8]) -> Option<Value> {
    convert(ciborium::from_reader(bytes).ok()?)
}

fn convert(item: Item) -> Option<Value> {
    Some(match item {
        Item::Null => Value::Variant("None".into(), Vec::new()),
        Item::Bool(it) => Value::Bool(it),
        Item::Integer(it) => Value::Integer(it.into()),
        // CBOR does not say which it was, and an `f32` reads badly with the digits of an `f64`.
        Item::Float(it) if f64::from(it as f32).to_bits() == it.to_bits() => Value::F32(it as f32),
        Item::Float(it) => Value::F64(it),
        Item::Text(it) => Value::Text(it),
        Item::Bytes(it) => {
            Value::List(it.into_iter().map(|it| Value::Integer(it.into())).collect())
        }
        Item::Tag(_, it) => convert(*it)?,
        Item::Array(it) => Value::List(it.into_iter().map(convert).collect::<Option<_>>()?),
        // A struct cannot be told from a `HashMap` with such keys, which has to be sorted.
        Item::Map(it) if !it.is_empty() && it.iter().all(|(key, _)| key.is_text()) => {
            let field = |(key, value): (Item, _)| Some((key.as_text()?.into(), convert(value)?));
            let mut fields: Vec<(alloc::sync::Arc<str>, _)> =
                it.into_iter().map(field).collect::<Option<_>>()?;
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            Value::Struct(fields)
        }
        Item::Map(it) => {
            let entry = |(key, value)| Some((convert(key)?, convert(value)?));
            Value::sorted_map(it.into_iter().map(entry).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}
