//! Choosing vector instructions at run time.

use fearless_simd::Level;

/// The best level of this machine. Without `std`, it is the one that the build targets.
#[inline]
pub(crate) fn level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// Runs `$body` compiled for the best level, so that its loops vectorize as widely as they can.
/// `$simd` names that level.
///
/// Only what is inlined into the body gains. That includes counting bits, so a walk through many small
/// pieces is best inside one of these.
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), $simd => $body)
    };
    ($body:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), _simd => $body)
    };
}

pub(crate) use vectorized;

/// Every level that this machine can run.
#[cfg(test)]
pub(crate) fn levels() -> alloc::vec::Vec<Level> {
    let mut levels = alloc::vec![Level::fallback(), level()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(level().as_sse2().map(Level::Sse2));
        levels.extend(level().as_sse4_2().map(Level::Sse4_2));
        levels.extend(level().as_avx2().map(Level::Avx2));
    }
    levels
}
