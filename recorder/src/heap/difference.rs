//! Saying where and how two values differ.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Write;

use super::list::{ListRef, ListView, to_bytes};
use super::pools::{Heap, UNCOMPARED};
use crate::index::ShapeId;
use crate::shape::layout::{self, WORD};
use crate::shape::{Kind, ListForm, Number, Opaque, Shapes, Variant};

pub(crate) struct Difference {
    pub path: String,
    pub recorded: String,
    pub repeated: String,
}

/// Compares a recorded row with a copy that the repeated value was stored over. Storing leaves
/// alone what the type's own comparisons call the same, so words are all that is left to compare.
pub(crate) struct Comparison<'a> {
    shapes: &'a Shapes,
    heap: &'a Heap,
    path: String,
    /// The paths of the parts that could not be compared, with no indices.
    pub uncompared: Vec<String>,
}

impl<'a> Comparison<'a> {
    pub const fn new(shapes: &'a Shapes, heap: &'a Heap) -> Self {
        Self { shapes, heap, path: String::new(), uncompared: Vec::new() }
    }

    /// The first difference in the part at `at` of the recorded and the repeated row.
    pub fn find(&mut self, shape: ShapeId, rows: [&[u32]; 2], at: usize) -> Option<Difference> {
        let shape = &self.shapes[shape];
        if !layout::differ(rows[0], rows[1], at, shape.bits) {
            return None;
        }
        match &shape.kind {
            &Kind::Number(number) => {
                let read = |words| layout::read_long(words, at, shape.bits);
                self.found(rows.map(|words| print_number(number, read(words), shape.bits)))
            }
            Kind::Variants(variants) => {
                let [was, is] = rows.map(|words| Variant::of(variants, words, at));
                if !core::ptr::eq(was, is) {
                    return self.found([was.name, is.name].map(String::from));
                }
                was.fields.iter().find_map(|field| {
                    let name = |path: &mut String| field.extend_path(path, was);
                    self.find_within(name, field.shape, rows, at + field.at)
                })
            }
            &Kind::Array { element, len } => {
                self.find_in_elements((element, self.shapes[element].bits), len, rows, at)
            }
            &Kind::List { element, form } => self.find_in_lists(
                element,
                form,
                rows.map(|it| self.heap.list(ListRef::read(it, at))).each_ref(),
            ),
            Kind::Opaque(_) if rows[1][at / WORD] == UNCOMPARED => {
                let path = self.path.split(['[', ']']).step_by(2).collect::<Vec<_>>().join("[..]");
                self.uncompared.extend((!self.uncompared.contains(&path)).then_some(path));
                None
            }
            Kind::Opaque(opaque) => {
                let [was, is] = rows.map(|words| self.print_opaque(opaque, words[at / WORD]));
                let unprintable = || ["a value without `Debug`", "another"].map(String::from);
                self.found(was.zip(is).map_or_else(unprintable, Into::into))
            }
            Kind::Skipped(_) => None,
            Kind::Ruled(_, inner) => self.find(*inner, rows, at),
        }
    }

    fn find_within(
        &mut self,
        name: impl FnOnce(&mut String),
        shape: ShapeId,
        rows: [&[u32]; 2],
        at: usize,
    ) -> Option<Difference> {
        if !layout::differ(rows[0], rows[1], at, self.shapes[shape].bits) {
            return None;
        }
        let len = self.path.len();
        name(&mut self.path);
        let difference = self.find(shape, rows, at);
        self.path.truncate(len);
        difference
    }

    fn find_in_elements(
        &mut self,
        (element, bits): (ShapeId, usize),
        len: usize,
        rows: [&[u32]; 2],
        at: usize,
    ) -> Option<Difference> {
        (0..len).find_map(|index| {
            let at = at + layout::element(bits, index);
            self.find_within(|path| _ = write!(path, "[{index}]"), element, rows, at)
        })
    }

    fn find_in_lists(
        &mut self,
        element: ShapeId,
        form: ListForm,
        lists: [&ListView<'_>; 2],
    ) -> Option<Difference> {
        let ([was, is], rows) = (lists.map(|list| list.len), lists.map(|list| &*list.words));
        match (form, &self.shapes[element].kind) {
            (ListForm::Text, _) => self.found(lists.map(|list| {
                format!("{:?}", String::from_utf8_lossy(&to_bytes(&list.words)[..list.len]))
            })),
            (ListForm::Map { .. }, Kind::Variants(entry)) => {
                let [key, value] = [0, 1].map(|field| &entry[0].fields[field]);
                let bits = self.shapes[element].bits;
                let mut entries = (0..was).map(|index| index * layout::list_bits(bits));
                let mut is_other = |at| self.find(key.shape, rows, at + key.at).is_some();
                if was != is || entries.clone().any(&mut is_other) {
                    let other = format!("{is} entries, with other keys");
                    return self.found([format!("{was} entries"), other]);
                }
                let name = |path: &mut String| path.push_str("[..]");
                entries.find_map(|at| self.find_within(name, value.shape, rows, at + value.at))
            }
            _ if was == is => self.find_in_elements(
                (element, layout::list_bits(self.shapes[element].bits)),
                was,
                rows,
                0,
            ),
            _ => self.found([was, is].map(|len| format!("{len} elements"))),
        }
    }

    fn print_opaque(&self, opaque: &Opaque, word: u32) -> Option<String> {
        opaque.print?(self.heap.any_value(opaque.id, word)?)
    }

    fn found(&self, [recorded, repeated]: [String; 2]) -> Option<Difference> {
        Some(Difference { path: self.path.clone(), recorded, repeated })
    }
}

fn print_number(number: Number, value: u64, bits: usize) -> String {
    match number {
        Number::Bool => (value != 0).to_string(),
        Number::Char => format!("{:?}", char::from_u32(value as u32).unwrap_or_default()),
        Number::Unsigned => value.to_string(),
        Number::Signed => ((value << (64 - bits)).cast_signed() >> (64 - bits)).to_string(),
        Number::Float if bits == WORD => format!("{:?}", f32::from_bits(value as u32)),
        Number::Float => format!("{:?}", f64::from_bits(value)),
    }
}
