//! Asking the processor for memory before it is needed.
//!
//! By the time that a game calls its recorder, the history has left the cache. Work on a list of
//! entities then waits for one miss after another, unless their memory is asked for side by side.
//! This is the library's only `unsafe`. On other processors than x86-64 it does nothing.

/// The entities or rows to ask for at once. More would only wait for one another.
pub(crate) const AT_ONCE: usize = 32;

const CACHE_LINE: usize = 64;

#[inline(always)]
#[allow(unsafe_code, unused_unsafe, unused_variables)]
fn line(address: *const u8) {
    // SAFETY: a prefetch reads and writes nothing, and cannot fault, whatever the address is. The
    // instruction is part of SSE, which the `cfg` requires.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}

/// Asks for an item, if there is one.
#[inline(always)]
pub(crate) fn item<T>(item: Option<&T>) {
    if let Some(item) = item {
        line(core::ptr::from_ref(item).cast());
    }
}

/// Items of one size, one after another. It only ever asks for them, so they need not exist.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    start: *const u8,
    stride: usize,
}

impl Span {
    /// Each item is `width` elements.
    #[inline(always)]
    pub const fn new<T>(elements: &[T], width: usize) -> Self {
        Self { start: elements.as_ptr().cast(), stride: width * size_of::<T>() }
    }

    /// Asks for `len` items from `first` on, up to a few kilobytes.
    #[inline(always)]
    pub fn ask(self, first: usize, len: usize) {
        let start = self.start.wrapping_add(first.wrapping_mul(self.stride));
        Self { start, stride: 1 }.ask_all((len * self.stride).min(64 * CACHE_LINE));
    }

    /// Asks for the first `len` items.
    #[inline(always)]
    pub fn ask_all(self, len: usize) {
        let lines = (len * self.stride + self.start.addr() % CACHE_LINE).div_ceil(CACHE_LINE);
        (0..lines).for_each(|at| line(self.start.wrapping_add(at * CACHE_LINE)));
    }

    /// Asks for both ends of one item.
    #[inline(always)]
    pub fn ask_one(self, index: usize) {
        let start = self.start.wrapping_add(index.wrapping_mul(self.stride));
        line(start);
        line(start.wrapping_add(self.stride).wrapping_sub(1));
    }
}
