//! Values that are cloned whole when they change.

use core::any::TypeId;
use core::fmt::Debug;

use super::{Codec, Difference, Feature, Hook, Layout, Mode, Sink, Source, swap_if};
use crate::Handles;

/// What the library knows about a pooled type. The methods are those of [`Codec`].
#[allow(unused_variables)]
pub trait Whole<T>: Send + Sync + 'static {
    /// Whether a discarded value holds nothing but memory, and so may be kept for reuse.
    const RECYCLABLE: bool = false;

    fn has(&self, feature: Feature<'_>, depth: u8) -> bool;
    fn same(&self, a: &T, b: &T) -> bool;
    fn map_handles(&self, value: &mut T, handles: &Handles<'_>) {}
    fn heap(&self, value: &T) -> usize {
        0
    }
    fn hook(&self, value: &mut T, hook: Hook) {}
    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference>;

    /// Assigns the elements of `from` to their counterparts in `value`, and then gives `value`
    /// the shape of `from`. So fields that a seek leaves alone are left alone in elements too.
    fn merge(&self, value: &mut T, from: &mut T, mode: Mode) -> bool {
        swap_if(mode != Mode::Thaw && !self.same(value, from), value, from)
    }
}

pub struct Pooled<W>(pub W);

impl<W> Pooled<W> {
    #[inline(always)]
    const fn inner(&self) -> &W {
        &self.0
    }
}

#[inline]
fn pooled<T: Send + Sync + 'static>(stored: Source<'_>) -> Option<&T> {
    stored.stores.pool(stored.lane)?.get(stored.word())
}

impl<T: Clone + Send + Sync + 'static, W: Whole<T>> Codec<T> for Pooled<W> {
    super::delegate!(same map_handles heap hook explain);

    #[inline(always)]
    fn width(&self) -> usize {
        1
    }

    fn describe(&self, layout: &mut Layout) {
        layout.pool::<T>(self.0.has(Feature::Opaque, 0), W::RECYCLABLE);
    }

    #[inline]
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool {
        /// Deeper than this, a type is taken to be recursive and to hold nothing new.
        const MAX_DEPTH: u8 = 6;
        match feature {
            Feature::Pool => true,
            // The clone has the skipped fields.
            Feature::Kept => false,
            _ => depth < MAX_DEPTH && self.0.has(feature, depth + 1),
        }
    }

    #[inline]
    fn differs(&self, value: &T, stored: Source<'_>) -> u32 {
        pooled(stored).is_none_or(|stored| !self.0.same(stored, value)).into()
    }

    fn store(&self, value: &T, sink: Sink<'_>) {
        let frame = sink.stores.frame;
        if (sink.is_fresh || self.differs(value, sink.source()) != 0)
            && let Some(pool) = sink.stores.pool_mut(sink.lane)
        {
            let heap =
                |copy: &T| sink.heap.map_or_else(|| self.0.heap(copy), core::cell::Cell::take);
            pool.replace(&mut sink.words[sink.lane], value, frame, heap);
        }
    }

    #[inline]
    fn load(&self, value: &mut T, stored: Source<'_>, mode: Mode) -> bool {
        let Some(stored) = pooled(stored).filter(|stored| !self.0.same(stored, value)) else {
            return false;
        };
        if self.has(Feature::Untouched, 0) {
            return self.0.merge(value, &mut stored.clone(), mode);
        }
        value.clone_from(stored);
        true
    }

    fn build(&self, stored: Source<'_>) -> Option<T> {
        pooled(stored).cloned()
    }

    fn inspect(&self, stored: Source<'_>, test: &dyn Fn(&T) -> bool) -> bool {
        pooled(stored).is_some_and(test)
    }

    fn assign(&self, value: &mut T, from: &mut T, mode: Mode) -> bool {
        self.0.merge(value, from, mode)
    }
}

/// Shows two values that differ.
pub type Explain<T> = fn(&T, &T) -> Difference;

pub fn by_debug<T: Debug>() -> Explain<T> {
    |recorded, repeated| Difference::debug(recorded, repeated)
}

pub fn unprintable<T>() -> Explain<T> {
    |_, _| Difference::unprintable()
}

/// A type of which only its comparison is known. It may itself be an entity handle.
pub struct Opaque<T, F> {
    pub same: F,
    pub explain: Explain<T>,
}

impl<T: 'static, F: Fn(&T, &T) -> bool + Send + Sync + 'static> Whole<T> for Opaque<T, F> {
    fn has(&self, feature: Feature<'_>, _: u8) -> bool {
        match feature {
            Feature::Opaque => true,
            Feature::Handle(handles) => handles.maps_type(TypeId::of::<T>()),
            _ => false,
        }
    }

    #[inline]
    fn same(&self, a: &T, b: &T) -> bool {
        (self.same)(a, b)
    }

    fn map_handles(&self, value: &mut T, handles: &Handles<'_>) {
        handles.visit(value);
    }

    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference> {
        // A value that differs from itself, as an opaque NaN does, says nothing about the game.
        let differs = !self.same(recorded, repeated) && self.same(recorded, recorded);
        differs.then(|| (self.explain)(recorded, repeated))
    }
}

/// Text, whose heap size the function gives.
pub(super) struct Text<F>(pub F);

impl<T: AsRef<str>, F: Fn(&T) -> usize + Send + Sync + 'static> Whole<T> for Text<F> {
    const RECYCLABLE: bool = true;

    fn has(&self, _: Feature<'_>, _: u8) -> bool {
        false
    }

    #[inline]
    fn same(&self, a: &T, b: &T) -> bool {
        a.as_ref() == b.as_ref()
    }

    fn heap(&self, value: &T) -> usize {
        self.0(value)
    }

    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference> {
        let (recorded, repeated) = (recorded.as_ref(), repeated.as_ref());
        (recorded != repeated).then(|| Difference::debug(&recorded, &repeated))
    }
}
