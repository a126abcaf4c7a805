//! The description of a type.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::ops::{Index, Range};

use super::layout::{self, WORD};
use crate::index::ShapeId;
use crate::items::NewItems;

/// The shapes of one type and of all its parts. They name one another by id, so that a type can
/// contain itself.
#[derive(Default)]
pub struct Shapes {
    shapes: Vec<Shape>,
    /// The element types of lists, which is where a type can recur.
    elements: Vec<(TypeId, ShapeId)>,
    /// What each [`Rule::Saved`] says. Only the shapes that are made for a file have any.
    pub(crate) save_rules: Option<Vec<Box<dyn Any + Send + Sync>>>,
}

#[derive(Clone)]
pub struct Shape {
    pub(crate) kind: Kind,
    pub bits: usize,
    /// Whether some of its words can be [`Reference`]s.
    pub has_references: bool,
    /// Whether it can have values between those of two frames.
    pub blends: bool,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Number(Number),
    /// An enum, or with one variant a struct or tuple.
    Variants(Vec<Variant>),
    Array {
        element: ShapeId,
        len: usize,
    },
    /// Two words: the number of a list in the heap, or 0 for none, and its version.
    List {
        element: ShapeId,
        form: ListForm,
    },
    /// A reference to a clone in the heap.
    Opaque(Opaque),
    /// Not recorded. Inside a list, a reference to its last value if that is kept.
    Skipped(Option<Opaque>),
    /// Another shape, under an attribute.
    Ruled(Rule, ShapeId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Number {
    Bool,
    Char,
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone)]
pub(crate) struct Variant {
    pub name: &'static str,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub(crate) struct Field {
    /// Empty for what an `Option` or `Result` holds.
    pub name: &'static str,
    pub at: usize,
    pub shape: ShapeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListForm {
    Sequence,
    /// Exactly one element.
    Boxed,
    /// UTF-8.
    Text,
    /// Each element is a key and a value. The values of a set take no bits.
    Map {
        /// Whether its order is not part of its value.
        is_hashed: bool,
    },
}

/// A type whose values are kept as they are.
#[derive(Clone, Copy)]
pub(crate) struct Opaque {
    pub id: TypeId,
    #[cfg(feature = "file")]
    pub name: &'static str,
    /// Whether the library knows its memory, and keeps it as it is only to keep it shared.
    pub is_measured: bool,
    pub new_items: NewItems,
    pub print: Option<fn(&dyn Any) -> Option<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    /// A comparison of the game's, which may call different values the same.
    Compare,
    /// A blend of the game's.
    Blend,
    Step,
    ResumeOnly,
    Hook,
    Handles,
    /// Its position in [`Shapes::save_rules`].
    Saved(u32),
}

/// What a word that names something in the heap names.
#[derive(Clone, Copy)]
pub(crate) enum Reference {
    List { element: ShapeId },
    Opaque(TypeId),
}

impl Reference {
    pub const fn words(self) -> usize {
        if let Self::List { .. } = self { 2 } else { 1 }
    }
}

impl Shapes {
    /// Shapes that keep their save rules.
    #[cfg(feature = "file")]
    pub(crate) fn for_files() -> Self {
        Self { save_rules: Some(Vec::new()), ..Self::default() }
    }

    pub(crate) fn add(&mut self, bits: usize, kind: Kind) -> ShapeId {
        let has_references = matches!(kind, Kind::List { .. } | Kind::Opaque(_))
            || matches!(kind, Kind::Skipped(Some(_)))
            || kind.parts().any(|part| self[part].has_references);
        let blends = match kind {
            Kind::Number(number) => number == Number::Float,
            Kind::Ruled(Rule::Blend, _) => bits > 0,
            Kind::Ruled(Rule::Step | Rule::ResumeOnly, _) | Kind::List { .. } => false,
            _ => kind.parts().any(|part| self[part].blends),
        };
        self.shapes.push(Shape { kind, bits, has_references, blends });
        ShapeId::new(self.shapes.len() - 1)
    }

    pub(crate) fn add_ruled(&mut self, rule: Rule, inner: ShapeId) -> ShapeId {
        self.add(self[inner].bits, Kind::Ruled(rule, inner))
    }

    /// Adds a struct or enum from the names of its variants and their fields, and the shapes and
    /// [positions](layout::positions) of all those fields.
    pub fn add_variants(
        &mut self,
        names: &[(&'static str, &[&'static str])],
        shapes: &[ShapeId],
        positions: &[usize],
    ) -> ShapeId {
        let mut parts = shapes.iter().zip(positions);
        let variants = names.iter().map(|&(name, fields)| {
            let fields = fields.iter().zip(&mut parts);
            let fields = fields.map(|(&name, (&shape, &at))| Field { name, at, shape });
            Variant { name, fields: fields.collect() }
        });
        self.add(positions[shapes.len()], Kind::Variants(variants.collect()))
    }

    /// The shape of an element type, for which `describe` runs once however often it recurs.
    pub(crate) fn add_element(
        &mut self,
        (id, bits): (TypeId, usize),
        describe: fn(&mut Self) -> ShapeId,
    ) -> ShapeId {
        if let Some(&(_, shape)) = self.elements.iter().find(|(known, _)| *known == id) {
            return shape;
        }
        // Only a type that recurs sees this placeholder, and such a type has a list in it.
        let shape = self.add(bits, Kind::Skipped(None));
        self.shapes[shape.index()].has_references = true;
        self.elements.push((id, shape));
        let described = describe(self);
        self.shapes[shape.index()] = self[described].clone();
        shape
    }

    /// The kinds of all parts of the type, at any depth.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.shapes.iter().map(|shape| &shape.kind)
    }

    /// Whether the type can hold a handle, given the types of those.
    pub(crate) fn may_hold(&self, is_handle: &dyn Fn(TypeId) -> bool) -> bool {
        self.kinds().any(|kind| match kind {
            Kind::Opaque(opaque) => is_handle(opaque.id),
            kind => matches!(kind, Kind::Ruled(Rule::Handles, _)),
        })
    }

    /// Whether `shape` or any part of it, at any depth, passes `test`.
    pub(crate) fn contains(&self, shape: ShapeId, test: impl Fn(&Kind) -> bool) -> bool {
        let (mut is_seen, mut left) = (alloc::vec![false; self.shapes.len()], alloc::vec![shape]);
        while let Some(shape) = left.pop() {
            if test(&self[shape].kind) {
                return true;
            }
            let is_new = |part: &ShapeId| !core::mem::replace(&mut is_seen[part.index()], true);
            left.extend(self[shape].kind.parts().filter(is_new));
        }
        false
    }

    /// Calls `visit` with the lane of each reference that a value has in its own words.
    pub(crate) fn references(
        &self,
        shape: ShapeId,
        (words, at): (&[u32], usize),
        visit: &mut dyn FnMut(usize, Reference),
    ) {
        match &self[shape].kind {
            _ if !self[shape].has_references => {}
            Kind::Variants(variants) => {
                for field in &Variant::of(variants, words, at).fields {
                    self.references(field.shape, (words, at + field.at), visit);
                }
            }
            &Kind::Array { element, len } => {
                for index in 0..len {
                    let at = at + layout::element(self[element].bits, index);
                    self.references(element, (words, at), visit);
                }
            }
            Kind::Ruled(_, inner) => self.references(*inner, (words, at), visit),
            _ if words[at / WORD] == 0 => {}
            &Kind::List { element, .. } => visit(at / WORD, Reference::List { element }),
            Kind::Opaque(opaque) | Kind::Skipped(Some(opaque)) => {
                visit(at / WORD, Reference::Opaque(opaque.id));
            }
            Kind::Number(_) | Kind::Skipped(None) => {}
        }
    }

    /// The bytes of a value outside which no change makes it name other entries of the heap.
    pub(crate) fn reference_bytes(&self, shape: ShapeId) -> Range<usize> {
        match &self[shape].kind {
            Kind::Variants(variants) if variants.len() == 1 => {
                let fields = variants[0].fields.iter().filter(|it| self[it.shape].has_references);
                let each = fields.map(|it| (it.at / 8, self.reference_bytes(it.shape)));
                let each = each.map(|(at, inner)| at + inner.start..at + inner.end);
                each.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
            }
            Kind::Ruled(_, inner) => self.reference_bytes(*inner),
            _ => 0..self[shape].bits.div_ceil(8),
        }
    }

    /// The most parts that pass `test` that a value can have in its own words.
    pub(crate) fn count(&self, shape: ShapeId, test: &dyn Fn(&Kind) -> bool) -> usize {
        let in_variant = |it: &Variant| it.fields.iter().map(|it| self.count(it.shape, test)).sum();
        match &self[shape].kind {
            Kind::Variants(variants) => variants.iter().map(in_variant).max().unwrap_or(0),
            Kind::Array { element, len } => len * self.count(*element, test),
            Kind::Ruled(_, inner) => self.count(*inner, test),
            other => test(other).into(),
        }
    }

    /// Whether storing a value writes every bit of its row, whatever was there.
    pub(crate) fn fills_its_row(&self, root: ShapeId) -> bool {
        layout::row_words(self[root].bits) * WORD == self[root].bits
            && self.shapes.iter().all(|shape| match &shape.kind {
                Kind::Number(_) => shape.bits >= WORD,
                Kind::Variants(variants) => {
                    let fields = variants[0].fields.iter().map(|field| self[field.shape].bits);
                    variants.len() == 1 && fields.sum::<usize>() == shape.bits
                }
                Kind::Ruled(rule, _) => *rule != Rule::Compare,
                _ => !shape.has_references,
            })
    }

    pub(crate) fn bytes(&self) -> usize {
        let of_fields = |variant: &Variant| size_of_val(variant) + size_of_val(&*variant.fields);
        let of_variants = self.kinds().map(|kind| match kind {
            Kind::Variants(variants) => variants.iter().map(of_fields).sum(),
            _ => 0,
        });
        self.shapes.capacity() * size_of::<Shape>() + of_variants.sum::<usize>()
    }
}

impl Index<ShapeId> for Shapes {
    type Output = Shape;

    #[inline]
    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.index()]
    }
}

impl Kind {
    fn parts(&self) -> impl Iterator<Item = ShapeId> {
        let (variants, single) = match self {
            Self::Variants(variants) => (&variants[..], None),
            Self::Array { element: part, .. }
            | Self::List { element: part, .. }
            | Self::Ruled(_, part) => (&[][..], Some(*part)),
            _ => (&[][..], None),
        };
        variants.iter().flat_map(|variant| &variant.fields).map(|field| field.shape).chain(single)
    }
}

impl Variant {
    /// The position among `variants` of the one that the value at `at` is.
    #[inline]
    pub fn tag(variants: &[Self], words: &[u32], at: usize) -> usize {
        match layout::tag_bits(variants.len()) {
            0 => 0,
            bits => layout::read(words, at, bits) as usize,
        }
    }

    pub fn of<'a>(variants: &'a [Self], words: &[u32], at: usize) -> &'a Self {
        &variants[Self::tag(variants, words, at)]
    }
}

impl Field {
    /// Extends the path of a value to this field of it, as in `pose.position` or `Jump.height`.
    pub fn extend_path(&self, path: &mut String, variant: &Variant) {
        for name in [variant.name, self.name] {
            if !name.is_empty() && !self.name.is_empty() {
                path.push_str(if path.is_empty() { "" } else { "." });
                path.push_str(name);
            }
        }
    }
}
