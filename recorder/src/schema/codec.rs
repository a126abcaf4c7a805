//! The operations behind every schema.

use alloc::boxed::Box;

use super::context::{Reader, Visit, Writer};
use crate::index::ShapeId;
use crate::shape::Shapes;

/// How a `T` maps to the bits of a row from `at` on.
///
/// These methods are compiled for every tracked type, in the game's own profile. So they are few,
/// and the derive writes each as one call per field, which is quick without the optimizer too.
#[allow(unused_variables)]
pub trait Codec<T>: Send + Sync + 'static {
    /// The size, by the rule in `shape::layout`.
    const BITS: usize;

    /// Whether it has references or kept fields.
    const USES_HEAP: bool = false;

    /// Whether its own bits say all: it works on any copy of them, and equal bits are no change.
    const IS_PLAIN: bool = !Self::USES_HEAP;

    /// For a struct or enum, the result of [`positions`](crate::shape::layout::positions).
    const POSITIONS: &'static [usize] = &[];

    /// Adds the shape of `T`, after those of its parts.
    fn describe(&self, shapes: &mut Shapes) -> ShapeId;

    /// Not zero if `value` has to be stored again. Not a `bool`, so that numbers need no branch.
    fn differs(&self, value: &T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32;

    /// Stores the parts that differ from `words`, which are another value or all zero.
    fn store(&self, value: &T, words: &mut [u32], at: usize, writer: &mut Writer<'_>);

    /// Writes the parts that differ, and tells whether any did.
    fn load(&self, value: &mut T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool;

    /// Makes a new value.
    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> T;

    /// Runs the hooks in `value`, or updates its handles.
    #[inline]
    fn visit(&self, value: &mut T, visit: &mut Visit<'_>) {}

    /// The heap memory behind `value`.
    fn heap_bytes(&self, value: &T) -> usize {
        0
    }

    /// The bytes that `values` have in a list, if they have just those in memory.
    #[inline]
    fn as_bytes<'a>(&self, values: &'a [T]) -> Option<&'a [u8]> {
        None
    }

    /// The first of `values` that differs from its place among the first elements of a list. It is for those that use
    /// the heap: they do not vectorize, and one can take long.
    #[inline]
    fn first_differing(
        &self,
        values: &[T],
        words: &[u32],
        reader: &mut Reader<'_>,
    ) -> Option<usize> {
        // An iterator is slow in a game's debug build.
        let mut index = 0;
        while index < values.len() {
            let at = index * const { crate::shape::layout::list_bits(Self::BITS) };
            if self.differs(&values[index], words, at, reader) != 0 {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    /// Lets an array that is too large for the stack be built in its box.
    #[inline]
    fn build_boxed(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> Box<T> {
        Box::new(self.build(words, at, reader))
    }

    /// Lends the stored value to `look`, without allocating where that can be avoided.
    #[inline]
    fn inspect<R>(
        &self,
        words: &[u32],
        at: usize,
        reader: &mut Reader<'_>,
        look: impl FnOnce(&T, &mut Reader<'_>) -> R,
    ) -> R {
        look(&self.build(words, at, reader), reader)
    }
}

/// Implements the listed methods of `Codec<T>` by calling those of `self.0`, or of what is given.
macro_rules! delegate {
    ($($method:ident)*) => { $crate::schema::codec::delegate!(|it| it.0 => $($method)*); };
    (|$it:ident| $inner:expr => $($method:ident)*) => {
        $crate::schema::codec::delegate!(T: |$it| $inner => $($method)*);
    };
    (@heap_bytes $T:ty, $($rest:tt)*) => {
        $crate::schema::codec::delegate!(@fn $($rest)*, heap_bytes(value: &$T) -> usize);
    };
    (@describe $T:ty, $it:ident $inner:expr) => {
        fn describe(&self, shapes: &mut $crate::shape::Shapes) -> $crate::index::ShapeId {
            let $it = self;
            $inner.describe(shapes)
        }
    };
    (@differs $T:ty, $($rest:tt)*) => {
        $crate::schema::codec::delegate!(@fn $($rest)*, differs(
            value: &$T, words: &[u32], at: usize, reader: &mut $crate::schema::context::Reader<'_>
        ) -> u32);
    };
    (@first_differing $T:ty, $($rest:tt)*) => {
        $crate::schema::codec::delegate!(@fn $($rest)*, first_differing(
            values: &[$T], words: &[u32], reader: &mut $crate::schema::context::Reader<'_>
        ) -> Option<usize>);
    };
    (@store $T:ty, $($rest:tt)*) => {
        $crate::schema::codec::delegate!(@fn $($rest)*, store(
            value: &$T, words: &mut [u32], at: usize, writer: &mut $crate::schema::context::Writer<'_>
        ) -> ());
    };
    (@load $T:ty, $($rest:tt)*) => {
        $crate::schema::codec::delegate!(@fn $($rest)*, load(
            value: &mut $T, words: &[u32], at: usize, reader: &mut $crate::schema::context::Reader<'_>
        ) -> bool);
    };
    (@build $T:ty, $($rest:tt)*) => {
        $crate::schema::codec::delegate!(@fn $($rest)*, build(
            words: &[u32], at: usize, reader: &mut $crate::schema::context::Reader<'_>
        ) -> $T);
    };
    (@build_boxed $T:ty, $($rest:tt)*) => {
        $crate::schema::codec::delegate!(@fn $($rest)*, build_boxed(
            words: &[u32], at: usize, reader: &mut $crate::schema::context::Reader<'_>
        ) -> alloc::boxed::Box<$T>);
    };
    (@visit $T:ty, $($rest:tt)*) => {
        $crate::schema::codec::delegate!(@fn $($rest)*, visit(
            value: &mut $T, visit: &mut $crate::schema::context::Visit<'_>
        ) -> ());
    };
    (@inspect $T:ty, $it:ident $inner:expr) => {
        #[inline]
        fn inspect<R>(
            &self,
            words: &[u32],
            at: usize,
            reader: &mut $crate::schema::context::Reader<'_>,
            look: impl FnOnce(&$T, &mut $crate::schema::context::Reader<'_>) -> R,
        ) -> R {
            let $it = self;
            $inner.inspect(words, at, reader, look)
        }
    };
    (@fn $it:ident $inner:expr, $method:ident($($argument:ident: $type:ty),*) -> $output:ty) => {
        #[inline]
        fn $method(&self, $($argument: $type),*) -> $output {
            let $it = self;
            $inner.$method($($argument),*)
        }
    };
    ($T:ty: |$it:ident| $inner:expr => $($method:ident)*) => {
        $($crate::schema::codec::delegate!(@$method $T, $it $inner);)*
    };
}

pub(super) use delegate;

/// [`Codec::inspect`] for a type that allocates when it is built. It loads into the same value
/// every time.
pub(super) fn inspect_cached<T: Send + Sync + 'static, R>(
    codec: &impl Codec<T>,
    (words, at): (&[u32], usize),
    reader: &mut Reader<'_>,
    look: impl FnOnce(&T, &mut Reader<'_>) -> R,
) -> R {
    let value = match reader.cache.take::<T>() {
        Some(mut value) => {
            codec.load(&mut value, words, at, &mut reader.for_whole_values());
            value
        }
        None => codec.build_boxed(words, at, &mut reader.for_whole_values()),
    };
    let result = look(&value, reader);
    reader.cache.put(value);
    result
}
