//! The codec of a `Recordable` element of a collection.

use core::any::TypeId;
use core::marker::PhantomData;

use super::codec::{Codec, delegate};
use super::recordable::Recordable;
use crate::index::ShapeId;
use crate::shape::Shapes;

/// Makes the schema of `T` for each use, and holds none. So a type can contain itself.
pub struct Known<T>(PhantomData<fn() -> T>);

impl<T> Known<T> {
    pub const NEW: Self = Self(PhantomData);
}

/// The constants of a schema whose type has no name.
const fn constants<T, S: Codec<T>>(_: fn() -> S) -> (usize, bool, bool, &'static [usize]) {
    (S::BITS, S::USES_HEAP, S::IS_PLAIN, S::POSITIONS)
}

impl<T: Recordable> Codec<T> for Known<T> {
    const BITS: usize = constants(T::schema).0;
    const USES_HEAP: bool = constants(T::schema).1;
    const IS_PLAIN: bool = constants(T::schema).2;
    const POSITIONS: &'static [usize] = constants(T::schema).3;

    delegate!(|_it| T::schema() => differs first_differing store load build build_boxed visit inspect heap_bytes);

    #[inline]
    fn as_bytes<'a>(&self, values: &'a [T]) -> Option<&'a [u8]> {
        T::schema().as_bytes(values)
    }

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        shapes.add_element((TypeId::of::<T>(), Self::BITS), |shapes| T::schema().describe(shapes))
    }
}
