//! The operations behind every [`Schema`](super::Schema). None of this can be named outside the
//! crate, so it can grow.

use alloc::format;
use alloc::string::String;
use core::fmt;

use super::stores::{Layout, Stores};
use crate::Handles;

/// How a type maps to a row of words. Numbers are their bits. Anything else is kept whole in a
/// pool, and its word is its place there.
#[allow(unused_variables)]
pub trait Codec<T>: Send + Sync + 'static {
    /// The number of words. It never varies, and optimizes to a constant.
    fn width(&self) -> usize;

    /// For a width of 1, the low bits in use. Arrays put several narrow values in a word.
    fn bits(&self) -> u32 {
        32
    }

    fn describe(&self, layout: &mut Layout);

    /// Whether any part has `feature`. `depth` counts collections, to end recursive types.
    fn has(&self, feature: Feature<'_>, depth: u8) -> bool;

    /// Not zero if `value` has to be stored again. Not a `bool`, so that numbers need no branch.
    fn differs(&self, value: &T, stored: Source<'_>) -> u32;

    /// Stores the parts that differ.
    fn store(&self, value: &T, sink: Sink<'_>);

    /// Writes the parts that differ, and tells whether any did.
    fn load(&self, value: &mut T, stored: Source<'_>, mode: Mode) -> bool;

    /// Like a seek's [`load`](Self::load), for a moment between two frames.
    fn load_between(&self, value: &mut T, stored: Source<'_>, next: Next<'_>) -> bool {
        self.load(value, stored, Mode::Seek)
    }

    /// A new value. `None` if nothing is stored.
    fn build(&self, stored: Source<'_>) -> Option<T>;

    /// Tests the stored value, without cloning it where that can be avoided.
    #[inline]
    fn inspect(&self, stored: Source<'_>, test: &dyn Fn(&T) -> bool) -> bool {
        self.build(stored).is_some_and(|value| test(&value))
    }

    /// Whether going from `a` to `b` is no change.
    fn same(&self, a: &T, b: &T) -> bool;

    /// Like [`load`](Self::load), but swaps the parts in from `from`.
    fn assign(&self, value: &mut T, from: &mut T, mode: Mode) -> bool {
        swap_if(mode != Mode::Thaw && !self.same(value, from), value, from)
    }

    fn map_handles(&self, value: &mut T, handles: &Handles<'_>) {}

    /// The bytes of heap memory behind `value`.
    fn heap(&self, value: &T) -> usize {
        0
    }

    fn hook(&self, value: &mut T, hook: Hook) {}

    /// Remembers the skipped fields of `row`, for when it has to be built again.
    fn keep(&self, value: &T, row: u32, lane: usize, stores: &mut Stores) {}

    /// The first part that differs.
    fn explain(&self, recorded: &T, repeated: &T) -> Option<Difference>;
}

#[inline]
pub fn swap_if<T>(condition: bool, a: &mut T, b: &mut T) -> bool {
    if condition {
        core::mem::swap(a, b);
    }
    condition
}

#[derive(Clone, Copy)]
pub enum Feature<'a> {
    /// A value in a pool.
    Pool,
    /// Words that only some variants of an enum use.
    Variants,
    /// A type that the library cannot see into.
    Opaque,
    /// A skipped field that is remembered.
    Kept,
    /// A field that a seek leaves alone.
    Untouched,
    /// Something to do at a pause or a resume.
    Hook,
    /// A comparison that may call different values the same.
    Inexact,
    /// A place where one of these handles could be.
    Handle(&'a Handles<'a>),
}

/// Which fields to write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// All but those that are restored only on resume.
    Seek,
    Resume,
    /// Only those that are restored only on resume. For [`Codec::assign`] alone.
    Thaw,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hook {
    Pause,
    Resume,
}

/// A place in a row to read from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub words: &'a [u32],
    pub lane: usize,
    pub row: u32,
    pub stores: &'a Stores,
}

impl Source<'_> {
    #[inline(always)]
    pub const fn skip(self, lanes: usize) -> Self {
        Self { lane: self.lane + lanes, ..self }
    }

    #[inline(always)]
    pub const fn word(self) -> u32 {
        self.words[self.lane]
    }
}

/// The same row in the next frame, and how far to go towards it.
#[derive(Clone, Copy)]
pub struct Next<'a> {
    pub words: &'a [u32],
    pub fraction: f32,
}

impl<'a> Next<'a> {
    #[inline(always)]
    pub const fn source(self, stored: Source<'a>) -> Source<'a> {
        Source { words: self.words, ..stored }
    }
}

/// A place in a row to write to.
pub struct Sink<'a> {
    pub words: &'a mut [u32],
    pub lane: usize,
    pub stores: &'a mut Stores,
    /// Whether the words are left over from another value, and so no basis for a comparison.
    pub is_fresh: bool,
    /// Set by a `size` attribute: the heap memory that the next value to be pooled counts as.
    pub heap: Option<&'a core::cell::Cell<usize>>,
}

impl Sink<'_> {
    #[inline(always)]
    pub const fn skip(&mut self, lanes: usize) -> Sink<'_> {
        let lane = self.lane + lanes;
        Sink {
            words: self.words,
            lane,
            stores: self.stores,
            is_fresh: self.is_fresh,
            heap: self.heap,
        }
    }

    #[inline(always)]
    pub const fn source(&self) -> Source<'_> {
        // Comparisons never look at skipped fields, which are all that the row is for.
        Source { words: self.words, lane: self.lane, row: 0, stores: self.stores }
    }
}

pub struct Difference {
    pub path: String,
    pub recorded: String,
    pub repeated: String,
}

impl Difference {
    pub fn new(recorded: impl fmt::Display, repeated: impl fmt::Display) -> Self {
        Self {
            path: String::new(),
            recorded: format!("{recorded}"),
            repeated: format!("{repeated}"),
        }
    }

    pub fn debug(recorded: &dyn fmt::Debug, repeated: &dyn fmt::Debug) -> Self {
        Self::new(format_args!("{recorded:?}"), format_args!("{repeated:?}"))
    }

    pub fn unprintable() -> Self {
        Self::new("a value without `Debug`", "another")
    }

    /// This difference, seen from the value that has it in its field or element `part`.
    pub fn within(self, part: impl fmt::Display) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        Self { path: format!("{part}{dot}{}", self.path), ..self }
    }
}

/// Implements the listed methods of `Codec<T>` by calling those of `self.inner()`.
macro_rules! delegate {
    (all) => {
        $crate::schema::delegate!(width bits describe has differs store load load_between build inspect same assign);
        $crate::schema::delegate!(map_handles heap hook keep explain);
    };
    ($($method:ident)*) => { $($crate::schema::delegate!(@$method);)* };
    (@width) => { $crate::schema::delegate!(@fn width() -> usize); };
    (@bits) => { $crate::schema::delegate!(@fn bits() -> u32); };
    (@describe) => { $crate::schema::delegate!(@fn describe(layout: &mut $crate::schema::Layout) -> ()); };
    (@has) => { $crate::schema::delegate!(@fn has(feature: $crate::schema::Feature<'_>, depth: u8) -> bool); };
    (@differs) => { $crate::schema::delegate!(@fn differs(value: &T, stored: $crate::schema::Source<'_>) -> u32); };
    (@store) => { $crate::schema::delegate!(@fn store(value: &T, sink: $crate::schema::Sink<'_>) -> ()); };
    (@load) => {
        $crate::schema::delegate!(@fn load(
            value: &mut T, stored: $crate::schema::Source<'_>, mode: $crate::schema::Mode
        ) -> bool);
    };
    (@load_between) => {
        $crate::schema::delegate!(@fn load_between(
            value: &mut T, stored: $crate::schema::Source<'_>, next: $crate::schema::Next<'_>
        ) -> bool);
    };
    (@build) => { $crate::schema::delegate!(@fn build(stored: $crate::schema::Source<'_>) -> Option<T>); };
    (@inspect) => {
        $crate::schema::delegate!(@fn inspect(
            stored: $crate::schema::Source<'_>, test: &dyn Fn(&T) -> bool
        ) -> bool);
    };
    (@same) => { $crate::schema::delegate!(@fn same(a: &T, b: &T) -> bool); };
    (@assign) => {
        $crate::schema::delegate!(@fn assign(value: &mut T, from: &mut T, mode: $crate::schema::Mode) -> bool);
    };
    (@map_handles) => {
        $crate::schema::delegate!(@fn map_handles(value: &mut T, handles: &$crate::Handles<'_>) -> ());
    };
    (@heap) => { $crate::schema::delegate!(@fn heap(value: &T) -> usize); };
    (@hook) => { $crate::schema::delegate!(@fn hook(value: &mut T, hook: $crate::schema::Hook) -> ()); };
    (@keep) => {
        $crate::schema::delegate!(@fn keep(
            value: &T, row: u32, lane: usize, stores: &mut $crate::schema::Stores
        ) -> ());
    };
    (@explain) => {
        $crate::schema::delegate!(@fn explain(recorded: &T, repeated: &T) -> Option<$crate::schema::Difference>);
    };
    (@fn $method:ident($($argument:ident: $type:ty),*) -> $output:ty) => {
        #[inline(always)]
        fn $method(&self, $($argument: $type),*) -> $output {
            self.inner().$method($($argument),*)
        }
    };
}

pub(super) use delegate;
