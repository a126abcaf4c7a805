//! The fields and variants that a [`Composite`](super::composite::Composite) is made of.

#![allow(missing_docs)]

use core::marker::PhantomData;

use super::{Codec, Difference, Feature, Hook, Layout, Mode, Next, Sink, Source, Stores};
use crate::Handles;

/// Some fields or variants of `T`. The methods are those of [`Codec`]. Each passes over the fields
/// of variants other than the value's.
pub trait Parts<T>: Send + Sync + 'static {
    /// The fields' values, nested as the parts are.
    type Values;

    fn width(&self) -> usize;
    fn describe(&self, layout: &mut Layout);
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool;
    fn differs(&self, value: &T, stored: Source<'_>) -> u32;
    fn store(&self, value: &T, sink: Sink<'_>);
    fn load(&self, value: &mut T, stored: Source<'_>, mode: Mode) -> bool;
    fn load_between(&self, value: &mut T, stored: Source<'_>, next: Next<'_>) -> bool;
    fn build_fields(&self, stored: Source<'_>) -> Option<Self::Values>;
    fn build_variant(&self, _tag: u32, _stored: Source<'_>) -> Option<T> {
        None
    }
    fn same(&self, a: &T, b: &T) -> bool;
    fn assign(&self, value: &mut T, from: &mut T, mode: Mode) -> bool;
    fn map_handles(&self, value: &mut T, handles: &Handles<'_>);
    fn heap(&self, value: &T) -> usize;
    fn hook(&self, value: &mut T, hook: Hook);
    fn keep(&self, value: &T, row: u32, lane: usize, stores: &mut Stores);
    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference>;
}

/// A field. Its accessors return `None` for a value of another variant.
#[inline(always)]
pub fn field<T, F: 'static, S: Codec<F>>(
    name: &'static str,
    get: impl Fn(&T) -> Option<&F> + Send + Sync + 'static,
    get_mut: impl Fn(&mut T) -> Option<&mut F> + Send + Sync + 'static,
    schema: S,
) -> impl Parts<T, Values = F> {
    Field { name, get, get_mut, schema, field: PhantomData }
}

/// The fields of a variant that has none.
#[inline(always)]
#[must_use]
pub fn no_fields<T>() -> impl Parts<T, Values = ()> {
    field("", |_| None, |_| None, super::options::Skip(|| ()))
}

struct Field<F, Get, GetMut, S> {
    name: &'static str,
    get: Get,
    get_mut: GetMut,
    schema: S,
    field: PhantomData<fn() -> F>,
}

impl<T, F: 'static, Get, GetMut, S: Codec<F>> Parts<T> for Field<F, Get, GetMut, S>
where
    Get: Fn(&T) -> Option<&F> + Send + Sync + 'static,
    GetMut: Fn(&mut T) -> Option<&mut F> + Send + Sync + 'static,
{
    type Values = F;

    #[inline(always)]
    fn width(&self) -> usize {
        self.schema.width()
    }

    fn describe(&self, layout: &mut Layout) {
        layout.within(self.name, |layout| self.schema.describe(layout));
    }

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        self.schema.has(feature, depth)
    }

    #[inline(always)]
    fn differs(&self, value: &T, stored: Source<'_>) -> u32 {
        let Some(field) = (self.get)(value) else { return 0 };
        self.schema.differs(field, stored)
    }

    #[inline(always)]
    fn store(&self, value: &T, sink: Sink<'_>) {
        if let Some(field) = (self.get)(value) {
            self.schema.store(field, sink);
        } else if sink.is_fresh && self.schema.has(Feature::Pool, 0) {
            sink.stores.release(sink.words, sink.lane..sink.lane + self.schema.width());
        }
    }

    #[inline(always)]
    fn load(&self, value: &mut T, stored: Source<'_>, mode: Mode) -> bool {
        let Some(field) = (self.get_mut)(value) else { return false };
        self.schema.load(field, stored, mode)
    }

    #[inline(always)]
    fn load_between(&self, value: &mut T, stored: Source<'_>, next: Next<'_>) -> bool {
        let Some(field) = (self.get_mut)(value) else { return false };
        self.schema.load_between(field, stored, next)
    }

    #[inline(always)]
    fn build_fields(&self, stored: Source<'_>) -> Option<F> {
        self.schema.build(stored)
    }

    #[inline(always)]
    fn same(&self, a: &T, b: &T) -> bool {
        (self.get)(a).zip((self.get)(b)).is_none_or(|(a, b)| self.schema.same(a, b))
    }

    #[inline(always)]
    fn assign(&self, value: &mut T, from: &mut T, mode: Mode) -> bool {
        let fields = (self.get_mut)(value).zip((self.get_mut)(from));
        fields.is_some_and(|(field, from)| self.schema.assign(field, from, mode))
    }

    fn map_handles(&self, value: &mut T, handles: &Handles<'_>) {
        if let Some(field) = (self.get_mut)(value) {
            self.schema.map_handles(field, handles);
        }
    }

    fn heap(&self, value: &T) -> usize {
        (self.get)(value).map_or(0, |field| self.schema.heap(field))
    }

    fn hook(&self, value: &mut T, hook: Hook) {
        if let Some(field) = (self.get_mut)(value) {
            self.schema.hook(field, hook);
        }
    }

    fn keep(&self, value: &T, row: u32, lane: usize, stores: &mut Stores) {
        if let Some(field) = (self.get)(value) {
            self.schema.keep(field, row, lane, stores);
        }
    }

    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference> {
        let difference = self.schema.explain((self.get)(recorded)?, (self.get)(repeated)?)?;
        Some(if self.name.is_empty() { difference } else { difference.within(self.name) })
    }
}

/// Longer lists are balanced trees of pairs, which keeps the compiler's recursion shallow.
impl<T, A: Parts<T>, B: Parts<T>> Parts<T> for (A, B) {
    type Values = (A::Values, B::Values);

    #[inline(always)]
    fn width(&self) -> usize {
        self.0.width() + self.1.width()
    }

    fn describe(&self, layout: &mut Layout) {
        self.0.describe(layout);
        self.1.describe(layout);
    }

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        self.0.has(feature, depth) || self.1.has(feature, depth)
    }

    #[inline(always)]
    fn differs(&self, value: &T, stored: Source<'_>) -> u32 {
        self.0.differs(value, stored) | self.1.differs(value, stored.skip(self.0.width()))
    }

    #[inline(always)]
    fn store(&self, value: &T, mut sink: Sink<'_>) {
        self.0.store(value, sink.skip(0));
        self.1.store(value, sink.skip(self.0.width()));
    }

    #[inline(always)]
    fn load(&self, value: &mut T, stored: Source<'_>, mode: Mode) -> bool {
        self.0.load(value, stored, mode) | self.1.load(value, stored.skip(self.0.width()), mode)
    }

    #[inline(always)]
    fn load_between(&self, value: &mut T, stored: Source<'_>, next: Next<'_>) -> bool {
        self.0.load_between(value, stored, next)
            | self.1.load_between(value, stored.skip(self.0.width()), next)
    }

    #[inline(always)]
    fn build_fields(&self, stored: Source<'_>) -> Option<Self::Values> {
        Some((self.0.build_fields(stored)?, self.1.build_fields(stored.skip(self.0.width()))?))
    }

    #[inline(always)]
    fn build_variant(&self, tag: u32, stored: Source<'_>) -> Option<T> {
        let second = || self.1.build_variant(tag, stored.skip(self.0.width()));
        self.0.build_variant(tag, stored).or_else(second)
    }

    #[inline(always)]
    fn same(&self, a: &T, b: &T) -> bool {
        self.0.same(a, b) && self.1.same(a, b)
    }

    #[inline(always)]
    fn assign(&self, value: &mut T, from: &mut T, mode: Mode) -> bool {
        self.0.assign(value, from, mode) | self.1.assign(value, from, mode)
    }

    fn map_handles(&self, value: &mut T, handles: &Handles<'_>) {
        self.0.map_handles(value, handles);
        self.1.map_handles(value, handles);
    }

    fn heap(&self, value: &T) -> usize {
        self.0.heap(value) + self.1.heap(value)
    }

    fn hook(&self, value: &mut T, hook: Hook) {
        self.0.hook(value, hook);
        self.1.hook(value, hook);
    }

    fn keep(&self, value: &T, row: u32, lane: usize, stores: &mut Stores) {
        self.0.keep(value, row, lane, stores);
        self.1.keep(value, row, lane + self.0.width(), stores);
    }

    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference> {
        self.0.explain(recorded, repeated).or_else(|| self.1.explain(recorded, repeated))
    }
}

/// A variant: its fields, and how to make a value of them.
#[inline(always)]
pub fn variant<T, P: Parts<T>>(
    tag: u32,
    fields: P,
    construct: impl Fn(P::Values) -> T + Send + Sync + 'static,
) -> impl Parts<T, Values = ()> {
    Variant { tag, fields, construct }
}

struct Variant<P, C> {
    tag: u32,
    fields: P,
    construct: C,
}

impl<P, C> Variant<P, C> {
    #[inline(always)]
    const fn inner(&self) -> &P {
        &self.fields
    }
}

impl<T, P: Parts<T>, C: Fn(P::Values) -> T + Send + Sync + 'static> Parts<T> for Variant<P, C> {
    type Values = ();

    super::delegate!(width describe has differs store load load_between same assign);
    super::delegate!(map_handles heap hook keep explain);

    fn build_fields(&self, _: Source<'_>) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn build_variant(&self, tag: u32, stored: Source<'_>) -> Option<T> {
        if tag == self.tag { self.fields.build_fields(stored).map(&self.construct) } else { None }
    }
}
