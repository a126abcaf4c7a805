//! The built-in ways to blend, for `#[record(blend = ..)]` and [`Schema::blend`](crate::schema::Schema).
//!
//! Each gives the value at `fraction`, from 0 to 1, of the way from `from` to `to`.

/// `f32` or `f64`.
pub trait Float: sealed::Float {}

mod sealed {
    use core::ops::{Add, Div, Mul, Sub};

    pub trait Float:
        Copy
        + PartialOrd
        + From<f32>
        + Add<Output = Self>
        + Sub<Output = Self>
        + Mul<Output = Self>
        + Div<Output = Self>
    {
        const TAU: Self;
        fn round(self) -> Self;
        fn sqrt(self) -> Self;
        fn is_finite(self) -> bool;
    }
}

macro_rules! floats {
    ($($F:ident $round:ident $sqrt:ident;)*) => {$(
        impl Float for $F {}

        impl sealed::Float for $F {
            const TAU: Self = core::$F::consts::TAU;

            #[inline]
            fn round(self) -> Self {
                libm::$round(self)
            }

            #[inline]
            fn sqrt(self) -> Self {
                #[cfg(feature = "std")]
                return $F::sqrt(self);
                #[cfg(not(feature = "std"))]
                return libm::$sqrt(self);
            }

            #[inline]
            fn is_finite(self) -> bool {
                $F::is_finite(self)
            }
        }
    )*};
}

floats! {
    f32 roundf sqrtf;
    f64 round sqrt;
}

/// An angle in radians, the short way round. The result may lie a little outside the range that
/// the game keeps its angles in.
#[inline]
pub fn angle<F: Float>(from: &F, to: &F, fraction: f32) -> F {
    wrapping(*from, *to, fraction, F::TAU)
}

/// Like [`angle`], in degrees.
///
/// ```
/// assert_eq!(recorder::schema::blend::degrees(&179.0, &-179.0, 0.5), 180.0);
/// ```
#[inline]
pub fn degrees<F: Float>(from: &F, to: &F, fraction: f32) -> F {
    wrapping(*from, *to, fraction, F::from(360.0))
}

#[inline]
fn wrapping<F: Float>(from: F, to: F, fraction: f32, turn: F) -> F {
    let span = to - from;
    let short = span - (span / turn).round() * turn;
    if short.is_finite() { from + short * F::from(fraction) } else { from }
}

/// A unit quaternion, the short way round, by normalized linear interpolation.
#[inline(always)]
pub fn quaternion<F: Float>(from: &[F; 4], to: &[F; 4], fraction: f32) -> [F; 4] {
    let dot = |a: &[F; 4], b: &[F; 4]| (a[0] * b[0] + a[2] * b[2]) + (a[1] * b[1] + a[3] * b[3]);
    let towards = F::from(if dot(from, to) < F::from(0.0) { -fraction } else { fraction });
    let mix = |i: usize| from[i] * F::from(1.0 - fraction) + to[i] * towards;
    let mixed = [mix(0), mix(1), mix(2), mix(3)];
    let length = dot(&mixed, &mixed).sqrt();
    if length.is_finite() && length > F::from(0.0) {
        [mixed[0] / length, mixed[1] / length, mixed[2] / length, mixed[3] / length]
    } else {
        *from
    }
}
