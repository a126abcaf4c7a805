//! Numbers, which are stored as their bits.

use super::codec::Codec;
use super::context::{Fields, Reader, Writer};
use super::recordable::{Recordable, Schema};
use crate::index::ShapeId;
use crate::shape::{Kind, Number, Shapes, layout};

struct Bits;

// These spell out what `layout` does, because in a game's debug build each call counts.
macro_rules! read {
    ($words:ident, $at:ident, 64) => {
        $words[$at >> 5] as u64 | ($words[($at >> 5) + 1] as u64) << 32
    };
    ($words:ident, $at:ident, 32) => {
        $words[$at >> 5]
    };
    ($words:ident, $at:ident, $bits:tt) => {
        $words[$at >> 5] >> ($at & 31) & const { (1 << $bits) - 1 }
    };
}

macro_rules! write_bits {
    ($words:ident, $at:ident, $new:ident, 64) => {
        ($words[$at >> 5], $words[($at >> 5) + 1]) = ($new as u32, ($new >> 32) as u32)
    };
    ($words:ident, $at:ident, $new:ident, 32) => {
        $words[$at >> 5] = $new
    };
    ($words:ident, $at:ident, $new:ident, $bits:tt) => {
        $words[$at >> 5] ^= (read!($words, $at, $bits) ^ $new) << ($at & 31)
    };
}

macro_rules! numbers {
    ($($N:ty: $kind:ident $bits:tt, |$n:ident| $to_bits:expr, $from_bits:expr;)*) => {$(
        #[allow(clippy::unnecessary_cast, reason = "the widths differ")]
        impl Codec<$N> for Bits {
            const BITS: usize = $bits;

            fn describe(&self, shapes: &mut Shapes) -> ShapeId {
                shapes.add($bits, Kind::Number(Number::$kind))
            }

            #[inline]
            fn differs(&self, &$n: &$N, words: &[u32], at: usize, _: &mut Reader<'_>) -> u32 {
                let difference = ($to_bits ^ read!(words, at, $bits)) as u64;
                if $bits > 32 { (difference | difference >> 32) as u32 } else { difference as u32 }
            }

            #[inline]
            fn store(&self, &$n: &$N, words: &mut [u32], at: usize, _: &mut Writer<'_>) {
                let new = $to_bits;
                write_bits!(words, at, new, $bits);
            }

            #[inline]
            fn load(&self, value: &mut $N, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
                if let Fields::ResumeOnly = reader.fields {
                    return false;
                }
                let $n = *value;
                let (old, $n) = ($to_bits, read!(words, at, $bits));
                *value = $from_bits;
                old != $n
            }

            #[inline]
            fn as_bytes<'a>(&self, values: &'a [$N]) -> Option<&'a [u8]> {
                let is_whole = layout::list_bits($bits) == 8 * size_of::<$N>();
                (is_whole && cfg!(target_endian = "little")).then(|| bytemuck::cast_slice(values))
            }

            #[inline]
            fn build(&self, words: &[u32], at: usize, _: &mut Reader<'_>) -> $N {
                let $n = read!(words, at, $bits);
                $from_bits
            }
        }

        impl Recordable for $N {
            #[inline]
            fn schema() -> impl Schema<Self> {
                Bits
            }
        }
    )*};
}

numbers! {
    bool: Bool 1, |n| n as u32, n != 0;
    char: Char 32, |n| n as u32, char::from_u32(n).unwrap_or_default();
    u8: Unsigned 8, |n| n as u32, n as u8;
    u16: Unsigned 16, |n| n as u32, n as u16;
    u32: Unsigned 32, |n| n, n;
    u64: Unsigned 64, |n| n, n;
    i8: Signed 8, |n| n as u8 as u32, n as i8;
    i16: Signed 16, |n| n as u16 as u32, n as i16;
    i32: Signed 32, |n| n as u32, n as i32;
    i64: Signed 64, |n| n as u64, n as i64;
    f32: Float 32, |n| n.to_bits(), f32::from_bits(n);
    f64: Float 64, |n| n.to_bits(), f64::from_bits(n);
}

#[cfg(target_pointer_width = "64")]
numbers! {
    usize: Unsigned 64, |n| n as u64, n as usize;
    isize: Signed 64, |n| n as u64, n as isize;
}

#[cfg(not(target_pointer_width = "64"))]
numbers! {
    usize: Unsigned 32, |n| n as u32, n as usize;
    isize: Signed 32, |n| n as u32, n as isize;
}
