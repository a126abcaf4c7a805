//! Recognizing a known type in a generic field, where the derive sees only a parameter.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::time::Duration;

use super::codec::{Codec, delegate};
use super::context::{Reader, Visit, Writer};
use super::known::Known;
use super::recordable::{Recordable, Schema};
use crate::heap::ListRef;
use crate::index::ShapeId;
use crate::shape::Shapes;
use crate::shape::layout::{self, WORD};

/// A [`Codec`] that can be a trait object.
trait DynCodec<T>: Send + Sync {
    fn describe(&self, shapes: &mut Shapes) -> ShapeId;
    fn differs(&self, value: &T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32;
    fn store(&self, value: &T, words: &mut [u32], at: usize, writer: &mut Writer<'_>);
    fn load(&self, value: &mut T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool;
    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> T;
    fn visit(&self, value: &mut T, visit: &mut Visit<'_>);
    fn heap_bytes(&self, value: &T) -> usize;
}

struct Dyn<S>(S);

impl<T, S: Codec<T>> DynCodec<T> for Dyn<S> {
    delegate!(describe differs store load build visit heap_bytes);
}

/// The `&'static dyn DynCodec<T>` of a known type.
fn codec_of<T: Recordable>() -> &'static dyn Any {
    const {
        assert!(Known::<T>::BITS <= room_for::<T>());
        &(&Dyn(Known::<T>::NEW) as &dyn DynCodec<T>)
    }
}

/// The bits that `T` takes if it is one of the types of [`lookup`]. A position in a row has to be
/// a constant, and which type `T` is cannot be asked in one.
const fn room_for<T>() -> usize {
    const LARGEST: usize = size_of::<[f64; 16]>();
    match size_of::<T>() {
        size @ 1..=LARGEST if !core::mem::needs_drop::<T>() => layout::words(8 * size) * WORD,
        _ => ListRef::BITS,
    }
}

fn lookup(id: TypeId) -> Option<&'static dyn Any> {
    macro_rules! types {
        ($($T:ty),*) => {
            $(if id == TypeId::of::<$T>() {
                return Some(codec_of::<$T>());
            })*
        };
    }
    types!(f32, f64, bool, char, u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
    types!([f32; 2], [f32; 3], [f32; 4], [f64; 2], [f64; 3], [f64; 4], (f32, f32), (f32, f32, f32));
    types!(Option<f32>, Option<f64>, Vec<f32>, Vec<f64>, Vec<u8>, String, &'static str, Duration);
    #[cfg(any(feature = "glam-027", feature = "glam-033", feature = "glam-034"))]
    super::glam::for_glam_types!(types);
    None
}

/// The schema of `T` if it turns out to be a known type, and `fallback` otherwise.
#[inline]
pub fn generic<T: 'static>(fallback: impl Schema<T>) -> impl Schema<T> {
    let known = lookup(TypeId::of::<T>()).and_then(<dyn Any>::downcast_ref).copied();
    Generic { known, fallback: Dyn(fallback) }
}

struct Generic<T: 'static, S> {
    known: Option<&'static dyn DynCodec<T>>,
    fallback: Dyn<S>,
}

impl<T, S: Codec<T>> Generic<T, S> {
    #[inline]
    fn chosen(&self) -> &dyn DynCodec<T> {
        self.known.unwrap_or(&self.fallback)
    }
}

impl<T, S: Codec<T>> Codec<T> for Generic<T, S> {
    const BITS: usize = if S::BITS > room_for::<T>() { S::BITS } else { room_for::<T>() };
    const USES_HEAP: bool = true;

    delegate!(|it| it.chosen() => differs store load build visit heap_bytes);

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        let chosen = self.chosen().describe(shapes);
        shapes.add_variants(&[("", &[""])], &[chosen], &[0, Self::BITS])
    }
}
