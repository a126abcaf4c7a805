//! Sets of up to 64 neighbours, as the bits of a `u64`.

/// The most items that one mask covers.
pub(crate) const MASK_LEN: usize = u64::BITS as usize;

/// The mask of the first `len` items.
#[inline]
pub(crate) const fn first(len: usize) -> u64 {
    if len >= MASK_LEN { u64::MAX } else { (1 << len) - 1 }
}

/// The number of items up to the last in a mask.
#[inline]
pub(crate) const fn span(mask: u64) -> usize {
    MASK_LEN - mask.leading_zeros() as usize
}

/// The positions of the set bits, lowest first.
#[inline]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// The runs of set bits, lowest first.
#[inline]
pub(crate) fn runs(mut bits: u64) -> impl Iterator<Item = core::ops::Range<usize>> {
    core::iter::from_fn(move || {
        (bits != 0).then(|| {
            let first = bits.trailing_zeros();
            let len = (bits >> first).trailing_ones();
            // Adding the lowest bit carries through the run and clears it.
            bits &= bits.wrapping_add(1 << first);
            first as usize..(first + len) as usize
        })
    })
}
