//! The container: a signature, and then records, with a checksum over all that is before it.

use alloc::vec::Vec;
use std::io::{Read, Write};

use crc32fast::Hasher;

use super::error::{Error, Result, ensure};
use super::limits;

const SIGNATURE: [u8; 8] = *b"\x89REC\r\n\x1a\n";
const FORMAT: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Record {
    Header = 1,
    Chunk = 2,
    End = 3,
}

/// The checksum of the records that have been written. It is apart from the writer, which the game
/// may want to have meanwhile.
pub(crate) struct RecordWriter(Hasher);

impl RecordWriter {
    pub fn start(to: &mut dyn Write) -> Result<Self> {
        let mut records = Self(Hasher::new());
        records.seal(to, &[&SIGNATURE[..], &FORMAT.to_le_bytes()].concat())?;
        Ok(records)
    }

    pub fn write(&mut self, to: &mut dyn Write, kind: Record, payload: &[u8]) -> Result {
        let [a, b, c, d] = (limits::RECORD.check(payload.len())? as u32).to_le_bytes();
        self.seal(to, &[kind as u8, a, b, c, d])?;
        self.seal(to, payload)?;
        Ok(to.flush()?)
    }

    fn seal(&mut self, to: &mut dyn Write, bytes: &[u8]) -> Result {
        self.0.update(bytes);
        to.write_all(bytes)?;
        Ok(to.write_all(&self.0.clone().finalize().to_le_bytes())?)
    }
}

pub(crate) struct RecordReader<R> {
    from: R,
    checksum: Hasher,
    bytes: Vec<u8>,
    has_header: bool,
    bytes_read: u64,
}

impl<R: Read> RecordReader<R> {
    pub fn start(from: R) -> Result<Self> {
        let mut reader = Self {
            from,
            checksum: Hasher::new(),
            bytes: Vec::new(),
            has_header: false,
            bytes_read: 0,
        };
        let format = reader.sealed(SIGNATURE.len() + 4).map(|it| word(&it[SIGNATURE.len()..]));
        if reader.bytes.iter().zip(SIGNATURE).any(|(&byte, expected)| byte != expected) {
            return Err(Error::NotOurs);
        }
        match format? {
            FORMAT => Ok(reader),
            0 => Err(Error::Corrupt("it has format 0")),
            format => Err(Error::NewerFormat { format }),
        }
    }

    /// The first record is the header, and no other is. Nothing may follow the end.
    pub fn next(&mut self) -> Result<(Record, &[u8])> {
        let (kind, len) = self.sealed(5).map(|head| (head[0], word(&head[1..])))?;
        let (kind, limit) = match (kind, core::mem::replace(&mut self.has_header, true)) {
            (1, false) => (Record::Header, limits::HEADER),
            (2, true) => (Record::Chunk, limits::RECORD),
            (3, true) if len == 0 => (Record::End, limits::RECORD),
            _ => return Err(Error::Corrupt("a record is of no kind that belongs there")),
        };
        let len = self.sealed(limit.check(len)?)?.len();
        if kind == Record::End {
            ensure(
                self.from.by_ref().take(1).read_to_end(&mut Vec::new())? == 0,
                "it goes on after its end",
            )?;
        }
        Ok((kind, &self.bytes[..len]))
    }

    #[cfg(feature = "inspect")]
    pub const fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// The buffer grows only as bytes arrive, whatever `len` claims.
    fn sealed(&mut self, len: usize) -> Result<&[u8]> {
        self.bytes.clear();
        self.bytes_read +=
            self.from.by_ref().take(len as u64 + 4).read_to_end(&mut self.bytes)? as u64;
        if self.bytes.len() < len + 4 {
            return Err(Error::CutShort);
        }
        let (bytes, checksum) = self.bytes.split_at(len);
        self.checksum.update(bytes);
        ensure(self.checksum.clone().finalize() == word(checksum), "a checksum is wrong")?;
        Ok(bytes)
    }
}

fn word(bytes: &[u8]) -> u32 {
    bytes.first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes))
}
