//! What is known of a type, and what can be done with one row of it.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;

use crate::bits::{self, ones};
use crate::buffer::Buffer;
use crate::handles::Handles;
use crate::heap::{Comparison, Difference};
use crate::index::ShapeId;
use crate::schema::{Converter, Purpose, Reader, Scratch, Slice, SliceMut, Writer};
use crate::shape::{Kind, ListForm, Rule, Shapes, layout};

pub(crate) struct ValueType {
    pub id: TypeId,
    pub name: &'static str,
    pub converter: Arc<dyn Converter>,
    pub shapes: Shapes,
    pub root: ShapeId,
    /// The words of a row.
    pub width: usize,
    pub blends: bool,
    pub has_references: bool,
    /// Whether a row has a skipped field whose last value is kept.
    pub has_kept: bool,
    /// Whether there is something to do at a pause or a resume.
    pub has_hooks: bool,
    /// Whether a comparison of the game's may call different values the same.
    pub is_inexact: bool,
    pub fills_its_row: bool,
    /// The heap memory of all this.
    pub bytes: usize,
    /// Whether every part that is kept is compared by its words.
    pub is_all_known: bool,
    pub has_handle_visitor: bool,
    /// Whether updating the handles of a value that is as its row has it touches nothing else, and gives
    /// what a load would.
    pub maps_in_place: bool,
    opaque_types: Vec<TypeId>,
}

impl ValueType {
    pub fn new(id: TypeId, name: &'static str, converter: Arc<dyn Converter>) -> Self {
        let mut shapes = Shapes::default();
        let root = converter.describe(&mut shapes);
        let has = |rule| shapes.kinds().any(|it| matches!(it, Kind::Ruled(it, _) if *it == rule));
        let opaque_types = shapes.kinds().filter_map(|kind| match kind {
            Kind::Opaque(opaque) => Some(opaque.id),
            _ => None,
        });
        let opaque_types: Vec<_> = opaque_types.collect();
        let maps_in_place = shapes.kinds().all(|kind| match kind {
            Kind::Number(_) | Kind::Variants(_) | Kind::Array { .. } => true,
            Kind::List { form, .. } => *form == ListForm::Text,
            Kind::Opaque(opaque) => !opaque.is_measured,
            Kind::Ruled(Rule::Handles, inner) => !shapes[*inner].has_references,
            Kind::Ruled(rule, _) => matches!(rule, Rule::Step | Rule::Blend),
            Kind::Skipped(_) => false,
        });
        // Both it and the schema are in an `Arc`.
        let own = size_of::<Self>() + size_of_val(&*converter) + size_of::<[usize; 4]>();
        Self {
            bytes: own + shapes.bytes() + opaque_types.bytes(),
            id,
            name,
            converter,
            root,
            width: layout::row_words(shapes[root].bits),
            blends: shapes[root].blends,
            has_references: shapes[root].has_references,
            has_kept: shapes.count(root, &|kind| matches!(kind, Kind::Skipped(Some(_)))) > 0,
            has_hooks: has(Rule::Hook) || has(Rule::ResumeOnly),
            is_inexact: has(Rule::Compare),
            fills_its_row: shapes.fills_its_row(root),
            is_all_known: !has(Rule::Compare)
                && !shapes.kinds().any(|it| matches!(it, Kind::Opaque(_) | Kind::Skipped(Some(_)))),
            has_handle_visitor: has(Rule::Handles),
            maps_in_place,
            opaque_types,
            shapes,
        }
    }

    /// Whether so many of `len` values have `changed` that the next are not worth comparing before they are written.
    #[inline]
    pub const fn is_busy(&self, changed: u64, len: usize) -> bool {
        changed.count_ones() as usize > if self.has_references { len - len / 4 } else { len / 4 }
    }

    /// `handles`, if a value of this type could hold one that they change.
    pub fn relevant<'a>(&self, handles: &'a Handles<'a>) -> Option<&'a Handles<'a>> {
        (!handles.is_empty() && self.may_hold(|id| handles.maps_type(id))).then_some(handles)
    }

    /// Whether a value of this type could hold a handle of some types.
    #[inline]
    pub fn may_hold(&self, is_handle: impl Fn(TypeId) -> bool) -> bool {
        self.has_handle_visitor || self.opaque_types.iter().any(|&id| is_handle(id))
    }

    /// Like [`SliceMut::load`], with the handles updated.
    pub fn load_mapped(
        &self,
        (words, reader): (&[u32], &mut Reader<'_>),
        handles: &Handles<'_>,
        (values, first, mask): (&mut dyn SliceMut, usize, u64),
        scratch: &mut Scratch,
    ) -> u64 {
        let words = &words[..bits::span(mask) * self.width];
        // Most values rest and name nobody who has a new handle. They are spared the way through a copy.
        let may_rest = self.maps_in_place && reader.may_write() && reader.between.is_none();
        let resting = if may_rest { mask & !values.differing(first, words, reader) } else { 0 };
        ones(resting).for_each(|index| values.follow(first + index, handles));
        let mut changed =
            if resting == 0 { 0 } else { resting & values.differing(first, words, reader) };
        for index in ones(mask & !resting) {
            reader.index = index;
            self.copy((&words[index * self.width..][..self.width], reader), Some(handles), scratch);
            let mut mapped = Reader::new(&scratch.heap, &mut scratch.cache);
            mapped.fields = reader.fields;
            changed |= values.load(first + index, 1, &scratch.words, &mut mapped) << index;
        }
        scratch.finish();
        changed
    }

    /// The first difference between a row, with its handles updated, and the first of `values`.
    /// Also returns the paths of the parts before it that could not be compared.
    pub fn compare(
        &self,
        row: (&[u32], &mut Reader<'_>),
        handles: Option<&Handles<'_>>,
        values: &dyn Slice,
        scratch: &mut Scratch,
    ) -> (Option<Difference>, Vec<String>) {
        if handles.is_none() && values.differing(0, row.0, row.1) == 0 {
            return (None, Vec::new());
        }
        self.copy(row, handles, scratch);
        let mut repeated = scratch.words.clone();
        let mut writer = Writer::new(&mut scratch.heap, &mut scratch.cache, false);
        writer.purpose = Purpose::Compare;
        values.store(&[0], &mut repeated, &mut writer);
        let mut comparison = Comparison::new(&self.shapes, &scratch.heap);
        (comparison.find(self.root, [&scratch.words, &repeated], 0), comparison.uncompared)
    }

    pub(super) fn copy(
        &self,
        row: (&[u32], &mut Reader<'_>),
        handles: Option<&Handles<'_>>,
        scratch: &mut Scratch,
    ) {
        let (words, mut writer) = scratch.start(self.width);
        self.converter.convert(row, handles, (words, &mut writer));
    }
}
