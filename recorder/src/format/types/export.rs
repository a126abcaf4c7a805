//! Writing out what the references of a value lead to.

use alloc::vec::Vec;
use core::any::Any;

use super::description::stride;
use super::file_type::{FileShapes, FileType, Way, path_of};
use crate::format::error::{Error, Result};
use crate::format::limits;
use crate::heap::{Heap, ListRef};
use crate::index::ShapeId;
use crate::schema::Scratch;
use crate::shape::layout::{self, WORD};
use crate::shape::{Kind, Opaque, Variant};

/// It is only kept for its memory.
#[derive(Default)]
pub(crate) struct Exporter {
    /// One for each level of proxies within proxies.
    scratches: Vec<Scratch>,
}

struct Walk<'a> {
    exporter: &'a mut Exporter,
    shapes: &'a FileShapes,
    tails: &'a mut Vec<u32>,
    /// Where the tail being written starts.
    start: usize,
    /// Whether an opaque value that cannot be written is to be a reference with no contents.
    is_lenient: bool,
}

impl Exporter {
    /// Appends the tail of a row to `tails`.
    pub fn write_tail(
        &mut self,
        ty: &FileType,
        (row, heap): (&[u32], &Heap),
        (tails, is_lenient): (&mut Vec<u32>, bool),
    ) -> Result {
        let mut walk =
            Walk { exporter: self, shapes: &ty.shapes, start: tails.len(), tails, is_lenient };
        walk.contents(ty.root, (row, 0), heap, 0).map_err(|error| error.of_type(ty.name()))
    }
}

impl FileType {
    /// Calls `visit` with the lanes of each reference of a row. A file has zeros there.
    pub fn references(&self, row: &[u32], visit: &mut dyn FnMut(core::ops::Range<usize>)) {
        let visit = &mut |lane, it: crate::shape::Reference| visit(lane..lane + it.words());
        self.shapes.0.references(self.root, (row, 0), visit);
    }

    /// Whether two rows are the same variants with the same references, wherever they have any.
    pub fn have_same_tail(&self, a: &[u32], b: &[u32]) -> bool {
        have_same_contents(&self.shapes, self.root, [a, b], 0)
    }
}

fn have_same_contents(shapes: &FileShapes, shape: ShapeId, [a, b]: [&[u32]; 2], at: usize) -> bool {
    let are_same = |part, offset| have_same_contents(shapes, part, [a, b], at + offset);
    match *shapes.kind(shape) {
        _ if !shapes.0[shape].has_references => true,
        Kind::Variants(ref variants) => {
            Variant::tag(variants, a, at) == Variant::tag(variants, b, at)
                && Variant::of(variants, a, at).fields.iter().all(|it| are_same(it.shape, it.at))
        }
        Kind::Array { element, len } => {
            (0..len).all(|index| are_same(element, layout::element(shapes.bits(element), index)))
        }
        _ => !layout::differ(a, b, at, shapes.bits(shape)),
    }
}

impl Walk<'_> {
    fn contents(
        &mut self,
        shape: ShapeId,
        (words, at): (&[u32], usize),
        heap: &Heap,
        depth: usize,
    ) -> Result {
        let shapes = self.shapes;
        limits::DEPTH.check(depth)?;
        match *shapes.kind(shape) {
            _ if !shapes.0[shape].has_references => Ok(()),
            Kind::Variants(ref variants) => {
                let variant = Variant::of(variants, words, at);
                variant.fields.iter().try_for_each(|field| {
                    let done = self.contents(field.shape, (words, at + field.at), heap, depth + 1);
                    done.map_err(|error| error.within(&path_of(variant, field)))
                })
            }
            Kind::Array { element, len } => (0..len).try_for_each(|index| {
                let at = at + layout::element(shapes.bits(element), index);
                self.contents(element, (words, at), heap, depth + 1)
            }),
            Kind::List { element, .. } => {
                let list = heap.list(ListRef::read(words, at));
                self.elements(element, (&list.words, list.len), heap, depth)
            }
            Kind::Opaque(ref opaque) => {
                // A row whose entity has lost it has no references, and is not written.
                let Some(value) = heap.any_value(opaque.id, words[at / WORD]) else {
                    return Ok(());
                };
                let start = self.tails.len();
                match self.opaque((shape, opaque), value, depth) {
                    Err(Error::Unsaveable { .. }) if self.is_lenient => {
                        self.tails.truncate(start);
                        self.add_words(0, 8).map(drop)
                    }
                    written => written,
                }
            }
            Kind::Number(_) | Kind::Skipped(_) | Kind::Ruled(..) => Ok(()),
        }
    }

    fn opaque(
        &mut self,
        (shape, opaque): (ShapeId, &Opaque),
        value: &dyn Any,
        depth: usize,
    ) -> Result {
        let shapes = self.shapes;
        match shapes.way(shape, opaque)? {
            Way::Proxy(proxy) => {
                let (from, scratches) = (proxy.import.from, &mut self.exporter.scratches);
                let mut scratch = scratches.pop().unwrap_or_default();
                let (row, mut writer) = scratch.start(layout::words(shapes.bits(from)));
                (proxy.export)(value, row, &mut writer).map_err(|it| Error::unsaveable("", it))?;
                self.elements(from, (&scratch.words, 1), &scratch.heap, depth)?;
                scratch.finish();
                self.exporter.scratches.push(scratch);
                Ok(())
            }
            #[cfg(feature = "serde")]
            Way::Serde(serde) => {
                let mut bytes = Vec::new();
                (serde.encode)(value, &mut bytes).map_err(|it| Error::unsaveable("", it))?;
                let words = self.add_words(bytes.len(), 8)?;
                crate::heap::edit_bytes(words, |to| to[..bytes.len()].copy_from_slice(&bytes));
                Ok(())
            }
        }
    }

    /// Appends a count, and zeros for that many elements.
    fn add_words(&mut self, len: usize, stride: usize) -> Result<&mut [u32]> {
        let (start, words) =
            (self.tails.len() + 1, (len as u64 * stride as u64).div_ceil(WORD as u64));
        limits::TAIL.check(4 * ((start - self.start) as u64 + words))?;
        self.tails.push(len as u32);
        self.tails.resize(start + words as usize, 0);
        Ok(&mut self.tails[start..])
    }

    fn elements(
        &mut self,
        element: ShapeId,
        (words, len): (&[u32], usize),
        heap: &Heap,
        depth: usize,
    ) -> Result {
        let (shapes, bits) = (&self.shapes.0, self.shapes.bits(element));
        let (copy, stride) = (self.add_words(len, stride(bits))?, stride(bits));
        if bits > 0 {
            copy.copy_from_slice(&words[..copy.len()]);
        }
        let positions =
            (0..len).map(|index| index * stride).take_while(|_| shapes[element].has_references);
        for at in positions.clone() {
            shapes.references(element, (words, at), &mut |lane, it| {
                copy[lane..][..it.words()].fill(0)
            });
        }
        positions
            .into_iter()
            .try_for_each(|at| self.contents(element, (words, at), heap, depth + 1))
    }
}
