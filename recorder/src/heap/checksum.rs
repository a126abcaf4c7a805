//! The checksum of a value, which does not depend on where the heap has its parts.

use super::list::ListRef;
use super::pools::Heap;
use crate::checksum::Checksum;
use crate::index::ShapeId;
use crate::shape::{Kind, ListForm, Rule, Shapes, Variant, layout};

impl Heap {
    /// Adds the part at `at` of some words to `sum`.
    pub fn checksum(
        &self,
        sum: Checksum,
        (shapes, shape): (&Shapes, ShapeId),
        (words, at): (&[u32], usize),
    ) -> Checksum {
        let add = |sum, shape, value| self.checksum(sum, (shapes, shape), value);
        match &shapes[shape].kind {
            Kind::Number(_) => sum.and(layout::read_long(words, at, shapes[shape].bits)),
            Kind::Variants(variants) => {
                let tag = Variant::tag(variants, words, at);
                let fields = variants[tag].fields.iter();
                fields.fold(sum.and(tag as u64), |sum, it| add(sum, it.shape, (words, at + it.at)))
            }
            &Kind::Array { element, len } => (0..len).fold(sum, |sum, index| {
                add(sum, element, (words, at + layout::element(shapes[element].bits, index)))
            }),
            &Kind::List { element, form } => {
                let (list, bits) = (self.list(ListRef::read(words, at)), shapes[element].bits);
                let places = (0..list.len).map(|index| index * layout::list_bits(bits));
                let add = |sum, at| self.checksum(sum, (shapes, element), (&list.words, at));
                let sum = sum.and(list.len as u64);
                if let ListForm::Map { .. } = form {
                    sum.and(
                        places.map(|at| add(Checksum::START, at).term()).fold(0, u64::wrapping_add),
                    )
                } else {
                    places.fold(sum, add)
                }
            }
            Kind::Opaque(_) | Kind::Skipped(_) | Kind::Ruled(Rule::Handles, _) => sum,
            Kind::Ruled(_, inner) => add(sum, *inner, (words, at)),
        }
    }
}
