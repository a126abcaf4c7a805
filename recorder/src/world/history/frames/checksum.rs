//! The checksum of a frame.

use super::History;
use crate::bits::ones;
use crate::checksum::Checksum;
use crate::index::Slot;
use crate::world::history::slots::WORD_TYPES;

impl<E: Copy + Eq> History<E> {
    /// That of the frame at the cursor, whatever the order of its entities.
    pub fn checksum(&self) -> u64 {
        let of_slot = |slot| {
            let words = 0..self.columns.len().div_ceil(WORD_TYPES);
            let types = words.flat_map(|word| {
                ones(self.slots.presence(slot, word).into()).map(move |bit| word * WORD_TYPES + bit)
            });
            let sum = types.fold(None, |sum, index| {
                let (sum, column) = (sum.unwrap_or(Checksum::START), &self.columns[index]);
                Some(column.values().checksum(sum.and(index as u64), column.row(slot)?))
            });
            sum.map_or(0, Checksum::term)
        };
        (0..self.slots.len()).map(Slot::new).map(of_slot).fold(0, u64::wrapping_add)
    }
}
