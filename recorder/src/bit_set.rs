//! A set of indices of one kind, as a bit for each.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;

use crate::bits::{MASK_LEN, first, ones};
use crate::buffer::{Buffer, Room, lengthen};
use crate::index::Index;
use crate::memory::Footprint;

#[derive(Default)]
pub(crate) struct BitSet<I>(Vec<u64>, PhantomData<I>);

/// Room for what [`BitSet::list`] finds.
pub(crate) type Listed = [u32; 2 * MASK_LEN];

/// The word of an item, and its bit in that.
#[inline]
fn locate(item: impl Index) -> (usize, usize) {
    (item.to_usize() / MASK_LEN, item.to_usize() % MASK_LEN)
}

impl<I: Index> BitSet<I> {
    pub const fn new() -> Self {
        Self(Vec::new(), PhantomData)
    }

    /// Tells whether it is new.
    #[inline]
    pub fn insert(&mut self, item: I) -> bool {
        let (word, bit) = locate(item);
        lengthen(&mut self.0, word + 1, 0);
        let word = &mut self.0[word];
        core::mem::replace(word, *word | 1 << bit) & 1 << bit == 0
    }

    /// Inserts from 1 to 64 items, from `item` on.
    pub fn insert_run(&mut self, item: I, len: usize) {
        let ((word, bit), last_word) = (locate(item), (item.to_usize() + len - 1) / MASK_LEN);
        lengthen(&mut self.0, last_word + 1, 0);
        let bits = u128::from(first(len)) << bit;
        self.0[word] |= bits as u64;
        self.0[last_word] |= (bits >> MASK_LEN) as u64;
    }

    /// Of one that it has.
    #[inline]
    pub fn remove(&mut self, item: I) {
        let (word, bit) = locate(item);
        self.0[word] &= !(1 << bit);
    }

    #[inline]
    pub fn contains(&self, item: I) -> bool {
        let (word, bit) = locate(item);
        self.0.get(word).is_some_and(|word| word >> bit & 1 == 1)
    }

    /// The mask of those of the `len` items from `item` on that are in the set.
    #[inline]
    pub fn mask(&self, item: I, len: usize) -> u64 {
        let (word, bit) = locate(item);
        let word = |next: usize| u128::from(*self.0.get(word + next).unwrap_or(&0));
        ((word(1) << MASK_LEN | word(0)) >> bit) as u64 & first(len)
    }

    /// Lists those of `offsets`, counted from `item`, that are in the set. It stops once it has 64 or more,
    /// and leaves in `offsets` those that it has not looked at.
    #[inline]
    pub fn list<'a>(&self, item: I, offsets: &mut Range<usize>, room: &'a mut Listed) -> &'a [u32] {
        let mut len = 0;
        while len < MASK_LEN && offsets.start < offsets.end {
            let (word, bit) = locate(I::from_usize(item.to_usize() + offsets.start));
            let step = (MASK_LEN - bit).min(offsets.end - offsets.start);
            let mut bits = self.0.get(word).map_or(0, |word| word >> bit & first(step));
            // Scattered items would mislead a branch for each, so this takes them in twos, found or not.
            loop {
                for _ in 0..2 {
                    room[len % room.len()] = offsets.start as u32 + bits.trailing_zeros();
                    (len, bits) = (len + usize::from(bits != 0), bits & bits.wrapping_sub(1));
                }
                if bits == 0 {
                    break;
                }
            }
            offsets.start += step;
        }
        &room[..len]
    }

    /// Exchanges what it says of two items.
    pub fn swap(&mut self, a: I, b: I) {
        if self.contains(a) != self.contains(b) {
            let (present, absent) = if self.contains(a) { (a, b) } else { (b, a) };
            self.remove(present);
            self.insert(absent);
        }
    }

    /// Lowest first.
    pub fn iter(&self) -> impl Iterator<Item = I> {
        let firsts = (0..).step_by(MASK_LEN).zip(&self.0);
        firsts.flat_map(|(first, &word)| ones(word).map(move |bit| I::from_usize(first + bit)))
    }

    /// Takes them out, lowest first. Those that are not reached stay.
    pub fn drain(&mut self) -> impl Iterator<Item = I> {
        let mut word = 0;
        core::iter::from_fn(move || {
            word += self.0[word..].iter().position(|&bits| bits != 0)?;
            let item = I::from_usize(MASK_LEN * word + self.0[word].trailing_zeros() as usize);
            self.remove(item);
            Some(item)
        })
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    /// Keeps only the items below `len`, and only the memory for those.
    pub fn shorten(&mut self, len: usize) {
        self.0.truncate(len.div_ceil(MASK_LEN));
        self.0.shrink_to_fit();
        if let Some(last) = self.0.get_mut(len / MASK_LEN) {
            *last &= !(u64::MAX << (len % MASK_LEN));
        }
    }

    pub fn fit(&mut self, items: Room) {
        self.0.fit(items.divided(MASK_LEN));
    }

    pub fn hold(&mut self, items: usize) {
        self.fit(Room::For(items));
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }

    pub fn footprint(&self) -> Footprint {
        self.0.fixed_footprint()
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::BitSet;
    use crate::index::Place;

    #[test]
    fn listing_finds_every_item_in_a_range_once_however_dense_they_are() {
        let mut rng = fastrand::Rng::with_seed(1);
        for one_in in [1, 2, 3, 100].repeat(50) {
            let mut set = BitSet::new();
            (0..500).filter(|_| rng.u8(..one_in) == 0).for_each(|it| _ = set.insert(Place(it)));
            let (first, mut offsets) = (rng.u32(..200), rng.usize(..70)..rng.usize(70..600));
            let is_in = |&offset: &u32| set.contains(Place(first + offset));
            let expected: Vec<_> = offsets.clone().map(|it| it as u32).filter(is_in).collect();

            let mut found = Vec::<u32>::new();
            while !offsets.is_empty() {
                found.extend(set.list(Place(first), &mut offsets, &mut [0; _]));
            }
            assert_eq!(found, expected);
        }
    }
}
