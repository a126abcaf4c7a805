//! The words that a load writes, in a heap of its own.

use core::any::Any;

use super::file_type::FileShapes;
use crate::format::error::{Error, Result};
use crate::format::limits;
use crate::heap::{ListRef, Owner, edit_bytes};
use crate::index::ShapeId;
use crate::schema::{Conversion, Writer};
use crate::shape::layout::{self, WORD};
use crate::shape::{Kind, ListForm};

/// Some words that are zero, and a position in them.
pub(super) type Place<'a> = (&'a mut [u32], usize);

pub(super) struct Target<'a> {
    pub shapes: &'a FileShapes,
    pub writer: Writer<'a>,
    pub context: &'a dyn Any,
    /// The elements that the value may still have. An array of nothing takes no room in a file.
    pub fuel: usize,
}

/// What has a [`Target`], and may have to be at hand while that is written.
pub(super) trait Writes<'a>: Sized {
    fn target(&mut self) -> &mut Target<'a>;

    /// Writes a list of `len` elements, whose words `fill` gets.
    fn write_list(
        &mut self,
        (len, bits): (usize, usize),
        (words, at): Place<'_>,
        fill: impl FnOnce(&mut Self, &mut [u32]) -> Result,
    ) -> Result {
        let bytes = limits::TAIL.check(len as u64 * (layout::list_bits(bits) / 8) as u64)?;
        if len == 0 {
            return Ok(());
        }
        let (heap, owner) = (&mut *self.target().writer.heap, Owner::new(0, true));
        let (list, mut elements) = heap.start_list(owner, bytes.div_ceil(4), ListRef::default(), 0);
        let filled = fill(self, elements.as_mut_slice());
        self.target().writer.heap.finish_list(list, len, elements);
        list.write(words, at);
        filled
    }

    fn write_text(&mut self, text: &str, to: Place<'_>) -> Result {
        self.write_list((text.len(), 8), to, |_, words| {
            edit_bytes(words, |bytes| bytes[..text.len()].copy_from_slice(text.as_bytes()));
            Ok(())
        })
    }

    /// Writes the array, list or box that `shape` is, with `len` elements that `write` writes.
    fn write_elements(
        &mut self,
        (shape, len): (ShapeId, usize),
        (words, at): Place<'_>,
        mut write: impl FnMut(&mut Self, usize, Place<'_>) -> Result,
    ) -> Result {
        let Target { shapes, fuel, .. } = self.target();
        let shapes = *shapes;
        *fuel = fuel.checked_sub(len).ok_or(limits::ELEMENTS.exceeded())?;
        match *shapes.kind(shape) {
            Kind::Array { element, len: own } if own == len => (0..len).try_for_each(|index| {
                write(self, index, (words, at + layout::element(shapes.bits(element), index)))
            }),
            Kind::List { element, form } if len == 1 || form != ListForm::Boxed => {
                let bits = shapes.bits(element);
                self.write_list((len, bits), (words, at), |this, words| {
                    (0..len)
                        .try_for_each(|it| write(this, it, (words, it * layout::list_bits(bits))))
                })
            }
            _ => Err(Error::incompatible(alloc::format!(
                "it was saved with {len} elements; add `migrate = ..`"
            ))),
        }
    }

    /// Writes what `conversion` makes of the value that `write` writes.
    fn convert(
        &mut self,
        conversion: &Conversion,
        to: Place<'_>,
        write: impl FnOnce(&mut Self, Place<'_>) -> Result,
    ) -> Result {
        let mut words = alloc::vec![0; self.target().shapes.bits(conversion.from).div_ceil(WORD)];
        write(self, (&mut words, 0))?;
        let Target { writer, context, .. } = self.target();
        (conversion.run)(&words, to, writer, *context).map_err(Error::incompatible)
    }

    /// Gives a field the value that it has if a file lacks it. Tells whether it has one.
    fn fill(&mut self, shape: ShapeId, to: Place<'_>) -> bool {
        let Target { shapes, writer, .. } = self.target();
        shapes.filler(shape).map(|fill| fill(to, writer)).is_some()
    }
}

impl<'a> Writes<'a> for Target<'a> {
    fn target(&mut self) -> &mut Self {
        self
    }
}
