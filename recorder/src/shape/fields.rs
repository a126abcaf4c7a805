//! Which fields the lanes of a row serve, for the memory report.

use alloc::string::String;
use alloc::vec::Vec;

use super::layout::{self, WORD};
use super::shapes::{Kind, Shapes};
use crate::index::ShapeId;
use crate::memory::FieldMemory;

pub(crate) struct FieldShares {
    fields: Vec<FieldMemory>,
    /// By lane, the fields that have bits in it, and whether those are a reference.
    users: Vec<Vec<(usize, bool)>>,
    /// Which parts make a field `opaque`.
    is_marked: fn(&Kind) -> bool,
}

impl FieldShares {
    pub fn new(shapes: &Shapes, root: ShapeId) -> Self {
        Self::marking(shapes, root, |kind| matches!(kind, Kind::Opaque(it) if !it.is_measured))
    }

    /// The paths to the fields that have a part that passes `test`.
    pub fn paths(
        shapes: &Shapes,
        root: ShapeId,
        test: fn(&Kind) -> bool,
    ) -> impl Iterator<Item = String> {
        let fields = Self::marking(shapes, root, test).fields.into_iter();
        fields.filter(|field| field.opaque).map(|field| field.name)
    }

    fn marking(shapes: &Shapes, root: ShapeId, is_marked: fn(&Kind) -> bool) -> Self {
        let users = alloc::vec![Vec::new(); layout::row_words(shapes[root].bits)];
        let mut shares = Self { fields: Vec::new(), users, is_marked };
        shares.find(shapes, root, 0, &mut String::new());
        shares
    }

    fn find(&mut self, shapes: &Shapes, id: ShapeId, at: usize, path: &mut String) {
        let shape = &shapes[id];
        match &shape.kind {
            Kind::Variants(variants) => {
                self.claim(path, at, layout::tag_bits(variants.len()), false);
                for variant in variants {
                    for field in &variant.fields {
                        let len = path.len();
                        field.extend_path(path, variant);
                        self.find(shapes, field.shape, at + field.at, path);
                        path.truncate(len);
                    }
                }
            }
            &Kind::Array { element, len } => {
                for index in 0..len {
                    let at = at + layout::element(shapes[element].bits, index);
                    self.find(shapes, element, at, path);
                }
            }
            Kind::Ruled(_, inner) => self.find(shapes, *inner, at, path),
            _ => {
                let is_marked = self.is_marked;
                if let Some(field) = self.claim(path, at, shape.bits, shape.has_references) {
                    field.opaque |= shape.has_references && shapes.contains(id, is_marked);
                }
            }
        }
    }

    fn claim(
        &mut self,
        path: &str,
        at: usize,
        bits: usize,
        is_reference: bool,
    ) -> Option<&mut FieldMemory> {
        if bits == 0 {
            return None;
        }
        let field = self.fields.iter().position(|field| field.name == path).unwrap_or_else(|| {
            self.fields.push(FieldMemory { name: path.into(), bytes: 0, opaque: false });
            self.fields.len() - 1
        });
        for users in &mut self.users[at / WORD..layout::words(at + bits)] {
            if !users.contains(&(field, is_reference)) {
                users.push((field, is_reference));
            }
        }
        self.fields.get_mut(field)
    }

    /// Splits `bytes` evenly between the fields of `lane`, or only between its references.
    pub fn charge(&mut self, lane: usize, bytes: usize, is_heap: bool) {
        let users = self.users[lane].iter().filter(|(_, is_reference)| *is_reference || !is_heap);
        let share = bytes / users.clone().count().max(1);
        users.for_each(|&(field, _)| self.fields[field].bytes += share);
    }

    pub fn into_fields(self) -> Vec<FieldMemory> {
        self.fields
    }
}
