//! The plain numbers and texts in a record.

use alloc::vec::Vec;

use super::error::{Error, Result};
use super::limits::{self, Limit};
pub(crate) use crate::varint::put_number;

pub(crate) fn put_bytes(bytes: &mut Vec<u8>, own: &[u8]) {
    put_number(bytes, own.len());
    bytes.extend_from_slice(own);
}

pub(crate) fn put_name(bytes: &mut Vec<u8>, name: &str) -> Result {
    limits::NAME.check(name.len())?;
    put_bytes(bytes, name.as_bytes());
    Ok(())
}

/// What is still to be read of a record.
pub(crate) struct Wire<'a>(pub &'a [u8]);

impl<'a> Wire<'a> {
    pub fn take(&mut self, len: impl TryInto<usize>) -> Result<&'a [u8]> {
        let taken = len.try_into().ok().and_then(|len| self.0.split_off(..len));
        taken.ok_or(Error::Corrupt("a record ends in the middle of a part"))
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= u128::from(byte & 0x7f) << shift;
            if let (..0x80, Ok(number)) = (byte, number.try_into()) {
                return Ok(number);
            }
        }
        Err(Error::Corrupt("a number has more than 64 bits"))
    }

    pub fn up_to(&mut self, limit: Limit) -> Result<usize> {
        limit.check(self.number()?)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        self.number().and_then(|len| self.take(len))
    }

    pub fn name(&mut self) -> Result<&'a str> {
        let name = self.up_to(limits::NAME).and_then(|len| self.take(len))?;
        str::from_utf8(name).map_err(|_| Error::Corrupt("a name is not UTF-8"))
    }

    /// A count, and that many items. Each takes a byte at least, so the record bounds them.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }
}
