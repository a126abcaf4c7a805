//! One type recorded as another.

use core::marker::PhantomData;

use super::{Codec, Difference, Feature, Hook, Mode, Next, Sink, Source, Stores};
use crate::Handles;

pub(super) struct Via<P, S, Into, From> {
    schema: S,
    into: Into,
    from: From,
    proxy: PhantomData<fn() -> P>,
}

impl<P, S, Into, From> Via<P, S, Into, From> {
    #[inline(always)]
    pub const fn new<T>(schema: S, into: Into, from: From) -> Self
    where
        Into: Fn(&T) -> P,
        From: Fn(P) -> T,
    {
        Self { schema, into, from, proxy: PhantomData }
    }

    #[inline(always)]
    const fn inner(&self) -> &S {
        &self.schema
    }

    /// Edits `value` as its proxy, and replaces it if `edit` says that it changed.
    #[inline(always)]
    fn edit<T>(&self, value: &mut T, edit: impl FnOnce(&mut P) -> bool) -> bool
    where
        Into: Fn(&T) -> P,
        From: Fn(P) -> T,
    {
        let mut proxy = (self.into)(value);
        let changed = edit(&mut proxy);
        if changed {
            *value = (self.from)(proxy);
        }
        changed
    }
}

impl<T, P: 'static, S: Codec<P>, Into, From> Codec<T> for Via<P, S, Into, From>
where
    Into: Fn(&T) -> P + Send + Sync + 'static,
    From: Fn(P) -> T + Send + Sync + 'static,
{
    super::delegate!(width bits describe has);

    #[inline(always)]
    fn differs(&self, value: &T, stored: Source<'_>) -> u32 {
        self.schema.differs(&(self.into)(value), stored)
    }

    #[inline(always)]
    fn store(&self, value: &T, sink: Sink<'_>) {
        self.schema.store(&(self.into)(value), sink);
    }

    #[inline(always)]
    fn load(&self, value: &mut T, stored: Source<'_>, mode: Mode) -> bool {
        self.edit(value, |proxy| self.schema.load(proxy, stored, mode))
    }

    #[inline(always)]
    fn load_between(&self, value: &mut T, stored: Source<'_>, next: Next<'_>) -> bool {
        self.edit(value, |proxy| self.schema.load_between(proxy, stored, next))
    }

    #[inline(always)]
    fn build(&self, stored: Source<'_>) -> Option<T> {
        self.schema.build(stored).map(&self.from)
    }

    #[inline(always)]
    fn same(&self, a: &T, b: &T) -> bool {
        self.schema.same(&(self.into)(a), &(self.into)(b))
    }

    #[inline(always)]
    fn assign(&self, value: &mut T, from: &mut T, mode: Mode) -> bool {
        self.edit(value, |proxy| self.schema.assign(proxy, &mut (self.into)(from), mode))
    }

    fn map_handles(&self, value: &mut T, handles: &Handles<'_>) {
        if self.schema.has(Feature::Handle(handles), 0) {
            self.edit(value, |proxy| {
                self.schema.map_handles(proxy, handles);
                true
            });
        }
    }

    fn heap(&self, value: &T) -> usize {
        self.schema.heap(&(self.into)(value))
    }

    fn hook(&self, value: &mut T, hook: Hook) {
        if self.schema.has(Feature::Hook, 0) {
            self.edit(value, |proxy| {
                self.schema.hook(proxy, hook);
                true
            });
        }
    }

    fn keep(&self, value: &T, row: u32, lane: usize, stores: &mut Stores) {
        self.schema.keep(&(self.into)(value), row, lane, stores);
    }

    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference> {
        self.schema.explain(&(self.into)(recorded), &(self.into)(repeated))
    }
}
