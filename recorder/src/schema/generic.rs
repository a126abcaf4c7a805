//! Recognizing a known type in a generic field, where the derive sees only a parameter.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::marker::PhantomData;
use core::time::Duration;

use super::{Codec, Schema, delegate};

/// Defines `lookup`, which gives a `&'static dyn Codec<T>` for the id of each listed type. It is
/// inlined, so that only its answer is left in an optimized build.
macro_rules! define_lookup {
    ($($T:ty),*) => {
        #[inline(always)]
        pub fn lookup(id: core::any::TypeId) -> Option<&'static dyn core::any::Any> {
            $(if id == core::any::TypeId::of::<$T>() {
                static CODEC: &dyn $crate::schema::Codec<$T> = &$crate::schema::Known::<$T>::NEW;
                return Some(&CODEC);
            })*
            None
        }
    };
}

#[cfg(any(feature = "glam-027", feature = "glam-033", feature = "glam-034"))]
pub(super) use define_lookup;

define_lookup!(
    f32,
    f64,
    bool,
    char,
    u8,
    u16,
    u32,
    u64,
    u128,
    usize,
    i8,
    i16,
    i32,
    i64,
    i128,
    isize,
    [f32; 2],
    [f32; 3],
    [f32; 4],
    [f64; 2],
    [f64; 3],
    [f64; 4],
    (f32, f32),
    (f32, f32, f32),
    Option<f32>,
    Option<f64>,
    Vec<f32>,
    Vec<f64>,
    Vec<u8>,
    String,
    &'static str,
    Duration
);

#[inline(always)]
fn lookup_anywhere(id: TypeId) -> Option<&'static dyn Any> {
    let found = lookup(id);
    #[cfg(feature = "glam-027")]
    let found = found.or_else(|| super::glam::v027::lookup(id));
    #[cfg(feature = "glam-033")]
    let found = found.or_else(|| super::glam::v033::lookup(id));
    #[cfg(feature = "glam-034")]
    let found = found.or_else(|| super::glam::v034::lookup(id));
    found
}

/// The schema of `T` if it turns out to be a known type, and `fallback` otherwise.
#[inline(always)]
pub fn generic<T: 'static>(fallback: impl Schema<T>) -> impl Schema<T> {
    Generic(fallback, PhantomData)
}

struct Generic<T, S>(S, PhantomData<fn() -> T>);

impl<T: 'static, S: Codec<T>> Generic<T, S> {
    #[inline(always)]
    fn inner(&self) -> &dyn Codec<T> {
        let known = lookup_anywhere(TypeId::of::<T>());
        known.and_then(<dyn Any>::downcast_ref::<&dyn Codec<T>>).map_or(&self.0, |known| *known)
    }
}

impl<T: 'static, S: Codec<T>> Codec<T> for Generic<T, S> {
    delegate!(all);
}
