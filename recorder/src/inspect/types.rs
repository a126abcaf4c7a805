//! From the words of a row to a [`Value`], by the description of its type. It trusts no word.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::time::Duration;

use hashbrown::HashSet;

use super::cbor;
use super::path;
use super::value::Value;
use crate::format::untyped::{
    DEPTH, Description, ELEMENTS, Form, NodeId, Unpacked, stride, variant_of,
};
use crate::shape::{Number, layout};

/// The words of a value, and its tail.
pub(super) type Row<'a> = (&'a [u32], &'a [u8]);

/// What a handle with some meaning and some bits leads to.
pub(super) type Resolve<'a> = &'a dyn Fn(&str, u64) -> Value;

pub(super) struct Type {
    pub name: Arc<str>,
    pub description: Arc<Description>,
    pub has_handles: bool,
    /// By node and variant: its name, and then those of its fields. Values share them.
    names: Vec<Vec<Vec<Arc<str>>>>,
}

impl Type {
    pub fn new(name: Arc<str>, description: Arc<Description>) -> Self {
        let names_of = |form: &Form| match form {
            Form::Variants(variants) => (variants.iter())
                .map(|it| {
                    let fields = it.fields.iter().map(|field| &*field.name);
                    [&*it.name].into_iter().chain(fields).map(Arc::from).collect()
                })
                .collect(),
            _ => Vec::new(),
        };
        let names = description.nodes().iter().map(|node| names_of(&node.form)).collect();
        let has_handles = description.nodes().iter().any(|node| is_handle(&node.meaning));
        Self { name, description, has_handles, names }
    }

    /// The part of a row at `path`, if it has one.
    pub fn read(&self, row: Row<'_>, path: &str, resolve: Resolve<'_>) -> Option<Value> {
        let mut unpacked = Unpacked::default();
        let mut words = row.0;
        if self.description.has_tails() {
            unpacked.allows_empty_boxes = true;
            if unpacked.start(&self.description, row.0, row.1).is_err() {
                return Some(unreadable());
            }
            words = unpacked.words();
        }
        let left = words.len().saturating_mul(ELEMENTS.most).saturating_add(1 << 16);
        Reading { ty: self, row, words, unpacked: &unpacked, resolve, left }.find(path)
    }

    /// Whether any value of this type can have a part at `path`.
    pub fn has_part(&self, path: &str) -> bool {
        let (mut open, mut seen) = (alloc::vec![(0, path)], HashSet::new());
        while let Some((node, path)) = open.pop() {
            let held = self.some_of(node).map(|(held, _)| (held, path));
            match &self.description[node].form {
                _ if path.is_empty() => return true,
                _ if !seen.insert((node, path.len())) => {}
                _ if held.is_some() => open.extend(held),
                Form::Variants(variants) => {
                    let fields = variants.iter().flat_map(|it| &it.fields);
                    open.extend(
                        fields.filter_map(|it| Some((it.node, path::after_field(path, &it.name)?))),
                    );
                }
                &Form::Array { element, len } => {
                    let index = path::split_index(path).filter(|&(index, _)| index < len);
                    open.extend(index.map(|(_, rest)| (element, rest)));
                }
                &Form::List { element, is_map: false } => {
                    open.extend(path::split_index(path).map(|(_, rest)| (element, rest)));
                }
                &Form::Boxed(element) => open.push((element, path)),
                Form::List { .. } if path.starts_with('[') => return true,
                Form::Cbor => return true,
                Form::List { .. } | Form::Number(_) | Form::Text => {}
            }
        }
        false
    }

    /// If the node is an `Option`, what its `Some` holds, and where. Around another, the `Some` has to show.
    fn some_of(&self, node: NodeId) -> Option<(NodeId, usize)> {
        let held = |node: NodeId| match &self.description[node].form {
            Form::Variants(variants) => match &variants[..] {
                [none, some] if none.name == "None" && some.name == "Some" => {
                    let is_option = none.fields.is_empty() && some.fields.len() == 1;
                    some.fields.first().filter(|_| is_option).map(|it| (it.node, it.at))
                }
                _ => None,
            },
            _ => None,
        };
        held(node).filter(|&(inner, _)| held(inner).is_none())
    }
}

fn is_handle(meaning: &str) -> bool {
    meaning.ends_with("handle")
}

fn unreadable() -> Value {
    Value::Opaque("unreadable".into())
}

struct Reading<'a> {
    ty: &'a Type,
    row: Row<'a>,
    /// Those of `unpacked`, if the type has tails.
    words: &'a [u32],
    unpacked: &'a Unpacked,
    resolve: Resolve<'a>,
    /// How many more parts it may make. Those of no bits cost a file nothing.
    left: usize,
}

impl Reading<'_> {
    /// Goes down in the words as far as it can, so that only the part itself is built.
    fn find(&mut self, mut path: &str) -> Option<Value> {
        let (description, mut node, mut at) = (&*self.ty.description, 0, 0);
        while !path.is_empty() && description[node].meaning.is_empty() {
            (node, at, path) = match description[node].form {
                Form::Variants(ref variants) => {
                    let (_, variant) = variant_of(variants, (self.words, at)).ok()?;
                    let fields = variant.fields.iter().map(|it| (&*it.name, it));
                    let (field, rest) = match self.ty.some_of(node) {
                        Some(_) => (variant.fields.first()?, path),
                        None => path::find_field(path, fields)?,
                    };
                    (field.node, at + field.at, rest)
                }
                Form::Array { element, len } => {
                    let (index, rest) = path::split_index(path).filter(|it| it.0 < len)?;
                    (element, at + layout::element(description[element].bits, index), rest)
                }
                Form::List { element, is_map: false } => {
                    let (contents, start) = self.unpacked.contents(at);
                    let (index, rest) = path::split_index(path).filter(|it| it.0 < contents.len)?;
                    (element, start + index * stride(description[element].bits), rest)
                }
                _ => break,
            };
        }
        let value = self.value(node, at, 0).unwrap_or_else(unreadable);
        if path.is_empty() { Some(value) } else { value.get(path).cloned() }
    }

    fn value(&mut self, node: NodeId, at: usize, depth: usize) -> Option<Value> {
        self.left = self.left.checked_sub(1).filter(|_| depth <= DEPTH.most)?;
        let (ty, depth) = (self.ty, depth + 1);
        let (bits, meaning) = (ty.description[node].bits, &*ty.description[node].meaning);
        let opaque = || Value::Opaque(if meaning.is_empty() { "opaque" } else { meaning }.into());
        let value = match ty.description[node].form {
            Form::Number(kind) => number(kind, bits, layout::read_long(self.words, at, bits))?,
            Form::Variants(ref variants) => {
                let (tag, variant) = variant_of(variants, (self.words, at)).ok()?;
                let (name, names) = ty.names[node][tag].split_first()?;
                if let (1, Some((held, offset))) = (tag, ty.some_of(node)) {
                    return self.value(held, at + offset, depth);
                }
                let mut fields = Vec::with_capacity(names.len());
                for (field, name) in variant.fields.iter().zip(names) {
                    fields.push((name.clone(), self.value(field.node, at + field.at, depth)?));
                }
                if name.is_empty() {
                    Value::Struct(fields)
                } else {
                    Value::Variant(name.clone(), fields)
                }
            }
            Form::Array { element, len } => {
                let bits = ty.description[element].bits;
                let places = (0..len).map(|index| at + layout::element(bits, index));
                Value::List(places.map(|at| self.value(element, at, depth)).collect::<Option<_>>()?)
            }
            Form::List { element, is_map } => {
                let (contents, start) = self.unpacked.contents(at);
                let stride = stride(ty.description[element].bits);
                let elements =
                    (0..contents.len).map(|it| self.value(element, start + it * stride, depth));
                match is_map {
                    true => {
                        Value::sorted_map(elements.map(|it| entry(it?)).collect::<Option<_>>()?)
                    }
                    false => Value::List(elements.collect::<Option<_>>()?),
                }
            }
            Form::Boxed(element) => match self.unpacked.contents(at) {
                (contents, _) if contents.len == 0 => opaque(),
                (_, start) => self.value(element, start, depth)?,
            },
            Form::Text => {
                Value::Text(str::from_utf8(self.unpacked.bytes(at, self.row)).ok()?.into())
            }
            Form::Cbor => match self.unpacked.bytes(at, self.row) {
                [] => opaque(),
                bytes => cbor::read(bytes)?,
            },
        };
        Some(if meaning.is_empty() { value } else { self.meant(meaning, &value).unwrap_or(value) })
    }

    /// What the numbers of a node with a meaning stand for, if that is known.
    fn meant(&self, meaning: &str, value: &Value) -> Option<Value> {
        let half = |index| match value.part(index)? {
            (_, &Value::Integer(it)) => Some(it),
            _ => None,
        };
        match (meaning, value) {
            (_, &Value::Integer(bits)) if is_handle(meaning) => {
                Some((self.resolve)(meaning, bits as u64))
            }
            ("u128" | "i128", _) => Some(Value::Integer(half(1)?.checked_mul(1 << 64)? | half(0)?)),
            ("duration", _) => {
                let nanoseconds = half(1).filter(|it| (0..1_000_000_000).contains(it))?;
                Some(Value::Duration(Duration::new(half(0)? as u64, nanoseconds as u32)))
            }
            _ => None,
        }
    }
}

pub(super) fn number(kind: Number, bits: usize, raw: u64) -> Option<Value> {
    Some(match kind {
        Number::Bool => Value::Bool(raw == 1),
        Number::Char => Value::Char(char::from_u32(raw as u32)?),
        Number::Unsigned => Value::Integer(raw.into()),
        Number::Signed => {
            Value::Integer(((raw << (64 - bits)).cast_signed() >> (64 - bits)).into())
        }
        Number::Float if bits == 32 => Value::F32(f32::from_bits(raw as u32)),
        Number::Float => Value::F64(f64::from_bits(raw)),
    })
}

/// The key and the value in an element of a map or set.
fn entry(element: Value) -> Option<(Value, Value)> {
    let Value::Struct(fields) = element else { return None };
    let mut parts = fields.into_iter().map(|(_, part)| part);
    Some((parts.next()?, parts.next().unwrap_or(Value::Struct(Vec::new()))))
}
