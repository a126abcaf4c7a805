//! Sets of up to 64 neighbours, as the bits of a `u64`.

use alloc::vec::Vec;

use crate::buffer::{Buffer, lengthen};
use crate::index::Place;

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

/// A set of places, as a bit for each.
pub(crate) struct PlaceSet(Vec<u64>);

impl PlaceSet {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Tells whether it had the place already.
    #[inline]
    pub fn insert(&mut self, place: Place) -> bool {
        lengthen(&mut self.0, place.index() / MASK_LEN + 1, 0);
        let (word, bit) = (&mut self.0[place.index() / MASK_LEN], 1 << (place.index() % MASK_LEN));
        core::mem::replace(word, *word | bit) & bit != 0
    }

    /// Inserts from 1 to 64 places, from `place` on.
    pub fn insert_run(&mut self, place: Place, len: usize) {
        let last_word = (place.index() + len - 1) / MASK_LEN;
        lengthen(&mut self.0, last_word + 1, 0);
        let bits = u128::from(first(len)) << (place.index() % MASK_LEN);
        self.0[place.index() / MASK_LEN] |= bits as u64;
        self.0[last_word] |= (bits >> MASK_LEN) as u64;
    }

    pub fn iter(&self) -> impl Iterator<Item = Place> {
        let firsts = (0..).step_by(MASK_LEN).zip(&self.0);
        firsts.flat_map(|(first, &word)| ones(word).map(move |bit| Place::new(first + bit)))
    }

    /// The mask of those of the `len` places from `place` on that are in the set.
    #[inline]
    pub fn mask(&self, place: Place, len: usize) -> u64 {
        let word = |next| u128::from(*self.0.get(place.index() / MASK_LEN + next).unwrap_or(&0));
        ((word(1) << MASK_LEN | word(0)) >> (place.index() % MASK_LEN)) as u64 & first(len)
    }

    /// Exchanges what it says of two places.
    pub fn swap(&mut self, a: Place, b: Place) {
        if self.mask(a, 1) != self.mask(b, 1) {
            lengthen(&mut self.0, a.max(b).index() / MASK_LEN + 1, 0);
            [a, b]
                .iter()
                .for_each(|it| self.0[it.index() / MASK_LEN] ^= 1 << (it.index() % MASK_LEN));
        }
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    pub fn hold(&mut self, places: usize) {
        self.0.hold(places.div_ceil(MASK_LEN));
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
