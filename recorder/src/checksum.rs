/// A hash of numbers that is the same in every process and on every platform, which those of std and
/// hashbrown are not. It is no defence against cheating.
#[derive(Clone, Copy)]
pub(crate) struct Checksum(pub u64);

impl Checksum {
    pub const START: Self = Self(0x243f_6a88_85a3_08d3);

    /// For either argument, no two values give the same result.
    #[inline]
    pub const fn and(self, number: u64) -> Self {
        let product = (self.0 ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(product ^ product >> 29)
    }

    /// As one of many that are added up, so that their order does not count.
    #[inline]
    pub const fn term(self) -> u64 {
        self.and(0).and(0).0
    }
}
