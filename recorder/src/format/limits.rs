//! The limits of the format. A reader checks each before it allocates, and a writer keeps to them.

use super::error::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub most: usize,
    name: &'static str,
}

pub(crate) const RECORD: Limit = Limit { most: 1 << 30, name: "1 GiB in a record" };
pub(crate) const HEADER: Limit = Limit { most: 1 << 24, name: "16 MiB of metadata" };
pub(crate) const NAME: Limit = Limit { most: 1 << 12, name: "4,096 bytes in a name" };
pub(crate) const TABLES: Limit = Limit { most: 1 << 16, name: "65,536 types" };
pub(crate) const NODES: Limit = Limit { most: 1 << 16, name: "65,536 parts in a type" };
pub(crate) const BITS: Limit = Limit { most: 1 << 29, name: "64 MiB in a type" };
pub(crate) const TAIL: Limit = Limit { most: 1 << 27, name: "128 MiB of collections in a value" };
pub(crate) const DEPTH: Limit = Limit { most: 256, name: "256 levels of nesting" };
pub(crate) const ELEMENTS: Limit =
    Limit { most: 256, name: "256 elements for each word of a value" };
pub(crate) const KEYS: Limit = Limit { most: u32::MAX as usize - 1, name: "2^32 entities" };
pub(crate) const CHUNK: Limit = Limit { most: 1 << 28, name: "2^28 numbers in a chunk" };

/// The items that a chunk may expand to for each of its bytes.
pub(crate) const EXPANSION: usize = 256;

impl Limit {
    pub fn check(self, count: impl TryInto<usize>) -> Result<usize> {
        count.try_into().ok().filter(|&count| count <= self.most).ok_or(self.exceeded())
    }

    pub const fn exceeded(self) -> Error {
        Error::TooLarge(self.name)
    }
}

/// What is left of the items that a chunk may expand to.
#[derive(Default)]
pub(crate) struct Allowance(usize);

impl Allowance {
    pub fn of_chunk(bytes: usize) -> Self {
        Self(bytes.saturating_mul(EXPANSION).min(CHUNK.most))
    }

    pub fn spend(&mut self, items: impl TryInto<usize>) -> Result<usize> {
        let items = items.try_into().ok().filter(|&items| items <= self.0);
        let items = items.ok_or(Error::TooLarge("256 numbers for each byte of a chunk"))?;
        self.0 -= items;
        Ok(items)
    }
}
