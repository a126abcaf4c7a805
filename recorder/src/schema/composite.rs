//! Structs and enums. A struct is an enum with one variant, and so needs no word for its tag.

use super::parts::Parts;
use super::{Codec, Difference, Feature, Layout, Mode, Next, Schema, Sink, Source, delegate};

/// A type of the named variants. `tag` gives the position of a value's variant.
#[inline(always)]
pub fn composite<T, const VARIANTS: usize>(
    names: &'static [&'static str; VARIANTS],
    tag: impl Fn(&T) -> u32 + Send + Sync + 'static,
    variants: impl Parts<T>,
) -> impl Schema<T> {
    Composite { names, tag, variants }
}

struct Composite<G, P, const VARIANTS: usize> {
    names: &'static [&'static str; VARIANTS],
    tag: G,
    variants: P,
}

impl<G, P, const VARIANTS: usize> Composite<G, P, VARIANTS> {
    #[inline(always)]
    const fn inner(&self) -> &P {
        &self.variants
    }

    #[inline(always)]
    fn tag_width(&self) -> usize {
        usize::from(VARIANTS > 1)
    }

    #[inline(always)]
    fn stored_tag(&self, stored: Source<'_>) -> u32 {
        if self.tag_width() == 0 { 0 } else { stored.word() }
    }
}

impl<T, G: Fn(&T) -> u32 + Send + Sync + 'static, P: Parts<T>, const VARIANTS: usize> Codec<T>
    for Composite<G, P, VARIANTS>
{
    delegate!(map_handles heap hook);

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        (matches!(feature, Feature::Variants) && VARIANTS > 1 && self.variants.width() > 0)
            || self.variants.has(feature, depth)
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.tag_width() + self.variants.width()
    }

    #[inline(always)]
    fn bits(&self) -> u32 {
        if self.variants.width() == 0 && VARIANTS <= 256 { 8 } else { 32 }
    }

    fn describe(&self, layout: &mut Layout) {
        if self.tag_width() > 0 {
            layout.numbers(1);
        }
        self.variants.describe(layout);
    }

    #[inline(always)]
    fn differs(&self, value: &T, stored: Source<'_>) -> u32 {
        match (self.tag)(value) ^ self.stored_tag(stored) {
            0 => self.variants.differs(value, stored.skip(self.tag_width())),
            other => other,
        }
    }

    #[inline(always)]
    fn store(&self, value: &T, mut sink: Sink<'_>) {
        if self.tag_width() > 0 {
            let tag = (self.tag)(value);
            sink.is_fresh |= core::mem::replace(&mut sink.words[sink.lane], tag) != tag;
        }
        self.variants.store(value, sink.skip(self.tag_width()));
    }

    #[inline(always)]
    fn load(&self, value: &mut T, stored: Source<'_>, mode: Mode) -> bool {
        if (self.tag)(value) == self.stored_tag(stored) {
            return self.variants.load(value, stored.skip(self.tag_width()), mode);
        }
        self.build(stored).map(|built| *value = built).is_some()
    }

    #[inline(always)]
    fn load_between(&self, value: &mut T, stored: Source<'_>, next: Next<'_>) -> bool {
        let tag = self.stored_tag(stored);
        if tag != self.stored_tag(next.source(stored)) {
            return self.load(value, stored, Mode::Seek);
        }
        let is_rebuilt = (self.tag)(value) != tag && self.load(value, stored, Mode::Seek);
        is_rebuilt | self.variants.load_between(value, stored.skip(self.tag_width()), next)
    }

    #[inline(always)]
    fn build(&self, stored: Source<'_>) -> Option<T> {
        self.variants.build_variant(self.stored_tag(stored), stored.skip(self.tag_width()))
    }

    #[inline(always)]
    fn same(&self, a: &T, b: &T) -> bool {
        (self.tag)(a) == (self.tag)(b) && self.variants.same(a, b)
    }

    #[inline(always)]
    fn assign(&self, value: &mut T, from: &mut T, mode: Mode) -> bool {
        if (self.tag)(value) == (self.tag)(from) {
            return self.variants.assign(value, from, mode);
        }
        super::swap_if(mode != Mode::Thaw, value, from)
    }

    fn keep(&self, value: &T, row: u32, lane: usize, stores: &mut super::Stores) {
        self.variants.keep(value, row, lane + self.tag_width(), stores);
    }

    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference> {
        let [was, is] = [recorded, repeated].map(|value| (self.tag)(value) as usize);
        if was == is {
            self.variants.explain(recorded, repeated)
        } else {
            Some(Difference::new(self.names[was], self.names[is]))
        }
    }
}
