use alloc::vec::Vec;

use crate::buffer::{Buffer, lengthen};

/// A set of small numbers, in the order in which they were added.
#[derive(Default)]
pub(super) struct IndexSet {
    list: Vec<u32>,
    bits: Vec<u64>,
}

impl IndexSet {
    #[inline]
    pub fn insert(&mut self, index: u32) {
        lengthen(&mut self.bits, index as usize / 64 + 1, 0);
        let (word, bit) = (&mut self.bits[index as usize / 64], 1 << (index % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.list.make_room(1);
            self.list.push(index);
        }
    }

    pub fn as_slice(&self) -> &[u32] {
        &self.list
    }

    pub fn retain(&mut self, mut keep: impl FnMut(u32) -> bool) {
        self.list.retain(|&index| {
            let is_kept = keep(index);
            self.bits[index as usize / 64] &= !(u64::from(!is_kept) << (index % 64));
            is_kept
        });
    }

    pub fn clear(&mut self) {
        self.list.drain(..).for_each(|index| self.bits[index as usize / 64] = 0);
    }

    pub fn hold(&mut self, len: usize) {
        self.list.hold(len);
        self.bits.hold(len.div_ceil(64));
    }

    pub fn bytes(&self) -> usize {
        self.list.bytes() + self.bits.bytes()
    }
}
