//! What the attributes add to a schema.

use super::{Codec, Difference, Feature, Hook, Layout, Mode, Next, Sink, Source, Stores, delegate};
use crate::Handles;

macro_rules! wrappers {
    ($($name:ident),*) => {$(
        pub(super) struct $name<S, F>(pub S, pub F);

        impl<S, F> $name<S, F> {
            #[inline(always)]
            const fn inner(&self) -> &S {
                &self.0
            }
        }
    )*};
}

wrappers!(Compared, Blended, Stepped, ResumeOnly, Measured, Visited, Hooked);

impl<T, S: Codec<T>, F: Fn(&T, &T) -> bool + Send + Sync + 'static> Codec<T> for Compared<S, F> {
    delegate!(width describe load load_between build inspect assign map_handles heap hook keep);

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        matches!(feature, Feature::Inexact) || self.0.has(feature, depth)
    }

    #[inline]
    fn differs(&self, value: &T, stored: Source<'_>) -> u32 {
        (!self.0.inspect(stored, &|stored| self.1(stored, value))).into()
    }

    #[inline]
    fn store(&self, value: &T, mut sink: Sink<'_>) {
        if sink.is_fresh || self.differs(value, sink.source()) != 0 {
            self.0.store(value, sink.skip(0));
        }
    }

    fn same(&self, a: &T, b: &T) -> bool {
        self.1(a, b)
    }

    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference> {
        self.0.explain(recorded, repeated).filter(|_| !self.1(recorded, repeated))
    }
}

impl<T, S: Codec<T>, F: Fn(&T, &T, f32) -> T + Send + Sync + 'static> Codec<T> for Blended<S, F> {
    delegate!(width describe has differs store load build inspect same assign);
    delegate!(map_handles heap hook keep explain);

    #[inline(always)]
    fn load_between(&self, value: &mut T, stored: Source<'_>, next: Next<'_>) -> bool {
        let lanes = stored.lane..stored.lane + self.0.width();
        let pairs = stored.words[lanes.clone()].iter().zip(&next.words[lanes]);
        if pairs.fold(0, |moved, (from, to)| moved | (from ^ to)) != 0
            && let Some(from) = self.0.build(stored)
            && let Some(to) = self.0.build(next.source(stored))
        {
            return self.0.assign(value, &mut self.1(&from, &to, next.fraction), Mode::Seek);
        }
        self.0.load(value, stored, Mode::Seek)
    }
}

impl<T, S: Codec<T>> Codec<T> for Stepped<S, ()> {
    delegate!(width bits describe has differs store load build inspect same assign);
    delegate!(map_handles heap hook keep explain);
}

impl<T, S: Codec<T>> Codec<T> for ResumeOnly<S, ()> {
    delegate!(width describe differs store build inspect same map_handles heap hook keep explain);

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        matches!(feature, Feature::Untouched | Feature::Hook) || self.0.has(feature, depth)
    }

    #[inline(always)]
    fn load(&self, value: &mut T, stored: Source<'_>, mode: Mode) -> bool {
        mode != Mode::Seek && self.0.load(value, stored, mode)
    }

    fn assign(&self, value: &mut T, from: &mut T, mode: Mode) -> bool {
        mode != Mode::Seek && self.0.assign(value, from, Mode::Resume)
    }
}

impl<T, S: Codec<T>, F: Fn(&T) -> usize + Send + Sync + 'static> Codec<T> for Measured<S, F> {
    delegate!(width describe has differs load load_between build inspect same assign);
    delegate!(map_handles hook keep explain);

    fn store(&self, value: &T, sink: Sink<'_>) {
        if sink.is_fresh || self.0.differs(value, sink.source()) != 0 {
            let heap = core::cell::Cell::new(self.1(value));
            self.0.store(value, Sink { heap: Some(&heap), ..sink });
        }
    }

    fn heap(&self, value: &T) -> usize {
        self.1(value)
    }
}

impl<T, S: Codec<T>, F> Codec<T> for Visited<S, F>
where
    F: Fn(&mut T, &Handles<'_>) + Send + Sync + 'static,
{
    delegate!(width describe differs store load load_between build inspect same assign);
    delegate!(heap hook keep explain);

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        matches!(feature, Feature::Handle(_)) || self.0.has(feature, depth)
    }

    fn map_handles(&self, value: &mut T, handles: &Handles<'_>) {
        self.1(value, handles);
    }
}

impl<T, S: Codec<T>, F: Fn(&mut T) + Send + Sync + 'static> Codec<T> for Hooked<S, (Hook, F)> {
    delegate!(width describe differs store load load_between build inspect same assign);
    delegate!(map_handles heap keep explain);

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        matches!(feature, Feature::Hook) || self.0.has(feature, depth)
    }

    fn hook(&self, value: &mut T, hook: Hook) {
        self.0.hook(value, hook);
        let (moment, action) = &self.1;
        if hook == *moment {
            action(value);
        }
    }
}

/// A field that is not recorded, and is made by the function when its owner has to be built.
pub struct Skip<F>(pub F);

/// A field that is not recorded, and has its last value when its owner has to be built.
pub struct SkipAndKeep;

macro_rules! never_changes {
    () => {
        #[inline(always)]
        fn differs(&self, _: &T, _: Source<'_>) -> u32 {
            0
        }

        #[inline(always)]
        fn store(&self, _: &T, _: Sink<'_>) {}

        #[inline(always)]
        fn load(&self, _: &mut T, _: Source<'_>, _: Mode) -> bool {
            false
        }

        #[inline(always)]
        fn same(&self, _: &T, _: &T) -> bool {
            true
        }

        fn explain(&self, _: &T, _: &T) -> Option<Difference> {
            None
        }
    };
}

impl<T, F: Fn() -> T + Send + Sync + 'static> Codec<T> for Skip<F> {
    never_changes!();

    #[inline(always)]
    fn width(&self) -> usize {
        0
    }

    fn describe(&self, _: &mut Layout) {}

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, _: u8) -> bool {
        matches!(feature, Feature::Untouched) && size_of::<T>() > 0
    }

    fn build(&self, _: Source<'_>) -> Option<T> {
        Some(self.0())
    }
}

impl<T: Clone + Send + Sync + 'static> Codec<T> for SkipAndKeep {
    never_changes!();

    /// The lane stays zero. It is only the address of the store.
    #[inline(always)]
    fn width(&self) -> usize {
        1
    }

    fn describe(&self, layout: &mut Layout) {
        layout.kept::<T>();
    }

    #[inline(always)]
    fn has(&self, feature: Feature<'_>, _: u8) -> bool {
        matches!(feature, Feature::Untouched | Feature::Kept)
    }

    fn build(&self, stored: Source<'_>) -> Option<T> {
        stored.stores.kept(stored.lane, stored.row).cloned()
    }

    fn keep(&self, value: &T, row: u32, lane: usize, stores: &mut Stores) {
        stores.keep(lane, row, value);
    }
}
